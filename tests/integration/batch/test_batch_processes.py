"""A class that is large enough to be graded in several trusted processes."""

import os
import signal
import subprocess
import sys

import psutil
import pytest
from support.batch_runs import CORRECT, INCOMPLETE, read_grades, write_class
from support.environment import ROOT, wait_until

import grader
from grader.errors import CourseError, WorkerLostError
from grader.grading import backends
from grader.grading.processes import GraderProcessPool
from grader.grading.spec import GradingSpec

GRADES = {"a": "100", "b": "50", "c": "100", "d": "100"}
#: It has no `__main__` guard. Its thread rules out a fork, as a notebook's threads do.
SCRIPT = """
import sys, threading, psutil, grader
from grader.grading import backends
backends.MIN_SUBMISSIONS_FOR_PROCESSES = 4
threading.Thread(target=threading.Event().wait, daemon=True).start()
print("started")
for report in grader.grade_class(sys.argv[1], sys.argv[2], jobs=2):
    commands = [" ".join(child.cmdline()) for child in psutil.Process().children()]
print(sum("serve_standard_streams" in command for command in commands))
"""


@pytest.fixture(scope="module")
def class_directory(tmp_path_factory):
    sources = {
        key: f"# {key}\n{CORRECT if grade == '100' else INCOMPLETE}"
        for key, grade in GRADES.items()
    }
    return write_class(tmp_path_factory.mktemp("class"), **sources)


def test_unguarded_script_runs_once(class_directory, tmp_path):
    script_path = tmp_path / "script.py"
    script_path.write_text(SCRIPT)
    command = [sys.executable, script_path, class_directory, tmp_path / "out"]
    process = subprocess.run(command, capture_output=True, text=True)
    assert (process.stdout.split(), process.stderr) == (["started", "2"], "")
    assert read_grades(tmp_path / "out") == GRADES


def exit_process(grader, worker_address):
    os.kill(os.getpid(), signal.SIGKILL)


def test_lost_process_causes_no_zero(class_directory, tmp_path, monkeypatch):
    def raise_lost_error(*_):
        raise WorkerLostError("injected loss")

    monkeypatch.setattr(backends.LocalBackend, "run_task", raise_lost_error)
    reports = grader.grade_class(class_directory, tmp_path)
    assert {(report.score, report.problem) for report in reports} == {(None, "injected loss")}


def get_pid(grader, worker_address):
    return os.getpid()


def test_dead_process_is_replaced():
    pool = GraderProcessPool(GradingSpec(ROOT))
    pool.start_processes(1)
    try:
        first_pid = pool.run_task(get_pid)
        os.kill(first_pid, signal.SIGKILL)
        second_pid = pool.run_task(get_pid)
        assert second_pid != first_pid
        with pytest.raises(WorkerLostError):
            pool.run_task(exit_process)
    finally:
        pool.close()
    wait_until(lambda: not psutil.pid_exists(second_pid))


def test_process_reports_invalid_course(tmp_path):
    pool = GraderProcessPool(GradingSpec(tmp_path))
    pool.start_processes(1)
    try:
        with pytest.raises(CourseError, match="is not a course"):
            pool.run_task(get_pid)
    finally:
        pool.close()
