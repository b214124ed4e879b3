"""Regressions on the past of two series, all from one small triangular factor."""

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from bench import Array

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


class LaggedPair:
    """Two standardised series, ready for regressions with an intercept on up to `most` lags of both."""

    def __init__(self, x: Array, y: Array, most: int) -> None:
        self.series, self.n, self.most = (x, y), len(x), most
        ahead = np.array([[lagged_products(a, b, most) for b in self.series] for a in self.series])
        # By lag, from -most to most, then by the two series.
        self._products = np.concatenate([ahead.transpose(2, 1, 0)[:0:-1], ahead.transpose(2, 0, 1)])

    def factor(self, lag: int) -> Array:
        """R with R'R = X'X, where X has the centred columns x₁, y₁, …, x_lag, y_lag, x₀, y₀ (xₖ is x[t − k])."""
        lags = np.r_[1 : lag + 1, 0]
        gram = self._products[self.most + lags - lags[:, None]].transpose(0, 2, 1, 3).reshape(2 * lag + 2, -1)
        # The products ran over series padded with zeros, so take out the rows that reach past either end.
        padded = np.zeros((2, 4 * lag))
        for row, series in zip(padded, self.series, strict=True):
            row[:lag], row[-lag:] = series[-lag:], series[:lag]
        times = np.r_[lag : 2 * lag, 3 * lag : 4 * lag]
        edges = padded.T[times[:, None] - lags].reshape(2 * lag, -1)
        # Each whole series sums to zero, so what the edges hold is what the regression's rows lack.
        sums = np.add.reduce(edges)
        gram -= edges.T @ edges + np.outer(sums, sums / (self.n - lag))
        factor, failed = scipy.linalg.lapack.dpotrf(gram)
        if failed or factor.diagonal().min() ** 2 < _SMALLEST_PIVOT * self.n:
            return self._factor_of_data(lags)
        return np.asarray(factor)

    def _factor_of_data(self, lags: np.ndarray) -> Array:
        lag, size = len(lags) - 1, 2 * len(lags) + 1
        windows = [sliding_window_view(series, lag + 1) for series in self.series]
        factor = np.zeros((size, size), order="F")
        for start in range(0, self.n - lag, _BLOCK):
            block = np.ones((min(_BLOCK, self.n - lag - start), size), order="F")
            for offset, window in enumerate(windows, 1):
                block[:, offset::2] = window[start : start + _BLOCK].T[lag - lags].T
            factor = scipy.linalg.lapack.dtpqrt(0, min(8, size), factor, block, overwrite_b=True)[0]
        return factor[1:, 1:]

    def best_order(self) -> int:
        """The order of the vector autoregression with the least AIC, all orders being fitted to the same rows.

        Orders at which the regressors are linearly dependent, as on noiseless data, are not considered.
        """
        factor, rows = self.factor(self.most), self.n - self.most
        dependent = np.flatnonzero(np.abs(factor.diagonal()[:-2]) < _DEPENDENT * np.sqrt(self.n))
        orders = np.arange(1, max(1, dependent[0] // 2 if len(dependent) else self.most) + 1)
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
            sums.append((float(restricted), float(full[target]), self.n - lag - rank - 1))
        return sums[0], sums[1]


def _least_squares(regressors: Array, targets: Array) -> tuple[Array, int]:
    """Residual sums and rank, by a rank-revealing route."""
    solution, _, rank, _ = np.linalg.lstsq(regressors, targets, rcond=_DEPENDENT / 100)
    return np.add.reduce((targets - regressors @ solution) ** 2), int(rank)
