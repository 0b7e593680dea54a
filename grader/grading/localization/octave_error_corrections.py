"""The corrections of an evident error in Octave code, which let the rest of it be judged."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from grader.calls import CallError
from grader.execution.name_errors import COMMON_FUNCTIONS, FOREIGN_NAMES, find_intended_name
from grader.grading.localization.corrections import TEMPORARY_PREFIX, Correction, Splice
from grader.grading.localization.model import EditKind
from grader.submission.functions import FunctionDefinition
from grader.submission.source import SourceFile

_MAX_VERSION_COUNT = 6
#: The patterns take up to quadratic time in the length of a line.
_MAX_LINE_LENGTH = 300

#: A pattern, and its replacement.
type _Substitution = tuple[str, str]

#: The notations that are never valid in Octave.
_NOTATIONS: Sequence[_Substitution] = (
    (r"(?<=[\w)] ):=|(?<=[\w)]):=", "="),
    (r"=([<>])", r"\1="),
    (r"<>", "~="),
    (r"\belif\b", "elseif"),
    (r"\bthen *$", ""),
    (r"\bfor (\w+) in range\(([^,\n]+)\):?", r"for \1 = 1:\2"),
    (r"\bfor (\w+) in\b", r"for \1 ="),
    (r"^([ \t]*(?:for|while|if|elseif|else)\b.*): *$", r"\1"),
    (r"\b(?!function\b)([^\W\d]\w*)\[([^\[\]\n]*)\]", r"\1(\2)"),
    (r"(?<=\w): *\)", ":end)"),
    (r"([*/^])\.(?![\d.])", r".\1"),
    (r"(?<![\w.])(\d+(?:\.\d+)?)(?=[a-df-hk-wyzA-DF-Z(])", r"\1*"),
    (r"\breturn(?: +\w+| *[(\[][\w, ]+[)\]])", "return"),
    (r"\^T\b", "'"),
)
#: The functions that a name can stand for, where `FOREIGN_NAMES` does not name exactly one.
_OTHER_MEANINGS = {
    "len": ["rows", "length"],
    "pow": ["power"],
    "where": ["merge"],
    "int": ["double", "fix"],
    **{name: ["(@(v) v .^ 2)"] for name in ("sqr", "square")},
}
_UNDEFINED_NAME = re.compile(r"'(\w+)' undefined")
_SHADOWED_FUNCTION = re.compile(r"variable '(\w+)' shadows function")
_SYNTAX_ERROR = re.compile(r"(?:parse|syntax) error")
_ZERO_INDEX = re.compile(r"\((?:_,)?0(?:,_)?\): (?:subscripts|out of bound)")
_BLOCK_HEADER = re.compile(r"[ \t]*(?:for|while|if)\b(?!.*\bend(?:for|while|if)?\b[ ;]*$)")
_BLOCK_CONTINUATION = re.compile(r"[ \t]*(?:else|elseif|end|endfor|endwhile|endif)\b")


def _get_indent(line: str) -> int:
    return len(line) - len(line.lstrip())


class _ErrorFixer:
    """Edits the code of `solution`'s file, whose comments and strings it leaves as they are."""

    def __init__(self, solution: FunctionDefinition, line_number: int) -> None:
        self._solution, self._source = solution, solution.source
        self._lines, self._line_index = solution.source.code.split("\n"), line_number - 1

    def _apply_substitutions(self, *substitutions: _Substitution) -> str:
        source = self._source
        for pattern, replacement in substitutions:
            text = source.text
            for match in reversed(list(re.finditer(pattern, source.code, re.MULTILINE))):
                start, end = match.span()
                # The match in `text` has the strings that `code` lacks.
                own_match = re.compile(pattern, re.MULTILINE).match(source.text, start, end)
                text = text[:start] + (own_match or match).expand(replacement) + text[end:]
            source = SourceFile(source.path, source.language, text)
        return source.text

    def _splice_line(self, line_index: int, start: int, end: int, replacement: str) -> str:
        lines = self._source.text.split("\n")
        lines[line_index] = lines[line_index][:start] + replacement + lines[line_index][end:]
        return "\n".join(lines)

    def fix_notation(self) -> Iterator[str]:
        """Yield the file without the notations of other languages."""
        yield self._apply_substitutions(*_NOTATIONS)

    def fix_brackets(self) -> Iterator[str]:
        """Yield the error's line with its parentheses balanced, or a missing operator added."""
        index = self._line_index
        line = self._lines[index].rstrip("; \t")
        excess = line.count("(") - line.count(")")
        if excess == 1:
            ends = [each.end() for each in re.finditer(r"[\w)'](?= *(?:\.?[-+*/^]|$))", line)]
            yield from (self._splice_line(index, end, end, ")") for end in reversed(ends))
        elif excess == -1:
            closings = [offset for offset, character in enumerate(line) if character == ")"]
            yield from (self._splice_line(index, each, each + 1, "") for each in reversed(closings))
        elif gap := re.search(r"=[^@\[]*?[)'](?= *[^\W\d])", line):
            yield from (self._splice_line(index, gap.end(), gap.end(), e) for e in (".*", "*"))

    def fix_blocks(self) -> Iterator[str]:
        """Yield the file with the `end` that its indentation implies, or without `else if`."""
        yield self._apply_substitutions((r"\belse if\b", "elseif"))
        lines = [(index, line) for index, line in enumerate(self._lines) if line.strip()]
        for position, (_, header) in enumerate(lines):
            if not _BLOCK_HEADER.match(header):
                continue
            indent, later_lines = _get_indent(header), lines[position + 1 :]
            if not later_lines or _get_indent(later_lines[0][1]) <= indent:
                continue
            for index, line in later_lines:
                if _get_indent(line) <= indent:
                    if _get_indent(line) < indent or not _BLOCK_CONTINUATION.match(line):
                        yield self._splice_line(index, 0, 0, "end; ")
                    break

    def fix_name(self, name: str) -> Iterator[str]:
        """Yield the file with each likely meaning of the undefined `name`."""
        names = FOREIGN_NAMES["octave"]
        replacement = names.get(f"{name}(") or names.get(name, "")
        meanings = _OTHER_MEANINGS.get(name, [replacement] if replacement.isidentifier() else [])
        known_names = sorted({*self._source.identifiers, *COMMON_FUNCTIONS["octave"]})
        if not meanings and name in ("m", "n"):
            queries = ("rows", "columns")
            parameters = self._solution.parameters[:3]
            meanings = [f"{query}({each})" for query in queries for each in parameters]
        elif not meanings:
            meanings = list(filter(None, [find_intended_name(name, known_names)]))
        yield from (
            self._apply_substitutions((rf"(?<![\w.]){name}\b(?! *=[^=])", e)) for e in meanings
        )

    def rename_variable(self, name: str) -> Iterator[str]:
        """Yield the file in which the variable `name` no longer hides the function."""
        yield self._apply_substitutions((rf"(?<![\w.]){name}\b(?! *\()", TEMPORARY_PREFIX + name))

    def initialize_accumulator(self, name: str) -> Iterator[str]:
        """Yield the file in which `name` is 0 before each loop that may accumulate it."""
        if re.match(rf"\s*{name} *(?:[-+]=|= *{name} *[-+])", self._lines[self._line_index]):
            for index in reversed(range(self._line_index)):
                if re.match(r"\s*(?:for|while)\b", self._lines[index]):
                    yield self._splice_line(index, 0, 0, f"{name} = 0; ")

    def rename_result(self, name: str) -> Iterator[str]:
        """Yield the file in which the function with the unset output `name` assigns it last."""
        code = self._source.code
        for function in re.finditer(rf"\bfunction +{name} *=((?:(?!\bfunction\b).)*)", code, re.S):
            targets = list(
                re.compile(r"^[ \t]*(\w+) *=(?!=)", re.M).finditer(code, *function.span(1))
            )
            if targets and name not in re.findall(r"\w+", function[1]):
                start, end = targets[-1].span(1)
                yield self._source.text[:start] + name + self._source.text[end:]

    def pass_argument(self, name: str) -> Iterator[str]:
        """Yield the file in which the failing subfunction receives `name` from its callers."""
        code = "\n".join(self._lines[: self._line_index])
        functions = re.findall(r"\bfunction\b[^(\n]*?(\w+) *\(", code)
        if len(functions) > 1:
            yield self._apply_substitutions((rf"\b({functions[-1]} *\()", rf"\1{name}, "))

    def fix_zero_index(self) -> Iterator[str]:
        """Yield the file with its loops, or its literal indices, counted from 1."""
        loop = r"(\bfor *\(? *\w+ *= *)0 *:"
        yield self._apply_substitutions((rf"{loop}([^:\n]*?) *- *1\b", r"\g<1>1:\2"))
        yield self._apply_substitutions((loop, r"\g<1>1:"))
        names = set(re.findall(r"\b(\w+)\((?:[^(),]*, *)?0 *[,)]", self._source.code))
        for shifted in (names, names.union(self._solution.parameters)) if names else ():
            index = rf"(\b(?:{'|'.join(sorted(shifted))})\((?:[^(),]*, *)?)(\d)(?= *[,)])"
            yield self._apply_substitutions((index, r"\1\2+1"))


