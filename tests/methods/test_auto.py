import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special
from support import accuracy, unstable_inverse_fir, verdicts

import bench
from bench_methods.auto.verdict import gather
from bench_methods.auto.weighing import contributions, fitted


@given(seed=st.integers(0, 999), n=st.integers(30, 2000))
def test_cues_are_antisymmetric_and_context_is_not_oriented(seed, n):
    x, y, _ = unstable_inverse_fir(np.random.default_rng(seed), n, 10)
    ahead, behind = gather(x, y), gather(y, x)
    assert ahead.cues == pytest.approx({name: -value for name, value in behind.cues.items()}, abs=1e-5)
    assert ahead.context == pytest.approx(behind.context, abs=1e-5)
    assert sum(contributions(ahead).values()) == pytest.approx(-sum(contributions(behind).values()), abs=1e-4)
    assert bench.infer(x, y).confidence == -bench.infer(y, x).confidence


def test_every_cue_has_weights():
    evidence = gather(*unstable_inverse_fir(np.random.default_rng(0), 100)[:2])
    assert (set(evidence.cues), set(evidence.context)) == (set(fitted().cues), set(fitted().context))


@pytest.mark.parametrize(
    ("dataset", "rival", "grounds"),
    [
        ("shifted:shift=-25", "granger-fast", "shape|spectra|noise"),
        ("zero-phase:reach=10", "granger-fast", "shape|spectra|noise"),
        ("noisy:snr_db=0:start=running", "sic", "time order"),
        ("nonlinear:shape=square", "sic", "nonlinear|time order"),
    ],
)
def test_it_is_right_where_a_single_method_is_wrong(dataset, rival, grounds):
    found = verdicts("auto", dataset, 20)
    assert np.mean([verdict.confidence > 0 for verdict in found]) >= 0.9 > accuracy(rival, dataset, 20) + 0.4
    assert any(word in max(found, key=lambda verdict: verdict.confidence).note for word in grounds.split("|"))


@pytest.mark.parametrize("delay", [1, 10, 100])
@pytest.mark.parametrize("deviation", [0.2, 1])
def test_a_plain_delay_in_noise_is_decided(delay, deviation):
    rng = np.random.default_rng(delay)
    x = np.convolve(rng.standard_normal(5000), 0.7 ** np.arange(20))
    assert bench.infer(x[delay:], x[:-delay] + deviation * rng.standard_normal(len(x) - delay)).direction == "x->y"


def test_its_confidence_is_calibrated():
    datasets = "subsampled,feedback,instant,noisy-cause,shifted,length:n=20,calcium-sim:n=500"
    odds = np.array([verdict.confidence for verdict in verdicts("auto", datasets, 25)])
    assert special.expit(np.abs(odds)).mean() == pytest.approx(np.mean(odds > 0), abs=0.04)
    assert np.mean(odds < -np.log(4)) <= 0.03


def test_the_explanation_adds_up():
    x, y, _ = unstable_inverse_fir(np.random.default_rng(0), 500, 10)
    verdict = bench.infer(y, x, explain=True)
    assert sum(value for name, value in verdict.details.items() if name.startswith("support_")) == pytest.approx(
        -verdict.confidence
    )
    assert verdict.forward - verdict.backward == pytest.approx(verdict.confidence)


def test_on_the_measured_pairs(real_data):
    methods = "auto,innovations,granger-fast,sic,sic-whitened,stability,stability-noisy,granger-reversed,phase-slope"
    board = bench.leaderboard(bench.run(methods, "measured", jobs=1))
    assert not board["failed"].any()
    assert board.loc["granger-fast", "accuracy"] == pytest.approx(0.93, abs=0.02)
    assert board.loc[["auto", "innovations"], "accuracy"].min() >= 0.97
    assert board.loc["auto", "coverage"] >= 0.75
    assert board.loc["auto", "decided_wrong"] <= 0.03
