"""The record's other columns: which drive both series, which lie between them, and which must be left alone.

A column matters only if it is linked to each of the two series beyond what the other one accounts for. That rules out
irrelevant columns, copies, and causes or effects of one series alone. The rest are told apart by `auto`'s own arrows.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import scipy

from bench import Array

from ..common import SIGNIFICANCE, standardised
from ..dependence import cross_sums
from ..lagged import Lagged
from ..link import Link
from ..stretches import Stretches
from ..whitening import innovations_of
from .pair import assess
from .response import bends, delayed, order_for, without_response
from .timing import excess_of, peak_lag

# Columns are ranked on this many samples and lags. So many of the best are looked at, and so many controlled for.
_SCREENED, _MAX_LAG, _MAX_CANDIDATES, _MAX_DRIVERS = 2**14, 256, 12, 5
# A column explains a link if it leaves less than this share of the dependence, and lessens it if less than that.
EXPLAINS, _LESSENS = 0.3, 0.9
# A column that correlates this well with one of the series may be a second record of it.
_COPY = 0.9
# The probability from which a column counts as a series' effect or cause.
_LIKELY = 0.5


@dataclass(frozen=True)
class Column:
    """A standardised column, its place among the others, and the lags after it at which x and y follow it most."""

    index: int
    values: Array
    lags: tuple[int, int]


@dataclass
class Roles:
    """What the other columns are to a linked pair.

    drivers: those to control for, the one that explains most first.
    mediators: those through which the link runs, from x to y under 1 and from y to x under −1.
    colliders: effects of both. Controlling for one would create a link.
    """

    drivers: list[Column] = field(default_factory=list)
    mediators: dict[int, int] = field(default_factory=dict)
    colliders: list[int] = field(default_factory=list)


def roles_of(given: Array, x: Array, y: Array, link: Link) -> Roles:
    """Sort the columns of `given`, for two standardised series and their link."""
    roles, stretches, shares = Roles(), link.stretches, {}
    for column in _candidates(given, link):
        if len(roles.drivers) == _MAX_DRIVERS:
            break
        plain, left, to_x, to_y = _triangle(column, x, y, stretches)
        if not (to_x and to_y) or _is_copy(column.values, x, left, to_y) or _is_copy(column.values, y, left, to_x):
            continue
        pairs = [assess(column.values, series, stretches) for series in (x, y)]
        if max(pair.link.p_value for pair in pairs) >= SIGNIFICANCE:
            continue
        drives, follows = ([pair.odds.arrow(sign) > _LIKELY for pair in pairs] for sign in (1, -1))
        shares[column.index] = share = left / (plain + 1e-12)
        if (all(pair.odds.log_odds < -1 for pair in pairs) and any(follows)) or (any(follows) and share > 1):
            roles.colliders.append(column.index)
        elif any(follows):
            if share < EXPLAINS:
                roles.mediators.setdefault(1 if follows[0] else -1, column.index)
        elif share < _LESSENS or (all(pair.odds.log_odds > 1 for pair in pairs) and any(drives)):
            roles.drivers.append(column)
    roles.drivers.sort(key=lambda column: shares[column.index])
    return roles


def controlled(x: Array, y: Array, drivers: list[Column], stretches: Stretches) -> tuple[Array, Array, Stretches]:
    """Both series without their responses to the drivers, on the scale that they had, and the stretches left."""
    lead = order_for(stretches) // 2
    first, second = (
        without_response(
            series, [delayed(each.values, each.lags[side] - lead, stretches) for each in drivers], stretches
        )
        for side, series in enumerate((x, y))
    )
    return first, second, stretches.trimmed(order_for(stretches))[1]


def total_dependence(link: Link) -> float:
    """Geweke's measure (1982) of all the linear dependence between two series, at every lag."""
    x, y, stretches = link.stretches.aligned(link.x, link.y, peak_lag(link.white.scores))
    return _measures([[standardised(x)], [standardised(y)]], stretches)(0, 1, ())


