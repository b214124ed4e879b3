"""What recording does to a pair or a network. Sizes are in standard deviations of the series that they act on."""

import math
from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal

import numpy as np
import scipy

from bench import Array, Between, Distortion, Network, Record

from .signals import RUN_IN, Filter

Factor = Annotated[int, Between(1, 10**6)]
Decibels = Annotated[float, Between(-200)]
Size = Annotated[float, Between(0, 1e12)]


def start(record: Record, start: Literal["rest", "running"] = "rest") -> Record:
    """With running, the record is cut from a system already in motion.

    The built-in generators keep the record's length. Any other loses its first quarter.
    """
    if start == "rest":
        return record
    return record.running() if record.running else _each(record, lambda series: series[len(series) // 4 :])


def shift(record: Record, shift: int = 0) -> Record:
    """A wrong time stamp: the effect is stamped this many samples late, or early if negative.

    In a network, every second channel is.
    """
    channels = record.channels
    kept = len(channels[0]) - abs(shift)
    if kept < 1:
        raise ValueError(f"a shift of {shift} leaves nothing of {len(channels[0])} samples")
    moved = range(1, len(channels), 2) if isinstance(record, Network) else [1]
    starts = [max(0, -shift if index in moved else shift) for index in range(len(channels))]
    return record.with_channels([series[at : at + kept] for series, at in zip(channels, starts, strict=True)])


def decimate(record: Record, decimate: Factor = 1) -> Record:
    """Keep one sample in so many, behind an ideal anti-aliasing filter."""

    def ideal(series: Array) -> Array:
        kept = -(-len(series) // decimate)
        # Padded, so that the filter does not wrap the record's end onto its start.
        size, mean = scipy.fft.next_fast_len(2 * kept, real=True), series.mean()
        spectrum = scipy.fft.rfft(series - mean, size * decimate)[: size // 2 + 1]
        return np.asarray(scipy.fft.irfft(spectrum, size)[:kept] / decimate + mean)

    return _each(record, ideal)


def subsample(record: Record, subsample: Factor = 1) -> Record:
    """Keep one sample in so many, with no filter."""
    return _each(record, lambda series: series[::subsample])


def crop(record: Record, crop: Annotated[int, Between(2)] | None = None) -> Record:
    """Keep only so many samples, from the start."""
    return _each(record, lambda series: series[:crop])


def noise(
    record: Record,
    rng: np.random.Generator,
    snr_db: Decibels = math.inf,
    cause_snr_db: Decibels = math.inf,
    noise_pole: Annotated[float, Between(-0.999, 0.999)] = 0.0,
    noise_tails: Annotated[float, Between(1)] = math.inf,
    noise_on: Literal["effect", "all"] = "effect",
) -> Record:
    """Measurement noise, at a ratio of signal to noise variance in decibels.

    snr_db: on the effect, or on every channel of a network.
    cause_snr_db: on the cause as recorded, or on every channel that drives another. The system itself
        gets the clean cause.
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

    channels, effects, causes = list(record.channels), _effects(record), _causes(record)
    # A pair's effect draws its noise first, and so gets the same noise whatever the other channels get.
    for index in sorted(range(len(channels)), key=lambda index: index not in effects):
        as_effect = snr_db if index in effects or noise_on == "all" else math.inf
        channels[index] = noisy(channels[index], min(as_effect, cause_snr_db if index in causes else math.inf))
    return record.with_channels(channels)


def drift(record: Record, rng: np.random.Generator, offset: Size = 0.0, trend: Size = 0.0) -> Record:
    """An offset, and a linear trend over the record, of about this size. Each series draws its own."""

    def drifting(series: Array) -> Array:
        level, rise = rng.standard_normal(2) * series.std()
        return np.asarray(series + offset * level + trend * rise * np.linspace(0, 1, len(series)))

    return _each(record, drifting)


def saturate(record: Record, saturate: Annotated[float, Between(0)] = math.inf) -> Record:
    """The effect's sensor, or every sensor of a network, clips at this distance from the mean."""
    channels = list(record.channels)
    for index in _effects(record):
        mean, reach = channels[index].mean(), saturate * channels[index].std()
        channels[index] = np.clip(channels[index], mean - reach, mean + reach)
    return record.with_channels(channels)


def quantise(record: Record, quantise: Size = 0.0) -> Record:
    """Every series is rounded to steps of this size."""
    return _each(record, lambda series: np.round(series / step) * step if (step := quantise * series.std()) else series)


def _each(record: Record, change: Callable[[Array], Array]) -> Record:
    return record.with_channels([change(series) for series in record.channels])


def _effects(record: Record) -> range:
    """The channels that a flaw of the effect's sensor acts on. In a network any channel may be an effect."""
    return range(len(record.channels)) if isinstance(record, Network) else range(1, 2)


def _causes(record: Record) -> list[int]:
    if isinstance(record, Network):
        return [index for index, row in enumerate(record.edges) if (row == 1).any()]
    return [0]


_distortion = partial(Distortion, multichannel=True)
# In the order in which they act.
DISTORTIONS = [
    _distortion("start", start, order=10),
    _distortion("shift", shift, order=20),
    _distortion("decimate", decimate, order=30, requires=["scipy.fft"]),
    _distortion("subsample", subsample, order=31),
    _distortion("crop", crop, order=40),
    _distortion("noise", noise, order=45),
    _distortion("drift", drift, order=60),
    _distortion("saturate", saturate, order=70),
    _distortion("quantise", quantise, order=80),
]
