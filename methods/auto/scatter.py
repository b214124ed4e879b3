"""Cues that still speak when the response is over within a sample: the static asymmetries."""

import math

import numpy as np

from bench import Array

from ..common import standardised
from ..static import LocationScale, thinned
from .cues import Cues, soft


def asymmetries(x: Array, y: Array, cues: Cues) -> None:
    """Enter what the scatter of two series says, once they are aligned."""
    x, y = thinned(x), thinned(y)
    ahead, behind = _one_way(x, y), _one_way(y, x)
    # Their sums are left out of the context. They tell more of a pair's field than of its relation.
    cues.signed |= {name: value - behind[name] for name, value in ahead.items()}
    # Hyvärinen and Smith's measure (2013), in rough standard errors.
    correlation = float(x @ y) / len(x)
    measure = correlation * float(x @ np.tanh(y) - np.tanh(x) @ y)
    cues.signed["static_lingam"] = soft(5 * measure / math.sqrt(len(x) * (1.001 - correlation**2)))


def _one_way(cause: Array, effect: Array) -> dict[str, float]:
    """What a curve explains beyond a line, how the scatter's size varies, and how well the whole model fits."""
    fit = LocationScale.fit(cause, effect)
    curved, straight = fit.residuals @ fit.residuals / len(cause), 1 - (cause @ effect / len(cause)) ** 2
    # If the noise is independent of the cause, its centre, size and skew go with no function of the cause.
    squashed = np.tanh(standardised(fit.residuals / fit.scale))
    sizes = standardised(squashed * squashed)
    moments = np.array([standardised(squashed), sizes, standardised(sizes * squashed)]) @ fit.basis
    return {
        "static_curved": soft(20 * math.log((straight + 1e-4) / (curved + 1e-4))),
        "static_scaled": soft(20 * math.log(fit.scale.mean() / np.exp(np.log(fit.scale).mean()))),
        "static_likelihood": float(fit.log_likelihoods(cause).mean()),
        "static_independent": -math.log(np.mean(moments**2) + 0.5),
    }
