"""Explains a failed part: by a correction of a named defect if one applies, or else by edits."""

from dataclasses import replace

from grader.execution.worker import Worker
from grader.grading.localization.corrections import Correction
from grader.grading.localization.languages import parse_program
from grader.grading.localization.model import EDIT_DIAGNOSIS_PREFIX, Program
from grader.grading.localization.part_localizer import PartLocalizer
from grader.grading.trial_runner import SubmissionState
from grader.judge.causes.refinement import is_symptom
from grader.report.model import PartReport, VariableValue
lazy from grader.grading.localization.correction_reports import merge_reports
lazy from grader.grading.localization.correction_search import CorrectedPart, CorrectionSearch

#: The analysis of the data flow is quadratic in this.
MAX_STATEMENT_COUNT = 200
#: The corrections that are applied one after another.
_MAX_CORRECTION_COUNT = 2


def _is_correctable(state: SubmissionState, report: PartReport) -> bool:
    result, solution = state.results[report.name], state.submission.solutions[report.name]
    if solution.is_script or result.part.script:
        return False
    # A rerun would call the reference for the replaced parts.
    return result.part.returns_values and not result.replaced_parts and report.status != "timeout"


def _can_localize(report: PartReport) -> bool:
    return report.example is not None and report.status != "timeout"


def _is_confirmed(report: PartReport) -> bool:
    return any(each.confirmed for each in report.locations)


def _is_certain(corrected: CorrectedPart) -> bool:
    """Return whether the correction holds even if one edit passes without it."""
    is_partial = corrected.report.status != "passed" and corrected.correction.kind == "constant"
    return not (is_partial and corrected.correction.evidence == "progress")


class _PartExplainer:
    """Explains `report`. `correction_count` corrections have been applied to its submission."""

    def __init__(
        self,
        state: SubmissionState,
        report: PartReport,
        program: Program | None,
        worker: Worker,
        correction_count: int = 0,
    ) -> None:
        self._state, self._report, self._program, self._worker = state, report, program, worker
        self._correction_count = correction_count

    def localize_part(self, tries_edits: bool) -> PartReport:
        """Return the report with the locations and causes that one-line edits show."""
        if self._program is None or len(self._program.statements) > MAX_STATEMENT_COUNT:
            return self._report
        localizer = PartLocalizer(self._state, self._report, self._program, self._worker)
        return localizer.localize_part(tries_edits)

    def _create_explainer(self, corrected: CorrectedPart) -> _PartExplainer:
        state, report = corrected.state, corrected.report
        program = parse_program(state.submission, report.name)
        return _PartExplainer(state, report, program, self._worker, self._correction_count + 1)

    def _merge_report(self, correction: Correction, corrected_report: PartReport) -> PartReport:
        state, report = self._state, self._report
        values: tuple[VariableValue, ...] = ()
        if self._program:
            localizer = PartLocalizer(state, report, self._program, self._worker)
            values = localizer.trace_line(correction.source, correction.line)
        wrong_outputs = state.answer_key.get_wrong_outputs(state.results[report.name].part)
        mistake_ids = {diagnosis.id for diagnosis, _ in wrong_outputs.mistakes}
        return merge_reports(report, correction, corrected_report, values, mistake_ids)

    def _report_correction(self, corrected: CorrectedPart) -> PartReport:
        report = corrected.report
        if _can_localize(report):
            report = self._create_explainer(corrected).find_causes()
        return self._merge_report(corrected.correction, report)

    def find_causes(self) -> PartReport:
        """Return the report with the locations and causes that corrections or edits show."""
        if self._correction_count == _MAX_CORRECTION_COUNT:
            return self.localize_part(tries_edits=True)
        search = CorrectionSearch(self._state, self._report.name, self._worker)
        corrected = search.find_correction(is_speculative=False)
        if corrected and _is_certain(corrected):
            return self._report_correction(corrected)
        localized = self.localize_part(tries_edits=True)
        if _is_confirmed(localized):
            return localized
        if corrected:
            return self._report_correction(corrected)
        lacks_cause = not localized.diagnoses or any(map(is_symptom, localized.diagnoses))
        if corrected := search.find_correction(is_speculative=True):
            correction = corrected.correction
            position = correction.source.get_cell_position(correction.line)
            # The trace of an iteration names the same defect, and the entries that it affects.
            is_described = any(
                (each.cell, each.line) == position and each.message
                for each in localized.locations[:1]
            )
            is_described &= self._state.results[self._report.name].part.iteration is not None
            is_redundant = is_described and not lacks_cause and correction.kind != "position"
            return localized if is_redundant else self._report_correction(corrected)
        has_edit_chain = any(e.id.startswith(EDIT_DIAGNOSIS_PREFIX) for e in localized.diagnoses)
        if (lacks_cause or has_edit_chain) and (corrected := search.grade_unproven_correction()):
            # The defect is real if one edit, which has not sufficed without it, now passes.
            report = corrected.report
            if _can_localize(report):
                report = self._create_explainer(corrected).localize_part(tries_edits=True)
            if _is_confirmed(report):
                return self._merge_report(corrected.correction, report)
        if len(localized.diagnoses) == 1 and self._report.error:
            known_id = localized.diagnoses[0].id
            hidden = [each for each in search.find_hidden_mistakes() if each.id != known_id]
            return replace(localized, diagnoses=(*localized.diagnoses, *hidden))
        return localized


def explain_part(
    state: SubmissionState,
    report: PartReport,
    program: Program | None,
    worker: Worker,
    tries_edits: bool,
) -> PartReport:
    """Return `report` with its locations and causes. `program` is None if it does not parse.

    Raises `WorkerLostError` if the worker fails.
    """
    if program and len(program.statements) > MAX_STATEMENT_COUNT:
        return report
    has_syntax_error = any(each.id == "syntax-error" for each in report.diagnoses)
    explainer = _PartExplainer(state, report, None if has_syntax_error else program, worker)
    if tries_edits and (program or has_syntax_error) and _is_correctable(state, report):
        return explainer.find_causes()
    return explainer.localize_part(tries_edits)
