"""An autograder for numerical exercises in Python and GNU Octave."""

# Lazy, so that a command can start its workers before numpy has loaded.
lazy from grader.batch.runner import grade_class
lazy from grader.diagnosis import Diagnosis
lazy from grader.errors import GraderError
lazy from grader.report.model import PartReport, Report
lazy from grader.student.checker import grade
lazy from grader.student.jupyter import check

__version__ = "0.3.0"
__all__ = ["Diagnosis", "GraderError", "PartReport", "Report", "check", "grade", "grade_class"]
