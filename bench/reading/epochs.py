"""Trials, subjects or countries, without the level of each and the response that they all share."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..contract import Array
from ..errors import InputError
from .timeline import Timeline


def pooled(record: Timeline, ticks: Array) -> tuple[Timeline, np.ndarray]:
    """Complete rows of several epochs, made fit to be analysed together, and which rows remain.

    A response that every epoch shares, such as an evoked potential or a world recession, links any two series that
    have it. Subtracting the mean of all E epochs would remove it, but would leave E epochs with the information of
    E - 1: two epochs would become mirror images, and chance would count twice. So each epoch has the mean of the epochs
    before it subtracted, and the first is used up. These are Helmert's contrasts, which are uncorrelated.
    """
    epochs = np.cumsum(np.r_[0, ~record.continues])
    frame, notes = pd.DataFrame(record.values), record.table.notes
    starts, counts = np.flatnonzero(np.r_[True, ~record.continues]), np.bincount(epochs)[:, None]
    frame -= frame.to_numpy()[starts][epochs]
    frame -= (np.add.reduceat(frame.to_numpy(), starts) / counts)[epochs]
    sizes = pd.DataFrame(np.add.reduceat(frame.to_numpy() ** 2, starts) / counts, columns=frame.columns) ** 0.5
    # One large country would otherwise be all the evidence, and be counted again in each contrast.
    if unequal := list(frame.columns[sizes.quantile(0.9) > 3 * sizes[sizes > 0].quantile(0.1)]):
        frame[unequal] /= sizes[unequal].where(sizes[unequal] > 0, 1).to_numpy()[epochs]
    notes.append(
        f"Read {epochs[-1] + 1:,} epochs{f', one for each {record.table.by!r}' * bool(record.table.by)}, and removed"
        f" the mean of each{', and their differences in scale' * bool(unequal)}."
    )
    # Epochs are matched by their time where they share it, and otherwise by the time since each began.
    timing = pd.Series(ticks - ticks[0])
    if timing.round().duplicated().mean() < 0.25:
        timing -= timing.to_numpy()[starts][epochs]
    together = frame.groupby(timing.round())
    earlier = together.cumcount().to_numpy()
    kept, squares = earlier > 0, frame[record.required] ** 2
    # With no shared response, the products of different epochs' values at one time sum to 0, give or take this error.
    products = (together.sum()[record.required] ** 2).sum() - squares.sum()
    error = squares.mean() * np.sqrt(4 * earlier.sum())
    if kept.mean() < 1 / 3 or not (products > 2 * error).any():
        return replace(record, values={name: frame[name].to_numpy() for name in record.values}), np.ones_like(kept)
    number = earlier[kept, None]
    contrasts = (frame[kept] - (together.cumsum() - frame)[kept] / number) * np.sqrt(number / (number + 1))
    is_shared = contrasts.abs().max() < 1e-9 * frame.abs().max()
    for name in record.required[:2]:
        if is_shared[name]:
            raise InputError(
                f"{record.table.source}: {name!r} is the same in every epoch, so it cannot be told from anything else"
                " that they share. To read the rows as one record, say --by none and --time none."
            )
    notes.append("Removed the response that the epochs share, which uses up one epoch's rows.")
    values = {name: contrasts[name].to_numpy() * (not is_shared[name]) for name in record.values}
    return replace(record[kept], values=values), kept
