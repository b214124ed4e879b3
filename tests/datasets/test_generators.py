import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal, stats

import bench
from bench_datasets import neural
from bench_datasets.signals import polynomial


def one(spec, seed=0):
    return next(bench.pairs(spec, seed=seed))


CLEAN = "fir:taps=8:cause=white:n=4000:start=rest"


@pytest.mark.parametrize("group", ["synthetic", "stress", "relations", "networks"])
def test_every_generator_passes_the_authors_checks(group):
    for check in bench.checks(group):
        check()


def test_fir_is_a_convolution_from_rest_and_running_keeps_the_system():
    def taps_of(pair, skip):
        return np.linalg.lstsq(np.lib.stride_tricks.sliding_window_view(pair.cause, 8)[:, ::-1], pair.effect[skip:])[0]

    rest, running = one(CLEAN), one(CLEAN.replace("rest", "running"))
    taps = taps_of(rest, 7)
    np.testing.assert_allclose(rest.effect, np.convolve(rest.cause, taps)[:4000], atol=1e-9)
    np.testing.assert_allclose(taps_of(running, 7), taps)
    assert len(running.cause) == 4000
    assert running.effect[0] != pytest.approx(taps[0] * running.cause[0])
    assert np.linalg.norm(taps_of(one(f"{CLEAN}:law=spherical"), 7)) == pytest.approx(1)


def test_the_papers_two_examples():
    late, passed = one("delay:delay=5:start=rest"), one("allpass:pole=0.9:start=rest")
    np.testing.assert_array_equal(late.effect, np.r_[np.zeros(5), late.cause[:-5]])
    np.testing.assert_allclose(
        passed.effect[1:] - 0.9 * passed.effect[:-1], passed.cause[:-1] - 0.9 * passed.cause[1:], atol=1e-12
    )


@given(st.integers(0, 999), st.integers(1, 8))
def test_roots_lie_where_they_should(seed, order):
    inside, outside = (np.abs(np.roots(polynomial(np.random.default_rng(seed), order, flag))) for flag in (False, True))
    assert len(inside) == order
    assert inside.max() < 0.96 < 1.04 < outside.max()


def test_the_power_laws_slope():
    frequencies, spectrum = signal.welch(one("power-law:exponent=1.5:n=50000:start=rest").cause, nperseg=1024)
    assert np.polyfit(np.log(frequencies[3:-1]), np.log(spectrum[3:-1]), 1)[0] == pytest.approx(-1.5, abs=0.13)


def test_zero_phase_has_no_phase():
    pair = one("zero-phase:reach=2:n=20000:snr_db=inf")
    cross = signal.csd(pair.cause, pair.effect, nperseg=512)[1]
    assert np.abs(cross.imag).sum() < 0.02 * np.abs(cross.real).sum()


def test_unlinked_pairs_say_so_under_any_distortion():
    assert not any(pair.linked for pair in bench.pairs("independent,common-driver", vary={"snr_db": [10]}))


def test_the_network_bursts_about_once_in_ten_seconds():
    rng = np.random.default_rng(0)
    links = (rng.random((100, 100)) < 0.12) & (rng.random((100, 1)) > 0.2)
    bursting = (neural._spike_counts(rng, links * neural.SYNAPSE_MV, neural.DRIVE_HZ, 20_000, 10) > 0).mean(
        axis=0
    ) > 0.3
    assert 0.03 < np.count_nonzero(bursting[1:] & ~bursting[:-1]) / 400 < 0.25


def test_single_spikes_pass_the_synapse_a_frame_later():
    pairs = bench.pairs("calcium-sim:activity=single-spikes:frame_ticks=1", trials=12)
    steps = [(np.diff(pair.cause), np.diff(pair.effect)) for pair in pairs]
    assert np.mean([cause[:-1] @ effect[1:] > effect[:-1] @ cause[1:] for cause, effect in steps]) > 0.6


def test_noise_has_its_ratio_colour_and_tails():
    clean = one(CLEAN)
    added = {
        setting: one(f"{CLEAN}:snr_db=10:{setting}").effect - clean.effect
        for setting in ("noise_pole=0.9", "noise_tails=3")
    }
    for noise in added.values():
        assert clean.effect.var() / np.mean(noise**2) == pytest.approx(10)
    assert np.corrcoef(added["noise_pole=0.9"][1:], added["noise_pole=0.9"][:-1])[0, 1] == pytest.approx(0.9, abs=0.03)
    assert stats.kurtosis(added["noise_tails=3"]) > 3
    noisy_cause = one(f"{CLEAN}:cause_snr_db=0")
    np.testing.assert_array_equal(noisy_cause.effect, clean.effect)
    assert np.mean((noisy_cause.cause - clean.cause) ** 2) == pytest.approx(clean.cause.var())


def test_decimation_removes_what_subsampling_aliases():
    times = np.arange(4000)
    slow, fast = np.sin(0.1 * times), np.sin(1.3 * times)
    tones = bench.Recorded("tones", lambda: [bench.Pair(slow + fast + 7, slow)])
    decimated, subsampled = (next(bench.pairs(tones, vary={name: 4})).cause for name in ("decimate", "subsample"))
    np.testing.assert_allclose(decimated[50:-50], slow[::4][50:-50] + 7, atol=0.02)
    np.testing.assert_array_equal(subsampled, (slow + fast + 7)[::4])
    assert len(next(bench.pairs(tones, vary={"start": "running"})).cause) == 3000


@pytest.mark.parametrize("shift", [-25, 3])
def test_a_shift_moves_the_effect(shift):
    pair = one(f"delay:delay=1:start=rest:shift={shift}")
    assert signal.correlate(pair.effect, pair.cause).argmax() - len(pair.cause) + 1 == 1 + shift


def test_the_sensors_flaws():
    clean = one(CLEAN)
    np.testing.assert_array_equal(one(f"{CLEAN}:crop=30").effect, clean.effect[:30])
    assert np.ptp(one(f"{CLEAN}:saturate=0.5").effect) == pytest.approx(clean.effect.std())
    assert np.diff(np.unique(one(f"{CLEAN}:quantise=2").cause)) == pytest.approx(2 * clean.cause.std())
    offset, trend = (one(f"{CLEAN}:{name}=10").cause - clean.cause for name in ("offset", "trend"))
    assert np.ptp(offset) < 1e-9 < abs(offset[0])
    assert np.ptp(np.diff(trend)) < 1e-9 < abs(trend[-1])


def test_only_the_datasets_about_noise_have_more_of_it_on_one_side():
    uneven = set()
    for pair in bench.pairs("stress", seed=0):
        if "snr_db" not in pair.system or pair.system.startswith("sensor"):
            continue
        clean = one(re.sub(r":(cause_)?snr_db=[^:]*", "", pair.system) + ":snr_db=inf:cause_snr_db=inf")
        shares = [np.mean((a - b) ** 2) / b.var() for a, b in ((pair.cause, clean.cause), (pair.effect, clean.effect))]
        if shares[0] != pytest.approx(shares[1]):
            uneven.add(pair.system.partition(":")[0])
    assert uneven == {"noisy", "noisy-cause"}


def test_a_copy_has_no_direction():
    assert not one("instant:response=0").linked
    assert one("instant:response=0.1").linked
