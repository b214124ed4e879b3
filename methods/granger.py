"""Granger's test (1969): does the past of one series improve the prediction of the other?"""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
import scipy

from bench import Array, Between, Verdict

from .common import SIGNIFICANCE, impartially, refusal
from .lagged import FLOOR, LaggedPair
from .link import if_linked
from .stretches import Indices, Stretches

Lag = Annotated[int, Between(1, 1000)]
DEFAULT_MAX_LAG = 30
# The automatic order leaves at least this many samples for each lag.
SAMPLES_PER_LAG = 6
_ILL_CONDITIONED = 1e7


@dataclass(frozen=True)
class FTest:
    """One direction's test. `gain` is the log ratio of the restricted to the full residual sum."""

    statistic: float
    gain: float
    p_value: float

    @classmethod
    def of(cls, restricted: float, full: float, freedom: float, lag: int, n: int) -> "FTest":
        """From the residual sums of a standardised target. A perfect fit is the strongest evidence."""
        full = max(full, FLOOR * n)
        restricted = max(restricted, full)
        statistic = (restricted - full) / full * freedom / lag
        return cls(statistic, math.log(restricted / full), float(scipy.special.fdtrc(lag, freedom, statistic)))


def granger(x: Array, y: Array, lag: Lag | None = None, max_lag: Lag = DEFAULT_MAX_LAG) -> Verdict:
    """Granger's F-test in both directions, by statsmodels: the baseline as people run it.

    forward and backward are the F statistics. The confidence is the difference of the two log ratios
    of restricted to full residual sum. The p-value is the winning direction's, doubled for the two
    tests, and the verdict is decided where it is under 0.05.

    lag: the order. By default the one with the least AIC, chosen once for both directions.
    max_lag: the highest order considered, or a sixth of the length if that is less.
    """
    whole = Stretches.of(len(x))

    def method(x: Array, y: Array) -> Verdict:
        order = lag or _lagged(x, y, None, max_lag, whole).best_order()
        return _verdict(_statsmodels_test(x, y, order), _statsmodels_test(y, x, order), order)

    return _guarded(method, x, y, lag, whole)


def granger_fast(
    x: Array, y: Array, lag: Lag | None = None, max_lag: Lag = DEFAULT_MAX_LAG, breaks: Indices | None = None
) -> Verdict:
    """The numbers of granger, from one factorisation that serves every order and both directions.

    The parameters are those of granger. A record with breaks is used whole, and no lag crosses a break.
    """
    stretches = Stretches.of(len(x), breaks)
    return _guarded(
        lambda x, y: _verdict(*both_tests(_lagged(x, y, lag, max_lag, stretches), lag)), x, y, lag, stretches
    )


def granger_reversed(
    x: Array, y: Array, lag: Lag | None = None, max_lag: Lag = DEFAULT_MAX_LAG, breaks: Indices | None = None
) -> Verdict:
    """Time-reversed Granger: a true lead turns round when time does, and an effect of noise does not.

    forward is the log ratio of residual sums for x→y, less the same on the reversed series, and the
    confidence is forward − backward. It is decided where the ordinary test is, and agrees, and the series
    are linked. After Haufe and others (2013). The parameters are those of granger.
    """
    stretches = Stretches.of(len(x), breaks)

    def method(x: Array, y: Array) -> Verdict:
        pair = _lagged(x, y, lag, max_lag, stretches)
        ahead, behind, order = both_tests(pair, lag)
        mirror_ahead, mirror_behind, _ = both_tests(pair.reversed(), order)
        forward, backward = ahead.gain - mirror_ahead.gain, behind.gain - mirror_behind.gain
        plain = _verdict(ahead, behind, order)
        verdict = replace(plain, confidence=_beyond_rounding(forward - backward), forward=forward, backward=backward)
        if verdict.confidence * plain.confidence > 0:
            return verdict
        return replace(verdict, decided=False, note="Reversing time does not confirm the lead.")

    return if_linked(_guarded(method, x, y, lag, stretches), x, y, stretches)


def both_tests(pair: LaggedPair, lag: int | None = None) -> tuple[FTest, FTest, int]:
    """The tests of x→y and y→x, and their order: `lag`, or the best one."""
    order = lag or pair.best_order()
    forward, backward = (FTest.of(*sums, order, pair.n) for sums in pair.residual_sums(order))
    return forward, backward, order


def _guarded(
    method: Callable[[Array, Array], Verdict], x: Array, y: Array, lag: int | None, stretches: Stretches
) -> Verdict:
    shortest = 3 * (lag or 1) + 3
    return refusal(x, y, shortest) or stretches.refusal(shortest) or impartially(method, x, y)


def _lagged(x: Array, y: Array, lag: int | None, max_lag: int, stretches: Stretches) -> LaggedPair:
    series = stretches.levelled(x), stretches.levelled(y)
    return LaggedPair(series, lag or min(max_lag, stretches.max_lag(SAMPLES_PER_LAG)), 0.0, stretches)


def _statsmodels_test(cause: Array, effect: Array, lag: int) -> FTest:
    from statsmodels.regression.linear_model import OLS
    from statsmodels.tools.sm_exceptions import InfeasibleTestError
    from statsmodels.tsa.stattools import grangercausalitytests
    from statsmodels.tsa.tsatools import lagmat

    with warnings.catch_warnings():
        # Noiseless data has dependent regressors, which its Wald test, unused here, warns about.
        warnings.simplefilter("ignore")
        try:
            # It tests whether the second column causes the first. A list keeps it to the one order.
            restricted, full, _ = grangercausalitytests(np.column_stack([effect, cause]), [lag])[lag][1]
        except InfeasibleTestError:
            # It refuses a perfect fit. Its own two regressions still give the residual sums.
            own = np.column_stack([np.ones(len(effect) - lag), lagmat(effect, lag, trim="both")])
            both = np.column_stack([own, lagmat(cause, lag, trim="both")])
            restricted, full = (OLS(effect[lag:], regressors).fit() for regressors in (own, both))
        # It solves by pseudo-inverse, whose rounding error can be all of a nearly perfect fit's residual.
        # Regressing that residual again takes the error out, where it would otherwise decide the verdict.
        if full.condition_number > _ILL_CONDITIONED:
            restricted, full = (OLS(fit.resid, fit.model.exog).fit() for fit in (restricted, full))
    return FTest.of(float(restricted.ssr), float(full.ssr), float(full.df_resid), lag, len(effect))


def _verdict(forward: FTest, backward: FTest, lag: int) -> Verdict:
    confidence = _beyond_rounding(forward.gain - backward.gain)
    winner, loser = (forward, backward) if confidence > 0 else (backward, forward)
    p_value = min(1.0, 2 * winner.p_value)
    decided, note = p_value < SIGNIFICANCE, ""
    if not decided:
        note = "Neither series helps significantly to predict the other."
    elif 2 * loser.p_value < SIGNIFICANCE:
        note = "The other direction is significant too, though weaker."
    return Verdict(confidence, forward.statistic, backward.statistic, decided, p_value, note, {"lag": lag})


def _beyond_rounding(difference: float) -> float:
    return difference if abs(difference) > 1e-12 else 0.0
