"""The record's other columns: which drive both series, which lie between them, and which must be left alone.

A column matters only if it is linked to each of the two series beyond what the other one accounts for. That rules out
irrelevant columns, copies, and causes or effects of one series alone. The rest are told apart by `auto`'s own arrows.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import scipy

from bench import Array

from ..common import SIGNIFICANCE, standardised
from ..dependence import cross_sums
from ..lagged import Lagged
from ..link import Link
from ..stretches import Stretches
from ..whitening import innovations_of
from .control import Column, Controlled
from .nonlinear import bends
from .pair import assess
from .response import MAX_ORDER, delayed, order_for
from .timing import excess_of, peak_lag

# Columns are ranked on this many samples and lags. So many of the best are looked at, and so many controlled for.
_SCREENED, _MAX_LAG, _MAX_CANDIDATES, _MAX_DRIVERS = 2**14, 256, 12, 5
# A column explains a link if it leaves less than this share of the dependence.
EXPLAINS = 0.3
# A column that correlates this well with one of the series is a second record of it, or may be one.
_COPY, _ALIKE = 0.9, 0.7
# The log-odds from which a column counts as a series' effect or cause.
_CLEAR = 1.5
# Three grades of a dependence, in standard errors.
_FAINT, _SURE, _CERTAIN = 0.5, 1.5, 3.0
_OUT_OF_PHASE = 4.0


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
    roles, stretches, shares, doubtful = Roles(), link.stretches, {}, []
    delay = peak_lag(link.white.scores)
    for column in _candidates(given, link):
        plain, left, *edges = _triangle(column, x, y, delay, stretches)
        shares[column.index] = share = left / plain if plain else math.inf
        likeness = [abs(column.values @ (x, y)[side]) / len(x) * (column.lags[side] == 0) for side in (0, 1)]
        if not left and max(likeness) > _ALIKE:
            other = int(np.argmin(likeness))
            edges[other] = edges[other] or _advantage(column, other, (x, y)[1 - other], (x, y)[other], stretches)
        # A column that is much like one series must be far nearer to the other than that one is.
        alike = any(likeness[side] > _ALIKE and left >= EXPLAINS * edges[1 - side] for side in (0, 1))
        if alike and all(edges) and share < 1:
            # What a second record of one series leaves of the link is in phase with the rest.
            rest = Controlled.of(x, y, [column], stretches)
            alike = rest.out_of_phase(Link(rest.x, rest.y, rest.stretches)) < _OUT_OF_PHASE
        # A column that comes clearly before both series is a copy of neither, and a driver if it leaves no link.
        odds = _log_odds(column, x, y, stretches) if plain and not left and any(edges) else None
        leading = odds and min(odds) > _CLEAR
        if not leading and (alike or not (plain and all(edges))):
            doubtful += [column] * bool(max(likeness) < _COPY and share < 1)
        elif odds := _log_odds(column, x, y, stretches) if odds is None else odds:
            follows = [each < -_CLEAR for each in odds]
            if all(follows) or (any(follows) and share > 1):
                roles.colliders.append(column.index)
            elif any(follows) and share < EXPLAINS:
                roles.mediators.setdefault(1 if follows[0] else -1, column.index)
            elif not any(follows) and (share < 1 or min(odds) > _CLEAR):
                roles.drivers.append(column)
                if not left or len(roles.drivers) == _MAX_DRIVERS:
                    doubtful = []
                    break
    if not roles.mediators:
        roles.drivers += _together(doubtful[: _MAX_DRIVERS - len(roles.drivers)], roles.drivers, x, y, stretches)
    roles.drivers.sort(key=lambda column: shares[column.index])
    return roles


def _log_odds(column: Column, x: Array, y: Array, stretches: Stretches) -> list[float]:
    """The log-odds that the column drives x, and y, and not the reverse. Nothing if it is linked to neither."""
    pairs = [assess(column.values, series, stretches) for series in (x, y)]
    return [pair.odds.log_odds for pair in pairs] if any(pair.link.p_value < SIGNIFICANCE for pair in pairs) else []


def _together(columns: list[Column], drivers: list[Column], x: Array, y: Array, stretches: Stretches) -> list[Column]:
    """The columns, if they are drivers that show only together, by explaining nearly all that the others leave."""
    if not columns or len(columns) + len(drivers) < 2:
        return []
    measure = _measures([[x], [y], *([each.values for each in group] for group in (drivers, columns))], stretches)
    left, edges = measure(0, 1, (2, 3), _SURE), [measure(3, side, (1 - side, 2), _CERTAIN) for side in (0, 1)]
    if left >= min(EXPLAINS**2 * measure(0, 1, (2,), _SURE), *edges):
        return []
    return [each for each in columns if min(_log_odds(each, x, y, stretches), default=-math.inf) > -_CLEAR]


def total_dependence(link: Link) -> float:
    """Geweke's measure (1982) of all the linear dependence between two series, at every lag."""
    x, y, stretches = link.stretches.aligned(link.x, link.y, peak_lag(link.white.scores))
    return _measures([[standardised(x)], [standardised(y)]], stretches)(0, 1, (), _SURE)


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


