"""The element-wise form of Python conditions and scalar operations that are given an array."""

import ast
import re
from collections.abc import Iterator
from functools import reduce
from itertools import pairwise

from grader.grading.localization.corrections import TEMPORARY_PREFIX, Splice
from grader.grading.localization.python_function_tree import (
    FunctionTree,
    insert_after,
    insert_before,
    replace_node,
)

#: A condition with one of these tests a type or a shape, and not the entries of an array.
_SCALAR_TEST = re.compile(r"\b(?:is|in|ndim|shape|size|len|type|isinstance|isscalar|any|all)\b")
#: A branch with one of these combines entries, so it has no element-wise form.
_REDUCTION = re.compile(r"\b(?:sum|mean|dot|matmul|append)\b|@")
_LOOP_TYPES = (ast.For, ast.While, ast.ListComp, ast.GeneratorExp)


class _ConditionVectorizer(ast.NodeTransformer):
    """Replaces `and`, `or`, chained comparisons and conditional expressions with numpy calls."""

    def __init__(self, numpy: str) -> None:
        self._numpy = numpy

    def _create_call(self, name: str, *arguments: ast.expr) -> ast.expr:
        return ast.Call(ast.Name(f"{self._numpy}.{name}"), list(arguments))

    def _join_operands(self, name: str, operands: list[ast.expr]) -> ast.expr:
        return reduce(lambda left, right: self._create_call(name, left, right), operands)

    def visit(self, node: ast.AST) -> ast.AST:
        """Return the element-wise form of `node`, which it modifies."""
        match self.generic_visit(node):
            case ast.IfExp(test, body, other):
                return self._create_call("where", test, body, other)
            case ast.UnaryOp(ast.Not(), operand):
                return self._create_call("logical_not", operand)
            case ast.BoolOp(operator, operands):
                return self._join_operands(f"logical_{type(operator).__name__.lower()}", operands)
            case ast.Compare(first, operators, others):
                pairs = zip(operators, pairwise([first, *others]), strict=True)
                comparisons: list[ast.expr] = [
                    ast.Compare(left, [operator], [right]) for operator, (left, right) in pairs
                ]
                return self._join_operands("logical_and", comparisons)
        return node


def _vectorize_expression(node: ast.expr, tree: FunctionTree) -> str:
    copy = ast.parse(f"({ast.unparse(node)})", mode="eval")
    return ast.unparse(_ConditionVectorizer(tree.numpy).visit(copy))


def _may_test_array(test: ast.expr, tree: FunctionTree) -> bool:
    """Return whether `test` may be meant for each entry. In a loop, it rather lacks an index."""
    is_in_loop = any(isinstance(each, _LOOP_TYPES) for each in tree.list_ancestors(test))
    return not is_in_loop and not _SCALAR_TEST.search(ast.unparse(test))


def splice_array_condition(node: ast.AST, tree: FunctionTree, text: str) -> Iterator[Splice]:
    """Yield the element-wise form of the expression `node`, if `text` reports an array's truth."""
    if "truth value" not in text or isinstance(tree.parents.get(node), ast.If):
        return
    match node:
        case ast.IfExp(test, body, other):
            if any(_REDUCTION.search(ast.unparse(each)) for each in (body, other)):
                return
        case ast.BoolOp() | ast.Compare(ops=[_, _, *_]):
            test = node
        case _:
            return
    if _may_test_array(test, tree) and not _is_in_conditional(node, tree):
        yield replace_node(node, _vectorize_expression(node, tree))


def _is_in_conditional(node: ast.AST, tree: FunctionTree) -> bool:
    """Return whether `node` is part of an expression that is vectorized as a whole."""
    return any(isinstance(each, ast.IfExp | ast.BoolOp) for each in tree.list_ancestors(node))


def _splice_masked_assignment(
    statement: ast.stmt, mask: str, tree: FunctionTree
) -> list[Splice] | None:
    """Return the splices that limit `statement` to the entries of `mask`, or None if none can."""
    match statement:
        case ast.Assign([ast.Name(id=name)], value):
            earlier = [e for e in tree.list_assignments(name) if e.lineno < statement.lineno]
            default = name if earlier or name in tree.parameters else "0"
        case ast.AugAssign(_, ast.Add() | ast.Sub(), value):
            # An update in place could not change the shape of its target.
            name = ast.unparse(statement.target)
            sign = "+" if isinstance(statement.op, ast.Add) else "-"
            code = f"{name} = {name} {sign} {tree.numpy}.where({mask}, {ast.unparse(value)}, 0)"
            return [replace_node(statement, code)]
        case _:
            return None
    where = f"{tree.numpy}.where({mask}, "
    return [insert_before(value, where), insert_after(value, f", {default})")]


