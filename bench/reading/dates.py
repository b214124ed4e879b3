"""Dates and times of day, in their many spellings.

Cells that differ only in their digits have their fields in the same places. So each such pattern is taken apart once,
and the digits of all its cells are then read together.
"""

import re
import warnings
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow

from ..errors import InputError

# The months in English, German, French, Spanish, Italian, Portuguese and Dutch. Three letters or more name one.
_MONTHS = """january januar jänner janvier enero gennaio janeiro januari,
    february februar février febrero febbraio fevereiro februari fevrier, march märz mars marzo março maart mrz mrt,
    april avril abril aprile, may mai mayo maggio maio mei, june juni juin junio giugno junho,
    july juli juillet julio luglio julho, august août agosto augustus aout,
    september septembre septiembre settembre setembro, october oktober octobre octubre ottobre outubro,
    november novembre noviembre novembro, december dezember décembre diciembre dicembre dezembro decembre"""
_MONTH_NUMBERS = {
    name[:length]: number
    for number, names in enumerate(_MONTHS.split(","), 1)
    for name in names.split()
    for length in (3, 4, 5, len(name))
}
_FILLERS = {"t", "z", "st", "nd", "rd", "th", "de", "of", "at", "h", "uhr", "utc", "m", "q", "w", "day", "days"}
_FILLERS |= set("年月日时時分秒년월일")
_CLOCK = re.compile(
    r"(?:(?<![0+])(?P<hour>00?|^0{3,6})(?:[:h](?P<minute>00?)(?::(?P<second>00?))?|(?<![-/.]00)(?= ?[AaPp][Mm]$))"
    r"|(?<=0T)(?P<packed>0{6}|0{4}))(?!0)"
    r"(?:[.,:](?P<fraction>0+))?(?: ?[AaPp]\.? ?[Mm]\b\.?)? ?"
    r"(?P<zone>(?:[A-Z][a-z]+/[A-Za-z_/]+|Z\b|[A-Z]{2,5}\b)? ?(?:[-+]00?(?::?00)?)?)(?: \(.*\)|\[.*\]| [A-Z]{3,5}$)?"
)
_HALF = re.compile(r"(?i)(?<=0) ?([ap])\.? ?m\b\.?")
# The roles that a date's short numbers may have.
_ORDERS = ["mdy", "dmy", "ymd", "my", "md", "dm"]
_ZEROED = str.maketrans("123456789", "0" * 9)
_MAX_PATTERNS = 10_000

Span = tuple[int, int]


@dataclass(frozen=True)
class _Pattern:
    """Where a cell's fields are, in bytes. `period` is "q" for quarters, "w" for weeks, and "d" for elapsed days."""

    date: list[Span]
    month: int
    period: str
    clock: list[Span]
    fraction: Span | None
    half: str
    zone: Span | None

    @property
    def is_duration(self) -> bool:
        return not self.date or self.period == "d"


def looks_like_time(cell: str) -> bool:
    """Whether a cell is a date, a time of day, or both."""
    return len(cell) < 80 and _pattern_of(cell.translate(_ZEROED)) is not None


def is_duration(cell: str) -> bool:
    """Whether a cell is a time of day or an elapsed time, with no date."""
    pattern = _pattern_of(cell[:80].translate(_ZEROED))
    return pattern is not None and pattern.is_duration


def month_number(word: str) -> int:
    """The month that a word names, from 1, or else 0."""
    return _MONTH_NUMBERS.get(word.lower().strip(". "), 0)


def dates_from(year: Any, month: Any = 1, day: Any = 1) -> np.ndarray:
    """The dates with these numbers, and NaT where there is none. A year of two digits lies from 1940 to 2039."""
    year = np.where(year < 100, year + np.where(year < 40, 2000, 1900), year)
    months = (12 * (year - 1970) + month - 1).astype("timedelta64[M]") + np.datetime64("1970-01")
    days = months + (np.asarray(day) - 1).astype("timedelta64[D]")
    exists = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    return np.where(exists, days, np.datetime64("NaT", "D")).astype("datetime64[us]")


