"""Finds where a statement may be missing, in any language."""

import re
from collections.abc import Iterator, Sequence

from grader.grading.localization.data_flow import DataFlow
from grader.grading.localization.flow_findings import (
    describe_stale_variable,
    find_finished_loop_sources,
)
from grader.grading.localization.model import Insertion, LineEdit, Move, ProgramStatement
from grader.grading.localization.suspect import Suspect, is_allocation, is_size_query

_COPY = re.compile(r"\w+ ?= ?(?:\w+|\w+\.copy\(\)|\w+\.(?:copy|array)\(\w+\))")
_INSERTION_COST = 1.2


def _format_entry(statement: ProgramStatement, name: str, index: int) -> str:
    """Return the code for the entry of `name` at the zero-based `index`."""
    is_octave = statement.function.source.language == "octave"
    return f"{name}({index + 1})" if is_octave else f"{name}[{index}]"


def _list_loop_body(
    statements: Sequence[ProgramStatement], loop: ProgramStatement
) -> list[ProgramStatement]:
    """Return the statements inside `loop`, at every depth."""
    body, indices = [], {loop.index}
    for statement in statements[loop.index + 1 :]:
        if statement.parent_index not in indices:
            break
        body.append(statement)
        indices.add(statement.index)
    return body


def _find_missing_exclusion(
    own_statements: Sequence[ProgramStatement], statement: ProgramStatement
) -> Iterator[Insertion]:
    """Yield a store into the copy of an argument that `statement` makes, if it has none."""
    if _COPY.fullmatch(statement.text) and statement.reads & set(statement.function.parameters):
        name = statement.writes[0]
        if sum(name in each.writes for each in own_statements) == 1:
            code = f"{_format_entry(statement, name, 0)} = 0"
            yield Insertion(Move(statement.index, True), code, f"The copy {name} is never modified")


def _find_missing_divisions(
    own_statements: Sequence[ProgramStatement],
    loop: ProgramStatement,
    body: Sequence[ProgramStatement],
) -> Iterator[Insertion]:
    """Yield a division by a size after `loop`, for each sum in `body` that is returned as it is."""
    function = loop.function
    sums = {name for each in body for name in each.writes if name in each.reads}
    for later in own_statements:
        if later.index > body[-1].index and later.kind != "return":
            sums -= later.reads
    size_queries = [e for e in own_statements if e.index < loop.index and is_size_query(e)]
    for name in sorted(sums.intersection(function.outputs).difference(function.parameters)):
        for divisor in (size for each in size_queries for size in each.writes):
            code = f"{name} = {name} / {divisor}"
            yield Insertion(Move(loop.index, True), code, f"The sum {name} is never averaged")


def _find_missing_copies(flow: DataFlow, statement: ProgramStatement) -> Iterator[Insertion]:
    """Yield each copy into an output of the variable that `statement` assigns last.

    If a later statement reads that variable, some output must have no assignment at all.
    """
    function = statement.function
    if statement.kind != "assignment" or len(statement.writes) != 1 or is_size_query(statement):
        return
    name = statement.writes[0]
    later = [each for each in flow.statements[statement.index + 1 :] if each.function is function]
    written_names = {
        n for each in flow.statements if each.function is function for n in each.writes
    }
    has_unassigned_output = bool(set(function.outputs) - written_names - {""})
    is_read = any(name in each.reads for each in later) and not has_unassigned_output
    if name in function.outputs or is_read or any(name in each.writes for each in later):
        return
    # Where each entry has its own statement, the copy must follow all of them.
    siblings = [each for each in later if each.parent_index == statement.parent_index]
    siblings = [each for each in siblings if each.kind == "assignment"]
    anchors = [statement, *siblings[:2], *flow.list_ancestors(statement)]
    value = f"{name}.copy()" if function.source.language == "python" else name
    for output in filter(None, function.outputs):
        title = f"{name} is never copied to {output}"
        if statement.loop_index is None:
            title = f"{name} is computed, but the result is {output}"
        for target in (output, *(_format_entry(statement, output, index) for index in (0, 1))):
            for anchor in anchors:
                code = f"{target} = {value if target == output else name}"
                yield Insertion(Move(anchor.index, True), code, title)


