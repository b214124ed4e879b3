"""The groups ``networks`` and ``networks-large``: simulated systems of many channels, with a known graph."""

import math
from collections.abc import Callable
from typing import Annotated, Any, Literal

import numpy as np

from bench import Array, Between, Network, Synthetic

from .signals import (
    RUN_IN,
    Filter,
    Grid,
    Length,
    Taps,
    coloured,
    first_order,
    mix,
    polynomial,
    rest_and_running,
    shaped,
    unit,
)

Channels = Annotated[int, Between(3, 300)]
Density = Annotated[float, Between(1, 10)]
Coupling = Annotated[float, Between(0.001, 10)]
Share = Annotated[float, Between(0, 1)]
Memory = Literal["mixed", "slow", "none"]

MAX_LAG = 3
_LORENZ_PERIOD = 0.05


def linear_var(
    rng: np.random.Generator,
    n: Length = 1000,
    channels: Channels = 10,
    density: Density = 1.25,
    coupling: Coupling = 0.4,
    memory: Memory = "mixed",
) -> Network:
    """A linear vector autoregression on a random graph without cycles. Each link has a lag of 1 to 3.

    density: the number of links, as a multiple of those of a tree.
    coupling: the largest weight of a link, from a standardised cause and beside a shock of variance 1.
    memory: each channel's own dynamics are a random AR(2), a slow AR(1) with a pole from 0.7 to 0.95, or none.
    """
    edges = _acyclic_graph(rng, channels, density)
    return _network(rng, _autoregression(rng, edges, n, coupling, memory=memory), edges, n)


def nonlinear_var(
    rng: np.random.Generator,
    n: Length = 1000,
    channels: Channels = 10,
    density: Density = 1.25,
    coupling: Coupling = 0.6,
    shape: Literal["tanh", "rectifier", "square"] = "tanh",
) -> Network:
    """As linear-var, but each cause passes a nonlinearity. The square leaves almost no correlation."""
    edges = _acyclic_graph(rng, channels, density)
    return _network(rng, _autoregression(rng, edges, n, coupling, shape=shape), edges, n)


def lag_zero(
    rng: np.random.Generator,
    n: Length = 1000,
    channels: Channels = 8,
    density: Density = 1.25,
    coupling: Coupling = 0.6,
    share: Share = 0.5,
    shocks: Literal["gaussian", "heavy"] = "gaussian",
    memory: Memory = "mixed",
) -> Network:
    """As linear-var, but some links act within one sample.

    share: the chance that a link does so.
    shocks: Gaussian, or Student's t with 4 degrees of freedom.
    memory: as for linear-var. With none and a share of 1, time order says nothing at all.
    """
    edges = _acyclic_graph(rng, channels, density)
    series = _autoregression(rng, edges, n, coupling, at_once=share, shocks=shocks, memory=memory)
    return _network(rng, series, edges, n)


def hidden_nodes(
    rng: np.random.Generator,
    n: Length = 1000,
    channels: Channels = 10,
    density: Density = 1.25,
    coupling: Coupling = 0.4,
    hidden: Annotated[int, Between(0, 300)] = 2,
) -> Network:
    """As linear-var, with further nodes that are not recorded. Each of them drives three channels.

    hidden: the number of such nodes.
    """
    edges = np.pad(_acyclic_graph(rng, channels, density), (hidden, 0))
    edges[:hidden, hidden:] = rng.permuted(np.tile(np.arange(channels) < 3, (hidden, 1)), axis=1)
    return _network(rng, _autoregression(rng, edges, n, coupling)[hidden:], edges[hidden:, hidden:], n)


def filter_tree(
    rng: np.random.Generator, n: Length = 1000, channels: Channels = 5, taps: Taps = 8, own: Share = 0.0
) -> Network:
    """One source, and a tree of the papers' random finite impulse responses.

    own: the share of each channel's variance that is noise of its own, which it passes on.
    """
    edges, series = _tree(rng, channels), np.empty((channels, n + RUN_IN + taps))
    for node, parents in enumerate(edges.T):
        series[node] = unit(coloured(rng, "arma")(series.shape[1]))
        if node:
            series[node] = mix(series[node], Filter(rng.standard_normal(taps))(series[parents.argmax()]), own)
    return _network(rng, series, edges, n)


