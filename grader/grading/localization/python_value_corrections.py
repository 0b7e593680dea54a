"""The corrections of Python expressions that do not mean what they seem to."""

import ast
from collections.abc import Iterator
from copy import replace
from itertools import pairwise

from grader.grading.localization.corrections import TEMPORARY_PREFIX, Correction, Splice
from grader.grading.localization.python_function_tree import (
    FunctionTree,
    assign_before,
    insert_after,
    insert_before,
    list_names,
    replace_node,
)
from grader.grading.localization.python_syntax import get_function_name

_FLATTENING_NAMES = frozenset({"ravel", "flatten", "flat", "nditer", "reshape"})


def _may_be_integer_array(node: ast.expr) -> bool:
    name = get_function_name(node)
    has_integer_type = isinstance(node, ast.Call) and any(
        "int" in ast.unparse(each) or "bool" in ast.unparse(each)
        for each in (*node.keywords, *node.args[1:])
    )
    is_inferred = name in ("array", "matrix", "full", "arange", "repeat", "tile")
    return has_integer_type or is_inferred or name.endswith("_like")


def correct_integer_array(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield a conversion to floats of an array that `node` allocates for later stores."""
    match node:
        case ast.Assign(targets=[ast.Name(id=name)], value=value):
            if name in tree.modified_names and _may_be_integer_array(value):
                title = f"{name} is an array of integers, which truncates the values stored in it"
                explanation = "An array keeps the type that it is created with."
                splices = [insert_after(value, ".astype(float)")]
                yield tree.create_correction(node, splices, "call", "progress", title, explanation)


def correct_chained_index(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield one index for two axes, in place of the `a[:][j]` at `node`."""
    match node:
        case ast.Subscript(ast.Subscript(array, ast.Slice() as rows), index):
            merged = ast.unparse(ast.Subscript(array, ast.Tuple([rows, index])))
            title = f"`{ast.unparse(node)}` selects from the rows twice, and never a column"
            explanation = "Each pair of brackets indexes the first axis of the value before it."
            copies = [e for e in tree.nodes if type(e) is type(node) and ast.compare(e, node)]
            copies += [node] if node not in copies else []
            splices = [replace_node(each, merged) for each in copies]
            yield tree.create_correction(node, splices, "index", "progress", title, explanation)


def correct_accidental_tuple(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield a number in place of the tuple that `node` assigns."""
    if not (isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)):
        return
    name, value = node.targets[0].id, node.value
    match value:
        case ast.Tuple(elts=[item]):
            code, title = ast.unparse(item), f"A trailing comma makes {name} a tuple"
        case ast.Tuple(elts=[ast.Constant(int()) as whole, rest]):
            code = f"{ast.unparse(whole)}.{ast.unparse(rest)}"
            title = f"A decimal comma makes {name} a tuple"
        case ast.Attribute(attr="shape") | ast.Call(func=ast.Attribute(attr="shape"), args=[_]):
            if not any(isinstance(tree.parents[e], ast.BinOp) for e in list_names(tree.root, name)):
                return
            code, title = f"{ast.unparse(value)}[0]", f"{name} is a tuple of sizes, not a number"
        case _:
            return
    yield tree.create_correction(node, [replace_node(value, code)], "constant", "progress", title)


def correct_operator_meaning(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield what the operator at `node` would mean in mathematical notation."""
    match node:
        case ast.UnaryOp(ast.Invert(), operand):
            code = f"(1 - ({ast.unparse(operand)}))"
            title = f"`{ast.unparse(node)}` inverts the bits of integers, and does not swap 0 and 1"
        case ast.BinOp(ast.List() as items, ast.Add(), right) if not isinstance(right, ast.List):
            code = f"{tree.numpy}.append({ast.unparse(items)}, {ast.unparse(right)})"
            title = "`+` adds a list to an array entry by entry, and does not join them"
        case ast.BinOp(ast.BinOp(base, ast.Pow(), ast.Constant(1)), ast.Div(), divisor):
            code = f"({ast.unparse(base)}) ** (1 / {ast.unparse(divisor)})"
            title = "`**` binds more tightly than `/`, so the exponent is 1"
        case ast.IfExp(test, ast.BinOp(left, ast.Add() | ast.Sub()) as body, other):
            if ast.unparse(left) in ast.unparse(other):
                return
            code = ast.unparse(ast.IfExp(test, body, ast.BinOp(left, ast.Add(), other)))
            title = f"The `else` replaces the whole sum, including `{ast.unparse(left)}`"
        case ast.BoolOp(ast.And(), items) if isinstance(tree.parents[node], ast.Return):
            code, title = ast.unparse(ast.Tuple(items)), "`and` returns only one of its operands"
        case ast.Call(ast.Attribute(ast.Name(id="np"), "concatenate"), [items], []):
            if "zero-dimensional" not in tree.error_message:
                return
            code = f"np.hstack({ast.unparse(items)})"
            title = "`np.concatenate` is given a single number, and joins only arrays"
        case ast.AugAssign(ast.Name(id=name), ast.Add(), value) if tree.is_list(name):
            code = f"{name} = [*{tree.numpy}.add({name}, {ast.unparse(value)})]"
            title = f"`+=` extends the list {name}, and does not add to its entries"
        case _:
            return
    yield tree.create_correction(node, [replace_node(node, code)], "operator", "repair", title)


def correct_flattened_result(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield the first argument's shape for what `node` returns, if the function flattens."""
    if not (isinstance(node, ast.Return) and node.value and len(tree.parameters) == 1):
        return
    if isinstance(node.value, ast.Tuple):
        return
    if not any(getattr(each, "attr", "") in _FLATTENING_NAMES for each in tree.nodes):
        return
    name, numpy, first = tree.parameters[0], tree.numpy, tree.root.body[0]
    splices = assign_before(first, f"{TEMPORARY_PREFIX}shape", f"{numpy}.shape({name})")
    splices.append(insert_before(node.value, f"{numpy}.reshape("))
    splices.append(insert_after(node.value, f", {TEMPORARY_PREFIX}shape)"))
    title = f"{name} is flattened, and the result never gets its shape back"
    yield tree.create_correction(node, splices, "call", "progress", title)


def correct_constant_condition(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield what the condition `node` is meant to test, if its result never varies."""
    match node:
        case ast.BoolOp(ast.Or(), [ast.Compare() as comparison, ast.Constant(value)]) if value:
            code, title = ast.unparse(comparison), f"`{ast.unparse(node)}` is always true"
        case ast.Compare(_, [_], [ast.Constant(str(text)) as literal]) if text.isdecimal():
            code = ast.unparse(replace(node, comparators=[ast.Constant(float(text))]))
            title = f"A number is compared with the string {ast.unparse(literal)}"
        case _:
            return
    yield tree.create_correction(node, [replace_node(node, code)], "condition", "progress", title)


def correct_missing_assignment(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield an assignment in place of the statement `node`, if that only looks like one."""
    match node:
        case ast.Expr(ast.Compare(target, [ast.Eq()], [value])):
            title = "`==` compares, and does not assign"
        case ast.AnnAssign(target, value, None):
            title = "`:` annotates a variable, and does not assign"
        case _:
            return
    splices = [replace_node(node, f"{ast.unparse(target)} = {ast.unparse(value)}")]
    yield tree.create_correction(node, splices, "operator", "change", title)


def correct_missing_call(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield a call of the method that the statement `node` only names."""
    match node:
        case ast.Expr(ast.Attribute() as method):
            title = f"`{ast.unparse(method)}` is not called, so it does nothing"
            yield tree.create_correction(node, [insert_after(node, "()")], "call", "change", title)


def correct_lost_continuation(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield a line continuation before each statement in `node` that begins with a sign."""
    body = getattr(node, "body", None)
    for previous, statement in pairwise(body if isinstance(body, list) else ()):
        if isinstance(statement, ast.Expr) and ast.unparse(statement).startswith(("+", "-")):
            splice = Splice(insert_after(previous, "").end, insert_before(statement, "").start, " ")
            title = "A formula's second line is a statement of its own, whose value is discarded"
            explanation = "Outside brackets, a statement ends at the end of its line."
            yield tree.create_correction(
                previous, [splice], "operator", "change", title, explanation
            )


VALUE_RULES = (
    correct_constant_condition,
    correct_missing_assignment,
    correct_missing_call,
    correct_lost_continuation,
    correct_integer_array,
    correct_chained_index,
    correct_accidental_tuple,
    correct_operator_meaning,
    correct_flattened_result,
)
