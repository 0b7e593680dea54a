"""The causes that edits of a failed solution show."""

import pytest
from support.localization import localize_files

COST = """\
def computeCost(X, y, theta):
    total = 0
    for i in range(len(y)):
        error = X[i] @ theta - y[i]
        total += error ** 2
    return total / (2 * len(y))
"""
DESCENT = """\
def gradientDescent(X, y, theta, alpha, num_iters):
    history = []
    for i in range(num_iters):
        updated = theta - alpha * X.T @ (X @ theta - y) / len(y)
        theta = updated
        history.append(computeCost(X, y, theta))
    return theta, history
"""


@pytest.fixture
def diagnose_code(key, pool, tmp_path):
    def diagnose_code(code, part_name="computeCost", file_name="ex1.py"):
        return localize_files(key, pool, tmp_path, {file_name: code}, part_name).diagnoses

    return diagnose_code


def list_titles(diagnoses):
    return [each.title for each in diagnoses]


def test_stale_variable_is_named(diagnose_code):
    code = COST.replace("        total +=", "    for k in range(len(y)):\n        total +=")
    (diagnosis,) = diagnose_code(
        code.replace("error ** 2", "(error - y[k]) ** 2").replace(" - y[i]", "")
    )
    assert diagnosis.title.endswith("error is stale: it keeps its last value from an earlier loop")


def test_missing_copy_extends_known_mistake(diagnose_code):
    code = COST + DESCENT.replace("        theta = updated\n", "")
    (diagnosis,) = diagnose_code(code, "gradientDescent")
    assert diagnosis.id == "theta-not-stored"
    assert "updated" in diagnosis.title


def test_floor_division_explains_unchanged_output(diagnose_code):
    code = COST + DESCENT.replace(
        "alpha * X.T @ (X @ theta - y) / len(y)", "alpha // len(y) * X.T @ (X @ theta - y)"
    )
    assert list_titles(diagnose_code(code, "gradientDescent")) == [
        "theta never changes. The operator `//` is wrong in the assignment to updated"
    ]


def test_error_reveals_hidden_mistake(diagnose_code):
    code = COST.replace("+= error", "+= eror").replace("(2 * len(y))", "len(y)")
    assert [each.id for each in diagnose_code(code)] == ["undefined-name", "half-missing"]


def test_octave_line_has_two_faults(diagnose_code):
    code = "function J = computeCost(X, y, theta)\nJ = sum((X*theta - y) ^ 2) / rows(y);\nend"
    diagnoses = diagnose_code(code, file_name="computeCost.m")
    assert [each.id for each in diagnoses] == ["matrix-power", "half-missing"]


def test_repair_invents_no_mistake(diagnose_code):
    # Replacing += with = removes the error, and would count only one example.
    diagnoses = diagnose_code(COST.replace("    total = 0\n", ""))
    assert [each.id for each in diagnoses] == ["undefined-name"]


def test_equal_repairs_are_both_named(diagnose_code):
    code = COST.replace("i in range(len(y))", "i, row in enumerate(X, 1)").replace("X[i]", "row")
    assert list_titles(diagnose_code(code)) == [
        "Either the index of y is wrong in the assignment to error, "
        "or the loop over i has the wrong range"
    ]


def test_masking_repair_is_no_cause(diagnose_code):
    # Moving the product to the top passes too, and leaves both faults in the code.
    code = """\
import numpy as np
def normalEqn(X, y):
    X = np.c_[X, X[:, 1] ** 2]
    y = y - y.min()
    theta = np.linalg.pinv(X) @ y
    return theta
"""
    assert sorted(list_titles(diagnose_code(code, "normalEqn"))) == [
        "`X = np.c_[X, X[:, 1] ** 2]` is extra: it changes X, which was correct",
        "`y = y - y.min()` is extra: it changes y, which was correct",
    ]


def test_deletion_overrules_known_omission(diagnose_code):
    code = "from numpy.linalg import inv, solve\ndef normalEqn(X, y):\n"
    (diagnosis,) = diagnose_code(code + "    return solve(inv(X.T @ X), X.T @ y)", "normalEqn")
    assert diagnosis.id == "inverse-missing"
    assert diagnosis.title == "There is an extra `inv` in the `return` statement"


def test_one_edit_overrules_two_mistakes(diagnose_code):
    code = "def computeCost(X, y, theta):\n    m = len(y)\n    errors = X @ theta - y\n"
    # The result equals that of errors that are neither squared nor averaged.
    assert list_titles(diagnose_code(code + "    return (errors * m).sum() / (2 * m)")) == [
        "m is the wrong variable in the `return` statement",
        "No other change is needed",
    ]


def test_assigning_condition_is_named(diagnose_code):
    code = "function A = warmUpExercise()\nA = eye(5);\nk = 1;\nif (k = 2)\nA = -A;\nend\nend"
    diagnoses = diagnose_code(code, "warmUpExercise", "warmUpExercise.m")
    assert list_titles(diagnoses) == ["A condition assigns to k, and does not compare it"]


def test_size_vector_divisor_is_named(diagnose_code):
    code = "function J = computeCost(X, y, theta)\nm = size(y);\nJ = 1/m/2 * sumsq(X*theta-y);\nend"
    (title,) = list_titles(diagnose_code(code, file_name="computeCost.m"))
    assert title.startswith("m is a pair of sizes")


def test_identity_comparison_is_an_operator(diagnose_code):
    code = COST.replace("        total +=", "        if X[i, 0] is True:\n            total +=")
    code = code.replace("    return", "        else:\n            pass\n    return")
    assert "The operator `is` is wrong" in list_titles(diagnose_code(code))[0]
