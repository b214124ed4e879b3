"""Runs in the other environment, which needs lingam and nothing of causal-direction-bench."""

import json
import sys

import lingam
import numpy as np

for line in sys.stdin:
    request = json.loads(line)
    series = np.array(request["series"])
    model = lingam.VARLiNGAM(lags=request["parameters"]["lag"], criterion=None)
    model.fit((series - series.mean(axis=0)) / series.std(axis=0))
    # lingam puts the effect first, and has a matrix for each lag.
    score = np.abs(model.adjacency_matrices_).max(axis=0).T
    print(json.dumps({"score": score.tolist(), "edges": (score > 0).tolist()}), flush=True)
