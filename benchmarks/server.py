"""Times `grader serve` on loopback, and prints Markdown. Linux only.

python benchmarks/server.py [--languages octave] [--count 500] [--seconds 10] [--idle 40]

The exit code is 1 if an attempt is lost, rejected or graded wrongly. A missed target does not
affect it. The clients run in this process, on the same cores as the server. The burst starts once
the server's first interpreters are running, and includes the startup of its grading processes. The
time of `batch` includes all of its startup.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from batch_runner import GRADER_COMMAND, measure_batch, verify_grades
from process_tree import CORE_COUNT
from reporting import BenchmarkError, Row, format_milliseconds, format_target, print_table
from sample_class import write_class
from sample_mix import LANGUAGES, SampleStudent, generate_students
from server_runner import EXERCISE_NAME, AttemptTimes, RunningServer, start_server

from grader.errors import GraderError

MAX_IDLE_LATENCY_SECONDS = 0.25
#: The server's throughput in a burst, as a fraction of that of `grader batch`.
MIN_THROUGHPUT_RATIO = 0.8
DEFAULT_ARRIVALS_PER_SECOND = 50


class BurstResult(NamedTuple):
    """The measurements of one burst of attempts."""

    start_time: float
    attempts: Sequence[AttemptTimes]
    #: In seconds, by the name of the page that was polled during the burst.
    page_latencies: Mapping[str, Sequence[float]]


def _format_latencies(latencies: Sequence[float]) -> str:
    ordered = sorted(latencies)
    median = format_milliseconds(statistics.median(ordered))
    p95 = format_milliseconds(ordered[int(0.95 * len(ordered))])
    return f"median {median}, p95 {p95}, max {format_milliseconds(ordered[-1])}"


def _time_submit_command(server: RunningServer, student: SampleStudent, directory: Path) -> float:
    """Return the wall seconds of `grader submit` on `directory`."""
    environment = {**os.environ, "GRADER_TOKEN": f"{server.url}#{server.tokens[student.name]}"}
    start_time = time.monotonic()
    process = subprocess.run(
        [*GRADER_COMMAND, "submit", directory], env=environment, capture_output=True, text=True
    )
    expected_exit_code = 0 if student.expected_score == 100 else 1
    if process.returncode != expected_exit_code:
        raise BenchmarkError(
            f"grader submit exited with {process.returncode}, expected {expected_exit_code}:\n"
            f"{process.stderr}"
        )
    return time.monotonic() - start_time


def measure_idle_rows(students: Sequence[SampleStudent], work_directory: Path) -> Iterator[Row]:
    """Yield the latencies of sequential attempts. All are distinct, so none has a cached result."""
    class_directory = work_directory / "class"
    write_class(students, class_directory)
    *api_students, command_student = students
    with start_server(students, class_directory, work_directory / "server") as server:
        attempts = [server.submit_attempt(student) for student in api_students]
        command_seconds = _time_submit_command(
            server, command_student, class_directory / command_student.name
        )
    first_latency, *latencies = (attempt.graded_time - attempt.sent_time for attempt in attempts)
    target = format_target(
        f"median {format_milliseconds(MAX_IDLE_LATENCY_SECONDS)}",
        is_met=statistics.median(latencies) <= MAX_IDLE_LATENCY_SECONDS,
    )
    yield "upload to report, idle server", _format_latencies(latencies), target
    yield "first report after startup", format_milliseconds(first_latency), ""
    yield "`grader submit` command", format_milliseconds(command_seconds), ""


def _run_burst(
    server: RunningServer, students: Sequence[SampleStudent], arrival_seconds: float
) -> BurstResult:
    """Submit at even intervals over `arrival_seconds`, and poll three pages meanwhile."""
    stop_event, first_name = threading.Event(), students[0].name

    def poll_page(token_owner: str, path: str, interval_seconds: float) -> list[float]:
        latencies = []
        while True:
            request_time = time.monotonic()
            server.send_request(token_owner, path)
            latencies.append(time.monotonic() - request_time)
            if stop_event.wait(interval_seconds):
                return latencies

    with ThreadPoolExecutor(len(students) + 3) as executor:
        pollers = {
            "student": executor.submit(poll_page, first_name, "", 0.25),
            "class": executor.submit(poll_page, "instructor", f"class/{EXERCISE_NAME}/", 3),
        }
        start_time, futures = time.monotonic(), []
        try:
            for index, student in enumerate(students):
                arrival_time = start_time + arrival_seconds * index / len(students)
                time.sleep(max(0, arrival_time - time.monotonic()))
                futures.append(executor.submit(server.submit_attempt, student))
            # The first student's report must exist before its page is polled.
            futures[0].result()
            report_path = f"attempts/{EXERCISE_NAME}/1"
            pollers["report"] = executor.submit(poll_page, first_name, report_path, 0.5)
            attempts = [future.result() for future in futures]
        finally:
            stop_event.set()
    page_latencies = {name: poller.result() for name, poller in pollers.items()}
    return BurstResult(start_time, attempts, page_latencies)


def _read_cpu_seconds(server: RunningServer) -> dict[str, float]:
    """Return the CPU time so far, by consumer. The clients' share is lost to the server."""
    return {
        "server, all processes": server.read_cpu_seconds(),
        "server, main process": sum(server.process.cpu_times()[:2]),
        "clients": time.process_time(),
    }


