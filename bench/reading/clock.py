"""The time of each row, from one column or from several: a date, then a time of day, then a zone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from . import dates
from .dates import dates_from, durations, is_duration, looks_like_time, parse_dates, unevenness
from .numbers import holds_numbers, numbers_of, readings, sample_of
from .table import Column, Options, Table, plain
from .zones import in_utc, is_zone, offset_name

# Each part of a date that may have a column to itself: its names, and its largest value.
_PARTS = {
    "year": ("year|yr|yyyy|yy|jahr|année|annee|año|ano|anno|jaar", 9999),
    "quarter": ("quarter|qtr|quartal|trimestre", 4),
    "month": ("month|mo|mon|mnth|mm|monat|mois|mes|mês|maand", 12),
    "week": ("week|wk|woche|semaine|semana", 53),
    "day of year": ("doy|yday|jday|day ?of ?year|julian ?day|julian|jd", 367),
    "day": ("day|dy|dd|tag|jour|día|dia|dag", np.inf),
    "hour": ("hour|hr|hh|stunde|heure|hora|uur|dec(imal)? ?hour|hour ?ending|hhmm(ss)?|h(ou)?r ?mi?n(ute)?", 240_000),
    "minute": ("minute|mn|mi|min", 59),
    "second": ("second|sec|ss", 61),
}
_SECONDS = {"hour": 3600, "minute": 60, "second": 1}
_UNITS = {"nanoseconds": "ns", "microseconds": "[uµ]s|micros", "milliseconds": "ms|msec|millis", "seconds": "s|secs?"}
_UNITS |= {"minutes": "mins?", "hours": "h|hrs?", "days": "d", "months": "mo", "years": "yrs?"}
# How the digits of a numeric time may divide: a year with its day, quarter, month or week; a date; a time of day.
_PACKINGS = {
    r"^(\d{4})(\d{3})$": r"\1-\2",
    r"^(\d{4})\.?([1-4])(?:00)?$": r"\1Q\2",
    r"^(\d{4})\.(\d\d)0$": r"\1-\2",
    r"^(\d{4})([0-5]\d)$": r"\1W\2",
    r"^(\d\d)(\d\d)(\d\d|\d{4})$": r"\1/\2/\3",
    r"^(\d\d)(\d\d)(\d\d)([0-2]\d(?:\d\d)*)$": r"\1-\2-\3 \4",
    r"^([0-2]?\d)([0-5]\d)([0-5]\d(?:\.\d+)?)$": r"\1:\2:\3",
    r"^([0-2]?\d)([0-5]\d)$": r"\1:\2",
}
# Enough rows to see how a clock ticks.
SAMPLE = 20_000


@dataclass(frozen=True, eq=False)
class Clock:
    """Each row's time, as datetime64 or as numbers in `unit`, from the columns called `name`.

    `zone` is "UTC" if the stamps are in it, and `wall` is then the local time. Otherwise it is empty, or is a zone's
    name that could not be understood, or the date from which the numbers count.
    """

    name: str
    stamps: np.ndarray
    unit: str = ""
    zone: str = ""
    wall: np.ndarray | None = None

    def __getitem__(self, which: Any) -> "Clock":
        return replace(self, stamps=self.stamps[which], wall=None if self.wall is None else self.wall[which])


def holds_times(column: Column) -> bool:
    """Whether a column holds dates or times of day, as such, as text, or packed into numbers such as 20210501."""
    cells = column.cells
    if cells.dtype.kind in "mM" or isinstance(cells.dtype, pd.PeriodDtype):
        return True
    if cells.dtype.kind in "iuf" or all(map(str.isdecimal, sample := sample_of(cells))):
        return _is_packed(np.asarray(cells.array[:500] if cells.dtype.kind in "iuf" else sample, float))
    return 2 * sum(looks_like_time(cell) and not readings(cell) for cell in sample) > len(sample)


def holds_zones(column: Column) -> bool:
    """Whether a column says in which zone each row's time is."""
    is_named = bool(column.words & {"tz", "timezone", "tzone"} or {"utc", "offset"} <= column.words)
    sample = sample_of(column.cells) if is_named or not holds_numbers(column) else []
    return bool(sample) and all(is_zone(_zone_in(cell)) for cell in set(sample))