def week_dates(year: Any, week: Any) -> np.ndarray:
    """The Mondays of ISO weeks. The first week is the one with 4 January in it."""
    first = np.busday_offset(dates_from(year, 1, 4).astype("datetime64[D]"), 0, "backward", weekmask="Mon")
    return np.asarray(first + durations(7 * 86_400 * (week - 1)))


def durations(seconds: Any) -> np.ndarray:
    """Seconds as timedelta64, with NaT for NaN."""
    return np.asarray(np.round(1e6 * seconds)).astype("timedelta64[us]")


def parse_dates(cells: "pd.Series[Any]", date_format: str | None, where: str) -> tuple[np.ndarray, Any]:
    """Text as it reads on the wall clock, with NaT for what cannot be read, and the zones that it names, or None.

    The result is datetime64, or timedelta64 for times with no date. Where day and month could be either way round, the
    reading that gives even steps is the right one.
    """
    text = cells.astype("string[pyarrow]")
    if date_format:
        return _formatted(text.str.strip(), date_format)
    candidates, zones = _readings(text.str.strip().fillna(""))
    unread = [np.count_nonzero(np.isnat(each)) for each in candidates]
    best, *others = [each for each, count in zip(candidates, unread, strict=True) if count == min(unread)]
    if others:
        (least, best), *rest = sorted(((unevenness(each), each) for each in [best, *others]), key=lambda item: item[0])
        if any(uneven == least and not np.array_equal(np.argsort(each), np.argsort(best)) for uneven, each in rest):
            raise InputError(
                f"{where}: does {text.dropna().iloc[0]!r} put the day or the month first?"
                " Say so, as in --date-format %d/%m/%Y."
            )
    return best, zones


def unevenness(stamps: np.ndarray) -> int:
    """How many steps go the wrong way or are far from the usual one."""
    known = stamps[~np.isnat(stamps)].view("int64")
    steps, spacing = np.diff(known), np.diff(np.sort(known))
    spacing = spacing[spacing > 0]
    usual = np.median(spacing) if len(spacing) else 0
    wrong = min(np.count_nonzero(steps < 0), np.count_nonzero(steps > 0))
    return int(wrong + np.count_nonzero(np.abs(spacing - usual) > usual / 2))


def _formatted(text: "pd.Series[Any]", date_format: str) -> tuple[np.ndarray, Any]:
    try:
        with warnings.catch_warnings(action="ignore"):
            stamps = pd.to_datetime(text, format=date_format, errors="coerce", utc=True, cache=False)
    except (ValueError, re.error) as error:
        raise InputError(f"{date_format!r} is not a date format: {error}") from error
    return np.asarray(stamps.dt.tz_localize(None)), "UTC" if "%z" in date_format.lower() else None


