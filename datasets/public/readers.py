"""Readers for the catalogue's files. A checksum fixes each file's form, so they guess nothing."""

import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy

from bench import Array

from . import r_files


@dataclass(frozen=True)
class Columns:
    """The columns of some tables, cut to `rows`: an inclusive range of dates, or of rows counted from 1."""

    tables: list[pd.DataFrame]
    rows: list[Any] | None
    interpolate: bool

    def get(self, key: int | str, from_last: bool = False) -> Array:
        """A column by name or by position from 1, out of the first table that has it, or the last if asked."""
        tables = self.tables[::-1] if from_last else self.tables
        series = tables[0].iloc[:, key - 1] if isinstance(key, int) else next(t[key] for t in tables if key in t)
        if self.rows:
            first, last = self.rows
            series = series.iloc[first - 1 : last] if isinstance(first, int) else series.loc[first:last]
        return (series.interpolate() if self.interpolate else series).to_numpy(float)


def _text(path: Path, skip: int = 0) -> pd.DataFrame:
    return pd.read_csv(path, sep=r"\s+", header=None, skiprows=skip)


def _csv(path: Path, separator: str = ",", encoding: str = "utf-8") -> pd.DataFrame:
    return pd.read_csv(path, sep=separator, encoding=encoding, skipinitialspace=True)


def _monthly(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path, na_values=".")
    return table.set_index(table["Date"].str[:7])


def _daily_means(path: Path) -> pd.DataFrame:
    """One row for each whole day, from a table whose first column is the time in days."""
    table = _csv(path)
    means = table.groupby(table.iloc[:, 0].round().astype(int)).mean()
    return means.reindex(range(means.index[0], means.index[-1] + 1))


def _block_means(path: Path, size: int) -> pd.DataFrame:
    table = _text(path)
    return table.groupby(table.index // size).mean()


def _event_counts(path: Path, width: int, bins: int) -> pd.DataFrame:
    """The number of events in each of `bins` intervals, from a list of their times."""
    return pd.DataFrame(np.bincount(np.loadtxt(path, int) // width, minlength=bins))


def _matlab(path: Path, transpose: bool = False) -> pd.DataFrame:
    arrays = {name: array for name, array in scipy.io.loadmat(path).items() if np.size(array) > 1}
    if len(arrays) == 1:
        (matrix,) = arrays.values()
        return pd.DataFrame(matrix.T if transpose else matrix)
    return pd.DataFrame({name: np.ravel(array) for name, array in arrays.items()})


def _first_period(path: Path, names: list[str]) -> pd.DataFrame:
    """From a NumPy array by sample, channel, realisation and period, the first period of the first realisation."""
    return pd.DataFrame(np.load(path, mmap_mode="r")[:, :, 0, 0], columns=names)


def _hdf5(path: Path, columns: dict[str, str]) -> pd.DataFrame:
    import h5py

    with h5py.File(path) as file:
        return pd.DataFrame({name: file[place][:] for name, place in columns.items()})


def _wav(path: Path) -> pd.DataFrame:
    return pd.DataFrame(scipy.io.wavfile.read(path)[1])


def _strong_motion(path: Path, columns: dict[str, str]) -> pd.DataFrame:
    """The accelerations in a zip archive of California's V2 files, which hold fields of ten characters."""

    def acceleration(text: str) -> Array:
        _, count, rest = re.split(r"(\d+) points of accel data.*", text, maxsplit=1)
        fields = "".join(rest.splitlines())
        return np.array([fields[start : start + 10] for start in range(0, 10 * int(count), 10)], float)

    with zipfile.ZipFile(path) as archive:
        return pd.DataFrame(
            {name: acceleration(archive.read(file).decode("latin-1")) for name, file in columns.items()}
        )


def _r(path: Path, columns: dict[str, str]) -> pd.DataFrame:
    return pd.DataFrame(dict(zip(columns, r_files.arrays(path, columns.values()), strict=True)))


def _r_gauges(path: Path, matrix: str, first_days: list[str]) -> pd.DataFrame:
    """A daily matrix inside an R data file, with each column moved to begin on its first day."""
    (values,) = r_files.arrays(path, [matrix])
    starts = np.array(first_days, "datetime64[D]")
    offsets = (starts - starts.min()).astype(int)
    moved = np.full((len(values) + offsets.max(), len(offsets)), np.nan)
    for gauge, offset in enumerate(offsets):
        moved[offset : offset + len(values), gauge] = values[:, gauge]
    return pd.DataFrame(moved, pd.date_range(min(first_days), periods=len(moved)))


def _r_stations(path: Path, station: str, time: str, value: str) -> pd.DataFrame:
    """One hourly column for each station, from an R table with a row for each station and hour."""
    stations, seconds, values = r_files.arrays(path, [station, time, value])
    long = pd.DataFrame({"station": stations, "time": pd.to_datetime(seconds, unit="s"), "value": values})
    return long.pivot(index="time", columns="station", values="value").asfreq("h")


READERS: dict[str, Callable[..., pd.DataFrame]] = {
    "text": _text,
    "csv": _csv,
    "monthly": _monthly,
    "daily-means": _daily_means,
    "block-means": _block_means,
    "event-counts": _event_counts,
    "matlab": _matlab,
    "first-period": _first_period,
    "hdf5": _hdf5,
    "wav": _wav,
    "strong-motion": _strong_motion,
    "r": _r,
    "r-gauges": _r_gauges,
    "r-stations": _r_stations,
}
