"""Grades a submission's parts in order: all on the public cases, and then on the secret ones."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from grader.calls import CallError, MockConfig, ReferenceHandler
from grader.diagnosis import Diagnosis, create_diagnosis, has_trait
from grader.exercise.case import Case
from grader.exercise.part import Part
from grader.exercise.part_options import Lesson
from grader.grading.trial_runner import DEFAULT_LAYOUT, SubmissionState, TrialRunner
from grader.grading.trials import PartResult, Trial, are_results_equal, depends_on_mocked_part
from grader.report.messages import format_diagnosis_id
from grader.values import Function, Value, get_squeezed_shape
lazy from grader.grading.contract import diagnose_contract
lazy from grader.grading.expected_errors import ExpectedErrorChecker
lazy from grader.grading.rules.checker import RuleChecker
lazy from grader.grading.source_causes import add_source_causes
lazy from grader.judge.causes.refinement import refine_diagnoses
lazy from grader.judge.heuristics import diagnose_ignored_input

_SECRET_FAILURE_MESSAGE = (
    "This shows only on the secret cases, which are like the public ones with other numbers."
)


class PartPipeline:
    """Decides which trials one part of a submission gets, and what they add up to."""

    def __init__(
        self, state: SubmissionState, part: Part, reference_handler: ReferenceHandler | None = None
    ) -> None:
        self._state, self._part = state, part
        self._reference_handler = reference_handler
        self._trial_runner = TrialRunner(state, part, reference_handler)
        self._judge = self._trial_runner.judge

    def _has_shared_state_failure(self, trial: Trial) -> bool:
        """Return whether a failure changes in a new process, which no other part has run in."""
        evaluation = trial.evaluation
        if evaluation.all_correct or trial.ended_process or trial.is_unrecoverable:
            return False
        is_explained = evaluation.diagnosis or self._judge.matches_one_mistake(evaluation)
        if trial.lacks_only_outputs or is_explained:
            return False
        self._state.runner.end_process()
        case = evaluation.select_case_to_report()
        repeated = self._trial_runner.run_cases([case], trial.layout, trial.mock_config)
        return not are_results_equal(repeated[case], evaluation.call_results[case])

    def _returns_one_number(self, name: str) -> bool:
        part_key = self._state.answer_key.get_part(name)
        if not part_key.part.returns_values:
            return False
        return all(
            list(map(get_squeezed_shape, part_key.get_expected(case))) == [()]
            for case in part_key.public_cases
        )

    def _is_blocked(self, trials: Sequence[Trial], best: Trial) -> bool:
        """Return whether the part computes a wrong output with a dependency that failed."""
        names = [name for trial in trials if trial.called_mock for name in trial.mock_config.parts]
        if not self._judge.kind.logs_dependencies:
            return bool(names)
        if best.evaluation.correct_outputs[0]:
            return False
        arguments = self._part.sample_arguments.values()
        function_arguments = {value.part for value in arguments if isinstance(value, Function)}
        submission = self._state.submission
        for name in names:
            is_used = name in function_arguments or submission.mentions_part(self._part.name, name)
            # Only a single number can be merely logged.
            if is_used and not self._returns_one_number(name):
                return True
        return depends_on_mocked_part(trials, best.layout)

    def _find_raising_dependency(self, error: CallError) -> str | None:
        """Return the name of the dependency that has passed, and in which `error` was raised."""
        if error.diagnosis and error.diagnosis.id in ("endless-recursion", "memory-limit"):
            return None
        functions = self._state.submission.solutions
        for name in self._trial_runner.list_own_dependencies():
            has_passed = self._state.results[name].passed
            if has_passed and functions[name].contains_line(error.file, error.line):
                return name
        return None

    def _expose_wrong_output(self, trial: Trial) -> Trial:
        """Return a trial without the errors of passed dependencies, if the other cases fail too.

        The part's own wrong values may be what made the dependency raise.
        """
        evaluation = trial.evaluation
        errors = evaluation.errors.values()
        if not errors or not all(map(self._find_raising_dependency, errors)):
            return trial
        returned = {case: evaluation.call_results[case] for case in evaluation.actual_outputs}
        if not returned:
            return trial
        allows_any_order = self._state.runner.adapter.allows_any_output_order
        evaluation = self._judge.evaluate_calls(returned, allows_any_order)
        if evaluation.is_partly_correct:
            return trial
        return replace(trial, evaluation=evaluation)

    def _expose_misshapen_output(self, trial: Trial) -> Trial:
        """Return a trial that shows a misshapen first output, if that made a dependency raise."""
        errors = trial.evaluation.errors.values()
        if not any(has_trait(error.diagnosis, "shape_error") for error in errors):
            return trial
        # In place of an array, a stub's NaN would itself make the output misshapen.
        names = tuple(filter(self._returns_one_number, self._trial_runner.list_own_dependencies()))
        if not names:
            return trial
        cases = list(trial.evaluation.call_results)
        stubbed = self._trial_runner.run_trial(cases, trial.layout, MockConfig(names, stubbed=True))
        if stubbed.evaluation.errors or self._judge.kind.has_correct_shapes(stubbed.evaluation):
            return trial
        if self._trial_runner.compute_credit(stubbed):
            return trial
        return replace(stubbed, mock_config=trial.mock_config)

    def _diagnose_bad_call(self, trial: Trial) -> Diagnosis | None:
        """An error inside a dependency that has passed is the caller's to fix."""
        error = next(iter(trial.evaluation.errors.values()), None)
        name = self._find_raising_dependency(error) if error else None
        return create_diagnosis("bad-call", name=name) if name else None

    def _compute_first_outputs(self, trial: Trial, cases: Sequence[Case]) -> dict[Case, Value]:
        call_results = self._trial_runner.run_cases(cases, trial.layout, trial.mock_config)
        return {
            case: trial.evaluation.order.arrange_outputs(result.values)[0]
            for case, result in call_results.items()
            if result.values
        }

    def _probe_inputs(self, trial: Trial) -> Diagnosis | None:
        """Run the perturbed cases, and return a diagnosis if the function ignores an input."""
        perturbed = self._state.answer_key.get_perturbed_cases(self._part)
        cases = [perturbed.base_case, *(each.case for each in perturbed.perturbations)]
        run_cases = partial(self._compute_first_outputs, trial)
        return diagnose_ignored_input(perturbed, run_cases(cases), trial.evaluation, run_cases)

    def _find_timed_out_lesson(self, trial: Trial) -> Lesson | None:
        """A job that is stopped does not say at which case, so each lesson's case is run alone."""
        if not trial.timed_out:
            return None
        for case, lesson in self._part.lessons_by_case.items():
            if self._trial_runner.run_trial([case], trial.layout, trial.mock_config).timed_out:
                return lesson
        return None

    def _refine_diagnoses(self, diagnoses: Sequence[Diagnosis], trial: Trial) -> list[Diagnosis]:
        solution = self._state.submission.solutions[self._part.name]
        is_known_mistake = self._judge.is_known_mistake
        refined = refine_diagnoses(diagnoses, trial.evaluation, solution, is_known_mistake)
        return add_source_causes(refined, trial.evaluation, solution)

    def _explain_failure(self, trial: Trial) -> PartResult:
        if diagnosis := diagnose_contract(self._state, self._trial_runner, trial):
            if diagnosis.needs_review:
                (diagnosis,) = self._refine_diagnoses([diagnosis], trial)
            return PartResult(self._part, trial, diagnoses=[diagnosis])
        trial = self._expose_wrong_output(self._expose_misshapen_output(trial))
        if diagnosis := self._diagnose_bad_call(trial):
            return PartResult(
                self._part, trial, diagnoses=self._refine_diagnoses([diagnosis], trial)
            )
        probe_inputs = partial(self._probe_inputs, trial)
        diagnoses = self._judge.diagnose_evaluation(trial.evaluation, probe_inputs)
        return PartResult(
            self._part,
            trial,
            diagnoses=self._refine_diagnoses(diagnoses, trial),
            failed_dependencies=self._trial_runner.list_mock_configs()[-1].parts,
            timed_out_lesson=self._find_timed_out_lesson(trial),
        )

    def grade_public_cases(self) -> PartResult:
        """Return the part's result on the public cases."""
        part, kind, trial_runner = self._part, self._judge.kind, self._trial_runner
        is_stub = part.name in self._state.submission.stub_parts
        if is_stub and not part.groups:
            cases, mock_config = (
                self._judge.key.short_cases[:1],
                trial_runner.list_mock_configs()[0],
            )
            trial = trial_runner.run_trial(cases, DEFAULT_LAYOUT, mock_config)
            if kind.is_blank(trial.evaluation):
                return PartResult(part, trial, not_started=True)
        shares_process = self._state.runner.has_run_other_parts(part.name)
        best, trials = trial_runner.run_public_cases()
        if shares_process and self._has_shared_state_failure(best):
            best, trials = trial_runner.run_public_cases()
        if best.evaluation.all_correct:
            return PartResult(part, best)
        is_stub = is_stub and not any(best.evaluation.check_verdicts.values())
        if is_stub and any(kind.is_blank(trial.evaluation) for trial in trials):
            return PartResult(part, best, not_started=True)
        if self._is_blocked(trials, best):
            mocked = next(trial for trial in trials if trial.called_mock)
            # A part keeps the points of the outputs that are correct in spite of its dependency.
            trial = best if best.evaluation.is_partly_correct else mocked
            names = mocked.mock_config.parts
            return PartResult(part, trial, blocked=True, failed_dependencies=names)
        return self._explain_failure(best)

    def _redact_diagnosis(self, diagnosis: Diagnosis) -> Diagnosis:
        """Only a known mistake's text is fixed. Any other could quote a secret case."""
        if self._judge.is_known_mistake(diagnosis):
            return diagnosis
        title = format_diagnosis_id(diagnosis.id)
        return replace(diagnosis, title=title, message=_SECRET_FAILURE_MESSAGE)

    def grade_secret_cases(self, result: PartResult) -> PartResult:
        """Return `result` with the secret cases, if it earns points on the public ones."""
        public = result.public_trial
        if public is None:
            return result
        if not (cases := public.evaluation.select_scorable_cases(self._judge.key.secret_cases)):
            return result
        # The public trial's mocks get a second try, in a process that no other part has run in.
        retries = dict.fromkeys([public.mock_config, *self._trial_runner.list_mock_configs()])
        trials = []
        for mock_config in (public.mock_config, *retries):
            trial = self._trial_runner.run_trial(cases, public.layout, mock_config, public)
            if trial.evaluation.verdicts == public.evaluation.verdicts:
                return replace(result, secret_trial=trial)
            trials.append(trial)
            self._state.runner.end_process()
        compute_credit = self._trial_runner.compute_credit
        best = max(trials, key=lambda each: (compute_credit(each), each.evaluation.correct_outputs))
        diagnoses = map(self._redact_diagnosis, self._judge.diagnose_evaluation(best.evaluation))
        return replace(result, secret_trial=best, diagnoses=list(diagnoses))

    def check_requirements(self, result: PartResult) -> PartResult:
        """Return the final `result` with its violations of code rules and of expected errors."""
        state, part, trial = self._state, self._part, result.final_trial
        if trial is None or result.not_started:
            return result
        violations = []
        if part.rules:
            violations += RuleChecker(state, part, trial, self._reference_handler).list_violations()
        if self._judge.key.error_cases and self._trial_runner.compute_credit(trial):
            error_checker = ExpectedErrorChecker(state, part, trial, self._trial_runner)
            violations += error_checker.list_violations()
        return replace(result, violations=tuple(violations)) if violations else result


def run_parts(state: SubmissionState, parts: Sequence[Part]) -> None:
    """Add the result of each of `parts` to `state`. Only `state.runner` starts processes."""
    pipelines = {}
    for part in parts:
        if part.name in state.submission.solutions:
            pipelines[part.name] = PartPipeline(state, part)
            state.results[part.name] = pipelines[part.name].grade_public_cases()
        else:
            state.results[part.name] = PartResult(part)
    # Last, so that no process that has seen a secret case prints anything that is shown.
    for name, pipeline in pipelines.items():
        state.results[name] = pipeline.grade_secret_cases(state.results[name])
    for name, pipeline in pipelines.items():
        state.results[name] = pipeline.check_requirements(state.results[name])
