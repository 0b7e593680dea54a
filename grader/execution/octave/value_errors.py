"""Finds the cause of Octave's index, call and shape errors in the source."""

import re
from collections import Counter
from collections.abc import Iterable

from grader.diagnosis import Diagnosis, create_diagnosis
from grader.execution.error_patterns import (
    SCALAR_VALUE,
    ErrorPattern,
    diagnose_rectangular_argument,
)
from grader.execution.error_scope import ErrorScope
from grader.execution.name_errors import COMMON_FUNCTIONS
from grader.submission.functions import list_function_names
from grader.submission.source import SourceFile

#: The arguments of a call, with up to two levels of nested parentheses.
_ARGUMENTS = r"\(((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+)\)"
_HEADER_WITH_OUTPUTS = re.compile(r"\bfunction *+\[([\w, ]++)\] *+= *+(\w++)")
#: A sign with a space only before it, which starts a new element inside `[ ]`.
_SPLITTING_SIGN = re.compile(r"(?<=[A-Za-z)]) ++[-+](?=[A-Za-z(])")

#: These name the cause of a shape error. The first pattern that applies wins.
SHAPE_PATTERNS = (
    ErrorPattern(
        "shapes-do-not-fit.scalar-concatenation",
        r"horizontal dimensions mismatch \((?:1x1 vs (?!1x)|(?!1x)\w+ vs 1x1\))",
        line=r"\[ *\d+ *[, ] *[A-Za-z]|[\w)] *, *\d+ *\]",
    ),
    ErrorPattern(
        "shapes-do-not-fit.scalar-concatenation", "cat: dimension", line=r"\bhorzcat *\( *\d+ *,"
    ),
    ErrorPattern(
        "shapes-do-not-fit.ones-row",
        r"horizontal dimensions mismatch \(1x(\d+) vs \1x",
        line=r"\[ *ones\( *1 *,",
    ),
    ErrorPattern(
        "shapes-do-not-fit.row-concatenation",
        r"horizontal dimensions mismatch \((?:1x(\d+) vs \1x|(\d+)x\d+ vs 1x\2\))",
    ),
    ErrorPattern(
        "shapes-do-not-fit.vertical-concatenation",
        r"vertical dimensions mismatch \(((?!1x)\d+)x\d+ vs \1x",
        line=r"\[ *ones\([^;]*;",
    ),
    ErrorPattern(
        "shapes-do-not-fit.array-in-element",
        r"\A=: nonconformant arguments \(op1 is 1x1, op2 is (?P<rows>\d+)x(?P<columns>\d+)",
    ),
    ErrorPattern(
        "shapes-do-not-fit.ragged-rows",
        r"vertical dimensions mismatch \(\d+x(?P<left>\d+) vs 1x(?P<right>\d+)",
        line=r"^[^\[]*\[[-\d\s.,;]+\]?[ ;]*$",
    ),
    ErrorPattern("shapes-do-not-fit.matrix-exponential", r"\Aexpm: .*must be a square matrix"),
    ErrorPattern("shapes-do-not-fit.matrix-reciprocal", r"\Ainverse: ", line=r"\binv\(1 *\+"),
    ErrorPattern(
        diagnose_rectangular_argument,
        r"\Ainverse: .*must be a square matrix",
        line=r"\b(?P<function>inv)\((?P<name>\w+)\)",
    ),
    ErrorPattern("shapes-do-not-fit.dot-of-matrix", r"\Adot: sizes", line=r"\bdot\(\w+, *\w+\)"),
    ErrorPattern("shapes-do-not-fit.polyfit", r"\Apolyfit: X and Y must have the same"),
    ErrorPattern("shapes-do-not-fit.inverse-of-rectangle", r"\Ainverse: .*must be a square matrix"),
)
#: These name the cause of a failed call of a library function.
CALL_PATTERNS = (
    ErrorPattern("wrong-arguments.length", "Invalid call to length", line=r"\blength\(\w+ *,"),
    ErrorPattern("wrong-arguments.disp", "Invalid call to disp", line=r"\bdisp *\([^()]*,"),
    ErrorPattern("wrong-arguments.format", r"printf: (?:wrong type|format TEMPLATE must)"),
    ErrorPattern(
        "wrong-arguments.sum-bounds", "Invalid call to sum", line=r"\bsum\([\w= ]+,[\w ]+,"
    ),
    ErrorPattern("wrong-arguments.log-base", "Invalid call to log\\b", line=r"\blog\([^()]*,"),
    ErrorPattern(
        "wrong-arguments.normalization", r"\A(?:std|var): ", line=r"\b(?:std|var)\(\w+, *2\)"
    ),
    ErrorPattern("wrong-arguments.cellfun", r"\Acellfun: C must be a cell array"),
    ErrorPattern(
        "wrong-arguments.uniform-output", r"\A(?P<function>\w+fun): all values must be scalars"
    ),
    ErrorPattern("wrong-arguments.property-value", "properties must appear followed by a value"),
    ErrorPattern("python-syntax.keyword", r"\bDIM\b", line=r", *axis *="),
    ErrorPattern("not-a-function.octave-constant", "conversion of|dimensions must", line=r"\be\(-"),
    ErrorPattern("unpacking-mismatch.size", r"\Asize: nargout > "),
)


