"""Asking one method for the network among a recording's series."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..contract import Graph, GraphMethod
from ..plugins.calling import Choice, Context
from ..reading.recording import Recording
from ..running.progress import progress_bar
from .long_work import check_pairwise
from .words import finite, lag_scale, notes_on


@dataclass(frozen=True)
class Discovery:
    """The graph that the method `choice` found in a recording."""

    recording: Recording
    choice: Choice
    graph: Graph

    @cached_property
    def links(self) -> list[tuple[int, int]]:
        """The places of each edge's cause and effect, the highest score first.

        If the method calls no edges of its own, these are its best links, as many as there are series.
        """
        graph, count = self.graph, len(self.recording.names)
        causes, effects = np.nonzero(~np.eye(count, dtype=bool) if graph.edges is None else graph.edges)
        order = np.argsort(-graph.score[causes, effects], kind="stable")[: count if graph.edges is None else None]
        return list(zip(causes[order].tolist(), effects[order].tolist(), strict=True))

    @property
    def title(self) -> str:
        """What was found, in one line."""
        label, count, among = self.choice.label, len(self.links), f"among {len(self.recording.names):,} series"
        if self.graph.edges is None:
            return f"The {count:,} links that {label} scores highest {among}"
        kind = "direct link" if isinstance(self.choice.method, GraphMethod) else "link"
        return f"{label} finds {f'{count:,}' if count else 'no'} {kind}{'s' * (count > 1)} {among}"

    @property
    def caveat(self) -> str:
        """What the list of links does not say."""
        if self.graph.edges is None:
            return f"{self.choice.label} only ranks the links, and does not say which of them are real."
        if not isinstance(self.choice.method, GraphMethod):
            return "The links are not corrected for the number of pairs, so some may be due to chance."
        if not self.links:
            return "A link may be too weak, too slow or too rare to show in this record."
        return "Direct means not through another of these series. A driver that was not measured can pass for a link."

    @property
    def notes(self) -> list[str]:
        """What was done to the data."""
        return notes_on(self.recording, [self.choice])

    def as_json(self) -> dict[str, Any]:
        """The network for a program."""
        graph, names, (step, unit) = self.graph, self.recording.names, lag_scale(self.recording)
        arrays = {
            "lag": graph.lag,
            "delay": None if graph.lag is None else graph.lag * step,
            "strength": graph.strength,
            "score": graph.score,
            "p_value": graph.p_value,
        }
        links = [
            {"cause": names[i], "effect": names[j]}
            | {name: None if values is None else finite(values[i, j]) for name, values in arrays.items()}
            for i, j in self.links
        ]
        return {
            "method": self.choice.label,
            "columns": list(names),
            "n": len(self.recording.series),
            "unit": unit,
            "edges": None if graph.edges is None else links,
            "scores": np.where(np.eye(len(names), dtype=bool), None, graph.score).tolist(),  # type: ignore[call-overload]
            "note": graph.note,
        }


def find_network(recording: Recording, choice: Choice, progress: bool | None = None) -> Discovery:
    """Ask `choice` which series drive which. `progress` forces the bar on or off."""
    if not isinstance(choice.method, GraphMethod):
        check_pairwise(len(recording.names), f"{choice.label} judges each pair in turn. It")
    with progress_bar(choice.label, progress) as show:
        graph = choice.graph(list(recording.series.T), Context(breaks=recording.breaks, progress=show))
    return Discovery(recording, choice, replace(graph, names=list(recording.names)))
