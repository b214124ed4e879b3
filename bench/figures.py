"""The report's figures. Each function takes a cube and returns a matplotlib figure."""

from .report.figures import accuracy_coverage, accuracy_map, accuracy_time, along, slices
from .report.style import save_figure, styled

__all__ = ["accuracy_coverage", "accuracy_map", "accuracy_time", "along", "save_figure", "slices", "styled"]
