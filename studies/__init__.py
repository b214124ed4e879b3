"""Studies."""

import bench


@bench.hookimpl
def bench_commands():
    return []
