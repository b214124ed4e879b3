"""Inside a worker: a task's trials, one call of a method after another."""

import pickle
import pickletools
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from importlib import import_module
from time import perf_counter
from typing import Any

import numpy as np

from ..contract import Entry, GraphMethod, Network, Record
from ..cube.schema import Status
from ..errors import describe
from ..planning.conditions import Condition
from ..planning.sampling import blind, draw_of, first_draw, make_record, stream, training_records, typical_series
from ..plugins.calling import Choice, Context
from .heartbeat import Heartbeat, Stage
from .inputs import Input, Recorder
from .process_state import ProcessState
from .results import Block
from .rows import answer_row, truth_row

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
    recorded: dict[int, Record]
    distinct: list[tuple[Record, list[int]]]
    others: list[Record] | None


@dataclass(frozen=True)
class Progress:
    """How many of a task's cells are done, and each method's results.

    `inputs` are the files that the worker has read since it started.
    """

    done: int
    blocks: dict[int, Block]
    inputs: dict[str, Input]


def run_task(task: Task, heartbeat: Heartbeat, recorder: Recorder, state: ProcessState) -> Progress:
    """Work through the task's cells for one time slice."""
    rows: dict[int, list[dict[str, Any]]] = {}
    ready: dict[int, tuple[Choice, object]] = {}
    condition, first, current, done = None, 0, -1, 0
    deadline = perf_counter() + SLICE
    for trial, method in task.cells.tolist():
        if trial != current:
            current, common = trial, {"trial": trial, "status": Status.ERROR.value}
            try:
                if condition is None:
                    heartbeat.beat(done, Stage.IMPORT_DATASET)
                    condition = _unpacked(task.condition, recorder)
                    first = first_draw(task.seed, condition)
                heartbeat.beat(done, Stage.DRAW)
                draw = draw_of(first, trial)
                record = make_record(condition, draw, task.recorded.get(trial))
                channels, order = blind(record, draw, task.raw)
                common |= truth_row(record)
            except BaseException as error:
                common["note"] = f"The dataset failed. {describe(error)}"
            state.restore()
        rows.setdefault(method, []).append(row := common.copy())
        if condition is not None and "note" not in row:
            start = np.nan
            try:
                if method not in ready:
                    ready[method] = _made_ready(task, method, condition, partial(heartbeat.beat, done), recorder)
                choice, prepared = ready[method]
                heartbeat.beat(done, Stage.METHOD)
                context = Context(partial(stream, draw, "method"), record.breaks, prepared)
                if isinstance(record, Network) and not isinstance(choice.method, GraphMethod):
                    # The time limit holds for each call, however many links there are.
                    context = replace(context, progress=partial(_next_call, heartbeat, done))
                start = perf_counter()
                row |= answer_row(choice, record, channels, order, context)
                row["seconds"] = perf_counter() - start
            except BaseException as error:
                row |= {"note": describe(error), "seconds": perf_counter() - start}
                if isinstance(error, ChildProcessError):
                    row["status"] = Status.CRASHED.value
            state.restore()
        done += 1
        if perf_counter() > deadline:
            break
    heartbeat.beat(done - 1, Stage.IDLE)
    return Progress(done, {method: Block.of(each) for method, each in rows.items()}, recorder.inputs())


def _next_call(heartbeat: Heartbeat, cell: int, *_: int) -> None:
    heartbeat.beat(cell, Stage.METHOD)


@lru_cache(maxsize=256)
def _unpacked(payload: bytes, recorder: Recorder) -> Any:
    recorder.note_names(
        text for _, text, _ in pickletools.genops(payload) if isinstance(text, str) and {".", "/"} & {*text}
    )
    thing = pickle.loads(payload)
    entries: list[Entry] = (
        [thing.method] if isinstance(thing, Choice) else [thing.dataset, *(each for each, _ in thing.distortions)]
    )
    for entry in entries:
        for module in entry.requires:
            import_module(module)
    return thing


# The methods that were last trained, with what their `prepare` returned, by method and condition.
_states: dict[tuple[bytes, str], tuple[Choice, object]] = {}
_MAX_STATES = 64


def _made_ready(
    task: Task, method: int, condition: Condition, beat: Callable[[Stage], None], recorder: Recorder
) -> tuple[Choice, object]:
    beat(Stage.IMPORT_METHOD)
    choice: Choice = _unpacked(task.methods[method], recorder)
    key = task.methods[method], task.key
    if not (choice.method.prepare or choice.method.train):
        return choice, None
    if key not in _states:
        beat(Stage.PREPARE)
        series = typical_series(condition, task.seed, task.raw, task.distinct) if choice.method.prepare else []
        trained = choice.trained_on(partial(training_records, condition, task.raw, task.others))
        _states[key] = trained, choice.prepare(series)
        if len(_states) > _MAX_STATES:
            del _states[next(iter(_states))]
    return _states[key]
