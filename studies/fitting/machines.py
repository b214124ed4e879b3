"""Families of engineered systems. Each draws a cause, and a function that draws a new system's response to a series."""

import math

import numpy as np
from numpy.random import Generator
from scipy import signal

from bench import Array

from .parts import (
    Field,
    bent,
    between,
    chance,
    delayed,
    disturbed,
    excitation,
    filtered,
    lagging,
    noise,
    process,
    ringing,
    roots,
    season,
    shocks,
    slow,
    unit,
)


def plants(rng: Generator, n: int) -> Field:
    """Heaters, tanks and dryers, with several inputs of which one is recorded."""

    def respond(cause: Array) -> Array:
        effect = unit(process(rng, bent(rng, cause) if chance(rng, 0.15) else cause))
        for _ in range(rng.choice(3, p=[0.6, 0.25, 0.15])):
            effect = effect + between(rng, 0.2, 3) * unit(process(rng, excitation(rng, n)))
        return disturbed(rng, bent(rng, effect) if chance(rng, 0.2) else effect, 0.5)

    return excitation(rng, n), respond


def circuits(rng: Generator, n: int) -> Field:
    """Filters and vibrating structures: resonances, high and low passes, accelerations."""

    def respond(cause: Array) -> Array:
        effect = np.zeros(n)
        if chance(rng, 0.4):
            edge, order = between(rng, 0.02, 0.6), int(rng.integers(1, 5))
            sections = signal.butter(order, edge, "lowpass" if chance(rng, 0.6) else "highpass", output="sos")
            effect = np.asarray(signal.sosfilt(sections, cause))
        else:
            zeros = [[0, 1], [0, 1, -1], [1, -2, 1], [0.2, 1, 0.2]][rng.integers(4)]
            for _ in range(rng.integers(1, 6)):
                angle = between(rng, 0.05, 2.5)
                radius = np.exp(-angle * between(rng, 0.005, 0.5))
                effect += rng.standard_normal() * unit(
                    filtered(zeros, [1, -2 * radius * np.cos(angle), radius**2], cause)
                )
        effect = delayed(effect, chance(rng, 0.4) * between(rng, 0.1, 4))
        return disturbed(rng, bent(rng, effect) if chance(rng, 0.15) else effect, 0.3)

    return excitation(rng, n), respond


def rooms(rng: Generator, n: int) -> Field:
    """A loudspeaker or a transmitter, a long delay, and echoes."""

    def respond(cause: Array) -> Array:
        length = int(between(rng, 2, max(3, min(n / 6, 1500))))
        echoes = rng.standard_normal(length) * np.exp(-5 * np.arange(length) / length)
        echoes *= rng.random(length) < between(rng, 0.05, 1)
        echoes[0] += between(rng, 0.3, 5)
        effect = delayed(filtered(echoes, roots(rng, 2, 0.1, 0.8), cause), between(rng, 1, max(2, min(n / 10, 900))))
        return disturbed(rng, bent(rng, effect) if chance(rng, 0.1) else effect, 3)

    loudness = chance(rng, 0.6) * rng.uniform(0.5, 1.5) * slow(rng, n, between(rng, 30, 1000))
    return noise(rng, n) * np.exp(loudness), respond


def taps(rng: Generator, n: int) -> Field:
    """Moving sums with arbitrary weights, a few of them applied offline, so that they look ahead."""

    def respond(cause: Array) -> Array:
        weights = rng.standard_normal(int(between(rng, 3, max(4, min(n / 4, 30 if chance(rng, 0.7) else 300)))))
        if chance(rng, 0.85):
            weights *= np.exp(-chance(rng, 0.4) * 4 * np.linspace(0, 1, len(weights)))
            effect = delayed(filtered(weights, 1, cause), chance(rng, 0.3) * int(between(rng, 1, 8)))
        else:
            half = weights[:50] if chance(rng, 0.5) else np.hanning(2 * len(weights[:50]) + 1)[len(weights[:50]) : -1]
            effect = filtered(np.r_[half[:0:-1], half], 1, np.r_[cause, np.zeros(len(half) - 1)])[len(half) - 1 :]
        effect = bent(rng, effect) if chance(rng, 0.12) else effect
        return effect if chance(rng, 0.5) else disturbed(rng, effect)

    return noise(rng, n) if chance(rng, 0.8) else excitation(rng, n), respond


def filters(rng: Generator, n: int) -> Field:
    """Recursive filters: with or without a stable inverse, or passing every frequency alike."""
    kind = rng.choice(3, p=[0.3, 0.6, 0.1])

    def respond(cause: Array) -> Array:
        order = int(between(rng, 1, 8))
        poles = roots(rng, order, 0.2, 0.97)
        zeros = [roots(rng, order, 0.3, 2), roots(rng, rng.integers(order + 1), 0.1, 0.97), poles[::-1]][kind]
        effect = delayed(filtered(zeros, poles, cause), chance(rng, 0.5) * int(between(rng, 1, 10)))
        return effect if chance(rng, 0.3) else disturbed(rng, effect, 3)

    return noise(rng, n) if chance(rng, 0.85) else excitation(rng, n), respond


