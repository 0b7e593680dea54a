"""Generates the edits of one Python call: its function, its arguments or its extent."""

import ast
import builtins
from collections.abc import Iterator
from copy import replace

from grader.grading.localization.call_edits import list_reorderings
from grader.grading.localization.python_scope import Mutation, PythonScope, is_module, shift_by_one
from grader.grading.localization.python_syntax import get_function_name

#: Library functions that students confuse with one another.
SIMILAR_FUNCTIONS = (
    ("sum", "mean", "median", "min", "max"),
    ("sum", "cumsum", "prod"),
    ("std", "var"),
    ("log", "log10", "log2", "log1p", "exp"),
    ("dot", "multiply", "outer"),
    ("hstack", "vstack", "column_stack"),
    ("append", "extend"),
    ("square", "abs", "sqrt"),
    ("zeros", "ones"),
    ("inv", "det"),
    ("floor", "ceil", "round"),
    ("any", "all"),
    ("repeat", "tile"),
    ("minimum", "maximum"),
    ("exp", "expm1", "exp2"),
    ("argmin", "argmax"),
)
_PRODUCTS = ("dot", "matmul")
_REDUCTIONS = frozenset(
    {"sum", "mean", "std", "var", "min", "max", "median", "average", "prod", "cumsum", "norm"}
    | {"argmin", "argmax", "any", "all", "logsumexp", "apply", "stack", "concat"}
)


def _narrow_call(call: ast.Call, argument: ast.expr) -> Iterator[ast.expr]:
    """Yield `argument` with `call` applied to each of its leading parts, as in `f(a) * b * c`."""
    if isinstance(argument, ast.BinOp):
        for left in (replace(call, args=[argument.left]), *_narrow_call(call, argument.left)):
            yield replace(argument, left=left)


def mutate_call(node: ast.Call, scope: PythonScope) -> Iterator[Mutation]:
    """Yield the replacements of the call `node`."""
    name, function, arguments = get_function_name(node), node.func, node.args
    for other_name in (each for group in SIMILAR_FUNCTIONS if name in group for each in group):
        if other_name != name and isinstance(function, ast.Attribute):
            yield "call", 1.2, replace(node, func=replace(function, attr=other_name))
        elif other_name != name:
            yield "call", 1.2, replace(node, func=ast.Name(other_name))
    if arguments:
        yield "call", 1.5, arguments[0]
    if isinstance(function, ast.Attribute) and not is_module(function.value, scope):
        yield "call", 1.6, function.value
        if isinstance(inner := function.value, ast.Call) and len(inner.args) == len(arguments) == 1:
            # From f(a).dot(b) to f(a.dot(b)).
            widened = replace(node, func=replace(function, value=inner.args[0]))
            yield "operator", 1.4, replace(inner, args=[widened])
        if name == "reshape":
            yield "call", 1.3, ast.Attribute(function.value, "T")
    if name == "sum" and isinstance(function, ast.Name) and len(arguments) == 1:
        yield "axis", 1.4, ast.Call(ast.Attribute(arguments[0], name), [ast.Constant(1)])
    if len(arguments) == 1 and isinstance(comparison := arguments[0], ast.Compare):
        yield "operator", 1.2, replace(comparison, left=replace(node, args=[comparison.left]))
    if name in _REDUCTIONS and not node.keywords:
        for axis in (0, 1):
            yield "axis", 1.4, replace(node, keywords=[ast.keyword("axis", ast.Constant(axis))])
    match node:
        case ast.Call(ast.Attribute(module, "ones"), [ast.Tuple([_, _] as sizes)]):
            yield "call", 1.3, ast.Call(ast.Attribute(module, "eye"), sizes)
    if name in scope.own_functions or (
        len(arguments) in (2, 3) and name not in (*_PRODUCTS, "where")
    ):
        for reordered in list_reorderings(arguments):
            yield (
                "arguments",
                1 if name in scope.own_functions else 1.4,
                replace(node, args=reordered),
            )
    if name == "len" and arguments:
        yield "call", 1.4, ast.Subscript(ast.Attribute(arguments[0], "shape"), ast.Constant(1))
    if isinstance(function, ast.Name) and not hasattr(builtins, name):
        for unread_name in (each for each in scope.parameters if each in scope.unread_variables):
            yield "call", 1.3, replace(node, args=[*arguments, ast.Name(unread_name)])
    if node.keywords:
        yield "call", 1.4, replace(node, keywords=node.keywords[:-1])
    if name == "range":
        for parameter in scope.parameters:
            yield (
                "index",
                1.6,
                replace(node, args=[ast.Call(ast.Name("len"), [ast.Name(parameter)])]),
            )
        if len(arguments) > 1:
            yield "index", 1, replace(node, args=arguments[1:2])
        for kind, cost, stop in shift_by_one(arguments[-1]) if arguments else ():
            yield kind, cost, replace(node, args=[*arguments[:-1], stop])
    elif name in _PRODUCTS:
        for index, argument in enumerate(arguments):
            changed = [*arguments[:index], ast.Attribute(argument, "T"), *arguments[index + 1 :]]
            yield "transpose", 1, replace(node, args=changed)
        if len(arguments) == 2:
            yield "order", 1.2, replace(node, args=arguments[::-1])
        elif isinstance(function, ast.Attribute):
            transposed = replace(function, value=ast.Attribute(function.value, "T"))
            yield "transpose", 1, replace(node, func=transposed)
            for argument in arguments:
                yield "order", 1.2, ast.BinOp(argument, ast.MatMult(), function.value)
    elif len(arguments) == 1 and name != "len":
        argument = arguments[0]
        for unary_name in (
            each for each in scope.unary_functions if each in scope.uncalled_functions
        ):
            yield "call", 1.3, replace(node, args=[ast.Call(ast.Name(unary_name), [argument])])
        yield "term", 2.3, replace(node, args=[ast.BinOp(argument, ast.Div(), ast.Constant(2))])
        if name == "diag":
            reciprocal = ast.BinOp(ast.Constant(1), ast.Div(), argument)
            yield "term", 1.5, replace(node, args=[reciprocal])
        yield "operator", 1.8, replace(node, args=[ast.UnaryOp(ast.USub(), argument)])
        yield "operator", 1.9, replace(node, args=[ast.BinOp(argument, ast.Pow(), ast.Constant(2))])
        for narrowed in _narrow_call(node, argument):
            yield "operator", 1.6, narrowed
