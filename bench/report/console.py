"""Tables for the terminal, in which a plugin's text stays text."""

import shutil
import sys

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..errors import printable


def console() -> Console:
    """Standard output. In a pipe or a file there is no screen to fit, so lines may be longer."""
    width = None if sys.stdout.isatty() else shutil.get_terminal_size((140, 0)).columns
    return Console(markup=False, emoji=False, highlight=False, width=width)


def text(value: object, style: str = "") -> Text:
    """`value` with no markup and no control characters but line breaks."""
    return Text(printable(value), style)


def table(title: str, *headers: str, left: int = 1) -> Table:
    """An empty table whose first `left` columns hold words and the others numbers."""
    heading = text(title, "bold") if title else None
    result = Table(title=heading, title_justify="left", box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0))
    result.pad_edge, result.min_width = False, len(title)
    for position, header in enumerate(headers):
        result.add_column(text(header), justify="left" if position < left else "right", overflow="fold")
    return result
