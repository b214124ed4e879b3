"""The pairs that `auto` is fitted to: the simulated families, as real instruments and clocks would record them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator
from scipy import signal

from bench import Array

from . import forks, loops, machines, nature, oddities
from .parts import Field, Series, averaged, between, chance, filtered, lagging, measured, noise, season, slow, unit

_FIELDS = [*machines.FAMILIES, *nature.FAMILIES]


@dataclass(frozen=True)
class Family:
    """A kind of system.

    draw: gives a pair with this relation, and with its cause first.
    share: its weight in the fitting, which is its prior probability up to a constant.
    pairs: how many are drawn.
    """

    name: str
    relation: str
    draw: Callable[[Generator, int], Series]
    share: float = 1.0
    pairs: int = 2200


def _any_series(rng: Generator, n: int) -> Array:
    cause, respond = _FIELDS[rng.integers(len(_FIELDS))](rng, n)
    return respond(cause) if chance(rng, 0.5) else cause


def _driven(field: Callable[[Generator, int], Field], rng: Generator, n: int) -> Field:
    """A field's own cause, or at times one of its effects, so that a series alone says little about its role."""
    cause, respond = field(rng, n)
    return unit(respond(cause)) if chance(rng, 0.2) else cause, respond


def _link(field: Callable[[Generator, int], Field], rng: Generator, n: int) -> Series:
    cause, respond = _driven(field, rng, n)
    return cause, respond(cause)


def _fork(field: Callable[[Generator, int], Field], rng: Generator, n: int) -> Series:
    cause, respond = _driven(field, rng, n)
    first, second = respond(cause), respond(cause)
    # A branch that copied the driver cleanly would be the other's cause in all but name.
    if field in (nature.rivers, nature.weather, nature.meadows, nature.markets) and chance(rng, 0.7):
        return first, second
    return forks.with_own_inputs(rng, first, second, 0.2, 0.7)


def _copies(rng: Generator, n: int) -> Series:
    """An instant copy, with noise on the cause as often as on the effect: which is the noisier is no evidence."""
    clean = unit(noise(rng, n) if chance(rng, 0.7) else _any_series(rng, n))
    # The noise is Gaussian, as a sensor's is. Shocks of another shape are evidence, which `blends` teaches.
    noisy = clean + between(rng, 0.05, 1.5) * slow(rng, n, 0.01 if chance(rng, 0.8) else between(rng, 0.5, 30))
    return (clean, noisy) if chance(rng, 0.5) else (noisy, clean)


def _blends(rng: Generator, n: int) -> Series:
    """A linear response within a sample, whose direction shows only in shocks that are not Gaussian."""
    draws = [
        lambda: rng.standard_t(rng.uniform(2.5, 6), n),
        lambda: rng.laplace(size=n),
        lambda: rng.gamma(between(rng, 0.5, 3), size=n),
        lambda: rng.random(n),
    ]
    kinds = rng.integers(len(draws), size=2) if chance(rng, 0.4) else [rng.integers(len(draws))] * 2
    cause, own = (unit(draws[kind]()) for kind in kinds)
    if chance(rng, 0.4):
        cause, own = (unit(lagging(each - each.mean(), between(rng, 0.3, 5))) for each in (cause, own))
    return cause, cause + between(rng, 0.3, 3) * own


def _strangers(rng: Generator, n: int) -> Series:
    return _any_series(rng, n), _any_series(rng, n)


# Autoregressions, plants, delays and filters are the commonest links, so they weigh more. Many forks of a field are the
# same process as some link, so they weigh little: a larger share would only cast doubt on every link.
_SHARES = {
    "markets": 5,
    "plants": 2.5,
    "transports": 2,
    "taps": 1.7,
    "economies": 1.4,
    "controllers": 1.2,
    "exchanges": 1.2,
    "branches": 0.7,
    "siblings": 2,
    "spokes": 1,
    "twins": 0.9,
    "followers": 0.3,
    "neighbours": 0.6,
    "electrodes": 0.7,
}


def _family(name: str, relation: str, draw: Callable[[Generator, int], Series]) -> Family:
    share = _SHARES.get(name, 1)
    return Family(name, relation, draw, share, round(2600 * max(1, share) ** 0.5))


FAMILIES = [
    *(_family(each.__name__, "one_way", partial(_link, each)) for each in _FIELDS),
    Family("copies", "one_way", _copies, 1.5),
    Family("blends", "one_way", _blends),
    *(_family(each.__name__, "both", each) for each in loops.FAMILIES),
    *(Family(each.__name__, "common", partial(_fork, each), 0.04, 400) for each in _FIELDS),
    *(_family(each.__name__, "common", each) for each in forks.FAMILIES),
    Family("strangers", "none", _strangers, 4),
    Family("oddities", "none", oddities.oddities, 4),
]


def recorded(rng: Generator, family: Family) -> Series:
    """A system of one family, recorded for a random time, by imperfect instruments and clocks."""
    n = int(between(rng, *[(16, 150), (150, 3000), (3000, 24_000)][rng.choice(3, p=[0.1, 0.72, 0.18])]))
    # A wrong clock would turn a copy into a plain delay with no true direction, and a fork into any other.
    timed = family.relation == "one_way" and family.draw not in (_copies, _blends)
    at_rest, factor = chance(rng, 0.08), int(between(rng, 2, 10)) if chance(rng, 0.1) and n < 2000 else 1
    shift = int(between(rng, 1, max(2, min(50, n / 10)))) if chance(rng, 0.04) and timed else 0
    run_in = 0 if at_rest else max(100, n // 4)
    first, second = family.draw(rng, max(128, (n + run_in + shift) * factor))
    if factor > 1:
        thin: Callable[[Array], Array] = [
            lambda series: series[::factor],
            lambda series: averaged(series, factor),
            lambda series: np.asarray(signal.resample_poly(series, 1, factor), float),
        ][rng.integers(3)]
        first, second = thin(first), thin(second)
    elif n > 1500 and chance(rng, 0.1):
        # Sampled far faster than anything happens.
        finer = int(between(rng, 2, min(20, n / 300)))
        first, second = (
            np.asarray(signal.resample_poly(each[: len(each) // finer + 1], finer, 1), float)
            for each in (first, second)
        )
    if chance(rng, 0.05) and family.draw is not _copies:
        # One series, or both, is published as a running mean.
        window, which = np.ones(int(between(rng, 3, 15))), rng.integers(3)
        first, second = (
            each if side == which else filtered(window, 1, each) for side, each in enumerate((first, second))
        )
    early, late = (shift, 0) if chance(rng, 0.6) else (0, shift)
    first, second = first[run_in + late :][:n], second[run_in + early :][:n]
    if chance(rng, 0.1):
        # Each has a season of its own, which says nothing about the link.
        period = between(rng, 5, max(6, min(n, 500)))
        first, second = (
            each + each.std() * between(rng, 0.3, 8) * season(rng, len(each), period) for each in (first, second)
        )
    # Both sensors are drawn alike, so that which series is the noisier is no evidence.
    if chance(rng, 0.25):
        level = between(rng, 0.01, 0.6)
        first, second = (each + level * each.std() * rng.standard_normal(len(each)) for each in (first, second))
    elif chance(rng, 0.8):
        first, second = measured(rng, first, 0.4), measured(rng, second, 0.4)
    return first, second
