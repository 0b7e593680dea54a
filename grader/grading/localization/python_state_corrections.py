"""The corrections of shared and stale state in Python: aliases, defaults and closures."""

import ast
import re
from collections.abc import Iterator

from grader.grading.localization.corrections import TEMPORARY_PREFIX, Correction
from grader.grading.localization.python_function_tree import (
    FunctionTree,
    assign_before,
    insert_after,
    insert_before,
    list_modified_names,
    list_names,
    replace_node,
)
from grader.grading.localization.python_syntax import get_function_name, list_targets

_VIEW_FUNCTIONS = frozenset(
    {"asarray", "asanyarray", "asmatrix", "atleast_1d", "atleast_2d", "ravel", "reshape"}
    | {"squeeze", "transpose", "view"}
)
_ITERATOR_FUNCTIONS = frozenset({"zip", "map", "filter", "enumerate", "iter", "reversed"})
_ALIAS_EXPLANATION = "Assignment, slicing and reshaping share an array's entries, and copy none."


def _find_viewed_name(node: ast.expr, tree: FunctionTree) -> str | None:
    """Return the variable whose entries the value of `node` can share, or None."""
    match node:
        case ast.Name(id=name) if name in tree.variables:
            return name
        case ast.Attribute(value=value, attr="T" | "values"):
            return _find_viewed_name(value, tree)
        case ast.Subscript(value=value, slice=ast.Slice() | ast.Tuple()):
            return _find_viewed_name(value, tree)
        case ast.Call(func=ast.Attribute(value=value, attr=name)) if name in _VIEW_FUNCTIONS:
            names = (_find_viewed_name(each, tree) for each in (value, *node.args[:1]))
            return next(filter(None, names), None)
    return None


