"""A part's trials, in different array layouts and with mocked dependencies, and its result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from grader.calls import CallResult, Layout, MockConfig
from grader.diagnosis import Diagnosis, has_trait
from grader.exercise.case import Case
from grader.exercise.part import Part
from grader.exercise.part_options import Lesson
from grader.grading.judging import PartJudge
from grader.grading.violations import Violation
from grader.judge.evaluation import Evaluation
from grader.judge.pairs import list_output_pairs
from grader.values import Arguments, Outputs, are_identical, get_squeezed_shape, is_finite
from grader.values.numbering import AUTHOR_NUMBERING, Numbering, export_values


@dataclass(frozen=True, eq=False)
class Trial:
    """The evaluation of a part's calls in one layout, with one set of mocked dependencies."""

    layout: Layout
    mock_config: MockConfig
    evaluation: Evaluation
    #: The numbering of the student's code. `evaluation` has the author's.
    numbering: Numbering = AUTHOR_NUMBERING

    def export_arguments(self, case: Case) -> Arguments:
        """Return the arguments of `case` as the student's function received them."""
        types = self.evaluation.key.part.types
        return export_values(types, case.arguments, case.arguments, self.numbering)

    def export_outputs(self, case: Case, outputs: Outputs) -> Outputs:
        """Return the actual or expected `outputs` on `case` in the student's numbering."""
        part = self.evaluation.key.part
        named = dict(zip(part.outputs, outputs, strict=True))
        return tuple(export_values(part.types, named, case.arguments, self.numbering).values())

    @property
    def timed_out(self) -> bool:
        """Whether a call passed its limit of time or printing."""
        return any(error.kind == "timeout" for error in self.evaluation.errors.values())

    @property
    def ended_process(self) -> bool:
        """Whether a call ended its whole process, which no mock could have caught."""
        return self.timed_out or any(not each.message for each in self.evaluation.errors.values())

    @property
    def is_unrecoverable(self) -> bool:
        """Whether no other layout or process would get any further."""
        errors = self.evaluation.errors.values()
        return any(has_trait(error.diagnosis, "unrecoverable") for error in errors)

    @property
    def lacks_only_outputs(self) -> bool:
        """Whether the first output is correct, and the others are not returned at all."""
        return self.evaluation.correct_outputs[0] and all(
            value is None
            for outputs in self.evaluation.actual_outputs.values()
            for value in outputs[1:]
        )

    @property
    def called_mock(self) -> bool:
        """Whether a call reached one of the mocked dependencies."""
        return any(result.recorded_calls for result in self.evaluation.call_results.values())


@dataclass(frozen=True, eq=False)
class PartResult:
    """What grading found out about one part. A missing part has no trial."""

    part: Part
    public_trial: Trial | None = None
    #: The public and the secret cases together, if the secret ones were run.
    secret_trial: Trial | None = None
    diagnoses: Sequence[Diagnosis] = ()
    not_started: bool = False
    #: Whether its first output depends on a part that failed.
    blocked: bool = False
    #: The names of the failed parts that it may call.
    failed_dependencies: Sequence[str] = ()
    #: The dependencies that it called in a correct version, and its result with the student's own.
    replaced_parts: tuple[str, ...] = ()
    original: PartResult | None = None
    #: The lesson on whose case it never finished.
    timed_out_lesson: Lesson | None = None
    #: The code rules and expected errors that it fails. `passed` ignores them.
    violations: tuple[Violation, ...] = ()

    @property
    def final_trial(self) -> Trial | None:
        """The trial that decides the score."""
        return self.secret_trial or self.public_trial

    @property
    def has_forbidden_usage(self) -> bool:
        """Whether its code contains something that a rule forbids, so that it scores 0."""
        return any(violation.is_forbidden_usage for violation in self.violations)

    @property
    def passed(self) -> bool:
        """Whether every output is correct on every case that was run."""
        return self.final_trial is not None and self.final_trial.evaluation.all_correct


def are_results_equal(first: CallResult, second: CallResult) -> bool:
    """Return whether two calls gave the same error, values and number of plotted series."""
    return (
        (first.error, len(first.values)) == (second.error, len(second.values))
        and all(map(are_identical, first.values, second.values, strict=True))
        and [len(plot.series) for plot in first.plots] == [len(p.series) for p in second.plots]
    )


