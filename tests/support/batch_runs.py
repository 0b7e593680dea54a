"""Writes classes of submissions, runs batches on them, and reads the results."""

import csv
from typing import NamedTuple

from grader.batch.lms_files import LmsFiles
from grader.batch.options import BatchOptions
from grader.batch.runner import Batch
from grader.report.model import Report
from grader.scoring.summary import ClassSummary
from support.lms_samples import make_download, make_zip
from support.submissions import read_sample, write_tree

#: Solutions of ex1 that score 100, 50 and 60.
CORRECT = read_sample("python-vectorised")["ex1.py"]
SEQUENTIAL_UPDATE = read_sample("python-sequential-update")["ex1.py"]
HALF_MISSING = read_sample("python-half-missing")["ex1.py"]
#: Solutions of single parts of ex1, which score 10 and 40.
WARM_UP = "import numpy as np\ndef warmUpExercise(): return np.eye(5)\n"
COST = "def computeCost(X, y, theta): return ((X @ theta - y) ** 2).mean() / 2\n"
#: Scores 50. It omits `gradientDescent`, so there is no fault to locate, which takes time.
INCOMPLETE = WARM_UP + COST


class BatchRun(NamedTuple):
    """The results of a finished batch."""

    #: This and `grades`, which are the scores in grades.csv, are by student key.
    reports: dict[str, Report]
    grades: dict[str, str]
    executed_count: int
    summary: ClassSummary
    lms_files: LmsFiles


def write_class(directory, **sources):
    """Write each source as STUDENT/ex1.py below `directory`, and return `directory`."""
    return write_tree(directory, {f"{student}/ex1.py": text for student, text in sources.items()})


def zip_class(path, **sources):
    """Write each source as STUDENT/work.py in the zip `path`, and return `path`."""
    return make_zip(path, {f"{student}/work.py": text for student, text in sources.items()})


def write_download(platform, directory, *sources):
    """Write a download of `platform` with one student for each source, and return its path."""
    return make_download(platform, [{"ex1.py": text.encode()} for text in sources], directory)


def append_text(path, text):
    """Append `text` to the file `path`."""
    with path.open("a") as stream:
        stream.write(text)


def read_grades(output_directory):
    """Return the score cells of grades.csv, by student."""
    with (output_directory / "grades.csv").open(encoding="utf-8-sig", newline="") as stream:
        return {row["student"]: row["score"] for row in csv.DictReader(stream)}


def run_batch(download_path, output_directory, **options):
    """Run a batch to its end, and return a `BatchRun`. `options` are fields of `BatchOptions`."""
    with Batch(BatchOptions(download_path, output_directory, **options)) as batch:
        reports = {report.student: report for report in batch.grade_students()}
    grades = read_grades(output_directory)
    return BatchRun(reports, grades, batch.executed_count, batch.summary, batch.lms_files)
