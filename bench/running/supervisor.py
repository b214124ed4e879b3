"""Keeping one worker process in check. The same code runs on this machine and on a cluster's nodes."""

import itertools
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any, cast

import psutil

from ..cube.schema import Status
from ..errors import InputError
from .heartbeat import SIZE, Heartbeat, Stage
from .limits import available_memory
from .trials import Progress, Task
from .worker import Setup

# Imports are outside a trial's time limit, but must not hang a run for ever.
IMPORT_LIMIT = 600.0
# A worker that a vanished client left behind on a cluster ends after this many idle seconds.
IDLE_LIMIT = 20.0
# Without --memory, a worker may take this share of the machine's or the container's memory.
MEMORY_SHARE = 0.75

_ONE_THREAD = dict.fromkeys(
    [f"{name}_NUM_THREADS" for name in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMEXPR", "NUMBA", "RAYON")]
    + ["VECLIB_MAXIMUM_THREADS"],
    "1",
)
# Keeps glibc from handing each trial's arrays back to the system, only to fault them in again.
_KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(2**26), "MALLOC_MMAP_THRESHOLD_": str(2**25)}
_WORKER = "import sys; from bench.running.worker import main; main(sys.argv[1])"
# A process of its own, because a worker that hangs inside C cannot notice that its run was killed.
# Its input closes however the run ends, and it then kills the worker with all that the worker started.
_GUARD = """
import os, sys
sys.stdin.read()
try: getattr(os, "killpg", os.kill)(int(sys.argv[1]), 9)
except OSError: pass
"""


@dataclass(frozen=True)
class WorkerFailure:
    """The cell that a worker died on. The blame is `doubtful` where earlier cells may have filled the memory."""

    cell: int
    stage: Stage
    status: Status
    message: str
    seconds: float
    doubtful: bool = False


Outcome = Progress | WorkerFailure


class _Worker:
    """A worker process, its guard, and a thread that enforces the limits."""

    def __init__(self, setup: Setup) -> None:
        self.setup, self.ended = setup, threading.Event()
        self._lock, self._busy = threading.Lock(), True
        self._failure: WorkerFailure | None = None
        handle, self._heartbeat_file = tempfile.mkstemp(prefix="bench-")
        os.write(handle, bytes(SIZE))
        os.close(handle)
        self._heartbeat = Heartbeat(self._heartbeat_file)
        self._heartbeat.beat(0, Stage.IDLE)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _WORKER, self._heartbeat_file],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_KEEP_MEMORY | os.environ | _ONE_THREAD,
            start_new_session=True,
        )
        self._guard = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _GUARD, str(self._process.pid)],
            stdin=subprocess.PIPE,
            start_new_session=True,
        )
        threading.Thread(target=self._watch, daemon=True).start()

    def start(self) -> None:
        """Wait until the process has taken on the run's setup."""
        try:
            differing = self._ask(self.setup)
        except (EOFError, OSError, ValueError) as error:
            self.end()
            raise InputError("A worker process could not start. Is --memory too low?") from error
        finally:
            # Both ends have it mapped by now, and a killed run should leave nothing behind.
            with suppress(OSError):
                os.unlink(self._heartbeat_file)
        if differing:
            # Or Dask, when it tries the task again, would find a worker ready.
            self.end()
            raise InputError(f"A node of the cluster has other software than this machine: {'; '.join(differing)}.")

    def claim(self) -> bool:
        """Reserve the worker for a task, unless it has ended."""
        with self._lock:
            self._busy = True
            self._heartbeat.beat(0, Stage.IDLE)
            return not self.ended.is_set() and self._process.poll() is None

    def run(self, task: Task) -> Outcome:
        """The worker's answer, or the cell that it died on."""
        try:
            return cast(Outcome, self._ask(task))
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            cell, stage, seconds = self._heartbeat.read()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(1)
            self.end()
            return self._failure or WorkerFailure(cell, stage, Status.CRASHED, self._cause_of_death(), seconds)
        finally:
            self._busy = False

    def end(self, if_idle: bool = False) -> None:
        """Kill the process."""
        with self._lock:
            if self.ended.is_set() or (if_idle and self._busy):
                return
            self.ended.set()
            # Said outright as well, in case a fork of this process holds the guard's input open.
            with suppress(OSError):
                getattr(os, "killpg", os.kill)(self._process.pid, 9)
            self._guard.kill()
            self._guard.communicate()
            self._process.wait()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                cast(IO[bytes], pipe).close()

    def _ask(self, request: object) -> Any:
        requests, replies = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)
        pickle.dump(request, requests, pickle.HIGHEST_PROTOCOL)
        requests.flush()
        return pickle.load(replies)

    def _watch(self) -> None:
        timeout, memory = (self.setup.timeout, self.setup.memory or MEMORY_SHARE * available_memory())
        with suppress(psutil.Error):
            process, polls = psutil.Process(self._process.pid), itertools.count(1)
            while not self.ended.wait(min(0.05, timeout / 4)) and self._process.poll() is None:
                cell, stage, seconds = self._heartbeat.read()
                limit = timeout if stage in (Stage.DRAW, Stage.PREPARE, Stage.METHOD) else IMPORT_LIMIT
                if not self._busy:
                    if seconds > IDLE_LIMIT:
                        self.end(if_idle=True)
                elif seconds > limit:
                    self._failure = WorkerFailure(cell, stage, Status.TIMEOUT, f"Timed out after {limit:g} s.", seconds)
                    break
                elif process.memory_info().rss + (0 if next(polls) % 5 else _childrens_memory(process)) > memory:
                    message = f"Stopped at the memory limit of {memory / 1e6:,.0f} MB."
                    self._failure = WorkerFailure(cell, stage, Status.CRASHED, message, seconds, doubtful=True)
                    break
        self.end()

    def _cause_of_death(self) -> str:
        code = self._process.returncode
        if code >= 0:
            return f"The worker exited with status {code}."
        return f"The worker was killed by signal {-code} ({signal.strsignal(-code)})."


def _childrens_memory(process: psutil.Process) -> int:
    """What a worker's own children hold, not counting what they share with it. Finding them is slow."""
    total = 0
    for child in process.children(recursive=True):
        with suppress(psutil.Error):
            total += child.memory_full_info().uss
    return total


# This process's workers, by run and thread, and the runs that are over.
_workers: dict[tuple[str, int], _Worker] = {}
_finished_runs: set[str] = set()
_workers_lock = threading.Lock()


def supervise(setup: Setup, task: Task) -> Outcome:
    """Run `task` in the calling thread's worker, which is started or replaced as needed."""
    key = setup.run, threading.get_ident()
    worker = _workers.get(key)
    if worker is None or not worker.claim():
        with _workers_lock:
            if setup.run in _finished_runs:
                raise InterruptedError("the run is over")
            worker = _workers[key] = _Worker(setup)
        worker.start()
    return worker.run(task)


def stop_workers(run: str) -> None:
    """End this process's workers for a run."""
    with _workers_lock:
        _finished_runs.add(run)
        for key in [key for key in _workers if key[0] == run]:
            _workers.pop(key).end()
