"""The signals that a user means, out of all that a table has, made into a recording."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ..contract import Array
from ..errors import InputError
from .joining import comparable, joined
from .messages import listed
from .numbers import signal_of
from .order import ordered
from .recording import Recording
from .resampling import clocks_differ, is_irregular, on_one_clock
from .roles import Group, groups_of
from .shapes import pivoted
from .stretches import recording_of
from .table import Column, Options, Table
from .timeline import Timeline

# The most further series that go with a pair unless they are named.
MAX_OTHERS = 200


@dataclass(frozen=True, eq=False)
class Signal:
    """A series that can be chosen: a column of a group, under the name that the answer gives it."""

    name: str
    column: Column
    group: Group

    def values(self, notes: list[str], options: Options) -> Array:
        """The column's numbers. What had to be done to get them is added to `notes`."""
        return signal_of(self.column, replace(self.group.table, notes=notes), options.missing)


def signals_in(table: Table, keys: Sequence[str], needed: int, options: Options) -> tuple[list[Signal], list[Signal]]:
    """The signals that `keys` name, and the table's other signals. The caller will use at least `needed`."""
    table = replace(table, notes=list(table.notes))
    strange = [key for key in keys if not table.has(key)]
    asked = [] if strange else [table.find(key) for key in keys]
    groups = groups_of(table, options, asked)
    if len(groups) == 1 and not asked and (series := pivoted(groups[0], strange, needed)):
        groups, table = series, replace(table, columns=[column for group in series for column in group.signals])
    asked = asked or [table.find(key) for key in keys]
    if len(set(asked)) < len(asked):
        raise InputError("The same column is named twice.")
    signals = {column: Signal(column.name, column, group) for group in groups for column in group.signals}
    others = [signal for column, signal in signals.items() if column not in asked]
    # Among arrays of several lengths with no time, the short ones are settings and masks.
    longest = max((len(column.cells) for column in asked or signals), default=0)
    fitting = [signal for signal in others if signal.group.clock or len(signal.column.cells) == longest]
    return [signals[column] for column in asked], fitting if len(asked) + len(fitting) >= needed else others


def pair_recording(required: Sequence[Signal], others: Sequence[Signal], options: Options) -> Recording:
    """The `required` signals, and those of the `others` that fit their rows."""
    notes = notes_on(required)
    values = {signal: signal.values(notes, options) for signal in required}
    if len(others) > MAX_OTHERS:
        notes.append(f"The {len(others):,} further series are too many to take into account. Name some with --given.")
        others = []
    further, groups = _usable(others, notes, options), {signal.group for signal in required}
    if apart := [signal for signal in further if signal.group not in groups]:
        if all(signal.group.clock for signal in [*required, *apart]):
            with suppress(InputError):
                return recording_of(timeline_of(values, further, list(notes), options), options)
        notes.append(f"Left out, as they are on other clocks: {listed([signal.name for signal in apart])}.")
    further = {signal: series for signal, series in further.items() if signal not in apart}
    return recording_of(timeline_of(values, further, notes, options), options)


def network_recording(signals: Sequence[Signal], options: Options) -> Recording:
    """All the signals, less those whose gaps would cost the rest half of their rows."""
    notes = notes_on(signals)
    record = timeline_of(at_least_two(signals, notes, options), {}, notes, options)
    if not record.complete.all():
        known = {name: ~np.isnan(series) for name, series in record.values.items()}
        counts = {name: int(rows.sum()) for name, rows in known.items()}
        least = min(0.52 * float(np.median(list(counts.values()))), sorted(counts.values())[-2])
        # Slower series are worth a coarser step if that leaves enough rows, and if they are a third of all. A coarser
        # step blurs the time order among the rest.
        slow = [
            name for name, count in counts.items() if 100 <= count < least and not is_irregular(record, known[name])
        ]
        slow *= 3 * len(slow) >= len(slow) + sum(count >= least for count in counts.values())
        record = replace(record, required=[name for name, count in counts.items() if count >= least or name in slow])
        if clocks_differ(record):
            record, options = on_one_clock(record, options), replace(options, every=None)
        kept = record.required if options.gaps == "interpolate" else _sharing_rows(record)
        if gappy := [name for name in counts if name not in kept]:
            notes.append(f"Left out for their gaps, unless --columns names them: {listed(gappy)}.")
        record = replace(record, values={name: record.values[name] for name in kept}, required=kept)
    return recording_of(record, options)


def at_least_two(signals: Sequence[Signal], notes: list[str], options: Options) -> dict[Signal, Array]:
    """The values of the signals that are numbers and vary, or an error if there is no pair among them."""
    if len(values := _usable(signals, notes, options)) < 2:
        for signal in signals:
            signal.values(notes, options)
        names = listed([signal.name for signal in values]) or "none"
        raise InputError(f"There are fewer than two signals that are not constant: {names}.")
    return values


def notes_on(signals: Sequence[Signal]) -> list[str]:
    """What was done in reading the signals' tables."""
    return list(dict.fromkeys(note for signal in signals for note in signal.group.table.notes))


def timeline_of(
    required: dict[Signal, Array], others: dict[Signal, Array], notes: list[str], options: Options
) -> Timeline:
    """The signals as one record, oldest row first."""
    members: dict[Group, dict[str, Array]] = {}
    for signal, series in (required | others).items():
        members.setdefault(signal.group, {})[signal.name] = series
    rows = {signal.group: signal.column.cells.index for signal in required | others}
    names = [signal.name for signal in required]
    if clocks := {group: group.clock for group in members if group.clock}:
        clocks = dict(zip(clocks, comparable(list(clocks.values()), options.zone), strict=True))
    if len(members) > 1 and options.gaps == "ignore":
        # Records are joined on their stamps, so those cannot be ignored.
        options = replace(options, gaps=None)
    records = []
    for group, values in members.items():
        own = [name for name in names if name in values] or list(values)
        record = Timeline(replace(group.table, notes=notes), values, own, rows[group], clocks.get(group), group.epochs)
        labels = [*group.labels, *(column for column in group.signals[:MAX_OTHERS] if column.name not in own)]
        records.append(ordered(record, labels, options))
    return records[0] if len(records) == 1 else joined(records, names)


def _usable(signals: Sequence[Signal], notes: list[str], options: Options) -> dict[Signal, Array]:
    values, constant, textual = {}, [], []
    for signal in signals:
        try:
            series = signal.values(notes, options)
        except InputError:
            textual.append(signal.name)
            continue
        if np.fmin.reduce(series, initial=np.nan) < np.fmax.reduce(series, initial=np.nan):
            values[signal] = series
        else:
            constant.append(signal.name)
    reasons = {"as constant": constant, "for text among their numbers": textual}
    notes += [f"Left out {reason}: {listed(names)}." for reason, names in reasons.items() if names]
    return values


def _sharing_rows(record: Timeline) -> list[str]:
    """The fullest series, for as long as half of the steps that the first two share remain."""
    known = {name: ~np.isnan(record.values[name]) for name in record.required}
    fullest = sorted(known, key=lambda name: -np.count_nonzero(known[name]))
    used = np.logical_or.reduce(list(known.values()))
    steps = {name: rows[used][1:] & rows[used][:-1] for name, rows in known.items()}
    shared, kept = steps[fullest[0]] & steps[fullest[1]], set(fullest[:2])
    least = shared.sum() / 2
    for name in fullest[2:]:
        if (shared & steps[name]).sum() >= least:
            shared &= steps[name]
            kept.add(name)
    return [name for name in known if name in kept]
