"""Says what is wrong with a whole statement, which its repair moves or removes."""

import re

from grader.grading.localization.data_flow import DataFlow
from grader.grading.localization.edit_effects import removes_dead_code
from grader.grading.localization.model import (
    LineEdit,
    Move,
    Program,
    ProgramStatement,
)
from grader.grading.localization.suspect import is_allocation

_RESHAPING = re.compile(r"[^+*/@]*\b(?:reshape|flatten|ravel|squeeze)\([^+*/@]*")
_JUMP = re.compile(r"(?:break|continue|return|raise|assert)\b")
_CONDITION = re.compile(r"^(?:el|else)?if\b ?(.*?):?$")
#: Longer code is not quoted in a title.
_MAX_QUOTE_LENGTH = 60


def _describe_order(program: Program, statement: ProgramStatement, move: Move, subject: str) -> str:
    """Return the title of a move within a block, with the dependence that it reverses."""
    if move.is_after:
        for each in program.statements[statement.index + 1 : move.anchor_index + 1]:
            if names := sorted(each.reads.intersection(statement.writes) - set(each.writes)):
                return f"{subject} comes too early, while the old {names[0]} is still needed"
        return f"{subject} comes too early"
    crossed = program.statements[move.anchor_index : statement.index]
    if any(e.kind == "return" and e.parent_index == statement.parent_index for e in crossed):
        return f"{subject} comes after a `return`, so it never runs"
    for each in crossed:
        if names := sorted(statement.reads.intersection(each.writes)):
            return f"{subject} comes too late, after {names[0]} has been overwritten"
    return f"{subject} comes too late"


def describe_move(program: Program, statement: ProgramStatement, move: Move) -> str:
    """Return the title of the fault that `move` of `statement` repairs."""
    anchor = program.statements[move.anchor_index]
    subject = f"The assignment to {statement.writes[0]}" if statement.writes else "A statement"
    subject = "The `return`" if statement.kind == "return" else subject
    if anchor.parent_index == statement.parent_index:
        return _describe_order(program, statement, move, subject)
    if anchor.index not in (statement.parent_index, statement.loop_index):
        if statement.writes and is_allocation(statement) and not statement.is_indexed:
            return f"The initialization of {statement.writes[0]} is outside the loop that needs it"
        return f"{subject} is outside the loop that needs it"
    return f"{subject} is inside a {anchor.kind} in which it does not belong"


def _find_guard(program: Program, edit: LineEdit) -> ProgramStatement | None:
    """Return the `if` around the jump, or around the change of an argument, that `edit` removes."""
    statement = program.statements[edit.statement_index]
    if edit.kind != "removal" or statement.parent_index is None:
        return None
    parent = program.statements[statement.parent_index]
    is_default = not statement.reads and set(statement.writes) <= set(statement.function.parameters)
    is_guarded = is_default or _JUMP.match(statement.text)
    lines = statement.function.source.code.split("\n")[parent.line - 1 : statement.line]
    is_in_else = any(re.search(r"\belse\b", each) for each in lines)
    return parent if is_guarded and _CONDITION.match(parent.text) and not is_in_else else None


def find_faulty_line(program: Program, edit: LineEdit) -> int:
    """Return the line of the fault that `edit` repairs. For a guarded jump, it is the guard's."""
    guard = _find_guard(program, edit)
    return guard.line if guard else program.statements[edit.statement_index].line + edit.line_offset


def quote_code(code: str, default: str) -> str:
    """Return `code` in backticks, or `default` if it is too long for a title."""
    return f"`{code}`" if len(code) <= _MAX_QUOTE_LENGTH else default


def describe_removal(program: Program, edit: LineEdit) -> str:
    """Return the title of the fault that the removal `edit` repairs."""
    statement = program.statements[edit.statement_index]
    jump = _JUMP.match(statement.text)
    if guard := _find_guard(program, edit):
        # Either the condition or its statement can be at fault.
        clause = f"When {quote_code(_CONDITION.sub(r'\1', guard.text), 'a condition')} holds,"
        if jump is None:
            return f"{clause} the argument {statement.writes[0]} is discarded"
        if jump[0] == "raise":
            return f"{clause} a `raise` rejects valid arguments"
        return f"{clause} a `{jump[0]}` skips work that is still needed"
    if jump and jump[0] in ("raise", "assert"):
        return f"The check that ends in `{jump[0]}` rejects valid arguments"
    if jump:
        return f"A `{jump[0]}` skips work that is still needed"
    subject = quote_code(statement.text, "A statement")
    if removes_dead_code(DataFlow(program.statements), edit):
        return f"{subject} fails, and no result needs it"
    if not statement.writes:
        return f"{subject} undoes correct work"
    if _RESHAPING.fullmatch(statement.text):
        return f"The new shape of {statement.writes[0]} does not fit its later use"
    return f"{subject} is extra: it changes {statement.writes[0]}, which was correct"
