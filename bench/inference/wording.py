"""The answer in words and tables."""

import math

from ..report.console import console, table, text
from .answers import Answer, Names, Survey

_LONGEST_NAMES = 22


def headline(answer: Answer) -> str:
    """The answer in the user's own names."""
    if answer.direction != "undecided":
        return _arrow(answer.direction, answer.names)
    reason = "the methods disagree on" if len(answer.camps()) > 1 and not answer.leader else "the data cannot decide"
    return f"Undecided: {reason} whether {answer.names[0]} drives {answer.names[1]} or the reverse."


def print_answer(answer: Answer) -> None:
    """The answer for a person."""
    out, (x, y) = console(), answer.names
    out.print(text(headline(answer), "bold"))
    if answer.leader and answer.verdicts[answer.leader].note:
        out.print(text(answer.verdicts[answer.leader].note), soft_wrap=True)
    if len(camps := answer.camps()) > 1:
        sides = [f"{_arrow(side, answer.names)} by {', '.join(labels)}" for side, labels in camps.items()]
        weighed = f" {answer.leader} weighs each kind of evidence by how far its assumptions hold here."
        out.print(text(f"The methods disagree: {'; '.join(sides)}.{weighed * bool(answer.leader)}"))
    short = answer.names if len(x + y) <= _LONGEST_NAMES else ("x", "y")
    out.print(text(f"\n{answer.n:,} samples. Forward is {x} → {y}{', or x → y' * (short != answer.names)}."))
    shown = table("", "method", "verdict", "confidence", "forward", "backward", "p", left=2)
    for label, verdict in answer.verdicts.items():
        numbers = verdict.confidence, verdict.forward, verdict.backward, verdict.p_value
        shown.add_row(text(label, "cyan"), text(_in_words(answer, label, short)), *map(_number, numbers))
    out.print(shown, "")
    for label, verdict in answer.verdicts.items():
        if verdict.note and label != answer.leader:
            out.print(text(f"{label}: {verdict.note}"))
    _print_notes(answer.notes)


def print_survey(survey: Survey) -> None:
    """The table for a person, the surest pairs first."""
    title = f"{survey.label} on {len(survey.answers)} pairs, with Holm's correction"
    shown = table(title, "x", "y", "verdict", "confidence", "corrected p", "samples", left=3)
    rows = [(answer, answer.verdicts[survey.label]) for answer in survey.answers]
    for answer, verdict in sorted(rows, key=lambda row: (not row[1].decided, -abs(row[1].confidence))):
        words = *answer.names, _in_words(answer, survey.label, answer.names)
        shown.add_row(*map(text, words), _number(verdict.confidence), _number(verdict.p_value), f"{answer.n:,}")
    console().print(shown, "")
    console().print("Each pair is judged alone, so a link may be indirect, or come from a common driver.")
    _print_notes(survey.notes)


def _arrow(direction: str, names: Names) -> str:
    return " → ".join(names if direction == "x->y" else names[::-1])


def _in_words(answer: Answer, label: str, names: Names) -> str:
    verdict = answer.verdicts[label]
    if label in answer.failed:
        return "failed"
    return verdict.direction if verdict.direction == "undecided" else _arrow(verdict.direction, names)


def _number(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.3g}"


def _print_notes(notes: list[str]) -> None:
    for note in notes:
        console().print(text(f"Note: {note}"))
