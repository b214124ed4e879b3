"""The answer for one pair, in sentences that claim no more than its method reported."""

import math

from ..contract import GraphMethod
from .answers import Answer, takes_others
from .words import delay, listing, percent

_RELATIONS = {"both": "feedback", "common": "a common driver", "none": "independence"}


def arrow(direction: str, names: tuple[str, str]) -> str:
    """A direction in the user's own names."""
    return " → ".join(names if direction == "x->y" else names[::-1])


def headline(answer: Answer) -> str:
    """The first line: an arrow, or a sentence that begins with "Undecided"."""
    (x, y), relation = answer.names, answer.verdict.relation
    if answer.verdict.direction != "undecided":
        return arrow(relation, answer.names)
    if relation == "both":
        return f"Undecided: there is no single direction, because {x} and {y} appear to drive each other."
    if relation == "common":
        driver = next(iter(answer.named("driver")), "something else")
        return f"Undecided: there is no arrow, because {driver} appears to drive both {x} and {y}."
    if relation == "none":
        return f"Undecided: the data cannot decide on a direction, because it shows no link between {x} and {y}."
    reason = "the methods disagree on" if len(answer.camps()) > 1 and not answer.leader else "the data cannot decide"
    return f"Undecided: {reason} whether {x} drives {y} or the reverse."


def findings(answer: Answer) -> dict[str, str]:
    """What follows the first line, by topic: the response, how sure it is, the other columns, and what is left open."""
    topics = {
        "Response": _response(answer),
        "Certainty": _certainty(answer),
        "Other columns": _other_columns(answer),
        "Not excluded": _not_excluded(answer),
    }
    leader_failed = answer.leader and answer.leader.label in answer.failed
    return {topic: " ".join(sentences) for topic, sentences in topics.items() if sentences and not leader_failed}


def summary(answer: Answer) -> str:
    """The whole answer as plain text, a topic to a line."""
    return "\n".join(filter(None, [headline(answer), answer.verdict.note, *findings(answer).values()]))


def disagreement(answer: Answer) -> str:
    """Which methods point which way, if they differ."""
    sides = [f"{arrow(side, answer.names)} by {', '.join(labels)}" for side, labels in answer.camps().items()]
    return f"The methods disagree: {'; '.join(sides)}." if len(sides) > 1 else ""


def _cause_and_effect(answer: Answer) -> tuple[str, str]:
    return answer.names if answer.verdict.direction == "x->y" else answer.names[::-1]


def _response(answer: Answer) -> list[str]:
    verdict, (cause, effect), sentences = answer.verdict, _cause_and_effect(answer), []
    if verdict.direction == "undecided":
        return []
    moves = "a rise" if verdict.sign > 0 else "a fall" if verdict.sign < 0 else ""
    subject = f"A rise in {cause} is followed by {moves} in {effect}" if moves else f"{effect} follows {cause}"
    if verdict.lag == 0:
        sample = answer.recording.duration(1)
        sentences.append(f"{subject}, most clearly within the same sample{f' ({sample})' * bool(sample)}.")
    elif math.isfinite(verdict.lag):
        sentences.append(f"{subject}, most clearly after {delay(verdict.lag, answer.recording)}{_samples(answer)}.")
    elif moves:
        sentences.append(f"{subject}.")
    if math.isfinite(answer.explained):
        share = percent(answer.explained)
        beyond = f", beyond {listing(controlled)}" if (controlled := answer.named("controlled")) else ""
        about = "about " * share[0].isdigit()
        sentences.append(f"The response to {cause} accounts for {about}{share} of the variance of {effect}{beyond}.")
        if not math.isfinite(verdict.lag):
            sentences.append("No single delay stands out.")
    return sentences


def _samples(answer: Answer) -> str:
    """The lag in brackets, in samples or on the file's own clock, where the delay does not already show it."""
    lag, recording = answer.verdict.lag, answer.recording
    if not recording.step:
        return ""
    if not recording.unit:
        return f" ({lag * recording.step:.4g} in the units of {recording.clock})" * (recording.step != 1)
    return f" ({lag:g} sample{'s' * (lag != 1)})" * (not recording.duration(lag).startswith(f"{lag:g} "))


