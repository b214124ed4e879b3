"""Readers for the catalogue's files. A checksum fixes each file's form, so they guess nothing."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy

from bench import Array


def column(table: pd.DataFrame, key: int | str, rows: list[Any] | None) -> Array:
    """A column by name or by position from 1, cut to an inclusive range of dates or of rows from 1."""
    series = table.iloc[:, key - 1] if isinstance(key, int) else table[key]
    if rows:
        series = series.iloc[rows[0] - 1 : rows[1]] if isinstance(rows[0], int) else series.loc[rows[0] : rows[1]]
    return series.to_numpy(float)


def _text(path: Path, skip: int = 0) -> pd.DataFrame:
    return pd.read_csv(path, sep=r"\s+", header=None, skiprows=skip)


def _csv(path: Path) -> pd.DataFrame:
    return pd.read_csv(path)


def _monthly(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path, na_values=".")
    return table.set_index(table["Date"].str[:7])


def _matlab(path: Path) -> pd.DataFrame:
    arrays = {name: array for name, array in scipy.io.loadmat(path).items() if np.size(array) > 1}
    if len(arrays) == 1:
        return pd.DataFrame(*arrays.values())
    return pd.DataFrame({name: np.ravel(array) for name, array in arrays.items()})


def _wav(path: Path) -> pd.DataFrame:
    return pd.DataFrame(scipy.io.wavfile.read(path)[1])


def _r(path: Path, table: list[str], first_days: list[str]) -> pd.DataFrame:
    """A daily matrix inside an R data file, with each column moved to begin on its first day."""
    import rdata

    # It warns of R classes in other parts of the file.
    with warnings.catch_warnings(action="ignore"):
        found: Any = rdata.read_rda(path)
    for name in table:
        found = found[name]
    columns = [
        pd.Series(values, pd.date_range(day, periods=len(values)))
        for day, values in zip(first_days, np.asarray(found).T, strict=True)
    ]
    return pd.concat(columns, axis=1, sort=True)


READERS: dict[str, Callable[..., pd.DataFrame]] = {
    "text": _text,
    "csv": _csv,
    "monthly": _monthly,
    "matlab": _matlab,
    "wav": _wav,
    "r": _r,
}
