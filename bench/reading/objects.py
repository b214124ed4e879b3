"""Series that a user holds in Python. Plain, finite arrays take a short way that needs no pandas."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..contract import Array
from ..errors import InputError
from .messages import as_settings, errors_as_settings
from .recording import Recording

SETTINGS = ("time", "by", "every", "stamped", "gaps", "missing", "decimal", "date_format", "zone")
# Fewer samples than this in each trial mean that the axes are the other way round.
_MIN_SAMPLES = 4


def pair_of(x: Any, y: Any = None, given: Any = None, **settings: Any) -> Recording:
    """Two series and any further ones, read as a file's are.

    Parameters
    ----------
    x, y
        Lists, arrays, Series or DataArrays. A 2-D array is trials × samples. Without `y`, `x` holds both series, as
        `network_of` takes them.
    given
        One series, a list or a dict of series, an (n, m) array, a DataFrame or a Dataset. Beside trials, an array is
        trials × samples or trials × channels × samples.
    **settings
        Any of `SETTINGS`, as for a file. `time` and `by` may also be an array with an entry for each row.
    """
    if y is None:
        recording = network_of(x, **settings)
        if len(recording.names) > 2 or given is not None:
            raise InputError(f"With no y, x must hold just the two series and given must be unset: {recording.names}.")
        return recording
    parts = {"x": x, "y": y}
    if given is not None and getattr(given, "size", None) != 0:
        is_list = isinstance(given, list | tuple) and all(hasattr(each, "__len__") for each in given)
        named = {f"given {place}": each for place, each in enumerate(given, 1)} if is_list else {"given": given}
        for name, each in (given if isinstance(given, dict) else named).items():
            parts[f"{name} " if name in parts else str(name)] = each
    parts = _simplified(parts)
    shape = parts["x"].shape if isinstance(parts["x"], np.ndarray) else ()
    for name in ("x", "y"):
        part = parts[name]
        is_trials = part.ndim == parts["x"].ndim == parts["y"].ndim == 2 and part.shape[1] >= _MIN_SAMPLES
        if isinstance(part, np.ndarray) and part.ndim != 1 and not is_trials:
            raise InputError(f"{name} must be one-dimensional, or trials × samples, but its shape is {part.shape}.")
    for name, original in (("x", x), ("y", y)):
        # In a bare array, NaN is as often a slip in a calculation as a gap in a recording.
        is_bare = not (settings or hasattr(original, "iloc") or hasattr(original, "dims")) and parts[name].ndim == 1
        if is_bare and (bad := np.flatnonzero(~np.isfinite(parts[name]))).size:
            raise InputError(
                f"{name} has {bad.size} NaN or infinite values, the first at index {bad[0]}."
                ' If they are gaps in the record, pass gaps="split".'
            )
    channels: dict[str, Any] = {}
    for name, part in parts.items():
        if isinstance(part, np.ndarray) and part.ndim == max(len(shape), 1) + 1 and name not in ("x", "y"):
            channels |= {f"{name} {place}": each for place, each in enumerate(np.moveaxis(part, 1, 0), 1)}
        else:
            channels[name] = part
    labels = [getattr(each, "name", None) for each in (x, y)]
    if all(isinstance(label, str) and label not in channels for label in labels) and labels[0] != labels[1]:
        channels = dict(zip([*map(str, labels), *list(channels)[2:]], channels.values(), strict=True))
    return _recording(channels, settings)


def network_of(table: Any, columns: Sequence[Any] | None = None, **settings: Any) -> Recording:
    """The series in a DataFrame, a Dataset, a DataArray, a dict or list of Series, or an array.

    An array is (n, k) or trials × channels × samples, and its series are named by their indexes from 0. `columns`
    picks some by name, and `settings` are those of `pair_of`.
    """
    keys = [columns] if isinstance(columns, str) else [str(each) for each in columns or ()]
    if hasattr(table, "columns") or hasattr(table, "dims"):
        from .labelled import network_in

        return _reworded(network_in, table, keys, settings)
    if isinstance(table, list | tuple) and table and all(hasattr(each, "name") for each in table):
        is_named = len({each.name for each in table} - {None}) == len(table)
        table = {each.name if is_named else place: each for place, each in enumerate(table)}
    if isinstance(table, Mapping):
        channels = _simplified({str(name): each for name, each in table.items()})
    else:
        array = _floats(table, "The table")
        if array.ndim not in (2, 3) or (array.ndim == 2 and array.shape[0] < array.shape[1] / 10):
            raise InputError(f"The table must be (n, k), or trials × channels × samples, not {array.shape}.")
        channels = {str(place): each for place, each in enumerate(np.moveaxis(array, 1, 0))}
    for key in set(keys) - set(channels):
        raise InputError(f"The table has no column {key!r}.")
    channels = {key: channels[key] for key in keys or channels}
    if len(channels) < 2:
        raise InputError(f"The table needs a column for each of two or more series, but it has {len(channels)}.")
    return _recording(channels, settings, is_pair=False)


def _simplified(parts: dict[str, Any]) -> dict[str, Any]:
    """The objects as arrays of floats. Labelled ones stay as they are, unless all their labels just count the rows."""
    labelled = {name: each for name, each in parts.items() if hasattr(each, "dims") or hasattr(each, "iloc")}
    kept = {} if all(map(_is_bare_series, labelled.values())) else labelled
    return {name: each if name in kept else _floats(each, name) for name, each in parts.items()}


def _is_bare_series(values: Any) -> bool:
    index = getattr(values, "index", None)
    counts = (getattr(index, "start", None), getattr(index, "step", None)) == (0, 1)
    return counts and values.ndim == 1 and values.dtype.kind in "biuf"


def _floats(values: Any, name: str) -> Array:
    try:
        if hasattr(values, "iloc"):
            values = values.to_numpy(float, na_value=np.nan)
        if np.asarray(values).dtype.kind in "cmM":
            raise TypeError(f"it holds {np.asarray(values).dtype} values")
        array = np.ma.asarray(values, float).filled(np.nan) if np.ma.isMA(values) else np.asarray(values, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a series of real numbers: {error}.") from None
    if not array.size:
        raise InputError(f"{name} is empty.")
    return array


def _recording(channels: dict[str, Any], settings: dict[str, Any], is_pair: bool = True) -> Recording:
    arrays = {name: each for name, each in channels.items() if isinstance(each, np.ndarray)}
    for name, each in arrays.items():
        if each.shape != (shape := arrays[first := next(iter(arrays))].shape):
            sizes = " and ".join(" × ".join(map(str, sizes)) for sizes in (shape, each.shape))
            advice = " As an array, given needs a row for each sample." * name.startswith("given")
            raise InputError(f"{first} and {name} have unequal lengths: {sizes}.{advice}")
    if len(arrays) == len(channels) and len(shape) == 1 and all(value is None for value in settings.values()):
        rows = np.array(list(arrays.values()))
        low, high = rows.min(axis=1), rows.max(axis=1)
        if np.all(np.isfinite(low) & np.isfinite(high) & (low < high)):
            return Recording(tuple(arrays), rows.T)
    from .labelled import recording_in

    return _reworded(recording_in, channels, settings, is_pair)


def _reworded(read: Callable[..., Recording], *arguments: Any) -> Recording:
    """What `read` gives, with the options in its notes and errors spelled as keywords."""
    with errors_as_settings():
        recording = read(*arguments)
    return replace(recording, notes=list(map(as_settings, recording.notes)))