def _certainty(answer: Answer) -> list[str]:
    verdict, leader, sentences = answer.verdict, answer.leader, []
    if not leader:
        agreed = answer.camps().get(verdict.direction)
        return [f"This is the direction of all the methods that decided: {listing(agreed)}."] if agreed else []
    if math.isfinite(verdict.probability) and verdict.relation != "unclear":
        claim = _RELATIONS.get(verdict.relation, "this arrow")
        arrows = "the reverse arrow" if verdict.decided else "either arrow"
        rivals = listing([arrows, *(words for words in _RELATIONS.values() if words != claim)])
        sentences.append(
            f"{leader.label} gives {claim} a probability of {percent(verdict.probability)}, against {rivals}."
        )
        if leader.method.fitted:
            sentences.append("That figure was learned on other systems, and holds as far as yours is like them.")
    # A graph method's p-value is that of a path, which says nothing for or against a common driver.
    if math.isfinite(verdict.p_value) and not (isinstance(leader.method, GraphMethod) and verdict.relation == "common"):
        p_value = "under 0.001" if verdict.p_value < 0.001 else f"{verdict.p_value:.2g}"
        opening = f"With {listing(names)} controlled for, the" if (names := answer.named("controlled")) else "The"
        sentences.append(f"{opening} p-value of a link is {p_value}.")
    if verdict.relation == "unclear" and verdict.confidence and verdict.p_value < 0.05:
        lean = arrow("x->y" if verdict.confidence > 0 else "y->x", answer.names)
        sentences.append(
            f"Forced to choose, {leader.label} leans to {lean}, with a confidence of {abs(verdict.confidence):.2g}."
        )
    return sentences


def _other_columns(answer: Answer) -> list[str]:
    leader, (cause, effect), sentences = answer.leader, _cause_and_effect(answer), []
    # A method with no lean at all has refused the pair.
    if leader and not answer.verdict.confidence:
        return []
    offered = answer.recording.names[2:]
    if not offered:
        return ["Nothing was controlled for."]
    if alone := [each.label for each in ([leader] if leader else answer.choices) if not takes_others(each)]:
        judge = "judge two series alone, so they" if len(alone) > 1 else "judges two series alone, so it"
        return [f"{listing(alone)} {judge} did not control for {listing(offered, 'or')}."]
    if not leader:
        return [f"Each method was given {listing(offered)}."]
    mediator = answer.named("mediator")
    indirect = [f"The link appears to be indirect: {cause} → {name} → {effect}." for name in mediator]
    indirect *= answer.verdict.decided
    if isinstance(leader.method, GraphMethod):
        return [f"The pair was judged within one network with {listing(offered)}.", *indirect]
    if controlled := answer.named("controlled"):
        sentences.append(f"{listing(controlled)} {'were' if len(controlled) > 1 else 'was'} controlled for.")
    if (driver := answer.named("driver")) and len(controlled) > 1:
        sentences.append(f"Of these, {driver[0]} explains the most of the link.")
    sentences += indirect
    if colliders := answer.named("collider"):
        were = "were left out as likely effects" if len(colliders) > 1 else "was left out as a likely effect"
        sentences.append(f"{listing(colliders)} {were} of both, since controlling for such a column creates a link.")
    if rest := [name for name in offered if name not in {*controlled, *driver, *mediator, *colliders}]:
        sentences.append(f"{leader.label} reports no need to control for {listing(rest, 'or')}.")
    return sentences


def _not_excluded(answer: Answer) -> list[str]:
    verdict, (cause, effect) = answer.verdict, _cause_and_effect(answer)
    hidden = (
        "A driver of both that is not among these columns, or is measured poorly, could give the same picture."
        if answer.others or (len(answer.recording.names) > 2 and all(map(takes_others, answer.choices)))
        else "Two series alone never exclude a hidden driver of both."
    )
    if verdict.direction != "undecided":
        shown = f"{cause} leads {effect}" if verdict.lag > 0 else f"{effect} behaves like a response to {cause}"
        return [hidden, f"So the answer is that {shown}, and not that changing {cause} would change {effect}."]
    return {
        "both": [hidden],
        "common": [
            "There may still be a direct link between the two.",
            *["The driver is inferred from how the two series move, and has not been identified."]
            * (not answer.named("driver")),
        ],
        "none": ["A link may be too weak, too slow or too rare to show in this record."],
    }.get(verdict.relation, [])
