"""The app in Chromium: opening, dragging, clicking, several tabs, and memory. `--full` adds 80,000 examples."""

import statistics
import sys
import time
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Page

from benchmarks._shared import command, public_data, report, save_large_dataset, scratch_workspace, seconds
from tests.browser.harness import Server, chromium, drag, new_tab, settle, slider_weights, visit

# From the last press or release of the mouse to the first frame after Streamlit has finished and `ready` is there.
_WATCH = """ready => {
  window.took = new Promise((resolve) => {
    let start, ran = false;
    const app = document.querySelector('[data-test-script-state]');
    addEventListener('mouseup', () => (start = performance.now()), {once: true, capture: true});
    const observer = new MutationObserver(() => {
      ran ||= app.dataset.testScriptState !== 'notRunning';
      if (!start || !ran || app.dataset.testScriptState !== 'notRunning' || !document.querySelector(ready)) return;
      observer.disconnect();
      requestAnimationFrame(() => resolve(performance.now() - start));
    });
    observer.observe(document.body, {subtree: true, childList: true, attributes: true});
  });
}"""
_FRAMES = """() => {
  window.frameTimes = [];
  const tick = (time) => frameTimes.push(time) < 150 && requestAnimationFrame(tick);
  requestAnimationFrame(tick);
}"""
_READY = {
    "Explore": ".st-key-shared .relsim-bar",
    "Tune": ".st-key-changes .relsim-columns",
    "Errors": ".st-key-errors .relsim-row",
    "Annotate": '[data-testid="stTabs"]',
    "Grammar": ".relsim-tree",
    "Results": '[data-testid="stDownloadButton"]',
    "Data": '[data-testid="stFileUploader"]',
    "Home": ".relsim-ranking",
}


def _click(page: Page, target: object, ready: str = "body") -> float:
    page.evaluate(_WATCH, ready)
    target.click()
    took = page.evaluate("took")
    page.wait_for_timeout(150)
    return took


def _release(page: Page, share: float) -> float:
    page.evaluate(_WATCH, "body")
    list(drag(page, "w_rel", [0.5, share]))
    took = page.evaluate("took")
    page.wait_for_timeout(150)
    return took


def _memory(server: Server, peak: bool = False) -> float:
    if peak and sys.platform == "linux":
        return int(Path(f"/proc/{server.process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    return psutil.Process(server.process.pid).memory_info().rss / 2**20


def _open_tune(page: Page, server: Server, query: str = "") -> float:
    return seconds(
        lambda: (page.goto(f"{server.url}/Tune{query}"), page.locator(_READY["Tune"]).wait_for(timeout=900_000))
    )


def _dragging(page: Page, name: str) -> None:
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


def _clicking(page: Page, name: str) -> None:
    clicks = {
        "Explore": lambda: page.get_by_role("button", name="Next", exact=True),
        "Errors": lambda: page.locator(".relsim-matrix [data-pick]").nth(1),
    }
    times: dict[str, list[float]] = {}
    for _ in range(4):
        for title, ready in _READY.items():
            link = page.locator(".st-key-menu").get_by_role("link", name=title)
            times.setdefault(f"to {title}", []).append(_click(page, link, ready))
            if title in clicks:
                times.setdefault(f"a click on {title}", []).append(_click(page, clicks[title]()))
    for what, (first, *warm) in times.items():
        report(f"{name}: {what} (first time {first:,.0f})", statistics.median(warm), "ms")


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
            report(f"memory after {done} interactions", _memory(server), "MB")
        if done % 50 == 49:
            page.get_by_role("slider", name="w_hyp").fill(str(done // 50 / 10).removesuffix(".0"))
        _click(page, cells.nth(done * 7 % 66))


def main() -> None:
    with scratch_workspace() as home, chromium() as browser:
        untuned = public_data() / "formats/kbp37.txt"
        command("mine", untuned)
        for data in ("sample", "semeval2007", untuned, "semeval2010"):
            name, page, start = getattr(data, "name", data), new_tab(browser), time.perf_counter()
            with Server(home, data) as server:
                if data == "semeval2010":
                    for measure in ("cosine-tfidf", "dice-tfidf"):
                        report(
                            f"{name}: first opening of Tune, {measure}", _open_tune(page, server, f"?measure={measure}")
                        )
                else:
                    page.goto(server.url)
                    page.get_by_role("heading", name="RelSim").wait_for()
                    report(f"{name}: from the command to the first page drawn", time.perf_counter() - start)
                    page.locator(_READY["Home"]).wait_for()
                    report(f"{name}: and to its scores", time.perf_counter() - start)
                    _open_tune(page, server)
                _dragging(page, name)
                _clicking(page, name)
                report(f"{name}: peak memory", _memory(server, peak=True), "MB")
            page.close()
        page = new_tab(browser)
        with Server(home, "semeval2010") as server:
            report("semeval2010: opening Tune after a restart", _open_tune(page, server))
            report("semeval2010: opening Tune in another tab", _open_tune(page, server))
            _five_tabs(browser, server)
            if "--full" in sys.argv:
                _memory_over_time(page, server)
        if "--full" in sys.argv:
            save_large_dataset("large", 80_000)
            with Server(home, "large") as server:
                report("80,000 examples: first opening of Tune", _open_tune(page, server))
                _dragging(page, "80,000 examples")
                report("80,000 examples: peak memory", _memory(server, peak=True), "MB")


if __name__ == "__main__":
    main()
