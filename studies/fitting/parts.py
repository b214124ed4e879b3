"""Random inputs, responses and instruments, far more varied than the leaderboards' generators."""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy import signal

from bench import Array

Series = tuple[Array, Array]
# A cause, and a function that draws a system and gives its response to a series.
Field = tuple[Array, Callable[[Array], Array]]
# The cycles, in samples, of hourly, daily, monthly and finer records.
PERIODS = [[24], [24, 168], [24, 8760], [48, 336], [365], [365], [12], [144], [288], [96, 672]]


def between(rng: Generator, low: float, high: float) -> float:
    """A draw whose logarithm is uniform."""
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def chance(rng: Generator, probability: float) -> bool:
    """True, this often."""
    return rng.random() < probability


def unit(series: Array) -> Array:
    """The series over its standard deviation."""
    return series / (float(series.std()) or 1.0)


def filtered(numerator: object, denominator: object, series: Array) -> Array:
    """The response from rest."""
    top, bottom = np.atleast_1d(np.asarray(numerator, float)), np.atleast_1d(np.asarray(denominator, float))
    if len(bottom) == 1:
        convolve = np.convolve if len(top) < 200 else signal.oaconvolve
        return np.asarray(convolve(series, top)[: len(series)] / bottom[0], float)
    return np.asarray(signal.lfilter(top, bottom, series))


def lagging(series: Array, time_constant: float) -> Array:
    """A first-order lag."""
    pole = math.exp(-1 / time_constant)
    return filtered(1 - pole, [1, -pole], series)


def delayed(series: Array, samples: float) -> Array:
    """A delay, with linear interpolation between samples."""
    whole, part = divmod(samples, 1)
    return filtered([1 - part, part], 1, np.r_[np.zeros(int(whole)), series][: len(series)])


