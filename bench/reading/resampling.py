"""Series on different or irregular clocks, brought to one step.

Every series is averaged over the same windows, which are as long as the coarsest step. A coarse series is never filled
in between its values, because a filled value knows its own future, and so seems to lead.
"""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..contract import Array
from ..errors import InputError
from .dates import durations
from .messages import listed
from .recording import SECONDS, in_words
from .table import Options
from .timeline import JITTER, Timeline, intervals, is_monthly, is_regular, positions, seconds_of, usual_step

# What a stamp may mean, and the share of its value's interval that then lies before it.
_STAMPED = {"start": (0, "the start of its interval"), "instant": (0.5, "an instant"), "end": (1, "its interval's end")}
_MONTHS = {"mo|months?|M|ME|MS": 1, "(?i:q[es]?|quarters?)": 3, "(?i:y[esr]?|a|years?)": 12}
_SECONDS_PER_MONTH = 365.25 / 12 * 86_400
# Correlations are sought up to this lag, and are clear above this many standard errors.
_LAGS, _CLEAR = 12, 3.5


class _Pace(NamedTuple):
    """A series' usual `step`, the share of its steps that are `regular`, and the step that 95% of them stay within."""

    step: float
    regular: float
    longest: float


def _pace(record: Timeline, times: Array, which: np.ndarray) -> _Pace:
    step = usual_step(steps := intervals(record, times, which))
    steps = steps if len(steps) else np.ones(1)
    return _Pace(step, float(is_regular(steps, step).mean()), float(np.quantile(steps, 0.95, method="lower")))


def clocks_differ(record: Timeline) -> bool:
    """Whether the required series have different steps, or have their values at different times."""
    known = [~np.isnan(record.values[name]) for name in record.required]
    if all(np.array_equal(each, known[0]) for each in known[1:]):
        return False
    densest = max(known, key=np.count_nonzero)
    for each in known:
        span = slice(max(each.argmax(), densest.argmax()), len(each) - max(each[::-1].argmax(), densest[::-1].argmax()))
        if 2 * np.count_nonzero(each[span] & densest[span]) < min(each[span].sum(), densest[span].sum()):
            return True
    times, _ = positions(record, densest)
    steps = [usual_step(intervals(record, times, each)) for each in known]
    return max(steps) > (1 + JITTER) * min(steps)


def is_irregular(record: Timeline, which: np.ndarray) -> bool:
    """Whether the stamps of the rows `which` are so uneven that a stretch would have under four rows on average."""
    steps = intervals(record, positions(record, which)[0], which)
    return len(steps) > 8 and bool(is_regular(steps, usual_step(steps)).mean() < 0.75)


def on_one_clock(record: Timeline, options: Options) -> Timeline:
    """The record itself, if its required series share an even clock but for gaps, and otherwise its means over one."""
    differ = clocks_differ(record)
    if not (differ or options.every or (options.gaps in (None, "split") and is_irregular(record, record.complete))):
        return record
    known = {name: ~np.isnan(series) for name, series in record.values.items()}
    monthly = [name for name, rows in known.items() if is_monthly(record.stamps[rows])]
    times, unit, window = _axis(record, bool(set(monthly) & set(record.required)), options.every)
    paces = {
        name: _pace(record, np.floor(times) if unit == "months" and name in monthly else times, rows)
        for name, rows in known.items()
    }
    # A value of a regular series stands for an interval as long as its step. Any other stands for an instant.
    widths = {name: pace.step * (pace.regular >= 0.6 and (differ or window > 0)) for name, pace in paces.items()}
    widest = max(record.required, key=widths.__getitem__)
    if window and widths[widest] > 1.01 * window:
        step = in_words(widths[widest], unit)
        raise InputError(f"{record.table.source}: {widest!r} has a value every {step}, so --every cannot be shorter.")
    window = window or max(widths[name] or paces[name].longest for name in record.required)
    window = max(1, round(window)) if unit == "months" else window
    is_mixed = min(widths[name] for name in record.required) < 0.9 * widths[widest]
    before, meaning = _STAMPED[options.stamped or "start"]
    result = _averaged(record, times, unit, widths, window, before)
    if is_mixed and unit != "months" and not options.stamped:
        _check_lead(result, _averaged(record, times, unit, widths, window, 1), widths, unit)
    # Shifting by a part of a step is never exact. Over two steps, what remains of the offset no longer shows as a lead.
    first = [name for name in record.required if np.array_equal(known[name], known[widest])]
    if differ and not (is_mixed or options.every or unit == "months"):
        scores = _correlations(result, first, [name for name in record.required if name not in first])
        if np.any((scores.argmax(axis=0) == _LAGS) & (scores[_LAGS] > _CLEAR)):
            result = _averaged(record, times, unit, widths, window := 2 * window, before)
    rates = [
        f"{name!r} every {in_words(paces[name].step, unit)}{' or so' * (paces[name].regular < 0.75)}"
        for name in record.required
    ]
    record.table.notes.append(
        f"There is a value of {listed(rates, 4)}{', at different times' * (differ and not is_mixed)}."
        f" The series were averaged over the same windows of {in_words(window, unit)}, which --every sets."
        + (f" A stamp was taken as {meaning}, which --stamped sets." if is_mixed and unit != "months" else "")
    )
    return result


