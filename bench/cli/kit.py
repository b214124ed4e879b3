"""``bench new`` and ``bench check``."""

import click

from ..defaults import DEFAULT_GRAPH_METHOD, DEFAULT_METHOD
from .options import plugin_option


@click.command()
@click.argument("name")
@click.option("--graph", is_flag=True, help="A graph method and a dataset of networks, in place of pairs.")
@plugin_option
def new(name: str, graph: bool, plugins: tuple[str, ...]) -> None:
    """Write a plugin package to start from: a method, a dataset and a test.

    \b
    Example:
      bench new my-method
      pip install -e ./my-method
      bench check my-method
    """
    from ..plugins.registry import load_registry
    from ..plugins.scaffold import write_package

    folder, module = write_package(name, load_registry(plugins), graph)
    click.echo(
        f"Wrote {folder}/. The method is in {folder / module}. Next:\n\n"
        f"  pip install -e ./{folder}\n"
        f"  bench check {name}\n"
        f"  bench run --methods {name},{DEFAULT_GRAPH_METHOD if graph else DEFAULT_METHOD} --datasets {name}-demo"
    )


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@plugin_option
def check(names: tuple[str, ...], plugins: tuple[str, ...]) -> None:
    """Check that methods or datasets keep the contract, and explain each failure.

    The exit status is 1 if a check fails.

    \b
    Examples:
      bench check sic
      bench check lead echo-demo --plugin lead.py
    """
    from ..planning.checks import checks
    from ..report.console import console, text

    failures, found = 0, checks(names, plugins=plugins)
    for each in found:
        try:
            each()
        except AssertionError as error:
            failures += 1
            console().print(text(f"FAILED  {each}\n        {error}", "red"), soft_wrap=True)
        else:
            console().print(text(f"ok      {each}"))
    click.echo(f"{len(found) - failures} of {len(found)} checks passed.")
    if failures:
        raise SystemExit(1)