def servos(rng: Generator, n: int) -> Field:
    """A set point and the controlled output that tracks it closely."""

    def respond(cause: Array) -> Array:
        angle, damping = between(rng, 0.02, 1.2), rng.uniform(0.3, 0.99)
        poles = np.poly(np.exp(angle * (-damping + np.array([1j, -1j]) * math.sqrt(1 - damping**2)))).real
        return filtered([0, poles.sum()], poles, cause) + float(cause.std()) * between(rng, 1e-4, 0.2) * noise(rng, n)

    return lagging(excitation(rng, n), between(rng, 0.2, 100)), respond


def transports(rng: Generator, n: int) -> Field:
    """Two gauges on one path: a pipe, a cable, a conveyor or the wind carries the cause along, all but unchanged."""
    # Outdoors, each gauge has a daily or a yearly cycle too.
    period, size = rng.choice([24, 96, 365, 365]), chance(rng, 0.2) * between(rng, 0.3, 5)

    def respond(cause: Array) -> Array:
        travel = between(rng, 1, max(2, min(n / 10, 12 if chance(rng, 0.6) else 300)))
        effect = delayed(cause, int(travel) if chance(rng, 0.7) else travel)
        effect = unit(lagging(effect, between(rng, 0.1, 2)) if chance(rng, 0.25) else effect)
        extra = chance(rng, 0.9) * between(rng, 0.05, 3) * (shocks if chance(rng, 0.65) else noise)(rng, n)
        return effect + extra + size / (1 + size) * season(rng, n, period)

    return (noise(rng, n) if chance(rng, 0.8) else excitation(rng, n)) + size * season(rng, n, period), respond


def sharpeners(rng: Generator, n: int) -> Field:
    """Effects that are rougher than their cause: rates of change, leaky responses, and rough inputs of their own."""

    def respond(cause: Array) -> Array:
        arrived = delayed(cause, between(rng, 0.05, 5))
        match rng.integers(3):
            case 0:
                effect = arrived - rng.uniform(0.5, 1) * lagging(arrived, between(rng, 0.5, 100))
            case 1:
                effect = unit(arrived) + between(rng, 0.2, 3) * ringing(
                    rng, np.diff(arrived, prepend=0), between(rng, 3, 60)
                )
            case _:
                effect = unit(lagging(arrived, between(rng, 0.5, 5))) + between(rng, 0.1, 1.5) * slow(
                    rng, n, between(rng, 0.3, 3)
                )
        return disturbed(rng, effect, 0.7)

    cause = lagging(excitation(rng, n) if chance(rng, 0.4) else noise(rng, n), between(rng, 1, 100))
    if chance(rng, 0.2):
        cause = cause * (0.02 + np.exp(-np.abs(np.arange(n) / n - rng.uniform(0.3, 0.8)) * between(rng, 5, 40)))
    return cause, respond


def triggers(rng: Generator, n: int) -> Field:
    """Effects that are events: a neuron's spikes, a relay, an alarm, an overflow."""

    def respond(cause: Array) -> Array:
        arrived = delayed(cause - cause.mean(), between(rng, 0.3, max(1, min(100, n / 30))))
        drive = unit(lagging(arrived, between(rng, 0.2, 10))) + between(rng, 0.05, 1.5) * noise(rng, n)
        share = max(between(rng, 0.005, 0.4), min(0.3, 25 / n))
        over = drive - np.quantile(drive, 1 - share)
        match rng.integers(5):
            case 0:
                effect = np.diff(np.floor(np.cumsum(np.maximum(drive, 0)) * share * 2), prepend=0)
            case 1:
                effect = np.maximum(np.diff(np.sign(over), prepend=-1), 0)
            case 2:
                effect = np.sign(over)
            case 3:
                effect = np.maximum(over, 0) * rng.gamma(between(rng, 0.5, 10), size=n)
            case _:
                rate = np.exp(np.clip(drive, -4, 4))
                effect = (rng.random(n) < share * rate / rate.mean()).astype(float)
        return lagging(effect, between(rng, 0.5, 30)) if chance(rng, 0.25) else effect

    cause = excitation(rng, n) if chance(rng, 0.3) else noise(rng, n)
    return bent(rng, cause) if chance(rng, 0.3) else cause, respond


def gauges(rng: Generator, n: int) -> Field:
    """Responses with no delay at all: a curve plus noise, whose size may follow the cause."""

    def respond(cause: Array) -> Array:
        scatter = between(rng, 0.1, 1.2) * (shocks if chance(rng, 0.6) else noise)(rng, n)
        if chance(rng, 0.25):
            scatter = unit(scatter * np.exp(rng.uniform(0.4, 1) * np.tanh(unit(cause - cause.mean())))) * scatter.std()
        return unit(bent(rng, cause * rng.choice([-1, 1]))) + scatter

    cause = shocks(rng, n) if chance(rng, 0.4) else noise(rng, n)
    return np.exp(rng.uniform(0.2, 0.5) * np.clip(cause, -5, 5)) if chance(rng, 0.2) else cause, respond


FAMILIES = [plants, circuits, rooms, taps, filters, servos, transports, sharpeners, triggers, gauges]
