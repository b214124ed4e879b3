"""Which method tells cause from effect in two time series, and when.

Everything that a user or a plugin needs is a name of this module. Each is imported on first use,
so that ``import bench`` costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from . import figures as figures
    from .contract import Array as Array
    from .contract import Distortion as Distortion
    from .contract import Method as Method
    from .contract import Pair as Pair
    from .contract import Recorded as Recorded
    from .contract import Synthetic as Synthetic
    from .contract import Verdict as Verdict
    from .cube import grid as grid
    from .errors import BenchWarning as BenchWarning
    from .errors import InputError as InputError
    from .folders import atomic as atomic
    from .folders import data_folder as data_folder
    from .hooks import hookimpl as hookimpl
    from .inference import infer as infer
    from .kit.checks import checks as checks
    from .merging import merge as merge
    from .parameters import Between as Between
    from .report.documents import write_report as write_report
    from .running.runner import run as run
    from .sampling import pairs as pairs
    from .scoring.scores import comparisons as comparisons
    from .scoring.scores import leaderboard as leaderboard
    from .scoring.shortcuts import shortcuts as shortcuts
    from .storage import load as load
    from .storage import save as save

_HOMES = {
    "Array": "contract",
    "BenchWarning": "errors",
    "Between": "parameters",
    "Distortion": "contract",
    "InputError": "errors",
    "Method": "contract",
    "Pair": "contract",
    "Recorded": "contract",
    "Synthetic": "contract",
    "Verdict": "contract",
    "atomic": "folders",
    "checks": "kit.checks",
    "comparisons": "scoring.scores",
    "data_folder": "folders",
    "grid": "cube",
    "hookimpl": "hooks",
    "infer": "inference",
    "leaderboard": "scoring.scores",
    "load": "storage",
    "merge": "merging",
    "pairs": "sampling",
    "run": "running.runner",
    "save": "storage",
    "shortcuts": "scoring.shortcuts",
    "write_report": "report.documents",
}

if not TYPE_CHECKING:
    __all__ = [*_HOMES, "figures"]

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version("causal-direction-bench")
        if name == "figures":
            return import_module(".figures", __name__)
        if name not in _HOMES:
            raise AttributeError(f"module 'bench' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f".{_HOMES[name]}", __name__), name)
        return value

    def __dir__() -> list[str]:
        return __all__
