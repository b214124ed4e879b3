"""The look of every figure, and how one is saved."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import matplotlib.figure

from ..errors import InputError
from ..folders import StrPath, atomic, check_writable

# Okabe and Ito's colours, which stay apart under colour blindness. Markers and dashes repeat the distinction.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
MARKERS = "osD^vP<>X*h"
DASHES = ["-", "--", "-.", ":"]
FORMATS = (".png", ".svg", ".pdf")

_SETTINGS: dict[Any, Any] = {
    "axes.prop_cycle": matplotlib.rcsetup.cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "font.size": 9,
    "legend.frameon": False,
    "lines.linewidth": 1.3,
    "savefig.dpi": 130,
    "svg.fonttype": "none",
    "svg.hashsalt": "bench",
}


class Figure(matplotlib.figure.Figure):
    """A figure that shows itself in a notebook, whether or not pyplot has been imported there."""

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        with styled():
            self.savefig(buffer, format="png")
        return buffer.getvalue()


@contextmanager
def styled() -> Iterator[None]:
    """Draw in the project's style."""
    with matplotlib.rc_context(_SETTINGS):
        yield


def literal(name: object) -> str:
    """A name that matplotlib will neither read as mathematics nor hide from a legend."""
    plain = "".join(letter if letter.isprintable() else " " for letter in str(name)).replace("$", r"\$")
    return " " * plain.startswith("_") + plain


def check_figure_path(path: StrPath) -> None:
    """Refuse, before any work, a place where a figure cannot go."""
    if Path(path).suffix.lower() not in FORMATS:
        raise InputError(f"A figure's name must end in {', '.join(FORMATS)}, unlike {path}.")
    check_writable(path)


def save_figure(figure: matplotlib.figure.Figure, path: StrPath) -> None:
    """Write a figure, whole or not at all."""
    with atomic(path) as draft, styled():
        figure.savefig(draft)
