"""The causes in classes, in later outputs and behind another fault, and that none is invented."""

from functools import partial

import pytest
from support.localization import grade_python_part, join_titles, list_lines

MODEL = """\
import numpy as np
class Model:
    def __init__(self, weights):
        self.weights = weights
    def compute_errors(self, X, y):
        errors = X @ self.weights - y
        return errors
def computeCost(X, y, theta):
    model = Model(theta)
    return np.mean(model.compute_errors(X, y) ** 2) / 2
"""
LOOP = """\
import numpy as np
def predict(X, weights):
    return [sum(X[i, j] * weights[j] for j in range(X.shape[1])) for i in range(X.shape[0])]
def computeCost(X, y, theta):
    predictions = predict(X, theta)
    total = 0
    for i in range(len(y)):
        total += (predictions[i] - y[i]) ** 2
    return total / (2 * len(y))
"""


@pytest.fixture
def grade_cost(key, pool, tmp_path):
    return partial(grade_python_part, key, pool, tmp_path, "computeCost")


def test_fault_in_method_is_located(grade_cost):
    assert list_lines(grade_cost(MODEL.replace("- y", "+ y"))) == [(6, True)]


def test_rule_reveals_second_fault(grade_cost):
    part = grade_cost(LOOP.replace("+=", "=+").replace("range(len(y))", "range(1, len(y))"))
    assert "Only one example counts. `=+` only assigns" in join_titles(part)
    assert "One example is left out" in join_titles(part)


def test_caller_of_raising_helper_is_blamed(grade_cost):
    part = grade_cost(LOOP.replace("predict(X, theta)", "predict(theta, X)"))
    assert "The arguments of `predict` are in the wrong order" in join_titles(part)
    assert list_lines(part)[0] == (5, True)


def test_two_errors_are_both_named(key, pool, tmp_path):
    code = (
        "import numpy as np\ndef normalEqn(X, y):\n    b = X @ y\n    A = X.T @ X\n"
        "    return np.linalg.solve(b, A)\n"
    )
    part = grade_python_part(key, pool, tmp_path, "normalEqn", code)
    assert part.diagnoses[0].title.endswith("in the assignment to b")
    assert "arguments of `solve`" in part.diagnoses[1].title


def test_skipping_a_raising_loop_invents_no_cause(grade_cost):
    code = LOOP.replace("total = 0", "total = (0, 0)[:]").replace("total +=", "total[0] +=")
    part = grade_cost(code.replace("total /", "total[0] /"))
    assert join_titles(part) == "An element of a tuple is assigned"


def test_list_target_defines_its_names(grade_cost):
    code = LOOP.replace("total = 0", "[m, n] = X.shape; total = 0").replace("y[i]", "y(i)")
    assert join_titles(grade_cost(code.replace("2 * len(y)", "2 * m"))) == (
        "An array is indexed with ( )"
    )


def test_emptied_loop_invents_no_cause(grade_cost):
    code = LOOP.replace("range(len(y))", "range(len(y) + 1)").replace("** 2", "* 2")
    titles = join_titles(grade_cost(code))
    assert "The loop over i has the wrong range" in titles
    assert "always 0" not in titles
    assert "not squared" in titles


def test_cause_replaces_the_usual_causes_of_its_effect(grade_cost):
    (diagnosis,) = grade_cost(LOOP.replace("total += ", "total <- total + ")).diagnoses
    assert diagnosis.title.startswith("The cost is always 0. `<-` compares")
    assert diagnosis.message == "Look at line 8 in ex1.py."
