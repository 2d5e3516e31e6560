"""The first action after the server was killed, or the tab was offline for long, does what it would have done."""

import pytest
from playwright.sync_api import expect

from relsim_core import Weights
from relsim_core.models.saved_settings import load_settings
from tests.browser.harness import Server, choose, drag, new_tab, settle, slider_weights, visit


def wait_until(page, connected):
    state = '[data-test-connection-state="CONNECTED"]'
    page.locator(state).wait_for(state="attached" if connected else "detached")


def move(page, share):
    list(drag(page, "w_rel", [share]))
    return slider_weights(page)


def save(page, name):
    page.get_by_role("button", name="Save or load").click()
    page.get_by_role("textbox", name="Name").fill(name)
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved. Use it with")).to_be_visible()
    page.keyboard.press("Escape")


def saved_weights(server, name):
    return Weights.parse(load_settings(server.workspace, name).tasks["Cause-Effect"]["weights"])


def expect_weights(page, weights):
    expect(page.get_by_text(f"Now: weights {weights},")).to_be_visible()
    expect(page.get_by_role("slider", name="w_rel")).to_have_value(f"{weights.w_rel:g}")
    assert slider_weights(page) == weights


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """It forgets a tab at once, and not after two minutes offline."""
    with Server(tmp_path_factory.mktemp("home"), env={"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "0"}) as running:
        yield running


@pytest.fixture
def tabs(browser):
    opened = [new_tab(browser) for _ in range(4)]
    yield opened
    for tab in opened:
        tab.close()


def test_after_the_server_is_killed(tabs, server):
    dragging, tuning, exploring, uploading = tabs
    visit(uploading, f"{server.url}/Data")
    file = {"name": "mine.txt", "mimeType": "text/plain", "buffer": b"The <e1>storm</e1> did <e2>harm</e2>."}
    with uploading.expect_response(lambda reply: "upload_file" in reply.url):
        uploading.locator('[data-testid="stMain"] input[type="file"]').first.set_input_files(file)
    visit(dragging, f"{server.url}/Tune")
    visit(tuning, f"{server.url}/Tune")
    visit(exploring, f"{server.url}/Explore")
    auto_tuned, before = slider_weights(tuning), move(tuning, 0.9)
    assert before != auto_tuned
    expect_weights(tuning, before)
    save(tuning, "before")

    server.kill()
    wait_until(dragging, connected=False)
    while_away = move(dragging, 0.1)
    assert while_away not in (auto_tuned, before)
    server.start()

    # Each tab acts as soon as it can, while the new server is still busy with its first run.
    tuning.get_by_role("button", name="Auto-tune").click()
    choose(exploring, "Task", "Product-Producer")
    save(dragging, "after")
    assert saved_weights(server, "after") == while_away
    expect_weights(tuning, auto_tuned)
    expect(exploring.locator(".relsim-title")).to_contain_text("Product-Producer")
    expect(uploading.get_by_text("Choose the file again")).to_be_visible()
    expect(uploading.get_by_test_id("stFileUploader").first).not_to_contain_text("mine.txt")

    tuning.get_by_role("button", name="Save or load").click()
    choose(tuning, "Saved settings", "before")
    tuning.get_by_role("button", name="Load", exact=True).click()
    expect_weights(tuning, before)


def test_after_the_server_has_forgotten_the_tab(page, server):
    lines = []
    page.route_web_socket("**/stream", lambda line: lines.append((line, line.connect_to_server())))

    def go_offline():
        settle(page)
        known = len(lines)
        for end in lines[-1]:
            end.close()
        while len(lines) == known:
            page.wait_for_timeout(50)
        wait_until(page, connected=True)

    visit(page, f"{server.url}/Tune")
    go_offline()
    moved = move(page, 0.9)
    save(page, "mine")
    assert saved_weights(server, "mine") == moved

    visit(page, f"{server.url}/Results")
    go_offline()
    with page.expect_download() as download:
        page.get_by_role("button", name="LaTeX").first.click()
    assert r"\begin{tabular}" in download.value.path().read_text()
