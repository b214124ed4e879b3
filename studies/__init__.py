"""What needs both methods and datasets: the papers' reproductions, the leaderboards, and the fitting of `auto`."""

from typing import TYPE_CHECKING

import bench

if TYPE_CHECKING:
    import click


@bench.hookimpl
def bench_commands() -> "list[click.Command]":
    """``bench reproduce``."""
    from .reproduce.command import reproduce

    return [reproduce]
