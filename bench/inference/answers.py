"""Asking methods about a user's pair, or about all the pairs of a file."""

import math
import sys
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..contract import Verdict
from ..defaults import DEFAULT_METHOD
from ..errors import InputError, describe
from ..planning.selection import choose_methods
from ..plugins.calling import Choice
from ..plugins.registry import Registry, missing_requirement
from ..reading.series import UserPair

Names = tuple[str, str]


def panel_of(specs: Sequence[str], registry: Registry) -> list[Choice]:
    """The methods in `specs`, or the routine ones. The default method comes first."""
    routine = [name for name, method in registry.methods.items() if method.routine and not missing_requirement(method)]
    return sorted(choose_methods(specs or routine, registry), key=lambda choice: choice.method.name != DEFAULT_METHOD)


@dataclass(frozen=True)
class Answer:
    """The verdicts on one pair. `leader` is the label of the method that has the last word, if any has.

    `failed` holds the labels of the methods that raised.
    """

    names: Names
    n: int
    verdicts: dict[str, Verdict]
    leader: str | None
    notes: list[str]
    failed: set[str]

    @property
    def direction(self) -> str:
        """The leader's direction, or else the one that all decided methods share."""
        if self.leader:
            return self.verdicts[self.leader].direction
        camps = self.camps()
        return next(iter(camps)) if len(camps) == 1 else "undecided"

    def as_json(self) -> dict[str, Any]:
        """The answer for a program."""
        verdicts = {label: _verdict_json(verdict) for label, verdict in self.verdicts.items()}
        return {"x": self.names[0], "y": self.names[1], "n": self.n, "direction": self.direction, "verdicts": verdicts}

    def camps(self) -> dict[str, list[str]]:
        """The methods that decided, by direction."""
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


def ask_methods(pair: UserPair, choices: Sequence[Choice]) -> Answer:
    """Ask each method. One that raises is undecided, with the error as its note."""
    verdicts, failed = {}, set()
    for choice in choices:
        try:
            # A method's prints must not get into the JSON.
            with redirect_stdout(sys.stderr):
                verdicts[choice.label] = choice.verdict([pair.x, pair.y])
        except InputError:
            raise
        except Exception as error:
            verdicts[choice.label] = Verdict(0.0, decided=False, note=f"Failed. {describe(error)}")
            failed.add(choice.label)
    leads = choices[0].method.name == DEFAULT_METHOD or len(choices) == 1
    clock = (
        f"The time is from {pair.clock!r}."
        if pair.clock
        else "There is no time column, so the first row counts as the oldest."
    )
    return Answer(pair.names, len(pair.x), verdicts, choices[0].label if leads else None, [clock, *pair.notes], failed)


def survey(pairs: Iterable[UserPair], choice: Choice) -> Survey:
    """Ask one method about every pair. A verdict stands only if its p-value survives the correction."""
    from ..scoring.uncertainty import LEVEL, holm

    answers = [ask_methods(pair, [choice]) for pair in pairs]
    verdicts = [answer.verdicts[choice.label] for answer in answers]
    if any(verdict.direction != "undecided" and math.isnan(verdict.p_value) for verdict in verdicts):
        raise InputError(f"{choice.label} gives no p-value, so it cannot be corrected for the number of pairs.")
    corrected = holm(np.nan_to_num([verdict.p_value for verdict in verdicts], nan=1.0))
    for answer, verdict, p_value in zip(answers, verdicts, corrected.tolist(), strict=True):
        if verdict.decided and p_value >= LEVEL:
            verdict = replace(verdict, decided=False, note="The link is not significant among so many pairs.")
        answer.verdicts[choice.label] = replace(verdict, p_value=p_value)
    return Survey(choice.label, answers)


def _verdict_json(verdict: Verdict) -> dict[str, Any]:
    numbers = {name: float(getattr(verdict, name)) for name in ("confidence", "forward", "backward", "p_value")}
    finite = {name: value if math.isfinite(value) else None for name, value in numbers.items()}
    return {"direction": verdict.direction, **finite, "note": verdict.note}
