"""The spectral independence criterion of Shajarisales, Besserve, Janzing and Schölkopf (2015)."""

import math
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import numpy as np
import scipy

from bench import Array, Between, InputError, Verdict

from .common import SIGNIFICANCE, refusal, standardised, undecided
from .link import if_linked
from .spectra import circle_weights, default_segment, jackknifed_spectra

SHORTEST = 8
# A standardised series' spectrum is rounding error below this.
FLOOR = 1e-30
# The sampling error is the jackknife's, over this many runs of segments.
GROUPS = 10

Segment = Annotated[int, Between(4)] | None
Tapers = Annotated[int, Between(1, 64)]
Frequency = Annotated[float, Between(0, 0.5)]
Band = Frequency | tuple[Frequency, Frequency]


def dependency_ratio(cause: Array, effect: Array, weights: Array) -> Any:
    """ρ = ⟨Syy⟩ / (⟨Sxx⟩ ⟨Syy/Sxx⟩), from the two spectra and the weights of ⟨·⟩. Rows of spectra give a ρ each."""
    return (effect @ weights) / ((cause @ weights) * ((effect / cause) @ weights))


def sic(
    x: Array, y: Array, segment: Segment = None, tapers: Tapers = 1, band: Band = 0.5, diagnostics: bool = False
) -> Verdict:
    """Spectral independence: a cause's spectrum is uncorrelated with the filter's gain.

    forward = ⟨Syy⟩ / (⟨Sxx⟩ ⟨Syy/Sxx⟩), which is near 1 in the true direction and smaller in the
    other. The confidence is log(forward / backward). Phase plays no part in it. The verdict is decided
    where the series are linked and the confidence exceeds its sampling error. The p-value is the link's.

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
            curves.append((np.fft.rfftfreq(length), _spectra(each, length, tapers)[0]))
    if not curves:
        return None
    grid = max((frequencies for frequencies, _ in curves), key=len)
    return np.array([grid, np.mean([np.interp(grid, *curve) for curve in curves], axis=0)])


def spectra_of(x: Array, y: Array, segment: int | None = None, tapers: int = 1) -> tuple[Array, Array, int]:
    """The spectra of the two standardised series, and the segment length that was used."""
    length = _segment_for(len(x), segment)
    return _spectra(x, length, tapers)[0], _spectra(y, length, tapers)[0], length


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
    length = _segment_for(len(x), segment)
    sxx, syy = _spectra(x, length, tapers, GROUPS), _spectra(y, length, tapers, GROUPS)
    weights = circle_weights(length, (low, high))
    if np.count_nonzero(weights) < 2:
        return undecided("Too short: the band holds fewer than two frequencies.")
    if shared:
        baseline = shared(np.asarray(np.fft.rfftfreq(length), float), sxx[0], syy[0])
        sxx, syy = sxx / baseline, syy / baseline
    ahead, behind = dependency_ratio(sxx, syy, weights), dependency_ratio(syy, sxx, weights)
    forward, backward = float(ahead[0]), float(behind[0])
    details = {"segment": float(length)}
    if diagnostics:
        from .sic_diagnostics import summary

        details |= summary(sxx[0], syy[0], weights)
    confidence, *others = np.log(ahead / behind).tolist()
    if abs(confidence) < 1e-12:
        return Verdict(0.0, forward, backward, False, note="The two spectra have the same shape.", details=details)
    clear = _beyond_sampling_error(confidence, others)
    note = "" if clear else "The two ratios differ by no more than their sampling error."
    return if_linked(Verdict(confidence, forward, backward, clear, note=note, details=details), x, y)


def _beyond_sampling_error(estimate: float, jackknifed: list[float]) -> bool:
    """Whether Student's test tells the estimate from zero."""
    if not (count := len(jackknifed)):
        return False
    mean = sum(jackknifed) / count
    error = math.sqrt((count - 1) / count * sum((each - mean) ** 2 for each in jackknifed))
    return bool(abs(estimate) > error * scipy.special.stdtrit(count - 1, 1 - SIGNIFICANCE / 2))


def _segment_for(n: int, segment: int | None) -> int:
    return min(segment, n) if segment else default_segment(n)


def _spectra(series: Array, segment: int, tapers: int, groups: int = 1) -> Array:
    return np.maximum(jackknifed_spectra(standardised(series), segment, tapers, groups), FLOOR)


def _power_law(frequencies: Array, spectrum: Array) -> Array:
    """The least-squares line through the log-log spectrum. Zero frequency takes its neighbour's value."""
    logs = np.log(np.maximum(frequencies, frequencies[1]))
    logs -= logs[1:].mean()
    return np.asarray(np.exp(logs * (logs[1:] @ np.log(spectrum[1:])) / (logs[1:] @ logs[1:])))
