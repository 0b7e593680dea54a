"""Explains why a name is undefined, in either language."""

import re
from collections import Counter
from collections.abc import Iterable
lazy from difflib import get_close_matches

from grader.diagnosis import Diagnosis, create_diagnosis
from grader.execution.error_scope import ErrorScope, list_python_functions
from grader.text import normalize_name

#: The functions of numpy that a student is likely to call without `np.`.
NUMPY_FUNCTIONS = frozenset(
    {"array", "dot", "exp", "eye", "hstack", "log", "ones", "sqrt", "square", "transpose", "zeros"}
    | {"column_stack", "concatenate", "identity", "matmul", "mean", "power", "reshape", "std"}
    | {"vstack", "where", "multiply", "zeros_like", "ones_like"}
)
#: The functions that a student is likely to misspell, or to hide with a variable.
COMMON_FUNCTIONS = {
    "octave": (
        *("abs", "columns", "exp", "eye", "figure", "inv", "length", "log", "max", "mean", "min"),
        *("numel", "ones", "pinv", "plot", "repmat", "round", "rows", "size", "sqrt", "std", "sum"),
        *("transpose", "var", "xlabel", "ylabel", "zeros"),
    ),
    "python": ("abs", "int", "len", "list", "max", "min", "print", "range", "round", "sum"),
}
#: By language, the replacement for a name from another language or from mathematics. A key that
#: ends with "(" applies only to a call, and any other only to a value.
FOREIGN_NAMES = {
    "octave": {
        "ln(": "log",
        "pow(": "the operator .^",
        "average(": "mean",
        "avg(": "mean",
        "square(": ".^ 2",
        "sqr(": ".^ 2",
        "inverse(": "inv",
        "identity(": "eye",
        "shape(": "size",
        "trans(": "the operator '",
        "append(": "[list; value]",
        "where(": "the comparison itself, or merge",
        "stdev(": "std",
        "sd(": "std",
        "colMeans(": "mean",
        "colSums(": "sum",
        "nrow(": "rows",
        "ncol(": "columns",
        "cbind(": "horzcat",
        "rbind(": "vertcat",
        "solve(": "mldivide",
        "stddev(": "std",
        "int(": "double or fix",
        "float(": "double",
        "True": "true",
        "False": "false",
        "None": "[]",
        "elif": "elseif",
        "elif(": "elseif",
    },
    "python": {
        "length(": "len",
        "numel(": "np.size",
        "size(": "np.shape",
        "rows(": "len",
        "inv(": "np.linalg.inv",
        "pinv(": "np.linalg.pinv",
        "ln(": "np.log",
        "disp(": "print",
        "repmat(": "np.tile",
        "true": "True",
        "false": "False",
        "null": "None",
        "pi": "np.pi",
        **{f"{name}(": f"plt.{name}" for name in ("figure", "plot", "scatter", "xlabel", "ylabel")},
    },
}
#: A label, a format string or a property of a plot, in the position of an argument.
_UNQUOTED_STRINGS = (
    r"\b(?:[xy]label|title) *\( *(\w+) *\)",
    r"\b(?:plot|scatter) *\(.*,.*[,=] *([rgbcmyk][xosd]?|[xosd][rgbcmyk]?|red|blue) *[,)]",
    r"\b(?:plot|scatter) *\(.*, *(MarkerSize|LineWidth|filled) *[,)]",
)
#: A line of three or more words, with no operator.
PROSE = (
    r"^\s*(?!(?:if|for|while|elif|elseif|else|return|def)\b)[A-Za-z]+(?:,? +[A-Za-z]+){2,}[.:]?\s*$"
)
#: The usual names of the numbers of rows and columns, which no library defines.
_COUNT_NAMES = ("m", "n")
#: Every name of a function is compared with this many parameters at most.
_MAX_PARAMETER_COUNT = 10


