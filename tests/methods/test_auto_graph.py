"""What `auto-graph` adds to the promises that test_graphs.py holds every graph method to."""

import numpy as np
import pytest
from scipy import signal

import bench
from bench_methods.graphs.auto import method, weighing
from bench_methods.graphs.auto.method import auto_graph
from bench_methods.graphs.auto.selection import Selection
from bench_methods.graphs.correlations import lagged_correlations
from bench_methods.stretches import Stretches
from bench_studies.graph_fitting import fit
from bench_studies.graph_fitting.network import Network


def coloured(noise, pole=0.7):
    return signal.lfilter([1], [1, -pole], noise)


def collider_at_lag_0(x, y, z):
    return [x, y, x + y + z], {(0, 2): 0, (1, 2): 0}


def fork(x, y, z):
    x = coloured(x)
    return [x, np.roll(x, 1) + y, np.roll(x, 4) + z], {(0, 1): 1, (0, 2): 4}


def long_delay(x, y, z):
    return [x, np.roll(x, 23) + y, z], {(0, 1): 23}


def square(x, y, z):
    return [x, np.roll(x, 2) ** 2 + y, z], {(0, 1): 2}


def closed_loop(x, y, z):
    for t in range(3, len(x)):
        x[t] -= 0.5 * y[t - 1]
        y[t] += 0.6 * x[t - 3] + 0.3 * y[t - 1]
    return [x, y, z], {(0, 1): 3, (1, 0): 1}


@pytest.mark.parametrize("system", [collider_at_lag_0, fork, long_delay, square, closed_loop])
def test_the_direct_links_and_their_delays_are_found(system):
    right = 0
    for seed in range(10):
        channels, lags = system(*np.random.default_rng(seed).standard_normal((3, 1500)))
        graph = auto_graph(np.column_stack(channels))
        right += {(i, j): graph.lag[i, j] for i, j in np.argwhere(graph.edges).tolist()} == lags
    assert right >= 8


def test_a_delay_past_the_longest_lag_is_found_in_block_means():
    x, y = np.random.default_rng(0).standard_normal((2, 10_000))
    graph = auto_graph(np.column_stack([x, np.roll(x, 64) + y]))
    assert graph.edges.tolist() == [[False, True], [False, False]]
    assert graph.lag[0, 1] == 64


AWKWARD = {
    "steps": lambda rng: rng.standard_normal(400) + 8 * (np.arange(400) > rng.integers(40, 360)),
    "spikes": lambda rng: rng.standard_normal(400) + 30 * (np.arange(400) == rng.integers(100, 120)),
    "heavy tails": lambda rng: rng.standard_cauchy(400),
    "growing variance": lambda rng: rng.standard_normal(400) * np.exp(np.arange(400) / 130),
    "held values": lambda rng: np.repeat(coloured(rng.standard_normal(42)), 10)[rng.integers(10) :][:400],
    "running totals": lambda rng: rng.poisson(np.exp(3 + 0.2 * coloured(rng.standard_normal(300), 0.95))).cumsum(),
    "one season": lambda rng: np.sin(np.arange(100) * np.pi / 12 + rng.uniform(0, 7)) + 0.3 * rng.standard_normal(100),
}


@pytest.mark.parametrize("draw", AWKWARD.values(), ids=list(AWKWARD))
def test_awkward_independent_channels_get_few_edges(draw):
    rng = np.random.default_rng(0)
    graphs = [auto_graph(np.column_stack([draw(rng) for _ in range(5)]) * 1.0) for _ in range(8)]
    assert sum(graph.edges.sum() for graph in graphs) <= 0.05 * 8 * 20


def test_an_edge_needs_strength_as_well_as_significance():
    x, y = np.random.default_rng(0).standard_normal((2, 8000))
    series = np.column_stack([x, 0.15 * np.roll(x, 1) + y])
    assert auto_graph(series).edges[0, 1]
    strict = auto_graph(series, min_strength=0.05)
    assert strict.p_value[0, 1] < 1e-6
    assert strict.strength[0, 1] == pytest.approx(0.15**2 / (1 + 0.15**2), abs=0.01)
    assert not strict.edges.any()


@pytest.mark.parametrize("odds", [-30.0, 30.0])
def test_the_pair_evidence_orients_a_link_that_the_regressions_cannot(monkeypatch, odds):
    x, y = np.random.default_rng(0).standard_normal((2, 1000))
    monkeypatch.setattr(method, "log_odds", lambda first, second, breaks: odds * np.sign((first - second) @ x))
    assert auto_graph(np.column_stack([x, x + y])).edges.tolist() == [[False, odds > 0], [odds < 0, False]]


def test_the_note_says_when_a_direction_is_a_guess():
    draws = np.random.default_rng(0).standard_normal((10, 2, 1000))
    assert sum("uncertain" in auto_graph(np.column_stack([x, x + y])).note for x, y in draws) >= 6
    assert not any(auto_graph(np.column_stack([x, np.roll(x, 1) + y])).note for x, y in draws)


def test_progress_counts_up_to_its_total():
    calls = []
    auto_graph(np.random.default_rng(0).standard_normal((200, 3)), progress=lambda *call: calls.append(call))
    assert calls == [(done, len(calls)) for done in range(1, len(calls) + 1)]


def test_a_gain_is_the_log_ratio_of_two_least_squares_fits():
    x, y, z = np.random.default_rng(0).standard_normal((3, 2000))
    z += np.roll(x, 1) - np.roll(x, 2) + np.roll(y, 2)
    series = np.column_stack([x, y, z])
    selection = Selection(lagged_correlations(series, Stretches.of(2000), 2), 3).on_others(past=True, present=False)

    def residual_sum(*columns):
        return np.linalg.lstsq(np.column_stack([np.ones(1998), *columns]), z[2:])[1][0]

    expected = np.log(residual_sum(y[:-2]) / residual_sum(y[:-2], x[1:-1], x[:-2]))
    assert selection.gains(present=False)[0, 2] == pytest.approx(expected)


def test_the_fitting_writes_weights_that_the_method_reads(tmp_path, monkeypatch):
    drawn = [fit.drawn(number) for number in range(8)]
    fitted, (series, places, pairs, names) = Network([each[2] for each in drawn]), drawn[0]
    (tmp_path / "weights.txt").write_text(fitted.as_text(names, fit.orientation_weights(fitted, range(2))), "utf-8")
    monkeypatch.setattr(weighing, "__file__", tmp_path / "weighing.py")
    monkeypatch.setattr(weighing, "_weights", weighing._weights.__wrapped__)
    cues = np.zeros((series.shape[1], series.shape[1], len(names)))
    cues[tuple(places.T)], cues[tuple(places.T[::-1])] = pairs.cues[:, 0], pairs.cues[:, 1]
    links = weighing.weigh(dict(zip(names, np.moveaxis(cues, 2, 0), strict=True))).links()
    assert links[tuple(places.T)] == pytest.approx(fitted.probabilities(pairs.cues)[:, [1, 3]].sum(axis=1), abs=0.01)


def test_the_shipped_weights_are_for_todays_cues():
    series = np.random.default_rng(0).standard_normal((200, 2))
    assert list(bench.discover(series, explain=True).details) == weighing._weights()[0]
