"""Relations and networks, from a plugin's draw to the leaderboard."""

import time

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from support import command, failed_checks, notes

import bench
from bench.plugins.calling import as_pairs
from bench.report.content import Report
from bench.scoring.graphs import _scores
from bench.scoring.uncertainty import bootstrap_interval


def chain(rng, n: int = 200, k: int = 4, gain: float = 0.8):
    series, edges = rng.standard_normal((n, k)), np.eye(k, k, 1)
    for place in range(1, k):
        series[1:, place] += gain * series[:-1, place - 1]
    edges[0, k - 1] = np.nan if k > 2 else 1
    return bench.Network(series, edges)


def correlation(series):
    k = series.shape[1]
    score = abs(np.corrcoef(series[:-1].T, series[1:].T)[:k, k:])
    return bench.Graph(score, score > 0.3)


def lead(x, y):
    return float(np.diff(correlation(np.c_[x, y]).score[[1, 0], [0, 1]])[0])


def related(rng, relation: str = "x->y"):
    """The first sample is positive in x, and negative in y."""
    return bench.Pair(np.r_[1, rng.random(9)], np.r_[-1, rng.random(9)], relation=relation)


CHAIN, CORRELATION = bench.Synthetic("chain", chain), bench.GraphMethod("correlation", correlation)
RELATED = bench.Synthetic("related", related, {"relation": ["x->y", "y->x", "both", "common", "none"]})


@given(st.integers(0, 999), st.integers(2, 30), st.integers(1, 6))
def test_graph_scores_are_scikit_learns(seed, size, levels):
    rng = np.random.default_rng(seed)
    true, score = (
        rng.permuted([np.arange(size) < rng.integers(1, size)] * 3, axis=1),
        rng.integers(levels, size=(3, size)),
    )
    called = rng.integers(2, size=(3, size))
    found = _scores(true, score.astype(float), called)
    assert found["auroc"] == pytest.approx(list(map(metrics.roc_auc_score, true, score)))
    assert found["auprc"] == pytest.approx(list(map(metrics.average_precision_score, true, score)))
    assert found["f1"] == pytest.approx(list(map(metrics.f1_score, true, called)))


def test_a_run_scores_the_known_links_in_the_datasets_own_order():
    def first_drives(series):
        return np.eye(series.shape[1], series.shape[1], 1)

    methods = [CORRELATION, lead, bench.GraphMethod("order", first_drives)]
    cube = bench.run(methods, CHAIN, vary={"gain": [0.1, 0.8], "k": [3, 5]}, trials=25, jobs=1, out="cube.nc")
    links, board = bench.links(bench.load("cube.nc")), bench.leaderboard(cube, by="gain")
    assert board.loc[0.8].loc[["correlation", "lead"], "auroc"].tolist() == [1, 1]
    assert board.loc[(0.8, "order"), "auroc"] == pytest.approx(0.5, abs=0.1)
    assert np.isnan(board.loc[(0.8, "order"), "f1"])
    own = links.query("method == 'correlation' and condition == 'chain:k=5:gain=0.1'")
    assert len(own) == 25 * 19
    for (_, trial), network in zip(
        own.groupby("trial"), bench.pairs(CHAIN, trials=25, seed=0, vary={"gain": 0.1, "k": 5}), strict=True
    ):
        np.testing.assert_allclose(trial["score"], correlation(network.series).score[trial["cause"], trial["effect"]])
    expected = np.mean([metrics.roc_auc_score(trial["true"], trial["score"]) for _, trial in own.groupby("trial")])
    part = cube.sel(method_name="correlation", condition="chain:k=5:gain=0.1")
    assert bench.leaderboard(part)["auroc"].item() == pytest.approx(expected)
    assert bench.trials(part)["auroc"].mean() == pytest.approx(expected)
    assert bench.leaderboard(cube.where(cube["gain"] == 0.8, drop=True)).equals(board.loc[0.8])
    assert bench.comparisons(cube, "auroc").query("worse == 'order'")["p_value"].max() < 1e-6
    again = bench.run(methods, CHAIN, vary={"gain": [0.1, 0.8], "k": [3, 5]}, trials=25)
    assert (again.encoding["from_journal"], again.identical(cube)) == (300, True)
    parts = [cube.isel(condition=[2, 3]), cube.isel(method_name=[0, 1]), cube.isel(method_name=[2], condition=[0, 1])]
    pd.testing.assert_frame_equal(bench.leaderboard(bench.merge(parts), by="gain").sort_index(), board.sort_index())
    with pytest.raises(ValueError, match="results of correlation differ"):
        bench.merge([cube, cube.assign_coords(link_score=cube["link_score"] + 1)])


