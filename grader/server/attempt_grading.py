"""Grades an uploaded archive, in the server's process or in one of its grading processes."""

import zlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from grader.errors import GraderError, SubmissionError
from grader.exercise.course import LoadedExercise, load_exercise
from grader.exercise.model import ExerciseOutline
from grader.grading.fingerprint import EnvironmentFingerprint, list_exercise_files
from grader.grading.grader import Grader
from grader.grading.spec import GradingSpec
from grader.report.model import Report
from grader.submission import upload
from grader.submission.loader import load_candidates
from grader.submission.model import Submission


class VersionMismatchError(GraderError):
    """The exercise, the grader or an interpreter has changed since the server loaded it."""


class ExerciseVersion(NamedTuple):
    """What another process needs to build a grader, and to prove it equal to the server's."""

    spec: GradingSpec
    #: See `compute_file_checksums`.
    file_checksums: Mapping[str, int]
    fingerprint: EnvironmentFingerprint


def compute_file_checksums(exercise: LoadedExercise) -> dict[str, int]:
    """Return the checksum of each file of `exercise`. Unlike a fingerprint, it executes none."""
    paths = list_exercise_files(exercise)
    return {name: zlib.crc32(path.read_bytes()) for name, path in paths.items()}


def load_archive(archive: bytes, outline: ExerciseOutline) -> list[Submission]:
    """Return the candidates in the zip `archive`. Raises `SubmissionError` if it has none."""
    return load_candidates(upload.index_upload(archive), outline)


def create_report(grader: Grader, candidates: Sequence[Submission], is_congested: bool) -> Report:
    """Return the report, which is ungraded only for an error that the student can fix.

    Raises `GraderError` for any other error.
    """
    try:
        return grader.grade_candidates(candidates, for_page=True, shortens_search=is_congested)
    except SubmissionError as error:
        return grader.create_ungraded_report(error, candidates[0].language)


class GraderCache:
    """The context of a grading process: a grader for each exercise, on one pool of workers."""

    def __init__(self, spec: GradingSpec) -> None:
        self.pool = spec.create_pool()
        #: By exercise name.
        self._entries: dict[str | None, tuple[ExerciseVersion, Grader]] = {}

    def _load_grader(self, version: ExerciseVersion) -> Grader:
        spec = version.spec
        # An edited file must not even be executed, since it may raise or never return.
        exercise = load_exercise(spec.course_directory, spec.exercise)
        if compute_file_checksums(exercise) != version.file_checksums:
            raise VersionMismatchError("The exercise's files have changed.")
        grader = Grader(spec, self.pool)
        try:
            grader.key.validate_reference()
            if grader.fingerprint != version.fingerprint:
                raise VersionMismatchError("The key, the grader or an interpreter has changed.")
        except BaseException:
            grader.close()
            raise
        return grader

    def get_grader(self, version: ExerciseVersion) -> Grader:
        """Return the grader of `version`. Raises `VersionMismatchError` if it cannot be loaded."""
        # A reference in Octave has an interpreter, which restarts on demand. Only one is kept.
        for loaded_version, grader in self._entries.values():
            if loaded_version != version:
                grader.key.close()
        name = version.spec.exercise
        if name not in self._entries or self._entries[name][0] != version:
            self._entries[name] = version, self._load_grader(version)
        return self._entries[name][1]

    def close(self) -> None:
        """Stop every worker and every reference's interpreter."""
        self.pool.close()
        for _, grader in self._entries.copy().values():
            grader.close()


def grade_archive(
    version: ExerciseVersion, archive: bytes, is_congested: bool, graders: GraderCache, _: None
) -> Report:
    """Return `create_report` of `archive`. With its first three arguments, it is a task."""
    grader = graders.get_grader(version)
    return create_report(grader, load_archive(archive, grader.exercise.outline), is_congested)
