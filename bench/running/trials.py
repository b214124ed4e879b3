"""Inside a worker: a task's trials, one call of a method after another."""

import pickle
import pickletools
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from importlib import import_module
from time import perf_counter
from typing import Any

import numpy as np

from ..conditions import Condition
from ..contract import Entry, Pair, Verdict
from ..errors import LONGEST_MESSAGE, describe
from ..sampling import blind, draw_of, first_draw, make_pair, stream, typical_series
from ..selection import Choice
from ..validation import as_verdict, private_copies
from .inputs import Input, Recorder
from .process_state import ProcessState
from .pulse import Pulse, Stage
from .results import COLUMNS, UNKNOWN, Block, Status, failure_row

# A worker reports after this many seconds, so that a kill loses no more finished work than that.
SLICE = 0.25


@dataclass(frozen=True)
class Task:
    """Cells of one condition, as rows of trial and method, in the order of their trials.

    The condition and the methods are pickled one by one, so that one that fails to import fails alone.
    """

    condition: bytes
    key: str
    methods: dict[int, bytes]
    cells: np.ndarray
    seed: int
    raw: bool
    recorded: dict[int, Pair]
    distinct: list[tuple[Pair, list[int]]]


@dataclass(frozen=True)
class Progress:
    """How many of a task's cells are done, and each method's results.

    `inputs` are the files that the worker has read since it started.
    """

    done: int
    blocks: dict[int, Block]
    inputs: dict[str, Input]


class _Rows:
    """Collects one method's results."""

    def __init__(self) -> None:
        self.rows: list[list[float]] = []
        self.notes: dict[str, int] = {}
        self.details: dict[str, dict[int, float]] = {}

    def add(self, trial: int, linked: bool, verdict: Verdict, swapped: bool, seconds: float) -> None:
        confidence, forward, backward = verdict.confidence, verdict.forward, verdict.backward
        if swapped:
            confidence, forward, backward = 0.0 - confidence, backward, forward
        for name, value in verdict.details.items():
            self.details.setdefault(name, {})[len(self.rows)] = value
        decided, note = bool(verdict.decided and confidence), self._number_of(verdict.note)
        self.rows.append([trial, 0, linked, decided, note, confidence, forward, backward, verdict.p_value, seconds])

    def fail(self, trial: int, linked: int, message: str, seconds: float = np.nan) -> None:
        self.rows.append(failure_row(trial, Status.ERROR, self._number_of(message), linked, seconds))

    def _number_of(self, note: str) -> int:
        return self.notes.setdefault(note, len(self.notes))

    def block(self) -> Block:
        rows = np.full((len(self.rows), len(COLUMNS) + len(self.details)), np.nan)
        rows[:, : len(COLUMNS)] = self.rows
        for column, values in enumerate(self.details.values(), len(COLUMNS)):
            rows[list(values), column] = list(values.values())
        # netCDF stores neither a NUL nor half of a surrogate pair.
        notes = [note[:LONGEST_MESSAGE].replace("\0", " ").encode(errors="replace").decode() for note in self.notes]
        return Block(rows, notes, list(self.details))


def run_task(task: Task, pulse: Pulse, recorder: Recorder, state: ProcessState) -> tuple[int, dict[int, Block]]:
    """Work through the cells for one time slice. Returns how many are done, and each method's results."""
    results = {method: _Rows() for method in task.methods}
    ready: dict[int, tuple[Choice, object]] = {}
    condition, first, current, problem, done = None, 0, -1, "", 0
    deadline = perf_counter() + SLICE
    for trial, method in task.cells.tolist():
        if trial != current:
            current, problem = trial, ""
            try:
                if condition is None:
                    pulse.beat(done, Stage.IMPORT_DATASET)
                    condition = _unpacked(task.condition, recorder)
                    first = first_draw(task.seed, condition)
                pulse.beat(done, Stage.DRAW)
                draw = draw_of(first, trial)
                pair = make_pair(condition, draw, task.recorded.get(trial))
                x, y, swapped = blind(pair, draw, task.raw)
            except BaseException as error:
                problem = f"The dataset failed. {describe(error)}"
            state.restore()
        if problem or condition is None:
            results[method].fail(trial, UNKNOWN, problem)
        else:
            start = np.nan
            try:
                if method not in ready:
                    ready[method] = _made_ready(task, method, condition, partial(pulse.beat, done), recorder)
                choice, prepared = ready[method]
                pulse.beat(done, Stage.METHOD)
                copies = private_copies(x, y)
                start = perf_counter()
                answer = choice.call(*copies, partial(stream, draw, "method"), prepared)
                seconds = perf_counter() - start
                results[method].add(trial, pair.linked, as_verdict(answer), swapped, seconds)
            except BaseException as error:
                results[method].fail(trial, pair.linked, describe(error), perf_counter() - start)
            state.restore()
        done += 1
        if perf_counter() > deadline:
            break
    pulse.beat(done - 1, Stage.IDLE)
    return done, {method: rows.block() for method, rows in results.items() if rows.rows}


@lru_cache(maxsize=256)
def _unpacked(payload: bytes, recorder: Recorder) -> Any:
    recorder.note_names(text for _, text, _ in pickletools.genops(payload) if isinstance(text, str) and "." in text)
    thing = pickle.loads(payload)
    entries: list[Entry] = (
        [thing.method] if isinstance(thing, Choice) else [thing.dataset, *(each for each, _ in thing.distortions)]
    )
    for entry in entries:
        for module in entry.requires:
            import_module(module)
    return thing


# The states that `prepare` returned last, by method and condition.
_states: dict[tuple[bytes, str], object] = {}
_MOST_STATES = 64


def _made_ready(
    task: Task, method: int, condition: Condition, beat: Callable[[Stage], None], recorder: Recorder
) -> tuple[Choice, object]:
    beat(Stage.IMPORT_METHOD)
    choice: Choice = _unpacked(task.methods[method], recorder)
    key = task.methods[method], task.key
    if choice.method.prepare and key not in _states:
        beat(Stage.PREPARE)
        _states[key] = choice.prepare(typical_series(condition, task.seed, task.raw, task.distinct))
        if len(_states) > _MOST_STATES:
            del _states[next(iter(_states))]
    return choice, _states.get(key)
