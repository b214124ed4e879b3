"""A user's file, as named columns that remember where their rows came from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..errors import InputError, unknown

# The most that a file may hold, on disk or unpacked.
MOST_BYTES = 2 * 10**9
MOST_COLUMNS = 10_000


@dataclass(frozen=True)
class Options:
    """What a user may say about a file, where it does not speak for itself."""

    time: str | None = None
    gaps: Literal["longest", "interpolate", "ignore"] | None = None
    decimal: str | None = None
    date_format: str | None = None
    sheet: str | None = None


@dataclass(frozen=True, eq=False)
class Column:
    """A column as it was read. The index of `cells` holds line or row numbers, counted from 1.

    `aliases` are its other header cells, such as a unit. `decimal` is None where the file does not show it.
    """

    name: str
    cells: "pd.Series[Any]"
    aliases: Sequence[str] = ()
    decimal: str | None = "."


@dataclass(frozen=True)
class Table:
    """The columns of `source`. `unit` is what its rows are called in messages.

    The rows of two joined files are in neither, so messages name them by their `times`.
    """

    source: str
    columns: list[Column]
    unit: str = "row"
    notes: list[str] = field(default_factory=list)
    times: Any = None

    def find(self, key: str | int) -> Column:
        """A column by its name in any letter case, or else by its position from 1."""
        key = str(key).strip()
        for matches in (
            [column for column in self.columns if column.name == key],
            [column for column in self.columns if column.name.casefold() == key.casefold()],
            []
            if key.isdecimal()
            else [each for each in self.columns if plain(key) in map(plain, (each.name, *each.aliases))],
        ):
            if len(matches) > 1:
                places = " and ".join(str(self.columns.index(column) + 1) for column in matches)
                raise InputError(f"{self.source}: columns {places} are all named {key!r}. Give a position.")
            if matches:
                return matches[0]
        if not key.isdecimal():
            raise unknown(f"column of {self.source}:", key, [column.name for column in self.columns])
        if not 1 <= int(key) <= len(self.columns):
            raise InputError(f"{self.source} has no column {key}. Positions run from 1 to {len(self.columns)}.")
        return self.columns[int(key) - 1]

    def rows(self, numbers: Any) -> str:
        """Some rows, in words: "lines 4, 9 to 12 and 3 more"."""
        numbers = np.unique(numbers)
        starts = np.flatnonzero(np.diff(numbers, prepend=-1) != 1)
        stops = np.r_[starts[1:], len(numbers)]
        runs = [
            self._label(numbers[start]) + (f" to {self._label(numbers[stop - 1])}" if stop - start > 1 else "")
            for start, stop in zip(starts[:5], stops, strict=False)
        ]
        more = f" and {len(numbers) - starts[5]:,} more" if len(starts) > 5 else ""
        return f"{self.unit}{'s' * (len(numbers) > 1)} {', '.join(runs)}{more}"

    def _label(self, number: int) -> str:
        return str(number if self.times is None else self.times[number - 1]).removesuffix(" 00:00:00")


def plain(name: str) -> str:
    """A name without its letter case, its unit in brackets, or its punctuation."""
    return re.sub(r"[\W_]+", " ", re.sub(r"[(\[].*", "", name) or name).strip().casefold()


def check_size(source: str, size: float) -> None:
    """Refuse what is too large, before it is read."""
    if size > MOST_BYTES:
        raise InputError(f"{source} holds more than the limit of {MOST_BYTES / 1e9:g} GB. Cut it, or average it down.")
