"""From stamped rows to evenly sampled series, oldest first. No row is dropped or moved in silence."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..contract import Array
from ..errors import InputError
from .table import Table

_REMEDY = (
    "--gaps longest uses the longest complete stretch. --gaps interpolate sorts the rows, averages repeats and"
    " fills the gaps. --gaps ignore takes the complete rows as evenly spaced."
)
# A step is regular within this share of the usual one. That allows for rounded stamps and a logger's jitter.
_JITTER = 0.45
_BLOCK = 2**15


@dataclass(frozen=True)
class Record:
    """Named series, their rows' numbers in `table`, and their stamps if they have any, from the column `clock`."""

    table: Table
    names: list[str]
    values: list[Array]
    rows: "pd.Index[int]"
    stamps: np.ndarray | None
    clock: str = ""
    zoned: bool = False

    def __getitem__(self, which: slice | np.ndarray) -> "Record":
        stamps = None if self.stamps is None else self.stamps[which]
        return replace(self, values=[each[which] for each in self.values], rows=self.rows[which], stamps=stamps)


def oldest_first(record: Record) -> Record:
    """The record, turned round if its stamps mostly fall."""
    if record.stamps is None:
        return record
    later, earlier = record.stamps[1:], record.stamps[:-1]
    if np.count_nonzero(later < earlier) <= np.count_nonzero(later > earlier):
        return record
    record.table.notes.append("The newest row comes first, so the rows were read from the bottom up.")
    return record[::-1]


def evenly_sampled(record: Record, gaps: str | None) -> Record:
    """The record as methods need it, repaired as `gaps` says, or else an error that names the rows."""
    table, complete = record.table, ~np.logical_or.reduce([np.isnan(series) for series in record.values])
    if not complete.any():
        raise InputError(f"{table.source} has no row with a value for each of {' and '.join(record.names)}.")
    start, stop = int(complete.argmax()), len(complete) - int(complete[::-1].argmax())
    if stop - start < len(complete):
        outside = np.r_[record.rows[:start], record.rows[stop:]]
        table.notes.append(f"Left out, before both series begin or after one ends: {table.rows(outside)}.")
    record, complete = record[start:stop], complete[start:stop]
    ticks = None if record.stamps is None or _exactly_even(record.stamps) else _ticks(record.stamps)
    problem = _problem(record, ticks)
    if not problem:
        return record
    if gaps is None:
        timed = [f"The time is from {record.clock!r}. --time names another column."] * bool(record.clock)
        raise InputError("\n".join([f"{table.source}: {problem}.", *timed, *table.notes, _REMEDY]))
    ticks = np.arange(len(complete), dtype=float) if ticks is None else ticks
    if gaps == "interpolate":
        return _interpolated(record, ticks)
    if gaps == "ignore":
        table.notes.append(
            f"Took {complete.sum():,} complete rows of {len(complete):,} as evenly spaced, although {problem}."
        )
        return record[complete]
    joined = complete[1:] & complete[:-1] & (np.abs(np.diff(ticks) - 1) <= _JITTER)
    edges = np.r_[0, np.flatnonzero(~joined) + 1, len(complete)]
    longest = int(np.diff(edges).argmax())
    kept = record[edges[longest] : edges[longest + 1]]
    table.notes.append(
        f"Used the longest complete stretch, {len(kept.rows):,} rows of {len(complete):,}: {table.rows(kept.rows)}."
    )
    return kept


def whole_months(stamps: np.ndarray) -> np.ndarray:
    """Stamps that are a month or more apart as their months, whichever day of the month they name."""
    if stamps.dtype.kind == "M":
        steps = np.abs(np.diff(np.sort(stamps[:1000][~np.isnat(stamps[:1000])])) / np.timedelta64(1, "D"))
        usual = np.median(steps[steps > 0]) if steps.any() else 0
        # Steps of exactly 28 or 30 days are not months.
        if usual >= 28 and np.mean(steps == usual) < 0.9:
            return stamps.astype("datetime64[M]")
    return stamps


