// Streamlit adds a history entry for a page, and another for each change to its query. Back should undo one action.
if (!window.relsimHistory) {
  window.relsimHistory = true;
  const push = history.pushState.bind(history);
  let acted = false;
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => (acted = true), true);
  addEventListener("popstate", () => (acted = false));
  history.pushState = (...entry) => {
    if (acted) push(...entry);
    else history.replaceState(...entry);
    acted = false;
  };
}