def roots(rng: Generator, order: int | np.integer, low: float, high: float) -> Array:
    """A real polynomial with roots of random angle, at radii from `low` to `high`."""
    pairs = rng.uniform(low, high, order // 2) * np.exp(1j * rng.uniform(0, np.pi, order // 2))
    single = rng.uniform(low, high, order % 2) * rng.choice([-1, 1, 1])
    return np.atleast_1d(np.poly(np.r_[pairs, pairs.conj(), single]).real)


def shocks(rng: Generator, n: int) -> Array:
    """White noise: Gaussian, heavy-tailed, skewed, flat, or of changing variance."""
    match rng.choice(5, p=[0.55, 0.15, 0.1, 0.08, 0.12]):
        case 0:
            return rng.standard_normal(n)
        case 1:
            return unit(rng.standard_t(rng.uniform(2.5, 8), n))
        case 2:
            skewed = rng.gamma(between(rng, 0.3, 4), size=n)
            return unit(skewed - skewed.mean())
        case 3:
            return unit(rng.uniform(-1, 1, n))
    return unit(rng.standard_normal(n) * np.exp(rng.uniform(0.3, 1) * slow(rng, n, between(rng, 5, 200))))


def slow(rng: Generator, n: int, time_constant: float) -> Array:
    """A Gaussian relaxation."""
    return unit(lagging(rng.standard_normal(n), time_constant))


def noise(rng: Generator, n: int) -> Array:
    """Noise of any colour."""
    white = shocks(rng, n)
    match rng.choice(5, p=[0.15, 0.3, 0.3, 0.15, 0.1]):
        case 0:
            return white
        case 1:
            return unit(lagging(white, between(rng, 0.5, 50)))
        case 2:
            return unit(
                filtered(roots(rng, rng.integers(4), 0.1, 0.95), roots(rng, rng.integers(1, 5), 0.2, 0.97), white)
            )
        case 3:
            spectrum = np.fft.rfft(white) * np.arange(1, n // 2 + 2) ** -rng.uniform(0.25, 1.1)
            return unit(np.fft.irfft(spectrum, n))
    return unit(lagging(lagging(white, between(rng, 1, 100)), between(rng, 0.5, 10)))


def excitation(rng: Generator, n: int) -> Array:
    """What an engineer feeds a plant: noise, switches, steps, band-limited noise, sines, a sweep, pulses."""
    times = np.arange(n)
    match rng.choice(7, p=[0.28, 0.17, 0.15, 0.17, 0.11, 0.06, 0.06]):
        case 0:
            return noise(rng, n)
        case 1:
            return rng.choice([-1.0, 1.0], n)[times // int(between(rng, 1, max(2, min(30, n / 20))))]
        case 2:
            return rng.standard_normal(n + 1)[np.cumsum(rng.random(n) < 1 / between(rng, 2, max(3, n / 8)))]
        case 3:
            sections = signal.butter(int(rng.integers(2, 9)), between(rng, 0.02, 0.7), output="sos")
            return unit(signal.sosfilt(sections, rng.standard_normal(n)))
        case 4:
            period = int(between(rng, 100, max(101, n)))
            lines = np.exp(2j * np.pi * rng.random(max(6, int(period * between(rng, 0.01, 0.4)))))
            return unit(np.fft.irfft(np.r_[0, lines], period)[times % period])
        case 5:
            low, high = np.sort([between(rng, 0.005, 0.3), between(rng, 0.005, 0.3)])
            taper = np.hanning(n) ** rng.integers(3)
            return unit(np.sin(2 * np.pi * np.cumsum(np.linspace(low, 1.5 * high, n))) * taper)
    return unit(rng.exponential(size=n) * (rng.random(n) < between(rng, 0.01, 0.3)))


def bent(rng: Generator, series: Array) -> Array:
    """A static nonlinearity, mostly a mild one."""
    value, strength = unit(series - series.mean()), between(rng, 0.1, 1.5)
    match rng.choice(5, p=[0.3, 0.25, 0.2, 0.15, 0.1]):
        case 0:
            return np.tanh(2 * strength * value + rng.normal(0, 0.5))
        case 1:
            return np.exp(np.clip(strength * value, -5, 5))
        case 2:
            return value + strength * value**3
        case 3:
            return np.maximum(value, rng.uniform(-1.5, 0.5))
    return np.abs(value - rng.normal(0, 0.7)) ** rng.uniform(1, 2)


def season(rng: Generator, n: int, period: float) -> Array:
    """A cycle with some harmonics."""
    angle = 2 * np.pi * (np.arange(n) / period + rng.random())
    cycle = np.sin(angle) + rng.uniform(0, 0.4) * np.sin(2 * angle + rng.uniform(0, 7))
    return unit(np.maximum(cycle, 0) if chance(rng, 0.25) else cycle)


def averaged(series: Array, factor: int) -> Array:
    """Means over blocks."""
    return np.asarray(series[: len(series) // factor * factor].reshape(-1, factor).mean(axis=1))


def disturbed(rng: Generator, response: Array, most: float = 2.0) -> Array:
    """A response, and what the system's other inputs add to it."""
    return unit(response) + chance(rng, 0.7) * between(rng, 0.02, most) * noise(rng, len(response))


def process(rng: Generator, series: Array) -> Array:
    """Dead time and lags, sometimes with an inverse response or an integrator."""
    slowest = between(rng, 0.3, 80)
    response = lagging(delayed(series, chance(rng, 0.7) * between(rng, 0.3, 12)), slowest)
    for _ in range(rng.integers(3)):
        response = lagging(response, slowest * between(rng, 0.05, 1))
    if chance(rng, 0.15):
        response = response - rng.uniform(0.3, 2) * lagging(series, slowest * rng.uniform(0.1, 4))
    return np.cumsum(response) if chance(rng, 0.05) else response


def anomalies(rng: Generator, n: int, periods: list[int]) -> Array:
    """The weather's departures from its cycles."""
    memory = between(rng, 0.5, 6) * (1 if periods[0] in (12, 365) else periods[0] / 4)
    return unit(lagging(lagging(shocks(rng, n), memory), between(rng, 0.1, memory / 2 + 0.2)))


def cycles(rng: Generator, n: int, periods: list[int]) -> Array:
    """A daily, weekly or yearly round."""
    return sum((between(rng, 0.3, 3) * season(rng, n, period) for period in periods), np.zeros(n))


def beats(rng: Generator, n: int) -> tuple[Array, float]:
    """Nearly regular impulses, as of a heart or a piston, and their mean spacing."""
    spacing = between(rng, 8, max(9, min(250, n / 12)))
    rate = np.exp(between(rng, 0.02, 0.3) * slow(rng, n, spacing * between(rng, 0.5, 10))) / spacing
    sizes = 1 + between(rng, 0.02, 0.3) * slow(rng, n, spacing * 2)
    return np.diff(np.floor(np.cumsum(rate)), prepend=0) * sizes, spacing


def ringing(rng: Generator, series: Array, period: float) -> Array:
    """A damped oscillation's response."""
    angle = min(2 * np.pi / period, 2.5)
    radius = math.exp(-angle * between(rng, 0.1, 1))
    return unit(filtered([1, -rng.uniform(0, 1)], [1, -2 * radius * math.cos(angle), radius**2], series))


def measured(rng: Generator, series: Array, noisy: float) -> Array:
    """A series behind an imperfect sensor, which adds noise with the probability `noisy`."""
    n, spread = len(series), float(series.std()) or 1.0
    if chance(rng, 0.1):
        # No sensor is quite linear.
        series = series + spread * rng.normal(0, 0.05) * np.minimum(((series - series.mean()) / spread) ** 2, 9)
    if chance(rng, noisy):
        series = series + spread * between(rng, 0.002, 0.7) * (shocks(rng, n) if chance(rng, 0.65) else noise(rng, n))
    if chance(rng, 0.03):
        series = series + spread * 6 * rng.standard_normal(n) * (rng.random(n) < 0.003)
    if chance(rng, 0.03):
        series = np.minimum(series, np.quantile(series, rng.uniform(0.7, 0.98)))
    if chance(rng, 0.12):
        step = spread * between(rng, 0.01, 0.7)
        series = np.round(series / step) * step
    if chance(rng, 0.03):
        series = lagging(series, between(rng, 0.3, 5))
    if chance(rng, 0.08):
        drift = np.linspace(0, 1, n) if chance(rng, 0.5) else unit(np.cumsum(rng.standard_normal(n)))
        series = series + spread * between(rng, 0.3, 10) * rng.standard_normal() * drift
    return series