def test_pairs_and_networks_share_a_cube_and_a_report():
    def fragile(series):
        return 1 / (series.shape[1] - 4) * correlation(series).score

    methods = [CORRELATION, lead, bench.GraphMethod("fragile", fragile)]
    cube = bench.run(methods, [CHAIN, "delay:delay=1:start=running"], trials=5, jobs=1, out="cube.nc")
    board = bench.leaderboard(cube)
    assert board[["accuracy", "auroc"]].loc[["correlation", "fragile"]].to_numpy().tolist() == [[1, 1], [0, 0]]
    shown = command("report", "cube.nc").stdout
    assert all(words in shown for words in ("Pairs, in percent", "Networks, in percent", "AUROC by dataset"))
    assert (
        command("report", "cube.nc", *(f"--out=r.{end}" for end in ("html", "md", "tex", "csv", "png"))).exit_code == 0
    )


def test_a_system_with_both_pairs_and_networks_is_ranked_on_each_apart():
    def records():
        network = chain(np.random.default_rng(0), n=1000)
        return [network, bench.Pair(*network.channels[:2]), bench.Pair(*network.channels[1::-1])]

    report = Report(bench.run(CORRELATION, bench.Recorded("site", records), jobs=1))
    found = [(board.title, board.metric.name, board.scores[board.metric.name].item()) for board in report.boards]
    assert found == [("Pairs", "accuracy", 0.5), ("Networks", "auroc", 1)]
    assert not any(map(report.notices, report.boards))


def test_the_time_limit_holds_for_each_link_of_a_pair_method():
    def slow(x, y):
        return time.sleep(0.05) or 1.0

    for reused in (0, 1):
        cube = bench.run(slow, CHAIN, vary={"k": 8}, trials=1, timeout=1)
        assert (cube["status"].item(), cube.encoding["from_journal"]) == (0, reused)


@pytest.mark.parametrize(
    ("edges", "relation", "details"),
    [
        ("01", "x->y", {}),
        ("01 10", "both", {}),
        ("20 21", "common", {"driver": 0}),
        ("23 30 31", "common", {"driver": 1}),
        ("02 12", "none", {}),
        ("12 13 30", "y->x", {"mediator": 1}),
        ("", "none", {}),
    ],
)
def test_a_graph_method_names_a_pairs_relation(edges, relation, details):
    called = np.zeros((4, 4))
    for cause, effect in edges.split():
        called[int(cause), int(effect)] = 1
    method = bench.GraphMethod("fixed", lambda series: bench.Graph(called, called))
    x, y, *others = np.random.default_rng(0).random((4, 20))
    verdict = bench.infer(x, y, method, given=others)
    assert (verdict.relation, verdict.details) == (relation, details)


