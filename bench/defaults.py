"""Defaults that the API and the command line share. The latter shows them without importing numpy."""

DEFAULT_TRIALS = 100
DEFAULT_TIMEOUT = "10m"
DEFAULT_METHOD = "auto"
DEFAULT_GRAPH_METHOD = "auto-graph"