def calendar_parts(columns: list[Column], table: Table) -> dict[str, Column]:
    """The columns that hold a part of a date, such as its month, by that part."""
    parts: dict[str, Column] = {}
    for place, column in enumerate(columns):
        name = plain(column.name)
        part = next((part for part, (names, _) in _PARTS.items() if re.fullmatch(names, name)), "")
        if name in ("period", "q") and "year" in parts:
            part = "quarter" if name == "q" or "".join(sample_of(column.cells)[:1]).startswith("Q") else "month"
        # After the hour, mm is the minute. Beside a year or a day it is the month, and otherwise a length.
        if name in ("mm", "min") and place and columns[place - 1] is parts.get("hour"):
            part = "minute"
        elif name == "min" or (name == "mm" and not {"yyyy", "yy", "dd"} & {plain(each.name) for each in columns}):
            part = ""
        if part and part not in parts and _fits(column, part, table):
            parts[part] = column
        elif column.is_nameless and place < 4 and (found := _nameless_parts(columns[place : place + 6], table)):
            return found
    return parts


def clock_of(column: Column, table: Table, options: Options) -> Clock:
    """The time in one column."""
    if holds_numbers(column) and not options.date_format and not holds_times(column):
        values = _part_values(column, table)
        if (text := _unpacked(values, f"{table.source}, column {column.name!r}")) is None:
            return _numeric_clock(column, values, table, options)
        column = replace(column, cells=text)
    return assembled([column], {}, [], table, options)


def assembled(
    dated: list[Column], parts: dict[str, Column], others: list[Column], table: Table, options: Options
) -> Clock:
    """The time that columns of dates, of times and of calendar parts give together. `others` hold its zone."""
    dated = list(map(_periods_spelled, dated))
    if len(dated) + len(parts) > 1:
        dated, parts = list(map(_carried, dated)), {part: _carried(column) for part, column in parts.items()}
    times = [column for column in dated if _holds_durations(column, len(dated) > 1)]
    days = [column for column in dated if column not in times]
    used, stamps, zones = list[Column](), None, None
    if days:
        # Of several dates, such as that of the reading and that of the download, the time is the first that moves.
        counts = [column.cells.iloc[:SAMPLE].nunique() for column in days] if len(days) > 1 else [1]
        used = [next(column for column, count in zip(days, counts, strict=True) if 2 * count >= max(counts))]
        stamps, zones = _parsed(used[0], table, options.date_format)
    elif used := [column for part, column in parts.items() if part not in _SECONDS]:
        stamps = _calendar_dates({part: _part_values(column, table) for part, column in parts.items()})
    if stamps is None or (stamps.dtype.kind == "M" and not hours_of(stamps).any()):
        for columns, time, named in _times_of_day(times, parts, table):
            # A time of day that tells no rows apart, such as the sunrise, is no part of the clock.
            if stamps is None or len(pd.unique((stamps + time)[:SAMPLE])) > len(pd.unique(stamps[:SAMPLE])):
                used, stamps = used + columns, time if stamps is None else stamps + time
                zones = zones if named is None else named
                break
    name = ", ".join(column.name for column in used)
    if stamps is None or (np.isnat(stamps[:1]).all() and np.isnat(stamps).all()):
        raise InputError(
            f"{table.source}: the time in column {name!r}, such as {''.join(sample_of(used[0].cells)[:1])[:80]!r},"
            " cannot be read. Give its format, as in --date-format %d/%m/%Y, or say --time none if the rows are even"
            " and the oldest comes first."
        )
    if stamps.dtype.kind == "m":
        return Clock(name, _unwrapped(stamps / np.timedelta64(1, "s")), "seconds")
    return _zoned(name, stamps, _zones_beside(used, others) if zones is None else zones, table, options)


