"""Errors and wrong outputs get their cause, from the values and the source together."""

import pytest
from support.bundled_exercises import create_seeded_key
from support.regression_sources import OCTAVE_COST, OCTAVE_DESCENT, build_python_files
from support.submissions import get_verdicts

OCTAVE_CORRECT_COST = "J = sum((X*theta - y).^2) / (2*m);"
OCTAVE_GLOBAL_COST = (
    f"function J = computeCost(X, y, theta)\nglobal m\n{OCTAVE_CORRECT_COST}\nend\n"
)


def get_diagnosis_text(report, part_name):
    diagnosis = report.part(part_name).diagnoses[0]
    return f"{diagnosis.title}. {diagnosis.message}"


@pytest.mark.parametrize(
    ("cost", "expected"),
    [
        ("J = 0; j = sum((X*theta - y).^2) / (2*m);", "assigns j, which is never used"),
        ("cost = sum((X*theta - y).^2) / (2*m);", "assigns cost, but the result is J"),
        (f"{OCTAVE_CORRECT_COST}\nJ = 0;", "Line 4 resets J"),
        (f"X = [ones(m, 1), X];\n{OCTAVE_CORRECT_COST}", "second column of ones"),
        ("J = sum((theta' * X - y).^2);", "wrong order"),
        ("J = sum((X' * theta - y).^2);", "transposed where it should not be"),
        ("e = X*theta - y; J = e * e;", "lacks a transpose or a dot"),
        ("J = 0,5 / m * sum((X*theta - y).^2);", "decimal comma"),
        ("h = 1 / (1 + X*theta);\nJ = y' * h;", "/ is matrix division, so h is a row"),
        ("J = sum((X*Theta - y).^2);", "but theta does"),
    ],
)
def test_octave_cost_cause_is_named(cost, expected, grade_files):
    report = grade_files({"computeCost.m": OCTAVE_COST.format(cost)})
    assert expected in get_diagnosis_text(report, "computeCost")


@pytest.fixture(scope="module")
def logistic_key():
    return create_seeded_key("logistic")


@pytest.mark.parametrize(
    ("signature", "body", "expected"),
    [
        ("g = sigmoid(z)", "g = 1 ./ (1 + 2.718 .^ -z);", "approximation of e"),
        (
            "g = sigmoid(z)",
            "g = z; for i = 1:length(z), g(i) = 1 / (1 + exp(-z(i))); end",
            "use numel(z)",
        ),
        (
            "p = predict(theta, X)",
            "p = zeros(rows(X), 1); if X * theta >= 0, p(:) = 1; end",
            "runs once",
        ),
    ],
)
def test_octave_logistic_cause_is_named(signature, body, expected, grade_files, logistic_key):
    name = signature.split()[2].partition("(")[0]
    report = grade_files({f"{name}.m": f"function {signature}\n{body}\nend\n"}, logistic_key)
    assert expected in get_diagnosis_text(report, name)


def test_theta_rebuilt_as_row(grade_files):
    step = "d = X*theta - y; theta = [theta(1) - alpha*mean(d), theta(2)];"
    files = {
        "computeCost.m": OCTAVE_COST.format(OCTAVE_CORRECT_COST),
        "gradientDescent.m": OCTAVE_DESCENT.format(step),
    }
    assert "theta is rebuilt as a row" in get_diagnosis_text(grade_files(files), "gradientDescent")


@pytest.mark.parametrize(
    ("cost", "expected"),
    [
        ("return 1 if X @ theta > y else 0", "whole array is used as one condition"),
        ("import math; return math.pow(X @ theta - y, 2)", "math module is given an array"),
        ("return (m / 2).shape", "single number is used as an array"),
        ("return np.eye((m, m))", "tuple is given where one integer"),
        ("return np.zeros(m, 1)", "shape is passed as separate numbers"),
        ("return np.sum(X @ (X @ theta - y)) / m", "X is not transposed"),
        ("return theta @ X - y", "wrong order"),
        ("return (y > 0) - (y > 1)", "Booleans are subtracted"),
        ("return 2 * np.sum[y]", "function is indexed"),
        ("return [2 * m] / m", "list is used as an array"),
        ("return 1 / (2 * m)(X @ theta)", "product lacks its *"),
        ("n = X.size\n    return np.sum((X @ theta - y) ** 2) / (2 * n)", "every element of X"),
        ("return np.sum((X @ theta - y) ** 2) / (2 * m) * 1.000002", "off by +0.0002%"),
    ],
)
def test_python_cost_cause_is_named(cost, expected, grade_files):
    report = grade_files(build_python_files(cost))
    assert expected in get_diagnosis_text(report, "computeCost")


