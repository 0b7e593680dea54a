"""Grading with the key that a student kit stores."""

import pytest
from support.authoring import write_kit
from support.environment import ROOT
from support.submissions import get_verdicts, grade_path

from grader.answer_key.factory import create_answer_key
from grader.answer_key.stored import KEY_FILE
from grader.errors import CourseError, GraderError
from grader.report.weights import Weights


@pytest.fixture(scope="module")
def stored_key(key, tmp_path_factory):
    return create_answer_key(write_kit(tmp_path_factory.mktemp("kit"), key, Weights()))


@pytest.mark.parametrize(
    "sample_name", ["python-sequential-update", "python-half-missing", "octave-vectorised"]
)
def test_stored_key_gives_same_report(stored_key, key, pool, sample_name):
    path = ROOT / "submissions" / sample_name
    assert grade_path(stored_key, path, pool) == grade_path(key, path, pool)


@pytest.mark.parametrize(
    ("step_count", "rows", "diagnosis_id"),
    [("num_iters - 1", ":", "one-step-too-few"), ("num_iters", "2:", "ignores-some-input")],
)
def test_stored_key_gives_general_diagnoses(
    stored_key, grade_files, step_count, rows, diagnosis_id
):
    source = f"""
        import numpy as np

        def computeCost(X, y, theta):
            return np.mean((X @ theta - y) ** 2) / 2

        def gradientDescent(X, y, theta, alpha, num_iters):
            history = np.zeros(num_iters)
            for step in range({step_count}):
                theta = theta - alpha / len(y) * ((X @ theta - y)[{rows}] @ X[{rows}])
                history[step] = computeCost(X, y, theta)
            return theta, history
        """
    report = grade_files({"ex1.py": source}, stored_key)
    assert get_verdicts(report)["gradientDescent"] == f"failed {diagnosis_id}"


def test_kit_rejects_secret_seed(stored_key):
    with pytest.raises(CourseError, match="student kit"):
        create_answer_key(stored_key.exercise, secret_seed=1)


@pytest.mark.parametrize(
    ("content", "error_type", "expected_message"),
    [(b"{", CourseError, "damaged"), (b'{"format": 3}', GraderError, "newer grader")],
)
def test_unreadable_key_raises_error(key, tmp_path, content, error_type, expected_message):
    kit = write_kit(tmp_path, key, Weights())
    (kit.directory / KEY_FILE).write_bytes(content)
    with pytest.raises(error_type, match=expected_message):
        create_answer_key(kit)


def test_ungraded_report_uses_kit_points(grade_files, key, tmp_path):
    kit = write_kit(tmp_path, key, Weights({"computeCost": 5}))
    report = grade_files({"notes.txt": ""}, create_answer_key(kit))
    assert (report.score, report.max_score) == (None, 65)
