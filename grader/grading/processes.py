"""Trusted processes that each build a context, such as a `Grader`, and run pickled tasks on it.

`multiprocessing` is not used, since its spawn method executes the user's main script again.
A process exits when its input ends, so it does not outlive a parent that is killed.
"""

import gc
import json
import logging
import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from functools import partial
from queue import LifoQueue
from typing import IO, Any, NamedTuple, NoReturn, Protocol

from grader.errors import GraderError, WorkerLostError
from grader.execution.pool import WorkerPool
from grader.grading.grader import Grader
from grader.grading.spec import GradingSpec

_MAX_TASK_ATTEMPTS = 2
#: Its argument is the parent's `sys.path`, through which the parent may have found this package.
_SPAWN_SOURCE = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[1]); "
    f"from {__name__} import serve_standard_streams; serve_standard_streams()"
)


class TaskContext(Protocol):
    """What a process keeps between tasks, and passes to each."""

    @property
    def pool(self) -> WorkerPool:
        """The process's workers."""

    def close(self) -> None:
        """Stop every worker, even while a task is in progress."""


class _ProcessSetup(NamedTuple):
    """The first message to a process."""

    create_context: Callable[[], TaskContext]
    #: These give each process its own worker ids, and so its own uids.
    first_worker_id: int
    worker_id_step: int


def _send_message(stream: IO[bytes], message: object) -> None:
    """Write `message` in one call, so that threads may share `stream`. It may have been closed."""
    content = pickle.dumps(message)
    with suppress(OSError, ValueError):
        stream.write(content)
        stream.flush()


def _receive_message(stream: IO[bytes]) -> Any:
    """Return the next message, or None if `stream` has ended or is closed."""
    try:
        return pickle.load(stream)
    except EOFError, OSError, ValueError, pickle.UnpicklingError:
        return None


def _send_outcome(replies: IO[bytes], function: Callable[[], object]) -> None:
    """Send the result of `function` and None, or else None and its exception."""
    try:
        _send_message(replies, (function(), None))
    except (GraderError, OSError) as error:
        _send_message(replies, (None, error))
    # Not every exception can be pickled.
    except BaseException:
        _send_message(replies, (None, RuntimeError(traceback.format_exc())))


def _disable_wakeup_preemption() -> None:
    """Let a student's process run on after it sends a message, which saves context switches."""
    if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
        # Some container runtimes support only the default policy.
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def _serve_tasks(requests: IO[bytes], replies: IO[bytes]) -> NoReturn:
    """Run each task in `requests`, and exit at their end, even while a task is in progress."""
    try:
        _disable_wakeup_preemption()
        setup: _ProcessSetup = _receive_message(requests)
        with ExitStack() as stack:
            try:
                context = stack.enter_context(closing(setup.create_context()))
                context.pool.set_worker_ids(setup.first_worker_id, setup.worker_id_step)
            except (GraderError, OSError) as error:
                _send_message(replies, (None, error))
            else:
                executor = ThreadPoolExecutor(1)
                while task := _receive_message(requests):
                    executor.submit(_send_outcome, replies, partial(task, context, None))
                # Closing the context stops a task in progress, whose failure is of no interest.
                logging.disable()
    finally:
        os._exit(0)


def serve_standard_streams() -> NoReturn:
    """Serve the tasks on standard input. This is the entry point of a spawned process."""
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    # An exercise's code may print.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    _serve_tasks(requests, replies)


class _GraderProcess(NamedTuple):
    """The parent's side of a process. Each is in a session of its own, out of reach of Ctrl-C."""

    requests: IO[bytes]
    replies: IO[bytes]
    wait_for_exit: Callable[[], object]

    def close(self) -> None:
        """Wait for the process to exit, and close its pipes."""
        with suppress(ChildProcessError):
            self.wait_for_exit()
        for stream in (self.requests, self.replies):
            with suppress(OSError):
                stream.close()


def _is_fork_safe() -> bool:
    """Return whether this is Linux and no other thread, even a native one, could hold a lock."""
    return sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1


