"""Which columns of a table tell the time, and which are signals."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from .clock import calendar_part, calendar_stamps, dated_stamps, stamps_of
from .dates import is_clock, looks_like_time, names_a_zone
from .numbers import holds_numbers, sample_of
from .table import Column, Options, Table, plain

# A column so named is the time, whatever it holds.
_TIME_NAMES = {"time", "date", "datetime", "date time", "timestamp", "time stamp", "datum", "zeit", "fecha", "temps"}
# A column with one of these words in its name is the time if it keeps rising or falling.
_TIME_WORDS = _TIME_NAMES | {"t", "ts", "s", "ms", "sec", "seconds", "minutes", "hours", "days", "elapsed", "epoch"}
_TIME_WORDS |= {"year", "month", "week", "day", "hour", "minute", "second", "period", "quarter", "jahr", "age"}
_COUNTERS = {"index", "idx", "id", "i", "n", "no", "nr", "row", "sample", "step", "frame", "record", "unnamed 0"}
_SECONDS_SINCE_1973 = 1e8


@dataclass(frozen=True)
class Roles:
    """A table's candidate signals, and its time: numbers or datetime64, from the column called `clock`."""

    signals: list[Column]
    clock: str = ""
    stamps: np.ndarray | None = None
    zoned: bool = False


def roles_of(table: Table, options: Options, asked: Collection[Column]) -> Roles:
    """Tell time and index columns from signals. A column in `asked` is a signal, whatever it looks like."""
    free = [column for column in table.columns if column not in asked and len(column.cells)]
    numeric = [column for column in free if holds_numbers(column)]
    calendar = {part: column for column in free if (part := calendar_part(column, table))}
    named = [column for column in free if plain(column.name) in _TIME_NAMES and sample_of(column.cells)]
    counting = [column for column in numeric if _counts(column, table, len(numeric) + len(asked))]
    signals = [column for column in numeric if column not in [*calendar.values(), *named, *counting]]
    if options.time and options.time.lower() == "none":
        return Roles(signals)
    if options.time:
        chosen = table.find(options.time)
        return _timed(
            [each for each in signals if each is not chosen], chosen, stamps_of(chosen, table, options), table
        )
    if dated := [column for column in free if column not in numeric and _holds_times(column)]:
        _check_one_date(dated, [*signals, *asked], table, options)
        return _timed(signals, dated[0], dated_stamps(dated, calendar, table, options), table)
    if (stamps := calendar_stamps(calendar, table)) is not None:
        return Roles(signals, ", ".join(column.name for column in calendar.values()), stamps)
    # A true time comes before a bare row number, which a sort may have left in any order.
    for column in named or [each for each in counting if _is_time(each)]:
        return _timed(signals, column, stamps_of(column, table, options), table)
    for column in counting:
        if not _is_counter(column) and np.median(np.diff(_first_values(column))) < 0:
            raise InputError(
                f"{table.source}: column {column.name!r} keeps falling. If it is the time, and the newest row comes"
                f" first, say --time {column.name!r}. If not, say --time none."
            )
    for column in sorted(counting, key=_is_counter):
        return _timed(signals, column, stamps_of(column, table, options), table)
    return Roles(signals)


def _timed(signals: list[Column], clock: Column, stamps: np.ndarray, table: Table) -> Roles:
    sample = sample_of(clock.cells)
    if not len(stamps) or (pd.isna(stamps[0]) and pd.isna(stamps).all()):
        raise InputError(
            f"{table.source}: the time in column {clock.name!r}, such as {''.join(sample[:1])!r}, cannot be read."
            " Give its --date-format, as in %d/%m/%Y, or --time none if the rows are even and the oldest comes first."
        )
    return Roles(signals, clock.name, stamps, names_a_zone(sample[0]))


def _check_one_date(dated: list[Column], signals: list[Column], table: Table, options: Options) -> None:
    """Refuse series that stand side by side, each with dates of its own."""
    days, place = [column for column in dated if not is_clock(sample_of(column.cells)[0])], table.columns.index
    places = [place(signal) for signal in signals]
    for other in days[1:]:
        between = any(place(days[0]) < each < place(other) < max(places) for each in places)
        if between and not np.array_equal(stamps_of(days[0], table, options), stamps_of(other, table, options), True):
            raise InputError(
                f"{table.source}: the dates in {days[0].name!r} and {other.name!r} differ. Put each series with"
                " its dates in a file of its own, or name the column that holds for both with --time."
            )


def _holds_times(column: Column) -> bool:
    if column.cells.dtype.kind in "mM" or isinstance(column.cells.dtype, pd.PeriodDtype):
        return True
    sample = sample_of(column.cells)
    return 2 * sum(map(looks_like_time, sample)) > len(sample)


def _is_time(column: Column) -> bool:
    return bool(_TIME_WORDS & set(plain(column.name).split()) or _first_values(column)[0] > _SECONDS_SINCE_1973)


def _is_counter(column: Column) -> bool:
    return plain(column.name) in _COUNTERS or column.name == "column 1"


def _first_values(column: Column, count: int = 2000) -> np.ndarray:
    cells = column.cells.iloc[:count]
    numbers = cells if cells.dtype.kind != "O" else cells.astype("string").str.replace(",", ".")
    return pd.to_numeric(numbers, errors="coerce").dropna().to_numpy(float)


def _counts(column: Column, table: Table, numeric_columns: int) -> bool:
    """Whether a numeric column is a time or an index, by its name and by how it moves."""
    name, steps = plain(column.name), np.diff(_first_values(column))
    if len(steps) < 3 or not steps.any():
        return False
    one_way, leading = max(np.mean(steps > 0), np.mean(steps < 0)), column is table.columns[0]
    hinted = name in _COUNTERS or _is_time(column)
    if _even(steps) or (hinted and one_way > 0.9 and (leading or name not in ("t", "s", "i", "n"))):
        return True
    # Shuffled, a clock still has one row for each tick.
    if (hinted or _is_counter(column)) and _even(np.diff(np.sort(_first_values(column, len(column.cells))))):
        return True
    return bool(leading and numeric_columns > 2 and one_way == 1 and len(steps) >= 20)


def _even(steps: np.ndarray) -> bool:
    usual = np.median(steps)
    return bool(usual and np.mean(np.abs(steps - usual) <= 0.02 * abs(usual)) >= 0.9)
