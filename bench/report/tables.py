"""A report's tables, as plain text that each format escapes."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..cube.schema import METHOD, Status
from ..cube.views import cells, controls, failed
from ..plugins.parameters import as_text
from ..scoring.leaderboard import confusion, means_by, paired_tests, ranked
from ..scoring.metrics import METRICS, Metric, Scorer

MAX_FAILURES = 200
_AREA = "area: the mean accuracy over all thresholds on the confidence"
_RELATIONS = {"x->y": "x → y", "y->x": "y → x", "both": "both ways", "common": "common driver", "none": "no link"}


@dataclass(frozen=True)
class TextTable:
    """A table of text. Its first `left` columns hold words, and the others numbers."""

    title: str
    headers: list[str]
    rows: list[list[str]]
    left: int = 1

    def fitted(
        self, width: float, gap: float = 2, measure: Callable[[Sequence[str]], float] | None = None
    ) -> Iterator["TextTable"]:
        """The table in as many parts as `width` needs, each with the columns of words.

        `measure` gives the width of a column, heading first. By default that is counted in letters.
        """
        widths = [
            gap + (measure(column) if measure else max(map(len, column)))
            for column in zip(self.headers, *self.rows, strict=True)
        ]
        parts: list[list[int]] = []
        for place in range(self.left, len(widths)):
            if not parts or sum(widths[each] for each in [*parts[-1], place]) - gap > width:
                parts.append(list(range(self.left)))
            parts[-1].append(place)
        for index, places in enumerate(parts):
            headers, *rows = ([row[place] for place in places] for row in [self.headers, *self.rows])
            yield replace(self, title="" if index else self.title, headers=headers, rows=rows)


class Board:
    """The tables for a cube's pairs, or for its networks, ranked by one metric. `marks` are footnotes' by method."""

    def __init__(self, scorer: Scorer, metric: Metric, marks: dict[str, str], title: str) -> None:
        self.scorer, self.cube, self.metric, self.title, self._marks = scorer, scorer.cube, metric, title, marks
        self.scores = ranked(scorer, metric)
        self.order: list[str] = sorted(self.scores.index, key=controls(self.cube).__contains__)
        idle = ["rank", "low", "high", "seconds", metric.name, *["failed"] * (not self.scores["failed"].any())]
        self._others = [str(name) for name in self.scores.dropna(axis=1, how="all") if name not in idle]

    def overall(self) -> TextTable:
        """The leaderboard. Tied methods show the range of places that they share."""
        rows = []
        for label in self.order:
            row: Any = self.scores.loc[label]
            rank = "" if pd.isna(row["rank"]) else f"{row['rank']:.0f}"
            if rank and (tied := (self.scores["rank"] == row["rank"]).sum()) > 1:
                rank += f"–{row['rank'] + tied - 1:.0f}"
            interval = "" if pd.isna(row["low"]) else f"{percent(row['low'])}–{percent(row['high'])}"
            first, *others = (percent(row[name]) for name in [self.metric.name, *self._others])
            rows.append([rank, label + self._marks[label], first, interval, *others, duration(row["seconds"])])
        headings = [METRICS[name].heading if name in METRICS else name for name in self._others]
        headers = ["rank", "method", self.metric.heading, "95% interval", *headings, "time"]
        return TextTable(f"{self.title}, in percent", headers, rows, 2)

    def legend(self) -> list[str]:
        """What the leaderboard's columns mean."""
        names = [self.metric.name, *self._others]
        lines = [f"{METRICS[name].heading}: {METRICS[name].meaning}" if name in METRICS else _AREA for name in names]
        return [f"{line}." for line in [*lines, "time: the median for one trial"]]

    @cached_property
    def by_dataset(self) -> pd.DataFrame:
        """The ranking metric by dataset and method."""
        return self.means(["dataset"], self.metric)

    def means(self, by: Sequence[str], metric: Metric) -> pd.DataFrame:
        """`means_by`, with the best method first."""
        table = means_by(self.cube, by, metric)
        return table[sorted(table, key=lambda label: self.order.index(label) if label in self.order else -1)]

    def breakdown(self, by: Sequence[str], metric: Metric) -> list[TextTable]:
        """A metric for each value of `by`, unless no trial has it."""
        table = self.by_dataset if (list(by), metric) == (["dataset"], self.metric) else self.means(by, metric)
        table = table.dropna(axis=1, how="all")
        keys = [key if len(by) > 1 else (key,) for key in table.index]
        rows = [[*map(value_text, key), *map(percent, row)] for key, row in zip(keys, table.to_numpy(), strict=True)]
        title = f"{capitalised(metric.heading)} by {' and '.join(by)}, in percent"
        return [TextTable(title, [*by, *map(str, table)], rows, len(by))] * bool(rows)

    def side_tables(self, by: Sequence[str]) -> list[TextTable]:
        """What the ranking metric leaves out: false calls between pairs, F1 on networks, and the confusion table."""
        other = METRICS["f1" if self.scorer.networks.any() else "false_calls"]
        tables = self.breakdown(by, other) if other.name in self._others else []
        return [*tables, self.confusion()] if self.metric.name == "relation" else tables

    def confusion(self) -> TextTable:
        """How each method answers each true relation."""
        table = confusion(self.cube)
        table = table if table["failed"].any() else table.drop(columns="failed")
        rows = [
            [label, _RELATIONS[str(truth)], *map(percent, row)]
            for label in self.order
            if label in table.index
            for truth, row in pd.DataFrame(table.loc[label]).iterrows()
        ]
        headers = ["method", "truth", *(_RELATIONS.get(str(name), str(name)) for name in table)]
        return TextTable("Answers for each true relation, in percent", headers, rows, 2)

    @cached_property
    def tests(self) -> pd.DataFrame:
        """The paired tests behind the ranks, in the leaderboard's order."""
        tests = paired_tests(self.scorer, self.metric, list(self.scores["rank"].dropna().index), with_intervals=True)
        return tests.sort_values(["better", "worse"], key=lambda column: column.map(self.order.index))

    def differences(self) -> TextTable:
        """Each two competing methods' difference."""
        rows = [
            [
                better,
                worse,
                f"{100 * gap:.1f}",
                f"{100 * low:.1f} to {100 * high:.1f}",
                f"{p:.2g}" if p >= 1e-4 else "<0.0001",
            ]
            for better, worse, gap, p, low, high in self.tests.to_numpy()
        ]
        headers = ["better", "worse", "difference", "95% interval", "corrected p"]
        return TextTable(f"Differences in {self.metric.heading}, in points", headers, rows, 2)


def failures(cube: xr.Dataset) -> TextTable:
    """The commonest failures: the method, the status, the message, where it first happened, and how often."""
    broke, messages, labels = failed(cube), cube["message"].to_numpy(), cube[METHOD].to_numpy()
    method, condition, _ = np.nonzero(broke)
    kinds = list(zip(method.tolist(), *(cells(cube, name)[broke].tolist() for name in ("status", "note")), strict=True))
    first = dict(zip(kinds[::-1], cube["condition"].to_numpy()[condition[::-1]], strict=True))
    rows = [
        [str(labels[kind[0]]), Status(kind[1]).name.lower(), str(messages[kind[2]]), str(first[kind]), f"{count:,}"]
        for kind, count in Counter(kinds).most_common(MAX_FAILURES)
    ]
    return TextTable(f"Failures: {len(kinds):,} trials", ["method", "status", "message", "first in", "trials"], rows, 4)


def value_text(value: Any) -> str:
    """A coordinate's value. A dataset that lacks the parameter has none."""
    return "none" if pd.isna(value) or value == "" else as_text(value)


def capitalised(words: str) -> str:
    """Words with a capital first letter, and the others as they were."""
    return words[:1].upper() + words[1:]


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
