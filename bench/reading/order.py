"""Rows in the order of time, one for each stamp. No row is dropped or moved in silence."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import InputError
from .numbers import holds_numbers
from .recording import SECONDS
from .resampling import is_irregular
from .table import Column, Options
from .timeline import Timeline, is_exactly_even, positions

# Above this share of the rows, a repeat or a step backwards is how the file is built, and no slip.
_FEW = 0.1


def ordered(record: Timeline, others: Sequence[Column], options: Options) -> Timeline:
    """The record by epoch and then oldest first. `others` are the columns that might tell repeated stamps apart."""
    if record.epochs is None and (not record.clock or is_exactly_even(record.stamps)):
        return record
    if options.gaps != "ignore":
        record = _stamped(record)
    if record.epochs is not None:
        record = record[np.argsort(pd.factorize(record.epochs)[0], kind="stable")]
    later, earlier, within = record.stamps[1:], record.stamps[:-1], record.continues
    if np.count_nonzero(within & (later < earlier)) > 3 * np.count_nonzero(within & (later > earlier)):
        record.table.notes.append("The newest row comes first, so the rows were read from the bottom up.")
        record = record[::-1]
    if not record.clock:
        return record
    steps = np.diff(record.stamps).astype(float)[record.continues]
    if options.gaps == "ignore":
        if np.count_nonzero(steps == 0) > _FEW * len(steps):
            _check_not_panel(record, others, True)
        return record
    if np.all(steps > 0):
        return _from_packets(record) or record
    order = np.lexsort([record.stamps, *([] if record.epochs is None else [pd.factorize(record.epochs)[0]])])
    average = bool(options.every) or options.gaps == "interpolate"
    merged, clashes = _one_row_each(record[order], average)
    is_clashing = len(clashes) > _FEW * len(order)
    if is_clashing or (len(merged.rows) == len(order) and _overlaps(record, order)):
        _check_not_panel(record, others, is_clashing)
        # Runs that fit together into one even clock, such as all the Januaries and all the Februaries, are one record.
        is_one = not is_clashing and not is_irregular(merged, merged.complete) and record.stamps.dtype.kind == "M"
        if repaired := not is_one and (_from_packets(record) if np.all(steps >= 0) else _from_restarts(record, order)):
            return repaired
        if is_clashing and not options.every and (not average or 2 * len(merged.rows) < len(order)):
            raise InputError(
                f"{record.table.source}: the time in {record.clock.name!r} is repeated in {record.table.rows(clashes)}."
                " If a column names the trial or the subject, give it with --by. If the rows are evenly spaced, say"
                " --time none. To average them, give a step with --every."
            )
    if np.any(steps < 0):
        record.table.notes.append("The time stamps are out of order, so the rows were sorted.")
    if len(clashes):
        done, rows = "Averaged" if average else "Left out", record.table.rows(clashes)
        record.table.notes.append(f"{done}, because a time stamp is repeated with other values: {rows}.")
    elif extra := len(order) - len(merged.rows):
        record.table.notes.append(f"Rows merged with another that has the same time stamp: {extra:,}.")
    return merged


def _stamped(record: Timeline) -> Timeline:
    if not (unstamped := pd.isna(record.stamps)).any():
        return record
    if (lost := unstamped & record.complete).any():
        problem = f"the time stamp is missing or unreadable in {record.table.rows(record.rows[lost])}"
        # Above the first stamp there may be another table, such as the same series by year.
        if max(lost[unstamped.argmin() :].sum(), lost.sum() / 2.5) > 2 * _FEW * record.complete.sum():
            raise InputError(
                f"{record.table.source}: {problem}. Give its format, as in --date-format %d/%m/%Y, or say --time none"
                " if the rows are even and the oldest comes first."
            )
        record.table.notes.append(f"Left out, because {problem}.")
    return record[~unstamped]


def _one_row_each(record: Timeline, average: bool) -> tuple[Timeline, "pd.Index[int]"]:
    """A sorted record with the rows of one stamp merged, and the rows that disagree. Those are NaN, or averaged."""
    is_first = np.r_[True, (record.stamps[1:] != record.stamps[:-1]) | ~record.continues]
    starts, values = np.flatnonzero(is_first), {}
    clashing = np.zeros(len(starts), bool)
    for name, series in record.values.items():
        low, high = np.fmin.reduceat(series, starts), np.fmax.reduceat(series, starts)
        counts = np.maximum(np.add.reduceat(~np.isnan(series), starts), 1)
        mean = np.add.reduceat(np.nan_to_num(series), starts) / counts if average else np.nan
        values[name] = np.where(low < high, mean, low)
        clashing |= (low < high) & (name in record.required)
    return replace(record[starts], values=values), record.rows[clashing[np.cumsum(is_first) - 1]]


def _overlaps(record: Timeline, order: np.ndarray) -> bool:
    """Whether the rows are a few long runs, which sorting would shuffle into one another."""
    complete = record.complete
    backwards = np.count_nonzero(np.diff(record.stamps[complete]).astype(float) < 0)
    torn = np.count_nonzero(np.diff((np.cumsum(complete) - 1)[order[complete[order]]]) != 1)
    return bool(backwards <= _FEW * complete.sum() < torn and 4 * backwards < torn)


def _check_not_panel(record: Timeline, others: Sequence[Column], is_clashing: bool) -> None:
    """Refuse the rows of several subjects, naming the columns that tell them apart."""
    stamps = pd.DataFrame({0: record.stamps, 1: 0 if record.epochs is None else record.epochs})
    most, labels = stamps.value_counts().iloc[0], {}
    for column in others:
        cells = column.cells[~column.cells.index.duplicated()].ffill().reindex(record.rows)
        if 1 < cells.nunique() <= (1.5 * most * is_clashing if holds_numbers(column) else len(cells) / 2):
            labels[column.name] = cells.to_numpy()
    for names in [*([name] for name in labels), list(labels)]:
        rows = stamps.join(pd.DataFrame({name: labels[name] for name in names}))
        if names and record.clock and rows.duplicated().mean() < _FEW / 2:
            by = ",".join(filter(None, [record.table.by, *names]))
            raise InputError(
                f"{record.table.source}: {record.clock.name!r} repeats for each {' and '.join(map(repr, names))}."
                f" To use them all, each as an epoch of its own, say --by {by!r}."
            )


def _from_restarts(record: Timeline, order: np.ndarray) -> Timeline | None:
    """A clock that starts again, as with each trial or after a power cut, begins a new epoch."""
    restarts = np.r_[False, (record.stamps[1:] <= record.stamps[:-1]) | ~record.continues]
    if restarts.mean() > _FEW or not _overlaps(record, order):
        return None
    record.table.notes.append(f"The time starts again at {record.table.rows(record.rows[restarts])}.")
    return replace(record, epochs=np.cumsum(restarts))


def _from_packets(record: Timeline) -> Timeline | None:
    """Even samples that were stamped in packets of like size, or by a clock that is too coarse, with even stamps."""
    if is_exactly_even(record.stamps[:100]):
        return None
    times, unit = positions(record, slice(None))
    steps = np.diff(times)
    if len(steps) < 16 or (unit not in SECONDS and (unit or steps.all())) or record.complete.mean() <= 0.5:
        return None
    # Stamps within a packet are equal, or nearly so where each was taken as its sample was unpacked.
    within = 0.25 * np.mean(steps[:1000]) if steps.all() else 0
    starts = np.flatnonzero(np.r_[True, (steps > within) | ~record.continues])
    if not 3 < len(starts) < 0.9 * len(times):
        return None
    sizes, waits = np.diff(starts), np.diff(times[starts])
    size, wait = np.median(sizes), np.median(waits)
    is_quick = wait * SECONDS.get(unit, 0) <= (2 if within else 60)
    if size < 2 or not is_quick or np.mean(np.abs(sizes - size) <= max(1, size / 5)) < 0.9:
        return None
    is_gap = waits > 1.75 * wait
    is_usual = ~is_gap & (waits > 0)
    step = waits[is_usual].sum() / sizes[is_usual].sum()
    pauses = np.zeros(len(times))
    pauses[starts[1:][is_gap]] = np.maximum(waits - sizes * step, wait)[is_gap]
    elapsed = step * np.arange(len(times)) + np.cumsum(pauses)
    record.table.notes.append(f"The rows are stamped in packets of {size:g}, and were taken as evenly spaced.")
    is_dated = record.stamps.dtype.kind == "M"
    return record.timed(record.stamps[0] + ((1e9 * elapsed).astype("timedelta64[ns]") if is_dated else elapsed))
