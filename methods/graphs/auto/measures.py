"""Each link's strength, lag and p-value, given the effect's own past and its other causes."""

import numpy as np
import scipy

from bench import Array

from ...common import SIGNIFICANCE
from ...link import Link
from ..correlations import Mask
from .selection import Selection
from .views import View

# The views that can show a link, and how much their evidence counts. The nonlinear view holds the plain
# one's short lags too, so it speaks only where it finds twice as much.
_WEIGHTS = {"plain": 1.0, "nonlinear": 0.5, "slow": 1.0}


def measured(views: dict[str, View], causes: Mask, present: Mask) -> tuple[Array, Array, Array]:
    """The strengths, the lags and the p-values. `present` says which links may lie at lag 0.

    The strength and the lag come from the view with the most evidence. A regression's own test allows for
    the other causes, but outliers, changing variance and seasons fool it. So the p-value is the larger of
    that test's and a robust one's.
    """
    selections = {name: views[name].alone.on_others(causes, causes & present) for name in _WEIGHTS}
    found = [_in_view(views[name], selection, present) for name, selection in selections.items()]
    evidence, strengths, lags, regression, on_ranks = np.stack(found, axis=1)
    best = (evidence * np.reshape([*_WEIGHTS.values()], (-1, 1, 1))).argmax(axis=0)
    regression, robust = len(_WEIGHTS) * regression.min(axis=0), len(_WEIGHTS) * on_ranks.min(axis=0)
    # The test on ranks is quick, but misses a link that is slow, or faint beside other causes.
    plain, errors = views["plain"], selections["plain"].errors(views["plain"].record.series)
    for i, j in np.argwhere(causes & (robust > SIGNIFICANCE / 1000)):
        rest = errors[:, j] + selections["plain"].contribution(plain.record.series, i, j)
        link = Link(plain.record.series[plain.usable, i], rest[plain.usable], plain.left)
        robust[i, j] = min(robust[i, j], link.p_value)
    return best.choose(strengths), best.choose(lags), np.minimum(1, np.maximum(regression, 2 * robust))


def _in_view(view: View, selection: Selection, present: Mask) -> Array:
    """The regression's statistic, the strength, the lag, the regression's p-value, and that of the test on ranks."""
    gains, (counts, lags) = selection.gains(present), selection.choices(present)
    statistics, candidates = gains * view.correlations.rows, len(selection.lags) // view.k
    # Each p-value allows for all the choices of columns that could have been made.
    choices = scipy.special.comb(candidates, np.minimum(counts, candidates // 2))
    regression, scores = choices * scipy.special.chdtrc(counts, statistics), view.cross_correlations
    on_ranks = candidates * scipy.special.chdtrc(1, np.maximum(scores[1:].max(axis=0), scores[0] * present))
    return np.array([statistics, -np.expm1(-gains), lags * view.step, regression, on_ranks])
