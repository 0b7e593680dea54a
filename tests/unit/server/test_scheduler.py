"""The order in which the scheduler starts attempts."""

import queue
import threading
from datetime import UTC, datetime

import pytest

from grader.server import scheduler
from grader.server.attempts import Attempt


class BlockingGrader:
    """Has a scheduler with one regular slot. Each attempt runs until the test finishes it."""

    def __init__(self):
        self._started = queue.Queue()
        self._finish_events = {}
        self._scheduler = scheduler.Scheduler(self._grade_attempt, slot_count=1)

    def _grade_attempt(self, attempt):
        self._started.put((attempt.student_key, attempt.number))
        self._finish_events[attempt.student_key, attempt.number].wait()

    def add_attempt(self, student_key, number, is_backlog=False):
        self._finish_events[student_key, number] = threading.Event()
        attempt = Attempt(len(self._finish_events), "", student_key, number, datetime.now(UTC), 0)
        self._scheduler.enqueue_attempt(attempt, is_backlog=is_backlog)

    def wait_for_start(self):
        """Return the student key and the number of the next attempt that starts."""
        return self._started.get()

    def finish_attempt(self, student_key, number):
        self._finish_events[student_key, number].set()

    def get_load_level(self):
        return self._scheduler.get_load_level()

    def _finish_all(self):
        for event in self._finish_events.values():
            event.set()

    def close(self):
        self._scheduler.stop_threads(self._finish_all)


@pytest.fixture
def grader(monkeypatch):
    monkeypatch.setattr(scheduler, "OVERFLOW_AFTER_SECONDS", 1000)
    grader = BlockingGrader()
    yield grader
    grader.close()


def test_students_alternate_before_backlog(grader):
    grader.add_attempt("frequent", 1)
    order = [grader.wait_for_start()]
    grader.add_attempt("regraded", 1, is_backlog=True)
    grader.add_attempt("frequent", 2)
    grader.add_attempt("frequent", 3)
    grader.add_attempt("other", 1)
    for _ in range(4):
        grader.finish_attempt(*order[-1])
        order.append(grader.wait_for_start())
    assert order[1:] == [("other", 1), ("frequent", 3), ("frequent", 2), ("regraded", 1)]


def test_long_attempts_move_to_overflow(grader, monkeypatch):
    monkeypatch.setattr(scheduler, "OVERFLOW_AFTER_SECONDS", 0.02)
    student_keys = [*map(str, range(scheduler.MIN_OVERFLOW_SLOTS)), "quick"]
    for student_key in student_keys:
        grader.add_attempt(student_key, 1)
        grader.add_attempt(student_key, 2)
    assert [grader.wait_for_start()[0] for _ in student_keys] == student_keys


def test_slow_student_starts_in_overflow(grader, monkeypatch):
    monkeypatch.setattr(scheduler, "SLOW_ATTEMPT_SECONDS", -1)
    grader.add_attempt("looping", 1)
    grader.finish_attempt(*grader.wait_for_start())
    grader.add_attempt("looping", 2)
    assert grader.wait_for_start() == ("looping", 2)
    grader.add_attempt("quick", 1)
    assert grader.wait_for_start() == ("quick", 1)


def test_waiting_students_congest_queue(grader):
    grader.add_attempt("running", 1)
    grader.wait_for_start()
    grader.add_attempt("first", 1)
    assert grader.get_load_level() == "low"
    grader.add_attempt("second", 1, is_backlog=True)
    assert grader.get_load_level() == "congested"


def test_running_attempts_raise_load(grader, monkeypatch):
    monkeypatch.setattr(scheduler, "MAX_LOW_LOAD_ATTEMPTS", 0)
    assert grader.get_load_level() == "low"
    grader.add_attempt("running", 1)
    grader.wait_for_start()
    assert grader.get_load_level() == "high"
