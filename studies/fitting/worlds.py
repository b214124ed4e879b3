"""Families of simulated systems, each a rough likeness of a field in which people ask what drives what."""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy import signal

from bench import Array

from .parts import (
    averaged,
    bent,
    between,
    chance,
    delayed,
    excitation,
    filtered,
    lagging,
    noise,
    roots,
    season,
    shocks,
    slow,
    unit,
)

Series = tuple[Array, Array]


def _disturbed(rng: Generator, response: Array, most: float = 2.0) -> Array:
    """A response, and what the system's other inputs add to it."""
    return unit(response) + chance(rng, 0.7) * between(rng, 0.02, most) * noise(rng, len(response))


def _process(rng: Generator, series: Array) -> Array:
    """Dead time and lags, sometimes with an inverse response or an integrator."""
    slowest = between(rng, 0.3, 80)
    response = lagging(delayed(series, chance(rng, 0.7) * between(rng, 0.3, 12)), slowest)
    for _ in range(rng.integers(3)):
        response = lagging(response, slowest * between(rng, 0.05, 1))
    if chance(rng, 0.15):
        response = response - rng.uniform(0.3, 2) * lagging(series, slowest * rng.uniform(0.1, 4))
    return np.cumsum(response) if chance(rng, 0.05) else response


def plants(rng: Generator, n: int) -> Series:
    """Heaters, tanks and dryers, with several inputs of which one is recorded."""
    cause = excitation(rng, n)
    effect = unit(_process(rng, bent(rng, cause) if chance(rng, 0.15) else cause))
    for _ in range(rng.choice(3, p=[0.5, 0.25, 0.25])):
        effect = effect + between(rng, 0.2, 3) * unit(_process(rng, excitation(rng, n)))
    return cause, _disturbed(rng, bent(rng, effect) if chance(rng, 0.2) else effect, 0.5)


def circuits(rng: Generator, n: int) -> Series:
    """Filters and vibrating structures: resonances, high and low passes, accelerations."""
    cause, effect = excitation(rng, n), np.zeros(n)
    if chance(rng, 0.4):
        edge, order = between(rng, 0.02, 0.6), int(rng.integers(1, 5))
        sections = signal.butter(order, edge, "lowpass" if chance(rng, 0.6) else "highpass", output="sos")
        effect = np.asarray(signal.sosfilt(sections, cause))
    else:
        zeros = [[0, 1], [0, 1, -1], [1, -2, 1], [0.2, 1, 0.2]][rng.integers(4)]
        for _ in range(rng.integers(1, 6)):
            angle = between(rng, 0.05, 2.5)
            radius = np.exp(-angle * between(rng, 0.005, 0.5))
            effect += rng.standard_normal() * unit(filtered(zeros, [1, -2 * radius * np.cos(angle), radius**2], cause))
    effect = delayed(effect, chance(rng, 0.4) * between(rng, 0.1, 4))
    return cause, _disturbed(rng, bent(rng, effect) if chance(rng, 0.15) else effect, 0.3)


def rivers(rng: Generator, n: int) -> Series:
    """Rain to discharge, or an upstream gauge to a downstream one that the same rain also feeds."""
    fine = 4
    size = n * fine
    cycle = season(rng, size, fine * rng.choice([12, 52, 365, 365]))
    weather = slow(rng, size, between(rng, 1, 10)) + rng.uniform(0, 0.4) * cycle
    threshold, power, local = rng.uniform(0, 1.3), rng.uniform(1, 2), rng.uniform(0.2, 1)

    def rain() -> Array:
        return np.maximum(weather + local * slow(rng, size, 3) - threshold, 0) ** power

    def runoff(water: Array) -> Array:
        water = unit(water * (0.2 + unit(lagging(water, between(rng, 20, 200)))) ** rng.uniform(0, 1.5))
        quick = lagging(lagging(water, between(rng, 1, 20)), between(rng, 0.5, 6))
        return unit(quick + between(rng, 0.3, 3) * lagging(water, between(rng, 30, 400)))

    cause = rain()
    if chance(rng, 0.45):
        effect = runoff(cause + rng.uniform(0, 1.5) * rain()) + rng.uniform(0, 0.5) * cycle
    else:
        cause = runoff(cause)
        routed = lagging(delayed(cause, between(rng, 0.2, 6)), between(rng, 0.2, 4))
        effect = routed + between(rng, 0.05, 3) * runoff(rain())
    return averaged(cause, fine), averaged(effect * (1 + between(rng, 0.002, 0.1) * slow(rng, size, 4)), fine)