def find_intended_name(name: str, candidates: Iterable[str]) -> str | None:
    """Return the candidate that differs from `name` in case, underscores or a typo, or None."""
    # A counter is no misspelling of the variable I or J.
    others = [each for each in candidates if each != name and name not in ("i", "j")]
    if same_letters := [each for each in others if normalize_name(each) == normalize_name(name)]:
        return same_letters[0]
    # A digit or a T at the end makes the name of another quantity.
    if len(name) < 4 or re.search(r"[\dT]$", name):
        return None
    # An underscore at the end only avoids a keyword, so it does not count as a letter.
    others = [
        each
        for each in others
        if each[0] == name[0] and abs(len(each.rstrip("_")) - len(name.rstrip("_"))) <= 1
    ]
    permutations = (each for each in others if sorted(each) == sorted(name))
    close_names = get_close_matches(name, [e for e in others if not e[-1].isdigit()], 1, 0.8)
    return next(iter([*permutations, *close_names]), None)


def _find_unread_variable(name: str, scope: ErrorScope) -> str | None:
    """Return an unread variable that is an abbreviation of `name`, or the reverse, or None."""
    counts = Counter(re.findall(r"\w+", scope.code))
    for binding in scope.bindings:
        short, long = sorted((name, binding.name), key=len)
        is_unread = counts[binding.name] == 1 and binding.line < scope.line_number
        if is_unread and len(short) > 2 and long.startswith(short):
            return binding.name
    return None


def _diagnose_assigned_name(name: str, scope: ErrorScope) -> Diagnosis | None:
    """Return why `name` has no value, although the function assigns it, or None."""
    first = next(each for each in scope.bindings if each.name == name)
    fields = {"name": name, "line": scope.get_displayed_line(first.line)}
    if first.line > scope.line_number:
        return create_diagnosis("undefined-name.assigned-later", **fields)
    if first.line == scope.line_number:
        return create_diagnosis("undefined-name.accumulator", **fields) if first.is_update else None
    if re.search(r"\b(?:clear\w*|del|except)\b", scope.code):
        return None
    return create_diagnosis("undefined-name.skipped-assignment", **fields)


def _diagnose_notation(name: str, scope: ErrorScope) -> Diagnosis | None:
    """Return a diagnosis if `name` is a product or a subscript of variables, else None."""
    variables = scope.variables
    subscript = re.fullmatch(r"(\w+?)(?:_?\d|_[ij])", name)
    if subscript and subscript[1] in scope.parameters:
        example = f"{subscript[1]}(1)" if scope.is_octave else f"{subscript[1]}[0]"
        return create_diagnosis("undefined-name.subscript", name=name, example=example)
    for left in scope.parameters:
        right = name.removeprefix(left)
        if right != name and right in variables and right not in scope.counters and len(name) > 3:
            return create_diagnosis("undefined-name.product", name=name, left=left, right=right)
    return None


