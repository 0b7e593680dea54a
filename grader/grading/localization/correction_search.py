"""Runs corrected copies of a failed solution, to find the defects that it really has."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from grader.diagnosis import Diagnosis
from grader.execution.session import Session
from grader.execution.worker import Worker
from grader.grading.localization.corrections import Correction, apply_correction
from grader.grading.localization.languages import list_corrections
from grader.grading.localization.progress import (
    ABSENT,
    CORRECT,
    ONE_MISTAKE,
    TWO_MISTAKES,
    UNEXPLAINED,
    ProgressMeter,
)
from grader.grading.pipeline import PartPipeline
from grader.grading.report_builder import build_part_report, select_failure
from grader.grading.trial_runner import SubmissionState, TrialRunner
from grader.judge.evaluation import Evaluation
from grader.judge.kinds import get_part_kind
from grader.judge.mistake_search import find_mistakes
from grader.report.model import PartReport
from grader.submission.model import Submission
from grader.values import are_identical
lazy from grader.grading.localization.python_error_bypass import find_error_bypass
lazy from grader.grading.localization.python_syntax import parse_function

#: The corrections that are parsed for one search, and those of them that run.
_MAX_PARSED_COUNT, _MAX_RUN_COUNT = 30, 12
#: The CPU time of all the runs of one search.
_MAX_SECONDS = 3


class CorrectedPart(NamedTuple):
    """A part's public result after `correction`. It never affects a grade."""

    correction: Correction
    state: SubmissionState
    report: PartReport


