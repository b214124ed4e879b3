"""The group ``synthetic``: the noiseless linear systems that the two papers are about."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

import numpy as np

from bench import Between, Pair, Synthetic

from .signals import Colour, Filter, Length, Taps, coloured, driven, polynomial, power_law_noise


def fir(
    rng: np.random.Generator,
    n: Length = 1000,
    taps: Taps = 20,
    cause: Colour = "arma",
    law: Literal["gaussian", "spherical"] = "gaussian",
) -> Pair:
    """A random finite impulse response, driven by noise of a random spectrum.

    law: independent Gaussian taps, or taps uniform on the unit sphere. They differ in scale alone.
    """
    weights = rng.standard_normal(taps)
    if law == "spherical":
        weights /= np.linalg.norm(weights)
    return driven(coloured(rng, cause), Filter(weights), n, taps)


def arma(
    rng: np.random.Generator,
    n: Length = 1000,
    order: Annotated[int, Between(1, 12)] = 2,
    phase: Literal["minimum", "nonminimum"] = "nonminimum",
    cause: Colour = "arma",
) -> Pair:
    """A random stable system with as many zeros as poles.

    phase: a minimum-phase system has a stable inverse, so both directions are stable and causal.
    """
    system = Filter(polynomial(rng, order, outside=phase == "nonminimum"), polynomial(rng, order))
    return driven(coloured(rng, cause), system, n)


def delay(rng: np.random.Generator, n: Length = 1000, delay: Taps = 1) -> Pair:
    """White noise and its delayed copy: the stability paper's Example 1."""
    return driven(rng.standard_normal, lambda cause: np.r_[np.zeros(delay), cause][: len(cause)], n, delay)


def allpass(rng: np.random.Generator, n: Length = 1000, pole: Annotated[float, Between(-0.999, 0.999)] = 0.9) -> Pair:
    """White noise through (1 − az) / (z − a), with a the pole: the stability paper's Example 2."""
    system = Filter(np.array([-pole, 1.0]), np.array([1.0, -pole]))
    return driven(rng.standard_normal, system, n, int(10 / (1 - abs(pole))))


def power_law(
    rng: np.random.Generator, n: Length = 2000, exponent: Annotated[float, Between(0, 4)] = 1.5, taps: Taps = 20
) -> Pair:
    """A 1/f cause through a random finite impulse response, where whitening matters.

    exponent: the spectrum's slope. Each trial's own lies within 0.1 of it.
    """
    system, slope = Filter(rng.standard_normal(taps)), exponent + rng.uniform(-0.1, 0.1)
    return driven(lambda length: power_law_noise(rng, length, slope), system, n, taps)


def decimated(rng: np.random.Generator, n: Length = 4000, taps: Taps = 200, cause: Colour = "arma") -> Pair:
    """A long random filter, with both series decimated behind an ideal anti-aliasing filter.

    n: the length before decimation.
    """
    return fir(rng, n, taps, cause)


def _dataset(name: str, draw: Callable[..., Pair], requires: list[str], **vary: Sequence[Any]) -> Synthetic:
    """A record at rest gives itself away by its first samples, so every condition runs from both starts."""
    return Synthetic(name, draw, vary | {"start": ["rest", "running"]}, groups=["synthetic"], requires=requires)


DATASETS = [
    _dataset("fir", fir, ["scipy.signal"], taps=[4, 20, 200], cause=["white", "ar", "arma"]),
    _dataset("arma", arma, ["scipy.signal"], order=[2, 6], phase=["minimum", "nonminimum"]),
    _dataset("delay", delay, [], delay=[1, 5, 20]),
    _dataset("allpass", allpass, ["scipy.signal"], pole=[0.5, 0.9, 0.99]),
    _dataset("power-law", power_law, ["scipy.fft"], exponent=[1, 1.5, 2]),
    _dataset("decimated", decimated, ["scipy.signal"], decimate=[2, 4, 8, 16]),
]
