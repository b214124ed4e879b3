"""The quantities in the theory of spectral independence, after Besserve and others.

Each function takes positive spectra on an even grid from 0 to ½ cycles per sample, both ends
included, as `bench_methods.sic.spectra_of` returns them. `weights` replaces the mean over the circle.
"""

import math
from dataclasses import dataclass

import numpy as np

from bench import Array

from .sic import dependency_ratio
from .spectra import circle_weights


@dataclass(frozen=True)
class Irregularities:
    """The terms of equation 9, effect = cause + mechanism + dependence, in nats per sample.

    `dependence` is ½ (1 − 1/ρ), which vanishes where the spectra are independent.
    """

    effect: float
    cause: float
    mechanism: float
    dependence: float


@dataclass(frozen=True)
class GainVariation:
    """The gain's coefficient of variation, and equation 11's bound on forward × backward.

    `bound` is NaN, for "not applicable", unless the gain stays under twice its mean.
    """

    coefficient: float
    bound: float


def divergence_from_white(spectrum: Array, weights: Array | None = None) -> float:
    """Equation 12: −½ ⟨log(S/⟨S⟩)⟩, the relative entropy rate to the nearest white noise."""
    weights = _weights(spectrum, weights)
    return float(-0.5 * weights @ np.log(spectrum / (weights @ spectrum)))


def irregularities(cause: Array, effect: Array, weights: Array | None = None) -> Irregularities:
    """Each term of equation 9, computed on its own."""
    weights = _weights(cause, weights)
    # White noise of the cause's power through the filter, against white noise of the effect's power.
    relative = (weights @ cause) * (effect / cause) / (weights @ effect)
    return Irregularities(
        divergence_from_white(effect, weights),
        divergence_from_white(cause, weights),
        float(0.5 * weights @ (relative - 1 - np.log(relative))),
        0.5 * (1 - 1 / dependency_ratio(cause, effect, weights)),
    )


def gain_variation(cause: Array, effect: Array, weights: Array | None = None) -> GainVariation:
    """CV(|h|²) and the bound 1 / (1 + α CV²), where α = 2 − max |h|² / ⟨|h|²⟩."""
    weights = _weights(cause, weights)
    gain = effect / cause
    gain /= weights @ gain
    variance, margin = float(weights @ (gain - 1) ** 2), 2 - float(gain[weights > 0].max())
    return GainVariation(math.sqrt(variance), 1 / (1 + margin * variance) if margin > 0 else math.nan)


def translated_ratios(cause: Array, effect: Array) -> Array:
    """Appendix C: ρ under every translation, modulo ½, of the cause's spectrum against the gain.

    The translations are equally likely, so these values are the ratio's distribution, and their mean
    is 1. The first is the untranslated one. Zero and Nyquist are one point here, with their mean value.
    """
    spectrum, gain = (np.r_[(each[0] + each[-1]) / 2, each[1:-1]] for each in (cause, effect / cause))
    powers = np.fft.irfft(np.fft.rfft(gain) * np.fft.rfft(spectrum).conj(), len(gain))
    return np.asarray(powers / (spectrum.sum() * gain.mean()), float)


def summary(sxx: Array, syy: Array, weights: Array) -> dict[str, float]:
    """The diagnostics that have no orientation: equation 9's relative error, and the tighter bound of equation 11."""
    errors, bounds = [], []
    for cause, effect in ((sxx, syy), (syy, sxx)):
        terms = irregularities(cause, effect, weights)
        errors.append(abs(terms.cause + terms.mechanism + terms.dependence - terms.effect) / (1 + terms.mechanism))
        bounds.append(gain_variation(cause, effect, weights).bound)
    return {"equation_9_error": max(errors), "equation_11_bound": float(np.fmin.reduce(bounds))}


def _weights(spectrum: Array, weights: Array | None) -> Array:
    return circle_weights(2 * len(spectrum) - 2) if weights is None else weights
