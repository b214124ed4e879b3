"""The options of every command that reads a user's file."""

from collections.abc import Callable
from typing import Any

import click

_OPTIONS = [
    click.option("--time", metavar="COLUMN", help="The time column, or `none` to go by the order of the rows."),
    click.option(
        "--gaps",
        type=click.Choice(["longest", "interpolate", "ignore"]),
        help="For missing values or uneven time: use the longest complete stretch, interpolate, or close the gaps.",
    ),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, where the file is ambiguous."),
    click.option("--date-format", metavar="FORMAT", help="Such as %d/%m/%Y, where the file is ambiguous."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook.  [default: the longest]"),
]


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command one keyword argument for each field of `bench.reading.table.Options`."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
