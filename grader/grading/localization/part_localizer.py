"""`PartLocalizer`: traces, ranks and edits the solution of one failed part."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from grader.calls import CallError
from grader.diagnosis import has_trait
from grader.errors import CourseError
from grader.execution.worker import Worker
from grader.exercise.case import Case
from grader.grading.judging import get_part_judge
from grader.grading.localization.arguments import bind_arguments
from grader.grading.localization.cause_search import Causes, CauseSearch, SearchInput
from grader.grading.localization.data_flow import DataFlow
from grader.grading.localization.edit_dependence import list_wrong_slices
from grader.grading.localization.error_evidence import find_dropped_outputs, find_index_origins
from grader.grading.localization.flow_evidence import describe_unread_argument
from grader.grading.localization.group_evidence import (
    demote_ineffective_statements,
    list_zero_arguments,
    prefer_coefficient_statements,
)
from grader.grading.localization.location_builder import ErrorSite, LocationBuilder, WrongValue
from grader.grading.localization.model import Program, ProgramStatement
from grader.grading.localization.plot_evidence import rank_plot_statements
from grader.grading.localization.ranking import (
    rank_error_statements,
    rank_statements,
    rank_timeout_statements,
)
from grader.grading.localization.reference_evidence import DeviationAnalysis, select_generic_case
from grader.grading.localization.reference_values import record_reference_values
from grader.grading.localization.search import (
    InstrumentedRunner,
    Repair,
)
from grader.grading.localization.search_cases import select_search_case
from grader.grading.localization.selection import (
    drop_dead_suspects,
    find_shared_source,
    prefer_cited_lines,
    select_error_suspects,
    select_evident_suspects,
    select_suspects,
)
from grader.grading.localization.shape_evidence import find_shape_origin
from grader.grading.localization.suspect import Suspect
from grader.grading.localization.trace import Step, replay_events
from grader.grading.localization.trace_evidence import Failure, list_matrix_statements
from grader.grading.report_builder import select_failure
from grader.grading.trial_runner import SubmissionState
from grader.report.model import Location, PartReport, VariableValue
from grader.submission.source import SourceFile
from grader.text import normalize_name
from grader.values import Array, Value
lazy from grader.grading.localization.python_pair_search import PairedCauseSearch

_MAX_SHAPE_CASE_COUNT = 3
#: On a case with a longer trace, too few edits fit into the budget of a search.
_MAX_SEARCH_STEP_COUNT = 70
_CONCATENATION_ERROR = re.compile(r"(?:horizontal|vertical) dimensions mismatch")
_INDEX_DIAGNOSIS_IDS = ("index-zero", "index-out-of-range")


class PartLocalizer:
    """Locates the fault of the failed part of `report`, whose solution is `program`."""

    def __init__(
        self, state: SubmissionState, report: PartReport, program: Program, worker: Worker
    ) -> None:
        self._state, self._report, self._program = state, report, program
        result = state.results[report.name]
        assert result.public_trial
        self._part, self._evaluation = result.part, result.public_trial.evaluation
        self._case = select_failure(result, self._evaluation)
        self._error = self._evaluation.errors.get(self._case)
        self._flow = DataFlow(program.statements)
        solutions = state.submission.solutions
        other_parts = {each.name for name, each in solutions.items() if name != report.name}
        #: Another part's function has a report of its own.
        self._own_statements = [s for s in program.statements if s.function.name not in other_parts]
        judge = get_part_judge(state.answer_key, result.part)
        self._runner = InstrumentedRunner(worker, program, judge, result.public_trial)
        # A rerun would call the reference for the replaced parts, and trace its results.
        self._can_run = not result.replaced_parts
        self._trial = result.public_trial
        self._steps: Sequence[Step] = ()
        self._search_input = SearchInput(self._case, 0)
        self._deviations: DeviationAnalysis | None = None
        self._rectangular_statements: set[ProgramStatement] = set()
        #: Otherwise a value that differs from the reference's can be correct.
        self._has_unique_result = not (self._part.compare or self._part.sampling)

    def _bind_arguments(self, case: Case) -> dict[str, Value]:
        definition, submission = self._state.answer_key.definition, self._state.submission
        parameters = self._program.functions[0].parameters
        arguments = self._trial.export_arguments(case)
        return bind_arguments(definition, self._part, submission, parameters, arguments)

    def _load_states(self) -> Array | None:
        """Return the correct states of an iteration, if available."""
        if self._part.iteration is None:
            return None
        try:
            return self._state.answer_key.get_trajectory(self._part, self._case).states
        except CourseError, KeyError:
            return None

    def _describe_failure(self, index: int) -> Failure:
        evaluation, case = self._evaluation, self._case
        texts = (f"{each.title} {each.message}" for each in self._report.diagnoses)
        words = frozenset(re.findall(r"\w+", " ".join(texts)))
        if not self._part.returns_values or case not in evaluation.actual_outputs:
            return Failure(case, self._program.functions[0])
        order = evaluation.order
        is_mapped = not (order.joins_scalars or order.unpacks_array)
        is_mapped &= len(self._part.outputs) == len(self._part.results)
        correct_indices = [
            position
            for position, is_correct in zip(order.indices, evaluation.correct_outputs, strict=False)
            if is_correct and is_mapped
        ]
        expected = self._trial.export_outputs(case, evaluation.get_expected(case))[index]
        return Failure(
            case,
            self._program.functions[0],
            self._trial.export_outputs(case, evaluation.actual_outputs[case])[index],
            expected if self._has_unique_result else None,
            order.indices[index] if is_mapped else None,
            correct_indices,
            self._load_states() if index == 0 else None,
            words,
            len(evaluation.failed_cases[index]) < len(evaluation.call_results),
            words & {each.name for each in self._state.answer_key.definition.parts},
            self._own_statements,
            self._rectangular_statements,
        )

    def _apply_group_evidence(self, suspects: list[Suspect], failure: Failure) -> list[Suspect]:
        """Return `suspects`, reranked by the arguments that are 0 in only some of the groups."""
        evaluation = self._evaluation
        zero_names = list_zero_arguments(self._bind_arguments(self._case))
        suspects = demote_ineffective_statements(suspects, self._steps, zero_names)
        failed_cases = evaluation.failed_cases[evaluation.first_wrong_index]
        failed_groups = {each.group for each in failed_cases}
        name_sets = [
            list_zero_arguments(self._bind_arguments(each)) - zero_names
            for each in evaluation.call_results
            if each.group not in failed_groups
        ]
        coefficients = set.intersection(*name_sets) if name_sets else set()
        if not coefficients:
            return suspects
        roots = self._flow.find_output_statements(failure.function, failure.output_index)
        return prefer_coefficient_statements(suspects, self._flow, roots, coefficients)

    def _find_raising_statement(self) -> ProgramStatement | None:
        error = self._error
        if error is None or error.line is None:
            return None
        for statement in reversed(self._own_statements):
            is_in_file = str(statement.function.source.path) == error.file
            if is_in_file and statement.line <= error.line <= statement.last_line:
                return statement
        return None

    def _find_bad_call(self, error: CallError) -> ProgramStatement | None:
        """Return the statement that calls the other part in which `error` was raised."""
        names = {
            normalize_name(each.name)
            for each in self._state.submission.solutions.values()
            if each.contains_line(error.file, error.line)
        }
        callers = (s for s in self._own_statements if names & set(map(normalize_name, s.reads)))
        return next(callers, None)

    def _rank_statements(self) -> list[Suspect]:
        if self._error and self._error.kind == "timeout":
            return rank_timeout_statements(self._flow, self._steps)
        if self._error:
            raising_statement = self._find_raising_statement()
            statement = raising_statement or self._find_bad_call(self._error)
            if statement is None:
                return []
            origins = list(find_dropped_outputs(self._flow, statement))
            if self._error.diagnosis and self._error.diagnosis.id in _INDEX_DIAGNOSIS_IDS:
                origins += find_index_origins(self._flow, statement)
            # The pieces of a concatenation have other sizes than any argument on purpose.
            is_shape_error = has_trait(
                self._error.diagnosis, "shape_error"
            ) and not _CONCATENATION_ERROR.search(self._error.message)
            if is_shape_error and self._part.returns_values:
                arguments = self._bind_arguments(self._case).values()
                values = [*arguments, *self._evaluation.get_expected(self._case)]
                origins += filter(None, [find_shape_origin(self._steps, statement, values)])
            is_bad_call = raising_statement is None
            suspects = rank_error_statements(self._flow, statement, is_bad_call, origins)
            return [each for each in suspects if each.statement in self._own_statements]
        if not self._part.returns_values:
            diagnoses = self._report.diagnoses
            if suspects := rank_plot_statements(self._flow, self._own_statements, diagnoses):
                return suspects
        failure = self._describe_failure(self._evaluation.first_wrong_index)
        ranked = rank_statements(self._flow, self._steps, failure, self._deviations)
        if self._part.groups:
            ranked = self._apply_group_evidence(ranked, failure)
        suspects = [each for each in ranked if each.statement in self._own_statements]
        if suspects and not suspects[0].message:
            message = describe_unread_argument(self._state.submission.solutions[self._part.name])
            suspects[0] = suspects[0]._replace(message=message)
        return suspects

    def _rank_later_statements(self) -> Iterator[Suspect]:
        """Yield the suspects for each wrong output after the first."""
        evaluation = self._evaluation
        for index, cases in enumerate(evaluation.failed_cases):
            if index > evaluation.first_wrong_index and self._case in cases and not self._error:
                failure = self._describe_failure(index)
                ranked = rank_statements(self._flow, self._steps, failure, self._deviations)
                yield from (each for each in ranked if each.statement in self._own_statements)

    def _cover_outputs(self, shown: Sequence[Suspect]) -> list[Suspect]:
        """Return `shown`, with a line for the further wrong outputs that its first misses."""
        if not (shown and self._part.returns_values) or self._error:
            return list(shown)
        slices = list_wrong_slices(self._flow, self._evaluation)
        if len(self._report.diagnoses) == 1:
            return [*filter(None, [find_shared_source(self._flow, shown, slices)]), *shown]
        later = (e for e in self._rank_later_statements() if e.statement is not shown[0].statement)
        return [shown[0], *islice(later, 1), *shown[1:]]

    def _create_locations(
        self, suspects: Sequence[Suspect], repair: Repair | None
    ) -> list[Location]:
        wrong_value, error_site = None, None
        if self._error and (statement := self._find_raising_statement()):
            is_root = statement.function == self._program.functions[0]
            arguments = self._bind_arguments(self._case) if is_root else {}
            error_site = ErrorSite(statement, self._error.line or statement.line, arguments)
        elif not self._error and self._part.returns_values and self._has_unique_result:
            outputs = self._evaluation.actual_outputs[self._case]
            index = self._evaluation.first_wrong_index
            wrong_value = WrongValue(self._trial.export_outputs(self._case, outputs)[index])
        builder = LocationBuilder(self._flow, self._steps, wrong_value, error_site)
        return builder.create_locations(suspects, repair)

    def _trace_solution(self, tries_edits: bool) -> None:
        """Trace the reported case, and compare a generic failed case with the reference."""
        evaluation, generic_case, reference = self._evaluation, self._case, None
        is_comparable = self._part.returns_values and self._has_unique_result
        if is_comparable and not evaluation.errors and not self._case.long:
            failed_cases = evaluation.failed_cases[evaluation.first_wrong_index]
            cases = [each for each in evaluation.call_results if each in failed_cases]
            generic_case = select_generic_case([self._case, *(e for e in cases if not e.long)])
            with np.errstate(all="ignore"):
                key = self._state.answer_key
                reference = record_reference_values(key, self._part.name, generic_case)
        search_case = (select_search_case(evaluation) if tries_edits else None) or self._case
        cases = [self._case, generic_case if reference else self._case, search_case]
        steps = {
            case: replay_events(self._program, events, self._bind_arguments(case))
            for case, events in self._runner.trace_cases(list(dict.fromkeys(cases))).items()
        }
        self._steps = steps[self._case]
        if len(steps[search_case]) > max(len(self._steps), _MAX_SEARCH_STEP_COUNT):
            search_case = self._case
        self._search_input = SearchInput(search_case, len(steps[search_case]))
        if reference:
            with np.errstate(all="ignore"):
                self._deviations = DeviationAnalysis(steps[generic_case], reference)

    def _trace_matrix_shapes(self) -> None:
        """Trace other public cases, to find the matrices that are square only by coincidence."""
        if self._error or not list_matrix_statements(self._steps, is_square=True):
            return
        cases = [c for c in self._evaluation.actual_outputs if c is not self._case and not c.long]
        if not cases:
            return
        for events in self._runner.trace_cases(cases[:_MAX_SHAPE_CASE_COUNT]).values():
            steps = replay_events(self._program, events, {})
            self._rectangular_statements |= list_matrix_statements(steps, is_square=False)

    def trace_line(self, source: SourceFile, line: int) -> tuple[VariableValue, ...]:
        """Return the values at `line` of `source`. Raises `WorkerLostError` if the worker fails."""
        for statement in self._own_statements:
            if (
                statement.function.source is source
                and statement.line <= line <= statement.last_line
            ):
                events = self._runner.trace_cases([self._case])[self._case]
                self._steps = replay_events(self._program, events, self._bind_arguments(self._case))
                return self._create_locations([Suspect(statement, 1)], None)[0].values
        return ()

    def _find_causes(self, suspects: Sequence[Suspect]) -> Causes:
        wrong_outputs = self._state.answer_key.get_wrong_outputs(self._part)
        tries_pairs = self._state.submission.language == "python" and self._has_unique_result
        search_type = PairedCauseSearch if tries_pairs else CauseSearch
        search = search_type(self._runner, self._flow, self._evaluation, wrong_outputs)
        diagnoses, statements = self._report.diagnoses, self._own_statements
        later_suspects = list(self._rank_later_statements())
        return search.find_causes(
            diagnoses, suspects, later_suspects, statements, self._deviations, self._search_input
        )

    def localize_part(self, tries_edits: bool) -> PartReport:
        """Return the report with its locations. Raises `WorkerLostError` if the worker fails."""
        report, case = self._report, self._case
        if self._can_run:
            self._trace_solution(tries_edits)
            self._trace_matrix_shapes()
        suspects = self._rank_statements()
        if not suspects:
            return report
        causes = Causes(report.diagnoses, None)
        can_edit = self._can_run and self._part.returns_values and report.status != "timeout"
        if can_edit and tries_edits and not case.long:
            causes = self._find_causes(suspects)
        diagnoses, repair, edited = causes
        is_confirmed = repair is not None and repair.is_confirmed
        if self._error and self._error.kind != "timeout":
            shown = select_error_suspects(suspects, repair, edited, self._find_raising_statement())
        else:
            if self._error or self._has_unique_result:
                shown = select_suspects(suspects, repair)
            else:
                repair = repair if is_confirmed else None
                shown = select_evident_suspects(suspects, repair)
            shown = shown if repair or self._error else drop_dead_suspects(shown, self._flow)
            shown = [*edited, *(shown if is_confirmed or edited else self._cover_outputs(shown))]
        # Another variable can offset the fault of the line that a diagnosis cites.
        if not (repair and is_confirmed) or repair.edit.kind == "name":
            shown = prefer_cited_lines(shown, diagnoses, self._own_statements)
        elif not repair.identifies_line:
            shown = prefer_cited_lines(shown, diagnoses, [each.statement for each in shown])
        locations = self._create_locations(shown, repair)
        return replace(report, locations=tuple(locations), diagnoses=diagnoses)
