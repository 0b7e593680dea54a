"""`PythonScope`: the names that an edit of a Python statement may introduce."""

import ast
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from grader.grading.localization.model import EditKind

#: The kind of an edit, its cost, and the node that it results in.
type Mutation = tuple[EditKind, float, Any]


class PythonScope(NamedTuple):
    """The names that an edit may introduce."""

    variables: Sequence[str]
    #: The variables that may replace a constant, or multiply or divide a value.
    factors: Sequence[str]
    parameters: Sequence[str]
    #: The variables that no statement reads, so that one of them was probably meant.
    unread_variables: Collection[str]
    #: The student's functions that take one argument.
    unary_functions: Sequence[str]
    #: The counters of the function's earlier loops, with those of the enclosing ones last.
    counters: Sequence[str]
    #: The student's other functions, and those of them that the solution never calls.
    own_functions: Collection[str]
    uncalled_functions: Collection[str]
    #: The variables that are computed from all entries of a vector but the first.
    sliced_variables: Collection[str]
    #: The variables that some statement indexes with one name.
    vectors: Sequence[str]
    #: For each variable, the column labels, dictionary keys or attributes that the code gives it.
    keys: Mapping[str, Sequence[str]]


def is_module(node: ast.expr, scope: PythonScope) -> bool:
    """Return whether `node`, the receiver of a call, is a name and no variable of `scope`."""
    return isinstance(node, ast.Name) and node.id not in scope.variables


def shift_by_one(node: ast.expr) -> Iterator[Mutation]:
    """Yield the index `node` plus 1, and minus 1."""
    for operator in (ast.Add(), ast.Sub()):
        yield "index", 1.5, ast.BinOp(node, operator, ast.Constant(1))
