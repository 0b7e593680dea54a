"""Rules for a defect in the data flow or control flow of a function that is known to fail."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grader.diagnosis import Diagnosis, create_diagnosis
from grader.judge.causes.blocks import Node
from grader.judge.causes.context import PLACEHOLDER, FailureContext

_NUMBER = re.compile(r"-?\d[\d.]*+(?:e-?\d++)?")
_EXIT = re.compile(r"\b(?:break|return|continue)\b")


class Defect(NamedTuple):
    """A diagnosis, and the variable whose value the defect corrupts."""

    variable: str | None
    diagnosis: Diagnosis


def _create_defect(variant: str, name: str, node: Node, **fields: object) -> Defect:
    entry = f"data-flow.{variant}"
    return Defect(name, create_diagnosis(entry, name=name, line=node.line, **fields))


def _is_read(name: str, nodes: Sequence[Node]) -> bool:
    return any(each.reads_variable(name) for each in nodes)


def _is_initializer(node: Node) -> bool:
    return node.replaces_target and bool(PLACEHOLDER.fullmatch(node.value))


def _is_live_after(context: FailureContext, nodes: Sequence[Node], loop: Node, name: str) -> bool:
    """Return whether the value that `name` has at the end of `loop` is used or returned."""
    for node in nodes[loop.index + len(loop.descendants) + 1 :]:
        if node.target == name and node.replaces_target:
            return False
        if node.reads_variable(name):
            return True
    return name in context.output_names


def _find_lost_iterations(
    context: FailureContext, nodes: Sequence[Node], node: Node
) -> Defect | None:
    """Return a defect if `node` discards what earlier iterations of its loop have stored."""
    name, loop = node.target, node.parent
    if not (name and loop and loop.is_loop) or node.is_update:
        return None
    if _is_read(name, [loop, *loop.descendants]) or not _is_live_after(context, nodes, loop, name):
        return None
    # A reader that also needs the loop's counter belongs in the loop.
    readers = (each for each in nodes[loop.descendants[-1].index + 1 :] if name in each.names)
    if any(loop.counter in each.names and each.parent is loop.parent for each in readers):
        return None
    others = [each for each in loop.descendants if each.target == name and each is not node]
    if _is_initializer(node):
        is_filled = all(each.index > node.index and not each.replaces_target for each in others)
        return _create_defect("reset-in-loop", name, node) if others and is_filled else None
    earlier = [each for each in nodes[: loop.index] if each.target == name]
    if others or not earlier or not _is_initializer(earlier[-1]):
        return None
    if node.replaces_target and loop.counter in node.names:
        return _create_defect("not-accumulated", name, node)
    if re.fullmatch(r"\w+[(\[]-?\d+[)\]]", node.left_side) and name in context.output_names:
        is_only_store = sum(each.target == name for each in nodes) == 2
        return _create_defect("constant-index", name, node) if is_only_store else None
    return None


def _find_missing_reset(
    context: FailureContext, nodes: Sequence[Node], node: Node
) -> Defect | None:
    """Return a defect if the sum that `node` adds to carries over between outer iterations."""
    name = node.target
    if not (name and node.is_update) or len(node.loops) < 2:
        return None
    outer, inner = node.loops[-2:]
    is_sum = node.left_side.endswith("+") or re.match(rf"{name}\b[^-+*/]*\+", node.value)
    if not is_sum or inner.counter not in node.names or name in context.solution.parameters:
        return None
    # With the outer counter in its index, each outer iteration has its own accumulator.
    if outer.counter in re.findall(r"\w+", node.left_side):
        return None
    resets = [each for each in nodes if each.target == name and not each.is_update]
    if len(resets) != 1 or not _is_initializer(resets[0]) or resets[0].index > outer.index:
        return None
    if _is_read(name, inner.descendants) or _is_live_after(context, nodes, outer, name):
        return None
    later = [each for each in outer.descendants if each.index > node.index]
    if not _is_read(name, later) or any(re.search(rf"\b{name}\.fill", e.code) for e in later):
        return None
    return _create_defect("never-reset", name, node, loop_line=outer.line)


def _find_reused_counter(_: FailureContext, nodes: Sequence[Node], node: Node) -> Defect | None:
    """Return a defect if the loop `node` overwrites a counter that an outer loop still reads."""
    name = node.counter
    outer = next((each for each in node.loops if each.counter == name), None)
    if name is None or outer is None:
        return None
    for each in nodes[node.index + 1 : outer.index + len(outer.descendants) + 1]:
        binding_loops = [loop for loop in each.loops if loop.counter == name]
        if binding_loops == [outer] and each.reads_variable(name) and "for" not in each.names:
            defect = _create_defect("reused-counter", name, node, use_line=each.line)
            return defect._replace(variable=each.target)
    return None


def _find_store_after_loop(
    context: FailureContext, nodes: Sequence[Node], node: Node
) -> Defect | None:
    """Return a defect if an output's only store is indexed by the counter of a finished loop."""
    name = node.target
    if name is None or name not in context.output_names or node.ancestors:
        return None
    if any(e.target == name and e is not node and not _is_initializer(e) for e in nodes):
        return None
    for loop in nodes[: node.index]:
        if loop.counter and re.fullmatch(rf"\w+[(\[]{loop.counter}(?:,1)?[)\]]", node.left_side):
            return _create_defect("store-after-loop", name, node, counter=loop.counter)
    return None


