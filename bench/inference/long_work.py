"""Long work on many series: its limit, and its spread over the cores."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from ..errors import InputError
from ..running.progress import progress_bar

# The number of pairs grows with the square of the number of series.
MAX_PAIRWISE = 200
# Work that is done within this many seconds starts no other process.
_SHORT = 1.0

Item = TypeVar("Item")
Result = TypeVar("Result")
_in_worker: list[Callable[[Any], Any]] = []


def check_pairwise(count: int, what: str) -> None:
    """Refuse more series than can be judged pair by pair."""
    if count > MAX_PAIRWISE:
        raise InputError(f"{what} takes up to {MAX_PAIRWISE} series, and there are {count:,}. Choose some of them.")


def mapped(function: Callable[[Item], Result], items: Sequence[Item], title: str) -> list[Result]:
    """The results of `function` for all the items, with a progress bar, and on all cores if that takes long."""
    results = []
    with progress_bar(title) as progress:
        for result in _results(function, items):
            results.append(result)
            progress(len(results), len(items))
    return results


def _results(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    # Forked workers share the series and the loaded plugins at no cost, but forking is safe only on Linux.
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    done, deadline = 0, time.monotonic() + _SHORT
    while done < len(items) and (cores == 1 or time.monotonic() < deadline):
        yield function(items[done])
        done += 1
    if done < len(items):
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import get_context

        pool = ProcessPoolExecutor(min(cores, len(items) - done), get_context("fork"), _start_worker, (function,))
        try:
            yield from pool.map(_work, items[done:], chunksize=max(1, done // 10))
        finally:
            pool.shutdown(cancel_futures=True)


def _start_worker(function: Callable[[Any], Any]) -> None:
    """Ctrl-C is left to the parent, and a worker ends with its parent, however that ends."""
    from multiprocessing import parent_process

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()
    _in_worker.append(function)


def _work(item: Any) -> Any:
    return _in_worker[0](item)
