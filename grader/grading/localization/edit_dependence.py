"""Which outputs and errors depend on an edited statement, and so are evidence for its edit."""

import re
from collections.abc import Collection

from grader.grading.localization.data_flow import DataFlow
from grader.grading.localization.model import LineEdit, Program, ProgramStatement
from grader.grading.localization.suspect import is_allocation, is_print
from grader.judge.evaluation import Evaluation

_RANGE_ERROR = re.compile("index|bound|iterable", re.IGNORECASE)


def _list_slices(flow: DataFlow, evaluation: Evaluation) -> list[Collection[ProgramStatement]]:
    """Return the statements that each output depends on, or [] if that is not known."""
    function, order = flow.statements[0].function, evaluation.order
    if order.joins_scalars or order.unpacks_array:
        return []
    return [flow.compute_output_slice(function, each) for each in order.indices]


def list_verified_statements(flow: DataFlow, evaluation: Evaluation) -> set[ProgramStatement]:
    """Return the statements that a correct output of `evaluation` depends on."""
    pairs = zip(_list_slices(flow, evaluation), evaluation.correct_outputs, strict=False)
    return set().union(*(statements for statements, is_correct in pairs if is_correct))


def list_wrong_slices(flow: DataFlow, evaluation: Evaluation) -> list[Collection[ProgramStatement]]:
    """Return the statements that each wrong output of `evaluation` depends on."""
    pairs = zip(_list_slices(flow, evaluation), evaluation.correct_outputs, strict=False)
    return [statements for statements, is_correct in pairs if not is_correct]


def feeds_correct_output(flow: DataFlow, edit: LineEdit, edited: Evaluation) -> bool:
    """Return whether a correct output of `edited` depends on the assignment of `edit`."""
    statement = flow.statements[edit.statement_index]
    is_assignment = statement.kind == "assignment" and edit.kind != "position"
    return is_assignment and statement in list_verified_statements(flow, edited)


def list_unrelated_outputs(flow: DataFlow, edit: LineEdit, edited: Evaluation) -> Collection[int]:
    """Return the indices of the outputs that do not depend on the assignment of `edit`."""
    statement, slices = flow.statements[edit.statement_index], _list_slices(flow, edited)
    indices = [index for index, each in enumerate(slices) if statement not in each]
    # A statement that no output needs is at fault only by raising.
    return indices if statement.kind == "assignment" and len(indices) < len(slices) else ()


def avoids_error(program: Program, edit: LineEdit, error_lines: Collection[int | None]) -> bool:
    """Return whether `edit` can only keep the statement on one of `error_lines` from failing."""
    statement = program.statements[edit.statement_index]
    if statement.kind != "branch":
        return edit.kind == "removal" and is_allocation(statement) and not statement.is_indexed
    body = (each for each in program.statements if each.parent_index == statement.index)
    skips_print = any(each.line in error_lines and is_print(each) for each in body)
    return bool(edit.deleted_code) or skips_print


def may_avoid_error(flow: DataFlow, edit: LineEdit, evaluation: Evaluation) -> bool:
    """Return whether `edit` changes a loop, although the error is no bad index inside that."""
    loop = flow.statements[edit.statement_index]
    if loop.kind != "loop":
        return False
    body = (each for each in flow.statements if loop in flow.list_ancestors(each))
    lines = range(loop.line, max((each.last_line for each in body), default=loop.line) + 1)
    errors = evaluation.errors.values()
    return not all(each.line in lines and _RANGE_ERROR.search(each.message) for each in errors)
