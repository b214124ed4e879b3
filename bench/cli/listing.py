"""``bench list``."""

import click

from .options import plugin_option


@click.command("list")
@click.argument("name", required=False)
@plugin_option
def list_command(name: str | None, plugins: tuple[str, ...]) -> None:
    """List the methods, datasets and distortions, or explain one.

    \b
    Examples:
      bench list
      bench list sic
      bench list stress
    """
    from ..plugins.registry import load_registry
    from ..report.listing import print_entry, print_overview

    registry = load_registry(plugins)
    if name is None:
        print_overview(registry)
    else:
        print_entry(registry, name)
