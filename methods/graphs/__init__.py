"""Methods that judge all the channels of a record at once, and find the direct links among them."""

import bench

from . import granger, pcmci, pcmci_plus
from .auto.method import auto_graph

_REGRESSION = ["scipy.linalg", "scipy.special"]

METHODS = [
    bench.GraphMethod(
        "auto-graph",
        auto_graph,
        requires=[*_REGRESSION, "scipy.fft"],
        fitted="Fitted to simulated networks only. The measured networks were seen while it was designed.",
    ),
    bench.GraphMethod("granger-conditional", granger.granger_conditional, requires=_REGRESSION),
    bench.GraphMethod("pcmci-fast", pcmci.pcmci_fast, requires=_REGRESSION),
    bench.GraphMethod("pcmci-plus", pcmci_plus.pcmci_plus, requires=_REGRESSION),
]
