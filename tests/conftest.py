import os
import socket
from pathlib import Path

# Before numpy loads: the tests run side by side already.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("BENCH_DATA") or ROOT.parent / "shared" / "data").absolute()

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def _isolated(tmp_path, monkeypatch):
    """Each test has its own folder, journal and data, and can look up no host but this one."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("BENCH_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("NO_PROXY", "*")
    monkeypatch.setenv("no_proxy", "*")
    resolve = socket.getaddrinfo

    def local_only(host, *arguments, **options):
        if host not in ("127.0.0.1", "localhost"):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", local_only)


@pytest.fixture
def real_data(monkeypatch):
    if not (DATA / "daisy" / "robot_arm.dat").exists():
        pytest.skip("the public recordings are not here: set BENCH_DATA, and run `bench fetch all`")
    monkeypatch.setenv("BENCH_DATA", str(DATA))
    return DATA
