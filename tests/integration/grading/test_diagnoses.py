"""Wrong code, run in real interpreters, gets its true cause."""

import re

import pytest
from support.regression_sources import (
    CORRECT_STEP,
    OCTAVE_COST,
    build_octave_files,
    build_python_files,
)
from support.submissions import get_verdicts, read_sample


@pytest.mark.parametrize(
    ("cost", "diagnosis"),
    [
        ("J = 1/2*m * sum((X*theta - y).^2);", "multiplied-by-m"),
        ("J = sum(X*theta - y)^2 / (2*m);", "sum-squared"),
        ("J = (X*theta - y).^2 / (2*m);", "not-summed"),
        ("J = ones(m, 1) * sum((X*theta - y).^2) / (2*m);", "cost-repeated"),
        (
            "J = 0; for i = 1:m, J += (theta(1) + theta(2)*X(i) - y(i))^2 / (2*m); end",
            "ones-as-feature",
        ),
        ("J = sum((X*theta - y).^2) / (2*97);", "m-fixed"),
        ("h = X*theta; J = sum((h = y).^2) / (2*m);", "theta-replaced"),
        ("J = sum((theta'*X' - y).^2) / (2*m);", "row-minus-column"),
        ("J = 3 * sum((X*theta - y).^2) / (2*m);", "constant-factor"),
        ("J = -sum((X*theta - y).^2) / (2*m);", "wrong-sign"),
        ("J = 7 + sum((X*theta - y).^2) / (2*m);", "constant-offset"),
        ("J = int32(sum((X*theta - y).^2) / (2*m));", "integer-truncation"),
        ("J = sum((X*[1; 3] - y).^2) / (2*m);", "ignored-argument"),
        ("J = sum((X*theta - y(3)).^2) / (2*m);", "ignores-some-input"),
        ("J = sum((X*theta - circshift(y, 2)).^2) / (2*m);", "depends-on-order"),
        ("J = sum((X*theta - y).^2) / 0;", "not-a-number"),
        ("J = 0; for i = 1:97, J += (X(i,:)*theta - y(i))^2 / (2*m); end", "one-size-only"),
    ],
)
def test_octave_cost_mistake_is_named(cost, diagnosis, grade_files):
    report = grade_files(build_octave_files(cost))
    assert report.part("computeCost").diagnoses[0].id == diagnosis
    assert report.score == 60


@pytest.mark.parametrize(
    ("cost", "diagnosis", "message_part"),
    [
        ("J = sum((theta' * X - y).^2);", "shapes-do-not-fit", "1×2 by a 3×2"),
        ("J = sum((X*theta - y)^2);", "matrix-power", ".^"),
        ("J = theta(0);", "index-zero", "index 1"),
        ("J = X(2, m + 1);", "index-out-of-range", "3×2"),
        ("J = 2 * m(0.5);", "index-not-whole", "needs its *"),
        ("J = sum((X*Theta - y).^2);", "undefined-name", "Theta"),
        ("J = 2 * y / sigma;", "undefined-name", "sigma"),
        ("data = load('ex1data1.txt');", "loads-data", "arguments"),
        ("J = 2 * normpdf(1);", "unsupported-feature", "formula"),
        ("J = 2 * mean();", "wrong-arguments", "help"),
        ("for i in range(m):", "python-syntax", "1:n"),
        ("J = sum((X*theta - y).^2;", "syntax-error", "bracket"),
        ("keyboard; J = 2 * m;", "asks-for-input", "Remove"),
        ("<<<<<<< HEAD\nJ = 1;\n=======\nJ = 2;\n>>>>>>> mine", "conflict-markers", "Keep one"),
    ],
)
def test_octave_error_has_line_and_diagnosis(
    cost, diagnosis, message_part, grade_files, octave_pool
):
    report = grade_files(build_octave_files(cost), pool=octave_pool)
    part = report.part("computeCost")
    assert get_verdicts(report)["computeCost"] == f"error {diagnosis}"
    assert message_part in part.diagnoses[0].message
    assert (part.error.file, part.error.line) == ("computeCost.m", 3)
    assert not re.search("grader|/tmp", part.error.message.replace("graded", ""))
    assert report.score == 60


