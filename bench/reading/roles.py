"""Which columns of a table tell the time, which are labels, and which are signals."""

import itertools
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..errors import InputError
from .clock import SAMPLE, Clock, assembled, calendar_parts, clock_of, holds_times, holds_zones
from .numbers import holds_numbers, sample_of
from .table import Column, Options, Table, plain

# A column so named is the time, whatever it holds.
TIME_NAMES = {"time", "date", "datetime", "date time", "timestamp", "time stamp", "datum", "zeit", "fecha", "temps"}
# A column with one of these words in its name is the time if it keeps rising or falling.
_TIME_WORDS = TIME_NAMES | {"times", "elapsed", "epoch", "ts", "age", "millis", "micros"}
# So is one whose name has only such words. With others, as in "pump hours", it may be a meter.
_UNIT_WORDS = {"t", "s", "ms", "sec", "seconds", "minutes", "hours", "days", "weeks", "months", "years", "yr"}
_UNIT_WORDS |= {"year", "month", "week", "day", "hour", "minute", "second", "period", "quarter", "jahr", "decimal"}
_UNIT_WORDS |= {"fiscal", "fyear", "visit", "jd", "mjd"}
_COUNTERS = {"index", "idx", "id", "i", "n", "no", "nr", "row", "sample", "step", "frame", "record", "unnamed"}
_EPOCH_WORDS = {"trial", "epoch", "subject", "participant", "session", "run", "country", "patient", "firm", "station"}
# A column of whole numbers with such a name is a label.
_LABEL_WORDS = _EPOCH_WORDS | {"id", "code", "site", "sensor", "channel"}
# Further than this from both edges of a table, a column of floats is taken for a signal unseen.
_EDGE = 200


@dataclass(frozen=True, eq=False)
class Group:
    """Signals that share their rows, with those rows' labels, their time, and a number for the epoch of each."""

    table: Table
    signals: list[Column]
    labels: list[Column]
    clock: Clock | None
    epochs: np.ndarray | None


def groups_of(table: Table, options: Options, asked: Collection[Column]) -> list[Group]:
    """The table's signals, by the clock that they are on. A column in `asked` is a signal, whatever it looks like."""
    by_group: dict[str, list[Column]] = {}
    for column in table.columns:
        by_group.setdefault(column.group, []).append(column)
    blocks = [part for each in by_group.values() for part in ([each] if options.time else _side_by_side(each))]
    return [_group(columns, table, options, asked) for columns in blocks]


def label_text(column: Column, loosely: bool = False) -> "pd.Series[str]":
    """A column of labels as text. A label that is written once holds for the empty cells below it.

    Read `loosely`, spellings that differ only in letter case or in their form in Unicode are one label.
    """
    codes, distinct = pd.factorize(column.cells.ffill())
    texts = [f"{each:.15g}" if isinstance(each, float) else str(each).strip() for each in distinct]
    if loosely:
        texts = [unicodedata.normalize("NFKC", text).casefold().rstrip(".") for text in texts]
    return pd.Series(pd.Categorical([*texts, ""]).take(codes), column.cells.index)


def _group(columns: list[Column], table: Table, options: Options, asked: Collection[Column]) -> Group:
    length = len(columns[0].cells)
    time, by = (_named(key, table, columns) for key in (options.time, options.by or table.by))
    plain_signals = {column for column in columns[_EDGE:-_EDGE] if column.cells.dtype.kind == "f"} - {*time, *by}
    free = [each for each in columns if length and each not in plain_signals and each not in asked and each not in by]
    dated = list(filter(holds_times, free))
    parts = calendar_parts([column for column in free if column not in dated], table)
    rest = [column for column in free if column not in dated and column not in parts.values()]
    named = [column for column in rest if plain(column.name) in TIME_NAMES and sample_of(column.cells)]
    rest = [column for column in rest if column not in named and column not in time]
    zones = list(filter(holds_zones, rest))
    numeric = {column for column in rest if holds_numbers(column) and column not in zones and not _is_label(column)}
    has_dates = any(column.cells.iloc[:SAMPLE].nunique() > 1 for column in dated)
    counting = [column for column in rest if column in numeric and _counts(column, column is columns[0], has_dates)]
    labels = [column for column in rest if column not in numeric]
    numeric = numeric - set(counting) | plain_signals
    if len(time) == 1 and not holds_times(time[0]):
        clock: Clock | None = clock_of(time[0], table, options)
    elif time:
        clock = _calendar_clock([*filter(holds_times, time)], calendar_parts(time, table), time + zones, table, options)
    elif (options.time or "").lower() == "none":
        clock = None
    else:
        if options.date_format and not dated:
            dated, named = named[:1], named[1:]
        clock = _calendar_clock(dated, parts, named + zones, table, options)
        clock = clock or _counted_clock([*named, *_lone_part(parts, bool(by))], counting, table, options)
    if not (by or clock or options.by):
        # With no time that could show where one ends, a column of trials has to.
        by = [each for each in labels if each.words & _EPOCH_WORDS and 1 < each.cells.nunique() <= length / 8]
    # A hash is the same number in each of two files.
    texts = pd.DataFrame({place: label_text(column, loosely=True).array for place, column in enumerate(by)})
    epochs = pd.util.hash_pandas_object(texts, index=False).to_numpy() if by else None
    table = replace(table, by=",".join(column.name for column in by))
    return Group(table, [column for column in columns if column in numeric or column in asked], labels, clock, epochs)