def _find_missing_recomputations(
    flow: DataFlow, statement: ProgramStatement
) -> Iterator[Insertion]:
    """Yield the recomputation of the variables that `statement` reads from a finished loop."""
    own_loops = flow.list_loops(statement)
    for source, loop in find_finished_loop_sources(flow, statement):
        if len(loop.writes) != 1 or source.reads & set(source.writes):
            continue
        inputs = flow.compute_slice([source])
        body = [s for s in inputs if s.parent_index == loop.index and s.kind == "assignment"]
        code = "; ".join(each.text for each in sorted(body, key=lambda each: each.index))
        title = describe_stale_variable(source.writes[0])
        for own_loop in own_loops:
            first = flow.statements[own_loop.index + 1]
            for counter in own_loop.writes[:1] if code else ():
                renamed = re.sub(rf"\b{re.escape(loop.writes[0])}\b", counter, code)
                yield Insertion(Move(first.index, False), renamed, title)


def _find_missing_entry_stores(
    own_statements: Sequence[ProgramStatement], statement: ProgramStatement
) -> Iterator[Insertion]:
    """Yield a store of the value of `statement`, in a loop, into each output that has none."""
    loops = [each for each in own_statements if each.index == statement.loop_index]
    if statement.kind != "assignment" or statement.is_indexed or not (loops and loops[0].writes):
        return
    name, counter, function = statement.writes[0], loops[0].writes[0], statement.function
    index = f"({counter})" if function.source.language == "octave" else f"[{counter}]"
    for output in function.outputs:
        writers = [each for each in own_statements if output in each.writes]
        if writers and all(map(is_allocation, writers)) and output != name:
            title = f"{name} is never stored in {output}"
            yield Insertion(Move(statement.index, True), f"{output}{index} = {name}", title)


def _find_missing_repacking(
    own_statements: Sequence[ProgramStatement], statement: ProgramStatement
) -> Iterator[Insertion]:
    """Yield the copy back of the entries of a returned argument that a loop updates as scalars."""
    function, loop_index = statement.function, statement.loop_index
    for output in set(function.outputs).intersection(function.parameters) - {""}:
        matches = (
            re.fullmatch(rf"(\w+) ?= ?({output}[(\[]\d[)\]])", e.text) for e in own_statements
        )
        entries = {match[1]: match[2] for match in matches if match}
        body = [each for each in own_statements if each.loop_index == loop_index]
        updates = [each for each in body if entries.keys() & each.writes]
        is_stored = any(output in each.writes for each in own_statements)
        if loop_index is not None and updates[-1:] == [statement] and not is_stored:
            code = "; ".join(f"{entry} = {name}" for name, entry in entries.items())
            title = f"The loop never copies {' and '.join(entries)} back to {output}"
            yield Insertion(Move(statement.index, True), code, title)


def _find_missing_allocation(flow: DataFlow, statement: ProgramStatement) -> Iterator[Insertion]:
    """Yield an allocation of the Octave array that grows by the stores of `statement`."""
    function = statement.function
    loops = flow.list_loops(statement)
    if function.source.language != "octave" or not (statement.is_indexed and loops):
        return
    name = statement.writes[0]
    definitions = flow.find_definitions(function, name, statement)
    if name not in function.parameters and all(each.is_indexed for each in definitions):
        title = f"{name} is never allocated, so it grows as a row"
        for parameter in filter(str.isidentifier, function.parameters):
            yield Insertion(Move(loops[-1].index, False), f"{name} = 0 * {parameter}", title)


def _find_last_statement(own_statements: Sequence[ProgramStatement]) -> ProgramStatement:
    """Return the last of a function's `own_statements` that is in no loop or branch."""
    return [each for each in own_statements if each.parent_index is None][-1]


