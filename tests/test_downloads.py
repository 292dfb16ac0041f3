"""Downloads, from a local server that is laid out like Zenodo and misbehaves as it has."""

import hashlib
import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from lipscribe import LipscribeError
from lipscribe.corpora.zenodo import Record
from lipscribe.storage import downloads

VIDEO = np.random.default_rng(0).bytes(300_000)


def archive(speaker):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as packed:
        packed.writestr(f"{speaker}/bbaf2n.mpg", VIDEO)
        for name in ("__MACOSX/s1/x", "../escaped", f"{speaker}/../../../../escaped"):
            packed.writestr(name, "stray")
    return buffer.getvalue()


class Zenodo(BaseHTTPRequestHandler):
    """It refuses Python's user agents, fails each first request, and sends 100 kB at a time."""

    def do_GET(self):
        asked, files = self.server.asked, self.server.files
        asked.append((self.path, self.headers["Range"]))
        if "python" in self.headers["User-Agent"].lower():
            return self.send_error(403)
        if [path for path, _ in asked].count(self.path) == 1:
            return self.send_error(503)
        listing = [{"key": key, "checksum": f"md5:{md5}"} for key, md5 in self.server.md5s.items()]
        body = files.get(self.path.rpartition("/")[2], json.dumps({"files": listing}).encode())
        start = int((self.headers["Range"] or "=0").partition("=")[2].strip("-"))
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", len(body) - start)
        self.end_headers()
        return self.wfile.write(body[start : start + 100_000])

    def log_message(self, *_):
        pass


@pytest.fixture
def zenodo(monkeypatch):
    monkeypatch.setattr(downloads, "FIRST_WAIT", 0)
    with HTTPServer(("127.0.0.1", 0), Zenodo) as server:
        server.asked = []
        server.files = {f"{name}.zip": archive(name) for name in ("s1", "s2", "alignments")}
        server.md5s = {key: hashlib.md5(body).hexdigest() for key, body in server.files.items()}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("LIPSCRIBE_ZENODO", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


@pytest.fixture
def fetch(defaults, tmp_path):
    def speakers(*names):
        Record(1, r"s\d+", 33).fetch(
            defaults.changed({"corpus.speakers": names}), tmp_path / "a/b/grid"
        )
        return tmp_path / "a/b/grid"

    return speakers


def test_a_download_is_retried_resumed_and_unpacked_safely(zenodo, fetch, tmp_path):
    folder = fetch("s1")
    assert (folder / "s1/bbaf2n.mpg").read_bytes() == VIDEO
    assert sum(bool(part) for _, part in zenodo.asked) >= 3
    assert all(path.is_relative_to(folder / "s1") for path in tmp_path.rglob("escaped"))


def test_a_corpus_on_disk_needs_no_network(zenodo, fetch):
    assert (fetch() / "s2").is_dir()
    zenodo.asked.clear()
    fetch(), fetch("s2")
    assert zenodo.asked == []


def test_a_wrong_checksum_and_an_unknown_speaker_are_named(zenodo, fetch):
    zenodo.md5s["s2.zip"] = "0" * 32
    with pytest.raises(LipscribeError, match=r"s2\.zip.*checksum"):
        fetch()
    with pytest.raises(LipscribeError, match="Choose from s1, s2"):
        fetch("s21")
    assert [path.name for path in fetch("s1").glob("s*")] == ["s1"]
