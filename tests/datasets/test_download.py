import gzip
import hashlib
import io
import os
import shutil
import ssl
import subprocess
import threading
import time
import zipfile
from contextlib import contextmanager
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import command

import bench
from bench_datasets.public import download
from bench_datasets.public.download import obtain

CONTENT = b"1 2\n3 4\n" * 5000
SHA256 = hashlib.sha256(CONTENT).hexdigest()


def zipped(content):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as file:
        file.writestr(zipfile.ZipInfo("folder/a.dat"), content)
    return archive.getvalue()


BODIES = {
    "plain": CONTENT,
    "gzip": gzip.compress(CONTENT),
    "zip": zipped(CONTENT),
    "windows": zipped(CONTENT.replace(b"\n", b"\r\n")),
    "mac": CONTENT.replace(b"\n", b"\r")[:-1],
    "other": b"5 6\n",
    "damaged": gzip.compress(CONTENT)[:50],
    "cut": CONTENT,
}


class Handler(BaseHTTPRequestHandler):
    """The path /a/b is answered as a the first time, and as b from then on. A step is a body, or status+wait."""

    def do_GET(self):
        steps = self.path.split("/")[1:]
        step, _, wait = steps[min(self.server.asked.count(self.path), len(steps) - 1)].partition("+")
        self.server.asked.append(self.path)
        if step == "drop":
            return
        self.send_response(200 if step in BODIES else int(step))
        if wait:
            self.send_header("Retry-After", formatdate(time.time() + 60, usegmt=True) if wait == "date" else wait)
        self.send_header("Content-Length", str(len(BODIES.get(step, b""))))
        self.end_headers()
        self.wfile.write(BODIES.get(step, b"")[: 100 if step == "cut" else None])

    def log_message(self, *_):
        pass


@contextmanager
def serving(context=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.asked = []
        if context:
            running.socket = context.wrap_socket(running.socket, server_side=True)
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield f"{'https' if context else 'http'}://127.0.0.1:{running.server_port}"
        running.shutdown()


@pytest.fixture
def server():
    with serving() as address:
        yield address


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    asked = []
    monkeypatch.setattr(download, "time", SimpleNamespace(sleep=asked.append))
    return asked


@pytest.mark.parametrize("form", ["plain", "gzip", "zip", "windows", "mac"])
def test_a_download_is_unpacked_checked_and_kept(server, form):
    assert obtain("source/a.dat", SHA256, [f"{server}/404", f"{server}/{form}"]).read_bytes().split() == CONTENT.split()
    assert obtain("source/a.dat", SHA256, []) == bench.data_folder() / "source" / "a.dat"


@pytest.mark.parametrize("form", ["gzip", "zip"])
def test_a_file_that_is_an_archive_by_nature_stays_one(server, form):
    assert obtain("a.dat", hashlib.sha256(BODIES[form]).hexdigest(), [f"{server}/{form}"]).read_bytes() == BODIES[form]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("503/cut/drop", [1, 2, 4]),
        ("429+30/503+0", [30, 2]),
        ("503+date", [pytest.approx(60, abs=10)]),
        ("503+soon", [1]),
    ],
)
def test_a_passing_failure_is_tried_again_after_the_wait_that_the_server_asks_for(server, pauses, steps, expected):
    assert obtain("a.dat", SHA256, [f"{server}/{steps}/plain"]).read_bytes() == CONTENT
    assert pauses == expected


@pytest.mark.parametrize(
    ("form", "reason", "retries"),
    [
        ("cut", "before the file was complete", 3),
        ("503", "HTTP 503", 3),
        ("429+3600", "a wait of 3600 s", 0),
        ("other", "wrong checksum", 0),
        ("damaged", "damaged archive", 0),
        ("404", "HTTP 404", 0),
    ],
)
def test_a_failed_download_leaves_nothing_and_says_what_to_do(server, pauses, form, reason, retries):
    with pytest.raises(bench.InputError, match=rf"(?s)source/a.dat.*{server}.*{reason}.*put it at .*data/source/a.dat"):
        obtain("source/a.dat", SHA256, [f"{server}/{form}"])
    assert len(pauses) == retries
    assert not [path for path in bench.data_folder().rglob("*") if path.is_file()]


@pytest.mark.skipif(not shutil.which("openssl"), reason="the server's certificate is made with openssl")
def test_a_tls_error_is_named_as_one(pauses):
    making = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out certificate.pem"
    subprocess.run(making.split(), check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("certificate.pem", "key.pem")
    with serving(context) as address, pytest.raises(bench.InputError, match="a TLS error"):
        obtain("a.dat", SHA256, [f"{address}/plain"])
    assert not pauses


@pytest.mark.parametrize("umask", [0o002, 0o027])
def test_files_and_folders_follow_the_umask(server, umask):
    before = os.umask(umask)
    try:
        path = obtain("source/a.dat", SHA256, [f"{server}/plain"])
    finally:
        os.umask(before)
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o666 & ~umask, 0o777 & ~umask)


@pytest.mark.parametrize(("expected", "mine"), [(CONTENT, b"mine"), (b"\0\n", b"\0\r\n")], ids=["text", "binary"])
def test_a_changed_file_is_refused_and_kept(expected, mine):
    Path("data").mkdir()
    Path("data/a.dat").write_bytes(mine)
    with pytest.raises(bench.InputError, match="checksum"):
        obtain("a.dat", hashlib.sha256(expected).hexdigest(), [])
    assert Path("data/a.dat").read_bytes() == mine


def test_offline_there_is_one_message_and_no_wait(pauses):
    result = command("fetch", "gas-furnace")
    assert result.exit_code == 2
    assert "openmv.net/file/gas-furnace.csv" in result.stderr
    assert not pauses
