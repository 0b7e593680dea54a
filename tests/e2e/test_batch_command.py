"""`grader batch`, from a download to the files for the LMS, and after an interruption."""

import os
import re
import shutil
import signal
import subprocess
import sys
import zipfile
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import psutil
import pytest
from support.batch_runs import (
    CORRECT,
    COST,
    INCOMPLETE,
    SEQUENTIAL_UPDATE,
    WARM_UP,
    read_grades,
    run_batch,
    write_class,
    zip_class,
)
from support.environment import require, run_grader, wait_until
from support.gradebook_imports import write_group_worksheet
from support.lms_samples import PLATFORMS, make_download, make_sheet, make_zip
from support.workspaces import capture_main

BLOCKING_WARM_UP = "import threading\ndef warmUpExercise(): threading.Event().wait()\n"
FEEDBACK_PLATFORMS = ("canvas", "moodle")


def run_command(run_cli, download_path, sheet_path):
    """Run `grader batch` with `run_cli`, and return its process and its output directory."""
    output_directory = download_path.with_name("out")
    process = run_cli("batch", download_path, "--out", output_directory, "--gradebook", sheet_path)
    return SimpleNamespace(process=process, output_directory=output_directory)


@pytest.fixture(scope="module", params=PLATFORMS)
def platform(request):
    return request.param


@pytest.fixture(scope="module")
def platform_run(platform, tmp_path_factory):
    """A run on a correct, a wrong and an ungradable submission. A fourth student is absent."""
    directory = tmp_path_factory.mktemp(platform)
    # Both score 50. Only the feedback shows a diagnosis, which takes time to find.
    wrong_source = SEQUENTIAL_UPDATE if platform in FEEDBACK_PLATFORMS else INCOMPLETE
    students = [
        {"ex1.py": CORRECT.encode()},
        {"ex1.py": wrong_source.encode()},
        {"essay.pdf": b""},
    ]
    download_path = make_download(platform, students, directory)
    # One platform covers the exit status and the streams of a real process.
    run_cli = run_grader if platform == "canvas" else capture_main
    return run_command(run_cli, download_path, make_sheet(platform, 4, directory))


def test_ungraded_student_sets_exit_status(platform_run):
    assert (platform_run.process.returncode, platform_run.process.stderr) == (1, "")


def test_grades_csv_lists_every_submission(platform_run):
    assert list(read_grades(platform_run.output_directory).values()) == ["100", "50", ""]


def test_import_has_scaled_grades(platform_run):
    (path,) = platform_run.output_directory.glob("import.*")
    text = path.read_text("utf-16" if path.suffix == ".xls" else "utf-8-sig")
    rows = [row for row in text.splitlines() if re.search(r"00[1-4]", row)]
    assert [re.findall(r'[,\t]"?(\d\d)(?:\.00)?\b', row)[0] for row in rows] == ["20", "10"]


def test_summary_reports_students_without_grades(platform_run):
    assert "with no submission matched" in platform_run.process.stdout
    assert "Not graded" in platform_run.process.stdout


def test_feedback_zip_depends_on_platform(platform, platform_run):
    path = platform_run.output_directory / "feedback.zip"
    assert path.exists() == (platform in FEEDBACK_PLATFORMS)
    if path.exists():
        with zipfile.ZipFile(path) as archive:
            assert b"not updated at the same time" in archive.read(archive.namelist()[1])


@pytest.fixture(scope="module")
def team_run(tmp_path_factory):
    directory = tmp_path_factory.mktemp("team")
    entries = {"A amp; B_12_assignsubmission_file/ex1.py": CORRECT}
    sheet_path = write_group_worksheet(directory, "A & B")
    return run_command(capture_main, make_zip(directory / "in.zip", entries), sheet_path)


def test_moodle_batch_prints_upload_order(team_run):
    process = team_run.process
    assert process.returncode == 0
    assert process.stdout.index("1. import.csv") < process.stdout.index("2. feedback.zip")


def test_moodle_team_gets_feedback(team_run):
    with zipfile.ZipFile(team_run.output_directory / "feedback.zip") as archive:
        assert archive.namelist() == ["A amp; B_12_assignsubmission_file_/feedback.html"]


@pytest.fixture(scope="module")
def large_class(tmp_path_factory):
    """The directory of 40 distinct submissions, and their expected grades.

    Each has one or two short parts, which are graded much faster than `gradientDescent`.
    """
    samples = [(WARM_UP, "10"), (COST, "40"), (INCOMPLETE, "50")]
    sources, grades = {}, {}
    for index in range(40):
        key = f"s{index:02}"
        source, grades[key] = samples[index % len(samples)]
        sources[key] = f"# {index}\n{source}"
    return write_class(tmp_path_factory.mktemp("large"), **sources), grades


def is_process_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize(
    ("signal_number", "exit_status"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)]
)
def test_interrupted_batch_resumes(large_class, tmp_path, signal_number, exit_status):
    original_directory, expected_grades = large_class
    class_directory, output_directory = tmp_path / "class", tmp_path / "out"
    # The last submission blocks, so that the batch cannot finish before the signal.
    write_class(shutil.copytree(original_directory, class_directory), s39=BLOCKING_WARM_UP)
    arguments = ["batch", class_directory, "--out", output_directory, "--jobs", "2"]
    command = [sys.executable, "-m", "grader", *arguments]
    with psutil.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as process:
        wait_until(lambda: len(list(output_directory.glob("reports/*.json"))) >= 10)
        descendants = process.children(recursive=True)
        os.killpg(process.pid, signal_number)
        assert (process.stderr.read(), process.wait()) == (b"", exit_status)
    wait_until(lambda: not any(map(is_process_running, descendants)))
    shutil.copytree(original_directory, class_directory, dirs_exist_ok=True)
    run = run_batch(class_directory, output_directory)
    assert 0 < run.executed_count <= 30
    assert run.grades == expected_grades


@contextmanager
def mount_directory(directory, *arguments):
    result = subprocess.run(["mount", *arguments, directory], capture_output=True)
    require(result.returncode == 0, "permission to mount")
    try:
        yield
    finally:
        subprocess.run(["umount", directory], check=True)


def test_batch_resumes_after_full_disk(large_class, tmp_path):
    class_directory, expected_grades = large_class
    with mount_directory(tmp_path, "-t", "tmpfs", "-o", "size=300k", "tmpfs"):
        process = run_grader("batch", class_directory, "--out", tmp_path / "out")
        assert process.returncode == 2
        assert re.search("No space left|disk is full", process.stderr)
        assert "Traceback" not in process.stderr
        subprocess.run(["mount", "-o", "remount,size=9m", tmp_path], check=True)
        run = run_batch(class_directory, tmp_path / "out")
    assert 0 < run.executed_count < 40
    assert run.grades == expected_grades


def test_read_only_output_gives_advice(tmp_path):
    download_path, output_directory = zip_class(tmp_path / "in.zip", a=CORRECT), tmp_path / "out"
    run_batch(download_path, output_directory)
    with mount_directory(output_directory, "--bind", "-o", "ro", output_directory):
        process = run_grader("batch", download_path, "--out", output_directory)
    assert process.returncode == 2
    assert "writable" in process.stderr
