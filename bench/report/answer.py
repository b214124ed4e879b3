"""What ``bench infer`` says about a user's pair, or about all the pairs of a file."""

import math
import sys
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..console import console, table, text
from ..contract import Verdict
from ..errors import InputError, describe
from ..inference import DEFAULT_METHOD, judge
from ..reading.series import UserPair
from ..registry import Registry, obstacle
from ..selection import Choice, choose_methods

_FAILED = "Failed. "
_LONGEST_NAMES = 22
Names = tuple[str, str]


def panel_of(specs: Sequence[str], registry: Registry) -> list[Choice]:
    """The methods in `specs`, or the routine ones. The default method comes first."""
    routine = [name for name, method in registry.methods.items() if method.routine and not obstacle(method)]
    return sorted(choose_methods(specs or routine, registry), key=lambda choice: choice.method.name != DEFAULT_METHOD)


@dataclass(frozen=True)
class Answer:
    """The verdicts on one pair. `leader` is the label of the method that has the last word, if any has."""

    names: Names
    n: int
    verdicts: dict[str, Verdict]
    leader: str | None
    notes: list[str]

    @property
    def failed(self) -> bool:
        """Whether a method raised."""
        return any(verdict.note.startswith(_FAILED) for verdict in self.verdicts.values())

    @property
    def direction(self) -> str:
        """The leader's direction, or else the one that all decided methods share."""
        if self.leader:
            return self.verdicts[self.leader].direction
        camps = self._camps()
        return next(iter(camps)) if len(camps) == 1 else "undecided"

    @property
    def headline(self) -> str:
        """The answer in the user's own names."""
        if self.direction != "undecided":
            return _arrow(self.direction, self.names)
        reason = "the methods disagree on" if len(self._camps()) > 1 and not self.leader else "the data cannot decide"
        return f"Undecided: {reason} whether {self.names[0]} drives {self.names[1]} or the reverse."

    def as_json(self) -> dict[str, Any]:
        """The answer for a program."""
        verdicts = {label: _verdict_json(verdict) for label, verdict in self.verdicts.items()}
        return {"x": self.names[0], "y": self.names[1], "n": self.n, "direction": self.direction, "verdicts": verdicts}

    def print(self) -> None:
        """The answer for a person."""
        out, (x, y) = console(), self.names
        out.print(text(self.headline, "bold"))
        if self.leader and self.verdicts[self.leader].note:
            out.print(text(self.verdicts[self.leader].note), soft_wrap=True)
        if len(camps := self._camps()) > 1:
            sides = [f"{_arrow(side, self.names)} by {', '.join(labels)}" for side, labels in camps.items()]
            weighed = f" {self.leader} weighs each kind of evidence by how far its assumptions hold here."
            out.print(text(f"The methods disagree: {'; '.join(sides)}.{weighed * bool(self.leader)}"))
        short = self.names if len(x + y) <= _LONGEST_NAMES else ("x", "y")
        out.print(text(f"\n{self.n:,} samples. Forward is {x} → {y}{', or x → y' * (short != self.names)}."))
        shown = table("", "method", "verdict", "confidence", "forward", "backward", "p", left=2)
        for label, verdict in self.verdicts.items():
            numbers = verdict.confidence, verdict.forward, verdict.backward, verdict.p_value
            shown.add_row(text(label, "cyan"), text(_in_words(verdict, short)), *map(_number, numbers))
        out.print(shown, "")
        for label, verdict in self.verdicts.items():
            if verdict.note and label != self.leader:
                out.print(text(f"{label}: {verdict.note}"))
        _print_notes(self.notes)

    def _camps(self) -> dict[str, list[str]]:
        camps: dict[str, list[str]] = {}
        for label, verdict in self.verdicts.items():
            if verdict.direction != "undecided":
                camps.setdefault(verdict.direction, []).append(label)
        return camps


