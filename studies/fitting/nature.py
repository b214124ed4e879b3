"""Families of natural and social systems, in the form of those in ``machines.py``."""

import math

import numpy as np
from numpy.random import Generator

from bench import Array

from .parts import (
    PERIODS,
    Field,
    anomalies,
    beats,
    bent,
    between,
    chance,
    cycles,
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


def rivers(rng: Generator, n: int) -> Field:
    """Rain to discharge, or an upstream gauge to a downstream one that the same rain also feeds."""
    cycle = season(rng, n, rng.choice([12, 52, 365, 365]))
    weather = slow(rng, n, between(rng, 0.3, 4)) + rng.uniform(0, 0.4) * cycle
    threshold, power, local = rng.uniform(0, 1.3), rng.uniform(1, 2), rng.uniform(0.2, 1)

    def rain() -> Array:
        return np.maximum(weather + local * slow(rng, n, 0.7) - threshold, 0) ** power

    def runoff(water: Array) -> Array:
        """More of the rain runs off wet ground, part quickly and part slowly."""
        water = unit(water * (0.2 + unit(lagging(np.abs(water), between(rng, 5, 50)))) ** rng.uniform(0, 1.5))
        quick = lagging(lagging(delayed(water, between(rng, 0.2, 2)), between(rng, 0.3, 6)), between(rng, 0.2, 2))
        return unit(quick + between(rng, 0.3, 3) * lagging(water, between(rng, 8, 100)))

    def gauged(flow: Array) -> Array:
        return flow * (1 + between(rng, 0.002, 0.1) * slow(rng, n, 1))

    def catchment(cause: Array) -> Array:
        return gauged(runoff(unit(cause) + rng.uniform(0, 1) * unit(rain())) + rng.uniform(0, 0.5) * cycle)

    def reach(cause: Array) -> Array:
        routed = lagging(delayed(unit(cause), between(rng, 0.1, 6)), between(rng, 0.1, 2))
        return gauged(routed + between(rng, 0.03, 1.5) * runoff(rain()))

    return (rain(), catchment) if chance(rng, 0.55) else (gauged(runoff(rain())), reach)


def weather(rng: Generator, n: int) -> Field:
    """Cycles and anomalies that drive buildings, soils, ecosystems and demand, which have cycles of their own."""
    periods = PERIODS[rng.integers(len(PERIODS))]

    def respond(cause: Array) -> Array:
        driver, direct = bent(rng, cause) if chance(rng, 0.4) else cause, chance(rng, 0.6) * rng.uniform(0, 1)
        stored = lagging(delayed(driver, rng.uniform(0, 1)), between(rng, 0.2, periods[0]))
        effect = unit(direct * unit(driver) + (1 - direct) * unit(stored))
        for period in periods:
            effect = effect + chance(rng, 0.6) * between(rng, 0.1, 1.5) * season(rng, n, period)
        return effect + between(rng, 0.05, 1) * unit(lagging(shocks(rng, n), between(rng, 0.2, 2 * periods[0])))

    return anomalies(rng, n, periods) + cycles(rng, n, periods), respond


def meadows(rng: Generator, n: int) -> Field:
    """Sun, wind or warmth, and what follows it at once along a curve, with a scatter that grows with its size."""
    periods = PERIODS[rng.integers(len(PERIODS))]

    def respond(cause: Array) -> Array:
        driver = lagging(cause, between(rng, 0.05, 3))
        curve = unit(bent(rng, driver * rng.choice([-1, 1])) if chance(rng, 0.8) else driver)
        others = between(rng, 0.05, 1) * noise(rng, n) + chance(rng, 0.4) * between(rng, 0.1, 1) * season(
            rng, n, periods[0]
        )
        if chance(rng, 0.4):
            return curve + others
        size = np.abs(curve - (curve.min() if chance(rng, 0.7) else curve.max())) + between(rng, 0.03, 1)
        return np.asarray(size * np.exp(np.clip(0.6 * others, -3, 3)) + between(rng, 0.01, 0.3) * shocks(rng, n))

    cause = anomalies(rng, n, periods) + chance(rng, 0.7) * cycles(rng, n, periods) * between(rng, 0.1, 1)
    match rng.integers(3):
        case 0:
            daylight = np.maximum(
                np.sin(2 * np.pi * (np.arange(n) / periods[0] + rng.random())) + rng.uniform(0, 0.5), 0
            )
            cause = daylight * (1.1 + np.tanh(anomalies(rng, n, periods) + rng.uniform(0, 1) * slow(rng, n, 1)))
        case 1:
            cause = np.exp(rng.uniform(0.2, 0.6) * unit(cause)) * (1 + between(rng, 0.02, 0.2) * shocks(rng, n))
    return cause, respond


def markets(rng: Generator, n: int) -> Field:
    """Autoregressions with an input, in levels or in changes, at times with a response within the same sample."""
    levels, short = chance(rng, 0.2), chance(rng, 0.5)

    def memory() -> Array:
        return np.array([1, -rng.uniform(0, 0.95)]) if short else roots(rng, rng.integers(1, 3), 0.05, 0.95)

    def respond(cause: Array) -> Array:
        weights = np.r_[np.zeros(int(between(rng, 1, 6))), rng.standard_normal(1 if short else rng.integers(1, 5))]
        changes = np.diff(cause, prepend=0) if levels and chance(rng, 0.7) else cause
        weights[0] = chance(rng, 0.15) * rng.normal(0, 0.6)
        driver = np.abs(changes - changes.mean()) ** rng.uniform(1, 2) if chance(rng, 0.1) else changes
        effect = filtered(1, memory(), between(rng, 0.2, 3) * unit(filtered(weights, 1, driver)) + shocks(rng, n))
        return effect if changes is cause else np.cumsum(effect)

    cause = filtered(1, memory(), shocks(rng, n))
    return np.cumsum(cause) if levels else cause, respond


def bodies(rng: Generator, n: int) -> Field:
    """Stimuli, spikes, counts and slow physiological responses."""

    def counts(series: Array) -> Array:
        rate = np.exp(np.clip(rng.uniform(0.5, 1.5) * unit(series - series.mean()), -4, 4))
        return np.asarray(rng.poisson(rate / rate.mean() * between(rng, 0.03, 30)), float)

    def respond(cause: Array) -> Array:
        scale = between(rng, 0.2, 6)
        response = lagging(lagging(delayed(cause, rng.uniform(0, 2) * scale), scale), scale)
        response = response - chance(rng, 0.5) * rng.uniform(0.2, 1) * lagging(response, 4 * scale)
        return counts(response) if chance(rng, 0.4) else disturbed(rng, response, 3)

    cause = excitation(rng, n) if chance(rng, 0.5) else noise(rng, n)
    cause = counts(cause) if chance(rng, 0.3) else cause
    # At times the cause is itself seen through a slow indicator.
    return lagging(cause, between(rng, 2, 50)) if chance(rng, 0.2) else cause, respond


def rhythms(rng: Generator, n: int) -> Field:
    """A heartbeat or a timetable, and the slower wave that each beat or working day sets off."""
    impulses, spacing = beats(rng, n)

    def pulse(cause: Array) -> Array:
        scale, driver = spacing * between(rng, 0.03, 0.3), np.abs(cause) ** 3 if chance(rng, 0.7) else cause
        return disturbed(rng, lagging(lagging(delayed(driver, spacing * between(rng, 0.03, 0.45)), scale), scale), 0.5)

    def store(cause: Array) -> Array:
        return disturbed(rng, process(rng, cause * np.exp(rng.uniform(0, 0.5) * slow(rng, n, spacing))), 0.5)

    if chance(rng, 0.5):
        later = rng.normal(0, 0.3) * unit(lagging(delayed(impulses, spacing * 0.3), spacing / 10))
        return disturbed(rng, ringing(rng, impulses, spacing * between(rng, 0.03, 0.3)) + later, 0.1), pulse
    open_hours = filtered(np.ones(int(spacing * rng.uniform(0.2, 0.6))), 1, impulses) > 0.1
    return (open_hours & (slow(rng, n, spacing * between(rng, 0.02, 1)) > rng.uniform(-1.5, 0))).astype(float), store


def instants(rng: Generator, n: int) -> Field:
    """Responses that are all but over within a sample: loads, gauges, and anything logged too slowly."""

    def respond(cause: Array) -> Array:
        # Between two samples the cause moves unseen, and the effect follows where it was a moment ago.
        late = between(rng, 0.05, 0.6)
        effect = (
            delayed(cause, late)
            + math.sqrt(late * (1 - late) / 2) * np.diff(cause).std() * shocks(rng, n) * rng.random()
        )
        if chance(rng, 0.6):
            return unit(bent(rng, effect)) + between(rng, 0.03, 1.5) * noise(rng, n)
        return unit(effect) + chance(rng, 0.5) * between(rng, 0.03, 1) * slow(rng, n, between(rng, 2, 100))

    kicks = rng.exponential(size=n) * (rng.random(n) < between(rng, 0.02, 1)) if chance(rng, 0.4) else shocks(rng, n)
    return unit(lagging(kicks, between(rng, 0.3, 20))), respond


def maps(rng: Generator, n: int) -> Field:
    """Nonlinear dynamics: chaotic maps, coupled oscillators, and autoregressions with bent or multiplied links."""
    speed = between(rng, 0.05, 1)

    def chaotic(cause: Array, strength: float = math.nan) -> Array:
        strength = between(rng, 0.05, 0.5) if math.isnan(strength) else strength
        rate, values = rng.uniform(3.7, 3.95), [rng.uniform(0.2, 0.8)]
        for earlier in delayed(0.5 + 0.45 * np.tanh(unit(cause - cause.mean())), int(between(rng, 1, 6)) - 1).tolist():
            pulled = values[-1] + strength * (earlier - values[-1])
            values.append(rate * pulled * (1 - pulled))
        return np.array(values[:-1])

    def oscillating(cause: Array, strength: float = math.nan) -> Array:
        strength = between(rng, 0.1, 1) if math.isnan(strength) else strength
        kicks, phases = speed * (rng.uniform(0.8, 1.2) + between(rng, 0.05, 0.6) * rng.standard_normal(n)), [0.0]
        for pull, kick in zip(unit(cause).tolist(), kicks.tolist(), strict=True):
            phases.append(phases[-1] + kick + strength * speed * pull * math.cos(phases[-1]))
        return np.sin(phases[:-1])

    def bending(cause: Array) -> Array:
        driver = np.sin(rng.uniform(0.5, 2) * unit(cause)) if chance(rng, 0.2) else bent(rng, cause)
        if chance(rng, 0.15):
            driver = cause * (delayed(cause, 1) if chance(rng, 0.5) else shocks(rng, n))
        pushed = between(rng, 0.3, 3) * unit(delayed(driver, int(between(rng, 1, 6))))
        return filtered(1, roots(rng, 2, 0.05, 0.9), pushed + shocks(rng, n))

    if chance(rng, 0.5):
        return noise(rng, n), bending
    system = chaotic if chance(rng, 0.5) else oscillating
    return system(np.zeros(n), 0), system


FAMILIES = [rivers, weather, meadows, markets, bodies, rhythms, instants, maps]
