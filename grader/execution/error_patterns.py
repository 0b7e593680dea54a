"""Matches an interpreter's error against an ordered table of patterns."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import NamedTuple

from grader.diagnosis import Diagnosis, create_diagnosis
from grader.execution.adapter import RawError
from grader.execution.error_scope import MAX_LINE_LENGTH, ErrorScope
from grader.execution.limits import describe_limits

#: The values for a diagnosis's placeholders.
type DiagnosisFields = Mapping[str, object]


class ErrorPattern(NamedTuple):
    """One row of a table. It applies if every regular expression that it has matches."""

    #: The catalogue's entry, or a function of the fields that chooses one, or declines with None.
    entry: str | Callable[[DiagnosisFields], Diagnosis | None]
    #: Searched in the error's message. Its named groups become fields.
    message: str = ""
    #: Must equal the exception's class name, or Octave's error identifier.
    kind: str = ".*"
    #: Searched in the student's line, without comments and strings. Named groups become fields.
    line: str = ""
    #: Must equal what the harness found out about the error.
    detail: str = ".*"
    #: Searched in the student's line as it is written.
    text: str = ""


#: A number directly before a name, as in `2m`, but not the exponent of `2e3`.
IMPLICIT_PRODUCT = r"\b\d++(?![eE][-+]?\d)[a-zA-Z]"
#: An expression that is evidently one number: a literal or a count.
SCALAR_VALUE = r"[\d.]+|(?:length|numel|rows|columns)\(\w+\)|size\(\w+, *\d\)"
#: The notation of mathematics or of C, which is a syntax error in both languages.
NOTATION_PATTERNS = (
    ErrorPattern("syntax-error.comment", line=r"^\s*/[/*]|; *//"),
    ErrorPattern("syntax-error.definition", text=r"^\s*[\w.]+(?:[(\[][^=]*[)\]])? *:="),
    ErrorPattern("syntax-error.quotes", line=r"[\u2018\u2019\u201c\u201d]"),
    ErrorPattern("syntax-error.superscript", line=r"[\u00b2\u00b3]"),
    ErrorPattern("syntax-error.conditional", line=r"\?.*:"),
    ErrorPattern("syntax-error.size", line=r"\( *[1-9]\d* ?x ?\d+ *\)"),
    ErrorPattern("syntax-error.exponent", line=r"(?<![\w.])1e[-+]?[A-Za-z(]"),
)


#: A lookup in the cache of `re` takes several times as long as matching a class name.
_compile_pattern = cache(re.compile)


def get_scope(fields: DiagnosisFields) -> ErrorScope:
    """Return the scope that `match_error` passes to an entry's function."""
    scope = fields["scope"]
    assert isinstance(scope, ErrorScope)
    return scope


def match_error(
    patterns: Iterable[ErrorPattern], error: RawError, scope: ErrorScope, fields: DiagnosisFields
) -> Diagnosis | None:
    """Return the diagnosis of the first pattern that applies to `error`, or None."""
    text = (scope.source.get_line(scope.line_number) or "")[:MAX_LINE_LENGTH]
    fields = {**fields, "scope": scope, "marker": "%" if scope.is_octave else "#"}
    for pattern in patterns:
        if not _compile_pattern(pattern.kind, re.DOTALL).fullmatch(error.kind):
            continue
        if not _compile_pattern(pattern.detail, re.DOTALL).fullmatch(error.detail):
            continue
        match = _compile_pattern(pattern.message).search(error.message)
        line_match = match and _compile_pattern(pattern.line).search(scope.line)
        if not (match and line_match and _compile_pattern(pattern.text).search(text)):
            continue
        all_fields = {**describe_limits(), **fields, **match.groupdict(), **line_match.groupdict()}
        if isinstance(pattern.entry, str):
            return create_diagnosis(pattern.entry, **all_fields)
        if diagnosis := pattern.entry(all_fields):
            return diagnosis
    return None


def diagnose_rectangular_argument(fields: DiagnosisFields) -> Diagnosis | None:
    """Return a diagnosis if the matrix `name` that is not square is an argument, or else None."""
    scope, name = get_scope(fields), fields["name"]
    if name not in scope.parameters or any(each.name == name for each in scope.bindings):
        return None
    return create_diagnosis("shapes-do-not-fit.rectangular-argument", **fields)
