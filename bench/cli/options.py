"""Options that several subcommands share."""

from collections.abc import Iterable

import click

from ..errors import InputError

plugin_option = click.option(
    "--plugin", "plugins", multiple=True, metavar="FILE", help="A plugin file to load. May be repeated."
)
vary_option = click.option(
    "--vary",
    multiple=True,
    metavar="NAME=A,B",
    help="Values of a distortion, or of a dataset's or a method's parameter. May be repeated.",
)


def parse_vary(settings: Iterable[str]) -> dict[str, list[str]]:
    """The values of each ``--vary NAME=A,B``."""
    vary: dict[str, list[str]] = {}
    for setting in settings:
        name, equals, values = setting.partition("=")
        if not equals:
            raise InputError(f"Write --vary as NAME=A,B, such as snr_db=20,0, not {setting!r}.")
        vary.setdefault(name.strip(), []).append(values)
    return vary
