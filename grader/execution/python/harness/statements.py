"""Splits a student's file into top-level statements, and finds the names that each binds and reads.

A syntax error becomes a statement too, so that the rest of the file stays usable.
"""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from types import CodeType

from grader.execution.python.harness.instrumentation import PythonDialect, instrument_tree
from grader.execution.python.harness.python2 import convert_python2_syntax, expand_indentation

type _ParseResult = list[ast.stmt] | SyntaxError

_DEFINITION_NODES = (
    ast.FunctionDef,
    ast.AsyncFunctionDef,
    ast.ClassDef,
    ast.Import,
    ast.ImportFrom,
)
#: A line that cannot start a statement. The last three alternatives are merge conflict markers.
_CONTINUATION_LINE = re.compile(r"[\s#)\]}]|$|(?:else|elif|except|finally)\b|={7}|>{7}|\|{7}")
_INCOMPLETE_INPUT_MESSAGE = re.compile(r"never closed|unterminated triple|unexpected EOF")
_IPYTHON_MAGIC = re.compile(r"([ \t]*)(?:[%!?].*|[\w.]+\?\??[ \t]*)$")
_BOUND_NAME = re.compile(r"(?m)^(?:def|class)[ \t]+(\w+)|\A(\w+)[ \t]*=")
#: How many chunks one open bracket or string may span.
_MAX_CHUNK_SPAN = 300
#: After this many attempts to close brackets or strings in one cell or file, no more are started.
_MAX_EXTENSION_COUNT = 3000


def _list_nested_names(code: CodeType) -> Iterator[str]:
    """Yield the global and attribute names that the functions nested in `code` use."""
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from constant.co_names
            yield from _list_nested_names(constant)


def get_base_expression(target: ast.expr) -> ast.expr:
    """Return the `a` of a target such as `a.b[0]`."""
    while isinstance(target, ast.Subscript | ast.Attribute):
        target = target.value
    return target


def _list_dispatcher_names(node: ast.AST) -> Iterator[str]:
    """Yield each `f` for which `node` is `f.register(...)`, or is decorated with `f.register`."""
    expressions = [node.value] if isinstance(node, ast.Expr) else []
    for expression in node.decorator_list if isinstance(node, ast.FunctionDef) else expressions:
        match expression.func if isinstance(expression, ast.Call) else expression:
            case ast.Attribute(value=ast.Name(id=name), attr="register"):
                yield name


