"""`FunctionTree`: a Python function, with the queries and splices that corrections share."""

import ast
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from grader.grading.localization.corrections import (
    Correction,
    RequiredEvidence,
    Splice,
    get_numpy_expression,
)
from grader.grading.localization.model import EditKind
from grader.grading.localization.python_syntax import HEADER_FIELDS, get_function_name, list_targets
from grader.submission.functions import FunctionDefinition, find_definitions
from grader.submission.source import SourceFile


def replace_node(node: Any, text: str) -> Splice:
    """Return the splice that replaces the code of `node` with `text`."""
    return Splice((node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset), text)


def insert_before(node: Any, text: str) -> Splice:
    """Return the splice that inserts `text` before the code of `node`."""
    return Splice((node.lineno, node.col_offset), (node.lineno, node.col_offset), text)


def insert_after(node: Any, text: str) -> Splice:
    """Return the splice that inserts `text` after the code of `node`."""
    end = node.end_lineno, node.end_col_offset
    return Splice(end, end, text)


def assign_before(statement: ast.stmt, name: str, value: str) -> list[Splice]:
    """Return the splices that assign `value` to `name` on the first line of `statement`."""
    if field := HEADER_FIELDS.get(type(statement)):
        header = getattr(statement, field)
        return [insert_before(header, f"({name} := {value}, "), insert_after(header, ")[1]")]
    return [insert_before(statement, f"{name} = {value}; ")]


def list_names(node: ast.AST, name: str) -> list[ast.Name]:
    """Return each occurrence of the variable `name` in `node`."""
    return [each for each in ast.walk(node) if isinstance(each, ast.Name) and each.id == name]


def is_list_value(node: ast.AST) -> bool:
    """Return whether the expression `node` creates a list."""
    is_call = get_function_name(node) in ("list", "tolist")
    return is_call or isinstance(node, ast.List | ast.ListComp)


def list_modified_names(node: ast.AST) -> Iterator[str]:
    """Yield the variables whose objects the statement `node` modifies in place."""
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr):
        for name, is_indexed in list_targets(node):
            if is_indexed or isinstance(node, ast.AugAssign):
                yield name.id


class FunctionTree:
    """The function `root` of `source`. With `is_helper`, the part's function calls it."""

    def __init__(
        self, source: SourceFile, root: ast.FunctionDef, error_message: str, is_helper: bool
    ) -> None:
        self.source, self.root, self.is_helper = source, root, is_helper
        #: The text of the error that the part raised, or "".
        self.error_message = error_message
        self.nodes = list(ast.walk(root))
        self.parameters = [each.arg for each in (*root.args.posonlyargs, *root.args.args)]
        self.modified_names = {name for each in self.nodes for name in list_modified_names(each)}
        #: The code for the module `numpy`.
        self.numpy = get_numpy_expression(source)

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        """The parent of each node below `root`."""
        return {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}

    @cached_property
    def variables(self) -> set[str]:
        """The parameters and the assigned names."""
        names = (each for each in self.nodes if isinstance(each, ast.Name))
        return {*self.parameters, *(each.id for each in names if isinstance(each.ctx, ast.Store))}

    @cached_property
    def _definitions(self) -> dict[str, FunctionDefinition]:
        return {each.name: each for each in find_definitions(self.source)}

    def list_ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        """Yield the nodes around `node`, innermost first."""
        while node in self.parents:
            node = self.parents[node]
            yield node

    def list_assignments(self, name: str) -> list[ast.Assign]:
        """Return the statements of the form `name = value`, in source order."""
        assignments = (each for each in self.nodes if isinstance(each, ast.Assign))
        matching = (each for each in assignments if ast.unparse(each.targets[0]) == name)
        return sorted(matching, key=lambda each: each.lineno)

    def is_list(self, name: str) -> bool:
        """Return whether a statement assigns a list to the variable `name`."""
        return any(is_list_value(each.value) for each in self.list_assignments(name))

    def find_callee(self, call: ast.Call) -> FunctionDefinition | None:
        """Return the function of `source` that `call` calls, or None."""
        return self._definitions.get(ast.unparse(call.func))

    def create_correction(
        self,
        node: Any,
        splices: list[Splice],
        kind: EditKind,
        evidence: RequiredEvidence,
        title: str,
        explanation: str = "",
    ) -> Correction:
        """Return a correction at the line of `node`."""
        return Correction(self.source, node.lineno, splices, kind, evidence, title, explanation)
