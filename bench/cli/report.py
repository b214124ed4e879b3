"""``bench report``."""

import click

from ..errors import InputError
from .options import plugin_option


@click.command()
@click.argument("cubes", nargs=-1, required=True, metavar="CUBE...")
@click.option(
    "--out",
    multiple=True,
    metavar="FILE",
    help="Write the leaderboard as .html, .md, .csv or .tex, a figure as .png, .svg or .pdf,"
    " or the provenance as .json. May be repeated.",
)
@click.option("--metric", metavar="NAME", help="Rank by accuracy, relation, false_calls, auroc, auprc or f1.")
@click.option("--by", metavar="A,B", help="Break the scores down by these varied parameters.  [default: dataset]")
@click.option(
    "--differences", is_flag=True, help="Add each two methods' difference, its interval and a corrected p-value."
)
@click.option(
    "--figure",
    type=click.Choice(["map", "critical-difference", "power", "coverage", "time"]),
    default="map",
    show_default=True,
    help="What a figure shows.",
)
@plugin_option
def report(
    cubes: tuple[str, ...],
    out: tuple[str, ...],
    metric: str | None,
    by: str | None,
    differences: bool,
    figure: str,
    plugins: tuple[str, ...],
) -> None:
    """Print a cube's leaderboard, or write it as a document.

    Several cubes are merged if their seeds, their data and their shared results agree. A report needs no plugin.

    \b
    Examples:
      bench report study.nc
      bench report study.nc --by snr_db --differences --out tables.tex
      bench report study.nc more.nc --out report.html
    """
    if figure != "map" and not out:
        raise InputError(f"A figure needs a file. Add --out {figure}.pdf, or a name that ends in .png or .svg.")
    from ..cube.merging import merge
    from ..cube.storage import load
    from ..report.content import Report
    from ..report.documents import write_report
    from ..report.terminal import print_report

    cube = merge([load(path) for path in cubes])
    names = [name.strip() for name in by.split(",")] if by else None
    if not out:
        print_report(Report(cube, metric, names, differences))
    for path in out:
        write_report(cube, path, metric=metric, by=names, differences=differences, figure=figure)
        click.echo(f"Wrote {path}")
