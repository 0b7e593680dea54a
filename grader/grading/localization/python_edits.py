"""Generates the one-token edits of a Python expression, as modified copies of its syntax tree."""

import ast
from collections.abc import Iterator, Sequence
from copy import replace
from typing import Any

from grader.grading.localization.python_call_edits import mutate_call
from grader.grading.localization.python_scope import Mutation, PythonScope, is_module, shift_by_one
from grader.grading.localization.python_syntax import get_function_name

OPERATOR_COSTS: dict[type, dict[type, float]] = {
    ast.Add: {ast.Sub: 1, ast.Mult: 1.3},
    ast.Sub: {ast.Add: 1, ast.Mult: 1.8},
    ast.Mult: {ast.Div: 1, ast.MatMult: 1},
    ast.Div: {ast.Mult: 1, ast.Sub: 1.8, ast.FloorDiv: 2.1},
    ast.FloorDiv: {ast.Div: 1},
    ast.MatMult: {ast.Mult: 1},
    ast.BitXor: {ast.Pow: 1},
    ast.Pow: {ast.Mult: 1.8},
}
_COMPARISONS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
#: A smaller constant is a tolerance, and a larger value for it only compensates for its misuse.
_MAX_TOLERANCE = 1e-5


def _is_concatenation(node: ast.AST) -> bool:
    """Return whether `node` is `np.c_[...]` or `np.r_[...]`, whose operands are no indices."""
    return isinstance(node, ast.Subscript) and getattr(node.value, "attr", "") in ("c_", "r_")


def _prepend_zero(node: ast.expr) -> ast.expr:
    return ast.Call(ast.Name("__import__('numpy').insert"), [node, *[ast.Constant(0)] * 3])


def _mutate_constant(value: float, is_index: bool) -> Iterator[Mutation]:
    candidates = [value + 1, value - 1, 0, 1]
    if 0 < value <= _MAX_TOLERANCE:
        candidates = [0]
    elif not is_index:
        candidates += [2, value * 2, value / 2, 0.5]
    if value * _MAX_TOLERANCE >= 1:
        # The exponent of a tolerance lacks its sign.
        candidates.append(1 / value)
    if is_index and value == 0:
        yield "index", 1.3, ast.Constant(-1)
    for candidate in dict.fromkeys(candidates):
        if candidate != value and candidate >= 0:
            yield "index" if is_index else "constant", 1.1, ast.Constant(candidate)


def _split_product(node: ast.expr) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Yield the two sides of each `*` or `/` in a chain such as `a * b / c`."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div):
        yield node.left, node.right
        for first, rest in _split_product(node.left):
            yield first, replace(node, left=rest)


def _mutate_binary_operation(
    node: ast.BinOp, scope: PythonScope, is_index: bool
) -> Iterator[Mutation]:
    left, operator, right = node.left, node.op, node.right
    for operator_type, cost in OPERATOR_COSTS.get(type(operator), {}).items():
        yield "operator", cost, replace(node, op=operator_type())
    for first, rest in _split_product(node):
        yield "operator", 1.3, ast.BinOp(first, ast.Add(), rest)
        yield "operator", 1.3, ast.BinOp(first, ast.Sub(), rest)
    # Any other exponent could take too long to compute.
    if isinstance(operator, ast.Mult) and isinstance(right, ast.Constant) and right.value == 2:
        yield "operator", 1, replace(node, op=ast.Pow())
    if isinstance(operator, ast.Sub | ast.Div | ast.MatMult):
        yield "order", 1.1, replace(node, left=right, right=left)
    if isinstance(operator, ast.Div) and isinstance(right, ast.Name):
        for name in scope.parameters:
            yield "name", 2.1, replace(node, right=ast.Call(ast.Name("len"), [ast.Name(name)]))
    for kept, dropped in ((left, right), (right, left)):
        if isinstance(dropped, ast.Constant):
            yield "index" if is_index else "constant", 1.1, kept
        else:
            yield "extra_term", 1.7, kept
    if isinstance(left, ast.BinOp) and not isinstance(left.op, ast.Pow):
        yield "operator", 1.2, replace(left, right=replace(node, left=left.right))
    if isinstance(right, ast.BinOp) and not isinstance(operator, ast.Pow):
        yield "operator", 1.2, replace(right, left=replace(node, right=right.left))
    if isinstance(left, ast.Call) and len(left.args) == 1:
        yield "operator", 1.4, replace(left, args=[replace(node, left=left.args[0])])
    if isinstance(operator, ast.MatMult | ast.Mult):
        cost = 1 if isinstance(operator, ast.MatMult) else 2
        yield "transpose", cost, replace(node, left=ast.Attribute(left, "T"))
        yield "transpose", cost, replace(node, right=ast.Attribute(right, "T"))
    if isinstance(operator, ast.MatMult) and isinstance(right, ast.Name):
        for name in scope.parameters:
            factor = ast.Attribute(ast.Name(name), "T")
            yield "term", 1.65, replace(node, left=replace(node, right=factor))


