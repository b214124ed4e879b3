"""The families of simulated networks. Each gives its series, and a matrix whose entry [i, j] says that i drives j."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.linalg import expm
from scipy.signal import lfilter

from bench import Array

from . import parts
from .parts import spread, unit

Edges = NDArray[np.bool_]
System = tuple[Array, Edges]

_RUN_IN = 100


def _acyclic(rng: Generator, k: int) -> Edges:
    return np.triu(rng.random((k, k)) < min(0.7, rng.uniform(1.2, 4) / k), 1)


def _layered(rng: Generator, k: int) -> Edges:
    inputs = int(np.clip(round(k * rng.uniform(0.25, 0.75)), 1, k - 1))
    edges: Edges = _acyclic(rng, k) & (rng.random((k, k)) < rng.choice([0, 0, 0.5]))
    edges[:, :inputs] = False
    edges[:inputs, inputs:] = rng.random((inputs, k - inputs)) < min(1, rng.uniform(1.5, 7) / inputs)
    return edges


def _passed_down(rng: Generator, n: int, edges: Edges, root: Callable[[Generator, int], Array], delay: float) -> Array:
    """Each channel as the sum of its causes' responses and a disturbance of its own."""
    series = np.zeros((len(edges), n))
    disturbance, bending, evenness = spread(rng, 0.02, 1.5), rng.choice([0, 0, 0.4]), spread(rng, 0.1, 0.7)
    season = parts.cycle(rng, n, rng.choice([12, 24, 48, spread(rng, 7, 400)])) * (rng.random() < 0.25)
    for j, causes in enumerate(edges.T):
        total = np.zeros(n)
        for cause in series[causes]:
            cause = parts.bent(rng, cause) if rng.random() < bending else cause
            total += spread(rng, evenness, 1) * parts.response(rng, cause, delay)
        own = disturbance * spread(rng, 0.4, 2) * parts.noise(rng, n) if causes.any() else root(rng, n)
        seasonal = rng.uniform(0, 0.5 if causes.any() else 2) * parts.delayed(season, rng.uniform(0, 4))
        series[j] = unit(unit(total) + own + seasonal)
    return series.T


def filters(rng: Generator, n: int, k: int) -> System:
    """An acyclic network of delays and filters, with sources of every kind."""
    edges = _acyclic(rng, k)
    return _passed_down(rng, n, edges, parts.source, spread(rng, 0.7, 25)), edges


def plants(rng: Generator, n: int, k: int) -> System:
    """Several inputs, set by an experimenter or by nature, that drive several outputs."""
    edges = _layered(rng, k)
    root = parts.excitation if rng.random() < 0.6 else parts.source
    return _passed_down(rng, n, edges, root, spread(rng, 0.4, 12)), edges


def static(rng: Generator, n: int, k: int) -> System:
    """Every response falls within one sample."""
    edges, series = (_layered if rng.random() < 0.5 else _acyclic)(rng, k), np.zeros((k, n))
    root = (parts.shocks, parts.excitation, parts.source)[rng.integers(3)]
    disturbance, bending, evenness = spread(rng, 0.03, 1.5), rng.choice([0, 0.3, 0.8]), spread(rng, 0.03, 0.7)
    # A channel that matters much to one of its effects often does so to all.
    weights, signs = np.exp(rng.normal(0, rng.choice([0, 1]), k)), [1, rng.choice([-1, 1])]
    for j, causes in enumerate(edges.T):
        terms = [parts.bent(rng, cause) if rng.random() < bending else cause for cause in series[causes]]
        gains = [rng.choice(signs) * spread(rng, evenness, 1) * weight for weight in weights[causes]]
        total = unit(np.dot(gains, np.reshape(terms, (-1, n))))
        if len(terms) > 1 and rng.random() < bending:
            total = unit((total + 2) * (1 + 0.4 * np.tanh(terms[0])))
        own = (parts.shocks if root is parts.shocks or rng.random() < 0.6 else parts.noise)(rng, n)
        series[j] = unit(total + disturbance * spread(rng, 0.4, 2) * own) if terms else root(rng, n)
    return series.T, edges


