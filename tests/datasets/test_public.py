import csv
import gzip
import hashlib
import io
import threading
import zipfile
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from support import command

import bench
from bench_datasets.public.download import obtain

CONTENT = b"1 2\n3 4\n" * 5000
SHA256 = hashlib.sha256(CONTENT).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as file:
            file.writestr("folder/a.dat", CONTENT)
        bodies = {
            "/plain": CONTENT,
            "/gzip": gzip.compress(CONTENT),
            "/zip": archive.getvalue(),
            "/other": b"5 6\n",
            "/cut": CONTENT,
        }
        if self.path not in bodies:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(bodies[self.path])))
        self.end_headers()
        return self.wfile.write(bodies[self.path][: 100 if self.path == "/cut" else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


@pytest.mark.parametrize("form", ["plain", "gzip", "zip"])
def test_a_download_is_unpacked_checked_and_kept(server, form):
    assert obtain("source/a.dat", SHA256, [f"{server}/gone", f"{server}/{form}"]).read_bytes() == CONTENT
    assert obtain("source/a.dat", SHA256, []) == bench.data_folder() / "source" / "a.dat"


@pytest.mark.parametrize(
    ("form", "reason"), [("cut", "connection failed"), ("other", "wrong checksum"), ("gone", "HTTP 404")]
)
def test_a_failed_download_leaves_nothing_and_says_what_to_do(server, form, reason):
    with pytest.raises(bench.InputError, match=rf"(?s)source/a.dat.*/{form}.*{reason}.*put it at .*data/source/a.dat"):
        obtain("source/a.dat", SHA256, [f"{server}/{form}"])
    assert not [path for path in bench.data_folder().rglob("*") if path.is_file()]


def test_a_changed_file_is_refused_and_kept():
    Path("data").mkdir()
    Path("data/a.dat").write_text("mine")
    with pytest.raises(bench.InputError, match="checksum"):
        obtain("a.dat", SHA256, [])
    assert Path("data/a.dat").read_text() == "mine"


def test_offline_there_is_one_message():
    result = command("fetch", "gas-furnace")
    assert result.exit_code == 2
    assert "openmv.net/file/gas-furnace.csv" in result.stderr


def test_the_catalogue_holds_the_published_list(real_data):
    if not (real_data / "pairs.csv").exists():
        pytest.skip("there is no pairs.csv to compare with")
    rows = list(csv.DictReader((real_data / "pairs.csv").read_text().splitlines()))
    firm = [row for row in rows if (row["kind"], row["truth"]) == ("measured", "firm")]
    measured, others = list(bench.pairs("measured")), list(bench.pairs("weak,simulated"))

    def sizes(found):
        # The Danube's lengths change a little once its gauges are on their true dates.
        return Counter((system, system == "upper_danube" or int(n)) for system, n in found)

    assert (len(measured), len(others)) == (95, 59)
    for pairs, listed in ((measured, firm), (measured + others, rows)):
        assert sizes((pair.system, len(pair.cause)) for pair in pairs) == sizes(
            (row["system"], row["n"]) for row in listed
        )
    np.testing.assert_array_equal(
        next(pair.cause for pair in measured if pair.system == "indoor_hipel"),
        np.loadtxt(real_data / "tuebingen/pair0048.txt")[:, 1],
    )
    for pair in measured:
        if pair.system == "upper_danube":
            assert np.corrcoef(np.diff(np.log([pair.cause, pair.effect])))[0, 1] > 0.45


def test_the_samples_need_no_download():
    pairs = list(bench.pairs("samples"))
    assert [len(pair.cause) for pair in pairs] == [3653, 1461, 26_304, 26_304, 3360, 200_000, 200_000]
    assert [pair.effect.sum() for pair in pairs[-2:]] == [929, 868]
    assert bench.infer(pairs[0].cause, pairs[0].effect).direction == "x->y"


def test_connectomics_takes_one_way_links_only():
    folder = Path("data/connectomics")
    folder.mkdir(parents=True)
    np.savetxt(folder / "fluorescence_net.txt", np.arange(4) + np.arange(30)[:, None] / 100, "%.3f", ", ")
    (folder / "network_net.txt").write_text("1,2,1\n2,1,1\n3,1,1\n1,3,-1\n2,4,-1\n4,3,1\n")
    assert [(pair.cause[0] + 1, pair.effect[0] + 1) for pair in bench.pairs("connectomics")] == [(3, 1), (4, 3)]
    assert len(list(bench.pairs("connectomics:neurons=1..3"))) == 1


def write_recording(name):
    folder = Path("data/hc3")
    folder.mkdir(parents=True, exist_ok=True)
    shanks = "".join(
        f"<group><channel>{2 * shank}</channel><channel>{2 * shank + 1}</channel></group>" for shank in range(8)
    )
    (folder / f"{name}.xml").write_text(
        "<parameters><acquisitionSystem><nBits>16</nBits><nChannels>16</nChannels></acquisitionSystem>"
        "<fieldPotentials><lfpSamplingRate>1252</lfpSamplingRate></fieldPotentials>"
        f"<anatomicalDescription><channelGroups>{shanks}</channelGroups></anatomicalDescription></parameters>"
    )
    noise = np.random.default_rng(0).integers(-300, 300, (6000, 16))
    noise[::2504] = np.arange(16)
    noise.astype("<i2").tofile(folder / f"{name}.eeg")
    return folder


def test_hc3_runs_from_ca3_to_ca1_in_two_second_windows():
    write_recording("2006-4-9_17-29-30")
    pairs = list(bench.pairs("hc3"))
    assert {len(pair.cause) for pair in pairs} == {2504}
    assert Counter((pair.cause[0], pair.effect[0]) for pair in pairs) == {
        (a, b): 2 for a in (8, 10, 12, 14) for b in (0, 2, 4, 6)
    }
    result = command("reproduce", "whitening", "--out", "out")
    assert "Figure 8" in result.stdout
    assert "stand-in" not in result.stdout


def test_hc3_never_guesses_the_regions():
    folder = write_recording("2006-4-18_1")
    with pytest.raises(bench.InputError, match="Which shanks"):
        next(bench.pairs("hc3"))
    (folder / "hc3-session.csv").write_text("1,vvp01-4-18,2006-4-18_1,sleep\n")
    (folder / "hc3-epos.csv").write_text("vvp01-4-18,vvp01,CA3,CA3,CA3,CA3,CA1,CA1,CA1,CA1\n")
    assert all(pair.cause[0] < 8 <= pair.effect[0] for pair in bench.pairs("hc3"))


@pytest.mark.parametrize("name", ["hc3", "connectomics"])
def test_an_empty_folder_says_where_the_data_comes_from(name):
    with pytest.raises(bench.InputError, match="needs an account"):
        next(bench.pairs(name))