def loops(
    rng: np.random.Generator,
    n: Length = 1000,
    channels: Channels = 10,
    density: Density = 1.25,
    coupling: Coupling = 0.4,
    share: Share = 0.3,
) -> Network:
    """A linear vector autoregression with closed loops. The links are weakened until it is stable.

    share: links that lead back from a channel to one of its causes, direct or not, as a share of the other links.
    """
    edges = _acyclic_graph(rng, channels, density)
    paths = np.argwhere(np.triu(np.linalg.matrix_power(edges | np.eye(channels, dtype=bool), channels), 1))
    ancestors, descendants = rng.choice(paths, math.ceil(share * edges.sum()), replace=False).T
    edges[descendants, ancestors] = True
    # By effect, lag and cause, with the longest lag first.
    own, links = np.zeros((2, channels, MAX_LAG, channels))
    own[np.arange(channels), -2:, np.arange(channels)] = [-polynomial(rng, 2)[:0:-1] for _ in range(channels)]
    causes, effects = np.nonzero(edges)
    links[effects, rng.integers(MAX_LAG, size=len(causes)), causes] = _weights(rng, len(causes), coupling)
    while _spectral_radius(matrix := (own + links).reshape(channels, -1)) > 0.98:
        links *= 0.85
    series = rng.standard_normal((MAX_LAG + n + RUN_IN, channels))
    series[:MAX_LAG] = 0
    for now in range(MAX_LAG, len(series)):
        series[now] += matrix.dot(series[now - MAX_LAG : now].ravel())
    return _network(rng, series[MAX_LAG:].T, edges, n)


def rivers(
    rng: np.random.Generator,
    n: Length = 1000,
    channels: Channels = 10,
    travel: Annotated[float, Between(0.01, 100)] = 2.0,
    shared_rain: Share = 0.7,
) -> Network:
    """Gauges on a branching river. Each gets the water of those upstream, and the runoff of rain that is not recorded.

    travel: the typical time from one gauge to the next, in samples. Half is delay, and half is storage.
    shared_rain: the share of the rain that falls on all catchments at once.
    """
    edges, length = _tree(rng, channels).T, n + RUN_IN
    showers = rng.exponential(size=(channels + 1, length)) * (rng.random((channels + 1, length)) < 0.1)
    rain = shared_rain * showers[0] * rng.lognormal(0, 0.3, (channels, length)) + (1 - shared_rain) * showers[1:]
    flow = np.array([rng.lognormal(0, 0.5) * (0.05 + first_order(rng.uniform(2, 15))(each)) for each in rain])
    for gauge in range(channels - 1, 0, -1):
        half = travel * rng.uniform(0.5, 1.5) / 2
        delay = Filter(np.maximum(0, 1 - np.abs(np.arange(math.ceil(half) + 1) - half)))
        flow[edges[gauge].argmax()] += first_order(half)(delay(flow[gauge]))
    return _network(rng, flow * rng.lognormal(0, 0.01, flow.shape), edges, n)


