"""Cues that still speak when the response is over within a sample: the static asymmetries, and the shocks."""

import math

import numpy as np

from bench import Array

from ..common import standardised
from ..link import Link
from ..static import LocationScale, thinned
from .cues import Cues, soft


def distributions(x: Array, y: Array, link: Link, delay: int, cues: Cues) -> None:
    """Enter what the standardised values say, and what their innovations say, both aligned at `delay`."""
    first, second, left = link.innovations
    ahead, behind = _alone(x, first), _alone(y, second)
    # These give no context: what each series looks like alone would tell its field, and not the pair's relation.
    cues.signed |= {name: value - behind[name] for name, value in ahead.items()}
    values, shocks = (
        [thinned(series) for series in stretches.aligned(a, b, delay)[:2]]
        for a, b, stretches in ((x, y, link.stretches), (first, second, left))
    )
    cues.compare_all(_static(*values), _static(*values[::-1]))
    cues.compare_all(_shocks(*shocks), _shocks(*shocks[::-1]))
    for kind, (a, b) in (("static", values), ("shocks", shocks)):
        n, correlation = len(a), float(a @ b) / len(a)
        # Hyvärinen and Smith's measure (2013), in rough standard errors.
        measure = correlation * float(a @ np.tanh(b) - np.tanh(a) @ b)
        cues.signed[f"{kind}_lingam"] = soft(5 * measure / math.sqrt(n * (1.001 - correlation**2)))
    cues.context["shocks_correlation"] = soft(correlation**2 / (1.001 - correlation**2))


def _alone(values: Array, innovations: Array) -> dict[str, float]:
    """Mixing makes a series more Gaussian, so a switch or a spike is more often a cause than an effect."""
    n, squares, steps = len(innovations), innovations * innovations, np.diff(values)
    return {
        "shocks_tails": math.log(squares @ squares / n + 0.1),
        "shocks_skew": soft(3 * abs(float(squares @ innovations)) / n),
        "values_tails": math.log(np.mean(np.square(values * values)) + 0.1),
        "values_skew": soft(3 * abs(float(values * values @ values)) / len(values)),
        "values_held": float(np.mean(np.abs(steps) < 1e-9)),
    }


def _static(cause: Array, effect: Array) -> dict[str, float]:
    fit = LocationScale.fit(cause, effect)
    return _gains("static", cause, effect, fit) | {
        "static_likelihood": float(fit.log_likelihoods(cause).mean()),
        "static_independent": _independence(fit.residuals / fit.scale, fit.basis),
    }


def _shocks(cause: Array, effect: Array) -> dict[str, float]:
    fit = LocationScale.fit(cause, effect)
    return _gains("shocks", cause, effect, fit) | {"shocks_additive": _independence(fit.residuals, fit.basis)}


def _gains(kind: str, cause: Array, effect: Array, fit: LocationScale) -> dict[str, float]:
    """What a curve explains beyond a straight line, and how much the scatter about it changes in size."""
    curved, straight = fit.residuals @ fit.residuals / len(cause), 1 - (cause @ effect / len(cause)) ** 2
    return {
        f"{kind}_curved": soft(20 * math.log((straight + 1e-4) / (curved + 1e-4))),
        f"{kind}_scaled": soft(20 * math.log(fit.scale.mean() / np.exp(np.log(fit.scale).mean()))),
    }


def _independence(noise: Array, basis: Array) -> float:
    """How little the noise's centre, size and skew go with the functions of the cause."""
    squashed = np.tanh(standardised(noise))
    sizes = standardised(squashed * squashed)
    moments = np.array([standardised(squashed), sizes, standardised(sizes * squashed)]) @ basis
    return -math.log(np.mean(moments**2) + 0.5)