def _triangle(column: Column, x: Array, y: Array, delay: int, stretches: Stretches) -> list[float]:
    """The dependence of x and y, the same given the column, and the column's with x given y and with y given x."""
    # Total dependence ignores delays, so long ones are taken out to fit within the regressions' reach.
    to_x, onward = (lag * (abs(lag) > order_for(stretches) // 2) for lag in (column.lags[0], delay))
    lags = to_x, to_x + onward, 0
    x, y, z = (delayed(each, max(lags) - lag, stretches) for each, lag in zip((x, y, column.values), lags, strict=True))
    # The series are bent too where they are the condition, or a copy of one would seem to add that one's curve.
    bent_x, bent_y, bent_z = (bends(each)[:2] if len(x) >= 200 else [] for each in (x, y, z))
    measure = _measures([[x], [y], [z, *bent_z], bent_x, bent_y], stretches)
    left = measure(0, 1, (2,), _SURE)

    def edge(series: int) -> float:
        # In a short record a faint dependence counts too, if the pair's own is not much stronger. But where nothing
        # is left of the pair's, chance must not turn a copy into a driver.
        other = 1 - series, 4 - series
        faint = measure(2, series, other, _FAINT)
        return faint if faint > EXPLAINS * left > 0 else measure(2, series, other, _SURE if left else _CERTAIN)

    return [measure(0, 1, (), _SURE), left, edge(0), edge(1)]


def _advantage(column: Column, side: int, twin: Array, other: Array, stretches: Stretches) -> float:
    """What a column adds about the series on `side`, beyond the `twin` series that it is much like.

    A driver adds a little, and a copy nothing. So little shows only in a test with few lags, at the right delay.
    """
    lag = column.lags[side]
    z, twin, other = (
        delayed(column.values, lag, stretches),
        delayed(twin, lag, stretches),
        delayed(other, -lag, stretches),
    )
    return _measures([[z], [other], [twin, *bends(twin)[:2]]], stretches, 2)(0, 1, (2,), _CERTAIN)


def _measures(
    groups: list[list[Array]], stretches: Stretches, max_lag: int = MAX_ORDER
) -> Callable[[int, int, tuple[int, ...], float], float]:
    """A function for the total dependence of two groups given others, which is 0 within so many standard errors."""
    owners = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    lags = max(1, min(max_lag, order_for(stretches), round(stretches.n ** (1 / 3)), stretches.n // (6 * len(owners))))
    lagged = Lagged([series for group in groups for series in group], lags, 1e-6, stretches)
    gram, n = lagged.gram(lags), lagged.rows(lags)

    @cache
    def entropy(*members: int) -> float:
        """The log determinant of the groups' innovations, less its expected shortfall."""
        if not (count := int((chosen := np.isin(owners, members)).sum())):
            return 0.0
        columns = np.flatnonzero(np.tile(chosen, lags + 1))
        pivots = scipy.linalg.lapack.dpotrf(gram[np.ix_(columns, columns)])[0].diagonal()[-count:]
        return float(np.log(pivots**2 / np.maximum(n - 2 - np.arange(count * lags, len(columns)), 1)).sum())

    def measure(first: int, second: int, others: tuple[int, ...], errors: float) -> float:
        value = entropy(first, *others) + entropy(second, *others) - entropy(first, second, *others) - entropy(*others)
        freedom = len(groups[first]) * len(groups[second]) * (2 * lags + 1)
        return value if value * n > errors * math.sqrt(2 * freedom) else 0.0

    return measure
