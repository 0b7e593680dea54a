"""Finds function definitions, also in a file with syntax errors."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from grader.submission.source import SourceFile
from grader.text import normalize_name
lazy from grader.octave_syntax import parser as octave_parser
lazy from grader.submission.loops import has_example_loop

#: `def name`, `from module import f as imported`, `assigned = lambda` or `assigned = f`.
_PYTHON_DEFINITION = re.compile(
    r"^(?P<indent>[ \t]*+)(?:def[ \t]++(?P<name>\w++)"
    r"|(?:lazy[ \t]++)?from[ \t][^\n]{1,200}[ \t]as[ \t]++(?P<imported>\w++)[ \t]*+$"
    r"|(?P<assigned>\w++)[ \t]*+=[ \t]*+(?:lambda\b|[^\W\d]\w*+[ \t]*+$))",
    re.MULTILINE,
)
#: The targets of a top-level assignment, and the start of its value without an opening parenthesis.
_PYTHON_ASSIGNMENT = re.compile(
    r"^(?P<targets>(?:\w++(?:, *+\w++)*+[ \t]*+=[ \t]*+)++)(?:\(\s*+)?(?P<value>[^\n]{1,200})",
    re.MULTILINE,
)
#: A value that may be a function: a lambda, a name, or attributes.
_CALLABLE_VALUE = re.compile(
    r"lambda\b|(?:[^\W\d][\w.]*+|\w++\.[\w.]++(?:, *+[\w.]++)++|.*\)\.\w++)\s*+$"
)
_CALLEE = re.compile(r"(?:\w++\.)*+(\w++)[ \t]*+\(")
#: The library functions that return a function.
_WRAPPER_NAMES = ("partial", "vectorize", "frompyfunc", "jit", "njit")
_NESTED_FUNCTION = re.compile(r"\bdef\b|\breturn[ \t(]++lambda\b")
_PYTHON_TOP_LEVEL_STATEMENT = re.compile(r"^(?=[^\s)\]}])(?P<scope>(?:def|class)\b)?", re.MULTILINE)
#: The parameter list and the return annotation, up to the colon.
_PYTHON_HEADER = re.compile(r"[\s\S]{0,2000}?\)(?:[ \t]*+->[^:\n]*+)?[ \t]*+:")
_INNERMOST_BRACKETS = re.compile(r"[(\[{][^()\[\]{}]*+[)\]}]")
#: An operator, or a number other than 0, 1 and 2.
_ARITHMETIC = re.compile(r"[-+*/\\^@'<>&|%]|[=!~]=|\b(?!0+\.?0*\b|[12]\b)\d")
#: A name before a parenthesis, unless it is the target of an indexed assignment.
_CALLED_NAME = re.compile(r"\b(\w++)[ \t]*+\((?![^\n=]{0,80}\)[ \t]*+=(?!=))")
#: The functions that a starter calls to initialize its outputs.
_STARTER_CALL = re.compile(
    r"zeros(_like)?|empty|(as)?array|copy|size|length|numel|rows|columns|len|range|append|float"
    r"|figure|subplots|show|hold|return|NotImplementedError|error"
)
#: A call that only prints, with up to three levels of parentheses in its arguments.
_PRINT_CALL = re.compile(
    r"\b(?:print|f?printf|f?disp|display|puts|fflush)[ \t]*+"
    r"\((?:[^()]++|\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\))*+\)"
)


@dataclass(frozen=True, eq=False)
class FunctionDefinition:
    """A function in a student's file."""

    source: SourceFile
    name: str
    #: The code after `header`, with comments and strings blanked.
    body: str
    #: Whether this is an Octave file that does not begin with a function.
    is_script: bool = False
    #: Whether this is a Python name that is bound by an import or an assignment.
    is_alias: bool = False
    #: The code between `name` and `body`.
    header: str = ""
    #: Whether this is an Octave function inside a script or a notebook.
    is_local: bool = False

    @cached_property
    def parameters(self) -> list[str]:
        """The parameter names, in order."""
        text = self.header.partition("(")[2]
        # Annotations and defaults can contain nested brackets, and commas inside those.
        while True:
            text, removed_count = _INNERMOST_BRACKETS.subn("", text[:2000])
            if not removed_count:
                return re.findall(r"(?:^|,)[\s.]*+([\w~]++)", text.partition(")")[0])

    def loops_over_examples(self, data_names: Collection[str]) -> bool:
        """Return whether the body has a loop with one iteration per row of `data_names`."""
        return has_example_loop(self.body, data_names)

    def calls_function(self, name: str) -> bool:
        """Return whether the body calls `name`, directly or through `feval`."""
        return bool(re.search(rf"\b{name}\s*+\(|\bfeval\s*+\(\s*+{name}\b", self.body))

    def is_stub(self, part_names: Collection[str]) -> bool:
        """Return whether the body only initializes outputs, prints and calls parts.

        `part_names` are normalized.
        """
        body = _PRINT_CALL.sub("", self.body)
        if self.is_alias or _ARITHMETIC.search(body):
            return False
        return all(
            _STARTER_CALL.fullmatch(name) or normalize_name(name) in part_names
            for name in _CALLED_NAME.findall(body)
        )

    @cached_property
    def body_lines(self) -> range:
        """The numbers of the lines that have a part of the body."""
        code = self.source.code
        first_line = code.count("\n", 0, code.rfind(self.body)) + 1
        return range(first_line, first_line + self.body.rstrip().count("\n") + 1)

    def contains_line(self, file: str | None, line: int | None) -> bool:
        """Return whether line number `line` of the file with path `file` is in the body."""
        return file == str(self.source.path) and line is not None and line in self.body_lines


