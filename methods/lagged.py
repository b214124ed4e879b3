"""Regressions on the past of two series, all from one small triangular factor."""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Self

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from bench import Array

from .stretches import Stretches

# Residual sums are floored at this share of the total: below it lies rounding error.
FLOOR = 1e-20
# The Gram matrix loses this many digits at most. Beyond that, the data itself is factorised.
_SMALLEST_PIVOT = 1e-6
# A column is a combination of the others if less than this share of its norm is left.
_DEPENDENT = 1e-10
_BLOCK = 4096


def lagged_products(a: Array, b: Array, lags: int) -> Array:
    """Σₜ a[t] b[t − k], for k from 0 to `lags`.

    With the series cut into rows, these are diagonal sums of two small matrix products, which run
    several times as fast as a dot product for each lag or an FFT.
    """
    width = 16 if lags <= 16 else 32 if lags <= 128 else 64
    rows, reach = len(a) // width, -(-lags // width)
    if rows < 4 * reach + 32:
        return np.correlate(np.concatenate([a, np.zeros(lags)]), b)
    first, second = a[: rows * width].reshape(rows, width), b[: rows * width].reshape(rows, width)
    # Row i holds Σ b[width·r + i] a[width·r + j] for each j, so lag k lies on the diagonal j = i + k.
    products = np.concatenate([second[: rows - step].T @ first[step:] for step in range(reach + 1)], axis=1)
    size = products.itemsize
    skewed = np.ndarray((width, lags + 1), float, products, strides=(products.strides[0] + size, size))
    sums: Array = np.add.reduce(skewed)
    if rest := len(a) - rows * width:
        sums += np.correlate(b[-rest - lags :], a[-rest:])[::-1]
    return sums


