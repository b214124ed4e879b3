"""Controls: rules that know nothing of causation. Where one beats chance, the dataset has a shortcut."""

import math
from collections.abc import Callable

import numpy as np

from bench import Array, GraphMethod, Method, Verdict

from .common import precedence, refusal, root_mean_square, standardised


def coin(x: Array, y: Array, rng: np.random.Generator) -> Verdict:
    """A control: the toss of a coin."""
    return Verdict(float(rng.choice([-1, 1]) * precedence(standardised(x), standardised(y))))


def variance(x: Array, y: Array) -> Verdict:
    """A control: the series with the larger variance is the effect. It can only win under --raw."""
    return _larger_is_the_cause(x, y, lambda series: 1 / root_mean_square(series - series.mean()))


def smoothness(x: Array, y: Array) -> Verdict:
    """A control: the smoother series is the effect."""
    return _larger_is_the_cause(x, y, roughness)


def noisiness(x: Array, y: Array) -> Verdict:
    """A control: the noisier series is the effect. The noise is the floor of the spectrum, as a share of its mean."""
    return _larger_is_the_cause(x, y, lambda series: 1 / _noise_floor(series))


def onset(x: Array, y: Array) -> Verdict:
    """A control: the series with the quieter first sample is the effect, as in a record that starts at rest."""
    return _larger_is_the_cause(x, y, lambda series: abs(series[0]) / root_mean_square(series) + 1e-12)


def correlation(series: Array) -> Array:
    """A control: a link is as likely as its two channels are correlated at lag 0, whichever way it runs."""
    standard = np.array([standardised(channel) for channel in series.T])
    return np.asarray(np.abs(standard @ standard.T) / len(series))


def roughness(series: Array) -> float:
    """The size of a series' steps, relative to its spread."""
    return root_mean_square(np.diff(standardised(series)))


def _noise_floor(series: Array) -> float:
    """The power in the weakest of up to eight equal bands of frequency, relative to the mean power."""
    taper = np.hanning(len(series) + 2)[1:-1]
    power = np.abs(np.fft.rfft(standardised(series) * taper)[1:]) ** 2 / (taper @ taper)
    return max(1e-12, min(float(band.mean()) for band in np.array_split(power, min(8, len(power)))))


def _larger_is_the_cause(x: Array, y: Array, measure: Callable[[Array], float]) -> Verdict:
    if refused := refusal(x, y, 2):
        return refused
    forward, backward = float(measure(x)), float(measure(y))
    confidence = math.log(forward) - math.log(backward)
    return Verdict(confidence if abs(confidence) > 1e-12 else 0.0, forward, backward)


METHODS: list[Method] = [
    Method("coin", coin, control=True),
    Method("variance", variance, control=True, scale_free=False),
    Method("smoothness", smoothness, control=True),
    Method("noisiness", noisiness, control=True),
    Method("onset", onset, control=True),
    GraphMethod("correlation", correlation, control=True),
]
