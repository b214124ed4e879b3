"""What recording does to a pair. Sizes are in standard deviations of the series that they act on."""

import math
from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np
import scipy

from bench import Array, Between, Distortion, Pair

from .signals import RUN_IN, Filter

Factor = Annotated[int, Between(1, 10**6)]
Decibels = Annotated[float, Between(-200)]
Size = Annotated[float, Between(0, 1e12)]


def start(pair: Pair, start: Literal["rest", "running"] = "rest") -> Pair:
    """With running, the record is cut from a system already in motion.

    The built-in generators keep the record's length. Any other pair loses its first quarter.
    """
    if start == "rest":
        return pair
    return pair.running() if pair.running else _both(pair, lambda series: series[len(series) // 4 :])


def shift(pair: Pair, shift: int = 0) -> Pair:
    """A wrong time stamp: the effect is stamped this many samples late, or early if negative."""
    kept = len(pair.cause) - abs(shift)
    if kept < 1:
        raise ValueError(f"a shift of {shift} leaves nothing of {len(pair.cause)} samples")
    if shift > 0:
        return Pair(pair.cause[shift:], pair.effect[:kept])
    return Pair(pair.cause[:kept], pair.effect[-shift:])


def decimate(pair: Pair, decimate: Factor = 1) -> Pair:
    """Keep one sample in so many, behind an ideal anti-aliasing filter."""

    def ideal(series: Array) -> Array:
        kept = -(-len(series) // decimate)
        # Padded, so that the filter does not wrap the record's end onto its start.
        size, mean = scipy.fft.next_fast_len(2 * kept, real=True), series.mean()
        spectrum = scipy.fft.rfft(series - mean, size * decimate)[: size // 2 + 1]
        return np.asarray(scipy.fft.irfft(spectrum, size)[:kept] / decimate + mean)

    return _both(pair, ideal)


def subsample(pair: Pair, subsample: Factor = 1) -> Pair:
    """Keep one sample in so many, with no filter."""
    return _both(pair, lambda series: series[::subsample])


def crop(pair: Pair, crop: Annotated[int, Between(2)] | None = None) -> Pair:
    """Keep only so many samples, from the start."""
    return _both(pair, lambda series: series[:crop])


def noise(
    pair: Pair,
    rng: np.random.Generator,
    snr_db: Decibels = math.inf,
    cause_snr_db: Decibels = math.inf,
    noise_pole: Annotated[float, Between(-0.999, 0.999)] = 0.0,
    noise_tails: Annotated[float, Between(1)] = math.inf,
    noise_on: Literal["effect", "all"] = "effect",
) -> Pair:
    """Measurement noise, at a ratio of signal to noise variance in decibels.

    snr_db: on the effect.
    cause_snr_db: on the cause as recorded. The system itself gets the clean cause.
    noise_pole: colours the noise as AR(1). Near 1 it is slow.
    noise_tails: Student's degrees of freedom. Few give heavy tails.
    noise_on: with all, snr_db holds for every series, so that the noise says nothing about the direction.
    """

    def noisy(series: Array, decibels: float) -> Array:
        if decibels == math.inf:
            return series
        size = len(series) + (RUN_IN if noise_pole else 0)
        added = rng.standard_normal(size) if noise_tails == math.inf else rng.standard_t(noise_tails, size)
        if noise_pole:
            added = Filter(np.ones(1), np.array([1, -noise_pole]))(added)[RUN_IN:]
        return np.asarray(
            series + added * (series.std() * 10 ** (-decibels / 20) / math.sqrt(added @ added / len(added)))
        )

    effect = noisy(pair.effect, snr_db)
    return Pair(noisy(pair.cause, min(cause_snr_db, snr_db if noise_on == "all" else math.inf)), effect)


def drift(pair: Pair, rng: np.random.Generator, offset: Size = 0.0, trend: Size = 0.0) -> Pair:
    """An offset, and a linear trend over the record, of about this size. Each series draws its own."""

    def drifting(series: Array) -> Array:
        level, rise = rng.standard_normal(2) * series.std()
        return np.asarray(series + offset * level + trend * rise * np.linspace(0, 1, len(series)))

    return _both(pair, drifting)


def saturate(pair: Pair, saturate: Annotated[float, Between(0)] = math.inf) -> Pair:
    """The effect's sensor clips at this distance from the mean."""
    mean, reach = pair.effect.mean(), saturate * pair.effect.std()
    return Pair(pair.cause, np.clip(pair.effect, mean - reach, mean + reach))


def quantise(pair: Pair, quantise: Size = 0.0) -> Pair:
    """Both series are rounded to steps of this size."""
    return _both(pair, lambda series: np.round(series / step) * step if (step := quantise * series.std()) else series)


def _both(pair: Pair, change: Callable[[Array], Array]) -> Pair:
    return Pair(change(pair.cause), change(pair.effect))


# In the order in which they act.
DISTORTIONS = [
    Distortion("start", start, order=10),
    Distortion("shift", shift, order=20),
    Distortion("decimate", decimate, order=30, requires=["scipy.fft"]),
    Distortion("subsample", subsample, order=31),
    Distortion("crop", crop, order=40),
    Distortion("noise", noise, order=45),
    Distortion("drift", drift, order=60),
    Distortion("saturate", saturate, order=70),
    Distortion("quantise", quantise, order=80),
]