def rooms(rng: Generator, n: int) -> Series:
    """A loudspeaker or a transmitter, a long delay, and echoes."""
    cause = noise(rng, n) * np.exp(chance(rng, 0.6) * rng.uniform(0.5, 1.5) * slow(rng, n, between(rng, 30, 1000)))
    length = int(between(rng, 2, max(3, min(n / 6, 1500))))
    echoes = (
        rng.standard_normal(length)
        * np.exp(-5 * np.arange(length) / length)
        * (rng.random(length) < between(rng, 0.05, 1))
    )
    echoes[0] += between(rng, 0.3, 5)
    effect = delayed(filtered(echoes, roots(rng, 2, 0.1, 0.8), cause), between(rng, 1, max(2, min(n / 10, 900))))
    return cause, _disturbed(rng, bent(rng, effect) if chance(rng, 0.1) else effect, 3)


def weather(rng: Generator, n: int) -> Series:
    """Cycles and anomalies that drive buildings, soils, ecosystems and demand, which have cycles of their own."""
    periods = [[24], [24, 168], [24, 8760], [365], [365], [12], [288], [96, 672]][rng.integers(8)]
    anomaly = unit(lagging(shocks(rng, n), between(rng, 0.5, 4) * (1 if periods[0] in (12, 365) else periods[0] / 4)))
    cause = anomaly + sum(between(rng, 0.3, 3) * season(rng, n, period) for period in periods)
    driver = bent(rng, cause) if chance(rng, 0.4) else cause
    direct = rng.uniform(0, 1) if chance(rng, 0.6) else 0
    effect = direct * unit(driver) + (1 - direct) * unit(
        lagging(delayed(driver, rng.uniform(0, 1)), between(rng, 0.2, periods[0]))
    )
    effect = unit(effect) + sum(
        chance(rng, 0.6) * between(rng, 0.1, 1.5) * season(rng, n, period) for period in periods
    )
    return cause, effect + between(rng, 0.05, 1) * unit(lagging(shocks(rng, n), between(rng, 0.2, 2 * periods[0])))


def markets(rng: Generator, n: int) -> Series:
    """Vector autoregressions, in levels or in changes, with correlated shocks and at times a weaker link back."""
    first, second, order = shocks(rng, n), shocks(rng, n), int(rng.integers(1, 5))
    second = second + chance(rng, 0.4) * rng.normal(0, 0.8) * first
    own = [roots(rng, rng.integers(1, 3), 0.05, 0.95) for _ in range(2)]
    ahead = np.r_[np.zeros(int(between(rng, 1, 6))), rng.standard_normal(order)] * between(rng, 0.15, 1.5)
    back = np.r_[0, rng.standard_normal(order)]
    # Small enough for the loop to be stable, and for the link ahead to stay the stronger one.
    gains = [
        np.abs(np.fft.rfft(top, 128) / np.fft.rfft(bottom, 128)).max()
        for top, bottom in zip((ahead, back), own[::-1], strict=True)
    ]
    back *= chance(rng, 0.3) * rng.uniform(0, 0.5) * min(gains[0], 1 / gains[0]) / gains[1]
    loop = np.polynomial.polynomial.polysub(np.convolve(own[0], own[1]), np.convolve(ahead, back))
    cause = filtered(own[1], loop, first) + filtered(back, loop, second)
    effect = filtered(ahead, loop, first) + filtered(own[0], loop, second)
    if chance(rng, 0.2):
        return np.cumsum(cause), np.cumsum(effect)
    if chance(rng, 0.1):
        return np.cumsum(cause), lagging(delayed(np.cumsum(cause), rng.uniform(0, 3)), between(rng, 0.5, 10)) + effect
    return cause, effect


