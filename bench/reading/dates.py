"""Dates and times of day, in their many spellings."""

import re
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow
from pandas.tseries.api import guess_datetime_format

from ..errors import InputError
from .numbers import MISSING, sample_of

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"({'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = (
    r"\d{1,4}[-/]\d{1,2}[-/]\d{1,4}|\d{1,4}\. ?\d{1,2}\. ?\d{1,4}|\d{4}[-/]\d\d?|\d\d?/\d{4}|\d{8}(?=T)"
    rf"|(\d\d?(st|nd|rd|th|\.)?[- /]?)?{_MONTH}[- /]?(\d\d?(st|nd|rd|th)?,?[- /])?\d{{2,4}}"
    rf"|\d{{4}}[- ]{_MONTH}([- ]\d\d?)?"
)
_CLOCK = r"\d+:\d\d(:\d\d)?([.,]\d+)?( ?[ap]\.?m\.?)?"
_PERIOD = r"\d{4}[- :]?(q[1-4]|m\d\d?|w\d\d)|q[1-4][- /]?\d{4}"
_TIME = re.compile(
    rf"(?i)([a-z]{{3,9}},? )?({_DAY})(,?[ T_]+({_CLOCK}|\d{{2,6}}) ?(z|[a-z]{{3,4}})? ?([-+][\d:]+)?)?"
    rf"|{_CLOCK}|{_PERIOD}"
    # Whatever else has a year and further numbers is a time too, if only to say that it cannot be read.
    r"|(?=\D*\d+[^\d,;]+\d)(?![^;,]*[;,]\S)(.*[^\d.]|.*\d\.\d\d?\.)?(19|20)\d\d([^\d.,].*)?"
)
_SECONDS_PER_DAY = 86_400
_BLOCK = 2**16
_ZONES = {"UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONES |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
# Spellings that no parser takes, and what they mean.
_RESPELLINGS = {
    r"^\[|\]$": "",
    r"^(\d{4})年 ?(\d\d?)月 ?(\d\d?)日": r"\1-\2-\3",
    r"[_ T](\d\d)[-._](\d\d)[-._](\d\d)$": r" \1:\2:\3",
    r" (\d\d?)h(\d\d)$": r" \1:\2",
    r"(/\d{4}):": r"\1 ",
    **{rf" {zone}$": f" {hours:+03d}:00" for zone, hours in _ZONES.items()},
}


def looks_like_time(cell: str) -> bool:
    """Whether a cell is a date, a time of day, or both."""
    return len(cell) < 60 and bool(_TIME.fullmatch(cell))


def is_clock(cell: str) -> bool:
    """Whether a cell is a time of day alone."""
    return bool(re.fullmatch(_CLOCK, cell, re.IGNORECASE))


def names_a_zone(cell: str) -> bool:
    """Whether a time says where on Earth it is."""
    return bool(re.search(rf":\d.*(Z|[-+][\d:]+|{'|'.join(_ZONES)})$", cell))


def month_numbers(cells: "pd.Series[Any]") -> np.ndarray:
    """English months' names as numbers from 1, and NaN for anything else."""
    numbers = {name: number for number, name in enumerate(_MONTHS, 1)}
    return np.asarray(cells.astype("string").str.strip().str[:3].str.lower().map(numbers), float)


def parse_dates(cells: "pd.Series[Any]", date_format: str | None, where: str) -> np.ndarray:
    """Text as datetime64 in UTC, with NaT for what cannot be read.

    Where day and month could be either way round, the reading that gives even steps is the right one.
    """
    text, sample = cells.astype("string"), sample_of(cells)
    if date_format:
        try:
            return _parsed(text.str.strip(), date_format)
        except (ValueError, re.error) as error:
            raise InputError(f"{date_format!r} is not a date format: {error}") from error
    if not sample:
        return np.full(len(cells), np.datetime64("NaT", "us"))
    if is_clock(sample[0]):
        return _times_of_day(text.str.strip())
    if re.fullmatch(_PERIOD, sample[0], re.IGNORECASE):
        return _periods(text.str.strip().str.upper())
    with suppress(pyarrow.ArrowInvalid):
        return _iso_dates(text, "UTC" if names_a_zone(sample[0]) else None)
    text = text.str.strip()
    for spelling, meaning in _RESPELLINGS.items():
        if any(re.search(spelling, cell) for cell in sample):
            text = text.str.replace(spelling, meaning, regex=True)
    sample = sample_of(text)
    wanted = int((~text.fillna("").str.lower().isin(MISSING)).sum())
    formats = [each for each in _formats(sample) if not np.isnat(_parsed(pd.Series(sample), each)).any()]
    readings = [stamps for each in formats if np.count_nonzero(~np.isnat(stamps := _parsed(text, each))) == wanted]
    if not readings:
        # Several spellings in one column, or a cell that is no date. This way is slow, and takes anything.
        readings = [_parsed(text, "mixed", day_first) for day_first in (False, True)]
    readings.sort(key=_unevenness)
    best = readings[0]
    for other in readings[1:]:
        if _unevenness(other) == _unevenness(best) and not np.array_equal(np.argsort(other), np.argsort(best)):
            raise InputError(
                f"{where}: does {sample[0]!r} put the day or the month first? Say so, as in --date-format %d/%m/%Y."
            )
    return best


def _iso_dates(text: "pd.Series[Any]", zone: str | None) -> np.ndarray:
    """Arrow reads clean ISO dates many times as fast as pandas does, and lets threads share the work."""
    cells, stamps = pyarrow.array(text), np.empty(len(text), "datetime64[us]")

    def read(start: int) -> None:
        stamps[start : start + _BLOCK] = np.asarray(cells.slice(start, _BLOCK).cast(pyarrow.timestamp("us", zone)))

    with ThreadPoolExecutor(pyarrow.cpu_count()) as pool:
        list(pool.map(read, range(0, len(text), _BLOCK)))
    return stamps


def _formats(sample: list[str]) -> list[str]:
    found = ["ISO8601"] if re.match(r"\d{4}", sample[0]) else []
    with warnings.catch_warnings(action="ignore"):
        for day_first in (False, True):
            found += filter(None, [guess_datetime_format(cell, dayfirst=day_first) for cell in (sample[0], sample[-1])])
    # pandas guesses no format with a year of two digits, nor one without a day.
    if short := re.fullmatch(r"\d\d?([-/.])\d\d?\1\d\d( \d+:\d\d(:\d\d)?)?", sample[0]):
        clock = "" if not short[2] else " %H:%M:%S" if short[3] else " %H:%M"
        found += [
            short[1].join(order) + clock for order in (("%m", "%d", "%y"), ("%d", "%m", "%y"), ("%y", "%m", "%d"))
        ]
    return list(
        dict.fromkeys(
            [*found, "%b-%y", "%b %y", "%d-%b-%y", *["%Y-%j"] * bool(re.fullmatch(r"\d{4}-\d{3}", sample[0]))]
        )
    )


def _parsed(text: "pd.Series[Any]", date_format: str, day_first: bool = False) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):
        stamps = pd.to_datetime(text, format=date_format, dayfirst=day_first, errors="coerce", utc=True, cache=False)
    return np.asarray(stamps.dt.tz_localize(None))


