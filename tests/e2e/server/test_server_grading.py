"""The grades that the server gives, and how the settings change them."""

import json
from datetime import UTC, datetime, timedelta

import psutil
import pytest
from support.environment import ROOT
from support.server import CORRECT_SAMPLE, SEQUENTIAL_UPDATE_SAMPLE, get_part, run_checked_server
from support.submissions import read_sample, write_tree
from support.workspaces import capture_main

STUDENT_KEYS = ["best", "late", "excused", "reader", "absent", "ungraded", "interrupted", "jax"]
CORRECT_SOURCE = read_sample(CORRECT_SAMPLE)["ex1.py"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with run_checked_server(tmp_path_factory.mktemp("server"), STUDENT_KEYS, TZ="EST5") as server:
        yield server


@pytest.fixture
def write_settings(server):
    """A function that sets the text after the seed in the settings file, for one test."""
    original_text = server.settings_path.read_text()
    yield lambda text: server.settings_path.write_text(f"{original_text}\n{text}")
    server.settings_path.write_text(original_text)


@pytest.fixture(scope="module")
def three_reports(server):
    """The reports of the student "best", whose second attempt is the best."""
    samples = (SEQUENTIAL_UPDATE_SAMPLE, CORRECT_SAMPLE, "python-untouched")
    return [server.grade_attempt("best", sample) for sample in samples]


@pytest.fixture(scope="module")
def deadline(server):
    """A deadline between two attempts of the student "late", which score 50 and then 100."""
    server.grade_attempt("late", SEQUENTIAL_UPDATE_SAMPLE)
    utc_time = datetime.now(UTC)
    server.grade_attempt("late", CORRECT_SAMPLE)
    # A deadline without a zone is in the server's, which is five hours behind UTC.
    return (utc_time - timedelta(hours=5)).replace(tzinfo=None).isoformat()


def test_best_attempt_is_the_grade(server, three_reports):
    assert [report["score"] for report in three_reports] == [50, 100, 0]
    assert server.fetch_grades()["best"] == "100"


def test_report_names_the_best_attempt(three_reports):
    assert "The best counts: 100 / 100, from attempt 2." in three_reports[2]["notes"][-1]


def test_unsupported_attempt_is_scored_and_flagged(server):
    source = CORRECT_SOURCE.replace("return np.sum(", "import jax; return np.sum(")
    for _ in range(2):
        server.grade_attempt("jax", {"ex1.py": source})
    assert server.fetch_grades()["jax"] == "60"
    page = server.fetch_class_page()
    assert "computeCost: The grader does not have jax." in page
    assert "Attempt 1 lost points at a feature" in page


def test_absent_student_has_no_grade(server):
    assert server.fetch_grades()["absent"] == ""


def test_check_reproduces_downloaded_attempt(server, three_reports, tmp_path):
    archive_path = tmp_path / "files.zip"
    response = server.get_as("instructor", "attempts/ex1/1/files?student=best")
    archive_path.write_bytes(response.content)
    options = ["--settings", server.settings_path, "--json"]
    output = capture_main("check", archive_path, *options).stdout
    assert json.loads(output.replace("files.zip/", ""))["parts"] == three_reports[0]["parts"]


@pytest.mark.parametrize(
    ("percent_per_day", "other_settings", "expected_grade"),
    [
        (10, "", "90"),
        (60, "", "50"),
        (60, "[extensions]\nlate = 2999-01-01", "100"),
        (100, "[credit]\nsequential-update = 0.5", "75"),
        (100, "[points]\ncomputeCost = 10", "20"),
    ],
)
def test_best_attempt_follows_current_settings(
    server, write_settings, deadline, percent_per_day, other_settings, expected_grade
):
    late_rule = f"[late]\npercent_per_day = {percent_per_day}"
    write_settings(f"deadline = {deadline}\n{late_rule}\n{other_settings}")
    assert server.fetch_grades()["late"] == expected_grade


@pytest.mark.usefixtures("three_reports")
def test_score_override_replaces_best_attempt(server, write_settings):
    write_settings('[overrides.best]\nscore = 7\ncomment = "Copied."')
    assert server.fetch_grades()["best"] == "7"
    note = server.wait_for_report("best", 2)["notes"][-1]
    assert "Your grade was set to 7 / 100: Copied." in note


@pytest.mark.parametrize("override", ["score = 30", "parts = { computeCost = 30 }"])
def test_override_applies_without_attempt(server, write_settings, override):
    write_settings(f'[overrides.absent]\n{override}\ncomment = "On paper."')
    assert server.fetch_grades()["absent"] == "30"
    assert "30 / 100" in server.get_as("absent", "assignments/ex1").text


@pytest.mark.parametrize(
    ("invalid_text", "expected_message"),
    [
        ("deadline = soon", "Invalid value"),
        ('[overrides.exused]\nscore = 1\ncomment = "x"', "Did you mean excused?"),
        ("deadline = 0001-01-01", "ex1.toml"),
    ],
)
def test_invalid_settings_block_only_downloads(
    server, write_settings, invalid_text, expected_message
):
    write_settings("[points]\nwarmUpExercise = 110")
    assert server.grade_attempt("excused", CORRECT_SAMPLE)["score"] == 200
    write_settings(invalid_text)
    assert server.grade_attempt("excused", CORRECT_SAMPLE)["score"] == 200
    assert expected_message in server.fetch_class_page()
    assert server.get_as("instructor", "class/ex1/grades.csv").status_code == 409


def test_student_code_cannot_read_settings(server):
    path = str(server.settings_path)
    function = f"def warmUpExercise():\n    raise Exception(open({path!r}).read())\n"
    number = server.send_attempt("reader", {"ex1.py": f"{CORRECT_SOURCE}\n{function}"})
    report = server.wait_for_report("reader", number)
    assert "PermissionError" in get_part(report, "warmUpExercise")["error"]["message"]
    seed = server.settings_path.read_text().split("seed = ")[1].split()[0]
    assert seed not in json.dumps(report)
    assert seed not in server.get_as("reader", f"attempts/ex1/{number}").raise_for_status().text


def test_report_omits_secret_case_output(server, tmp_path):
    # The function is correct, so it also runs on the secret cases.
    function = "def computeCost(X, y, theta):\n    print('saw', y[0])\n"
    function += "    return np.mean((X @ theta - y) ** 2) / 2\n"
    files = {"ex1.py": f"{CORRECT_SOURCE}\n{function}"}
    public_report = json.loads(capture_main("check", write_tree(tmp_path, files), "--json").stdout)
    public_part = get_part(public_report, "computeCost")
    assert public_part["status"] == "passed"
    assert public_part["printed"].startswith("saw")
    assert get_part(server.grade_attempt("reader", files), "computeCost") == public_part


def test_missing_solution_is_stored_ungraded(server):
    number = server.send_attempt("ungraded", {"notes.py": "x = 1"})
    report = server.wait_for_report("ungraded", number)
    assert report["score"] is None
    assert report["problem"].startswith("No solution was found")
    assert server.fetch_grades()["ungraded"] == ""
    assert server.fetch_files("ungraded", number) == {"notes.py": b"x = 1"}


def test_conflicting_versions_are_ungraded(server):
    samples = (SEQUENTIAL_UPDATE_SAMPLE, CORRECT_SAMPLE)
    files = {f"{sample}/ex1.py": read_sample(sample)["ex1.py"] for sample in samples}
    assert "two versions" in server.grade_attempt("ungraded", files)["problem"]
    assert server.fetch_grades()["ungraded"] == ""


def test_other_exercise_is_ungraded(server):
    source = (ROOT / "reference/housing/python/housing.py").read_text()
    report = server.grade_attempt("ungraded", {"housing.py": source})
    assert (report["score"], report["other_exercise"]) == (None, "housing")
    assert server.fetch_grades()["ungraded"] == ""


def test_killed_workers_cost_no_points(server):
    children = psutil.Process(server.process.pid).children()
    workers = [child for child in children if "reaper" not in " ".join(child.cmdline())]
    assert workers
    for worker in workers:
        worker.kill()
    assert server.grade_attempt("interrupted", "octave-vectorised")["score"] == 100
