"""The leaderboard in the terminal."""

import xarray as xr

from ..console import console, text
from ..scoring.scores import leaderboard


def print_report(cube: xr.Dataset) -> None:
    """Print the leaderboard, overall and by dataset."""
    console().print(text(leaderboard(cube).round(3).to_string()))
    console().print(text(leaderboard(cube, "dataset")["accuracy"].unstack().round(3).to_string()))