def hours_of(stamps: np.ndarray) -> np.ndarray:
    """The time of day of the first few thousand stamps."""
    stamps = stamps[:SAMPLE][~np.isnat(stamps[:SAMPLE])]
    return np.asarray((stamps - stamps.astype("datetime64[D]")) / np.timedelta64(1, "h"))


def _zoned(name: str, stamps: np.ndarray, zones: Any, table: Table, options: Options) -> Clock:
    stamps, wall, zone = in_utc(stamps, zones, options.zone, f"{table.source}, column {name!r}")
    return Clock(name, stamps, zone=zone, wall=wall if zone else None)


def _zone_in(cell: object) -> str:
    """A cell as a zone's name. A number is hours, as in 5.5, or hours and minutes, as in -500."""
    if not re.fullmatch(r"[-+]?\d{1,4}(\.\d+)?", text := str(cell).strip()):
        return text
    return f"{float(text):+05.0f}" if abs(float(text)) > 14 else offset_name(float(text))


def _zones_beside(used: list[Column], others: list[Column]) -> Any:
    """The zones in a column of their own, or else the one in the header, as in "Time (GMT-05:00)"."""
    for column in others:
        return column.cells.map({cell: _zone_in(cell) for cell in column.cells.dropna().unique()}).to_numpy(object)
    header = " ".join(text for column in used for text in (column.name, *column.aliases)).replace("_", " ")
    names = re.findall(r"\b[A-Z]{3,4}(?: ?[-+]\d[\d:]*)?\b", re.sub(r"\b(utc|gmt)\b", "UTC", header))
    # "CET/CEST" does not say when summer time begins.
    return "/".join(dict.fromkeys(filter(is_zone, names))) or None


def _parsed(column: Column, table: Table, date_format: str | None = None) -> tuple[np.ndarray, Any]:
    """`parse_dates`, for a column of any type."""
    cells: Any = column.cells
    if isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.dt.to_timestamp()
    if cells.dtype.kind == "M" and cells.dt.tz is not None:
        wall = np.asarray(cells.dt.tz_localize(None))
        codes, hours = pd.factorize((wall - np.asarray(cells.dt.tz_convert(None))) / np.timedelta64(1, "h"))
        return wall, pd.Categorical.from_codes(codes, pd.Index(map(offset_name, hours)))
    if cells.dtype.kind in "mM":
        return np.asarray(cells), None
    if cells.dtype.kind in "iuf":
        cells = cells.where(cells.abs() < 1e18).round().astype("int64[pyarrow]").astype("string[pyarrow]")
        # As a number, 01052021 has lost its first digit.
        cells = cells.str.pad(int(cells.str.len().fillna(0).max()), fillchar="0")
    return parse_dates(cells, date_format, f"{table.source}, column {column.name!r}")


def _unpacked(values: np.ndarray, where: str) -> "pd.Series[str] | None":
    """Numbers such as 2021365 or 1990.4 written as dates or times, if that makes their steps more even."""
    sample = pd.unique(values[:SAMPLE][np.abs(values[:SAMPLE]) < 1e12])[:2000]
    if np.any(sample != sample.round(3)) or not (least := unevenness(durations(sample))):
        return None
    places, best = 3 * np.any(sample % 1), None
    spell = f"{{:0{len(f'{sample.max():.{places}f}')}.{places}f}}".format
    text = pd.Series(map(spell, sample))
    for digits, spelling in _PACKINGS.items():
        if text.str.match(digits).all():
            stamps, _ = parse_dates(text.str.replace(digits, spelling, regex=True), None, where)
            if not np.isnat(stamps).any() and unevenness(stamps) < least:
                least, best = unevenness(stamps), digits
    return pd.Series(map(spell, values)).str.replace(best, _PACKINGS[best], regex=True) if best else None


