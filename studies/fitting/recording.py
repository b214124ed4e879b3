"""The dataset that `auto` is fitted to: the simulated families, as real instruments and clocks would record them."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy import signal

from bench import Array, Pair, Synthetic

from .parts import averaged, between, chance, measured, season
from .worlds import FAMILIES


def recorded(rng: Generator, family: str) -> Pair:
    """A system of one family, recorded for a random time, by imperfect instruments and clocks."""
    simulate = {each.__name__: each for each in FAMILIES}[family]
    n = int(between(rng, 16, 150) if chance(rng, 0.12) else between(rng, 150, 20_000))
    at_rest, factor = chance(rng, 0.12), int(between(rng, 2, 12)) if chance(rng, 0.12) and n < 3000 else 1
    shift = int(between(rng, 1, max(2, min(50, n / 10)))) if chance(rng, 0.04) else 0
    run_in = 0 if at_rest else max(100, n // 4)
    cause, effect = simulate(rng, max(128, (n + run_in + shift) * factor))
    if factor > 1:
        thin: Callable[[Array], Array] = [
            lambda series: series[::factor],
            lambda series: averaged(series, factor),
            lambda series: np.asarray(signal.resample_poly(series, 1, factor), float),
        ][rng.integers(3)]
        cause, effect = thin(cause), thin(effect)
    elif n > 1500 and chance(rng, 0.1):
        # Sampled far faster than anything happens.
        finer = int(between(rng, 2, min(20, n / 300)))
        cause, effect = (
            np.asarray(signal.resample_poly(each[: len(each) // finer + 1], finer, 1), float)
            for each in (cause, effect)
        )
    early, late = (shift, 0) if chance(rng, 0.6) else (0, shift)
    cause, effect = cause[run_in + late :][:n], effect[run_in + early :][:n]
    if chance(rng, 0.12):
        # Each has a season of its own, which says nothing about the link.
        period = between(rng, 5, max(6, min(n, 500)))
        cause, effect = (
            each + each.std() * between(rng, 0.3, 8) * season(rng, len(each), period) for each in (cause, effect)
        )
    if chance(rng, 0.9):
        cause, effect = measured(rng, cause, 0.4), measured(rng, effect, 0.7)
    if chance(rng, 0.1 if at_rest else 0.5):
        cause, effect = (
            series + series.std() * between(rng, 0.3, 50) * rng.standard_normal() for series in (cause, effect)
        )
    return Pair(cause, effect)


WORLDS = Synthetic("worlds", recorded, {"family": [each.__name__ for each in FAMILIES]}, requires=["scipy.signal"])
