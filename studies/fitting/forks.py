"""Families of pairs that share a hidden driver, beside the two effects of one cause that every field gives."""

import numpy as np
from numpy.random import Generator

from bench import Array

from .parts import (
    PERIODS,
    Series,
    anomalies,
    beats,
    bent,
    between,
    chance,
    cycles,
    delayed,
    excitation,
    filtered,
    lagging,
    noise,
    ringing,
    roots,
    shocks,
    slow,
    unit,
)


def with_own_inputs(rng: Generator, first: Array, second: Array, low: float, high: float) -> Series:
    """Each branch has other inputs too, of much the same size and kind."""
    level, draw = between(rng, low, high), shocks if chance(rng, 0.6) else noise
    first, second = (unit(each) + level * between(rng, 0.7, 1.4) * draw(rng, len(each)) for each in (first, second))
    return first, second


def _later(rng: Generator, series: Array) -> Array:
    return delayed(series, chance(rng, 0.6) * int(between(rng, 1, 12)))


def branches(rng: Generator, n: int) -> Series:
    """One source through two short recursive filters, each with a noisy sensor."""
    source, level = noise(rng, n), between(rng, 0.15, 0.7)

    def branch() -> Array:
        zeros, poles = (roots(rng, rng.integers(1, 4), 0.2, 0.97) for _ in range(2))
        return unit(filtered(zeros, poles, source)) + level * between(rng, 0.8, 1.25) * shocks(rng, n)

    return branch(), _later(rng, branch())


def siblings(rng: Generator, n: int) -> Series:
    """Two autoregressions with one input, which reaches each after a delay of its own."""
    source = unit(filtered(1, [1, -rng.uniform(0.2, 0.97)], shocks(rng, n)) if chance(rng, 0.7) else noise(rng, n))
    source = unit(bent(rng, source)) if chance(rng, 0.15) else source
    gain, short = between(rng, 0.5, 3), chance(rng, 0.7)

    def sibling() -> Array:
        weights = np.r_[np.zeros(rng.integers(7)), rng.standard_normal(1 if short else rng.integers(1, 5))]
        driven = gain * between(rng, 0.7, 1.4) * unit(filtered(weights, 1, source))
        return filtered(1, [1, -rng.uniform(0, 0.9)], driven + shocks(rng, n))

    return sibling(), sibling()


def spokes(rng: Generator, n: int) -> Series:
    """One source through two moving sums with arbitrary weights."""
    source = bent(rng, noise(rng, n)) if chance(rng, 0.25) else noise(rng, n)
    first, second = (_later(rng, filtered(rng.standard_normal(int(between(rng, 2, 20))), 1, source)) for _ in range(2))
    return with_own_inputs(rng, first, second, 0.1, 1)


def followers(rng: Generator, n: int) -> Series:
    """Two quantities that follow one slow driver, each with its own delay, curve, memory and ample scatter."""
    periods = PERIODS[rng.integers(len(PERIODS))]
    source = (
        anomalies(rng, n, periods) + cycles(rng, n, periods) if chance(rng, 0.3) else slow(rng, n, between(rng, 1, 30))
    )
    curved, memory = chance(rng, 0.2), chance(rng, 0.4)
    first, second = (_later(rng, bent(rng, source) if curved else source) for _ in range(2))
    first, second = with_own_inputs(rng, first, second, 0.3, 1.2)
    return (lagging(first, between(rng, 0.3, 4)), lagging(second, between(rng, 0.3, 4))) if memory else (first, second)


def neighbours(rng: Generator, n: int) -> Series:
    """Two stations in the same weather."""
    periods = PERIODS[rng.integers(len(PERIODS))]
    shared, rounds = anomalies(rng, n, periods), cycles(rng, n, periods)
    local, gusts = between(rng, 0.1, 1), between(rng, 0.02, 0.4)
    first, second = (
        lagging(delayed(shared + between(rng, 0.7, 1.4) * rounds, between(rng, 0.01, 1.5)), between(rng, 0.05, 3))
        + local * anomalies(rng, n, periods)
        + gusts * slow(rng, n, between(rng, 0.2, 3))
        for _ in range(2)
    )
    return first, second


def electrodes(rng: Generator, n: int) -> Series:
    """Two sensors that each pick up a few sources at once, in their own proportions."""
    count = int(rng.integers(1, 5))
    if chance(rng, 0.25):
        impulses, spacing = beats(rng, n)
        waves = (delayed(impulses, spacing * between(rng, 0.005, 0.3)) for _ in range(count + 1))
        sources = [ringing(rng, wave, spacing * between(rng, 0.03, 0.5)) for wave in waves]
    else:
        sources = [
            noise(rng, n) if chance(rng, 0.7) else ringing(rng, shocks(rng, n), between(rng, 4, 50))
            for _ in range(count)
        ]
    first, second = rng.normal(rng.uniform(0, 1.5), 1, (2, len(sources))) @ np.array(sources)
    return with_own_inputs(rng, first, second, 0.02, 1)


def twins(rng: Generator, n: int) -> Series:
    """Two instruments on one quantity, of which either may be much the better."""
    source = unit(excitation(rng, n) if chance(rng, 0.3) else noise(rng, n))
    first, second = (
        lagging(source, between(rng, 0.02, 0.3))
        + chance(rng, 0.7) * between(rng, 0.02, 1.5) * (shocks if chance(rng, 0.7) else noise)(rng, n)
        + 0.003 * shocks(rng, n)
        for _ in range(2)
    )
    return first, second


FAMILIES = [branches, siblings, spokes, followers, neighbours, electrodes, twins]
