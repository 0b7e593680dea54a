"""Removes a statement that raises, so that the outputs which do not depend on it can be judged."""

import ast
from typing import NamedTuple

from grader.calls import CallError
from grader.grading.localization.corrections import Correction
from grader.grading.localization.python_function_tree import FunctionTree, replace_node
from grader.grading.localization.python_syntax import list_targets, parse_functions
from grader.submission.model import Submission

type _SimpleStatement = ast.Assign | ast.AugAssign | ast.Expr


class ErrorBypass(NamedTuple):
    """A `correction` that keeps the outputs at `output_indices`, and makes the others NaN."""

    correction: Correction
    output_indices: list[int]


def _collect_names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _collect_written_names(statement: _SimpleStatement, tree: FunctionTree) -> set[str]:
    """Return the variables that `statement` writes, and those of which they may be views."""
    names = {name.id for name, _ in list_targets(statement)}
    for name in names & tree.modified_names:
        for assignment in tree.list_assignments(name):
            if isinstance(assignment.value, ast.Name | ast.Subscript | ast.Attribute):
                names |= _collect_names(assignment.value)
    return names


def _find_dependents(tree: FunctionTree, line: int) -> tuple[list[_SimpleStatement], set[str]]:
    """Return the statements at `line` with those that depend on them, and the names they write."""
    statements = [e for e in tree.nodes if isinstance(e, ast.Assign | ast.AugAssign | ast.Expr)]
    found = [each for each in statements if each.lineno <= line <= (each.end_lineno or 0)]
    dependents: list[_SimpleStatement] = []
    names: set[str] = set()
    while found:
        dependents += found
        for statement in found:
            names |= _collect_written_names(statement, tree)
        statements = [each for each in statements if each not in found]
        found = [each for each in statements if names & _collect_names(each)]
    return dependents, names


def find_error_bypass(
    submission: Submission, part_name: str, error: CallError
) -> ErrorBypass | None:
    """Return the removal of all that depends on `error`, or None if every output may depend."""
    functions = parse_functions(submission, part_name)
    if not functions or not error.line:
        return None
    tree = FunctionTree(*functions[0], error.message, is_helper=False)
    last = tree.root.body[-1]
    if error.file != str(tree.source.path) or not isinstance(last, ast.Return):
        return None
    if not isinstance(last.value, ast.Tuple):
        return None
    dependents, names = _find_dependents(tree, error.line)
    outputs = last.value.elts
    indices = [index for index, each in enumerate(outputs) if not names & _collect_names(each)]
    if not names or not indices:
        return None
    # A remaining use of one of `names`, as in a condition, raises, since none is assigned.
    if not names.isdisjoint(tree.parameters):
        return None
    splices = [replace_node(each, "pass") for each in dependents]
    for index, output in enumerate(outputs):
        if index not in indices:
            splices.append(replace_node(output, "float('nan')"))
    return ErrorBypass(Correction(tree.source, error.line, splices, "removal", "effect"), indices)