@pytest.mark.filterwarnings("ignore:y_pred contains")
def test_relations_are_scored_in_balance():
    def oracle(x, y):
        return bench.Verdict(x[0], relation="x->y" if x[0] > 0 else "y->x", probability=0.7, lag=2)

    def sceptic(x, y):
        return bench.Verdict(x[0], relation="common")

    cube = bench.run([oracle, sceptic], RELATED, trials=6, jobs=1)
    table, board = bench.trials(cube).query("method == 'oracle'"), bench.leaderboard(cube)
    assert board.loc["oracle", "relation"] == pytest.approx(
        metrics.balanced_accuracy_score(table["true_relation"], table["verdict_relation"])
    )
    assert board[["relation", "false_calls"]].to_numpy().ravel() == pytest.approx([1 / 4, 0, 1 / 8, 1])
    assert set(table["verdict_probability"]) == {0.7}
    confusion = bench.confusion(cube)
    assert confusion.loc[("oracle", "x->y"), ["x->y", "y->x"]].tolist() == pytest.approx([0.5, 0.5])
    assert confusion.loc["sceptic"]["common"].tolist() == pytest.approx([1] * 4)
    unlinked = cube.where(cube["relation"] == "none", drop=True)
    assert bench.leaderboard(unlinked)["rank"].to_dict() == {"sceptic": 1, "oracle": 2}
    assert bench.comparisons(unlinked)[["better", "p_value"]].to_numpy().tolist() == [["sceptic", 2 / 2**6]]


def test_a_verdicts_relation_and_direction_agree():
    assert (bench.Verdict(-1).relation, bench.Verdict(-1, decided=False).relation) == ("y->x", "unclear")
    assert (bench.Verdict(2, relation="both").direction, bench.Verdict(2, relation="x->y").swapped().direction) == (
        "undecided",
        "y->x",
    )
    cube = bench.run(lambda x, y: bench.Verdict(-1, relation="x->y"), "delay:delay=1:start=rest", trials=1)
    assert "does not go with" in notes(cube).item()


def test_given_and_breaks_reach_the_methods_that_ask_for_them():
    def fork(rng):
        z = rng.standard_normal((30, 2))
        return bench.Pair(z[:, 0], -z[:, 0], relation="common", given=z, breaks=[10])

    def asking(x, y, given, breaks):
        match = np.abs(np.corrcoef(x, given.T)[0, 1:])
        return bench.Verdict(1.0, details={"match": match.max(), "place": match.argmax(), "break": breaks[0]})

    def plain(x, y):
        return bench.Verdict(1.0, details={"n": len(x)})

    cube = bench.run([asking, plain], bench.Synthetic("fork", fork), vary={"subsample": [1, 2]}, trials=20, jobs=1)
    np.testing.assert_allclose(cube["detail_match"][0], 1)
    assert set(cube["detail_place"][0].to_numpy().ravel()) == {0, 1}
    assert (cube["detail_break"][0, :, 0].to_numpy().tolist(), cube["detail_n"][1, :, 0].to_numpy().tolist()) == (
        [10, 5],
        [20, 10],
    )


def test_a_distortion_of_plain_pairs_is_refused_on_more_channels(tmp_path):
    (tmp_path / "flip.py").write_text(
        "import bench\ndef flip(pair, flip: bool = False): return bench.Pair(pair.cause, -pair.effect)\n"
        "@bench.hookimpl\ndef bench_distortions(): return [bench.Distortion('flip', flip)]"
    )
    with pytest.raises(bench.InputError, match="flip takes plain pairs"):
        bench.run(lead, CHAIN, vary={"flip": True}, plugins=["flip.py"])
    flipped = bench.pairs(RELATED, vary={"flip": True}, plugins=["flip.py"])
    assert [pair.relation for pair in flipped] == ["x->y", "x->y", "both", "common", "none"]


@pytest.mark.parametrize("clusters", [3, 8, 20, 40, 500])
@pytest.mark.parametrize("shape", [(2, 2), (20, 1), (2, 0.2)])
def test_the_bootstrap_interval_covers(clusters, shape):
    rng, found = np.random.default_rng(0), []
    weights = rng.uniform(0.5, 1.5, clusters)
    for values in rng.beta(*shape, (300, clusters)):
        mean = np.average(values, weights=weights)
        found.append(bootstrap_interval(mean, values - mean, weights))
    low, high = np.transpose(found)
    assert np.mean((low <= shape[0] / sum(shape)) & (shape[0] / sum(shape) <= high)) >= 0.91
    if clusters >= 40:
        assert np.mean(high - low) < 1.6 * 3.92 * rng.beta(*shape, 10**4).std() / np.sqrt(clusters)