def _create_correction(
    source: SourceFile, text: str, error_line: int, kind: EditKind, *, is_ambiguous: bool
) -> Correction:
    """Return the correction that replaces each line of `source` that differs in `text`."""
    pairs = enumerate(zip(source.text.split("\n"), text.split("\n"), strict=False), 1)
    splices = [
        Splice((line, 0), (line, len(old.encode())), new)
        for line, (old, new) in pairs
        if old != new
    ]
    lines = [each.start[0] for each in splices]
    line = lines[0] if len(lines) == 1 and kind != "insertion" else error_line
    return Correction(source, line, splices, kind, "effect", is_ambiguous=is_ambiguous)


def list_error_corrections(solution: FunctionDefinition, error: CallError) -> list[Correction]:
    """Return up to `_MAX_VERSION_COUNT` corrections of `solution`'s file that may avoid `error`."""
    source = solution.source
    lines = source.text.split("\n")
    if error.file != str(source.path) or source.cells or max(map(len, lines)) > _MAX_LINE_LENGTH:
        return []
    if error.line is None or not 0 < error.line <= len(lines):
        return []
    fixer = _ErrorFixer(solution, error.line)
    groups: list[tuple[EditKind, Iterator[str]]] = []
    if undefined := _UNDEFINED_NAME.search(error.message):
        groups = [
            ("name", fixer.rename_result(undefined[1])),
            ("name", fixer.fix_name(undefined[1])),
            ("insertion", fixer.initialize_accumulator(undefined[1])),
            ("name", fixer.pass_argument(undefined[1])),
            ("operator", fixer.fix_notation()),
        ]
    elif shadowed := _SHADOWED_FUNCTION.search(error.message):
        groups = [("name", fixer.rename_variable(shadowed[1]))]
    elif _ZERO_INDEX.search(error.message):
        groups = [("index", fixer.fix_zero_index())]
    elif _SYNTAX_ERROR.search(error.message):
        groups = [
            ("operator", fixer.fix_notation()),
            ("operator", fixer.fix_brackets()),
            ("insertion", fixer.fix_blocks()),
        ]
    for kind, group in groups:
        versions = (text for text in group if text != source.text)
        if texts := list(dict.fromkeys(islice(versions, _MAX_VERSION_COUNT))):
            return [
                _create_correction(source, text, error.line, kind, is_ambiguous=len(texts) > 1)
                for text in texts
            ]
    return []
