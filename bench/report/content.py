"""What a report says, apart from its format. All of it is plain text, which each format escapes."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from ..cube.schema import METHOD, TRIAL
from ..cube.views import attempted, cells, labels, provenance, restored
from ..scoring.metrics import Scorer
from ..scoring.shortcuts import shortcuts
from .tables import Board, TextTable, percent

_MARKED = {
    "prepared": ("†", "First saw unlabelled series from each condition."),
    "trained": (
        "§",
        "Trained on unscored records from each simulated condition, whose relation it therefore knows, or on the"
        " other recorded systems.",
    ),
    "control": ("‡", "A control, which knows nothing of causation and has no rank."),
}


class Report:
    """The parts of a cube's report. Pairs and networks each have a board of their own.

    `by` names what the tables are broken down by, and `differences` adds the paired comparisons.
    """

    def __init__(
        self,
        cube: xr.Dataset,
        metric: str | None = None,
        by: str | Sequence[str] | None = None,
        differences: bool = False,
    ) -> None:
        self.cube = cube = restored(cube)
        self.record, self.with_differences = provenance(cube), differences
        self.by = [by] if isinstance(by, str) else list(by or ["dataset"])
        self._footnotes: dict[str, str] = {}
        marks, whole = {label: self._marks_of(label) for label in labels(cube)}, Scorer(cube)
        asked = whole.metric(metric)
        kinds, scorers = {"Pairs": ~whole.networks, "Networks": whole.networks}, {"Overall": whole}
        if all(map(whole.has, kinds.values())):
            scorers = {title: Scorer(_part(whole, marked)) for title, marked in kinds.items()}
        self.boards = [
            Board(
                scorer, asked if metric and np.isfinite(scorer.values(asked)).any() else scorer.metric(), marks, title
            )
            for title, scorer in scorers.items()
        ]

    @property
    def scope(self) -> str:
        """What was run, in a line."""
        counts = {
            "method": self.cube.sizes[METHOD],
            "dataset": len(set(self.cube["dataset"].to_numpy())),
            "condition": self.cube.sizes["condition"],
            "trial": int(attempted(self.cube).sum()),
        }
        listing = ", ".join(f"{count:,} {word}{'s' * (count != 1)}" for word, count in counts.items())
        return f"{listing}. Seed {self.record['seed']}."

    def details(self, board: Board) -> list[TextTable]:
        """The tables that follow a board's leaderboard."""
        tables = [*board.breakdown(self.by, board.metric), *board.side_tables(self.by)]
        return [*tables, board.differences()] if self.with_differences else tables

    def legend(self, board: Board) -> list[str]:
        """How to read a board's leaderboard."""
        ties = "Methods share a range of ranks where none of them is significantly better than another"
        if board.metric.sign < 0 and board.scores["failed"].any():
            ties = f"A failure makes no call, so a method that often fails has no rank. {ties}"
        footnotes = [f"{mark} {text}" for text, mark in self._footnotes.items()]
        return [*board.legend(), f"{ties} (paired tests, Holm's correction).", *footnotes]

    def notices(self, board: Board) -> list[str]:
        """What a reader must know before citing the numbers."""
        lines, counts = [], attempted(board.cube).sum(axis=2)
        planned = (cells(board.cube, "draw") >= 0).sum(axis=1)
        for label, own in zip(labels(board.cube), counts, strict=True):
            if (own < planned).any():
                gap = f", and none in {np.count_nonzero(own == 0)} of the conditions" if not own.all() else ""
                lines.append(f"{label} has results for {own.sum():,} of {planned.sum():,} trials{gap}.")
        for control, found in shortcuts(board.cube).groupby("control", sort=False):
            where = ", ".join(
                f"{name} ({percent(value)}%)" for name, value in zip(found["dataset"], found["accuracy"], strict=True)
            )
            lines.append(f"Shortcut: the control {control}, or its opposite, beats chance on {where}.")
        return lines

    def credits(self) -> list[str]:
        """Who made the data."""
        makers: dict[str, list[str]] = {}
        for name in dict.fromkeys(self.cube["dataset"].to_numpy().tolist()):
            if credit := self.record["datasets"].get(name, {}).get("credit"):
                makers.setdefault(credit, []).append(name)
        return [f"{', '.join(names)}: {credit}" for credit, names in makers.items()]

    def _marks_of(self, label: str) -> str:
        """A method's footnote marks. Each account of a fitting has one star more than the last."""
        method = self.record["methods"].get(label, {})
        notes = [note for key, note in _MARKED.items() if method.get(key)]
        if fitted := method.get("fitted"):
            notes.insert(0, ("*" * (1 + sum("*" in mark for mark in self._footnotes.values())), fitted))
        return "".join(f" {self._footnotes.setdefault(text, mark)}" for mark, text in notes)


def _part(scorer: Scorer, marked: np.ndarray) -> xr.Dataset:
    """The trials that `marked` marks, with the methods that were tried on them."""
    tried = scorer.attempted & marked
    conditions = tried.any(axis=(0, 2))
    part = scorer.cube.isel({"condition": conditions, METHOD: tried.any(axis=(1, 2))})
    # One recorded system may have both pairs and networks.
    is_mixed = (scorer.attempted & ~marked)[:, conditions].any()
    return restored(part.where(xr.DataArray(marked[conditions], dims=TRIAL))) if is_mixed else part
