"""Adding further downloads to a class."""

import pytest
from support.batch_runs import CORRECT, INCOMPLETE, read_grades, zip_class
from support.lms_samples import make_zip

import grader
from grader.errors import GraderError


def grade_download(path, **options):
    """Grade `path` into the directory `out` beside it, and return the grades."""
    output_directory = path.with_name("out")
    list(grader.grade_class(path, output_directory, jobs=1, **options))
    return read_grades(output_directory)


@pytest.fixture
def first_download(tmp_path):
    """The path of a download that has been graded."""
    path = zip_class(tmp_path / "first.zip", a=CORRECT, b=INCOMPLETE)
    grade_download(path)
    return path


def test_second_download_adds_students(tmp_path, first_download):
    grades = grade_download(zip_class(tmp_path / "late.zip", b=CORRECT, c=CORRECT))
    assert grades == {"a": "100", "b": "100", "c": "100"}


def test_repeated_download_keeps_later_upload(tmp_path, first_download):
    grade_download(zip_class(tmp_path / "late.zip", b=CORRECT, c=CORRECT))
    assert grade_download(first_download) == {"a": "100", "b": "100", "c": "100"}
    assert "late.zip was graded, not first.zip" in (tmp_path / "out/index.html").read_text()


def test_later_submission_time_counts(tmp_path):
    for day, source in (("05", CORRECT), ("02", INCOMPLETE)):
        entry_name = f"ex1_s1_attempt_2026-03-{day}-09-00-00_ex1.py"
        grades = grade_download(make_zip(tmp_path / f"{day}.zip", {entry_name: source}))
    assert grades == {"s1": "100"}


def test_missing_previous_download_raises_error(tmp_path, first_download):
    first_download.unlink()
    with pytest.raises(GraderError, match=r"first\.zip, a previous download"):
        grade_download(zip_class(tmp_path / "late.zip", c=CORRECT))
    assert read_grades(tmp_path / "out") == {"a": "100", "b": "50"}


def test_replace_discards_previous_downloads(tmp_path, first_download):
    first_download.unlink()
    assert grade_download(zip_class(tmp_path / "late.zip", c=CORRECT), replace=True) == {"c": "100"}


def test_overwritten_download_raises_error(tmp_path, first_download):
    with pytest.raises(GraderError, match="--replace"):
        grade_download(zip_class(first_download, c=CORRECT))
    assert (tmp_path / "out/reports/a.html").exists()


def test_moved_class_finds_its_downloads(tmp_path):
    grade_download(zip_class(tmp_path / "old/first.zip", a=CORRECT))
    new_directory = (tmp_path / "old").rename(tmp_path / "new")
    assert set(grade_download(zip_class(new_directory / "late.zip", b=CORRECT))) == {"a", "b"}
