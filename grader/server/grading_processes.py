"""The trusted processes that share a busy server's grading, which the GIL limits to one core."""

import logging
import threading
from functools import partial

from grader.errors import GraderError, WorkerLostError
from grader.execution.pool import WorkerPool
from grader.grading.processes import ProcessPool, choose_first_worker_id
from grader.grading.spec import GradingSpec
from grader.report.model import Report
from grader.server.attempt_grading import (
    ExerciseVersion,
    GraderCache,
    VersionMismatchError,
    grade_archive,
)

_logger = logging.getLogger("grader")


class GradingProcesses:
    """A process for each of `job_count` slots but one, which the server's own process serves.

    Each starts on its first attempt. `server_pool` must have no worker yet, since its worker ids
    are set here. Threads may share it.
    """

    def __init__(self, spec: GradingSpec, server_pool: WorkerPool, job_count: int) -> None:
        self._server_pool = server_pool
        self._processes = ProcessPool(partial(GraderCache, spec))
        process_count = max(1, job_count)
        self._idle_semaphore = threading.Semaphore(process_count - 1)
        #: By exercise name, the version that no process is given any more.
        self._disabled_versions: dict[str | None, ExerciseVersion] = {}
        first_worker_id = choose_first_worker_id()
        server_pool.set_worker_ids(first_worker_id, process_count)
        for index in range(1, process_count):
            self._processes.add_process(first_worker_id + index, process_count, is_lazy=True)

    def try_grading(
        self, version: ExerciseVersion, archive: bytes, is_congested: bool
    ) -> Report | None:
        """Return the report of `archive`, or None if the caller must grade it itself.

        That is if every process is busy, or after any failure. A mismatch or a repeated crash
        would recur, so it disables `version` until a regrade loads another.
        """
        name = version.spec.exercise
        if self._disabled_versions.get(name) is version:
            return None
        if not self._idle_semaphore.acquire(blocking=False):
            return None
        try:
            return self._processes.run_task(partial(grade_archive, version, archive, is_congested))
        except (VersionMismatchError, WorkerLostError) as error:
            self._disabled_versions[name] = version
            if not self._server_pool.is_closed:
                _logger.warning("Until a regrade, one process grades %s. %s", name, error)
            return None
        # If the attempt is the cause, the caller gets the same error, and reports it.
        except GraderError, OSError, RuntimeError:
            return None
        finally:
            self._idle_semaphore.release()

    def close(self) -> None:
        """Stop the server's workers and every process, which ends the attempts in progress."""
        # Closed first, so that the result of an interrupted attempt is never stored.
        self._server_pool.close()
        self._processes.close()
