"""Diagnoses the exceptions of Python and numpy."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from grader.diagnosis import Diagnosis, create_diagnosis
from grader.execution.adapter import RawError
from grader.execution.error_patterns import (
    DiagnosisFields,
    ErrorPattern,
    diagnose_rectangular_argument,
    get_scope,
    match_error,
)
from grader.execution.error_scope import get_error_scope
from grader.execution.name_errors import NUMPY_FUNCTIONS, diagnose_undefined_name
from grader.execution.python import source_errors
from grader.execution.python.syntax_errors import SYNTAX_PATTERNS
from grader.execution.python.value_errors import CALL_PATTERNS, SCALAR_CONVERSION, VALUE_PATTERNS
from grader.exercise.part import Part
from grader.submission.functions import FunctionDefinition
from grader.submission.source import SourceFile

_IMPORT_STATEMENTS = {
    "np": "import numpy as np",
    "plt": "import matplotlib.pyplot as plt",
    "math": "import math",
    "copy": "import copy",
    "numpy": "import numpy",
    "pd": "import pandas as pd",
}
_SYNTAX_ERROR_KINDS = ("SyntaxError", "IndentationError")
#: The source of an error that was raised outside the student's files.
_EMPTY_SOURCE = SourceFile(PurePosixPath(), "python", "")
#: The first two shapes in a message.
_TWO_SHAPES = r"(?>.*?(?P<left>\([\d, ]*\))).*?(?P<right>\([\d, ]*\))"


def _diagnose_shadowed_function(fields: DiagnosisFields) -> Diagnosis | None:
    if re.search(rf"\b{fields['name']} *\(", get_scope(fields).line):
        return create_diagnosis("not-a-function.shadowed", **fields)
    return None


def _diagnose_missing_import(fields: DiagnosisFields) -> Diagnosis | None:
    if fields["name"] in NUMPY_FUNCTIONS and f"{fields['name']}(" in get_scope(fields).line:
        return create_diagnosis("undefined-name.numpy", **fields)
    if statement := _IMPORT_STATEMENTS.get(str(fields["name"])):
        return create_diagnosis("undefined-name.import", statement=statement, **fields)
    return None


def _diagnose_undefined_name(fields: DiagnosisFields) -> Diagnosis | None:
    return diagnose_undefined_name(str(fields["name"]), get_scope(fields))


def _diagnose_method_operand(fields: DiagnosisFields) -> Diagnosis | None:
    """The id is that of a scalar operand of `@`, whose traits decide which layouts are tried."""
    cause = source_errors.diagnose_uncalled_method(fields)
    return cause and replace(cause, id="shapes-do-not-fit")


#: The first pattern that applies wins.
_PATTERNS = (
    # The harness replaces every removed name that takes part in a computation. These remain.
    ErrorPattern("dropped-feature.numpy-function", r"`np\.(?P<name>\w+)` was removed"),
    ErrorPattern("dropped-feature.tabs", "inconsistent use of tabs"),
    ErrorPattern("reads-a-global", detail="global"),
    ErrorPattern(_diagnose_shadowed_function, kind="UnboundLocalError"),
    ErrorPattern(source_errors.diagnose_enclosing_variable, kind="UnboundLocalError"),
    ErrorPattern(_diagnose_missing_import, kind="NameError"),
    ErrorPattern("undefined-name.end-index", "name 'end'", "NameError", r"\[[^\[\]]*\bend\b"),
    ErrorPattern("undefined-name.end", r"name 'end\w*'", "NameError", r"^\s*end(?:for|if)?\s*$"),
    ErrorPattern(
        "undefined-name.exponential", "name 'e'", "NameError", r"\be *(?:\*\*|\^) *[-(A-Za-z]"
    ),
    ErrorPattern("undefined-name.self", "name 'self'", "NameError"),
    ErrorPattern(_diagnose_undefined_name, kind="NameError|UnboundLocalError"),
    ErrorPattern("undefined-name.unassigned", kind="UnboundLocalError"),
    ErrorPattern("undefined-name", kind="NameError"),
    ErrorPattern("wrong-arguments.python-signature", kind="SignatureError"),
    ErrorPattern("package-not-allowed", "(?P<package>.{0,60})", kind="NotAllowedError"),
    ErrorPattern("missing-module", r"named '(?P<name>[\w.]+)'", "ModuleNotFoundError"),
    ErrorPattern("missing-module", kind="ModuleNotFoundError"),
    ErrorPattern(
        source_errors.diagnose_missing_attribute,
        r"cannot import name '(?P<attribute>\w+)' from '(?P<owner>numpy)'",
    ),
    ErrorPattern("disk-limit", "File too large"),
    ErrorPattern("loads-data", kind="FileNotFoundError"),
    ErrorPattern("loads-data", "not found", kind="OSError"),
    ErrorPattern("refused", kind="PermissionError|gaierror"),
    ErrorPattern("refused", "not permitted|ermission denied"),
    ErrorPattern("memory-limit", kind=".*MemoryError"),
    ErrorPattern("memory-limit", "Cannot allocate memory"),
    ErrorPattern("caret-for-power", r"ufunc 'bitwise_xor'|for \^", kind="TypeError"),
    ErrorPattern("wrong-arguments.identity", "as a data type", line=r"\bidentity\(\w+ *,"),
    ErrorPattern("caret-for-power", "does not have enough dimensions", line=r"\^ *\(?-1\b"),
    *CALL_PATTERNS,
    ErrorPattern("wrong-arguments.shape", "Cannot interpret '.*' as a data type"),
    ErrorPattern(
        "wrong-arguments.sequence",
        r"stack\w*\(\) takes|stack must be passed|only integer scalar arrays",
        line=r"(?:stack|concatenate)\((?![(\[])",
    ),
    ErrorPattern(
        "wrong-arguments.sequence",
        "only integer scalar arrays|cannot be interpreted as an integer",
        line=r"\bconcatenate\(\[[^\[\]]*\] *, *(?!axis\b)[A-Za-z_\[]",
    ),
    ErrorPattern("wrong-arguments.rows", "Field elements must be|data type not understood"),
    ErrorPattern("wrong-arguments.elements", r"\Aarray\(\) takes from"),
    ErrorPattern("wrong-arguments.dot", r"\Adot\(\) missing 1 ", line=r"\b(?:np|numpy)\.dot\("),
    ErrorPattern(
        "wrong-arguments.missing",
        r"(?P<function>\w+)\(\) missing \d+ required positional arguments?: (?P<names>[\w', ]+)",
    ),
    ErrorPattern(
        "wrong-arguments.count",
        r"(?P<function>\w+)\(\) takes (?P<expected>[\w ]+) positional arguments?"
        r" but (?P<actual>\d+)",
    ),
    ErrorPattern(
        "wrong-arguments.keyword",
        r"(?P<function>\w+)\(\) got an unexpected keyword argument '(?P<name>\w+)'",
    ),
    ErrorPattern(
        "wrong-arguments.python-call", "positional argument|unexpected keyword", kind="TypeError"
    ),
    ErrorPattern("no-such-attribute.pyplot", r"\Amatplotlib has no (?:plot|scatter|[xy]label)$"),
    ErrorPattern(
        "no-such-attribute.subplots", "'tuple' object has no attribute '(?:plot|scatter)'"
    ),
    ErrorPattern(
        "not-a-function.index-object", "Class' object is not call", line=r"(?P<name>[cr]_)\("
    ),
    ErrorPattern("module-called", "(?i)module' object is not callable"),
    ErrorPattern(
        "not-a-function.attribute",
        "not callable",
        line=r"(?<!np)(?<!numpy)\.(?:shape|size|T|ndim|values) *\(",
    ),
    ErrorPattern("not-a-function.constant", "not callable", line=r"\b(?:np|math)\.e *\("),
    ErrorPattern("not-a-function.product", "not callable", line=r"(?:\)|(?<![\w.])[\d.]++) *\("),
    ErrorPattern(source_errors.diagnose_called_variable, "not callable"),
    ErrorPattern("not-a-function.array", "(?:ndarray|list|matrix)' object is not callable"),
    ErrorPattern("not-a-function", "not callable", kind="TypeError"),
    ErrorPattern(source_errors.diagnose_none_value, "NoneType"),
    ErrorPattern("uses-none", "NoneType"),
    ErrorPattern(source_errors.diagnose_empty_list, "list index out of range"),
    ErrorPattern(source_errors.diagnose_math_import, SCALAR_CONVERSION),
    ErrorPattern(
        diagnose_rectangular_argument,
        "must be square",
        line=r"\b(?P<function>inv|solve)\((?P<name>\w+) *[,)]",
    ),
    ErrorPattern(source_errors.diagnose_loop_index, kind="IndexError"),
    ErrorPattern(source_errors.diagnose_uncalled_method, "method'|'function' object has no attr"),
    ErrorPattern(_diagnose_method_operand, "does not have enough dimensions"),
    ErrorPattern(source_errors.diagnose_packed_results, "operand.*'tuple'|only concatenate tuple"),
    ErrorPattern(source_errors.diagnose_packed_results, "inhomogeneous", line=r"[-+*/]"),
    *VALUE_PATTERNS,
    ErrorPattern("index-out-of-range.python", "out of bounds|out of range", kind="IndexError"),
    ErrorPattern(
        "not-a-whole-number", "interpreted as an integer|only integer|indices must be integers"
    ),
    ErrorPattern("shapes-do-not-fit.python-scalar-matmul", "for @", kind="TypeError"),
    ErrorPattern(
        source_errors.diagnose_missing_attribute,
        r"'(?P<owner>numpy(?:\.ndarray|\.linalg)?)'(?: object)?"
        r" has no attribute '(?P<attribute>\w+)'",
    ),
    ErrorPattern(
        source_errors.diagnose_array_attribute,
        r"'(?P<owner>[\w.]+)' object has no attribute '(?P<attribute>\w+)'",
    ),
    ErrorPattern(
        "no-such-attribute",
        r"'?(?P<owner>[\w.]+)'?(?: object)? has no attribute '(?P<attribute>\w+)'",
    ),
    ErrorPattern("domain-error", "math domain error|expected a (?:nonnegative|positive) input"),
    ErrorPattern("divides-by-zero", kind="ZeroDivisionError"),
    ErrorPattern("asks-for-input", kind="EOFError|BdbQuit"),
    ErrorPattern("ends-the-program", kind="SystemExit"),
    ErrorPattern("endless-recursion", kind="RecursionError"),
    ErrorPattern(
        "shapes-do-not-fit.python-matmul",
        r"mismatch in its core dimension.*size (?P<right>\d+) is different from (?P<left>\d+)",
    ),
    ErrorPattern("shapes-do-not-fit.python-dot", rf"(?s)\A(?=.*not aligned){_TWO_SHAPES}"),
    ErrorPattern(
        "shapes-do-not-fit.python-broadcast",
        rf"(?s)\A(?=.*(?:broadcast|shape mismatch)){_TWO_SHAPES}",
    ),
    ErrorPattern("shapes-do-not-fit.python-scalar", "with a sequence|Python scalars"),
    ErrorPattern(
        "shapes-do-not-fit.python",
        "reshape|enough dimensions|must be square|-dimensional array given|axis|same number of"
        "|invalid index to scalar|too many indices|not subscriptable|has no len|not iterable"
        "|unsized",
    ),
)


def diagnose_error(
    error: RawError, source: SourceFile | None, part: Part, solution: FunctionDefinition | None
) -> Diagnosis | None:
    """Return the diagnosis of an exception that was raised in `source`, or None."""
    quoted_name = re.search(r"'(\w+)'", error.message)
    fields = {
        "name": quoted_name[1] if quoted_name else "",
        "message": error.message,
        "found": f"{solution.name}({', '.join(solution.parameters)})" if solution else part.name,
        "signature": f"{part.name}({', '.join(part.arguments)})",
    }
    scope = get_error_scope(source or _EMPTY_SOURCE, error.line)
    is_syntax_error = error.kind in _SYNTAX_ERROR_KINDS and "use of tabs" not in error.message
    return match_error(SYNTAX_PATTERNS if is_syntax_error else _PATTERNS, error, scope, fields)
