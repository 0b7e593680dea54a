"""The evidence in a wrong solution's trace: which values are correct, and which is first wrong."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from grader.execution import limits
from grader.exercise.case import Case
from grader.grading.localization.data_flow import DataFlow
from grader.grading.localization.model import ProgramFunction, ProgramStatement
from grader.grading.localization.suspect import Suspect, count_operators, estimate_prior
from grader.grading.localization.trace import Step
from grader.judge.comparison import is_close
from grader.values import Array, Value, is_finite


@dataclass(frozen=True)
class Failure:
    """What is known about the first wrong output of a part, on the case that the report shows."""

    case: Case
    #: The part's function.
    function: ProgramFunction
    actual: Value = None
    #: None if it is only one of several correct values.
    expected: Value = None
    #: The index of the wrong output among the returned values, and those of the correct ones.
    output_index: int | None = None
    correct_indices: Sequence[int] = ()
    #: For an iteration whose state is wrong, each correct state.
    states: Array | None = None
    #: The words of the diagnoses.
    keywords: frozenset[str] = frozenset()
    #: Whether the output is correct on another public case.
    passes_other_case: bool = False
    #: The names of the parts that the diagnoses mention.
    mentioned_parts: frozenset[str] = frozenset()
    #: The statements outside the functions of other parts, which have their own reports.
    own_statements: Collection[ProgramStatement] = ()
    #: The statements that assign a non-square matrix on another public case.
    rectangular_statements: Collection[ProgramStatement] = ()

    @property
    def output_name(self) -> str:
        """The student's variable for the wrong output, or "" if there is none."""
        index = self.output_index
        return "" if index is None else "".join(self.function.outputs[index : index + 1])


def _flatten_value(value: Value) -> Array:
    """Return the elements of `value`, which are none if it is not an array."""
    return value.ravel() if isinstance(value, np.ndarray) else np.empty(0)


def list_matrix_statements(steps: Sequence[Step], *, is_square: bool) -> set[ProgramStatement]:
    """Return the statements of `steps` that compute a square matrix, or a non-square one."""
    return {
        step.statement
        for step in steps
        for value in step.assigned.values()
        if isinstance(value, np.ndarray) and value.ndim == 2 and min(value.shape) > 1
        if (value.shape[0] == value.shape[1]) == is_square and count_operators(step.statement)
    }


def _get_target_text(statement: ProgramStatement) -> str:
    return re.split(r"[-+*/]?=", statement.text)[0].strip()


def _matches_any_row(entries: Array, rows: Array) -> bool:
    return bool(np.isclose(entries, rows, rtol=1e-7, atol=0).all(axis=1).any())


