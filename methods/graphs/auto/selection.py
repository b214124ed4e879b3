"""Sparse regressions of every channel on lagged columns, by forward selection on their correlation matrix."""

import math
from copy import copy
from functools import cached_property
from typing import Self

import numpy as np

from bench import Array

from ...stretches import Indices
from ..correlations import Correlations, Mask

# At most so many columns of a channel's own past are chosen first, and so many of any channel after them.
MAX_OWN, MAX_FURTHER = 10, 24
# A longer record is judged as if it had this many rows, so that a link needs a certain size and not just a small p.
MAX_ROWS = 20_000
# A column with less of its variance left than this has been chosen already. The ridge keeps all others above it.
_SPENT = 1e-8


class Selection:
    """One regression for each of the first k channels. They grow together, by one column at a time.

    Any further channels are transforms of the first k, in the same order, and count with them.
    """

    def __init__(self, correlations: Correlations, k: int) -> None:
        self.matrix, self.channels, self.k = correlations.matrix, correlations.channels, k
        self.rows = min(correlations.rows, MAX_ROWS)
        self.lags, self.owners = np.arange(len(self.matrix)) // self.channels, np.arange(len(self.matrix)) % k
        self._own = self.owners == np.arange(k)[:, None]
        # By target and step: the chosen column, and the share of the residual that it explained.
        self._chosen, self._explained = np.zeros((k, 0), np.intp), np.zeros((k, 0))
        # By target and step: every column's coordinate in an orthonormal basis of the chosen ones.
        self._basis = np.zeros((k, 0, len(self.matrix)))
        # By target and column: the variance, and the covariance with the target, given the chosen columns.
        self._variances, self._covariances = np.tile(self.matrix.diagonal(), (k, 1)), self.matrix[:k]

    @property
    def residuals(self) -> Array:
        """The share of each channel's variance that is left."""
        return self._variances.diagonal()

    def on_own_past(self) -> Self:
        """The regressions once each channel has chosen from its own past."""
        return self._extended(self._own & (self.lags > 0), MAX_OWN)

    def on_others(self, past: Mask | bool, present: Mask | bool) -> Self:
        """The regressions once j has also chosen from the past, or the present, of each i that [i, j] allows."""
        return self._extended(self._columns(past, present) | (self._own & (self.lags > 0)), MAX_FURTHER)

    def gains(self, present: Mask | bool) -> Array:
        """Entry [i, j] is the log ratio of j's residual sums without and with channel i.

        That counts i's chosen columns and the best of its others, which may lie at lag 0 where `present` says so.
        """
        inverse, weights = self._solution
        owners, lost = self.owners[self._chosen], np.zeros((self.k, self.k))
        together = inverse * (owners[:, :, None] == owners[:, None, :])
        parts = weights * np.linalg.solve(together, weights[:, :, None])[:, :, 0]
        np.add.at(lost, (owners, np.arange(self.k)[:, None]), parts)
        further = self._by_channel(self._shares() * self._columns(True, present)).max(axis=1)
        return np.asarray(np.log1p(np.maximum(lost, 0) / self.residuals) - np.log1p(-further))

    def choices(self, present: Mask) -> tuple[Indices, Indices]:
        """How many columns of i the entry [i, j] of `gains` counts, and the lag of the one that explained most."""
        targets, shares = np.arange(self.k)[:, None], self._shares() * self._columns(True, present)
        chosen = np.zeros(shares.shape, bool)
        shares[targets, self._chosen], chosen[targets, self._chosen] = self._explained, True
        return self._by_channel(chosen).sum(axis=1) + 1, self.lags[self.k * self._by_channel(shares).argmax(axis=1)]

    def errors(self, series: Array) -> Array:
        """What the regressions leave of the first k channels. Rows that lack a full past have no meaning."""
        fits = [self._fitted(series, target, used) for target, used in enumerate(self._explained > 0)]
        return series[:, : self.k] - np.transpose(fits)

    def contribution(self, series: Array, cause: int, effect: int) -> Array:
        """The part of the effect's regression that comes from the columns of one cause."""
        return self._fitted(series, effect, self.owners[self._chosen[effect]] == cause)

    def _fitted(self, series: Array, target: int, steps: Mask) -> Array:
        fitted = np.zeros(len(series))
        for column, weight in zip(self._chosen[target, steps], self._solution[1][target, steps], strict=True):
            lag, channel = divmod(column, self.channels)
            fitted[lag:] += weight * series[: len(series) - lag, channel]
        return fitted

    def _extended(self, allowed: Mask, steps: int) -> Self:
        """Add the best of the `allowed` columns, for as long as that lowers the BIC with a term for the choice."""
        new, targets, start = copy(self), np.arange(self.k), self._chosen.shape[1]
        vars(new).pop("_solution", None)
        least = -np.expm1(-(math.log(self.rows) + np.log1p(allowed.sum(axis=1))) / self.rows)
        stop = start + min(steps, self.rows // 8)
        basis = np.empty((self.k, stop, len(self.matrix)))
        basis[:, :start] = self._basis
        for step in range(start, stop):
            shares = new._shares() * allowed
            best = shares.argmax(axis=1)
            growing = shares[targets, best] > least
            if not growing.any():
                break
            # A regression that has stopped fills its place with its own target, and a basis vector of zeros.
            vector = self.matrix[best] - (basis[targets, None, :step, best] @ basis[:, :step])[:, 0]
            vector *= (growing / np.sqrt(new._variances[targets, best]))[:, None]
            basis[:, step] = vector
            new._chosen = np.column_stack([new._chosen, np.where(growing, best, targets)])
            new._explained = np.column_stack([new._explained, growing * shares[targets, best]])
            new._covariances = new._covariances - vector * vector.diagonal()[:, None]
            new._variances = np.maximum(new._variances - vector * vector, 1e-12)
        new._basis = basis[:, : new._chosen.shape[1]]
        return new

    def _shares(self) -> Array:
        """By target and column, the share of the residual that the column would explain."""
        shares = self._covariances**2 / (self._variances * self.residuals[:, None])
        return np.asarray(np.minimum(shares, 1 - 1e-12) * (self._variances > _SPENT))

    def _columns(self, past: Mask | bool, present: Mask | bool) -> Mask:
        """From masks by cause and effect to a mask by target and column, without the target's own columns."""
        past, present = (np.broadcast_to(mask, (self.k, self.k)).T[:, self.owners] for mask in (past, present))
        return np.where(self._own, False, np.where(self.lags > 0, past, present))

    def _by_channel(self, values: np.ndarray) -> np.ndarray:
        """From an array by target and column to one by cause, the cause's columns, and effect."""
        return values.reshape(self.k, -1, self.k).T

    @cached_property
    def _solution(self) -> tuple[Array, Array]:
        """For each target, the inverse correlation matrix of its chosen columns, and their coefficients."""
        used, chosen = self._explained > 0, self._chosen
        blocks = self.matrix[chosen[:, :, None], chosen[:, None, :]]
        inverse = np.linalg.inv(np.where(used[:, :, None] & used[:, None, :], blocks, np.eye(used.shape[1])))
        covariances = np.take_along_axis(self.matrix[: self.k], chosen, axis=1) * used
        return inverse, (inverse @ covariances[:, :, None])[:, :, 0]
