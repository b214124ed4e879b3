"""Cues from time order, and from the distribution of each series' surprises."""

import math

import numpy as np
import scipy

from bench import Array

from ..common import standardised
from ..granger import SAMPLES_PER_LAG, FTest, both_tests
from ..innovations import SHORTEST, Dependence, dependence
from ..lagged import LaggedPair, lagged_products
from ..whitening import SEARCHED, repetition, whitened
from .evidence import Evidence, soft

_MOST_LAG = 24
# All but no ridge: it only keeps noiseless data on the fast route.
_FAINT = 1e-9


def time_order(x: Array, y: Array, evidence: Evidence) -> int:
    """Enter who leads, on two time scales, linearly and not. Returns the lag of the strongest dependence."""
    _innovations(dependence(*whitened(x, y)), "", evidence)
    surprises = whitened(x, y, _FAINT)
    found = dependence(*surprises)
    _innovations(found, "_white", evidence)
    delay = _profile(found, evidence)
    _granger(x, y, evidence)
    _slowly(x, y, evidence)
    _nonlinear(*surprises, evidence)
    _shocks(*surprises, delay, evidence)
    return delay


def _innovations(found: Dependence, suffix: str, evidence: Evidence) -> None:
    evidence.compare(f"order_energy{suffix}", math.log(found.ahead.energy + 0.1), math.log(found.behind.energy + 0.1))
    evidence.compare(f"order_sure{suffix}", soft(-found.ahead.log_p), soft(-found.behind.log_p))
    evidence.context[f"instant{suffix}"] = soft(-found.instant)
    evidence.links[f"innovations{suffix}"] = found.log_p


def _profile(found: Dependence, evidence: Evidence) -> int:
    """The shape of the cross-correlation. A response sets in sharply and dies away, wherever the clock puts it."""
    scores, reach = found.scores, len(found.scores) // 2
    centre, ahead, behind = scores[reach], scores[reach + 1 :], scores[reach - 1 :: -1]
    evidence.compare("order_next", soft(abs(ahead[0])), soft(abs(behind[0])))
    evidence.compare("order_echo", *(soft(side[:2].sum() * math.tanh(centre / 3)) for side in (ahead, behind)))
    evidence.compare("order_sum", *(soft(abs(side[:16].sum()) / 4) for side in (ahead, behind)))
    lags = np.arange(-reach, reach + 1)
    excess = np.maximum(scores * scores - 2 * np.log(8 + np.abs(lags)), 0) + 1e-9 * (lags == 0)
    peak = int(np.argmax(excess)) - reach
    # Chance peaks far from the response would decide its moments.
    share = excess * np.exp(-np.abs(lags - peak) / 64)
    share /= share.sum()
    offsets = lags - share @ lags
    width = math.sqrt(share @ offsets**2 + 0.1)
    skew = float(share @ np.tanh(offsets / width))
    evidence.cues["order_peak"] = soft(peak)
    evidence.cues["response_decay"] = -soft(10 * skew)
    evidence.context |= {"width": math.log(width), "peak": soft(abs(peak)), "strength": soft(float(excess.sum()))}
    return peak


