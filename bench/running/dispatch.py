"""Handing out a plan's unfinished cells, and filing what comes back."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait

import numpy as np

from ..contract import GraphMethod
from ..cube.schema import Status
from .heartbeat import Stage
from .journal import Journal
from .packing import PackedPlan
from .pools import Pool
from .results import Block, Results
from .supervisor import Outcome, WorkerFailure

# A method is skipped for the rest of a condition if its first trials there all time out, or all fail.
MAX_TIMEOUTS, MAX_FAILURES = 3, 10
# It is skipped for the whole run if it times out on each of this many first trials, spread over the conditions.
PILOT_TRIALS = 5
# The most that one task holds: cells, and samples of recorded data.
_MAX_CELLS, _MAX_SAMPLES = 4096, 1_000_000

# A condition's index, and rows of trial and method.
Batch = tuple[int, np.ndarray]


class Dispatcher:
    """Fills the results from the journal and from a pool."""

    def __init__(self, packed: PackedPlan, journal: Journal) -> None:
        self.results = Results(packed.plan.shape)
        self._packed, self._plan, self._journal = packed, packed.plan, journal
        self._retried: set[tuple[int, ...]] = set()
        self._counts = [condition.count(self._plan.trials) for condition in self._plan.conditions]
        self._planned = np.arange(self._plan.shape[2]) < np.array(self._counts)[:, None]
        self._hung: set[tuple[int, int, int]] = set()
        self._superseded: set[str] | None = None

    def recall(self, timeout: float) -> int:
        """Take from the journal what it holds and the time limit would have allowed. Returns how much."""
        for method, condition in np.ndindex(self._plan.shape[:2]):
            for block in self._journal.read(self._packed.key(method, condition)):
                # On a network, a pair method's limit is for each call, and its time is for them all.
                by_link = "link_score" in block.columns and not isinstance(
                    self._plan.methods[method].method, GraphMethod
                )
                wanted = (block.trials < self._counts[condition]) & (by_link | (block.columns["seconds"] <= timeout))
                if wanted.any():
                    self.results.add(method, condition, block.where(wanted))
        return int(np.count_nonzero(self.results.status == Status.OK))

    def supersede(self) -> None:
        """Drop this plan's results from the journal. New ones take their place, and no others are filed."""
        self._superseded = self._journal.forget([self._packed.key(*cell) for cell in np.ndindex(self._plan.shape[:2])])

    def complete(self, pool: Pool, show: Callable[[int, int], None]) -> None:
        """Run every cell that has no result yet. `show` hears how many are finished, and of how many."""
        self._show, self._finished = show, int(np.count_nonzero(self.results.status == Status.OK))
        self._total = self._plan.size
        status, methods = self.results.status, range(len(self._plan.methods))
        # Skipping is decided between rounds, so it does not depend on which worker was quickest.
        spread = np.unique(np.linspace(0, len(self._counts) - 1, PILOT_TRIALS).round().astype(int)).tolist()
        pilots = [(index, trial) for trial in range(MAX_TIMEOUTS) for index in spread if trial < self._counts[index]]
        pilots = pilots[:PILOT_TRIALS]
        self._run_batches(
            (share for index, trial in pilots for share in self._batches(trial, trial + 1, [index])), pool
        )
        hung = [all((method, *pilot) in self._hung for pilot in pilots) for method in methods]
        hopeless = np.array(hung) & (len(pilots) >= MAX_TIMEOUTS) & (status != Status.OK).all(axis=(1, 2))
        self._skip(hopeless[:, None], f"Skipped, after the method timed out on all of its first {len(pilots)} trials.")
        self._run_batches(self._batches(0, MAX_TIMEOUTS), pool)
        hopeless = (status[:, :, :MAX_TIMEOUTS] == Status.TIMEOUT).all(axis=2)
        self._skip(hopeless, f"Skipped, after the first {MAX_TIMEOUTS} trials all timed out.")
        self._run_batches(self._batches(MAX_TIMEOUTS, MAX_FAILURES), pool)
        hopeless = (status[:, :, :MAX_FAILURES] != Status.OK).all(axis=2)
        self._skip(hopeless, f"Skipped, after the first {MAX_FAILURES} trials all failed.")
        self._run_batches(self._batches(MAX_FAILURES, max(self._counts)), pool)

    def _batches(self, start: int, stop: int, indexes: list[int] | None = None) -> Iterator[Batch]:
        for index in indexes or range(len(self._counts)):
            condition = self._plan.conditions[index]
            step = max(1, _MAX_CELLS // len(self._plan.methods))
            if condition.records:
                step = min(
                    step,
                    max(1, _MAX_SAMPLES // max(sum(map(np.size, each.channels)) + 1 for each in condition.records)),
                )
            end = min(stop, self._counts[index])
            for first in range(start, end, step):
                cells = np.argwhere(self.results.status[:, index, first : min(first + step, end)].T == Status.ABSENT)
                if len(cells):
                    yield index, cells + np.array([first, 0])

    def _run_batches(self, fresh: Iterator[Batch], pool: Pool) -> None:
        waiting: deque[Batch] = deque()
        under_way: dict[Future[Outcome], Batch] = {}
        while True:
            width = pool.width()
            while (free := width - len(under_way)) > 0:
                while len(waiting) < width and (share := next(fresh, None)):
                    waiting.append(share)
                if not waiting:
                    break
                index, cells = waiting.popleft()
                if len(waiting) < width - 1 and len(cells) > 1:
                    # The end is near, so leave some for the others.
                    kept = -(-len(cells) // max(2, free))
                    waiting.append((index, cells[kept:]))
                    cells = cells[:kept]
                under_way[pool.submit(self._packed.task(index, cells))] = index, cells
            if not under_way:
                return
            for future in wait(under_way, timeout=1, return_when=FIRST_COMPLETED).done:
                index, cells = under_way.pop(future)
                waiting.extendleft((index, left) for left in self._file(index, cells, future.result()) if len(left))

    def _file(self, condition: int, cells: np.ndarray, outcome: Outcome) -> list[np.ndarray]:
        """Record an outcome. Returns the cells that are still to do."""
        if isinstance(outcome, WorkerFailure):
            if outcome.doubtful and (suspect := (condition, *cells[outcome.cell].tolist())) not in self._retried:
                self._retried.add(suspect)
                return [cells[: outcome.cell], cells[outcome.cell :]]
            lost = np.arange(len(cells)) == outcome.cell
            message = outcome.message
            if outcome.stage in (Stage.IMPORT_DATASET, Stage.DRAW):
                lost, message = cells[:, 0] == cells[outcome.cell, 0], f"The dataset failed. {message}"
            elif outcome.status == Status.TIMEOUT:
                self._hung.add((int(cells[outcome.cell, 1]), condition, int(cells[outcome.cell, 0])))
            for trial, method in cells[lost].tolist():
                row = {"trial": trial, "status": outcome.status, "note": message, "seconds": outcome.seconds}
                self.results.add(method, condition, Block.of([row]))
            self._advance(int(lost.sum()))
            # The cells before the failed one were finished, but their results died with the worker.
            return [cells[outcome.cell :][~lost[outcome.cell :]], cells[: outcome.cell][~lost[: outcome.cell]]]
        done, blocks = outcome.done, outcome.blocks
        records = []
        for method, block in blocks.items():
            key, good = self._packed.key(method, condition), block.where(block.columns["status"] == Status.OK)
            if len(good.trials) and (self._superseded is None or key in self._superseded):
                records.append((key, good, self._packed.inputs_of(method, condition, outcome.inputs)))
        if records:
            self._journal.write(records)
        for method, block in blocks.items():
            self.results.add(method, condition, block)
        self._advance(done)
        return [cells[done:]]

    def _advance(self, count: int) -> None:
        self._finished += count
        self._show(self._finished, self._total)

    def _skip(self, hopeless: np.ndarray, note: str) -> None:
        """Give up the remaining trials of the methods and conditions that `hopeless` marks."""
        if hopeless.any():
            rest = hopeless[:, :, None] & self._planned & (self.results.status == Status.ABSENT)
            self.results.arrays["note"][rest], self.results.status[rest] = self.results.number_of(note), Status.SKIPPED
            self._advance(int(rest.sum()))
