"""What reading gives: series on one even clock, and where they break off."""

from dataclasses import dataclass, field

import numpy as np

from ..contract import Array

SECONDS = {"days": 86_400.0, "hours": 3600.0, "minutes": 60.0, "seconds": 1.0}
SECONDS |= {"milliseconds": 1e-3, "microseconds": 1e-6, "nanoseconds": 1e-9}


@dataclass(frozen=True, eq=False)
class Recording:
    """Evenly sampled series, oldest row first, all finite and none constant.

    Attributes
    ----------
    names
        One for each column. For a pair, x and y come first, and the further channels follow.
    series
        An (n, k) array, in which each column is contiguous.
    breaks
        The rows at which a new stretch begins, after a gap or with a new epoch.
    times
        Each row's time, as datetime64 or as a number, or None if there is no clock.
    step, unit
        The time from one row to the next, or None if there is no clock. The unit is a key of `SECONDS`, "months",
        "years" or "business days", or empty if it is not known.
    clock
        The name of the column that the time is from, or empty.
    notes
        What was done to the data, in sentences for the user.
    """

    names: tuple[str, ...]
    series: Array
    breaks: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    times: np.ndarray | None = None
    step: float | None = None
    unit: str = ""
    clock: str = ""
    notes: list[str] = field(default_factory=list)

    @property
    def x(self) -> Array:
        """The first series."""
        return self.series[:, 0]

    @property
    def y(self) -> Array:
        """The second series."""
        return self.series[:, 1]

    @property
    def given(self) -> Array | None:
        """The series after the first two, or None if there are none."""
        return self.series[:, 2:] if len(self.names) > 2 else None

    def duration(self, samples: float) -> str:
        """A number of samples as a time, such as "2 days". It is empty where the clock's unit is not known."""
        return in_words(samples * self.step, self.unit) if self.step and self.unit else ""


def in_words(length: float, unit: str) -> str:
    """A length of time in the largest unit that suits it."""
    if unit in SECONDS:
        seconds = length * SECONDS[unit]
        unit = next((name for name, size in SECONDS.items() if abs(seconds) >= 0.9995 * size), unit)
        length = seconds / SECONDS[unit]
    elif unit == "months" and length and not length % 12:
        length, unit = length / 12, "years"
    number = f"{float(f'{length:.3g}'):g}"
    return f"{number} {unit.removesuffix('s') if number == '1' else unit}".strip()
