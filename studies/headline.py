"""``python -m bench_studies.headline MARKDOWN...``: the README's table, from the leaderboards of ``bench report``."""

import re
import sys
from pathlib import Path

from .markdown import markdown_table

# A row with a rank: the method without its marks, the accuracy, and the interval.
_RANKED = re.compile(r"(?m)^\| \d+=? \| (\S+)[^|]*\| ([\d.]+) \| ([\d.]+–[\d.]+) \|")


def headline(paths: list[Path]) -> str:
    """Each competing method's overall accuracy and interval on each leaderboard, best on average first."""
    boards = [{row[0]: row[1:] for row in _RANKED.findall(path.read_text("utf-8"))} for path in paths]
    methods = sorted(boards[0], key=lambda method: -sum(float(board[method][0]) for board in boards))
    rows = [[method, *("{} ({})".format(*board[method]) for board in boards)] for method in methods]
    return markdown_table(["method", *(f"[{path.stem}](results/{path.name})" for path in paths)], rows)


if __name__ == "__main__":
    sys.stdout.buffer.write(headline([Path(path) for path in sys.argv[1:]]).encode())
