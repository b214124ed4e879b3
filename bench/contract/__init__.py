"""What passes between the framework and its plugins."""

from .entries import Between, Dataset, Distortion, Entry, Grid, Method, Recorded, Synthetic, grids_of
from .records import Array, Pair
from .verdicts import Verdict

__all__ = [
    "Array",
    "Between",
    "Dataset",
    "Distortion",
    "Entry",
    "Grid",
    "Method",
    "Pair",
    "Recorded",
    "Synthetic",
    "Verdict",
    "grids_of",
]
