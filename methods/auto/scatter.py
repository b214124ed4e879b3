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


def _one_way(cause: Array, effect: Array) -> dict[str, float]:
    """How the size of the scatter about a curve varies, and how well the whole model fits."""
    fit = LocationScale.fit(cause, effect)
    # If the noise is independent of the cause, its centre, size and skew go with no function of the cause.
    squashed = np.tanh(standardised(fit.residuals / fit.scale))
    sizes = standardised(squashed * squashed)
    moments = np.array([standardised(squashed), sizes, standardised(sizes * squashed)]) @ fit.basis
    return {
        "static_scaled": soft(20 * math.log(fit.scale.mean() / np.exp(np.log(fit.scale).mean()))),
        "static_likelihood": float(fit.log_likelihoods(cause).mean()),
        "static_independent": -math.log(np.mean(moments**2) + 0.5),
    }


def shocks(x: Array, y: Array, cues: Cues) -> None:
    """Enter what the scatter of two aligned innovations says, where they are not Gaussian."""
    x, y, n = standardised(x), standardised(y), len(x)
    correlation, squashed = float(x @ y) / n, (np.tanh(x), np.tanh(y))
    # Hyvärinen and Smith's measure (2013), in rough standard errors.
    measure = correlation * float(x @ squashed[1] - squashed[0] @ y) / math.sqrt(n * (1.001 - correlation**2))
    cues.signed["static_tails"] = soft(5 * measure)

    def sizes_together(cause: Array, rest: Array) -> float:
        return soft(float(standardised(cause**2) @ standardised(np.tanh(standardised(rest)) ** 2)) / math.sqrt(4 * n))

    cues.compare(
        "static_sizes",
        sizes_together(squashed[0], y - correlation * x),
        sizes_together(squashed[1], x - correlation * y),
    )
