"""Simulations that stand in for the papers' neural data, which cannot be downloaded freely."""

import math
from typing import Annotated, Literal

import numpy as np

from bench import Array, Between, Pair

from .signals import Filter, Length, power_law_noise, record, unit

# The network and its imaging, after the simulator of the ChaLearn connectomics challenge. Times are in seconds.
NEURONS, LINKS_EACH, INHIBITORY = 100, 12, 0.2
MEMBRANE, THRESHOLD_MV = 0.020, 20.0
RELEASE, RECOVERY, DRIVE_HZ = 0.3, 0.5, 0.2
CALCIUM_STEP, CALCIUM_DECAY, HALF_SATURATION, CAMERA_NOISE = 50.0, 1.0, 300.0, 0.03
SCATTER_MM = 0.1
# One step of the clock is both the synaptic delay and the refractory time.
TICK = 0.002
# A rested synapse's effect, tuned to about 0.1 network bursts a second.
SYNAPSE_MV = 11.6

FIELD_HZ, THETA_HZ = 1252.0, 8.0


def calcium(
    rng: np.random.Generator,
    n: Annotated[int, Between(2, 10**6)] = 3000,
    scatter: Annotated[float, Between(0, 1)] = 0.15,
    activity: Literal["bursts", "single-spikes"] = "bursts",
    frame_ticks: Annotated[int, Between(1, 100)] = 10,
) -> Pair:
    """Simulated calcium fluorescence of two neurons with a one-way synapse in a network.

    The network has 100 integrate-and-fire neurons with depressing synapses, wired at random.

    scatter: the share of a neighbour's light that reaches a neuron's pixel.
    activity: with bursts, as in the ChaLearn challenge, all neurons fire together, and one synapse leaves no trace.
        With single-spikes, the other synapses are too weak for bursts, while the recorded one can fire its target
        alone, and the neurons are driven ten times as often.
    frame_ticks: the time between two frames, in synaptic delays of 2 ms. The challenge's 50 Hz is 10.
    """
    links = rng.random((NEURONS, NEURONS)) < LINKS_EACH / NEURONS
    links &= ~np.eye(NEURONS, dtype=bool) & (rng.random((NEURONS, 1)) > INHIBITORY)
    watched = rng.choice(np.argwhere(links & ~links.T))
    weights, drive = np.where(links, SYNAPSE_MV, 0.0), DRIVE_HZ
    if activity == "single-spikes":
        weights, drive = weights / 2, 10 * DRIVE_HZ
        weights[tuple(watched)] = 2 * THRESHOLD_MV
    places = rng.random((NEURONS, 2))
    light = scatter * np.exp(-((places[watched, None] - places) ** 2).sum(axis=2) / SCATTER_MM**2)
    light[[0, 1], watched] = 1
    # The neurons whose light is too faint to matter are not imaged.
    seen = np.flatnonzero(light.max(axis=0) > 1e-4)
    decay = Filter(np.array([CALCIUM_STEP]), np.array([1, frame_ticks * TICK / CALCIUM_DECAY - 1]))

    def simulate(frames: int) -> tuple[Array, Array]:
        level = decay(_spike_counts(rng, weights, drive, frames, frame_ticks)[seen].astype(float))
        glow = level / (level + HALF_SATURATION) + CAMERA_NOISE * rng.standard_normal(level.shape)
        cause, effect = light[:, seen] @ glow
        return cause, effect

    return record(simulate, n)


def _spike_counts(rng: np.random.Generator, weights: Array, drive_hz: float, frames: int, per_frame: int) -> np.ndarray:
    """Spikes by neuron and frame. The clock jumps over the ticks in which nothing happens."""
    count = rng.poisson(drive_hz * NEURONS * frames * per_frame * TICK)
    times = [*np.sort(rng.integers(frames * per_frame, size=count)).tolist(), frames * per_frame]
    driven_neurons = rng.integers(NEURONS, size=count).tolist()
    spikes = np.zeros((NEURONS, frames), np.int8)
    voltage, spent = np.zeros(NEURONS), np.zeros(NEURONS)
    tick, event, active = 0, 0, False
    while (now := tick + 1 if active else times[event]) < times[-1]:
        voltage *= math.exp((tick - now) * TICK / MEMBRANE)
        spent *= math.exp((tick - now) * TICK / RECOVERY)
        tick = now
        while times[event] == now:
            voltage[driven_neurons[event]] += 2 * THRESHOLD_MV
            event += 1
        fired = np.flatnonzero(voltage >= THRESHOLD_MV)
        spikes[fired, now // per_frame] += 1
        ready = 1 - spent[fired]
        voltage += ready @ weights[fired]
        voltage[fired] = 0
        spent[fired] += RELEASE * ready
        active = voltage.max() >= THRESHOLD_MV
    return spikes


def field_potentials(
    rng: np.random.Generator,
    n: Length = 2504,
    conduction: Annotated[float, Between(0, 1)] = 0.1,
    electrodes: Annotated[int, Between(0)] | None = None,
) -> Pair:
    """Simulated field potentials, at 1252 Hz, from an electrode in each of two regions, one driving the other.

    The first region's activity has a power-law spectrum and a theta rhythm. It reaches the second through
    a pathway of random gains, spread over 4 to 36 ms. Each electrode adds power-law activity of its own.

    conduction: the share of the other region's signal that each electrode picks up.
    electrodes: a number that fixes the pair of electrodes, so that trials are windows of one recording.
    """
    anatomy = rng if electrodes is None else np.random.default_rng(electrodes)
    exponent, theta = anatomy.uniform(1.2, 2.0), anatomy.uniform(0.3, 1)
    pathway = Filter(np.r_[np.zeros(5), anatomy.standard_normal(40) * np.exp(-np.arange(40) / 15)])
    local = anatomy.uniform(0.05, 0.4, 2)
    radius, angle = math.exp(-math.pi / FIELD_HZ), 2 * math.pi * THETA_HZ / FIELD_HZ
    rhythm = Filter(np.ones(1), np.array([1, -2 * radius * math.cos(angle), radius**2]))

    def simulate(length: int) -> tuple[Array, Array]:
        first = unit(power_law_noise(rng, length, exponent) + theta * unit(rhythm(rng.standard_normal(length))))
        second = unit(pathway(first))
        own = [share * power_law_noise(rng, length, exponent) for share in local]
        return first + conduction * second + own[0], second + conduction * first + own[1]

    return record(simulate, n, 1000)
