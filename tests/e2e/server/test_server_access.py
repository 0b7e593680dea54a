"""The server's tokens, access control, upload limits and administration commands."""

import base64
import json
import sqlite3
import stat
from contextlib import closing

import pytest
from support.environment import ROOT
from support.server import CORRECT_SAMPLE, WITHOUT_OCTAVE, parse_student_rows, run_checked_server

from grader.errors import GraderError
from grader.server.attempts import MAX_ATTEMPTS_PER_MINUTE
from grader.server.service import ServerOptions, open_service
from grader.server.storage import DATABASE_NAME
from grader.submission import upload

STUDENT_KEYS = ["author", "classmate", "frequent", "rejected", "revoked", "reissued"]
ATTEMPT_PATHS = ["attempts/ex1/1", "attempts/ex1/1/files", "api/ex1/attempts/1"]
RESTRICTED_PATHS = [
    *(f"{path}?student=author" for path in ATTEMPT_PATHS),
    "class/ex1/",
    "class/ex1/grades.csv",
    "class/ex1/reports/author.html",
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A server on which the student "author" has one graded attempt."""
    directory = tmp_path_factory.mktemp("server")
    with run_checked_server(directory, STUDENT_KEYS, **WITHOUT_OCTAVE) as server:
        server.grade_attempt("author", CORRECT_SAMPLE)
        yield server


def test_each_student_gets_a_link(server):
    rows = parse_student_rows(server.tokens_path.read_text())
    assert sorted(rows) == sorted(STUDENT_KEYS)
    assert all(row["link"] == f"{server.url}#{row['token']}" for row in rows.values())


def test_default_host_is_loopback(server):
    assert server.url.startswith("http://127.0.0.1:")


def test_server_files_are_owner_only(server):
    for path in (server.tokens_path, server.instructor_token_path, server.settings_path):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600, path
    assert stat.S_IMODE(server.data_directory.stat().st_mode) == 0o700


@pytest.mark.parametrize("path", RESTRICTED_PATHS)
def test_instructor_opens_restricted_pages(server, path):
    assert server.get_as("instructor", path).status_code == 200


@pytest.mark.parametrize("path", [*RESTRICTED_PATHS, "class/ex1/import"])
def test_classmate_cannot_open_restricted_pages(server, path):
    assert server.get_as("classmate", path).status_code == 403


@pytest.mark.parametrize("path", ATTEMPT_PATHS)
def test_attempt_numbers_are_per_student(server, path):
    assert server.get_as("classmate", path).status_code == 404


@pytest.mark.parametrize("path", ["", *RESTRICTED_PATHS])
def test_anonymous_request_is_rejected(server, path):
    assert server.client.get(path).status_code == 401


def test_instructor_cannot_submit(server):
    assert server.post_upload("instructor", b"").status_code == 403


@pytest.fixture(scope="module")
def set_cookie_header(server):
    headers = server.build_headers("classmate") | {"X-Grader": "1"}
    response = server.client.post("api/session", headers=headers)
    server.client.cookies.clear()
    return response.headers["set-cookie"]


@pytest.fixture
def cookie_headers(set_cookie_header):
    return {"Cookie": set_cookie_header.split(";")[0]}


def test_cookie_is_http_only(set_cookie_header):
    assert "HttpOnly" in set_cookie_header


@pytest.mark.parametrize(
    ("headers", "expected_status"),
    [
        ({}, 403),
        ({"X-Grader": "1", "Sec-Fetch-Site": "same-site"}, 403),
        # Authenticated, and rejected only for its empty body.
        ({"X-Grader": "1"}, 400),
    ],
)
def test_cookie_upload_requires_same_origin(server, cookie_headers, headers, expected_status):
    response = server.client.post("api/ex1/attempts", headers=cookie_headers | headers)
    assert response.status_code == expected_status


def test_signed_in_page_forbids_referrer(server, cookie_headers):
    response = server.client.get("", headers=cookie_headers)
    assert (response.status_code, response.headers["referrer-policy"]) == (200, "no-referrer")


def encode_unchecked(files):
    """Return an upload's body, without the checks that the real client makes."""
    encoded = {name: base64.b64encode(content).decode() for name, content in files.items()}
    return json.dumps({"format": 1, "files": encoded}).encode()


INVALID_UPLOADS = {
    "large": (lambda: encode_unchecked({"a.py": bytes(upload.MAX_BYTES + 1)}), 413, "at most 2 MB"),
    "declared": (lambda: bytes(upload.MAX_BODY_BYTES + 1), 413, "at most 2 MB"),
    "streamed": (lambda: iter([bytes(2**20)] * 5), 413, "at most 2 MB"),
    "many": (lambda: encode_unchecked({f"{n}.m": b"" for n in range(201)}), 413, "most 200 files"),
    "data": (lambda: encode_unchecked({"token.mat": b""}), 400, "is not source"),
    "outside": (lambda: encode_unchecked({"../a.py": b""}), 400, "cannot be a file's name"),
    "empty": (lambda: encode_unchecked({}), 400, "no files"),
    "nested": (lambda: b"[" * 100_000, 400, "not an upload"),
    "newer": (lambda: b'{"format": 2}', 400, "newer grader"),
}


@pytest.mark.parametrize("case_name", INVALID_UPLOADS)
def test_invalid_upload_is_rejected(server, case_name):
    create_body, expected_status, expected_message = INVALID_UPLOADS[case_name]
    response = server.post_upload("rejected", create_body())
    assert response.status_code == expected_status
    assert expected_message in response.json()["problem"]
    assert server.get_as("rejected", "api/ex1/attempts/1").status_code == 404


def test_attempt_rate_is_limited(server):
    for _ in range(MAX_ATTEMPTS_PER_MINUTE):
        server.send_attempt("frequent", CORRECT_SAMPLE)
    response = server.post_upload("frequent", encode_unchecked({"a.py": b""}))
    assert response.status_code == 429
    assert "Wait a minute" in response.text


def test_revoke_invalidates_the_token(server):
    assert server.get_as("revoked", "").status_code == 200
    assert server.run_command("--revoke", "Revoked").returncode == 0
    assert server.get_as("revoked", "").status_code == 401


def test_reissue_replaces_the_token(server):
    old_headers = server.build_headers("reissued")
    assert server.client.get("", headers=old_headers).status_code == 200
    assert server.run_command("--reissue", "reissued").returncode == 0
    assert server.client.get("", headers=old_headers).status_code == 401
    assert server.get_as("reissued", "").status_code == 200


def test_backup_copies_settings_and_attempts(server, tmp_path):
    backup_directory = tmp_path / "backup"
    assert server.run_command("--backup", backup_directory).returncode == 0
    assert (backup_directory / "ex1.toml").read_text() == server.settings_path.read_text()
    query = "SELECT number FROM attempts JOIN uploads ON id = attempt WHERE student = 'author'"
    with closing(sqlite3.connect(backup_directory / DATABASE_NAME)) as connection:
        assert connection.execute(query).fetchall() == [(1,)]


def test_second_server_is_rejected(server):
    options = ServerOptions(ROOT, server.roster_path, server.data_directory, server.tokens_path)
    with pytest.raises(GraderError, match="Another server is using"), open_service(options):
        pass


@pytest.fixture
def roster_text(server):
    """The roster's original text, which is restored and reloaded after the test."""
    original_text = server.roster_path.read_text()
    yield original_text
    server.roster_path.write_text(original_text)
    assert server.get_as("classmate", "").status_code == 200


def test_removed_student_loses_access(server, roster_text):
    server.roster_path.write_text(roster_text.replace("classmate\n", ""))
    assert server.get_as("classmate", "").status_code == 403


def test_added_student_is_reported(server, roster_text):
    server.roster_path.write_text(f"{roster_text}\nnewcomer")
    assert "on the Members page: newcomer" in server.fetch_class_page()


@pytest.mark.usefixtures("roster_text")
def test_invalid_roster_keeps_previous_one(server):
    server.roster_path.write_text("")
    assert server.get_as("author", "").status_code == 200
