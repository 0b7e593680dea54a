"""Locating the faulty line of a failed part."""

from dataclasses import replace
from functools import partial

import pytest
from support.environment import ROOT
from support.submissions import write_tree

from grader.errors import WorkerLostError
from grader.execution import limits
from grader.grading.grader import Grader
from grader.grading.localization.search import InstrumentedRunner
from grader.grading.spec import GradingSpec
from grader.submission.loader import load_candidates_from_path

COST = """\
import numpy as np
def computeCost(X, y, theta):
    m = len(y)
    errors = X @ theta - y
    total = np.sum(errors ** 2)
    return total / (2 * m)
"""
DESCENT = """\
def gradientDescent(X, y, theta, alpha, num_iters):
    history = []
    for i in range(num_iters):
        theta[0] = theta[0] - alpha * np.mean(X @ theta - y)
        theta[1] = theta[1] - alpha * np.mean((X @ theta - y) * X[:, 1])
        history.append(computeCost(X, y, theta))
    return theta, history
"""
#: No known mistake, and no relation to the expected value, explains this.
UNEXPLAINED_COST = COST.replace("errors ** 2", "errors ** 2 + errors")
HALF_MISSING_COST = COST.replace("(2 * m)", "m")


@pytest.fixture
def grade_files(key, pool, tmp_path):
    def grade(files, localization="full", on_verdict=None):
        files = {"ex1.py": files} if isinstance(files, str) else files
        grader = Grader(GradingSpec(ROOT, "ex1", localization=localization), pool, key)
        load = partial(load_candidates_from_path, write_tree(tmp_path, files))
        return grader.grade_submission(load, on_verdict=on_verdict)

    return grade


def list_lines(report, part_name="computeCost"):
    return [(each.line, each.confirmed) for each in report.part(part_name).locations]


def test_edit_confirms_earlier_line(grade_files):
    report = grade_files(COST.replace("theta - y", "theta + y"))
    assert list_lines(report) == [(4, True)]
    values = report.part("computeCost").locations[0].values
    assert [(each.name, each.is_first_wrong) for each in values] == [
        ("X", False),
        ("y", False),
        ("theta", False),
        ("errors", True),
    ]
    assert "theta - y" not in report.to_json()


def test_octave_edit_confirms_line(grade_files):
    code = "function J = computeCost(X, y, theta)\n  e = X*theta + y;\n  J = e'*e/(2*rows(y));\nend"
    assert list_lines(grade_files({"computeCost.m": code})) == [(2, True)]


def test_helper_function_is_searched(grade_files):
    code = COST.replace("X @ theta - y", "compute_errors(X, y, theta)")
    helper = "def compute_errors(A, b, w):\n    return A @ w + b\n"
    assert list_lines(grade_files(code + helper)) == [(8, True)]


def test_message_uses_student_names(grade_files):
    report = grade_files(COST + DESCENT.replace("theta", "w"))
    location = report.part("gradientDescent").locations[0]
    assert (location.line, location.confirmed) == (11, False)
    assert location.message == "`w[1]` is computed from the new `w[0]`."


def test_edit_kind_becomes_diagnosis(grade_files):
    verdicts = []
    part = grade_files(UNEXPLAINED_COST, "unexplained", verdicts.append).part("computeCost")
    assert [each.id for each in part.diagnoses] == ["edit:extra_term"]
    assert [replace(part, locations=(), diagnoses=())] == [v.part(part.name) for v in verdicts]


def test_batch_skips_explained_edits(grade_files):
    assert list_lines(grade_files(HALF_MISSING_COST, "unexplained"))[0] == (6, False)


def test_syntax_error_has_location(grade_files):
    assert list_lines(grade_files(COST.replace("len(y)", "len y"))) == [(3, False)]


def test_timeout_locates_its_loop(grade_files, monkeypatch):
    monkeypatch.setattr(limits, "MAX_OUTPUT_BYTES", 10**6)
    code = COST.replace("    errors =", "    while m:\n        print('.' * 100)\n    errors =")
    (location,) = grade_files(code).part("computeCost").locations
    assert (location.line, location.message) == (4, "No line in this loop assigns `m`.")


def test_correct_work_skips_localization(grade_files):
    verdicts = []
    assert list_lines(grade_files(COST, on_verdict=verdicts.append)) == verdicts == []


def test_lost_worker_keeps_grade(grade_files, monkeypatch):
    def raise_lost_worker(*_):
        raise WorkerLostError("The worker was killed.")

    monkeypatch.setattr(InstrumentedRunner, "trace_cases", raise_lost_worker)
    assert grade_files(HALF_MISSING_COST) == grade_files(HALF_MISSING_COST, "off")


def test_ambiguous_repair_is_not_confirmed(grade_files):
    report = grade_files(COST.replace("errors ** 2)", "errors ** 2) / m"))
    assert sorted(list_lines(report)) == [(5, False), (6, False)]


def test_accumulator_reset_has_position_edit(grade_files):
    loop = "for error in errors:\n        total = 0\n        total += error ** 2"
    report = grade_files(COST.replace("total = np.sum(errors ** 2)", loop))
    location = report.part("computeCost").locations[0]
    assert location.line == 6
    assert location.message.startswith("This line resets `total` in every iteration. Moving")


