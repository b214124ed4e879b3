"""Four views of a record. Each shows a kind of link that the others can miss, or resists a fault that fools them."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import scipy

from bench import Array

from ...stretches import Stretches
from ..correlations import lagged_correlations, with_full_past
from ..record import Record
from .selection import MAX_ROWS, Selection

VIEWS = 4
# It acts like noise 70 dB below each channel, so that noiseless channels need no care of their own.
_RIDGE = 1e-7
_SHORT_LAG, _MAX_BLOCK = 6, 16


class View:
    """A record whose first k channels stand for the user's, with their regressions on their own past.

    step: how many of the user's samples make one row.
    """

    def __init__(self, record: Record, k: int, step: int = 1) -> None:
        self.record, self.k, self.step = record, k, step
        self.correlations = lagged_correlations(record.series, record.stretches, record.lag, _RIDGE)
        self.usable, self.left = record.stretches.trimmed(record.lag)
        self.alone = Selection(self.correlations, k).on_own_past()

    def errors(self, selection: Selection) -> Array:
        """The standardised residuals of `selection`, in the rows that have a full past."""
        return standardised_columns(selection.errors(self.record.series)[self.usable])

    def reversed(self) -> Selection:
        """The regressions on each channel's own past, with time turned round."""
        order = np.arange(len(self.correlations.matrix)).reshape(-1, self.correlations.channels)[::-1].ravel()
        mirror = replace(self.correlations, matrix=self.correlations.matrix[np.ix_(order, order)])
        return Selection(mirror, self.k).on_own_past()

    @cached_property
    def innovations(self) -> Record:
        """The normal scores of what each channel's own past does not predict, transforms included."""
        channels = self.correlations.channels
        alone = self.alone if channels == self.k else Selection(self.correlations, channels).on_own_past()
        return Record(_normal_scores(self.errors(alone)), self.left, self.record.lag)

    @cached_property
    def cross_correlations(self) -> Array:
        """By lag, cause and effect: the innovations' squared cross-correlation, in units of its variance by chance.

        That variance is measured, and not assumed. It grows where the two series' innovations are large at
        the same times, and by Bartlett's formula where they keep some power at the same frequencies.
        """
        values, stretches, depth, k = self.innovations.series, self.left, self.record.lag, self.k
        (n, channels), rows, squares = values.shape, stretches.trimmed(depth)[1].n, values * values
        powers = np.abs(scipy.fft.rfft(values, scipy.fft.next_fast_len(n, real=True), axis=0)) ** 2 / n
        bartlett = np.maximum(1, powers.T @ powers[:, :k] / len(powers))
        scores, effects = np.empty((depth + 1, channels, k)), with_full_past(values[:, :k], stretches, depth)
        effect_squares = effects * effects
        for lag in range(depth + 1):
            earlier = slice(depth - lag, n - lag)
            products, variances = values[earlier].T @ effects, squares[earlier].T @ effect_squares
            scores[lag] = products**2 / np.maximum(variances, rows) / bartlett
        return np.asarray(min(1, MAX_ROWS / rows) * scores.reshape(depth + 1, -1, k, k).max(axis=1))


def views_of(record: Record) -> Iterator[tuple[str, View]]:
    """The `VIEWS` views with their names, each made when it is asked for."""
    series, k = record.series, record.series.shape[1]
    short = replace(record, lag=min(record.lag, _SHORT_LAG))
    yield "plain", (plain := View(record, k))
    # The distance from the median carries the links that a straight line misses.
    sizes = standardised_columns(np.abs(series - np.median(series, axis=0)))
    yield "nonlinear", View(replace(short, series=np.vstack([series.T, sizes.T]).T), k)
    yield "slow", _block_means(short)
    yield "innovations", View(replace(plain.innovations, lag=min(record.lag, 2 * _SHORT_LAG)), k)


def standardised_columns(series: Array) -> Array:
    """Columns of about unit size, brought to mean 0 and variance 1. One that holds only rounding error becomes 0."""
    centred = series - series.mean(axis=0)
    deviations = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(series))
    centred /= np.where(deviations > 1e-9, deviations, np.inf)
    return np.asarray(centred)


def _normal_scores(series: Array) -> Array:
    """Each channel's ranks as quantiles of a Gaussian. Values that differ only by rounding share a rank."""
    n, scores = len(series), np.empty(series.shape, order="F")
    quantiles = scipy.special.ndtri(np.arange(1, 2 * n) / (2 * n))
    for score, channel in zip(scores.T, series.T, strict=True):
        order = channel.argsort()
        bounds = np.flatnonzero(np.diff(channel[order], prepend=-np.inf, append=np.inf) > 1e-7)
        score[order] = np.repeat(quantiles[bounds[:-1] + bounds[1:] - 1], np.diff(bounds))
    return standardised_columns(scores)


def _block_means(record: Record) -> View:
    """A slow response hides under fast noise, and a long delay lies past the longest lag. Both show in block means."""
    stretches = record.stretches
    block = int(np.clip(min(math.sqrt(stretches.n) / 6, stretches.typical / (4 * _SHORT_LAG)), 1, _MAX_BLOCK))
    means = record.series.T[:, stretches.frames(block, block)[:, None] + np.arange(block)].mean(axis=2).T
    blocks = Stretches(stretches.lengths[stretches.lengths >= block] // block)
    return View(Record(standardised_columns(means), blocks, record.lag), means.shape[1], block)
