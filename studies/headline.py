"""``python -m bench_studies.headline README FOLDER GROUP...``: rewrite the README's table from each group's cubes."""

import re
import sys
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
import xarray as xr

import bench

from .markdown import markdown_table


def headline(cubes: Mapping[str, xr.Dataset]) -> str:
    """Each competing method's accuracy and interval in each cube, best on average first."""
    boards = {group: bench.leaderboard(cube).dropna(subset="rank") for group, cube in cubes.items()}
    order = (
        pd.DataFrame({group: board["accuracy"] for group, board in boards.items()})
        .mean(axis=1)
        .sort_values(ascending=False, kind="stable")
    )
    cell = "{accuracy:.1%} ({low:.1%}–{high:.1%})".format_map
    rows = [
        [method, *(cell(board.loc[method]).replace("%", "") for board in boards.values())] for method in order.index
    ]
    return markdown_table(["method", *(f"[{group}](results/{group}.md)" for group in cubes)], rows)


if __name__ == "__main__":
    readme, folder, groups = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]
    table = headline(
        {group: bench.merge([bench.load(path) for path in sorted(folder.glob(f"{group}-?.nc"))]) for group in groups}
    )
    marked = r"(?s)(?<=<!-- headline -->\n).*(?=<!-- /headline -->)"
    readme.write_text(re.sub(marked, lambda _: table, readme.read_text("utf-8")), "utf-8")
