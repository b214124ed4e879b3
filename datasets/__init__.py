"""The built-in datasets and distortions, as an ordinary plugin."""

import bench


@bench.hookimpl
def bench_datasets() -> "list[bench.Synthetic | bench.Recorded]":
    """The groups ``synthetic`` and ``stress``, and the public recordings."""
    from . import stress, synthetic
    from .public import accounts, catalogue, samples

    return [*synthetic.DATASETS, *stress.DATASETS, *catalogue.datasets(), *samples.DATASETS, *accounts.DATASETS]


@bench.hookimpl
def bench_distortions() -> "list[bench.Distortion]":
    """What recording does to a pair."""
    from . import distortions

    return distortions.DISTORTIONS
