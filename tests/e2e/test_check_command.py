"""`grader check` and `grader doctor`."""

import json
import os
import re
import signal
import subprocess
import sys

import jsonschema
import pytest
from support.environment import ROOT, run_grader
from support.submissions import read_sample, write_tree
from support.workspaces import run_main

import grader

SAMPLES = ROOT / "submissions"
SCHEMA = json.loads((ROOT / "docs/report.schema.json").read_text())
CORRECT_SOURCE = read_sample("python-vectorised")["ex1.py"]

START_ORDER_SCRIPT = """
import sys
from grader.cli import main
from grader.execution.pool import WorkerPool
WorkerPool.create_worker = lambda *_: sys.exit(f"numpy loaded: {'numpy' in sys.modules}")
main()
"""
OTHER_PLATFORM_SCRIPT = """
import sys, sysconfig, subprocess, psutil, numpy, pydantic, rich.console, tempfile
for name in ("resource", "fcntl", "termios", "pwd", "landlock", "pyseccomp"):
    sys.modules[name] = None
sysconfig.get_config_vars()
sys.platform = "other"
import grader.cli.commands.check, grader.cli.commands.batch
import grader.cli.commands.doctor, grader.cli.commands.verify
import grader.grading.grader, grader.execution.python.harness.fork_server
print("imported")
"""


@pytest.fixture
def environment_without_octave(tmp_path):
    """An environment whose PATH has only apt-get."""
    (tmp_path / "apt-get").touch(0o755)
    environment = {name: value for name, value in os.environ.items() if "OCTAVE" not in name}
    return environment | {"PATH": str(tmp_path)}


@pytest.fixture(scope="module")
def page_directory(tmp_path_factory):
    """A submission after `--html page.html`, where that path was a symlink to its source."""
    files = {"ex1.py": CORRECT_SOURCE, "settings.toml": "seed = 1\n[points]\ncomputeCost = 7\n"}
    directory = write_tree(tmp_path_factory.mktemp("page"), files)
    for link_name in ("page.html", ".page.html.part"):
        (directory / link_name).symlink_to("ex1.py")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(directory)
        assert run_main("check", "--html", "page.html", "--settings", "settings.toml") == 0
    return directory


@pytest.mark.parametrize("language", ["python", "octave"])
def test_correct_solution_shows_published_values(language):
    result = run_grader("check", cwd=SAMPLES / f"{language}-vectorised")
    assert (result.returncode, result.stderr) == (0, "")
    for text in ("100 / 100", "J(0, 0) = 32.07", "theta = (-3.6303, 1.1664)", "Landlock"):
        assert text in result.stdout


def test_readme_shows_real_report(monkeypatch, capsys):
    readme = (ROOT / "README.md").read_text()
    path, expected = re.search(r"(?s)```\n\$ grader check (\S+)\n(.*?)```", readme).groups()
    monkeypatch.setenv("COLUMNS", "80")
    assert run_main("check", ROOT / path) == 1
    # The first line has the interpreter's version.
    assert capsys.readouterr().out.split("\n")[1:] == expected.split("\n")[1:]


def test_published_schema_is_current():
    assert grader.Report.generate_schema() == SCHEMA


@pytest.mark.parametrize(("sample", "exit_status"), [("python-syntax-error", 1), ("absent", 2)])
def test_json_output_matches_schema(sample, exit_status):
    result = run_grader("check", SAMPLES / sample, "--json")
    assert result.returncode == exit_status
    jsonschema.validate(json.loads(result.stdout), SCHEMA)


@pytest.mark.parametrize(
    ("part", "exit_status"), [("plotData", 0), ("normalEqn", 1), ("absent", 2)]
)
def test_exit_status_follows_selected_part(part, exit_status, capsys):
    assert run_main("check", SAMPLES / "python-half-missing", "--part", part) == exit_status
    assert part in "".join(capsys.readouterr())


@pytest.mark.parametrize("page_name", ["ex1.py", ".", "absent/page.html"])
def test_invalid_page_path_is_rejected(page_name, tmp_path, monkeypatch):
    monkeypatch.chdir(write_tree(tmp_path, {"ex1.py": CORRECT_SOURCE}))
    assert run_main("check", "--html", page_name) == 2
    assert (tmp_path / "ex1.py").read_text() == CORRECT_SOURCE


def test_page_shows_score_and_source(page_directory):
    page = (page_directory / "page.html").read_text()
    assert "67 / 67" in page
    assert "return np.eye(5)" in page


def test_page_never_follows_symlinks(page_directory):
    assert (page_directory / "ex1.py").read_text() == CORRECT_SOURCE