class Lagged:
    """Series of mean zero, ready for regressions with an intercept on up to `max_lag` lags of them all.

    A `ridge` acts like white noise of that variance on each series. A regression uses the rows whose lags all
    lie within one of the `stretches`.
    """

    def __init__(
        self, series: Sequence[Array], max_lag: int, ridge: float = 0.0, stretches: Stretches | None = None
    ) -> None:
        self.series, self.n, self.max_lag, self.ridge = series, len(series[0]), max_lag, ridge
        self.stretches = stretches or Stretches.of(self.n)
        spaced = [self.stretches.spaced(each, max_lag) for each in series]
        ahead = np.array([[lagged_products(a, b, max_lag) for b in spaced] for a in spaced])
        # By lag, from -max_lag to max_lag, then by the two series.
        self._products = np.concatenate([ahead.transpose(2, 1, 0)[:0:-1], ahead.transpose(2, 0, 1)])

    def rows(self, lag: int) -> int:
        """How many rows a regression on `lag` lags has."""
        return self.n - lag if self.stretches.whole else int(np.maximum(self.stretches.lengths - lag, 0).sum())

    def gram(self, lag: int) -> Array:
        """X'X, where X has the centred columns x₁, y₁, …, x_lag, y_lag, x₀, y₀, and xₖ is x[t − k]."""
        lags, count = _column_lags(lag), len(self.series)
        gram: Array = (
            self._products[self.max_lag + lags - lags[:, None]].transpose(0, 2, 1, 3).reshape(count * (lag + 1), -1)
        )
        # The products ran over stretches padded with zeros, so take out the rows that reach past either end of one.
        sums = np.zeros(len(gram))
        for edges in self._edges(lag):
            gram -= edges.T @ edges
            sums += np.add.reduce(edges)
        # Each whole series sums to zero, so what the edges hold is what the regression's rows lack.
        gram -= np.outer(sums, sums / self.rows(lag))
        gram.flat[:: len(gram) + 1] += self.ridge * self.n
        return gram

    def _edges(self, lag: int) -> Iterator[Array]:
        """The rows of X at the first `lag` times of each stretch and the `lag` times after it, a block at a time."""
        steps, step = np.arange(lag), max(1, _BLOCK // lag)
        times = np.concatenate([steps + 3 * lag, steps + lag])[:, None] - _column_lags(lag)
        for first in range(0, len(self.stretches.lengths), step):
            starts, lengths = (
                each[first : first + step, None] for each in (self.stretches.starts, self.stretches.lengths)
            )
            # For each stretch: its last samples, zeros, and its first samples.
            padded = np.zeros((len(starts), 4 * lag, len(self.series)))
            for column, series in enumerate(self.series):
                padded[:, :lag, column] = series.take(starts + lengths - lag + steps, mode="clip") * (
                    steps >= lag - lengths
                )
                padded[:, -lag:, column] = series.take(starts + steps, mode="clip") * (steps < lengths)
            edges = padded.take(times, axis=1)
            # In a stretch shorter than the lag, the first times run on into those after it, which must count once.
            edges[:, :lag][steps >= lengths] = 0
            yield edges.reshape(2 * lag * len(starts), -1)

    def reversed(self) -> Self:
        """The same series with time turned round, at no further cost."""
        mirror = copy(self)
        mirror.series, mirror._products = [series[::-1] for series in self.series], self._products[::-1]
        mirror.stretches = Stretches(self.stretches.lengths[::-1])
        return mirror


class LaggedPair(Lagged):
    """Two standardised series, and the regressions of Granger's test."""

    def factor(self, lag: int) -> Array:
        """The triangular R with R'R = `gram`."""
        factor, failed = scipy.linalg.lapack.dpotrf(self.gram(lag))
        if failed or (not self.ridge and factor.diagonal().min() ** 2 < _SMALLEST_PIVOT * self.n):
            return self._factor_of_data(lag)
        return np.asarray(factor)

    def _factor_of_data(self, lag: int) -> Array:
        lags, size = _column_lags(lag), 2 * lag + 3
        windows = [sliding_window_view(series, lag + 1) for series in self.series]
        factor = np.zeros((size, size), order="F")
        rows = self.stretches.frames(lag + 1, 1)
        for start in range(0, len(rows), _BLOCK):
            block = np.ones((min(_BLOCK, len(rows) - start), size), order="F")
            for offset, window in enumerate(windows, 1):
                block[:, offset::2] = window[rows[start : start + _BLOCK]].T[lag - lags].T
            factor = scipy.linalg.lapack.dtpqrt(0, min(8, size), factor, block, overwrite_b=True)[0]
        return factor[1:, 1:]

    def best_order(self) -> int:
        """The order of the vector autoregression with the least AIC, all orders being fitted to the same rows.

        Orders at which the regressors are linearly dependent, as on noiseless data, are not considered.
        """
        factor, rows = self.factor(self.max_lag), self.rows(self.max_lag)
        dependent = np.flatnonzero(np.abs(factor.diagonal()[:-2]) < _DEPENDENT * np.sqrt(self.n))
        orders = np.arange(1, max(1, dependent[0] // 2 if len(dependent) else self.max_lag) + 1)
        x, y = factor[::-1, -2], factor[::-1, -1]
        xx, yy, xy = np.cumsum([x * x, y * y, x * y], axis=1)[:, ::-1][:, 2 * orders]
        xx, yy = np.maximum(xx, FLOOR * self.n), np.maximum(yy, FLOOR * self.n)
        criterion = np.log(np.maximum(xx * yy - xy * xy, 1e-12 * xx * yy)) + 8 * orders / rows
        return int(orders[np.argmin(criterion)])

    def residual_sums(self, lag: int) -> tuple[tuple[float, float, int], tuple[float, float, int]]:
        """For x→y, then y→x: the target's residual sum on its own past, on both pasts, and the latter's freedom."""
        factor = self.factor(lag)
        regular = np.abs(factor.diagonal()[:-2]).min() >= _DEPENDENT * np.sqrt(self.n)
        if regular:
            full, rank = np.add.reduce(factor[-2:, -2:] ** 2), 2 * lag
        else:
            full, rank = _least_squares(factor[:, :-2], factor[:, -2:])
        sums = []
        for target in (1, 0):
            own = factor[:, target::2]
            if regular:
                restricted = scipy.linalg.lapack.dgeqrf(own)[0][lag, lag] ** 2
            else:
                restricted = _least_squares(own[:, :-1], own[:, -1:])[0][0]
            sums.append((float(restricted), float(full[target]), self.rows(lag) - rank - 1))
        return sums[0], sums[1]


def _column_lags(lag: int) -> np.ndarray:
    return np.arange(1, lag + 2) % (lag + 1)


def _least_squares(regressors: Array, targets: Array) -> tuple[Array, int]:
    """Residual sums and rank, by a rank-revealing route."""
    solution, _, rank, _ = np.linalg.lstsq(regressors, targets, rcond=_DEPENDENT / 100)
    return np.add.reduce((targets - regressors @ solution) ** 2), int(rank)
