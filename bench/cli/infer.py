"""``bench infer``."""

from typing import Any

import click

from ..errors import InputError
from .options import plugin_option
from .reading import reading_options


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE [FILE]")
@click.option("--x", metavar="COLUMN", help="The first series, by name or by position from 1.")
@click.option("--y", metavar="COLUMN", help="The second series. With two files, a column of the second.")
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
    methods: tuple[str, ...],
    all_pairs: bool,
    as_json: bool,
    plot: str | None,
    plugins: tuple[str, ...],
    **reading: Any,
) -> None:
    """Say which of two series in your file drives the other.

    FILE is CSV, TSV or blank-separated text, xlsx, parquet, npy, npz, mat or wav, of up to 2 GB, or - for
    standard input. Two files are joined on time. Columns need no naming where there are just two series.

    \b
    Examples:
      bench infer data.csv --x rain --y flow
      bench infer rain.csv flow.csv --gaps longest --plot evidence.png
      bench infer sensors.xlsx --all-pairs
    """
    if len(files) > 2:
        raise InputError("Give one file, or two to be joined on time.")
    if all_pairs and (x or y or plot or len(files) > 1):
        raise InputError("--all-pairs takes one file, and none of --x, --y and --plot.")
    from ..inference import answers, wording
    from ..plugins.registry import load_registry
    from ..reading.series import read_all_pairs, read_pair
    from ..reading.table import Options

    registry = load_registry(plugins)
    choices = answers.panel_of(methods, registry)
    if all_pairs:
        result: answers.Answer | answers.Survey = answers.survey(
            read_all_pairs(files[0], Options(**reading)), choices[0]
        )
    else:
        if plot:
            from ..inference.plot import answer_figure
            from ..report import style

            style.check_figure_path(plot)
        pair = read_pair(files, x, y, Options(**reading))
        result = answers.ask_methods(pair, choices)
    if as_json:
        import json

        for note in result.notes:
            click.echo(f"Note: {note}", err=True)
        click.echo(json.dumps(result.as_json(), allow_nan=False, indent=2))
    elif isinstance(result, answers.Answer):
        wording.print_answer(result)
    else:
        wording.print_survey(result)
    if plot and isinstance(result, answers.Answer):
        style.save_figure(answer_figure(pair, wording.headline(result), registry), plot)
    if result.failed:
        raise SystemExit(1)
