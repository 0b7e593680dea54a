"""Starts `grader serve` on loopback for a generated class, and sends requests to it."""

import csv
import os
import subprocess
import time
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import psutil
from batch_runner import GRADER_COMMAND
from reporting import BenchmarkError
from sample_mix import SampleStudent

from grader.client.api import ApiClient
from grader.client.file_selection import select_files
from grader.exercise.course import load_exercise
from grader.files import BUNDLED_COURSE
from grader.submission.upload import encode_upload

EXERCISE_NAME = "ex1"
#: The server is idle if it uses at most `_MAX_IDLE_CPU_SECONDS` in one polling interval.
_IDLE_POLL_SECONDS = 0.5
_MAX_IDLE_CPU_SECONDS = 0.03
#: Shared, since building one loads the system's certificates.
_OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class AttemptTimes(NamedTuple):
    """The `time.monotonic` values at the three stages of one attempt."""

    sent_time: float
    stored_time: float
    graded_time: float


@dataclass(frozen=True)
class RunningServer:
    """A server process, and what its clients need."""

    process: psutil.Process
    url: str
    #: By student name, or "instructor".
    tokens: Mapping[str, str]
    #: By student name. They are encoded in advance, outside the measurement.
    upload_bodies: Mapping[str, bytes]

    def read_cpu_seconds(self) -> float:
        """Return the CPU time that the server and its descendants have used."""
        seconds = 0.0
        for process in (self.process, *self.process.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                times = process.cpu_times()
                seconds += times.user + times.system + times.children_user + times.children_system
        return seconds

    def wait_until_idle(self) -> None:
        """Block until the server and its descendants use almost no CPU time."""
        while True:
            previous_seconds = self.read_cpu_seconds()
            time.sleep(_IDLE_POLL_SECONDS)
            if self.read_cpu_seconds() - previous_seconds <= _MAX_IDLE_CPU_SECONDS:
                return

    def submit_attempt(self, student: SampleStudent) -> AttemptTimes:
        """Send the three requests of `grader submit`. Raises `BenchmarkError` for a wrong score."""
        client = ApiClient(self.url, self.tokens[student.name])
        sent_time = time.monotonic()
        client.fetch_exercise(EXERCISE_NAME)
        attempt_number = client.send_attempt(EXERCISE_NAME, self.upload_bodies[student.name])
        stored_time = time.monotonic()
        report = None
        while report is None:
            report = client.fetch_report(EXERCISE_NAME, attempt_number)
        if report.score != student.expected_score:
            raise BenchmarkError(
                f"{student.name} scored {report.score}, expected {student.expected_score}."
            )
        return AttemptTimes(sent_time, stored_time, time.monotonic())

    def send_request(self, token_owner: str, path: str, json_body: bytes | None = None) -> bytes:
        """Return the body of the response to a GET, or to a POST of `json_body`. It may be gzipped.

        Raises `OSError` on failure.
        """
        headers = {
            "Authorization": f"Bearer {self.tokens[token_owner]}",
            "Content-Type": "application/json",
        }
        headers["Accept-Encoding"] = "gzip"
        request = urllib.request.Request(self.url + path, json_body, headers)
        with _OPENER.open(request) as response:
            content: bytes = response.read()
        return content


def _read_tokens(server_directory: Path) -> dict[str, str]:
    """Return the tokens by owner."""
    rows: list[dict[str, str]] = []
    for file_name in ("tokens.csv", "tokens-instructor.csv"):
        rows += csv.DictReader((server_directory / file_name).read_text().splitlines())
    return {row["student"]: row["token"] for row in rows}


@contextmanager
def run_server(server_directory: Path, arguments: Sequence[str]) -> Iterator[RunningServer]:
    """Run `grader serve` with `arguments`, on the `roster.csv` in `server_directory`.

    Raises `BenchmarkError` if it does not start.
    """
    command = [*GRADER_COMMAND, "serve", "--roster", "roster.csv", "--port", "0"]
    command += ["--data", "data", "--tokens", "tokens.csv", *arguments]
    with subprocess.Popen(
        command, cwd=server_directory, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            assert process.stdout is not None
            status = next((line for line in process.stdout if line.startswith("Serving")), None)
            if status is None:
                raise BenchmarkError("grader serve exited before it started listening.")
            url = status.partition(" at ")[2].split()[0]
            tokens = _read_tokens(server_directory)
            yield RunningServer(psutil.Process(process.pid), url, tokens, upload_bodies={})
        finally:
            process.terminate()
    # As a subreaper, we adopt the server's workers. Reap them, or the next batch counts them.
    with suppress(ChildProcessError):
        while True:
            os.wait()


@contextmanager
def start_server(
    students: Sequence[SampleStudent], class_directory: Path, server_directory: Path
) -> Iterator[RunningServer]:
    """Run a server in the new `server_directory`. Raises `BenchmarkError` if it does not start."""
    outline = load_exercise(BUNDLED_COURSE, EXERCISE_NAME).outline
    upload_bodies = {
        student.name: encode_upload(select_files(class_directory / student.name, outline).files)
        for student in students
    }
    server_directory.mkdir()
    (server_directory / "roster.csv").write_text("\n".join(["student", *upload_bodies]))
    with run_server(server_directory, ["--exercise", EXERCISE_NAME]) as server:
        yield replace(server, upload_bodies=upload_bodies)
