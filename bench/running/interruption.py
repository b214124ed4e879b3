"""Runs that end early, and keeping what they finished."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError, describe

if TYPE_CHECKING:
    import xarray as xr


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a run. `cube` holds what was finished, and `path` is where that was saved."""

    def __init__(self, cube: xr.Dataset, path: Path | None) -> None:
        super().__init__()
        self.cube, self.path = cube, path


class RunFailedError(InputError):
    """The cluster or the machine failed in mid-run. `cube` and `path` are as in `Interrupted`."""

    def __init__(self, cause: BaseException, cube: xr.Dataset, path: Path | None) -> None:
        reason = str(cause) if isinstance(cause, InputError) else describe(cause).rstrip(".") + "."
        saved = f" The finished trials are in {path}." if path else ""
        super().__init__(f"The run could not go on. {reason}{saved}")
        self.cube, self.path = cube, path


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Let no Ctrl-C cut short the moment in which the work is saved."""
    stops = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {stop: signal.signal(stop, signal.SIG_IGN) for stop in stops}
    try:
        yield
    finally:
        for stop, handler in before.items():
            signal.signal(stop, handler or signal.SIG_DFL)