def _mutate_name(node: ast.Name, scope: PythonScope, is_index: bool) -> Iterator[Mutation]:
    for name in scope.variables:
        if name != node.id:
            cost = 1.5 if is_index or name in scope.unread_variables else 1.9
            # A wrong variable is more often read than assigned.
            cost += 0.4 if isinstance(node.ctx, ast.Store) else 0
            yield "index" if is_index else "name", cost, ast.Name(name)
    if not is_index and node.id not in scope.counters:
        for counter in scope.counters[-2:]:
            yield "index", 1.8, ast.Subscript(node, ast.Name(counter))
    if isinstance(node.ctx, ast.Store):
        if node.id in scope.counters:
            yield "index", 1.3, ast.Subscript(node, ast.Slice())
        elif node.id in scope.variables:
            yield "index", 1.8, ast.Subscript(node, ast.Slice(ast.Constant(1)))
        return
    if node.id not in scope.variables or (node.id in scope.counters and not is_index):
        for name in scope.parameters:
            yield "name", 1.8, ast.Call(ast.Name("len"), [ast.Name(name)])
    if is_index:
        yield from shift_by_one(node)
        yield "index", 1.7, ast.Constant(0)
    elif node.id in scope.variables:
        yield "operator", 2, ast.BinOp(node, ast.Pow(), ast.Constant(2))
        yield "index", 2.1, ast.Subscript(node, ast.Slice(ast.Constant(1)))
        yield "term", 2.3, ast.BinOp(ast.Constant(1), ast.Sub(), node)
        if node.id in scope.sliced_variables:
            yield "index", 1.3, _prepend_zero(node)
        yield "name", 2.6, ast.Constant(1)
        for name in scope.unary_functions:
            yield "call", 2, ast.Call(ast.Name(name), [node])


def _list_other_indices(index: ast.expr, counters: Sequence[str]) -> list[ast.expr]:
    """Return `index` with its axes swapped, or else as a column, a slice's start or a row."""
    if isinstance(index, ast.Tuple):
        return [ast.Tuple(index.elts[::-1])]
    if isinstance(index, ast.Slice):
        return []
    entries = [ast.Tuple([index, ast.Name(name)]) for name in counters]
    return [ast.Tuple([ast.Slice(), index]), ast.Slice(index), *entries]


def _mutate_key(node: ast.AST, scope: PythonScope) -> Iterator[Mutation]:
    """Yield each other key in place of the one with which `node` reads or assigns a variable."""
    match node:
        case ast.Subscript(ast.Name(id=name), ast.Constant(str(key))):
            for other in (each for each in scope.keys.get(name, ()) if each != key):
                yield "index", 1.4, replace(node, slice=ast.Constant(other))
        case ast.Attribute(ast.Name(id=name), key) if key in scope.keys.get(name, ()):
            for other in (each for each in scope.keys[name] if each != key and each.isidentifier()):
                yield "name", 1.4, replace(node, attr=other)


