"""Where tasks go: to threads here, or to a Dask cluster. Either way each is supervised in its own process."""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

import psutil

from ..errors import InputError, install_command
from .fingerprints import package_digest
from .supervisor import Outcome, stop_workers, supervise
from .trials import Task
from .worker import Setup

# Its pipes and shared memory, and those of the worker that replaces it.
_FILES_PER_WORKER = 8


@dataclass(frozen=True)
class Pool:
    """A way to submit tasks, and how many to keep under way."""

    submit: Callable[[Task], Future[Outcome]]
    width: Callable[[], int]


@contextmanager
def local_pool(setup: Setup, jobs: int | None) -> Iterator[Pool]:
    """`jobs` workers on this machine, by default one for each core that this process may use."""
    width = jobs or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
    width = min(width, _workers_that_fit())
    threads = ThreadPoolExecutor(width)
    try:
        yield Pool(lambda task: threads.submit(supervise, setup, task), lambda: width)
    finally:
        stop_workers(setup.run)
        threads.shutdown(cancel_futures=True)


def _workers_that_fit() -> int:
    """How many workers this process can hold files open for."""
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return max(1, (limit - psutil.Process().num_fds() - 16) // _FILES_PER_WORKER) if limit > 0 else sys.maxsize


@contextmanager
def cluster_pool(setup: Setup, client: Any) -> Iterator[Pool]:
    """One worker for each thread of a Dask cluster, given as a client or a scheduler's address."""
    try:
        import distributed
    except ImportError:
        raise InputError(f"A cluster needs Dask: {install_command('dask')}.") from None
    with ExitStack() as stack:
        if isinstance(client, str):
            try:
                client = stack.enter_context(distributed.Client(client, timeout="10s", set_as_default=False))
            except (OSError, ValueError) as error:
                raise InputError(f"Cannot reach the Dask scheduler at {client}: {error}") from error
        # The setup holds the plugins' source, so it travels once and not with each task.
        packages = {name: package_digest(name) for name in setup.packages}
        shared = client.submit(replace, setup, path=None, packages=packages, pure=False)

        def submit(task: Task) -> Future[Outcome]:
            future: Future[Outcome] = executor.submit(supervise, shared, task)
            return future

        def width() -> int:
            if client.status != "running":
                raise ConnectionError("the Dask scheduler is lost")
            # Two tasks to a thread hide the round trip. Asked each time, since clusters grow and shrink.
            return 2 * max(1, int(sum(client.nthreads().values())))

        executor = client.get_executor(pure=False, retries=2)
        try:
            yield Pool(submit, width)
        finally:
            if client.status == "running":
                with suppress(Exception):
                    executor.shutdown(wait=False)
                    client.run(stop_workers, setup.run, on_error="ignore")
