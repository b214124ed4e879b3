"""Series with their time stamps, on the way to an even clock; and how such stamps are spaced."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..contract import Array
from .clock import SAMPLE, Clock
from .table import Table

# A step is regular within this share of the usual one. That allows for rounded stamps and a logger's jitter.
JITTER = 0.45
_BLOCK = 2**15


@dataclass(frozen=True)
class Timeline:
    """Named series, their rows' numbers in `table`, their time if they have one, and each row's epoch.

    A series is NaN in the rows where it has no value. Only the `required` series decide which rows are used.
    """

    table: Table
    values: dict[str, Array]
    required: list[str]
    rows: "pd.Index[int]"
    clock: Clock | None
    epochs: np.ndarray | None = None

    def __getitem__(self, which: Any) -> "Timeline":
        values = {name: series[which] for name, series in self.values.items()}
        clock, epochs = self.clock and self.clock[which], None if self.epochs is None else self.epochs[which]
        return replace(self, values=values, rows=self.rows[which], clock=clock, epochs=epochs)

    @property
    def stamps(self) -> np.ndarray:
        """Each row's time, or else its position in its epoch."""
        if self.clock:
            return self.clock.stamps
        places = np.arange(len(self.rows))
        return np.asarray(places - np.maximum.accumulate(places * np.r_[True, ~self.continues]))

    @cached_property
    def complete(self) -> np.ndarray:
        """Which rows have a value for each required series."""
        return np.asarray(~np.logical_or.reduce([np.isnan(self.values[name]) for name in self.required]))

    @property
    def continues(self) -> np.ndarray:
        """For each row after the first, whether it is in the same epoch as the row before."""
        return np.ones(max(len(self.rows) - 1, 0), bool) if self.epochs is None else self.epochs[1:] == self.epochs[:-1]

    def timed(self, stamps: np.ndarray) -> "Timeline":
        """The record with other stamps."""
        return replace(self, clock=replace(self.clock or Clock("", stamps), stamps=stamps, wall=None))

    def on_new_rows(self, values: dict[str, Array], stamps: np.ndarray, epochs: np.ndarray | None) -> "Timeline":
        """The record with rows that are in no file."""
        table, rows = replace(self.table, unit="time", times=stamps), pd.RangeIndex(1, len(stamps) + 1)
        return replace(self, table=table, values=values, rows=rows, epochs=epochs).timed(stamps)


def is_exactly_even(stamps: np.ndarray) -> bool:
    """The usual case, which a long file should pass at little cost. Only floats may differ, in their last digits."""
    if len(stamps) < 2 or not stamps[1] > stamps[0]:
        return False
    step = stamps[1] - stamps[0]
    slack = step * (1e-4 if stamps.dtype.kind == "f" else 0)
    steps = (np.diff(stamps[start : start + _BLOCK + 1]) for start in range(0, len(stamps) - 1, _BLOCK))
    return all(step - slack <= block.min() and block.max() <= step + slack for block in steps)


def usual_days(stamps: np.ndarray) -> float:
    """The median number of days between distinct stamps, or 0."""
    return float(np.median(days)) if len(days := _days_apart(stamps)) else 0.0


def is_monthly(stamps: np.ndarray) -> bool:
    """Whether the stamps name months, quarters or years, on whichever day. Steps of exactly 28 or 30 days do not."""
    days = _days_apart(stamps)
    if not len(days) or np.median(days) < 28 or (np.mean(days == np.median(days)) >= 0.9 and np.median(days) < 365):
        return False
    return len(_days_apart(stamps[:SAMPLE].astype("datetime64[M]").astype("datetime64[s]"))) == len(days)


def positions(record: Timeline, which: np.ndarray | slice) -> tuple[Array, str]:
    """All the stamps as numbers, and their unit: months or business days, if the rows `which` allow it."""
    stamps = record.stamps
    if stamps.dtype.kind != "M":
        return stamps.astype(float), record.clock.unit if record.clock else ""
    if is_monthly(own := stamps[which]):
        return stamps.astype("datetime64[M]").astype(float), "months"
    if len(own) > 5 and usual_days(own) == 1 and np.is_busday(own.astype("datetime64[D]")).all():
        days = stamps.astype("datetime64[D]")
        return np.busday_count(days[0], days).astype(float), "business days"
    return seconds_of(stamps), "seconds"


def seconds_of(stamps: np.ndarray) -> Array:
    """The seconds since the first day began."""
    return np.asarray((stamps - stamps.min().astype("datetime64[D]")) / np.timedelta64(1, "s"))


def intervals(record: Timeline, times: Array, which: np.ndarray) -> Array:
    """The times between the rows `which`, within epochs."""
    steps = np.diff(times[which])
    return np.asarray(steps if record.epochs is None else steps[np.diff(record.epochs[which]) == 0])


def usual_step(steps: Array) -> float:
    """The median resists gaps, and the mean around it undoes the rounding of stamps."""
    if not len(steps := steps[steps > 0]):
        return 1.0
    median = np.quantile(steps[:: len(steps) // 100_003 + 1], 0.5, method="lower")
    return float(f"{steps[is_regular(steps, median)].mean():.10g}")


def is_regular(steps: Array, usual: float) -> np.ndarray:
    """Which steps are the usual one, but for jitter."""
    return np.abs(steps - usual) <= JITTER * usual


def _days_apart(stamps: np.ndarray) -> Array:
    if stamps.dtype.kind != "M":
        return np.empty(0)
    days = np.diff(np.sort(stamps[:SAMPLE])) / np.timedelta64(1, "D")
    return np.asarray(days[days > 0])
