"""A defect in a function's loops or conditions is named, in place of its symptom."""

from types import SimpleNamespace

import pytest
from support.bundled_exercises import create_seeded_key
from support.regression_sources import CORRECT_STEP, build_octave_files, build_python_files

from grader.judge.causes.blocks import build_nodes
from grader.judge.causes.context import _scan_python_statements
from grader.judge.causes.symptoms import diagnose_endless_loop

OCTAVE_STEP = "theta -= alpha / m * X' * (X*theta - y);"


def format_diagnoses(report, part_name):
    return " ".join(f"{each.title}. {each.message}" for each in report.part(part_name).diagnoses)


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (
            "g = 0; for i = 1:m, g += (X(i,:)*theta - y(i)) * X(i,:)'; theta -= alpha*g/9; end",
            "loop over the examples",
        ),
        (f"{OCTAVE_STEP} for iter = 1:2, end", "reuses the counter iter"),
        (
            f"{OCTAVE_STEP} if iter > 2 && J_history(iter-1) >= J_history(iter), break; end",
            "early exit is inverted",
        ),
        ("theta -= alpha / m * (X*theta - y) * X;", "transpose is missing"),
        ("Theta = theta - alpha / m * X' * (X*theta - y);", "It assigns Theta"),
    ],
)
def test_octave_descent_defect_is_named(step, expected, grade_files):
    files = build_octave_files(step=step)
    files = {name: files[name] for name in ("computeCost.m", "gradientDescent.m")}
    assert expected in format_diagnoses(grade_files(files), "gradientDescent")


def test_accumulator_without_reset_is_named(grade_files):
    cost = """J = 0
    h = 0
    for i in range(m):
        for j in range(len(theta)):
            h += theta[j] * X[i, j]
        J += (h - y[i]) ** 2
    return J / (2 * m)"""
    report = grade_files(build_python_files(cost))
    assert "accumulator h is never reset" in format_diagnoses(report, "computeCost")


def test_each_output_gets_its_defect(grade_files):
    source = build_python_files()["ex1.py"].replace("[]", "[0] * num_iters")
    source = source.replace(
        "m, history = len(y), ", "m = len(y)\n    alpha = 0.001\n    history = "
    )
    text = format_diagnoses(grade_files({"ex1.py": source}), "gradientDescent")
    assert "alpha is replaced with a constant" in text
    assert "appends to history" in text


def test_loop_invariant_output_is_named(grade_files):
    source = build_python_files(step=f"new_{CORRECT_STEP}")["ex1.py"]
    source = source.replace("theta))\n    return theta", "new_theta))\n    return new_theta")
    assert "same new_theta" in format_diagnoses(grade_files({"ex1.py": source}), "gradientDescent")


def test_short_loop_bound_is_named(grade_files):
    cost = "J = 0; i = 1;\nwhile i < m, J += (X(i,:)*theta - y(i))^2 / m^2; i++; end"
    files = {"computeCost.m": build_octave_files(cost)["computeCost.m"]}
    assert "skips the last" in format_diagnoses(grade_files(files), "computeCost")


def test_aliased_rows_are_named(grade_files):
    source = """def warmUpExercise():
    A = [[0] * 5] * 5
    for i in range(5):
        A[i][i] = 1
    return A
"""
    assert "same list" in format_diagnoses(grade_files({"ex1.py": source}), "warmUpExercise")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("p = 1 ./ (1 + exp(-h)) >= 0;", "true for every entry"),
        ("for i = 1:rows(X), if h >= 0, p(i) = 1; end, end", "Index h with i"),
        ("for i = 1:rows(X), if h(i) >= 0, p(i) = 1; end, p(i) = 0; end", "`else` is missing"),
    ],
)
def test_constant_label_causes_differ(body, expected, grade_files):
    source = f"function p = predict(theta, X)\nh = X * theta; p = zeros(size(h));\n{body}\nend\n"
    report = grade_files({"predict.m": source}, create_seeded_key("logistic"))
    assert expected in format_diagnoses(report, "predict")


@pytest.mark.parametrize(
    ("loop_body", "expected"),
    [
        ("i + 1", "The loop never changes i"),
        ("if x: i += 1", None),
        ("n -= 1", None),
        ("i, x = i + 1, 0", None),
        ("if x: break", None),
    ],
)
def test_endless_loop_needs_unchanged_condition(loop_body, expected):
    statements = list(_scan_python_statements(f"while i < n:\n    {loop_body}", 1))
    nodes = build_nodes(SimpleNamespace(statements=statements, assignments=[]))
    diagnosis = diagnose_endless_loop(nodes)
    assert (diagnosis and diagnosis.title) == expected


def test_loop_over_scalar_is_named(grade_files):
    cost = "J = 0; for i = m, J += (X(i,:)*theta - y(i))^2 / (2*m); end"
    files = {"computeCost.m": build_octave_files(cost)["computeCost.m"]}
    assert "Write 1:m" in format_diagnoses(grade_files(files), "computeCost")


def test_failing_input_sign_is_named(grade_files):
    source = (
        "import numpy as np\ndef sigmoid(z):\n    return 1 / (1 + np.exp(np.maximum(-z, -3 * z)))\n"
    )
    report = grade_files({"logistic.py": source}, create_seeded_key("logistic"))
    assert "wrong for negative inputs" in format_diagnoses(report, "sigmoid")


@pytest.mark.parametrize(
    ("part_name", "definition", "expected"),
    [
        (
            "normalEqn",
            "normalEqn(X, y):\n    Xt = X.T\n    return np.linalg.inv(X @ Xt) @ Xt @ y",
            "X and its transpose are multiplied in the wrong order",
        ),
        (
            "normalEqn",
            "normalEqn(X, y):\n    b = np.zeros(2)\n    for j in range(X.shape[1]):\n"
            "        b[j] = X[:, j] @ y\n    return np.linalg.solve(X.T @ X, b)",
            "b is created with the fixed length 2",
        ),
        (
            "computeCost",
            "computeCost(X, y, theta):\n    h = theta[0] * X[:, 0] + theta[1] * X[1, :]\n"
            "    return (h - y.ravel()) @ (h - y.ravel()) / (2 * len(y))",
            "A row of X is used where a column is needed",
        ),
    ],
    ids=["singular", "length", "row"],
)
def test_error_gets_cause_from_source(part_name, definition, expected, grade_files):
    report = grade_files({"ex1.py": f"import numpy as np\ndef {definition}\n"})
    assert expected in format_diagnoses(report, part_name)


@pytest.mark.parametrize("statement", ["count += 1", "other = y.sum()\n    J == other_total(y)"])
def test_unread_variable_is_not_blamed(statement, grade_files):
    source = (
        "def other_total(y):\n    return 1\n"
        f"def computeCost(X, y, theta):\n    J = 0\n    count = 0\n    {statement}\n    return J\n"
    )
    report = grade_files({"ex1.py": source})
    assert report.part("computeCost").status == "failed"
    assert "It assigns" not in format_diagnoses(report, "computeCost")
