"""Where the nodes and links of a directed graph go, with causes to the left of their effects.

This is the layered method of Sugiyama, Tagawa and Toda (1981). A link that skips layers gets a waypoint in each of
them, so that it passes between the nodes and never behind one.
"""

import itertools
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import networkx
import numpy as np
from scipy.optimize import isotonic_regression

Link = tuple[int, int]
_SWEEPS = 12
# The room that a waypoint takes in its layer, where a node takes 1.
_WAYPOINT = 0.5


@dataclass(frozen=True)
class Layout:
    """The layer and the height of each node and waypoint, and each link's route through them from left to right."""

    layers: dict[Hashable, int]
    heights: dict[Hashable, float]
    routes: dict[Link, list[Hashable]]
    crossings: int


def layered(links: Sequence[Link]) -> Layout:
    """Lay out `links`, which come strongest first. The weakest link of a loop is the one that runs backwards."""
    layers = _layers(links)
    routes: dict[Link, list[Hashable]] = {}
    for link in links:
        left, right = sorted(link, key=layers.__getitem__)
        waypoints = {(link, layer): layer for layer in range(layers[left] + 1, layers[right])}
        layers.update(waypoints.items())
        routes[link] = [left, *waypoints, right]
    steps = [step for route in routes.values() for step in itertools.pairwise(route)]
    graph = networkx.Graph(steps)
    columns: list[list[Hashable]] = [[] for _ in range(max(layers.values()) + 1)]
    for node in networkx.dfs_preorder_nodes(graph):
        columns[layers[node]].append(node)
    heights: dict[Hashable, float] = {node: row for column in columns for row, node in enumerate(column)}
    attempts = []
    for sweep in range(_SWEEPS):
        for layer in range(len(columns))[:: 1 if sweep % 2 else -1]:
            # Two sweeps in three look one way only, which untangles. The third looks both ways, which straightens.
            ignored = None if sweep % 3 == 2 else layer + (1 if sweep % 2 else -1)
            wanted = {
                node: float(
                    np.mean([heights[each] for each in graph[node] if layers[each] != ignored] or heights[node])
                )
                for node in columns[layer]
            }
            heights |= _spread(wanted)
        attempts.append(Layout(layers, dict(heights), routes, _crossings(steps, layers, heights)))
    return min(reversed(attempts), key=lambda layout: layout.crossings)


def _layers(links: Sequence[Link]) -> dict[Hashable, int]:
    """Each node's layer: right after its last cause or right before its first effect, whichever keeps links short."""
    acyclic: Any = networkx.DiGraph()
    acyclic.add_nodes_from(itertools.chain(*links))
    for cause, effect in links:
        acyclic.add_edge(*((effect, cause) if networkx.has_path(acyclic, effect, cause) else (cause, effect)))
    early = {node: layer for layer, nodes in enumerate(networkx.topological_generations(acyclic)) for node in nodes}
    attempts = [dict(early), dict(early)]
    for layers, always in zip(attempts, (False, True), strict=True):
        for node in reversed(early):
            if acyclic[node] and (always or acyclic.out_degree(node) >= acyclic.in_degree(node)):
                layers[node] = min(layers[effect] for effect in acyclic[node]) - 1
    return min(attempts, key=lambda layers: sum(layers[right] - layers[left] for left, right in acyclic.edges))


def _spread(wanted: dict[Hashable, float]) -> dict[Hashable, float]:
    """The heights nearest to those `wanted` at which nothing overlaps."""
    nodes = sorted(wanted, key=wanted.__getitem__)
    room = np.array([_WAYPOINT if isinstance(node, tuple) else 1.0 for node in nodes])
    packed = np.cumsum(room) - room / 2
    heights = isotonic_regression(np.array([wanted[node] for node in nodes]) - packed).x + packed
    return dict(zip(nodes, heights.tolist(), strict=True))


def _crossings(
    steps: list[tuple[Hashable, Hashable]], layers: dict[Hashable, int], heights: dict[Hashable, float]
) -> int:
    layer, left, right = np.array([(layers[start], heights[start], heights[end]) for start, end in steps]).T
    return int(((layer[:, None] == layer) & (left[:, None] < left) & (right[:, None] > right)).sum())
