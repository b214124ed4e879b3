"""Results as plain arrays: a block of trials as it travels, and the arrays that a run fills."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..cube.schema import CELL, DETAIL_PREFIX, VARIABLES, empty, variable
from ..errors import LONGEST_MESSAGE, BenchWarning

MAX_DETAIL_NAMES = 256


@dataclass(frozen=True)
class Block:
    """Some trials of one method in one condition: their numbers, and columns named as the cube's variables are.

    The column "note" indexes `notes`. A ragged column holds an array, or None, for each trial.
    """

    trials: np.ndarray
    columns: dict[str, np.ndarray]
    notes: list[str]

    @classmethod
    def of(cls, rows: Sequence[Mapping[str, Any]]) -> "Block":
        """From a mapping for each trial. What a row lacks gets the schema's fill value."""
        columns, notes = dict[str, np.ndarray](), dict[str, int]()
        for name in set[str]().union(*rows) - {"trial", "note"}:
            layout = variable(name)
            if layout.ragged:
                columns[name] = np.fromiter((row.get(name) for row in rows), object)
            else:
                columns[name] = np.array([row.get(name, layout.fill) for row in rows], layout.dtype)
        columns["note"] = np.array([notes.setdefault(row.get("note", ""), len(notes)) for row in rows], np.int32)
        # netCDF stores neither a NUL nor half of a surrogate pair.
        texts = [note[:LONGEST_MESSAGE].replace("\0", " ").encode(errors="replace").decode() for note in notes]
        return cls(np.array([row["trial"] for row in rows]), columns, texts)

    def where(self, keep: np.ndarray) -> "Block":
        """The trials that `keep` marks."""
        return Block(self.trials[keep], {name: column[keep] for name, column in self.columns.items()}, self.notes)


class Results:
    """A run's results so far."""

    def __init__(self, shape: tuple[int, int, int]) -> None:
        self._shape = shape
        self.arrays = {name: empty(name, self._shape) for name, layout in VARIABLES.items() if not layout.optional}
        self.status, self.notes = self.arrays["status"], {"": 0}

    def add(self, method: int, condition: int, block: Block) -> None:
        """File a block."""
        columns = block.columns | {
            "note": np.array([self.number_of(note) for note in block.notes])[block.columns["note"]]
        }
        # A trial whose dataset failed says nothing about the truth.
        drawn = columns.get("true_relation", block.trials * 0) > 0
        # The status last, so that an interrupt cannot leave a trial that looks finished and is not.
        for name in sorted(columns, key=lambda name: (name == "status", name)):
            if name not in self.arrays:
                if (
                    name not in VARIABLES
                    and sum(each.startswith(DETAIL_PREFIX) for each in self.arrays) >= MAX_DETAIL_NAMES
                ):
                    warnings.warn(f"A cube keeps {MAX_DETAIL_NAMES} kinds of detail.", BenchWarning, stacklevel=1)
                    continue
                self.arrays[name] = empty(name, self._shape)
            if variable(name).dims == CELL:
                self.arrays[name][method, condition, block.trials] = columns[name]
            else:
                self.arrays[name][condition, block.trials[drawn]] = columns[name][drawn]

    def number_of(self, note: str) -> int:
        """The index of a note's text."""
        return self.notes.setdefault(note, len(self.notes))
