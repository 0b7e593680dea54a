"""Rewrites Python statements to send trace events, or to dispatch on the active edit."""

import ast
from collections import defaultdict
from collections.abc import Callable, Sequence
from copy import replace
from itertools import chain
from textwrap import indent
from typing import Any, NamedTuple

from grader.execution.python.harness.tracer import TRACER_NAME
from grader.grading.localization.model import Insertion, LineEdit, Move, ProgramStatement
from grader.grading.localization.python_syntax import HEADER_FIELDS
from grader.submission.source import SourceFile

_EDIT_INDEX = ast.Attribute(ast.Name(TRACER_NAME), "edit_index")

#: Returns the statements that replace a node whose blocks have been rewritten already.
type Rewriter = Callable[[ProgramStatement, Any], list[ast.stmt]]


class EditPair(NamedTuple):
    """The `replacement` of an edit that makes the edits of two statements at once."""

    first: LineEdit
    second: LineEdit


def call_tracer(method_name: str, number: int, *arguments: ast.expr) -> ast.Call:
    """Return the code that calls a method of the harness's `Tracer`."""
    method = ast.Attribute(ast.Name(TRACER_NAME), method_name)
    return ast.Call(method, [ast.Constant(number), *arguments])


def _split_pairs(edits: Sequence[LineEdit]) -> tuple[Sequence[LineEdit], dict[int, ast.expr]]:
    """Return the single edits in `edits`, which are either all pairs or all single edits.

    For pairs, it also returns the code for the index of each statement's active single edit.
    """
    pairs = [each.replacement for each in edits if isinstance(each.replacement, EditPair)]
    indices = {edit: index for index, edit in enumerate(dict.fromkeys(chain(*pairs)))}
    tables: dict[int, list[int]] = defaultdict(lambda: [-1] * len(pairs))
    for pair_index, pair in enumerate(pairs):
        for edit in pair:
            tables[edit.statement_index][pair_index] = indices[edit]
    selectors: dict[int, ast.expr] = {
        index: ast.Subscript(ast.Name(repr(tuple(table))), _EDIT_INDEX)
        for index, table in tables.items()
    }
    return list(indices) or edits, selectors


def insert_trace_call(statement: ProgramStatement, node: Any) -> list[ast.stmt]:
    """Return the statements that run `node`, and send its trace event."""
    if isinstance(node, ast.Return):
        value = node.value or ast.Constant(None)
        return [ast.Return(call_tracer("record_return", statement.index, value))]
    event = ast.Expr(call_tracer("record_event", statement.index, *map(ast.Name, statement.writes)))
    if type(node) in HEADER_FIELDS:
        return [replace(node, body=[event, *node.body])]
    return [node, event]


def replace_lines(source: SourceFile, node: ast.FunctionDef) -> SourceFile:
    """Return `source` with the code of `node` instead of the lines that it was parsed from."""
    lines, last_line = source.text.split("\n"), node.end_lineno or node.lineno
    new_lines = indent(ast.unparse(node), lines[node.lineno - 1][: node.col_offset]).split("\n")
    shift = len(new_lines) - (last_line - node.lineno + 1)
    lines[node.lineno - 1 : last_line] = new_lines
    cells = tuple((line + shift if line > last_line else line, cell) for line, cell in source.cells)
    return replace(source, text="\n".join(lines), cells=cells)


def create_edit_rewriter(
    nodes: Sequence[ast.stmt], edits: Sequence[LineEdit], base_edits: Sequence[LineEdit]
) -> Rewriter:
    """Return the rewriter that inserts `edits`. `nodes` has the unedited node of each statement."""
    #: The index of a base edit is None.
    replacements: dict[int, dict[int | None, Any]] = defaultdict(dict)
    arrivals: dict[Move, list[ast.stmt]] = defaultdict(list)
    edits, selectors = _split_pairs(edits)

    def create_test(edit_index: int) -> ast.expr:
        selector = selectors.get(edits[edit_index].statement_index, _EDIT_INDEX)
        return ast.Compare(selector, [ast.Eq()], [ast.Constant(edit_index)])

    def add_arrival(position: Move, edit_index: int | None, block: list[ast.stmt]) -> None:
        arrivals[position] += (
            block if edit_index is None else [ast.If(create_test(edit_index), block)]
        )

    for edit_index, edit in [*((None, each) for each in base_edits), *enumerate(edits)]:
        index, replacement = edit.statement_index, edit.replacement
        if isinstance(replacement, Insertion):
            add_arrival(replacement.position, edit_index, ast.parse(replacement.code).body)
            continue
        if isinstance(replacement, Move):
            add_arrival(replacement, edit_index, [nodes[index]])
            replacement = ast.Pass()
        replacements[index][edit_index] = replacement

    def insert_edits(statement: ProgramStatement, node: Any) -> list[ast.stmt]:
        index, variants = statement.index, replacements[statement.index]
        if field := HEADER_FIELDS.get(type(node)):
            header = variants.pop(None, getattr(node, field))
            for edit_index, variant in variants.items():
                assert edit_index is not None
                header = ast.IfExp(create_test(edit_index), variant, header)
            node = replace(node, **{field: header})
        else:
            node = variants.pop(None, node)
        if variants and not field:
            cases = [
                ast.match_case(ast.MatchValue(ast.Constant(edit_index)), body=[variant])
                for edit_index, variant in variants.items()
            ]
            cases.append(ast.match_case(ast.MatchAs(), body=[node]))
            node = ast.Match(selectors.get(index, _EDIT_INDEX), cases)
        return [*arrivals[Move(index, False)], node, *arrivals[Move(index, True)]]

    return insert_edits
