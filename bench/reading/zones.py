"""Time zones: from the wall clock to UTC, with no guess at an abbreviation that has several meanings."""

import re
import zoneinfo
from datetime import UTC, timedelta, timezone, tzinfo
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError

_HOURS = {"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "MEZ": 1, "CEST": 2, "MESZ": 2, "EET": 2}
_HOURS |= {"EEST": 3, "MSK": 3, "SAST": 2, "HKT": 8, "SGT": 8, "AWST": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11}
_HOURS |= {"NZST": 12, "NZDT": 13, "ADT": -3, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8}
_HOURS |= {"PDT": -7, "AKST": -9, "AKDT": -8, "HST": -10}
# These are used in several parts of the world. The name for the other half of the year, in the same column, settles it.
_AMBIGUOUS = {"CST": ("CDT", -6), "AST": ("ADT", -4), "BST": ("GMT", 1), "IST": ("GMT", 1)}
_OFFSET = re.compile(r"(?:[A-Z]{2,4})? ?([-+])(\d\d?)(?::?([0-5]\d))?")


def is_zone(name: str) -> bool:
    """Whether a cell names a zone."""
    return name in _AMBIGUOUS or _zone(name) is not None


def offset_name(hours: float) -> str:
    """An offset from UTC as it is usually written, such as "+05:30"."""
    return "{}{:02}:{:02}".format("-" if hours < 0 else "+", *divmod(round(60 * abs(hours)), 60))


def in_utc(wall: np.ndarray, zones: Any, default: str | None, where: str) -> tuple[np.ndarray, np.ndarray, str]:
    """The stamps in UTC, the stamps on the local clock, and what the first are counted in.

    `zones` is one name, or one for each stamp, or None. The user's `default` stands in for a zone that is missing or
    unclear, and is the local zone of stamps in UTC. Without it, stamps in an unclear zone stay as they are, and that
    zone's name is returned in place of "UTC".
    """
    fallback = _zone(default) if default else None
    if default and fallback is None:
        raise InputError(f"{default!r} is not a time zone. Write it as in --zone Europe/Berlin or --zone +01:00.")
    if zones is None or isinstance(zones, str):
        codes, names = np.zeros(1, int), [zones or ""]
    else:
        codes, distinct = pd.factorize(pd.Series(zones).ffill().bfill())
        names = [str(name).strip() for name in distinct]
    settled = {name: offset_name(hours) for name, (partner, hours) in _AMBIGUOUS.items() if partner in names}
    found = [_zone(settled.get(name, name)) or fallback for name in names]
    if None in found:
        if len(names) > 1:
            raise InputError(f"{where}: the time zone {names[found.index(None)]!r} is not clear. Name it with --zone.")
        return wall, wall, names[0]
    stamps = wall.copy()
    for code, zone in enumerate(found):
        rows = codes == code if len(found) > 1 else slice(None)
        stamps[rows] = _localized(pd.DatetimeIndex(wall[rows]), zone).tz_convert(None)
    if fallback and found == [UTC]:
        wall = np.asarray(pd.DatetimeIndex(stamps, tz="UTC").tz_convert(fallback).tz_localize(None))
    return stamps, wall, "UTC"


def _localized(wall: pd.DatetimeIndex, zone: tzinfo | None) -> pd.DatetimeIndex:
    """When summer time ends, an hour comes twice. The second time that a stamp appears, it is in winter time."""
    if isinstance(zone, timezone):
        return wall.tz_localize(zone)
    return wall.tz_localize(zone, wall.duplicated() == (wall[0] > wall[-1]), "NaT")


def _zone(name: str) -> tzinfo | None:
    """As people write it, GMT+3 is three hours east of Greenwich."""
    if name in _HOURS:
        return timezone(timedelta(hours=_HOURS[name]))
    if (offset := _OFFSET.fullmatch(name)) and int(offset[2]) <= 14:
        return timezone(int(offset[1] + "1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
    try:
        return zoneinfo.ZoneInfo(name) if re.fullmatch(r"[A-Z]\w+(/[-+\w]+)+", name) else None
    except (KeyError, ValueError, OSError):
        return None