class TopLevelStatement:
    """One top-level statement, or the syntax error of a chunk that does not parse."""

    def __init__(
        self, path: str, node: ast.stmt | SyntaxError, bound_names: Sequence[str] = ()
    ) -> None:
        self.path, self.node = path, node
        #: Whether it had to be converted from the syntax of Python 2.
        self.is_converted = False
        self.dialect = PythonDialect()
        #: The global names that it assigns, defines or imports.
        self.bound_names = set(bound_names)
        #: The global names to whose items or attributes it assigns, or that it gives an overload.
        self.mutated_names: set[str] = set()
        #: Whether it defines a function or class, or imports, as opposed to computing data.
        self.is_definition = isinstance(node, SyntaxError)
        if isinstance(node, ast.stmt):
            self._analyze_node(node)

    def _analyze_node(self, node: ast.AST) -> None:
        self.is_definition |= isinstance(node, _DEFINITION_NODES)
        self.mutated_names.update(_list_dispatcher_names(node))
        if isinstance(node, ast.Import | ast.ImportFrom):
            # Only the imports that a function needs are run, so laziness gains nothing. An eager
            # import fails at its own line, and goes through the same rules and stubs as any other.
            node.is_lazy = False
        if isinstance(node, ast.MatchAs | ast.MatchStar) and node.name:
            self.bound_names.add(node.name)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            self.bound_names.add(node.name)
        elif isinstance(node, ast.alias):
            self.bound_names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            self.bound_names.add(node.id)
        elif isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store):
            base = get_base_expression(node)
            if isinstance(base, ast.Name):
                self.mutated_names.add(base.id)
        elif isinstance(node, ast.Lambda):
            self.is_definition = True
        elif not isinstance(node, ast.expr) or isinstance(node, ast.Tuple | ast.List | ast.Starred):
            for child in ast.iter_child_nodes(node):
                self._analyze_node(child)

    @cached_property
    def code(self) -> CodeType | SyntaxError:
        """The compiled statement, or the error that prevents its compilation."""
        if isinstance(self.node, SyntaxError):
            return self.node
        node = self.node
        if not self.is_import:
            with suppress(RecursionError):
                node = instrument_tree(node, self.dialect)
        try:
            return compile(ast.Module([node], []), self.path, "exec", dont_inherit=True)
        except SyntaxError as error:
            return error

    @cached_property
    def dependencies(self) -> tuple[frozenset[str], frozenset[str]]:
        """The globals that it may read when executed, and those that its functions may read later.

        Both may include attribute names, since a code object lists them with the globals.
        `variable_names` tells the two apart, but is slow.
        """
        if isinstance(self.code, SyntaxError):
            return frozenset(), frozenset()
        immediate = frozenset(self.code.co_names)
        deferred = frozenset(_list_nested_names(self.code))
        if self.is_import:
            return frozenset(), deferred
        if isinstance(self.node, _DEFINITION_NODES):
            return immediate - self.bound_names, deferred
        if self.is_definition:
            return immediate & self.variable_names, deferred
        return (immediate | deferred) & self.variable_names, frozenset()

    @cached_property
    def variable_names(self) -> frozenset[str]:
        """Every variable name in the statement, local or global. Attributes are excluded."""
        nodes = ast.walk(self.node) if isinstance(self.node, ast.stmt) else ()
        return frozenset(node.id for node in nodes if isinstance(node, ast.Name))

    @cached_property
    def declared_globals(self) -> frozenset[str]:
        """The names that its functions both declare `global` and assign."""
        nodes = list(ast.walk(self.node)) if isinstance(self.node, ast.stmt) else []
        declared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
        targets = (n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
        return frozenset(target.id for target in targets if target.id in declared)

    @property
    def base_names(self) -> set[str]:
        """The names of the base classes, if it defines a class."""
        bases = self.node.bases if isinstance(self.node, ast.ClassDef) else ()
        return {each.id for each in bases if isinstance(each, ast.Name)}

    @property
    def is_import(self) -> bool:
        """Whether it is an `import` or a `from ... import`."""
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def is_constant(self) -> bool:
        """Whether it assigns a literal number or string."""
        return isinstance(self.node, ast.Assign) and isinstance(self.node.value, ast.Constant)

    @property
    def is_stateful(self) -> bool:
        """Whether it may create a mutable object, which carries state from one call to the next."""
        node = self.node
        if isinstance(node, ast.FunctionDef):
            defaults = filter(None, (*node.args.defaults, *node.args.kw_defaults))
            has_mutable_default = not all(isinstance(value, ast.Constant) for value in defaults)
            return has_mutable_default or bool(node.decorator_list)
        return not (self.is_constant or self.is_import)


def _parse_lines(path: str, lines: Sequence[str], first_line_number: int) -> _ParseResult:
    try:
        # The trusted process parses scripts too, and must not print a student's warnings.
        with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
            return ast.parse("\n" * (first_line_number - 1) + "\n".join(lines), path).body
    except SyntaxError as error:
        return error
    except RecursionError, MemoryError, ValueError:
        return SyntaxError("the code is nested too deeply", (path, first_line_number, 1, None))


def _create_statements(path: str, nodes: Sequence[ast.stmt]) -> Iterator[TopLevelStatement]:
    """Yield a statement for each node that has an effect. A `__main__` guard is unwrapped."""
    for node in nodes:
        if isinstance(node, ast.If) and "__name__" in ast.dump(node.test):
            yield from _create_statements(path, node.body)
        elif not isinstance(node, ast.Expr) or isinstance(node.value, ast.Call):
            yield TopLevelStatement(path, node)


def _replace_magic(line: str) -> str:
    """Return plain Python for a line of IPython syntax, and any other line unchanged."""
    if line.startswith("%pylab"):
        return "from pylab import *"
    match = _IPYTHON_MAGIC.match(line)
    return f"{match[1]}pass" if match else line


def _find_chunk_boundaries(lines: Sequence[str]) -> list[int]:
    """Return the index of each line that can start a top-level statement, then `len(lines)`."""
    boundaries = [0]
    for index, line in enumerate(lines[1:], start=1):
        previous_line = lines[index - 1]
        next_line = lines[index + 1] if index + 1 < len(lines) else ""
        is_conflict_in_block = line.startswith("<<<<<<<") and next_line[:1].isspace()
        is_continued = previous_line.startswith("@") or previous_line.endswith("\\")
        if not (_CONTINUATION_LINE.match(line) or is_conflict_in_block or is_continued):
            boundaries.append(index)
    return [*boundaries, len(lines)]


class _RecoveringParser:
    """Parses invalid code chunk by chunk. A chunk starts at a line that is not indented."""

    def __init__(
        self, path: str, lines: Sequence[str], first_line_number: int, is_python2: bool
    ) -> None:
        self._is_python2 = is_python2
        self._path, self._lines, self._first_line_number = path, lines, first_line_number
        self._boundaries = _find_chunk_boundaries(lines)
        self._extension_count = 0
        #: The nodes that parsed only after their conversion from Python 2.
        self._converted_nodes: set[ast.stmt] = set()

    def _get_lines(self, start: int, end: int) -> Sequence[str]:
        return self._lines[self._boundaries[start] : self._boundaries[end]]

    def _get_line_number(self, chunk_index: int) -> int:
        return self._first_line_number + self._boundaries[chunk_index]

    def _parse_chunks(self, start: int, end: int) -> _ParseResult:
        lines, line_number = self._get_lines(start, end), self._get_line_number(start)
        result = _parse_lines(self._path, lines, line_number)
        if isinstance(result, SyntaxError) and any(map(_IPYTHON_MAGIC.match, lines)):
            lines = list(map(_replace_magic, lines))
            result = _parse_lines(self._path, lines, line_number)
        is_valid = not isinstance(result, SyntaxError)
        if is_valid and not self._is_python2:
            return result
        converted_lines = convert_python2_syntax(lines)
        has_python2_syntax = converted_lines != list(lines)
        if has_python2_syntax or (self._is_python2 and isinstance(result, TabError)):
            result = _parse_lines(self._path, expand_indentation(converted_lines), line_number)
            if not isinstance(result, SyntaxError):
                self._converted_nodes.update(result)
        return result

    def _parse_extended_chunk(self, start: int) -> tuple[_ParseResult, int]:
        """Parse chunk `start` with any that close its bracket or string. Also return the end."""
        result = extended = self._parse_chunks(start, start + 1)
        if self._extension_count >= _MAX_EXTENSION_COUNT:
            return result, start + 1
        for end in range(start + 2, min(start + _MAX_CHUNK_SPAN, len(self._boundaries))):
            if not (
                isinstance(extended, SyntaxError) and _INCOMPLETE_INPUT_MESSAGE.search(extended.msg)
            ):
                break
            self._extension_count += 1
            extended = self._parse_chunks(start, end)
            if not isinstance(extended, SyntaxError):
                return extended, end
        return result, start + 1

    def _parse_all_chunks(self) -> dict[int, _ParseResult]:
        """Return each parse result, by the index of its first chunk."""
        results: dict[int, _ParseResult] = {}
        start = previous_start = 0
        while start < len(self._boundaries) - 1:
            result, end = self._parse_extended_chunk(start)
            if (
                results
                and self._lines[self._boundaries[previous_start]].startswith("def")
                and isinstance(result, SyntaxError)
                and result.msg == "unexpected indent"
            ):
                # One line of a function has lost its indentation, so the error is that function's.
                result.lineno = self._get_line_number(start)
                if not isinstance(results[previous_start], SyntaxError):
                    results[previous_start] = result
            else:
                results[start] = result
                previous_start = start
            start = end
        return results

    def parse_statements(self) -> Iterator[TopLevelStatement]:
        """Yield the statements. An invalid chunk binds the names that it appears to define."""
        for start, result in self._parse_all_chunks().items():
            if isinstance(result, SyntaxError):
                matches = _BOUND_NAME.finditer("\n".join(self._get_lines(start, start + 1)))
                yield TopLevelStatement(
                    self._path, result, [match[1] or match[2] for match in matches]
                )
                continue
            for statement in _create_statements(self._path, result):
                statement.is_converted = not self._converted_nodes.isdisjoint(result)
                yield statement


def _dedent_cell(lines: list[str]) -> list[str]:
    """Remove the first line's indentation from every line, as Jupyter does."""
    first_line = next((line for line in lines if line.strip()), "")
    indentation = first_line.removesuffix(first_line.lstrip())
    return [line.removeprefix(indentation) for line in lines]


def _parse_cells(
    path: str, text: str, cell_starts: Sequence[int], is_python2: bool
) -> list[TopLevelStatement]:
    lines = text.split("\n")
    starts = list(cell_starts) or [1]
    statements: list[TopLevelStatement] = []
    for start, end in zip(starts, [*starts[1:], len(lines) + 1], strict=True):
        cell_lines = lines[start - 1 : end - 1]
        if cell_starts:
            cell_lines = _dedent_cell(cell_lines)
        result = _parse_lines(path, cell_lines, start)
        if is_python2 or isinstance(result, SyntaxError):
            statements += _RecoveringParser(path, cell_lines, start, is_python2).parse_statements()
        else:
            statements += _create_statements(path, result)
    return statements


def split_statements(path: str, text: str, cell_starts: Sequence[int]) -> list[TopLevelStatement]:
    """Return the top-level statements of `text`, without bare expressions other than calls.

    `cell_starts` has the first line number of each notebook cell, and is empty for a plain file.
    A file that has a print statement is read as Python 2.
    """
    statements = _parse_cells(path, text, cell_starts, is_python2=False)
    if not any(statement.is_converted for statement in statements):
        return statements
    statements = _parse_cells(path, text, cell_starts, is_python2=True)
    has_true_division = re.search(r"__future__ +import[\s\w,(]{1,200}\bdivision\b", text)
    for statement in statements:
        # One stray print must not change the arithmetic of functions that are valid Python 3.
        has_classic_division = statement.is_converted and not has_true_division
        statement.dialect = PythonDialect(
            has_eager_iterators=True, has_classic_division=has_classic_division
        )
    return statements
