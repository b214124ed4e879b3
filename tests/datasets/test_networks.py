"""The simulated relations and networks hold the truth that they declare, by regressions that know no generator."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bench
from bench_methods import controls


def explained(target, base, added, lags=range(1, 13)):
    """The share of what the past of `base` leaves of `target` that `added`, at these lags, explains."""

    def left(columns):
        design = np.column_stack([np.ones(len(target) - 12), *columns])
        return np.sum((target[12:] - design @ np.linalg.lstsq(design, target[12:])[0]) ** 2)

    def at(series, lags):
        return [each[12 - lag : len(each) - lag] for each in series for lag in lags]

    past = at(base, range(1, 13))
    return 1 - left(past + at(added, lags)) / left(past)


def coherence(first, second):
    """How much of the first series' innovation the second's past and present explain."""
    return explained(first, [first], [second], range(13))


def gains(network, change=lambda series: series):
    channels = network.channels
    return np.array(
        [
            [explained(b, [c for c in channels if c is not a], [change(a)]) if a is not b else 0 for b in channels]
            for a in channels
        ]
    )


def links(network):
    return network.edges == 1


def auroc(score, network):
    return np.mean(score[links(network)][:, None] > score[network.edges == 0])


def draws(spec, trials=5, **vary):
    return list(bench.pairs(spec, trials=trials, vary=vary))[:trials]


@pytest.mark.parametrize(
    "spec", ["linear-var", "loops", "hidden-nodes:hidden=0", "lag-zero:share=0:shocks=heavy:memory=mixed"]
)
def test_a_linear_networks_links_are_those_that_regression_finds(spec):
    for network in draws(spec, 3, n=4000, channels=4):
        assert np.array_equal(gains(network) > 0.012, links(network))


def test_without_memory_links_at_lag_zero_leave_no_trace_in_time():
    for network in draws("lag-zero:share=1:memory=none", 3, n=4000, channels=3, density=1):
        assert gains(network).max() < 0.012
        assert controls.correlation(network.series)[links(network)].min() > 0.15


def test_a_squared_link_shows_only_to_a_squared_regressor():
    networks = draws("nonlinear-var:shape=square", n=2000, channels=4)
    assert np.mean([auroc(gains(each, np.square), each) for each in networks]) > 0.95
    assert np.mean([gains(each)[each.edges == 1].mean() for each in networks]) < 0.03


def test_a_noiseless_trees_channels_are_convolutions_of_their_causes():
    (network,) = draws("filter-tree:own=0:start=rest", 1)
    assert links(network).sum() == 4
    for cause, effect in np.argwhere(links(network)):
        past = np.lib.stride_tricks.sliding_window_view(np.r_[np.zeros(7), network.series[:, cause]], 8)
        assert np.linalg.lstsq(past, network.series[:, effect])[1] < 1e-18


def test_loops_are_closed_and_other_graphs_have_none():
    def cyclic(network):
        return np.linalg.matrix_power(links(network), len(network.edges)).any()

    assert all(map(cyclic, draws("loops", 20, n=20)))
    assert not any(map(cyclic, draws("linear-var:channels=8:density=3", 20, n=20)))


def test_hidden_nodes_link_channels_that_the_graph_does_not():
    def strongest_false_link(hidden):
        networks = draws("hidden-nodes", hidden=hidden, n=3000, channels=4, coupling=1)
        return np.mean([gains(each)[each.edges == 0].max() for each in networks])

    assert strongest_false_link(0) < 0.012 < 0.03 < strongest_false_link(2)


def test_a_river_gains_water_downstream():
    for network in draws("rivers:channels=10"):
        assert sorted(links(network).sum(axis=1)) == [0] + [1] * 9
        assert np.all(network.series.mean(axis=0) > network.series.mean(axis=0) @ links(network))


def test_lorenz_96_follows_its_equation():
    (network,) = draws("lorenz-96:forcing=10:channels=7", 1)
    x, change = network.series[1:-1], (network.series[2:] - network.series[:-2]) / 0.1
    for node in range(7):
        causes = np.flatnonzero(links(network)[:, node])
        products = [x[:, a] * x[:, b] for a in causes for b in causes if a < b]
        weights = np.linalg.lstsq(np.column_stack([*products, x[:, node], np.ones(len(x))]), change[:, node])[0]
        assert [*sorted(weights[:3]), weights[3], weights[4] / 10] == pytest.approx([-1, 0, 1, -1, 1], abs=0.15)


@settings(max_examples=10)
@given(st.integers(0, 999), st.integers(3, 12), st.floats(1, 10), st.floats(0.01, 1), st.floats(0, 1))
def test_loops_are_stable_whatever_their_parameters(seed, channels, density, coupling, share):
    vary = {"channels": channels, "density": density, "coupling": coupling, "share": share, "n": 50}
    assert np.abs(next(bench.pairs("loops", vary=vary, seed=seed)).series).max() < 1e9


@pytest.mark.parametrize("spec", ["linear-var", "nonlinear-var", "lag-zero", "hidden-nodes", "loops"])
def test_neither_order_nor_smoothness_nor_size_gives_the_links_away(spec):
    networks = draws(spec, 60, channels=10, n=200)
    for measure in (lambda index, _: index, lambda _, x: controls.roughness(x), lambda _, x: x.std()):
        values = [np.array([measure(*channel) for channel in enumerate(each.channels)]) for each in networks]
        scores = [auroc(value[:, None] - value, each) for value, each in zip(values, networks, strict=True)]
        assert np.mean(scores) == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize(
    ("spec", "relation", "forward", "backward"),
    [
        ("one-way:strength=0.8:shape=linear", "x->y", True, False),
        ("two-way:gain=0.9", "both", True, True),
        ("unrelated", "none", False, False),
        ("collider:strength=0.8", "none", False, False),
        ("chain:strength=0.8", "x->y", True, False),
    ],
)
def test_each_relation_has_its_time_order(spec, relation, forward, backward):
    pairs = draws(spec, 9, n=3000)
    assert {pair.relation for pair in pairs} == {relation}
    found = np.median([[explained(y, [y], [x]), explained(x, [x], [y])] for x, y, *_ in (p.channels for p in pairs)], 0)
    assert (found > 0.01).tolist() == [forward, backward]


@pytest.mark.parametrize("driver", ["twins", "two-noises", "lead", "season", "evoked"])
def test_a_hidden_driver_links_the_pair(driver):
    pairs = draws("hidden-driver:strength=0.8", 9, n=3000, driver=driver)
    assert {(pair.relation, pair.given) for pair in pairs} == {("common", None)}
    assert np.median([coherence(pair.effect, pair.cause) for pair in pairs]) > 0.02


@pytest.mark.parametrize(
    ("spec", "alone", "conditioned"),
    [
        ("given-driver:driver=exact:direct=0", True, False),
        ("given-driver:driver=exact:direct=0.3", True, True),
        ("given-driver:driver=noisy:direct=0", True, True),
        ("given-driver:driver=nonlinear:direct=0", True, True),
        ("chain", True, False),
        ("collider", False, True),
    ],
)
def test_conditioning_removes_keeps_or_invents_a_link(spec, alone, conditioned):
    found = []
    for pair in draws(spec, 15, n=3000, strength=0.8, bystanders=0):
        x, y, z = pair.channels
        # z is moved one sample earlier, so that its present counts as past.
        found.append([coherence(y, x), explained(y[:-1], [y[:-1], z[1:]], [x[:-1]], range(13))])
    assert (np.median(found, axis=0) > 0.01).tolist() == [alone, conditioned]


def test_further_channels_do_not_give_the_relation_away():
    found = {(pair.relation, len(pair.channels)) for pair in bench.pairs("relations", vary={"n": 20})}
    assert found == {(relation, count) for relation in ("x->y", "both", "common", "none") for count in (2, 4)}


DISTORTIONS = [
    *("start=rest", "shift=-3", "decimate=2", "subsample=3", "crop=40", "snr_db=5", "cause_snr_db=5"),
    *("offset=3", "trend=3", "saturate=0.5", "quantise=1"),
]


@pytest.mark.parametrize("distortion", DISTORTIONS)
@pytest.mark.parametrize("spec", ["loops:channels=5:n=100", "collider:strength=0.8:n=100"])
def test_every_distortion_keeps_the_channels_and_the_truth(spec, distortion):
    (clean,), (changed,) = draws(spec, 1), draws(f"{spec}:{distortion}", 1)
    assert len(changed.channels) == len(clean.channels)
    assert not np.array_equal(changed.channels, clean.channels)
    for truth in ("edges", "relation"):
        np.testing.assert_equal(getattr(changed, truth, None), getattr(clean, truth, None))


def test_which_channels_a_distortion_acts_on():
    def changed(spec, distortion):
        (before,), (after,) = draws(spec, 1), draws(f"{spec}:{distortion}", 1)
        return [not np.array_equal(a[: len(b)], b) for a, b in zip(before.channels, after.channels, strict=True)]

    pair, network = "chain:strength=0.8:n=100", "rivers:channels=5:travel=3:n=100"
    for distortion in ("snr_db=10", "saturate=1", "shift=-2"):
        assert changed(pair, distortion) == [False, True, False, False]
    assert changed(pair, "cause_snr_db=10") == [True, False, False, False]
    assert changed(pair, "snr_db=10:noise_on=all") == [True] * 4
    assert changed(network, "snr_db=10") == changed(network, "saturate=1") == [True] * 5
    assert changed(network, "shift=-2") == [False, True, False, True, False]
    assert changed(network, "cause_snr_db=10") == (draws(network, 1)[0].edges == 1).any(axis=1).tolist()


def test_the_correlation_control_is_the_size_of_numpys():
    series = draws("rivers", 1)[0].series
    np.testing.assert_allclose(controls.correlation(series * 1e200), np.abs(np.corrcoef(series.T)))
    assert controls.correlation(np.c_[series[:, 0], np.ones(len(series))])[0, 1] == 0


def test_every_group_runs_without_a_failure():
    cube = bench.run("correlation", "relations,networks,networks-large", vary={"n": 60}, trials=1, jobs=1)
    assert set(bench.trials(cube)["status"]) == {"ok"}
