"""Cues from links that a straight line does not describe."""

import math

import numpy as np
import scipy

from bench import Array

from ..common import standardised
from ..lagged import Lagged, lagged_products
from ..link import Link
from ..stretches import Stretches
from .cues import Cues, soft

_MAX_ORDER, _MAX_SIZE_LAG = 4, 12


def bends(series: Array) -> list[Array]:
    """Three functions of a standardised series. With the series itself, they make most smooth curves."""
    squares = np.minimum(series * series, 25)
    return [standardised(each) for each in (squares, np.tanh(series / 1.5), np.sqrt(squares + 0.25))]


def sizes(link: Link, cues: Cues) -> None:
    """Enter which series follows the size of the other's innovations, which correlation does not see."""
    x, y, stretches = link.innovations
    reach = min(_MAX_SIZE_LAG, stretches.max_lag(4))

    def following(cause: Array, effect: Array) -> float:
        size, sign = (
            stretches.spaced(standardised(each), reach) for each in (np.minimum(abs(cause), 3), np.tanh(effect))
        )
        return math.log(np.mean(lagged_products(sign, size, reach)[1:] ** 2) / len(x) + 0.3)

    cues.signed["nonlinear_size"] = following(x, y) - following(y, x)


def curves(x: Array, y: Array, stretches: Stretches, cues: Cues) -> None:
    """Enter what curves of one series add to a regression of the other on both pasts.

    A system's output is mostly a plain filter of some curve of its input. The way back needs curves of both.
    """
    order = max(1, min(_MAX_ORDER, len(x) // 60, stretches.max_lag(4)))
    forms = [form for series in map(standardised, (x, y)) for form in (series, *bends(series)[:2])]
    lagged = Lagged(forms, order, 1e-6, stretches)
    gram, rows = lagged.gram(order), lagged.rows(order)
    # By lag, with the present last, then by series, and then by form, with the series itself first.
    columns = np.arange(len(gram)).reshape(order + 1, 2, 3)

    def gain(effect: int, known: np.ndarray, added: np.ndarray) -> float:
        """How far the `added` columns lower the log variance of the effect's residuals, beside the `known` ones."""
        chosen = np.concatenate([known.ravel(), added.ravel(), [columns[-1, effect, 0]]])
        left = np.cumsum(scipy.linalg.lapack.dpotrf(gram[np.ix_(chosen, chosen)])[0][::-1, -1] ** 2)[::-1]
        counts = np.array([known.size, known.size + added.size])
        before, after = np.log(left[counts] / np.maximum(rows - counts - 1, 1) + 1e-12)
        return soft((before - after) / (0.01 + 3 / len(x)))

    def one_way(cause: int, effect: int) -> list[float]:
        own, other = columns[:-1, effect], columns[:, cause]
        return [
            gain(effect, own, other[:-1]),
            gain(effect, np.append(own, other[:, 0]), other[:, 1:]),
            gain(effect, np.append(own[:, 0], other[:, 0]), other[:, 1:]),
        ]

    ahead, behind = one_way(0, 1), one_way(1, 0)
    cues.compare("nonlinear_past", ahead[0], behind[0])
    # The sums of these two are left out of the context. They tell more of a pair's field than of its relation.
    cues.signed |= {"nonlinear_curve": ahead[1] - behind[1], "nonlinear_input": ahead[2] - behind[2]}
