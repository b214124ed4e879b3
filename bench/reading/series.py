"""The series that a user means, from one file or from two joined on time."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..contract import Array
from ..errors import InputError
from .files import read_table
from .numbers import signal_of
from .objects import checked
from .roles import Roles, roles_of
from .table import Column, Options, Table
from .timeline import Record, evenly_sampled, oldest_first, whole_months

MOST_SERIES = 100


@dataclass(frozen=True)
class UserPair:
    """Two series fit for a method, their names, what was done to the file to get them, and the time's column."""

    names: tuple[str, str]
    x: Array
    y: Array
    notes: list[str]
    clock: str


def read_pair(paths: Sequence[str], x: str | None, y: str | None, options: Options) -> UserPair:
    """The columns `x` and `y` of one file, or `x` of a first file and `y` of a second.

    A column may be left unnamed where only one choice remains.
    """
    return pair_in([read_table(path, options) for path in paths], x, y, options)


def pair_in(tables: Sequence[Table], x: str | None, y: str | None, options: Options) -> UserPair:
    """`read_pair`, for files that have been read already."""
    tables = [replace(table, notes=list(table.notes)) for table in tables]
    if len(tables) == 1:
        return _finished(_record(tables[0], {"--x": x, "--y": y}, options), options)
    first, second = _record(tables[0], {"--x": x}, options), _record(tables[1], {"--y": y}, options)
    return _finished(_joined(first, second), options)


def read_all_pairs(path: str, options: Options) -> Iterator[UserPair]:
    """Every two signals of a file."""
    table = read_table(path, options)
    roles = roles_of(table, options, ())
    if not 2 <= len(roles.signals) <= MOST_SERIES:
        raise InputError(f"{table.source} has {len(roles.signals)} signals. --all-pairs takes 2 to {MOST_SERIES}.")
    whole = _record_of(table, roles.signals, roles)
    varying = [place for place, series in enumerate(whole.values) if np.fmin.reduce(series) < np.fmax.reduce(series)]
    if constant := [name for place, name in enumerate(whole.names) if place not in varying]:
        table.notes.append(f"Left out as constant: {', '.join(constant)}.")
    if len(varying) < 2:
        raise InputError(f"{table.source} has fewer than two signals that are not constant.")
    for places in itertools.combinations(varying, 2):
        names, values = [whole.names[place] for place in places], [whole.values[place] for place in places]
        yield _finished(
            replace(whole, table=replace(table, notes=list(table.notes)), names=names, values=values), options
        )


def _record(table: Table, keys: dict[str, str | None], options: Options) -> Record:
    asked = {option: table.find(key) for option, key in keys.items() if key is not None}
    if len(set(asked.values())) < len(asked):
        raise InputError("--x and --y name the same column.")
    roles = roles_of(table, options, asked.values())
    if len(asked) + len(roles.signals) > len(keys):
        # A station's number, repeated in each row, is no series.
        roles = replace(roles, signals=[each for each in roles.signals if (each.cells != each.cells.iloc[0]).any()])
    if (open_options := [option for option in keys if option not in asked]) and len(roles.signals) != len(open_options):
        names = [column.name for column in [*asked.values(), *roles.signals]]
        timed = f", besides the time in {roles.clock!r}" if roles.clock else ""
        raise InputError(
            f"{table.source} has {len(names)} numeric series{timed}: {', '.join(names[:20]) or 'none'}"
            f"{', …' * (len(names) > 20)}. Name the columns to use with {' and '.join(open_options)}."
        )
    chosen = asked | dict(zip(open_options, roles.signals, strict=False))
    return _record_of(table, [chosen[option] for option in keys], roles)


def _record_of(table: Table, columns: list[Column], roles: Roles) -> Record:
    lengths = {column.name: len(column.cells) for column in columns}
    if roles.stamps is not None:
        lengths[roles.clock] = len(roles.stamps)
    if len(set(lengths.values())) > 1 or not all(lengths.values()):
        listing = ", ".join(f"{name!r} has {length:,}" for name, length in lengths.items())
        raise InputError(f"{table.source}: the series need one length above 0, but {listing}.")
    values = [signal_of(column, table) for column in columns]
    names, rows = [column.name for column in columns], columns[0].cells.index
    return oldest_first(Record(table, names, values, rows, roles.stamps, roles.clock, roles.zoned))


def _joined(first: Record, second: Record) -> Record:
    sources = first.table.source, second.table.source
    names = [*first.names, *second.names]
    if names[0] == names[1] or any(name.startswith("column ") for name in names):
        names = [Path(source).stem for source in sources]
    table = Table(" joined with ".join(sources), [], "time", first.table.notes + second.table.notes)
    if first.stamps is None and second.stamps is None:
        if len(first.rows) != len(second.rows):
            raise InputError(
                f"The two files have {len(first.rows):,} and {len(second.rows):,} rows, and no time to join on."
            )
        table.notes.append("Neither file has a time column, so they were joined row by row.")
        return Record(table, names, first.values + second.values, pd.RangeIndex(1, len(first.rows) + 1), None)
    if first.stamps is None or second.stamps is None or first.stamps.dtype.kind != second.stamps.dtype.kind:
        raise InputError("The two files do not both have a time column of one kind. --time none joins them row by row.")
    if first.zoned != second.zoned:
        raise InputError(
            "Only one of the two files names a time zone, so they may be hours apart. Give both one, or neither."
        )
    sides = [_by_time(record, stamps) for record, stamps in ((first, first.stamps), (second, second.stamps))]
    both = pd.concat(sides, axis=1, sort=True)
    if not both.notna().all(axis=1).any():
        raise InputError(f"{sources[0]} and {sources[1]} have no time stamp in common.")
    values = [both.iloc[:, place].to_numpy() for place in range(2)]
    table = replace(table, times=both.index)
    return Record(table, names, values, pd.RangeIndex(1, len(both) + 1), both.index.to_numpy(), first.clock)


def _by_time(record: Record, stamps: np.ndarray) -> "pd.Series[float]":
    index = pd.Index(whole_months(stamps) if stamps.dtype.kind == "M" else stamps.round(9))
    if (wrong := index.duplicated() | index.isna()).any():
        rows = record.table.rows(record.rows[wrong])
        raise InputError(f"{record.table.source} cannot be joined: its time stamp is repeated or missing in {rows}.")
    return pd.Series(record.values[0], index)


def _finished(record: Record, options: Options) -> UserPair:
    record = evenly_sampled(record, options.gaps)
    first, second = record.names
    x, y = checked(record.values[0], record.values[1], (f"The column {first!r}", f"The column {second!r}"))
    return UserPair((first, second), x, y, record.table.notes, record.clock)
