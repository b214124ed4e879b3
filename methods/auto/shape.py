"""Cues from the two spectra and the shape of the response, most of which survive a wrong time stamp."""

import math

import numpy as np
import scipy

from bench import Array

from ..lagged import Lagged
from ..link import Link
from ..sic import dependency_ratio
from ..spectra import circle_weights, cross_spectra, default_segment
from ..whitening import FAINT_RIDGE
from .cues import Cues, soft


def spectra(link: Link, delay: int, cues: Cues) -> None:
    """Enter what the spectra say, once the series are aligned at `delay`."""
    x, y, stretches = link.stretches.aligned(link.x, link.y, delay)
    segment = max(4, min(default_segment(len(x)), len(x) // 8 * 2, stretches.typical // 2 * 2, 512))
    starts = stretches.frames(segment, segment // 2)
    weights, sums = circle_weights(segment), cross_spectra(x, y, segment, starts=starts)[:, 0] / len(starts)
    sxx, syy, sxy = sums[0].real + 1e-12, sums[1].real + 1e-12, sums[2]
    coherence = np.clip(np.abs(sxy) ** 2 / (sxx * syy), 1e-3, 1 - 1e-6)
    trust = weights * coherence / (weights @ coherence)
    log_frequency = np.log(np.maximum(np.arange(len(weights)), 0.5))
    log_gain, clarity = np.log(syy / sxx), np.log(coherence / (1 - coherence))

    def deviations(values: Array, among: Array) -> Array:
        centred: Array = values - among @ values
        return centred / math.sqrt(among @ centred**2 + 0.01)

    def one_way(cause: Array, effect: Array, cross: np.ndarray, lag: int) -> dict[str, float]:
        response = scipy.fft.irfft(cross / (cause + 1e-4), segment) ** 2 + 1e-30
        response /= response.sum()
        lags = np.minimum(np.arange(segment), np.arange(segment, 0, -1))
        shared, log_cause = np.sqrt(cause * effect), np.log(cause)
        return {
            "spectrum_independent": soft(math.log(dependency_ratio(cause, effect, weights))),
            "spectrum_independent_whitened": soft(math.log(dependency_ratio(cause / shared, effect / shared, weights))),
            "spectrum_uncorrelated": -abs(float(trust @ (deviations(log_cause, trust) * deviations(log_gain, trust)))),
            "response_short": float(response @ np.log(response)),
            "response_near": -math.log(response @ lags + 0.1),
            **_anticipation(cause, effect, cross, lag, len(starts)),
        }

    cues.compare_all(one_way(sxx, syy, sxy.conj(), delay), one_way(syy, sxx, sxy, -delay))
    centred = deviations(log_gain, trust)
    cues.signed["response_lowpass"] = -soft(float(trust @ (log_gain * deviations(log_frequency, trust))))
    slope = float(trust @ (centred * deviations(log_frequency, trust)))
    cues.context |= {
        "spectrum_coherence": float(weights @ clarity),
        "spectrum_coherence_peak": float(clarity.max()),
        "spectrum_coherence_spread": math.log(weights @ (clarity - weights @ clarity) ** 2 + 0.01),
        "response_gain_spread": math.log(trust @ (log_gain - trust @ log_gain) ** 2 + 0.01),
        "response_gain_bends": math.log(max(trust @ centred**2 - slope**2, 0) + 0.01),
    }


def _anticipation(cause: Array, effect: Array, cross: np.ndarray, lag: int, averages: int) -> dict[str, float]:
    """How much of the response comes before its cause, with and without allowing for white noise on that cause.

    Such noise makes a true response look two-sided, as feedback and most hidden drivers do. Taking the right level of
    it out of the cause's spectrum makes the response one-sided again. A minimum-phase weight, which moves nothing
    forward in time, gives every frequency the size of its coherency.
    """
    segment = 2 * (len(cause) - 1)
    floor = float(np.exp(np.convolve(np.log(cause), np.ones(9) / 9, "valid").min())) if len(cause) > 9 else cause.min()
    clean = np.maximum(cause - floor * np.array([[0], [0.4], [0.7], [0.95]]), 0.05 * cause)
    cepstra = scipy.fft.irfft(np.log(clean / np.sqrt(cause * effect)), segment)
    phases = scipy.fft.rfft(2 * cepstra[:, : segment // 2], segment).imag
    energy = scipy.fft.irfft(cross / np.sqrt(cause * effect) * np.exp(1j * phases), segment) ** 2 * segment * averages
    # The series were aligned at `lag`, which is undone here.
    offset, span = int(np.clip(lag, -segment // 4, segment // 4)), max(1, min(12, segment // 4))
    early = energy.take(np.arange(-span, 0) - offset, axis=1, mode="wrap").mean(axis=1)
    before_peak = energy[:, -span:].mean(axis=1)
    return {
        "sided_plain": math.log(early[0] + 0.5),
        "sided_noisy": math.log(early.min() + 0.5),
        "sided_onset": math.log(before_peak.min() + 0.5),
    }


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
