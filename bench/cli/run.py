"""``bench run``."""

import signal
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..defaults import DEFAULT_NETWORK_TRIALS, DEFAULT_TIMEOUT, DEFAULT_TRIALS
from ..errors import InputError, unknown
from .options import parse_vary, plugin_option, vary_option

if TYPE_CHECKING:
    from ..planning.plan import Plan


def _read_study(ctx: click.Context, _: click.Parameter, path: Path | None) -> None:
    """Make a study file's settings the defaults of the other options."""
    if path is None or ctx.resilient_parsing:
        return
    import tomllib

    from ..planning.selection import as_pair_list, listed
    from ..plugins.parameters import as_text

    if not path.exists() and not path.suffix:
        raise InputError(f"There is no study file {path}. In a list of names, put no blank after a comma.")
    try:
        study = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is not a readable TOML file: {error}") from error
    if {"pair", "pairs", "network", "networks"} & study.keys():
        raise InputError(f"{path} lists pairs, and is no study. Use it as --datasets {path}.")
    options = {option.name or "": option for option in ctx.command.params if isinstance(option, click.Option)}
    ctx.default_map = {}
    for key, value in study.items():
        name = {"plugin": "plugins"}.get(key.lower(), key.lower().replace("-", "_"))
        if name not in options:
            raise unknown(f"setting in {path}:", key, options)
        if isinstance(value, dict) and name == "vary":
            value = [f"{each}={','.join(map(as_text, listed(values)))}" for each, values in value.items()]
        values = [as_text(each) for each in (value if isinstance(value, list) else [value])]
        if name in ("plugins", "out", "datasets"):
            # Files are found from the study's folder, wherever the command is typed.
            values = listed(values) if name == "datasets" else values
            values = [str(path.parent / each) if name != "datasets" or as_pair_list(each) else each for each in values]
        ctx.default_map[name] = values if options[name].multiple else ",".join(values)


@click.command()
@click.argument(
    "study", required=False, type=click.Path(path_type=Path), is_eager=True, expose_value=False, callback=_read_study
)
@click.option("--methods", multiple=True, metavar="A,B:key=value", help="Methods to compare, or `all`.")
@click.option("--datasets", multiple=True, metavar="A,B:key=value", help="Datasets, groups, or lists of your pairs.")
@vary_option
@click.option(
    "--trials",
    type=int,
    help=f"Records for each synthetic condition.  [default: {DEFAULT_TRIALS}, or {DEFAULT_NETWORK_TRIALS} of networks]",
)
@click.option("--seed", type=int, default=0, show_default=True, help="The seed of all the draws.")
@click.option("--raw", is_flag=True, help="Keep the series' units. By default each gets a random scale.")
@plugin_option
@click.option("--jobs", type=int, help="Worker processes.  [default: one for each core]")
@click.option("--timeout", default=DEFAULT_TIMEOUT, show_default=True, help="The hard limit for one trial.")
@click.option("--memory", metavar="SIZE", help="The limit for one worker, such as 2GB.  [default: ¾ of the machine's]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at tcp://host:port.")
@click.option("--no-cache", is_flag=True, help="Compute every trial afresh, in place of any that the journal has.")
@click.option("--dry-run", is_flag=True, help="Print the plan's size, and stop.")
@click.option("--out", metavar="FILE", help="The cube to write.  [default: a new file in results/runs/]")
def run(vary: tuple[str, ...], dry_run: bool, out: str | None, **options: Any) -> None:
    """Compare methods on datasets, save the cube, and print the leaderboard.

    STUDY is a TOML file with the same options. After an interruption, the same command goes on where
    it stopped. The exit status is 1 if any trial failed.

    \b
    Examples:
      bench run --methods sic,stability --datasets synthetic
      bench run --methods sic:segment=64,granger:lag=5 --datasets fir:taps=20 --vary snr_db=inf,20,0
      bench run study.toml
    """
    from ..cube.storage import check_destination
    from ..planning.plan import make_plan
    from ..running import runner
    from ..running.interruption import Interrupted
    from ..running.limits import parse_limits

    selection = {name: options[name] for name in ("methods", "datasets", "trials", "seed", "raw", "plugins")}
    limits = parse_limits(options["jobs"], options["timeout"], options["memory"])
    if not dry_run:
        check_destination(out := out or _new_path())
    plan = make_plan(**selection, vary=parse_vary(vary))
    if dry_run:
        _print_size(plan)
        return
    # A cluster's batch system ends a job with SIGTERM, which should save as much as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        cube = runner.execute(plan, limits, not options["no_cache"], options["scheduler"], out)
    except Interrupted as stop:
        resume = "" if options["no_cache"] else " The same command goes on from here."
        click.echo(f"Interrupted. The finished trials are in {stop.path}.{resume}", err=True)
        raise
    from ..cube.views import failed
    from ..report.content import Report
    from ..report.terminal import print_report

    print_report(Report(cube))
    click.echo(runner.journal_line(cube, plan))
    click.echo(f"Saved {out}")
    if failed(cube).any():
        raise SystemExit(1)


def _new_path() -> str:
    from secrets import token_hex

    return str(Path("results", "runs", f"{time.strftime('%Y%m%d-%H%M%S')}-{token_hex(2)}.nc"))


def _print_size(plan: "Plan") -> None:
    import math
    from collections import Counter

    from ..cube.schema import BYTES_PER_CELL

    for name, count in Counter(condition.dataset.name for condition in plan.conditions).items():
        click.echo(f"{name}: {count:,} condition{'s' * (count != 1)}")
    megabytes = math.prod(plan.shape) * BYTES_PER_CELL / 1e6
    click.echo(
        f"Methods: {len(plan.methods)}. Conditions: {len(plan.conditions):,}. Trials in all: {plan.size:,}."
        f" Cube: about {megabytes:,.1f} MB."
    )
