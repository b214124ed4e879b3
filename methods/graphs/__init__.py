"""Methods that judge all the channels of a record at once, and find the direct links among them."""

import bench

from . import granger, pcmci, pcmci_plus

_REGRESSION = ["scipy.linalg", "scipy.special"]

METHODS = [
    bench.GraphMethod("granger-conditional", granger.granger_conditional, requires=_REGRESSION),
    bench.GraphMethod("pcmci-fast", pcmci.pcmci_fast, requires=_REGRESSION),
    bench.GraphMethod("pcmci-plus", pcmci_plus.pcmci_plus, requires=_REGRESSION),
]