@dataclass(frozen=True)
class Survey:
    """One method's answers on many pairs, with p-values corrected for their number."""

    label: str
    answers: list[Answer]

    @property
    def failed(self) -> bool:
        """Whether the method raised on any pair."""
        return any(answer.failed for answer in self.answers)

    @property
    def notes(self) -> list[str]:
        """What was done to the file."""
        return list(dict.fromkeys(note for answer in self.answers for note in answer.notes))

    def as_json(self) -> dict[str, Any]:
        """The table for a program."""
        return {"correction": "holm", "pairs": [answer.as_json() for answer in self.answers]}

    def print(self) -> None:
        """The table for a person, the surest pairs first."""
        title = f"{self.label} on {len(self.answers)} pairs, with Holm's correction"
        shown = table(title, "x", "y", "verdict", "confidence", "corrected p", "samples", left=3)
        rows = [(answer, answer.verdicts[self.label]) for answer in self.answers]
        for answer, verdict in sorted(rows, key=lambda row: (not row[1].decided, -abs(row[1].confidence))):
            words = *answer.names, _in_words(verdict, answer.names)
            shown.add_row(*map(text, words), _number(verdict.confidence), _number(verdict.p_value), f"{answer.n:,}")
        console().print(shown, "")
        console().print("Each pair is judged alone, so a link may be indirect, or come from a common driver.")
        _print_notes(self.notes)


def consult(pair: UserPair, choices: Sequence[Choice]) -> Answer:
    """Ask each method. One that raises is undecided, with the error as its note."""
    verdicts = {}
    for choice in choices:
        try:
            # A method's prints must not get into the JSON.
            with redirect_stdout(sys.stderr):
                verdicts[choice.label] = judge(choice, pair.x, pair.y)
        except InputError:
            raise
        except Exception as error:
            verdicts[choice.label] = Verdict(0.0, decided=False, note=_FAILED + describe(error))
    leads = choices[0].method.name == DEFAULT_METHOD or len(choices) == 1
    clock = (
        f"The time is from {pair.clock!r}."
        if pair.clock
        else "There is no time column, so the first row counts as the oldest."
    )
    return Answer(pair.names, len(pair.x), verdicts, choices[0].label if leads else None, [clock, *pair.notes])


def survey(pairs: Iterable[UserPair], choice: Choice) -> Survey:
    """Ask one method about every pair. A verdict stands only if its p-value survives the correction."""
    from ..scoring.uncertainty import LEVEL, holm

    answers = [consult(pair, [choice]) for pair in pairs]
    verdicts = [answer.verdicts[choice.label] for answer in answers]
    if any(verdict.direction != "undecided" and math.isnan(verdict.p_value) for verdict in verdicts):
        raise InputError(f"{choice.label} gives no p-value, so it cannot be corrected for the number of pairs.")
    corrected = holm(np.nan_to_num([verdict.p_value for verdict in verdicts], nan=1.0))
    for answer, verdict, p_value in zip(answers, verdicts, corrected.tolist(), strict=True):
        if verdict.decided and p_value >= LEVEL:
            verdict = replace(verdict, decided=False, note="The link is not significant among so many pairs.")
        answer.verdicts[choice.label] = replace(verdict, p_value=p_value)
    return Survey(choice.label, answers)


def _arrow(direction: str, names: Names) -> str:
    return " → ".join(names if direction == "x->y" else names[::-1])


def _in_words(verdict: Verdict, names: Names) -> str:
    if verdict.note.startswith(_FAILED):
        return "failed"
    return verdict.direction if verdict.direction == "undecided" else _arrow(verdict.direction, names)


def _number(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.3g}"


def _verdict_json(verdict: Verdict) -> dict[str, Any]:
    numbers = {name: float(getattr(verdict, name)) for name in ("confidence", "forward", "backward", "p_value")}
    finite = {name: value if math.isfinite(value) else None for name, value in numbers.items()}
    return {"direction": verdict.direction, **finite, "note": verdict.note}


def _print_notes(notes: list[str]) -> None:
    for note in notes:
        console().print(text(f"Note: {note}"))