def _list_arguments(name: str, scope: ErrorScope) -> list[str]:
    """Return the text in the parentheses after each `name` on the error's line."""
    return re.findall(rf"(?<![\w.]){name} *{_ARGUMENTS}", scope.line)


def _is_index(arguments: str, scope: ErrorScope) -> bool:
    """Return whether `arguments` consist only of counters, counts, colons and integers."""
    names = set(re.findall(r"[^\W\d]\w*", arguments)) - {"end", "i", "j", *scope.counters}
    bindings = [scope.find_last_binding(name) for name in names]
    are_counts = all(each and re.fullmatch(SCALAR_VALUE, each.value) for each in bindings)
    return are_counts and "/" not in arguments


def _is_computed(arguments: str, scope: ErrorScope) -> bool:
    """Return whether `arguments` are arithmetic on data, which is seldom meant as an index."""
    has_arithmetic = re.search(r"[*']|\b(?:log|exp|sum)\(", arguments)
    return bool(has_arithmetic) and not _is_index(arguments, scope)


def diagnose_false_index(message: str, scope: ErrorScope) -> Diagnosis | None:
    """Return a diagnosis if the index of the error `message` is meant as a call or a factor."""
    if message.startswith("index ("):
        groups = re.findall(rf"(?<![\w)])(?={_ARGUMENTS} *{_ARGUMENTS})", scope.line)
        # `(A * b)(k)` is a valid index of an expression.
        is_product = re.search(r"(?<![\w.])[\d.]+ *\(", scope.line) or any(
            re.match(r" *-?[\d.]+ */", left) or _is_computed(right, scope) for left, right in groups
        )
        # `A'(k)` is a valid index too.
        operands = re.findall(rf"\w' *{_ARGUMENTS}", scope.line)
        is_product = is_product or any(not _is_index(each, scope) for each in operands)
        return create_diagnosis("not-a-function.octave-product") if is_product else None
    name = message.partition("(")[0]
    if not name.isidentifier():
        return None
    arguments = _list_arguments(name, scope)
    if not arguments or any(_is_index(each, scope) for each in arguments):
        return None
    if name in (*COMMON_FUNCTIONS["octave"], *list_function_names(scope.source)):
        return create_diagnosis("not-a-function.shadowed", name=name)
    bindings = [each for each in scope.bindings if each.name == name]
    is_number = bool(bindings) and all(re.fullmatch(SCALAR_VALUE, e.value) for e in bindings)
    # `name(index) = value` grows a number into an array.
    is_grown = re.search(rf"\b{name} *\([^=\n]*=", scope.code)
    has_fraction = "subscripts must be" in message and re.search(r"^ *1 */", arguments[0])
    if (is_number and not is_grown) or has_fraction:
        return create_diagnosis("not-a-function.scalar-product", name=name)
    is_computed = all(_is_computed(each, scope) for each in arguments)
    if is_computed and re.match(r"\w+\(-?\d*\.\d", message):
        return create_diagnosis("not-a-function.variable", name=name)
    return None