def _fork_process() -> _GraderProcess:
    request_reader, request_writer = os.pipe()
    reply_reader, reply_writer = os.pipe()
    pid = os.fork()
    if pid == 0:
        try:
            os.setsid()
            # No finalizer may run on the parent's objects, and their pages stay shared.
            gc.freeze()
            os.close(request_writer)
            os.close(reply_reader)
            _serve_tasks(os.fdopen(request_reader, "rb"), os.fdopen(reply_writer, "wb"))
        finally:
            os._exit(1)
    os.close(request_reader)
    os.close(reply_writer)
    requests, replies = os.fdopen(request_writer, "wb"), os.fdopen(reply_reader, "rb")
    return _GraderProcess(requests, replies, partial(os.waitpid, pid, 0))


def _spawn_process() -> _GraderProcess:
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", _SPAWN_SOURCE, json.dumps(list(map(str, sys.path)))],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={"OPENBLAS_NUM_THREADS": "1", **os.environ},
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    assert process.stdin and process.stdout
    return _GraderProcess(process.stdin, process.stdout, process.wait)


def choose_first_worker_id() -> int:
    """Return a random worker id, so that unrelated pools are unlikely to share a uid."""
    return int.from_bytes(os.urandom(2))


class ProcessPool[Context: TaskContext]:
    """Runs tasks in processes that each call the picklable `create_context` once.

    Threads may share it.
    """

    def __init__(self, create_context: Callable[[], Context]) -> None:
        self._create_context = create_context
        self._lock = threading.Lock()
        self._is_closed = False
        self._processes: dict[_ProcessSetup, _GraderProcess] = {}
        #: Last in, first out, so that a process starts only if the running ones are busy.
        self._idle_setups: LifoQueue[_ProcessSetup] = LifoQueue()

    def _start_process(self, setup: _ProcessSetup) -> None:
        """Start the process of `setup`, in place of any that has died."""
        with self._lock:
            if self._is_closed:
                raise GraderError("Grading was stopped.")
            if setup in self._processes:
                self._processes[setup].close()
            # A fork saves the imports, which take longer than 10 submissions.
            process = _fork_process() if _is_fork_safe() else _spawn_process()
            self._processes[setup] = process
            _send_message(process.requests, setup)

    def add_process(self, first_worker_id: int, worker_id_step: int, *, is_lazy: bool) -> None:
        """Add a process whose workers have those ids. If `is_lazy`, its first task starts it."""
        setup = _ProcessSetup(self._create_context, first_worker_id, worker_id_step)
        if not is_lazy:
            self._start_process(setup)
        self._idle_setups.put(setup)

    def start_processes(self, process_count: int) -> None:
        """Start `process_count` processes, without waiting for them to be ready."""
        first_worker_id = choose_first_worker_id()
        for index in range(process_count):
            self.add_process(first_worker_id + index, process_count, is_lazy=False)

    def run_task[T](self, task: Callable[[Context, None], T]) -> T:
        """Return or raise what `task` does, in an idle process. One that dies is replaced.

        Raises `WorkerLostError` if the replacement dies too, and `GraderError` after `close`.
        """
        setup = self._idle_setups.get()
        try:
            if setup not in self._processes:
                self._start_process(setup)
            for _ in range(_MAX_TASK_ATTEMPTS):
                process = self._processes[setup]
                _send_message(process.requests, task)
                outcome: tuple[T, Exception | None] | None = _receive_message(process.replies)
                if outcome is not None:
                    result, error = outcome
                    if error is not None:
                        raise error
                    return result
                _send_message(process.requests, None)
                self._start_process(setup)
        finally:
            self._idle_setups.put(setup)
        raise WorkerLostError("Two of the grader's processes died while they held this work.")

    def close(self) -> None:
        """Stop every process, and wait for it. Calling it again does nothing."""
        with self._lock:
            if self._is_closed:
                return
            self._is_closed = True
        # Closing a pipe is not enough, since a fork of this process could keep it open.
        for process in self._processes.values():
            _send_message(process.requests, None)
        for process in self._processes.values():
            process.close()


class GraderProcessPool(ProcessPool[Grader]):
    """A pool whose processes each have a `Grader` of `spec`."""

    def __init__(self, spec: GradingSpec) -> None:
        super().__init__(partial(Grader, spec))
