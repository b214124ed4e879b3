"""Controlling for drivers, and whether what is left of the link may still be theirs."""

import math
from dataclasses import dataclass

import numpy as np

from bench import Array

from ..common import standardised
from ..link import Link
from ..spectra import cross_spectra
from ..stretches import Stretches
from .response import delayed, order_for, without_response
from .timing import peak_lag

_SEGMENT = 64


@dataclass(frozen=True)
class Column:
    """A standardised column, its place among the others, and the lags after it at which x and y follow it most."""

    index: int
    values: Array
    lags: tuple[int, int]


@dataclass(frozen=True)
class Controlled:
    """Two series without their responses to some drivers, on the scale that they had, and those responses."""

    x: Array
    y: Array
    responses: tuple[Array, Array]
    stretches: Stretches

    @classmethod
    def of(cls, x: Array, y: Array, drivers: list[Column], stretches: Stretches) -> "Controlled":
        """Control two standardised series for the drivers' present and past."""
        lead, (rows, left) = order_for(stretches) // 2, stretches.trimmed(order_for(stretches))
        first, second = (
            without_response(
                series, [delayed(each.values, each.lags[side] - lead, stretches) for each in drivers], stretches
            )
            for side, series in enumerate((x, y))
        )
        return cls(first, second, (x[rows] - first, y[rows] - second), left)

    def out_of_phase(self, link: Link) -> float:
        """How far their `link` is out of phase with the one that the drivers explained, in rough standard errors.

        Where a driver is recorded with noise, or acts through a curve, a part of it stays in both series. That part
        has passed the same two responses, so at every frequency it has the phase of the explained part. A link of the
        pair's own has another.
        """
        delay = peak_lag(link.white.scores)
        # A first-order filter flattens each side's spectrum against leakage. It changes no difference of two phases.
        poles = [max(0.0, float(each[1:] @ each[:-1]) / len(each)) for each in (link.x, link.y)]
        spectra = []
        for pair in ((self.x, self.y), self.responses):
            x, y = (np.convolve(standardised(each), [1, -pole])[:-1] for each, pole in zip(pair, poles, strict=True))
            x, y, stretches = self.stretches.aligned(x, y, delay)
            segment = max(2, min(_SEGMENT, len(x) // 16 * 2, stretches.typical // 2 * 2))
            starts = stretches.frames(segment, segment // 2)
            spectra.append(cross_spectra(x, y, segment, starts=starts)[:, 0])
        (xx, yy, left), (_, _, explained) = spectra
        turned = left / np.sqrt(xx.real * yy.real + 1e-12) * np.exp(-1j * np.angle(explained))
        apart = (turned.imag**2 + np.minimum(turned.real, 0) ** 2) / (1 - 0.9 * np.abs(turned) ** 2)
        # By chance, three quarters of a coherency's energy lie off one half-line. Segments and bins overlap.
        return float(0.9 * len(starts) * apart.mean() - 0.75) * math.sqrt(len(apart) / 1.9)
