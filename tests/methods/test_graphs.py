"""The graph methods, against tigramite, statsmodels and closed forms."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.tsa.api import VAR
from tigramite.data_processing import DataFrame
from tigramite.independence_tests.parcorr import ParCorr
from tigramite.pcmci import PCMCI

import bench
from bench_methods.graphs import METHODS, pcmci_plus
from bench_methods.graphs.correlations import lagged_correlations
from bench_methods.graphs.orientation import orient, unshielded_triples
from bench_methods.stretches import Stretches

FUNCTIONS = {method.name: method.function for method in METHODS}
FIELDS = ("score", "edges", "p_value", "lag", "strength")
every_method = pytest.mark.parametrize("method", FUNCTIONS.values(), ids=list(FUNCTIONS))


def autoregression(seed, k, n, lag=2, instant=0.0, links=1.5):
    """A random stable network. `instant` is the share of its links that lie at lag 0."""
    rng = np.random.default_rng(seed)
    weights = np.zeros((lag + 1, k, k))
    weights[1] = np.diag(rng.uniform(0.2, 0.6, k))
    for _ in range(int(links * k)):
        i, j = rng.choice(k, 2, replace=False)
        place = (0, min(i, j), max(i, j)) if rng.random() < instant else (rng.integers(1, lag + 1), i, j)
        weights[place] = rng.choice([-1, 1]) * rng.uniform(0.2, 0.5)
    mixing = np.linalg.inv(np.eye(k) - weights[0])
    step = (weights[1:] @ mixing).reshape(-1, k)
    while np.abs(np.linalg.eigvals(np.hstack([step, np.eye(k * lag, k * lag - k)]))).max() > 0.97:
        step *= 0.9
    series = rng.standard_normal((n, k)) @ mixing
    for t in range(lag, n):
        series[t] += series[t - lag : t][::-1].ravel() @ step
    return series[:, rng.permutation(k)]


def chain(seed, n=1000, noise=1.0):
    """Channel 0 drives 1 after two samples, and 1 drives 2 after one."""
    x, y, z = np.random.default_rng(seed).standard_normal((3, n))
    y = np.roll(x, 2) + noise * y
    return np.column_stack([x, y, np.roll(y, 1) + z])


def called(graph):
    return set(map(tuple, np.argwhere(graph.edges).tolist()))


def tigramite(series):
    return PCMCI(DataFrame(series), ParCorr())


def off_diagonal(matrix):
    return matrix[~np.eye(len(matrix), dtype=bool)]


@pytest.mark.parametrize(("k", "n", "lag"), [(2, 40, 1), (4, 60, 4), (6, 500, 3), (3, 2000, 5)])
def test_pcmci_gives_tigramites_p_values(k, n, lag):
    series = autoregression(n, k, n, lag, instant=0.2)
    theirs = tigramite(series).run_pcmci(tau_min=1, tau_max=lag, pc_alpha=0.05)
    p_values, sizes = theirs["p_matrix"][:, :, 1:], np.abs(theirs["val_matrix"][:, :, 1:])
    graph = FUNCTIONS["pcmci-fast"](series, lag=lag)
    assert off_diagonal(graph.p_value) == pytest.approx(off_diagonal(np.minimum(1, lag * p_values.min(2))), abs=1e-8)
    assert off_diagonal(graph.score) == pytest.approx(off_diagonal(sizes.max(2)), abs=1e-8)
    assert (off_diagonal(graph.lag) == off_diagonal(sizes.argmax(2) + 1)).all()


def test_pcmci_plus_gives_tigramites_graph():
    marks = set()
    for seed in range(8):
        series = autoregression(seed, 6, 300, instant=0.8, links=2)
        theirs = tigramite(series).run_pcmciplus(tau_max=2)["graph"]
        links, graph = np.isin(theirs, ["-->", "o-o", "x-x"]), FUNCTIONS["pcmci-plus"](series, lag=2)
        assert (off_diagonal(graph.edges) == off_diagonal(links.any(axis=2))).all()
        assert all(links[i, j, int(graph.lag[i, j])] for i, j in called(graph))
        assert ("could not be oriented" in graph.note) == np.isin(theirs, ["o-o", "x-x"]).any()
        marks |= set(theirs[:, :, 0].ravel())
    assert marks >= {"-->", "o-o", "x-x"}


@pytest.mark.parametrize(
    ("links", "colliders", "arrows"),
    [
        (["01", "12"], [], []),
        (["02", "12", "23"], ["021"], ["02", "12", "23"]),
        (["01", "31", "12", "02"], ["013"], ["01", "31", "12", "02"]),
        (["01", "02", "03", "13", "23"], ["132"], ["13", "23", "03"]),
        (["01", "12", "23"], ["012", "123"], ["01", "32"]),
    ],
    ids=["open", "rule 1", "rule 2", "rule 3", "conflict"],
)
def test_the_orientation_rules(links, colliders, arrows):
    adjacent = np.zeros((4, 4), bool)
    for i, j in links:
        adjacent[int(i), int(j)] = adjacent[int(j), int(i)] = True
    triples = unshielded_triples(adjacent)
    shares = np.array([not {f"{a}{b}{c}", f"{c}{b}{a}"} & set(colliders) for a, b, c in zip(*triples, strict=True)])
    found = orient(adjacent, triples, shares * 1.0)
    assert {f"{i}{j}" for i, j in np.argwhere(found & ~found.T)} == set(arrows)
    assert ((found | found.T) == adjacent).all()


def test_pcmci_plus_says_when_it_bounds_its_search(monkeypatch):
    rng = np.random.default_rng(0)
    series = rng.standard_normal((3000, 8)) + rng.standard_normal((3000, 1))
    assert "dense" not in FUNCTIONS["pcmci-plus"](series).note
    monkeypatch.setattr(pcmci_plus, "MAX_TESTS", 200)
    assert "dense" in FUNCTIONS["pcmci-plus"](series).note


@pytest.mark.parametrize(("k", "n", "lag"), [(2, 30, 1), (5, 400, 3)])
def test_conditional_granger_gives_statsmodels_p_values(k, n, lag):
    series = 5 + autoregression(1, k, n, lag)
    fit, graph = VAR(series).fit(lag), FUNCTIONS["granger-conditional"](series, lag=lag)
    for i, j in np.argwhere(~np.eye(k, dtype=bool)).tolist():
        assert graph.p_value[i, j] == pytest.approx(fit.test_causality(j, i).pvalue, rel=1e-8)
        assert graph.lag[i, j] == 1 + np.abs(fit.tvalues[1 + i :: k, j]).argmax()


@given(st.sets(st.integers(1, 29), max_size=12), st.integers(1, 4))
def test_the_correlations_are_those_of_the_rows_with_a_past_in_their_own_stretch(breaks, depth):
    series, breaks = autoregression(0, 3, 60), np.array(sorted(breaks), int)
    rows = [
        stretch[t - depth : t + 1][::-1].ravel()
        for stretch in np.split(series, breaks)
        for t in range(depth, len(stretch))
    ]
    found = lagged_correlations(series, Stretches.of(60, breaks), depth)
    assert found.rows == len(rows)
    assert found.matrix == pytest.approx(np.corrcoef(np.transpose(rows)), abs=1e-12)


@every_method
def test_a_chain_gives_its_direct_links_with_their_lags_and_strengths(method):
    graphs = [method(chain(seed, 2000)) for seed in range(10)]
    assert all(called(graph) >= {(0, 1), (1, 2)} for graph in graphs)
    assert sum(len(called(graph)) - 2 for graph in graphs) <= 6
    assert {(graph.lag[0, 1], graph.lag[1, 2]) for graph in graphs} == {(2, 1)}
    # Channel 1 is half its cause and half its own noise.
    assert np.mean([graph.strength[0, 1] for graph in graphs]) == pytest.approx(0.5, abs=0.03)


@every_method
def test_independent_channels_get_few_edges(method):
    graphs = [method(autoregression(seed, 8, 300, links=0)) for seed in range(15)]
    assert np.mean([off_diagonal(graph.edges) for graph in graphs]) < 0.075
    assert np.mean([off_diagonal(graph.p_value < 0.05) for graph in graphs]) < 0.075


@every_method
@pytest.mark.parametrize("seed", range(3))
def test_channel_order_and_units_do_not_matter(method, seed):
    rng, series = np.random.default_rng(seed), autoregression(seed, 5, 400, instant=0.4)
    order, scales = rng.permutation(5), 10.0 ** rng.integers(-150, 150, 5)
    graph, other = method(series), method((series[:, order] + 30) * scales)
    for field in FIELDS:
        expected = getattr(graph, field)[np.ix_(order, order)] * 1.0
        assert getattr(other, field) * 1.0 == pytest.approx(expected, abs=1e-6, nan_ok=True)


@every_method
def test_no_lag_reaches_across_a_break(method):
    # Each stretch of one channel ends with the large value with which the other's next stretch begins.
    rng, breaks = np.random.default_rng(0), np.arange(20, 4000, 20)
    series = rng.standard_normal((4000, 2))
    series[breaks - 1, 0] = series[breaks, 1] = 3 * rng.standard_normal(len(breaks))
    assert method(series).strength[0, 1] > 0.05
    assert method(series, breaks=breaks).strength[0, 1] < 0.02
    assert called(method(chain(0, 4000), breaks=breaks)) >= {(0, 1), (1, 2)}


@every_method
def test_levels_that_differ_between_stretches_make_no_link(method):
    rng = np.random.default_rng(0)
    series = rng.standard_normal((2000, 2)) + np.repeat(rng.normal(0, 3, (20, 1)), 100, axis=0)
    assert method(series, breaks=np.arange(100, 2000, 100)).strength.max() < 0.01


@every_method
def test_constant_and_repeated_channels_change_nothing_else(method):
    series = chain(0)
    graph, padded = method(series), method(np.column_stack([series, np.full(1000, 0.1), 32 - 1.8 * series[:, 0]]))
    assert padded.score[:3, :3] == pytest.approx(graph.score)
    assert not padded.edges[3].any()
    assert not padded.edges[:, 3].any()
    assert (padded.edges[4] == padded.edges[0]).all()
    assert "constant" in padded.note
    assert "the same apart from their units" in padded.note


@every_method
def test_a_noiseless_link_is_found(method):
    graph = method(chain(0, noise=0)[:, :2])
    assert called(graph) == {(0, 1)}
    assert graph.lag[0, 1] == 2
    assert graph.strength[0, 1] > 0.999


@every_method
@given(st.integers(1, 120), st.lists(st.integers(0, 8), min_size=1, max_size=6), st.sampled_from([None, 1, 3]))
def test_degenerate_records_give_a_proper_graph(method, n, kinds, lag):
    times, (x, y) = np.arange(n), np.random.default_rng(n).standard_normal((2, n))
    channels = [x, y, x + y, np.roll(x, 1), times, np.sin(times), times % 2, times == 0, 0 * x]
    graph = method(np.column_stack([channels[kind] for kind in kinds]).astype(float), lag=lag)
    assert graph.score.shape == (len(kinds), len(kinds))
    assert np.isfinite(graph.score).all()
    assert all(((values >= 0) & (values <= 1)).all() for values in (graph.p_value, graph.strength))


@every_method
def test_a_huge_first_value_beside_collinear_channels_is_survived(method):
    for exponent in np.arange(5, 7, 0.25):
        x, y = np.random.default_rng(0).standard_normal((2, 400)).cumsum(axis=1)
        series = np.column_stack([x, y, x + y, np.arange(400) > 200])
        series[0] += 10**exponent * np.array([1, 2, -1, 0.1])
        assert np.isfinite(method(series).score).all()


@every_method
def test_a_short_record_shortens_the_default_lag_and_refuses_a_set_one(method):
    assert method(chain(0, 70, noise=0.1)[:, :2]).edges[0, 1]
    graph = method(chain(0, 70), lag=30)
    assert not graph.edges.any()
    assert graph.note.startswith("Too short: at lag 30")


@every_method
def test_input_past_the_limits_is_refused(method):
    with pytest.raises(bench.InputError, match="at most 1,000 channels, and this record has 1,001"):
        method(np.zeros((5, 1001)))
    with pytest.raises(bench.InputError, match="With 100 channels the lag can be at most 25, not 26"):
        method(np.zeros((5, 100)), lag=26)


@every_method
def test_a_hundred_long_channels_fit_in_half_a_gigabyte(method):
    series = np.random.default_rng(0).standard_normal((10_000, 100))
    series[1:, 1:6] += 0.5 * series[:-1, :1]
    tracemalloc.start()
    graph = method(series)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 500e6
    assert graph.edges[0, 1:6].all()


@every_method
def test_the_river_gauges_are_analysed(method, real_data):
    path = real_data / "prepared" / "causalrivers_flood.csv.gz"
    if not path.exists():
        pytest.skip("the table of the CausalRivers gauges is not here")
    graph = method(np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(-42, 0)))
    assert np.isfinite(graph.score).all()
    assert 0 < graph.edges.sum() < 42 * 41
