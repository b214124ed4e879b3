"""The hooks that a plugin may implement. Each returns a list."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    import click

    from .contract import Distortion, Method, Recorded, Synthetic

PROJECT = "bench"
hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


@hookspec
def bench_methods() -> Iterable[Method]:
    """Methods that orient a pair."""
    raise NotImplementedError


@hookspec
def bench_datasets() -> Iterable[Synthetic | Recorded]:
    """CodeFingerprints of pairs with a known direction."""
    raise NotImplementedError


@hookspec
def bench_distortions() -> Iterable[Distortion]:
    """Conditions that apply to any dataset."""
    raise NotImplementedError


@hookspec
def bench_commands() -> Iterable[click.Command]:
    """Subcommands of ``bench``."""
    raise NotImplementedError