def _splice_branch_header(node: ast.If, tree: FunctionTree) -> list[Splice]:
    """Return the splice that makes the `else` or `elif` of `node` an `if` of its own."""
    last_line = node.body[-1].end_lineno or 0
    for line in range(last_line + 1, node.orelse[0].lineno + 1):
        if header := re.match(r"\s*(else|elif)\b", tree.source.get_line(line) or ""):
            code = "if True" if header[1] == "else" else "if"
            return [Splice((line, header.start(1)), (line, header.end(1)), code)]
    return []


def _list_branches(node: ast.If) -> tuple[list[ast.If], list[ast.stmt]]:
    """Return `node` with each of its `elif` branches, and the statements of the final `else`."""
    chain = [node]
    while len(others := chain[-1].orelse) == 1 and isinstance(others[0], ast.If):
        if others[0].col_offset != node.col_offset:
            break
        chain.append(others[0])
    return chain, chain[-1].orelse


def splice_array_branch(node: ast.AST, tree: FunctionTree, text: str) -> Iterator[Splice]:
    """Yield masked assignments in place of the branches of `node`, which then all run."""
    if "truth value" not in text or not isinstance(node, ast.If) or node not in tree.root.body:
        return
    chain, final_body = _list_branches(node)
    if not all(_may_test_array(each.test, tree) for each in chain):
        return
    following = tree.root.body[tree.root.body.index(node) + 1 :]
    is_returning = all(isinstance(each.body[-1], ast.Return) for each in chain)
    bodies = [*(each.body for each in chain), final_body or (following if is_returning else [])]
    if any(_REDUCTION.search(ast.unparse(each)) for body in bodies for each in body):
        return
    masks = [f"{TEMPORARY_PREFIX}mask{each.lineno}" for each in chain]
    splices: list[Splice] = []
    for index, (branch, mask) in enumerate(zip(chain, masks, strict=True)):
        test = _vectorize_expression(branch.test, tree)
        if not isinstance(branch.test, ast.Compare | ast.BoolOp | ast.UnaryOp):
            test = f"({test}) != 0"
        for earlier_mask in masks[:index]:
            test = f"({test}) & ~{earlier_mask}"
        splices.append(replace_node(branch.test, f"({mask} := {test}) is not None"))
        splices += _splice_branch_header(branch, tree) if branch.orelse else []
    final_mask = " & ".join(f"~{each}" for each in masks)
    for body, mask in zip(bodies, [*masks, final_mask], strict=True):
        for statement in body:
            if isinstance(statement, ast.Return) and statement.value and is_returning:
                result = ast.unparse(statement.value)
                if mask is final_mask:
                    values = ", ".join(f"{each}_value" for each in masks)
                    code = f"return {tree.numpy}.select([{', '.join(masks)}], [{values}], {result})"
                else:
                    code = f"{mask}_value = {result}"
                splices.append(replace_node(statement, code))
            elif masked := _splice_masked_assignment(statement, mask, tree):
                splices += masked
            else:
                return
    yield from splices


def splice_scalar_operation(node: ast.AST, tree: FunctionTree, text: str) -> Iterator[Splice]:
    """Yield the element-wise form of an operation that takes only one number."""
    if not re.search("scalar|truth value|__round__", text):
        return
    match node:
        case ast.Call(ast.Name(id="int"), [operand]):
            yield replace_node(node, f"{tree.numpy}.asarray({ast.unparse(operand)}).astype(int)")
        case ast.Call(ast.Name(id="float"), [operand]) if "converted to Python scalars" in text:
            if _may_test_array(operand, tree) and not _REDUCTION.search(ast.unparse(operand)):
                yield replace_node(node, f"{tree.numpy}.asarray({ast.unparse(operand)}, float)")
        case ast.Call(ast.Name(id="round") as function):
            yield replace_node(function, f"{tree.numpy}.round")
        case ast.UnaryOp(ast.Not(), operand) if not _is_in_conditional(node, tree):
            yield replace_node(node, f"{tree.numpy}.logical_not({ast.unparse(operand)})")
        case ast.Call(ast.Name(id="max" | "min" as name) as function, [_, _]):
            yield replace_node(function, f"{tree.numpy}.{name}imum")