def _numeric_clock(column: Column, values: np.ndarray, table: Table, options: Options) -> Clock:
    header = " ".join([column.name, *column.aliases]).lower().replace("_", " ")
    unit = next((unit for unit, short in _UNITS.items() if re.search(rf"\b({short}|{unit}?)\b", header)), "")
    if re.search(r"(\b|ka|yr)(bp|b2k|ago)\b", header):
        return Clock(column.name, -values, "" if re.search(r"\b[km]", header) else unit)
    first = values[np.isfinite(values).argmax()]
    is_recent = 1700 < first < 2100 and not unit and not np.any(values % 1 > 0) and np.nanmax(values) < 2101
    if is_recent or (1000 <= first <= 2500 and "year" in calendar_parts([column], table)):
        return Clock(column.name, dates_from(values))
    if 20_000 < first < 70_000 and not unit and column.words & {"date", "datetime", "datum"}:
        # A spreadsheet counts days.
        return Clock(column.name, np.datetime64("1899-12-30") + durations(np.round(86_400 * values, 2)))
    for per_second in (1, 1e3, 1e6, 1e9):
        # A count from 1970 that has reached a year between 1990 and 2065.
        if 6.3e8 < first / per_second < 3e9 and (per_second > 1 or unit in ("", "seconds")):
            return _zoned(column.name, np.datetime64(0, "us") + durations(values / per_second), "UTC", table, options)
    return Clock(column.name, values, unit, header.partition(" since ")[2].strip())


