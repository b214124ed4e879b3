"""CauseMe's formats: an experiment is a zip of text matrices, and a method's results are bzip2-compressed JSON.

References
----------
Runge and others (2020), The Causality for Climate Competition, PMLR 123.
"""

import bz2
import io
import json
import re
import time
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from ..contract import Array, Graph, GraphMethod
from ..contract.validation import as_series
from ..cube.storage import check_destination, save
from ..cube.views import restored
from ..errors import InputError, blamed_on
from ..folders import StrPath, atomic, check_writable
from ..planning.conditions import choose_conditions
from ..planning.sampling import blind, draw_of, first_draw, trial_record
from ..plugins.calling import Choice, longest_stretch
from ..plugins.parameters import as_text
from ..plugins.registry import load_registry
from ..running.runner import run

# What was exported, from which `score` draws the same records again. It holds no truth.
SELECTION_NAME = "selection.json"
MAX_BYTES = 2 * 10**9
_MATRICES = {"scores": "score", "pvalues": "p_value", "lags": "lag"}


def answer(experiment: Path, choice: Choice, method_sha: str, out: Path) -> int:
    """Run a method on each data set of an experiment, and write the results for upload. Returns their number."""
    check_writable(out)
    graphs, runtimes = [], []
    for name, series in _data_sets(experiment):
        channels = [as_series(channel, f"A column of {name}") for channel in series.T]
        start = time.perf_counter()
        with blamed_on(f"{choice.label} failed on {name}."):
            graphs.append(choice.graph(channels))
        runtimes.append(time.perf_counter() - start)
    results: dict[str, Any] = {
        "method_sha": method_sha,
        "parameter_values": ",".join(f"{name}={as_text(value)}" for name, value in choice.values.items()),
        "model": re.sub(r"_N-\d+_T-\d+.*", "", experiment.stem),
        "experiment": experiment.stem,
        "runtimes": runtimes,
    }
    for key, name in _MATRICES.items():
        if all(getattr(graph, name) is not None for graph in graphs):
            matrices = np.nan_to_num([getattr(graph, name) for graph in graphs], nan=name == "p_value")
            # CauseMe takes no negative score. Only their order counts.
            matrices -= matrices.min(initial=0) if key == "scores" else 0
            results[key] = matrices.round().astype(int) if key == "lags" else matrices
            results[key] = results[key].reshape(len(graphs), -1).tolist()
    with atomic(out) as draft:
        draft.write_bytes(bz2.compress(json.dumps(results).encode()))
    return len(graphs)


def export(selection: Mapping[str, Any], folder: Path, plugins: Sequence[StrPath]) -> list[Path]:
    """Write an experiment for each condition, blinded as in a run. `selection` has the keywords of `bench.run`."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not an empty folder. Name a new one with --out.")
    paths = []
    for number, condition in enumerate(
        choose_conditions(selection["datasets"], selection["vary"], load_registry(plugins)), 1
    ):
        archives: dict[tuple[int, ...], io.BytesIO] = {}
        for trial in range(condition.count(selection["trials"])):
            with blamed_on(f"{condition.label} cannot be drawn."):
                record = trial_record(condition, selection["seed"], trial)
            channels, _ = blind(record, draw_of(first_draw(selection["seed"], condition), trial), raw=False)
            series = np.transpose(longest_stretch(channels, record.breaks))
            archive = archives.setdefault(series.shape, io.BytesIO())
            with (
                zipfile.ZipFile(archive, "a", zipfile.ZIP_DEFLATED) as zipped,
                zipped.open(f"{trial + 1:06d}.txt", "w") as file,
            ):
                np.savetxt(file, series, "%.17g")
        for (length, count), archive in archives.items():
            paths.append(
                folder / f"{re.sub(r'[^A-Za-z0-9.]+', '-', condition.label)[:120]}-{number}_N-{count}_T-{length}.zip"
            )
            with atomic(paths[-1]) as draft:
                draft.write_bytes(archive.getvalue())
    with atomic(folder / SELECTION_NAME) as draft:
        draft.write_text(json.dumps(selection, indent=1), "utf-8")
    return paths


def score(folder: Path, files: Sequence[Path], name: str, out: StrPath, plugins: Sequence[StrPath]) -> xr.Dataset:
    """The cube of a method's results on exported experiments. A data set with no result is a failed trial."""
    check_destination(out)
    with blamed_on(f"{folder} was not written by `bench causeme export`."):
        selection = json.loads((folder / SELECTION_NAME).read_text("utf-8"))
    answers: dict[int, Graph] = {}
    for path in files:
        with blamed_on(f"{path} does not hold results in CauseMe's format."), bz2.open(path) as file:
            results = json.loads(file.read(MAX_BYTES))
            data_sets = [series for _, series in _data_sets(folder / f"{Path(results['experiment']).name}.zip")]
            if len(results["scores"]) != len(data_sets):
                raise InputError(f"{path} has {len(results['scores'])} results for {len(data_sets)} data sets.")
            for index, series in enumerate(data_sets):
                given = {field: results[key][index] for key, field in _MATRICES.items() if results.get(key)}
                matrices: dict[str, Any] = {
                    field: np.array(each, float).reshape(series.shape[1], -1) for field, each in given.items()
                }
                answers[_key(series)] = Graph(**matrices)

    def filed(series: Array) -> Graph:
        """Results that were handed in, in CauseMe's format."""
        if (key := _key(series)) not in answers:
            raise LookupError("no result was handed in for this data set")
        return answers[key]

    cube = run(GraphMethod(name, filed), **selection, plugins=plugins, cache=False)
    # The time of looking an answer up says nothing about the method.
    save(cube := restored(cube.assign(seconds=cube["seconds"] * np.nan)), out)
    return cube


def _key(series: Array) -> int:
    return zlib.crc32(series.astype(np.float32).tobytes()) << 32 | zlib.adler32(np.signbit(series).tobytes())


def _data_sets(experiment: Path) -> Iterator[tuple[str, Array]]:
    """Each matrix of time by variable, in the order of the names."""
    with blamed_on(f"{experiment} is not an experiment in CauseMe's format."), zipfile.ZipFile(experiment) as zipped:
        members = sorted((each for each in zipped.infolist() if not each.is_dir()), key=lambda each: each.filename)
        if not members or max(member.file_size for member in members) > MAX_BYTES:
            raise InputError(f"{experiment} must hold at least one data set, and none of over {MAX_BYTES / 1e9:g} GB.")
        for member in members:
            yield member.filename, np.loadtxt(zipped.open(member), ndmin=2)
