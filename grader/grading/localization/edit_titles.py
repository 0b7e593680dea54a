"""Says what an edit shows to be wrong, by quoting the student's code and never the change."""

import re
from collections.abc import Mapping, Sequence

from grader.grading.localization.edit_effects import TokenChange, compare_tokens
from grader.grading.localization.model import (
    EditCause,
    EditKind,
    Insertion,
    LineEdit,
    Move,
    Program,
    ProgramStatement,
)
from grader.grading.localization.statement_titles import (
    describe_move,
    describe_removal,
    quote_code,
)
from grader.grading.localization.suspect import is_allocation
from grader.grading.localization.token_titles import (
    DESCRIBERS,
    find_argument_end,
    find_indexed_name,
)

#: For each kind of edit: the title of its diagnosis, and what the edit does.
_EDIT_TEXTS: Mapping[EditKind, tuple[str, str]] = {
    "operator": (
        "An operator or a parenthesis is wrong",
        "Changing an operator, a sign or parentheses in this line",
    ),
    "update": ("A previous value is discarded", "Changing the assignment operator in this line"),
    "index": ("An index is wrong", "Adding or changing an index in this line"),
    "constant": ("A constant is wrong", "Changing a constant in this line"),
    "transpose": ("A transpose is missing or extra", "Changing a transpose in this line"),
    "position": ("A statement is in the wrong position", "Moving this line"),
    "name": ("A variable is wrong or missing", "Changing which variables this line uses"),
    "call": ("A function call is wrong or missing", "Adding or changing a call in this line"),
    "condition": ("A condition is wrong", "Changing the condition in this line"),
    "removal": ("A statement undoes correct work", "A change to this line"),
    "order": ("Operands are in the wrong order", "Reordering operands in this line"),
    "arguments": ("A call's arguments are in the wrong order", "Reordering arguments in this line"),
    # A further division can cancel an extra factor, so this title does not say "missing".
    "term": ("A term or a factor is wrong", "Adding a term or a factor to this line"),
    "extra_term": (
        "There is an extra term or factor",
        "Removing a term or a factor from this line",
    ),
    "axis": ("An axis is wrong or missing", "Changing the axis of a call in this line"),
    "insertion": ("A statement is missing", "Adding a statement near this line"),
}
_KEYED_TARGET = re.compile(r"\w+(?:\.\w+|\['[^']{1,40}'\])(?= [-+*/]?= )")
_LITERAL_ASSIGNMENT = re.compile(r"\w+ ?= ?([\d.]+)")


def get_kind_title(kind: EditKind) -> str:
    """Return the title that holds for any edit of `kind`."""
    return _EDIT_TEXTS[kind][0]


def describe_edit(kind: EditKind | None = None) -> str:
    """Return the sentence for a confirmed edit, which names its `kind` unless that is None."""
    return f"{_EDIT_TEXTS[kind or 'removal'][1]} is enough to pass every public case."


def describe_needless_condition(code: str) -> EditCause:
    """Return the cause of a failure that ends if the condition `code` always holds."""
    return EditCause(f"The condition `{code}` skips work that is always needed")


def join_titles(first: str, second: str) -> str:
    """Return one title for two faults, of which it is not known which the solution has."""
    if first == second:
        return first
    fault, separator, first_target = first.partition(" in the assignment to ")
    if separator and second.startswith(fault + separator):
        return f"{fault}{separator}{first_target} or {second.removeprefix(fault + separator)}"
    first_word = r"^(?:A(?! is | lacks )|An|The|There|Operands|Parentheses|When|Only)\b"
    first, second = (re.sub(first_word, lambda m: m[0].lower(), each) for each in (first, second))
    return f"Either {first}, or {second}"


def _describe_unread_variable(
    program: Program, statement: ProgramStatement, edit: LineEdit, change: TokenChange
) -> str | None:
    """Return a title if `edit` adds a variable that is never read, as a term or for zeros."""
    statements = [each for each in program.statements if each.function is statement.function]
    names = {name for each in statements for name in each.writes}
    names.difference_update(statement.function.outputs, *(each.reads for each in statements))
    name = next((each for each in change.added if each in names), None)
    if name is None or not statement.writes:
        return None
    subject = f"{name} is computed, but the assignment to {statement.writes[0]}"
    writers = [each for each in statements if not set(each.writes).isdisjoint(change.removed)]
    is_allocated = all(is_allocation(each) and not each.is_indexed for each in writers)
    if edit.kind == "name" and writers and is_allocated:
        return f"{subject} reads {writers[0].writes[0]}, which is only allocated"
    return f"{subject} does not use it" if edit.kind == "term" else None


def _describe_origin(program: Program, reader: ProgramStatement, name: str) -> str:
    """Return a clause with the only formula of the variable `name` of `reader`, or else ""."""
    writers = [e for e in program.statements if e.function is reader.function and name in e.writes]
    if len(writers) != 1 or writers[0].kind != "assignment" or len(writers[0].writes) > 1:
        return ""
    if name in reader.function.parameters or writers[0].index > reader.index:
        return ""
    formula = quote_code(writers[0].text.partition("=")[2].strip(), "")
    return f", which is {formula}," if formula and not writers[0].is_indexed else ""


