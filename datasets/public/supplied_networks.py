"""Two large collections of measured networks, read from archives that the user downloads and unpacks."""

from collections.abc import Iterator
from typing import Annotated, Literal

import numpy as np

from bench import Array, Between, InputError, Network, Recorded

from . import pickled_graph
from .supplied import beside, found

_RIVERS = "https://github.com/CausalRivers/benchmark/releases/download/First_release/product.zip"
_WALKS = "https://causalchamber.s3.eu-central-1.amazonaws.com/downloadables/wt_walks_v1.zip"
_ADJACENCIES = "https://github.com/juangamella/causal-chamber-package, under causalchamber/ground_truth/adjacencies"
MIN_ROWS = 50


def causalrivers(
    region: Literal["east_germany", "bavaria", "flood"] = "east_germany",
    gauges: Annotated[int, Between(2)] = 5,
    networks: Annotated[int, Between(1)] = 100,
    hours: Annotated[float, Between(0.25, 10**4)] = 6.0,
) -> Iterator[Network]:
    """The whole of CausalRivers: connected sets of gauges from about a thousand in Germany.

    Unpack the makers' product.zip into the data folder's causalrivers-all/. Times at which a gauge of a set has no
    value are left out, and the record has a break there. A set with under 50 times left is skipped.

    gauges: the size of a set. A river system with fewer gauges is taken whole.
    networks: the largest number of sets. They are drawn at random, and are the same in every run.
    hours: the readings, which are 15 minutes apart, are averaged over so many hours.
    """
    import pandas as pd

    path = found("causalrivers-all", f"rivers_ts_{region}.csv", f"Download {_RIVERS} and unpack it there.")[0]
    links = pickled_graph.links(beside(path, f"rivers_{region}.p"))
    header = pd.read_csv(path, nrows=0).columns
    chosen = _connected_sets([link for link in links if link[0] in header and link[1] in header], gauges, networks)
    table = pd.read_csv(path, index_col=0, usecols=[header[0], *{name for names in chosen for name in names}])
    table = table.set_axis(pd.to_datetime(table.index)).resample(pd.Timedelta(hours=hours)).mean()
    known = set(links)
    for names in chosen:
        edges = np.array([[(cause, effect) in known for effect in names] for cause in names], float)
        yield from _without_gaps(table[names].to_numpy(float), edges, region)


def _without_gaps(series: Array, edges: Array, system: str) -> Iterator[Network]:
    """The network of the complete rows, with a break at each gap, unless there are too few of them."""
    complete = np.flatnonzero(np.isfinite(series).all(axis=1))
    if len(complete) >= MIN_ROWS:
        yield Network(series[complete], edges, system, breaks=np.flatnonzero(np.diff(complete) > 1) + 1)


def _connected_sets(links: list[tuple[str, str]], size: int, count: int) -> list[list[str]]:
    """Up to `count` different sets of nodes, each grown from a node of its own by adding random neighbours."""
    neighbours: dict[str, set[str]] = {}
    for first, second in links:
        neighbours.setdefault(first, set()).add(second)
        neighbours.setdefault(second, set()).add(first)
    rng, sets = np.random.default_rng(0), dict[frozenset[str], None]()
    for start in rng.permutation(sorted(neighbours)).tolist():
        members, border = {start}, set(neighbours[start])
        while border and len(members) < size:
            members.add(added := sorted(border)[rng.integers(len(border))])
            border = (border | neighbours[added]) - members
        sets[frozenset(members)] = None
        if len(sets) == count:
            break
    return [sorted(members) for members in sets]


def chamber_walks() -> Iterator[Network]:
    """The wind tunnel of the Causal Chambers, while its actuators wander at random: one network for each run.

    Unpack the makers' wt_walks_v1.zip into the data folder's chambers-walks/, and add their graph,
    adjacency_wt_standard.csv. A channel that is constant in a run is left out of it.
    """
    import pandas as pd

    runs = found("chambers-walks", "actuators_random_walk_*.csv", f"Download {_WALKS} and unpack it there.")
    graph = found("chambers-walks", "adjacency_wt_standard.csv", f"It is at {_ADJACENCIES}.")[0]
    adjacency = pd.read_csv(graph, index_col=0)
    for path in runs:
        table = pd.read_csv(path, usecols=lambda name: name in adjacency)
        names = [name for name in table if table[name].nunique() > 1]
        if len(names) < 2:
            raise InputError(f"{path} does not have two changing columns that {graph.name} names.")
        yield from _without_gaps(
            table[names].to_numpy(float), adjacency.loc[names, names].to_numpy(float), "wind_tunnel"
        )


DATASETS = [
    Recorded(
        "causalrivers-all",
        causalrivers,
        on_request=True,
        credit="Stein, Shadaydeh, Blunk, Penzel and Denzler (2025), CausalRivers, from German state gauges,"
        f" under the licence dl-de/by-2-0. {_RIVERS}",
    ),
    Recorded(
        "chambers-walks",
        chamber_walks,
        on_request=True,
        credit=f"Gamella, Peters and Bühlmann (2025), Causal Chambers, under CC BY 4.0. {_WALKS}",
    ),
]
