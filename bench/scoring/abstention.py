"""Accuracy against coverage: how much better a method does when it answers only where it is surest."""

import numpy as np

from ..contract import Array


def accuracy_by_coverage(confidence: Array, earned: Array, weights: Array) -> tuple[Array, Array]:
    """Coverage, and the accuracy within it, as the threshold on |confidence| falls. Failures come last."""
    counted = weights > 0
    sureness = np.nan_to_num(np.abs(confidence[counted]), nan=-1.0)
    order = np.argsort(-sureness)
    # No threshold can part equal confidences.
    ends = np.diff(sureness[order], append=-np.inf) != 0
    coverage, right = (np.cumsum(each[counted][order])[ends] for each in (weights, weights * earned))
    return coverage, right / coverage


def area_under(coverage: Array, accuracy: Array) -> float:
    """The mean accuracy over all coverages. It exceeds the plain accuracy if confidence means anything."""
    return float(np.diff(coverage, prepend=0) @ accuracy) if len(coverage) else np.nan


def power_by_false_alarms(evidence: Array, hits: Array, alarms: Array, rates: Array) -> Array:
    """The weight of `hits` that passes a threshold on `evidence`, for each weight of `alarms` in `rates`."""
    known = ~np.isnan(evidence)
    order = np.argsort(-evidence[known])
    ends = np.diff(evidence[known][order], append=-np.inf) != 0
    power, false = (np.append(0, np.cumsum(each[known][order])[ends]) for each in (hits, alarms))
    return np.asarray(power[np.searchsorted(false, rates + 1e-12, side="right") - 1])
