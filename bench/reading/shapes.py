"""Tables that do not have one column for each series: long ones, and those in which the time runs across."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from .clock import calendar_parts
from .dates import is_duration, looks_like_time, month_number
from .numbers import readings, sample_of
from .roles import Group, label_text
from .table import MAX_COLUMNS, Column, Table, check_size, plain

_VALUE_NAMES = {"value", "values", "val", "obs value", "state", "reading", "result", "measurement", "wert", "valeur"}
_YEAR = re.compile(r"(?:[XYF]|YR)?(1[5-9]\d\d|2[01]\d\d)(?: \[YR\d+\])?")


def times_across(names: Sequence[str]) -> dict[int, str]:
    """The header cells that are years or dates, by their places, if there are enough of them to be the time."""
    years = {place: year[1] for place, name in enumerate(names) if (year := _YEAR.fullmatch(name))}
    steps = np.diff(list(map(int, years.values())))
    if len(steps) >= 4 and np.all(steps * steps[0] > 0) and abs(np.median(steps)) in (1, 2, 5, 10):
        return years
    dates = {place: name for place, name in enumerate(names) if looks_like_time(name) and not readings(name)}
    is_header = len(set(dates.values())) >= max(5, len(names) / 2) and not any(map(is_duration, dates.values()))
    return dates if is_header else {}


def with_time_down(table: Table) -> Table:
    """A table with years, dates, hours or the twelve months across as a long one. Any other is returned as it is."""
    names = [column.name for column in table.columns]
    is_yearly = "year" in calendar_parts(table.columns[:3], table) and "month" not in map(plain, names)
    numbered = {place: name for place, name in enumerate(names) if is_yearly and name.isdecimal()}
    months = {place: name for place, name in enumerate(names) if len(names) < 50 and month_number(name)} or numbered
    hours = {place: name for place, name in enumerate(names) if ":" in name and is_duration(name)}
    # Where the time runs down the first column, the header numbers sensors.
    is_timed = plain(names[0]) in ("time", "t") or any(map(looks_like_time, sample_of(table.columns[0].cells)[:1]))
    across = hours if len(hours) >= 8 else {} if is_timed else times_across(names) or months
    if not across or not min(across) or (across is months and len(months) != 12):
        return table
    labels, first = table.columns[: min(across)], table.columns[min(across)]
    check_size(table.source, 32 * len(first.cells) * len(across) * (len(labels) + 2))
    rows = np.repeat(np.arange(len(first.cells)), len(across))
    name = "year" if across[min(across)].isdecimal() else "date"
    name = "month" if across is months else "time" if across is hours else name
    times = pd.Series(np.tile(list(across.values()), len(first.cells)), first.cells.index[rows])
    values = np.column_stack([table.columns[place].cells.to_numpy(object) for place in across]).ravel()
    columns = [replace(label, cells=label.cells.iloc[rows]) for label in labels]
    columns += [Column(name, times), Column("value", pd.Series(values, times.index).infer_objects(), (), first.decimal)]
    table.notes.append(f"The time runs across the columns, from {names[min(across)]} to {names[max(across)]}.")
    return replace(table, columns=columns)


def pivoted(group: Group, keys: Sequence[str], needed: int) -> list[Group]:
    """A long table, with one row for each reading, as one group for each series. Empty if it is not such a table.

    The series' names are in a column that has one of the `keys`. With no keys, a table counts as long if its rows take
    turns among the labels or repeat their times, and it has a column named "value" or fewer signals than `needed`.
    """
    values = [column for column in [*group.signals, *group.labels] if plain(column.name) in _VALUE_NAMES][:1]
    values = values or [column for column in group.signals if keys and column.words & _VALUE_NAMES - {"state"}][:1]
    if not group.labels or not (keys or values or len(group.signals) < needed):
        return []
    signals = values or [column for column in group.signals if column.cells.nunique() > 1]
    labels = {column.name: label_text(column) for column in group.labels if column not in signals}
    labels = {name: text for name, text in labels.items() if 1 < text.nunique() <= min(len(text) / 2, MAX_COLUMNS)}
    choices = dict(labels)
    if len(labels) > 1 and len(parts := _independent(labels)) > 1:
        texts = pd.DataFrame({name: labels[name].array for name in parts}, dtype="string")
        choices[" and ".join(parts)] = texts[parts[0]].str.cat(texts[parts[1:]], sep=" ")
    if not signals or not (fitting := [name for name, text in choices.items() if _has_names(text, signals, keys)]):
        return []
    chosen = min(fitting, key=lambda name: len(fitting) > 1 and _repeats(group, choices[name]))
    codes, names = pd.factorize(choices[chosen])
    if not keys and np.mean(np.diff(codes) != 0) < 0.3:
        # Rows that follow one clock have a flag in that column, and no name.
        stamps = pd.Index(group.clock.stamps if group.clock else [0, 0])
        if stamps.is_unique and (stamps.is_monotonic_increasing or stamps.is_monotonic_decreasing):
            return []
    group.table.notes.append(f"Each {chosen!r} was read as a series.")
    groups, members = [], np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes)))
    for name, rows in zip(names, members, strict=False):
        titles = [name] if len(signals) == 1 else [f"{name} {column.name}" for column in signals]
        pairs = zip(titles, signals, strict=True)
        columns = [replace(column, name=title, cells=column.cells.iloc[rows], aliases=[]) for title, column in pairs]
        own = [replace(column, cells=column.cells.iloc[rows]) for column in group.labels if column.name in labels]
        epochs = None if group.epochs is None else group.epochs[rows]
        groups.append(Group(group.table, columns, own, group.clock and group.clock[rows], epochs))
    return groups


def _has_names(text: "pd.Series[str]", signals: list[Column], keys: Sequence[str]) -> bool:
    """Whether any key is among the labels, so that a slip in another gets a suggestion."""
    names = {plain(part) for label in text.unique() for part in (label, *label.split(","))}
    names |= {plain(f"{label} {signal.name}") for label in text.unique() for signal in signals}
    return not keys or any(plain(key) in names for key in keys)


def _independent(labels: dict[str, "pd.Series[str]"]) -> list[str]:
    """The labels that say more than those before them, as an indicator does after a country, and a code does not."""
    kept, count = list[str](), 1
    for name in labels:
        if (more := len(pd.DataFrame({each: labels[each].array for each in [*kept, name]}).drop_duplicates())) > count:
            kept, count = [*kept, name], more
    return kept


def _repeats(group: Group, names: "pd.Series[str]") -> int:
    """How many rows have the name and the time of an earlier one."""
    rows = pd.DataFrame({"name": names.array, "time": group.clock and group.clock.stamps, "epoch": group.epochs})
    return int(rows.duplicated().sum()) if group.clock else 0
