"""A user's file, as named columns that remember where their rows came from."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, unknown

# The most that a file may hold, on disk or unpacked.
MAX_BYTES = 2 * 10**9
MAX_COLUMNS = 10_000
MAX_TEXT_LENGTH = 200

_CHOICES = {"gaps": "split longest interpolate ignore", "decimal": ". ,", "stamped": "start instant end"}


@dataclass(frozen=True)
class Options:
    """What a user may say about a file, where it does not speak for itself. docs/files.md explains each."""

    time: str | None = None
    by: str | None = None
    every: str | None = None
    stamped: str | None = None
    gaps: str | None = None
    missing: tuple[str, ...] = ()
    decimal: str | None = None
    date_format: str | None = None
    zone: str | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in (None, *choices.split()):
                raise InputError(f"{name} is one of {', '.join(map(repr, choices.split()))}, not {value!r}.")

    @classmethod
    def of(cls, settings: dict[str, Any]) -> "Options":
        """The options in a TOML table or in Python keywords, where a value may be a number or a list."""
        known = [each.name for each in fields(cls)]
        for key in settings.keys() - set(known):
            raise unknown("option for reading:", key, known)
        lists = {key: np.ravel(np.array(value, object)) for key, value in settings.items() if value is not None}
        missing = tuple(map(str, lists.pop("missing", ())))
        return cls(missing=missing, **{key: ",".join(map(str, values)) for key, values in lists.items()})


@dataclass(frozen=True, eq=False)
class Column:
    """A column as it was read. The index of `cells` holds line or row numbers, counted from 1.

    `aliases` are its other header cells, such as a unit. `decimal` is None where the file does not show it. Columns of
    one `group` share their rows, and so their clock.
    """

    name: str
    cells: "pd.Series[Any]"
    aliases: Sequence[str] = ()
    decimal: str | None = "."
    group: str = ""

    def __post_init__(self) -> None:
        # A name ends up on a terminal, which would obey escape codes.
        name = " ".join(re.sub(r"\x1b\[[\d;]*m", "", self.name[:MAX_TEXT_LENGTH]).split())
        object.__setattr__(self, "name", "".join(filter(str.isprintable, name)))

    @cached_property
    def words(self) -> set[str]:
        """The words of the name, in lower case. "RainDate2" has "rain" and "date"."""
        name = self.name.rpartition(".")[2] if self.group else self.name
        return set(plain(re.sub(r"(?<=[a-z])(?=[A-Z])|\d+", " ", name)).split())

    @property
    def is_nameless(self) -> bool:
        """Whether the file gives the column no name."""
        return bool(re.fullmatch(r"column \d+", self.name))


@dataclass(frozen=True)
class Table:
    """The columns of `source`. `unit` is what its rows are called in messages, and `by` names a column of epochs.

    Rows that were joined or averaged are in no file, so messages name them by their `times`.
    """

    source: str
    columns: list[Column]
    unit: str = "row"
    notes: list[str] = field(default_factory=list)
    times: np.ndarray | None = None
    by: str | None = None

    def matches(self, key: str) -> list[Column]:
        """The columns that answer to a name: exactly, or else in any letter case, or else loosely or by a part."""
        folded, loose = key.casefold(), "\0" if key.isdecimal() else plain(key)
        return (
            [column for column in self.columns if column.name == key]
            or [column for column in self.columns if column.name.casefold() == folded]
            or [column for column in self.columns if loose in map(plain, (column.name, *column.aliases))]
            or [column for column in self.columns if loose in map(plain, column.name.split(","))]
        )

    def has(self, key: str) -> bool:
        """Whether `key` is a column's name or position."""
        return bool(self.matches(key)) or (key.isdecimal() and int(key) <= len(self.columns))

    def find(self, key: str) -> Column:
        """A column by its name, or else by its position from 1."""
        matches = self.matches(key := key.strip())
        if len(matches) > 1:
            places = " and ".join(f"{self.columns.index(column) + 1} ({column.name})" for column in matches[:10])
            raise InputError(f"{self.source}: columns {places} are all named {key!r}. Give a position.")
        if matches:
            return matches[0]
        if not key.isdecimal():
            raise unknown(f"column of {self.source}:", key, [column.name for column in self.columns])
        if not 1 <= int(key) <= len(self.columns):
            raise InputError(f"{self.source} has no column {key}. Positions run from 1 to {len(self.columns)}.")
        return self.columns[int(key) - 1]

    def split(self, keys: Iterable[str]) -> list[str]:
        """Names that were given with commas between them, one by one. A column's own name may hold a comma."""
        names = {column.name.casefold() for column in self.columns}
        return [part.strip() for key in keys for part in ([key] if key.casefold() in names else key.split(","))]

    def rows(self, numbers: Any) -> str:
        """Some rows, in words: "lines 4, 9 to 12 and 3 more"."""
        numbers = np.unique(numbers)
        starts = np.flatnonzero(np.diff(numbers, prepend=-2) != 1)
        stops = np.r_[starts[1:], len(numbers)]
        runs = [
            self._label(numbers[start]) + (f" to {self._label(numbers[stop - 1])}" if stop - start > 1 else "")
            for start, stop in zip(starts[:5], stops, strict=False)
        ]
        more = f" and {len(numbers) - starts[5]:,} more" if len(starts) > 5 else ""
        return f"{self.unit}{'s' * (len(numbers) > 1)} {', '.join(runs)}{more}"

    def _label(self, number: int) -> str:
        time = number if self.times is None else self.times[number - 1]
        if self.times is None or self.times.dtype.kind != "M":
            return f"{time:.12g}"
        is_yearly = np.all(self.times[:9] == self.times[:9].astype("datetime64[Y]"))
        return str(pd.Timestamp(time)).removesuffix(" 00:00:00").removesuffix("-01-01" * bool(is_yearly))


def named_apart(columns: Sequence[Column]) -> list[Column]:
    """The columns, with their positions in place of a missing name and after a repeated one."""
    counts = Counter(column.name for column in columns)
    return [
        column
        if column.name and counts[column.name] == 1
        else replace(column, name=f"{column.name[:150]} (column {place})" if column.name else f"column {place}")
        for place, column in enumerate(columns, 1)
    ]


def cells_of(values: Any) -> "pd.Series[Any]":
    """A vector as the cells of a column."""
    return pd.Series(values, pd.RangeIndex(1, len(values) + 1), copy=False)


def plain(name: str) -> str:
    """A name without its letter case, its unit in brackets, or its punctuation."""
    return re.sub(r"[\W_]+", " ", re.sub(r"[(\[].*", "", name) or name).strip().casefold()


def check_size(source: str, size: float) -> None:
    """Refuse what is too large, before it is read."""
    if size > MAX_BYTES:
        raise InputError(f"{source} holds more than the limit of {MAX_BYTES / 1e9:g} GB. Cut it, or average it down.")


def check_width(source: str, width: int) -> None:
    """Refuse a table that is too wide."""
    if width > MAX_COLUMNS:
        raise InputError(
            f"{source} has {width:,} columns, and the limit is {MAX_COLUMNS:,}. Each series must be a column."
        )