class TraceAnalysis:
    """Finds suspects in `steps`. `output_slice` has the statements that the wrong output needs."""

    def __init__(
        self,
        flow: DataFlow,
        steps: Sequence[Step],
        failure: Failure,
        output_slice: Collection[ProgramStatement],
    ) -> None:
        self._flow, self._steps, self._failure, self._slice = flow, steps, failure, output_slice
        #: The statements that computed correct values.
        self.exonerated: set[ProgramStatement] = set()
        self._exonerate_correct_entries()
        self.suspects = [
            *self._find_lost_result(),
            *self._find_invalid_value(),
            *self._find_wrong_entries(),
            *self._find_miscounted_loops(),
        ]

    def _exonerate_correct_entries(self) -> None:
        """Exonerate each statement whose first value is one entry of the correct output."""
        states = self._failure.states
        entries = _flatten_value(self._failure.expected if states is None else states[1:2])
        first_steps = {step.statement: step for step in reversed(self._steps)}
        for statement, step in sorted(first_steps.items(), key=lambda item: item[1].position):
            value = _flatten_value(next(iter(step.values), None))
            # In a further loop, later executions compute the other entries.
            is_repeated = len(self._flow.list_loops(statement)) > (0 if states is None else 1)
            if not value.size == 1 < entries.size or is_repeated or not count_operators(statement):
                continue
            is_equal = np.isclose(value, entries, atol=0)
            if is_equal.any():
                self.exonerated.add(statement)
                # A second statement with this value is meant for another entry.
                entries = np.where(is_equal, np.nan, entries)

    def _find_lost_result(self) -> Iterator[Suspect]:
        """Yield the statement that changes or fails to return a value equal to the expected one."""
        expected, case = self._failure.expected, self._failure.case
        # Zeros and ones occur by coincidence.
        if np.isin(_flatten_value(expected), (0, 1)).all():
            return
        matches = [
            (step, name)
            for step in self._steps
            for name, value in step.assigned.items()
            if count_operators(step.statement) and is_close(value, expected, case)
        ]
        if not matches:
            return
        step, name = matches[-1]
        correct_statements = self._flow.compute_slice([step.statement])
        self.exonerated.update(correct_statements)
        if step.statement not in self._slice:
            yield Suspect(step.statement, 1.7, f"This value of `{name}` never reaches the result.")
            return
        for later in self._steps[step.position + 1 :]:
            statement = later.statement
            uses_name = name in statement.writes or name in statement.reads
            if uses_name and statement in self._slice and statement not in correct_statements:
                yield Suspect(statement, 1.5, step=later)
                return

    def _find_miscounted_loops(self) -> Iterator[Suspect]:
        """Yield each outer loop that runs once more than the integer argument it reads."""
        if len(self._steps) == limits.MAX_TRACE_EVENT_COUNT or self._failure.states is None:
            return
        for loop in self._slice:
            if loop.kind != "loop" or loop.loop_index is not None:
                continue
            count = sum(step.statement is loop for step in self._steps)
            for name, value in self._failure.case.arguments.items():
                if name in loop.reads and type(value) is int and count == value + 1:
                    yield Suspect(
                        loop, 1.3, f"This loop runs {count} times, but `{name}` is {value}."
                    )

    def _is_broadcast(self, step: Step, name: str, value: Array) -> bool:
        """Return whether `step` made `name` a square matrix, from operands that are smaller."""
        if value.ndim != 2 or not value.shape[0] == value.shape[1] > 1:
            return False
        if step.statement in self._failure.rectangular_statements:
            return False
        reads = step.statement.reads
        sizes = {each: _flatten_value(step.before.get(each)).size for each in reads}
        if 0 < sizes.get(name, 0) < value.size:
            return True
        known_values = [self._failure.expected, *self._failure.case.arguments.values()]
        known_shapes = {each.shape for each in known_values if isinstance(each, np.ndarray)}
        return 0 < max(sizes.values(), default=0) < value.size and value.shape not in known_shapes

    def _find_transposed_operands(self, step: Step) -> Iterator[Suspect]:
        """Yield the sources of the broadcast `step`. One that assigns a row comes before it."""
        for source in self._flow.sources[step.statement]:
            shapes = [np.shape(np.asarray(step.before.get(name))) for name in source.writes]
            has_row = any(len(each) == 2 and each[0] == 1 < each[1] for each in shapes)
            is_origin = has_row and not source.is_indexed and source is not step.statement
            yield Suspect(source, 1.55 if is_origin else 1.15)

    def _find_invalid_value(self) -> Iterator[Suspect]:
        """Yield the first step whose result is not finite, or is broadcast to a matrix."""
        for step in self._steps:
            statement = step.statement
            is_computation = count_operators(statement) and not statement.is_indexed
            if statement not in self._slice or not is_computation:
                continue
            for name, value in step.assigned.items():
                is_unexpected = is_finite(self._failure.expected) and not is_finite(value)
                if is_unexpected and not is_finite(self._failure.actual):
                    yield Suspect(statement, 1.1, f"`{name}` becomes infinite or NaN here.", step)
                    return
                if isinstance(value, np.ndarray) and self._is_broadcast(step, name, value):
                    message = f"`{name}` becomes a {len(value)}×{len(value)} matrix here."
                    yield Suspect(statement, 1.5, message, step)
                    yield from self._find_transposed_operands(step)
                    return

    def _describe_early_read(self, step: Step, previous: Step) -> str | None:
        """Return a message if `step` reads the entries of the state that `previous` updated."""
        statement, name = step.statement, self._failure.output_name
        target, previous_target = map(_get_target_text, (statement, previous.statement))
        dependencies = self._flow.compute_slice([statement])
        between = [each.statement for each in self._steps[previous.position + 1 : step.position]]
        texts = [each.text for each in between if each in dependencies]
        code = " ".join([*texts, statement.text.replace(target, "")])
        if not re.search(rf"\b{re.escape(name)}\b", code):
            return None
        if previous.statement is statement:
            return f"`{target}` is computed from entries of `{name}` that are already updated."
        return f"`{target}` is computed from the new `{previous_target}`."

    def _check_stores(self, rows: Array) -> Iterator[tuple[Step, bool]]:
        """Yield each step that stores entries of the output, and whether one of `rows` has them."""
        failure, name = self._failure, self._failure.output_name
        actual = _flatten_value(failure.actual)
        for step in self._steps:
            statement = step.statement
            old, new = map(_flatten_value, (step.before.get(name), step.assigned.get(name)))
            if statement.function != failure.function or not old.size == new.size == rows.shape[1]:
                continue
            is_stored = old != new
            if failure.states is None:
                # Only an entry's final value can be compared with the expected one.
                is_stored &= statement.is_indexed and actual.size == new.size and new == actual
            elif statement.loop_index is None:
                continue
            if is_stored.any():
                yield step, _matches_any_row(new[is_stored], rows[:, is_stored])

    def _blame_store(self, step: Step, correct_steps: Sequence[Step], entry_count: int) -> Suspect:
        """Return the suspect of the first wrong store, and exonerate those of other entries."""
        statement, message = step.statement, None
        if statement.is_indexed and correct_steps:
            correct = {each.statement for each in correct_steps} - {statement}
            sources = {source for each in correct for source in self._flow.sources[each]}
            self.exonerated |= (correct | sources) - {statement}
            if self._failure.states is not None and len(correct_steps) < entry_count:
                message = self._describe_early_read(step, correct_steps[-1])
        score = 1.3 if message else 1.1 * estimate_prior(statement)
        return Suspect(statement, score, message, step)

    def _find_wrong_entries(self) -> Iterator[Suspect]:
        """Yield the first step that stores a wrong entry, or else the loop of an iteration."""
        states, actual = self._failure.states, _flatten_value(self._failure.actual)
        rows = _flatten_value(self._failure.expected)[np.newaxis] if states is None else states
        correct_steps: list[Step] = []
        for step, is_correct in self._check_stores(rows):
            if not is_correct:
                yield self._blame_store(step, correct_steps, rows.shape[1])
                return
            correct_steps.append(step)
        if states is None or not correct_steps or len(self._steps) == limits.MAX_TRACE_EVENT_COUNT:
            return
        # Every step is correct, so their number is wrong.
        if actual.size == rows.shape[1] and _matches_any_row(actual, rows):
            yield Suspect(self._flow.list_loops(correct_steps[-1].statement)[-1], 1.3)
