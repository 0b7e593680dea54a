"""The server's data and the workspaces that a release stored open with the same scores."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest
from support.environment import wait_until
from support.stored_data import (
    GRADER,
    STORED_FIXTURES,
    assert_contains,
    parse_rows,
    read_expected,
    restore_fixtures,
    run_command,
    summarize_report,
)

WITHOUT_SANDBOX = """
import ctypes, runpy
def load_library(name, *arguments, load=ctypes.CDLL, **options):
    if "seccomp" in str(name):
        raise OSError(name)
    return load(name, *arguments, **options)
ctypes.CDLL = load_library
runpy.run_module("grader", run_name="__main__")
"""


@contextmanager
def start_server(root):
    """Run `grader serve` on the stored data, and yield its URL and a GET function."""
    arguments = "serve --course course --exercise line --roster server/roster.csv --port 0"
    arguments += " --data server/data --tokens server/new-tokens.csv --jobs 1"
    rows = parse_rows((root / "server/tokens.csv").read_bytes())
    rows |= parse_rows((root / "server/tokens-instructor.csv").read_bytes())
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(GRADER + arguments.split(), cwd=root, **options) as process:
        try:
            output = ""
            while not (match := re.search(r"Serving .*(http://\S+)", output)):
                line = process.stdout.readline()
                assert line, output
                output += line
            with httpx.Client(base_url=match[1], trust_env=False, timeout=60) as client:

                def get_as(user, path):
                    headers = {"Authorization": f"Bearer {rows[user]['token']}"}
                    return client.get(path, headers=headers)

                yield match[1], get_as
        finally:
            process.terminate()


def wait_for_report(get_as, student, number):
    path = f"api/line/attempts/{number}"
    return wait_until(lambda: get_as(student, path).raise_for_status().json()["report"])


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with start_server(restore_fixtures(tmp_path_factory.mktemp("server"))) as running_server:
        yield running_server


def test_server_keeps_attempts_and_grades(server):
    _, get_as = server
    for student, expected_reports in read_expected("server").items():
        for number, expected in enumerate(expected_reports if student != "revoked" else [], 1):
            assert summarize_report(wait_for_report(get_as, student, number)) == expected
    expected_rows = parse_rows((STORED_FIXTURES / "0.2.0/server.expected.csv").read_bytes())

    def fetch_rows():
        return parse_rows(get_as("instructor", "class/line/grades.csv").raise_for_status().content)

    # A score is empty until the student's attempts are regraded.
    wait_until(lambda: all(row["score"] for row in fetch_rows().values()))
    assert_contains(fetch_rows(), expected_rows)


def test_upgrade_adds_staff_tables(server):
    _, get_as = server
    assert "No changes." in get_as("instructor", "course/audit").text
    assert "Started <time" in get_as("instructor", "class/line/regrade").text


def test_server_rejects_revoked_token(server):
    _, get_as = server
    assert get_as("revoked", "api/line/attempts/1").status_code == 401


def test_invalid_settings_use_stored_copy(root):
    (root / "server/data/line.toml").write_text("deadline = = 1\n")
    with start_server(root) as (_, get_as):
        for student in ("extended", "python-wrong", "octave-right"):
            report = wait_for_report(get_as, student, 1)
            assert summarize_report(report) == read_expected("server")[student][0]


def test_started_directory_submits_with_stored_token(tmp_path, server):
    url, _ = server
    root = restore_fixtures(tmp_path, url=url)
    # With two servers, only the stored directory-to-URL mapping can select one.
    servers_path = root / "config/grader/servers.json"
    servers = json.loads(servers_path.read_bytes())
    servers["tokens"][f"{url}other/"] = "unused"
    servers_path.write_text(json.dumps(servers))
    result = run_command(root, "octave-cli", "--eval", "submit --json", directory="started/octave")
    assert "{" in result.stdout, result.stdout + result.stderr
    report = json.loads(result.stdout[result.stdout.index("{") :])
    assert report["student"] == "extended"
    assert report["score"] is not None


def test_started_directory_checks_from_octave(root):
    result = run_command(root, "octave-cli", "--eval", "check --json", directory="started/octave")
    assert result.stdout.startswith("{"), result.stdout + result.stderr
    assert summarize_report(json.loads(result.stdout)) == read_expected("started")["octave"]


def test_started_directory_runs_under_pytest(root):
    command = [sys.executable, "-m", "pytest", "-v"]
    variables = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    result = run_command(root, *command, directory="started/python", **variables)
    outcomes = dict(re.findall(r"test_part\[(\w+)\] ([A-Z]+)", result.stdout))
    expected = {name: "FAILED" for name in read_expected("started")["python"] if name != "total"}
    assert outcomes == expected | {"loss": "PASSED", "direction": "SKIPPED"}, result.stdout


def test_trust_mark_allows_unsandboxed_check(root):
    result = run_command(
        root, sys.executable, "-c", WITHOUT_SANDBOX, "check", "started/python", "--json"
    )
    assert result.returncode == 1, result.stdout + result.stderr
    report = json.loads(result.stdout)
    assert report["isolation"] == "none"
    assert summarize_report(report) == read_expected("started")["python"]