@pytest.mark.parametrize(
    ("step", "diagnosis"),
    [
        ("theta -= alpha / m * sum(X' * (X*theta - y));", "gradient-summed"),
        ("theta -= alpha * X' * (X*theta - y);", "step-not-averaged"),
        ("theta += alpha / m * X' * (X*theta - y);", "wrong-direction"),
        ("e = X*theta - y; theta -= alpha / m * [sum(e); sum(e * X(2))];", "not-weighted"),
        ("theta -= alpha * computeCost(X, y, theta);", "steps-by-cost"),
        (
            "for j = [2 1], theta(j) -= alpha / m * X(:,j)' * (X*theta - y); end",
            "sequential-update",
        ),
        ("theta = theta - alpha / m * (X*theta - y)' * X;", "step-is-a-row"),
        ("theta = ceil(theta - alpha / m * X' * (X*theta - y));", "whole-numbers"),
        ("theta -= 3 * alpha / m * X' * (X*theta - y);", "constant-factor"),
        (
            "for k = 1:1 + (iter == 1), theta -= alpha / m * X' * (X*theta - y); end",
            "one-step-too-many",
        ),
    ],
)
def test_octave_descent_mistake_is_named(step, diagnosis, grade_files):
    report = grade_files(build_octave_files(step=step))
    assert get_verdicts(report)["gradientDescent"] == f"failed {diagnosis}"
    assert report.score == 50


@pytest.mark.parametrize(
    ("cost", "verdict"),
    [
        ("J = np.sum((X @ theta - y) ** 2) / (2 * m)", "failed missing-return"),
        ("return 1 // (2 * m) * np.sum((X @ theta - y) ** 2)", "failed cost-always-zero"),
        ("return round(np.sum((X @ theta - y) ** 2) / (2 * m), 2)", "failed rounded"),
        ("return 32.07", "failed constant-result"),
        ("return np.sum((X * theta - y) ** 2) / (2 * m)", "failed elementwise-prediction"),
        ("return np.sum((X @ theta - y.reshape(-1, 1)) ** 2) / m", "failed half-missing"),
        ("return np.sum((X @ theta - y) ^ 2) / (2 * m)", "error caret-for-power"),
        ("return np.sum((np.dot(X.T, theta) - y) ** 2)", "error shapes-do-not-fit"),
        ("return 2 * np.loadtxt('ex1data1.txt')", "error loads-data"),
        ("return 2 * np.who()", "error dropped-feature"),
        ("import tensorflow; return 2 * m", "error unsupported-feature"),
        ("return 2 * erors", "error undefined-name"),
    ],
)
def test_python_cost_mistake_is_named(cost, verdict, grade_files):
    report = grade_files(build_python_files(cost))
    assert get_verdicts(report) == {"computeCost": verdict, "gradientDescent": "passed"}
    if error := report.part("computeCost").error:
        assert (error.file, error.line, error.code) == ("ex1.py", 4, cost)
    assert report.needs_review == (verdict.split()[1] in ("dropped-feature", "unsupported-feature"))


def test_accidental_one_element_array_fails(grade_files):
    report = grade_files(build_python_files(step="theta[0] = np.ones(num_iters) * 2"))
    assert get_verdicts(report)["gradientDescent"] == "error shapes-do-not-fit"


def test_sequential_update_shows_smallest_case(grade_files):
    example = grade_files(read_sample("octave-sequential-update")).part("gradientDescent").example
    assert (example.expected, example.got) == ("[1.2; 2.8]", "[1.2; 2.08]")


def test_aliased_sequential_update_is_named(grade_files):
    work = build_python_files()["ex1.py"].replace("    for i", "    temp = np.zeros(2)\n    for i")
    step = "for j in (0, 1): temp[j] = theta[j] - alpha / m * (X @ theta - y) @ X[:, j]"
    step += "\n        theta = temp"
    report = grade_files({"ex1.py": work.replace(CORRECT_STEP, step)})
    assert get_verdicts(report)["gradientDescent"] == "failed sequential-update"


def test_unknown_mistake_gets_no_diagnosis(grade_files):
    part = grade_files(build_octave_files("J = sum(sqrt(1 + (X*theta - y).^2)) / m;")).part(
        "computeCost"
    )
    assert (part.status, part.diagnoses) == ("failed", ())
    assert part.example.inputs == {"X": "[1 1; 1 2; 1 3]", "y": "[2; 4; 6]", "theta": "[3; 1]"}
    assert (part.example.expected, part.example.got) == ("0.83333", "1.5501")


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("scatter(x, y); xlabel('p'); ylabel('q'); figure;", "passed"),
        ("xlabel('p'); hold on; plot(x, y, 'r.', 'MarkerSize', 9); ylabel('q');", "passed"),
        ("plot(x, y); xlabel('p'); ylabel('q');", "failed points-joined"),
        ("plot(x, y, 'r-x'); xlabel('p'); ylabel('q');", "failed points-joined"),
        ("plot(x, y);", "failed points-joined axis-unlabelled"),
        ("plot(y, x, 'x'); xlabel('p'); ylabel('q');", "failed axes-swapped"),
        ("xlabel('p'); ylabel('q'); plot(x, y, 'x');", "failed axis-unlabelled"),
        ("plot(x, y, 'x'); xlabel('Profit'); ylabel('Population');", "failed labels-swapped"),
        ("plot(y, 'x'); xlabel('p'); ylabel('q');", "failed plots-other-data"),
    ],
)
def test_plot_mistake_is_named(body, verdict, grade_files):
    assert get_verdicts(grade_files({"plotData.m": f"function plotData(x, y)\n{body}\nend"})) == {
        "plotData": verdict
    }


