"""Families of pairs in which each series drives the other."""

import math

import numpy as np
from numpy.polynomial.polynomial import polysub
from numpy.random import Generator

from bench import Array

from .parts import Series, between, chance, excitation, filtered, lagging, noise, roots, shocks


def _closed(links: list[Array], own: list[Array], inputs: list[Array]) -> Series:
    """The solution of own₀·x = links₁·y + inputs₀ and own₁·y = links₀·x + inputs₁, with gains lowered until stable."""
    (ahead, back), (first, second) = links, inputs
    while True:
        loop = np.asarray(polysub(np.convolve(own[0], own[1]), np.convolve(ahead, back)), float)
        if np.abs(np.roots(loop)).max(initial=0) <= 0.995:
            break
        ahead, back = 0.85 * ahead, 0.85 * back
    return (
        filtered(own[1], loop, first) + filtered(back, loop, second),
        filtered(ahead, loop, first) + filtered(own[0], loop, second),
    )


def economies(rng: Generator, n: int) -> Series:
    """Vector autoregressions with a link each way, often of unequal strength."""
    own = [roots(rng, rng.integers(3), 0.05, 0.9) for _ in range(2)]
    links, strength = [], between(rng, 0.3, 1)
    for size in (strength, strength * between(rng, 0.12, 1)):
        taps = rng.standard_normal(int(between(rng, 1, 7)))
        links.append(
            np.r_[
                np.zeros(int(between(rng, 1, 3)) if chance(rng, 0.7) else rng.integers(1, 9)),
                size * taps / np.linalg.norm(taps),
            ]
        )
    draw = [shocks, noise, noise, excitation][rng.integers(4)]
    return _closed(links, own, [draw(rng, n), between(rng, 0.6, 1.6) * draw(rng, n)])


def controllers(rng: Generator, n: int) -> Series:
    """A regulator's action and the quantity that it holds steady, each with disturbances of its own."""
    pole, memory = math.exp(-1 / between(rng, 1, 30)), rng.uniform(0, 0.95)
    plant = np.r_[np.zeros(int(between(rng, 1, 6))), 1 - pole]
    regulator = -between(rng, 0.3, 2) / math.sqrt(1 - pole) * np.array([0, 1, -rng.uniform(0, memory)])
    inputs = [between(rng, 0.3, 3) * noise(rng, n), math.sqrt(1 - pole) * between(rng, 0.2, 1) * noise(rng, n)]
    return _closed([plant, regulator], [np.array([1, -memory]), np.array([1, -pole])], inputs)


def exchanges(rng: Generator, n: int) -> Series:
    """Two stores that trade with each other, or a predator and its prey, in the logarithm of their numbers."""
    rates, losses = between(rng, 0.08, 0.6) * np.exp(rng.normal(0, 0.3, 2)), rng.uniform(0.02, 0.4, 2)
    preying = chance(rng, 0.5)
    keep = 1 - losses if preying else np.maximum(1 - losses - rates, 0)
    links = [np.array([0, rates[0]]), np.array([0, -rates[1] if preying else rates[1]])]
    inputs = [between(rng, 0.5, 2) * lagging(shocks(rng, n), between(rng, 0.1, 3)) for _ in range(2)]
    first, second = _closed(links, [np.array([1, -each]) for each in keep], inputs)
    if preying:
        first, second = (np.exp(np.clip(rng.uniform(0.2, 0.8) * each / each.std(), -4, 4)) for each in (first, second))
    return first, second


def rivals(rng: Generator, n: int) -> Series:
    """Nonlinear loops: chaotic maps, or saturating units, that act on each other."""
    if chance(rng, 0.4):
        (a, b), (ahead, back) = rng.uniform(3.7, 3.95, 2).tolist(), [between(rng, 0.03, 0.2) for _ in range(2)]
        rows = [rng.uniform(0.2, 0.8, 2).tolist()]
        for _ in range(n):
            x, y = rows[-1]
            rows.append([x * (a - a * x - back * y), y * (b - b * y - ahead * x)])
    else:
        (a, b), rows = rng.uniform(0, 0.8, 2).tolist(), [[0.0, 0.0]] * 4
        ahead, back = (rng.choice([-1, 1], 2) * rng.uniform(0.3, 1.5, 2)).tolist()
        late, later = rng.integers(1, 5, 2).tolist()
        for first, second in zip(shocks(rng, n).tolist(), shocks(rng, n).tolist(), strict=True):
            x, y = rows[-1]
            rows.append(
                [a * x + back * math.tanh(rows[-late][1]) + first, b * y + ahead * math.tanh(rows[-later][0]) + second]
            )
    series = np.array(rows[-n:]).T
    return series[0], series[1]


FAMILIES = [economies, controllers, exchanges, rivals]
