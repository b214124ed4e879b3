"""`bench.run`: from a selection to a cube."""

from __future__ import annotations

import secrets
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

from ..cube.schema import Status
from ..cube.storage import check_destination, save, save_partial
from ..defaults import DEFAULT_TIMEOUT
from ..errors import InputError
from ..folders import StrPath
from ..planning.plan import Plan, make_plan
from ..planning.selection import DatasetSpec, MethodSpec
from .dispatch import Dispatcher
from .interruption import Interrupted, RunFailedError, uninterrupted
from .journal import Journal
from .limits import Limits, parse_limits
from .packing import PackedPlan
from .pools import cluster_pool, local_pool
from .progress import progress_bar
from .worker import Setup

if TYPE_CHECKING:
    import xarray as xr


def run(
    methods: MethodSpec | Iterable[MethodSpec],
    datasets: DatasetSpec | Iterable[DatasetSpec],
    *,
    trials: int | None = None,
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

    Parameters
    ----------
    methods, datasets : str, plugin object, or a list of them
        Specifications such as ``"granger:lag=5"``, or names of groups.
    trials, seed : int
        How many records are drawn for each synthetic condition, and the seed of all draws. The default is 100 records,
        or 30 where every generator is annotated to return a `Network`.
    vary : dict, optional
        Values by parameter or distortion, in place of the datasets' own.
    raw : bool
        Keep the series' units. By default each gets a random scale.
    plugins : list of paths
        Plugin files to load.
    jobs, timeout, memory
        Worker processes (one for each core), and the limits of a trial and a worker, as in ``"30s"`` and ``"2GB"``.
    cache : bool
        Take finished trials from the journal. Otherwise they are computed afresh, and replace those filed.
    client : distributed.Client or str, optional
        The Dask cluster to run on.
    out : path, optional
        Where to save the cube, or what was finished of it if the run ends early.
    progress : bool, optional
        Show a bar on standard error (by default, in a terminal). False also silences the count of reused trials.

    Returns
    -------
    xarray.Dataset
        The cube. ``cube.encoding["from_journal"]`` counts the trials that were not computed again.
    """
    limits = parse_limits(jobs, timeout, memory)
    if out is not None:
        check_destination(out)
    plan = make_plan(methods, datasets, trials=trials, seed=seed, vary=vary, raw=raw, plugins=plugins)
    cube = execute(plan, limits, cache, client, out, progress)
    if cube.encoding["from_journal"] and progress is not False:
        print(journal_line(cube, plan), file=sys.stderr)
    return cube


def journal_line(cube: xr.Dataset, plan: Plan) -> str:
    """How much of a run was not computed again."""
    return f"{cube.encoding['from_journal']:,} of {plan.size:,} trials came from the journal."


def execute(
    plan: Plan, limits: Limits, cache: bool, client: Any, out: StrPath | None, progress: bool | None = None
) -> xr.Dataset:
    """Carry out a plan. The arguments are those of `run`."""
    packed = PackedPlan(plan)
    code = packed.code
    setup = Setup(
        secrets.token_hex(8),
        list(sys.path),
        code.modules,
        code.versions,
        dict.fromkeys(code.installed, ""),
        limits.timeout,
        limits.memory,
    )
    stop: BaseException | None = None
    recalled = 0
    with closing(Journal()) as journal:
        dispatcher = Dispatcher(packed, journal)
        try:
            if cache:
                recalled = dispatcher.recall(limits.timeout)
            else:
                dispatcher.supersede()
            if recalled < plan.size:
                pool = local_pool(setup, limits.jobs) if client is None else cluster_pool(setup, client)
                with pool as workers, progress_bar("Trials", progress, recalled) as show:
                    dispatcher.complete(workers, show)
        except (KeyboardInterrupt, Exception) as error:
            if isinstance(error, InputError) and (dispatcher.results.status == Status.ABSENT).all():
                raise
            stop = error
    with uninterrupted():
        from .assembly import assemble

        cube = assemble(packed, dispatcher.results)
        cube.encoding["from_journal"] = recalled
        if stop is not None:
            path = None if out is None else save_partial(cube, out)
            if isinstance(stop, KeyboardInterrupt):
                raise Interrupted(cube, path)
            raise RunFailedError(stop, cube, path) from stop
        if out is not None:
            save(cube, out)
    return cube