@pytest.mark.parametrize(
    ("name", "body", "verdict"),
    [
        ("X = designMatrix(x)", "X = [ones(size(x)), x]';", "failed transposed"),
        (
            "[A, s, mu] = featureNormalize(X)",
            "mu = mean(X); s = std(X); A = (X - mu) ./ s;",
            "partial outputs-swapped",
        ),
        (
            "[A, mu, s] = featureNormalize(X)",
            "mu = mean(X); s = std(X); A = (X - mu) / s;",
            "failed matrix-division",
        ),
        (
            "[A, mu, s] = featureNormalize(X)",
            "mu = 3 * mean(X); s = std(X); A = (X - mu) ./ s;",
            "failed earlier-step-wrong constant-factor",
        ),
        ("t = normalEqn(X, y)", "t = (X'*X).^-1 * X'*y;", "failed elementwise-inverse"),
        ("A = warmUpExercise()", "A = sparse(eye(5)) > 0;", "passed"),
        ("A = warmUpExercise()", "A = complex(eye(5), 0);", "passed"),
        ("A = warmUpExercise()", "A = eye(5) * i;", "failed wrong-type"),
        ("A = warmUpExercise()", "A = eye(4);", "failed wrong-shape"),
    ],
)
def test_optional_part_gets_its_verdict(name, body, verdict, grade_files):
    part = re.search(r"(\w+)\(", name)[1]
    assert get_verdicts(grade_files({f"{part}.m": f"function {name}\n{body}\nend"})) == {
        part: verdict
    }


@pytest.mark.parametrize(
    ("source", "diagnosis"),
    [
        (OCTAVE_COST.format("cost = 2 * m;"), "output-never-set"),
        ("J = sum(X * theta);", "script-not-function"),
        ("function J = computeCost(X)\nJ = 2 * X;", "wrong-arguments"),
    ],
)
def test_malformed_octave_function_is_named(source, diagnosis, grade_files, octave_pool):
    report = grade_files(build_octave_files() | {"computeCost.m": source}, pool=octave_pool)
    assert get_verdicts(report)["computeCost"] == f"error {diagnosis}"


def test_call_of_subfunction_is_named(grade_files, octave_pool):
    files = build_octave_files("J = 2 * h(X);")
    files["warmUpExercise.m"] = (
        "function A = warmUpExercise()\nA = eye(5);\nend\nfunction h(x)\nend"
    )
    assert (
        get_verdicts(grade_files(files, pool=octave_pool))["computeCost"] == "error private-helper"
    )


def test_unset_second_output_is_partial(grade_files, octave_pool):
    files = build_octave_files()
    files["gradientDescent.m"] = files["gradientDescent.m"].replace("  J_history", "  costs")
    report = grade_files(files, pool=octave_pool)
    assert get_verdicts(report)["gradientDescent"] == "partial output-never-set"


def test_foreign_column_layout_is_not_blamed(grade_files):
    step = "theta[0] = theta[0] - alpha * (theta[0] - y[0]); theta[2] = 0"
    report = grade_files(build_python_files(step=step))
    assert get_verdicts(report)["gradientDescent"] == "error index-out-of-range"


@pytest.mark.parametrize("theta", ["theta", "theta.reshape(-1, 1)"])
def test_rounding_is_not_called_broadcasting(theta, grade_files):
    cost = f"return round(np.mean((X @ {theta} - y) ** 2) / 2, 5)"
    report = grade_files(build_python_files(cost))
    assert get_verdicts(report)["computeCost"] == "failed rounded"


def test_printing_starter_is_not_started(grade_files):
    source = "function J = computeCost(X, y, theta)\nJ = 0;\ndisp(size(X') - 1);\nend"
    assert get_verdicts(grade_files({"computeCost.m": source})) == {"computeCost": "not_started"}


def test_wrong_cost_adds_no_descent_diagnosis(grade_files):
    files = build_octave_files(
        "J = sumsq(X*theta - y) / m;", "theta -= alpha * X' * (X*theta - y);"
    )
    assert get_verdicts(grade_files(files))["gradientDescent"] == "failed step-not-averaged"
