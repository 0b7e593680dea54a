"""`grader submit`, from a terminal and from Octave."""

import json
import os
import pty
import stat
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from support.batch_runs import SEQUENTIAL_UPDATE
from support.environment import run_grader
from support.server import CORRECT_SAMPLE, ServerProcess, create_private_notebook
from support.submissions import read_sample, write_tree

from grader.client.credentials import CredentialStore, load_credentials
from grader.client.sign_in import SignInOptions, sign_in

UNKNOWN_TOKEN = "0" * 32


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    roster_text = "student\nscripted\nprompted\noctave"
    options = ["--exercise", "descent", "--exercise", "ex1"]
    with ServerProcess(tmp_path_factory.mktemp("server"), roster_text, *options) as server:
        yield server


def build_user_environment(home_directory, **variables):
    """Return the environment of a user whose configuration is below `home_directory`."""
    paths = {"HOME": str(home_directory), "XDG_CONFIG_HOME": str(home_directory / "config")}
    return os.environ | paths | variables


@pytest.fixture(scope="module")
def scripted_run(server, tmp_path_factory):
    """A submission with GRADER_TOKEN, on a machine without the server's libraries."""
    home_directory = tmp_path_factory.mktemp("home")
    files = {
        "work/work.ipynb": create_private_notebook(SEQUENTIAL_UPDATE),
        "work/token.mat": "x",
        "work/data/a.csv": "1",
        "work/unrelated.py": "x = 1",
        "site/fastapi.py": "raise ImportError",
        "site/uvicorn.py": "raise ImportError",
    }
    write_tree(home_directory, files)
    environment = build_user_environment(
        home_directory,
        GRADER_TOKEN=server.read_credentials("scripted")["token"],
        PYTHONPATH=str(home_directory / "site"),
    )
    options = ["--server", server.url.rstrip("/"), "--json"]
    result = run_grader("submit", home_directory / "work", *options, env=environment)
    return SimpleNamespace(home_directory=home_directory, environment=environment, result=result)


def test_partial_score_exits_with_one(scripted_run):
    result = scripted_run.result
    assert (result.returncode, json.loads(result.stdout)["score"]) == (1, 50)


def test_submitted_report_has_locations(scripted_run):
    parts = {part["name"]: part for part in json.loads(scripted_run.result.stdout)["parts"]}
    assert parts["gradientDescent"]["locations"][0]["file"] == "work.ipynb"


def test_only_code_cells_are_sent(server, scripted_run):
    assert "  work.ipynb (code cells only)\n" in scripted_run.result.stderr
    files = server.fetch_files("scripted", 1)
    assert list(files) == ["work.ipynb"]
    assert b"private" not in files["work.ipynb"]


def test_environment_token_is_not_stored(scripted_run):
    assert not (scripted_run.home_directory / "config").exists()


def test_missing_solution_exits_with_two(server, scripted_run):
    path = scripted_run.home_directory / "work/data"
    options = ["--server", server.url, "--json"]
    result = run_grader("submit", path, *options, env=scripted_run.environment)
    assert (result.returncode, json.loads(result.stdout)["score"]) == (2, None)


def test_missing_link_needs_a_terminal(tmp_path):
    environment = build_user_environment(tmp_path)
    result = run_grader("submit", tmp_path, env=environment, stdin=subprocess.DEVNULL)
    assert "link is needed" in result.stderr


@pytest.fixture(scope="module")
def prompted_run(server, tmp_path_factory):
    """A first submission, for which the link is pasted into a terminal."""
    home_directory = tmp_path_factory.mktemp("home")
    run = SimpleNamespace(
        home_directory=home_directory,
        work_directory=write_tree(home_directory / "work", read_sample(CORRECT_SAMPLE)),
        environment=build_user_environment(home_directory),
    )
    controller_descriptor, terminal_descriptor = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "grader", "submit", run.work_directory],
        stdin=terminal_descriptor,
        stderr=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=run.environment,
        start_new_session=True,
    ) as process:
        assert process.stderr.read(5) == b"Paste"
        link = server.read_credentials("prompted")["link"]
        os.write(controller_descriptor, f" <{link}>\n".encode())
        run.stdout, _ = process.communicate()
    os.close(controller_descriptor)
    os.close(terminal_descriptor)
    run.returncode = process.returncode
    return run