def autoregressions(rng: Generator, n: int, k: int) -> System:
    """A vector autoregression, linear or not, with cycles and perhaps links at lag 0."""
    order = int(rng.integers(1, 7))
    edges = (rng.random((k, k)) < min(0.5, rng.uniform(0.6, 2.5) / k)) & ~np.eye(k, dtype=bool)
    edges |= edges.T & (rng.random((k, k)) < rng.choice([0, 0, 0.5]))
    lags = np.where(np.triu(rng.random((k, k)) < rng.choice([0, 0, 0.5])), 0, rng.integers(1, order + 1, (k, k)))
    gains = edges * rng.choice([-1, 1], (k, k)) * rng.uniform(0.3, 1, (k, k)) * spread(rng, 0.2, 0.9)
    weights = gains * (lags == np.arange(order + 1)[:, None, None])
    own, mixing = rng.uniform(0, rng.uniform(0.2, 0.98), k), np.linalg.inv(np.eye(k) - weights[0])
    past = weights[1:].reshape(-1, k)
    while True:
        step = (past + np.eye(order * k, k) * own) @ mixing
        if np.abs(np.linalg.eigvals(np.hstack([step, np.eye(order * k, order * k - k)]))).max() < 0.99:
            break
        past, own = 0.9 * past, 0.96 * own
    drive = np.column_stack([spread(rng, 0.5, 2) * parts.shocks(rng, n) for _ in range(k)])
    series, even = drive @ mixing, np.tile(rng.random(k) < 0.4, order)
    linear, crossed, kept = rng.random() < 0.7, past @ mixing, own[:, None] * mixing
    for t in range(order, n):
        before = series[t - order : t][::-1].ravel()
        if linear:
            series[t] += before @ step
        else:
            series[t] += 3 * np.tanh(np.where(even, np.abs(before), before) / 2) @ crossed + series[t - 1] @ kept
    return series, edges


