"""``bench cache``."""

from contextlib import closing

import click

from .options import plugin_option


@click.command()
@click.argument("action", type=click.Choice(["size", "clear"]), default="size")
@plugin_option
def cache(action: str, plugins: tuple[str, ...]) -> None:
    """Show the size of the journal of finished trials, or clear it.

    BENCH_CACHE moves the journal. Downloaded data is never touched.

    \b
    Examples:
      bench cache
      bench cache clear
    """
    from ..running.journal import Journal

    with closing(Journal()) as journal:
        if action == "clear":
            journal.clear()
        trials = journal.count()
        megabytes = sum(file.stat().st_size for file in journal.files()) / 1e6
        click.echo(f"{trials:,} trials, {megabytes:,.1f} MB, in {journal.path}")