def test_octave_string_concatenation_is_harmless(grade_files, octave_pool):
    lines = [
        'fprintf("Rows: " + string(m) + ", cost: " + 2 * m + "\\n");',
        'assert(strcmp("a" + string(1) + num2str(2), "a12"));',
        'assert("a" + 1, 98);',
        OCTAVE_CORRECT_COST,
    ]
    report = grade_files({"computeCost.m": OCTAVE_COST.format("\n".join(lines))}, pool=octave_pool)
    assert get_verdicts(report) == {"computeCost": "passed"}


@pytest.mark.parametrize(
    ("assignment", "is_supplied"),
    [("m = length(y);", True), ("m = 97;", False), ("m = length(theta);", False)],
)
def test_only_row_count_global_is_supplied(assignment, is_supplied, grade_files):
    report = grade_files({"computeCost.m": OCTAVE_GLOBAL_COST, "main.m": f"global m\n{assignment}"})
    assert (report.part("computeCost").status == "passed") is is_supplied
    assert any("global variable m" in note for note in report.notes) is is_supplied


def test_misindexed_history_is_not_unsummed(grade_files):
    text = """function [theta, J] = gradientDescent(X, y, theta, alpha, num_iters)
  J = zeros(num_iters, 1);
  for i = 1:num_iters
    theta -= alpha * X' * (X * theta - y) / length(y);
    J(2) = mean((X * theta - y) .^ 2) / 2;
  end
end
"""
    part = grade_files({"gradientDescent.m": text}).part("gradientDescent")
    assert part.status == "partial"
    assert "not-summed" not in [diagnosis.id for diagnosis in part.diagnoses]


def test_swapped_call_is_not_blamed_on_broadcast(grade_files):
    text = """import numpy as np
def computeCost(X, y, theta):
    return np.mean((X @ theta - y) ** 2) / 2
def gradientDescent(X, y, theta, alpha, num_iters):
    history = np.zeros(num_iters)
    for index in range(num_iters):
        theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
        history[index] = computeCost(theta, X, y)
    return theta, history
"""
    part = grade_files({"ex1.py": text}).part("gradientDescent")
    assert [diagnosis.id for diagnosis in part.diagnoses] == ["bad-call"]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (
            "grad = zeros(size(theta)); J = costFunction(theta, X, y);",
            "grad of costFunction is not",
        ),
        ("J, grad = costFunction(theta, X, y);", "listed without [ ]"),
        ("J = sum(theta(y));", "in y are used as a mask"),
    ],
)
def test_octave_call_cause_is_named(call, expected, grade_files, logistic_key):
    files = {
        "costFunction.m": "function [J, grad] = costFunction(theta, X, y)\n"
        "h = 1 ./ (1 + exp(-X*theta)); grad = X' * (h - y) / numel(y);\n"
        "J = -mean(y .* log(h) + (1 - y) .* log(1 - h));\nend\n",
        "costFunctionReg.m": f"function [J, grad] = costFunctionReg(theta, X, y, lambda)\n{call}\n"
        "w = [0; theta(2:end)]; J += lambda * sumsq(w) / (2 * numel(y));\n"
        "grad += lambda * w / numel(y);\nend\n",
    }
    assert expected in get_diagnosis_text(grade_files(files, logistic_key), "costFunctionReg")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return np.abs(X * theta - y).sum()", "X is multiplied element by element"),
        ("return theta[1] + theta[2] * X[0, 1]", "theta is indexed from 1"),
        ("J = np.copyto(X, 1)\n    return J", "The result of .copyto is assigned"),
    ],
)
def test_python_source_cause_is_named(body, expected, grade_files):
    source = f"import numpy as np\ndef computeCost(X, y, theta):\n    {body}\n"
    assert expected in get_diagnosis_text(grade_files({"ex1.py": source}), "computeCost")