def filters(rng: Generator, n: int) -> Series:
    """Digital filters of every kind, a few of them applied offline, so that they look ahead."""
    cause, order = noise(rng, n) if chance(rng, 0.8) else excitation(rng, n), int(rng.integers(1, 9))
    taps = rng.standard_normal(int(between(rng, 2, max(3, min(n / 4, 300)))))
    match rng.choice(6, p=[0.35, 0.2, 0.15, 0.1, 0.1, 0.1]):
        case 0:
            effect = filtered(taps * np.exp(-chance(rng, 0.4) * 4 * np.linspace(0, 1, len(taps))), 1, cause)
        case 1:
            effect = filtered(roots(rng, order, 0.3, 2), roots(rng, order, 0.2, 0.97), cause)
        case 2:
            effect = filtered(roots(rng, rng.integers(order + 1), 0.1, 0.97), roots(rng, order, 0.2, 0.97), cause)
        case 3:
            poles = roots(rng, rng.integers(1, 4), 0.3, 0.99)
            effect = filtered(poles[::-1], poles, cause)
        case 4:
            effect = delayed(cause, int(between(rng, 1, max(2, n / 10))))
        case _:
            half = taps[:30] if chance(rng, 0.5) else np.hanning(2 * len(taps[:30]) + 1)[len(taps[:30]) : -1]
            effect = filtered(np.r_[half[:0:-1], half], 1, np.r_[cause, np.zeros(len(half) - 1)])[len(half) - 1 :]
    if chance(rng, 0.12):
        effect = bent(rng, effect)
    return cause, effect if chance(rng, 0.6) else _disturbed(rng, effect)


def servos(rng: Generator, n: int) -> Series:
    """A set point and the controlled output that tracks it closely."""
    cause = lagging(excitation(rng, n), between(rng, 0.2, 100))
    angle, damping = between(rng, 0.02, 1.2), rng.uniform(0.3, 0.99)
    poles = np.poly(np.exp(angle * (-damping + np.array([1j, -1j]) * np.sqrt(1 - damping**2)))).real
    effect = filtered([0, poles.sum()], poles, cause)
    return cause, effect + cause.std() * between(rng, 1e-4, 0.2) * noise(rng, n)


def bodies(rng: Generator, n: int) -> Series:
    """Stimuli, spikes, counts and slow physiological responses."""
    drive = excitation(rng, n) if chance(rng, 0.5) else noise(rng, n)

    def counts(series: Array) -> Array:
        rate = np.exp(np.clip(rng.uniform(0.5, 1.5) * unit(series - series.mean()), -4, 4))
        return np.asarray(rng.poisson(rate / rate.mean() * between(rng, 0.03, 30)), float)

    cause = counts(drive) if chance(rng, 0.3) else drive
    scale = between(rng, 0.2, 6)
    response = lagging(lagging(delayed(cause, rng.uniform(0, 2) * scale), scale), scale)
    response = response - chance(rng, 0.5) * rng.uniform(0.2, 1) * lagging(response, 4 * scale)
    effect = counts(response) if chance(rng, 0.4) else _disturbed(rng, response, 3)
    if chance(rng, 0.2):
        # Both are seen through the same slow indicator.
        decay = between(rng, 2, 50)
        return lagging(cause, decay), lagging(effect, decay)
    return cause, effect


def instants(rng: Generator, n: int) -> Series:
    """Responses that are all but over within a sample: loads, gauges, and anything logged too slowly."""
    fine = int(rng.choice([4, 16]))
    cause = unit(lagging(shocks(rng, n * fine), fine * between(rng, 0.3, 20)))
    if chance(rng, 0.4):
        cause = unit(
            lagging(
                rng.exponential(size=n * fine) * (rng.random(n * fine) < between(rng, 0.01, 1) / fine),
                fine * between(rng, 0.3, 10),
            )
        )
    effect = lagging(cause, fine * between(rng, 0.01, 0.6))
    effect = bent(rng, effect) if chance(rng, 0.3) else effect
    cause, effect = (
        (averaged(cause, fine), averaged(effect, fine)) if chance(rng, 0.5) else (cause[::fine], effect[::fine])
    )
    return cause, unit(effect) + between(rng, 0.03, 1.5) * noise(rng, n)


