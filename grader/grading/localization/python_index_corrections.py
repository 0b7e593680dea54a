"""The corrections of Python code that uses the values of an array as indices."""

import ast
import re
from collections.abc import Iterator

from grader.grading.localization.corrections import Correction
from grader.grading.localization.python_function_tree import FunctionTree, replace_node

_INTEGER_CONVERSION = re.compile(
    r"astype\(|dtype=|\bint\d*\)|where\(.*, [01], [01]\)|\* 1$|^1 [-*] "
)
_INDEX_ERROR = re.compile("used as indices must be|only integers|indices must be integers")


def _list_indices(tree: FunctionTree) -> Iterator[ast.expr]:
    """Yield the index of each axis in each subscript of `tree`."""
    for node in tree.nodes:
        if isinstance(node, ast.Subscript):
            yield from node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]


def _may_hold_labels(node: ast.expr, tree: FunctionTree) -> bool:
    """Return whether `node` may be an array of the numbers 0 and 1."""
    if isinstance(node, ast.Name):
        values = [each.value for each in tree.list_assignments(node.id)]
        is_compared = bool(values) and f"{node.id} == " in tree.source.code
        is_converted = any(_INTEGER_CONVERSION.search(ast.unparse(each)) for each in values)
        is_alias = any(ast.unparse(each) in tree.parameters for each in values)
        return node.id in tree.parameters or is_compared or is_converted or is_alias
    return isinstance(node, ast.Call) and bool(_INTEGER_CONVERSION.search(ast.unparse(node)))


def correct_label_indices(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield a mask in place of each index of the function `node` that may hold 0/1 labels."""
    if node is not tree.root:
        return
    masks: list[tuple[ast.expr, ast.expr, int]] = []
    for index in _list_indices(tree):
        match index:
            case ast.UnaryOp(ast.Invert(), labels) | ast.BinOp(ast.Constant(1), ast.Sub(), labels):
                label = 0
            case _:
                labels, label = index, 1
        if _may_hold_labels(labels, tree):
            masks.append((index, labels, label))
    if not masks:
        return
    splices = [replace_node(e, f"({ast.unparse(labels)}) == {label}") for e, labels, label in masks]
    first, labels, _ = min(masks, key=lambda each: (each[0].lineno, each[0].col_offset))
    title = f"The entries of {ast.unparse(labels)} are used as indices, and not as a mask"
    explanation = "Only an array of booleans selects entries. Integers are read as positions."
    correction = tree.create_correction(first, splices, "index", "repair", title, explanation)
    if "used as indices must be" in tree.error_message:
        correction = correction._replace(evidence="effect")
    yield correction._replace(has_alternative_line=ast.unparse(labels) not in tree.parameters)


def correct_loop_over_values(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield a range of indices, if the loop `node` uses the values of an array as indices."""
    match node:
        case ast.For(ast.Name(id=name), array) | ast.comprehension(ast.Name(id=name), array):
            pass
        case _:
            return
    match array:
        case ast.Name(id=array_name) if array_name in tree.variables:
            has_error = bool(_INDEX_ERROR.search(tree.error_message))
        case ast.Call(ast.Name(id="range"), [ast.Name(id=array_name)]):
            has_error = "only integer scalar arrays" in tree.error_message
            if not has_error:
                return
        case _:
            return
    values = [ast.unparse(each.value) for each in tree.list_assignments(array_name)]
    if any(re.search(r"range\(|len\(|shape|size|where|nonzero", each) for each in values):
        return
    if any(ast.unparse(each) == name for each in _list_indices(tree)):
        title = f"The loop runs over the values of {array_name}, and not over their indices"
        splices = [replace_node(array, f"range(len({array_name}))")]
        correction = tree.create_correction(array, splices, "call", "progress", title)
        yield correction._replace(evidence="effect") if has_error else correction


INDEX_RULES = (correct_label_indices, correct_loop_over_values)