def correct_mutable_default(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield a reset of each parameter of the function `node` whose default value is stale."""
    if not isinstance(node, ast.FunctionDef):
        return
    for parameter, default in zip(node.args.args[::-1], node.args.defaults[::-1], strict=False):
        name = parameter.arg
        is_captured = isinstance(default, ast.Name) and default.id in tree.variables - {name}
        if is_captured or (name in tree.modified_names and not isinstance(default, ast.Constant)):
            splices = assign_before(node.body[0], name, ast.unparse(default))
            title = f"The default value of {name} keeps its entries from earlier calls"
            if is_captured:
                title = f"The default value of {name} stays the first {ast.unparse(default)}"
            explanation = "Python creates a default value once, and every call shares it."
            yield tree.create_correction(default, splices, "name", "progress", title, explanation)


def correct_alias(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield a copy, if `node` gives a second name to an object that is modified in place."""
    match node:
        case ast.Assign(targets=[ast.Name(id=first), ast.Name(id=second), *_], value=value):
            if {first, second} & tree.modified_names and not isinstance(value, ast.Constant):
                code = "; ".join(
                    ast.unparse(ast.Assign([e], value, lineno=0)) for e in node.targets
                )
                title = f"{first} and {second} are the same array, so each overwrites the other"
                explanation = "A chained assignment binds all its names to one object."
                splices = [replace_node(node, code)]
                yield tree.create_correction(node, splices, "name", "progress", title, explanation)
        case ast.Assign(targets=[ast.Name(id=alias)], value=value):
            name = _find_viewed_name(value, tree)
            if name and name != alias and {name, alias} & tree.modified_names:
                title = f"{alias} is not a copy of {name}, so a change to one changes both"
                splices = [insert_after(value, ".copy()")]
                yield tree.create_correction(
                    node, splices, "call", "progress", title, _ALIAS_EXPLANATION
                )
        case ast.Call(func=ast.Attribute(value=ast.Name(id=target), attr="append"), args=[item]):
            name = _find_viewed_name(item, tree)
            if name in tree.modified_names:
                title = f"Every item of {target} is the same object, {name}, which changes later"
                explanation = "`append` stores a reference to its argument, and not a copy."
                splices = [insert_after(item, ".copy()")]
                yield tree.create_correction(node, splices, "call", "progress", title, explanation)


def correct_helper_side_effect(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield corrections of a helper that modifies an argument, or that only rebinds one."""
    if not tree.is_helper or not isinstance(node, ast.stmt):
        return
    function_name = tree.root.name
    has_result = any(isinstance(e, ast.Return | ast.Yield) and e.value for e in tree.nodes)
    for name in list_modified_names(node):
        if name in tree.parameters and name != "self" and has_result:
            splices = assign_before(tree.root.body[0], name, f"{name}.copy()")
            title = f"{function_name} changes its argument {name}, which its caller still needs"
            explanation = "A function receives the caller's array, and not a copy."
            yield tree.create_correction(node, splices, "call", "progress", title, explanation)
    match node:
        case ast.Assign(targets=[ast.Name(id=name) as target]):
            if name in tree.parameters and not has_result:
                title = f"The new {name} is local to {function_name}, and never reaches its caller"
                explanation = "An assignment to a parameter does not change the caller's variable."
                splices = [insert_after(target, "[:]")]
                yield tree.create_correction(node, splices, "name", "progress", title, explanation)


def correct_late_binding(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield an early binding of each loop counter that the lambda or function `node` reads."""
    if not isinstance(node, ast.Lambda | ast.FunctionDef):
        return
    for ancestor in tree.list_ancestors(node):
        for loop in getattr(ancestor, "generators", [ancestor]):
            is_loop = isinstance(loop, ast.For | ast.comprehension)
            if not (is_loop and list_names(node, name := ast.unparse(loop.target))):
                continue
            if isinstance(node, ast.Lambda):
                subject = "lambda"
                splices = [replace_node(node, f"(lambda {name}: {ast.unparse(node)})({name})")]
            else:
                subject = node.name
                splices = [insert_after(e, f", {name}={name}") for e in node.args.args[-1:]]
            title = f"Every {subject} uses the last value of {name}"
            explanation = "A function reads a variable when it is called, not when it is created."
            yield tree.create_correction(node, splices, "name", "progress", title, explanation)


def correct_exhausted_iterator(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield a list in place of an iterator that `node` stores in a variable."""
    match node:
        case ast.Assign(targets=[ast.Name(id=name)], value=value):
            is_call = isinstance(value, ast.Call) and isinstance(value.func, ast.Name)
            is_iterator = is_call and get_function_name(value) in _ITERATOR_FUNCTIONS
            callee = tree.find_callee(value) if isinstance(value, ast.Call) else None
            is_iterator |= callee is not None and bool(re.search(r"\byield\b", callee.body))
            if is_iterator or isinstance(value, ast.GeneratorExp):
                title = f"{name} is an iterator, not a list"
                explanation = "An iterator has no length and no index, and can be read only once."
                splices = [replace_node(value, f"[*{ast.unparse(value)}]")]
                yield tree.create_correction(node, splices, "call", "progress", title, explanation)


def correct_overwritten_input(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield a snapshot of each array that `node` reads after other stores have changed it."""
    if not isinstance(node, ast.Assign | ast.AugAssign):
        return
    loop = tree.parents[node]
    for name in list_modified_names(node):
        stores = [each for each in tree.nodes if name in list_modified_names(each)]
        siblings = [e for e in stores if tree.parents[e] is loop and isinstance(e, ast.stmt)]
        first = loop if isinstance(loop, ast.For) and siblings == [node] else siblings[0]
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        stored = [each.value for each in targets if isinstance(each, ast.Subscript)]
        reads = [each for each in list_names(node, name) if each not in stored]
        if first is node or not (reads and stored):
            continue
        snapshot = TEMPORARY_PREFIX + name
        splices = assign_before(first, snapshot, f"{name}.copy()")
        splices += [insert_before(each, TEMPORARY_PREFIX) for each in reads]
        title = f"{name} is read after some of its entries have been overwritten"
        yield tree.create_correction(node, splices, "name", "repair", title)


def correct_overwritten_size(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield the size that `node` assigns as each divisor, if its variable is assigned again."""
    match node:
        case ast.Assign(targets=[ast.Name(id=name)], value=value):
            uses = list_names(tree.root, name)
            stores = [e for e in uses if isinstance(e.ctx, ast.Store) and e.lineno > node.lineno]
            if not stores or not re.fullmatch(
                r"len\(\w+\)|\w+\.(?:size|shape\[0\])", ast.unparse(value)
            ):
                return
            divisors = [
                e.right
                for e in tree.nodes
                if isinstance(e, ast.BinOp) and isinstance(e.op, ast.Div)
            ]
            reads = [each for divisor in divisors for each in list_names(divisor, name)]
            splices = [insert_before(each, TEMPORARY_PREFIX) for each in dict.fromkeys(reads)]
            splices.append(insert_before(node, f"{TEMPORARY_PREFIX}{name} = "))
            title = f"{name} is reused for another value, while it is still needed as a size"
            first = min(stores, key=lambda each: each.lineno)
            yield tree.create_correction(first, splices, "name", "repair", title)


def correct_overwritten_variable(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield the previous value of a variable that `node` assigns, for its last readers."""
    body = tree.root.body
    if not isinstance(node, ast.Assign | ast.For) or node not in body:
        return
    index = body.index(node)
    is_conversion = isinstance(node, ast.Assign) and not any(
        isinstance(each, ast.BinOp) for each in ast.walk(node)
    )
    for target, is_indexed in list_targets(node):
        name = target.id
        has_value = name in tree.parameters or any(list_names(each, name) for each in body[:index])
        readers = [each for each in body[index + 1 :] if list_names(each, name)]
        has_value &= isinstance(node, ast.Assign) or name in tree.parameters
        if is_indexed or not has_value or is_conversion or name in tree.modified_names:
            continue
        # Unless some statement needs the new value, the assignment itself is the fault.
        for start in range(isinstance(node, ast.Assign), len(readers))[:2]:
            reads = [each for reader in readers[start:] for each in list_names(reader, name)]
            if all(isinstance(each.ctx, ast.Load) for each in reads):
                splices = assign_before(node, TEMPORARY_PREFIX + name, name)
                splices += [insert_before(each, TEMPORARY_PREFIX) for each in reads]
                title = f"{name} is overwritten, while a later line needs its previous value"
                yield tree.create_correction(node, splices, "name", "repair", title)


def correct_rebound_view(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield a store through the view that `node` rebinds, if nothing reads its new value."""
    match node:
        case ast.Assign(targets=[ast.Name(id=name) as target]):
            first = tree.list_assignments(name)[0]
            array_name = _find_viewed_name(first.value, tree)
            is_read = any(e.lineno > (node.end_lineno or 0) for e in list_names(tree.root, name))
            if array_name and first is not node and not is_read:
                title = f"The assignment rebinds {name}, and does not change {array_name}"
                splices = [insert_after(target, "[:]")]
                yield tree.create_correction(node, splices, "index", "repair", title)


def correct_stale_variable(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield each iteration's value of a variable of the loop `node`, for a later loop's reads."""
    if not (isinstance(node, ast.For) and node in tree.root.body):
        return
    later = tree.root.body[tree.root.body.index(node) + 1 :]
    loops = [each for each in later if isinstance(each, ast.For)]
    values = f"{TEMPORARY_PREFIX}values"
    for store in (each for each in node.body if isinstance(each, ast.Assign)):
        name = ast.unparse(store.targets[0])
        reads = [each for loop in loops for each in list_names(loop, name)]
        if not reads or list_names(store.value, name):
            continue
        if any(isinstance(e.ctx, ast.Store) for each in later for e in list_names(each, name)):
            continue
        title = f"{name} is stale: it keeps its last value from an earlier loop"
        for loop in (e for e in tree.list_ancestors(reads[0]) if isinstance(e, ast.For)):
            splices = assign_before(node, values, "{}")
            splices.append(insert_before(store, f"{values}[{ast.unparse(node.target)}] = "))
            splices += [replace_node(e, f"{values}[{ast.unparse(loop.target)}]") for e in reads]
            yield tree.create_correction(reads[0], splices, "name", "progress", title)


STATE_RULES = (
    correct_stale_variable,
    correct_rebound_view,
    correct_overwritten_size,
    correct_mutable_default,
    correct_alias,
    correct_helper_side_effect,
    correct_late_binding,
    correct_exhausted_iterator,
    correct_overwritten_variable,
)
