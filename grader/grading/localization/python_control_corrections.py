"""The corrections of Python's control flow: loops, branches, indentation and returns."""

import ast
from collections.abc import Iterator, Sequence
from itertools import pairwise

from grader.grading.localization.corrections import TEMPORARY_PREFIX, Correction, Splice
from grader.grading.localization.python_function_tree import (
    FunctionTree,
    insert_after,
    insert_before,
    list_modified_names,
    list_names,
    replace_node,
)
from grader.grading.localization.python_syntax import get_function_name, list_targets

#: The numbers of consecutive statements whose indentation is changed. A `LineEdit` moves one.
_BLOCK_LENGTHS = (2, 3)


def _shift_lines(tree: FunctionTree, first_line: int, last_line: int, shift: int) -> list[Splice]:
    """Return the splices that add `shift` characters, or remove them, at the start of each line."""
    indentation = (tree.source.get_line(first_line) or " ")[0] * max(shift, 0)
    code_lines = tree.source.code.split("\n")
    return [
        Splice((line, 0), (line, max(-shift, 0)), indentation)
        for line in range(first_line, last_line + 1)
        if code_lines[line - 1].strip()
    ]


def _get_last_line(nodes: Sequence[ast.stmt]) -> int:
    return nodes[-1].end_lineno or nodes[-1].lineno


def _has_target(node: ast.AST) -> bool:
    return next(list_targets(node), None) is not None