def _pair_with_end_offsets(
    matches: Sequence[re.Match[str]], last_offset: int
) -> Iterator[tuple[re.Match[str], int]]:
    """Pair each match with the start of the next one, and the last match with `last_offset`."""
    end_offsets = [match.start() for match in matches[1:]] + [last_offset]
    return zip(matches, end_offsets, strict=False)


def _find_module_bindings(statement: re.Match[str], end: int) -> list[re.Match[str]]:
    """Return the module-level definitions in the top-level `statement`, which ends at `end`."""
    code, start = statement.string, statement.start()
    if statement["scope"]:
        # Only the first line counts: a nested function or a method cannot be called from outside.
        matches = _PYTHON_DEFINITION.finditer(code, start, min(start + 300, end))
        return [match for match in matches if not match["indent"]]
    # A `def` inside an `if` or a `try` is also at module level.
    matches = _PYTHON_DEFINITION.finditer(code, start, end)
    return [match for match in matches if match["name"] or not match["indent"]]


def _create_python_definition(
    source: SourceFile, match: re.Match[str], end: int
) -> FunctionDefinition:
    code, name_group = match.string, match.lastgroup or "name"
    is_alias = name_group != "name"
    body_start = match.end()
    if not is_alias and (header_match := _PYTHON_HEADER.match(code, body_start, end)):
        body_start = header_match.end()
    header = code[match.end(name_group) : body_start]
    return FunctionDefinition(
        source, match[name_group], code[body_start:end], is_alias=is_alias, header=header
    )


def _find_python_definitions(source: SourceFile, code: str) -> list[FunctionDefinition]:
    definitions = []
    statements = list(_PYTHON_TOP_LEVEL_STATEMENT.finditer(code))
    for statement, statement_end in _pair_with_end_offsets(statements, len(code)):
        bindings = _find_module_bindings(statement, statement_end)
        for binding, end in _pair_with_end_offsets(bindings, statement_end):
            definitions.append(_create_python_definition(source, binding, end))
    return definitions


def find_assigned_callables(
    source: SourceFile, definitions: Sequence[FunctionDefinition]
) -> Iterator[FunctionDefinition]:
    """Yield each Python name outside `definitions` whose assigned value may be a function.

    That is a lambda, an attribute, or the result of a wrapper, a factory or a callable class.
    """
    code, bodies = source.code, {each.name: each.body for each in definitions}
    defined_names = set(map(normalize_name, bodies))
    factory_names = {name for name, body in bodies.items() if _NESTED_FUNCTION.search(body)}
    if "__call__" in code:
        factory_names.update(re.findall(r"(?m)^class[ \t]++(\w++)", code))
    factory_names.update(_WRAPPER_NAMES)
    for match in _PYTHON_ASSIGNMENT.finditer(code):
        line, callee = match["value"], _CALLEE.match(match["value"])
        if _CALLABLE_VALUE.match(line) or (callee and callee[1] in factory_names):
            for name in re.findall(r"\w+", match["targets"]):
                if normalize_name(name) not in defined_names:
                    yield FunctionDefinition(source, name, line, is_alias=True)


def _create_octave_definition(
    source: SourceFile, function: octave_parser.Statement, is_local: bool
) -> FunctionDefinition:
    """Return `function`. Unless it `is_local`, its body includes the file's subfunctions."""
    header = octave_parser.parse_function_header(function.tokens)
    return FunctionDefinition(
        source,
        header.name.text,
        body=source.code[header.end : function.end if is_local else None],
        header=source.code[header.name.end : header.end],
        is_local=is_local,
    )


# Parsing is slow, and the search for each missing part asks again.
@lru_cache(maxsize=16)
def _find_octave_definitions(source: SourceFile) -> list[FunctionDefinition]:
    """Return a function file's first function, or a script's functions and then the script."""
    script = FunctionDefinition(source, source.path.stem, source.code, is_script=True)
    if "function" not in source.identifiers:
        return [script]
    is_notebook = source.path.suffix.lower() != ".m"
    first_statement = next(octave_parser.scan_statements(source.text), None)
    if not is_notebook and first_statement and first_statement.keyword == "function":
        return [_create_octave_definition(source, first_statement, is_local=False)]
    functions = [
        _create_octave_definition(source, statement, is_local=True)
        for statement in octave_parser.parse_statements(source.text)
        if statement.keyword == "function"
    ]
    # Octave lets a script define a function of its own name, and call it.
    if is_notebook or any(function.name == script.name for function in functions):
        return functions
    return [*functions, script]


def find_definitions(source: SourceFile) -> list[FunctionDefinition]:
    """Return the functions of `source` that can be graded, in order."""
    if source.language == "python":
        return _find_python_definitions(source, source.code)
    return list(_find_octave_definitions(source))


def recover_definitions(source: SourceFile) -> list[FunctionDefinition]:
    """Return the functions in the raw text, if `source` has an unterminated docstring.

    `find_definitions` misses those, since the rest of such a Python file is lexed as a string.
    """
    if source.language != "python":
        return []
    if source.text.count("'''") % 2 == 0 and source.text.count('"""') % 2 == 0:
        return []
    return _find_python_definitions(source, source.text)


def list_function_names(source: SourceFile) -> list[str]:
    """Return the names of all functions in an Octave file, including its subfunctions."""
    return list(find_octave_function_names(source.code))


@lru_cache(maxsize=64)
def find_octave_function_names(text: str) -> tuple[str, ...]:
    """Return the name on each `function` line of `text`.

    It is cached, since a class's directories have the same helper files.
    """
    return tuple(octave_parser.scan_function_names(text))