def _exactly_even(stamps: np.ndarray) -> bool:
    """The usual case, which a long file should pass at little cost."""
    blocks = (stamps[start : start + _BLOCK + 1] for start in range(0, len(stamps), _BLOCK))
    return (
        len(stamps) > 1
        and stamps[1] > stamps[0]
        and all(np.all(np.diff(block) == stamps[1] - stamps[0]) for block in blocks)
    )


def _ticks(stamps: np.ndarray) -> Array:
    """The stamps in units of their usual step. Calendar months and business days count as even."""
    known = ~pd.isna(stamps)
    if not known.all():
        ticks = np.full(len(stamps), np.nan)
        ticks[known] = _ticks(stamps[known]) if known.any() else 0
        return ticks
    stamps = whole_months(stamps)
    if stamps.dtype.kind == "M" and stamps.dtype != "datetime64[M]" and len(stamps) > 5:
        daily = np.median(np.abs(np.diff(stamps[:1000])) / np.timedelta64(1, "D")) == 1
        if daily and np.is_busday(days := stamps.astype("datetime64[D]")).all():
            stamps = np.busday_count(days[0], days)
    elapsed: Array = (stamps - stamps[0]).astype(float)
    steps = np.diff(elapsed[:100_000])
    steps = np.diff(np.unique(elapsed)) if np.any(steps <= 0) else steps
    if not len(steps):
        return elapsed
    # The median resists gaps, and the mean around it undoes the rounding of stamps.
    median = np.quantile(steps, 0.5, method="lower")
    return elapsed / float(steps[np.abs(steps - median) <= _JITTER * median].mean())


def _problem(record: Record, ticks: Array | None) -> str:
    table, rows = record.table, record.rows
    if ticks is not None and not np.all(np.abs((steps := np.diff(ticks)) - 1) <= _JITTER):
        for wrong, wording in (
            (rows[np.isnan(ticks)], "the time stamp is missing or unreadable in"),
            (rows[1:][steps < 0], "the time stamps are out of order at"),
            (rows[1:][steps == 0], "a time stamp is repeated in"),
            (rows[1:][steps > 1 + _JITTER], "time stamps are missing, leaving a gap before"),
            (rows[1:][steps < 1 - _JITTER], "the time stamps are unevenly spaced at"),
        ):
            if len(wrong):
                return f"{wording} {table.rows(wrong)}"
    for name, series in zip(record.names, record.values, strict=True):
        if (missing := np.isnan(series)).any():
            return f"{name!r} has missing values in {table.rows(rows[missing])}"
    return ""


def _interpolated(record: Record, ticks: Array) -> Record:
    table, stamped = record.table, ~np.isnan(ticks)
    ticks = ticks[stamped] - np.nanmin(ticks, initial=np.inf)
    length = round(ticks.max(initial=0)) + 1
    values, filled = [], 0
    for name, series in zip(record.names, record.values, strict=True):
        known = pd.Series(series[stamped]).groupby(ticks.round(6)).mean().dropna()
        if 2 * len(known) < length:
            raise InputError(f"{table.source}: interpolation would invent most of {name!r}. Use --gaps longest.")
        values.append(np.interp(np.arange(length), known.index, known))
        filled += max(0, length - len(known))
    repeats, unstamped = len(ticks) - len(np.unique(ticks)), np.count_nonzero(~stamped)
    if 2 * repeats > len(ticks):
        raise InputError(
            f"{table.source}: most rows share their time with another, so {record.clock!r} is no clock. Use --time."
        )
    table.notes.append(
        f"Put the rows on an even grid of {length:,} times. Values interpolated: {filled:,}."
        f" Repeats averaged: {repeats:,}. Rows with no time left out: {unstamped:,}."
    )
    return replace(record, values=values, rows=pd.RangeIndex(1, length + 1), stamps=None)
