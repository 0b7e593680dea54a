"""No attempt is lost to a missing interpreter, an infinite loop, an edited exercise or SIGKILL."""

import shutil
import signal
from types import SimpleNamespace

import pytest
from support.environment import ROOT, wait_until
from support.server import INCOMPLETE_FILES, ServerProcess, get_part

CANVAS_ROSTER = """Student,ID,SIS User ID,SIS Login ID,Section,ex1 (7)
    Points Possible,,,,,20.00
"Loop, Infinite",1,,looping,A,
"Cost, Memorised",2,,memorised,A,
"Work, Incomplete",3,,incomplete,A,
"""
INFINITE_LOOP = "def computeCost(X, y, theta):\n    while True:\n        pass\n"


def append_text(path, text):
    path.write_text(f"{path.read_text()}\n{text}")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A server of a copy of ex1, which starts without Octave."""
    directory = tmp_path_factory.mktemp("server")
    for name in ("exercises", "reference"):
        shutil.copytree(ROOT / name / "ex1", directory / "course" / name / "ex1")
    options = ["--course", directory / "course"]
    missing_path = str(directory / "no-octave")
    with ServerProcess(
        directory, CANVAS_ROSTER, *options, OCTAVE_EXECUTABLE=missing_path
    ) as server:
        yield server


@pytest.fixture(scope="module")
def first_run(server):
    """What the server returned before it was killed with attempts pending."""
    recorded = SimpleNamespace(tokens_content=server.tokens_path.read_bytes())
    recorded.python_report = server.grade_attempt("incomplete", INCOMPLETE_FILES)
    recorded.octave_report = server.grade_attempt("incomplete", "octave-vectorised")
    recorded.grades = server.fetch_grades()
    recorded.class_page = server.fetch_class_page()

    server.send_attempt("looping", {"ex1.py": INFINITE_LOOP})
    recorded.report_during_loop = server.grade_attempt("memorised", "python-untouched")
    recorded.looping_page = server.get_as("looping", "").text

    course_directory = server.directory / "course"
    definition_path = course_directory / "exercises/ex1/exercise.py"
    reference_path = next(course_directory.glob("reference/ex1/python/*.py"))
    # The shorter timeout makes the regrading of the infinite loop quick.
    append_text(definition_path, "vars(exercise)['short_seconds'] = 0.3\n")
    append_text(reference_path, "warmUpExercise = lambda: np.eye(4)\n")
    recorded.download_after_edit = server.get_as("instructor", "class/ex1/grades.csv")

    append_text(server.settings_path, "typo")
    server.send_attempt("memorised", "octave-memorised-cost")
    assert server.stop_process(kill=True) == -signal.SIGKILL
    return recorded


@pytest.fixture(scope="module")
def second_run(server, first_run):
    """Restart with Octave, fix the settings, and wait until every attempt is graded."""
    server.environment = {}
    server.start_process()
    recorded = SimpleNamespace(initial_class_page=server.fetch_class_page())
    server.settings_path.write_text(server.settings_path.read_text().removesuffix("typo"))
    wait_until(lambda: "with 0 waiting" in server.fetch_class_page())
    return recorded


def test_python_is_graded_without_octave(first_run):
    assert first_run.python_report["score"] == 50


def test_missing_interpreter_gives_no_score(first_run):
    assert first_run.octave_report["score"] is None
    assert "try again by itself" in first_run.octave_report["problem"]


def test_download_warns_of_pending_attempts(first_run):
    assert 'data-confirm="Attempts waiting to be graded: 1.' in first_run.class_page


def test_provisional_grade_is_not_exported(first_run):
    assert first_run.grades["incomplete"] == ""


def test_class_page_flags_retried_attempt(first_run):
    assert "could not be graded, and is tried again" in first_run.class_page


def test_infinite_loop_blocks_nobody(first_run):
    assert first_run.report_during_loop["score"] == 0
    assert ">Grading<" in first_run.looping_page


def test_edited_exercise_blocks_downloads(first_run):
    assert first_run.download_after_edit.status_code == 409
    assert "Regrade page" in first_run.download_after_edit.text


def test_restart_uses_last_valid_settings(second_run):
    assert "last valid settings apply" in second_run.initial_class_page


@pytest.mark.usefixtures("second_run")
def test_restart_regrades_edited_exercise(server):
    scores = [server.wait_for_report("incomplete", number)["score"] for number in (1, 2)]
    assert scores == [40, 90]


@pytest.mark.usefixtures("second_run")
def test_restart_grades_pending_attempts(server):
    assert get_part(server.wait_for_report("memorised", 2), "computeCost")["status"] == "failed"
    assert get_part(server.wait_for_report("looping", 1), "computeCost")["status"] == "timeout"


@pytest.mark.usefixtures("second_run")
def test_gradebook_has_regraded_score(server):
    gradebook_text = server.get_as("instructor", "class/ex1/import").text
    assert '"Work, Incomplete",3,A,18.00' in gradebook_text.splitlines()


@pytest.mark.usefixtures("second_run")
def test_restart_issues_no_tokens(server, first_run):
    assert server.tokens_path.read_bytes() == first_run.tokens_content
