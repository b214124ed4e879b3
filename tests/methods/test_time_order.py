import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal
from statsmodels.tsa.api import VAR
from statsmodels.tsa.stattools import grangercausalitytests
from support import accuracy, unstable_inverse_fir, verdicts

import bench
from bench_methods.lagged import lagged_products


@given(seed=st.integers(0, 99), n=st.integers(300, 9000), lags=st.integers(1, 200))
def test_lagged_products_are_dot_products(seed, n, lags):
    a, b = np.random.default_rng(seed).standard_normal((2, n))
    np.testing.assert_allclose(
        lagged_products(a, b, lags), [a[lag:] @ b[: n - lag] for lag in range(lags + 1)], atol=1e-9
    )


@given(
    seed=st.integers(0, 999),
    n=st.integers(60, 3000),
    lag=st.sampled_from([None, 1, 4, 10]),
    pole=st.sampled_from([0, 0.9, 1]),
)
def test_granger_fast_gives_statsmodels_numbers(seed, n, lag, pole):
    x, y = signal.lfilter([1], [1, -pole], unstable_inverse_fir(np.random.default_rng(seed), n, 10)[:2])
    slow, fast = (bench.infer(x + 100, y, method, lag=lag) for method in ("granger", "granger-fast"))
    assert fast.details == slow.details
    for name in ("confidence", "forward", "backward"):
        assert getattr(fast, name) == pytest.approx(getattr(slow, name), rel=1e-8, abs=1e-10)


@pytest.mark.parametrize("seed", range(4))
def test_the_order_and_the_test_are_those_of_statsmodels(seed):
    x, y, _ = unstable_inverse_fir(np.random.default_rng(seed), 600, 5)
    verdict, order = bench.infer(x, y, "granger-fast", max_lag=15), VAR(np.c_[x, y]).select_order(15).aic
    statistic, p_value, *_ = grangercausalitytests(np.c_[y, x], [order])[order][0]["ssr_ftest"]
    assert verdict.details["lag"] == order
    assert verdict.forward == pytest.approx(statistic)
    assert verdict.p_value == pytest.approx(2 * p_value, rel=1e-6, abs=0)


@pytest.mark.parametrize("method", ["granger", "granger-fast", "granger:lag=12", "granger-fast:lag=12"])
def test_a_perfect_fit_is_the_strongest_evidence(method):
    assert {verdict.direction for verdict in verdicts(method, "fir:taps=8,delay:delay=5", 4)} == {"x->y"}


def test_reversing_time_sees_through_a_shared_noisy_source():
    found = {"granger-fast": [], "granger-reversed": []}
    for seed in range(30):
        noise = np.random.default_rng(seed).standard_normal((3, 2000))
        source = signal.lfilter([1], [1, -0.9], noise[0])
        for method, leans in found.items():
            leans.append(bench.infer(source + 0.1 * noise[1], source + 3 * noise[2], method).confidence)
    assert np.mean(found["granger-fast"]) > 10 * abs(np.mean(found["granger-reversed"]))
    assert accuracy("granger-reversed", "delay:snr_db=0", 3) == 1


def test_transfer_entropy_meets_the_gaussian_closed_form_and_sees_a_square():
    x, noise = np.random.default_rng(0).standard_normal((2, 4000))
    verdict = bench.infer(x, np.r_[0, x[:-1]] + noise, "transfer-entropy:history=1:max_lag=1")
    assert (verdict.forward, verdict.backward) == pytest.approx((0.5 * np.log(2), 0), abs=0.04)
    assert bench.infer(x, np.r_[0, x[:-1]] ** 2 + noise, "transfer-entropy").direction == "x->y"


def test_the_phase_slope_of_a_delay():
    x = np.random.default_rng(0).standard_normal(20_000)
    verdict = bench.infer(x, np.r_[0, 0, x[:-2]], "phase-slope:segment=256")
    assert verdict.forward == pytest.approx(128 * np.sin(2 * np.pi * 2 / 256), rel=0.01)
    assert verdict.direction == "x->y"


@pytest.mark.parametrize("method", ["innovations", "auto"])
def test_long_delays_short_records_trends_and_seasons(method):
    rng, times = np.random.default_rng(0), np.arange(8000)
    x = rng.standard_normal(8000)
    assert bench.infer(x, np.r_[np.zeros(500), x[:-500]] + 3 * rng.standard_normal(8000), method).direction == "x->y"
    season = 5 * np.sin(2 * np.pi * times / 365)
    y = np.r_[0, 0, x[:-2]] + rng.standard_normal(8000)
    verdict = bench.infer(x + season + times, y + np.roll(season, -40) - times, method)
    # The season runs against the link, which leaves auto leaning rightly but not always sure.
    assert verdict.confidence > 0
    assert verdict.decided or method == "auto"
    assert accuracy(method, "delay:delay=1:n=20:snr_db=10:start=running", 40) > 0.9


def test_innovations_allows_for_shared_bursts_and_seasons():
    calls = []
    for seed in range(60):
        noise = np.random.default_rng(seed).standard_normal((3, 3000))
        envelope = np.exp(signal.lfilter([0.15], [1, -0.99], noise[0]))
        calls.append(bench.infer(*(noise[1:] * envelope), "innovations").decided)
        saw = 3 * (np.arange(3000) % 100) / 100
        calls.append(bench.infer(noise[1] + saw, noise[2] + np.roll(saw, 7), "innovations").decided)
    assert np.mean(calls) <= 0.1
