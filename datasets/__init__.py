"""The built-in datasets and distortions, as an ordinary plugin."""

import bench


@bench.hookimpl
def bench_datasets() -> "list[bench.Synthetic | bench.Recorded]":
    """The groups of simulated pairs and networks, and the public recordings."""
    from . import networks, relations, stress, synthetic
    from .public import accounts, catalogue, samples, supplied_networks

    simulated = [*synthetic.DATASETS, *stress.DATASETS, *relations.DATASETS, *networks.DATASETS]
    return [*simulated, *catalogue.datasets(), *samples.DATASETS, *accounts.DATASETS, *supplied_networks.DATASETS]


@bench.hookimpl
def bench_distortions() -> "list[bench.Distortion]":
    """What recording does to a pair or a network."""
    from . import distortions

    return distortions.DISTORTIONS
