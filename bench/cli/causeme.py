"""``bench causeme``."""

from pathlib import Path

import click

from ..defaults import DEFAULT_GRAPH_METHOD, DEFAULT_TRIALS
from .options import parse_vary, plugin_option, vary_option

_PATH = click.Path(path_type=Path)


@click.group()
def causeme() -> None:
    """Exchange data and results in the formats of the CauseMe platform.

    \b
    Examples:
      bench causeme answer linear-VAR_N-3_T-150.zip --sha HASH
      bench causeme export networks --out experiments
      bench causeme score experiments results/*.json.bz2 --name mine --out mine.nc
    """


@causeme.command()
@click.argument("experiment", type=_PATH)
@click.option("--method", default=DEFAULT_GRAPH_METHOD, show_default=True, metavar="NAME:key=value")
@click.option("--sha", default="", metavar="HASH", help="The hash that CauseMe gave the method when it was registered.")
@click.option("--out", type=_PATH, help="The results to write.  [default: METHOD_EXPERIMENT.json.bz2]")
@plugin_option
def answer(experiment: Path, method: str, sha: str, out: Path | None, plugins: tuple[str, ...]) -> None:
    """Run any method on one of CauseMe's experiments, and write the results for upload."""
    from ..exchange import causeme
    from ..planning.selection import choose_method
    from ..plugins.registry import load_registry

    choice = choose_method(method, load_registry(plugins))
    out = out or Path(f"{choice.method.name}_{experiment.stem}.json.bz2")
    click.echo(f"Wrote results for {causeme.answer(experiment, choice, sha, out):,} data sets to {out}")


@causeme.command()
@click.argument("datasets", nargs=-1, required=True)
@click.option("--out", type=_PATH, required=True, help="A new folder.")
@click.option("--trials", type=click.IntRange(1, 100_000), default=DEFAULT_TRIALS, show_default=True)
@click.option("--seed", type=int, default=0, show_default=True)
@vary_option
@plugin_option
def export(
    datasets: tuple[str, ...], out: Path, trials: int, seed: int, vary: tuple[str, ...], plugins: tuple[str, ...]
) -> None:
    """Write datasets as CauseMe experiments, blinded as in a run and without their truth."""
    from ..exchange import causeme

    selection = {"datasets": datasets, "trials": trials, "seed": seed, "vary": parse_vary(vary)}
    count = len(causeme.export(selection, out, plugins))
    click.echo(f"Wrote {count:,} experiment{'s' * (count != 1)} to {out}")


@causeme.command()
@click.argument("folder", type=_PATH)
@click.argument("results", nargs=-1, required=True, type=_PATH)
@click.option("--name", required=True, help="What the leaderboard calls the method.")
@click.option("--out", required=True, metavar="FILE", help="The cube to write.")
@plugin_option
def score(folder: Path, results: tuple[Path, ...], name: str, out: str, plugins: tuple[str, ...]) -> None:
    """Score a method's results on exported experiments. The cube merges with runs of the same seed."""
    from ..exchange import causeme
    from ..report.content import Report
    from ..report.terminal import print_report

    print_report(Report(causeme.score(folder, results, name, out, plugins)))
    click.echo(f"Saved {out}")
