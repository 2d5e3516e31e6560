import pytest

from tests.browser.harness import Server, chromium, new_tab


@pytest.fixture(scope="package")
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


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """One app for all tests that leave the samples' labels and terms as they were, and name their own datasets."""
    with Server(tmp_path_factory.mktemp("home")) as running:
        yield running


@pytest.fixture
def in_servers_workspace(server, monkeypatch):
    monkeypatch.setenv("RELSIM_HOME", str(server.home))
