"""Cues from time order: who leads, on two time scales, linearly and not."""

import math

import numpy as np

from bench import Array

from ..common import standardised
from ..dependence import Dependence, dependence
from ..granger import SAMPLES_PER_LAG, FTest, both_tests
from ..lagged import LaggedPair, lagged_products
from ..link import SHORTEST, Link
from ..stretches import Stretches
from ..whitening import FAINT_RIDGE, whitened
from .cues import Cues, soft

_MAX_LAG = 24


def time_order(link: Link, cues: Cues) -> int:
    """Enter the cues. Returns the lag of the strongest dependence."""
    _innovations(link.damped, "", cues)
    _innovations(link.white, "_white", cues)
    _granger(link.x, link.y, link.stretches, cues)
    _slowly(link, cues)
    _nonlinear(*link.innovations, cues)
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


def _profile(scores: Array, n: int, cues: Cues) -> int:
    """The shape of the cross-correlation. A response sets in sharply and dies away, wherever the clock puts it."""
    reach, excess, peak = len(scores) // 2, excess_of(scores), peak_lag(scores)
    padded, top = np.pad(scores, 16), abs(scores[reach + peak]) + 1

    def one_way(step: int) -> dict[str, float]:
        centre, side = scores[reach], padded[16 + reach + step :: step]
        highest, after = np.sign(scores[reach + peak]), padded[16 + reach + peak + step :: step]
        return {
            "order_next": soft(abs(side[0])),
            "order_echo": soft(side[:2].sum() * math.tanh(centre / 3)),
            "order_sum": soft(abs(side[:16].sum()) / 4),
            "response_next": soft(5 * highest * after[0] / top),
            "response_soon": soft(5 * highest * after[1:4].sum() / top),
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
    cues.context |= {
        "response_width": math.log(width),
        "response_height": math.log(top / math.sqrt(n)),
        "order_peak": soft(abs(peak)),
    }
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
    # What is left of each series given both pasts, and given the other's present too.
    factor = pair.factor(pair.max_lag)[-2:, -2:] ** 2 / len(x)
    left = factor.sum(axis=0)
    cues.compare("spectrum_predictable", -math.log(left[1]), -math.log(left[0]))
    cues.context["order_memory"] = math.log(order)
    cues.context["order_same_sample"] = math.log(math.log(left[1] / factor[1, 1]) + 1e-3)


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


def _nonlinear(x: Array, y: Array, stretches: Stretches, cues: Cues) -> None:
    """Dependence on the size of an innovation, which correlation does not see."""
    n, reach = len(x), min(12, stretches.max_lag(4))
    signs = [stretches.spaced(standardised(np.tanh(each)), reach) for each in (x, y)]
    sizes = [stretches.spaced(standardised(np.minimum(np.abs(each), 3)), reach) for each in (x, y)]
    for name, first, second in (("square", sizes, signs), ("spread", signs, sizes)):
        ahead, behind = (np.mean(lagged_products(second[1 - side], first[side], reach)[1:] ** 2) / n for side in (0, 1))
        cues.signed[f"nonlinear_{name}"] = math.log((ahead + 0.3) / (behind + 0.3))
