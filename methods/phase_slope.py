"""The phase slope index of Nolte and others (2008)."""

import math

import numpy as np

from bench import Array, Verdict

from .common import impartially, refusal
from .link import if_linked
from .sic import FLOOR, Segment
from .spectra import cross_spectra, default_segment

EPOCHS = 20
DECIDED_Z = 2.0


def phase_slope(x: Array, y: Array, segment: Segment = None) -> Verdict:
    """The phase slope index: a delay makes the phase of the coherency grow with frequency.

    forward = Ψ = Im Σ C*(f) C(f + δf), with C the complex coherency, and backward = −Ψ. The confidence
    is Ψ over its jackknife standard error, and the verdict is decided beyond 2, as is customary,
    if the series are linked. The p-value is the link's.

    segment: samples in a segment. By default as for sic, and a quarter of the length at most.
    """

    def method(x: Array, y: Array) -> Verdict:
        length = min(segment or default_segment(len(x)), len(x) // (2 if segment else 4))
        sums = cross_spectra(x, y, length, EPOCHS)
        total = sums.sum(axis=1, keepdims=True)
        # The whole record first, then the record with each epoch left out.
        sxx, syy, sxy = np.concatenate([total, total - sums], axis=1)
        coherency = sxy / np.sqrt(np.maximum(sxx.real, FLOOR) * np.maximum(syy.real, FLOOR))
        index, *others = (coherency[:, :-1].conj() * coherency[:, 1:]).imag.sum(axis=1).tolist()
        score = index / (math.sqrt((len(others) - 1) * np.var(others)) + 1e-12) if abs(index) > 1e-9 else 0.0
        decided = abs(score) > DECIDED_Z
        note = "" if decided else "The phase shows no clear delay."
        return Verdict(score, index, -index, decided, note=note, details={"segment": length})

    return refusal(x, y, 16) or if_linked(impartially(method, x, y), x, y)
