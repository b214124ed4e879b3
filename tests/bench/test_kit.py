from pathlib import Path

import numpy as np
import pytest
from support import command, failed_checks

import bench


def lead(x, y):
    return float(
        np.tanh(x[:-1] @ y[1:] / x.std() / y.std() / len(x)) - np.tanh(y[:-1] @ x[1:] / x.std() / y.std() / len(x))
    )


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        (lead, set()),
        (lambda x, y: lead(x, y) + 1, {"flips_under_a_swap"}),
        (lambda x, y: lead(x, y) * (1 + 1e-7 * np.random.default_rng().random()), {"repeatable"}),
        (lambda x, y: x.std() - y.std(), {"scale_free"}),
        (bench.Method("declared", lambda x, y: x.std() - y.std(), scale_free=False), set()),
        (lambda x, y: lead(x, y) + 0 * x[10], {"survives_short_input"}),
        (lambda x, y: lead(x, y) if len(x) < 5000 else None, {"survives_long_input"}),
        (lambda x, y: np.nan if np.array_equal(x, y) else lead(x, y), {"survives_perfect_dependence"}),
    ],
)
def test_each_fault_of_a_method_fails_its_own_check(method, expected):
    assert failed_checks(method) == expected


@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        (lambda rng: bench.Pair(*np.random.default_rng().random((2, 9))), "repeatable_from_the_seed"),
        (lambda rng: bench.Pair(*np.random.default_rng(0).random((2, 9))), "differs_across_trials"),
        (lambda rng: bench.Pair(rng.random(9), np.full(9, np.nan)), "finite"),
    ],
)
def test_each_fault_of_a_dataset_fails_its_check(draw, expected):
    assert expected in failed_checks(bench.Synthetic("faulty", draw))


def test_check_explains_a_failure():
    Path("bad.py").write_text(
        "import bench\n@bench.hookimpl\ndef bench_methods(): return [bench.Method('bad', lambda x, y: 1.0)]"
    )
    result = command("check", "bad", "--plugin", "bad.py")
    assert result.exit_code == 1
    assert "FAILED  bad: flips under a swap" in result.stdout
    assert "The runner swaps pairs by a coin" in result.stdout


def test_new_writes_a_plugin_that_passes_and_overwrites_nothing():
    assert command("new", "my-method").exit_code == 0
    assert command("check", "my-method", "my-method-demo", "--plugin", "my-method/bench_my_method.py").exit_code == 0
    for name, message in (("my-method", "exists already"), ("sic", "taken"), ("../up", "cannot name")):
        assert message in command("new", name).stderr
