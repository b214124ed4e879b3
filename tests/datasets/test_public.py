import csv
import itertools
import json
import tomllib
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import command

import bench
from bench_datasets.public import r_files

SOURCES = Path(r_files.__file__).with_name("sources")


def test_the_catalogue_holds_the_published_list(real_data):
    if not (real_data / "pairs.csv").exists():
        pytest.skip("there is no pairs.csv to compare with")
    rows = list(csv.DictReader((real_data / "pairs.csv").read_text().splitlines()))
    firm = [row for row in rows if (row["kind"], row["truth"]) == ("measured", "firm")]
    # The list grades the Danube's last link as firm, although its downstream gauge leads.
    firm.remove(next(row for row in firm if row["system"] == "upper_danube"))
    measured, others = list(bench.pairs("measured-core")), list(bench.pairs("weak,simulated"))

    def sizes(found):
        # The Danube's lengths change a little once its gauges are on their true dates.
        return Counter((system, system == "upper_danube" or int(n)) for system, n in found)

    assert (len(measured), len(others)) == (94, 60)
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


def test_the_danubes_descriptions_name_the_rivers_of_their_gauges(real_data):
    rivers = ["", *r_files.arrays(real_data / "danube/danube.rda", ["danube/info/RivNames"])[0]]
    for entry in tomllib.loads((SOURCES / "danube.toml").read_text("utf-8"))["pairs"]:
        upstream, downstream = rivers[entry["cause"]], rivers[entry["effect"]]
        assert (f"on the {upstream}" if upstream == downstream else f"{upstream} → {downstream}") in entry["what"]


def test_the_catalogue_holds_the_prepared_tables(real_data):
    if not (real_data / "prepared").exists():
        pytest.skip("there are no prepared tables to compare with")
    groups = {"pair": "measured-further", "graph": "measured-networks,expert-networks"}
    index = json.loads((real_data / "prepared/index.json").read_text("utf-8"))
    loaded = {
        group: {each.system: each for each in bench.pairs(group)} for group in [*groups.values(), "measured-relations"]
    }
    systems = {"light_tunnel_sensors": "light_tunnel", "grasshopper_1": "grasshopper"}
    systems |= dict.fromkeys(["ecg_leads", "ecg_pulse"], "bedside")
    assert (len(index), len(loaded["measured-further"]), len(loaded["measured-relations"])) == (31, 10, 11)
    for entry in index:
        name, columns = entry["system"], entry["columns"]
        record = loaded[groups.get(entry["kind"], "measured-relations")][systems.get(name, name)]
        table = pd.read_csv(real_data / "prepared" / entry["file"])
        for column, series in zip(columns, record.channels, strict=True):
            factor = 1e21 if name == "ligo_noise" else 1e6 if name == "steering_mirror" and column[0] == "y" else 1
            ours = series * factor - entry["offsets"].get(column, 0)
            np.testing.assert_allclose(ours, table[column], rtol=5.001e-6, atol=1e-12, err_msg=f"{name}: {column}")
        if entry["kind"] == "graph":
            absent = entry.get("published_non_edges", entry["firm_non_edges"])
            for (i, cause), (j, effect) in itertools.permutations(enumerate(columns), 2):
                link = [cause, effect]
                truth = 1 if link in entry["edges"] else 0 if absent == "all others" or link in absent else np.nan
                np.testing.assert_equal(record.edges[i, j], truth, f"{name}: {link}")
        else:
            relations = {"pair": "x->y", "common_driver": "common", "feedback": "both", "unrelated": "none"}
            assert record.relation == relations[entry["kind"]]


def test_the_networks_hold_the_same_links_as_the_pairs(real_data):
    def digest(cause, effect):
        return float(cause[-1]), float(effect[-1]), len(cause)

    networks = list(
        bench.pairs("daisy-networks,daisy-weak-networks,daisy-simulated-networks,netsim-simulated-networks")
    )
    links = {digest(each.series[:, i], each.series[:, j]) for each in networks for i, j in np.argwhere(each.edges == 1)}
    systems = {each.system for each in networks}
    pairs = [pair for pair in bench.pairs("daisy,daisy-weak,daisy-simulated,netsim") if pair.system in systems]
    assert {digest(pair.cause, pair.effect) for pair in pairs} <= links
    # The pairs take 2 of the flexible structure's 28 sensors.
    assert sum(np.sum(each.edges == 1) for each in networks) == len(pairs) + 2 * 26
    (danube,) = bench.pairs("danube-networks")
    (published,) = r_files.arrays(real_data / "danube/danube.rda", ["danube/flow_edges"])
    assert danube.series.shape == (18_689, 31)
    assert sorted((np.argwhere(danube.edges == 1) + 1).tolist()) == sorted(published.tolist())


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_other_line_ends_give_the_same_pairs(real_data, monkeypatch, end):
    datasets = "gas-furnace,daisy-weak,camels,two-lakes,tuebingen"
    expected = list(bench.pairs(datasets))
    for folder in ("gas_furnace", "daisy", "camels", "two_lakes", "tuebingen"):
        Path(folder).mkdir()
        for path in (real_data / folder).iterdir():
            Path(folder, path.name).write_bytes(end.join(path.read_bytes().splitlines()) + end)
    monkeypatch.setenv("BENCH_DATA", str(Path.cwd()))
    for ours, theirs in zip(bench.pairs(datasets), expected, strict=True):
        np.testing.assert_array_equal(ours.channels, theirs.channels)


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
