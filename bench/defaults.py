"""Defaults that the API and the command line share. The latter shows them without importing numpy."""

DEFAULT_TRIALS = 100
# A network has dozens of links to score, and a pair method is called for each.
DEFAULT_NETWORK_TRIALS = 30
DEFAULT_TIMEOUT = "10m"
DEFAULT_METHOD = "auto"
DEFAULT_GRAPH_METHOD = "auto-graph"
