import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import accuracy, unstable_inverse_fir

import bench
from bench_methods import bench_methods, common

METHODS = [method for method in bench_methods() if not isinstance(method, bench.GraphMethod)]
NAMES = [method.name for method in METHODS]
QUICK = [name for name in NAMES if name not in ("stability-iqc", "variance")]


@pytest.mark.parametrize("name", [method.name for method in bench_methods()])
def test_passes_the_authors_checks(name):
    for check in bench.checks(f"{name}:window=12" if name == "stability-iqc" else name):
        check()


@pytest.mark.parametrize("name", QUICK)
@settings(max_examples=8)
@given(seed=st.integers(0, 10**6), n=st.integers(2, 300), power=st.integers(-150, 150))
def test_flips_under_a_swap_and_ignores_units(name, seed, n, power):
    x, y, _ = unstable_inverse_fir(np.random.default_rng(seed), n, 15)
    first, second = bench.infer(x, y, name), bench.infer(y * 10.0**power, x / 7, name)
    assert second.confidence == pytest.approx(-first.confidence, rel=1e-3, abs=1e-6)
    assert second.decided == first.decided


@pytest.fixture
def unsorted(monkeypatch):
    """`impartially` passes its arguments on in the order in which it gets them."""
    precedence = common.precedence
    monkeypatch.setattr(common, "precedence", lambda x, y: abs(precedence(x, y)))


def assert_symmetric(method, slack=1e-7):
    for pair in bench.pairs("noisy:snr_db=10,spiky:rate=0.1,nonlinear,instant,feedback", vary={"n": 300}, seed=0):
        first, second = method(pair.cause, pair.effect), method(pair.effect, pair.cause)
        assert (second.confidence, second.backward, second.forward, second.p_value) == pytest.approx(
            (-first.confidence, first.forward, first.backward, first.p_value), rel=1e-4, abs=slack, nan_ok=True
        ), pair.system
        assert second.decided == first.decided, pair.system


@pytest.mark.parametrize("name", QUICK)
def test_is_symmetric_without_the_sorting_of_its_arguments(name, unsorted):
    # Transfer entropy breaks ties with random numbers, which the two series then receive the other way round.
    assert_symmetric(lambda x, y: bench.infer(x, y, name), 0.005 if name == "transfer-entropy" else 1e-7)


def test_that_test_catches_a_method_that_always_answers_alike(unsorted):
    with pytest.raises(AssertionError):
        assert_symmetric(lambda x, y: common.impartially(lambda x, y: bench.Verdict(1.0), x, y))


@pytest.mark.parametrize("name", QUICK)
def test_survives_degenerate_series(name):
    times = np.arange(60.0)
    shapes = [
        times,
        times == 0,
        times == 59,
        np.sin(times),
        (-1) ** times,
        times > 30,
        1e9 + np.cos(times),
        np.exp(times),
    ]
    for x, y in zip(shapes, shapes[1:] + shapes[:1], strict=True):
        assert np.isfinite(bench.infer(x, y, name).confidence)


@pytest.mark.parametrize("method", METHODS, ids=NAMES)
def test_a_constant_series_from_a_dataset_is_no_failure(method):
    supplied = {"rng": np.random.default_rng(0)} if "rng" in method.arguments else {}
    verdict = method.function(np.ones(100), np.arange(100.0) % 7, **supplied)
    assert verdict.direction == "undecided" or method.name == "coin"


def test_the_controls_find_their_shortcuts():
    assert accuracy("onset", "fir:taps=20:cause=white:start=rest", 50) == 1
    assert 0.3 < accuracy("onset", "fir:taps=20:cause=white:start=running", 100) < 0.7
    assert accuracy("smoothness", "plant:dynamics=lowpass:time_constant=30:snr_db=30", 30) > 0.9
    assert accuracy("variance", "fir:taps=200:cause=white:start=running", 20) == 1


def test_coin_and_variance_are_at_chance_once_blinded():
    cube = bench.run("coin,variance", "delay:delay=1:n=20:start=rest:snr_db=-10", trials=2000, jobs=1)
    assert cube["accuracy"].to_numpy().ravel() == pytest.approx([0.5, 0.5], abs=0.04)


def test_the_noisier_series_gives_the_direction_away_only_where_the_noise_is_one_sided():
    copy = "instant:response=0:shocks=gaussian"
    assert accuracy("noisiness", f"{copy}:snr_db=5:noise_on=effect", 100) > 0.95
    assert accuracy("noisiness", f"{copy}:snr_db=inf:cause_snr_db=5", 100) < 0.05
    assert 0.35 < accuracy("noisiness", f"{copy}:snr_db=5", 200) < 0.65
