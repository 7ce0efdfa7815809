import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from graphshift.datasets.base import Upstream
from graphshift.datasets.building.download import fetch
from graphshift.errors import UserError

CONTENT = bytes(range(256)) * 50
FILES = {"set/raw/a.csv": hashlib.sha256(CONTENT).hexdigest()}


def zipped(content, member="top/raw/a.csv"):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(member, content)
    return buffer.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, body, length = self.server.replies.pop(0)
        self.send_response(status)
        self.send_header("Content-Length", str(length or len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("GRAPHSHIFT_MIRROR", raising=False)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.replies, server.url = [], f"http://127.0.0.1:{server.server_port}/file"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("is_zip", [True, False])
@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((200, zipped(CONTENT)[:500], len(CONTENT)), "Network error"),
        ((200, zipped(CONTENT)[:500], None), "wrong checksum"),
        ((200, b"<html>Please sign in</html>", None), "wrong checksum"),
        ((200, zipped(b"other"), None), "wrong checksum"),
        ((200, zipped(CONTENT, "elsewhere"), None), "wrong checksum"),
        ((404, b"", None), "status 404"),
    ],
    ids=["cut off", "half a file", "a web page", "other content", "no such member", "not found"],
)
def test_a_bad_download_is_named_leaves_nothing_and_can_be_retried(server, tmp_path, capsys, is_zip, reply, message):
    upstream = Upstream(server.url, FILES, "top" if is_zip else None)
    server.replies = [reply, (200, zipped(CONTENT) if is_zip else CONTENT, None)]
    with pytest.raises(UserError, match=f"{message}.*GRAPHSHIFT_MIRROR"):
        fetch(upstream, tmp_path)
    assert not list(tmp_path.iterdir())

    fetch(upstream, tmp_path)
    assert (tmp_path / "set/raw/a.csv").read_bytes() == CONTENT
    assert "100%" in capsys.readouterr().err
    fetch(upstream, tmp_path)  # the server has no reply left, so this must not ask


def test_no_network(server, tmp_path):
    server.shutdown()
    server.server_close()
    with pytest.raises(UserError, match=r"Network error.*GRAPHSHIFT_MIRROR"):
        fetch(Upstream(server.url, FILES), tmp_path)


def test_the_mirror_comes_first_and_is_checked(server, tmp_path, monkeypatch):
    upstream, copy = Upstream(server.url, FILES), tmp_path / "mirror/set/raw/a.csv"
    monkeypatch.setenv("GRAPHSHIFT_MIRROR", str(tmp_path / "mirror"))
    with pytest.raises(UserError, match="not a folder"):
        fetch(upstream, tmp_path / "downloads")
    copy.parent.mkdir(parents=True)
    copy.write_bytes(CONTENT[:-1])
    with pytest.raises(UserError, match=r"a\.csv has the wrong checksum"):
        fetch(upstream, tmp_path / "downloads")
    copy.write_bytes(CONTENT)
    fetch(upstream, tmp_path / "downloads")
    assert (tmp_path / "downloads/set/raw/a.csv").read_bytes() == CONTENT
