"""A real `grader serve` process on loopback, and an HTTP client for it."""

import csv
import io
import json
import os
import re
import subprocess
import sys
import zipfile
from contextlib import contextmanager

import httpx

from grader.submission import upload
from support.batch_runs import INCOMPLETE
from support.environment import run_grader, wait_until
from support.submissions import read_sample

CORRECT_SAMPLE = "python-vectorised"
#: Scores 50 of 100.
SEQUENTIAL_UPDATE_SAMPLE = "python-sequential-update"
#: Also scores 50, and is graded faster.
INCOMPLETE_FILES = {"ex1.py": INCOMPLETE}
#: The environment of a server that grades only Python. It would otherwise start an Octave worker.
WITHOUT_OCTAVE = {"OCTAVE_EXECUTABLE": "absent"}


def parse_student_rows(text):
    """Return the rows of a CSV by their `student` column. The last row of a student wins."""
    return {row["student"]: row for row in csv.DictReader(text.removeprefix("\ufeff").splitlines())}


def get_part(report, name):
    """Return the named part of a JSON report."""
    return next(part for part in report["parts"] if part["name"] == name)


def create_private_notebook(code):
    """Return a notebook of `code`, which has the word "private" outside its code."""
    cells = [
        {"cell_type": "markdown", "source": "private text"},
        {"cell_type": "code", "source": code, "outputs": [{"text": "private password"}]},
    ]
    return json.dumps({"cells": cells})


class ServerProcess:
    """Runs a server whose files are in `directory`. A `user` is a student's key or "instructor"."""

    def __init__(self, directory, roster_text, *options, **environment):
        self.directory, self.options, self.environment = directory, options, environment
        self.roster_path = directory / "roster.csv"
        self.data_directory = directory / "data"
        self.settings_path = self.data_directory / "ex1.toml"
        self.tokens_path = directory / "tokens.csv"
        self.instructor_token_path = directory / "tokens-instructor.csv"
        self.log_path = directory / "log"
        self.roster_path.write_text(roster_text)
        self.port = 0

    def _list_arguments(self):
        arguments = ["serve", "--roster", self.roster_path, "--data", self.data_directory]
        return [*arguments, "--tokens", self.tokens_path]

    def start_process(self):
        """Start the server, on its previous port if it has run before, and wait until it serves."""
        command = [sys.executable, "-m", "grader", *self._list_arguments(), *self.options]
        command += ["--jobs", 1, "--port", self.port]
        with self.log_path.open("w") as log:
            self.process = subprocess.Popen(
                list(map(str, command)), stdout=log, stderr=log, env=os.environ | self.environment
            )
        wait_until(lambda: "Serving" in self.read_log() or self.process.poll() is not None)
        assert self.process.poll() is None, self.read_log()
        self.url, self.port = re.search(r"at (http://\S+:(\d+)/) \(", self.read_log()).groups()
        self.client = httpx.Client(base_url=self.url, trust_env=False, timeout=120)

    def stop_process(self, *, kill=False):
        """Send SIGTERM or SIGKILL, and return the exit status."""
        self.client.close()
        if kill:
            self.process.kill()
        else:
            self.process.terminate()
        return self.process.wait()

    def __enter__(self):
        self.start_process()
        return self

    def __exit__(self, *_):
        self.stop_process()

    def read_log(self):
        """Return what the server has printed."""
        return self.log_path.read_text()

    def run_command(self, *options):
        """Run another `grader serve` on the same files, and return the `CompletedProcess`."""
        return run_grader(*self._list_arguments(), *options)

    def read_credentials(self, user):
        """Return the user's newest row of a tokens file, which has `token` and `link`."""
        path = self.instructor_token_path if user == "instructor" else self.tokens_path
        return parse_student_rows(path.read_text())[user]

    def build_headers(self, user):
        """Return the headers that authenticate `user`."""
        return {"Authorization": f"Bearer {self.read_credentials(user)['token']}"}

    def get_as(self, user, path):
        """Return the response to a GET request by `user`."""
        return self.client.get(path, headers=self.build_headers(user))

    def post_upload(self, user, body):
        """Return the response to a raw upload for ex1."""
        return self.client.post("api/ex1/attempts", content=body, headers=self.build_headers(user))

    def send_attempt(self, user, files):
        """Upload text by file name, or a sample by its name. Return the attempt's number."""
        if isinstance(files, str):
            files = read_sample(files)
        body = upload.encode_upload({name: text.encode() for name, text in files.items()})
        response = self.post_upload(user, body)
        assert response.status_code == 202, response.text
        return response.json()["number"]

    def wait_for_report(self, user, number):
        """Return the JSON report of an attempt at ex1."""
        return wait_until(lambda: self.get_as(user, f"api/ex1/attempts/{number}").json()["report"])

    def grade_attempt(self, user, files):
        """Upload `files` as `send_attempt` does, and return their JSON report."""
        return self.wait_for_report(user, self.send_attempt(user, files))

    def fetch_files(self, user, number):
        """Return the stored files of an attempt at ex1, as bytes by name."""
        response = self.get_as(user, f"attempts/ex1/{number}/files")
        with zipfile.ZipFile(io.BytesIO(response.content)) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def fetch_grades(self):
        """Return the `score` column of grades.csv, by student."""
        response = self.get_as("instructor", "class/ex1/grades.csv")
        assert response.status_code == 200, response.text
        return {key: row["score"] for key, row in parse_student_rows(response.text).items()}

    def fetch_class_page(self):
        """Return the HTML of the instructor's page."""
        return self.get_as("instructor", "class/ex1/").text


@contextmanager
def run_checked_server(directory, student_keys, **environment):
    """Yield a server of ex1. Afterwards, check that it exited cleanly and stored no token."""
    roster_text = "\n".join(["student", *student_keys])
    with ServerProcess(directory, roster_text, "--exercise", "ex1", **environment) as server:
        yield server
    paths = [server.log_path, *server.data_directory.iterdir()]
    stored_bytes = b"".join(path.read_bytes() for path in paths)
    for user in [*student_keys, "instructor"]:
        assert server.read_credentials(user)["token"].encode() not in stored_bytes
    assert server.process.returncode == 0
    assert "Traceback" not in server.read_log()
