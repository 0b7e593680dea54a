"""The edits of a simple statement that need only its text, and suit every language."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations

from grader.grading.localization.model import EditKind

#: The kind of an edit, its cost, and the code that it results in.
type TextVariant = tuple[EditKind, float, str]

_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")
_TARGET = r"[^\W\d]\w*+(?:\((?:[^()]|\([^()]*\))*+\)|\[[^\[\]]*+\])?"
_COMPARISON = re.compile(rf"({_TARGET}) ?== ?([^=]+)")
_ARITHMETIC = re.compile(rf"({_TARGET}) ?[-+*/] ?[\w(][^=]*")
#: A call whose first argument, or else whose receiver, is what its result should replace.
_CALL = re.compile(r"(?:np|numpy)\.\w+\(+(\w+)\b.*\)|(\w+)\.(?!append|extend|insert)\w+\(.*\)")
_PAIR = re.compile(
    r"(?<![\w)\]])\[((?:[^][(),;]|\([^][()]*\))+)([,;])((?:[^][(),;]|\([^][()]*\))+)\]"
)
_ASSIGNMENT = re.compile(r"(.*?[^=<>!~])=(?!=)(.*)")
_SIMPLE_INDEX = re.compile(r"(?<=\w[(\[])\w+(?=[,)\]])")
_DIAGONAL_INDEX = re.compile(r"(?<=\w[(\[])([\w -]+), ?\1(?=[)\]] ?=[^=])")
#: From `a * f(b)` to `f(a * b)`.
_FACTOR_BEFORE_CALL = re.compile(r"(?<![\w.])(\w+ ?[*@] ?)([\w.]+\()(?=\w+\))")
_FUNCTION_CALL = re.compile(r"(?!print|disp|fprintf)\w+\(([\w, ]+)\)")
#: A factor, and a sum in parentheses with its first term.
_SCALED_SUM = re.compile(rf" ?([\w./* ]+\*) ?\(({_TARGET} ?[-+])(.*\))")
#: A range with literal bounds that starts at the first entry.
_FIXED_SLICE = re.compile(r"(?<=[(\[, ])[01]?:\d+(?=[,)\]])")
_MAX_SWAPPED_NAME_COUNT = 6


def _replace_names(code: str, new_names: dict[str, str]) -> str:
    return _NAME.sub(lambda match: new_names.get(match[0], match[0]), code)


def list_text_variants(
    code: str, variables: Collection[str], counters: Sequence[str], tail_index: str
) -> Iterator[TextVariant]:
    """Yield `code` with a discarded value stored, a repeated name replaced, or two names swapped.

    `tail_index` is the language's index of all entries but the first.
    """
    if match := _COMPARISON.fullmatch(code):
        yield "operator", 0.8, f"{match[1]} = {match[2]}"
    if (match := _ARITHMETIC.fullmatch(code)) and re.split(r"\W", code)[0] in variables:
        yield "operator", 0.8, f"{match[1]} = {code}"
    if (match := _CALL.fullmatch(code)) and (name := match[1] or match[2]) in variables:
        yield "operator", 0.8, f"{name} = {code}"
    if match := _FUNCTION_CALL.fullmatch(code):
        for name in (each for each in _NAME.findall(match[1]) if each in variables):
            yield "operator", 0.8, f"{name} = {code}"
    if len(_FIXED_SLICE.findall(code)) > 1:
        yield "index", 1.3, _FIXED_SLICE.sub(":", code)
    if code.count(tail_index) > 1:
        yield "index", 1.3, re.sub(rf"(?<=[(\[, ]){tail_index}(?=[,)\]])", ":", code)
    assignment = _ASSIGNMENT.fullmatch(code)
    target, value = (f"{assignment[1]}=", assignment[2]) if assignment else ("", code)
    counts = Counter(name for name in _NAME.findall(value) if name in variables)
    if match := _SCALED_SUM.fullmatch(value):
        yield "operator", 1.3, f"{target} {match[2]} {match[1]} ({match[3]}"
    if _PAIR.search(value):
        yield "order", 1.3, target + _PAIR.sub(r"[\3\2 \1]", value, count=1)
    for index, count in Counter(_SIMPLE_INDEX.findall(code)).items():
        if count > 1 and (index.isdecimal() or index in counters):
            for new_index in (*counters, tail_index):
                pattern = rf"(?<=\w[(\[]){index}(?=[,)\]])"
                yield "index", 1.3, re.sub(pattern, new_index, code)
    first_index = str(int(tail_index[0]) - 1)
    if _DIAGONAL_INDEX.search(code):
        yield "index", 1.2, _DIAGONAL_INDEX.sub(f"{first_index}, {first_index}", code)
    if _FACTOR_BEFORE_CALL.search(value):
        yield "operator", 1.4, target + _FACTOR_BEFORE_CALL.sub(r"\2\1", value)
    # One operand lacks the mask of the target.
    if mask := re.fullmatch(r"\w+([(\[]~?([^\W\d]\w*)[)\]]) ?[-+*/]?=", target):
        for match in _NAME.finditer(value):
            is_whole = not value.startswith(("(", "[", "."), match.end())
            if match[0] in variables and is_whole and mask[2] not in counters:
                yield "index", 1.3, target + value[: match.end()] + mask[1] + value[match.end() :]
    for name in (name for name, count in counts.items() if count > 1):
        for variable in variables:
            yield "name", 2.1, target + _replace_names(value, {name: variable})
    if len(counts) <= _MAX_SWAPPED_NAME_COUNT:
        for first, second in combinations(counts, 2):
            cost = 1.4 if len(counts) == 2 else 2.2
            yield "order", cost, target + _replace_names(value, {first: second, second: first})
