"""The `Program` of a Python solution. Its code is parsed and rewritten here, and never run."""

import ast
import re
from collections.abc import Iterator, Sequence
from copy import replace
from functools import cache
from typing import Any

from grader.grading.localization.edit_titles import describe_needless_condition
from grader.grading.localization.model import (
    LineEdit,
    Move,
    ProgramFunction,
    ProgramStatement,
)
from grader.grading.localization.python_edits import mutate_expression
from grader.grading.localization.python_instrumentation import (
    Rewriter,
    call_tracer,
    create_edit_rewriter,
    insert_trace_call,
    replace_lines,
)
from grader.grading.localization.python_scope import PythonScope
from grader.grading.localization.python_statement_edits import mutate_statement
from grader.grading.localization.python_syntax import (
    HEADER_FIELDS,
    classify_node,
    find_changed_line,
    is_method,
    list_comprehension_variables,
    list_free_names,
    list_item_reads,
    list_keys,
    list_returned_names,
    list_targets,
    parse_functions,
)
from grader.grading.localization.suspect import is_print, is_size_query
from grader.submission.functions import FunctionDefinition
from grader.submission.model import Submission
from grader.submission.source import SourceFile

#: The number of edits grows with a statement's length, and so does the size of each.
_MAX_EDITED_CHARACTERS = 400
#: The edits of a header are nested conditional expressions.
_MAX_HEADER_EDIT_COUNT = 40
#: What another variable costs less in a `return` of an unchanged argument.
_RETURNED_ARGUMENT_DISCOUNT = 1.2
#: It selects a method of solution, so an edit that bypasses it hides the fault of a later step.
_FACTORIZATION = re.compile(r"\b(?:cholesky|cho_factor|eigh?|lu|lu_factor|qr|svd)(?=\()")
_VECTOR = re.compile(r"(\w++)\[[^\W\d]\w*+\](?!\[)")
_SIMPLE_NODES = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr, ast.Return)
#: These can only be removed. Moving one out of its loop could be a syntax error.
_CONTROL_TRANSFER_NODES = (ast.Break, ast.Continue, ast.Raise, ast.Assert)
_BLOCK_FIELDS = ("body", "orelse", "finalbody")


