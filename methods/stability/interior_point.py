"""A primal-dual interior-point method for the noisy program, at O(N³) an iteration.

    minimise t   subject to   tI ∓ H(g) ⪰ 0,   |y − U g| ≤ η

H(g)[i, j] = g[N − 1 − i − j], or 0 below the antidiagonal, is T(g) with its rows reversed: symmetric,
and of the same norm. The search direction is HKM's, with Mehrotra's corrector. The multipliers stay
feasible throughout, so their value is always a lower bound on t.
"""

import math

import numpy as np
import scipy

from bench import Array

from .windows import toeplitz

# The relative gap at which t is taken as found, and the one that will do if rounding stops progress.
TOLERANCE, LAST_RESORT = 2e-5, 1e-3
# Below this the box is too thin to have an inside in floating point, and the noiseless γ applies.
SMALLEST_BOUND = 1e-8
MAX_ITERATIONS = 80

_SIGNS = np.array([1.0, -1.0])[:, None]
# Step lengths to try, longest first. Trying a Cholesky factorisation costs far less than finding the
# exact distance to the cone's boundary from an eigenvalue.
_STEPS = [
    1.1,
    1.0,
    0.97,
    0.93,
    0.87,
    0.8,
    0.72,
    0.63,
    0.53,
    0.43,
    0.33,
    0.24,
    0.16,
    0.1,
    *(0.05 * 0.3 ** np.arange(12)),
]


def squared_gain(cause: Array, effect: Array, bound: float, ceiling: float) -> float:
    """γ = t², or `ceiling` once γ is proved to be at least that. Both series have a root mean square of 1."""
    convolution = toeplitz(cause)
    taps, proven = _ridge_start(convolution, effect, bound, math.sqrt(ceiling))
    if proven**2 >= ceiling:
        return ceiling
    # The unknown is g reversed, so that H[i, j] is its element i + j.
    search = _Search(convolution[:, ::-1], effect, bound, taps[::-1])
    best, gap = math.nan, math.inf
    for _ in range(MAX_ITERATIONS):
        lower, upper, error = search.bounds()
        if lower > 0 and lower**2 >= ceiling:
            return ceiling
        if error < gap:
            best, gap = (lower + upper) / 2, error
        if gap < TOLERANCE or not search.advance():
            break
    if gap > LAST_RESORT:
        raise ArithmeticError(f"the interior-point method stalled with a relative gap of {gap:.1e}")
    return min(best**2, ceiling)


def _ridge_start(convolution: Array, effect: Array, bound: float, enough: float) -> tuple[Array, float]:
    """Small taps that nearly fit, and a lower bound on t that often settles the unstable direction at once.

    For any λ, t ≥ ‖g‖ ≥ (λ'y − η‖λ‖₁) / ‖U'λ‖. Reweighted ridge regressions climb towards the best λ.
    """
    n, gram = len(effect), convolution @ convolution.T
    ridge, proven, taps = np.full(n, n * bound**2), 0.0, np.zeros(n)
    for step in range(9):
        _, dual, failed = scipy.linalg.lapack.dposv(gram + np.diag(ridge + 1e-13 * n), effect, lower=True)
        if failed:
            break
        fitted = dual @ convolution
        taps = taps if step else fitted
        size = np.abs(dual)
        proven = max(proven, (dual @ effect - bound * size.sum()) / (math.sqrt(fitted @ fitted) + 1e-15 * size.sum()))
        if proven >= enough or (step > 1 and proven < 3 and (ridge * size).max() < 2 * bound):
            break
        # The first weights suit a gain near 1, and the next ones a gain at the ceiling.
        ridge = bound / (size + 1e-3 * size.mean()) * min(1.0, math.sqrt(fitted @ fitted) / enough) ** 2
    return taps, proven


