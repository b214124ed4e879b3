import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal
from support import accuracy, unstable_inverse_fir

import bench
from bench_methods import sic_diagnostics as diagnostics
from bench_methods.sic import dependency_ratio, spectra_of
from bench_methods.spectra import circle_weights, cross_spectra, power_spectrum

FREQUENCIES = np.fft.rfftfreq(4096)


def gain(taps):
    return np.abs(np.fft.rfft(taps, 4096)) ** 2


def two_sided(series, segment):
    return signal.welch(series, nperseg=segment, detrend=False, return_onesided=False)[1]


@given(seed=st.integers(0, 99), n=st.sampled_from([64, 301, 70_000]), segment=st.integers(4, 64))
def test_spectra_agree_with_scipy(seed, n, segment):
    x, y = np.random.default_rng(seed).standard_normal((2, n))
    if n < 1000 or segment > 50:
        np.testing.assert_allclose(power_spectrum(x, segment), two_sided(x, segment)[: segment // 2 + 1], rtol=1e-10)
        theirs = signal.csd(y, x, nperseg=segment, detrend=False, return_onesided=False)[1][: segment // 2 + 1]
        ours = cross_spectra(x, y, segment, 3).sum(axis=1)
        np.testing.assert_allclose(ours[2] / ours[0] * power_spectrum(x, segment), theirs, atol=1e-10)


@pytest.mark.parametrize("segment", [64, 65])
def test_the_ratio_is_a_mean_over_the_whole_circle(segment):
    x, y, _ = unstable_inverse_fir(np.random.default_rng(0), 2000, 20)
    sxx, syy = two_sided(x - x.mean(), segment), two_sided(y - y.mean(), segment)
    verdict = bench.infer(x + 5, y - 3, "sic", segment=segment)
    assert verdict.forward == pytest.approx(syy.mean() / sxx.mean() / np.mean(syy / sxx), rel=1e-10)
    assert verdict.backward == pytest.approx(sxx.mean() / syy.mean() / np.mean(sxx / syy), rel=1e-10)
    assert verdict.confidence == pytest.approx(np.log(verdict.forward / verdict.backward))


def test_closed_form_for_a_white_cause():
    white, weights = np.ones(len(FREQUENCIES)), circle_weights(4096)
    assert dependency_ratio(white, gain([1, 0.5]), weights) == pytest.approx(1)
    assert dependency_ratio(gain([1, 0.5]), white, weights) == pytest.approx((1 - 0.25) / (1 + 0.25))


def test_multitaper_is_the_mean_of_slepian_periodograms():
    x = np.random.default_rng(0).standard_normal(128)
    periodograms = [
        signal.periodogram(x, window=taper, detrend=False, return_onesided=False)[1]
        for taper in signal.windows.dpss(128, 3, 5)
    ]
    np.testing.assert_allclose(power_spectrum(x, 128, 5), np.mean(periodograms, axis=0)[:65])
    assert accuracy("sic:tapers=3", "fir:taps=20:cause=white:start=running", 20) == 1


def test_band_ignores_what_lies_outside_it():
    x, y, _ = unstable_inverse_fir(np.random.default_rng(1), 8000)
    hum = 3 * np.sin(0.9 * np.pi * np.arange(8000))
    clean, noisy = (bench.infer(x, each, "sic:band=0.25").confidence for each in (y, y + hum))
    assert noisy == pytest.approx(clean, rel=1e-3)
    assert (
        bench.infer(x, y, "sic", band=(0, 0.25)).confidence == bench.infer(x, y, "sic:band=0..0.25").confidence == clean
    )
    with pytest.raises(ValueError, match="lower frequency"):
        bench.infer(x, y, "sic:band=0.3..0.1")


def test_whitening_lifts_power_laws_by_the_papers_gain():
    board = bench.leaderboard(bench.run("sic,sic-whitened", "power-law", trials=30, jobs=1))
    assert board.loc["sic-whitened", "accuracy"] > board.loc["sic", "accuracy"] + 0.14
    assert accuracy("sic-whitened", "power-law", 20) > accuracy("sic", "power-law", 20) + 0.14


def test_divergence_of_an_autoregression():
    assert diagnostics.divergence_from_white(1 / gain([1, -0.6])) == pytest.approx(-0.5 * np.log(1 - 0.36))


@given(st.integers(0, 999))
def test_equation_9_and_the_translations(seed):
    sxx, syy, _ = spectra_of(*unstable_inverse_fir(np.random.default_rng(seed), 1000, 20)[:2])
    terms = diagnostics.irregularities(sxx, syy)
    assert terms.cause + terms.mechanism + terms.dependence == pytest.approx(terms.effect)
    ratios = diagnostics.translated_ratios(sxx, syy)
    assert ratios.mean() == pytest.approx(1)
    assert ratios[0] == pytest.approx(1 / (1 - 2 * terms.dependence), rel=0.05)


def test_equation_11_in_closed_form_and_where_it_does_not_apply():
    white = np.ones(len(FREQUENCIES))
    variation = diagnostics.gain_variation(white, gain([1, 0.5]))
    assert (variation.coefficient, variation.bound) == pytest.approx((0.8 / np.sqrt(2), 1 / (1 + 0.2 * 0.32)))
    assert np.isnan(diagnostics.gain_variation(white, gain([1, 0.9, 0.8])).bound)
