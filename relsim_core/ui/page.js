// Repairs to Streamlit's front end, made once for each window.
if (!window.relsimRepaired) {
  window.relsimRepaired = true;

  // Streamlit adds a history entry for a page, and another for each change to its query. Back should undo one action.
  const push = history.pushState.bind(history);
  let acted = false;
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => (acted = true), true);
  addEventListener("popstate", () => (acted = false));
  history.pushState = (...entry) => {
    if (acted) push(...entry);
    else history.replaceState(...entry);
    acted = false;
  };

  // A select box's list closes at any scroll, even at the one that brings a half-hidden box into view as it opens.
  let openedAt = -Infinity;
  addEventListener("pointerdown", (event) => event.target.closest(".react-aria-ComboBox") && (openedAt = event.timeStamp), true);
  addEventListener("wheel", () => (openedAt = -Infinity), { capture: true, passive: true });
  addEventListener("scroll", (event) => event.timeStamp - openedAt < 1000 && event.stopImmediatePropagation(), true);
}