@lru_cache(maxsize=4096)
def _pattern_of(cell: str) -> _Pattern | None:
    """The fields of a cell whose digits are all 0, or None if it is no time."""

    def in_bytes(span: Span) -> Span:
        return len(cell[: span[0]].encode()), len(cell[: span[1]].encode())

    # Of an interval, such as "00:00-01:00", the start counts.
    start = re.split(r" [-–] |(?<=^00:00)[-–](?=00:00$)", cell)[0]
    cell = start if ":" in start or cell.count(start) == 2 else cell
    clock, half = _CLOCK.search(cell), _HALF.search(cell)
    named = clock.groupdict() if clock else {}
    spans = {name: in_bytes(clock.span(name)) for name, text in named.items() if clock and text and text.strip()}
    rest = cell
    for match in filter(None, (clock, half)):
        rest = rest[: match.start()] + " " * len(match[0]) + rest[match.end() :]
    words = re.findall(r"[^\W\d_]+", rest.lower())
    month = next(filter(None, map(month_number, words[::-1])), 0)
    period = next((word[0] for word in words if word in ("q", "w", "day", "days")), "")
    runs = [in_bytes(run.span()) for run in re.finditer("0+", rest)]
    is_packed = bool(runs) and runs[0][0] < 2 and _width(runs[0]) in (6, 8, 10, 12, 14)
    if is_packed:
        runs[:1] = [(runs[0][0], runs[0][0] + 4), *_pairs((runs[0][0] + 4, runs[0][1]))]
    count = {"d": 1, "q": 2, "w": 2}.get(period, 2 if month else 3)
    date, after = runs[:count], [pair for run in runs[count:] for pair in _pairs(run)]
    years = sum(_width(run) == 4 for run in date)
    marks = [mark.strip() for mark in re.findall("(?<=0)[^0]+(?=0)", rest)][: len(date) - 1]
    # The first word may be a weekday, in any language.
    strange = [word for word in words[rest[:1].isalpha() and len(date) == count :] if word not in _FILLERS]
    is_garbled = not all(map(month_number, strange)) or re.search(r"[;|\t=]|0,0|^[-+]", rest) or (clock and after)
    has_too_much = len(after) > 3 or years > 1 or any(_width(run) > 4 for run in date)
    has_enough = {0: clock, 1: month or period == "d", 2: month or years or clock, 3: True}[len(date)]
    # "1.5 2" and "1 2 3" are several numbers.
    is_list = not words and not is_packed and (len(set(marks)) > 1 or (marks[:1] == [""] and not clock))
    if is_garbled or has_too_much or not has_enough or is_list:
        return None
    fields = [spans[name] for name in ("hour", "minute", "second") if name in spans]
    fields = fields or (_pairs(spans["packed"]) if clock else after)
    return _Pattern(date, month, period, fields, spans.get("fraction"), half[1] if half else "", spans.get("zone"))


def _width(span: Span) -> int:
    return span[1] - span[0]


def _pairs(span: Span) -> list[Span]:
    return [(start, min(start + 2, span[1])) for start in range(*span, 2)]


def _readings(text: "pd.Series[Any]") -> tuple[list[np.ndarray], Any]:
    """The stamps under each order of day, month and year that the cells allow, and the cells' zones."""
    cells = pyarrow.table([pyarrow.array(text)], ["cells"])[0].cast(pyarrow.large_string()).combine_chunks()
    _, offsets, letters = cells.buffers()
    starts = np.frombuffer(offsets, np.int64)[cells.offset :]
    digits = np.frombuffer(letters or b"", np.uint8) - np.uint8(48)
    zeroed = pyarrow.py_buffer(digits * (digits > 9) + np.uint8(48))
    alike = pyarrow.Array.from_buffers(cells.type, len(cells), [None, offsets, zeroed], 0, cells.offset)
    alike = alike.dictionary_encode()
    patterns = [_pattern_of(cell[:80]) for cell in alike.dictionary[:_MAX_PATTERNS].to_pylist()]
    codes = np.minimum(np.asarray(alike.indices), _MAX_PATTERNS).astype(np.int16)
    groups = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes)))
    found = [(pattern, rows) for pattern, rows in zip(patterns, groups, strict=False) if pattern]
    # A time alone among dates says nothing, and neither does a quarter among months.
    kinds = Counter[tuple[bool, bool]]()
    for pattern, rows in found:
        kinds[pattern.is_duration, pattern.period == "q"] += len(rows)
    timed, _ = kind = max(kinds, key=kinds.__getitem__, default=(False, False))
    certain = np.full(len(cells), "NaT", "timedelta64[us]" if timed else "datetime64[us]")
    by_order: dict[str, np.ndarray] = {}
    zone_codes, zones = np.full(len(cells), -1, np.int16), dict[str, int]()
    for pattern, rows in found:
        if (pattern.is_duration, pattern.period == "q") != kind:
            continue
        origins = starts[rows]
        time = _time_of_day(pattern, digits, origins)
        # A date recurs with each time of day, and is worked out once.
        numbers = [_number(digits, origins, span) for span in pattern.date]
        is_new = np.r_[True, np.logical_or.reduce([np.diff(each) != 0 for each in numbers or [0 * rows]])]
        for order, dates in _dates(pattern, [each[is_new] for each in numbers]).items():
            if order and order not in by_order:
                by_order[order] = certain.copy()
            for stamps in [by_order[order]] if order else [certain, *by_order.values()]:
                stamps[rows] = np.atleast_1d(dates)[np.cumsum(is_new) - 1] + time
        if pattern.zone:
            places, distinct = pd.factorize(_number(digits, origins, pattern.zone))
            for place in range(min(len(distinct), 100)):
                zoned = rows[places == place]
                name = cells[zoned[0]].as_py().encode()[slice(*pattern.zone)].decode().strip()
                zone_codes[zoned] = zones.setdefault(name, len(zones))
    named = pd.Categorical.from_codes(zone_codes, pd.Index(list(zones))) if zones else None
    return list(by_order.values()) or [certain], named


