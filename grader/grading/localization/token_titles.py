"""Says what is wrong within a statement, from the tokens that its repair changes."""

from collections.abc import Callable, Mapping, Sequence
from keyword import iskeyword

from grader.grading.localization.edit_effects import TokenChange
from grader.grading.localization.model import (
    EditKind,
)

_LIMITING_FUNCTIONS = frozenset({"clip", "max", "maximum", "min", "minimum", "where"})


def find_indexed_name(change: TokenChange) -> str | None:
    """Return the name whose index contains the first changed token, or directly precedes it."""
    depth = 0
    for index in reversed(range(1, min(change.start + 1, len(change.tokens)))):
        token, previous = change.tokens[index], change.tokens[index - 1]
        if index < change.start:
            depth += (token in ")]") - (token in "([")
        if depth < 0 or (index == change.start and token in "(["):
            if previous.isidentifier() or token == "[":
                return previous if previous.isidentifier() and not iskeyword(previous) else None
            depth = 0
    return None


def find_argument_end(change: TokenChange) -> int:
    """Return the index of the comma after the argument that has the first changed token."""
    depth, min_depth = 0, 0
    for index, token in enumerate(change.tokens[change.start :], change.start):
        depth += (token in "([") - (token in ")]")
        min_depth = min(depth, min_depth)
        if token == "," and depth == min_depth:
            return index
    return change.start


def _list_calls(tokens: Sequence[str]) -> list[list[str]]:
    """Return the tokens of each call in `tokens` without parentheses, the innermost first."""
    calls, starts = [], []
    for index, token in enumerate(tokens):
        if token == "(":
            starts.append(index)
        elif token == ")" and starts and (start := starts.pop()):
            call = [each for each in tokens[start - 1 : index] if each not in "()"]
            is_call = tokens[start - 1].isidentifier() and not iskeyword(tokens[start - 1])
            calls += [call] * is_call
    return calls


def _describe_operator(change: TokenChange) -> str | None:
    match change.removed, change.added:
        case [], []:
            old_calls, new_calls = map(_list_calls, (change.tokens, change.new_tokens))
            if changed := [each[0] for each in old_calls if each not in new_calls]:
                return f"`{changed[0]}` is applied to the wrong part of the formula"
            return "Parentheses are missing or misplaced"
        case (["-"], []) | ([], ["-"]):
            return "A sign is wrong"
        case [operator], [_]:
            before, after = change.tokens[change.start - 1], change.tokens[change.start + 1 :][:1]
            if change.tokens.count(operator) > 1 and change.tokens[change.start] == operator:
                if after and after[0][0].isalnum():
                    return f"The operator `{operator}` before {after[0]} is wrong"
                if before[0].isalnum():
                    return f"The operator `{operator}` after {before} is wrong"
            return f"The operator `{operator}` is wrong"
        case [], added if {"**", ".^"} & set(added):
            is_undone = "sqrt" in change.tokens
            return "`sqrt` is extra, or a power is missing" if is_undone else "A power is missing"
    return None


def _describe_index(change: TokenChange) -> str | None:
    previous = change.tokens[change.start - 1]
    is_inserted = previous.isidentifier() and not change.removed
    name = find_indexed_name(change)
    if is_inserted and (name is None or change.new_token in ("(", "[")):
        return f"{previous} lacks an index"
    if name is None:
        return None
    return "A range is wrong" if name == "range" else f"The index of {name} is wrong"


def _describe_operand(change: TokenChange) -> str | None:
    match change.removed, change.added:
        case ["0"], ["0.0"]:
            return "An array of integers truncates values"
        case [number], added if number[0].isdigit():
            if list(change.tokens[-3:]) == ["=", "-", number]:
                number = f"-{number}"
            is_variable = any(each.isidentifier() for each in added) and number not in ("0", "1")
            return f"{number} is hard-coded" if is_variable else f"The constant {number} is wrong"
        case [name], _ if name.isidentifier():
            return f"{name} is the wrong variable"
        case [_, *_] as removed, []:
            return f"There is an extra {'power' if '**' in removed else 'constant'}"
    return None


def _describe_call(change: TokenChange) -> str | None:
    if (change.removed, change.added) == (["sum"], ["mean"]):
        return "A sum is not averaged"
    if change.removed[-1:] == ["size"] and "len" in change.added:
        return "`size` counts every entry, and not the rows,"
    pairs = zip(change.tokens, change.tokens[1:], strict=False)
    called_names = [name for name, following in pairs if following == "(" and name.isidentifier()]
    if name := next((each for each in called_names if each in change.removed), None):
        is_replaced = any(each.isidentifier() or each in ("'", ".^", "**") for each in change.added)
        if is_replaced:
            return f"`{name}` is the wrong function"
        # The fault of a limit can be its bound, as well as its presence.
        is_limit = name in _LIMITING_FUNCTIONS and "," in change.removed
        return f"`{name}` alters correct values" if is_limit else f"There is an extra `{name}`"
    if change.removed and not change.added and (name := find_indexed_name(change)):
        return f"An argument of `{name}` is wrong"
    if "," in change.added and (name := find_indexed_name(change)):
        return f"The call of {name} lacks an argument"
    return None if change.removed else "A function call is missing"


def _describe_term(change: TokenChange) -> str:
    is_factor = not {"*", ".*", "/", "./", "@"}.isdisjoint(change.added)
    is_sum = not (is_factor or {"+", "-"}.isdisjoint(change.added))
    return "A term is missing" if is_sum else "A factor is missing or wrong"


def _describe_transpose(change: TokenChange) -> str | None:
    name = change.tokens[change.start - 1]
    if change.removed and change.added:
        return None
    if change.removed:
        return f"{name} should not be transposed" if name.isidentifier() else "A transpose is extra"
    is_operand = name.isidentifier() and change.new_token in ("'", ".")
    return f"{name} lacks a transpose" if is_operand else "A transpose is missing"


def _describe_condition(change: TokenChange) -> str | None:
    if not any(each[0].isalnum() and each != "is" for each in (*change.removed, *change.added)):
        return _describe_operator(change)
    pairs = zip(change.tokens, change.tokens[1:], strict=False)
    if any((*change.removed, "(") == pair for pair in pairs):
        return _describe_call(change)
    is_replacement = len(change.removed) == len(change.added) == 1
    return (_describe_index(change) or _describe_operand(change)) if is_replacement else None


#: For a kind of edit, the function that returns a more specific title, or None.
DESCRIBERS: Mapping[EditKind, Callable[[TokenChange], str | None]] = {
    "operator": _describe_operator,
    "index": _describe_index,
    "constant": _describe_operand,
    "name": _describe_operand,
    "call": _describe_call,
    "term": _describe_term,
    "transpose": _describe_transpose,
    "condition": _describe_condition,
}
