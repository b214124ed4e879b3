import os
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bench
from bench_datasets.public import pickled_graph

nx = pytest.importorskip("networkx")
LINKS = [(1, 2), (2, 3), (400, 3), (3, 70_000), (8, 9)]


def river_graph(node=int):
    graph = nx.DiGraph()
    graph.add_edges_from(((node(a), node(b)) for a, b in LINKS), km=np.float64(2.5), origin=["wiki", {1}])
    nx.set_node_attributes(graph, (51.0, np.nan), "p")
    # NetworkX keeps these views, which lead back to the graph, and pickles them with it.
    assert (len(graph.nodes), len(graph.edges), len(graph.adj)) == (7, 5, 7)
    return graph


@pytest.mark.parametrize("node", [int, np.int64, str])
@pytest.mark.parametrize("protocol", [3, 4, 5])
def test_a_pickled_graph_is_read_as_networkx_reads_it(node, protocol):
    Path("graph.p").write_bytes(pickle.dumps(graph := river_graph(node), protocol))
    assert pickled_graph.links(Path("graph.p")) == [(str(a), str(b)) for a, b in graph.edges]


def test_no_code_in_a_pickle_runs():
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, ("ran",)

    (graph := river_graph()).graph["note"] = MakesAFolder()
    Path("graph.p").write_bytes(pickle.dumps(graph))
    assert len(pickled_graph.links(Path("graph.p"))) == 5
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    "content", [b"", b"a,b\n", pickle.dumps([1]), pickle.dumps(nx.path_graph(3)), pickle.dumps(river_graph())[:-40]]
)
def test_anything_but_a_directed_graph_is_refused(content):
    Path("graph.p").write_bytes(content)
    with pytest.raises(bench.InputError, match="not a pickled directed graph"):
        pickled_graph.links(Path("graph.p"))


def test_causalrivers_gives_connected_sets_with_breaks_at_their_gaps():
    folder = Path("data/causalrivers-all/product")
    folder.mkdir(parents=True)
    (folder / "rivers_bavaria.p").write_bytes(pickle.dumps(river_graph()))
    # A reading's whole part is its gauge's number.
    table = pd.DataFrame(
        {gauge: gauge + np.arange(400) / 1000 for gauge in (9, 8, 1, 2, 3, 400, 70_000)},
        pd.date_range("2020-01-01", periods=400, freq="15min", name="datetime"),
    )
    table.iloc[40:48, 4] = np.nan
    table.to_csv(folder / "rivers_ts_bavaria.csv")
    networks = list(bench.pairs("causalrivers-all:region=bavaria:gauges=3:hours=1"))
    for network in networks:
        gauges = network.series[0].astype(int).tolist()
        links = {(gauges[i], gauges[j]) for i, j in np.argwhere(network.edges == 1)}
        assert links == {link for link in LINKS if set(link) <= set(gauges)}
        assert len(links) == len(gauges) - 1
        assert (len(network.series), list(network.breaks)) == ((98, [10]) if 3 in gauges else (100, []))
        assert network.series[0] % 1 == pytest.approx(0.0015)
    whole = bench.pairs("causalrivers-all:region=bavaria:gauges=1000:hours=1")
    assert sorted(len(network.edges) for network in whole) == [2, 5]
    assert len(networks) > 2 == len(list(bench.pairs("causalrivers-all:region=bavaria:gauges=2:hours=1:networks=2")))


def test_the_chambers_walks_follow_the_makers_graph_by_name():
    folder = Path("data/chambers-walks/wt_walks_v1")
    folder.mkdir(parents=True)
    walk = np.arange(60.0)
    for run in (1, 2):
        table = pd.DataFrame({"timestamp": walk, "config": "standard", "rpm_in": 2 * walk, "osr_1": 1, "load_in": walk})
        table.to_csv(folder / f"actuators_random_walk_{run}.csv", index=False)
    with pytest.raises(bench.InputError, match=r"adjacency_wt_standard\.csv.*causal-chamber-package"):
        next(bench.pairs("chambers-walks"))
    folder.with_name("adjacency_wt_standard.csv").write_text(
        ",load_in,osr_1,rpm_in,mic\nload_in,0,0,1,1\nosr_1,0,0,1,0\nrpm_in,0,0,0,0\nmic,0,0,0,0\n"
    )
    first, _ = bench.pairs("chambers-walks")
    np.testing.assert_array_equal(first.series, np.c_[2 * walk, walk])
    assert (first.edges == 1).tolist() == [[False, False], [True, False]]


@pytest.mark.parametrize("name", ["causalrivers-all", "chambers-walks"])
def test_an_empty_folder_says_where_the_archive_is(name):
    with pytest.raises(bench.InputError, match=r"Download https://.*\.zip and unpack it"):
        next(bench.pairs(name))
