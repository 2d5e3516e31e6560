import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from relsim_core.errors import RelSimError
from relsim_core.workspace.downloads import fetch
from relsim_core.workspace.loading import available_datasets, load_dataset
from relsim_core.workspace.store import Workspace
from tests.running import command


@contextmanager
def serving(body, status=200, length=None):
    """A loopback server's address, and the paths that it is asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(status)
            self.send_header("Content-Length", str(length or len(body)))
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def test_fetch_downloads_once_and_only_when_asked(shared_data, monkeypatch):
    with serving((shared_data / "SemEval2007-Task4.tar.gz").read_bytes()) as (url, asked):
        monkeypatch.setenv("RELSIM_DOWNLOAD_URL", url)
        with pytest.raises(RelSimError, match="not been fetched"):
            load_dataset("semeval2007")
        assert asked == []
        assert "1,529 examples" in command("fetch", "semeval2007")
        command("fetch", "semeval2007")
    assert asked == ["/SemEval2007-Task4.tar.gz"]
    assert load_dataset("semeval2007").tasks == load_dataset(shared_data / "semeval2007").tasks


@pytest.mark.parametrize(
    ("reply", "cause"),
    [({}, "wrong checksum"), ({"status": 404}, "answered 404"), ({"length": 999}, "connection failed")],
)
def test_a_failed_download_leaves_nothing(home, monkeypatch, reply, cause):
    with serving(b"not the archive", **reply) as (url, _):
        monkeypatch.setenv("RELSIM_DOWNLOAD_URL", url)
        with pytest.raises(RelSimError, match=f"{cause}.*relsim fetch semeval2010 --from"):
            fetch("semeval2010", None, Workspace.default())
    assert not [path for path in home.rglob("*") if path.is_file()]


def test_a_copy_supplied_by_hand_must_be_the_whole_benchmark(shared_data):
    with pytest.raises(RelSimError, match="not SemEval-2007 Task 4 as released"):
        fetch("semeval2007", shared_data / "semeval2007/train", Workspace.default())
    fetch("semeval2010", shared_data / "semeval2010", Workspace.default())
    assert available_datasets(Workspace.default())[3:] == ["semeval2010"]
    assert load_dataset("semeval2010").benchmark == "semeval2010"