class CorrectionSearch:
    """Tries corrections of the failed part `part_name` of `state`, on `worker`.

    Its methods raise `WorkerLostError` if the worker fails.
    """

    def __init__(self, state: SubmissionState, part_name: str, worker: Worker) -> None:
        self._state, self._worker = state, worker
        result = state.results[part_name]
        assert result.public_trial
        self._part, self._evaluation = result.part, result.public_trial.evaluation
        self._error = self._evaluation.errors.get(select_failure(result, self._evaluation))
        self._session: Session | None = None
        self._unproven: list[tuple[Correction, Submission]] = []

    def _create_state(self, submission: Submission) -> SubmissionState:
        """Return a state for `submission`, whose jobs time out after the search's CPU time."""
        state, remaining_seconds = self._state, float(_MAX_SECONDS)
        if self._session:
            self._session.end_process()
            remaining_seconds = self._session.remaining_seconds
        self._worker.end_process()
        self._session = Session(self._worker, submission, state.answer_key.definition)
        self._session.remaining_seconds = remaining_seconds
        return replace(
            state,
            submission=submission,
            runner=self._session,
            results=dict(state.results),
            confirmed_numbering=set(state.confirmed_numbering),
        )

    def _list_candidates(self, is_speculative: bool) -> Iterator[tuple[Correction, Submission]]:
        submission, name = self._state.submission, self._part.name
        corrections = list_corrections(submission, name, self._error, is_speculative=is_speculative)
        is_octave = submission.language == "octave"
        texts = {tuple(each.text for each in submission.sources)}
        for correction in islice(corrections, _MAX_PARSED_COUNT):
            corrected = apply_correction(submission, correction)
            if corrected and (is_octave or parse_function(corrected.solutions[name])):
                text = tuple(each.text for each in corrected.sources)
                if text not in texts:
                    texts.add(text)
                    yield correction, corrected

    def _measure_levels(self, evaluation: Evaluation) -> Sequence[float]:
        wrong_outputs = self._state.answer_key.get_wrong_outputs(self._part)
        with np.errstate(all="ignore"):
            return ProgressMeter(evaluation.key, wrong_outputs).measure_evaluation(evaluation)

    @cached_property
    def _uncorrected_levels(self) -> Sequence[float]:
        return self._measure_levels(self._evaluation)

    def _compare_levels(self, evaluation: Evaluation) -> list[tuple[float, float]]:
        """Return each progress level before the correction, with its value in `evaluation`."""
        return list(zip(self._uncorrected_levels, self._measure_levels(evaluation), strict=False))

    def _reaches_later_error(self, correction: Correction, evaluation: Evaluation) -> bool:
        """Return whether `evaluation` has only errors that `correction` has exposed, not caused."""
        lines = {each.start[0] for each in correction.splices}
        lines |= {each.line or 0 for each in self._evaluation.errors.values()}
        errors = evaluation.errors.values()
        return bool(errors) and all(e.kind == "error" and e.line not in lines for e in errors)

    def _has_evidence(self, correction: Correction, evaluation: Evaluation) -> bool:
        """Return whether `evaluation`, after `correction`, shows that the defect has an effect."""
        if evaluation.errors:
            is_certain = correction.evidence == "effect" and not correction.is_ambiguous
            return is_certain and self._reaches_later_error(correction, evaluation)
        pairs = self._compare_levels(evaluation)
        if any(old == CORRECT != new for old, new in pairs):
            return False
        if any(old != CORRECT == new for old, new in pairs):
            # A moved block can also take along a statement that was in its right position.
            return correction.kind != "position" or all(new >= old for old, new in pairs)
        if correction.evidence == "repair" or self._part.compare or self._part.sampling:
            return False
        if correction.evidence == "effect":
            return bool(self._evaluation.errors)
        if correction.evidence == "change" and self._changes_outputs(evaluation):
            return True
        kind = get_part_kind(self._part)
        if kind.has_correct_shapes(evaluation) and not kind.has_correct_shapes(self._evaluation):
            return True
        return any(
            old < UNEXPLAINED <= new or (old < new and new >= ONE_MISTAKE) or old == ABSENT != new
            for old, new in pairs
        )

    def find_correction(self, *, is_speculative: bool) -> CorrectedPart | None:
        """Return the part after the correction that improves it most, or None if none does."""
        improved = []
        for correction, submission in islice(self._list_candidates(is_speculative), _MAX_RUN_COUNT):
            trial, _ = TrialRunner(self._create_state(submission), self._part).run_public_cases()
            if trial.evaluation.all_correct:
                report = PartReport(name=self._part.name, status="passed", max_score=0)
                return CorrectedPart(correction, self._state, report)
            if self._has_evidence(correction, trial.evaluation):
                level = sum(self._measure_levels(trial.evaluation))
                improved.append((level, correction, submission))
            elif not is_speculative and self._may_hide_progress(trial.evaluation):
                self._unproven.append((correction, submission))
        if not improved:
            return None
        _, correction, submission = max(improved, key=lambda each: each[0])
        return self._grade_correction(correction, submission)

    def grade_unproven_correction(self) -> CorrectedPart | None:
        """Return the part after the first specific correction that only changed its outputs."""
        return self._grade_correction(*self._unproven[0]) if self._unproven else None

    def find_hidden_mistakes(self) -> list[Diagnosis]:
        """Return the known mistakes in the outputs that do not depend on the part's error."""
        submission = self._state.submission
        if self._error is None or submission.language != "python":
            return []
        bypass = find_error_bypass(submission, self._part.name, self._error)
        corrected = bypass and apply_correction(submission, bypass.correction)
        if not bypass or not corrected:
            return []
        trial, _ = TrialRunner(self._create_state(corrected), self._part).run_public_cases()
        evaluation = trial.evaluation
        if evaluation.errors:
            return []
        wrong_outputs = self._state.answer_key.get_wrong_outputs(self._part)
        for index, is_correct in enumerate(evaluation.correct_outputs):
            if index in bypass.output_indices and not is_correct:
                with np.errstate(all="ignore"):
                    match = find_mistakes(evaluation, wrong_outputs, index)
                if match:
                    return list(match.diagnoses)
        return []

    def _may_hide_progress(self, evaluation: Evaluation) -> bool:
        """Return whether `evaluation` has other outputs, of which none has lost its explanation."""
        is_worse = any(new < old >= TWO_MISTAKES for old, new in self._compare_levels(evaluation))
        return self._changes_outputs(evaluation) and not is_worse

    def _changes_outputs(self, evaluation: Evaluation) -> bool:
        old, new = self._evaluation.actual_outputs, evaluation.actual_outputs
        return not evaluation.errors and any(
            not all(map(are_identical, old[case], new[case], strict=False))
            for case in old.keys() & new.keys()
        )

    def _grade_correction(self, correction: Correction, submission: Submission) -> CorrectedPart:
        state = self._create_state(submission)
        result = PartPipeline(state, self._part).grade_public_cases()
        state.results[self._part.name] = result
        report = build_part_report(result, submission, state.runner.adapter)
        return CorrectedPart(correction, state, report)