def _find_missing_field_copies(
    own_statements: Sequence[ProgramStatement], statement: ProgramStatement
) -> Iterator[Insertion]:
    """Yield a final copy into a returned argument, of the field in which `statement` stores it."""
    match = re.fullmatch(r"(\w+\.\w+) ?= ?(\w+)(?:\(:\))?", statement.text)
    if not match or any(match[2] in each.writes for each in own_statements):
        return
    last = _find_last_statement(own_statements)
    if match[2] in statement.function.outputs:
        position = Move(last.index, is_after=last.kind != "return")
        title = f"{match[1]} is never copied back to {match[2]}"
        yield Insertion(position, f"{match[2]} = {match[1]}", title)


def _find_missing_reshape(
    own_statements: Sequence[ProgramStatement], statement: ProgramStatement
) -> Iterator[Insertion]:
    """Yield the only argument's shape for the Octave output that `statement` extends."""
    function = statement.function
    match = re.match(r"(\w+)(?:\(end ?\+ ?1\) ?=| ?= ?\[\1\b)", statement.text)
    if match and match[1] in function.outputs and len(function.parameters) == 1:
        last = _find_last_statement(own_statements)
        name, parameter = match[1], function.parameters[0]
        title = f"{name} grows as a vector, and never gets the shape of {parameter}"
        code = f"{name} = reshape({name}, size({parameter}))"
        yield Insertion(Move(last.index, True), code, title)


def list_insertions(flow: DataFlow, statement: ProgramStatement) -> list[LineEdit]:
    """Return the edits that add a statement which is commonly omitted near `statement`."""
    own_statements = [each for each in flow.statements if each.function is statement.function]
    insertions = [
        *_find_missing_exclusion(own_statements, statement),
        *_find_missing_copies(flow, statement),
        *_find_missing_recomputations(flow, statement),
        *_find_missing_entry_stores(own_statements, statement),
        *_find_missing_repacking(own_statements, statement),
        *_find_missing_allocation(flow, statement),
        *_find_missing_field_copies(own_statements, statement),
        *_find_missing_reshape(own_statements, statement),
    ]
    if statement.loop_index is not None:
        loop = flow.statements[statement.loop_index]
        body = _list_loop_body(flow.statements, loop)
        if statement is body[-1]:
            insertions += _find_missing_divisions(own_statements, loop, body)
    return [LineEdit(statement.index, "insertion", _INSERTION_COST, each) for each in insertions]


def find_insertion_points(flow: DataFlow, output_name: str) -> Iterator[Suspect]:
    """Yield each statement near which an assignment to `output_name` may be missing."""
    for statement in flow.statements:
        for edit in list_insertions(flow, statement):
            assert isinstance(edit.replacement, Insertion)
            if output_name and re.match(rf"{re.escape(output_name)}\b", edit.replacement.code):
                yield Suspect(statement, 0.3)
                break


def find_missing_stores(flow: DataFlow, roots: Sequence[ProgramStatement]) -> Iterator[Suspect]:
    """Yield the end of the loop that should fill an output, if `roots` only allocate that."""
    if len(roots) != 1 or not is_allocation(roots[0]) or not roots[0].writes:
        return
    allocation = roots[0]
    name = allocation.writes[0]
    for loop in flow.statements[allocation.index + 1 :]:
        if loop.kind == "loop" and loop.function is allocation.function:
            message = f"The loop that ends here stores nothing in `{name}`."
            for statement in _list_loop_body(flow.statements, loop)[-1:]:
                yield Suspect(statement, 1.25, message)
            return


def find_missing_initialization(flow: DataFlow, update: ProgramStatement) -> Iterator[Suspect]:
    """Yield the statement before the loop, if `update` in it is a variable's first assignment."""
    if update.loop_index is None or len(update.writes) != 1:
        return
    name, function = update.writes[0], update.function
    writers = [
        each for each in flow.statements if each.function is function and name in each.writes
    ]
    is_call = re.search(rf"=.*\b{name}\(", update.text) and not update.is_indexed
    if is_call or name in function.parameters or any(name not in e.reads for e in writers):
        return
    for previous in flow.statements[: update.loop_index][-1:]:
        if previous.function is function:
            message = f"`{name}` has no initial value when the loop after this line starts."
            yield Suspect(previous, 1.25, message)
