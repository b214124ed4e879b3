"""The Granger and SIC columns that the stability paper gives beside each of its experiments."""

from collections.abc import Sequence

import numpy as np
from scipy import special

import bench

from .claims import Claim, columns, spread, value


def granger_claims(pairs: Sequence[bench.Pair], printed: tuple[float, float], tolerance: float = 0.02) -> list[Claim]:
    """The lag-1 p-values, in the true direction and in the other."""
    n, claims = len(pairs[0].cause), []
    for direction, number, statistics in zip(("true", "other"), printed, columns(pairs, "granger", lag=1), strict=True):
        # The paper's robot arm comes out exactly with n − 3 degrees of freedom. The regression has n − 4.
        p_values = special.fdtrc(1, n - 3, statistics * (n - 3) / (n - 4))
        claim = f"Granger's p at lag 1, {direction} direction"
        if number:
            claims.append(value(claim, number, p_values, tolerance))
        else:
            claims.append(Claim(claim, "0", spread(p_values), bool(np.median(p_values) < 5e-5)))
    return claims


def sic_claims(pairs: Sequence[bench.Pair], printed: tuple[float, float]) -> list[Claim]:
    """The spectral dependency ratios. The paper does not say how it estimated the spectra."""
    sides = zip(("true", "other"), printed, columns(pairs, "sic"), strict=True)
    return [value(f"SIC's ratio, {side} direction", number, ratios) for side, number, ratios in sides]
