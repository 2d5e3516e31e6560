import pytest

from tests.browser.harness import Server, chromium, new_tab


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    """A tab that must make no request beyond loopback."""
    tab = new_tab(browser)
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    yield tab
    tab.close()
    assert [url for url in requests if not url.startswith(("http://127.0.0.1:", "data:", "blob:"))] == []


@pytest.fixture
def server(home):
    """The app on this test's own empty workspace."""
    with Server(home) as running:
        yield running