def lorenz_96(
    rng: np.random.Generator,
    n: Annotated[int, Between(2, 10**6)] = 1000,
    channels: Annotated[int, Between(4, 300)] = 10,
    forcing: Annotated[float, Between(5, 50)] = 10.0,
) -> Network:
    """Lorenz's (1996) chaotic ring, dxᵢ/dt = (xᵢ₊₁ − xᵢ₋₂) xᵢ₋₁ − xᵢ + F, with white noise at 30 dB.

    forcing: F. The larger it is, the more happens between two samples, which are 0.05 apart.
    """
    ring = np.arange(channels)
    ahead, behind, two_behind = neighbours = [(ring + step) % channels for step in (1, -1, -2)]
    steps = math.ceil(forcing / 10)
    step = _LORENZ_PERIOD / steps

    def slope(x: Array) -> Array:
        return np.asarray((x[ahead] - x[two_behind]) * x[behind] - x + forcing)

    series, state = np.empty((n + RUN_IN // 5, channels)), rng.standard_normal(channels)
    for row in series:
        for _ in range(steps):
            # The classical Runge-Kutta rule.
            first = slope(state)
            second = slope(state + step / 2 * first)
            third = slope(state + step / 2 * second)
            state = state + step / 6 * (first + 2 * (second + third) + slope(state + step * third))
        row[:] = state
    edges = np.zeros((channels, channels), bool)
    edges[neighbours, ring] = True
    return _network(rng, (series + 10**-1.5 * series.std() * rng.standard_normal(series.shape)).T, edges, n)


def _acyclic_graph(rng: np.random.Generator, channels: int, density: float) -> np.ndarray:
    """Random links, each from a channel to a later one."""
    causes, effects = rng.permutation(np.transpose(np.triu_indices(channels, 1)))[: round(density * (channels - 1))].T
    edges = np.zeros((channels, channels), bool)
    edges[causes, effects] = True
    return edges


def _tree(rng: np.random.Generator, channels: int) -> np.ndarray:
    """A link to each channel but the first, from a random earlier one."""
    edges, later = np.zeros((channels, channels), bool), np.arange(1, channels)
    edges[rng.integers(later), later] = True
    return edges


def _weights(rng: np.random.Generator, count: int, coupling: float) -> Array:
    return np.asarray(coupling * rng.uniform(0.5, 1, count) * rng.choice([-1.0, 1.0], count))


def _autoregression(
    rng: np.random.Generator,
    edges: np.ndarray,
    n: int,
    coupling: float,
    *,
    memory: Memory = "mixed",
    shape: str = "linear",
    at_once: float = 0.0,
    shocks: str = "gaussian",
) -> Array:
    """The channels of a graph without cycles, one after another. Each is standardised, so no variance builds up."""
    size = len(edges), n + RUN_IN
    series = rng.standard_normal(size) if shocks == "gaussian" else rng.standard_t(4, size) / math.sqrt(2)
    for node, parents in enumerate(edges.T):
        for parent, weight in zip(np.flatnonzero(parents), _weights(rng, parents.sum(), coupling), strict=True):
            lag = 0 if rng.random() < at_once else rng.integers(1, MAX_LAG + 1)
            series[node, lag:] += weight * shaped(shape, series[parent])[: size[1] - lag]
        poles = polynomial(rng, 2) if memory == "mixed" else np.array([1, -rng.uniform(0.7, 0.95) * (memory == "slow")])
        series[node] = unit(Filter(np.ones(1), poles)(series[node]))
    return series


def _spectral_radius(matrix: Array) -> float:
    """Of the autoregression with these weights, which stand side by side with the longest lag first."""
    channels, states = matrix.shape
    return float(np.abs(np.linalg.eigvals(np.vstack([np.eye(states)[channels:], matrix]))).max())


def _network(rng: np.random.Generator, series: Array, edges: np.ndarray, n: int) -> Network:
    """The record of `series`, which has a row for each channel. Their order is shuffled, so that it tells nothing."""
    order = rng.permutation(len(edges))
    truth = edges[np.ix_(order, order)].astype(float)

    def make(rows: Array, **options: Any) -> Network:
        return Network(rows, truth, **options)

    return rest_and_running(make, series[order].T, n)


def _dataset(name: str, draw: Callable[..., Network], *grids: Grid, group: str = "networks") -> Synthetic:
    vary = [{**grid, "start": grid.get("start", ["running"])} for grid in grids]
    return Synthetic(name, draw, vary, groups=[group], requires=["scipy.signal"])


def distorted_var(rng: np.random.Generator, n: Length = 1000, channels: Channels = 6) -> Network:
    """A linear vector autoregression behind noisy, slow, drifting, clipping or badly timed sensors."""
    return linear_var(rng, n, channels)


DATASETS = [
    _dataset(
        "linear-var",
        linear_var,
        {"channels": [3, 5, 10, 20]},
        {"channels": [10], "n": [200]},
        {"channels": [10], "coupling": [0.1]},
        {"channels": [10], "memory": ["slow"]},
    ),
    _dataset("nonlinear-var", nonlinear_var, {"channels": [5, 10], "shape": ["tanh", "square"]}),
    _dataset(
        "lag-zero", lag_zero, {"share": [0.5, 1]}, {"share": [1], "memory": ["none"], "shocks": ["gaussian", "heavy"]}
    ),
    _dataset("hidden-nodes", hidden_nodes, {"hidden": [2, 6]}),
    _dataset("filter-tree", filter_tree, {"own": [0, 0.1], "start": ["rest", "running"]}),
    _dataset("loops", loops, {"channels": [3, 5, 10]}),
    _dataset("rivers", rivers, {"channels": [5, 10], "travel": [0.5, 3]}),
    _dataset("lorenz-96", lorenz_96, {"forcing": [10, 30]}),
    _dataset(
        "distorted-var",
        distorted_var,
        {"snr_db": [10, 0]},
        {"n": [3000], "subsample": [3]},
        {"shift": [2]},
        {"trend": [10]},
        {"saturate": [0.5]},
    ),
    _dataset("linear-var-large", linear_var, {"channels": [50, 100]}, group="networks-large"),
    _dataset("nonlinear-var-large", nonlinear_var, {"channels": [50]}, group="networks-large"),
    _dataset("rivers-large", rivers, {"channels": [50]}, group="networks-large"),
    _dataset("lorenz-96-large", lorenz_96, {"channels": [40]}, group="networks-large"),
]