def _named(keys: str | None, table: Table, columns: list[Column]) -> list[Column]:
    """The columns that an option names: the group's own, or else the table's if they have the group's length."""
    found = []
    for key in [] if not keys or keys.lower() == "none" else table.split([keys]):
        own = [column for column in table.matches(key) if column in columns]
        found.append(own[0] if len(own) == 1 else table.find(key))
    return [column for column in found if len(column.cells) == len(columns[0].cells)]


def _calendar_clock(
    dated: list[Column], parts: dict[str, Column], others: list[Column], table: Table, options: Options
) -> Clock | None:
    zones = list(filter(holds_zones, others))
    # Beside a date, numbers that are called the time are the time of day, unless they never come round again.
    for column in others:
        if column not in [*dated, *parts.values(), *zones] and holds_numbers(column):
            if _one_way(np.diff(_first_values(column, SAMPLE))) == 1:
                # Dates that tell the rows apart about as well as the numbers do are the better clock.
                own, *counts = [each.cells.iloc[:SAMPLE].nunique() for each in (column, *dated)]
                is_dated = max(counts, default=0) > 0.9 * own
                return assembled(dated, parts, zones, table, options) if is_dated else None
            parts = {"hour": column} | parts
    if not dated and (len(parts) < 2 or not {"year", "day", "day of year", "minute"} & parts.keys()):
        return None
    clock = assembled(dated, parts, zones, table, options)
    sample = clock.stamps[:: max(1, len(clock.stamps) // SAMPLE)]
    return None if len(sample) > 1 and np.all(sample == sample[0]) else clock


def _lone_part(parts: dict[str, Column], in_epochs: bool) -> list[Column]:
    """On its own a year or a day is the time. So is a weekday, an hour or a month that does not come round again."""
    return [
        column
        for part, column in parts.items()
        if (steps := np.diff(_first_values(column, SAMPLE))).any()
        and (in_epochs or part == "year" or (part == "day" and np.ptp(steps) > 7) or _one_way(steps) == 1)
    ]


def _counted_clock(named: list[Column], counting: list[Column], table: Table, options: Options) -> Clock | None:
    # A true time comes before a bare row number, which a sort may have left in any order.
    for column in [*named, *filter(_is_named_as_time, counting)]:
        return clock_of(column, table, options)
    for column in counting:
        values = _first_values(column)
        if not _is_counter(column) and not 6.3e8 < values[0] < 3e9 and np.median(np.diff(values)) < 0:
            raise InputError(
                f"{table.source}: column {column.name!r} keeps falling. If it is the time, and the newest row comes"
                f" first, say --time {column.name!r}. If not, say --time none."
            )
    for column in sorted(counting, key=_is_counter):
        # A packet's counter or an angle comes round again, and says nothing about the order.
        if _one_way(np.diff(_first_values(column, SAMPLE))) == 1 or column.cells.is_unique or _is_counter(column):
            return clock_of(column, table, options)
    return None


def _side_by_side(columns: list[Column]) -> list[list[Column]]:
    """Series that stand side by side, each after a time of its own, as separate blocks of columns."""
    clocks = [
        place
        for place, column in enumerate(columns)
        if not column.words & {"max", "min", "peak", "end", "of"}
        and (column.is_nameless or _is_named_as_time(column))
        and (holds_times(column) or (_is_named_as_time(column) and _counts(column, True, False)))
    ]
    stems = {place: columns[place].words & _TIME_WORDS or columns[place].words & _UNIT_WORDS for place in clocks}
    starts = [
        place
        for place in clocks[1:]
        if stems[clocks[0]] == stems[place]
        and not columns[clocks[0]].cells.equals(columns[place].cells)
        and place - 1 not in clocks
        and any(map(holds_numbers, columns[place + 1 : place + 4]))
    ]
    return [columns[start:stop] for start, stop in itertools.pairwise([0, *starts, len(columns)])]


def _is_named_as_time(column: Column) -> bool:
    return bool(column.words & _TIME_WORDS or (column.words and column.words <= _UNIT_WORDS))


def _is_counter(column: Column) -> bool:
    return bool(column.words and column.words <= _COUNTERS) or column.name == "column 1"


def _is_label(column: Column) -> bool:
    if not column.words & _LABEL_WORDS or not column.words <= _LABEL_WORDS | _COUNTERS | {"number", "num", "parameter"}:
        return False
    values = _first_values(column, SAMPLE)
    # "Sensor 1" is a signal, and so is a "sensor" that reads many different values.
    limit = 16 if column.words <= {"sensor", "channel"} else len(values) / 2
    return not (any(map(str.isdigit, column.name)) or np.any(values % 1)) and len(np.unique(values)) <= limit


def _first_values(column: Column, count: int = 2000) -> np.ndarray:
    cells = column.cells
    if cells.dtype.kind not in "biuf":
        cells = pd.to_numeric(cells.iloc[:count].astype("string").str.replace(",", "."), errors="coerce")
    values = cells.array[:count].to_numpy(float, na_value=np.nan)
    return np.asarray(values[np.isfinite(values)])


def _one_way(steps: np.ndarray) -> float:
    """The share of a column's moves that go in its usual direction."""
    rising, falling = int(np.sum(steps > 0)), int(np.sum(steps < 0))
    return float(max(rising, falling) / max(rising + falling, 1))


def _counts(column: Column, is_leading: bool, has_dates: bool) -> bool:
    """Whether a numeric column is a time or an index. One that merely grows, such as a meter, is neither."""
    values = _first_values(column)
    steps = np.diff(values)
    if np.count_nonzero(steps) < 3:
        return False
    is_one_way, is_named = _one_way(steps) > 0.8, _is_named_as_time(column)
    if is_one_way and _even(steps, 0.02 if is_named or (is_leading and column.is_nameless) else 1e-4):
        return True
    if is_one_way and is_leading and len(steps) >= 20 and not has_dates:
        # Rounded or jittered stamps stay near a straight line, from which a meter wanders off.
        line = np.linspace(values[0], values[-1], len(values))
        is_since_1970 = column.is_nameless and 6.3e8 < values[0] < 3e9
        if is_since_1970 or (column.is_nameless and np.abs(values - line).max() < abs(line[1] - line[0]) / 2):
            return True
    if not (is_named or _is_counter(column)) or (column.is_nameless and np.any(values % 1)):
        return False
    if is_one_way and not column.is_nameless and (is_leading or not column.words <= {"t", "s", "i", "n"}):
        # A price index is no row number. Beside dates, a clock that runs only while a pump does is a meter.
        if _is_counter(column):
            return bool(np.mean(np.abs(steps) == 1) > 0.5 or _even(steps[steps != 0], 0))
        return not has_dates or (bool(column.words & _TIME_WORDS) and _even(steps, 0.45))
    # Shuffled, or in a panel, a clock still has its ticks evenly spaced and equally often.
    ticks, counts = np.unique(_first_values(column, len(column.cells)), return_counts=True)
    return len(ticks) > 3 and _even(np.diff(ticks), 0.02) and _even(counts, 0) and (is_named or counts.max() < 3)


def _even(steps: np.ndarray, tolerance: float) -> bool:
    usual = np.median(steps)
    return bool(usual and np.mean(np.abs(steps - usual) <= tolerance * abs(usual)) >= 0.9)
