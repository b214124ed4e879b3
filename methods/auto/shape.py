"""Cues that still speak when time order is silent: spectra, the response's shape, and the record's start."""

import math

import numpy as np
import scipy

from bench import Array

from ..common import root_mean_square
from ..controls import onset
from ..lagged import Lagged
from ..sic import dependency_ratio
from ..sic_diagnostics import divergence_from_white
from ..spectra import circle_weights, cross_spectra, default_segment
from ..stability.noiseless import RULE, stability
from ..stability.windows import Windows, residual_deviation, windows_of
from .evidence import Evidence, soft

_WINDOW = 48


def spectra(x: Array, y: Array, delay: int, evidence: Evidence) -> None:
    """Enter what the spectra say, once the series are aligned at `delay`, so that no clock error matters."""
    x, y = (x[: len(x) - delay], y[delay:]) if delay >= 0 else (x[-delay:], y[:delay])
    segment = max(4, min(default_segment(len(x)), len(x) // 8 * 2, 1024))
    weights, averages = circle_weights(segment), 2 * len(x) / segment - 1
    sums = cross_spectra(x, y, segment)[:, 0] / averages
    sxx, syy, sxy = sums[0].real + 1e-14, sums[1].real + 1e-14, sums[2]
    coherence = np.clip(np.abs(sxy) ** 2 / (sxx * syy), 1e-3, 1 - 1e-6)
    trust = weights * coherence / (weights @ coherence)
    log_frequency = np.log(np.maximum(np.arange(len(weights)), 0.5))
    log_gain, clarity = np.log(syy / sxx), np.log(coherence / (1 - coherence))

    def deviations(values: Array, among: Array) -> Array:
        centred: Array = values - among @ values
        return centred / math.sqrt(among @ centred**2 + 0.01)

    def one_way(cause: Array, effect: Array, cross: np.ndarray) -> dict[str, float]:
        response = scipy.fft.irfft(cross / (cause + 1e-4), segment) ** 2 + 1e-30
        response /= response.sum()
        lags = np.minimum(np.arange(segment), np.arange(segment, 0, -1))
        shared, log_cause = np.sqrt(cause * effect), np.log(cause)
        noise = effect * (1 - coherence)
        return {
            "spectrum_independent": soft(math.log(dependency_ratio(cause, effect, weights))),
            "spectrum_independent_signal": soft(math.log(dependency_ratio(cause, effect * coherence, weights))),
            "spectrum_independent_coherent": soft(math.log(dependency_ratio(cause, effect, trust))),
            "spectrum_independent_whitened": soft(math.log(dependency_ratio(cause / shared, effect / shared, weights))),
            "spectrum_regular": -soft(3 * divergence_from_white(cause, weights)),
            "spectrum_smooth": -math.log(np.mean(np.diff(np.convolve(log_cause, [1, 2, 1], "valid")) ** 2) + 0.01)
            if segment > 4
            else 0.0,
            "spectrum_uncorrelated": -abs(float(trust @ (deviations(log_cause, trust) * deviations(log_gain, trust)))),
            "response_short": float(response @ np.log(response)),
            "response_near": -math.log(response @ lags + 0.1),
            "noise_flat": -soft(3 * divergence_from_white(noise, weights)),
            "noise_floor": float(weights @ (deviations(np.log(effect), weights) * deviations(clarity, weights))),
        }

    backward = one_way(syy, sxx, sxy)
    for name, value in one_way(sxx, syy, sxy.conj()).items():
        evidence.compare(name, value, backward[name])
    centred = deviations(log_gain, trust)
    evidence.cues["response_lowpass"] = -soft(float(trust @ (log_gain * deviations(log_frequency, trust))))
    evidence.cues["response_notched"] = -soft(float(trust @ centred**3))
    turns = sxy[:-1].conj() * sxy[1:] / np.sqrt(sxx[:-1] * syy[:-1] * sxx[1:] * syy[1:])
    evidence.cues["response_phase"] = soft(float(turns.imag.sum()) * math.sqrt(averages))
    evidence.context |= {
        "coherence": float(weights @ clarity),
        "coherence_peak": float(clarity.max()),
        "gain_spread": math.log(trust @ (log_gain - trust @ log_gain) ** 2 + 0.01),
        "in_phase": float(trust @ (sxy.real**2 / (np.abs(sxy) ** 2 + 1e-40))),
    }


def parsimony(x: Array, y: Array, evidence: Evidence) -> None:
    """Enter which series has the simpler dynamics, and which a short filter on the other explains better.

    An effect inherits its cause's poles and zeros and adds the system's, so more of the canonical
    correlations between its past and its future differ from zero.
    """
    n, lapack = len(x), scipy.linalg.lapack
    span = min(8, (n - 2) // 5)
    lags = min(17, (n - 4) // 2)
    # Rolled, so that the columns run from lag 0 up.
    gram = np.roll(Lagged((x, y), lags, 1e-9).gram(lags), 2, (0, 1))
    memories, fits = [], []
    for side in (0, 1):
        own = gram[side::2, side::2][: 2 * span, : 2 * span]
        factor = lapack.dpotrf(own)[0]
        odds = np.linalg.svd(lapack.dtrtrs(factor[span:, span:], factor[:span, span:].T, trans=1)[0], compute_uv=False)
        memories.append(np.log1p(odds**2) * n / (4 * span))
        columns = np.r_[side : len(gram) : 2, 1 - side]
        fits.append(-math.log(lapack.dpotrf(gram[np.ix_(columns, columns)])[0][-1, -1] ** 2 / n + 1e-12))
    for rank in (0, 1, 2, 4):
        evidence.compare(f"spectrum_simple_{rank}", *(-math.log(each[rank:].sum() + 0.5) for each in memories))
    evidence.compare("response_fit", *map(soft, fits))


def values(x: Array, y: Array, evidence: Evidence) -> None:
    """Enter what the standardised values say: a switch or a spike is more often a cause than an effect."""
    evidence.compare("shocks_values", *(math.log(np.mean(np.square(each * each)) + 0.1) for each in (x, y)))
    evidence.compare("shocks_held", *(float(np.mean(each[1:] == each[:-1])) for each in (x, y)))
    evidence.context["length"] = math.log(min(len(x), 20_000))


def start(x: Array, y: Array, evidence: Evidence) -> None:
    """Enter what the first samples say, which is much if the record starts at rest. The series keep their means."""
    verdict = stability(x, y, _WINDOW)
    gains = (
        math.log(np.clip(np.nan_to_num(gain, nan=1.0), 1, RULE.ceiling)) for gain in (verdict.backward, verdict.forward)
    )
    evidence.compare("stability_gain", *gains)
    evidence.cues["stability_decided"] = float(np.sign(verdict.confidence) * verdict.decided)
    evidence.cues["stability_onset"] = soft(onset(x, y).confidence)
    # The test has no p-value. This is about the share of unrelated simulated series that it decides.
    evidence.test("stability", 5e-3 if verdict.decided else 1)
    windows, fits = windows_of(x, y, _WINDOW, "rms"), [0.0, 0.0]
    if isinstance(windows, Windows):
        for side, (cause, effect) in enumerate([(windows.x, windows.y), (windows.y, windows.x)]):
            spread = root_mean_square(effect - effect.mean())
            fits[side] = -math.log(residual_deviation(cause, effect, len(cause) // 2) / spread + 1e-4)
    evidence.compare("stability_fit", *fits)
