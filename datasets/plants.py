"""Generators that break one assumption each: causality, speed, Gaussian causes, linearity, one-way links."""

import math
from typing import Annotated, Literal

import numpy as np

from bench import Array, Between, Pair

from .signals import SHAPES, Filter, Length, Taps, closed_loop, coloured, driven, first_order, polynomial, record, unit

TimeConstant = Annotated[float, Between(0.001, 10**4)]

# Steps of the simulation to one sample, for a response faster than that.
_OVERSAMPLING = 32


def zero_phase(rng: np.random.Generator, n: Length = 1000, reach: Taps = 10) -> Pair:
    """A random symmetric filter, applied offline, so that neither series leads.

    reach: taps on either side of the centre.
    """
    half, source = rng.standard_normal(reach + 1), coloured(rng, "arma")
    system = Filter(np.r_[half[:0:-1], half])

    def simulate(length: int) -> tuple[Array, Array]:
        cause = source(length + reach)
        return cause[:length], system(cause)[reach:]

    return record(simulate, n, 2 * reach)


def instant(
    rng: np.random.Generator,
    n: Length = 1000,
    response: Annotated[float, Between(0, 10)] = 0.1,
    shocks: Literal["gaussian", "heavy"] = "gaussian",
) -> Pair:
    """A first-order lag that is faster than one sample, simulated 32 times as finely as it is sampled.

    response: its time constant, in samples. At 0 the two are copies of one signal, and neither is the cause.
    shocks: the cause is a relaxation over 1 to 10 samples, driven by Gaussian noise or by rare jumps.
    """
    relaxation, lag = first_order(rng.uniform(1, 10) * _OVERSAMPLING), first_order(response * _OVERSAMPLING)

    def simulate(length: int) -> tuple[Array, Array]:
        kicks = rng.standard_normal(length * _OVERSAMPLING)
        if shocks == "heavy":
            kicks *= rng.random(len(kicks)) < 0.5 / _OVERSAMPLING
        cause, sampled = relaxation(kicks), slice(_OVERSAMPLING - 1, None, _OVERSAMPLING)
        return cause[sampled], lag(cause)[sampled]

    return record(simulate, n, relation="x->y" if response else "common")


def plant(
    rng: np.random.Generator,
    n: Length = 1000,
    dynamics: Literal["lowpass", "resonant"] = "lowpass",
    time_constant: TimeConstant = 10.0,
) -> Pair:
    """A physical plant: one to three lags in a row, or a damped mass on a spring.

    time_constant: the slowest lag, or the period over 2π, in samples. Each trial's is within a factor of 1.5.
    """
    system, pole = _plant(rng, dynamics, time_constant), rng.uniform(0, 0.95)
    source = Filter(np.ones(1), np.array([1, -pole]))
    return driven(lambda length: source(rng.standard_normal(length)), system, n, int(50 * time_constant))


def held(rng: np.random.Generator, n: Length = 1000, hold: Annotated[float, Between(1, 10**6)] = 10.0) -> Pair:
    """A set point that jumps now and then, into a low-pass plant.

    hold: the mean number of samples between jumps.
    """

    def source(length: int) -> Array:
        return rng.standard_normal(length + 1)[np.cumsum(rng.random(length) < 1 / hold)]

    return driven(source, _plant(rng, "lowpass", 5), n)


def spiky(rng: np.random.Generator, n: Length = 1000, rate: Annotated[float, Between(0, 1)] = 0.05) -> Pair:
    """Rare positive spikes, like rain, into a low-pass plant.

    rate: spikes per sample.
    """
    return driven(lambda size: rng.exponential(size=size) * (rng.random(size) < rate), _plant(rng, "lowpass", 5), n)


def nonlinear(
    rng: np.random.Generator, n: Length = 1000, shape: Literal["tanh", "rectifier", "cube", "square"] = "tanh"
) -> Pair:
    """A random 8-tap filter, then a static nonlinearity. The square leaves no correlation at all."""
    system = Filter(rng.standard_normal(8))
    return driven(coloured(rng, "arma"), lambda cause: SHAPES[shape](unit(system(cause))), n)


def feedback(rng: np.random.Generator, n: Length = 1000, ratio: Annotated[float, Between(0, 0.99)] = 0.3) -> Pair:
    """Two noisy series that drive each other. The stronger link counts as the direction.

    ratio: the peak gain of the weaker link over that of the stronger, which is 0.9.
    """
    loop, sources = closed_loop(rng, 0.9, 0.9 * ratio), [coloured(rng, "ar") for _ in range(2)]
    return record(lambda length: loop(*(unit(source(length)) for source in sources)), n)


def common_driver(rng: np.random.Generator, n: Length = 1000, lead: Annotated[int, Between(0, 10**5)] = 0) -> Pair:
    """A hidden third series drives both through filters of their own, and neither drives the other.

    lead: the driver reaches one of them this many samples sooner.
    """
    source = coloured(rng, "arma")
    first, second = (Filter(np.r_[np.zeros(late), polynomial(rng, 2)], polynomial(rng, 2)) for late in (0, lead))

    def simulate(length: int) -> tuple[Array, Array]:
        driver = source(length)
        noise = 0.3 * rng.standard_normal((2, length))
        return unit(first(driver)) + noise[0], unit(second(driver)) + noise[1]

    return record(simulate, n, lead, relation="common")


def _plant(rng: np.random.Generator, dynamics: str, time_constant: float) -> Filter:
    """A sampled plant with unit gain at zero frequency. Its response begins one sample after its input."""
    slowest = time_constant * 1.5 ** rng.uniform(-1, 1)
    if dynamics == "resonant":
        damping = rng.uniform(0.05, 0.3)
        poles = np.exp((-damping + np.array([1j, -1j]) * math.sqrt(1 - damping**2)) / slowest)
    else:
        poles = np.exp(-1 / (slowest * np.r_[1, rng.uniform(0.1, 1, rng.integers(3))]))
    denominator = np.asarray(np.poly(poles).real, float)
    return Filter(np.array([0, denominator.sum()]), denominator)
