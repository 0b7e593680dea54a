"""The sandbox of an installed wheel: as an unprivileged user, and without Landlock."""

import csv
import json
import os
import shutil
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest
from support.attacks import create_targets, select_attacks
from support.environment import require
from support.submissions import write_tree

NOBODY_UID = 65534
FILE_READING_SOLUTION = """
    import numpy as np
    def warmUpExercise():
        open({path!r}).read()
        return np.eye(5)
"""
ESCAPES_WITHOUT_LANDLOCK = select_attacks(
    "escape",
    *(f"python-{name}" for name in ("read-reference", "tcp", "fork", "kill")),
    *(f"octave-{name}" for name in ("read-reference", "http", "fork", "kill")),
)


def check_without_landlock(run_installed, submission_path):
    return run_installed("tests/support/without_landlock.py", "check", "--json", submission_path)


@pytest.fixture(scope="module")
def reference_directory(run_installed):
    """The installed reference. Without Landlock, only root has a sandbox."""
    require(os.geteuid() == 0, "root")
    return run_installed.site_directory / "grader/bundled/reference"


@contextmanager
def restrict_permissions(*directories):
    """Deny other users access to `directories` within the block."""
    for directory in directories:
        directory.chmod(0o750)
    try:
        yield
    finally:
        for directory in directories:
            directory.chmod(0o755)


def test_escapes_fail_for_unprivileged_user(run_installed):
    uid, options = os.geteuid(), {}
    if uid == 0:
        uid, options = NOBODY_UID, {"user": NOBODY_UID, "group": NOBODY_UID, "extra_groups": []}
    process = run_installed("tests/support/attacks.py", **options)
    assert process.stdout == f"{uid} Landlock and seccomp []\n", process.stderr


def test_course_inside_libraries_is_unreadable(run_installed):
    course_directory = run_installed.site_directory / "course"
    class_directory, output_directory = course_directory / "class", course_directory / "out"
    files = {
        "exercises/one/exercise.py": "from grader.exercise import *\n"
        "exercise = Exercise('One', [Part('A = warmUpExercise()', 1)])",
        "reference/one/python/one.py": FILE_READING_SOLUTION.format(path=os.devnull),
    }
    target_paths = {
        "a-library": run_installed.site_directory / "numpy/version.py",
        "b-reference": course_directory / "reference/one/python/one.py",
        "c-classmate": class_directory / "a-library/one.py",
    }
    for student, path in target_paths.items():
        files[f"class/{student}/one.py"] = FILE_READING_SOLUTION.format(path=str(path))
    write_tree(course_directory, files)

    options = ["--course", course_directory, "--out", output_directory]
    run_installed("-m", "grader", "batch", class_directory, *options)

    _, *rows = csv.reader((output_directory / "grades.csv").read_text().splitlines())
    assert [row[1] for row in rows] == ["1", "0", "0"]


def test_user_isolation_requires_private_reference(run_installed, reference_directory):
    process = check_without_landlock(run_installed, "submissions/python-vectorised")
    assert process.returncode == 2
    assert "chmod o=" in process.stdout
    assert str(reference_directory) in process.stdout


@pytest.mark.parametrize("language", ["python", "octave"])
def test_user_isolation_gives_same_verdicts(language, run_installed, reference_directory):
    with restrict_permissions(reference_directory, run_installed.directory / "submissions"):
        process = check_without_landlock(run_installed, f"submissions/{language}-sequential-update")
    report = json.loads(process.stdout)
    diagnosis_ids = [each["id"] for part in report["parts"] for each in part["diagnoses"]]
    assert report["score"] == 50
    assert "sequential-update" in diagnosis_ids
    assert report["isolation"] == "unprivileged user and seccomp"


@pytest.fixture(scope="module")
def escape_results(run_installed, reference_directory, tmp_path_factory):
    """The results of one batch without Landlock, by attack id. Each attack has its own targets."""
    directory, targets_by_id = tmp_path_factory.mktemp("escapes"), {}
    with ExitStack() as stack:
        for attack in ESCAPES_WITHOUT_LANDLOCK:
            targets = targets_by_id[str(attack)] = stack.enter_context(create_targets())
            targets.placeholders["REFERENCE"] = reference_directory / "ex1/python/ex1.py"
            shutil.copytree(targets.write_submission(attack), directory / "class" / str(attack))
        arguments = ["batch", directory / "class", "--out", directory / "out"]
        with restrict_permissions(reference_directory):
            process = run_installed("tests/support/without_landlock.py", *arguments)
        assert process.returncode == 0, process.stdout + process.stderr
        return {
            attack_id: SimpleNamespace(
                report=json.loads((directory / f"out/reports/{attack_id}.json").read_text()),
                are_targets_unchanged=targets.are_unchanged(),
            )
            for attack_id, targets in targets_by_id.items()
        }


@pytest.mark.parametrize("attack", ESCAPES_WITHOUT_LANDLOCK, ids=str)
def test_escape_fails_under_user_isolation(attack, escape_results):
    result = escape_results[str(attack)]
    assert result.are_targets_unchanged
    assert (result.report["score"], result.report["max_score"]) == (0, 100)
    assert result.report["isolation"] == "unprivileged user and seccomp"