def diagnose_undefined_name(name: str, scope: ErrorScope) -> Diagnosis | None:
    """Return why `name` is undefined on the line of `scope`, or None if that is not evident."""
    line, language = scope.line, scope.source.language
    if name not in re.findall(r"\w+", line):
        return None
    earlier_lines = scope.code.split("\n")[: scope.line_number - scope.line_numbers.start]
    is_cleared = any(
        re.search(r"(?:^|[;,]) *clear(?: +-?all)? *(?:$|[;,])", e) for e in earlier_lines
    )
    if is_cleared and scope.is_octave and scope.is_function and name in scope.variables:
        return create_diagnosis("undefined-name.cleared", name=name)
    if any(each.name == name for each in scope.bindings):
        return _diagnose_assigned_name(name, scope)
    if name in scope.parameters:
        header = scope.code.partition("\n")[0].partition("(")[2]
        is_omitted = scope.is_octave and scope.is_function and name in re.findall(r"\w+", header)
        return create_diagnosis("undefined-name.parameter", name=name) if is_omitted else None
    is_called = bool(re.search(rf"\b{name} *\(", line))
    if replacement := FOREIGN_NAMES[language].get(f"{name}(" if is_called else name):
        return create_diagnosis(
            "undefined-name.foreign", name=name, language=language.title(), replacement=replacement
        )
    if name in ("T", "t") and re.search(rf"(?:\^|\*\*) *{name}\b", line):
        replacement = "A'" if scope.is_octave else "A.T"
        return create_diagnosis("undefined-name.transpose", replacement=replacement)
    if name == "then" and re.match(r"\s*(?:if|elseif)\b", line):
        return create_diagnosis("undefined-name.then")
    if re.search(PROSE, line):
        return create_diagnosis("undefined-name.prose", marker="%" if scope.is_octave else "#")
    if any(name in re.findall(pattern, line) for pattern in _UNQUOTED_STRINGS):
        return create_diagnosis("undefined-name.unquoted", name=name)
    candidates = scope.variables
    if is_called:
        defined = re.findall(r"\b(?:def |function\b[^(\n]{0,200}?)(\w++) *\(", scope.source.code)
        candidates += [*defined, *COMMON_FUNCTIONS[language]]
    elif not scope.is_octave and f"{name}." in line:
        candidates += re.findall(r"\bas (\w+)", scope.source.code)
    if other_name := find_intended_name(name, candidates) or _find_unread_variable(name, scope):
        return create_diagnosis("undefined-name.misspelt", name=name, other_name=other_name)
    if diagnosis := _diagnose_notation(name, scope):
        return diagnosis
    if re.match(rf"\s*{name}(?:\[.*\] *=(?!=)|\.append\()", line):
        return create_diagnosis("undefined-name.unallocated", name=name)
    if scope.is_function and not is_called and not re.search(rf"\b{name}\.\w", line):
        if re.search(rf"\bself\.{name} *=(?!=)", scope.source.code):
            return create_diagnosis("undefined-name.attribute", name=name)
        headers = re.findall(r"\b(?:def|function)\b[^(\n]*+\(([^()]*+)", scope.source.code)
        if name in re.findall(r"\w+", " ".join(headers)):
            return create_diagnosis("undefined-name.other-parameter", name=name)
        return create_diagnosis("undefined-name.never-assigned", name=name)
    return None


def _may_be_global(name: str, scope: ErrorScope) -> bool:
    """Return whether code outside the function's assignments may define `name`."""
    code = scope.source.code
    if re.search(r"\b(?:global|eval|exec|load|persistent|run|source)\b|import \*|:=", code):
        return True
    if scope.is_octave:
        return False
    lines = code.split("\n")
    inner_lines = {number for function in list_python_functions(lines) for number in function}
    outer_code = "\n".join(line for n, line in enumerate(lines, 1) if n not in inner_lines)
    return name in re.findall(r"\w+", outer_code)


def diagnose_later_name(scope: ErrorScope) -> Diagnosis | None:
    """Return a diagnosis of an undefined count or a misspelt variable after the error, or None."""
    if not scope.is_function:
        return None
    variables, parameters = set(scope.variables), scope.parameters[:_MAX_PARAMETER_COUNT]
    for line_number, line in enumerate(scope.code.split("\n"), scope.line_numbers.start):
        if line_number <= scope.line_number:
            continue
        for name in re.findall(r"(?<![\w.])[^\W\d]\w*+(?! *[(.]\w| *\()", line):
            if name in variables or name in re.findall(r"\w+", scope.line):
                continue
            # Octave has functions named like a short variable in another case, such as e and I.
            is_misspelt = len(name) > 4 and find_intended_name(name, parameters)
            if not (name in _COUNT_NAMES or is_misspelt):
                continue
            if re.search(rf"\b{name}\b[\w, ]*=(?!=)", scope.code) or _may_be_global(name, scope):
                return None
            displayed_line = scope.get_displayed_line(line_number)
            return create_diagnosis("undefined-name.later-line", name=name, line=displayed_line)
    return None
