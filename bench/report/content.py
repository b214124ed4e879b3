"""What a report says, apart from its format. All of it is plain text, which each format escapes."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..cube.schema import METHOD, Status
from ..cube.views import attempted, cells, controls, failed, provenance, restored, split
from ..scoring.leaderboard import leaderboard, scores
from ..scoring.shortcuts import shortcuts

MAX_FAILURES = 200

# The leaderboard's columns: their headings, and what they mean.
_COLUMNS = {
    "accuracy": ("accuracy", "forced choice over linked pairs, where a failure earns 0 and no lean earns ½"),
    "area": ("area", "the mean accuracy over all thresholds on the confidence"),
    "coverage": ("coverage", "linked pairs decided"),
    "decided_wrong": ("wrong", "linked pairs decided wrongly"),
    "false_calls": ("false calls", "unlinked pairs decided"),
    "failed": ("failed", "trials with no verdict"),
}


@dataclass(frozen=True)
class TextTable:
    """A table of text. Its first `left` columns hold words, and the others numbers."""

    title: str
    headers: list[str]
    rows: list[list[str]]
    left: int = 1


class Report:
    """The parts of a cube's report, each worked out when first asked for."""

    def __init__(self, cube: xr.Dataset) -> None:
        cube = restored(cube)
        self.cube, self.record, self.board = cube, provenance(cube), leaderboard(cube)
        self._controls = controls(cube)
        self.order: list[str] = sorted(self.board.index, key=self._controls.__contains__)

    @property
    def scope(self) -> str:
        """What was run, in a line."""
        counts = {
            "method": self.cube.sizes[METHOD],
            "dataset": len(set(self.cube["dataset"].to_numpy())),
            "condition": self.cube.sizes["condition"],
            "trial": int(attempted(self.cube).sum()),
        }
        return (
            ", ".join(f"{count:,} {word}{'s' * (count != 1)}" for word, count in counts.items())
            + f". Seed {self.record['seed']}."
        )

    @cached_property
    def by_dataset(self) -> pd.DataFrame:
        """The scores by dataset and method."""
        blocks = {name: scores(part) for name, part in split(self.cube, "dataset")}
        return pd.DataFrame(pd.concat(blocks, names=["dataset"]))

    def overall(self) -> TextTable:
        """The leaderboard. Columns that have nothing to say are left out."""
        shown, rows = self._shown_columns(), []
        for label in self.order:
            row: Any = self.board.loc[label]
            tied = not pd.isna(row["rank"]) and (self.board["rank"] == row["rank"]).sum() > 1
            rank = "" if pd.isna(row["rank"]) else f"{row['rank']:.0f}{'=' * bool(tied)}"
            interval = "" if pd.isna(row["low"]) else f"{percent(row['low'])}–{percent(row['high'])}"
            numbers = [percent(row[name]) for name in shown]
            rows.append([rank, self._marked(label), numbers[0], interval, *numbers[1:], duration(row["seconds"])])
        headings = [_COLUMNS[name][0] for name in shown]
        return TextTable(
            "Overall, in percent", ["rank", "method", headings[0], "95% interval", *headings[1:], "time"], rows, 2
        )

    def datasets(self) -> list[TextTable]:
        """Accuracy by dataset, and false calls where pairs are unlinked."""
        sheets = []
        for column, title in (("accuracy", "Accuracy by dataset"), ("false_calls", "False calls by dataset")):
            table = self.by_dataset[column].unstack(sort=False)[self.order].dropna(how="all")
            rows = [[str(name), *map(percent, row)] for name, row in table.iterrows()]
            sheets += [TextTable(f"{title}, in percent", ["dataset", *self.order], rows)] * bool(rows)
        return sheets

    def failures(self) -> TextTable:
        """The commonest failures: the method, the status, the message, where it first happened, and how often."""
        broke, messages = failed(self.cube), self.cube["message"].to_numpy()
        method, condition, _ = np.nonzero(broke)
        kinds = list(
            zip(
                method.tolist(),
                cells(self.cube, "status")[broke].tolist(),
                cells(self.cube, "note")[broke].tolist(),
                strict=True,
            )
        )
        first = dict(zip(kinds[::-1], self.cube["condition"].to_numpy()[condition[::-1]], strict=True))
        labels = self.cube[METHOD].to_numpy()
        rows = [
            [str(labels[kind[0]]), Status(kind[1]).name.lower(), str(messages[kind[2]]), str(first[kind]), f"{count:,}"]
            for kind, count in Counter(kinds).most_common(MAX_FAILURES)
        ]
        return TextTable(
            f"Failures: {len(kinds):,} trials", ["method", "status", "message", "first in", "trials"], rows, 4
        )

    def legend(self) -> list[str]:
        """How to read the leaderboard."""
        meanings = "; ".join(": ".join(_COLUMNS[name]) for name in self._shown_columns())
        lines = [
            f"{meanings}; time: the median for a pair.",
            "Methods share a rank until significantly outdone (paired tests, Holm's correction).",
        ]
        methods = [self.record["methods"].get(label, {}) for label in self.order]
        lines += [f"* {note}" for note in dict.fromkeys(method.get("fitted") for method in methods) if note]
        if any(method.get("prepared") for method in methods):
            lines.append("† First saw unlabelled series from each condition.")
        if self._controls:
            lines.append("‡ A control, which knows nothing of causation and has no rank.")
        return lines

    def notices(self) -> list[str]:
        """What a reader must know before citing the numbers."""
        lines, counts = [], attempted(self.cube).sum(axis=2)
        planned = (cells(self.cube, "draw") >= 0).sum(axis=1)
        for label, own in zip(self.cube[METHOD].to_numpy(), counts, strict=True):
            if (own < planned).any():
                gap = f", and none in {np.count_nonzero(own == 0)} of the conditions" if not own.all() else ""
                lines.append(f"{label} has results for {own.sum():,} of {planned.sum():,} pairs{gap}.")
        for control, found in shortcuts(self.cube).groupby("control", sort=False):
            where = ", ".join(
                f"{name} ({percent(value)}%)" for name, value in zip(found["dataset"], found["accuracy"], strict=True)
            )
            lines.append(f"Shortcut: the control {control}, or its opposite, beats chance on {where}.")
        return lines

    def credits(self) -> list[str]:
        """Who made the data."""
        makers: dict[str, list[str]] = {}
        for name in dict.fromkeys(self.cube["dataset"].to_numpy().tolist()):
            if credit := self.record["datasets"][name]["credit"]:
                makers.setdefault(credit, []).append(name)
        return [f"{', '.join(names)}: {credit}" for credit, names in makers.items()]

    def _shown_columns(self) -> list[str]:
        idle = {"false_calls": self.board["false_calls"].isna().all(), "failed": not self.board["failed"].any()}
        return [name for name in _COLUMNS if not idle.get(name)]

    def _marked(self, label: str) -> str:
        method = self.record["methods"].get(label, {})
        marks = {"fitted": " *", "prepared": " †", "control": " ‡"}
        return label + "".join(mark for key, mark in marks.items() if method.get(key))


def percent(share: float) -> str:
    """A share in percent. Only none is 0.0, and only all is 100.0."""
    if pd.isna(share):
        return ""
    return f"{100 * (min(max(share, 0.001), 0.999) if 1e-9 < share < 1 - 1e-9 else share):.1f}"


def duration(seconds: float) -> str:
    """A time in the unit that suits it."""
    if pd.isna(seconds):
        return ""
    size, unit = next(((size, unit) for size, unit in ((1, "s"), (1e-3, "ms")) if seconds >= size), (1e-6, "µs"))
    return f"{seconds / size:.{int(seconds < 10 * size)}f} {unit}"
