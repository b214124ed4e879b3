"""What passes between the framework and its plugins."""

from .entries import Between, Dataset, Distortion, Entry, GraphMethod, Grid, Method, Recorded, Synthetic, grids_of
from .records import Array, Breaks, Network, Pair, Record
from .verdicts import Graph, Verdict

__all__ = [
    "Array",
    "Between",
    "Breaks",
    "Dataset",
    "Distortion",
    "Entry",
    "Graph",
    "GraphMethod",
    "Grid",
    "Method",
    "Network",
    "Pair",
    "Record",
    "Recorded",
    "Synthetic",
    "Verdict",
    "grids_of",
]