def test_watch_regrades_after_each_save(tmp_path):
    wrong_source = read_sample("python-half-missing")["ex1.py"]
    source_path, temporary_path = tmp_path / "ex1.py", tmp_path / ".ex1.tmp"
    source_path.write_text(CORRECT_SOURCE)
    arguments = ["check", "ex1.py", "--watch", "--json", "--html", "page.html"]
    with subprocess.Popen(
        [sys.executable, "-m", "grader", *arguments], cwd=tmp_path, stdout=subprocess.PIPE
    ) as process:

        def wait_for_score(score):
            assert any(json.loads(line)["score"] == score for line in process.stdout)

        try:
            wait_for_score(100)
            source_path.write_text(CORRECT_SOURCE[: CORRECT_SOURCE.index("(5)") + 1])
            wait_for_score(0)
            source_path.rename(tmp_path / "ex1.py~")
            wait_for_score(None)
            for source, score in ((CORRECT_SOURCE, 100), (wrong_source, 60)):
                temporary_path.write_text(source)
                temporary_path.replace(source_path)
                wait_for_score(score)
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    assert (tmp_path / "page.html").exists()


def test_watch_prints_verdict_before_locations(monkeypatch, capsys):
    monkeypatch.setattr("grader.cli.commands.check.watch_saves", lambda path: [None])
    assert run_main("check", SAMPLES / "python-half-missing", "--watch") == 0
    verdict, locations = capsys.readouterr().out.split("Next:")
    assert "60 / 100" in verdict
    assert "line 17" not in verdict
    assert "In computeCost:\n      Look at ex1.py, line 17:" in locations
    assert " ".join(locations.split()).count("every public case") == 1


def test_python_check_needs_no_octave(environment_without_octave):
    result = run_grader("check", SAMPLES / "python-vectorised", env=environment_without_octave)
    assert result.returncode == 0


def test_missing_octave_gives_install_command(environment_without_octave):
    path = SAMPLES / "octave-vectorised"
    result = run_grader("check", path, "--json", env=environment_without_octave)
    report = json.loads(result.stdout)
    assert (result.returncode, result.stderr, report["score"]) == (2, "", None)
    assert "sudo apt-get install" in report["problem"]


def test_doctor_reports_missing_octave(environment_without_octave):
    result = run_grader("doctor", env=environment_without_octave)
    assert result.returncode == 1
    assert re.search("✓ Python.*\n✗ Octave.*apt-get install.*\n✓ Sandbox", result.stdout)


def test_check_needs_no_utf8_mode():
    environment = os.environ | {"PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "LC_ALL": "C"}
    result = run_grader("check", SAMPLES / "python-half-missing", env=environment)
    assert (result.returncode, result.stderr) == (1, "")


def test_broken_octave_gives_no_grade():
    environment = os.environ | {"OCTAVE_EXECUTABLE": "/bin/false"}
    result = run_grader("check", SAMPLES / "octave-vectorised", env=environment)
    assert result.returncode == 2
    assert "Octave does not run" in result.stdout
    assert "false exited with status 1." in " ".join(result.stdout.split())


@pytest.mark.parametrize("language", ["python", "octave"])
def test_wheel_grades_outside_checkout(language, run_installed):
    assert not (run_installed.site_directory / "reference").exists()
    result = run_installed("-m", "grader", "check", f"submissions/{language}-vectorised")
    assert result.returncode == 0
    assert "100 / 100" in result.stdout


def test_worker_starts_before_numpy_loads():
    command = [sys.executable, "-c", START_ORDER_SCRIPT, "check", SAMPLES / "python-vectorised"]
    assert subprocess.run(command, capture_output=True, text=True).stderr == "numpy loaded: False\n"


@pytest.fixture(scope="module")
def octave_check(tmp_path_factory):
    """The process and TMPDIR of an Octave check in a directory that shadows a module of oct2py."""
    source = "function A = warmUpExercise()\n  error('[%s]', getenv('PRIVATE_VALUE'));\nend"
    directory = write_tree(tmp_path_factory.mktemp("work"), {"work/warmUpExercise.m": source})
    (directory / "pexpect.py").write_text("raise SystemExit")
    temporary_directory = tmp_path_factory.mktemp("temporary")
    variables = {"PRIVATE_VALUE": "secret", "TMPDIR": str(temporary_directory)}
    arguments = ("check", "work", "--exercise", "ex1", "--part", "warmUpExercise", "--json")
    return run_grader(*arguments, cwd=directory, env=os.environ | variables), temporary_directory


def test_host_ignores_working_directory_modules(octave_check):
    assert json.loads(octave_check[0].stdout)["score"] == 0


def test_octave_inherits_no_private_variable(octave_check):
    assert json.loads(octave_check[0].stdout)["parts"][0]["error"]["message"] == "[]"


def test_octave_check_leaves_no_file(octave_check):
    assert list(octave_check[1].iterdir()) == []


def test_other_platforms_import_no_linux_module():
    command = [sys.executable, "-c", OTHER_PLATFORM_SCRIPT]
    assert subprocess.check_output(command, text=True) == "imported\n"
