"""Finds the cause of a Python exception in an earlier statement, or in the library's real names."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np

from grader.diagnosis import Diagnosis, create_diagnosis
from grader.execution.error_patterns import DiagnosisFields, get_scope
from grader.execution.error_scope import ErrorScope, list_python_functions
from grader.execution.name_errors import COMMON_FUNCTIONS, find_intended_name

#: What to write for an attribute of numpy that does not exist.
_NUMPY_REPLACEMENTS = {
    **{name: f"np.linalg.{name}" for name in ("inv", "pinv", "solve", "lstsq", "norm", "det")},
    "inverse": "np.linalg.inv",
    "ln": "np.log",
    "len": "len",
    "length": "len",
    "avg": "np.mean",
    "range": "np.arange",
    "stdev": "np.std",
    "T": "np.transpose",
    "sqr": "np.square",
}
#: What to write for an attribute of an array that does not exist.
_ARRAY_REPLACEMENTS = {
    "t": ".T",
    "len": "len(array)",
    "length": "len(array)",
    "rows": ".shape[0]",
    **dict.fromkeys(("I", "inv", "inverse"), "np.linalg.inv(array)"),
    **{name: f"np.{name}(array)" for name in ("abs", "exp", "log", "power", "sqrt", "square")},
}
#: By class name, the values that are often taken for arrays.
_NON_ARRAY_DESCRIPTIONS = {
    **{name: f"A {name}" for name in ("list", "tuple", "range")},
    **{name: f"A Python {name}" for name in ("bool", "int", "float")},
    **{name: f"A pandas {name}" for name in ("DataFrame", "Series")},
}
#: A call that modifies a list or an array, and returns None.
_IN_PLACE_CALL = (
    r"(?:(?!np\.|numpy\.)\w+\.(append|extend|insert|sort|reverse|fill|resize)"
    r"|(?:np|numpy)\.(?:random\.)?(fill_diagonal|shuffle|put|place|putmask|copyto))\(.*\)"
)


def diagnose_missing_attribute(fields: DiagnosisFields) -> Diagnosis | None:
    """Return the replacement for the attribute of numpy or of an array in `fields`, or None."""
    attribute, is_module = str(fields["attribute"]), fields["owner"] != "numpy.ndarray"
    replacement = (_NUMPY_REPLACEMENTS if is_module else _ARRAY_REPLACEMENTS).get(attribute)
    if replacement is None:
        names = np.__all__ if is_module else dir(np.ndarray)
        if name := find_intended_name(attribute, sorted(names)):
            replacement = f"np.{name}" if is_module else f".{name}"
    if replacement is None:
        return None
    return create_diagnosis("no-such-attribute.replacement", replacement=replacement, **fields)


def diagnose_array_attribute(fields: DiagnosisFields) -> Diagnosis | None:
    """Return a diagnosis if an array has the attribute that the owner in `fields` lacks."""
    description = _NON_ARRAY_DESCRIPTIONS.get(str(fields["owner"]))
    if description is None or not hasattr(np.ndarray, str(fields["attribute"])):
        return None
    return create_diagnosis("no-such-attribute.not-an-array", description=description, **fields)


def diagnose_called_variable(fields: DiagnosisFields) -> Diagnosis | None:
    """Return a diagnosis if the error's line calls exactly one variable, else None."""
    scope = get_scope(fields)
    names = set(re.findall(r"(?<![\w.])(\w+) *\(", scope.line)).intersection(scope.variables)
    if len(names) != 1:
        return None
    name = names.pop()
    if name in COMMON_FUNCTIONS["python"] or f"def {name}(" in scope.source.code:
        return create_diagnosis("not-a-function.shadowed", name=name)
    if re.search(r"(?:int|float)\d*' object", str(fields["message"])):
        return create_diagnosis("not-a-function.scalar-product", name=name)
    return None


def _find_function_without_return(scope: ErrorScope, callees: Collection[str]) -> str | None:
    lines = scope.source.code.split("\n")
    for function in list_python_functions(lines):
        code = "\n".join(lines[function.start - 1 : function.stop - 1])
        name = code.partition("(")[0].split()[-1]
        if name in callees and not re.search(r"\b(?:return +\S|yield\b)", code):
            return name
    return None


def diagnose_none_origin(scope: ErrorScope) -> Diagnosis | None:
    """Return why a variable or a call on the line of `scope` is None, if that is evident."""
    names = re.findall(r"(?<![\w.])\w+", scope.line)
    for binding in scope.bindings:
        call = re.fullmatch(_IN_PLACE_CALL, binding.value)
        if call and binding.name in names:
            line, method = scope.get_displayed_line(binding.line), call[1] or call[2]
            return create_diagnosis("uses-none.method", name=binding.name, method=method, line=line)
    bindings = [each for each in map(scope.find_last_binding, names) if each]
    callees = re.findall(r"(?<![\w.])(\w+) *\(", scope.line)
    callees += [each.value.partition("(")[0] for each in bindings if each.value.endswith(")")]
    if function := _find_function_without_return(scope, callees):
        return create_diagnosis("uses-none.no-return", function=function)
    for binding in bindings:
        is_modified = re.match(
            rf"\s*{binding.name}(?: *[-+*/]=|\[|\.append| = .*\b{binding.name}\b)", scope.line
        )
        if is_modified and set(re.findall(r"\w+", binding.value)) == {"None"}:
            line = scope.get_displayed_line(binding.line)
            return create_diagnosis("uses-none.placeholder", name=binding.name, line=line)
    return None


