"""Handing out a plan's unfinished cells, and filing what comes back."""

import warnings
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait

import numpy as np

from ..errors import BenchWarning
from .journal import Journal
from .packing import PackedPlan
from .pools import Pool
from .pulse import Stage
from .results import Block, Status, Table, failure_row
from .supervisor import Casualty, Outcome

# A method that fails all of a condition's first trials, this many, is skipped for the rest of it.
PROBATION = 10
# The most that one task holds: cells, and samples of recorded data.
_MOST_CELLS, _MOST_SAMPLES = 4096, 500_000

# A condition's index, and rows of trial and method.
Share = tuple[int, np.ndarray]


class Dispatcher:
    """Fills a table from the journal and from a pool."""

    def __init__(self, packed: PackedPlan, journal: Journal | None) -> None:
        self.table = Table(packed.plan.shape)
        self._packed, self._plan, self._journal = packed, packed.plan, journal
        self._excused: set[tuple[int, ...]] = set()
        self._counts = [condition.count(self._plan.trials) for condition in self._plan.conditions]

    def recall(self, timeout: float) -> int:
        """Take from the journal what it holds and the time limit would have allowed. Returns how much."""
        if self._journal:
            for method, condition in np.ndindex(self._plan.shape[:2]):
                for block in self._journal.read(self._packed.key(method, condition)):
                    wanted = (block.column("trial") < self._counts[condition]) & (block.column("seconds") <= timeout)
                    if wanted.any():
                        self.table.add(method, condition, block.where(wanted))
        return int(np.count_nonzero(self.table.status == Status.OK))

    def complete(self, pool: Pool, advance: Callable[[int], None]) -> None:
        """Run every cell that has no result yet. `advance` hears of each count of finished cells."""
        self._advance = advance
        self._work_off(self._shares(0, PROBATION), pool)
        self._skip_hopeless()
        self._work_off(self._shares(PROBATION, max(self._counts)), pool)

    def _shares(self, start: int, stop: int) -> Iterator[Share]:
        for index, condition in enumerate(self._plan.conditions):
            step = max(1, _MOST_CELLS // len(self._plan.methods))
            if condition.pairs:
                step = min(step, max(1, _MOST_SAMPLES // max(np.size(pair.cause) + 1 for pair in condition.pairs)))
            end = min(stop, self._counts[index])
            for first in range(start, end, step):
                cells = np.argwhere(self.table.status[:, index, first : min(first + step, end)].T == Status.ABSENT)
                if len(cells):
                    yield index, cells + np.array([first, 0])

    def _work_off(self, fresh: Iterator[Share], pool: Pool) -> None:
        waiting: deque[Share] = deque()
        under_way: dict[Future[Outcome], Share] = {}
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
        if isinstance(outcome, Casualty):
            if outcome.doubtful and (suspect := (condition, *cells[outcome.cell].tolist())) not in self._excused:
                self._excused.add(suspect)
                return [cells[: outcome.cell], cells[outcome.cell :]]
            lost = np.arange(len(cells)) == outcome.cell
            message = outcome.message
            if outcome.stage in (Stage.IMPORT_DATASET, Stage.DRAW):
                lost, message = cells[:, 0] == cells[outcome.cell, 0], f"The dataset failed. {message}"
            for trial, method in cells[lost].tolist():
                row = failure_row(trial, outcome.status, 0, seconds=outcome.seconds)
                self.table.add(method, condition, Block(np.array([row]), [message], []))
            self._advance(int(lost.sum()))
            # The cells before the casualty were finished, but their results died with the worker.
            return [cells[outcome.cell :][~lost[outcome.cell :]], cells[: outcome.cell][~lost[: outcome.cell]]]
        done, blocks = outcome.done, outcome.blocks
        if self._journal and outcome.strays:
            message = (
                f"Results are not kept in the journal, which cannot see that a plugin imports {min(outcome.strays)}."
            )
            warnings.warn(
                f"{message} Import it by a plain statement, or list it in requires.", BenchWarning, stacklevel=1
            )
        elif self._journal:
            good = {method: block.where(block.column("status") == Status.OK) for method, block in blocks.items()}
            self._journal.write(
                [(self._packed.key(method, condition), block) for method, block in good.items() if len(block.rows)]
            )
        for method, block in blocks.items():
            self.table.add(method, condition, block)
        self._advance(done)
        return [cells[done:]]

    def _skip_hopeless(self) -> None:
        status = self.table.status
        for method, condition in np.argwhere((status[:, :, :PROBATION] != Status.OK).all(axis=2)):
            rest = np.zeros(status.shape[2], bool)
            rest[PROBATION : self._counts[condition]] = True
            rest &= status[method, condition] == Status.ABSENT
            if rest.any():
                note = f"Skipped, after the first {PROBATION} trials all failed."
                self.table.note[method, condition, rest] = self.table.number_of(note)
                status[method, condition, rest] = Status.SKIPPED
                self._advance(int(rest.sum()))
