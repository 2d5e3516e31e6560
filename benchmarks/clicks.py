"""Every page, tab and kind of click in Chromium, under each system. `--full` adds `kernel` on SemEval-2010."""

import statistics
import sys

from playwright.sync_api import Browser, Locator, Page

from benchmarks._shared import datasets, scratch_workspace
from tests.browser.harness import Server, chromium, new_tab

TARGET_MS = 300
_ROUNDS = 4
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
    "Explore": ".relsim-terms",
    "Tune": ".relsim-figure, .relsim-notice",
    "Errors": ".st-key-errors .relsim-row",
    "Annotate": '[data-testid="stTabs"]',
    "Grammar": ".relsim-tree",
    "Results": ".relsim-table",
    "Data": '[data-testid="stFileUploader"]',
    "Home": ".relsim-ranking",
}


def _tabs(*titles: str) -> dict[str, str]:
    return {f"tab {title}": f'role=tab[name="{title}"]' for title in titles}


def _buttons(*titles: str) -> dict[str, str]:
    return {title: f'role=button[name="{title}"]' for title in titles}


def _steps(system: str) -> dict[str, dict[str, str]]:
    """By page, what to click in turn. Each round leaves the pages as it found them."""
    explore = _buttons("Next", "Previous") | {"a term": ".relsim-terms [data-pick]"}
    explore |= _buttons("Strike this term", "Restore this term", "Close")
    errors = {"a cell": ".relsim-matrix [data-pick]", "the cell again": ".relsim-matrix [aria-pressed]"}
    errors |= {"fix, tag or note": ".relsim-action"}
    errors |= _buttons("Take the prediction as its label", "Undo the last decision")
    errors |= _tabs("Slices", "Compare", "Map", "Suspect labels", "Errors")
    if system != "neighbours":
        return {"Explore": explore, "Tune": {}, "Errors": errors, "Home": {}}
    return {
        "Explore": explore | {"a neighbour": ".st-key-neighbours .relsim-row >> nth=2"},
        "Tune": _buttons("Pin", "Auto-tune"),
        "Errors": errors,
        "Annotate": _tabs("Agreement", "Mined terms", "Label set", "Export", "Label"),
        "Grammar": _buttons("Next", "Previous")
        | _tabs("Clusters")
        | {"a cluster": ".relsim-row >> nth=2"}
        | _tabs("Feature groups", "Tree"),
        "Results": {
            "another tab": 'role=tab[name="Paper B"]',
            "the first tab": "role=tab",
        },
        "Data": _tabs("Check and export", "Predict", "Corpus", "Import"),
        "Home": {},
    }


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


def tour(browser: Browser, server: Server, name: str, system: str) -> list[float]:
    """Print each click's first and warm time, and return the warm ones."""
    page, times = new_tab(browser), {}
    page.goto(f"{server.url}/?system={system}")
    page.locator(READY["Home"]).wait_for(timeout=900_000)
    for _ in range(_ROUNDS):
        for title, clicks in _steps(system).items():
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


def main() -> None:
    with scratch_workspace() as home, chromium() as browser:
        for name, data in datasets().items():
            systems = ("neighbours", "maxent", "kernel")[: 3 if name != "semeval2010" or "--full" in sys.argv else 2]
            with Server(home, data) as server:
                warm = [took for system in systems for took in tour(browser, server, name, system)]
            print(f"{name}: {len(warm)} clicks, warm median {statistics.median(warm):.0f} ms, worst {max(warm):.0f} ms")


if __name__ == "__main__":
    main()
