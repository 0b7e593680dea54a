"""The corrections of Python calls: their arguments, their nesting and their results."""

import ast
from collections.abc import Iterator
from copy import replace
from functools import reduce

from grader.grading.localization.corrections import Correction, RequiredEvidence
from grader.grading.localization.python_function_tree import (
    FunctionTree,
    insert_after,
    insert_before,
    replace_node,
)
from grader.grading.localization.python_syntax import get_function_name

_UNARY_FUNCTIONS = frozenset({"square", "log", "exp", "abs", "sqrt"})
_BINARY_FUNCTIONS = frozenset({"dot", "matmul", "multiply", "add"})
_REDUCTIONS = frozenset({"sum", "mean", "prod"})
_IN_PLACE_METHODS = frozenset(
    {"append", "extend", "insert", "sort", "fill", "reverse", "remove", "pop"}
)
_JOINING_FUNCTIONS = frozenset({"append", "insert", "delete", "concatenate"})


def correct_output_argument(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield a use as an operand of each argument that the numpy call `node` takes as `out`."""
    match node:
        case ast.Call(ast.Attribute(ast.Name(id="np"), name), arguments):
            codes, title = [], f"`np.{name}` takes its last argument as the array for its result"
            if name in _BINARY_FUNCTIONS and len(arguments) > 2:
                codes = [reduce(f"np.{name}({{}}, {{}})".format, map(ast.unparse, arguments))]
            elif name in _UNARY_FUNCTIONS and len(arguments) == 2:
                first, second = map(ast.unparse, arguments)
                codes = [f"np.{name}(({first}) {sign} ({second}))" for sign in "-+"]
            for code in codes:
                splices = [replace_node(node, code)]
                yield tree.create_correction(node, splices, "arguments", "repair", title)


def correct_argument_order(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield the parameters' order, if `node` passes variables with their names in another."""
    if isinstance(node, ast.Call) and (callee := tree.find_callee(node)):
        names = list(map(ast.unparse, node.args))
        if names != callee.parameters and sorted(names) == sorted(callee.parameters):
            splices = list(map(replace_node, node.args, callee.parameters, strict=True))
            title = f"The arguments of `{callee.name}` are in the wrong order"
            yield tree.create_correction(node, splices, "arguments", "progress", title)


def correct_omitted_argument(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield the caller's variable for each parameter of that name which the call `node` omits."""
    if isinstance(node, ast.Call) and (callee := tree.find_callee(node)):
        passed_names = {each.arg for each in node.keywords}
        for name in callee.parameters[len(node.args) :]:
            if name in tree.variables - passed_names:
                call = replace(node, keywords=[*node.keywords, ast.keyword(name, ast.Name(name))])
                title = f"{name} is not passed to {callee.name}"
                splices = [replace_node(node, ast.unparse(call))]
                yield tree.create_correction(node, splices, "call", "progress", title)


def correct_assigned_none(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield a plain call, if `node` assigns the result of a function that works in place."""
    match node:
        case ast.Assign(value=ast.Call(ast.Attribute(ast.Name(id=receiver), name)) as call):
            is_method = receiver in tree.variables and name in _IN_PLACE_METHODS
            if is_method or name == "fill_diagonal":
                title = f"The result of `{name}` is assigned, and it is None"
                splices = [replace_node(node, ast.unparse(call))]
                yield tree.create_correction(node, splices, "call", "progress", title)


def correct_discarded_result(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield a use of the value that the statement `node` computes and discards."""
    match node:
        case ast.Expr(ast.Call(ast.Name(id=name))):
            if name in (getattr(each, "name", "") for each in tree.list_ancestors(node)):
                title = f"The result of the recursive call of `{name}` is discarded"
                splices = [insert_before(node, "return ")]
                yield tree.create_correction(node, splices, "call", "progress", title)
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(id=receiver), name), arguments) as call):
            if receiver == "np" and name in _JOINING_FUNCTIONS and arguments:
                receiver = ast.unparse(arguments[0])
            elif name in _IN_PLACE_METHODS:
                return
            if receiver in tree.variables:
                title = f"The result of `{ast.unparse(call.func)}` is not stored"
                explanation = f"It returns a new array, and leaves {receiver} as it is."
                splices = [insert_before(node, f"{receiver} = ")]
                yield tree.create_correction(node, splices, "call", "progress", title, explanation)


def correct_missing_unpacking(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield one item of the tuple that `node` assigns to a single variable."""
    match node:
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.Call() as call):
            callee = tree.find_callee(call)
            last_line = callee.body.rstrip().rpartition("\n")[2].strip() if callee else ""
            if callee and last_line.startswith("return") and "," in last_line:
                title = f"{name} is the tuple of all the results of {callee.name}"
                items = [each.strip("() ") for each in last_line.removeprefix("return").split(",")]
                # The callee's own name for an item shows which one is meant.
                evidence: RequiredEvidence = "effect" if name in items else "repair"
                for index in [items.index(name)] if name in items else (0, 1):
                    splices = [insert_after(call, f"[{index}]")]
                    yield tree.create_correction(node, splices, "index", evidence, title)


def correct_default_option(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield an option for the call `node`, whose default value students do not expect."""
    if not isinstance(node, ast.Call) or node.keywords:
        return
    name, code = get_function_name(node), ast.unparse(node.func)
    option: tuple[str, int | str]
    if code == f"np.{name}" and name in _JOINING_FUNCTIONS:
        effect = "joins along the first one" if name == "concatenate" else "flattens its arguments"
        option, title = ("axis", 1), f"Without an axis, `{code}` {effect}"
    elif name == "reshape" and "1" not in ast.unparse(node).rpartition("reshape")[2]:
        option, title = ("order", "F"), "`reshape` fills its result row by row, which mixes columns"
    else:
        return
    call = replace(node, keywords=[ast.keyword(option[0], ast.Constant(option[1]))])
    splices = [replace_node(node, ast.unparse(call))]
    yield tree.create_correction(node, splices, "call", "repair", title)


def _split_call(node: ast.AST) -> tuple[str, ast.expr] | None:
    """Return the name and the only operand of a numpy function or an array's method, or None."""
    match node:
        case ast.Call(ast.Attribute(ast.Name(id="np"), name) | ast.Name(id=name), [operand], []):
            return name, operand
        case ast.Call(ast.Attribute(operand, name), [], []):
            return name, operand
    return None


def correct_call_nesting(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield the other order of a reduction and an element-wise function that `node` nests."""
    outer = _split_call(node)
    inner = _split_call(outer[1]) if outer else None
    if outer and inner:
        names = {outer[0], inner[0]}
        if names & _REDUCTIONS and names & _UNARY_FUNCTIONS:
            code = f"{tree.numpy}.{inner[0]}({tree.numpy}.{outer[0]}({ast.unparse(inner[1])}))"
            title = f"`{outer[0]}` and `{inner[0]}` are applied in the wrong order"
            yield tree.create_correction(node, [replace_node(node, code)], "order", "repair", title)


CALL_RULES = (
    correct_output_argument,
    correct_argument_order,
    correct_omitted_argument,
    correct_assigned_none,
    correct_discarded_result,
    correct_missing_unpacking,
    correct_call_nesting,
)
