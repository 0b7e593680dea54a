"""The corrections of Python errors for a wrong number of arguments or of unpacked values."""

import ast
import re
from collections.abc import Iterator
from copy import replace

from grader.calls import CallError
from grader.grading.localization.corrections import TEMPORARY_PREFIX, Correction, RequiredEvidence
from grader.grading.localization.python_function_tree import FunctionTree, list_names, replace_node

_MISSING_VALUES = re.compile(r"not enough values to unpack \(expected \d+, got (\d+)\)")


def _is_unread(target: ast.expr, tree: FunctionTree) -> bool:
    if not isinstance(target, ast.Name):
        return False
    return not any(isinstance(each.ctx, ast.Load) for each in list_names(tree.root, target.id))


def _correct_unpacking(node: ast.AST, tree: FunctionTree, text: str) -> Iterator[Correction]:
    """Yield as many targets as there are values, by dropping unread names or surplus values."""
    if not (isinstance(node, ast.Assign) and isinstance(pattern := node.targets[0], ast.Tuple)):
        return
    targets = pattern.elts
    unread = [each for each in targets if _is_unread(each, tree)]
    missing = _MISSING_VALUES.search(text)
    if "too many values to unpack" in text:
        is_ambiguous = True
        code = ast.unparse(ast.Tuple([*targets, ast.Starred(ast.Name(f"{TEMPORARY_PREFIX}rest"))]))
    elif missing or "cannot unpack non-iterable" in text:
        surplus_count = len(targets) - (int(missing[1]) if missing else 1)
        if not 0 < surplus_count <= len(unread) or "NoneType" in text:
            return
        kept = [each for each in targets if each not in unread[-surplus_count:]]
        is_ambiguous = surplus_count < len(unread)
        code = ast.unparse(ast.Tuple(kept) if missing else kept[0])
    else:
        return
    title = "The numbers of variables and values differ"
    correction = tree.create_correction(
        node, [replace_node(pattern, code)], "name", "effect", title
    )
    yield correction._replace(is_ambiguous=is_ambiguous)


def _correct_argument_count(node: ast.AST, tree: FunctionTree, text: str) -> Iterator[Correction]:
    """Yield the call `node` without a surplus argument, or with a parameter's namesake added."""
    if not isinstance(node, ast.Call) or node.keywords or not (callee := tree.find_callee(node)):
        return
    if not re.search(rf"\b{callee.name}\(\) (?:missing|takes)", text):
        return
    arguments, parameters = node.args, callee.parameters
    names = list(map(ast.unparse, arguments))
    variants: list[tuple[list[ast.expr], str]] = []
    if len(arguments) == len(parameters) + 1:
        for index, name in enumerate(names):
            if name not in parameters:
                title = f"{callee.name} does not take the argument `{name}`"
                variants.append(([*arguments[:index], *arguments[index + 1 :]], title))
    elif len(arguments) == len(parameters) - 1:
        for index, name in enumerate(parameters):
            if name in tree.variables and name not in names:
                title = f"{name} is not passed to {callee.name}"
                variants.append(([*arguments[:index], ast.Name(name), *arguments[index:]], title))
    evidence: RequiredEvidence = "effect" if len(variants) == 1 else "progress"
    for variant, title in variants:
        splices = [replace_node(node, ast.unparse(replace(node, args=variant)))]
        yield tree.create_correction(node, splices, "call", evidence, title)


def list_count_corrections(tree: FunctionTree, error: CallError) -> Iterator[Correction]:
    """Yield the corrections of the line that raised `error`, if that reports a wrong count."""
    if error.file != str(tree.source.path):
        return
    for node in tree.nodes:
        if getattr(node, "lineno", 0) == error.line:
            yield from _correct_unpacking(node, tree, error.message)
            yield from _correct_argument_count(node, tree, error.message)
