"""One correlation matrix of all channels at all lags, and the partial correlations that follow from it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray

from bench import Array

from ..stretches import Indices, Stretches

Mask = NDArray[np.bool_]

# Fills the unused places in a row of column numbers.
NONE = -1
# Added to the diagonal of a singular matrix. It acts like noise of this variance on every column.
RIDGE = 1e-10
_ROUNDING = 3e-14
# Stacks of small matrices are worked through in pieces of this many numbers, which stay in the processor's cache.
_PIECE = 2**17


@dataclass(frozen=True)
class Correlations:
    """The correlations among k channels at lags 0 to some depth, all taken over the same rows.

    Column ``lag * k + i`` stands for channel i, `lag` samples ago.
    """

    matrix: Array
    channels: int
    rows: int
    singular: bool

    @property
    def note(self) -> str:
        """A warning where exact relations, and not a lack of rows, make the matrix singular."""
        if self.singular and self.rows > len(self.matrix):
            return "Some channels follow from the others without noise, so a link can hide behind an equivalent one."
        return ""

    def conditional_factors(self, kept: Indices, given: Indices) -> tuple[Array, Indices]:
        """For each row, the Cholesky factor of the covariance of the columns `kept`, given the columns `given`.

        A row of `given` may hold `NONE`, repeats and kept columns, which are all passed over.
        The second result is the number of columns that each row was conditioned on.
        """
        given = np.sort(given, axis=1)
        passed_over = (given[:, None, :] == kept[:, :, None]).any(axis=1)
        passed_over[:, 1:] |= given[:, 1:] == given[:, :-1]
        given[passed_over] = NONE
        given.sort(axis=1)
        sizes, width = (given != NONE).sum(axis=1), kept.shape[1]
        columns, factors = np.hstack([given, kept]), np.empty((len(kept), width, width))
        for size, members in groups(sizes):
            for piece in pieces(members, (size + width) ** 2):
                chosen = columns[piece, -size - width :]
                blocks = self.matrix.take(chosen[:, :, None] * len(self.matrix) + chosen[:, None, :])
                factors[piece] = np.linalg.cholesky(blocks)[:, size:, size:]
        return factors, sizes

    def test(self, x: Indices, y: Indices, given: Indices) -> tuple[Array, Array]:
        """For each row, the size of the partial correlation of the columns x and y, and its p-value."""
        factors, sizes = self.conditional_factors(np.column_stack([x, y]), given)
        strengths = last_correlation(factors)
        return strengths, self.p_values(strengths, sizes)

    def p_values(self, strengths: Array, conditions: Indices) -> Array:
        """The two-sided t-test of partial correlations, given so many conditions. With no freedom left, it gives 1."""
        freedom = self.rows - 2 - conditions
        statistic = strengths * np.sqrt(np.maximum(freedom, 0) / np.maximum(1 - strengths**2, 1e-300))
        return np.asarray(2 * scipy.special.stdtr(np.maximum(freedom, 1), -statistic))


def lagged_correlations(series: Array, stretches: Stretches, depth: int, ridge: float = 0.0) -> Correlations:
    """The `Correlations` of standardised series up to the lag `depth`, with no lag across a break.

    Only the products with lag 0 take a pass over the data. Moving both lags one step back changes a
    sum by one row at either end of each stretch, which gives all the other blocks.
    Without a `ridge`, `RIDGE` is added where the matrix is singular.
    """
    n, k = series.shape
    starts = stretches.starts[stretches.lengths > depth] + depth
    stops = (stretches.starts + stretches.lengths)[stretches.lengths > depth]
    rows, size = int((stops - starts).sum()), k * (depth + 1)
    present = with_full_past(series, stretches, depth)
    matrix, sums = np.zeros((size, size)), np.zeros(size)
    for piece in pieces(np.arange(len(starts)), size // 8):
        gained, lost = (
            series[ends[piece, None] - np.arange(1, depth + 1)].reshape(len(piece), -1) for ends in (starts, stops)
        )
        matrix[k:, k:] += np.vstack([gained, lost]).T @ np.vstack([gained, -lost])
        sums[k:] += (gained - lost).sum(axis=0)
    matrix[:k] = np.hstack([present.T @ series[depth - lag : n - lag] for lag in range(depth + 1)])
    matrix[k:, :k] = matrix[:k, k:].T
    for start in range(k, size, k):
        matrix[start : start + k, k:] += matrix[start - k : start, :-k]
    sums[:k] = np.ones(len(present)) @ present
    sums = sums.reshape(-1, k).cumsum(axis=0).ravel()
    matrix -= np.outer(sums, sums / rows)
    # A channel may be constant on these rows, though not on all. It then correlates with nothing.
    scale = np.where(matrix.diagonal() > RIDGE * n, matrix.diagonal(), np.inf) ** -0.5
    matrix *= scale
    matrix *= scale[:, None]
    # Where these rows hold little of a channel's variance, as after a huge first value, rounding errors are magnified.
    diagonal = 1 + _ROUNDING * n * scale**2
    np.fill_diagonal(matrix, diagonal - RIDGE / 10)
    singular = not ridge and bool(scipy.linalg.lapack.dpotrf(matrix.T, clean=False)[1])
    np.fill_diagonal(matrix, diagonal + (RIDGE if singular else ridge))
    return Correlations(matrix, k, rows, singular)


def with_full_past(series: Array, stretches: Stretches, depth: int) -> Array:
    """The rows from `depth` on, with zeros in those that have fewer rows before them in their own stretch."""
    return (series if stretches.whole else series * (stretches.positions >= depth)[:, None])[depth:]


def last_correlation(factors: np.ndarray) -> Array:
    """From Cholesky factors, the size of the partial correlation of the last two columns given the others."""
    shared, own = factors[..., -1, -2], factors[..., -1, -1]
    return np.asarray(np.abs(shared) / np.sqrt(shared**2 + own**2))


def strongest_first(present: Mask, strengths: Array) -> Indices:
    """For each row, the positions that are `present`, by falling strength and followed by `NONE`."""
    order = np.argsort(np.where(present, -strengths, np.inf), axis=1, kind="stable")[:, : present.sum(axis=1).max()]
    return np.where(np.take_along_axis(present, order, axis=1), order, NONE)


def groups(labels: Indices) -> Iterator[tuple[int, Indices]]:
    """Each value among the whole numbers `labels`, with the positions that hold it."""
    for label in np.flatnonzero(np.bincount(labels)):
        yield int(label), np.flatnonzero(labels == label)


def pieces(members: Indices, numbers_each: int) -> Iterator[Indices]:
    """`members` in pieces, so that memory stays bounded where each needs so many numbers."""
    step = max(1, _PIECE // max(1, numbers_each))
    return (members[start : start + step] for start in range(0, len(members), step))
