"""Records from several files, or with several clocks, as one record."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import InputError
from .clock import Clock, hours_of
from .recording import SECONDS
from .table import check_size
from .timeline import Timeline, is_monthly, usual_days

# A day may have 23 hours.
_DAILY = 0.95


def comparable(clocks: list[Clock], zone: str | None) -> list[Clock]:
    """The clocks in one unit and one zone. `zone` is the user's, if given.

    An instant is the same everywhere, so instants are compared in UTC. A date, a weekday and a month belong to the
    local calendar, so with them it is the wall clock that counts.
    """
    if len({clock.stamps.dtype.kind == "M" for clock in clocks}) > 1:
        raise InputError("One time is a date and another is a number. --time none joins the series row by row.")
    if clocks[0].stamps.dtype.kind != "M":
        if len(origins := sorted({clock.zone for clock in clocks} - {""})) > 1:
            raise InputError(f"The times count from different dates, {' and '.join(origins)}. Give them one origin.")
        if len({clock.unit for clock in clocks}) > 1 and all(clock.unit in SECONDS for clock in clocks):
            return [replace(clock, stamps=clock.stamps * SECONDS[clock.unit], unit="seconds") for clock in clocks]
        return clocks
    local = [clock if clock.wall is None else replace(clock, stamps=clock.wall) for clock in clocks]
    daily = [clock for clock in local if usual_days(clock.stamps) > _DAILY]
    if len(clocks) == 1:
        return daily or clocks
    dates = [clock for clock in daily if not hours_of(clock.stamps).any()]
    monthly = [is_monthly(clock.stamps) for clock in local]
    if any(monthly) or any(not clock.zone or daily == local for clock in dates):
        for clock, wall in zip(clocks, local, strict=True):
            is_late = wall in daily and np.isin(hours_of(wall.stamps), range(13, 24)).all()
            if is_late and clock.zone == "UTC" and not zone and np.array_equal(clock.stamps, wall.stamps):
                raise InputError(
                    f"The dates in {clock.name!r} are in UTC and late in the day, so they may be the next day's"
                    " midnight elsewhere. Name the local zone, as in --zone Europe/Berlin or --zone UTC."
                )
        unit = "M" if all(monthly) else "D" if daily == local else "us"
        return [replace(each, stamps=each.stamps.astype(f"M8[{unit}]").astype("M8[us]")) for each in local]
    if len(zones := {clock.zone for clock in clocks}) > 1:
        unclear = max(zones - {"UTC"})
        problem = f"The zone {unclear!r} has several meanings" if unclear else "Only one of the times names its zone"
        raise InputError(
            f"{problem}, so the series may be hours apart. Name it, as in --zone Asia/Shanghai or --zone +08:00."
        )
    return clocks


def joined(records: list[Timeline], required: list[str]) -> Timeline:
    """One record with a row for each stamp of any. A series is NaN at the stamps that are not its own."""
    source = " joined with ".join(dict.fromkeys(record.table.source for record in records))
    first = replace(records[0], table=replace(records[0].table, source=source), required=required)
    if len({record.epochs is None for record in records}) > 1:
        raise InputError(f"{source}: only some of the series are divided into epochs. Name the epochs with --by.")
    if not any(record.clock for record in records):
        if len({len(record.rows) for record in records}) > 1:
            lengths = ", ".join(f"{next(iter(each.values))!r} has {len(each.rows):,}" for each in records[:10])
            raise InputError(f"{source}: with no time to join on, the series need one length, but {lengths}.")
        first.table.notes.append("There is no time to join on, so the series were joined row by row.")
        return replace(first, values={name: series for record in records for name, series in record.values.items()})
    if not all(record.clock for record in records):
        raise InputError(f"{source}: only some of the series have a time. --time none joins them row by row.")
    stamps = np.concatenate([record.stamps for record in records])
    stamps = stamps if stamps.dtype.kind == "M" else stamps.round(9)
    epochs = np.zeros(len(stamps), int)
    if first.epochs is not None:
        epochs = pd.factorize(np.concatenate([np.asarray(record.epochs) for record in records]))[0]
    order = np.lexsort([stamps, epochs])
    is_new = np.r_[True, (stamps[order][1:] != stamps[order][:-1]) | (np.diff(epochs[order]) != 0)]
    kept, places, values = order[is_new], np.empty(len(order), int), {}
    places[order] = np.cumsum(is_new) - 1
    check_size(source, 8 * len(kept) * sum(len(record.values) for record in records))
    for record, rows in zip(records, np.split(places, np.cumsum([len(each.rows) for each in records])), strict=False):
        for name, series in record.values.items():
            values[name] = np.full(len(kept), np.nan)
            values[name][rows] = series
    return first.on_new_rows(values, stamps[kept], None if first.epochs is None else epochs[kept])
