"""The Granger and SIC columns that the stability paper gives beside each of its experiments."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import special

import bench

from .claims import Claim, columns, spread, value


def granger_claims(pairs: Sequence[bench.Pair], printed: tuple[float, float]) -> list[Claim]:
    """The lag-1 p-values, in the true direction and in the other.

    The regression has n − 4 degrees of freedom, but the paper's robot arm comes out exactly with n − 3.
    The claim is judged with n − 3, and each row gives both.
    """
    n, claims = len(pairs[0].cause), []
    for direction, number, statistics in zip(("true", "other"), printed, columns(pairs, "granger", lag=1), strict=True):
        papers, usual = (special.fdtrc(1, freedom, statistics * freedom / (n - 4)) for freedom in (n - 3, n - 4))
        claim = f"Granger's p at lag 1, {direction} direction, with n − 3 degrees of freedom"
        judged = value(claim, number, papers) if number else Claim(claim, "0", "", bool(np.median(papers) < 5e-5))
        claims.append(replace(judged, ours=f"{spread(papers)}; with the usual n − 4, {spread(np.median(usual))}"))
    return claims


def sic_claims(pairs: Sequence[bench.Pair], printed: tuple[float, float]) -> list[Claim]:
    """The spectral dependency ratios. The paper does not say how it estimated the spectra."""
    sides = zip(("true", "other"), printed, columns(pairs, "sic"), strict=True)
    return [value(f"SIC's ratio, {side} direction", number, ratios) for side, number, ratios in sides]
