"""The report's figures. Each function takes a cube and returns a matplotlib figure."""

from .report.curves import accuracy_coverage, accuracy_time, along, power_false_alarms, slices
from .report.rankings import accuracy_map, critical_difference
from .report.style import save_figure, styled

__all__ = [
    "accuracy_coverage",
    "accuracy_map",
    "accuracy_time",
    "along",
    "critical_difference",
    "power_false_alarms",
    "save_figure",
    "slices",
    "styled",
]