def _axis(record: Timeline, in_months: bool, every: str | None) -> tuple[Array, str, float]:
    """The stamps as numbers, their unit, and the step that the user asks for in that unit, or 0."""
    stamps, unit = record.stamps, record.clock.unit if record.clock else ""
    length, asked = _length(every) if every else (0.0, "")
    if stamps.dtype.kind != "M":
        if asked and asked != unit and not (asked == "seconds" and unit in SECONDS):
            raise InputError(f"{record.table.source}: --every must be a plain number here, in the units of the time.")
        return stamps.astype(float), unit, length / SECONDS.get(unit, 1) if asked else length
    if every and not asked:
        raise InputError(f"{record.table.source} has dates, so --every needs a unit, as in 10min, 1h, 7d or 1month.")
    if asked == "months" or in_months:
        months = stamps.astype("datetime64[M]")
        share = (stamps - months) / ((months + np.timedelta64(1, "M")).astype(stamps.dtype) - months)
        return months.astype(float) + share, "months", length if asked == "months" else length / _SECONDS_PER_MONTH
    return seconds_of(stamps), "seconds", length


def _length(every: str) -> tuple[float, str]:
    """A step such as "10min", in seconds or in months, or a plain number."""
    with suppress(ValueError):
        spelled = every
        if match := re.fullmatch(r"([\d.]*) ?([A-Za-z]*)", every.strip()):
            number, word = float(match[1] or 1), match[2]
            months = next((size for names, size in _MONTHS.items() if re.fullmatch(names, word)), 0)
            if number > 0 and (months or not word):
                return number * (months or 1), "months" if months else ""
            days = {"d": 1, "w": 7, "week": 7, "weeks": 7}.get(word.lower())
            spelled = f"{days * number}D" if days else f"{number}{word.lower()}"
        if (seconds := pd.Timedelta(spelled) / pd.Timedelta(1, "s")) > 0:
            return seconds, "seconds"
    raise InputError(f"{every!r} is not a step. Write it as in --every 10min, 1h, 7d or 1month, or as a plain number.")


def _averaged(
    record: Timeline, times: Array, unit: str, widths: dict[str, float], window: float, before: float
) -> Timeline:
    """Each series' means over the windows. A value whose interval lies in two windows counts towards both."""
    before, origin = (0.0, 0.0) if unit == "months" else (before, _origin(record, times, widths, before))
    epochs = np.zeros(len(times), int) if record.epochs is None else pd.factorize(record.epochs)[0]
    lowest = np.floor((times.min() - origin) / window) - 2
    stride = int((times.max() - origin) / window - lowest) + 3
    means = {}
    for name, series in record.values.items():
        rows = ~np.isnan(series) & (widths[name] < 1.1 * window)
        # Calendar periods differ in length, so there a value counts towards the one that its stamp is in.
        width = 1e-5 if unit == "months" else min(max(widths[name] / window, 1e-5), 1)
        start = (times[rows] - origin) / window - lowest - before * width
        share = np.minimum((np.floor(start) + 1 - start) / width, 1).round(3)
        keys = epochs[rows] * stride + np.floor(start).astype(int)
        weights = np.r_[share, 1 - share]
        sums = pd.DataFrame({"weight": weights, "total": weights * np.tile(series[rows], 2)}, np.r_[keys, keys + 1])
        sums = sums[weights > 0].groupby(level=0).sum()
        # A regular series must fill half of a window, or its mean would belong to another time.
        sums = sums[sums["weight"] * (widths[name] or np.inf) >= 0.499 * window]
        means[name] = sums["total"] / sums["weight"]
    frame = pd.DataFrame(means).sort_index()
    numbers, places = np.divmod(frame.index.to_numpy(int), stride)
    stamps = origin + (places + lowest + before) * window
    if record.stamps.dtype.kind == "M":
        start = record.stamps.min().astype("datetime64[D]")
        stamps = stamps.astype("M8[M]").astype("M8[us]") if unit == "months" else start + durations(stamps)
    values = {name: frame[name].to_numpy(float) for name in means}
    return record.on_new_rows(values, stamps, None if record.epochs is None else numbers)


