"""The reports, batches, kits, courses and exports that a release stored open with the same scores.

tests/fixtures/stored/README.md describes the data. These tests use public interfaces only: the CLI,
the `grader` namespace, HTTP and files.
"""

import json
import re
import shutil
import sqlite3
import sys
import tomllib
from contextlib import closing

import pytest
from support.stored_data import (
    GRADER,
    STORED_FIXTURES,
    assert_contains,
    parse_rows,
    read_expected,
    restore_fixtures,
    run_command,
    summarize_report,
)
from support.workspaces import capture_main

import grader


def read_json(path):
    return json.loads(path.read_bytes())


def read_seed(path):
    return tomllib.loads(path.read_text())["seed"]


def read_charts(page_path):
    return re.findall(r"(?s)<figure\b.*?</figure>", page_path.read_text())


def run_stored_command(root, arguments):
    """Run the command line in this process, in `root` and with the stored trust marks."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        patch.setenv("XDG_STATE_HOME", str(root / "state"))
        patch.setenv("XDG_CONFIG_HOME", str(root / "config"))
        return capture_main(*arguments.split())


def read_stored_reports(batch_directory):
    with closing(sqlite3.connect(batch_directory / "grader-results.sqlite")) as database:
        return [text for (text,) in database.execute("SELECT report FROM results")]


def render_stored_reports(root, reports, **options):
    """Yield the path of the page that a batch writes for each JSON text in `reports`.

    A batch reuses only results with today's fingerprint. So this grades a stub submission, and
    replaces its cached result with each stored report.
    """
    (root / "stubs/stub").mkdir(parents=True)
    (root / "stubs/stub/stub.py").write_text("def plotData(x, y):\n    pass\n")
    list(grader.grade_class(root / "stubs", root / "pages", **options))
    for text in reports:
        with closing(sqlite3.connect(root / "pages/grader-results.sqlite")) as database, database:
            assert database.execute("UPDATE results SET report = ?", [text]).rowcount == 1
        (root / "pages/reports/stub.html").unlink()
        list(grader.grade_class(root / "stubs", root / "pages", **options))
        yield root / "pages/reports/stub.html"


@pytest.fixture(scope="module")
def regraded_batch(tmp_path_factory):
    """The batch of 0.2.0, resumed. Its new reports are the baseline for wording and charts."""
    root = restore_fixtures(tmp_path_factory.mktemp("batch"))
    shutil.rmtree(root / "batch/reports")
    (root / "batch/grades.csv").unlink()
    list(grader.grade_class(root / "submissions/line", root / "batch", course=root / "course"))
    return root / "batch"


@pytest.mark.parametrize(("version", "report_count"), [("0.1.0", 2), ("0.2.0", 6), ("0.3.0", 6)])
def test_stored_reports_keep_every_field(tmp_path, version, report_count):
    batch_directory = restore_fixtures(tmp_path, version) / "batch"
    reports = read_stored_reports(batch_directory)
    reports += [path.read_text() for path in batch_directory.glob("reports/*.json")]
    assert len(reports) == report_count
    for text in reports:
        assert_contains(json.loads(grader.Report.from_json(text).to_json()), json.loads(text))


def test_first_release_reports_render_pages(tmp_path):
    reports = read_stored_reports(restore_fixtures(tmp_path, "0.1.0") / "batch")
    for page_path, score in zip(render_stored_reports(tmp_path, reports), (60, 50), strict=True):
        assert f"{score} / 100" in page_path.read_text()


def test_first_release_batch_keeps_seed(tmp_path):
    root = restore_fixtures(tmp_path, "0.1.0")
    settings = (root / "batch/settings.toml").read_bytes()
    assert [r.score for r in grader.grade_class(root / "submissions", root / "batch")] == [60]
    assert (root / "batch/settings.toml").read_bytes() == settings


def test_resumed_batch_gives_same_grades(regraded_batch):
    for student, expected in read_expected("batch").items():
        report = read_json(regraded_batch / f"reports/{student}.json")
        assert summarize_report(report) == expected["report"]
        # 0.2.0 drew no chart of a difference.
        charts = read_charts(regraded_batch / f"reports/{student}.html")
        assert sum("yours minus" not in chart for chart in charts) == expected["chart_count"]
    expected_rows = parse_rows((STORED_FIXTURES / "0.2.0/batch/grades.csv").read_bytes())
    assert_contains(parse_rows((regraded_batch / "grades.csv").read_bytes()), expected_rows)


def test_resumed_batch_keeps_settings(regraded_batch):
    settings = (regraded_batch.parent / "batch-settings.toml").read_bytes()
    assert settings == (STORED_FIXTURES / "0.2.0/batch-settings.toml").read_bytes()


def test_stored_reports_render_student_figures(root, regraded_batch):
    reports = [t for t in read_stored_reports(root / "batch") if json.loads(t)["score"] == 0]
    assert len(reports) == 2
    page_paths = render_stored_reports(root, reports, exercise="line", course=root / "course")
    for text, page_path in zip(reports, page_paths, strict=True):
        baseline_path = regraded_batch / f"reports/{json.loads(text)['language']}-wrong.html"
        assert read_charts(page_path) == read_charts(baseline_path)
        assert "0.37" in re.sub(r"(?s)<figure\b.*?</figure>", "", page_path.read_text())


def test_packed_kit_gives_same_result(tmp_path):
    root = restore_fixtures(tmp_path, "0.3.0")
    arguments = "check submissions/line/python-wrong --course kit --json"
    report = json.loads(run_command(root, *GRADER, *arguments.split()).stdout)
    assert summarize_report(report) == read_json(root / "kit.expected.json")["python-wrong"]


@pytest.mark.parametrize("student", read_expected("kit"))
def test_kit_matches_its_source_course(root, regraded_batch, student):
    arguments = f"check submissions/line/{student} --course kit --json --html page.html"
    result = run_stored_command(root, arguments)
    assert result.returncode in (0, 1), result.stdout + result.stderr
    report = json.loads(result.stdout)
    assert summarize_report(report) == read_expected("kit")[student]
    baseline = read_json(regraded_batch / f"reports/{student}.json")
    for part, baseline_part in zip(report["parts"], baseline["parts"], strict=True):
        # The wrong `loss` functions fail only on a secret case, which a kit lacks.
        if part["name"] != "loss":
            for field in ("example", "lessons", "notes", "values"):
                assert part[field] == baseline_part[field]
            # A check also tries edits, whose cause replaces a symptom. A batch does not.
            for diagnosis, brief in zip(part["diagnoses"], baseline_part["diagnoses"], strict=True):
                assert diagnosis["id"] == brief["id"]
                is_replaced = diagnosis["message"].startswith("Look at line")
                assert is_replaced or diagnosis["title"].startswith(brief["title"])
    assert read_charts(root / "page.html") == read_charts(
        regraded_batch / f"reports/{student}.html"
    )


@pytest.mark.parametrize("exercise", read_expected("course"))
def test_authored_exercise_gives_same_scores(root, exercise):
    submission = root / "submissions" / ("spread" if exercise == "spread" else "scaffold")
    report = grader.grade(submission, exercise, course=root / "course")
    assert summarize_report(json.loads(report.to_json())) == read_expected("course")[exercise]


@pytest.mark.parametrize(
    ("platform", "home", "bundle", "submission", "script"),
    [
        ("gradescope", "autograder", "source", "submission", "source/run_autograder"),
        ("prairielearn", "grade", ".", "student", "tests/run.sh"),
    ],
    ids=["gradescope", "prairielearn"],
)
def test_exported_script_gives_same_scores(root, platform, home, bundle, submission, script):
    shutil.copytree(root / platform, root / home / bundle)
    shutil.copytree(root / "submissions/line/octave-wrong", root / home / submission)
    interpreter = root / "opt/grader/bin/python"
    interpreter.parent.mkdir(parents=True)
    interpreter.write_text('#!/bin/sh\nexec "$TEST_PYTHON" "$@"\n')
    interpreter.chmod(0o755)
    variables = {"GRADER_ROOT": str(root), "TEST_PYTHON": sys.executable}
    result = run_command(root, "bash", f"{home}/{script}", **variables)
    actual, expected = read_json(root / home / "results/results.json"), read_expected(platform)
    assert actual.get("score") == expected["score"], result.stderr
    fields = ("name", "score", "max_score", "tags", "points", "max_points")
    expected_tests = [{f: test[f] for f in fields if f in test} for test in expected["tests"]]
    assert_contains(actual["tests"], expected_tests)


def test_gradescope_reexport_keeps_seed(root):
    shutil.make_archive(root / "autograder", "zip", root / "gradescope")
    arguments = "export gradescope line --course course --out autograder.zip"
    result = run_stored_command(root, arguments)
    assert result.returncode == 0, result.stderr
    shutil.unpack_archive(root / "autograder.zip", root / "new")
    assert list(root.glob("new/**/*.whl"))
    assert read_seed(root / "new/settings.toml") == read_seed(root / "gradescope/settings.toml")


def test_prairielearn_reexport_keeps_seed_and_uuid(root):
    arguments = (
        "export prairielearn line --course course --out prairielearn --settings weights.toml"
    )
    result = run_stored_command(root, arguments)
    assert result.returncode == 0, result.stderr
    new, old = root / "prairielearn", STORED_FIXTURES / "0.2.0/prairielearn"
    assert list(new.rglob("*.whl"))
    assert read_seed(new / "tests/settings.toml") == read_seed(old / "tests/settings.toml")
    assert read_json(new / "info.json")["uuid"] == read_json(old / "info.json")["uuid"]