def measure_burst_rows(
    students: Sequence[SampleStudent], arrival_seconds: float, work_directory: Path
) -> Iterator[Row]:
    """Yield the latencies and throughput of a burst, and those of `grader batch` on its class."""
    batch_usage = measure_batch(students, work_directory)
    with start_server(students, work_directory / "class", work_directory / "server") as server:
        server.send_request(students[0].name, "")
        server.wait_until_idle()
        initial_cpu_seconds = _read_cpu_seconds(server)
        burst = _run_burst(server, students, arrival_seconds)
        grades_csv = server.send_request("instructor", f"class/{EXERCISE_NAME}/grades.csv")
        verify_grades(students, grades_csv.decode("utf-8-sig"))
        server.wait_until_idle()
        final_cpu_seconds = _read_cpu_seconds(server)

    count = len(students)
    send_seconds = max(attempt.sent_time for attempt in burst.attempts) - burst.start_time
    graded_text = f"{len(burst.attempts)} stored and graded correctly"
    yield f"{count} sent in {send_seconds:.1f} s", graded_text, "all: met"
    store_latencies = [attempt.stored_time - attempt.sent_time for attempt in burst.attempts]
    yield "upload to acknowledgement", _format_latencies(store_latencies), ""
    for name, latencies in burst.page_latencies.items():
        yield f"{name} page during the burst", _format_latencies(latencies), ""
    for name, seconds in final_cpu_seconds.items():
        attempt_seconds = (seconds - initial_cpu_seconds[name]) / count
        yield f"CPU time per attempt: {name}", format_milliseconds(attempt_seconds), ""
    yield "CPU time per attempt: `batch`", format_milliseconds(batch_usage.cpu_seconds / count), ""

    grading_seconds = max(attempt.graded_time for attempt in burst.attempts) - burst.start_time
    ratio = batch_usage.wall_seconds / grading_seconds
    batch_rate = count / batch_usage.wall_seconds
    throughput = f"{count / grading_seconds:.1f}/s, `batch` {batch_rate:.1f}/s: {ratio:.0%}"
    if grading_seconds < 1.05 * arrival_seconds:
        throughput += ", limited by the arrival rate"
    target = format_target(f"{MIN_THROUGHPUT_RATIO:.0%}", is_met=ratio >= MIN_THROUGHPUT_RATIO)
    yield "throughput", throughput, target


def measure_rows(language: str, options: argparse.Namespace) -> Iterator[Row]:
    """Yield the rows of an idle server, and then those of a burst."""
    # One extra student sends the first attempt, and another runs `grader submit`.
    idle_students = generate_students(language, options.idle + 2, seed=1)
    burst_students = generate_students(language, options.count, seed=0)
    arrival_seconds = options.seconds or options.count / DEFAULT_ARRIVALS_PER_SECOND
    with tempfile.TemporaryDirectory() as directory_name:
        yield from measure_idle_rows(idle_students, Path(directory_name, "idle"))
        yield from measure_burst_rows(
            burst_students, arrival_seconds, Path(directory_name, "burst")
        )


def main() -> None:
    """Print one table per language."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    parser.add_argument("--count", type=int, default=500, help="attempts in the burst")
    parser.add_argument("--seconds", type=float, help="duration of the burst (default: count/50)")
    parser.add_argument("--idle", type=int, default=40, help="sequential attempts")
    options = parser.parse_args()
    if min(options.count, options.idle) < 1:
        parser.error("--count and --idle must be at least 1")
    try:
        for language in options.languages:
            print_table(
                f"{language}, on {CORE_COUNT} cores.",
                ["measurement", "result", "target"],
                list(measure_rows(language, options)),
            )
    except (BenchmarkError, GraderError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
