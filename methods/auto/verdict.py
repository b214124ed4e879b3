"""The method itself: test for a link, control for the other columns, name the relation, and say what that rests on."""

import math
from dataclasses import replace

import numpy as np

from bench import Array, Verdict

from ..common import SIGNIFICANCE, impartially, refusal, standardised
from ..link import NO_LINK, SHORTEST
from ..stretches import Indices, Stretches
from . import others, response
from .control import Controlled
from .pair import MAX_SAMPLES, Assessment, assess

# A relation is named if it is more probable than all the others together. An arrow also needs odds of 3 to 2 against
# its reverse, since a wrong arrow does more harm than none. A straight link within one sample needs 4 to 1: only the
# shape of its shocks speaks there, and chance alone moves that evidence far.
NAMED, ARROW_ODDS, STRAIGHT_ODDS = 0.5, 1.5, 4.0

# Once a pair's drivers are controlled for, a further hidden one keeps at least this share of its usual odds.
_LEAST_DOUBT = 0.15

# For each kind of cue: its name, and what it means when the answer rests on it.
_KINDS = {
    "order": ("time order", "changes in the cause come before changes in the effect"),
    "nonlinear": ("the curve of the response", "the effect follows a curve of the cause better than the reverse"),
    "spectrum": ("the spectra", "the effect's looks like the cause's after an unrelated filter"),
    "response": ("the response's shape", "it is more natural in this direction than in the other"),
    "static": ("the scatter of the values", "only in this direction is the noise independent of the input"),
}
_NOTES = {
    "both": "Each series helps to predict the other, as in a feedback loop.",
    "common": "The series move together as two effects of one driver do, and not as a cause and its effect.",
    "none": NO_LINK,
}


def auto(
    x: Array, y: Array, explain: bool = False, given: Array | None = None, breaks: Indices | None = None
) -> Verdict:
    """Names the relation of two series, from time order, spectra, static asymmetries and the other columns.

    The relation is one way, both ways, a common driver, none, or unclear, and the probability is that of the relation
    named. The confidence is the log-odds that x drives y and not the reverse, given that one drives the other. forward
    and backward are the evidence for each direction, and the confidence is their difference. The p-value is that of
    any link at all, once the drivers among the other columns are controlled for. Some hidden drivers pass for a link.

    explain: add to the details each kind of cue's support and every cue. Both are signed to be positive for the lean.
    """
    stretches, note = Stretches.of(len(x), breaks), ""
    if len(x) > MAX_SAMPLES:
        rows, stretches = stretches.excerpts(MAX_SAMPLES)
        note = f" It used {len(rows):,} of the {len(x):,} samples, in stretches from all over the record."
        x, y, given = x[rows], y[rows], None if given is None else given[rows]

    def method(x: Array, y: Array) -> Verdict:
        verdict = _verdict(stretches.levelled(x), stretches.levelled(y), given, stretches, explain)
        return replace(verdict, note=verdict.note + note)

    return refusal(x, y, SHORTEST) or stretches.refusal() or impartially(method, x, y)


