"""The group ``relations``: simulated pairs of every relation, graded in strength and length.

Nearly every series is a filtered input plus noise of its own, whether that input is the other series, a shared
driver or a private one. So one series alone says little about the relation.
"""

import math
from collections.abc import Callable
from typing import Annotated, Any, Literal

import numpy as np

from bench import Array, Between, Pair, Synthetic

from .signals import (
    RUN_IN,
    Filter,
    Grid,
    Length,
    closed_loop,
    coloured,
    mix,
    polynomial,
    rest_and_running,
    shaped,
    unit,
)

Strength = Annotated[float, Between(0.001, 0.999)]
Bystanders = Annotated[int, Between(0, 100)]
Relation = Literal["x->y", "both", "common", "none"]


class _Draw:
    """The series of one trial."""

    def __init__(self, rng: np.random.Generator, n: int, strength: float) -> None:
        self.rng, self.n, self.length, self.strength = rng, n, n + RUN_IN, strength

    def noise(self) -> Array:
        return coloured(self.rng, "arma")(self.length)

    def filtered(self, series: Array, delay: int | None = None) -> Array:
        """`series` through a random filter, which responds after `delay` samples, or else after 1 to 3."""
        silence = np.zeros(self.rng.integers(1, 4) if delay is None else delay)
        return unit(Filter(np.r_[silence, polynomial(self.rng, 2)], polynomial(self.rng, 2))(series))

    def plus_noise(self, series: Array) -> Array:
        return mix(series, self.noise(), self.strength)

    def effect_of(self, cause: Array, delay: int | None = None) -> Array:
        return self.plus_noise(self.filtered(cause, delay))

    def source(self) -> Array:
        """A series that nothing recorded drives."""
        return self.effect_of(self.noise())

    def pair(self, x: Array, y: Array, relation: Relation, bystanders: int, *given: Array) -> Pair:
        """The record. Its further channels are `given` and so many unrelated series, in a random order."""
        further = [*given, *(self.source() for _ in range(bystanders))]
        channels = np.column_stack([x, y, *(further[index] for index in self.rng.permutation(len(further)))])

        def make(rows: Array, **options: Any) -> Pair:
            return Pair(rows[:, 0], rows[:, 1], relation=relation, given=rows[:, 2:] if further else None, **options)

        return rest_and_running(make, channels, self.n)


def one_way(
    rng: np.random.Generator,
    n: Length = 1000,
    strength: Strength = 0.3,
    shape: Literal["linear", "tanh", "square"] = "linear",
    bystanders: Bystanders = 0,
) -> Pair:
    """x drives y through a random filter, and nothing leads back.

    strength: the share of the effect's variance that comes from its cause.
    shape: a function that the cause passes before the filter.
    bystanders: further channels that have nothing to do with either series.
    """
    draw = _Draw(rng, n, strength)
    cause = draw.source()
    return draw.pair(cause, draw.effect_of(shaped(shape, cause)), "x->y", bystanders)


def two_way(rng: np.random.Generator, n: Length = 1000, gain: Strength = 0.6, bystanders: Bystanders = 0) -> Pair:
    """Two series that drive each other equally, through random filters.

    gain: the peak gain of each link.
    bystanders: further channels that have nothing to do with either series.
    """
    draw = _Draw(rng, n, 0.5)
    return draw.pair(*closed_loop(rng, gain, gain)(draw.source(), draw.source()), "both", bystanders)


def unrelated(rng: np.random.Generator, n: Length = 1000, bystanders: Bystanders = 0) -> Pair:
    """Two series with no link, each of which looks like a series of the linked pairs.

    bystanders: further channels that have nothing to do with either series.
    """
    draw = _Draw(rng, n, rng.uniform(0.05, 0.8))
    return draw.pair(draw.source(), draw.source(), "none", bystanders)


