"""The noisy program in cvxpy, for any convex set of errors."""

import operator
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from bench import Array

from .windows import toeplitz

# From the cvxpy expression of the error, the constraints on it.
ErrorSet = Callable[[Any], Sequence[Any]]


def peak_bound(bound: float) -> ErrorSet:
    """No error exceeds `bound`."""
    return lambda error: [error <= bound, error >= -bound]


def squared_gain(cause: Array, low: Array, high: Array, allowed: ErrorSet, ceiling: float) -> float:
    """min ‖T(g)‖², up to `ceiling`, such that g∗cause plus an allowed error lies between `low` and `high`."""
    import cvxpy as cp

    n = len(cause)
    taps, gain = cp.Variable(n), cp.Variable()
    # T(g) with its columns reversed: a symmetric Hankel matrix with the same norm.
    hankel = cp.hstack([np.zeros(n - 1), taps])[np.add.outer(np.arange(n), np.arange(n))]
    constraints = [hankel << gain * np.eye(n), hankel >> -gain * np.eye(n)]
    output: Any = low
    if not np.array_equal(low, high):
        output, exact = cp.Variable(n), low == high
        for relation, limits, where in (
            (operator.eq, low, exact),
            (operator.ge, low, np.isfinite(low) & ~exact),
            (operator.le, high, np.isfinite(high) & ~exact),
        ):
            if where.any():
                constraints.append(relation(output[where], limits[where]))
    # The wrong direction is infeasible, or nearly so, and solvers fail there. So any miss is allowed, at
    # a price: the optimum is then a lower bound, exact where no miss is bought.
    miss, largest_miss = cp.Variable(n), cp.Variable()
    constraints += [miss <= largest_miss, miss >= -largest_miss]
    # One program in three scalings: each trips the solver now and then, but seldom on the same data.
    for price in (ceiling**0.5, 1.0, ceiling):
        error = output - toeplitz(cause) @ taps - miss * (price / ceiling)
        problem = cp.Problem(cp.Minimize(gain + price * largest_miss), [*constraints, *allowed(error)])
        with warnings.catch_warnings(action="ignore"), suppress(cp.SolverError):
            problem.solve(solver=cp.CLARABEL)
        if problem.status in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE):
            return min(float(problem.value) ** 2, ceiling)
    raise ArithmeticError(f"Clarabel ended as {problem.status or 'failed'}")