def test_pasted_link_signs_in(prompted_run):
    assert b"100 / 100" in prompted_run.stdout
    assert prompted_run.returncode == 0


def test_pasted_link_is_stored_privately(prompted_run):
    store_path = prompted_run.home_directory / "config/grader/servers.json"
    assert stat.S_IMODE(store_path.stat().st_mode) == 0o600
    assert [path.name for path in prompted_run.work_directory.iterdir()] == ["ex1.py"]


def test_stored_link_is_reused(prompted_run):
    result = run_grader("submit", cwd=prompted_run.work_directory, env=prompted_run.environment)
    assert "attempt 2" in result.stderr


def test_other_server_needs_another_link(server, prompted_run):
    arguments = [prompted_run.work_directory, "--server", f"{server.url}other/"]
    result = run_grader("submit", *arguments, env=prompted_run.environment, input="")
    assert result.returncode == 2
    assert "link is needed" in result.stderr


def test_invalid_stored_token_is_replaced(server, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    CredentialStore().save_token(tmp_path, server.url, UNKNOWN_TOKEN)
    credentials, messages = server.read_credentials("prompted"), []
    _, exercise = sign_in(SignInOptions(tmp_path), lambda: credentials["link"], messages.append)
    assert exercise.student_key == "prompted"
    assert "link is invalid" in messages[0]
    assert load_credentials().tokens == {server.url: credentials["token"]}


def test_token_follows_no_redirect(tmp_path):
    requested_paths = []

    class RedirectHandler(BaseHTTPRequestHandler):
        def do_GET(self):
            requested_paths.append(self.path)
            self.send_response(302)
            self.send_header("Location", "/target")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), RedirectHandler) as mock_server:
        threading.Thread(target=mock_server.serve_forever, args=[0.01]).start()
        link = f"http://127.0.0.1:{mock_server.server_port}/#{UNKNOWN_TOKEN}"
        environment = build_user_environment(tmp_path, GRADER_TOKEN=link)
        result = run_grader("submit", tmp_path, env=environment)
        mock_server.shutdown()
    assert requested_paths == ["/api/exercise?name="]
    assert "never forwarded" in result.stderr


@pytest.fixture(scope="module")
def octave_result(server, tmp_path_factory):
    """The result of an Octave session that calls `submit` twice in a workspace of "descent"."""
    home_directory = tmp_path_factory.mktemp("home")
    work_directory, environment = home_directory / "work", build_user_environment(home_directory)
    result = run_grader("start", "descent", work_directory, "--language", "octave", env=environment)
    assert result.returncode == 0
    script = "submit; exit(submit() + 10 * numel(getenv('GRADER_LINK')))"
    return subprocess.run(
        ["octave-cli", "--norc", "--eval", script],
        input=f"{server.read_credentials('octave')['link']}\n",
        cwd=work_directory,
        env=environment,
        capture_output=True,
        text=True,
    )


def test_octave_prompts_only_once(octave_result):
    assert octave_result.stdout.count("Paste your private link") == 1, octave_result
    assert "Stored as attempt 2." in octave_result.stdout


def test_octave_clears_link_variable(octave_result):
    # 1 is the status of `submit` for a partial score. A leftover GRADER_LINK would add to it.
    assert octave_result.returncode == 1, octave_result


def test_workspace_selects_its_exercise(octave_result):
    assert "Sending descent to" in octave_result.stdout


def test_octave_helpers_are_not_sent(octave_result):
    assert "loss.m" in octave_result.stdout
    assert "submit.m" not in octave_result.stdout
