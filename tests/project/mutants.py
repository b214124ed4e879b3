"""Break each core formula in a copy of the project, and check that a test fails. Run by `nox -s mutants`."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGES = {"bench": "bench", "methods": "bench_methods", "datasets": "bench_datasets", "studies": "bench_studies"}

# By test file: the source file, the true text, and the broken text.
MUTANTS = {
    "methods/test_sic.py": [
        ("methods/sic.py", "(effect / cause)", "(cause / effect)"),
        ("methods/sic.py", "np.log(ahead / behind)", "np.log(behind / ahead)"),
        ("methods/sic.py", "sxx / baseline, syy / baseline", "sxx * baseline, syy * baseline"),
        ("methods/spectra.py", "1.0, 2.0)", "2.0, 2.0)"),
        ("methods/spectra.py", "np.arange(segment) / segment", "np.arange(segment) / (segment - 1)"),
        ("methods/sic_diagnostics.py", "margin * variance", "margin * math.sqrt(variance)"),
    ],
    "methods/test_stability.py": [
        ("methods/stability/noiseless.py", "REGULARISATION = 1e-11", "REGULARISATION = 1e-30"),
        (
            "methods/stability/noiseless.py",
            "squared_gain(x, y), squared_gain(y, x)",
            "squared_gain(y, x), squared_gain(x, y)",
        ),
        (
            "methods/stability/windows.py",
            "x[start : start + window], y[start : start + window]",
            "x[1 : window + 1], y[1 : window + 1]",
        ),
        (
            "methods/stability/windows.py",
            "(backward - tilt) - (forward + tilt)",
            "(backward + tilt) - (forward - tilt)",
        ),
        (
            "methods/stability/noisy.py",
            "eta / windows.units[1], eta / windows.units[0]",
            "eta / windows.units[0], eta / windows.units[1]",
        ),
        ("methods/stability/interior_point.py", "min(best**2, ceiling)", "min(best, ceiling)"),
        ("methods/stability/interior_point.py", "effect - bound * size.sum()", "effect + bound * size.sum()"),
        ("methods/stability/iqc.py", "np.full(shift, np.inf)", "np.full(shift // 2, np.inf)"),
    ],
    "methods/test_time_order.py": [
        ("methods/lagged.py", "self.rows(lag) - rank - 1", "self.rows(lag) - rank"),
        ("methods/lagged.py", "8 * orders / rows", "16 * orders / rows"),
        ("methods/granger.py", "np.column_stack([effect, cause])", "np.column_stack([cause, effect])"),
        ("methods/granger.py", "ahead.gain - mirror_ahead.gain", "ahead.gain + mirror_ahead.gain"),
        ("methods/whitening.py", "[[1.0], -weights]", "[[1.0], weights]"),
        (
            "methods/phase_slope.py",
            "coherency[:, :-1].conj() * coherency[:, 1:]",
            "coherency[:, :-1] * coherency[:, 1:].conj()",
        ),
        ("methods/transfer_entropy.py", "+ own - with_next", "- own + with_next"),
    ],
    "methods/test_link.py": [
        ("methods/dependence.py", "[sums[-reach:], sums[: reach + 1]]", "[sums[-reach + 1 :], sums[: reach + 2]]")
    ],
    "methods/test_auto.py": [("methods/auto/weighing.py", "(turning, -turning)", "(turning, turning)")],
    "datasets/test_generators.py": [
        ("datasets/distortions.py", "-decibels / 20", "-decibels / 10"),
        (
            "datasets/distortions.py",
            "-shift if index in moved else shift",
            "shift if index in moved else -shift",
        ),
        ("datasets/synthetic.py", "np.array([-pole, 1.0])", "np.array([1.0, -pole])"),
    ],
    "bench/test_fairness.py": [
        ("bench/running/rows.py", "verdict.backward if swapped", "verdict.forward if swapped"),
        ("bench/planning/sampling.py", "if coin & 1 else", "if coin & 0 else"),
    ],
    "bench/test_networks.py": [
        ("bench/running/rows.py", "np.argsort(order)", "np.array(order)"),
        ("bench/scoring/graphs.py", "(first + last) / 2", "first"),
        ("bench/scoring/metrics.py", "balanced=True", "balanced=False"),
    ],
    "bench/test_scores.py": [
        ("bench/cube/views.py", "0.5 * (confidence == 0)", "1.0 * (confidence == 0)"),
        ("bench/scoring/uncertainty.py", "wrong + 1, LEVEL / 2", "wrong, LEVEL / 2"),
        ("bench/scoring/weights.py", "-2 - self.unit[:, None]", 'cells(self._cube, "draw")'),
    ],
    "bench/test_reading.py": [("bench/reading/order.py", "record = record[::-1]", "pass")],
}


def caught(tests, file, true, broken):
    folder, _, rest = file.partition("/")
    with tempfile.TemporaryDirectory() as copy:
        path = shutil.copytree(ROOT / folder, Path(copy, PACKAGES[folder])) / rest
        source = path.read_text("utf-8")
        if true not in source:
            raise SystemExit(f"{file} no longer holds {true!r}.")
        path.write_text(source.replace(true, broken), "utf-8")
        pytest = [sys.executable, "-P", "-m", "pytest", "-xq", "-n0", ROOT / "tests" / tests]
        return subprocess.run(pytest, env=os.environ | {"PYTHONPATH": copy}, capture_output=True).returncode == 1


if __name__ == "__main__":
    survivors = 0
    for tests, mutants in MUTANTS.items():
        for mutant in mutants:
            survivors += not (found := caught(tests, *mutant))
            print("caught  " if found else "SURVIVED", f"{mutant[0]}: {mutant[2]}", flush=True)
    sys.exit(bool(survivors))