def test_timeout_locates_update_outside_loop(grade_files, monkeypatch):
    monkeypatch.setattr(limits, "MAX_OUTPUT_BYTES", 10**6)
    loop = "    while m:\n        print('.' * 100)\n    m -= 1\n    errors ="
    assert list_lines(grade_files(COST.replace("    errors =", loop))) == [(6, False), (4, False)]


def test_reference_values_rank_first_deviation(grade_files):
    code = COST.replace("X @ theta - y", "np.tanh(X @ theta) - 3 * y")
    assert list_lines(grade_files(code))[0] == (4, False)


def test_two_edits_name_both_faults(grade_files):
    code = COST.replace("len(y)", "len(y) + 1").replace("errors ** 2", "np.abs(errors)")
    part = grade_files(code).part("computeCost")
    assert sorted(each.id.startswith("edit:") for each in part.diagnoses) == [False, True]
    assert sorted((each.line, each.confirmed) for each in part.locations[:2]) == [
        (3, False),
        (5, False),
    ]


def test_swapped_arguments_restate_symptom(grade_files):
    code = COST + DESCENT.replace("computeCost(X, y, theta)", "computeCost(theta, X, y)")
    lines = code.splitlines()
    lines[9:11] = ["        theta = theta - alpha * X.T @ (X @ theta - y) / len(y)"]
    (diagnosis,) = grade_files("\n".join(lines)).part("gradientDescent").diagnoses
    assert diagnosis.id == "bad-call"
    assert diagnosis.title == "The arguments of `computeCost` are in the wrong order"


def test_shape_error_locates_origin(grade_files):
    code = COST.replace("X @ theta - y", "np.repeat(X @ theta, 2)").replace("** 2", "@ y")
    assert list_lines(grade_files(code, "unexplained")) == [(4, False), (5, False)]


def test_extra_break_is_located(grade_files):
    code = """\
import numpy as np
def warmUpExercise():
    A = np.zeros((5, 5))
    for i in range(5):
        if i >= 0:
            A[i, i] = 1
            break
    return A
"""
    assert list_lines(grade_files(code), "warmUpExercise") == [(7, True)]


def test_loop_from_zero_is_located(grade_files):
    code = """\
function J = computeCost(X, y, theta)
  J = 0;
  for i = 0:rows(X) - 1
    J += (X * theta - y)(i) ^ 2 / (2 * rows(X));
  end
end
"""
    assert list_lines(grade_files({"computeCost.m": code})) == [(3, True), (4, False)]


def test_compensating_edit_is_not_confirmed(grade_files):
    code = COST.replace("    total =", "    scaled = np.tanh(errors) * np.exp(errors)\n    total =")
    report = grade_files(code.replace("errors ** 2", "scaled ** 2"))
    assert list_lines(report)[0] == (5, False)


def test_size_is_never_negated(grade_files):
    code = COST.replace("np.sum(errors ** 2)", "np.sum(errors * (y - X @ theta))")
    assert 3 not in dict(list_lines(grade_files(code)))


def test_discarded_expression_is_located(grade_files):
    code = COST.replace("return total / (2 * m)", "total / (2 * m)\n    return total")
    location = grade_files(code).part("computeCost").locations[0]
    assert location.line == 6
    assert location.message.startswith("The value of this line is not stored.")


def test_reused_counter_explains_index_error(grade_files):
    code = """\
def gradientDescent(X, y, theta, alpha, num_iters):
    history = np.zeros(num_iters)
    for i in range(num_iters):
        errors = X @ theta - y
        for i in range(len(y)):
            theta = theta - alpha * errors[i] * X[i] / len(y)
        history[i] = computeCost(X, y, theta)
    return theta, history
"""
    part = grade_files(COST + code).part("gradientDescent")
    assert part.locations[0].line == 11
    assert part.diagnoses[0].title == "An inner loop reuses the counter i"


def test_second_output_gets_own_cause(grade_files):
    code = """\
import numpy as np
def featureNormalize(X):
    X_norm = X / np.std(X, axis=0)
    mu = np.max(X, axis=0)
    return X_norm, mu, np.std(X, axis=0)
"""
    part = grade_files(code).part("featureNormalize")
    assert part.diagnoses[-1].title == "`max` is the wrong function in the assignment to mu"


def test_continuation_line_is_located(grade_files):
    report = grade_files(COST.replace("X @ theta - y", "(\n        X @ theta\n        + y\n    )"))
    assert list_lines(report) == [(6, True)]


def test_octave_continuation_line_is_located(grade_files):
    code = "function J = computeCost(X, y, theta)\ne = X*theta ...\n+ y;\nJ = meansq(e)/2;\nend"
    assert list_lines(grade_files({"computeCost.m": code})) == [(3, True)]


def test_slow_search_stops_at_time_limit(grade_files, monkeypatch):
    monkeypatch.setattr("grader.grading.localization.search.MAX_SEARCH_SECONDS", 0)
    source = COST.replace("theta - y", "theta + y").replace(
        "    m =", "    sum(range(10**6))\n    m ="
    )
    assert {confirmed for _, confirmed in list_lines(grade_files(source))} == {False}
