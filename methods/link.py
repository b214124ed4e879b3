"""Is there a link at all? One test for every method that needs to know before it gives an arrow.

It looks at the pair in several ways, which share the significance level between them: the innovations, their block
means, the distance from the mean, a few events, and a nearly exact response in a short record. `dependence` says why
the p-values hold.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from bench import Array, Verdict

from .common import SIGNIFICANCE, detrended, standardised
from .dependence import Dependence, dependence
from .little_data import exact_response, few_events
from .spectra import tapers_of
from .stretches import Stretches
from .whitening import FAINT_RIDGE, whitened

SHORTEST = 12
NO_LINK = "No link between the two series stands out from chance."
# Each way of looking has this share of the level. They agree so often, and each is so cautious, that the shares may
# add up to more than 1. The tests measure the level of the whole on many kinds of independent series.
_DAMPED, _WHITE, _EVENED, _SLOW, _SIZES, _EVENTS, _EXACT = 0.4, 0.3, 0.15, 0.2, 0.05, 0.15, 0.1
_BLOCKS, _MIN_BLOCKS = (4, 16, 64, 256), 24
_MAX_SIZE_LAG = 64
# A p-value under this settles the matter, and no further test is run.
_SETTLED = 1e-6
# The quick bound is taken at its word under this value.
_PLAIN, _SEGMENT, _MAX_SEGMENTS = 1e-3, 32, 64


@dataclass(frozen=True)
class Finding:
    """One way of looking at a pair: its dependence, the samples to a lag, and whether a sign means anything."""

    dependence: Dependence
    block: int = 1
    linear: bool = True


class Link:
    """The link between two series, each part of which is worked out when it is first asked for."""

    def __init__(self, x: Array, y: Array, stretches: Stretches | None = None) -> None:
        self.x, self.y, self.stretches = detrended(x), detrended(y), stretches or Stretches.of(len(x))

    @cached_property
    def damped_innovations(self) -> tuple[Array, Array, Stretches]:
        """The innovations, with the bands that have next to no power left quiet."""
        return whitened(self.x, self.y, self.stretches)

    @cached_property
    def innovations(self) -> tuple[Array, Array, Stretches]:
        """The fully whitened innovations."""
        return whitened(self.x, self.y, self.stretches, FAINT_RIDGE)

    @cached_property
    def damped(self) -> Dependence:
        """The dependence of the damped innovations."""
        return dependence(*self.damped_innovations, share=_DAMPED)

    @cached_property
    def white(self) -> Dependence:
        """The dependence of the fully whitened innovations."""
        return dependence(*self.innovations, share=_WHITE)

    @cached_property
    def strongest(self) -> Finding:
        """The first finding that settles the matter, or else the most significant."""
        seen = []
        for finding in self._findings():
            if finding.dependence.log_p < math.log(_SETTLED):
                return finding
            seen.append(finding)
        return min(seen, key=lambda finding: finding.dependence.log_p)

    @cached_property
    def p_value(self) -> float:
        """The p-value of the hypothesis that the two series are independent."""
        p_value = math.exp(self.strongest.dependence.log_p)
        if p_value > _SETTLED:
            p_value = min(p_value, few_events(*self.innovations, _EVENTS))
            if self.stretches.whole:
                p_value = min(p_value, exact_response(self.x, self.y) / _EXACT)
        return p_value

    def _findings(self) -> Iterator[Finding]:
        yield Finding(self.damped)
        yield Finding(self.white)
        # In a record of bursts, as of speech or an earthquake, the quiet samples have as much to say as the loud ones.
        first, second, left = self.innovations
        yield Finding(dependence(_evened(first), _evened(second), left, share=_EVENED))
        blocks = [
            size for size in _BLOCKS if self.stretches.typical // size >= 4 and len(self.x) // size >= _MIN_BLOCKS
        ]
        means = {size: self.stretches.block_means(self.x, self.y, size) for size in blocks}
        # A slow response hides under fast noise.
        for size in blocks:
            yield Finding(dependence(*whitened(*means[size], FAINT_RIDGE), share=_SLOW / (1 + (size == 4))), size)
        # A response such as a square leaves no correlation, but follows its cause's distance from the mean.
        for size, (x, y, stretches) in {1: (self.x, self.y, self.stretches), **means}.items():
            if size in (1, 16):
                first, second, left = self.damped_innovations if size == 1 else whitened(x, y, stretches)
                far_x, far_y, _ = whitened(np.abs(x), np.abs(y), stretches)
                for pair in ((far_x, second), (first, far_y)):
                    yield Finding(dependence(*pair, left, _MAX_SIZE_LAG, _SIZES), size, linear=False)


def _evened(innovations: Array) -> Array:
    """Innovations over their local deviation."""
    variance = np.convolve(innovations * innovations, np.ones(9) / 9)[4:-4]
    return standardised(innovations / np.sqrt(variance + 3e-3))


def if_linked(verdict: Verdict, x: Array, y: Array, stretches: Stretches | None = None) -> Verdict:
    """The verdict with the link test's p-value, and undecided if no link shows. Its lean is kept."""
    if not verdict.confidence:
        return verdict
    p_value = _coherence_bound(x, y) if stretches is None or stretches.whole else 1.0
    if p_value > _PLAIN:
        p_value = Link(x, y, stretches).p_value if len(x) >= SHORTEST else 1.0
    verdict = replace(verdict, p_value=float(np.fmax(p_value, verdict.p_value)))
    return verdict if p_value < SIGNIFICANCE else replace(verdict, decided=False, note=NO_LINK)


def _coherence_bound(x: Array, y: Array) -> float:
    """A quick bound on the p-value, which spares a plain link the whole test.

    In short segments from all over the record, each frequency's phase difference casts one vote. If the series are
    independent, Chernoff's bound holds for the votes' agreement however the frequencies hang together. What agreement
    remains with the segments wrongly paired, as between two cycles, is taken off.
    """
    count = min(_MAX_SEGMENTS, len(x) // _SEGMENT)
    if count < 16:
        return 1.0
    frames = np.array([series[: len(x) // count * count].reshape(count, -1)[:, :_SEGMENT] for series in (x, y)])
    spectra = scipy.fft.rfft(frames * tapers_of(_SEGMENT, 1))[:, :, 2:-1]
    first, second = spectra / np.maximum(np.abs(spectra), 1e-300)
    votes = np.einsum("sf,ksf->kf", first.conj(), second[(np.arange(count) - [[0], [1], [count // 2]])])
    agreement = (votes.real**2 + votes.imag**2).sum(axis=1) / (count * votes.shape[1])
    excess = max(1.0, float(agreement[0] - 2 * agreement[1:].max()))
    return math.sqrt(excess) * math.exp((1 - excess) / 2)
