"""Python causes that need unranked edits, a pair of edits, or the rejection of a passing edit."""

from contextlib import closing
from functools import partial

import pytest
from support.bundled_exercises import create_seeded_key
from support.localization import grade_python_part, join_titles, list_lines

COST = """\
import numpy as np
def computeCost(X, y, theta):
    m, n = X.shape
    predictions = X @ theta
    total = 0
    for i in range(m):
        total += (predictions[i] - y[i]) ** 2
    return total / (2 * m)
"""
CLIPPED_COST = """\
import numpy as np
def computeCost(X, y, theta):
    m, n = X.shape
    profit = X @ theta
    profit = np.maximum(profit, 0)
    total = ((profit - y) ** 2).sum()
    mean = total / (m - n)
    return mean / 2
"""
RESET_DESCENT = """\
import numpy as np
def gradientDescent(X, y, theta, alpha, num_iters):
    theta = np.zeros(2)
    history = np.zeros(num_iters)
    for step in range(num_iters):
        theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
        slope = np.tanh(theta[1])
        history[step] = np.cos(slope)
    return theta, history
"""
CHOLESKY = """\
import numpy as np
def normalEqn(X, y):
    gram = X.T @ X
    factor = np.linalg.cholesky(gram)
    theta = np.linalg.solve(factor, X.T @ y)
    return theta
"""
DESCENT = """\
import numpy as np
def gradientDescentMulti(X, y, theta, alpha, num_iters):
    m, n = X.shape
    history = np.zeros(num_iters)
    for step in range(num_iters):
        gradient = np.zeros(2)
        predictions = X @ theta
        for j in range(n):
            for i in range(m):
                gradient[j] += (predictions[i] - y[i]) * X[i, j]
        theta = theta - alpha * gradient / m
        history[step] = np.mean((X @ theta - y) ** 2) / 2
    return theta, history
"""


@pytest.fixture
def grade_part(key, pool, tmp_path):
    return partial(grade_python_part, key, pool, tmp_path)


def test_low_ranked_statement_is_repaired(grade_part):
    part = grade_part("gradientDescentMulti", DESCENT)
    assert list_lines(part)[0] == (6, True)


def test_pair_locates_both_faults(grade_part):
    part = grade_part("computeCost", CLIPPED_COST)
    assert sorted(list_lines(part)[:2]) == [(5, False), (7, False)]


def test_factorization_is_not_blamed(grade_part):
    part = grade_part("normalEqn", CHOLESKY)
    assert list_lines(part)[0] == (5, False)
    assert "cholesky" not in join_titles(part)


def test_tolerance_is_not_blamed(grade_part):
    code = COST.replace("    total = 0", "    epsilon = 1e-12\n    total = 0")
    part = grade_part("computeCost", code.replace("total / (2 * m)", "total / (2 * m) * epsilon"))
    assert list_lines(part)[0] == (9, True)


@pytest.mark.parametrize(
    ("old", "new", "title"),
    [
        ("predictions = X @ theta", "w = np.ones(len(theta)); predictions = X @ w", "never used"),
        ("total = 0", "total = 1", "and not from zero"),
    ],
)
def test_initial_value_reveals_second_fault(grade_part, old, new, title):
    part = grade_part("computeCost", COST.replace(old, new).replace("(2 * m)", "m"))
    assert title in join_titles(part)
    assert "1/2 is missing" in join_titles(part)


def test_list_attribute_reveals_second_fault(grade_part):
    code = COST.replace("X @ theta", "[row @ theta for row in X].ravel()")
    part = grade_part("computeCost", code.replace("(2 * m)", "m"))
    assert part.status == "error"
    assert "1/2 is missing" in join_titles(part)


def test_missing_reset_is_not_confirmed(grade_part):
    inner_loop = "for j in range(n):\n            h += X[i, j] * theta[j]\n        total += (h"
    code = COST.replace("predictions = X @ theta", "h = 0")
    part = grade_part("computeCost", code.replace("total += (predictions[i]", inner_loop))
    assert list_lines(part)[0] == (4, False)


def test_remaining_fault_has_other_reason(grade_part):
    part = grade_part("gradientDescent", RESET_DESCENT)
    assert "overwritten with a constant" in join_titles(part)
    assert "same reason" not in join_titles(part)


def test_each_output_gets_its_own_cause(pool, tmp_path):
    code = """\
import numpy as np
def costFunction(theta, X, y):
    m = len(y)
    h = 1 / (1 + np.exp(-X @ theta))
    eps = 1e15
    safe = np.clip(h, eps, 1 - eps)
    J = -(y @ np.log(safe) + (1 - y) @ np.log(1 - safe)) / m
    grad = X.T @ (h - y) // m
    return J, grad
"""
    with closing(create_seeded_key("logistic")) as key:
        cost, gradient = grade_python_part(key, pool, tmp_path, "costFunction", code).diagnoses
    assert cost.title.endswith("the assignment to eps")
    assert gradient.title.endswith("the assignment to grad")
