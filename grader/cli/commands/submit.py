"""`grader submit`: uploads a solution to the course server, and prints the report."""

import getpass
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path

from grader.cli import terminal
from grader.client.api import ApiClient, RemoteExercise
from grader.client.file_selection import (
    UploadFiles,
    select_attachments,
    select_files,
    select_lone_attachment,
)
from grader.client.sign_in import SignInOptions, sign_in
from grader.errors import GraderError, SubmissionError
from grader.report.model import Report
from grader.report.terminal import render_report
from grader.student.workspace_config import read_workspace_config
from grader.submission import upload
from grader.text import escape_to_single_line
lazy from grader.report.weights import create_ungraded_report

#: The exit status that tells Octave's `submit` to prompt for the link.
LINK_REQUIRED_STATUS = 3


class _LinkRequiredError(GraderError):
    """A link is needed, and this process cannot prompt for one."""


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's arguments to `parser`."""
    add = parser.add_argument
    add("path", type=Path, nargs="?", default=Path(),
        help="a directory, zip or file (default: the current directory)")  # fmt: skip
    add("--server", metavar="URL", help="default: the one in your private link")
    add("--exercise", metavar="NAME", help="default: the directory's, or else the server's")
    add("--json", action="store_true", help="print the report as one JSON object")
    add("--printed", action="store_true", help="show what the code printed")
    add("--new-link", action="store_true", help="ask for a link, even if one is stored")
    add("--allow-http", action="store_true", help="send the token over a network unencrypted")
    add("--from-octave", action="store_true", help=SUPPRESS)


def _print_status(text: str) -> None:
    print(escape_to_single_line(text), file=sys.stderr, flush=True)


def _prompt_for_link(*, is_from_octave: bool) -> str:
    if is_from_octave or not (sys.stdin and sys.stdin.isatty()):
        raise _LinkRequiredError(
            "Your private link is needed. Set GRADER_TOKEN to the link, or use a terminal."
        )
    try:
        return getpass.getpass("Paste your private link (it stays hidden), and press Enter: ")
    except EOFError as error:
        raise GraderError("No link was entered, so nothing was sent.") from error


def _describe_file(name: str) -> str:
    return name if name.lower().endswith((".py", ".m")) else f"{name} (code cells only)"


def _wait_for_report(client: ApiClient, exercise_name: str, number: int) -> Report:
    try:
        while not (report := client.fetch_report(exercise_name, number)):
            _print_status(
                "Still waiting for the report. You may exit with Ctrl+C: the attempt counts."
            )
    except GraderError as error:
        raise GraderError(
            f"{error} Attempt {number} is stored, and counts. Your private link shows its report."
        ) from error
    return report


def _select_upload(path: Path, exercise: RemoteExercise) -> tuple[UploadFiles, UploadFiles]:
    """Return the code and the attachments in `path`. Raises `SubmissionError`."""
    if attachment := select_lone_attachment(path, exercise.attachment_names):
        return UploadFiles({}, ()), attachment
    return select_files(path, exercise.outline), select_attachments(path, exercise.attachment_names)


def _submit_path(submission_path: Path, client: ApiClient, exercise: RemoteExercise) -> Report:
    """Return the server's report, or an ungraded one if the path contains nothing to send."""
    try:
        (files, notes), attachments = _select_upload(submission_path, exercise)
    except SubmissionError as error:
        report = create_ungraded_report(exercise.outline, f"Nothing was sent. {error}")
        if exercise.max_score is not None:
            report = replace(report, max_score=exercise.max_score)
        return report
    exercise_name = exercise.outline.name
    body = upload.encode_upload({**files, **attachments.files}, exercise.attachment_names)
    for note in (*notes, *attachments.notes):
        _print_status(note)
    _print_status(f"Sending {exercise_name} to {client.server_url} as {exercise.student_key}:")
    _print_status(f"  {', '.join([*map(_describe_file, files), *attachments.files])}")
    number = client.send_attempt(exercise_name, body)
    _print_status(f"Stored as attempt {number}. Your private link shows all your attempts.")
    return _wait_for_report(client, exercise_name, number)


def run_command(options: Namespace) -> int:
    """Submit, and return the exit status: 0 for the full score, 1 for less, and 2 for none."""
    exercise_name = options.exercise
    if exercise_name is None and (workspace_config := read_workspace_config(options.path)):
        exercise_name = workspace_config.exercise
    sign_in_options = SignInOptions(
        submission_path=options.path,
        exercise_name=exercise_name,
        server_url=options.server,
        needs_new_link=options.new_link,
        allows_http=options.allow_http,
    )
    prompt_for_link = partial(_prompt_for_link, is_from_octave=options.from_octave)
    try:
        client, exercise = sign_in(sign_in_options, prompt_for_link, _print_status)
    except _LinkRequiredError:
        if options.from_octave:
            return LINK_REQUIRED_STATUS
        raise
    report = _submit_path(options.path, client, exercise)
    if options.json:
        print(report.to_json(indent=1))
    else:
        text = render_report(
            report, terminal.get_terminal_width(), terminal.has_colour(), options.printed
        )
        print(f"\n{text}", end="")
    if report.written and report.displayed_score is not None:
        return int(any(part.score < part.max_score for part in report.parts))
    if report.score is None:
        return 2
    return 1 if report.score < report.max_score else 0
