"""VAR-LiNGAM from an environment of its own, made here by ``python3 -m venv lingam-env`` and ``pip install lingam``."""

import bench


@bench.hookimpl
def bench_methods():
    program = bench.Program(["lingam-env/bin/python", "answer.py"], {"lag": 3}, help="VAR-LiNGAM, by lingam.")
    return [bench.GraphMethod("varlingam-apart", program)]