def _unevenness(stamps: np.ndarray) -> tuple[int, int]:
    """How many stamps are unread, and how many steps are far from the usual one."""
    steps = np.diff(stamps[~np.isnat(stamps)]).astype(float)
    usual = np.median(steps) if len(steps) else 0
    return int(np.isnat(stamps).sum()), int(np.count_nonzero(np.abs(steps - usual) > 4 * abs(usual)))


def _times_of_day(text: "pd.Series[Any]") -> np.ndarray:
    parts = text.str.lower().str.replace(",", ".").str.extract(r"^(\d+):(\d\d(?:\.\d+)?)(?::([\d.]+))? ?([ap])?")
    hours, minutes, seconds = (parts[place].to_numpy(float, na_value=np.nan) for place in range(3))
    hours = np.where(parts[3].notna(), hours % 12 + 12 * parts[3].isin(["p"]), hours)
    total = 3600 * hours + 60 * minutes + np.nan_to_num(seconds)
    known = ~np.isnan(total)
    if np.all(hours[known] <= 24):
        total[known] = np.unwrap(total[known], period=_SECONDS_PER_DAY)
    return np.asarray(pd.to_datetime(total, unit="s"))


def _periods(text: "pd.Series[Any]") -> np.ndarray:
    """2020Q1, Q1 2020, 2020M01 and 2020-W05, as their first days."""
    parts = text.str.replace(r"^(Q\d)[- /]?(\d{4})$", r"\2\1", regex=True).str.extract(r"^(\d{4})[- :]?([QMW])(\d+)$")
    if parts[1].isin(["W"]).any():
        return _parsed(parts[0] + " " + parts[2] + " 1", "%G %V %u")
    number = parts[2].astype("Int64")
    return _parsed(parts[0] + "-" + number.where(parts[1].isin(["M"]), 3 * number - 2).astype("string"), "%Y-%m")