def _number(digits: np.ndarray, origins: np.ndarray, span: Span) -> np.ndarray:
    number = np.zeros(len(origins), np.int32)
    for place in range(*span):
        number *= 10
        number += digits[place:][origins]
    return number


def _time_of_day(pattern: _Pattern, digits: np.ndarray, origins: np.ndarray) -> np.ndarray:
    """Hours may pass 23, so that 24:00 ends its day and an elapsed time may have any length."""
    fields = [_number(digits, origins, span) for span in pattern.clock]
    if pattern.half and fields:
        fields[0] = fields[0] % 12 + 12 * (pattern.half in "Pp")
    # A stopwatch writes minutes, seconds and a fraction.
    sizes = (60, 1) if pattern.fraction and len(fields) == 2 and not pattern.date else (3600, 60, 1)
    microseconds = sum(np.int64(10**6 * size) * field for size, field in zip(sizes, fields, strict=False))
    if pattern.fraction:
        start, places = pattern.fraction[0], min(_width(pattern.fraction), 6)
        microseconds += _number(digits, origins, (start, start + places)) * 10 ** (6 - places)
    return np.asarray(microseconds).astype("timedelta64[us]")


def _dates(pattern: _Pattern, numbers: list[np.ndarray]) -> dict[str, np.ndarray]:
    """The dates under each order that fits. The key is empty where the pattern leaves no doubt."""
    if pattern.is_duration:
        return {"": durations(86_400.0 * sum(numbers))}
    widths = list(map(_width, pattern.date))
    known: dict[str, Any] = {"m": pattern.month} if pattern.month else {}
    short = [number for number, width in zip(numbers, widths, strict=True) if width < 4]
    if 4 in widths:
        year = known["y"] = numbers[widths.index(4)]
        if pattern.period == "w":
            return {"": week_dates(year, short[0])}
        if pattern.period == "q":
            return {"": dates_from(year, 3 * short[0] - 2)}
        # 2019/20 is a season or a financial year.
        if widths == [4, 2] and not pattern.month and np.all(short[0] == (year + 1) % 100):
            return {"": dates_from(year)}
        if widths == [4, 3]:
            return {"": dates_from(year) + durations(86_400 * (short[0] - 1))}
        if widths[0] == 4 or len(short) < 2:
            return {"": dates_from(year, *[pattern.month] * bool(pattern.month), *short)}
    dates = {}
    for order in _ORDERS[: 2 if "y" in known else None]:
        roles = [role for role in order if role not in known]
        if len(roles) == len(short) and not (pattern.clock and "d" not in order):
            parts = {"y": 2000, "d": 1} | known | dict(zip(roles, short, strict=True))
            dates[order] = dates_from(parts["y"], parts["m"], parts["d"])
    return dates
