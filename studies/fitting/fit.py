"""``python -m bench_studies.fitting.fit WEIGHTS REPORT``: fit `auto`, and see what each family contributes."""

import sys
from pathlib import Path

import numpy as np
import xarray as xr

import bench

from ..markdown import markdown_table
from .network import Network, Sample
from .recording import WORLDS

# The leaderboards use seed 0.
FITTING_SEED, CHECKING_SEED = 7001, 7002
# Each source of pairs: its trials to a condition when fitting and when checking, and its share of the loss.
SOURCES: dict[str, tuple[bench.Synthetic | str, int, int, float]] = {
    "worlds": (WORLDS, 10_000, 500, 0.8),
    "synthetic": ("synthetic", 150, 50, 0.06),
    "stress": ("stress", 150, 50, 0.14),
}

_INTRODUCTION = """\
# `auto` with each family left out of its fitting

Written by `nox -s fit`. Each row refits the weights without one family of simulated systems, and gives the
accuracy in percent. The family's own pairs, and those of `synthetic` and `stress`, come from a seed that no
fitting used. No measured pair is ever fitted, but they were seen while the cues were designed.

"""


def explained(datasets: bench.Synthetic | str, trials: int, seed: int) -> xr.Dataset:
    """A cube of `auto` with its cues."""
    return bench.run("auto:explain=true", datasets, trials=trials, seed=seed, cache=False)


def names_in(cube: xr.Dataset, part: str) -> list[str]:
    """The names of the cues, or of the circumstances."""
    return [str(name).removeprefix(f"detail_{part}_") for name in cube if str(name).startswith(f"detail_{part}_")]


def sample_of(cube: xr.Dataset, share: float = 1.0) -> tuple[Sample, np.ndarray]:
    """The linked pairs that `auto` had cues for, with datasets weighing equally, and which cells those are."""
    cues, context = (
        np.stack([cube[f"detail_{part}_{name}"].to_numpy()[0] for name in names_in(cube, part)], axis=-1)
        for part in ("cue", "context")
    )
    usable = np.isfinite(cues).all(axis=-1) & cube["linked"].to_numpy()
    # The details are signed for the lean, and the cube's confidence for the truth.
    lean = np.copysign(1, cube["confidence"].to_numpy()[0][usable])
    _, dataset, counts = np.unique(
        cube["dataset"].to_numpy()[usable.nonzero()[0]], return_inverse=True, return_counts=True
    )
    return Sample(cues[usable] * lean[:, None], context[usable], share / len(counts) / counts[dataset]), usable


def accuracy(network: Network, cube: xr.Dataset) -> str:
    """The leaderboard's accuracy, had `auto` had these weights."""
    sample, usable = sample_of(cube)
    confidence = cube["confidence"].copy()
    confidence.to_numpy()[0][usable] = network.log_odds(sample)
    return f"{100 * bench.leaderboard(cube.assign(confidence=confidence))['accuracy'].iloc[0]:.1f}"


def fit(weights: Path, report: Path, scale: float = 1.0) -> None:
    """Write the weights and the report. `scale` multiplies the number of trials."""
    samples, checks = {}, {}
    for name, (datasets, fitting, checking, share) in SOURCES.items():
        cube = explained(datasets, max(1, round(scale * fitting)), FITTING_SEED)
        checks[name] = explained(datasets, max(1, round(scale * checking)), CHECKING_SEED)
        if "family" not in cube.coords:
            samples[name] = sample_of(cube, share)[0]
            continue
        for index, family in enumerate(cube["family"].to_numpy()):
            samples[family] = sample_of(cube.isel(condition=[index]), share / cube.sizes["condition"])[0]
            checks[family] = checks[name].isel(condition=[index])
    boards = [checks["synthetic"], checks["stress"], explained("measured", 1, 0)]

    def without(*families: str) -> Network:
        return Network(Sample.joined([sample for family, sample in samples.items() if family not in families]))

    full = without()
    weights.write_text(full.as_text(names_in(cube, "cue"), names_in(cube, "context")), "utf-8")
    rows = [["nothing", "", "", *(accuracy(full, board) for board in boards)]]
    for families in [*([family] for family in samples), ["synthetic", "stress"]]:
        network = without(*families)
        own = [accuracy(each, checks[families[0]]) if len(families) == 1 else "" for each in (full, network)]
        rows.append([" and ".join(families), *own, *(accuracy(network, board) for board in boards)])
    headers = [
        "left out",
        "on that family, when fitted",
        "on that family, when left out",
        "synthetic",
        "stress",
        "measured",
    ]
    report.write_text(_INTRODUCTION + markdown_table(headers, rows), "utf-8")


if __name__ == "__main__":
    fit(Path(sys.argv[1]), Path(sys.argv[2]))
