"""``bench infer``."""

from typing import TYPE_CHECKING, Any

import click

from ..errors import InputError
from .options import plugin_option
from .reading import reading_options

if TYPE_CHECKING:
    from ..plugins.calling import Choice
    from ..reading.table import Options


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE [FILE]")
@click.option("--x", metavar="COLUMN", help="The first series, by name or by position from 1.")
@click.option("--y", metavar="COLUMN", help="The second series. With two files, a column of the second.")
@click.option(
    "--given", multiple=True, metavar="A,B", help="The other columns to take into account, or `none`.  [default: all]"
)
@click.option("--details", is_flag=True, help="Add a table of what the other methods say.")
@click.option(
    "--methods", multiple=True, metavar="A,B:key=value", help="The methods to ask, in place of the usual ones."
)
@click.option("--all-pairs", is_flag=True, help="Judge every two signals, corrected for the number of pairs.")
@reading_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--plot", metavar="FILE", help="Draw the evidence, as PNG, SVG or PDF.")
@plugin_option
def infer(
    files: tuple[str, ...],
    x: str | None,
    y: str | None,
    given: tuple[str, ...],
    details: bool,
    methods: tuple[str, ...],
    all_pairs: bool,
    as_json: bool,
    plot: str | None,
    plugins: tuple[str, ...],
    **reading: Any,
) -> None:
    """Say how two series in your file are related, and which drives the other.

    The answer gives the delay, the sign and how sure it is. It says when another column drives both series, or lies
    between them.

    FILE is a table, as text or a workbook, or a file of arrays such as netCDF, MATLAB's or NumPy's, or - for standard
    input. Two files are joined on time. Columns need no naming where there are just two series.

    \b
    Examples:
      bench infer data.csv --x rain --y flow
      bench infer data.csv --x rain --y flow --given soil,snow
      bench infer rain.csv flow.csv --plot evidence.png
      bench infer sensors.xlsx --all-pairs
    """
    if len(files) > 2:
        raise InputError("Give one file, or two to be joined on time.")
    if all_pairs and (x or y or plot or details or len(files) > 1):
        raise InputError("--all-pairs takes one file, and none of --x, --y, --details and --plot.")
    from ..inference import answers, printing, wording
    from ..plugins.registry import load_registry
    from ..reading.series import read_pair
    from ..reading.table import Options

    registry, options = load_registry(plugins), Options(**reading)
    choices = answers.methods_to_ask(methods, registry)
    if all_pairs:
        _all_pairs(files[0], given, choices[0], options, as_json)
        return
    if plot:
        from ..inference.plot import answer_figure
        from ..report import style

        style.check_figure_path(plot)
    details = details or bool(methods)
    choices = choices if details or as_json else choices[:1]
    given = given or (() if any(map(answers.takes_others, choices)) else ("none",))
    answer = answers.ask(read_pair(files, x, y, options, given), choices)
    try:
        if as_json:
            printing.print_json(answer.as_json() | {"summary": wording.summary(answer)}, answer.notes)
        else:
            printing.print_answer(answer, details)
    finally:
        # A pipe into `head` ends the printing early.
        if plot:
            style.save_figure(answer_figure(answer, registry), plot)
    if answer.failed:
        raise SystemExit(1)


def _all_pairs(path: str, given: tuple[str, ...], choice: "Choice", options: "Options", as_json: bool) -> None:
    from ..inference import printing
    from ..inference.survey import survey
    from ..reading.series import PairReader

    reader = PairReader(path, options)
    alone = [name.lower() for name in given] == ["none"]
    found = survey(reader, choice, () if alone else reader.places(given) or range(len(reader.names)))
    if as_json:
        printing.print_json(found.as_json(), found.notes)
    else:
        printing.print_survey(found)
    if any(answer.failed for answer in found.answers):
        raise SystemExit(1)
