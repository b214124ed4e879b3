"""Trial results as plain arrays: a block as it travels, and the table that a run fills."""

import warnings
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..contract import Array
from ..errors import BenchWarning

MOST_DETAIL_NAMES = 256


class Status(IntEnum):
    """How a trial ended."""

    OK = 0
    ERROR = 1
    TIMEOUT = 2
    CRASHED = 3
    ABSENT = 4
    SKIPPED = 5


NUMBERS = ("confidence", "forward", "backward", "p_value", "seconds")
COLUMNS = ("trial", "status", "linked", "decided", "note", *NUMBERS)
# `linked`, before any worker has drawn the pair.
UNKNOWN = -1
BYTES_PER_CELL = 8 * len(NUMBERS) + 6


@dataclass(frozen=True)
class Block:
    """Some trials of one method in one condition.

    `rows` has the `COLUMNS` and then one column for each of `details`. Its notes index `notes`.
    """

    rows: Array
    notes: list[str]
    details: list[str]

    def column(self, name: str) -> Array:
        """One of the `COLUMNS`."""
        return self.rows[:, COLUMNS.index(name)]

    def where(self, keep: np.ndarray) -> "Block":
        """The rows that `keep` marks."""
        return Block(self.rows[keep], self.notes, self.details)


def failure_row(trial: int, status: Status, note: int, linked: int = UNKNOWN, seconds: float = np.nan) -> list[float]:
    """The row of a trial with no verdict."""
    return [trial, status, linked, False, note, np.nan, np.nan, np.nan, np.nan, seconds]


class Table:
    """A run's results so far, by method, condition and trial."""

    def __init__(self, shape: tuple[int, int, int]) -> None:
        self.status = np.full(shape, Status.ABSENT, np.int8)
        self.decided = np.zeros(shape, bool)
        self.note = np.zeros(shape, np.int32)
        self.linked = np.full(shape[1:], UNKNOWN, np.int8)
        self.numbers = {name: np.full(shape, np.nan) for name in NUMBERS}
        self.details: dict[str, Array] = {}
        self.notes = {"": 0}

    def add(self, method: int, condition: int, block: Block) -> None:
        """File a block."""
        trials = block.column("trial").astype(int)
        cells = method, condition, trials
        for name, values in self.numbers.items():
            values[cells] = block.column(name)
        for name, column in zip(block.details, block.rows[:, len(COLUMNS) :].T, strict=True):
            if name not in self.details:
                if len(self.details) == MOST_DETAIL_NAMES:
                    warnings.warn(f"A cube keeps {MOST_DETAIL_NAMES} kinds of detail.", BenchWarning, stacklevel=1)
                    continue
                self.details[name] = np.full(self.status.shape, np.nan)
            self.details[name][cells] = column
        self.decided[cells] = block.column("decided")
        self.note[cells] = np.array([self.number_of(note) for note in block.notes])[block.column("note").astype(int)]
        self.linked[condition, trials] = np.maximum(self.linked[condition, trials], block.column("linked"))
        # Last, so that an interrupt cannot leave a trial that looks finished and is not.
        self.status[cells] = block.column("status")

    def number_of(self, note: str) -> int:
        """The index of a note's text."""
        return self.notes.setdefault(note, len(self.notes))
