"""Every page, tab and kind of click in Chromium: `python -m benchmarks.clicks [DATA...]`.

Sentences that your own cache lacks are read first, untimed. Annotate would otherwise read them during the clicks.
"""

import statistics
import sys

from playwright.sync_api import Browser, Locator, Page

from benchmarks._shared import command, datasets, scratch_workspace
from tests.browser.harness import Server, chromium, new_tab

TARGET_MS = 300
# From the release of the mouse to the first frame after Streamlit has finished and `ready` is there.
_WATCH = """ready => {
  window.took = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error('the page never settled')), 120_000);
    let start, changed, ran = false;
    const app = document.querySelector('[data-test-script-state]');
    const released = () => {
      start = performance.now();
      // A quick run can end before the page shows it as running. Then the last change to the page counts.
      setTimeout(() => !ran && changed > start && resolve(changed - start), 1000);
    };
    addEventListener('mouseup', released, {once: true, capture: true});
    const observer = new MutationObserver((records) => {
      if (records.some((record) => record.type === 'childList')) changed = performance.now();
      ran ||= app.dataset.testScriptState !== 'notRunning';
      if (!start || !ran || app.dataset.testScriptState !== 'notRunning' || !document.querySelector(ready)) return;
      observer.disconnect();
      requestAnimationFrame(() => resolve(performance.now() - start));
    });
    observer.observe(document.body, {subtree: true, childList: true, attributes: true});
  });
}"""
READY = {
    "Home": ".st-key-example .relsim-row",
    "Data": '[data-testid="stFileUploader"]',
    "Mark": '[data-testid="stTabs"]',
    "Annotate": '[data-testid="stTabs"]',
    "Explore": ".relsim-verdict",
    "Tune": ".relsim-figure, .relsim-notice",
    "Errors": ".relsim-matrix",
    "Grammar": ".relsim-tree",
    "Results": ".relsim-table",
    "Extract": ".st-key-reasons",
}
Steps = dict[str, dict[str, str]]
"""By page, the selectors to click in turn. Each round leaves the pages as it found them."""


def _tabs(*titles: str) -> dict[str, str]:
    return {f"tab {title}": f'role=tab[name="{title}"]' for title in titles}


def _buttons(*titles: str) -> dict[str, str]:
    return {title: f'role=button[name="{title}"]' for title in titles}


_OF_ANY_SYSTEM: Steps = {
    "Explore": _buttons("Next", "Previous"),
    "Tune": {},
    "Errors": {
        "a cell": ".relsim-matrix [data-pick]",
        "the cell again": ".relsim-matrix [aria-pressed]",
        "fix, tag or note": ".relsim-action",
        **_buttons("Take the prediction as its label", "Undo the last decision"),
        **_tabs("Slices", "Compare", "Map", "Suspect labels", "Errors"),
    },
    "Home": _buttons("Another example"),
}
_OF_NEIGHBOURS: Steps = {
    **_OF_ANY_SYSTEM,
    "Explore": {
        **_buttons("Next", "Previous"),
        "a neighbour": ".st-key-neighbours .relsim-row >> nth=2",
        "a term": ".relsim-terms [data-pick]",
        **_buttons("Strike this term", "Restore this term", "Close"),
    },
    "Tune": _buttons("Pin", "Auto-tune"),
    "Annotate": _tabs("Agreement", "Label set", "Export", "Label"),
    "Grammar": {
        **_buttons("Next", "Previous"),
        **_tabs("Clusters"),
        "a cluster": ".relsim-row >> nth=2",
        **_tabs("Feature groups", "Tree"),
    },
    "Results": _tabs("Runs", "Systems"),
    "Data": _tabs("Check and export", "Predict", "Corpus", "Import"),
}
_OF_DOCUMENTS: Steps = {
    "Mark": _tabs("Settle", "Progress", "Schema", "Term lists", "Add documents", "Export", "Mark"),
    "Extract": {
        "a relation": ".drawing .label",
        "the facts": '[data-testid="stButtonGroup"] >> text="Facts"',
        "the text": '[data-testid="stButtonGroup"] >> text="Text"',
    },
}
DOCUMENTS = "sample-documents"


def watch(page: Page, ready: str = "body") -> None:
    page.evaluate(_WATCH, ready)


def milliseconds(page: Page) -> float:
    """What the release of the mouse since `watch` took."""
    took = page.evaluate("took")
    page.wait_for_timeout(150)
    if page.locator(".relsim-fault, .relsim-error").count():
        sys.exit(page.locator(".relsim-fault, .relsim-error").first.inner_text())
    return took


def click(page: Page, target: Locator, ready: str = "body") -> float:
    watch(page, ready)
    target.click()
    return milliseconds(page)


def chosen(known: dict[str, str]) -> dict[str, str]:
    """The data that the command line names, or else all."""
    return {name: data for name, data in known.items() if name in sys.argv} or known


def tour(browser: Browser, server: Server, name: str, system: str, rounds: int = 4) -> list[float]:
    """Print each click's first and warm time, and return the warm ones."""
    steps = _OF_DOCUMENTS if name == DOCUMENTS else _OF_NEIGHBOURS if system == "neighbours" else _OF_ANY_SYSTEM
    page, times = new_tab(browser), {}
    page.goto(f"{server.url}/?system={system}")
    page.locator(READY["Home"]).first.wait_for(timeout=900_000)
    for _ in range(rounds):
        for title, clicks in steps.items():
            link = page.locator(".st-key-menu").get_by_role("link", name=title)
            times.setdefault(f"to {title}", []).append(click(page, link, READY[title]))
            for what, selector in clicks.items():
                times.setdefault(f"{title}: {what}", []).append(click(page, page.locator(selector).first))
    page.close()
    print(f"\n{f'{name}, {system}':<44}{'first':>9}{'warm':>7} ms")
    warm = {what: statistics.median(later) for what, (_, *later) in times.items()}
    for what, usual in warm.items():
        mark = "  over" if usual > TARGET_MS else ""
        print(f"  {what:<42}{times[what][0]:9,.0f}{usual:7,.0f}{mark}", flush=True)
    return list(warm.values())


def _systems(name: str) -> list[str]:
    return ["kernel"] if name == DOCUMENTS else ["neighbours", "maxent", "kernel"]


def main() -> None:
    with scratch_workspace("context") as home, chromium() as browser:
        for name, data in chosen({**datasets(), DOCUMENTS: DOCUMENTS}).items():
            for system in _systems(name):
                command("evaluate", data, "--system", system)  # So that no click waits for the language model.
            with Server(home, data) as server:
                warm = [took for system in _systems(name) for took in tour(browser, server, name, system)]
            print(f"{name}: {len(warm)} clicks, warm median {statistics.median(warm):.0f} ms, worst {max(warm):.0f} ms")


if __name__ == "__main__":
    main()