def create_edit_title(program: Program, edit: LineEdit, base_edits: Sequence[LineEdit] = ()) -> str:
    """Return the title of the fault that `edit` repairs, after `base_edits`."""
    statement, replacement = program.statements[edit.statement_index], edit.replacement
    if edit.cause:
        return edit.cause.title
    if isinstance(replacement, Insertion):
        return replacement.title
    if isinstance(replacement, Move):
        return describe_move(program, statement, replacement)
    if statement.kind == "loop" and statement.writes:
        return f"The loop over {statement.writes[0]} has the wrong range"
    title = get_kind_title(edit.kind)
    if edit.kind == "removal":
        return describe_removal(program, edit)
    if edit.kind == "update" and statement.writes:
        return f"{statement.writes[0]} is overwritten, and not updated"
    if edit.kind == "term" and statement.writes and is_allocation(statement):
        return f"The initial value of {statement.writes[0]} is wrong"
    change = compare_tokens(program, edit, base_edits)
    if edit.kind == "arguments":
        # The first token that differs can be inside an argument.
        name = find_indexed_name(change._replace(start=find_argument_end(change)))
        return f"The arguments of `{name}` are in the wrong order" if name else title
    if edit.kind == "order" and frozenset({change.tokens[change.start]}) in statement.item_reads:
        return "The outputs are returned in the wrong order"
    detail = DESCRIBERS[edit.kind](change) if edit.kind in DESCRIBERS else None
    if indexed := re.fullmatch(r"The index of (\w+) is wrong", detail or ""):
        variables = {name for each in program.statements for name in each.writes}
        is_variable = indexed[1] in variables.union(statement.function.parameters)
        if statement.function.source.language == "octave" and not is_variable:
            detail = f"An argument of `{indexed[1]}` is wrong"
    if edit.deleted_code:
        detail = f"There is an extra `{edit.deleted_code}`"
    if unread_title := _describe_unread_variable(program, statement, edit, change):
        return unread_title
    if edit.kind == "condition" and (constant := program.format_edit(edit).strip("() ")).isdigit():
        # The edit disables a branch, whose body may be the fault.
        condition = re.sub(r"^\w+ ?|:$", "", statement.text)
        return (
            f"The result is wrong where `{condition}` is {'true' if constant == '0' else 'false'}"
        )
    if edit.kind == "condition":
        subject = "the loop's condition" if statement.kind == "loop" else "a condition"
        return (
            f"{detail} in {subject}" if detail else f"The condition of `{statement.text}` is wrong"
        )
    if statement.kind == "other" and "=" in change.added:
        is_comparison = "==" in change.removed
        call = re.match(r"([\w.]+)\(.*\)$", statement.text)
        subject = f"The result of `{call[1]}`" if call else "A result"
        return "`==` compares, and does not assign" if is_comparison else f"{subject} is not stored"
    # Any change of a literal only gives it another value.
    if (literal := _LITERAL_ASSIGNMENT.fullmatch(statement.text)) and edit.kind == "operator":
        detail = f"The constant {literal[1]} is wrong"
    # Without its allocation, an array only grows to the correct size.
    is_extra_call = edit.kind == "call" and (detail or "").startswith("There is an extra `")
    if statement.writes and is_allocation(statement) and is_extra_call:
        return f"The initial value of {statement.writes[0]} is wrong"
    title = detail or title
    if not statement.writes:
        return f"{title} in the `return` statement" if statement.kind == "return" else title
    if edit.kind == "name" and len(statement.writes) > 1 and not change.removed:
        return f"{' and '.join(statement.writes)} are used in each other's roles"
    if edit.kind == "name" and change.start == 0:
        return f"A result is assigned to the wrong variable, {statement.writes[0]}"
    # A table or an object has many values, which only their keys tell apart.
    keyed = _KEYED_TARGET.match(statement.text)
    target = keyed[0] if keyed else " and ".join(statement.writes)
    if keyed and change.is_in_target and edit.kind in ("name", "index") and "." in target:
        return f"A result is assigned to the wrong attribute, {target}"
    if title.endswith(" is the wrong variable") and not change.is_in_target:
        name = change.removed[0]
        name += (
            " itself" if name in statement.writes else _describe_origin(program, statement, name)
        )
        return f"The assignment to {target} reads {name} in place of another value"
    if edit.kind == "index" and change.is_in_target:
        if statement.is_indexed and change.new_token == "=":
            return f"Only part of {statement.writes[0]} is assigned, from a value of another size"
        if statement.is_indexed:
            return f"A value is stored at the wrong index of {statement.writes[0]}"
        return f"The assignment to {statement.writes[0]} replaces the variable, and not its entries"
    return f"{title} in the assignment to {target}"
