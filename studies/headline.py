"""``python -m bench_studies.headline README FOLDER``: rewrite the README's tables from the leaderboards' cubes."""

import re
import sys
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
import xarray as xr

import bench

from .markdown import markdown_table

# For each table, its columns: the group's leaderboard, and the metric.
TABLES = {
    "direction": [("measured", "accuracy"), ("stress", "accuracy"), ("synthetic", "accuracy")],
    "relations": [
        (group, metric) for group in ("relations", "measured-relations") for metric in ("relation", "false_calls")
    ],
    "networks": [(group, metric) for group in ("networks", "measured-networks") for metric in ("auroc", "f1")],
}


def headline(cubes: Mapping[str, xr.Dataset], columns: list[tuple[str, str]]) -> str:
    """Each competing method's score and 95% interval in each column, in the order of the first."""
    cells = {}
    for group, metric in columns:
        board = bench.leaderboard(cubes[group], metric=metric).dropna(subset="rank")
        heading = f"[{group}](results/{group}.md)" + f", `{metric}`" * (metric != "accuracy")
        cells[heading] = board[[metric, "low", "high"]].apply(
            lambda row: "{:.0f} ({:.0f}–{:.0f})".format(*100 * row), axis=1
        )
    table = pd.concat(cells, axis=1).fillna("")
    return markdown_table(["method", *cells], table.reset_index().to_numpy().tolist())


if __name__ == "__main__":
    readme, folder = map(Path, sys.argv[1:])
    text = readme.read_text("utf-8")
    for name, columns in TABLES.items():
        files = {group: sorted(folder.glob(f"{group}-?.nc")) for group, _ in columns}
        if all(files.values()):
            cubes = {group: bench.merge(list(map(bench.load, paths))) for group, paths in files.items()}
            before, after = re.split(rf"(?s)(?<=<!-- {name} -->\n).*(?=<!-- /{name} -->)", text)
            text = before + headline(cubes, columns) + after
    readme.write_text(text, "utf-8")
