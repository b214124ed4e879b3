"""Pairs of series that have nothing to do with each other."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from bench import Pair

from .signals import Length, Source, coloured, record

GRID: dict[str, Sequence[Any]] = {"series": ["white", "arma", "walk"], "n": [100, 1000]}


def independent(rng: np.random.Generator, n: Length = 1000, series: Literal["white", "arma", "walk"] = "arma") -> Pair:
    """Two series with no link at all: white, coloured, or random walks."""
    first, second = (_unlinked_source(rng, series) for _ in range(2))
    return record(lambda length: (first(length), second(length)), n, linked=False)


def _unlinked_source(rng: np.random.Generator, series: Literal["white", "arma", "walk"]) -> Source:
    return (lambda length: np.cumsum(rng.standard_normal(length))) if series == "walk" else coloured(rng, series)
