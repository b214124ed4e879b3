"""Names, delays and probabilities, as every answer writes them."""

import math
from collections.abc import Sequence

import numpy as np

from ..plugins.calling import Choice
from ..reading.recording import SECONDS, Recording, in_words

_MAX_LISTED, _MAX_NAME = 8, 40


def listing(names: Sequence[str], conjunction: str = "and") -> str:
    """Some names in a sentence: "a, b and c"."""
    if len(names) > _MAX_LISTED:
        names = [*names[: _MAX_LISTED - 1], f"{len(names) - _MAX_LISTED + 1:,} more"]
    return f" {conjunction} ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def shortened(name: str) -> str:
    """A name that fits into a figure."""
    return name if len(name) <= _MAX_NAME else f"{name[: _MAX_NAME // 2 - 1]}…{name[-_MAX_NAME // 2 :]}"


def percent(share: float) -> str:
    """A share or a probability, which is never rounded to nothing or to certainty."""
    return "over 99%" if share > 0.99 else "under 1%" if share < 0.01 else f"{share:.0%}"


def finite(value: float) -> float | None:
    """A number for JSON, which has no NaN and no infinity."""
    return float(value) if math.isfinite(value) else None


def lag_scale(recording: Recording) -> tuple[float, str]:
    """The length of one sample, in the unit that suits it. Without a known unit, that is 1 sample."""
    step, unit = recording.step, recording.unit
    if not (step and unit):
        return 1.0, "samples"
    if unit in SECONDS:
        seconds = step * SECONDS[unit]
        unit = next((name for name, size in SECONDS.items() if seconds >= 0.9995 * size), unit)
        step = float(f"{seconds / SECONDS[unit]:.9g}")
    elif unit == "months" and not step % 12:
        step, unit = step / 12, "years"
    return float(step), unit


def delay(lag: float, recording: Recording) -> str:
    """A lag in the recording's own unit, such as "2 days". Lag 0 is "under 1 day", and an unknown lag is empty."""
    if not math.isfinite(lag):
        return ""
    length = recording.duration(lag or 1) or in_words(lag or 1, "samples")
    return length if lag else f"under {length}"


def extent(recording: Recording) -> str:
    """A sentence on how many samples there are, and where their time comes from."""
    stretches = f" in {len(recording.breaks) + 1:,} stretches" * bool(len(recording.breaks))
    apart = f", {step} apart" if (step := recording.duration(1)) else ""
    return f"There are {len(recording.series):,} samples{stretches}{apart}. {time_source(recording)}"


def time_source(recording: Recording) -> str:
    """A sentence on where the order of the samples comes from, since that decides the answer."""
    if recording.clock:
        return f"The time is from {recording.clock!r}."
    return "There is no time column, so the first row counts as the oldest."


def notes_on(recording: Recording, choices: Sequence[Choice]) -> list[str]:
    """What was done to the data, and which of the methods could not use all of its stretches."""
    labels, n = [choice.label for choice in choices if "breaks" not in choice.method.arguments], len(recording.series)
    if not (labels and len(recording.breaks)):
        return list(recording.notes)
    longest = np.diff([0, *recording.breaks, n]).max()
    note = f"{listing(labels)} used only the longest stretch, which has {longest:,} of the {n:,} samples."
    return [*recording.notes, note]