def triggers(rng: Generator, n: int) -> Series:
    """Effects that are events: a neuron's spikes, a relay, an alarm, an overflow."""
    cause = excitation(rng, n) if chance(rng, 0.4) else noise(rng, n)
    cause = bent(rng, cause) if chance(rng, 0.3) else cause
    drive = unit(
        lagging(delayed(cause - cause.mean(), between(rng, 0.3, max(1, min(150, n / 20)))), between(rng, 0.2, 20))
    )
    drive = drive + between(rng, 0.05, 1.5) * noise(rng, n)
    share = max(between(rng, 0.003, 0.4), 8 / n)
    over = drive - np.quantile(drive, 1 - share)
    match rng.integers(5):
        case 0:
            effect = np.diff(np.floor(np.cumsum(np.maximum(drive, 0)) * share), prepend=0)
        case 1:
            effect = np.maximum(np.diff(np.sign(over), prepend=-1), 0)
        case 2:
            effect = np.sign(over)
        case 3:
            effect = np.maximum(over, 0) * rng.gamma(between(rng, 0.5, 10), size=n)
        case _:
            rate = np.exp(np.clip(drive, -4, 4))
            effect = (rng.random(n) < share * rate / rate.mean()).astype(float)
    return cause, lagging(effect, between(rng, 0.5, 30)) if chance(rng, 0.25) else effect


def maps(rng: Generator, n: int) -> Series:
    """Nonlinear dynamics: chaotic maps, coupled oscillators, and autoregressions with bent or multiplied links."""
    kind, strength, lag = rng.integers(3), between(rng, 0.03, 0.5), int(between(rng, 1, 6))
    if kind == 0:
        rates, rows = rng.uniform(3.7, 3.95, 2).tolist(), rng.uniform(0.2, 0.8, (lag, 2)).tolist()
        for _ in range(n):
            (first, second), earlier = rows[-1], rows[-lag][0]
            second += strength * (earlier - second)
            rows.append([rates[0] * first * (1 - first), rates[1] * second * (1 - second)])
        cause, effect = np.array(rows[lag:]).T
        return cause, effect
    if kind == 1:
        speed = between(rng, 0.05, 1)
        kicks = speed * (
            np.array([[1], [rng.uniform(0.7, 1.3)]]) + between(rng, 0.05, 0.6) * rng.standard_normal((2, n))
        )
        phases, follower = np.cumsum(kicks[0]), [0.0]
        for leader, kick in zip(phases.tolist(), kicks[1].tolist(), strict=True):
            follower.append(follower[-1] + kick + 2 * strength * speed * math.sin(leader - follower[-1]))
        return np.sin(phases), np.sin(follower[:-1])
    cause = noise(rng, n)
    driver = np.sin(rng.uniform(0.5, 2) * cause) if chance(rng, 0.2) else bent(rng, cause)
    if chance(rng, 0.25):
        driver = cause * (delayed(cause, 1) if chance(rng, 0.5) else shocks(rng, n))
    return cause, filtered(1, roots(rng, 2, 0.05, 0.9), 4 * strength * unit(delayed(driver, lag)) + shocks(rng, n))


def transports(rng: Generator, n: int) -> Series:
    """Two gauges on one path: a pipe, a cable, a conveyor or the wind carries the cause along, all but unchanged."""
    cause = noise(rng, n) if chance(rng, 0.75) else excitation(rng, n)
    travel = between(rng, 1, max(2, min(n / 10, 300)))
    effect = delayed(cause, int(travel) if chance(rng, 0.6) else travel)
    if chance(rng, 0.25):
        effect = lagging(effect, between(rng, 0.1, 2))
    effect = unit(effect) + between(rng, 0.02, 2) * (shocks(rng, n) if chance(rng, 0.6) else noise(rng, n))
    if chance(rng, 0.3):
        # Outdoors, each gauge has a daily or a yearly cycle too.
        period, size = rng.choice([24, 96, 365, 365]), between(rng, 0.3, 5)
        return unit(cause) + size * season(rng, n, period), effect + size * season(rng, n, period)
    return cause, effect


FAMILIES: list[Callable[[Generator, int], Series]] = [
    plants,
    circuits,
    rivers,
    rooms,
    weather,
    markets,
    filters,
    servos,
    bodies,
    instants,
    triggers,
    maps,
    transports,
]
