"""Pairs of series that have nothing to do with each other.

Beside plain noise, these are the kinds of record on which a test that assumes Gaussian, stationary residuals finds a
link where there is none.
"""

from collections.abc import Callable, Sequence
from typing import Any, Literal, get_args

import numpy as np
import scipy
from numpy.random import Generator

from bench import Array, Pair

from .signals import Filter, Length, coloured, record

Kind = Literal[
    "white",
    "arma",
    "walk",
    "step",
    "spike",
    "heavy",
    "growing",
    "counter",
    "band",
    "interpolated",
    "held",
    "totals",
    "cycle",
]

GRID: dict[str, Sequence[Any]] = {"series": list(get_args(Kind)), "n": [100, 1000]}


def independent(rng: Generator, n: Length = 1000, series: Kind = "arma") -> Pair:
    """Two series with no link at all.

    series: white or arma noise, or random walks. step: one change of level each. spike: one outlier each, close
        together. heavy: Cauchy noise. growing: noise whose size grows. counter: a square wave beside such noise.
        band: noise in one narrow band. interpolated: walks known at every twelfth sample. held: noise read every
        tenth sample. totals: running totals of counts. cycle: a daily cycle in hourly values, each at its own phase.
    """
    if series in ("white", "arma"):
        first, second = coloured(rng, series), coloured(rng, series)
        return record(lambda length: (first(length), second(length)), n, linked=False)

    # These have no state to run in, and a run-in would move their one event out of the record.
    def draw() -> Pair:
        first, second = _KINDS[series](rng, n)
        return Pair(first, second, linked=False, running=draw)

    return draw()


def _noise(rng: Generator, n: int, pole: float = 0.0) -> Array:
    """Two rows of stationary first-order autoregressive noise."""
    return Filter(np.ones(1), np.array([1, -pole]))(rng.standard_normal((2, n + 200)))[:, 200:]


def _step(rng: Generator, n: int) -> Array:
    return _noise(rng, n) + 8 * (np.arange(n) > n * rng.uniform(0.1, 0.9, (2, 1)))


def _spike(rng: Generator, n: int) -> Array:
    series = _noise(rng, n)
    series[0, n // 4] = series[1, min(n - 1, n // 4 + int(rng.integers(1, 20)))] = 30
    return series


def _counter(rng: Generator, n: int) -> Array:
    return np.array([np.arange(n) // 5 % 2, rng.standard_normal(n) * np.linspace(1, 5, n)])


def _band(rng: Generator, n: int) -> Array:
    sections = scipy.signal.butter(4, [0.064, 0.096], "bandpass", output="sos")
    return np.asarray(scipy.signal.sosfiltfilt(sections, _noise(rng, n), padlen=min(27, n - 1)))


def _interpolated(rng: Generator, n: int) -> Array:
    knots = np.arange(0, n + 12, 12)
    return np.array([np.interp(np.arange(n), knots, walk) for walk in _noise(rng, len(knots)).cumsum(axis=1)])


def _held(rng: Generator, n: int) -> Array:
    return np.take_along_axis(_noise(rng, n // 10 + 2, 0.8), (np.arange(n) + rng.integers(10, size=(2, 1))) // 10, 1)


def _cycle(rng: Generator, n: int) -> Array:
    daylight = np.maximum(0, np.sin(2 * np.pi * (np.arange(n) / 24 + rng.random((2, 1)))))
    return np.asarray(5 * daylight + 0.5 * _noise(rng, n, 0.5))


_KINDS: dict[str, Callable[[Generator, int], Array]] = {
    "walk": lambda rng, n: _noise(rng, n).cumsum(axis=1),
    "step": _step,
    "spike": _spike,
    "heavy": lambda rng, n: rng.standard_cauchy((2, n)),
    "growing": lambda rng, n: _noise(rng, n) * np.exp(3 * np.arange(n) / n),
    "counter": _counter,
    "band": _band,
    "interpolated": _interpolated,
    "held": _held,
    "totals": lambda rng, n: rng.poisson(np.exp(3 + 0.2 * _noise(rng, n, 0.95))).cumsum(axis=1, dtype=float),
    "cycle": _cycle,
}
