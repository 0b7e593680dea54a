"""Grades the attempts at one exercise, and decides when to retry after a failure."""

import logging
import threading
from collections import Counter
from collections.abc import Sequence
from functools import partial

from grader.database import Database
from grader.errors import GraderError, SubmissionError, describe_internal_error
from grader.execution.pool import WorkerPool
from grader.exercise.course import load_exercise
from grader.grading.fingerprint import compute_fingerprint, hash_grader_source
from grader.grading.grader import Grader
from grader.grading.retry import has_lost_worker
from grader.grading.spec import GradingSpec
from grader.report.model import Report
from grader.scoring.settings import Settings
from grader.server import regrades
from grader.server.attempt_grading import (
    ExerciseVersion,
    compute_file_checksums,
    create_report,
    load_archive,
)
from grader.server.attempts import Attempt, AttemptRepository
from grader.server.config import RosterFile, SettingsFile
from grader.server.grade_cache import GradeCache
from grader.server.grading_processes import GradingProcesses
from grader.server.scheduler import LoadLevel
from grader.server.written_scores import WrittenScoreRepository
from grader.submission.attachments import list_attachment_names
from grader.submission.model import Submission

#: The seconds before each retry after a failure of the server. The last value repeats forever.
RETRY_DELAYS = (0, 1, 5, 30, 120, 600)
#: On this try, a lost worker is attributed to the code: the result is kept, with a review flag.
MAX_LOST_WORKER_TRIES = 3

_REGRADE_ADVICE = "Use the Regrade page to grade every attempt again."
_RESTART_ADVICE = "Restart the server, which grades every attempt again."

_logger = logging.getLogger("grader")


def _describe_failure(error: Exception) -> str:
    if isinstance(error, GraderError | OSError):
        return str(error)
    return describe_internal_error(error)