def _origin(record: Timeline, times: Array, widths: dict[str, float], before: float) -> float:
    """Where the windows begin: with the coarsest series' intervals, or midway if several such series are offset.

    Midway, one series is shifted forwards as far as the other is shifted back, and both are smoothed alike.
    """
    if not (widest := max(widths[name] for name in record.required)):
        return 0.0
    coarse = [times[~np.isnan(record.values[name])] for name in record.required if widths[name] > 0.9 * widest]
    turns = np.array([np.exp(2j * np.pi * (each / widest - before)).mean() for each in coarse])
    return float(widest * round((np.angle(turns[0]) + np.angle(turns * turns[0].conj()).mean()) / (2 * np.pi), 12))


def _check_lead(from_start: Timeline, from_end: Timeline, widths: dict[str, float], unit: str) -> None:
    """Refuse to guess what a stamp means where the guess would decide which series leads.

    If coarse values are really stamped at their end, taking them as stamped at their start makes a finer series seem to
    lead by up to a step. So both readings have to show the same lead. Plain dates mostly name the start, so there only
    a lead of the finer series is doubted; and a single day is known to begin with its date.
    """
    widest, stamps = max(widths[name] for name in from_start.required), from_start.stamps
    coarse = [name for name in from_start.required if widths[name] > 0.9 * widest]
    fine = [name for name in from_start.required if name not in coarse]
    start, end = _leads(from_start, fine, coarse), _leads(from_end, fine, coarse)
    doubtful = start > end
    if stamps.dtype.kind == "M" and np.all(stamps == stamps.astype("datetime64[D]")):
        doubtful &= (start > 0) & ((end < 0) | (widest > 86_400))
    for first, second in np.argwhere(doubtful):
        raise InputError(
            f"{from_start.table.source}: {coarse[second]!r} has a longer step than {fine[first]!r},"
            f" {in_words(widest, unit)}, and which of them leads depends on what its time stamps mean."
            " Say --stamped start or --stamped end if a value is the mean or the sum of an interval that starts"
            " or ends at its stamp, or --stamped instant if it is a single reading."
        )


def _leads(record: Timeline, first: list[str], second: list[str]) -> np.ndarray:
    """For each two, 1 if the first clearly leads, -1 if the second does, or 0."""
    scores = _correlations(record, first, second)
    ahead, behind = scores[_LAGS + 1 :].max(axis=0), scores[:_LAGS].max(axis=0)
    return np.asarray(np.sign(ahead - behind) * (np.maximum(ahead, behind) > _CLEAR) * (abs(ahead - behind) > 1))


def _correlations(record: Timeline, first: list[str], second: list[str]) -> np.ndarray:
    """For each lag from -_LAGS on and each two series, their residuals' correlation in standard errors."""
    ranks = pd.DataFrame({name: record.values[name] for name in first + second}).dropna().rank().to_numpy()
    if len(ranks) < 2 * _LAGS:
        return np.zeros((2 * _LAGS + 1, len(first), len(second)))
    residuals = []
    for series in (ranks - ranks.mean(axis=0)).T:
        past = np.lib.stride_tricks.sliding_window_view(series[:-1], 3)
        residual = series[3:] - past @ np.linalg.lstsq(past, series[3:])[0]
        residuals.append(residual / (residual.std() or 1))
    early, late = np.split(np.array(residuals), [len(first)])
    return np.array([abs(np.roll(early, lag, 1) @ late.T) / len(ranks) ** 0.5 for lag in range(-_LAGS, _LAGS + 1)])