def diagnose_zero_index(scope: ErrorScope) -> Diagnosis | None:
    """Return a diagnosis if the error's line indexes with a counter that starts at 0, or None."""
    for name in re.findall(r"[(,] *(\w+) *(?=[,)])", scope.line):
        binding = scope.find_last_binding(name)
        if binding and binding.is_counter and re.match(r"0 *:", binding.value):
            line = scope.get_displayed_line(binding.line)
            return create_diagnosis("index-zero.loop", name=name, line=line)
        if binding and binding.is_counter and re.match(r"range *\(", binding.value):
            return create_diagnosis("python-syntax.range")
    return None


def diagnose_literal_index(message: str, index: str, scope: ErrorScope) -> Diagnosis | None:
    """Return a diagnosis if the error's line has the invalid `index`, 0 or -1, itself, or None."""
    name = message.partition("(")[0]
    entry = {"0": "index-zero.literal", "-1": "index-zero.negative"}.get(index)
    if not (entry and name.isidentifier()):
        return None
    is_literal = re.search(rf"\b{name}\((?:[\w:]+, *)?{index}[,)]", scope.line)
    return create_diagnosis(entry, name=name) if is_literal else None


def diagnose_imaginary_index(scope: ErrorScope) -> Diagnosis:
    """Return the diagnosis of a complex index, which names an unassigned `i` or `j`."""
    for name in re.findall(r"(?<![\w.])[ijIJ]\b(?! *[(=])", scope.line):
        binding = scope.find_last_binding(name)
        if name not in scope.parameters and (binding is None or binding.is_update):
            return create_diagnosis("index-not-whole.imaginary-unit", name=name)
    return create_diagnosis("index-not-whole.complex")


def diagnose_missing_argument(name: str, scope: ErrorScope) -> Diagnosis | None:
    """Return a diagnosis if the error's line uses the function `name` without a call, or None."""
    if name == "exp" and re.search(r"\bexp *\.?(?:\^|\*\*)", scope.line):
        return create_diagnosis("wrong-arguments.exp-as-constant")
    if re.search(rf"\[[^\]()]*\b{name} +\(", scope.line):
        return create_diagnosis("wrong-arguments.split-call", name=name)
    if not re.search(rf"(?<![\w.@]){name}\b(?! *\()(?! *=[^=])", scope.line):
        return None
    if any(each.name == name for each in scope.bindings):
        return create_diagnosis("wrong-arguments.unassigned-variable", name=name)
    return create_diagnosis("wrong-arguments.no-argument", name=name)


def find_dropped_output(name: str, scope: ErrorScope, sources: Iterable[SourceFile]) -> str | None:
    """Return a function with a later output `name`, which `scope` calls without taking that."""
    earlier = [each for each in scope.bindings if each.line < scope.line_number]
    if any(each.name == name for each in earlier):
        return None
    call_counts = Counter(each.value.partition("(")[0].strip() for each in earlier)
    for source in sources:
        for outputs, callee in _HEADER_WITH_OUTPUTS.findall(source.code):
            if call_counts[callee] == 1 and name in re.findall(r"\w+", outputs)[1:]:
                return str(callee)
    return None


def diagnose_split_element(message: str, scope: ErrorScope) -> Diagnosis | None:
    """Return a diagnosis if a space widens a column that the error's line uses, else None."""
    if not re.search(r"\dx2\b", message):
        return None
    names = re.findall(r"\w+", scope.line)
    for binding in scope.bindings:
        literal = re.search(r"\[([^\[\]]*)\]", binding.value)
        if not literal or binding.name not in names:
            continue
        joined, split_count = _SPLITTING_SIGN.subn("-", literal[1])
        joined = re.sub(r" *([-+*/^;]) *", r"\1", re.sub(_ARGUMENTS, "", joined)).strip()
        is_column = ";" in joined and not re.search("[ ,]", joined)
        if split_count and is_column:
            line = scope.get_displayed_line(binding.line)
            return create_diagnosis("shapes-do-not-fit.split-element", line=line)
    return None
