"""`grader check` without `--exercise`, and with `--all`."""

import pytest
from support.batch_runs import INCOMPLETE
from support.bundled_exercises import read_reference
from support.environment import run_grader
from support.submissions import write_tree
from support.workspaces import capture_main

import grader


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    directory = tmp_path_factory.mktemp("repository")
    write_tree(directory / "a", {"ex1.py": INCOMPLETE})
    write_tree(directory / "b", read_reference("logistic", "python"))
    return directory


def test_check_names_the_recognised_exercise(repository):
    result = run_grader("check", repository / "b")
    assert result.returncode == 0
    assert "Recognised this work as logistic" in result.stderr


def test_several_exercises_select_the_default(repository):
    result = capture_main("check", repository)
    assert "several exercises: ex1, logistic" in result.stderr
    assert result.stdout.startswith("ex1 ")


def test_all_prints_line_per_exercise(repository):
    result = run_grader("check", "--all", repository)
    assert result.returncode == 1
    assert [line.split() for line in result.stdout.splitlines()] == [
        ["ex1", "50/100", str(repository / "a")],
        ["logistic", "100/100", str(repository / "b")],
    ]


def test_all_rejects_exercise_option(repository):
    result = capture_main("check", "--all", "--exercise", "ex1", repository)
    assert (result.returncode, result.stdout) == (2, "")
    assert "cannot be used with --all" in result.stderr


def test_grade_function_never_guesses(repository):
    assert grader.grade(repository / "b").exercise == "ex1"
