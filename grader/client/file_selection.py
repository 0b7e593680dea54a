"""Selects what leaves the student's machine: the code that grading reads, and nothing else."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grader.errors import SubmissionError
from grader.exercise.model import ExerciseOutline
from grader.files import is_ignored_name
from grader.submission.attachments import MAX_ATTACHMENT_BYTES, is_attachment
from grader.submission.file_tree import (
    LANGUAGES,
    FileIndex,
    SubmittedFile,
    create_memory_file,
    index_directory,
    list_zip_members,
    open_disk_file,
)
from grader.submission.live_scripts import encode_live_script
from grader.submission.loader import load_candidates, load_candidates_from_path
from grader.submission.model import Submission
from grader.submission.notebooks import encode_notebook
from grader.submission.source import SourceFile, read_source


class UploadFiles(NamedTuple):
    """The files that were selected for an upload."""

    #: The content, by relative path.
    files: Mapping[str, bytes]
    #: The loader's notes on the selection. The server never sees the skipped files.
    notes: Sequence[str]


def _create_upload_file(source: SourceFile) -> SubmittedFile:
    """Return the file that contains `source`, without a notebook's or a live script's outputs."""
    if source.notebook:
        content = encode_notebook(source.notebook)
    elif source.path.suffix.lower() == ".mlx":
        content = encode_live_script(source.text)
    else:
        content = source.content
    return create_memory_file(source.file_path, content)


def _read_python_sources(submission_path: Path) -> Iterator[SourceFile]:
    """Yield the readable Python sources in a directory or a zip.

    A single file yields none, since the loader has already read everything that it imports.
    """
    index = index_directory(submission_path) if submission_path.is_dir() else FileIndex()
    if submission_path.suffix.lower() == ".zip" and submission_path.is_file():
        index.add_file(open_disk_file(submission_path.resolve()))
    index.open_zips()
    for file in index.files:
        if LANGUAGES[file.suffix] == "python":
            with suppress(SubmissionError):
                yield read_source(file)


def _collect_solution_paths(candidates: Iterable[Submission]) -> set[tuple[str, object]]:
    return {
        (part_name, function.source.path)
        for candidate in candidates
        for part_name, function in candidate.solutions.items()
    }


def _collect_array_hints(candidates: Iterable[Submission]) -> set[str]:
    return {hint for candidate in candidates for hint in candidate.array_hints}


def select_files(submission_path: Path, exercise: ExerciseOutline) -> UploadFiles:
    """Return the files from which the server loads the same candidates as `grader check` would.

    Raises `SubmissionError` if `submission_path` contains no solution.
    """
    local_candidates = load_candidates_from_path(submission_path, exercise)
    selected = {}
    for candidate in local_candidates:
        near_miss_sources = [near_miss.source for near_miss in candidate.near_misses.values()]
        for source in (*candidate.sources, *near_miss_sources):
            selected[source.file_path] = _create_upload_file(source)
    server_candidates = load_candidates(FileIndex(list(selected.values())), exercise)
    missing_hints = _collect_array_hints(local_candidates) - _collect_array_hints(server_candidates)
    solution_paths = _collect_solution_paths(local_candidates)
    # A script that is never run can still show which kind of array the functions expect. Add one
    # if it supplies a missing hint, and does not change which functions are graded.
    other_sources = _read_python_sources(submission_path) if missing_hints else ()
    for source in other_sources:
        if not missing_hints or source.path in selected:
            continue
        with suppress(SubmissionError):
            file = _create_upload_file(source)
            server_candidates = load_candidates(FileIndex([*selected.values(), file]), exercise)
            added_hints = missing_hints & _collect_array_hints(server_candidates)
            if added_hints and _collect_solution_paths(server_candidates) == solution_paths:
                selected[source.path] = file
                missing_hints -= added_hints
    files = {str(path): selected[path].read_bytes() for path in sorted(selected)}
    return UploadFiles(files, local_candidates[0].notes)


def select_lone_attachment(path: Path, attachment_names: Sequence[str]) -> UploadFiles | None:
    """Return the file `path` if it has one of `attachment_names` and is not code, or else None.

    Raises `SubmissionError` if it is unreadable or too large.
    """
    is_code = path.suffix.lower() in LANGUAGES
    if is_code or not (path.is_file() and is_attachment(path.name, attachment_names)):
        return None
    content = open_disk_file(path).read_bytes(MAX_ATTACHMENT_BYTES)
    return UploadFiles({path.name: content}, [f"{path.name} is sent without any code."])


def select_attachments(submission_path: Path, attachment_names: Sequence[str]) -> UploadFiles:
    """Return the files in a directory or a zip that have one of `attachment_names`.

    There is a note for each name that is missing. Raises `SubmissionError` if a file is unreadable
    or too large.
    """
    found: dict[str, SubmittedFile] = {}
    if attachment_names and submission_path.is_dir():
        for path in index_directory(submission_path).other_paths:
            if is_attachment(str(path), attachment_names):
                found[str(path)] = open_disk_file(submission_path / path)
    elif attachment_names and submission_path.suffix.lower() == ".zip":
        for member in list_zip_members(submission_path, submission_path.name):
            is_ignored = any(map(is_ignored_name, member.path.parts))
            if not is_ignored and is_attachment(str(member.path), attachment_names):
                found[str(member.path)] = member
    notes = [
        f"{name} was not found, so this attempt is sent without it."
        for name in attachment_names
        if not any(is_attachment(path, [name]) for path in found)
    ]
    files = {path: file.read_bytes(MAX_ATTACHMENT_BYTES) for path, file in found.items()}
    return UploadFiles(files, notes)
