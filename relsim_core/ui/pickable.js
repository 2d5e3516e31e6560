// The markup is built and escaped in Python. Clicking an element with data-pick, or Enter on it, reports its value.
export default function ({ data, parentElement, setTriggerValue }) {
  let root = parentElement.querySelector(".relsim-pickable");
  if (!root) {
    root = parentElement.appendChild(document.createElement("div"));
    root.className = "relsim-pickable";
  }
  if (root.markup !== data.html) {
    const focused = root.contains(document.activeElement) && document.activeElement.dataset.pick;
    const scrolled = document.activeElement.closest(".relsim-scroll")?.scrollTop;
    root.innerHTML = root.markup = data.html;
    for (const element of root.querySelectorAll("[data-pick]")) {
      element.tabIndex = 0;
      element.setAttribute("role", "button");
      if (element.dataset.pick === focused) {
        element.closest(".relsim-scroll")?.scrollTo(0, scrolled);
        element.focus({ preventScroll: true });
      }
    }
  }
  const pick = (event) => {
    const picked = event.target.closest("[data-pick]");
    if (picked) setTriggerValue("pick", picked.dataset.pick);
  };
  root.onclick = pick;
  root.onkeydown = (event) => {
    if (event.key === "Enter" || event.key === " ") {
      event.preventDefault();
      pick(event);
    }
  };
}
