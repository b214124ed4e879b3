"""A method written in R: ``bench run --plugin plugin.py --methods lead-r --datasets delay``."""

import bench


@bench.hookimpl
def bench_methods():
    program = bench.Program(["Rscript", "lead.R"], {"lag": 1}, help="Lagged correlation, written in R.")
    return [bench.Method("lead-r", program)]
