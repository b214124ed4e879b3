"""Random signals, responses and instruments, from which the simulated networks are put together."""

import numpy as np
from numpy.random import Generator
from scipy import signal

from bench import Array

# The last three kinds are all seasons, which are the commonest trap.
ODDITIES = 11


def spread(rng: Generator, low: float, high: float) -> float:
    """A number whose logarithm is uniform."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def unit(series: Array) -> Array:
    """The series with mean 0 and, unless it is constant, variance 1."""
    return np.asarray((series - series.mean()) / (series.std() or 1))


def delayed(series: Array, delay: float) -> Array:
    """The series so many samples later, interpolated if that is not a whole number."""
    times = np.arange(len(series))
    return np.asarray(np.interp(times - delay, times, series))


def smoothed(series: Array, time: float) -> Array:
    """A first-order lag with unit gain and this time constant, in samples."""
    pole = np.exp(-1 / time)
    return np.asarray(signal.lfilter([1 - pole], [1, -pole], series - series[0]) + series[0])


def resonant(rng: Generator, series: Array) -> Array:
    """The series through one random resonance."""
    angle = spread(rng, 0.03, 2.5)
    radius = np.exp(-angle * spread(rng, 0.02, 0.6))
    return unit(signal.lfilter([1], [1, -2 * radius * np.cos(angle), radius**2], series))


def shocks(rng: Generator, n: int) -> Array:
    """White noise of some distribution."""
    match rng.integers(10):
        case 0 | 1:
            return unit(rng.random(n))
        case 2:
            return unit(rng.standard_t(rng.uniform(2, 8), n))
        case 3:
            return unit(rng.gamma(spread(rng, 0.3, 5), size=n))
        case 4:
            return unit(rng.standard_normal(n) * np.exp(0.6 * unit(smoothed(rng.standard_normal(n), 30))))
    return rng.standard_normal(n)


def noise(rng: Generator, n: int) -> Array:
    """White or coloured noise."""
    return shocks(rng, n) if rng.random() < 0.4 else unit(smoothed(shocks(rng, n + 200), spread(rng, 0.5, 60))[200:])


def excitation(rng: Generator, n: int) -> Array:
    """An input that an experimenter might choose."""
    match rng.integers(6):
        case 0:
            return unit(rng.random(n))
        case 1 | 2:
            hold = spread(rng, 1, max(2, n / 40))
            switches = np.cumsum(rng.random(n) < 1 / hold) if rng.random() < 0.6 else np.arange(n) // round(hold)
            levels = rng.random(n + 1)
            return unit((levels if rng.random() < 0.6 else levels.round())[switches])
        case 3:
            lines = np.exp(2j * np.pi * rng.random(n // 2 + 1))
            return unit(np.fft.irfft(lines * (np.arange(len(lines)) < len(lines) * rng.uniform(0.1, 1)), n))
        case 4:
            return unit(signal.sosfilt(signal.butter(4, spread(rng, 0.03, 0.8), output="sos"), shocks(rng, n)))
    return shocks(rng, n)


def cycle(rng: Generator, n: int, period: float) -> Array:
    """A season of some shape and phase."""
    wave = np.sin(2 * np.pi * (np.arange(n) / period + rng.random()))
    return unit(np.maximum(wave, rng.uniform(-2, 0.3)))


def storms(rng: Generator, n: int, time: float) -> Array:
    """Rain: zero for much of the time, and skewed."""
    wetness = unit(smoothed(rng.standard_normal(n), time)) - rng.uniform(0, 1.5)
    return np.asarray(np.maximum(wetness, 0) ** rng.uniform(1, 2))


def source(rng: Generator, n: int) -> Array:
    """Any signal that nothing in the network drives."""
    match rng.integers(10):
        case 0 | 1:
            return excitation(rng, n)
        case 2:
            return resonant(rng, shocks(rng, n))
        case 3:
            return unit(smoothed(shocks(rng, n).cumsum(), spread(rng, 0.1, 5)))
        case 4:
            return unit(storms(rng, n, spread(rng, 0.3, 10)))
        case 5:
            period = spread(rng, 6, 100)
            waves = sum(rng.random() * cycle(rng, n, period * rng.uniform(0.5, 2)) for _ in range(rng.integers(1, 5)))
            return unit(waves + rng.choice([1e-3, 0.1, 0.5]) * noise(rng, n))
        case 6:
            return unit(smoothed(noise(rng, n), spread(rng, 1, 20)))
    return noise(rng, n)


def oddity(rng: Generator, n: int, kind: int, step: int) -> Array:
    """One of `ODDITIES` kinds of series that break the usual tests. Some repeat themselves every `step` samples."""
    base, times = noise(rng, n), np.arange(n)
    match kind:
        case 0:
            return np.asarray(base + rng.uniform(3, 12) * (times > rng.integers(n)))
        case 1:
            return np.asarray(base + 30 * (rng.random(n) < 2 / n))
        case 2:
            return np.asarray(rng.standard_t(rng.uniform(0.8, 2), n) if rng.random() < 0.5 else np.exp(1.5 * base))
        case 3:
            return np.asarray(base * np.exp(rng.uniform(1, 4) * times / n))
        case 4:
            return np.asarray(base[(times + rng.integers(step)) // step])
        case 5:
            return np.asarray(np.interp(times / step, times, base.cumsum() if rng.random() < 0.5 else base))
        case 6:
            return np.asarray(np.exp(0.5 * base).cumsum())
        case 7:
            low = 1 / step
            return np.asarray(signal.sosfiltfilt(signal.butter(3, [low, 1.6 * low], "band", output="sos"), base))
    return np.asarray(cycle(rng, n, max(step, 7)) + spread(rng, 0.03, 1) * base)


def bent(rng: Generator, series: Array) -> Array:
    """The series through some static nonlinearity."""
    shifted = unit(series) * rng.uniform(0.6, 1.5) + rng.normal(0, 0.5)
    shapes = np.tanh(shifted), np.maximum(shifted, 0), np.abs(shifted), np.minimum(shifted**2, 16), np.sin(shifted)
    return unit(shapes[rng.integers(len(shapes))])


def response(rng: Generator, series: Array, delay: float) -> Array:
    """The series through some causal filter, after a delay of up to about `delay`."""
    series = delayed(series, int(rng.integers(round(delay) + 1)) if rng.random() < 0.6 else rng.uniform(0, delay))
    match rng.integers(8):
        case 0 | 1:
            series = smoothed(series, spread(rng, 0.5, 40))
        case 2:
            series = smoothed(smoothed(series, spread(rng, 0.5, 20)), spread(rng, 0.5, 10))
        case 3:
            series = resonant(rng, series)
        case 4:
            series = signal.lfilter(rng.standard_normal(rng.integers(2, 12)), [1], series)
        case 5:
            series = series - rng.uniform(0.5, 1) * smoothed(series, spread(rng, 1, 30))
    return np.asarray(rng.choice([-1, 1]) * unit(series))


def recorded(rng: Generator, series: Array) -> Array:
    """The channels as instruments give them. Noise falls on causes and effects alike."""
    n, level, flawed = len(series), rng.choice([0, spread(rng, 1e-3, 0.1), spread(rng, 0.05, 0.6)]), rng.random() < 0.4
    channels = []
    for channel in series.T:
        channel = unit(channel) + level * spread(rng, 0.3, 2) * rng.standard_normal(n)
        match rng.integers(12) if flawed else None:
            case 0 | 1:
                step = spread(rng, 0.02, 0.6)
                channel = np.round(channel / step) * step
            case 2:
                channel = channel + rng.normal(0, 8, n) * (rng.random(n) < 0.003)
            case 3:
                channel = channel + spread(rng, 0.3, 3) * unit(rng.standard_normal(n).cumsum())
            case 4:
                channel = np.exp(0.6 * np.clip(channel, -5, 5))
            case 5:
                channel = signal.lfilter(np.ones(rng.integers(2, 9)), [1], channel)
        channels.append(channel * rng.choice([-1, 1]))
    return np.column_stack(channels)