def _is_packed(values: np.ndarray) -> bool:
    values = values[np.isfinite(values)]
    first = f"{values[0]:.0f}" if len(values) else ""
    if len(first) not in (6, 8, 10, 12, 14) or not "1700" <= first[:4] <= "2200" or np.any(values % 1):
        return False
    # Seconds since 1970 have ten digits too, but soon run into a month or an hour that does not exist.
    fields = [values // 10 ** (len(first) - end) % 100 for end in range(6, len(first) + 1, 2)]
    return np.ptp(values) < 500 * 10 ** (len(first) - 4) and all(
        low <= field.min() and field.max() <= high
        for field, low, high in zip(fields, (1, 1, 0, 0, 0), (12, 31, 24, 59, 60), strict=False)
    )


def _periods_spelled(column: Column) -> Column:
    """Economists write a quarter or a month as 1990:1. Hours and minutes would not stay within 1 and 12."""
    sample = sample_of(column.cells) if column.cells.dtype.kind == "O" else []
    if not sample or not all(re.fullmatch(r"(1[7-9]|2[01])\d\d:(0?[1-9]|1[0-2])", cell) for cell in sample):
        return column
    mark = "Q" if max(int(cell[5:]) for cell in sample) <= 4 else "-"
    return replace(column, cells=column.cells.str.replace(":", mark))


def _carried(column: Column) -> Column:
    """A date or a year that is written only where it changes holds for the rows below."""
    is_sparse = np.count_nonzero(np.diff(column.cells.iloc[:SAMPLE].notna())) > 3 and column.cells.isna().mean() > 0.6
    return replace(column, cells=column.cells.ffill()) if is_sparse else column


def _holds_durations(column: Column, beside_date: bool) -> bool:
    """Databases and spreadsheets put a time of day on the day from which they count."""
    sample = sample_of(column.cells) if column.cells.dtype.kind == "O" or beside_date else []
    is_undated = beside_date and ":" in "".join(sample) and all("1899" in cell or "1900" in cell for cell in sample)
    return column.cells.dtype.kind == "m" or is_undated or any(map(is_duration, sample[:1]))


def _part_values(column: Column, table: Table) -> np.ndarray:
    """A part of a date as numbers, from text too: "Mar", "M03" or "Q1"."""
    if holds_numbers(column):
        return np.where(np.isinf(values := numbers_of(column, table)), np.nan, values)
    codes, distinct = pd.factorize(column.cells.astype("string"))
    short = [re.sub(r"^\s*[A-Za-z]{1,4} ?(?=\d)", "", cell) for cell in distinct[:100]]
    numbers = [int(cell) if cell.isdecimal() else dates.month_number(cell) or np.nan for cell in short]
    return np.asarray(np.array([*numbers, np.nan])[np.minimum(codes, len(numbers))])


def _fits(column: Column, part: str, table: Table) -> bool:
    try:
        values = _part_values(replace(column, cells=column.cells.iloc[:SAMPLE]), replace(table, notes=[]))
    except InputError:
        return False
    values = values[~np.isnan(values)]
    if not len(values) or values.min() < 0 or np.mean(values <= _PARTS[part][1]) < 0.9:
        return False
    # HR is also a heart rate, which is not 0 at midnight.
    if plain(column.name) == "hr" and values.min() > 24:
        return False
    return part in ("day", "day of year", "hour", "second") or not np.any(values % 1)


def _nameless_parts(columns: list[Column], table: Table) -> dict[str, Column]:
    """In a file with no header, a year and the columns after it, as far as they are needed to tell the rows apart."""
    if columns[0].cells.dtype.kind not in "iuf":
        return {}
    years = np.asarray(columns[0].cells.array[:SAMPLE], float)
    if not 1700 <= years.min() <= years.max() <= 2200 or 2 * np.sum(np.diff(years) == 0) < len(years):
        return {}
    for order in (("year", "month", "day", "hour", "minute", "second"), ("year", "day of year", "hour", "minute")):
        parts: dict[str, Column] = {}
        for part, column in zip(order, columns, strict=False):
            if not _fits(column, part, table) or (part in ("month", "day") and column.cells.iloc[0] == 0):
                break
            parts[part] = column
            rows = pd.MultiIndex.from_arrays([each.cells.iloc[:SAMPLE] for each in parts.values()])
            # A typical meteorological year takes each month from another year.
            is_ordered = len(parts) > 3 or rows.is_monotonic_increasing or rows.is_monotonic_decreasing
            if is_ordered and rows.duplicated().mean() < 0.01:
                return parts
    return {}


def _calendar_dates(parts: dict[str, np.ndarray]) -> np.ndarray:
    year = parts.get("year", np.full(len(next(iter(parts.values()))), 2000))
    if "month" in parts and "day" in parts:
        return np.asarray(dates_from(year, parts["month"], parts["day"] // 1) + durations(parts["day"] % 1 * 86_400))
    if (day := parts.get("day of year", parts.get("day"))) is not None:
        return np.asarray(dates_from(year) + durations(86_400 * (day - 1)))
    if "week" in parts:
        return dates.week_dates(year, parts["week"])
    return dates_from(year, parts["month"] if "month" in parts else 3 * parts.get("quarter", 1) - 2)


def _times_of_day(
    times: list[Column], parts: dict[str, Column], table: Table
) -> Iterator[tuple[list[Column], np.ndarray, Any]]:
    """Each way to a time of day that the table offers: its columns, the times, and their zones."""
    for column in times:
        time, zones = _parsed(column, table)
        yield [column], time - time.astype("datetime64[D]") if time.dtype.kind == "M" else time, zones
    if values := {part: _part_values(parts[part], table) for part in _SECONDS if part in parts}:
        if "hour" in values:
            values["hour"] = _as_hours(values["hour"])
        yield [parts[part] for part in values], durations(sum(_SECONDS[part] * values[part] for part in values)), None


def _as_hours(values: np.ndarray) -> np.ndarray:
    """A column may count days or hours, be HHMM or HHMMSS, or count minutes or seconds. The first that fits holds."""
    readings = [24 * values, values] if np.any(values % 1 > 0) else [values]
    if not np.any((values % 100 >= 60) | (values // 100 % 100 >= 60) | (values % 1 > 0)):
        readings.append(values // 100 + values % 100 / 60)
        readings.append(values // 10_000 + values // 100 % 100 / 60 + values % 100 / 3600)
    fitting = [hours for hours in [*readings, values / 60] if np.fmax.reduce(hours) <= 24]
    return np.asarray(fitting[0] if fitting else values / 3600)


def _unwrapped(seconds: np.ndarray) -> np.ndarray:
    """Times of day that run on past midnight."""
    known = ~np.isnan(seconds)
    if np.all(seconds[known] <= 86_400):
        seconds[known] = np.unwrap(seconds[known], period=86_400)
    return seconds
