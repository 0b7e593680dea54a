"""The server without HTTP: starts and stops the database, the exercises and the scheduler."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from grader.answer_key.solutions import list_mistake_ids
from grader.database import Database
from grader.errors import GraderError
from grader.execution.pool import WorkerPool
from grader.exercise.course import list_exercises, load_exercise, resolve_exercise_name
from grader.files import BUNDLED_COURSE
from grader.grading.spec import GradingSpec
from grader.server import audit, storage, tokens
from grader.server.admission import check_admission
from grader.server.attempts import Attempt
from grader.server.config import RosterFile, has_settings
from grader.server.exercise_service import ExerciseService
from grader.server.grading_processes import GradingProcesses
from grader.server.lti.integration import SESSION_PREFIX, LtiIntegration
from grader.server.roles import is_staff
from grader.server.scheduler import Scheduler
from grader.submission import attachments, upload
from grader.submission.upload import ApiError

#: The name of the metadata value that stores the server's last URL.
URL_METADATA = "url"
_COURSE_METADATA = "course"


class ServerOptions(NamedTuple):
    """What a server is started with."""

    course_directory: Path
    #: None if all students come from an LMS.
    roster_path: Path | None
    data_directory: Path
    #: The CSV file that receives the students' new links.
    tokens_path: Path
    #: Names or aliases. Empty for the data directory's exercises, or all in a new directory.
    exercise_names: Sequence[str] = ()
    job_count: int = 1
    sandbox: bool = True
    #: The column that receives the grades, if the roster is a gradebook.
    gradebook_column: str | None = None

    @property
    def instructor_token_path(self) -> Path:
        """The file of the instructor's link, kept apart since `tokens_path` may be mail-merged."""
        return self.tokens_path.with_stem(f"{self.tokens_path.stem}-instructor")


def _select_exercises(options: ServerOptions, database: Database) -> list[str]:
    """Return the names of the exercises to serve. Raises `CourseError` for an unknown name."""
    if options.exercise_names:
        names = [load_exercise(options.course_directory, n).name for n in options.exercise_names]
        return list(dict.fromkeys(names))
    names = list_exercises(options.course_directory)
    # A first start that failed has no URL, and may have created only some of the settings.
    if database.get_metadata(URL_METADATA) is None:
        return names
    return [name for name in names if has_settings(database, name)] or names


