"""``bench discover``."""

import sys
from contextlib import redirect_stdout
from typing import Any

import click

from ..defaults import DEFAULT_GRAPH_METHOD
from ..errors import InputError, describe, printable
from .options import plugin_option
from .reading import reading_options


@click.command()
@click.argument("file")
@click.option("--columns", multiple=True, metavar="A,B,C", help="The series to use.  [default: all]")
@click.option(
    "--method",
    default=DEFAULT_GRAPH_METHOD,
    show_default=True,
    metavar="NAME:key=value",
    help="A graph method, or a method for pairs, which then judges each pair alone.",
)
@reading_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--plot", metavar="FILE", help="Draw the network, as PNG, SVG or PDF.")
@plugin_option
def discover(
    file: str,
    columns: tuple[str, ...],
    method: str,
    as_json: bool,
    plot: str | None,
    plugins: tuple[str, ...],
    **reading: Any,
) -> None:
    """Find which series in your file drive which directly.

    Each link comes with its delay and its strength. FILE is anything that `bench infer` reads.

    \b
    Examples:
      bench discover data.csv
      bench discover data.csv --columns rain,soil,flow --plot network.png
    """
    from ..inference import printing
    from ..inference.network import find_network
    from ..planning.selection import choose_method
    from ..plugins.registry import load_registry
    from ..reading.series import read_signals
    from ..reading.table import Options

    choice = choose_method(method, load_registry(plugins))
    if plot:
        from ..inference.drawing import network_figure
        from ..report import style

        style.check_figure_path(plot)
    recording = read_signals(file, columns, Options(**reading))
    try:
        # A method's prints must not get into the JSON.
        with redirect_stdout(sys.stderr):
            found = find_network(recording, choice)
    except InputError:
        raise
    except Exception as error:
        raise click.ClickException(printable(f"{choice.label} failed. {describe(error)}")) from error
    try:
        if as_json:
            printing.print_json(found.as_json(), found.notes)
        else:
            printing.print_discovery(found)
    finally:
        # A pipe into `head` ends the printing early.
        if plot:
            style.save_figure(network_figure(found), plot)