def _mutate_root(node: ast.AST, scope: PythonScope, is_index: bool) -> Iterator[Mutation]:
    """Yield the replacements of `node` itself."""
    yield from _mutate_key(node, scope)
    match node:
        case ast.Constant(value=int() | float() as value):
            yield from _mutate_constant(value, is_index)
            for name in scope.factors:
                yield ("index", 1.5, ast.Name(name)) if is_index else ("name", 2.2, ast.Name(name))
        case ast.List(elts=[ast.Constant(value=0), *_]):
            yield "constant", 0.9, ast.List([ast.Constant(0.0), *node.elts[1:]])
        case ast.BinOp():
            yield from _mutate_binary_operation(node, scope, is_index)
        case ast.UnaryOp():
            yield "operator", 1, node.operand
        case ast.Compare(ops=[ast.Is()]):
            yield "operator", 0.8, replace(node, ops=[ast.Eq()])
            yield "operator", 1, replace(node, ops=[ast.IsNot()])
        case ast.Compare(ops=[operator]):
            if isinstance(node.comparators[0], ast.Name):
                yield "name", 1.9, replace(node, comparators=[ast.Constant(0.5)])
            for operator_type in _COMPARISONS:
                if not isinstance(operator, operator_type):
                    is_unnatural = operator_type is ast.NotEq and not isinstance(operator, ast.Eq)
                    yield "operator", 1 + is_unnatural, replace(node, ops=[operator_type()])
        case ast.BoolOp():
            yield (
                "operator",
                1,
                replace(node, op=ast.Or() if isinstance(node.op, ast.And) else ast.And()),
            )
        case ast.Call():
            yield from mutate_call(node, scope)
        case ast.Attribute(attr="T", ctx=ast.Load()):
            yield "transpose", 1, node.value
        case ast.Attribute(attr="size", ctx=ast.Load()):
            yield "call", 0.3, ast.Call(ast.Name("len"), [node.value])
        case ast.Subscript() if _is_concatenation(node):
            pass
        case ast.Subscript(ctx=ast.Load()):
            yield "index", 1.6, node.value
            if ast.unparse(node.slice) == "1:":
                yield "index", 1.3, _prepend_zero(node)
            yield "index", 1.9, ast.Call(ast.Name("sum"), [node.value])
            for index in _list_other_indices(node.slice, scope.counters[-1:]):
                yield "index", 1.5, replace(node, slice=index)
            for name in scope.parameters if isinstance(node.slice, ast.Name) else ():
                column = ast.Tuple([ast.Slice(), node.slice])
                yield "name", 2.2, ast.Subscript(ast.Name(name), column)
        case ast.Subscript(slice=ast.Name() | ast.Constant() as index):
            yield "index", 1.5, replace(node, slice=ast.Tuple([ast.Slice(), index]))
            for name in scope.counters:
                yield "index", 1.5, replace(node, slice=ast.Tuple([index, ast.Name(name)]))
        case ast.keyword(arg="axis", value=ast.Constant(value=axis)):
            for other_axis in {0, 1} - {axis}:
                yield "axis", 0.7, replace(node, value=ast.Constant(other_axis))
        case ast.Slice(lower=None, upper=None):
            for name in scope.counters:
                yield "index", 1.3, ast.Name(name)
        case ast.Slice(lower=ast.expr(), upper=None):
            yield "index", 1.2, replace(node, lower=None)
            yield "index", 1.4, ast.Constant(0)
        case ast.Slice():
            yield "index", 1.3, ast.Slice(ast.Constant(1))
            yield "index", 1.3, ast.Slice()
        case ast.Name():
            yield from _mutate_name(node, scope, is_index)


def mutate_expression(node: Any, scope: PythonScope, is_index: bool = False) -> Iterator[Mutation]:
    """Yield a copy of `node` for each change to it, or to one of its descendants."""
    yield from _mutate_root(node, scope, is_index)
    is_range = isinstance(node, ast.Call) and get_function_name(node) == "range"
    for field, value in ast.iter_fields(node):
        is_child_index = is_index or is_range or (field == "slice" and not _is_concatenation(node))
        if field == "func":
            # A function or a module is not a variable to replace.
            receiver = getattr(value, "value", None)
            if isinstance(receiver, ast.expr) and not is_module(receiver, scope):
                for kind, cost, child in mutate_expression(receiver, scope):
                    yield kind, cost, replace(node, func=replace(value, value=child))
        elif isinstance(value, ast.AST):
            for kind, cost, child in mutate_expression(value, scope, is_child_index):
                yield kind, cost, replace(node, **{field: child})
        elif isinstance(value, list):
            for index, item in enumerate(value):
                if isinstance(item, ast.AST):
                    for kind, cost, child in mutate_expression(item, scope, is_child_index):
                        items = [*value[:index], child, *value[index + 1 :]]
                        yield kind, cost, replace(node, **{field: items})
