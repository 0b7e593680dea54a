"""Finds the faults that are established although no sequence of edits repairs the solution."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np

from grader.exercise.case import Case
from grader.grading.localization.data_flow import DataFlow
from grader.grading.localization.edit_dependence import list_verified_statements
from grader.grading.localization.edit_effects import compare_tokens
from grader.grading.localization.edit_titles import create_edit_title
from grader.grading.localization.flow_findings import Finding, find_flow_defects
from grader.grading.localization.model import ProgramStatement
from grader.grading.localization.progress import (
    TWO_MISTAKES,
    UNEXPLAINED,
    ProgressMeter,
    is_degenerate,
)
from grader.grading.localization.reference_evidence import DeviationAnalysis
from grader.grading.localization.repair_steps import RepairStep
from grader.grading.localization.search import InstrumentedRunner
from grader.grading.localization.statement_titles import quote_code
from grader.grading.localization.suspect import count_operators, is_allocation, is_size_query
from grader.judge.evaluation import Evaluation
from grader.judge.known_mistakes import is_same_value
from grader.values import get_squeezed_shape

#: An assignment, and its right side if that has an operator or a call.
_FORMULA = re.compile(r"[^=]+= ?((?=.*[-+*/\\^@(\[]).+)")
_FULL_RANGE = re.compile(r"(?:= ?1 ?: ?|range\()(?:[^\W\d]\w*|\w+\(\w+\))\)?:?$")
_CALL = re.compile(r"=.*\w\(")
_ARITHMETIC = re.compile(r"[-+*/@]")
#: A costlier edit can correct a shape, or one case, by coincidence.
_MAX_EVIDENT_EDIT_COST = 1.5


def _is_routine(statement: ProgramStatement) -> bool:
    """Return whether `statement` is too simple to be suspected while a formula is unverified."""
    if statement.kind == "loop":
        return bool(_FULL_RANGE.search(statement.text)) and any(
            name in statement.reads for name in statement.function.parameters
        )
    if statement.kind == "return":
        return bool(re.fullmatch(r"[\w, ]+", statement.text))
    return len(statement.writes) == 1 and (is_allocation(statement) or is_size_query(statement))


class FaultFinder:
    """Examines the `own_statements` of a solution whose failed public cases are `evaluation`."""

    def __init__(
        self,
        runner: InstrumentedRunner,
        flow: DataFlow,
        evaluation: Evaluation,
        own_statements: Sequence[ProgramStatement],
        deviations: DeviationAnalysis | None,
    ) -> None:
        self._runner, self._flow, self._deviations = runner, flow, deviations
        self._evaluation, self._own_statements = evaluation, own_statements

    def _find_effective_edits(self, case: Case) -> Iterator[Finding]:
        """Yield the causes of the edits that are conclusive, or that correct an output's shape."""
        actual, expected = (
            self._evaluation.actual_outputs[case],
            self._evaluation.get_expected(case),
        )
        for edit, outputs in self._runner.edited_outputs:
            if edit.cause is None:
                continue
            triples = list(zip(actual, outputs, expected, strict=False))
            shapes = [list(map(get_squeezed_shape, each)) for each in triples]
            corrects_shape = any(
                old != new == correct and not is_degenerate(value, case)
                for (old, new, correct), value in zip(shapes, outputs, strict=False)
            )
            is_changed = not all(is_same_value(old, new, case) for old, new, _ in triples)
            if (edit.cause.is_conclusive and is_changed) or (
                corrects_shape and edit.cost < _MAX_EVIDENT_EDIT_COST
            ):
                statement = self._flow.statements[edit.statement_index]
                yield Finding(statement, edit.kind, edit.cause.title)

    def _find_case_repairs(self, case: Case) -> Iterator[Finding]:
        """Yield the fault of an edit that alone corrects the first wrong output on `case`.

        No edit matches fractions by chance, so the other cases fail for a further reason.
        """
        index = self._evaluation.first_wrong_index
        expected = self._evaluation.get_expected(case)[index]
        if not isinstance(expected, np.ndarray) or expected.size < 2 or not (expected % 1).all():
            return
        edits = [
            edit
            for edit, outputs in self._runner.edited_outputs
            if edit.cost < _MAX_EVIDENT_EDIT_COST and is_same_value(outputs[index], expected, case)
        ]
        if len({each.statement_index for each in edits}) == 1 and edits[0].kind == "index":
            title = create_edit_title(self._runner.program, edits[0])
            yield Finding(self._flow.statements[edits[0].statement_index], "index", title)

    def _find_overwritten_results(self) -> Iterator[Finding]:
        """Yield each formula for a wrong output whose value a later statement replaces unread."""
        flow, function = self._flow, self._runner.program.functions[0]
        index = self._evaluation.order.indices[self._evaluation.first_wrong_index]
        roots = flow.find_output_statements(function, index)
        used = {*roots, *(source for sources in flow.sources.values() for source in sources)}
        statements = [each for each in self._own_statements if each.function is function]
        if any(each.kind == "return" for each in statements[:-1]):
            return
        for statement in statements:
            is_output = statement.writes and statement.writes == function.outputs[index : index + 1]
            if is_output and statement not in used and count_operators(statement):
                name = statement.writes[0]
                title = f"The value that is first computed for {name} is overwritten before any use"
                yield Finding(statement, "update", title)

    def _find_flow_defects(self, evaluation: Evaluation) -> Iterator[Finding]:
        """Yield the defects of the statements that only wrong outputs of `evaluation` need."""
        flow = self._flow
        statements = set(self._own_statements) - list_verified_statements(flow, evaluation)
        defects = find_flow_defects(flow, statements & flow.live_statements)
        return (each for each in defects if each.statement in self._own_statements)

    def find_evident_faults(self, case: Case, steps: Sequence[RepairStep] = ()) -> list[Finding]:
        """Return at most one fault, from the edits that have run on `case` or the data flow.

        After `steps`, it is one that they have not repaired.
        """
        if steps and not steps[-1].evaluation.all_correct:
            indices = {each.edit.statement_index for each in steps}
            defects = self._find_flow_defects(steps[-1].evaluation)
            return [each for each in defects if each.statement.index not in indices][:1]
        if steps or case not in self._evaluation.actual_outputs:
            return []
        findings = chain(
            self._find_flow_defects(self._evaluation),
            self._find_effective_edits(case),
            self._find_case_repairs(case),
            self._find_overwritten_results(),
        )
        return list(islice(findings, 1))

    def _count_variables(self, statement: ProgramStatement) -> int:
        """Return the number of variables that `statement` reads."""
        names = (each.writes for each in self._flow.sources[statement])
        return len(statement.reads & set(statement.function.parameters).union(*names))

    def _remove_verified_statements(
        self, statements: set[ProgramStatement], deviations: DeviationAnalysis, level: float
    ) -> set[ProgramStatement]:
        """Return `statements` up to the first deviating one, except those with correct values."""
        remaining = statements - deviations.list_matching_statements(statements, is_exact=True)
        # A value matches in any orientation, and a transposed one makes arithmetic broadcast.
        if level < UNEXPLAINED and any(_ARITHMETIC.search(each.text) for each in remaining):
            return statements
        deviating = deviations.find_deviating_statement(statements)
        if deviating is None:
            # The last value can be correct, and lack a further step.
            return (
                remaining | {max(statements, key=lambda each: each.index)} if statements else set()
            )
        # The value can be a step of another correct method, if a later call may complete that.
        later = [each for each in statements if each.index > deviating.index and each.writes]
        if self._count_variables(deviating) < 2 or any(_CALL.search(e.text) for e in later):
            return statements
        return {deviating, *(each for each in remaining if each.index < deviating.index)}

    def find_wrong_formula(
        self, steps: Sequence[RepairStep], meter: ProgressMeter
    ) -> list[Finding]:
        """Return the formula that is wrong after `steps`, if it is the only one that can be.

        Any other must lead to a correct output, or precede it and have a value of the reference.
        """
        evaluation = steps[-1].evaluation if steps else self._evaluation
        is_mapped = not (evaluation.order.joins_scalars or evaluation.order.unpacks_array)
        if evaluation.errors or evaluation.all_correct or not is_mapped:
            return []
        with np.errstate(all="ignore"):
            levels = meter.measure_evaluation(evaluation)
        found = (self._find_formula(steps, evaluation, *each) for each in enumerate(levels))
        return list(dict.fromkeys(finding for each in found for finding in each))

    def _find_formula(
        self, steps: Sequence[RepairStep], evaluation: Evaluation, index: int, level: float
    ) -> list[Finding]:
        values = (each[index] for each in evaluation.actual_outputs.values())
        # The diagnosis of a wrong type is more specific.
        if level >= TWO_MISTAKES or not all(isinstance(each, np.ndarray) for each in values):
            return []
        function = self._runner.program.functions[0]
        wrong_index = evaluation.order.indices[index]
        verified = list_verified_statements(self._flow, evaluation)
        statements = self._flow.compute_output_slice(function, wrong_index).keys() - verified
        statements.intersection_update(self._own_statements)
        # The traced values are those of the unedited code.
        if self._deviations and not steps:
            statements = self._remove_verified_statements(statements, self._deviations, level)
        candidates = [each for each in statements if not _is_routine(each)]
        if len(candidates) != 1:
            return []
        (statement,) = candidates
        # An edit that has made no output correct may not have repaired its statement.
        inputs = {each.index for each in self._flow.compute_slice([statement]).keys() - verified}
        is_edited = any(each.edit.statement_index in inputs for each in steps)
        # After a change of a target, the data flow is not that of the edited code.
        is_edited |= any(
            edit.kind == "name" and compare_tokens(self._runner.program, edit, ()).is_in_target
            for edit, *_ in steps
        )
        match = _FORMULA.fullmatch(statement.text)
        # The formula of one entry does not give the array its shape.
        is_misshapen = level < UNEXPLAINED and statement.is_indexed
        if statement.kind != "assignment" or is_edited or is_misshapen or match is None:
            return []
        subject = quote_code(match[1], "The formula")
        title = f"{subject} is wrong or incomplete in the assignment to {statement.writes[-1]}"
        return [Finding(statement, "term", title)]
