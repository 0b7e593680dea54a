"""`ErrorScope`: the variables of the function that raised an error, read from its source."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from grader.submission.source import SourceFile
lazy from grader.octave_syntax.dataflow import find_accesses
lazy from grader.octave_syntax.parser import scan_statements

#: Some patterns take quadratic time, so they see only this much of a line.
MAX_LINE_LENGTH = 300
_MAX_FUNCTION_LINE_COUNT = 400
_PYTHON_BINDING = re.compile(
    r" *+(?:for (?P<counters>[\w, ()]+?) in "
    r"|(?P<targets>[\w, ()]++|\[[\w, ]++\] *+)(?::[^=\n]++)?(?:[-+*/@]{1,2})?=(?!=))"
)
#: The names that a header declares: of a function, of an anonymous one, or of a comprehension.
_DECLARATIONS = {
    "octave": r"\bfunction\b[^(\n]*+\(([^()]*+)|@ *+\(([^()]*+)",
    "python": r"\bdef \w++ *+\(([^)]*+)|\blambda\b([^:\n]*+)|\S +for ([\w, ()]+?) in |\bas (\w+)",
}


class Binding(NamedTuple):
    """An assignment to a variable, or a loop over it."""

    name: str
    line: int
    #: The code after the `=`, or after Python's `in`.
    value: str
    is_counter: bool
    #: Whether the statement also reads the variable, as `x += 1` does.
    is_update: bool


def _find_octave_function(lines: list[str], line_number: int) -> range:
    headers = [n for n, line in enumerate(lines, 1) if re.match(r"\s*+function\b", line)]
    start = max((n for n in headers if n <= line_number), default=1)
    return range(start, min((n for n in headers if n > line_number), default=len(lines) + 1))


def list_python_functions(lines: list[str]) -> list[range]:
    """Return the line numbers of each outermost `def` in `lines`."""
    functions: list[range] = []
    start, header_indent = 0, 0
    for line_number, line in enumerate([*lines, "pass"], 1):
        code = line.lstrip()
        if not code or code.startswith(")"):
            continue
        indent = len(line) - len(code)
        if start and indent <= header_indent:
            functions.append(range(start, line_number))
            start = 0
        if not start and code.startswith("def "):
            start, header_indent = line_number, indent
    return functions


@dataclass(frozen=True, eq=False)
class ErrorScope:
    """The function of `source` that contains `line_number`, or the whole file if none does."""

    source: SourceFile
    line_number: int

    @property
    def is_octave(self) -> bool:
        """Whether the source is in Octave, and not in Python."""
        return self.source.language == "octave"

    @cached_property
    def _file_lines(self) -> list[str]:
        return [line[:MAX_LINE_LENGTH] for line in self.source.code.split("\n")]

    @property
    def line(self) -> str:
        """The line of the error, with comments and strings blanked."""
        return "".join(self._file_lines[self.line_number - 1 : self.line_number])

    @cached_property
    def line_numbers(self) -> range:
        """The function's line numbers. A very long function has only the error's."""
        lines = self._file_lines
        if self.is_octave:
            numbers = _find_octave_function(lines, self.line_number)
        else:
            functions = (each for each in list_python_functions(lines) if self.line_number in each)
            numbers = next(functions, range(1, len(lines) + 1))
        if len(numbers) > _MAX_FUNCTION_LINE_COUNT:
            return range(self.line_number, self.line_number + 1)
        return numbers

    @cached_property
    def code(self) -> str:
        """The function's code, with comments and strings blanked."""
        return "\n".join(self._file_lines[self.line_numbers.start - 1 : self.line_numbers.stop - 1])

    @property
    def is_function(self) -> bool:
        """Whether `code` is a whole function."""
        return bool(re.match(r"\s*+(?:function|def)\b", self.code))

    @cached_property
    def parameters(self) -> list[str]:
        """The names that the headers in `code` declare."""
        matches = re.findall(_DECLARATIONS[self.source.language], self.code)
        return re.findall(r"[^\W\d]\w*", " ".join(map(" ".join, matches)))

    def _scan_octave_bindings(self) -> Iterator[Binding]:
        for statement in scan_statements(self.code):
            accesses = find_accesses(statement)
            value = self.code[statement.start : statement.end].partition("=")[2]
            value = value.strip()[:MAX_LINE_LENGTH]
            line = self.line_numbers.start + statement.line - 1
            for name in accesses.writes:
                yield Binding(name, line, value, statement.keyword == "for", name in accesses.reads)

    def _scan_python_bindings(self) -> Iterator[Binding]:
        for line_number, line in enumerate(
            self.code.expandtabs().split("\n"), self.line_numbers[0]
        ):
            match = _PYTHON_BINDING.match(line)
            # `f(axis=0)` and `if x >= 1` assign nothing.
            if not match or re.search(r"\w *\(|\w +\w", match["targets"] or ""):
                continue
            value = line[match.end() :].strip(" :")
            is_augmented = bool(re.search(r"[-+*/@]=$", match[0]))
            for name in re.findall(r"\w+", match["counters"] or match["targets"]):
                is_update = is_augmented or name in re.findall(r"(?<![\w.])\w+", value)
                yield Binding(name, line_number, value, bool(match["counters"]), is_update)

    @cached_property
    def bindings(self) -> list[Binding]:
        """The assignments and loops of the function, in order."""
        return list(
            self._scan_octave_bindings() if self.is_octave else self._scan_python_bindings()
        )

    @property
    def counters(self) -> list[str]:
        """The variables of the function's loops."""
        return [each.name for each in self.bindings if each.is_counter]

    @property
    def variables(self) -> list[str]:
        """The parameters, and then the variables that the function assigns."""
        return list(dict.fromkeys([*self.parameters, *(each.name for each in self.bindings)]))

    def find_last_binding(self, name: str) -> Binding | None:
        """Return the last binding of `name` before the error's line, or else its first on it."""
        bindings = [each for each in self.bindings if each.name == name]
        earlier = [each for each in bindings if each.line < self.line_number]
        on_line = (each for each in bindings if each.line == self.line_number)
        return earlier[-1] if earlier else next(on_line, None)

    def get_displayed_line(self, line_number: int) -> int:
        """Return `line_number` as the student sees it: in a notebook, within its cell."""
        return self.source.get_cell_position(line_number)[1]


@lru_cache(maxsize=8)
def get_error_scope(source: SourceFile, line_number: int) -> ErrorScope:
    """Return the scope of an error. It is cached, since every case raises on the same line."""
    return ErrorScope(source, line_number)
