"""Random filters and random causes, from which the generators are built."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
import scipy

from bench import Array, Between, Network, Pair

Length = Annotated[int, Between(2, 10**8)]
Taps = Annotated[int, Between(1, 10**5)]
Colour = Literal["white", "ar", "arma"]
Grid = dict[str, Sequence[Any]]
_Record = TypeVar("_Record", Pair, Network)
# Draws a stretch of the given length, from rest.
Source = Callable[[int], Array]

RUN_IN = 500
# Longer filters go through the FFT, whose rounding is larger.
_DIRECT_TAPS = 512
_ONE = np.ones(1)
SHAPES: dict[str, Callable[[Array], Array]] = {
    "tanh": lambda value: np.tanh(2 * value),
    "rectifier": lambda value: np.maximum(value, 0),
    "cube": lambda value: value**3,
    "square": np.square,
}


@dataclass(frozen=True)
class Filter:
    """The causal system B(z⁻¹) / A(z⁻¹). Calling it gives its response from rest."""

    numerator: Array
    denominator: Array | None = None

    def __call__(self, series: Array) -> Array:
        if self.denominator is not None:
            return np.asarray(scipy.signal.lfilter(self.numerator, self.denominator, series))
        convolve = np.convolve if len(self.numerator) <= _DIRECT_TAPS else scipy.signal.oaconvolve
        return np.asarray(convolve(series, self.numerator)[: len(series)], float)


def first_order(time_constant: float) -> Filter:
    """A first-order lag with unit gain at zero frequency. Its time constant is in samples."""
    pole = math.exp(-1 / time_constant) if time_constant else 0.0
    return Filter(np.array([1 - pole]), np.array([1, -pole]))


def closed_loop(
    rng: np.random.Generator, forward: float, backward: float
) -> Callable[[Array, Array], tuple[Array, Array]]:
    """Two random links with these peak gains, as a function from each series' own input to the two series."""
    ahead, back = (np.r_[0, rng.standard_normal(4)] for _ in range(2))
    ahead *= forward / np.abs(np.fft.rfft(ahead, 256)).max()
    back *= backward / np.abs(np.fft.rfft(back, 256)).max()
    loop = Filter(_ONE, np.r_[1, -np.convolve(ahead, back)[1:]])
    return lambda first, second: (loop(first + Filter(back)(second)), loop(second + Filter(ahead)(first)))


def polynomial(rng: np.random.Generator, order: int, outside: bool = False) -> Array:
    """A real polynomial whose roots have uniform angles and radii from 0.3 to 0.95.

    With `outside`, the first root or pair of roots is mirrored in the unit circle, and each other one by a coin.
    """
    coefficients = _ONE
    for index, (size, angle, coin) in enumerate(rng.random(((order + 1) // 2, 3)).tolist()):
        radius = 0.3 + 0.65 * size
        if outside and (index == 0 or coin < 0.5):
            radius = 1 / radius
        if 2 * index + 1 == order:
            factor = [1.0, math.copysign(radius, angle - 0.5)]
        else:
            factor = [1.0, -2 * radius * math.cos(math.pi * angle), radius**2]
        coefficients = np.convolve(coefficients, factor) if index else np.array(factor)
    return coefficients


def coloured(rng: np.random.Generator, colour: Colour) -> Source:
    """Gaussian noise with a spectrum of its own: flat, AR(2) or ARMA(2, 2)."""
    if colour == "white":
        return rng.standard_normal
    shape = Filter(polynomial(rng, 2) if colour == "arma" else _ONE, polynomial(rng, 2))
    return lambda n: shape(rng.standard_normal(n))


def power_law_noise(rng: np.random.Generator, n: int, exponent: float) -> Array:
    """Stationary noise of unit variance with the spectrum 1 / f^exponent."""
    # Twice the length, so that the end does not join up with the start.
    size = scipy.fft.next_fast_len(2 * n, real=True)
    amplitudes = np.r_[0, np.arange(1, size // 2 + 1) ** (-exponent / 2)]
    return unit(scipy.fft.irfft(rng.standard_normal(2 * len(amplitudes)).view(complex) * amplitudes, size)[:n])


def unit(series: Array) -> Array:
    """The series divided by its standard deviation."""
    return series / (float(series.std()) or 1.0)


def mix(first: Array, second: Array, share: float) -> Array:
    """The sum of two series, scaled so that `first` gives this share of a variance of about 1."""
    return math.sqrt(share) * unit(first) + math.sqrt(1 - share) * unit(second)


def shaped(shape: str, series: Array) -> Array:
    """A series of unit variance through one of `SHAPES` and standardised again, or as it is if `shape` is linear."""
    if shape == "linear":
        return series
    changed = SHAPES[shape](series)
    return unit(changed - changed.mean())


def record(simulate: Callable[[int], tuple[Array, Array]], n: int, memory: int = 0, **truth: Any) -> Pair:
    """`n` samples from rest, with the means to record `n` more once the system has forgotten its start."""

    def running() -> Pair:
        cause, effect = simulate(n + RUN_IN + memory)
        return Pair(cause[-n:], effect[-n:], **truth)

    return Pair(*simulate(n), running=running, **truth)


def rest_and_running(make: Callable[..., _Record], rows: Array, n: int) -> _Record:
    """As `record`, from one longer simulation: its first `n` rows, with its last `n` as the running record."""
    return make(rows[:n], running=lambda: make(rows[-n:]))


def driven(source: Source, system: Callable[[Array], Array], n: int, memory: int = 0) -> Pair:
    """The record of a system that `source` drives."""
    return record(lambda length: (cause := source(length), system(cause)), n, memory)