class _Search:
    """The iterate. Arrays with a leading axis of 2 hold the two cones, or the two sides of the box."""

    def __init__(self, convolution: Array, effect: Array, bound: float, taps: Array) -> None:
        n = self.n = len(effect)
        self.convolution, self.effect, self.bound = np.ascontiguousarray(convolution), effect, bound
        self.antidiagonal = np.add.outer(np.arange(n), np.arange(n)).ravel()
        self.size = scipy.fft.next_fast_len(2 * n - 1, real=True)
        self.taps, self.gain = taps.copy(), 1.3 * float(np.abs(scipy.fft.rfft(taps, 4 * n)).max()) + 0.1
        self.slack = np.maximum(self._room(), 0.5 * bound)
        self.cones = self._cones(self.taps, self.gain)
        self.multipliers = self._cones(np.zeros(n), 0.5 / n)
        self.prices = np.full((2, n), self.gain * 0.5 / n / bound)
        self.guesses = [4, 4, 4, 4]

    def bounds(self) -> tuple[float, float, float]:
        """The multipliers' value, the current t, and the relative error that is left."""
        net = self.prices[1] - self.prices[0]
        lower = float(net @ self.effect - self.bound * np.abs(net).sum())
        excess = float(np.vdot(self.prices, np.abs(self._room() - self.slack)))
        return lower, self.gain, (abs(self.gain - lower) + excess) / max(self.gain, 1e-4)

    def advance(self) -> bool:
        """Take one predictor-corrector step. False means that rounding allows no more."""
        n, lapack = self.n, scipy.linalg.lapack
        inverses = np.empty_like(self.cones)
        for inverse, cone in zip(inverses, self.cones, strict=True):
            factor, failed = lapack.dpotrf(cone.T, lower=True)
            if failed:
                return False
            root = lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
            np.matmul(root.T, root, out=inverse)
        ratios = self.prices / self.slack
        if (newton := self._newton_factor(inverses, ratios)) is None:
            return False
        shortfall = self._room() - self.slack

        def direction(centre: Array | None, box_centre: Array | float) -> tuple[Array, Array, Array, Array, Array]:
            """The step towards multipliers of `centre` and prices of `box_centre`, less the linear response."""
            box = box_centre - ratios * shortfall
            right = np.empty(n + 1)
            right[:n], right[n] = (box[1] - box[0]) @ self.convolution, -1.0
            if centre is not None:
                right[:n] -= self._antidiagonal_sums(centre[0] - centre[1])
                right[n] += np.einsum("kii->", centre)
            step = lapack.dpotrs(newton, right, lower=True)[0]
            cones = self._cones(step[:n], step[n])
            slack = shortfall - _SIGNS * (self.convolution @ step[:n])
            target = -(self.multipliers @ cones @ inverses)
            if centre is not None:
                target += centre
            multipliers = 0.5 * (target + target.transpose(0, 2, 1)) - self.multipliers
            return step, cones, slack, multipliers, box_centre - ratios * slack - self.prices

        _, cones, slack, multipliers, prices = direction(None, 0.0)
        primal = min(1.0, self._reach(0, self.cones, cones, self.slack, slack))
        dual = min(1.0, self._reach(1, self.multipliers, multipliers, self.prices, prices))
        gap = np.vdot(self.cones, self.multipliers) + np.vdot(self.slack, self.prices)
        predicted = np.vdot(self.cones + primal * cones, self.multipliers + dual * multipliers)
        predicted += np.vdot(self.slack + primal * slack, self.prices + dual * prices)
        centring = min(1.0, max(predicted / gap, 0.0)) ** max(1.0, 3 * min(primal, dual) ** 2) * gap / (4 * n)
        centre = centring * inverses - multipliers @ cones @ inverses
        step, cones, slack, multipliers, prices = direction(centre, (centring - prices * slack) / self.slack)
        caution = 0.9 + 0.08 * min(primal, dual)
        primal = min(1.0, caution * self._reach(2, self.cones, cones, self.slack, slack))
        dual = min(1.0, caution * self._reach(3, self.multipliers, multipliers, self.prices, prices))
        self.taps += primal * step[:n]
        self.gain += primal * float(step[n])
        self.cones = self._cones(self.taps, self.gain)
        self.slack += primal * slack
        self.multipliers += dual * multipliers
        self.prices += dual * prices
        return primal + dual > 0

    def _newton_factor(self, inverses: Array, ratios: Array) -> Array | None:
        """The Newton matrix's Cholesky factor. Its Hankel part is the 2-D convolution of S⁻¹ with Z."""
        n, fft = self.n, scipy.fft
        spectra = fft.fft(fft.rfft(np.concatenate([inverses, self.multipliers]), self.size), self.size, axis=1)
        summed = spectra[0] * spectra[2] + spectra[1] * spectra[3]
        matrix = np.empty((n + 1, n + 1))
        matrix[:n, :n] = fft.irfft(fft.ifft(summed, axis=0, overwrite_x=True)[:n], self.size)[:, :n]
        matrix[:n, :n] += (self.convolution.T * (ratios[0] + ratios[1])) @ self.convolution
        products = self.multipliers @ inverses
        matrix[n, :n] = matrix[:n, n] = self._antidiagonal_sums(products[1] - products[0])
        matrix[n, n] = np.einsum("kii->", products)
        for jitter in (0, 1e-14, 1e-12, 1e-10):
            matrix.flat[:: n + 2] *= 1 + jitter
            factor, failed = scipy.linalg.lapack.dpotrf(matrix.T, lower=True, clean=False)
            if not failed:
                return np.asarray(factor)
        return None

    def _reach(self, which: int, matrices: Array, change: Array, values: Array, value_change: Array) -> float:
        """About the longest step that keeps the matrices positive definite and the values positive."""
        limit = 1 / max(float((value_change / -values).max()), 1e-9)

        def fits(index: int) -> bool:
            moved = matrices + min(_STEPS[index], limit) * change
            factorise = scipy.linalg.lapack.dpotrf
            return not any(factorise(each.T, lower=True, clean=False, overwrite_a=True)[1] for each in moved)

        index = self.guesses[which]
        while index + 1 < len(_STEPS) and _STEPS[index + 1] >= limit:
            index += 1
        if fits(index):
            while index and _STEPS[index] < limit and fits(index - 1):
                index -= 1
        else:
            index = next((later for later in range(index + 1, len(_STEPS)) if fits(later)), -1)
            if index < 0:
                return 0.0
        self.guesses[which] = index
        return float(min(_STEPS[index], limit))

    def _room(self) -> Array:
        """How far U g lies inside each side of the box."""
        return np.asarray(self.bound + _SIGNS * (self.effect - self.convolution @ self.taps))

    def _cones(self, taps: Array, gain: float) -> Array:
        """tI − H and tI + H."""
        n = self.n
        padded = np.zeros((2, 2 * n))
        padded[0, :n], padded[1, :n] = -taps, taps
        size = padded.itemsize
        cones: Array = np.ndarray((2, n, n), float, padded, strides=(2 * n * size, size, size)).copy()
        cones.reshape(2, -1)[:, :: n + 1] += gain
        return cones

    def _antidiagonal_sums(self, matrix: Array) -> Array:
        """The adjoint of H."""
        return np.asarray(np.bincount(self.antidiagonal, matrix.ravel())[: self.n], float)
