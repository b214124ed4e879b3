"""The command ``bench``. Each subcommand imports what it needs when it runs, so that help is instant."""

import os
import sys
import warnings
from contextlib import suppress
from typing import Any

import click

from ..errors import InputError, printable
from .cache import cache
from .causeme import causeme
from .data import export, fetch
from .discover import discover
from .infer import infer
from .kit import check, new
from .listing import list_command
from .report import report
from .run import run


class _Commands(click.Group):
    """The framework's subcommands, and those that plugins add through ``bench_commands``."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        self._add_from_plugins()
        return list(self.commands)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.commands:
            self._add_from_plugins()
        return self.commands.get(cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(f"Error: {printable(error)}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            ctx.exit(130)

    def _add_from_plugins(self) -> None:
        from ..plugins import discovery

        for _, command in discovery.gather("bench_commands", discovery.installed()):
            if isinstance(command, click.Command) and command.name not in self.commands:
                self.add_command(command)


@click.group(
    "bench",
    cls=_Commands,
    commands=[run, infer, discover, report, list_command, fetch, export, causeme, new, check, cache],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="causal-direction-bench")
def cli() -> None:
    """Which method tells cause from effect in time series, and when.

    \b
    Examples:
      bench run --methods sic,stability --datasets synthetic
      bench infer data.csv --x rain --y flow
    """


def main() -> None:
    """Run the command line."""
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {printable(message)}\n"
    for stream in (sys.stdout, sys.stderr):
        # An arrow or a column's name must not crash a terminal that cannot show it.
        with suppress(AttributeError):
            stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    # The matrices here are small, and starting BLAS's threads costs more than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    cli(prog_name="bench")
