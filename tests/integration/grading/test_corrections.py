"""Causes and locations that corrected copies of a Python solution show."""

from functools import partial

import pytest
from support.localization import grade_python_part, join_titles, list_lines

COST = """\
import numpy as np
def computeCost(X, y, theta):
    m = len(y)
    errors = X @ theta - y
    total = np.sum(errors ** 2)
    return total / (2 * m)
"""
NORMALIZE = """\
import numpy as np
def featureNormalize(X):
    mu = np.zeros(X.shape[1])
    sigma = np.zeros(X.shape[1])
    for j in range(X.shape[1]):
        mu[j] = X[:, j].mean()
        sigma[j] = X[:, j].std()
    return (X - mu) / sigma, mu, sigma
"""
PLOT = """\
import matplotlib.pyplot as plt
def plotData(x, y):
    plt.plot(x, y, "rx")
    plt.xlabel("Population")
    plt.ylabel("Profit")
    plt.grid()
"""


@pytest.fixture
def grade_part(key, pool, tmp_path):
    return partial(grade_python_part, key, pool, tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "line", "title"),
    [
        ("sigma = np.zeros(X.shape[1])", "sigma = mu", 4, "sigma is not a copy of mu"),
        ("sigma = np.zeros(X.shape[1])", "mu = sigma = mu * 0", 4, "are the same array"),
        ("mu = np.zeros(X.shape[1])", "mu = np.full(X.shape[1], 0)", 3, "array of integers"),
        ("X[:, j].mean()", "X[:][j].mean()", 6, "never a column"),
        (".std()", ".var() ** 1 / 2", 7, "binds more tightly"),
    ],
)
def test_defect_is_named_and_confirmed(grade_part, old, new, line, title):
    part = grade_part("featureNormalize", NORMALIZE.replace(old, new))
    assert title in join_titles(part)
    assert list_lines(part) == [(line, True)]


def test_mutable_default_locates_header(grade_part):
    code = COST.replace("theta):", "theta, terms=[]):").replace(
        "total = np.sum(errors ** 2)", "terms.extend(errors ** 2); total = sum(terms)"
    )
    part = grade_part("computeCost", code)
    assert "default value of terms" in join_titles(part)
    assert part.locations[0].line == 2


def test_harmless_alias_is_not_blamed(grade_part):
    code = COST.replace("total = np.sum(errors ** 2)", "e = errors; e **= 2; total = 2 * sum(e)")
    part = grade_part("computeCost", code)
    assert part.diagnoses
    assert "copy" not in join_titles(part)


@pytest.mark.parametrize(
    "code",
    [
        *("X.shape(0)", "len(y", "lambda = len(y)", "y.length", "len(y); print('m' + m)"),
        *("len(y); rows, columns, depth = X.shape", "len(y); y = y if y > 0 else y * 1"),
    ],
)
def test_error_reveals_second_fault(grade_part, code):
    part = grade_part("computeCost", COST.replace("len(y)", code).replace("- y", "+ y"))
    assert (part.status, part.score) == ("error", 0)
    assert len(part.diagnoses) == 2
    assert list_lines(part) == [(3, False), (4, False)]


@pytest.mark.parametrize(("method", "diagnosis_count"), [("var", 2), ("std", 1)])
def test_independent_output_is_judged(grade_part, method, diagnosis_count):
    code = NORMALIZE.replace("X[:, j].mean()", "np.dot(X)").replace("std", method)
    part = grade_part("featureNormalize", code)
    assert (part.status, part.score) == ("error", 0)
    assert len(part.diagnoses) == diagnosis_count
    assert ("variance" in join_titles(part)) == (method == "var")


def test_error_alone_adds_no_cause(grade_part):
    part = grade_part("computeCost", COST.replace("(2 * m)", "2(m)"))
    assert len(part.diagnoses) == 1


def test_corrected_code_is_never_shown(grade_part):
    part = grade_part("computeCost", COST.replace("np.sum(errors ** 2)", "2 * np.sum(errors ^ 2)"))
    assert len(part.diagnoses) == 2
    assert "errors ** 2" not in repr(part)


def test_nested_function_is_searched(grade_part):
    nested = "def subtract(h):\n        return h + y\n    errors = subtract(X @ theta)"
    part = grade_part("computeCost", COST.replace("errors = X @ theta - y", nested))
    assert list_lines(part) == [(5, True)]


@pytest.mark.parametrize(
    ("old", "new", "line"), [('"rx"', '"rx-"', 3), ("plt.ylabel", "plt.xlabel", 5)]
)
def test_plot_fault_locates_its_call(grade_part, old, new, line):
    assert list_lines(grade_part("plotData", PLOT.replace(old, new))) == [(line, False)]
