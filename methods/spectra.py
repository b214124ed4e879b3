"""Spectra of overlapping, tapered segments.

Spectra are densities on the whole circle, given from 0 to ½ cycles per sample: white noise of
variance 1 has the spectrum 1. The series are taken as they are, with no mean removed.
"""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import scipy
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from bench import Array

from .stretches import Indices

# Samples transformed at once: few enough to stay in the processor's cache.
_BLOCK = 2**15


def default_segment(n: int) -> int:
    """The power of two nearest 4√n, so that resolution and averaging both improve with length."""
    return min(int(2 ** round(math.log2(4 * math.sqrt(n)))), n // 4 * 2)


@lru_cache(maxsize=16)
def tapers_of(segment: int, count: int) -> Array:
    """Tapers of unit energy, as rows: Hann's if `count` is 1, and otherwise that many Slepian sequences."""
    if count > 1:
        return np.asarray(scipy.signal.windows.dpss(segment, (count + 1) / 2, count, norm=2))
    hann = 1 - np.cos(2 * np.pi * np.arange(segment) / segment)
    return np.asarray(hann[None] / np.linalg.norm(hann))


def transforms(
    series: Array, segment: int, tapers: int = 1, starts: Indices | None = None
) -> Iterator[NDArray[np.complex128]]:
    """The Fourier transforms of segments, as rows, a block at a time. Without `starts`, they overlap by half."""
    hop, stride = segment - segment // 2 if starts is None else 1, series.strides[0]
    frames = as_strided(series, ((len(series) - segment) // hop + 1, segment), (hop * stride, stride))
    step = max(1, _BLOCK // segment)
    for taper in tapers_of(segment, tapers):
        for first in range(0, len(frames if starts is None else starts), step):
            block = slice(first, first + step)
            yield scipy.fft.rfft(frames[block if starts is None else starts[block]] * taper)


def power_spectrum(series: Array, segment: int, tapers: int = 1) -> Array:
    """Welch's estimate, or with several `tapers` Thomson's, averaged over the segments."""
    return np.asarray(jackknifed_spectra(series, segment, tapers, 1)[0])


def jackknifed_spectra(series: Array, segment: int, tapers: int, groups: int) -> Array:
    """The power spectrum, and below it the same without each of up to `groups` runs of segments, if it has two."""
    segments = (len(series) - segment) // (segment - segment // 2) + 1
    # With a single segment, the tapers are left out in turn.
    units = segments if segments > 1 else tapers
    groups = min(groups, units)
    members = np.arange(segments * tapers) % units * groups // units == np.arange(groups)[:, None]
    sums, first = np.zeros((groups, 2 * (segment // 2 + 1))), 0
    for block in transforms(series, segment, tapers):
        parts = block.view(np.float64)
        sums += members[:, first : first + len(block)] @ np.square(parts, out=parts)
        first += len(block)
    sums, sizes = sums[:, ::2] + sums[:, 1::2], members.sum(axis=1, keepdims=True)
    total = sums.sum(axis=0, keepdims=True)
    return total / first if groups == 1 else np.concatenate([total / first, (total - sums) / (first - sizes)])


def cross_spectra(
    x: Array, y: Array, segment: int, groups: int = 1, starts: Indices | None = None
) -> NDArray[np.complex128]:
    """Sums of |X|², |Y|² and X Y* over up to `groups` runs of consecutive segments: shape (3, runs, frequencies)."""
    count = (len(x) - segment) // (segment - segment // 2) + 1 if starts is None else len(starts)
    groups = min(groups, count)
    sums, start = np.zeros((3, groups, segment // 2 + 1), complex), 0
    for first, second in zip(transforms(x, segment, 1, starts), transforms(y, segment, 1, starts), strict=True):
        runs, edges = np.unique(np.arange(start, start + len(first)) * groups // count, return_index=True)
        for row, (left, right) in enumerate([(first, first), (second, second), (first, second)]):
            sums[row, runs] += np.add.reduceat(left * right.conj(), edges)
        start += len(first)
    return sums


@lru_cache(maxsize=16)
def circle_weights(segment: int, band: tuple[float, float] = (0.0, 0.5)) -> Array:
    """The weights of the mean ⟨·⟩ over a band. Zero and Nyquist lie once on the circle, the others twice."""
    frequencies = np.fft.rfftfreq(segment)
    weights = np.where((frequencies == 0) | (np.arange(len(frequencies)) * 2 == segment), 1.0, 2.0)
    weights *= (band[0] <= frequencies) & (frequencies <= band[1] + 1e-12)
    return np.asarray(weights / (weights.sum() or 1))