def _pasts(x: Array, y: Array) -> LaggedPair:
    return LaggedPair((x, y), min(_MOST_LAG, len(x) // SAMPLES_PER_LAG), _FAINT)


def _granger(x: Array, y: Array, evidence: Evidence) -> None:
    n = len(x)
    pair = _pasts(x, y)
    for name, lag in (("granger", None), ("granger_short", 1), ("granger_long", pair.most)):
        forward, backward, order = both_tests(pair, lag)
        evidence.compare(f"order_{name}", _surprise(forward), _surprise(backward))
        if lag is None:
            evidence.test("granger", _beyond_seasons(x, y, (forward, backward), order, "", evidence)[0])
            ahead, behind, _ = both_tests(pair.reversed(), order)
            evidence.compare(
                "order_reversed",
                soft(n * (forward.gain - ahead.gain) / 10),
                soft(n * (backward.gain - behind.gain) / 10),
            )
            evidence.context["order"] = math.log(order)
    # What is left of each series given both pasts, and given the other's present too.
    factor = pair.factor(pair.most)[-2:, -2:] ** 2 / n
    left = factor.sum(axis=0)
    evidence.compare("spectrum_predictable", -math.log(left[1]), -math.log(left[0]))
    evidence.context["exact"] = soft(math.log(left[1] / factor[1, 1]))


def _beyond_seasons(
    x: Array, y: Array, tests: tuple[FTest, FTest], order: int, suffix: str, evidence: Evidence
) -> tuple[float, bool]:
    """Enter Granger's tests, discounted by what they still find with the series whole seasons apart.

    Two series with one season help to predict each other, linked or not. The distance is the long lag at
    which they best repeat themselves. Without a season nothing is found there, and little is discounted.
    Returns the p-value of a link, and whether the series were long enough to be checked for a season.
    """
    n, repeats, chance = len(x), repetition(x[:SEARCHED], y[:SEARCHED]), [1.0, 1.0]
    nearest = max(len(repeats) // 4, 2 * order)
    if checked := n >= 64 and nearest < len(repeats):
        gap = nearest + int(np.argmax(repeats[nearest:]))
        # Each direction is tested with its target moved back, so that no real lead can survive the gap.
        for side, (cause, effect) in enumerate([(x, y), (y, x)]):
            apart = LaggedPair((standardised(cause[gap:]), standardised(effect[:-gap])), order, _FAINT)
            chance[side] = 1 + max(both_tests(apart, order)[0].statistic - 1, 0) * n / (n - gap)
    beyond = [test.statistic / level for test, level in zip(tests, chance, strict=True)]
    evidence.compare(f"order_granger_unseasonal{suffix}", *(math.log(statistic + 0.5) for statistic in beyond))
    evidence.context[f"seasonal{suffix}"] = soft(5 * float(repeats[len(repeats) // 4 :].max() / (repeats[0] + 1e-300)))
    # Two directions, and as much again for the order that was chosen on the same data.
    return 4 * float(scipy.special.fdtrc(order, n - 3 * order - 1, max(beyond))), checked


def _surprise(test: FTest) -> float:
    return math.log(test.statistic + 0.5)


def _slowly(x: Array, y: Array, evidence: Evidence) -> None:
    """A slow response hides under fast noise, and shows in block means."""
    block = max(4, round(math.sqrt(len(x)) / 6))
    means = [standardised(series[: len(series) // block * block].reshape(-1, block).mean(axis=1)) for series in (x, y)]
    if len(means[0]) < SHORTEST:
        means = [x, y]
    _innovations(dependence(*whitened(means[0], means[1])), "_slow", evidence)
    pair = _pasts(means[0], means[1])
    evidence.compare("order_granger_slow", *map(_surprise, both_tests(pair, 2)[:2]))
    forward, backward, order = both_tests(pair)
    p_value, checked = _beyond_seasons(means[0], means[1], (forward, backward), order, "_slow", evidence)
    # Block means bring a season out, so they prove nothing where they are too few to be checked for one.
    evidence.test("granger_slow", p_value if checked else 1)


def _nonlinear(x: Array, y: Array, evidence: Evidence) -> None:
    """Dependence on the size of a surprise, which correlation does not see."""
    n, reach = len(x), min(12, len(x) // 4)
    signs, sizes = (
        [standardised(np.tanh(each)) for each in (x, y)],
        [standardised(np.minimum(np.abs(each), 3)) for each in (x, y)],
    )
    scores = {}
    for name, first, second in (("size", sizes, sizes), ("square", sizes, signs), ("spread", signs, sizes)):
        scores[name] = [lagged_products(second[1 - side], first[side], reach) ** 2 / n for side in (0, 1)]
        evidence.compare(f"nonlinear_{name}", *(math.log(each[1:].mean() + 0.3) for each in scores[name]))
    evidence.compare("nonlinear_instant", *(soft(each[0]) for each in scores["square"]))
    # Slow swings in variance, or a shared season, raise every lag alike. A link raises one side more.
    ahead, behind = (scores["square"][side].mean() + scores["size"][side][1:].mean() for side in (0, 1))
    ratio = max(ahead, behind) / max(min(ahead, behind), 2)
    evidence.test("nonlinear", 2 * scipy.special.fdtrc(reach, 4 * reach, ratio))


def _shocks(x: Array, y: Array, delay: int, evidence: Evidence) -> None:
    """Mixing makes surprises more Gaussian, and only in the true direction is the rest independent of them."""
    squares = x * x, y * y
    evidence.compare("shocks_tails", *(math.log(each @ each / len(x) + 0.1) for each in squares))
    evidence.compare("shocks_peaked", *(-10 * math.log(np.abs(each).mean() / 0.8 + 0.01) for each in (x, y)))
    evidence.compare(
        "shocks_skew",
        *(soft(3 * abs(float(square @ each)) / len(x)) for square, each in zip(squares, (x, y), strict=True)),
    )
    x, y = (x[: len(x) - delay], y[delay:]) if delay >= 0 else (x[-delay:], y[:delay])
    x, y = standardised(x), standardised(y)
    n, correlation = len(x), float(x @ y) / len(x)
    soft_x, soft_y = np.tanh(x), np.tanh(y)
    # Hyvärinen and Smith's measure, in rough standard errors.
    evidence.cues["shocks_lingam"] = soft(
        correlation * float(x @ soft_y - soft_x @ y) / math.sqrt(n * (1.001 - correlation**2)) * 5
    )
    tangles = []
    for cause, squashed, effect in ((x, soft_x, y), (y, soft_y, x)):
        rest = np.tanh(standardised(effect - correlation * cause))
        sizes = standardised(np.abs(squashed)), standardised(np.abs(rest))
        products = (sizes[0] @ sizes[1], sizes[0] @ standardised(rest), standardised(squashed) @ sizes[1])
        tangles.append(-math.log(1 + sum(product**2 for product in products) / n / 3))
    evidence.compare("shocks_independent", *tangles)
    evidence.context["correlation"] = soft(correlation**2 / (1.001 - correlation**2))
