"""Which columns of a table tell the time, and which are signals."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from .dates import is_clock, looks_like_time, parse_dates
from .numbers import holds_numbers, numbers_of, sample_of
from .table import Column, Options, Table, plain

# A column so named is the time, whatever it holds.
_TIME_NAMES = {"time", "date", "datetime", "date time", "timestamp", "time stamp", "datum", "zeit", "fecha", "temps"}
# A column with one of these words in its name is the time if it keeps rising or falling.
_TIME_WORDS = _TIME_NAMES | {"t", "ts", "s", "ms", "sec", "seconds", "minutes", "hours", "days", "elapsed", "epoch"}
_TIME_WORDS |= {"year", "month", "week", "day", "hour", "minute", "second", "period", "quarter"}
_COUNTERS = {"index", "idx", "id", "i", "n", "no", "nr", "row", "sample", "step", "frame", "record", "unnamed 0"}
_CALENDAR = ("year", "month", "day", "hour", "minute", "second")
_SHORT_NAMES = {"yr": "year", "yyyy": "year", "mo": "month", "mon": "month", "mnth": "month", "dy": "day", "hr": "hour"}


@dataclass(frozen=True)
class Roles:
    """A table's candidate signals, and its time: numbers or datetime64, from the column called `clock`."""

    signals: list[Column]
    clock: str
    stamps: np.ndarray | None


def roles_of(table: Table, options: Options, asked: Collection[Column]) -> Roles:
    """Tell time and index columns from signals. A column in `asked` is a signal, whatever it looks like."""
    free = [column for column in table.columns if column not in asked and len(column.cells)]
    numeric = [column for column in free if holds_numbers(column)]
    calendar = {part: column for column in numeric if (part := _calendar_part(column, table))}
    dated = [column for column in free if column not in numeric and _holds_times(column)]
    named = [column for column in free if plain(column.name) in _TIME_NAMES and len(sample_of(column.cells))]
    counting = [column for column in numeric if _counts(column, table, len(numeric) + len(asked))]
    # A named time comes before a bare row number, which a sort may have left in any order.
    counting.sort(key=lambda column: not _TIME_WORDS & set(plain(column.name).split()))
    signals = [column for column in numeric if column not in [*calendar.values(), *named, *counting]]
    if options.time and options.time.lower() == "none":
        return Roles(signals, "", None)
    if options.time:
        chosen = table.find(options.time)
        return Roles([each for each in signals if each is not chosen], chosen.name, _stamps(chosen, table, options))
    if dated:
        return Roles(signals, dated[0].name, _joined(dated, calendar, table, options))
    if {"year", "month"} <= calendar.keys():
        parts = {"day": 1} | {part: numbers_of(column, table) for part, column in calendar.items()}
        return Roles(signals, "year, month, …", np.asarray(pd.to_datetime(pd.DataFrame(parts), errors="coerce")))
    for column in [*named, *counting]:
        return Roles(signals, column.name, _stamps(column, table, options))
    return Roles(signals, "", None)


def _holds_times(column: Column) -> bool:
    if column.cells.dtype.kind in "mM" or isinstance(column.cells.dtype, pd.PeriodDtype):
        return True
    sample = sample_of(column.cells)
    return 2 * sum(map(looks_like_time, sample)) > len(sample)


def _calendar_part(column: Column, table: Table) -> str:
    part = _SHORT_NAMES.get(plain(column.name), plain(column.name))
    return part if part in _CALENDAR and not np.any(numbers_of(column, table) % 1 > 0) else ""


def _counts(column: Column, table: Table, numeric_columns: int) -> bool:
    """Whether a numeric column is a time or an index, by its name and by how it moves."""
    name, cells = plain(column.name), column.cells.iloc[:2000]
    values = pd.to_numeric(
        cells if cells.dtype.kind != "O" else cells.astype("string").str.replace(",", "."), errors="coerce"
    )
    steps = np.diff(values.dropna().to_numpy(float))
    if len(steps) < 3 or not steps.any():
        return False
    one_way = max(np.mean(steps > 0), np.mean(steps < 0))
    if _even(steps):
        return True
    if name in _COUNTERS or _TIME_WORDS & set(name.split()) or name == "column 1":
        # Shuffled, a clock still has one row for each tick.
        whole = column.cells.dropna().to_numpy(float) if cells.dtype.kind in "iuf" else values.dropna().to_numpy(float)
        if _even(np.diff(np.sort(whole))):
            return True
    if name in _COUNTERS or _TIME_WORDS & set(name.split()):
        return bool(one_way > 0.9 and (name not in ("t", "s", "i", "n") or column is table.columns[0]))
    return bool(column is table.columns[0] and numeric_columns > 2 and one_way == 1 and len(steps) >= 20)


def _even(steps: np.ndarray) -> bool:
    usual = np.median(steps)
    return bool(usual and np.mean(np.abs(steps - usual) <= 0.02 * abs(usual)) >= 0.9)


def _stamps(column: Column, table: Table, options: Options) -> np.ndarray:
    cells: Any = column.cells
    if isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.dt.to_timestamp()
    if cells.dtype.kind == "m":
        return np.asarray(cells.dt.total_seconds())
    if cells.dtype.kind == "M":
        return np.asarray(pd.to_datetime(cells, utc=True).dt.tz_localize(None))
    where = f"{table.source}, column {column.name!r}"
    if not holds_numbers(column) or (options.date_format and cells.dtype.kind == "O"):
        return parse_dates(cells, options.date_format, where)
    values = numbers_of(column, table)
    digits = {6: "%Y%m", 8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
    first = f"{np.nan_to_num(values[0]):.0f}"
    packed = digits.get(len(first)) if "1700" <= first[:4] <= "2200" else None
    if (date_format := options.date_format or packed) and not np.any(values % 1 > 0):
        text = pd.Series(values).astype("Int64").astype("string")
        # Seconds since 1970 have ten digits too, but soon run into a month or an hour that does not exist.
        if options.date_format or not np.isnat(parse_dates(text.dropna()[:500], date_format, where)).any():
            return parse_dates(text, date_format, where)
    return values


def _joined(dated: list[Column], calendar: dict[str, Column], table: Table, options: Options) -> np.ndarray:
    """The date, with the time of day where that has a column of its own."""
    clocks = [column for column in dated if is_clock(sample_of(column.cells)[0])]
    days = [column for column in dated if column not in clocks]
    stamps = _stamps((days or clocks)[0], table, options)
    if not days or stamps.dtype.kind != "M" or np.any(stamps[:1000] > stamps[:1000].astype("datetime64[D]")):
        return stamps
    if clocks:
        times = _stamps(clocks[0], table, Options())
        return np.asarray(stamps + (times - times.astype("datetime64[D]")))
    for part, seconds in (("hour", 3600), ("minute", 60)):
        if part in calendar:
            stamps = stamps + np.asarray(pd.to_timedelta(numbers_of(calendar[part], table) * seconds, unit="s"))
    return stamps


def check_readable(roles: Roles, table: Table) -> None:
    """Refuse a time column of which nothing can be read, since the rows' order would go unchecked."""
    if roles.stamps is not None and pd.isna(roles.stamps[0]) and pd.isna(roles.stamps).all():
        raise InputError(
            f"{table.source}: the time in column {roles.clock!r} cannot be read. Give its --date-format,"
            " or --time none if the rows are evenly spaced and the oldest comes first."
        )
