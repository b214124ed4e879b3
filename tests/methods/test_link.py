from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from scipy import signal
from support import unstable_inverse_fir, verdicts

import bench
from bench_datasets.unlinked import Kind
from bench_methods import bench_methods
from bench_methods.common import standardised
from bench_methods.dependence import cross_sums
from bench_methods.lagged import Lagged
from bench_methods.link import Link
from bench_methods.stretches import Stretches


def test_the_p_value_holds_on_every_kind_of_independent_series():
    rates = {
        kind: np.mean(
            [
                Link(pair.cause, pair.effect).p_value < 0.05
                for pair in bench.pairs(f"independent:series={kind}", vary={"n": [60, 400]}, trials=20, seed=1)
            ]
        )
        for kind in get_args(Kind)
    }
    # At a true rate of 5%, seven of a kind's forty have a chance of 0.3%.
    assert max(rates.values()) < 7 / 40, rates
    assert np.mean(list(rates.values())) <= 0.04


@pytest.mark.parametrize(
    "method", ["auto", "innovations", "sic", "sic-whitened", "phase-slope", "granger-reversed", "stability", "static"]
)
def test_independent_series_seldom_get_an_arrow(method):
    found = verdicts(method, ",".join(f"independent:series={kind}:n=200" for kind in get_args(Kind)), 8)
    assert np.mean([verdict.decided for verdict in found]) <= 0.05


def few_steps(rng):
    x = np.repeat(rng.standard_normal(12), rng.integers(60, 140, 12))
    return x, signal.lfilter([0, 0.1], [1, -0.9], x) + 0.02 * rng.standard_normal(len(x))


def slow_under_noise(rng):
    x = signal.lfilter([0.1], [1, -0.99], rng.standard_normal(8000))
    return x + rng.standard_normal(8000), signal.lfilter([0.05], [1, -0.95], x) + 2 * rng.standard_normal(8000)


def square(rng):
    x = rng.standard_normal(500)
    return x, np.roll(x, 2) ** 2 + rng.standard_normal(500)


def beside_an_outlier(rng):
    x = rng.standard_normal(500)
    return x, np.roll(x, 1) + rng.standard_normal(500) + 1000 * (np.arange(500) == 200)


def short_and_exact(rng):
    return unstable_inverse_fir(rng, 40, run_in=10)[:2]


@pytest.mark.parametrize("draw", [few_steps, slow_under_noise, square, beside_an_outlier, short_and_exact])
def test_it_finds_links_that_plain_correlation_misses(draw):
    assert np.mean([Link(*draw(np.random.default_rng(seed))).p_value < 0.05 for seed in range(20)]) >= 0.8


def test_sic_keeps_its_lean_but_decides_only_beyond_its_sampling_error():
    delays, filters = (verdicts("sic", name, 30) for name in ("delay:delay=5:snr_db=20", "fir:taps=20:cause=white"))
    assert all(verdict.confidence and verdict.p_value < 0.05 for verdict in delays)
    assert np.mean([verdict.decided for verdict in delays]) <= 0.15
    assert np.mean([verdict.direction == "x->y" for verdict in filters]) >= 0.85


@given(seed=st.integers(0, 99), n=st.integers(10, 200), reach=st.integers(1, 9))
def test_cross_sums_agree_with_numpy(seed, n, reach):
    x, y = np.random.default_rng(seed).standard_normal((2, n))
    np.testing.assert_allclose(
        cross_sums(x, y, reach), np.correlate(y, x, "full")[n - 1 - reach : n + reach], atol=1e-9
    )


@given(seed=st.integers(0, 99), lengths=st.lists(st.integers(1, 25), max_size=8), lag=st.integers(1, 9))
def test_no_lag_of_a_regression_crosses_a_break(seed, lengths, lag):
    stretches = Stretches(np.array([*lengths, 20]))
    series = [standardised(each) for each in np.random.default_rng(seed).standard_normal((2, stretches.n))]
    pieces = [piece for piece in np.split(np.array(series).T, stretches.starts[1:]) if len(piece) > lag]
    windows = np.concatenate([sliding_window_view(piece, lag + 1, axis=0) for piece in pieces])
    rows = np.roll(windows[:, :, ::-1], -1, axis=2).transpose(0, 2, 1).reshape(len(windows), -1)
    rows -= rows.mean(axis=0)
    np.testing.assert_allclose(Lagged(series, 9, 0.0, stretches).gram(lag), rows.T @ rows, atol=1e-9)


@pytest.mark.parametrize("method", ["auto", "innovations", "granger-fast", "granger-reversed"])
def test_short_epochs_are_used_together_and_never_across_a_break(method):
    function = next(each.function for each in bench_methods() if each.name == method)
    breaks, right, across = np.arange(50, 2000, 50), [], []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        x, noise = rng.standard_normal((2, 40, 52))
        y = 0.4 * x[:, :50] + noise[:, :50] + 5 * rng.standard_normal((40, 1))
        right.append(function(x[:, 2:].ravel(), y.ravel(), breaks=breaks).direction == "x->y")
        # Each epoch of y begins with the end of the previous epoch of x, which is no link within any epoch.
        noise[1:, :3] += 3 * x[:-1, 47:50]
        across.append(function(x[:, :50].ravel(), noise[:, :50].ravel(), breaks=breaks).decided)
    assert np.mean(right) >= 0.9
    assert np.mean(across) <= 0.3