def diagnose_none_value(fields: DiagnosisFields) -> Diagnosis | None:
    """Return why a value on the error's line is None, if that is evident."""
    return diagnose_none_origin(get_scope(fields))


def diagnose_math_import(fields: DiagnosisFields) -> Diagnosis | None:
    """Return a diagnosis if the error's line calls a function imported from math, else None."""
    scope = get_scope(fields)
    imports = " ".join(re.findall(r"\bfrom math import (.{1,300})", scope.source.code))
    names = {"exp", "log", "sqrt", "pow"} if "*" in imports else set(re.findall(r"\w+", imports))
    is_called = names.intersection(re.findall(r"(?<![\w.])(\w+) *\(", scope.line))
    return create_diagnosis("scalar-function") if is_called else None


def diagnose_empty_list(fields: DiagnosisFields) -> Diagnosis | None:
    """Return a diagnosis if the error's line reads the end of a list that starts empty, or None."""
    scope = get_scope(fields)
    for name in re.findall(r"(\w+)\[-1\]", scope.line):
        binding = scope.find_last_binding(name)
        if binding and binding.value == "[]" and scope.line.count(f"{name}[") == 1:
            return create_diagnosis("index-out-of-range.empty-list", name=name)
    return None


def diagnose_enclosing_variable(fields: DiagnosisFields) -> Diagnosis | None:
    """Return a diagnosis if an inner function assigns a variable of the outer one, else None."""
    scope, name = get_scope(fields), str(fields["name"])
    lines = scope.code.split("\n")[: scope.line_number - scope.line_numbers.start + 1]
    max_indent = len(lines[-1]) - len(lines[-1].lstrip()) if lines else 0
    for offset in reversed(range(1, len(lines))):
        code = lines[offset].lstrip()
        indent = len(lines[offset]) - len(code)
        if not code or indent >= max_indent:
            continue
        max_indent = indent
        if code.startswith("def "):
            header_line = scope.line_numbers.start + offset
            is_outer = name in re.findall(r"\w+", lines[0]) or any(
                each.name == name and each.line < header_line for each in scope.bindings
            )
            return create_diagnosis("undefined-name.nonlocal", name=name) if is_outer else None
    return None


def diagnose_loop_index(fields: DiagnosisFields) -> Diagnosis | None:
    """Return a diagnosis if a loop gives the error's line an invalid index, else None."""
    scope, message = get_scope(fields), str(fields["message"])
    is_one_past_end = re.search(r"index (\d+) is out of bounds for axis \d with size \1$", message)
    for name in re.findall(r"[\[,] *(\w+) *(?=[,\]])", scope.line):
        binding = scope.find_last_binding(name)
        if not (binding and binding.is_counter):
            continue
        loop_fields = {"name": name, "line": scope.get_displayed_line(binding.line)}
        if "only integers" in message and binding.value in scope.parameters:
            return create_diagnosis("not-a-whole-number.element", **loop_fields)
        if "only integers" in message and re.match(r"(?:\w+\.)?linspace\(", binding.value):
            return create_diagnosis("not-a-whole-number.float-counter", **loop_fields)
        is_unpacked = sum(each.line == binding.line for each in scope.bindings) > 1
        if binding.value.startswith("enumerate(") and not is_unpacked:
            return create_diagnosis("not-a-whole-number.enumerate", **loop_fields)
        if is_one_past_end and re.fullmatch(r"range\((?:\d, *)?[^,]+\+ *1\)", binding.value):
            return create_diagnosis("index-out-of-range.one-based-loop", **loop_fields)
    return None


def diagnose_uncalled_method(fields: DiagnosisFields) -> Diagnosis | None:
    """Return a diagnosis if the error's line uses a method that is never called, else None."""
    scope = get_scope(fields)
    names = re.findall(r"(?<![\w.])\w+", scope.line)
    values = [each.value for each in map(scope.find_last_binding, names) if each]
    for code in (scope.line, *values):
        if match := re.search(r"(?<!np)\.(transpose|mean|std|sum|copy|flatten)\b(?! *\()", code):
            return create_diagnosis("function-as-value.method", method=match[1])
    return None


def diagnose_packed_results(fields: DiagnosisFields) -> Diagnosis | None:
    """Return a diagnosis if an operand is the tuple that a student's function returns, or None."""
    scope = get_scope(fields)
    names = re.findall(r"(?<![\w.])\w++(?!\[)", scope.line)
    bindings = [each for each in map(scope.find_last_binding, names) if each]
    line_counts = Counter(each.line for each in scope.bindings)
    values = [each.value for each in bindings if line_counts[each.line] == 1]
    callees = {*names, *(each.partition("(")[0] for each in values if each.endswith(")"))}
    lines = scope.source.code.split("\n")
    for function in list_python_functions(lines):
        code = "\n".join(lines[function.start - 1 : function.stop - 1])
        name = code.partition("(")[0].split()[-1]
        if name in callees and re.search(r"\breturn \(?\w++ *+,", code):
            return create_diagnosis("tuple-as-value.results", function=name)
    return None
