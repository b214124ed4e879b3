"""Time stamps from one column or from several."""

import re
from typing import Any

import numpy as np
import pandas as pd

from .dates import is_clock, month_numbers, parse_dates
from .numbers import holds_numbers, numbers_of, sample_of
from .table import Column, Options, Table, plain

# Each part of a date that may have a column to itself: its names, and its largest value.
_PARTS = {
    "year": ("year yr yyyy yy jahr année annee año", 9999),
    "month": ("month mo mon mnth mm monat mois mes", 12),
    "day": ("day dy dd tag jour día dia", 31),
    "day of year": ("doy yday", 366),
    "hour": ("hour hr hh stunde heure hora", 24),
    "minute": ("minute mn", 59),
    "second": ("second ss", 60),
}
_SECONDS = {"day": 86_400, "day of year": 86_400, "hour": 3600, "minute": 60, "second": 1}
_PACKED = {6: "%Y%m", 8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}


def stamps_of(column: Column, table: Table, options: Options) -> np.ndarray:
    """A column's times, as datetime64 or as numbers that grow with time."""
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
    if re.search(r"(?i)(\b|_|ka|yr)(bp|b2k|ago)\b", column.name):
        return -values
    first = f"{np.nan_to_num(values[0]):.0f}"
    packed = _PACKED.get(len(first)) if "1700" <= first[:4] <= "2200" else None
    if (date_format := options.date_format or packed) and not np.any(values % 1 > 0):
        text = pd.Series(values).astype("Int64").astype("string")
        # Seconds since 1970 have ten digits too, but soon run into a month or an hour that does not exist.
        if options.date_format or not np.isnat(parse_dates(text.dropna()[:500], date_format, where)).any():
            return parse_dates(text, date_format, where)
    return values


def calendar_part(column: Column, table: Table) -> str:
    """The part of a date that a column holds, if any."""
    name = plain(column.name)
    for part, (names, largest) in _PARTS.items():
        if name in names.split() or name == part:
            # On its own, mm is a length. Beside MM for the month, it is the minute.
            if column.name == "mm" and not any(plain(each.name) in ("dd", "hh") for each in table.columns):
                return ""
            if column.name == "mm" and any(each.name == "MM" for each in table.columns):
                return "minute"
            values = _part_values(column, table)
            fits = np.isfinite(values).any() and not np.any((values % 1 > 0) | (values > largest) | (values < 0))
            return part if fits else ""
    return ""


def calendar_stamps(calendar: dict[str, Column], table: Table) -> np.ndarray | None:
    """The time that two or more columns such as year, month and day give together."""
    if len(calendar) < 2:
        return None
    parts = {part: _part_values(column, table) for part, column in calendar.items()}
    year = parts.get("year", np.full(len(next(iter(parts.values()))), 2000.0))
    year = np.where(year < 100, year + np.where(year < 69, 2000, 1900), year)
    months = pd.DataFrame({"year": year, "month": 1 if "day of year" in parts else parts.get("month", 1), "day": 1})
    days = {"day of year"} if "day of year" in parts else {"day"}
    seconds = [
        (parts[part] - (part in days)) * _SECONDS[part] for part in parts if part in {*days, "hour", "minute", "second"}
    ]
    return np.asarray(pd.to_datetime(months, errors="coerce") + pd.to_timedelta(sum(seconds), unit="s"))


def dated_stamps(dated: list[Column], calendar: dict[str, Column], table: Table, options: Options) -> np.ndarray:
    """The date, with the time of day where that has columns of its own."""
    clocks = [column for column in dated if is_clock(sample_of(column.cells)[0])]
    days = [column for column in dated if column not in clocks]
    stamps = stamps_of(days[0], table, options) if days else calendar_stamps(calendar, table)
    if stamps is None:
        return stamps_of(clocks[0], table, options)
    if stamps.dtype.kind != "M" or np.any(stamps[:1000] > stamps[:1000].astype("datetime64[D]")):
        return stamps
    if clocks:
        times = stamps_of(clocks[0], table, Options())
        return np.asarray(stamps + (times - times.astype("datetime64[D]")))
    for part in {"hour", "minute", "second"} & calendar.keys():
        stamps = stamps + np.asarray(pd.to_timedelta(numbers_of(calendar[part], table) * _SECONDS[part], unit="s"))
    return stamps


def _part_values(column: Column, table: Table) -> np.ndarray:
    return numbers_of(column, table) if holds_numbers(column) else month_numbers(column.cells)
