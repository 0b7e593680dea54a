"""Locates and explains Octave's parse errors, whose own messages name no cause."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from grader.diagnosis import Diagnosis, create_diagnosis
from grader.execution.adapter import RawError
from grader.execution.error_patterns import (
    IMPLICIT_PRODUCT,
    NOTATION_PATTERNS,
    DiagnosisFields,
    ErrorPattern,
    get_scope,
    match_error,
)
from grader.execution.error_scope import ErrorScope
from grader.execution.name_errors import PROSE
from grader.octave_syntax.lexer import BLOCK_KEYWORDS, TERMINATORS, Token
from grader.octave_syntax.parser import Statement, scan_statements

#: `+` and `-` are absent, since `i++` is a complete statement.
_BINARY_OPERATORS = {":", "=", "*", "/", "\\", "^", ".*", "./", ".^"}
_CLOSING_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_BLOCK_BRACE = re.compile(r"\s*+(?:(?:if|for|while|elseif|function)\b.*[\w)]|else) *+\{\s*+$")


def _diagnose_leading_operator(fields: DiagnosisFields) -> Diagnosis | None:
    """Return a diagnosis if the line does not continue the previous one, else None."""
    scope = get_scope(fields)
    starts_statement = any(e.line == scope.line_number for e in scan_statements(scope.source.text))
    return create_diagnosis("syntax-error.continuation") if starts_statement else None


#: The first pattern that applies wins. Each is evident from the line alone.
_LINE_PATTERNS = (
    *NOTATION_PATTERNS,
    ErrorPattern("syntax-error.character", line=r"[^\x00-\x7f]"),
    ErrorPattern("python-syntax.loop", line=r"^\s*for\b.*\bin range\("),
    ErrorPattern("python-syntax", line=r"\bnp\.[a-z]|^\s*(?:def|import)\b"),
    ErrorPattern("syntax-error.octave-loop", line=r"^\s*for\b[ (]*\w+ +in\b|^\s*for\b[^;,]* to "),
    ErrorPattern("syntax-error.octave-loop", line=r"^\s*for *\([^;()]*;.*;"),
    ErrorPattern("python-syntax.return", line=r"^\s*return(?:\s+\w|\s*[(\[]\w)"),
    ErrorPattern("python-syntax.index", line=r"\b(?!(?:function|if|case)\b)[^\W\d]\w*\[|\)\[\d"),
    ErrorPattern(
        "python-syntax.colon",
        line=r"^\s*(?:for|while|if|elif|elseif|else|try|except|function)\b[^;]*:\s*$",
    ),
    ErrorPattern("syntax-error.colon", line=r"=.*:\s*$"),
    ErrorPattern("syntax-error.operator", line=r"=[<>]|<>|[<>=!~] =|==="),
    ErrorPattern("syntax-error.logical-word", line=r"^\s*(?:if|elseif|while)\b.* (?:and|or) "),
    ErrorPattern("syntax-error.range-end", line=r"^[^(]*(?:for *\()?[^(]*= *\w+ *: *end\b"),
    ErrorPattern("syntax-error.split-end", line=r"^\s*end +(?P<keyword>for|if|while)[ ;]*$"),
    ErrorPattern("syntax-error.keyword", line=r"^\s*(?P<name>end|do|until|case|function) *=[^=]"),
    ErrorPattern("syntax-error.dot-order", line=r"[*/^]\.(?![\d.])|[A-Za-z)]\. +[*/^]"),
    ErrorPattern("python-syntax.slice", line=r"\w *: *\)|\w\( *: *\w"),
)
#: An unclosed bracket or string would make these misleading.
_EXPRESSION_PATTERNS = (
    ErrorPattern("syntax-error.target", "invalid left hand side"),
    ErrorPattern("syntax-error.continuation", line=r"(?:[*/^=]| [-+])\s*$", text=r"[^'\"; ]\s*$"),
    ErrorPattern("syntax-error.operand", text=r"^[^'\"%#]*(?:[*/^=]|[^-+][-+]) *[;)]"),
    ErrorPattern("syntax-error.product", line=rf"(?!\d+[ij]\b){IMPLICIT_PRODUCT}"),
    ErrorPattern(
        "syntax-error.split-call", line=r"\[(?:[^\]()]*[,; ])?(?P<name>[a-z]+) +\([^()]*,"
    ),
    ErrorPattern("syntax-error.semicolon", line=r"\([^()\[\]{}]*;[^()\[\]{}]*\)"),
    ErrorPattern("syntax-error.target", line=r"^\s*[\w.]+ *[-+*/^] *[\w(][^=;,<>~!]*=(?!=)"),
    ErrorPattern(_diagnose_leading_operator, line=r"^\s*\.?[*/^]"),
    ErrorPattern("syntax-error.prose", line=PROSE),
    ErrorPattern(
        "syntax-error.juxtaposition",
        line=r"^\s*\w+(?:\([^=]*\))? *=[^;\[{@]*?(?:[)'] *|\w +)(?!end)\w",
    ),
)


class _TokenFault(NamedTuple):
    """A string or a bracket that is not closed, or a bracket that closes nothing."""

    entry: str
    token: Token


def _scan_token_faults(statement: Statement) -> Iterator[_TokenFault]:
    open_brackets: list[Token] = []
    for token in statement.tokens:
        if token.kind == "string" and (len(token.text) == 1 or token.text[-1] != token.text[0]):
            yield _TokenFault("syntax-error.string", token)
        elif token.text in _CLOSING_BRACKETS:
            open_brackets.append(token)
        elif token.text in _CLOSING_BRACKETS.values():
            if not open_brackets:
                yield _TokenFault("syntax-error.unmatched", token)
            elif _CLOSING_BRACKETS[open_brackets.pop().text] != token.text:
                yield _TokenFault("syntax-error.mismatched", token)
    if open_brackets:
        yield _TokenFault("syntax-error.unclosed", open_brackets[0])


def _get_line_number(text: str, token: Token) -> int:
    return text.count("\n", 0, token.start) + 1


def locate_syntax_error(text: str, reported_line: int) -> int:
    """Return the line of `text` that caused the parse error that Octave has at `reported_line`.

    Octave reports a later line after an open bracket or string, after a statement that ends with
    an operator, and after the last statement.
    """
    for line_number, line in enumerate(text.split("\n")[:reported_line], 1):
        # `a := b'` is read as a command, whose quote opens a string.
        is_definition = line_number + 1 == reported_line and re.match(r"\s*+\w++ ++:=", line)
        if is_definition or _BLOCK_BRACE.match(line):
            return line_number
    last_line = 1
    for statement in scan_statements(text):
        if fault := next(_scan_token_faults(statement), None):
            return min(reported_line, _get_line_number(text, fault.token))
        last_token = statement.tokens[-1]
        last_line = statement.line + text.count("\n", statement.start, last_token.start)
        if last_line > reported_line:
            break
        if last_token.text in _BINARY_OPERATORS:
            return last_line
    return min(reported_line, last_line)


def _get_indent(text: str, statement: Statement) -> int:
    return statement.start - text.rfind("\n", 0, statement.start)


def _find_unclosed_else_if(text: str, statements: Sequence[Statement]) -> Statement | None:
    """Return an `else if` after which the indentation shows one `end`, where two are needed."""
    for index, (first, second) in enumerate(pairwise(statements)):
        if (first.keyword, second.keyword, first.line) != ("else", "if", second.line):
            continue
        indent, depth = _get_indent(text, first), 1
        for statement in statements[index + 1 :]:
            if depth == 0 or _get_indent(text, statement) < indent:
                break
            depth += (statement.keyword in BLOCK_KEYWORDS) - (statement.keyword in TERMINATORS)
        # Only the first is examined, which keeps the time linear.
        return first if depth else None
    return None


def _diagnose_blocks(text: str, statements: Sequence[Statement]) -> Diagnosis | None:
    """Return a diagnosis if the blocks and their terminators do not pair up, else None."""
    blocks: list[Statement] = []
    has_closed_function = False
    for statement in statements:
        if statement.keyword in BLOCK_KEYWORDS or statement.tokens[0].text == "arguments":
            blocks.append(statement)
        elif statement.keyword in TERMINATORS:
            opener = statement.keyword.removeprefix("end")
            is_named = opener in BLOCK_KEYWORDS
            if blocks and (not is_named or blocks[-1].keyword == opener):
                has_closed_function |= blocks.pop().keyword == "function"
            elif any(each.keyword == opener for each in blocks):
                break
            elif not blocks or blocks[-1].keyword == "function":
                return create_diagnosis("syntax-error.extra-end", line=statement.line)
            else:
                fields = {"keyword": blocks[-1].keyword, "terminator": statement.keyword}
                return create_diagnosis("syntax-error.wrong-end", line=blocks[-1].line, **fields)
    # Either every function of a file has an `end`, or none has.
    unclosed = [each for each in blocks if each.keyword != "function" or has_closed_function]
    if not unclosed:
        return None
    if else_if := _find_unclosed_else_if(text, statements):
        return create_diagnosis("syntax-error.else-if", line=else_if.line)
    return create_diagnosis("syntax-error.missing-end", line=unclosed[-1].line)


def diagnose_syntax_error(error: RawError, scope: ErrorScope) -> Diagnosis:
    """Return the diagnosis of the parse error on the line of `scope`."""
    text = scope.source.text
    if re.search(r"(?m)^(?:<{7}|>{7})", text):
        return create_diagnosis("conflict-markers")
    if _BLOCK_BRACE.match(scope.line):
        return create_diagnosis("syntax-error.braces")
    statements = list(scan_statements(text))
    fault = next((fault for each in statements for fault in _scan_token_faults(each)), None)
    if fault and _get_line_number(text, fault.token) != scope.line_number:
        fault = None
    # The rest of an unterminated string is no code.
    is_string_open = fault and fault.token.kind == "string"
    if not is_string_open and (diagnosis := match_error(_LINE_PATTERNS, error, scope, {})):
        return diagnosis
    if fault:
        return create_diagnosis(fault.entry, bracket=fault.token.text[0])
    return (
        match_error(_EXPRESSION_PATTERNS, error, scope, {})
        or _diagnose_blocks(text, statements)
        or create_diagnosis("syntax-error")
    )
