"""``python -m bench_studies.headline CSV...``: the README's table, from the leaderboards of ``bench report``."""

import sys
from pathlib import Path

import pandas as pd

from .markdown import markdown_table


def headline(paths: list[Path]) -> str:
    """Each competing method's overall accuracy and interval on each leaderboard, best on average first."""
    boards = {
        path.stem: pd.read_csv(path, index_col="method").query("dataset.isna() and rank.notna()") for path in paths
    }
    methods = pd.DataFrame({name: board["accuracy"] for name, board in boards.items()}).mean(axis=1)
    rows = [
        [
            f"`{method}`",
            *(
                "{:.1f} ({:.1f}–{:.1f})".format(*100 * board.loc[method][["accuracy", "low", "high"]])
                for board in boards.values()
            ),
        ]
        for method in methods.sort_values(ascending=False, kind="stable").index
    ]
    return markdown_table(["method", *(f"[{name}](results/{name}.md)" for name in boards)], rows)


if __name__ == "__main__":
    sys.stdout.buffer.write(headline([Path(path) for path in sys.argv[1:]]).encode())
