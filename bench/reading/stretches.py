"""From a record in the order of time to its complete, evenly sampled stretches."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..contract import Array
from ..errors import InputError, printable
from .epochs import pooled
from .messages import listed
from .recording import Recording
from .resampling import on_one_clock
from .table import Options
from .timeline import Timeline, intervals, is_exactly_even, is_regular, positions, usual_step

# Gaps must leave this many rows that follow on from another.
_MIN_STEPS = 8
# A further series that lacks more than this share of the pair's rows is left out.
_MAX_HELD = 0.05


def recording_of(record: Timeline, options: Options) -> Recording:
    """The rows that have every required series, as `options.gaps` says, with the further series that fit them."""
    is_whole = len(record.rows) and record.complete.all() and record.epochs is None and not options.every
    if is_whole and (not record.clock or is_exactly_even(record.stamps)):
        times, unit = positions(record[:100], slice(None))
        return _finished(_with_others(record), np.empty(0, int), usual_step(np.diff(times)), unit)
    if options.gaps == "ignore" and pd.isna(record.stamps).any():
        record = record.timed(pd.Series(record.stamps).ffill().bfill().to_numpy())
    _check_overlap(record)
    record = _trimmed(on_one_clock(record.timed(record.stamps), options))
    complete, notes = record.complete, record.table.notes
    times, unit = positions(record, complete)
    step = usual_step(intervals(record, times, complete))
    problem = _gaps_in_words(record, complete, times / step)
    if problem and options.gaps == "interpolate":
        record, ticks = _interpolated(record, times / step)
    else:
        record, ticks = record[complete], times[complete] / step
    if problem and options.gaps == "ignore":
        notes.append(f"Took {len(ticks):,} complete rows of {len(complete):,} as evenly spaced, although {problem}.")
        ticks = replace(record, clock=None).stamps.astype(float)
    breaks = _breaks(record, ticks)
    if options.gaps == "longest" and len(breaks):
        edges = np.r_[0, breaks, len(ticks)]
        kept = slice(*edges[np.diff(edges).argmax() :][:2])
        record, ticks = record[kept], ticks[kept]
        rows = f"{len(ticks):,} rows of {len(complete):,}: {record.table.rows(record.rows)}"
        notes.append(f"Used the longest complete stretch, {rows}.")
    elif problem and len(breaks):
        notes.append(f"Used {len(breaks) + 1:,} complete stretches, with no lag across a break, because {problem}.")
    if problem and len(ticks) - len(_breaks(record, ticks)) <= _MIN_STEPS:
        remedy = " Without --gaps, all the stretches are used." * (options.gaps == "longest")
        raise InputError(f"{record.table.source}: too few rows remain between the gaps, since {problem}.{remedy}")
    record = _with_others(record)
    if not record.continues.all():
        record, remaining = pooled(record, ticks)
        ticks = ticks[remaining]
    return _finished(record, _breaks(record, ticks), step, unit)


def _breaks(record: Timeline, ticks: Array) -> np.ndarray:
    return np.flatnonzero(~(record.continues & is_regular(np.diff(ticks), 1))) + 1


def _check_overlap(record: Timeline) -> None:
    spans = {}
    for name in record.required:
        known = np.flatnonzero(~np.isnan(record.values[name]))
        if len(known) <= _MIN_STEPS and len(known) < max(len(record.rows), 1):
            count = f"{len(known)} values in {len(record.rows):,} rows"
            raise InputError(f"{record.table.source}: {name!r} has only {count}. The rest are missing, or NaN.")
        spans[name] = known[0], known[-1]
    late, early = max(spans, key=lambda name: spans[name][0]), min(spans, key=lambda name: spans[name][1])
    if spans[early][1] < spans[late][0]:
        ends, begins = (record.table.rows([record.rows[row]]) for row in (spans[early][1], spans[late][0]))
        raise InputError(
            f"{record.table.source}: the series have no time in common. {early!r} ends at {ends}, and {late!r} begins"
            f" at {begins}."
        )


def _trimmed(record: Timeline) -> Timeline:
    if (complete := record.complete).sum() < 2:
        raise InputError(f"{record.table.source} has too few times with a value for each of {listed(record.required)}.")
    start, stop = int(complete.argmax()), len(complete) - int(complete[::-1].argmax())
    if stop - start < len(complete):
        outside = record.table.rows(np.r_[record.rows[:start], record.rows[stop:]])
        record.table.notes.append(f"Left out, before the series all begin or after one ends: {outside}.")
    return record[start:stop]


def _gaps_in_words(record: Timeline, complete: np.ndarray, ticks: Array) -> str:
    """Why the complete rows do not follow on from one another, or nothing if they do."""
    places, table = np.flatnonzero(complete), record.table
    steps = np.diff(ticks[places])
    broken = ~is_regular(steps, 1) & (True if record.epochs is None else np.diff(record.epochs[places]) == 0)
    skipped = ~complete & np.r_[broken, False][np.cumsum(complete) - 1]
    problems = [
        f"{name!r} has missing values in {table.rows(record.rows[lacking])}"
        for name in record.required
        if (lacking := skipped & np.isnan(record.values[name])).any()
    ][:3]
    wordings = "time stamps are missing, leaving a gap before", "the time stamps are unevenly spaced at"
    for wrong, wording in zip((steps > 1, steps < 1), wordings, strict=True):
        if len(rows := places[1:][broken & wrong & (np.diff(places) == 1)]):
            problems.append(f"{wording} {table.rows(record.rows[rows])}")
    return ", and ".join(problems)


def _interpolated(record: Timeline, ticks: Array) -> tuple[Timeline, Array]:
    """The record on an even grid, epoch by epoch, and that grid."""
    stamps, epochs = record.stamps, np.cumsum(np.r_[0, ~record.continues])
    ends = pd.Series(ticks[record.complete]).groupby(epochs[record.complete]).agg(["min", "max"])
    lengths = (ends["max"] - ends["min"]).round().to_numpy(int) + 1
    lacking = {name: max(0, sum(lengths) - np.count_nonzero(~np.isnan(each))) for name, each in record.values.items()}
    sparse = [name for name in lacking if 2 * lacking[name] > sum(lengths)]
    for name in set(sparse) & set(record.required):
        raise InputError(
            f"{record.table.source}: interpolation would invent most of {name!r}. Without --gaps, the complete"
            " stretches are used, and nothing is invented."
        )
    grids = [first + np.arange(length) for first, length in zip(ends["min"], lengths, strict=True)]
    parts = [np.arange(*np.searchsorted(epochs, [epoch, epoch + 1])) for epoch in ends.index]

    def filled(series: Array) -> Array:
        pairs = zip(grids, [rows[~np.isnan(series[rows])] for rows in parts], strict=True)
        return np.concatenate([np.interp(at, ticks[n], series[n]) if len(n) else at * np.nan for at, n in pairs])

    # A further series that is mostly gaps is left out afterwards.
    values = {name: filled(series * (np.nan if name in sparse else 1)) for name, series in record.values.items()}
    elapsed = stamps - stamps[0]
    times = stamps[0] + filled(elapsed.astype(float)).astype(elapsed.dtype if stamps.dtype.kind == "M" else float)
    count, notes = sum(lacking[name] for name in record.required), record.table.notes
    notes.append(f"Put the rows on an even grid of {len(times):,} times. Values interpolated: {count:,}.")
    numbers = None if record.epochs is None else np.repeat(ends.index.to_numpy(), lengths)
    return record.on_new_rows(values, times, numbers), np.concatenate(grids)


def _with_others(record: Timeline) -> Timeline:
    """The record with its required series first, and no NaN in the further ones, which cost it no row."""
    values: dict[str, np.ndarray] = {name: record.values[name] for name in record.required}
    lacking = {name: np.isnan(series).mean() for name, series in record.values.items() if name not in values}
    if gappy := [name for name, share in lacking.items() if share > _MAX_HELD]:
        record.table.notes.append(f"Left out for their gaps, unless --given names them: {listed(gappy)}.")
    if held := [name for name, share in lacking.items() if 0 < share <= _MAX_HELD]:
        record.table.notes.append(f"Held the last value over a few gaps in the further series {listed(held)}.")
    for name, share in lacking.items():
        if share <= _MAX_HELD:
            values[name] = pd.Series(record.values[name]).ffill().bfill().to_numpy() if share else record.values[name]
    return replace(record, values=values)


def _finished(record: Timeline, breaks: np.ndarray, step: float, unit: str) -> Recording:
    table, clock = record.table, record.clock
    constant = [name for name, each in record.values.items() if each[0] == each[-1] and each.min() == each.max()]
    for name in sorted(set(constant) & set(record.required[:2])):
        raise InputError(
            f"{table.source}: {name!r} is constant in the {len(record.rows):,} rows that can be used, so it says"
            " nothing about direction."
        )
    if constant:
        table.notes.append(f"Left out as constant: {listed(constant)}.")
    values = {name: series for name, series in record.values.items() if name not in constant}
    notes = list(dict.fromkeys(map(printable, table.notes)))
    recording = Recording(tuple(values), np.array(list(values.values())).T, breaks, notes=notes)
    if not clock or not clock.name:
        return recording
    return replace(recording, times=clock.stamps, step=step, unit=unit, clock=clock.name)
