"""Runs the instrumented copies of a solution, and searches for a one-line edit that repairs it."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from typing import NamedTuple

from grader.calls import CallResult, Instrumentation, Job, TraceEvent
from grader.execution import limits
from grader.execution.session import Session
from grader.execution.worker import Worker
from grader.exercise.case import Case
from grader.grading.judging import PartJudge
from grader.grading.localization.edit_dependence import avoids_error
from grader.grading.localization.model import LineEdit, Program, ShapeAwareProgram
from grader.grading.localization.suspect import count_operators, is_allocation
from grader.grading.trials import Trial
from grader.judge.comparison import is_close
from grader.judge.evaluation import Evaluation
from grader.submission.model import Submission
from grader.values import Outputs, are_identical

MAX_EDITED_STATEMENT_COUNT = 10
#: The edits in each round. Most repairs are among the first, and then no other is compiled.
ROUND_EDIT_COUNTS = (80, 320)
#: The edits of a round that run on every short case, after they have passed one.
MAX_SURVIVOR_COUNT = 8
#: The statements of a traced call, of all calls on the first case, and of a survivor's call.
TRACE_STATEMENT_BUDGET = 2000
SEARCH_STATEMENT_BUDGET = 200_000
SHORT_STATEMENT_BUDGET = 20_000
LONG_STATEMENT_BUDGET = 3_000_000
#: The CPU time of all searches for one part. A statement may be slow, as when it trains a model.
MAX_SEARCH_SECONDS = 5
#: A passing edit of another statement is an alternative if it costs at most this much more.
_ALTERNATIVE_COST_MARGIN = 0.6
_MAX_SURVIVORS_PER_STATEMENT = 4
#: An edit of these kinds keeps every operand, or else deletes its statement openly.
_UNMASKING_KINDS = ("operator", "transpose", "order", "arguments", "axis", "removal")


class Repair(NamedTuple):
    """An edit that corrects the first wrong output on every short public case."""

    edit: LineEdit
    #: Whether it makes every output correct, on every public case.
    is_confirmed: bool
    #: The edits of other lines that cost about as much, and pass every short public case.
    alternatives: Sequence[LineEdit] = ()

    @property
    def identifies_line(self) -> bool:
        """Whether it changes one existing line, and no comparable edit of another line passes."""
        return not (self.alternatives or self.edit.kind == "insertion")


def compute_statement_budget(step_count: int) -> int:
    """Return the budget of an edited call, for a solution whose trace has `step_count` events."""
    is_truncated = step_count >= limits.MAX_TRACE_EVENT_COUNT
    # A repair may execute more statements than the faulty code does.
    return TRACE_STATEMENT_BUDGET if is_truncated else 3 * step_count + 300


def _get_key(edit: LineEdit) -> Hashable:
    return edit.statement_index, edit.replacement


class InstrumentedRunner:
    """Runs copies of `program` on `worker`, as the failed public `trial` was run.

    Its methods raise `WorkerLostError` if the worker fails.
    """

    def __init__(self, worker: Worker, program: Program, judge: PartJudge, trial: Trial) -> None:
        self._worker, self.program, self._judge, self._trial = worker, program, judge, trial
        self.short_cases = [each for each in judge.key.public_cases if not each.long]
        #: Whether 1-D arrays meet columns or rows, whose broadcast can equal a known mistake.
        self.has_mixed_layout = trial.layout.data != trial.layout.parameters
        self._error_lines = {each.line for each in trial.evaluation.errors.values()}
        self._tried_keys: set[Hashable] = set()
        #: The statement index and the kind of each edit that `masks_fault` has rejected.
        self._masking_keys: set[tuple[int, str]] = set()
        self._search_session: Session | None = None
        #: The CPU time that is left for long cases, on which an edit can loop for seconds.
        self._remaining_long_seconds = float(MAX_SEARCH_SECONDS)
        #: Each edit that `find_repair` has run and that returned, with its outputs.
        self.edited_outputs: list[tuple[LineEdit, Outputs]] = []
        #: Those of the edits that correct the first wrong output on every short case, and no more.
        self.partial_edits: list[LineEdit] = []
        #: For each edit that has raised, the first message.
        self.error_messages: dict[LineEdit, str] = {}

    def _create_session(self, submission: Submission) -> Session:
        self._worker.end_process()
        return Session(self._worker, submission, self._judge.key.definition)

    def _create_search_session(self, submission: Submission) -> Session:
        """Return a session whose jobs time out once the searches have used their time."""
        if self._search_session:
            self._search_session.end_process()
        remaining_seconds = self.remaining_seconds
        self._search_session = self._create_session(submission)
        self._search_session.remaining_seconds = remaining_seconds
        return self._search_session

    @property
    def remaining_seconds(self) -> float:
        """The CPU time that the searches had left when the latest one started."""
        session = self._search_session
        return session.remaining_seconds if session else MAX_SEARCH_SECONDS

    def _run_calls(
        self, session: Session, cases: Sequence[Case], instrumentation: Instrumentation
    ) -> Sequence[CallResult]:
        definition, is_long = self._judge.key.definition, cases[0].long
        job = Job(
            self._judge.part.name,
            tuple(case.arguments for case in cases),
            self._trial.layout,
            definition.long_seconds if is_long else definition.short_seconds,
            self._trial.mock_config,
            is_long=is_long,
            instrumentation=instrumentation,
            seeds=self._judge.key.list_seeds(cases),
        )
        return session.run_job(job)

    def _record_values(self, program: ShapeAwareProgram, events: Sequence[TraceEvent]) -> None:
        function, statements = self.program.functions[0], self.program.statements
        for case in self.short_cases:
            values = self._trial.export_arguments(case).values()
            program.record_values(function, zip(function.parameters, values, strict=False))
        for index, traced_values in events:
            for statement in statements[index : index + 1]:
                items = zip(statement.writes, traced_values, strict=False)
                program.record_values(statement.function, items)

    def trace_cases(self, cases: Sequence[Case]) -> dict[Case, Sequence[TraceEvent]]:
        """Return the first events of the student's own code on each of the public `cases`."""
        session = self._create_session(self.program.build_traced_submission())
        results = self._run_calls(session, cases, Instrumentation(TRACE_STATEMENT_BUDGET))
        if isinstance(self.program, ShapeAwareProgram):
            self._record_values(self.program, [e for result in results for e in result.trace])
        return {case: result.trace for case, result in zip(cases, results, strict=True)}

    def _evaluate_edit(
        self,
        session: Session,
        edit_index: int,
        cases: Sequence[Case],
        previous: Evaluation | None = None,
    ) -> Evaluation:
        budget = LONG_STATEMENT_BUDGET if cases[0].long else SHORT_STATEMENT_BUDGET
        results = self._run_calls(
            session, cases, Instrumentation(budget, (edit_index,) * len(cases))
        )
        call_results = dict(previous.call_results) if previous else {}
        call_results.update(zip(cases, results, strict=True))
        return self._judge.evaluate_calls(call_results, session.adapter.allows_any_output_order)

    def _run_edits(
        self, session: Session, edits: Sequence[LineEdit], case: Case, statement_budget: int
    ) -> Iterator[tuple[int, Outputs]]:
        """Yield the index and the outputs of each edit with which the call on `case` returns."""
        instrumentation = Instrumentation(statement_budget, tuple(range(len(edits))))
        results = self._run_calls(session, [case] * len(edits), instrumentation)
        for edit_index, result in enumerate(results):
            if result.values:
                yield edit_index, self._trial.evaluation.order.arrange_outputs(result.values)
            elif result.error:
                self.error_messages.setdefault(edits[edit_index], result.error.message)

    def _list_survivors(
        self,
        session: Session,
        edits: Sequence[LineEdit],
        case: Case,
        statement_budget: int,
        output_index: int,
    ) -> list[int]:
        """Return the indices of the edits that correct the output `output_index` on `case`."""
        expected_outputs = [each.outputs[case] for each in self._judge.key.accepted_outputs]
        survivors = []
        for edit_index, outputs in self._run_edits(session, edits, case, statement_budget):
            self.edited_outputs.append((edits[edit_index], outputs))
            for expected in expected_outputs:
                if is_close(outputs[output_index], expected[output_index], case, 0, output_index):
                    pairs = zip(outputs, expected, strict=False)
                    is_complete = all(is_close(*pair, case) for pair in pairs)
                    survivors.append((not is_complete, edit_index))
                    break
        counts: Counter[int] = Counter()
        edit_indices = []
        for _, edit_index in sorted(survivors):
            statement_index = edits[edit_index].statement_index
            counts[statement_index] += 1
            if counts[statement_index] <= _MAX_SURVIVORS_PER_STATEMENT:
                edit_indices.append(edit_index)
        return edit_indices[:MAX_SURVIVOR_COUNT]

    def _get_line(self, edit: LineEdit) -> tuple[str, int]:
        statement = self.program.statements[edit.statement_index]
        return statement.function.name, statement.line

    def passes_long_cases(self, edits: Sequence[LineEdit], evaluation: Evaluation) -> bool:
        """Return whether `edits`, which give `evaluation`, together pass the long public cases."""
        long_cases = [each for each in self._judge.key.public_cases if each.long]
        if not long_cases:
            return True
        # A copy with one edit does not dispatch on the others in every iteration.
        submission = self.program.build_edited_submission(edits[-1:], edits[:-1])
        session = self._create_session(submission)
        session.remaining_seconds = self._remaining_long_seconds
        is_correct = self._evaluate_edit(session, 0, long_cases, evaluation).all_correct
        session.end_process()
        self._remaining_long_seconds = session.remaining_seconds
        return is_correct

    def _run_round(
        self, edits: Sequence[LineEdit], case: Case, statement_budget: int
    ) -> Repair | None:
        self._tried_keys.update(map(_get_key, edits))
        session = self._create_search_session(self.program.build_edited_submission(edits))
        partial_repair = None
        passing: list[tuple[LineEdit, Evaluation]] = []
        output_index = self._trial.evaluation.first_wrong_index
        for edit_index in self._list_survivors(
            session, edits, case, statement_budget, output_index
        ):
            edit = edits[edit_index]
            if passing and edit.cost > passing[0][0].cost + _ALTERNATIVE_COST_MARGIN:
                break
            if any(self._get_line(edit) == self._get_line(each) for each, _ in passing):
                continue
            evaluation = self._evaluate_edit(session, edit_index, self.short_cases)
            if evaluation.all_correct:
                passing.append((edit, evaluation))
            elif evaluation.correct_outputs[output_index]:
                partial_repair = partial_repair or Repair(edit, is_confirmed=False)
                self.partial_edits.append(edit)
        if not passing:
            return partial_repair
        passing_edits = [edit for edit, _ in passing]
        # A changed threshold can pass the short cases by coincidence.
        for position, (edit, evaluation) in enumerate(passing[:2]):
            if self.passes_long_cases([edit], evaluation):
                return Repair(edit, True, passing_edits[position + 1 :])
        return Repair(passing_edits[0], False, passing_edits[1:])

    def evaluate_best_edits(
        self,
        edits: Sequence[LineEdit],
        base_edits: Sequence[LineEdit],
        case: Case,
        statement_budget: int,
        select_candidates: Callable[[Sequence[tuple[LineEdit, Outputs]]], Sequence[LineEdit]],
    ) -> Iterator[tuple[LineEdit, Evaluation]]:
        """Run `edits` on `case`, and yield the selected ones with their short cases' evaluation.

        No other method may run between two items.
        """
        session = self._create_search_session(
            self.program.build_edited_submission(edits, base_edits)
        )
        outputs = self._run_edits(session, edits, case, statement_budget)
        for edit in select_candidates([(edits[index], each) for index, each in outputs]):
            yield edit, self._evaluate_edit(session, edits.index(edit), self.short_cases)

    def evaluate_edits(self, edits: Sequence[LineEdit]) -> Evaluation:
        """Return the evaluation of the short cases with all of `edits`."""
        submission = self.program.build_edited_submission(edits[-1:], edits[:-1])
        return self._evaluate_edit(self._create_search_session(submission), 0, self.short_cases)

    def find_passing_edit(
        self, edits: Sequence[LineEdit], base_edits: Sequence[LineEdit], case: Case, budget: int
    ) -> tuple[LineEdit, Evaluation] | None:
        """Return the first of `edits` that passes every short case after `base_edits`, or None."""
        index = self._trial.evaluation.first_wrong_index
        expected = [each.outputs[case][index] for each in self._judge.key.accepted_outputs]

        def select_correct(results: Sequence[tuple[LineEdit, Outputs]]) -> list[LineEdit]:
            return [
                edit
                for edit, outputs in results
                if any(is_close(outputs[index], each, case, 0, index) for each in expected)
            ][:MAX_SURVIVOR_COUNT]

        if not edits:
            return None
        results = self.evaluate_best_edits(edits, base_edits, case, budget, select_correct)
        return next((each for each in results if each[1].all_correct), None)

    def _is_initialization(self, index: int, store_indices: Collection[int]) -> bool:
        """Return whether the statement `index` allocates, or copies an array for the stores."""
        statement, *stores = (self.program.statements[each] for each in (index, *store_indices))
        is_filled = any(each.is_indexed and each.writes == statement.writes for each in stores)
        is_copy = not (statement.is_indexed or count_operators(statement))
        return is_allocation(statement) or (is_filled and is_copy)

    def masks_fault(self, edits: Sequence[LineEdit], case: Case, step_count: int) -> bool:
        """Return whether the passing `edits` make another statement redundant, and reject them.

        That statement changes the unedited solution's outputs on `case`, so it may be the fault.
        """
        actual = self._trial.evaluation.actual_outputs.get(case)
        if actual is None or all(each.kind in _UNMASKING_KINDS for each in edits):
            return False
        edited_indices = {each.statement_index for each in edits}
        removals = {
            edit.statement_index: edit
            for edit, outputs in self.edited_outputs
            if edit.kind == "removal"
            and edit.statement_index not in edited_indices
            and not self._is_initialization(edit.statement_index, edited_indices)
            and not all(map(are_identical, outputs, actual, strict=False))
        }
        budget = compute_statement_budget(step_count)
        is_masking = self.find_passing_edit([*removals.values()], edits, case, budget) is not None
        if is_masking:
            self._masking_keys.update((each.statement_index, each.kind) for each in edits)
        return is_masking

    def is_rejected(self, edit: LineEdit) -> bool:
        """Return whether `edit` only avoids an error, or `masks_fault` has rejected its kind."""
        if self._trial.evaluation.errors and avoids_error(self.program, edit, self._error_lines):
            return True
        return (edit.statement_index, edit.kind) in self._masking_keys

    def has_tried(self, edit: LineEdit) -> bool:
        """Return whether `find_repair` has run `edit`, at any cost."""
        return _get_key(edit) in self._tried_keys

    def find_repair(
        self, edits: Sequence[LineEdit], case: Case, step_count: int, round_count: int
    ) -> Repair | None:
        """Return the first of `edits` that repairs the solution, or else its first wrong output.

        `case` is a failed short public case, on which the solution has `step_count` trace events.
        """
        statement_budget = compute_statement_budget(step_count)
        edits = [each for each in edits if not self.is_rejected(each)]
        remaining_edits = edits[: SEARCH_STATEMENT_BUDGET // statement_budget]
        partial_repair = None
        for count in ROUND_EDIT_COUNTS[:round_count]:
            round_edits, remaining_edits = remaining_edits[:count], remaining_edits[count:]
            repair = self._run_round(round_edits, case, statement_budget) if round_edits else None
            if repair and repair.is_confirmed:
                return repair
            partial_repair = partial_repair or repair
        return partial_repair