def _find_append_to_preallocated(
    _: FailureContext, nodes: Sequence[Node], node: Node
) -> Defect | None:
    """Return a defect if `node` appends to an array that already has its final length."""
    pattern = r"(\w+)(?:\.append\(|\(end\+1(?:,1)?\)=|=np\.append\(\1,|=\[\1[;,])"
    match = re.match(pattern, node.code.replace(" ", ""))
    if not (match and node.loops):
        return None
    earlier = [each for each in nodes[: node.index] if each.target == match[1]]
    allocation = r"(?:\[[\w.]+\] *\* *|(?:\w+\.)?zeros\(+)([^\W\d]\w*)(?:, *1)?\)*"
    size = re.fullmatch(allocation, earlier[-1].value) if earlier else None
    if size and size[1] in node.loops[-1].names:
        return _create_defect("preallocated", match[1], node, allocation_line=earlier[-1].line)
    return None


def _find_overwritten_parameter(
    context: FailureContext, nodes: Sequence[Node], node: Node
) -> Defect | None:
    """Return a defect if `node` replaces a parameter with a number before any use."""
    name = node.target
    if name is None or name not in context.solution.parameters or node.ancestors:
        return None
    is_constant = node.replaces_target and _NUMBER.fullmatch(node.value)
    if is_constant and not _is_read(name, nodes[: node.index]):
        return _create_defect("overwritten-parameter", name, node)
    return None


def _find_invariant_output(context: FailureContext, _: Sequence[Node], node: Node) -> Defect | None:
    """Return a defect if every iteration of a loop gives an output the same value at `node`."""
    name, loop = node.target, node.parent
    if not (name and loop and loop.counter) or name not in context.output_names:
        return None
    variant_names = {loop.counter}
    for each in loop.descendants:
        append = re.match(r"(\w+)\.append", each.code)
        written_name = append[1] if append else each.target
        if written_name is None:
            return None
        variant_names.add(written_name)
    if sum(each.target == name for each in loop.descendants) > 1:
        return None
    for each in loop.descendants[: node.index - loop.index]:
        if not each.replaces_target or variant_names & (set(each.names) - {each.target}):
            return None
        variant_names.discard(each.target or "")
    if not set(node.names) & set(context.solution.parameters):
        return None
    return _create_defect("invariant-output", name, node)


def _find_unconditional_exit(
    context: FailureContext, _: Sequence[Node], node: Node
) -> Defect | None:
    """Return a defect if `node` ends its loop in the first iteration."""
    match, loop = re.match(r"(?:break|return)\b", node.code), node.parent
    if not (match and loop and loop.is_loop):
        return None
    if any("continue" in each.names for each in loop.descendants):
        return None
    return _create_defect("unconditional-exit", match[0], node)._replace(
        variable=context.output_names[0] or None
    )


