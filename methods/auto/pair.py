"""Everything that `auto` measures about one pair, and the odds that follow from it."""

import math
from dataclasses import dataclass

from bench import Array

from ..common import refusal, standardised
from ..link import SHORTEST, Link
from ..stretches import Indices, Stretches
from . import nonlinear, scatter, shape, timing
from .cues import Cues, soft
from .weighing import Odds, weigh

# A longer record is judged by stretches from all over it. The weights were fitted to far shorter ones.
MAX_SAMPLES = 2**20


@dataclass(frozen=True)
class Assessment:
    """A pair's link test, its cues, and what the network makes of them."""

    link: Link
    cues: Cues
    odds: Odds


def log_odds(x: Array, y: Array, breaks: Indices | None = None) -> float:
    """The log-odds that x drives y and not the reverse, if one of them drives the other.

    This is the confidence of `auto`, without its other columns or its description of the response.
    It is 0 for a pair that is too short or constant.
    """
    stretches = Stretches.of(len(x), breaks)
    if refusal(x, y, SHORTEST) or stretches.refusal():
        return 0.0
    x, y = (stretches.levelled(standardised(series)) for series in (x, y))
    return assess(x, y, stretches).odds.log_odds


def assess(x: Array, y: Array, stretches: Stretches) -> Assessment:
    """Test two standardised series for a link, and weigh their cues."""
    link = Link(x, y, stretches)
    cues = gather(x, y, link)
    return Assessment(link, cues, weigh(cues))


def gather(x: Array, y: Array, link: Link) -> Cues:
    """The cues of two standardised series."""
    cues = Cues(context={"length": math.log(min(len(x), 20_000)), "link": soft(-math.log(max(link.p_value, 1e-6)))})
    delay = timing.time_order(link, cues)
    (first, second, left), aligned = link.damped_innovations, link.stretches.aligned(x, y, delay)
    shape.parsimony(link, cues)
    shape.spectra(*link.stretches.aligned(link.x, link.y, delay), cues)
    nonlinear.sizes(link, cues)
    # The regressions reach a short delay by themselves, and then see the time order too.
    nonlinear.curves(*(aligned if abs(delay) > 2 else (x, y, link.stretches)), cues)
    scatter.asymmetries(*aligned[:2], cues)
    scatter.shocks(*left.aligned(first, second, delay)[:2], cues)
    return cues
