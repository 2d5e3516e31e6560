"""Opening, dragging, several tabs and memory, in Chromium: `python -m benchmarks.pages [DATA...] [--full]`.

`--full` adds 80,000 examples.
"""

import statistics
import sys
import time
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Page

from benchmarks._shared import command, datasets, peak_gigabytes, report, save_large_dataset, scratch_workspace
from benchmarks.clicks import READY, chosen, click, milliseconds, watch
from tests.browser.harness import Server, chromium, drag, new_tab, settle, slider_weights, visit

_FRAMES = """() => {
  window.frameTimes = [];
  const tick = (time) => frameTimes.push(time) < 150 && requestAnimationFrame(tick);
  requestAnimationFrame(tick);
}"""
_FIRST_PAGE = {"the menu": ".st-key-menu a", "Home's example": ".relsim-terms", "its prediction": READY["Home"]}
_TUNED = ".st-key-changes .relsim-heading"


def _release(page: Page, share: float) -> float:
    watch(page)
    list(drag(page, "w_rel", [0.5, share]))
    return milliseconds(page)


def _time_of(page: Page, selector: str) -> float:
    """When it appears. A locator's own wait looks only twice a second."""
    page.wait_for_function("selector => document.querySelector(selector)", arg=selector, polling=20, timeout=900_000)
    return time.perf_counter()


def _open_tune(page: Page, server: Server, query: str = "") -> float:
    start = time.perf_counter()
    page.goto(f"{server.url}/Tune{query}")
    return _time_of(page, _TUNED) - start


def _dragging(page: Page, name: str) -> None:
    page.locator('[data-show="estimate"]', has_not_text="…").wait_for(timeout=900_000)
    settle(page)
    page.evaluate(_FRAMES)
    for step, _ in enumerate(drag(page, "w_mod", [abs(step % 20 - 10) / 10 for step in range(10_000)])):
        if step % 10 == 0 and page.evaluate("frameTimes.length") >= 150:
            break
    page.mouse.up()
    times = page.evaluate("frameTimes")
    report(f"{name}: frames a second during a drag", 1000 * (len(times) - 1) / (times[-1] - times[0]), "")
    settle(page)
    releases = [_release(page, share) for share in (0.1, 0.9, 0.2, 0.8, 0.3, 0.7, 0.4, 0.6, 0.0)]
    report(f"{name}: release to settled page, median (worst {max(releases):.0f})", statistics.median(releases), "ms")


def _five_tabs(browser: Browser, server: Server) -> None:
    tabs = [new_tab(browser) for _ in range(5)]
    for tab in tabs:
        visit(tab, f"{server.url}/Tune")
    for i, tab in enumerate(tabs):
        list(drag(tab, "w_rel", [0.5, (i + 5) / 10 if i else 0.1]))
    right = 0
    for tab in tabs:
        settle(tab)
        shown = tab.locator('[data-show="held-out"]').inner_text()
        right += tab.get_by_text(f"Now: weights {slider_weights(tab)}, k = 1 ({shown})").count()
        tab.close()
    report("tabs of five, moved at once, that show their own weights and score", right, "")


def _memory_over_time(page: Page, server: Server) -> None:
    visit(page, f"{server.url}/Tune")
    cells = page.locator(".relsim-tuner polygon")
    for done in range(501):
        if done % 100 == 0:
            report(
                f"memory after {done} interactions", psutil.Process(server.process.pid).memory_info().rss / 1e6, "MB"
            )
        if done % 50 == 49:
            page.get_by_role("slider", name="w_hyp").fill(str(done // 50 / 10).removesuffix(".0"))
        click(page, cells.nth(done * 7 % 66))


def _starting(browser: Browser, home: Path, name: str, data: str) -> None:
    """The median of three, after one start that fills the caches."""
    times = []
    for _ in range(4):
        page, start = new_tab(browser), time.perf_counter()
        with Server(home, data) as server:
            page.goto(server.url)
            times.append([_time_of(page, selector) - start for selector in _FIRST_PAGE.values()])
        page.close()
    for what, (first, *later) in zip(_FIRST_PAGE, zip(*times, strict=True), strict=True):
        report(f"{name}: from the command to {what} (first time {first:.1f})", statistics.median(later))


def main() -> None:
    with scratch_workspace() as home, chromium() as browser:
        for name, data in chosen(datasets()).items():
            command("mine", data)
            _starting(browser, home, name, data)
            page = new_tab(browser)
            with Server(home, data) as server:
                report(f"{name}: Tune as the first page after a start", _open_tune(page, server))
                report(f"{name}: Tune again", _open_tune(page, server))
                report(f"{name}: Tune under a new measure", _open_tune(page, server, "?measure=cosine-tfidf"))
                _dragging(page, name)
                if name == "semeval2010":
                    _five_tabs(browser, server)
                    if "--full" in sys.argv:
                        _memory_over_time(page, server)
                report(f"{name}: peak memory", peak_gigabytes(server.process.pid), "GB")
            page.close()
        if "--full" in sys.argv:
            save_large_dataset("large", 80_000)
            page = new_tab(browser)
            with Server(home, "large") as server:
                report("80,000 examples: first opening of Tune", _open_tune(page, server))
                _dragging(page, "80,000 examples")
                report("80,000 examples: peak memory", peak_gigabytes(server.process.pid), "GB")


if __name__ == "__main__":
    main()
