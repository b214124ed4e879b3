"""`bench.run`: from a selection to a cube."""

from __future__ import annotations

import math
import re
import secrets
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from ..defaults import DEFAULT_TIMEOUT, DEFAULT_TRIALS
from ..errors import InputError, describe
from ..folders import StrPath
from ..parameters import Between, Parameter
from ..plan import make_plan
from ..selection import DatasetSpec, MethodSpec
from ..storage import check_destination, save, save_partial
from .dispatch import Dispatcher
from .journal import Journal
from .packing import PackedPlan
from .pools import cluster_pool, local_pool
from .results import Status
from .worker import Setup

if TYPE_CHECKING:
    import xarray as xr

MOST_JOBS = 1024

_SECONDS = {"": 1, "ms": 1e-3, "s": 1, "m": 60, "min": 60, "h": 3600}
_BYTES = {"": 1, "b": 1} | {
    prefix + suffix: base**power
    for power, prefix in enumerate("kmgt", 1)
    for suffix, base in (("", 1000), ("b", 1000), ("ib", 1024))
}


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a run. `cube` holds what was finished, and `path` is where that was saved."""

    def __init__(self, cube: xr.Dataset, path: Path | None) -> None:
        super().__init__()
        self.cube, self.path = cube, path


class RunFailedError(InputError):
    """The cluster or the machine failed in mid-run. `cube` and `path` are as in `Interrupted`."""

    def __init__(self, cause: BaseException, cube: xr.Dataset, path: Path | None) -> None:
        reason = str(cause) if isinstance(cause, InputError) else describe(cause).rstrip(".") + "."
        saved = f" The finished trials are in {path}." if path else ""
        super().__init__(f"The run could not go on. {reason}{saved}")
        self.cube, self.path = cube, path


def run(
    methods: MethodSpec | Iterable[MethodSpec],
    datasets: DatasetSpec | Iterable[DatasetSpec],
    *,
    trials: int = DEFAULT_TRIALS,
    seed: int = 0,
    vary: Mapping[str, Any] | None = None,
    raw: bool = False,
    plugins: Sequence[StrPath] = (),
    jobs: int | None = None,
    timeout: float | str = DEFAULT_TIMEOUT,
    memory: float | str | None = None,
    cache: bool = True,
    client: Any = None,
    out: StrPath | None = None,
    progress: bool | None = None,
) -> xr.Dataset:
    """Run every method on every condition of the datasets, and return the cube.

    methods, datasets: specifications such as ``"granger:lag=5"``, groups, or plugin objects.
    trials: pairs drawn for each synthetic condition. Recorded data uses all its pairs.
    vary: values by parameter or distortion, in place of the datasets' own.
    raw: keep the series' units.
    jobs: worker processes, by default one for each core.
    timeout, memory: the limits of a trial and of a worker, in seconds and bytes or as ``"30s"`` and ``"2GB"``.
    cache: take finished trials from the journal. Without it they are computed afresh, and replace those filed.
    client: a ``distributed.Client``, or a scheduler's address, to run on a cluster.
    out: where to save the cube, or what was finished of it at Ctrl-C.
    progress: show a bar on standard error. By default, where that is a terminal.
    """
    seconds = _quantity("timeout", timeout, _SECONDS, "30s, 5m or 2h")
    most_bytes = None if memory is None else _quantity("memory", memory, _BYTES, "500MB or 2GB")
    jobs = Parameter("jobs", Annotated[int, Between(1, MOST_JOBS)] | None, None).convert(jobs)
    if out is not None:
        check_destination(out)
    plan = make_plan(methods, datasets, trials=trials, seed=seed, vary=vary, raw=raw, plugins=plugins)
    packed = PackedPlan(plan)
    sources = packed.sources
    packages = dict.fromkeys(sources.installed, "")
    setup = Setup(
        secrets.token_hex(8), list(sys.path), sources.modules, sources.versions, packages, seconds, most_bytes
    )
    stop: BaseException | None = None
    recalled = 0
    with closing(Journal()) as journal:
        dispatcher = Dispatcher(packed, journal)
        try:
            if cache:
                recalled = dispatcher.recall(seconds)
            else:
                dispatcher.supersede()
            if recalled < plan.size:
                pool = local_pool(setup, jobs) if client is None else cluster_pool(setup, client)
                with pool as workers, _progress_bar(plan.size, recalled, progress) as advance:
                    dispatcher.complete(workers, advance)
        except (KeyboardInterrupt, Exception) as error:
            if isinstance(error, InputError) and (dispatcher.table.status == Status.ABSENT).all():
                raise
            stop = error
    with _uninterrupted():
        from .assembly import assemble

        cube = assemble(packed, dispatcher.table)
        cube.encoding["from_journal"] = recalled
        if stop is not None:
            path = None if out is None else save_partial(cube, out)
            raise (
                Interrupted(cube, path) if isinstance(stop, KeyboardInterrupt) else RunFailedError(stop, cube, path)
            ) from stop
        if out is not None:
            save(cube, out)
    return cube


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Let no Ctrl-C cut short the moment in which the work is saved."""
    stops = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {stop: signal.signal(stop, signal.SIG_IGN) for stop in stops}
    try:
        yield
    finally:
        for stop, handler in before.items():
            signal.signal(stop, handler or signal.SIG_DFL)


def _quantity(name: str, value: float | str, units: Mapping[str, float], examples: str) -> float:
    match = re.fullmatch(r"\s*(inf|\d*\.?\d+(?:e[+-]?\d+)?)\s*([a-z]*)\s*", str(value).lower())
    amount = float(match[1]) * units.get(match[2], math.nan) if match else math.nan
    if not amount > 0:
        raise InputError(f"{name} must be a positive amount such as {examples}, not {value!r}.")
    return amount


@contextmanager
def _progress_bar(total: int, done: int, wanted: bool | None) -> Iterator[Callable[[int], None]]:
    if not (sys.stderr.isatty() if wanted is None else wanted):
        yield lambda count: None
        return
    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), "trials,", progress.TimeRemainingColumn(), "left")
    console = Console(stderr=True)
    with progress.Progress(
        *columns, console=console, transient=True, refresh_per_second=4, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=total, completed=done)
        yield lambda count: bar.advance(task, count)
