"""Verifies, before a worker runs student code, that its sandbox denies file reads and forks."""

from pathlib import Path, PurePosixPath

from grader.calls import CallResult, Job, Layout
from grader.errors import InterpreterError, SandboxError, WorkerLostError
from grader.execution import sandbox
from grader.execution.session import Session
from grader.execution.worker import Worker
from grader.exercise.case import Case
from grader.exercise.model import Exercise
from grader.exercise.part import Part
from grader.submission.functions import find_definitions
from grader.submission.model import Submission
from grader.submission.source import SourceFile

_PROBE_PATHS = {"python": "python/harness/probe.py", "octave": "octave/templates/probe.m"}
_PROBE_CPU_SECONDS = 20


def _run_probe(worker: Worker) -> CallResult:
    """Run the probe as a submission, with the path of a file that it must not be able to read."""
    canary_path = worker.directory / "canary"
    canary_path.write_text("private")
    # Under Landlock the file is world-readable, so that a denial proves that Landlock is active.
    canary_path.chmod(0o644 if worker.isolation.mode == "landlock" else 0o600)
    probe_path = Path(__file__).parent / _PROBE_PATHS[worker.language]
    source = SourceFile(
        PurePosixPath(probe_path.name), worker.language, probe_path.read_text(encoding="utf-8")
    )
    case = Case(canary_path=str(canary_path))
    part = Part("version, could_read, could_fork = probe(canary_path)", published=[case])
    solutions = {part.name: find_definitions(source)[0]}
    submission = Submission(worker.language, solutions, frozenset(), (source,), ())
    session = Session(worker, submission, Exercise("Self-test", [part]))
    job = Job(part.name, (case.arguments,), Layout("flat", "flat"), _PROBE_CPU_SECONDS)
    (call_result,) = session.run_job(job)
    session.end_process()
    return call_result


def run_self_test(worker: Worker) -> str:
    """Test `worker`, unless it has already passed, and return its interpreter's name and version.

    Raises `InterpreterError` if the interpreter fails, and `SandboxError` if the sandbox does.
    """
    if worker.version is not None:
        return worker.version
    summary = f"{worker.language.title()} does not run (isolation: {worker.isolation})"
    try:
        call_result = _run_probe(worker)
    except WorkerLostError as error:
        raise InterpreterError(f"{summary}. {error}") from error
    if call_result.error:
        raise InterpreterError(
            f"{summary}: the interpreter cannot load its library files. {call_result.error.message}"
        )
    version, could_read, could_fork = call_result.values
    if worker.isolation.mode != "none" and (could_read or could_fork):
        action = "read a private file" if could_read else "start a process"
        raise SandboxError(
            f"The sandbox failed its test: code could {action}. {sandbox.UNAVAILABLE_HINT}"
        )
    worker.version = str(version)
    return worker.version