class Service:
    """A running course: authenticates users, stores their attempts, and schedules the grading.

    Create it with `open_service`.
    """

    def __init__(
        self,
        options: ServerOptions,
        spec: GradingSpec,
        roster_file: RosterFile,
        database: Database,
        pool: WorkerPool,
        processes: GradingProcesses,
    ) -> None:
        self.options, self.roster_file, self.database = options, roster_file, database
        self.isolation = pool.isolation
        #: Keeps concurrent uploads from exceeding `max_attempts`, or being missed by a regrade.
        self.admission_lock = threading.Lock()
        #: Held during each change that a staff member makes.
        self.edit_lock = threading.Lock()
        self._spec, self._pool, self._processes = spec, pool, processes
        roster_file.load_added_students(database)
        default_name = load_exercise(options.course_directory).name
        names = _select_exercises(options, database)
        self._default_name = default_name if default_name in names else names[0]
        self.lti = LtiIntegration(database, roster_file)
        self.lti.require_roster_file()
        self.exercise_services = {name: self._load_exercise_service(name) for name in names}
        #: Called in a grading thread after each try at an attempt, whether or not it succeeded.
        self.on_attempt_processed: Callable[[Attempt], None] = lambda attempt: None
        self.scheduler = Scheduler(self._grade_attempt, options.job_count)
        for exercise_service in self.exercise_services.values():
            for attempt in exercise_service.attempts.list_pending():
                self.scheduler.enqueue_attempt(attempt, is_backlog=True)

    def _load_exercise_service(self, name: str) -> ExerciseService:
        spec = self._spec._replace(exercise=name)
        return ExerciseService(spec, self.roster_file, self.database, self._pool, self._processes)

    def _grade_attempt(self, attempt: Attempt) -> float | None:
        exercise_service = self.exercise_services[attempt.exercise_name]
        retry_delay = exercise_service.grade_attempt(attempt, self.scheduler.get_load_level())
        self.on_attempt_processed(attempt)
        return retry_delay

    def get_exercise_service(self, name: str | None) -> ExerciseService:
        """Return the service of the named or default exercise. Raises `ApiError` if not served."""
        if name and name not in self.exercise_services:
            name = resolve_exercise_name(self.options.course_directory, name)
        if exercise_service := self.exercise_services.get(name or self._default_name):
            return exercise_service
        served_names = ", ".join(self.exercise_services)
        raise ApiError(404, f"This server grades {served_names}, and not {name!s:.80}.")

    def authenticate_token(self, token: str) -> str:
        """Return the owner of `token`: a student's key, or a staff member as in `roles`.

        Raises `ApiError` if the token is unknown, or its student is no longer on the roster.
        """
        if token.startswith(SESSION_PREFIX):
            return self.lti.authenticate_session(token)
        owner = tokens.find_token_owner(self.database, token)
        if owner is None:
            raise ApiError(
                401, "This link is invalid or was revoked. Your instructor can give you a new one."
            )
        if not is_staff(owner) and owner not in self.roster_file.get_roster().students:
            raise ApiError(403, "You are not on the course's roster. Ask your instructor.")
        return owner

    def accept_upload(
        self,
        exercise_service: ExerciseService,
        student_key: str,
        received_at: datetime,
        body: bytes,
    ) -> Attempt:
        """Store the request's `body` durably as a new attempt, queue it, and return it.

        Raises `ApiError` if the upload is invalid or over a limit, or the assignment is not open.
        """
        attachment_names = attachments.list_attachment_names(exercise_service.exercise.definition)
        archive = upload.convert_upload_to_zip(body, attachment_names)
        settings = exercise_service.settings_file.get_snapshot().settings
        with self.admission_lock:
            # A regrade may have replaced `exercise_service` during the upload.
            repository = self.exercise_services[exercise_service.name].attempts
            check_admission(settings, repository.get_student_attempts(student_key), received_at)
            attempt = repository.add_attempt(student_key, received_at, archive)
        self.scheduler.enqueue_attempt(attempt)
        return attempt

    def regrade_exercise(self, name: str, author: str) -> int:
        """Reload the exercise `name`, queue its outdated attempts, and return their number.

        Raises `GraderError`, and keeps the loaded exercise, if the new one cannot be used.
        """
        if self.exercise_services[name].is_grader_outdated():
            raise GraderError("The grader has changed. Restart the server to load its new code.")
        list_mistake_ids.cache_clear()
        exercise_service = self._load_exercise_service(name)
        # A request that began before the regrade may still save a written part's score.
        exercise_service.written_scores = self.exercise_services[name].written_scores
        with self.admission_lock:
            exercise_service.load_attempts()
            previous_service = self.exercise_services[name]
            self.exercise_services[name] = exercise_service
            attempts = exercise_service.attempts.list_pending()
        previous_service.close()
        for attempt in attempts:
            self.scheduler.enqueue_attempt(attempt, is_backlog=True)
        change = audit.AuditChange("regrade", "", f"attempts queued: {len(attempts)}")
        audit.record_changes(self.database, author, [change], name)
        return len(attempts)

    def issue_student_tokens(self, url: str) -> list[str]:
        """Issue a token to each student who never had one, and return those students' keys.

        Raises `GraderError` if the tokens file cannot be written.
        """
        students = self.roster_file.get_local_roster().students
        student_keys = tokens.list_new_owners(self.database, students)
        if student_keys:
            tokens.issue_tokens(self.database, student_keys, self.options.tokens_path, url)
        return student_keys

    def issue_instructor_token(self, url: str) -> bool:
        """Issue the instructor's token unless there is one, and return whether it was issued.

        Raises `GraderError` if its file cannot be written.
        """
        owners = tokens.list_new_owners(self.database, [tokens.INSTRUCTOR])
        if owners:
            tokens.issue_tokens(self.database, owners, self.options.instructor_token_path, url)
        return bool(owners)

    def replace_url(self, url: str) -> str | None:
        """Store `url` as the prefix of reissued links, and return the previous one, if any."""
        previous_url = self.database.get_metadata(URL_METADATA)
        self.database.set_metadata(URL_METADATA, url)
        return previous_url


def _bind_to_course(options: ServerOptions, database: Database) -> None:
    """Record the data directory's course, and refuse to replace it with the bundled course.

    Otherwise, omitting --course would hide the attempts, or regrade them as a bundled exercise of
    the same name.
    """
    previous_directory = database.get_metadata(_COURSE_METADATA)
    course_directory = options.course_directory.resolve()
    if course_directory != BUNDLED_COURSE:
        database.set_metadata(_COURSE_METADATA, str(course_directory))
    elif previous_directory:
        raise GraderError(
            f"{options.data_directory} belongs to the course in {previous_directory}. Pass "
            "--course, or for the bundled course, another --data."
        )


@contextmanager
def open_service(options: ServerOptions) -> Iterator[Service]:
    """Yield a `Service`, which starts on its pending attempts at once, and stop it afterwards.

    Raises `GraderError` if the roster, the course or the data directory cannot be used.
    """
    data_directory = options.data_directory
    roster_file = RosterFile(options.roster_path)
    paths = (options.roster_path, options.tokens_path, options.instructor_token_path)
    private_files = [path for path in paths if path]
    storage.reject_mistyped_directory(data_directory)
    storage.prepare_data_directory(data_directory, allowed_paths=private_files)
    with ExitStack() as stack:
        stack.enter_context(storage.lock_data_directory(data_directory))
        database = stack.enter_context(closing(storage.open_database(data_directory)))
        _bind_to_course(options, database)
        spec = GradingSpec(
            options.course_directory,
            sandbox=options.sandbox,
            private_paths=(data_directory, *private_files),
        )
        pool = stack.enter_context(spec.create_pool())
        processes = GradingProcesses(spec, pool, options.job_count)
        pool.prestart_worker("python")
        pool.prestart_worker("octave")
        service = Service(options, spec, roster_file, database, pool, processes)
        stack.callback(service.scheduler.stop_threads, processes.close)
        stack.callback(service.lti.close)
        service.lti.start_sending(service.exercise_services)
        yield service