def _verdict(x: Array, y: Array, given: Array | None, stretches: Stretches, explain: bool) -> Verdict:
    pair, roles = assess(x, y, stretches), others.Roles()
    if given is not None and pair.link.p_value < SIGNIFICANCE:
        roles = others.roles_of(given, x, y, pair.link)
    chances, share = _chances(pair), 1.0
    if roles.drivers:
        rest = Controlled.of(x, y, roles.drivers, stretches)
        x, y, stretches = rest.x, rest.y, rest.stretches
        before, pair = others.total_dependence(pair.link), assess(standardised(x), standardised(y), stretches)
        share = float(np.clip(others.total_dependence(pair.link) / (before + 1e-9), 1e-2, 1))
        chances = _given_drivers(_chances(pair), share, rest.out_of_phase(pair.link))
    is_straight = not pair.cues.context["order_peak"] and abs(pair.cues.signed["nonlinear_input"]) < 1
    linked, odds = pair.link.p_value < SIGNIFICANCE, STRAIGHT_ODDS if is_straight else ARROW_ODDS
    relation = _relation(chances, linked, "common" if roles.drivers else "none", odds)

    lean = 1 if pair.odds.log_odds >= 0 else -1
    support = dict.fromkeys((name.partition("_")[0] for name in pair.odds.shares), 0.0)
    for name, value in pair.odds.shares.items():
        support[name.partition("_")[0]] += lean * value
    sides = [sum(max(sign * lean * value, 0.0) for value in support.values()) for sign in (1, -1)]
    details = {f"controlled_{column.index}": 1.0 for column in roles.drivers}
    details |= {f"collider_{index}": 1.0 for index in roles.colliders}
    lag = sign = math.nan
    note = _note(relation, support, chances, pair.link.p_value)
    if relation == "common" and roles.drivers and (share < others.EXPLAINS or pair.link.p_value >= SIGNIFICANCE):
        details["driver"], note = roles.drivers[0].index, "The other columns explain the link away."
    if relation in ("x->y", "y->x"):
        cause, effect = (x, y)[::lean]
        lag, sign = response.lag_and_sign(pair.link, lean)
        # Controlling has left this much of the effect's variance.
        details["explained"] = min(1.0, float(effect.var())) * response.explained(
            standardised(cause), effect, int(np.nan_to_num(lag)), stretches
        )
        if lean in roles.mediators:
            details["mediator"] = roles.mediators[lean]
    if explain:
        cues = {name: lean * value for name, value in pair.cues.signed.items()}
        parts = {"support": support, "cue": cues, "context": pair.cues.context}
        details |= {f"{part}_{name}": value for part, values in parts.items() for name, value in values.items()}
    return Verdict(
        sides[0] - sides[1],
        sides[0],
        sides[1],
        p_value=pair.link.p_value,
        note=note,
        details=details,
        relation=relation,
        probability=chances.get(relation, math.nan),
        lag=lag,
        sign=sign,
    )


def _chances(pair: Assessment) -> dict[str, float]:
    chances = {"x->y": pair.odds.arrow(1), "y->x": pair.odds.arrow(-1)}
    return chances | {relation: pair.odds.relations[relation] for relation in _NOTES}


def _given_drivers(chances: dict[str, float], share: float, out_of_phase: float) -> dict[str, float]:
    """The chances of a linked pair, from those of what is left of it without its drivers.

    No link now means that the drivers made it. A driver that is known only roughly leaves some of it. That is the
    likelier, the smaller the `share` of the dependence that is left, and the more it is in phase with the rest.
    Beside a true link, such a remainder also looks like a weak way back.
    """
    doubt = max(_LEAST_DOUBT, math.exp(1 - 1.2 * math.asinh(out_of_phase)) / math.sqrt(share))
    weights = {arrow: chances[arrow] for arrow in ("x->y", "y->x")}
    weights |= {"both": chances["both"] / 2, "common": (chances["common"] + chances["none"]) * doubt}
    return {relation: weight / sum(weights.values()) for relation, weight in weights.items()}


def _relation(chances: dict[str, float], linked: bool, unlinked: str, odds: float) -> str:
    """The relation that is likely enough to name. Only `unlinked` may be named without a significant link."""
    best = max((each for each in chances if each != "none"), key=chances.__getitem__) if linked else unlinked
    contested = best not in _NOTES and chances[best] < odds * min(chances["x->y"], chances["y->x"])
    return best if chances[best] > NAMED and not contested else "unclear"


def _note(relation: str, support: dict[str, float], chances: dict[str, float], p_value: float) -> str:
    strongest, contrary = max(support, key=support.__getitem__), min(support, key=support.__getitem__)
    if relation != "unclear":
        return _NOTES.get(relation) or "The answer rests mainly on {}: {}.".format(*_KINDS[strongest])
    if p_value >= SIGNIFICANCE:
        return f"{NO_LINK} The record says too little to rule one out."
    rival = max(_NOTES, key=lambda each: chances.get(each, 0.0))
    if chances[rival] > min(chances["x->y"], chances["y->x"]):
        doubt = {"both": "feedback", "common": "a common driver", "none": "chance"}[rival]
        return f"The series are linked, but a one-way link cannot be told from {doubt}."
    if support[contrary] < -1:
        return f"The evidence conflicts: {_KINDS[strongest][0]} against {_KINDS[contrary][0]}."
    return "The series are linked, but nothing shows clearly which one drives the other."
