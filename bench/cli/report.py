"""``bench report``."""

import click

from .options import plugin_option


@click.command()
@click.argument("cubes", nargs=-1, required=True, metavar="CUBE...")
@click.option(
    "--out",
    multiple=True,
    metavar="FILE",
    help="Write the leaderboard as .html, .md, .csv or .tex, the map as .png, .svg or .pdf,"
    " or the provenance as .json. May be repeated.",
)
@plugin_option
def report(cubes: tuple[str, ...], out: tuple[str, ...], plugins: tuple[str, ...]) -> None:
    """Print a cube's leaderboard, or write it as a document.

    Several cubes are merged if their seeds and their data agree. A report needs no plugin.

    \b
    Examples:
      bench report study.nc
      bench report study.nc more.nc --out report.html
    """
    from ..cube.merging import merge
    from ..cube.storage import load
    from ..report.documents import write_report
    from ..report.terminal import print_report

    cube = merge([load(path) for path in cubes])
    if not out:
        print_report(cube)
    for path in out:
        write_report(cube, path)
        click.echo(f"Wrote {path}")