def correct_loop_header(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield corrections of what the loop or comprehension `node` binds its variables to."""
    if not isinstance(node, ast.For | ast.comprehension):
        return
    target, items = node.target, node.iter
    match target:
        case ast.Tuple(elts=[ast.Name(id=first), ast.Name(id=second)]):
            title = f"The loop binds {first} and {second} to each other's values"
            splices = [replace_node(target, f"{second}, {first}")]
            yield tree.create_correction(target, splices, "order", "repair", title)
    match items:
        case ast.Call(
            func=ast.Name(id="enumerate"),
            args=[ast.Subscript(slice=ast.Slice(lower=ast.expr() as start)) as sliced],
            keywords=[],
        ):
            title = f"`enumerate` counts from 0, although `{ast.unparse(sliced)}` starts later"
            splices = [insert_after(sliced, f", {ast.unparse(start)}")]
            yield tree.create_correction(items, splices, "index", "repair", title)
        case ast.Tuple(elts=[start, stop]) | ast.List(elts=[start, stop]):
            title = f"The loop visits only the two values in `{ast.unparse(items)}`, not a range"
            for extent in (0, 1):
                code = f"range({ast.unparse(start)}, {ast.unparse(stop)} + {extent})"
                splices = [replace_node(items, code)]
                yield tree.create_correction(items, splices, "index", "repair", title)


def correct_iteration_axis(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield a transpose of the argument that the loop or comprehension `node` iterates over."""
    if isinstance(node, ast.For | ast.comprehension):
        items, name = node.iter, ast.unparse(node.iter)
        if name in tree.parameters:
            title = f"The loop over {name} visits its rows, and not its columns"
            loops = (each for each in tree.nodes if isinstance(each, ast.For | ast.comprehension))
            splices = [insert_after(e.iter, ".T") for e in loops if ast.unparse(e.iter) == name]
            yield tree.create_correction(items, splices, "transpose", "repair", title)


def correct_nested_loops(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield one loop over pairs, in place of two nested loops over the same number of items."""
    loops = getattr(node, "generators", [])
    if isinstance(node, ast.For) and len(node.body) == 1 and isinstance(node.body[0], ast.For):
        loops = [node, node.body[0]]
    for outer, inner in pairwise(loops):
        first, second = ast.unparse(outer.target), ast.unparse(inner.target)
        title = f"The nested loops combine every {first} with every {second}"
        if isinstance(outer.iter, ast.Name) and isinstance(inner.iter, ast.Name):
            splices = [
                insert_after(outer.target, f", {TEMPORARY_PREFIX}item"),
                replace_node(outer.iter, f"zip({outer.iter.id}, {inner.iter.id})"),
                replace_node(inner.iter, f"[{TEMPORARY_PREFIX}item]"),
            ]
            yield tree.create_correction(inner.iter, splices, "index", "repair", title)
        elif ast.unparse(outer.iter) == ast.unparse(inner.iter) and tree.parameters:
            splices = [replace_node(inner.iter, f"[{first}]")]
            yield tree.create_correction(inner.iter, splices, "index", "repair", title)


def correct_reused_counter(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield another name for the counter of the loop `node`, if an enclosing loop has it too."""
    if isinstance(node, ast.For) and isinstance(node.target, ast.Name):
        name = node.target.id
        loops = (each for each in tree.list_ancestors(node) if isinstance(each, ast.For))
        if any(ast.unparse(each.target) == name for each in loops):
            names = (e for each in (node.target, *node.body) for e in list_names(each, name))
            splices = [insert_before(each, TEMPORARY_PREFIX) for each in names]
            title = f"An inner loop reuses the counter {name}"
            yield tree.create_correction(node, splices, "name", "progress", title)


def correct_loop_variable_store(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield a store into the sequence of the loop `node`, if that assigns only its variable."""
    match node:
        case ast.For(ast.Tuple(targets), ast.Call(ast.Name(id="zip"), sequences)):
            pairs = list(zip(targets, sequences, strict=False))
        case ast.For(ast.Tuple([_, target]), ast.Call(ast.Name(id="enumerate"), [sequence])):
            pairs = [(target, sequence)]
        case ast.For(target, sequence):
            pairs = [(target, sequence)]
        case _:
            return
    index = TEMPORARY_PREFIX + "index"
    for target, sequence in pairs:
        name, code = ast.unparse(target), ast.unparse(sequence)
        stores = [
            each
            for each in ast.walk(node)
            if isinstance(each, ast.Assign | ast.AugAssign)
            and [(e.id, is_indexed) for e, is_indexed in list_targets(each)] == [(name, False)]
        ]
        if stores and isinstance(sequence, ast.Name | ast.Attribute):
            splices = [
                replace_node(node.target, f"{index}, ({ast.unparse(node.target)})"),
                replace_node(node.iter, f"enumerate({ast.unparse(node.iter)})"),
                *(insert_after(each, f"; {code}[{index}] = {name}") for each in stores),
            ]
            title = f"Assigning to the loop variable {name} does not change {code}"
            yield tree.create_correction(stores[0], splices, "index", "progress", title)


def correct_whole_store(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield a store of one entry, where the loop `node` replaces an array allocated before it."""
    if not (isinstance(node, ast.For) and isinstance(node.target, ast.Name)):
        return
    for name in sorted(tree.variables - tree.modified_names):
        assignments = tree.list_assignments(name)
        stores = [each for each in assignments if node in tree.list_ancestors(each)]
        if not stores or assignments[0] in stores or len(list_names(node, name)) > len(stores):
            continue
        if get_function_name(assignments[0].value).startswith(("zeros", "ones", "empty")):
            splices = [insert_after(each.targets[0], f"[{node.target.id}]") for each in stores]
            title = f"Each iteration replaces the whole of {name}, and not one entry"
            yield tree.create_correction(stores[0], splices, "index", "progress", title)


def correct_omitted_items(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield an item for the case that `node` skips, if that appends a literal conditionally."""
    match node:
        case ast.If(
            body=[
                ast.Expr(ast.Call(ast.Attribute(target, "append"), [ast.Constant(0 | 1 as item)]))
            ],
            orelse=[],
        ):
            name, siblings = ast.unparse(target), getattr(tree.parents[node], "body", [])
            following = siblings[siblings.index(node) + 1 :] if node in siblings else []
            if following and ast.unparse(following[0]).startswith(f"{name}.append("):
                title = f"The second `append` runs in both cases, so {name} gets extra items"
                splices = [insert_before(following[0], "else: ")]
                yield tree.create_correction(following[0], splices, "position", "progress", title)
                return
            code = f"({ast.unparse(node.test)}) or {name}.append({1 - item})"
            title = f"Nothing is appended to {name} when the condition is false"
            splices = [replace_node(node.test, code)]
            yield tree.create_correction(node, splices, "insertion", "progress", title)
        case ast.ListComp(ast.Constant(0 | 1 as item), [ast.comprehension(target, items, [test])]):
            value = ast.IfExp(test, node.elt, ast.Constant(1 - item))
            code = ast.unparse(ast.ListComp(value, [ast.comprehension(target, items, [], 0)]))
            title = "The comprehension's `if` drops the items for which it is false"
            splices = [replace_node(node, code)]
            yield tree.create_correction(node, splices, "condition", "progress", title)
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.List(elts=[_, *_])):
            if f"{name}.append(" in tree.source.code:
                title = f"{name} is not empty before the loop appends to it"
                splices = [replace_node(node.value, "[]")]
                yield tree.create_correction(node, splices, "constant", "repair", title)


def correct_loop_else(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield an indentation of the `else` of the loop `node`, if its body ends with an `if`."""
    if not (isinstance(node, ast.For | ast.While) and node.orelse):
        return
    branch = node.body[-1]
    if isinstance(branch, ast.If):
        first_line, shift = _get_last_line(node.body) + 1, branch.col_offset - node.col_offset
        splices = _shift_lines(tree, first_line, _get_last_line(node.orelse), shift)
        title = "The `else` belongs to the loop, and not to the `if`"
        explanation = "It runs once, after the last iteration."
        line = splices[0].start[0]
        yield Correction(tree.source, line, splices, "position", "progress", title, explanation)


def correct_early_exit(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield a condition that never holds, if the branch `node` only leaves an iteration."""
    match node:
        case ast.If(body=[*_, ast.Break() | ast.Continue() as jump], orelse=[]):
            loops = (e for e in tree.list_ancestors(node) if isinstance(e, ast.For | ast.While))
            # Without its `break`, a `while` loop may not end.
            # The branch of a `continue` can do work that must stay.
            has_work = isinstance(jump, ast.Continue) and any(map(_has_target, node.body))
            if isinstance(next(loops, None), ast.For) and not has_work:
                is_break = isinstance(jump, ast.Break)
                effect = "ends the loop too early" if is_break else "skips necessary iterations"
                title = f"The condition of the `{ast.unparse(jump)}` {effect}"
                splices = [replace_node(node.test, "False")]
                yield tree.create_correction(node, splices, "condition", "repair", title)


def correct_skipped_statement(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield an `else` for one statement, in place of each `continue` in the loop `node`."""
    if not isinstance(node, ast.For | ast.While):
        return
    for branch, following in pairwise(node.body[:-1]):
        match branch:
            case ast.If(body=[_, *_, ast.Continue() as jump], orelse=[]) if _has_target(following):
                last_nodes = (each for each in ast.walk(node.body[-1]) if _has_target(each))
                names = [name for each in last_nodes for name in list_modified_names(each)]
                if names and not hasattr(following, "body"):
                    splices = [replace_node(jump, "pass"), insert_before(following, "else: ")]
                    title = f"The `continue` also skips the update of {names[0]}"
                    yield tree.create_correction(jump, splices, "position", "repair", title)


def correct_missing_return(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield a `return` of the last value that the function `node` computes, if it has none."""
    if not isinstance(node, ast.FunctionDef):
        return
    if any(isinstance(each, ast.Return) and each.value for each in ast.walk(node)):
        return
    last = node.body[-1]
    match last:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AugAssign(target=ast.Name(id=name)):
            splice = insert_after(last, f"; return {name}")
        case ast.Expr(ast.Call(ast.Name(id="print"), args=arguments)):
            values = [each for each in arguments if not isinstance(each, ast.Constant)]
            splice = replace_node(last, f"return {', '.join(map(ast.unparse, values))}")
        case ast.Expr():
            splice = insert_before(last, "return ")
        case _:
            return
    is_helper = tree.is_helper or node is not tree.root
    title = f"{node.name} has no `return`, so its caller gets None" if is_helper else ""
    yield tree.create_correction(last, [splice], "insertion", "progress", title)


def correct_hidden_error(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield a `raise` in the handler `node`, if that only substitutes a literal."""
    match node:
        case ast.ExceptHandler(
            body=[ast.Pass() | ast.Continue() | ast.Return(ast.Constant()) as statement]
        ) if node.type is None or ast.unparse(node.type) == "Exception":
            splices = [replace_node(statement, "raise")]
            yield tree.create_correction(
                node, splices, "removal", "effect", "An `except` clause hides an error"
            )


def correct_block_indentation(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield moves of several statements across the end of the loop `node`."""
    if not isinstance(node, ast.For | ast.While) or node.orelse:
        return
    siblings = getattr(tree.parents[node], "body", [])
    following = siblings[siblings.index(node) + 1 :] if node in siblings else []
    shift = node.body[0].col_offset - node.col_offset
    for length in _BLOCK_LENGTHS:
        blocks = []
        if len(following) >= length and not isinstance(following[length - 1], ast.Return):
            blocks.append((following[:length], shift, "outside the loop that needs them"))
        # Without its last statements, a `while` loop may not end.
        if len(node.body) > length and isinstance(node, ast.For):
            blocks.append((node.body[-length:], -shift, "inside a loop where they do not belong"))
        for block, block_shift, position in blocks:
            splices = _shift_lines(tree, block[0].lineno, _get_last_line(block), block_shift)
            title = f"{length} statements are {position}"
            yield tree.create_correction(block[0], splices, "position", "repair", title)


def correct_branch_indentation(node: ast.AST, tree: FunctionTree) -> Iterator[Correction]:
    """Yield the last statements of the branch `node` after it, if no `LineEdit` can move them."""
    if not isinstance(node, ast.If):
        return
    body = node.orelse or node.body
    for length in range(1, min(len(body), _BLOCK_LENGTHS[-1] + 1)):
        first = body[-length]
        if length > 1 or hasattr(first, "body"):
            shift = node.col_offset - first.col_offset
            splices = _shift_lines(tree, first.lineno, _get_last_line(body), shift)
            title = "The last statements of a branch are indented too far, so they depend on it"
            yield tree.create_correction(first, splices, "position", "repair", title)


CONTROL_RULES = (
    correct_loop_header,
    correct_nested_loops,
    correct_reused_counter,
    correct_loop_variable_store,
    correct_whole_store,
    correct_omitted_items,
    correct_loop_else,
    correct_early_exit,
    correct_skipped_statement,
    correct_missing_return,
    correct_hidden_error,
)
