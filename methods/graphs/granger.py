"""Conditional Granger causality (Granger, 1969; Geweke, 1984): one vector autoregression tests every pair."""

import numpy as np
import scipy

from bench import Array, Graph

from ..common import SIGNIFICANCE
from ..stretches import Indices
from .correlations import lagged_correlations
from .record import Lag, Level, Needs, Record, analysed

_NEEDS = Needs(default_lag=5, depth=1, rows=lambda channels, lag: channels * lag + 4)


def granger_conditional(
    series: Array, lag: Lag | None = None, alpha: Level = SIGNIFICANCE, breaks: Indices | None = None
) -> Graph:
    """Conditional Granger causality: does one channel's past predict another, beyond the past of all the rest?

    The p-values are those of statsmodels' VAR.test_causality. The score is log(R₀ / R₁), where R₀ and R₁
    are the effect's residual sums without and with the cause (Geweke, 1984). The strength is 1 − R₁ / R₀,
    and an edge's lag is that of its most significant coefficient.

    lag: the order of the autoregression. By default it is 5, or less on a short record.
    alpha: an edge is called where its p-value is under this.
    """
    return analysed(lambda record: _f_tests(record, alpha), _NEEDS, series, breaks, lag)


def _f_tests(record: Record, alpha: float) -> Graph:
    """With the past's Cholesky factor L, dropping a channel loses the part of the fit along its columns of L⁻¹."""
    lag, correlations = record.lag, lagged_correlations(record.series, record.stretches, record.lag)
    k, past = correlations.channels, correlations.channels * lag
    factor = np.linalg.cholesky(np.roll(correlations.matrix, -k, axis=(0, 1)))
    fits, residuals = factor[past:, :past].T, (factor[past:, past:] ** 2).sum(axis=1)
    # By channel, row and lag.
    columns = scipy.linalg.lapack.dtrtri(factor[:past, :past], lower=True)[0].reshape(past, lag, k).transpose(2, 0, 1)
    gains = ((np.linalg.qr(columns)[0].mT @ fits) ** 2).sum(axis=1) / residuals
    freedom = correlations.rows - past - 1
    # statsmodels counts the freedom of all k equations in the denominator.
    p_values = scipy.special.fdtrc(lag, k * freedom, gains * freedom / lag)
    significances = np.abs(columns.mT @ fits) / np.linalg.norm(columns, axis=1)[:, :, None]
    return Graph(
        np.log1p(gains),
        edges=p_values < alpha,
        p_value=p_values,
        lag=significances.argmax(axis=1) + 1.0,
        strength=gains / (1 + gains),
        note=correlations.note,
    )