def _candidates(given: Array, link: Link) -> list[Column]:
    """The columns whose innovations, or those of their distance from the mean, go best with both series'."""
    block = link.strongest.block
    head = link.stretches.head(_SCREENED * block)

    def innovations(series: Array) -> Array:
        means, _, stretches = head.block_means(series, series, block)
        values, left = innovations_of(means, stretches)
        return left.spaced(standardised(np.clip(values, -4, 4)), reach)

    reach = min(_MAX_LAG, max(1, head.max_lag(8) // block))
    targets, ranked = [innovations(link.x), innovations(link.y)], []
    for index in range(given.shape[1]):
        values = standardised(given[: head.n, index])
        if not values.any():
            continue
        forms = innovations(values), innovations(np.abs(values))
        scores = [[cross_sums(form, target, reach) / math.sqrt(len(form)) for form in forms] for target in targets]
        first, second = (max(each, key=lambda scores: excess_of(scores).sum()) for each in scores)
        strength = min(excess_of(first).sum(), excess_of(second).sum())
        if strength > 1:
            ranked.append((strength, index, (block * peak_lag(first), block * peak_lag(second))))
    return [
        Column(index, link.stretches.levelled(standardised(given[:, index])), lags)
        for _, index, lags in sorted(ranked, reverse=True)[:_MAX_CANDIDATES]
    ]


def _triangle(column: Column, x: Array, y: Array, stretches: Stretches) -> tuple[float, float, float, float]:
    """The dependence of x and y, the same given the column, and the column's with x given y and with y given x."""
    # Total dependence ignores delays, so long ones are taken out to fit within the regressions' reach.
    lags = [lag * (abs(lag) > order_for(stretches) // 2) for lag in (*column.lags, 0)]
    x, y, z = (
        delayed(series, max(lags) - lag, stretches) for series, lag in zip((x, y, column.values), lags, strict=True)
    )
    measure = _measures([[x], [y], [z, *bends(z)] if len(x) >= 200 else [z]], stretches)
    return measure(0, 1, ()), measure(0, 1, (2,)), measure(2, 0, (1,)), measure(2, 1, (0,))


def _is_copy(column: Array, series: Array, left: float, onward: float) -> bool:
    """Whether a column is much like one series, and hardly nearer to the other than that one is."""
    return abs(column @ series) > _COPY * len(series) and left > EXPLAINS * onward


def _measures(groups: list[list[Array]], stretches: Stretches) -> Callable[[int, int, tuple[int, ...]], float]:
    """A function for the total dependence of two groups of series given other groups: 0 where chance could give it."""
    owners = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    lags = max(1, min(order_for(stretches), round(stretches.n ** (1 / 3)), stretches.n // (10 * len(owners))))
    lagged = Lagged([series for group in groups for series in group], lags, 1e-6, stretches)
    gram, n = lagged.gram(lags), lagged.rows(lags)

    def entropy(*members: int) -> float:
        """The log determinant of the groups' innovations, less its expected shortfall."""
        if not (count := int((chosen := np.isin(owners, members)).sum())):
            return 0.0
        columns = np.flatnonzero(np.tile(chosen, lags + 1))
        pivots = scipy.linalg.lapack.dpotrf(gram[np.ix_(columns, columns)])[0].diagonal()[-count:]
        return float(np.log(pivots**2 / np.maximum(n - 2 - np.arange(count * lags, len(columns)), 1)).sum())

    def measure(first: int, second: int, others: tuple[int, ...]) -> float:
        value = entropy(first, *others) + entropy(second, *others) - entropy(first, second, *others) - entropy(*others)
        freedom = len(groups[first]) * len(groups[second]) * (2 * lags + 1)
        return value if value * n > 1.5 * math.sqrt(2 * freedom) else 0.0

    return measure