def hidden_driver(
    rng: np.random.Generator,
    n: Length = 1000,
    driver: Literal["twins", "two-noises", "lead", "season", "evoked"] = "twins",
    strength: Strength = 0.8,
    bystanders: Bystanders = 0,
) -> Pair:
    """Something that was not recorded drives both series, and neither drives the other.

    driver: twins respond to it at once and almost alike. two-noises are one signal under white noise, ten times
        as strong in one of them. With lead, it reaches one 1 to 5 samples sooner. season is a shared cycle of
        12 to 60 samples, and evoked is a train of events to which each series has its own response.
    strength: the share of each series' variance that comes from the driver. For two-noises, the noisier one's.
    bystanders: further channels that have nothing to do with either series.
    """
    draw = _Draw(rng, n, strength)
    if driver == "twins":
        shared = draw.source()
        series = [draw.plus_noise(mix(shared, draw.filtered(shared, 0), 0.98)) for _ in range(2)]
    elif driver == "two-noises":
        shared, level = draw.source(), 1 / strength - 1
        series = [shared + math.sqrt(power) * rng.standard_normal(draw.length) for power in (level / 10, level)]
    elif driver == "lead":
        shared = draw.source()
        series = [draw.effect_of(shared, delay) for delay in (0, int(rng.integers(1, 6)))]
    elif driver == "season":
        angles = np.outer(np.arange(draw.length), 2 * math.pi / rng.uniform(12, 60) * np.arange(1, 4))
        series = [draw.plus_noise(np.cos(angles + rng.uniform(0, 2 * math.pi, 3)) @ [1, 0.4, 0.2]) for _ in range(2)]
    else:
        events = np.isin(np.arange(draw.length), np.cumsum(rng.integers(30, 50, draw.length // 30))).astype(float)
        series = [draw.plus_noise(_evoked_response(rng)(events)) for _ in range(2)]
    first, second = rng.permutation(series)
    return draw.pair(first, second, "common", bystanders)


def given_driver(
    rng: np.random.Generator,
    n: Length = 1000,
    driver: Literal["exact", "noisy", "nonlinear"] = "exact",
    strength: Strength = 0.8,
    direct: Annotated[float, Between(0, 0.999)] = 0.0,
    bystanders: Bystanders = 1,
) -> Pair:
    """A recorded channel drives both series. They may also have a link of their own.

    driver: it is recorded exactly, or with white noise at 6 dB, or exactly while its square drives the pair.
    strength: the share of each series' variance that comes from the driver, apart from the link.
    direct: the share of y's variance that comes through a link from x. At 0 there is none.
    bystanders: further channels that have nothing to do with either series.
    """
    draw = _Draw(rng, n, strength)
    shared = draw.source()
    acting = shaped("square" if driver == "nonlinear" else "linear", shared)
    x, y = (draw.effect_of(acting, int(delay)) for delay in rng.integers(4, size=2))
    recorded = shared + 0.5 * rng.standard_normal(draw.length) if driver == "noisy" else shared
    return draw.pair(x, mix(draw.filtered(x), y, direct), "x->y" if direct else "common", bystanders, recorded)


def chain(rng: np.random.Generator, n: Length = 1000, strength: Strength = 0.8, bystanders: Bystanders = 1) -> Pair:
    """x drives y through a recorded mediator. A method that conditions on it loses the link.

    strength: the share of variance that each step passes on.
    bystanders: further channels that have nothing to do with either series.
    """
    draw = _Draw(rng, n, strength)
    cause = draw.source()
    mediator = draw.effect_of(cause)
    return draw.pair(cause, draw.effect_of(mediator), "x->y", bystanders, mediator)


def collider(rng: np.random.Generator, n: Length = 1000, strength: Strength = 0.8, bystanders: Bystanders = 1) -> Pair:
    """Two unrelated series drive a recorded third, from lag 0 on. A method that conditions on it invents a link.

    strength: the share of the third's variance that comes from the two.
    bystanders: further channels that have nothing to do with either series.
    """
    draw = _Draw(rng, n, strength)
    x, y = draw.source(), draw.source()
    effect = draw.plus_noise(draw.filtered(x, 0) + draw.filtered(y, 0))
    return draw.pair(x, y, "none", bystanders, effect)


def _evoked_response(rng: np.random.Generator) -> Filter:
    """A wave packet that peaks 5 to 15 samples after each event."""
    times = (np.arange(30) - rng.uniform(5, 15)) / rng.uniform(1.5, 4)
    return Filter(np.exp(-(times**2) / 2) * np.cos(times + rng.uniform(0, 2 * math.pi)))


def _dataset(name: str, draw: Callable[..., Pair], *grids: Grid) -> Synthetic:
    vary = [{**grid, "n": [300, 3000], "start": ["running"]} for grid in grids]
    return Synthetic(name, draw, vary, groups=["relations"], requires=["scipy.signal"])


_GRADES: Grid = {"strength": [0.3, 0.8]}
# Every relation also comes with two further channels, so that their presence gives none away.
_WATCHED: Grid = {"bystanders": [2]}

DATASETS = [
    _dataset("one-way", one_way, {"strength": [0.05, 0.3, 0.8]}, {"shape": ["tanh", "square"]}, _WATCHED),
    _dataset("two-way", two_way, {"gain": [0.3, 0.6, 0.9]}, _WATCHED),
    _dataset("unrelated", unrelated, {"bystanders": [0, 2]}),
    _dataset(
        "hidden-driver",
        hidden_driver,
        {"driver": ["twins", "two-noises", "lead", "season", "evoked"], **_GRADES},
        _WATCHED,
    ),
    _dataset(
        "given-driver",
        given_driver,
        {"driver": ["exact", "noisy", "nonlinear"], **_GRADES},
        {"driver": ["exact", "noisy", "nonlinear"], "direct": [0.3]},
    ),
    _dataset("chain", chain, _GRADES),
    _dataset("collider", collider, _GRADES),
]