class PythonProgram:
    """The `Program` of the functions in `trees`, of which the first is the part's."""

    def __init__(
        self, submission: Submission, trees: Sequence[tuple[SourceFile, ast.FunctionDef]]
    ) -> None:
        self._submission, self._trees = submission, trees
        self.functions: Sequence[ProgramFunction] = []
        self.statements: Sequence[ProgramStatement] = []
        self._statements_by_node: dict[ast.stmt, ProgramStatement] = {}
        #: For each nested function, the enclosing one, and the names that it reads from there.
        self._outer_functions: dict[ProgramFunction, ProgramFunction] = {}
        self._closure_reads: dict[str, set[str]] = {}
        #: Each begins with a dot, as it does in `ProgramFunction.name` and in `reads`.
        self._method_names = {f".{node.name}" for _, node in trees if is_method(node)}
        pending: list[tuple[SourceFile, ast.FunctionDef, ProgramFunction | None]]
        pending = [(source, node, None) for source, node in trees]
        for source, node, outer_function in pending:
            arguments = (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)
            parameters = tuple(argument.arg for argument in arguments)
            name, outputs = node.name, list_returned_names(node)
            if is_method(node):
                name, outputs = f".{name}", (*outputs, "self")
            function = ProgramFunction(name, source, node.lineno, parameters, outputs)
            self.functions = [*self.functions, function]
            if outer_function:
                self._outer_functions[function] = outer_function
            for inner in (each for each in node.body if isinstance(each, ast.FunctionDef)):
                pending.append((source, inner, function))
                self._closure_reads[inner.name] = list_free_names(inner)
            self._add_block(function, node.body, None, None)
        self.statements = list(self._statements_by_node.values())
        self._nodes = list(self._statements_by_node)
        factorizations = (each for each in self.statements if _FACTORIZATION.search(each.text))
        self._factor_names = {name for each in factorizations for name in each.writes}
        texts = (each.text for each in self.statements)
        self._vector_names = {name for text in texts for name in _VECTOR.findall(text)}
        self._keys = list_keys(self._nodes)
        # An edit's syntax tree is compared by identity.
        self._get_edits = cache(self._generate_edits)

    def _add_statement(
        self, function: ProgramFunction, node: Any, loop_index: int | None, parent_index: int | None
    ) -> ProgramStatement:
        header_field = HEADER_FIELDS.get(type(node))
        code = getattr(node, header_field) if header_field else node
        targets = dict(list_targets(node))
        names = (each for each in ast.walk(code) if isinstance(each, ast.Name))
        is_augmented = isinstance(node, ast.AugAssign)
        text = ast.unparse(replace(node, body=[], orelse=[]) if header_field else node)
        reads = {name.id for name in names if is_augmented or name not in targets}
        if methods := self._method_names.intersection(re.findall(r"\.\w+", text)):
            reads |= methods | {".__init__"}
            match node:
                case ast.Expr(ast.Call(ast.Attribute(receiver))):
                    targets = {name: True for name, _ in list_targets(receiver)}
        statement = ProgramStatement(
            index=len(self._statements_by_node),
            function=function,
            line=node.lineno,
            last_line=code.end_lineno,
            kind=classify_node(node, bool(targets)),
            text=text,
            writes=tuple(dict.fromkeys(name.id for name in targets)),
            reads=frozenset(reads).union(*(self._closure_reads.get(each, ()) for each in reads)),
            item_reads=list_item_reads(node),
            is_indexed=any(targets.values()),
            loop_index=loop_index,
            parent_index=parent_index,
        )
        self._statements_by_node[node] = statement
        return statement

    def _add_block(
        self,
        function: ProgramFunction,
        nodes: Sequence[ast.stmt],
        loop_index: int | None,
        parent_index: int | None,
    ) -> None:
        for node in nodes:
            inner_loop_index, inner_parent_index = loop_index, parent_index
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                continue
            if (
                isinstance(node, _SIMPLE_NODES + _CONTROL_TRANSFER_NODES)
                or type(node) in HEADER_FIELDS
            ):
                statement = self._add_statement(function, node, loop_index, parent_index)
                inner_parent_index = statement.index
                if statement.kind == "loop":
                    inner_loop_index = statement.index
            if not isinstance(node, ast.FunctionDef | ast.ClassDef):
                for field in _BLOCK_FIELDS:
                    block = getattr(node, field, ())
                    self._add_block(function, block, inner_loop_index, inner_parent_index)

    def _rewrite_blocks(self, node: Any, rewrite: Rewriter) -> Any:
        """Return `node` with `rewrite` applied to its statements, and a counter in each loop."""
        blocks: dict[str, list[ast.stmt]] = {}
        for field in _BLOCK_FIELDS:
            for child in getattr(node, field, ()):
                statement = self._statements_by_node.get(child)
                new_child = self._rewrite_blocks(child, rewrite)
                new_nodes = rewrite(statement, new_child) if statement else [new_child]
                blocks.setdefault(field, []).extend(new_nodes)
        if isinstance(node, ast.For | ast.While):
            blocks["body"].insert(0, ast.Expr(call_tracer("count_statements", len(node.body))))
        return replace(node, **blocks) if blocks else node

    def _build_submission(self, rewrite: Rewriter) -> Submission:
        sources = {source: source for source in self._submission.sources}
        # From the end of a file, so that the line numbers of the remaining functions stay valid.
        for source, node in sorted(self._trees, key=lambda tree: -tree[1].lineno):
            sources[source] = replace_lines(sources[source], self._rewrite_blocks(node, rewrite))
        return replace(self._submission, sources=tuple(sources.values()))

    def build_traced_submission(self) -> Submission:
        """Return a copy that sends a trace event after each statement."""
        return self._build_submission(insert_trace_call)

    def _get_scope(self, statement: ProgramStatement) -> PythonScope:
        function = statement.function
        earlier = [each for each in self.statements[: statement.index] if each.function is function]
        variables = [*function.parameters, *(name for each in earlier for name in each.writes)]
        if outer := self._outer_functions.get(function):
            variables += outer.parameters
            variables += [name for e in self.statements if e.function is outer for name in e.writes]
        inner_counters = list_comprehension_variables(self._nodes[statement.index])
        variables += inner_counters
        callables: list[ProgramFunction | FunctionDefinition] = [
            *(each for each in self.functions[1:] if each.name not in self._method_names),
            *self._submission.solutions.values(),
        ]
        unary_functions = [
            each.name
            for each in callables
            if len(each.parameters) == 1 and each.name != function.name
        ]
        variables = list(dict.fromkeys(variables))
        # An edit that stores a list in itself makes a value that takes seconds to encode.
        factors = [name for name in variables if name not in statement.writes]
        if isinstance(self._nodes[statement.index], ast.Expr):
            variables = factors
        reads = set().union(*(each.reads for each in self.statements))
        # A print, a size query such as `len(y)`, or a variable's own update uses no value.
        readers = (each for each in self.statements if not (is_size_query(each) or is_print(each)))
        value_reads = (each.reads - {*each.writes} for each in readers)
        own_functions = {each.name for each in callables}
        loops = [each for each in earlier if each.kind == "loop"]
        loops.sort(key=lambda loop: statement.line <= (self._nodes[loop.index].end_lineno or 0))
        return PythonScope(
            variables,
            factors,
            function.parameters,
            unread_variables=set(variables).difference(*value_reads),
            unary_functions=unary_functions,
            counters=[name for each in loops for name in each.writes] + inner_counters,
            own_functions=own_functions,
            uncalled_functions=own_functions - reads,
            vectors=[each for each in factors if each in self._vector_names],
            keys=self._keys,
            sliced_variables={n for each in earlier if "[1:]" in each.text for n in each.writes},
        )

    def _list_moves(self, statement: ProgramStatement) -> Iterator[tuple[float, Move]]:
        """Yield each destination in the same block, in a loop of it, or next to its own loop."""
        if statement.parent_index is not None:
            yield 1.3, Move(statement.parent_index, is_after=True)
            yield 1.5, Move(statement.parent_index, is_after=False)
        for other in self.statements:
            if other.function is not statement.function or other is statement:
                continue
            if other.parent_index != statement.parent_index:
                continue
            is_later = other.index > statement.index
            yield 1.4, Move(other.index, is_after=is_later)
            body = [each.index for each in self.statements if each.parent_index == other.index]
            if other.kind == "loop" and body:
                yield 1.3, Move(body[0] if is_later else body[-1], is_after=not is_later)

    def list_edits(
        self, statement: ProgramStatement, base_edit: LineEdit | None = None
    ) -> Sequence[LineEdit]:
        """Return the changes to one token of `statement`, its moves and its removal."""
        return self._get_edits(statement, base_edit)

    def _returns_argument(self, statement: ProgramStatement) -> bool:
        """Return whether `statement` returns a parameter that no statement assigns."""
        names = set(statement.function.outputs).intersection(statement.function.parameters)
        writes = (each.writes for each in self.statements if each.function is statement.function)
        return statement.kind == "return" and bool(names.difference(*writes))

    def _bypasses_factorization(self, statement: ProgramStatement, edited: ast.AST) -> bool:
        """Return whether `edited` lacks a factorization of `statement`, or a factor it reads."""
        names = set(_FACTORIZATION.findall(statement.text)) | (statement.reads & self._factor_names)
        return bool(names) and not names.issubset(re.findall(r"\w+", ast.unparse(edited)))

    def _list_header_removals(self, statement: ProgramStatement) -> list[LineEdit]:
        """Return the edit that never runs the body of a `for`, or always that of a plain `if`."""
        node = self._nodes[statement.index]
        if isinstance(node, ast.For):
            # Its outputs show which other edits only make the range empty.
            return [LineEdit(statement.index, "removal", 1.45, ast.Tuple([]))]
        body = [each for each in self.statements if each.parent_index == statement.index]
        if not isinstance(node, ast.If) or node.orelse or not any(each.writes for each in body):
            return []
        # A flag is as wrong as the condition that sets it.
        writers = (each for each in self.statements if not statement.reads.isdisjoint(each.writes))
        if any(each.parent_index != each.loop_index for each in writers):
            return []
        code = ast.unparse(node.test)
        cause = describe_needless_condition(code)
        return [LineEdit(statement.index, "extra_term", 0.95, ast.Constant(True), 0, cause, code)]

    def _generate_edits(
        self, statement: ProgramStatement, base_edit: LineEdit | None
    ) -> Sequence[LineEdit]:
        index, node = statement.index, self._nodes[statement.index]
        if isinstance(node, _CONTROL_TRANSFER_NODES):
            return [LineEdit(index, "removal", 1.25, ast.Pass())]
        if len(statement.text) > _MAX_EDITED_CHARACTERS:
            return []
        scope = self._get_scope(statement)
        base_node: Any = base_edit.replacement if base_edit else None
        if header_field := HEADER_FIELDS.get(type(node)):
            header = base_node or getattr(node, header_field)
            mutations = list(mutate_expression(header, scope))
            if isinstance(header, ast.List | ast.Tuple):
                mutations.append(("index", 0.8, ast.Call(ast.Name("range"), header.elts)))
                for name in scope.parameters:
                    bounds = [*header.elts[:1], ast.Call(ast.Name("len"), [ast.Name(name)])]
                    mutations.append(("index", 1.2, ast.Call(ast.Name("range"), bounds)))
            elif isinstance(node, ast.For) and isinstance(header, ast.Name):
                mutations.append(("call", 0.8, ast.Call(ast.Name("range"), [header])))
            edits = self._list_header_removals(statement)
            edits += [LineEdit(index, *each) for each in mutations]
            return sorted(edits, key=lambda edit: edit.cost)[:_MAX_HEADER_EDIT_COUNT]
        if base_node:
            return [LineEdit(index, *each) for each in mutate_statement(base_node, scope)]
        edits = []
        for kind, cost, edited in mutate_statement(node, scope):
            if self._bypasses_factorization(statement, edited):
                continue
            line = find_changed_line(node, edited) if statement.last_line > statement.line else None
            if kind == "name" and self._returns_argument(statement):
                cost -= _RETURNED_ARGUMENT_DISCOUNT
            edits.append(LineEdit(index, kind, cost, edited, line - statement.line if line else 0))
        edits += [LineEdit(index, "position", *move) for move in self._list_moves(statement)]
        return [*edits, LineEdit(index, "removal", 1.25, ast.Pass())]

    def format_edit(self, edit: LineEdit) -> str:
        """Return the code of the edited statement."""
        assert isinstance(edit.replacement, ast.AST)
        return ast.unparse(edit.replacement)

    def build_edited_submission(
        self, edits: Sequence[LineEdit], base_edits: Sequence[LineEdit] = ()
    ) -> Submission:
        """Return a copy in which each edited statement dispatches on the active edit's index."""
        return self._build_submission(create_edit_rewriter(self._nodes, edits, base_edits))


def parse_python_program(submission: Submission, part_name: str) -> PythonProgram | None:
    """Return the part's function and its helpers, or None if that function does not parse."""
    trees = parse_functions(submission, part_name)
    return PythonProgram(submission, trees) if trees else None
