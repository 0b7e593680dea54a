"""A command that is interrupted or killed leaves no process and no temporary file."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest
from support.environment import wait_until
from support.submissions import write_tree

#: Each creates `started` in its scratch directory, and then loops forever.
ENDLESS_SUBMISSIONS = {
    "python": {"ex1.py": "def warmUpExercise():\n    open('started', 'w')\n    while 3: pass"},
    "octave": {"warmUpExercise.m": "function A = warmUpExercise()\nmkdir('started'); while 3, end"},
}


def find_processes(directory):
    """Return the processes that have `directory` in their working directory or command line."""
    processes = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if str(directory) in " ".join([process.cwd(), *process.cmdline()]):
                processes.append(process)
    return processes


def restore_default_sigint():
    """A background test runner ignores SIGINT, and its children would inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


# These four cover every pair of a language, a command and a signal.
@pytest.mark.parametrize(
    ("language", "command", "signal_number", "expected_status"),
    [
        ("python", "check", signal.SIGKILL, -signal.SIGKILL),
        ("python", "batch", signal.SIGINT, 130),
        ("octave", "check", signal.SIGINT, 130),
        ("octave", "batch", signal.SIGKILL, -signal.SIGKILL),
    ],
)
def test_signal_removes_processes_and_files(
    language, command, signal_number, expected_status, tmp_path
):
    submission_directory = write_tree(tmp_path / "class/student", ENDLESS_SUBMISSIONS[language])
    temporary_directory = tmp_path / "temporary"
    temporary_directory.mkdir()
    arguments = [submission_directory]
    if command == "batch":
        arguments = [submission_directory.parent, "--out", tmp_path / "out"]

    with subprocess.Popen(
        [sys.executable, "-m", "grader", command, *arguments],
        env={**os.environ, "TMPDIR": str(temporary_directory)},
        stderr=subprocess.PIPE,
        preexec_fn=restore_default_sigint,
    ) as process:
        wait_until(lambda: any(temporary_directory.glob("*/*/scratch/started")))
        # The reaper, the fork server and the student process.
        assert len(find_processes(temporary_directory)) >= 3
        process.send_signal(signal_number)
        assert b"Traceback" not in process.stderr.read()

    assert process.returncode == expected_status
    wait_until(lambda: not find_processes(temporary_directory))
    wait_until(lambda: not any(temporary_directory.iterdir()))
