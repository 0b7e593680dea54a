"""A batch's settings change its scores, and `grader check --settings` reproduces them."""

import json
from types import SimpleNamespace

import pytest
from support.batch_runs import (
    CORRECT,
    HALF_MISSING,
    SEQUENTIAL_UPDATE,
    append_text,
    run_batch,
    write_class,
    write_download,
)
from support.environment import run_grader
from support.submissions import write_tree
from support.workspaces import capture_main

from grader.errors import GraderError

SCORE_SETTINGS = """
[Points]
compute_cost = 30
plotData = 10
[credit]
sequential-update = 0.5
[overrides.C]
parts = { computeCost = 25 }
comment = "Only a factor."
[overrides.d]
score = 77.5
comment = "Seen on paper."
"""
ADJUSTED_GRADES = {"a": "100", "b": "75", "c": "95", "d": "77.5"}
LATE_SETTINGS = """
deadline = 2026-02-28
[late]
percent_per_day = 10
grace_minutes = 20
[extensions]
student002 = "2026-03-02 08:00"
"Student 003" = 2026-03-02 09:00:00
"""


@pytest.fixture(scope="module")
def adjusted_class(tmp_path_factory):
    """A class that is graded, rescored with `SCORE_SETTINGS`, and regraded after an edit."""
    directory = tmp_path_factory.mktemp("adjusted")
    class_directory = write_class(directory / "in", a=CORRECT, b=SEQUENTIAL_UPDATE, c=HALF_MISSING)
    write_tree(class_directory, {"d/notes.txt": ""})
    run_batch(class_directory, directory / "out")
    append_text(directory / "out/settings.toml", SCORE_SETTINGS)
    rescoring = run_batch(class_directory, directory / "out")
    append_text(class_directory / "c/ex1.py", "# changed\n")
    regrading = run_batch(class_directory, directory / "out")
    return SimpleNamespace(directory=directory, rescoring=rescoring, regrading=regrading)


def test_settings_rescore_without_executing(adjusted_class):
    run = adjusted_class.rescoring
    assert (run.executed_count, run.grades) == (0, ADJUSTED_GRADES)


def test_override_survives_regrading(adjusted_class):
    run = adjusted_class.regrading
    assert (run.executed_count, run.grades) == (1, ADJUSTED_GRADES)
    assert "Only a factor." in run.reports["c"].adjustments[0]


def test_appeal_reproduces_batch_report(adjusted_class):
    directory = adjusted_class.directory
    settings_path = directory / "out/settings.toml"
    process = run_grader("check", directory / "in/c", "--settings", settings_path, "--json")
    assert json.loads(process.stdout) == json.loads((directory / "out/reports/c.json").read_text())


@pytest.fixture(scope="module")
def late_class(tmp_path_factory):
    """A class that is graded with `LATE_SETTINGS`, in a file outside the output directory."""
    directory = tmp_path_factory.mktemp("late")
    download_path = write_download("blackboard", directory, CORRECT, SEQUENTIAL_UPDATE, CORRECT)
    settings_path, output_directory = directory / "rules.toml", directory / "out"
    settings_path.write_text(LATE_SETTINGS, encoding="utf-16")
    return SimpleNamespace(
        download_path=download_path,
        output_directory=output_directory,
        settings_path=settings_path,
        first_run=run_batch(download_path, output_directory, settings_path=settings_path),
    )


def test_extensions_reduce_late_penalty(late_class):
    assert list(late_class.first_run.grades.values()) == ["80", "45", "100"]


def test_appeal_reproduces_late_penalty(late_class):
    options = ["--settings", late_class.settings_path, "--student", "student001"]
    output = capture_main("check", late_class.download_path, *options).stdout
    assert "80 / 100" in output
    assert "33 h 15 min late, which costs 20%" in output


def test_rerun_reuses_settings_path(late_class):
    run = run_batch(late_class.download_path, late_class.output_directory)
    assert (run.executed_count, run.grades["student001"]) == (0, "80")


def test_rerun_requires_previous_settings(late_class, tmp_path):
    moved_path = late_class.settings_path.rename(tmp_path / "moved.toml")
    try:
        with pytest.raises(GraderError, match="does not exist"):
            run_batch(late_class.download_path, late_class.output_directory)
    finally:
        moved_path.rename(late_class.settings_path)