def transport(rng: Generator, n: int, k: int) -> System:
    """Something flows down a tree, fed everywhere by a shared, patchy input that is seldom measured."""
    edges, series = np.zeros((k, k), bool), np.zeros((k, n))
    gauges = int(rng.integers(1, k // 3 + 2)) * (rng.random() < 0.4 and k > 2)
    pace, patchiness, memory = spread(rng, 0.2, 12), spread(rng, 0.15, 1.5), spread(rng, 0.3, 15)
    weather = parts.storms(rng, n, memory) * np.exp(rng.uniform(0, 2.5) * unit(parts.smoothed(rng.random(n), n / 20)))
    inputs = [
        parts.delayed(weather, rng.uniform(0, pace / 2)) * np.exp(patchiness * unit(parts.smoothed(local, memory)) / 2)
        + patchiness * weather.std() * parts.storms(rng, n, memory)
        for local in rng.standard_normal((k, n))
    ]
    reach = int(rng.integers(1, k + 1))
    for j in range(k):
        if j < gauges:
            series[j] = inputs[j]
            continue
        fed = j - gauges if j - gauges < gauges else j
        edges[fed, j] = fed != j
        wetness = parts.smoothed(inputs[fed], 30 * pace) ** rng.uniform(0, 1)
        quick = parts.smoothed(
            parts.smoothed(inputs[fed] * wetness, pace * spread(rng, 1, 6)), pace * rng.uniform(0.1, 2)
        )
        local = parts.delayed(quick + rng.uniform(0, 2) * parts.smoothed(quick, 40 * pace), pace * rng.uniform(0, 2))
        for i in gauges + np.flatnonzero(edges[gauges:, j]):
            travel = pace * spread(rng, 0.2, 2)
            series[j] += parts.smoothed(parts.delayed(series[i], travel), travel * rng.uniform(0.1, 1))
        size = series[j].std() * spread(rng, 0.1, 1.5) or spread(rng, 0.3, 3)
        series[j] += size * (local / (local.std() or 1) + spread(rng, 0.003, 0.2) * parts.noise(rng, n))
        if j < k - 1 and rng.random() < 0.9:
            edges[j, rng.integers(j + 1, min(k, j + 1 + reach))] = True
    return series.T, edges


def loops(rng: Generator, n: int, k: int) -> System:
    """Control loops of a reference, an actuator, an output and a disturbance, each disturbed by the loop before."""
    count = -(-k // 4)
    edges, series = np.zeros((4 * count, 4 * count), bool), np.zeros((4 * count, n))
    for first in range(0, 4 * count, 4):
        reference, outside, actuator, output = range(first, first + 4)
        plant, plant_poles, control, control_poles, closed = _stable_loop(rng)
        series[reference], series[outside] = parts.source(rng, n), parts.source(rng, n)
        if first and rng.random() < 0.6:
            series[outside] = unit(parts.response(rng, series[first - 1], 3) + rng.random() * series[outside])
            edges[first - 1, outside] = True
        into_actuator = spread(rng, 0.003, 0.5) * parts.noise(rng, n)
        into_output = spread(rng, 0.01, 0.5) * parts.noise(rng, n)
        enters = actuator if rng.random() < 0.5 else output
        if enters == actuator:
            into_actuator += spread(rng, 0.2, 2) * series[outside]
        else:
            into_output += spread(rng, 0.2, 2) * parts.response(rng, series[outside], 3)
        error = spread(rng, 0.2, 2) * series[reference] - into_output
        series[actuator] = lfilter(np.convolve(control, plant_poles), closed, error)
        series[actuator] += lfilter(np.convolve(control_poles, plant_poles), closed, into_actuator)
        series[output] = lfilter(plant, plant_poles, series[actuator]) + into_output
        edges[[reference, outside, actuator, output], [actuator, enters, output, actuator]] = True
    return series.T, edges


def _stable_loop(rng: Generator) -> tuple[np.ndarray, ...]:
    """Numerators and denominators of a plant and of a PID controller, and the denominator of their closed loop."""
    angle = spread(rng, 0.03, 1)
    roots = np.exp(-1 / np.array([spread(rng, 1, 100), spread(rng, 0.2, 10)]))
    poles = np.poly(roots if rng.random() < 0.6 else np.exp(angle * (np.array([1j, -1j]) - spread(rng, 0.05, 1)))).real
    plant = np.r_[np.zeros(rng.integers(1, 5)), poles.sum()]
    integral, derivative = rng.choice([0, spread(rng, 0.005, 0.2)]), rng.choice([0, spread(rng, 0.5, 10)])
    control = np.r_[np.zeros(rng.integers(2)), 1 + integral + derivative, -0.999 - 2 * derivative, derivative]
    control, control_poles = control * spread(rng, 0.5, 10), np.array([1, -0.999])
    while True:
        closed = np.polynomial.polynomial.polyadd(np.convolve(poles, control_poles), np.convolve(plant, control))
        if np.abs(np.roots(closed)).max() < 0.9995:
            return plant, poles, control, control_poles, closed
        control = 0.6 * control


def flows(rng: Generator, n: int, k: int) -> System:
    """Stores or masses that pull on one another in continuous time, seen at intervals."""
    edges = _acyclic(rng, k)
    edges |= edges.T & (rng.random((k, k)) < rng.choice([0, 0.3, 1]))
    rates = spread(rng, 0.03, 1) * np.exp(rng.normal(0, 0.5, k))
    pull = edges * rng.uniform(0.4, 2, (k, k))
    drift = (pull - np.diag(pull.sum(axis=0) + rng.uniform(0.2, 1, k))) * rates
    # The second half of the state is the velocities, or else the slow forces on the stores.
    if rng.random() < 0.5:
        drift = np.block([[np.zeros((k, k)), drift * rates], [np.eye(k), -np.diag(rates * rng.uniform(0.3, 2, k))]])
    else:
        drift = np.block([[drift, np.zeros((k, k))], [np.diag(rates), -np.eye(k) * spread(rng, 0.1, 5)]])
    drift -= np.eye(2 * k) * max(0, np.linalg.eigvals(drift).real.max() + 0.005)
    kicks = [np.column_stack([parts.shocks(rng, n) for _ in range(k)]) @ expm(drift * age)[k:] for age in (0.25, 0.75)]
    states, step = kicks[0] + kicks[1], expm(drift)
    for t in range(1, n):
        states[t] += states[t - 1] @ step
    return states[:, :k], edges


def unlinked(rng: Generator, n: int, k: int) -> System:
    """Independent series, which are often all of one awkward kind."""
    kinds = rng.integers(parts.ODDITIES + 3, size=k if rng.random() < 0.4 else 1)
    step = int(rng.choice([3, 4, 7, 10, 12, 24, 24, 48]))
    channels = [
        parts.oddity(rng, n, kind, step) if kind < parts.ODDITIES else parts.source(rng, n)
        for kind in np.resize(kinds, k).tolist()
    ]
    if rng.random() < 0.2:
        # Outliers that fall close together by chance.
        moment = rng.integers(n // 2, n)
        for channel in channels:
            channel[moment - rng.integers(20)] += rng.uniform(5, 40) * channel.std()
    return np.column_stack(channels), np.zeros((k, k), bool)


FAMILIES = {
    each.__name__: each for each in (filters, plants, static, autoregressions, transport, loops, flows, unlinked)
}


def network(rng: Generator, family: str) -> System:
    """A network of the family as it might be recorded: of any size, with channels hidden and samples skipped."""
    n = round(spread(rng, 40 if family == "unlinked" or rng.random() < 0.2 else 200, 14_000))
    k = round(spread(rng, 2, 12) if rng.random() < 0.8 else spread(rng, 12, 50))
    every = int(rng.choice([1, 1, 1, 1, 2, 4])) if n < 4000 and family != "unlinked" else 1
    hidden = rng.binomial(k, 0.25) * (rng.random() < 0.4)
    series, edges = FAMILIES[family](rng, (n + _RUN_IN) * every, k + hidden)
    blocks = series.reshape(n + _RUN_IN, every, -1)[_RUN_IN:]
    series = blocks.mean(axis=1) if rng.random() < 0.5 else blocks[:, 0]
    order = rng.permutation(len(edges))
    # A path through hidden channels alone is a direct link among the others.
    for gone in order[k:]:
        edges = edges | np.outer(edges[:, gone], edges[gone])
    series, edges = series[:, order[:k]], edges[np.ix_(order[:k], order[:k])] & ~np.eye(k, dtype=bool)
    if rng.random() < 0.15:
        series, edges = np.hstack([series, unlinked(rng, n, 1)[0]]), np.pad(edges, (0, 1))
    return parts.recorded(rng, series), edges
