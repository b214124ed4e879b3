"""The options of every command that reads a user's file."""

from collections.abc import Callable
from typing import Any

import click

_OPTIONS = [
    click.option("--time", metavar="COLUMN", help="The time column, or `none` to go by the order of the rows."),
    click.option("--by", metavar="COLUMN", help="The column that names each row's trial, subject or country."),
    click.option("--every", metavar="STEP", help="Average the series over this step, such as 10min, 1h or 1month."),
    click.option(
        "--stamped",
        type=click.Choice(["start", "instant", "end"]),
        help="For series with different steps: whether a stamp marks its interval's start or end, or an instant.",
    ),
    click.option(
        "--gaps",
        type=click.Choice(["split", "longest", "interpolate", "ignore"]),
        help="Use all complete stretches, use the longest, fill the gaps, or close them.  [default: split]",
    ),
    click.option("--missing", multiple=True, metavar="CODE", help="Further codes for a missing value, as in 99,Ice."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, where the file is ambiguous."),
    click.option("--date-format", metavar="FORMAT", help="Such as %d/%m/%Y, where the file is ambiguous."),
    click.option("--zone", metavar="ZONE", help="Such as Europe/Berlin or +01:00, where a file's zone is not clear."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook.  [default: the longest]"),
]


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command one keyword argument for each field of `bench.reading.table.Options`."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
