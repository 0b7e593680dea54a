"""The corrections of Python's syntax errors, which let the rest of a solution be judged."""

import re
from collections.abc import Iterator

from grader.grading.localization.corrections import (
    TEMPORARY_PREFIX,
    Correction,
    Splice,
    create_splice,
)
from grader.submission.functions import FunctionDefinition
from grader.submission.source import SourceFile

_LAMBDA = f"{TEMPORARY_PREFIX}lambda"
#: A pattern of code that is never valid, and the only plausible meaning of its first group.
_NOTATIONS = (
    (r"\b(lambda) *(?:[-+,)/=]|\*(?![*\w]+:)|$)", _LAMBDA),
    (r"^\s*(?:def|for|while|if|elif|else)\b(?:[^:\[]|\[[^\[\]]*\])*?(?<=[\w)\]])() *$", ":"),
    (r"^\s*(else +if|elseif|elsif)\b", "elif"),
    (r"^\s*(?:if|elif|while)\b[^=<>!~]*?(?<!, axis)(=)(?![=<>])", "=="),
    (r"^\s*(Return)\b", "return"),
    (r"^\s*\w+ *(\+\+)[ ;]*$", " += 1"),
    (r"(?:[^\W\d]\w*|[)\]]) *(\.)[*/]", ""),
    (r"(\.\^)", "**"),
    (r"(&&)", " and "),
    (r"(\|\|)", " or "),
    (r"(~=|<>)", "!="),
    (r"(=>)", ">="),
    (r"(=<)", "<="),
    (r"(\N{MINUS SIGN}|\N{EN DASH})", "-"),
    (r"(\N{MULTIPLICATION SIGN})", "*"),
    (r"(\N{SUPERSCRIPT TWO})", "**2"),
    # After a division, it is not evident whether the second factor divides too.
    (r"(?<![\w./])(?<!/ )\d+()(?![ej]\b|e[-+\d])[^\W\d]", "*"),
)
_BRACKET_PAIRS = (("(", ")"), ("[", "]"))
#: Where a closing bracket can be missing: after an operand, and before an operator.
_OPERAND_END = re.compile(r"(?<=[\w)\]])(?= *(?:[-+*/@,]|$))")


def _list_notation_splices(source: SourceFile, line: int, code: str) -> Iterator[Splice]:
    for pattern, text in _NOTATIONS:
        for match in re.finditer(pattern, code):
            yield create_splice(source, line, match.span(1), text)
    # In `code`, everything after a quote is blank, as if that began a string.
    text = (source.get_line(line) or "").partition("#")[0]
    transposes = list(re.finditer(r"(?<=[\w)\]])'(?!\w)", text))
    if len(transposes) == text.count("'") and '"' not in text:
        yield from (create_splice(source, line, each.span(), ".T") for each in transposes)


def _list_bracket_splices(source: SourceFile, line: int, code: str) -> Iterator[Splice]:
    """Yield each way to balance the brackets of `code` by one change, from its end."""
    for opening, closing in _BRACKET_PAIRS:
        surplus = code.count(opening) - code.count(closing)
        if surplus == 1:
            for match in reversed(list(_OPERAND_END.finditer(code))):
                yield create_splice(source, line, match.span(), closing)
        elif surplus == -1:
            for match in reversed(list(re.finditer(re.escape(closing), code))):
                yield create_splice(source, line, match.span(), "")


def _list_indentation_splices(lines: dict[int, str], line: int) -> Iterator[Splice]:
    """Yield the indentation of `line` to each level that the lines before it allow."""
    previous = [code.rstrip() for number, code in lines.items() if number < line and code.strip()]
    indentations = [code.removesuffix(code.lstrip()) for code in reversed(previous)]
    if previous and previous[-1].endswith(":"):
        indentations = [indentations[0] + "    "]
    width = len(lines[line]) - len(lines[line].lstrip())
    for indentation in dict.fromkeys(filter(None, indentations)):
        yield Splice((line, 0), (line, width), indentation)


def list_syntax_corrections(solution: FunctionDefinition, error_line: int) -> Iterator[Correction]:
    """Yield the corrections that may make `solution` parse. Its error is at `error_line`."""
    source, code = solution.source, solution.name + solution.header + solution.body
    first_line = source.code.count("\n", 0, source.code.rfind(code)) + 1
    code_lines = source.code.split("\n")[first_line - 1 : first_line + code.count("\n")]
    lines = dict(enumerate(code_lines, first_line))
    if error_line not in lines:
        return
    splices = [
        e for line, text in lines.items() for e in _list_notation_splices(source, line, text)
    ]
    if "lambda_" in solution.parameters:
        splices = [each._replace(text=each.text.replace(_LAMBDA, "lambda_")) for each in splices]
    if splices:
        yield Correction(source, error_line, splices, "operator", "effect")
    for splice in (
        *_list_bracket_splices(source, error_line, lines[error_line]),
        *_list_indentation_splices(lines, error_line),
    ):
        yield Correction(source, error_line, [splice], "operator", "effect", is_ambiguous=True)
