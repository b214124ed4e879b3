"""The group ``stress``: graded conditions under which each family of methods fails somewhere."""

from collections.abc import Callable
from math import inf

import numpy as np

from bench import Pair, Synthetic

from . import neural, plants, unlinked
from .signals import Colour, Grid, Length, Taps
from .synthetic import fir


def _filter(summary: str) -> Callable[..., Pair]:
    """The generator of ``fir`` under a docstring of its own, for datasets that differ in their distortions."""

    def draw(rng: np.random.Generator, n: Length = 1000, taps: Taps = 8, cause: Colour = "arma") -> Pair:
        return fir(rng, n, taps, cause)

    draw.__doc__ = f"A random filter {summary}."
    return draw


def _stress(name: str, draw: Callable[..., Pair], *grids: Grid, snr_db: float = 30) -> Synthetic:
    """Unless a grid says otherwise, the record is cut from a running system and both series are equally noisy."""
    usual: Grid = {"start": ["running"]} | ({"snr_db": [snr_db], "noise_on": ["all"]} if snr_db < inf else {})
    vary = [{**grid, **{key: values for key, values in usual.items() if key not in grid}} for grid in grids]
    return Synthetic(name, draw, vary, groups=["stress"], requires=["scipy.signal"])


_BOTH = ["rest", "running"]

DATASETS = [
    _stress(
        "length",
        _filter("in records of 20 to 100,000 samples"),
        {"n": [20, 40, 100], "start": _BOTH, "snr_db": [inf, 30]},
        {"n": [1000, 10_000, 100_000]},
    ),
    _stress(
        "noisy", _filter("with white noise on the effect"), {"snr_db": [40, 20, 10, 0, -5], "start": _BOTH}, snr_db=inf
    ),
    _stress("noisy-cause", _filter("with white noise on the recorded cause"), {"cause_snr_db": [20, 10, 0, -5]}),
    _stress(
        "odd-noise",
        _filter("with slow or heavy-tailed noise on both series"),
        {"snr_db": [10, 0], "noise_pole": [0.95]},
        {"snr_db": [10, 0], "noise_tails": [2]},
    ),
    _stress("subsampled", _filter("sampled too slowly"), {"n": [4000], "subsample": [2, 4, 8, 16]}),
    _stress("shifted", _filter("with wrong time stamps"), {"shift": [-25, -5, -1, 5, 25]}),
    _stress(
        "sensor",
        _filter("behind sensors that stop early, clip, round or drift"),
        {"crop": [60, 200]},
        {"saturate": [1, 0.2]},
        {"quantise": [0.5, 2]},
        {"offset": [100], "start": _BOTH},
        {"trend": [3, 30]},
    ),
    _stress("zero-phase", plants.zero_phase, {"reach": [2, 10, 50]}),
    _stress("instant", plants.instant, {"response": [0.5, 0.1, 0], "shocks": ["gaussian", "heavy"]}, snr_db=15),
    _stress("plant", plants.plant, {"dynamics": ["lowpass", "resonant"], "time_constant": [2, 30], "snr_db": [30, 10]}),
    _stress("held", plants.held, {"hold": [5, 50, 200], "snr_db": [30, 10]}),
    _stress("spiky", plants.spiky, {"rate": [0.1, 0.01], "snr_db": [30, 0]}),
    _stress("nonlinear", plants.nonlinear, {"shape": ["tanh", "rectifier", "cube", "square"]}),
    _stress("feedback", plants.feedback, {"ratio": [0.1, 0.3, 0.6]}),
    _stress("independent", unlinked.independent, unlinked.GRID, snr_db=inf),
    _stress("common-driver", plants.common_driver, {"lead": [0, 5]}, snr_db=inf),
    _stress(
        "calcium-sim",
        neural.calcium,
        {"activity": ["bursts"]},
        {"activity": ["single-spikes"], "frame_ticks": [1]},
        snr_db=inf,
    ),
    _stress("field-potential-sim", neural.field_potentials, {"conduction": [0, 0.1, 0.5]}, snr_db=inf),
]
