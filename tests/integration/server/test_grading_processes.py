"""A congested server grades in a second process, with the same results as in its own."""

import itertools
import os
from contextlib import closing, suppress
from datetime import UTC, datetime
from types import SimpleNamespace

import psutil
import pytest
from support.batch_runs import append_text
from support.environment import require, wait_until
from support.exports import SUBMISSIONS

from grader.authoring.scaffold import scaffold_exercise
from grader.server import exercise_service
from grader.server.attempt_grading import GraderCache, VersionMismatchError, create_report
from grader.server.service import ServerOptions, open_service
from grader.submission.upload import encode_upload

WRONG_SOURCE = SUBMISSIONS["python-summed"]["demo.py"]
CORRECT_SOURCE = SUBMISSIONS["python-correct"]["demo.py"]
UID_SOURCE = "import os\n\ndef meanSquaredError(predictions, y):\n    raise OSError(os.getuid())\n"


def read_command(process):
    """Return the command line of `process`, or "" if it has exited."""
    with suppress(psutil.NoSuchProcess):
        return " ".join(process.cmdline())
    return ""


def list_grading_processes():
    children = psutil.Process().children()
    return [child for child in children if "serve_standard_streams" in read_command(child)]


class AttemptSender:
    """Has `service` grade attempts at a given load level, and records which process did."""

    def __init__(self, service, patch):
        self._service, self._patch = service, patch
        self._counter, self._local_reports = itertools.count(), []
        patch.setattr(exercise_service, "create_report", self._create_local_report)

    def _create_local_report(self, *arguments):
        self._local_reports.append(create_report(*arguments))
        return self._local_reports[-1]

    def grade_source(self, exercise_name, source, load_level="congested"):
        """Return the `report` of a unique copy of `source`, and whether it `is_local`."""
        self._patch.setattr(self._service.scheduler, "get_load_level", lambda: load_level)
        self._local_reports.clear()
        index = next(self._counter)
        # The comment prevents the reuse of a stored result, and is not in the report.
        body = encode_upload({"work.py": f"{source}\n# {index}\n".encode()})
        target = self._service.exercise_services[exercise_name]
        attempt = self._service.accept_upload(target, f"s{index}", datetime.now(UTC), body)
        wait_until(lambda: not target.attempts.list_pending())
        report = target.attempts.get_report(attempt)
        return SimpleNamespace(report=report, is_local=bool(self._local_reports))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """What a server of two exercises and two jobs did, from its start to its shutdown."""
    directory = tmp_path_factory.mktemp("processes")
    options = ServerOptions(
        *(directory / name for name in ("course", "roster.csv", "data", "tokens.csv")), job_count=2
    )
    for name in ("first", "second"):
        scaffold_exercise(options.course_directory, name, "python")
    options.roster_path.write_text("student\nonly\n")
    definition_path = options.course_directory / "exercises/first/exercise.py"
    run = SimpleNamespace(marker_path=directory / "executed")
    with pytest.MonkeyPatch.context() as patch, open_service(options) as service:
        grade_source = AttemptSender(service, patch).grade_source
        run.idle = grade_source("first", WRONG_SOURCE, "low")
        run.idle_processes = list_grading_processes()
        run.busy = grade_source("first", WRONG_SOURCE, "high")
        run.busy_processes = list_grading_processes()
        run.uid_results = [grade_source("first", UID_SOURCE, level) for level in ("low", "high")]
        run.other_exercise = grade_source("second", CORRECT_SOURCE)

        append_text(definition_path, f"\nopen({str(run.marker_path)!r}, 'w').close()\n")
        append_text(definition_path, "vars(exercise)['title'] = 'Edited'\n")
        (process,) = list_grading_processes()
        process.kill()
        run.after_kill = grade_source("second", CORRECT_SOURCE)
        run.after_edit = grade_source("first", CORRECT_SOURCE)
        run.was_edit_executed = run.marker_path.exists()

        service.regrade_exercise("first", "the instructor")
        wait_until(lambda: not service.exercise_services["first"].attempts.list_pending())
        run.after_regrade = grade_source("first", CORRECT_SOURCE)
        run.version = service.exercise_services["first"].version
        run.descendants = [*list_grading_processes(), *list_grading_processes()[0].children()]
    return run


def test_idle_server_starts_no_process(run):
    assert run.idle.is_local
    assert run.idle_processes == []


def test_process_gives_same_report(run):
    assert not run.busy.is_local
    assert len(run.busy_processes) == 1
    assert run.busy.report.parts[0].locations
    assert run.busy.report == run.idle.report


def test_processes_use_distinct_uids(run):
    require(os.geteuid() == 0, "root")
    assert [result.is_local for result in run.uid_results] == [True, False]
    assert run.uid_results[0].report != run.uid_results[1].report


def test_process_serves_several_exercises(run):
    report = run.other_exercise.report
    assert not run.other_exercise.is_local
    assert (report.exercise, report.score) == ("second", report.max_score)


def test_killed_process_is_replaced(run):
    assert not run.after_kill.is_local
    assert run.after_kill.report == run.other_exercise.report


def test_new_process_ignores_edited_exercise(run):
    report = run.after_edit.report
    assert run.after_edit.is_local
    assert not run.was_edit_executed
    assert (report.title, report.score) == (run.idle.report.title, report.max_score)


def test_regrade_reloads_exercise_in_process(run):
    assert not run.after_regrade.is_local
    assert run.after_regrade.report.title == "Edited"


def test_other_fingerprint_is_refused(run):
    version = run.version._replace(fingerprint=run.version.fingerprint._replace(octave="other"))
    with closing(GraderCache(version.spec)) as graders, pytest.raises(VersionMismatchError):
        graders.get_grader(version)


def test_shutdown_leaves_no_process(run):
    assert len(run.descendants) > 1
    wait_until(lambda: not any(map(read_command, run.descendants)))
