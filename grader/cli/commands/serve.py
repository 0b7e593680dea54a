"""`grader serve`: runs the course server, or administers its data directory."""

import signal
import sys
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from pathlib import Path

from grader import urls
from grader.cli import options as common_options
from grader.errors import GraderError
from grader.exercise.course import list_exercises
from grader.grading.backends import count_cores
from grader.lms.roster import read_roster
from grader.server import admin
from grader.server.service import ServerOptions, Service, open_service
from grader.text import escape_to_single_line
lazy from grader.server.web.app import build_default_url, create_listener, run_server

#: One process receives, loads and stores all attempts, which limits the gain from more jobs.
MAX_DEFAULT_JOBS = 8


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's arguments to `parser`."""
    add = parser.add_argument
    add("--roster", type=Path, metavar="FILE",
        help="a CSV with a student column, or a gradebook export; optional with LTI")  # fmt: skip
    add("--data", type=Path, required=True, metavar="DIR", help="stores attempts and settings")
    add("--tokens", type=Path, metavar="FILE", help="receives new links (default: DIR-tokens.csv)")
    add("--port", type=int, default=8000, metavar="N", help="default: 8000; 0 selects a free port")
    add("--host", default="127.0.0.1", help="the address to listen on (default: 127.0.0.1)")
    add("--url", help="the URL that students use, such as https://grader.example.edu/")
    add("--exercise", action="append", metavar="NAME",
        help="default: those that DIR has settings for, or all for a new DIR")  # fmt: skip
    add("--column", metavar="NAME", help="the gradebook column (default: named like the exercise)")
    add("--jobs", type=common_options.parse_positive_integer, metavar="N",
        help=f"default: one per core, up to {MAX_DEFAULT_JOBS}")  # fmt: skip
    common_options.add_execution_options(parser)
    group = parser.add_argument_group("administration (also works while the server runs)")
    add = group.add_mutually_exclusive_group().add_argument
    add("--reissue", nargs="+", metavar="STUDENT", help="issue a new link, and revoke the old one")
    add("--reissue-instructor", action="store_true", help="the same for the instructor's link")
    add("--revoke", nargs="+", metavar="STUDENT", help="revoke a link; the attempts still count")
    add("--backup", type=Path, metavar="DIR", help="copy the data directory to a new one")


def _print_line(text: str) -> None:
    print(escape_to_single_line(text), flush=True)


def _print_roster_warnings(roster_path: Path | None) -> None:
    if roster_path is None:
        return
    for warning in read_roster(roster_path).warnings:
        _print_line(f"Warning: {warning}")


def _create_server_options(options: Namespace) -> ServerOptions:
    data_directory = options.data.resolve()
    return ServerOptions(
        course_directory=options.course,
        roster_path=options.roster,
        data_directory=options.data,
        tokens_path=options.tokens or data_directory.parent / f"{data_directory.name}-tokens.csv",
        exercise_names=options.exercise or (),
        job_count=options.jobs or min(count_cores(), MAX_DEFAULT_JOBS),
        sandbox=not options.no_sandbox,
        gradebook_column=options.column,
    )


def _run_admin_command(options: Namespace, server_options: ServerOptions, url: str | None) -> None:
    if options.backup:
        admin.create_backup(server_options.data_directory, options.backup)
        _print_line(f"Copied {server_options.data_directory} to {options.backup}.")
    elif options.revoke:
        _print_roster_warnings(server_options.roster_path)
        student_keys = admin.revoke_student_tokens(server_options, options.revoke)
        _print_line(f"Revoked: {', '.join(student_keys)}. --reissue issues a new link.")
    elif options.reissue:
        _print_roster_warnings(server_options.roster_path)
        student_keys = admin.reissue_student_tokens(server_options, options.reissue, url)
        tokens_path = server_options.tokens_path
        _print_line(f"New links are at the end of {tokens_path}, for: {', '.join(student_keys)}.")
    else:
        admin.reissue_instructor_token(server_options, url)
        _print_line(f"Your new link is at the end of {server_options.instructor_token_path}.")


def _publish_links(service: Service, url: str) -> None:
    """Have `service` issue the missing links under `url`, and print where they are."""
    if student_keys := service.issue_student_tokens(url):
        student_count = len(service.roster_file.get_roster().students)
        _print_line(
            f"Wrote the links of {len(student_keys)} of {student_count} students to "
            f"{service.options.tokens_path}."
        )
    if service.issue_instructor_token(url):
        _print_line(f"Wrote the instructor's link to {service.options.instructor_token_path}.")
    previous_url = service.replace_url(url)
    if previous_url not in (None, url):
        _print_line(f"Previous links begin with {previous_url}. Their tokens work at {url} too.")


def _print_startup_status(service: Service, url: str) -> None:
    for name, exercise_service in service.exercise_services.items():
        _print_line(f"Settings of {name}: {exercise_service.settings_file.path}")
        if error_message := exercise_service.settings_file.get_snapshot().error_message:
            _print_line(error_message)
        if pending_count := len(exercise_service.attempts.list_pending()):
            _print_line(f"Attempts to grade or regrade: {pending_count}")
    course_names = list_exercises(service.options.course_directory)
    omitted_names = [name for name in course_names if name not in service.exercise_services]
    if omitted_names and not service.options.exercise_names:
        _print_line(
            f"Not served: {', '.join(omitted_names)}. To add one, create the empty file "
            f"{service.options.data_directory / 'NAME.toml'}, and restart."
        )
    if urls.is_insecure_url(url):
        _print_line(
            "Warning: plain HTTP exposes tokens to the network. Use a TLS proxy and an https --url."
        )
    if service.options.roster_path is None:
        _print_line(f"No --roster was passed, so students come only from an LMS. See {url}lms")
    exercise_names = ", ".join(service.exercise_services)
    _print_line(f"Serving {exercise_names} at {url} (sandbox: {service.isolation})")


def run_command(options: Namespace) -> int:
    """Serve until SIGINT or SIGTERM, or run one administration command. Return the exit status."""
    server_options = _create_server_options(options)
    url = urls.normalize_server_url(options.url) if options.url else None
    if options.backup or options.revoke or options.reissue or options.reissue_instructor:
        _run_admin_command(options, server_options, url)
        return 0
    if options.column and len(server_options.exercise_names) != 1:
        raise GraderError("--column applies to one exercise, so pass exactly one --exercise too.")
    if not all(map(find_spec, ("cryptography", "fastapi", "httpx", "jwt", "uvicorn"))):
        raise GraderError(
            "The server needs the `server` extra. In the grader's directory, run: "
            'python -m pip install ".[server]"'
        )
    _print_roster_warnings(server_options.roster_path)
    # Uvicorn raises the signal again after it stops. `SystemExit` lets the workers be stopped too.
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, lambda *_: sys.exit(0))
    with (
        create_listener(options.host, options.port) as listener,
        open_service(server_options) as service,
    ):
        url = url or build_default_url(options.host, listener)
        _publish_links(service, url)
        _print_startup_status(service, url)
        run_server(service, listener, url)
    return 0