class ExerciseService:
    """One served exercise, with its grader, its settings file and its attempts.

    Raises `GraderError` if the exercise, its reference or its settings are invalid.
    """

    def __init__(
        self,
        spec: GradingSpec,
        roster_file: RosterFile,
        database: Database,
        pool: WorkerPool,
        processes: GradingProcesses,
    ) -> None:
        self.exercise = load_exercise(spec.course_directory, spec.exercise)
        self.name = self.exercise.name
        self._pool, self._processes, self._database = pool, processes, database
        self.settings_file = SettingsFile(self.exercise, roster_file, database)
        self.grader = Grader(spec._replace(seed=self.settings_file.seed, localization="full"), pool)
        self._usage_lock = threading.Lock()
        #: The number of attempts that are being graded.
        self._active_count = 0
        self._is_closed = False
        try:
            # Done now, so that an invalid reference stops the start, and an edit has no effect.
            self.grader.key.validate_reference()
            self._grader_hash = hash_grader_source()
            self._environment = self.grader.fingerprint
            self._environment_fingerprint = f"{self._environment.python} {self._environment.octave}"
            self.version = ExerciseVersion(
                self.grader.spec, compute_file_checksums(self.exercise), self._environment
            )
            self.load_attempts()
        except BaseException:
            self.close()
            raise
        self.written_scores = WrittenScoreRepository(database, self.name)
        self._grade_cache = GradeCache(self.settings_file.get_snapshot().settings)
        #: By attempt id.
        self._failure_counts: Counter[int] = Counter()

    def load_attempts(self) -> None:
        """Set `attempts` from the database. One with an outdated result becomes pending."""
        regrades.save_baseline(self._database, self.name, self._environment_fingerprint)
        attachment_names = list_attachment_names(self.exercise.definition)
        self.attempts = AttemptRepository(
            self._database, self.name, self._environment_fingerprint, attachment_names
        )

    def get_grade_cache(self, settings: Settings) -> GradeCache:
        """Return the cache for `settings`, which replaces that for any other settings."""
        cache = self._grade_cache
        if not cache.is_valid_for(settings):
            cache = self._grade_cache = GradeCache(settings)
        return cache

    def is_grader_outdated(self) -> bool:
        """Return whether the grader's files differ from the code that this process has loaded."""
        return hash_grader_source() != self._grader_hash

    def find_regrade_reason(self) -> str | None:
        """Return why a regrade could change the grades, or None if it could not."""
        seed = self.settings_file.seed
        environment = compute_fingerprint(self.grader.key, seed, str(self._pool.isolation))
        # `environment` includes the grader's hash, so an equal one saves reading its files again.
        if environment != self._environment and self.is_grader_outdated():
            return f"The grader has changed. {_RESTART_ADVICE}"
        if self.settings_file.get_snapshot().settings.seed not in (None, seed):
            return f"The seed in {self.settings_file.path} has changed. {_REGRADE_ADVICE}"
        if environment != self._environment:
            return f"The exercise or an interpreter has changed. {_REGRADE_ADVICE}"
        return None

    def _grade_candidates(
        self, archive: bytes, candidates: Sequence[Submission], load_level: LoadLevel
    ) -> Report:
        is_congested, report = load_level == "congested", None
        if load_level != "low":
            report = self._processes.try_grading(self.version, archive, is_congested)
        return report or create_report(self.grader, candidates, is_congested)

    def _grade_and_save(self, attempt: Attempt, load_level: LoadLevel) -> None:
        # The key of a result that attempts with identical code must not reuse.
        private_fingerprint = f"{attempt.id} {self._environment_fingerprint}"
        archive = self.attempts.read_archive(attempt)
        load = partial(load_archive, archive)
        try:
            candidates = load(self.exercise.outline)
        except SubmissionError as error:
            report = self.grader.create_ungraded_report(error)
            report = self.grader.check_other_exercise(report, load)
            self.attempts.save_result(attempt, private_fingerprint, report, is_final=True)
            return
        fingerprint = self._environment.hash_submission(candidates)
        stored_report = self.attempts.find_result(fingerprint)
        report = stored_report or self._grade_candidates(archive, candidates, load_level)
        is_worker_lost = has_lost_worker(report)
        if is_worker_lost and self._failure_counts[attempt.id] + 1 < MAX_LOST_WORKER_TRIES:
            raise GraderError("The process that ran the code was lost.")
        report = self.grader.check_other_exercise(report, load)
        if self._pool.is_closed:
            raise GraderError("The server was stopped.")
        if report.score is None or is_worker_lost:
            fingerprint = private_fingerprint
        self.attempts.save_result(attempt, fingerprint, report, is_final=not is_worker_lost)

    def _record_failure(self, attempt: Attempt, error: Exception) -> float:
        """Log `error`, and return the seconds until the retry."""
        error_message = _describe_failure(error)
        _logger.error("Attempt %d will be tried again. %a", attempt.id, error_message)
        previous_count = self._failure_counts[attempt.id]
        # The first failure is shown to nobody, since the immediate retry usually succeeds.
        attempt.error_message = error_message if previous_count else None
        self._failure_counts[attempt.id] += 1
        return RETRY_DELAYS[min(previous_count, len(RETRY_DELAYS) - 1)]

    def grade_attempt(self, attempt: Attempt, load_level: LoadLevel) -> float | None:
        """Grade `attempt`, and store its result. Never raises.

        Unless `load_level` is low, an idle grading process does the work. If it is congested,
        faults are located as in a batch, which takes far less time.
        Returns the seconds until a retry after a failure. Returns None on success or at shutdown.
        """
        with self._usage_lock:
            self._active_count += 1
        try:
            self._grade_and_save(attempt, load_level)
        # No failure may cost the student points, or end a thread that grades other attempts.
        except Exception as error:
            return None if self._pool.is_closed else self._record_failure(attempt, error)
        finally:
            with self._usage_lock:
                self._active_count -= 1
                self._close_idle_grader()
        del self._failure_counts[attempt.id]
        return None

    def _close_idle_grader(self) -> None:
        if self._is_closed and not self._active_count:
            self.grader.close()
            # The grader closes its key only once, and a later attempt restarts the key's process.
            self.grader.key.close()

    def close(self) -> None:
        """Stop the grader's processes, as soon as no attempt is being graded."""
        with self._usage_lock:
            self._is_closed = True
            self._close_idle_grader()
