"""An exercise with an Octave reference gives the same scores wherever it is graded."""

import csv
import json
import os
import re
import shutil

import pytest
from support.environment import require
from support.exports import (
    RETURN_MSE,
    SEED,
    SUBMISSIONS,
    build_python_submission,
    build_syscall_blocker,
)
from support.submissions import write_tree

from grader import Report

MAX_SCORE = 25
SCORES = {"python-correct": 25, "python-summed": 5, "octave-correct": 25, "octave-summed": 5}
#: Each has both languages and both scores. The batch grades all four.
WRONG_IN_PYTHON = ("python-summed", "octave-correct")
WRONG_IN_OCTAVE = ("python-correct", "octave-summed")


def get_language(student):
    return student.split("-")[0]


def get_expected_diagnosis_ids(student):
    return ["not-averaged"] if student.endswith("summed") else []


def assert_expected_report(report_json, student):
    report = Report.from_json(report_json)
    assert (report.score, report.max_score) == (SCORES[student], MAX_SCORE)
    assert report.language == get_language(student)
    diagnosis_ids = [diagnosis.id for diagnosis in report.parts[0].diagnoses]
    assert diagnosis_ids == get_expected_diagnosis_ids(student)


@pytest.fixture(scope="module")
def kit_directory(simulator):
    """The kit, installed as its README says by a student who already has the full grader."""
    directory = simulator.root / "kit"
    shutil.unpack_archive(simulator.root / "kit.zip", directory)
    simulator.create_environment(directory / ".venv")
    python_path = directory / ".venv/bin/python"
    arguments = ("-m", "pip", "install", "-r", "requirements.txt")
    simulator.run_command(python_path, *arguments, cwd=directory)
    return directory


def test_batch_gives_expected_scores(simulator):
    simulator.run_grader("batch", "class", "--out", "graded", *simulator.options)
    with open(simulator.root / "graded/grades.csv") as grades_file:
        scores = {row["student"]: float(row["score"]) for row in csv.DictReader(grades_file)}
    assert scores == SCORES


@pytest.mark.parametrize("student", WRONG_IN_OCTAVE)
def test_check_gives_expected_score(simulator, student):
    output = simulator.run_grader("check", f"class/{student}", "--json", *simulator.options)
    assert_expected_report(output, student)


@pytest.mark.parametrize("student", WRONG_IN_PYTHON)
def test_kit_gives_expected_score(simulator, kit_directory, student):
    grader_path, language = kit_directory / ".venv/bin/grader", get_language(student)
    arguments = ("start", "demo", student, "--language", language, "--course", ".")
    simulator.run_command(grader_path, *arguments, cwd=kit_directory)
    workspace = write_tree(kit_directory / student, SUBMISSIONS[student])
    # A Python student needs no Octave, though the reference does.
    variables = {"OCTAVE_EXECUTABLE": "missing"} if language == "python" else {}
    process = simulator.run_command(
        grader_path, "check", "--json", cwd=workspace, exit_statuses=(0, 1), **variables
    )
    assert_expected_report(process.stdout, student)


@pytest.mark.parametrize("student", WRONG_IN_PYTHON)
def test_gradescope_gives_expected_score(simulator, student):
    result = simulator.submit_files("gradescope", SUBMISSIONS[student])
    (test,) = result["tests"]
    assert result["score"] == test["score"] == SCORES[student]
    assert test["max_score"] == MAX_SCORE
    assert test["tags"] == get_expected_diagnosis_ids(student)
    assert bool(re.search(r"Look at \S+, line", test["output"])) == student.endswith("summed")


@pytest.mark.parametrize("student", WRONG_IN_OCTAVE)
def test_prairielearn_gives_expected_score(simulator, student):
    result = simulator.submit_files("prairielearn", SUBMISSIONS[student])
    (test,) = result["tests"]
    assert result["score"] == SCORES[student] / MAX_SCORE
    assert (test["points"], test["max_points"]) == (SCORES[student], MAX_SCORE)
    assert ("not averaged" in test["message"]) == bool(get_expected_diagnosis_ids(student))


def test_secret_cases_count_privately(simulator):
    body = f"print(predictions); assert max(predictions) < 700, predictions; {RETURN_MSE}"
    result = simulator.submit_files("gradescope", build_python_submission(body))
    assert result["score"] == 0
    assert "secret" in result["tests"][0]["output"]
    assert not re.search(f"731|{SEED}", json.dumps(result) + simulator.log)


def test_permissions_hide_bundle_without_landlock(simulator):
    require(os.geteuid() == 0, "root")
    names = ["source/settings.toml", "submission_metadata.json", "results/results.json"]
    paths = [str(simulator.root / "autograder" / name) for name in names]
    body = f"import os; raise ValueError([os.access(path, os.R_OK) for path in {paths}])"
    wrapper_command = build_syscall_blocker("landlock_create_ruleset")
    result = simulator.submit_files("gradescope", build_python_submission(body), wrapper_command)
    assert "unprivileged user" in result["output"]
    assert "[False, False, False]" in result["tests"][0]["output"]


def test_infinite_loop_is_graded(simulator):
    files = build_python_submission("while y[0] < 1e9: y[0]")
    result = simulator.submit_files("prairielearn", files)
    assert (result["gradable"], result["score"]) == (True, 0)
    assert re.search("finish|time|long", result["tests"][0]["message"])
