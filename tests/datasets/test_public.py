import csv
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from support import command

import bench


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
    (folder / "fluorescence_valid.txt").write_text("1,2\n")
    assert len(list(bench.pairs("connectomics"))) == 2
    (folder / "network_net.txt").unlink()
    with pytest.raises(bench.InputError, match=r"needs network_net\.txt"):
        next(bench.pairs("connectomics"))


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
