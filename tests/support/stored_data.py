"""Restores the data in tests/fixtures/stored, and compares results with its expected ones."""

import csv
import hashlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

from support.environment import FIXTURES

STORED_FIXTURES = FIXTURES / "stored"
GRADER = [sys.executable, "-m", "grader"]
DATABASE_NAMES = {"results.sql": "grader-results.sqlite", "server.sql": "grader-server.sqlite"}


def restore_fixtures(root, version="0.2.0", url="http://127.0.0.1:0/"):
    """Copy the fixtures of `version` to `root`, with placeholders and SQL dumps resolved."""
    shutil.copytree(STORED_FIXTURES / version, root, dirs_exist_ok=True)
    for path in [path for path in root.rglob("*") if path.is_file()]:
        content = path.read_bytes()
        for name, value in {"@ROOT@": root, "@PYTHON@": sys.executable, "@URL@": url}.items():
            content = content.replace(name.encode(), os.fsencode(value))
        path.write_bytes(content)
        if path.name.startswith("mark-"):
            path.rename(path.with_name(hashlib.sha256(content).hexdigest()))
        elif path.name in DATABASE_NAMES:
            with closing(sqlite3.connect(path.with_name(DATABASE_NAMES[path.name]))) as database:
                database.executescript(content.decode())
            path.unlink()
    return root


def run_command(root, *command, directory=".", **variables):
    """Run `command` in `root/directory`, with the stored trust marks and servers.json."""
    variables |= {"XDG_STATE_HOME": f"{root}/state", "XDG_CONFIG_HOME": f"{root}/config"}
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
    return subprocess.run(command, cwd=root / directory, env=os.environ | variables, **options)


def read_expected(name):
    """Return `NAME.expected.json` of 0.2.0, with the diagnoses that today's grader gives."""
    text = (STORED_FIXTURES / "0.2.0" / f"{name}.expected.json").read_text()
    # The wrong `minimize` ignores alpha. Version 0.2.0 named only a symptom of that.
    text = text.replace("earlier-step-wrong", "ignored-argument")
    # The wrong plot also lacks its labels. Version 0.2.0 named only a plot's first fault.
    text = text.replace(' axes-swapped"', ' axes-swapped axis-unlabelled"')
    return json.loads(text.replace('"axes-swapped"', '"axes-swapped", "axis-unlabelled"'))


def parse_rows(content):
    """Return the rows of the CSV bytes `content`, by student."""
    return {row["student"]: row for row in csv.DictReader(content.decode("utf-8-sig").splitlines())}


def summarize_report(report):
    """Return a JSON `report` in the form of the *.expected.json files."""
    assert report["score"] is not None, report["problem"]
    summary = {"total": f"{report['score']:g}/{report['max_score']:g}"}
    for part in report["parts"]:
        fields = [part["status"], f"{part['score']:g}/{part['max_score']:g}"]
        summary[part["name"]] = " ".join(fields + [item["id"] for item in part["diagnoses"]])
    return summary


def assert_contains(actual, expected):
    """Assert that the JSON value `actual` equals `expected`, apart from added object keys."""
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert_contains(actual[name], value)
    elif isinstance(expected, list):
        for actual_item, expected_item in zip(actual, expected, strict=True):
            assert_contains(actual_item, expected_item)
    else:
        assert actual == expected
