"""The spectral independence criterion of Shajarisales, Besserve, Janzing and Schölkopf."""

import math
from collections.abc import Callable, Sequence
from typing import Annotated

import numpy as np

from bench import Array, Between, InputError, Verdict

from .common import refusal, standardised, undecided
from .spectra import circle_weights, default_segment, power_spectrum

SHORTEST = 8
# A standardised series' spectrum is rounding error below this.
FLOOR = 1e-30

Segment = Annotated[int, Between(4)] | None
Tapers = Annotated[int, Between(1, 64)]
Frequency = Annotated[float, Between(0, 0.5)]
Band = Frequency | tuple[Frequency, Frequency]


def dependency_ratio(cause: Array, effect: Array, weights: Array) -> float:
    """ρ = ⟨Syy⟩ / (⟨Sxx⟩ ⟨Syy/Sxx⟩), from the two spectra and the weights of ⟨·⟩."""
    return float((weights @ effect) / ((weights @ cause) * (weights @ (effect / cause))))


def sic(
    x: Array, y: Array, segment: Segment = None, tapers: Tapers = 1, band: Band = 0.5, diagnostics: bool = False
) -> Verdict:
    """Spectral independence: a cause's spectrum is uncorrelated with the filter's gain.

    forward = ⟨Syy⟩ / (⟨Sxx⟩ ⟨Syy/Sxx⟩), which is near 1 in the true direction and smaller in the
    other. The confidence is log(forward / backward). Phase plays no part.

    segment: samples in a segment. By default the power of two nearest 4√n.
    tapers: 1 gives Welch's spectra with a Hann window, and more give multitaper spectra.
    band: the highest frequency to use, or low..high, in cycles per sample.
    diagnostics: add the check of equation 9 and the bound of equation 11 to the details.
    """
    return _verdict(x, y, segment, tapers, band, diagnostics=diagnostics)


def sic_whitened(
    x: Array, y: Array, segment: Segment = None, tapers: Tapers = 1, band: Band = 0.5, prepared: Array | None = None
) -> Verdict:
    """Spectral independence, once the spectrum that all the series share is divided out.

    In a run that is the mean spectrum of unlabelled series from the same condition. For a single
    pair it is a power law fitted to both. The parameters are those of sic.
    """

    def shared(frequencies: Array, sxx: Array, syy: Array) -> Array:
        if prepared is None:
            return _power_law(frequencies, np.sqrt(sxx * syy))
        return np.asarray(np.interp(frequencies, *prepared))

    return _verdict(x, y, segment, tapers, band, shared)


def typical_spectrum(series: Sequence[Array], segment: int | None = None, tapers: int = 1) -> Array | None:
    """Frequencies, and the mean there of the spectra of `series`, each scaled to unit power."""
    curves = []
    for each in series:
        length = _segment_for(len(each), segment)
        if not refusal(each, each, max(SHORTEST, 2 * tapers)) and length > tapers + 1:
            curves.append((np.fft.rfftfreq(length), _spectrum(each, length, tapers)))
    if not curves:
        return None
    grid = max((frequencies for frequencies, _ in curves), key=len)
    return np.array([grid, np.mean([np.interp(grid, *curve) for curve in curves], axis=0)])


def spectra_of(x: Array, y: Array, segment: int | None = None, tapers: int = 1) -> tuple[Array, Array, int]:
    """The spectra of the two standardised series, and the segment length that was used."""
    length = _segment_for(len(x), segment)
    return _spectrum(x, length, tapers), _spectrum(y, length, tapers), length


def _verdict(
    x: Array,
    y: Array,
    segment: int | None,
    tapers: int,
    band: float | tuple[float, float],
    shared: Callable[[Array, Array, Array], Array] | None = None,
    diagnostics: bool = False,
) -> Verdict:
    low, high = band if isinstance(band, tuple) else (0.0, band)
    if low >= high:
        raise InputError(f"band must run from a lower frequency to a higher one, not {low}..{high}.")
    if refused := refusal(x, y, SHORTEST):
        return refused
    if _segment_for(len(x), segment) <= tapers + 1:
        return undecided(f"Too short: {tapers} tapers need longer segments.")
    sxx, syy, length = spectra_of(x, y, segment, tapers)
    weights = circle_weights(length, (low, high))
    if np.count_nonzero(weights) < 2:
        return undecided("Too short: the band holds fewer than two frequencies.")
    if shared:
        baseline = shared(np.asarray(np.fft.rfftfreq(length), float), sxx, syy)
        sxx, syy = sxx / baseline, syy / baseline
    forward, backward = dependency_ratio(sxx, syy, weights), dependency_ratio(syy, sxx, weights)
    details = {"segment": float(length)}
    if diagnostics:
        from .sic_diagnostics import summary

        details |= summary(sxx, syy, weights)
    confidence = math.log(forward) - math.log(backward)
    if abs(confidence) < 1e-12:
        return Verdict(0.0, forward, backward, False, note="The two spectra have the same shape.", details=details)
    return Verdict(confidence, forward, backward, details=details)


def _segment_for(n: int, segment: int | None) -> int:
    return min(segment, n) if segment else default_segment(n)


def _spectrum(series: Array, segment: int, tapers: int) -> Array:
    return np.maximum(power_spectrum(standardised(series), segment, tapers), FLOOR)


def _power_law(frequencies: Array, spectrum: Array) -> Array:
    """The least-squares line through the log-log spectrum. Zero frequency takes its neighbour's value."""
    logs = np.log(np.maximum(frequencies, frequencies[1]))
    logs -= logs[1:].mean()
    return np.asarray(np.exp(logs * (logs[1:] @ np.log(spectrum[1:])) / (logs[1:] @ logs[1:])))
