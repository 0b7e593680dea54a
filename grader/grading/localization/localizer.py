"""Adds the locations of its failures to a report whose grade is final."""

import logging
from collections.abc import Callable
from dataclasses import replace

from grader.diagnosis import has_trait
from grader.execution.worker import Worker
from grader.grading.localization.diagnosis_refiner import CITED_LINE
from grader.grading.localization.languages import parse_program
from grader.grading.localization.locations import MAX_LOCATION_COUNT, create_location
from grader.grading.localization.message_filter import filter_messages
from grader.grading.localization.part_explainer import explain_part
from grader.grading.trial_runner import SubmissionState
from grader.report.model import Location, PartReport, Report
from grader.submission.file_tree import Language
from grader.submission.source import SourceFile
lazy from grader.grading.localization.script_programs import parse_script_program

_LOOP_DIAGNOSIS_IDS = ("endless-loop", "output-limit", "submission-limit")

_logger = logging.getLogger(__name__)


def _locate_error(part: PartReport) -> PartReport:
    """Return `part` with the line of its error as its location, if it has one."""
    error = part.error
    if error is None or error.file is None or error.line is None:
        return part
    location = Location(file=error.file, cell=error.cell, line=error.line, code=error.code or "")
    return replace(part, locations=(location,))


def _locate_citation(part: PartReport, source: SourceFile) -> PartReport:
    """Return `part`, led by the line of `source` that it cites for an error, or for a header."""
    citation = CITED_LINE.search("".join(each.message for each in part.diagnoses[:1]))
    if citation is None or source.cells or not part.locations:
        return part
    cited = create_location(source, int(citation[1]))
    if not (part.error or cited.code.startswith("function")):
        return part
    if any(e.confirmed or e.file != cited.file or e.line == cited.line for e in part.locations):
        return part
    return replace(part, locations=(cited, *part.locations)[:MAX_LOCATION_COUNT])


def _needs_analysis(part: PartReport) -> bool:
    """Return whether `part` has a public failure that a line of its code can explain."""
    if part.status == "timeout":
        return part.example is not None and all(
            each.id in _LOOP_DIAGNOSIS_IDS for each in part.diagnoses[:1]
        )
    if any(has_trait(e, "unrecoverable") and e.id != "syntax-error" for e in part.diagnoses):
        return False
    # An error without a line ended the process, and would do so again.
    return part.example is not None and (part.status != "error" or bool(part.locations))


def _analyze_program(
    state: SubmissionState, part: PartReport, worker: Worker, *, tries_edits: bool
) -> PartReport:
    """Return `part` with the locations and causes that traces and edits of its code show."""
    declared_part = state.answer_key.definition.get_part(part.name)
    if declared_part.script and state.submission.solutions[part.name].is_script:
        trial = state.results[part.name].public_trial
        sample_update_count = trial.layout.sample_update_count if trial else None
        program = parse_script_program(state.submission, declared_part, sample_update_count)
    else:
        program = parse_program(state.submission, part.name)
    part = explain_part(state, part, program, worker, tries_edits)
    part = _locate_citation(part, state.submission.solutions[part.name].source)
    return filter_messages(part, program) if program else part


def add_locations(
    report: Report,
    state: SubmissionState,
    acquire_worker: Callable[[Language], Worker],
    release_worker: Callable[[Worker], None],
    *,
    edits_explained_parts: bool,
) -> Report:
    """Return `report` with the locations of each part that fails a public case.

    Edits are tried on a part that has a diagnosis only if `edits_explained_parts` is set. It never
    raises an `Exception`: a part whose analysis fails has at most the location of its error.
    """

    def localize_part(part: PartReport) -> PartReport:
        worker = acquire_worker(state.submission.language)
        try:
            tries_edits = edits_explained_parts or not part.diagnoses
            part = _analyze_program(state, part, worker, tries_edits=tries_edits)
            worker.end_process()
        except BaseException:
            worker.close()
            raise
        release_worker(worker)
        return part

    parts = list(map(_locate_error, report.parts))
    for index, part in enumerate(parts):
        try:
            violations = state.results[part.name].violations
            if _needs_analysis(part) and all(each.diagnosis.needs_review for each in violations):
                parts[index] = localize_part(part)
        except Exception:
            _logger.debug("Localization of part %s failed", part.name, exc_info=True)
    return replace(report, parts=tuple(parts))
