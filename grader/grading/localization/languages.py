"""The registry of the languages in which faults are located."""

from collections.abc import Iterable
from itertools import chain

from grader.calls import CallError
from grader.grading.localization.corrections import Correction
from grader.grading.localization.model import Program
from grader.submission.model import Submission
lazy from grader.grading.localization import octave_error_corrections, python_corrections
lazy from grader.grading.localization.octave_program import parse_octave_program
lazy from grader.grading.localization.python_program import parse_python_program
lazy from grader.grading.localization.rewrite_rules import list_rewrites


def parse_program(submission: Submission, part_name: str) -> Program | None:
    """Return the program of the part's solution, or None if it cannot be analyzed."""
    if submission.language == "octave":
        return parse_octave_program(submission, part_name)
    return parse_python_program(submission, part_name)


def list_corrections(
    submission: Submission, part_name: str, error: CallError | None, *, is_speculative: bool
) -> Iterable[Correction]:
    """Return the corrections that may apply to the part's solution. `error` is what it raised."""
    if submission.language == "python":
        return python_corrections.list_corrections(
            submission, part_name, error, is_speculative=is_speculative
        )
    solution = submission.solutions[part_name]
    message = error.message if error else ""
    rewrites = list_rewrites(
        solution.source, solution.body_lines, message, is_speculative=is_speculative
    )
    if error is None or is_speculative:
        return rewrites
    return chain(rewrites, octave_error_corrections.list_error_corrections(solution, error))
