"""Cues from the two spectra and the shape of the response, most of which survive a wrong time stamp."""

import math

import numpy as np
import scipy

from bench import Array

from ..lagged import Lagged
from ..link import Link
from ..sic import dependency_ratio
from ..spectra import circle_weights, cross_spectra, default_segment
from ..stretches import Stretches
from ..whitening import FAINT_RIDGE
from .cues import Cues, soft


def spectra(x: Array, y: Array, stretches: Stretches, cues: Cues) -> None:
    """Enter what the spectra of two series say, once they are aligned."""
    segment = max(4, min(default_segment(len(x)), len(x) // 8 * 2, stretches.typical // 2 * 2, 512))
    starts = stretches.frames(segment, segment // 2)
    weights, sums = circle_weights(segment), cross_spectra(x, y, segment, starts=starts)[:, 0] / len(starts)
    sxx, syy, sxy = sums[0].real + 1e-12, sums[1].real + 1e-12, sums[2]
    coherence = np.clip(np.abs(sxy) ** 2 / (sxx * syy), 1e-3, 1 - 1e-6)

    def one_way(cause: Array, effect: Array, cross: np.ndarray) -> dict[str, float]:
        response = scipy.fft.irfft(cross / (cause + 1e-4), segment) ** 2 + 1e-30
        response /= response.sum()
        lags, shared = np.minimum(np.arange(segment), np.arange(segment, 0, -1)), np.sqrt(cause * effect)
        return {
            "spectrum_independent": soft(math.log(dependency_ratio(cause, effect, weights))),
            "spectrum_independent_whitened": soft(math.log(dependency_ratio(cause / shared, effect / shared, weights))),
            "response_short": float(response @ np.log(response)),
            "response_near": -math.log(response @ lags + 0.1),
            "response_onset": math.log(len(starts) * _before_peak(cause, effect, cross) + 0.5),
        }

    cues.compare_all(one_way(sxx, syy, sxy.conj()), one_way(syy, sxx, sxy))
    # The slope of the gain over the frequency, where the two are coherent.
    trust, log_frequency = weights * coherence / (weights @ coherence), np.log(np.maximum(np.arange(len(weights)), 0.5))
    log_frequency -= trust @ log_frequency
    slope = trust @ (np.log(syy / sxx) * log_frequency) / math.sqrt(trust @ log_frequency**2 + 0.01)
    cues.signed["response_lowpass"] = -soft(float(slope))
    cues.context["spectrum_coherence"] = float(weights @ np.log(coherence / (1 - coherence)))


def _before_peak(cause: Array, effect: Array, cross: np.ndarray) -> float:
    """The energy of the response before its peak, allowing for white noise on the cause.

    Such noise makes a true response look two-sided, as feedback and most hidden drivers do. Taking the right level of
    it out of the cause's spectrum makes the response one-sided again. A minimum-phase weight, which moves nothing
    forward in time, gives every frequency the size of its coherency.
    """
    segment = 2 * (len(cause) - 1)
    floor = float(np.exp(np.convolve(np.log(cause), np.ones(9) / 9, "valid").min())) if len(cause) > 9 else cause.min()
    clean = np.maximum(cause - floor * np.array([[0], [0.4], [0.7], [0.95]]), 0.05 * cause)
    cepstra = scipy.fft.irfft(np.log(clean / np.sqrt(cause * effect)), segment)
    phases = scipy.fft.rfft(2 * cepstra[:, : segment // 2], segment).imag
    energy = scipy.fft.irfft(cross / np.sqrt(cause * effect) * np.exp(1j * phases), segment) ** 2 * segment
    return float(energy[:, -max(1, min(12, segment // 4)) :].mean(axis=1).min())


def parsimony(link: Link, cues: Cues) -> None:
    """Enter which series has the simpler dynamics, and which a short filter on the other explains better.

    An effect inherits its cause's poles and zeros and adds the system's, so more of the canonical
    correlations between its past and its future differ from zero.
    """
    n, lapack = len(link.x), scipy.linalg.lapack
    lags = min(17, (link.stretches.typical - 4) // 2)
    span = min(8, (n - 2) // 5, (lags + 1) // 2)
    # Rolled, so that the columns run from lag 0 up.
    gram = np.roll(Lagged((link.x, link.y), lags, FAINT_RIDGE, link.stretches).gram(lags), 2, (0, 1))
    memories, fits = [], []
    for side in (0, 1):
        own = gram[side::2, side::2][: 2 * span, : 2 * span]
        factor = lapack.dpotrf(own)[0]
        odds = np.linalg.svd(lapack.dtrtrs(factor[span:, span:], factor[:span, span:].T, trans=1)[0], compute_uv=False)
        memories.append(np.log1p(odds**2) * n / (4 * span))
        columns = np.r_[side : len(gram) : 2, 1 - side]
        fits.append(-math.log(lapack.dpotrf(gram[np.ix_(columns, columns)])[0][-1, -1] ** 2 / n + 1e-12))
    for rank in (0, 1, 2):
        cues.compare(f"spectrum_simple_{rank}", *(-math.log(each[rank:].sum() + 0.5) for each in memories))
    cues.compare("response_fit", *map(soft, fits))