def _measure_error(evaluation: Evaluation) -> float:
    """Return the first output's total distance from the expected values, to 3 digits."""
    if not evaluation.key.part.returns_values:
        return 0
    with np.errstate(all="ignore"):
        distance = sum(
            np.abs(pair.actual.ravel() - pair.expected.ravel()).sum()
            for pair in list_output_pairs(evaluation, 0)
            if pair.has_expected_shape
        )
    # Rounded, so that the order of a sum does not decide between two layouts.
    return float(f"{distance:.3g}") if np.isfinite(distance) else np.inf


def select_best_trial(
    judge: PartJudge,
    trials: Sequence[Trial],
    is_confirmed_layout: Callable[[Layout], bool],
    creates_columns: bool,
    count_confirmed_fields: Callable[[Numbering], int],
) -> Trial:
    """Return the correct trial, or else the one most likely to be in the student's own layout.

    In another layout, a solution fails in ways that are not its own. `creates_columns` says whether
    the student's code builds column vectors anywhere.
    """

    def is_presumed_layout(layout: Layout) -> bool:
        # Code that builds no column, and has needed no other layout, is written for 1-D arrays.
        layout = layout._replace(sample_update_count=None)
        layouts = {layout.remove_numbering(), trials[0].layout.remove_numbering()}
        return layouts == {Layout("flat", "flat")} and not creates_columns

    def rank_trial(trial: Trial) -> tuple[float, ...]:
        evaluation = trial.evaluation
        has_correct_shapes = judge.kind.has_correct_shapes(evaluation)
        diagnoses = [error.diagnosis for error in evaluation.errors.values() if error.diagnosis]
        passed_count = len(evaluation.call_results) - len(evaluation.failed_cases[0])
        return (
            evaluation.correct_outputs[0],
            not trial.mock_config.stubbed,
            # What a failed dependency raises is not this part's to fix.
            bool(trial.mock_config.parts),
            has_correct_shapes and is_presumed_layout(trial.layout),
            # Another layout adds a mistake of its own, such as a broadcast, to the student's.
            has_correct_shapes and judge.has_single_cause(evaluation),
            has_correct_shapes
            and not has_single_cause
            and judge.matches_known_mistakes(evaluation),
            is_confirmed_layout(trial.layout),
            count_confirmed_fields(trial.numbering),
            # A column fits where 1-D arrays fail to broadcast, and so replaces the error.
            not has_broadcast_error or trial.layout.data == trial.layout.parameters,
            has_correct_shapes,
            passed_count > 1,
            # A 1-D array and a column broadcast, which can hide the student's own error.
            has_correct_shapes or creates_columns or trial.layout.data == trial.layout.parameters,
            not all(has_trait(diagnosis, "layout_dependent") for diagnosis in diagnoses),
            not evaluation.errors,
            -_measure_error(evaluation) if has_correct_shapes else 0,
        )

    if len(trials) == 1 or trials[-1].evaluation.all_correct:
        return trials[-1]
    # The search for two mistakes at once is slow, and is needless if one suffices.
    has_single_cause = any(
        judge.kind.has_correct_shapes(each.evaluation) and judge.has_single_cause(each.evaluation)
        for each in trials
    )
    has_broadcast_error = is_presumed_layout(trials[0].layout) and any(
        "broadcast together" in error.message for error in trials[0].evaluation.errors.values()
    )
    return max(trials, key=rank_trial)


def depends_on_mocked_part(trials: Sequence[Trial], layout: Layout) -> bool:
    """Return whether the first output in `layout` depends on what a failed dependency returns."""
    evaluations = {
        trial.mock_config.stubbed: trial.evaluation
        for trial in trials
        if trial.layout == layout and trial.called_mock
    }
    stubbed, wrapped = evaluations.get(True), evaluations.get(False)
    if stubbed is None:
        return False
    stubbed_outputs = [outputs[0] for outputs in stubbed.actual_outputs.values()]
    if wrapped and any(
        get_squeezed_shape(call.result) is not None and is_finite(call.result)
        for result in wrapped.call_results.values()
        for call in result.recorded_calls
    ):
        wrapped_outputs = [outputs[0] for outputs in wrapped.actual_outputs.values()]
        return len(wrapped_outputs) != len(stubbed_outputs) or not all(
            map(are_identical, wrapped_outputs, stubbed_outputs, strict=True)
        )
    # The dependency never gave a number, so the only sign is the stub's NaN in the output.
    return any(isinstance(each, np.ndarray) and np.isnan(each).any() for each in stubbed_outputs)
