"""Asking methods about a user's pair."""

import math
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any, Literal

from ..contract import GraphMethod, Verdict
from ..defaults import DEFAULT_METHOD
from ..errors import InputError, describe
from ..planning.selection import choose_methods
from ..plugins.calling import Choice, Context
from ..plugins.registry import Registry, missing_requirement
from ..reading.recording import Recording
from .words import finite, lag_scale, notes_on


def methods_to_ask(specs: Sequence[str], registry: Registry) -> list[Choice]:
    """The methods in `specs`, or the routine ones. The default method comes first."""
    routine = [name for name, method in registry.methods.items() if method.routine and not missing_requirement(method)]
    return sorted(choose_methods(specs or routine, registry), key=lambda choice: choice.method.name != DEFAULT_METHOD)


def takes_others(choice: Choice) -> bool:
    """Whether a method looks at more than the two series that it is asked about."""
    return isinstance(choice.method, GraphMethod) or "given" in choice.method.arguments


@dataclass(frozen=True)
class Answer:
    """The verdicts, by label, of the methods `choices` on a recording's first two series.

    `failed` holds the labels of the methods that raised an error.
    """

    recording: Recording
    choices: Sequence[Choice]
    verdicts: dict[str, Verdict]
    failed: set[str]

    @property
    def names(self) -> tuple[str, str]:
        """The names of x and y."""
        return self.recording.names[0], self.recording.names[1]

    @property
    def notes(self) -> list[str]:
        """What was done to the data."""
        return notes_on(self.recording, self.choices)

    @property
    def leader(self) -> Choice | None:
        """The method that has the last word: the default one, or the only one."""
        return self.choices[0] if self.choices[0].method.name == DEFAULT_METHOD or len(self.choices) == 1 else None

    @property
    def verdict(self) -> Verdict:
        """The leader's verdict, or else the bare direction that all decided methods share."""
        if self.leader:
            return self.verdicts[self.leader.label]
        camps = list(self.camps())
        return Verdict({"x->y": 1.0, "y->x": -1.0}[camps[0]] if len(camps) == 1 else 0.0)

    @property
    def explained(self) -> float:
        """The share of the effect's variance that the cause accounts for, or NaN."""
        return float(self.verdict.details.get("explained", math.nan))

    @property
    def others(self) -> Sequence[str]:
        """The further series that the leader was given."""
        return self.recording.names[2:] if self.leader and takes_others(self.leader) else ()

    def named(self, role: Literal["driver", "mediator", "controlled", "collider"]) -> list[str]:
        """The series for which the leader's details report that role."""
        details = self.verdict.details
        return [name for j, name in enumerate(self.others) if details.get(role) == j or details.get(f"{role}_{j}")]

    def camps(self) -> dict[str, list[str]]:
        """The methods that decided, by direction."""
        camps: dict[str, list[str]] = {}
        for label, verdict in self.verdicts.items():
            if verdict.direction != "undecided":
                camps.setdefault(verdict.direction, []).append(label)
        return camps

    def as_json(self) -> dict[str, Any]:
        """The answer for a program."""
        verdict, (step, unit) = self.verdict, lag_scale(self.recording)
        return {
            "x": self.names[0],
            "y": self.names[1],
            "n": len(self.recording.series),
            **_verdict_json(verdict, ("probability", "lag", "sign")),
            "delay": finite(verdict.lag * step),
            "unit": unit,
            "explained": finite(self.explained),
            "driver": next(iter(self.named("driver")), None),
            "mediator": next(iter(self.named("mediator")), None),
            "controlled": self.named("controlled"),
            "colliders": self.named("collider"),
            "verdicts": {label: _verdict_json(each) | {"note": each.note} for label, each in self.verdicts.items()},
        }


def ask(recording: Recording, choices: Sequence[Choice]) -> Answer:
    """Ask each method about the first two series, given the rest. One that raises an error is undecided."""
    answer, channels = Answer(recording, choices, {}, set()), list(recording.series.T)
    for choice in choices:
        try:
            # A method's prints must not get into the JSON.
            with redirect_stdout(sys.stderr):
                answer.verdicts[choice.label] = choice.verdict(channels, Context(breaks=recording.breaks))
        except InputError:
            raise
        except Exception as error:
            answer.verdicts[choice.label] = Verdict(0.0, decided=False, note=f"Failed. {describe(error)}")
            answer.failed.add(choice.label)
    return answer


def _verdict_json(
    verdict: Verdict,
    numbers: Sequence[str] = ("confidence", "forward", "backward", "p_value", "probability", "lag", "sign"),
) -> dict[str, Any]:
    values = {name: finite(getattr(verdict, name)) for name in numbers}
    return {"direction": verdict.direction, "relation": str(verdict.relation), **values}
