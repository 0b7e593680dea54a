"""Replaces an edit that only neutralizes code with the deletion of that code.

In `A + eye(n)`, `zeros` in place of `eye` repairs the result too, but the fault is the whole term.
"""

from collections.abc import Sequence

from grader.exercise.case import Case
from grader.grading.localization.data_flow import DataFlow
from grader.grading.localization.edit_effects import compare_tokens, is_deletion
from grader.grading.localization.model import EditKind, LineEdit
from grader.grading.localization.repair_steps import RepairStep, are_same_outputs, are_same_results
from grader.grading.localization.search import InstrumentedRunner, compute_statement_budget
from grader.grading.localization.suspect import Suspect, is_allocation, is_size_query
from grader.values import Outputs

_NEUTRALIZING_KINDS = ("name", "call", "axis", "constant", "term", "operator", "condition")
_MAX_CANDIDATE_COUNT = 3


class EditSimplifier:
    """Tries deletions in `suspects` on `case`. Its methods can raise `WorkerLostError`."""

    def __init__(
        self,
        runner: InstrumentedRunner,
        flow: DataFlow,
        suspects: Sequence[Suspect],
        case: Case,
        step_count: int,
    ) -> None:
        self._runner, self._flow, self._case = runner, flow, case
        self._statements = [each.statement for each in suspects]
        self._statement_budget = compute_statement_budget(step_count)

    def _is_candidate(self, deletion: LineEdit, kind: EditKind, edit: LineEdit) -> bool:
        if self._runner.is_rejected(deletion):
            return False
        # Along another dimension, a call can return its argument.
        is_call = edit.kind in ("call", "axis") and deletion.kind == "call"
        return deletion.kind == kind or (is_call and is_deletion(self._runner.program, deletion))

    def _list_deletions(self, edit: LineEdit, other_edits: Sequence[LineEdit]) -> list[LineEdit]:
        """Return the deletions that `edit` may imitate, in statements without `other_edits`."""
        program, statement = self._runner.program, self._flow.statements[edit.statement_index]
        if edit.kind not in _NEUTRALIZING_KINDS or statement.kind == "loop":
            return []
        # Without its allocation, an array grows to the correct size.
        if statement.writes and is_allocation(statement):
            return []
        change = compare_tokens(program, edit, ())
        # Of the operator edits, only a moved parenthesis can hide a factor.
        if bool(change.added) == (edit.kind == "operator") or (
            edit.cause and edit.cause.overrules_mistake
        ):
            return []
        kind: EditKind = "removal" if change.is_in_target and statement.writes else "extra_term"
        statements = [statement]
        if is_size_query(statement):
            # A size of 1 neutralizes a factor in another statement.
            statements = [s for s in self._statements if statement in self._flow.sources[s]]
        edited_indices = {each.statement_index for each in other_edits}
        deletions = [
            deletion
            for each in statements
            if each.index not in edited_indices
            for deletion in program.list_edits(each)
            if self._is_candidate(deletion, kind, edit)
        ]
        if is_size_query(statement):
            names = set(statement.writes)
            deletions = [
                each for each in deletions if names & {*compare_tokens(program, each, ()).removed}
            ]
        return sorted(deletions, key=lambda each: (each.cause is None, len(each.deleted_code)))

    def simplify_edit(
        self, edit: LineEdit, base_edits: Sequence[LineEdit], later_edits: Sequence[LineEdit] = ()
    ) -> LineEdit:
        """Return a deletion with the same results as `edit` after `base_edits`, or else `edit`."""
        deletions, case = self._list_deletions(edit, [*base_edits, *later_edits]), self._case
        if not deletions:
            return edit

        def select_equal(results: Sequence[tuple[LineEdit, Outputs]]) -> list[LineEdit]:
            if not results or results[0][0] is not edit:
                return []
            equal = [e for e, outputs in results if are_same_outputs(outputs, results[0][1], case)]
            return equal[: 1 + _MAX_CANDIDATE_COUNT] if equal[1:] else []

        results = list(
            self._runner.evaluate_best_edits(
                [edit, *deletions], base_edits, case, self._statement_budget, select_equal
            )
        )
        for deletion, evaluation in results[1:]:
            if are_same_results(evaluation, results[0][1]):
                return deletion._replace(
                    cost=edit.cost, kind=edit.kind if edit.kind == "condition" else deletion.kind
                )
        return edit

    def simplify_steps(self, steps: Sequence[RepairStep]) -> list[RepairStep]:
        """Return `steps` with each of their edits simplified."""
        edits = [each.edit for each in steps]
        for position, edit in enumerate(edits):
            edits[position] = self.simplify_edit(edit, edits[:position], edits[position + 1 :])
        return [step._replace(edit=edit) for step, edit in zip(steps, edits, strict=True)]