def test_an_export_gives_the_same_networks_and_relations():
    spec = "relations", "networks"
    assert command("export", *spec, "--trials", 1, "--vary", "crop=40", "--out", "exported").exit_code == 0
    exported = list(bench.pairs("exported/pairs.toml"))
    key = lambda record: record.system  # noqa: E731
    for ours, read in zip(
        sorted(bench.pairs(spec, vary={"crop": 40}), key=key), sorted(exported, key=key), strict=True
    ):
        np.testing.assert_allclose(read.channels, ours.channels, rtol=1e-12)
        np.testing.assert_equal(*(getattr(each, "edges", None) for each in (ours, read)))
        assert getattr(ours, "relation", None) == getattr(read, "relation", None)


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        (correlation, set()),
        (lambda series: correlation(series).score + np.arange(series.shape[1]), {"ignores_the_order_of_channels"}),
        (lambda series: np.cov(series.T), {"scale_free_on_a_network"}),
        (
            lambda series: correlation(series).score * (1 + 1e-7 * np.random.default_rng().random()),
            {"repeatable_on_a_network"},
        ),
    ],
)
def test_each_fault_of_a_graph_method_fails_its_own_check(method, expected):
    assert failed_checks(bench.GraphMethod("faulty", method)) == expected


def test_a_paths_verdict_takes_neither_the_lag_nor_the_p_value_of_the_absent_direct_link():
    called = np.array([[0, 0, 1], [0, 0, 0], [0, 1, 0]])
    p_values = np.array([[1, 0.9, 0.001], [1, 1, 1], [1, 0.01, 1]])
    method = bench.GraphMethod("fixed", lambda series: bench.Graph(called, called, p_values, np.ones((3, 3))))
    x, y, z = np.random.default_rng(0).random((3, 20))
    verdict = bench.infer(x, y, method, given=z)
    assert (verdict.relation, verdict.p_value, np.isnan(verdict.lag)) == ("x->y", 0.02, True)


def test_a_learned_method_trains_on_its_own_kind_of_record():
    def mean_leads(pairs):
        kinds = {pair.relation for pair in pairs}
        return {kind: np.mean([lead(*pair.channels) for pair in pairs if pair.relation == kind]) for kind in kinds}

    def on_pairs(x, y, trained):
        return bench.Verdict(lead(x, y) * np.sign(trained["x->y"]), decided=abs(lead(x, y)) > trained["x->y"] / 2)

    def true_links(networks):
        return np.mean([correlation(each.series).score[each.edges == 1].mean() for each in networks])

    def on_networks(series, trained):
        return bench.Graph(score := correlation(series).score, score > trained / 2)

    methods = [bench.Method("a", on_pairs, train=mean_leads), bench.GraphMethod("b", on_networks, train=true_links)]
    cube = bench.run(methods, [CHAIN, "delay:delay=1:n=500:start=rest"], trials=3, jobs=1)
    assert bench.leaderboard(cube)[["coverage", "accuracy", "auroc"]].to_numpy() == pytest.approx(1)


def test_a_networks_training_pairs_have_their_true_relations():
    edges = np.array([[np.nan, 1, 1, 1], [1, np.nan, 0, 0], [0, 0, np.nan, np.nan], [np.nan, 1, 0, np.nan]])
    pairs = as_pairs([bench.Network(np.arange(4.0)[None], edges)])
    found = {f"{pair.cause[0]:.0f}{pair.effect[0]:.0f}": pair.relation for pair in pairs}
    assert found == {"01": "both", "10": "both", "02": "x->y", "31": "x->y", "12": "none", "21": "none"}


@pytest.mark.parametrize(
    "function",
    [
        correlation,
        lambda series, lag=1: correlation(series),
        lambda series, rng: correlation(series),
        lead,
        lambda *pair: lead(*pair),
    ],
)
def test_a_bare_function_of_one_array_is_a_graph_method(function):
    graph = bench.discover(chain(np.random.default_rng(0), n=2000, k=3).series, function)
    assert set(np.argsort(-graph.score * (1 - np.eye(3)), axis=None)[:2]) == {1, 5}
