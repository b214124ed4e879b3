"""The test without noise: program 5 of the paper, in a form that survives floating point."""

from dataclasses import replace
from typing import Annotated

import numpy as np
import scipy

from bench import Array, Between, Verdict

from .windows import Rule, Scale, Windows, residual_deviation, toeplitz, verdict_of, windows_of

DEFAULT_WINDOW, LONGEST_WINDOW = 100, 2000
REGULARISATION = 1e-11
RULE = Rule(floor=1e-12, bounded=1e3, diverged=1e5, ceiling=1e12)
# A bounded inverse with a zero on the unit circle has a γ that grows as N², or fourfold as the window
# doubles. A gain that grows by more than this, while the other stays put, is diverging.
_FAST_GROWTH, _SLOW_GROWTH = 8.0, 1.5
# A series with a large offset has a well-conditioned T(v), and so maps to anything with a bounded gain.
# A true response is told from that by its first half leaving less than this share of the effect.
_UNEXPLAINED = 0.3


def squared_gain(cause: Array, effect: Array) -> float:
    """γ = max ‖Yv‖² / (‖Uv‖² + ε²‖v‖²), with U = T(cause), Y = T(effect) and ε = 1e-11 ‖cause‖₁.

    U is exponentially ill-conditioned, so with ε = 0 the rounding of the effect alone makes the true
    direction diverge. The result is a lower bound on the exact γ, equal to it where U is well conditioned.
    """
    n, lapack = len(cause), scipy.linalg.lapack
    # Reversing rows and columns transposes a Toeplitz matrix, so the upper triangles serve as well.
    ridge = np.diag(np.full(n, REGULARISATION * np.abs(cause).sum())).T
    factor = lapack.dtpqrt(n, min(n, 16), toeplitz(cause).T, ridge, overwrite_a=True, overwrite_b=True)[0]
    system = scipy.linalg.blas.dtrsm(1.0, factor, toeplitz(effect).T, side=1, overwrite_b=True)
    # All the eigenvalues, since LAPACK's subset solver fails on an all-pass system's cluster.
    return float(np.linalg.eigvalsh(system @ system.T)[-1])


def stability(
    x: Array, y: Array, window: Annotated[int, Between(2, LONGEST_WINDOW)] = DEFAULT_WINDOW, scale: Scale = "rms"
) -> Verdict:
    """The stability test without noise: the cause reaches the effect through a stable, causal system.

    forward is the least γ with Y'Y ⪯ γ U'U, and the confidence is log(backward / forward). The record
    must start at rest, and must be exact.

    window: samples used, from the start of the response.
    scale: divide each series by its window's root mean square (rms), by its amplitude at zero
        frequency (dc), or by nothing (none).
    """
    windows = windows_of(x, y, window, scale)
    if not isinstance(windows, Windows):
        return windows
    gains, rule = _gains(windows.x, windows.y), RULE
    if min(gains) < RULE.bounded and min(gains) * 10 < max(gains) <= RULE.diverged:
        half = len(windows.x) // 2
        if windows.x[:half].any() and windows.y[:half].any():
            (smaller, before), (larger, earlier) = sorted(
                zip(gains, _gains(windows.x[:half], windows.y[:half]), strict=True)
            )
            if larger > _FAST_GROWTH * earlier and smaller < _SLOW_GROWTH * before:
                rule = replace(RULE, diverged=0.0)
    doubt = ""
    if min(gains) < rule.bounded and max(gains) > rule.diverged:
        cause, effect = (windows.x, windows.y) if gains[0] < gains[1] else (windows.y, windows.x)
        if residual_deviation(cause, effect, len(cause) // 2) > _UNEXPLAINED * effect.std():
            doubt = "The bounded gain comes from an offset or a spike, not from a response that dies away."
    return verdict_of(windows, gains, rule, {}, doubt)


def _gains(x: Array, y: Array) -> tuple[float, float]:
    return squared_gain(x, y), squared_gain(y, x)
