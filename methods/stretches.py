"""Where a record is unbroken. A gap or a new epoch begins a new stretch, and no lag may reach across that break."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from bench import Array, Verdict

from .common import standardised, undecided

Indices = NDArray[np.intp]
Rows = slice | NDArray[np.bool_]

SHORTEST_STRETCH = 8
# Taking out the mean of a shorter stretch would let each series' past foretell the other's future.
_SHORTEST_LEVELLED = 30


@dataclass(frozen=True)
class Stretches:
    """The lengths of a record's unbroken stretches, which lie end to end in its arrays."""

    lengths: Indices

    @classmethod
    def of(cls, n: int, breaks: Indices | None = None) -> Self:
        """The stretches of `n` samples, given the rows at which a new one begins."""
        return cls(np.array([n]) if breaks is None or not len(breaks) else np.diff(np.r_[0, breaks, n]))

    @property
    def whole(self) -> bool:
        """Whether there is no break."""
        return len(self.lengths) == 1

    @cached_property
    def n(self) -> int:
        """The number of samples."""
        return int(self.lengths.sum())

    @cached_property
    def starts(self) -> Indices:
        """Each stretch's first row."""
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def typical(self) -> int:
        """The length of the stretch in which the median sample lies."""
        ordered = np.sort(self.lengths)
        return int(ordered[np.searchsorted(np.cumsum(ordered), self.n / 2)])

    @cached_property
    def positions(self) -> Indices:
        """How many samples come before each one in its stretch."""
        return np.arange(self.n) - np.repeat(self.starts, self.lengths)

    def refusal(self, shortest: int = SHORTEST_STRETCH) -> Verdict | None:
        """The verdict on a record that is broken too often, or None if there is something to work with."""
        if self.typical < shortest:
            return undecided(f"Too many breaks: half of the samples must lie in stretches of {shortest} or more.")
        return None

    def levelled(self, series: Array) -> Array:
        """A standardised series without the differences in level between its stretches, as between subjects."""
        if self.whole or self.typical < _SHORTEST_LEVELLED:
            return series
        return standardised(series - np.repeat(np.add.reduceat(series, self.starts) / self.lengths, self.lengths))

    def max_lag(self, samples_per_lag: int) -> int:
        """The longest lag that leaves so many samples for each lag, and three quarters of a typical stretch."""
        return max(1, min(self.n // samples_per_lag, self.typical // 4))

    def head(self, count: int) -> "Stretches":
        """The stretches of the first `count` samples."""
        return Stretches.of(min(count, self.n), self.starts[1:][self.starts[1:] < count])

    def excerpts(self, count: int) -> tuple[Indices, "Stretches"]:
        """The rows of `count` samples in 16 runs from all over the record, and their stretches."""
        size = count // 16
        rows = (np.linspace(0, self.n - size, 16).astype(np.intp)[:, None] + np.arange(size)).ravel()
        fresh = (np.diff(rows) > 1) | (np.diff(np.searchsorted(self.starts, rows, "right")) > 0)
        return rows, Stretches.of(len(rows), np.flatnonzero(fresh) + 1)

    def trimmed(self, first: int, last: int = 0) -> tuple[Rows, "Stretches"]:
        """The rows that are left without the `first` and the `last` samples of each stretch, and their stretches."""
        left = Stretches(self.lengths[self.lengths > first + last] - first - last)
        if self.whole:
            return slice(first, self.n - last), left
        return (self.positions >= first) & (self.positions < np.repeat(self.lengths - last, self.lengths)), left

    def aligned(self, x: Array, y: Array, delay: int) -> tuple[Array, Array, "Stretches"]:
        """x[t − delay] and y[t], wherever both lie in one stretch."""
        (early, left), (late, _) = self.trimmed(0, abs(delay)), self.trimmed(abs(delay))
        return (x[early], y[late], left) if delay >= 0 else (x[late], y[early], left)

    def spaced(self, series: Array, gap: int) -> Array:
        """The series with `gap` zeros at each break, so that sums of lagged products up to there do not cross it."""
        if self.whole:
            return series
        spaced = np.zeros(self.n + gap * (len(self.lengths) - 1))
        spaced[np.arange(self.n) + gap * np.repeat(np.arange(len(self.lengths)), self.lengths)] = series
        return spaced

    def frames(self, size: int, hop: int) -> Indices:
        """The first rows of the windows of `size` samples, `hop` apart, that fit into a stretch."""
        rows, _ = self.trimmed(0, size - 1)
        if self.whole:
            return np.arange(0, self.n - size + 1, hop)
        return np.asarray(np.arange(self.n)[rows][self.positions[rows] % hop == 0])

    def block_means(self, x: Array, y: Array, size: int) -> tuple[Array, Array, "Stretches"]:
        """The means of both series over blocks of `size` samples, and their stretches."""
        rows = self.frames(size, size)[:, None] + np.arange(size)
        return x[rows].mean(axis=1), y[rows].mean(axis=1), Stretches(self.lengths[self.lengths >= size] // size)
