"""Time order from innovations: the stability test's idea, for a record that is already running.

Each series is whitened by its own past. If x drives y through a causal system and nothing leads back,
y's innovations depend on x's past and present innovations and on no later ones, whatever the noise on
y. Haugh's test of residual cross-correlation (1976) is the classical relative.
"""

import math
from typing import Annotated

from bench import Array, Between, Verdict

from .common import SIGNIFICANCE, impartially, refusal
from .dependence import MAX_LAG, dependence
from .link import SHORTEST
from .stretches import Indices, Stretches
from .whitening import whitened

# The p-values are doubled, since whitening is least complete on just the series that mislead: short and smooth ones.
_SHARE = 0.5


def innovations(
    x: Array, y: Array, max_lag: Annotated[int, Between(1)] = MAX_LAG, breaks: Indices | None = None
) -> Verdict:
    """Time order from innovations: each series is whitened by its own past, and the cause's innovations come first.

    forward is the energy of the whitened cross-correlation at the lags where x leads. Short lags weigh
    most, and a significant window counts at any lag. The confidence is log(forward / backward). The
    p-value is the winning side's, allowing for both sides, for lag 0 and for the choice of window.

    max_lag: the longest delay looked for, or a quarter of the length if that is less.
    """
    stretches = Stretches.of(len(x), breaks)

    def method(x: Array, y: Array) -> Verdict:
        found = dependence(*whitened(stretches.levelled(x), stretches.levelled(y), stretches), max_lag, _SHARE)
        lean = found.lean if abs(found.lean) > 1e-9 else 0.0
        winner, loser = (found.ahead, found.behind) if lean > 0 else (found.behind, found.ahead)
        p_value, note = math.exp(winner.log_p), ""
        if p_value >= SIGNIFICANCE:
            linked = found.log_p < math.log(SIGNIFICANCE)
            note = "The series are linked, but neither clearly leads." if linked else "No significant link at any lag."
        elif loser.last and abs(lean) < math.log(2):
            note = "There is about as much dependence on either side."
        return Verdict(lean, found.ahead.energy, found.behind.energy, not note, p_value, note, {"window": winner.last})

    return refusal(x, y, SHORTEST) or stretches.refusal() or impartially(method, x, y)
