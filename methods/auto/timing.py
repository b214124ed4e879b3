"""Cues from time order: who leads, on two time scales."""

import math

import numpy as np

from bench import Array

from ..common import standardised
from ..dependence import Dependence, dependence
from ..granger import SAMPLES_PER_LAG, FTest, both_tests
from ..lagged import LaggedPair
from ..link import SHORTEST, Link
from ..stretches import Stretches
from ..whitening import FAINT_RIDGE, whitened
from .cues import Cues, soft

_MAX_LAG = 24
_BANDS = (1, 2), (2, 4), (4, 9), (25, 73)
# A cause's memory shows after the peak alone, and a hidden driver's on both sides. These weights sum it, at unit norm.
_FADING = 0.7 ** np.arange(8) * math.sqrt(1 - 0.7**2)


def time_order(link: Link, cues: Cues) -> int:
    """Enter the cues. Returns the lag of the strongest dependence."""
    for suffix, found in (("", link.damped), ("_white", link.white)):
        _innovations(found, suffix, cues)
        _by_lag(found.scores, suffix, cues)
    _granger(link.x, link.y, link.stretches, cues)
    _slowly(link, cues)
    return _profile(link.white.scores, len(link.x), cues)


def peak_lag(scores: Array) -> int:
    """The lag of the most outstanding score. A longer lag must stand out more, since there are more of them."""
    return int(np.argmax(excess_of(scores))) - len(scores) // 2


def excess_of(scores: Array) -> Array:
    """How far each squared score lies beyond what chance gives among so many lags."""
    lags = np.abs(np.arange(len(scores)) - len(scores) // 2)
    return np.asarray(np.maximum(scores * scores - 2 * np.log(8 + lags), 0) + 1e-9 * (lags == 0))


def _innovations(found: Dependence, suffix: str, cues: Cues) -> None:
    cues.compare(f"order_energy{suffix}", math.log(found.ahead.energy + 0.1), math.log(found.behind.energy + 0.1))
    cues.compare(f"order_sure{suffix}", soft(-found.ahead.log_p), soft(-found.behind.log_p))


def _by_lag(scores: Array, suffix: str, cues: Cues) -> None:
    """The dependence in bands of lags, and whether that at the first lag has the sign of the strongest."""
    reach = len(scores) // 2
    highest, padded = scores[reach + peak_lag(scores)], np.pad(scores, _BANDS[-1][1])

    def one_way(step: int) -> dict[str, float]:
        side = padded[_BANDS[-1][1] + reach :: step]
        energies = {f"order_lags_{low}{suffix}": math.log(np.mean(side[low:high] ** 2) + 0.7) for low, high in _BANDS}
        return energies | {f"order_next{suffix}": soft(4 * np.sign(highest) * side[1] / (abs(highest) + 1))}

    cues.compare_all(one_way(1), one_way(-1))
    cues.context[f"order_lag_0{suffix}"] = math.log(scores[reach] ** 2 + 0.7)


def _profile(scores: Array, n: int, cues: Cues) -> int:
    """The shape of the cross-correlation. A response sets in sharply and dies away, wherever the clock puts it."""
    reach, excess, peak = len(scores) // 2, excess_of(scores), peak_lag(scores)
    # Turned so that the peak points up.
    padded, top = np.pad(scores, 16) * np.sign(scores[reach + peak]), abs(scores[reach + peak]) + 1

    def one_way(step: int) -> dict[str, float]:
        side, after = (padded[16 + reach + start + step :: step] for start in (0, peak))
        return {
            "order_sum": soft(abs(side[:16].sum()) / 4),
            "order_fading": soft(side[:8] @ _FADING / 2),
            "response_next": soft(after[0] / 2),
            "response_fading": soft(after[:8] @ _FADING / 2),
            "response_soon": soft(5 * after[1:4].sum() / top),
            "response_tail": math.log(np.mean(after[:6] ** 2) + 0.5),
        }

    cues.compare_all(one_way(1), one_way(-1))
    lags = np.arange(-reach, reach + 1)
    # Chance peaks far from the response would decide its moments.
    share = excess * np.exp(-np.abs(lags - peak) / 64)
    share /= share.sum()
    offsets = lags - share @ lags
    width = math.sqrt(share @ offsets**2 + 0.1)
    cues.signed |= {"order_peak": soft(peak), "response_decay": -soft(10 * float(share @ np.tanh(offsets / width)))}
    cues.context |= {"response_height": math.log(top / math.sqrt(n)), "order_peak": soft(abs(peak))}
    return peak


def _pasts(x: Array, y: Array, stretches: Stretches) -> LaggedPair:
    return LaggedPair((x, y), min(_MAX_LAG, stretches.max_lag(SAMPLES_PER_LAG)), FAINT_RIDGE, stretches)


def _granger(x: Array, y: Array, stretches: Stretches, cues: Cues) -> None:
    pair = _pasts(x, y, stretches)
    order = pair.best_order()
    for name, lag in (("_short", 1), ("_long", pair.max_lag), ("", order)):
        tests = both_tests(pair, lag)[:2]
        cues.compare(f"order_granger{name}", *map(_significance, tests))
    cues.compare("order_gain", *(math.log(max(test.gain - order / len(x), 0) + 1e-3) for test in tests))
    mirrored = both_tests(pair.reversed(), order)[:2]
    cues.compare(
        "order_reversed", *(soft(len(x) * (a.gain - b.gain) / 10) for a, b in zip(tests, mirrored, strict=True))
    )
    # What is left of y given both pasts, without and with the present of x.
    left = pair.factor(pair.max_lag)[-2:, -1] ** 2
    cues.context["order_same_sample"] = math.log(math.log(left.sum() / left[1]) + 1e-3)


def _significance(test: FTest) -> float:
    return math.log(test.statistic + 0.5)


def _slowly(link: Link, cues: Cues) -> None:
    """A slow response hides under fast noise, and shows in block means."""
    x, y, stretches = link.x, link.y, link.stretches
    block = min(max(4, round(math.sqrt(len(x)) / 6)), stretches.typical // SHORTEST)
    if block > 1:
        x, y, stretches = stretches.block_means(x, y, block)
        x, y = standardised(x), standardised(y)
    _innovations(dependence(*whitened(x, y, stretches)), "_slow", cues)
    pair = _pasts(x, y, stretches)
    cues.compare("order_granger_slow", *map(_significance, both_tests(pair, min(3, pair.max_lag))[:2]))