def _find_scalar_range(context: FailureContext, nodes: Sequence[Node], node: Node) -> Defect | None:
    """Return a defect if the Octave loop `node` iterates over a count, and not over a range."""
    match = re.fullmatch(r"for\b[ (]*+\w++ *+= *+(\w++)[ )]*+", node.code)
    if match is None:
        return None
    name = match[1]
    values = [each.value for each in nodes if each.target == name]
    if values:
        count = r"(?:length|numel|rows|columns)\(\w+\)|size\(\w+, *\d\)"
        is_count = all(re.fullmatch(count, value) for value in values)
    else:
        is_count = isinstance(context.evaluation.select_case_to_report().arguments.get(name), int)
    defect = _create_defect("scalar-range", name, node)
    return defect._replace(variable=context.output_names[0] or None) if is_count else None


def _find_inverted_exit(_: FailureContext, __: Sequence[Node], node: Node) -> Defect | None:
    """Return a defect if the `if` at `node` exits a loop because a value is still decreasing."""
    if not (node.loops and node.code.startswith("if")) or {"not", "else"} & set(node.names):
        return None
    body = [node, *node.descendants]
    if not any({"break", "return"} & set(each.names) for each in body):
        return None
    if any("else" in each.names for each in body) or re.search(r"[~!]", node.code):
        return None
    decreases = (
        r"\b(\w+)[(\[](\w+)[)\]]<=?\1[(\[]\2-1[)\]](?![-+*/])",
        r"\b(\w+)[(\[](\w+)-1[)\]]>=?\1[(\[]\2[)\]](?![-+*/])",
        r"abs\((\w+)[^<>]*-[^<>]*\)>=?(?:1e-\d|0\.00|tol|eps)",
    )
    code = re.sub(r" *([-+*/<>=]+) *", r"\1", node.code)
    if any(re.search(pattern, code) for pattern in decreases):
        return Defect(None, create_diagnosis("data-flow.inverted-exit", line=node.line))
    return None


def _find_missing_else(_: FailureContext, nodes: Sequence[Node], node: Node) -> Defect | None:
    """Return a defect if `node` always overwrites what the `if` just before it has assigned."""
    if node.target is None or node.is_update or node.index == 0:
        return None
    previous = nodes[node.index - 1]
    branch = previous.parent
    if not (branch and branch.code.startswith("if")) or branch.ancestors != node.ancestors:
        return None
    if previous.left_side != node.left_side or previous.value == node.value:
        return None
    if any(_EXIT.search(each.code) or "else" in each.names for each in branch.descendants):
        return None
    return _create_defect("missing-else", node.target, node, branch_line=previous.line)


_RULES = (
    _find_lost_iterations,
    _find_missing_reset,
    _find_reused_counter,
    _find_store_after_loop,
    _find_append_to_preallocated,
    _find_overwritten_parameter,
    _find_invariant_output,
    _find_unconditional_exit,
    _find_scalar_range,
    _find_inverted_exit,
    _find_missing_else,
)


def diagnose_reused_counter(context: FailureContext, nodes: Sequence[Node]) -> Diagnosis | None:
    """Return the diagnosis of the first inner loop that overwrites an outer counter, or None."""
    defects = (_find_reused_counter(context, nodes, node) for node in nodes)
    return next((defect.diagnosis for defect in defects if defect), None)


def scan_defects(context: FailureContext, nodes: Sequence[Node]) -> Iterator[Defect]:
    """Yield the defects of `nodes` in source order, except those of an output that is correct."""
    correct_outputs = zip(context.output_names, context.evaluation.correct_outputs, strict=False)
    correct_names = {name for name, is_correct in correct_outputs if is_correct}
    for node in nodes:
        for rule in _RULES:
            defect = rule(context, nodes, node)
            if defect and defect.variable not in correct_names:
                yield defect
