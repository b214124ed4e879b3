"""The method itself: gather the evidence, weigh it, and say what the answer rests on."""

import math
from dataclasses import replace

from bench import Array, Verdict

from ..common import SIGNIFICANCE, detrended, impartially, refusal, standardised
from ..innovations import SHORTEST
from . import shape, timing
from .evidence import Evidence
from .weighing import contributions

# Decided from these log-odds on, which are 4 to 1.
DECIDED = math.log(4)

_GROUNDS = {
    "order": "time order: changes in the cause come before changes in the effect",
    "nonlinear": "time order of a nonlinear kind: the effect follows the size of the cause's changes",
    "spectrum": "the spectra: the effect's looks like the cause's after an unrelated filter",
    "response": "the response's shape, which is more natural in this direction than in the other",
    "noise": "the noise, which looks added to the effect and not to the cause",
    "shocks": "non-Gaussian shocks, which are plainest in the cause and independent of the rest of the effect",
    "stability": "the record's start: from rest, only this direction has a stable, causal response",
}
_NAMES = {
    "order": "time order",
    "nonlinear": "nonlinear time order",
    "spectrum": "the spectra",
    "response": "the response's shape",
    "noise": "the noise",
    "shocks": "the shocks",
    "stability": "the record's start",
}


def auto(x: Array, y: Array, explain: bool = False) -> Verdict:
    """Time order, spectra, stability and more, each weighed by how far its assumptions hold for this pair.

    The confidence is the log-odds that x drives y and not the reverse, given that one drives the other.
    forward and backward are the evidence for each direction, and the confidence is their difference.
    The p-value is that of any link at all. The verdict is decided where the link is significant and the
    odds are at least 4 to 1. A hidden driver of both series can fool it.

    explain: add to the details each kind's support, every cue and circumstance, and each link test's log
        p-value. Support and cues are signed to be positive for the lean.
    """
    return refusal(x, y, SHORTEST) or impartially(lambda x, y: _verdict(gather(x, y), explain), x, y, standardise=False)


def gather(x: Array, y: Array) -> Evidence:
    """All the cues and circumstances of a pair."""
    evidence = Evidence()
    shape.start(x, y, evidence)
    shape.values(standardised(x), standardised(y), evidence)
    x, y = detrended(x), detrended(y)
    shape.parsimony(x, y, evidence)
    shape.spectra(x, y, timing.time_order(x, y, evidence), evidence)
    return evidence


def _verdict(evidence: Evidence, explain: bool) -> Verdict:
    kinds = dict.fromkeys(_GROUNDS, 0.0)
    for name, share in contributions(evidence).items():
        kinds[name.partition("_")[0]] += share
    forward, backward = (sum(max(sign * share, 0.0) for share in kinds.values()) for sign in (1, -1))
    lean = math.copysign(1, forward - backward)
    support = {kind: lean * share for kind, share in kinds.items()}
    p_value = min(1.0, len(evidence.links) * math.exp(min(evidence.links.values())))
    verdict = Verdict(forward - backward, forward, backward, False, p_value)
    if explain:
        cues = {name: lean * value for name, value in evidence.cues.items()}
        parts = {"support": support, "cue": cues, "context": evidence.context, "link": evidence.links}
        details = {f"{part}_{name}": value for part, values in parts.items() for name, value in values.items()}
        verdict = replace(verdict, details=details)
    strongest, contrary = max(support, key=support.__getitem__), min(support, key=support.__getitem__)
    if p_value >= SIGNIFICANCE:
        return replace(verdict, note="No link between the two series stands out from chance.")
    if abs(verdict.confidence) >= DECIDED:
        return replace(verdict, decided=True, note=f"The answer rests mainly on {_GROUNDS[strongest]}.")
    if support[contrary] < -1:
        return replace(verdict, note=f"The evidence conflicts: {_NAMES[strongest]} against {_NAMES[contrary]}.")
    return replace(verdict, note="The series are linked, but nothing shows clearly which one drives the other.")
