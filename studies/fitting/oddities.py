"""Unrelated series that look alike, because they were processed or disturbed in the same way."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from bench import Array

from .parts import Series, between, chance, lagging, noise, ringing, season, shocks, slow


def oddities(rng: Generator, n: int) -> Series:
    """Two independent noises with one trait in common: a grid, an envelope, a cycle or sweep, events or a passband."""
    times, size, period = np.arange(n), between(rng, 1, 30), between(rng, 4, max(5, min(100, n / 5)))
    grid, envelope = times[:: int(period)], np.exp(rng.uniform(0.5, 1.5) * slow(rng, n, n * between(rng, 0.02, 1)))

    def events() -> Array:
        return np.asarray(size * np.bincount(rng.integers(n, size=rng.integers(1, 4)), minlength=n), float)

    traits: list[Callable[[Array], Array]] = [
        lambda series: np.asarray(np.interp(times, grid, series[: len(grid)])),
        lambda series: series[(times + rng.integers(int(period))) // int(period)],
        lambda series: series * envelope,
        lambda series: series + size * season(rng, n, period),
        lambda series: series + size * np.sin(np.cumsum(np.linspace(rng.uniform(0.02, 2), rng.uniform(0.02, 2), n))),
        lambda series: series + events(),
        lambda series: series + np.cumsum(events()),
        lambda series: series / (np.abs(shocks(rng, n)) + 1e-4),
        lambda series: np.cumsum(series + size * chance(rng, 0.5)),
        lambda series: ringing(rng, ringing(rng, ringing(rng, series, period), period), period),
        lambda series: lagging(lagging(series, period), period),
    ]
    trait, other = (traits[index] for index in rng.integers(len(traits), size=2))
    return trait(noise(rng, n)), (trait if chance(rng, 0.8) else other)(noise(rng, n))
