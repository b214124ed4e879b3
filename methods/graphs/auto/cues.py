"""The numbers from which `auto-graph` judges a pair. Entry [i, j] of a cue speaks of the link from i to j."""

import math

import numpy as np

from bench import Array

from .selection import Selection
from .views import View, standardised_columns

Cues = dict[str, Array]


def view_cues(name: str, view: View) -> Cues:
    """The cues from the view of this name."""
    past = view.alone.on_others(past=True, present=False)
    cues = _regression_cues(view, past)
    if name != "nonlinear":
        cues |= _reversal_cues(view) | _instant_cues(view.errors(past), past.rows)
    if name != "innovations":
        cues |= _correlation_cues(view.cross_correlations)
    if name == "plain":
        cues |= _record_cues(view)
    return {f"{name}_{cue}": values for cue, values in cues.items()}


def _scaled(gains: Array, rows: int) -> Array:
    """A likelihood-ratio statistic on a logarithmic scale, on which those that chance gives lie close together."""
    return np.log(3 + rows * gains)


def _evidence(selection: Selection, present: bool) -> Array:
    return _scaled(selection.gains(present), selection.rows)


def _regression_cues(view: View, past: Selection) -> Cues:
    """A cause's gain beside the effect's own past, and beside the other channels too, without lag 0 and with it."""
    present = view.alone.on_others(past=True, present=True)
    cues = {
        "pair": _evidence(view.alone, present=True),
        "past": _evidence(past, present=False),
        "present": _evidence(present, present=True),
    }
    cues |= {f"{name}_{rival}": values for name, cue in cues.items() for rival, values in _rivals(cue).items()}
    cues["pair_past"] = _evidence(view.alone, present=False)
    cues["explained"] = _of_effect(_scaled(np.log(view.alone.residuals / present.residuals), present.rows))
    return cues


def _reversal_cues(view: View) -> Cues:
    """A true lead turns round with time, and one that unequal noise feigns does not."""
    alone = view.reversed()
    return {
        "pair_reversed": _evidence(alone, present=False),
        "past_reversed": _evidence(alone.on_others(past=True, present=False), present=False),
        "predictable": np.add.outer(*[np.log(view.alone.residuals)] * 2),
    }


def _rivals(cue: Array) -> Cues:
    """How far each link falls short of the best at either end, and of the best chain or fork via a third one."""
    cue = cue * (1 - np.eye(len(cue)))
    chain, fork = np.full((2, *cue.shape), 1.5)
    for into, out_of in zip(cue.T, cue, strict=True):
        np.maximum(chain, np.minimum.outer(into, out_of), out=chain)
        np.maximum(fork, np.minimum.outer(out_of, out_of), out=fork)
    best = {"cause": cue.max(axis=0), "effect": cue.max(axis=1, keepdims=True), "chain": chain, "fork": fork}
    return {f"best_{name}": values - cue for name, values in best.items()}


def _instant_cues(errors: Array, rows: int) -> Cues:
    """Links within a sample, from what the past leaves: their size, colliders, and non-Gaussian asymmetries."""
    (n, k), root = errors.shape, math.sqrt(rows)
    r = errors.T @ errors / n * (1 - 1e-6) * (1 - np.eye(k))
    rest = np.sqrt(1 - r * r)
    inverse = np.linalg.inv(r + np.eye(k) * (1 + (k / n) ** 2))
    partial = -inverse / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal())) * (1 - np.eye(k))
    collider, mediator = np.zeros((2, k, k))
    for j in range(k):
        # Given j, does some third channel come to depend on i, or cease to?
        given = np.abs(r - np.outer(r[j], r[j])) / np.outer(rest[j], rest[j])
        third = (1 - np.eye(k)) * (np.arange(k) != j)
        collider[:, j] = (third * (given - 2 * np.abs(r))).max(axis=1)
        mediator[:, j] = (third * (np.abs(r) - 2 * given)).max(axis=1)
    clipped = standardised_columns(np.clip(errors, -4, 4))
    sizes, squashed = standardised_columns(np.abs(clipped)), errors.T @ np.tanh(errors) / n
    moments = (clipped * clipped).T @ clipped / n
    skews = moments.diagonal()[:, None]
    statistics = {
        "instant_agreement": partial * r / (np.abs(r) + 1 / root) / 3,
        "collider": collider,
        "mediator": mediator,
        # Hyvärinen and Smith's (2013) measures, for heavy or light tails and for skew.
        "tail_asymmetry": 5 * r * (squashed - squashed.T) / rest,
        "skew_asymmetry": (moments - r * skews) * r * np.tanh(root * skews) / rest,
        "sizes": sizes.T @ sizes / n / 3,
    }
    return {name: np.arcsinh(root * values) for name, values in statistics.items()} | {
        "instant": _scaled(-np.log1p(-r * r), rows),
        "instant_partial": _scaled(-np.log1p(-partial * partial), rows),
        "tails": _of_effect(np.arcsinh(20 * (math.sqrt(2 / math.pi) - np.abs(errors).mean(axis=0)))),
        "skew": _of_effect(np.arcsinh(3 * np.abs(skews[:, 0]))),
    }


def _correlation_cues(scores: Array) -> Cues:
    """The shape of the innovations' cross-correlation, which outliers and changing variance do not inflate."""
    weights = 1 / np.arange(2, len(scores) + 1)
    return {
        "correlation_instant": np.log1p(scores[0]),
        "correlation_next": np.log1p(scores[1]),
        "correlation_peak": np.log1p(scores[1:].max(axis=0)),
        "correlation_near": np.log(0.5 + np.tensordot(weights / weights.sum(), scores[1:], 1)),
        "correlation_far": np.log(0.5 + scores[len(scores) // 2 :].mean(axis=0)),
    }


def _record_cues(view: View) -> Cues:
    """The plain correlation of the channels, and the record's size."""
    k, squares = view.k, view.correlations.matrix[: view.k, : view.k] ** 2
    level = np.log(1 - 100 * np.log(1.00001 - np.minimum(squares, 1))) + 1.5
    return {f"level_{name}": values for name, values in _rivals(level).items()} | {
        "level": level,
        "rows": np.full((k, k), math.log(view.alone.rows)),
        "channels": np.full((k, k), math.log(k)),
    }


def _of_effect(values: Array) -> Array:
    return np.tile(values, (len(values), 1))
