"""The grading queue: round-robin between students, with overflow slots for slow attempts."""

import heapq
import threading
import time
from collections.abc import Callable
from typing import Literal, NamedTuple

from grader.server.attempts import Attempt

#: An attempt that has run this long frees its regular slot, and continues in an overflow slot.
OVERFLOW_AFTER_SECONDS = 2.0
#: After an attempt that took this long, the student's next one can start only in an overflow slot.
SLOW_ATTEMPT_SECONDS = 10.0
MIN_OVERFLOW_SLOTS = 4
#: One process can judge this many attempts at once without much contention for the GIL.
MAX_LOW_LOAD_ATTEMPTS = 2

type LoadLevel = Literal["low", "high", "congested"]

#: Each student's attempts, oldest first. The order of the keys is the round-robin order.
type _StudentQueue = dict[str, list[Attempt]]


class _RunningAttempt(NamedTuple):
    started_at: float
    started_in_overflow: bool

    def is_in_overflow(self, now: float) -> bool:
        """Return whether the attempt occupies an overflow slot at the monotonic time `now`."""
        return self.started_in_overflow or now - self.started_at > OVERFLOW_AFTER_SECONDS


class Scheduler:
    """Calls `grade_attempt` in its own threads, for at most one attempt of a student at a time.

    `grade_attempt` returns None when an attempt is finished, or else the seconds until its retry.
    There are `slot_count` regular slots, and as many overflow slots, but at least four.
    """

    def __init__(self, grade_attempt: Callable[[Attempt], float | None], slot_count: int) -> None:
        self._grade_attempt = grade_attempt
        self._slot_count = slot_count
        self._overflow_slot_count = max(MIN_OVERFLOW_SLOTS, slot_count)
        self._condition = threading.Condition()
        self._new_attempts: _StudentQueue = {}
        self._backlog: _StudentQueue = {}
        #: A heap of the due time, the attempt's id as a tie-breaker, and the attempt.
        self._retries: list[tuple[float, int, Attempt]] = []
        #: By student key.
        self._running: dict[str, _RunningAttempt] = {}
        #: The keys of the students whose last attempt took over `SLOW_ATTEMPT_SECONDS`.
        self._slow_students: set[str] = set()
        self._is_stopped = False
        self._threads = [
            threading.Thread(target=self._run_thread, daemon=True)
            for _ in range(slot_count + self._overflow_slot_count)
        ]
        for thread in self._threads:
            thread.start()

    def enqueue_attempt(self, attempt: Attempt, *, is_backlog: bool = False) -> None:
        """Queue `attempt`. The backlog, which no client is waiting for, has lower priority."""
        queue = self._backlog if is_backlog else self._new_attempts
        with self._condition:
            queue.setdefault(attempt.student_key, []).append(attempt)
            self._condition.notify()

    def get_load_level(self) -> LoadLevel:
        """Return "congested" if more students wait than the regular slots can serve at once.

        Otherwise the load is "high" if over `MAX_LOW_LOAD_ATTEMPTS` attempts are running.
        """
        with self._condition:
            if len(self._new_attempts) + len(self._backlog) > self._slot_count:
                return "congested"
            return "high" if len(self._running) > MAX_LOW_LOAD_ATTEMPTS else "low"

    def _start_next_attempt(self, now: float) -> Attempt | None:
        """Dequeue the next attempt that has a free slot, and mark it as running."""
        while self._retries and self._retries[0][0] <= now:
            _, _, attempt = heapq.heappop(self._retries)
            self.enqueue_attempt(attempt, is_backlog=True)
        overflow_count = sum(running.is_in_overflow(now) for running in self._running.values())
        has_regular_slot = len(self._running) - overflow_count < self._slot_count
        has_overflow_slot = overflow_count < self._overflow_slot_count
        if not has_regular_slot and not self._slow_students:
            return None
        for queue in (self._new_attempts, self._backlog):
            for student_key, attempts in queue.items():
                is_slow = student_key in self._slow_students
                has_slot = has_overflow_slot if is_slow else has_regular_slot
                if has_slot and student_key not in self._running:
                    self._running[student_key] = _RunningAttempt(now, started_in_overflow=is_slow)
                    if len(attempts) == 1:
                        del queue[student_key]
                    # The newest attempt is the one that the student is waiting for.
                    return attempts.pop()
        return None

    def _wait_for_attempt(self) -> Attempt | None:
        """Return the next attempt to grade, or None once the scheduler is stopped."""
        with self._condition:
            while not self._is_stopped:
                if attempt := self._start_next_attempt(time.monotonic()):
                    return attempt
                # Nothing notifies when an attempt moves to an overflow slot or a retry is due.
                self._condition.wait(OVERFLOW_AFTER_SECONDS / 4)
        return None

    def _finish_attempt(self, attempt: Attempt, retry_delay: float | None) -> None:
        with self._condition:
            student_key, now = attempt.student_key, time.monotonic()
            if now - self._running.pop(student_key).started_at > SLOW_ATTEMPT_SECONDS:
                self._slow_students.add(student_key)
            else:
                self._slow_students.discard(student_key)
            for queue in (self._new_attempts, self._backlog):
                if student_key in queue:
                    # Reinserting the key moves the student to the end of the round-robin order.
                    queue[student_key] = queue.pop(student_key)
            if retry_delay is not None:
                heapq.heappush(self._retries, (now + retry_delay, attempt.id, attempt))

    def _run_thread(self) -> None:
        while attempt := self._wait_for_attempt():
            retry_delay = self._grade_attempt(attempt)
            self._finish_attempt(attempt, retry_delay)

    def stop_threads(self, interrupt: Callable[[], None]) -> None:
        """Start no more attempts, and join the threads.

        `interrupt` must make the running calls of `grade_attempt` return.
        """
        with self._condition:
            self._is_stopped = True
            self._condition.notify_all()
        interrupt()
        for thread in self._threads:
            thread.join()
