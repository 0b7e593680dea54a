"""The corrections of a Python variable's initial value."""

import ast
from collections.abc import Iterator

from grader.grading.localization.corrections import Correction
from grader.grading.localization.python_function_tree import FunctionTree, list_names, replace_node
from grader.grading.localization.python_syntax import get_function_name, list_targets

_SIZE_NAMES = frozenset({"len", "shape", "size", "zeros_like", "ones_like", "empty_like"})


def _is_size_read(name: ast.Name, tree: FunctionTree) -> bool:
    parent = tree.parents[name]
    return (get_function_name(parent) or getattr(parent, "attr", "")) in _SIZE_NAMES


def _list_value_reads(node: ast.AST, tree: FunctionTree) -> list[ast.Name]:
    """Return the reads of variables in `node`, except those that only query a size."""
    names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
    reads = (each for each in names if isinstance(each.ctx, ast.Load) and each.id in tree.variables)
    return [each for each in reads if not _is_size_read(each, tree)]


def _is_constant(node: ast.expr, tree: FunctionTree) -> bool:
    """Return whether the entries of `node` depend on no argument, although its shape may."""
    if get_function_name(node) in ("zeros", "ones", "zeros_like", "ones_like"):
        return True
    has_number = any(type(getattr(e, "value", None)) in (int, float) for e in ast.walk(node))
    return has_number and not any(list_names(node, each) for each in tree.variables)


def _list_unread_parameters(tree: FunctionTree) -> Iterator[str]:
    """Yield the parameters whose entries are not read before they are first assigned."""
    reads = _list_value_reads(tree.root, tree)
    for name in tree.parameters:
        ends = (each.end_lineno for each in tree.list_assignments(name))
        end_line = next(ends, None) or tree.root.end_lineno or 0
        if not any(each.id == name and each.lineno <= end_line for each in reads):
            yield name


def _list_updates(name: str, tree: FunctionTree) -> list[ast.Assign | ast.AugAssign]:
    """Return the statements in loops that assign the variable `name`, or its entries."""
    return [
        statement
        for statement in tree.nodes
        if isinstance(statement, ast.Assign | ast.AugAssign)
        and any(target.id == name for target, _ in list_targets(statement))
        and any(isinstance(e, ast.For | ast.While) for e in tree.list_ancestors(statement))
    ]


def _is_accumulation(statement: ast.stmt) -> bool:
    """Return whether `statement` adds a term to its target, or subtracts one."""
    match statement:
        case ast.AugAssign(op=ast.Add() | ast.Sub()):
            return True
        case ast.Assign([target], ast.BinOp(left, ast.Add() | ast.Sub())):
            return ast.unparse(target) == ast.unparse(left)
    return False


def correct_ignored_argument(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield each argument that is never read, in place of the constant that `node` assigns."""
    match node:
        case ast.Assign([ast.Name(id=name)], value) if node in tree.root.body:
            if not _is_constant(value, tree) or ast.unparse(value) in ("0", "0.0"):
                return
            for parameter in _list_unread_parameters(tree):
                title = f"{name} is set to a constant, and the argument {parameter} is never used"
                if name == parameter:
                    title = f"The argument {name} is overwritten with a constant before it is used"
                code = parameter if isinstance(value, ast.Constant) else f"{parameter} * 1.0"
                splices = [replace_node(value, code)]
                yield tree.create_correction(node, splices, "name", "progress", title)


def correct_initial_sum(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield zero in place of the initial value that `node` gives to a sum in a later loop."""
    match node:
        case ast.Assign([ast.Name(id=name)], value) if name not in tree.parameters:
            updates = [each for each in _list_updates(name, tree) if each is not node]
        case _:
            return
    if not updates or not all(e.lineno > node.lineno and _is_accumulation(e) for e in updates):
        return
    code = ast.unparse(value)
    if code == "None":
        title = f"{name} is still None when the loop adds to it"
        splices = [replace_node(value, "0")]
        yield tree.create_correction(node, splices, "constant", "progress", title)
        return
    # A loop's counter and an iterate are read in their loop, and need not start at zero.
    loop = [e for e in tree.list_ancestors(updates[0]) if isinstance(e, ast.For | ast.While)][-1]
    own_reads = {each for update in updates for each in list_names(update, name)}
    is_iterate = any(
        list_names(each.value, name)[isinstance(each, ast.Assign) :] for each in updates
    )
    if is_iterate or not own_reads.issuperset(list_names(loop, name)):
        return
    is_zero = code in ("0", "0.0") or "zeros" in code or "[0" in code
    # A computed initial value is a term of the sum, and its own fault would disappear with it.
    is_copy = code.removesuffix(".copy()") in tree.parameters
    if (is_copy or _is_constant(value, tree)) and not (is_zero or tree.is_list(name)):
        title = f"The sum {name} starts from `{code}`, and not from zero"
        splices = [replace_node(value, f"0 * ({code})")]
        yield tree.create_correction(node, splices, "constant", "progress", title)


def correct_tuple_store(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield a list in place of the tuple that `node` assigns, if its items are assigned later."""
    match node:
        case ast.Assign([ast.Name(id=name)], ast.Tuple() as value) if name in tree.modified_names:
            splices = [replace_node(value, f"[*{ast.unparse(value)}]")]
            title = f"{name} is a tuple, whose items cannot be assigned"
            yield tree.create_correction(node, splices, "call", "progress", title)


INITIAL_VALUE_RULES = (correct_ignored_argument, correct_initial_sum, correct_tuple_store)
