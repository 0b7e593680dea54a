"""Generates the edits of a whole Python statement: its target, its operator or its value."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from copy import replace
from itertools import combinations, permutations, product

from grader.grading.localization.call_edits import replace_repeated_calls
from grader.grading.localization.python_call_edits import SIMILAR_FUNCTIONS
from grader.grading.localization.python_edits import (
    OPERATOR_COSTS,
    mutate_expression,
)
from grader.grading.localization.python_scope import Mutation, PythonScope
from grader.grading.localization.text_edits import list_text_variants

_MAX_REPEATED_EDIT_COST = 1.3
_ROW_SUM = re.compile(r"\.T\b|\bsum\(")


def _call_method(node: ast.expr, method_name: str) -> ast.Call:
    return ast.Call(ast.Attribute(node, method_name))


def _extend_value(node: ast.expr, scope: PythonScope) -> Iterator[Mutation]:
    """Yield `node` with an operation added to it, or to one of its terms or tuple items."""
    if isinstance(node, ast.Tuple):
        for index, item in enumerate(node.elts):
            for kind, cost, child in _extend_value(item, scope):
                yield kind, cost, ast.Tuple([*node.elts[:index], child, *node.elts[index + 1 :]])
        return
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        for kind, cost, child in _extend_value(node.right, scope):
            yield kind, cost + 0.1, replace(node, right=child)
    yield "operator", 2.2, ast.UnaryOp(ast.USub(), node)
    for exponent in (2, 0.5):
        yield "operator", 2.2, ast.BinOp(node, ast.Pow(), ast.Constant(exponent))
    if len(scope.counters) > 1:
        for name, counters in product(scope.parameters, permutations(scope.counters[-2:])):
            entry = ast.Subscript(ast.Name(name), ast.Tuple([*map(ast.Name, counters)]))
            yield "term", 1.9, ast.BinOp(node, ast.Mult(), entry)
    for name, counter in product(scope.vectors, scope.counters[-1:]):
        entry = ast.Subscript(ast.Name(name), ast.Name(counter))
        yield "term", 1.9, ast.BinOp(node, ast.Mult(), entry)
    for name in sorted({each.id for each in ast.walk(node) if isinstance(each, ast.Name)}):
        if name in scope.factors:
            complement = ast.BinOp(ast.Constant(1), ast.Sub(), ast.Name(name))
            yield (
                "term",
                1.3 if isinstance(node, ast.Name) else 2.1,
                ast.BinOp(node, ast.Mult(), complement),
            )
    yield "call", 2, _call_method(node, "sum")
    yield "call", 2, _call_method(node, "mean")
    if isinstance(node, ast.Name | ast.Subscript):
        yield "call", 1, _call_method(node, "copy")
    for name in scope.unary_functions:
        is_omitted = name in scope.uncalled_functions and not isinstance(node, ast.Compare)
        yield "call", 0.6 if is_omitted else 1.9, ast.Call(ast.Name(name), [node])
    for name in scope.factors:
        if name in scope.unread_variables:
            # A statement that only copies a variable is the likeliest to lack a term.
            cost = 1 if isinstance(node, ast.Name) else 1.6
            for term_operator in (ast.Sub(), ast.Add(), ast.Mult()):
                yield "term", cost, ast.BinOp(node, term_operator, ast.Name(name))
    for operator in (ast.Div(), ast.Mult()):
        yield "term", 2, ast.BinOp(node, operator, ast.Constant(2))
        for name in scope.factors:
            yield "term", 2.1, ast.BinOp(node, operator, ast.Name(name))
    # A sum over the rows is the likeliest value to lack the division by their number.
    cost = 1.9 if _ROW_SUM.search(ast.unparse(node)) else 2.15
    for name in scope.parameters:
        length = ast.Call(ast.Name("len"), [ast.Name(name)])
        yield "term", cost, ast.BinOp(node, ast.Div(), length)


def _mutate_repeated_expressions(node: ast.stmt, scope: PythonScope) -> Iterator[Mutation]:
    """Yield `node` with the same change to each copy of a repeated comparison or slice."""
    code = ast.unparse(node)
    repeatable = (each for each in ast.walk(node) if isinstance(each, ast.Compare | ast.Slice))
    for text, expression in {ast.unparse(each): each for each in repeatable}.items():
        if len(text) > 1 and code.count(text) > 1:
            for kind, cost, changed in mutate_expression(expression, scope, is_index=True):
                with suppress(SyntaxError):
                    if cost <= _MAX_REPEATED_EDIT_COST:
                        yield (
                            kind,
                            cost,
                            ast.parse(code.replace(text, ast.unparse(changed))).body[0],
                        )


def _swap_similar_calls(code: str) -> Iterator[Mutation]:
    """Yield `code` with two similar functions that it calls in each other's positions."""
    for group in SIMILAR_FUNCTIONS:
        for first, second in combinations([each for each in group if f".{each}(" in code], 2):
            pieces = (
                each.replace(f".{second}(", f".{first}(") for each in code.split(f".{first}(")
            )
            yield "order", 1.1, ast.parse(f".{second}(".join(pieces)).body[0]


def mutate_statement(node: ast.stmt, scope: PythonScope) -> Iterator[Mutation]:
    """Yield the edited copies of the simple statement `node`."""
    yield from mutate_expression(node, scope)
    code = ast.unparse(node)
    yield from _mutate_repeated_expressions(node, scope)
    yield from _swap_similar_calls(code)
    for new_code in replace_repeated_calls(code, SIMILAR_FUNCTIONS):
        yield "call", 1.2, ast.parse(new_code).body[0]
    variants = list(list_text_variants(code, scope.variables, scope.counters, "1:"))
    variants.append(("call", 1.2, code.replace("math.", "np.")))
    for kind, cost, new_code in variants:
        with suppress(SyntaxError):
            if new_code != code:
                yield kind, cost, ast.parse(new_code).body[0]
    if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Tuple):
        yield "name", 0.6, replace(node, targets=[ast.Tuple(node.targets[0].elts[::-1])])
    if isinstance(node, ast.AugAssign):
        for operator_type, cost in OPERATOR_COSTS.get(type(node.op), {}).items():
            yield "operator", cost, replace(node, op=operator_type())
        if isinstance(node.op, ast.Mult):
            yield "operator", 1.2, replace(node, op=ast.Add())
        yield "operator", 1.2, ast.Assign([node.target], node.value, lineno=0)
    elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name | ast.Subscript):
        for operator in (ast.Add(), ast.Sub(), ast.Mult(), ast.Div()):
            yield "update", 1.2, ast.AugAssign(node.targets[0], operator, node.value)
    match node:
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr="append"), args=[item]) as call):
            for kind, cost, value in _extend_value(item, scope):
                yield kind, cost, replace(node, value=replace(call, args=[value]))
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Return) and node.value:
        for kind, cost, value in _extend_value(node.value, scope):
            yield kind, cost, replace(node, value=value)  # type: ignore[arg-type]
