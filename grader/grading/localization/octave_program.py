"""The `Program` of an Octave solution."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

import numpy as np

from grader.grading.localization.model import (
    EditCause,
    Insertion,
    LineEdit,
    Move,
    ProgramFunction,
    ProgramStatement,
)
from grader.grading.localization.octave_code import FIELD, OctaveScope
from grader.grading.localization.octave_edits import list_variants
from grader.grading.localization.octave_instrumentation import (
    JUMP_KEYWORDS,
    Instrumenter,
    get_editable_tokens,
)
from grader.grading.localization.octave_statements import ParsedStatement, collect_statements
from grader.grading.localization.suspect import is_allocation, is_print, is_size_query
from grader.octave_syntax.dataflow import FOR_KEYWORDS
from grader.octave_syntax.edits import format_single_line
from grader.octave_syntax.lexer import Token, scan_tokens
from grader.submission.model import Submission

#: How many of the most recently assigned variables an edit may use, besides the parameters.
_MAX_VARIABLE_COUNT = 12
#: How many statements of its block a statement may be moved across.
_MAX_MOVE_DISTANCE = 3
#: The keywords that cannot have a statement moved before or after them.
_CLAUSE_KEYWORDS = frozenset({"elseif", "case", "until"})
_SNAPSHOT_VARIABLE = "__grader_snapshot__"
_ACCUMULATION = re.compile(r"(\w+(?:\([^()]*\))?) ?(?:[-+]=|= ?\1 ?[-+])")
_EXTENSION = re.compile(r"(\w+)(?:\(end ?\+ ?1[^=]*\) ?=[^=]| ?= ?\[(?:\1[;, ]|.*[;,] ?\1\]$))")
_POSITIONS = re.compile(r"= ?(?:(?:find|sort|randperm)\(|\w+ ?:)")
_SIZE_ASSIGNMENT = re.compile(r"\w+ ?= ?(?:(?:length|numel|rows|columns)\(\w+|size\(\w+, ?\d)\)")


def _find_scalars(statements: Sequence[ProgramStatement]) -> set[str]:
    """Return the variables that `statements` assign only as a loop counter or as a size."""
    scalars: set[str] = set()
    others: set[str] = set()
    for statement in statements:
        is_counter = statement.kind == "loop" and ":" in statement.text
        is_scalar = is_counter or _SIZE_ASSIGNMENT.fullmatch(statement.text)
        (scalars if is_scalar else others).update(statement.writes)
    return scalars - others


def _is_accumulation(statement: ProgramStatement) -> bool:
    return bool(statement.writes and _ACCUMULATION.match(statement.text))


def _find_line_offset(statement: ProgramStatement, tokens: Sequence[Token], code: str) -> int:
    """Return how many lines precede the first of `statement`'s `tokens` that `code` changes."""
    if statement.last_line == statement.line:
        return 0
    pairs = zip(tokens, scan_tokens(code), strict=False)
    changed = next((old for old, new in pairs if old.text != new.text), tokens[-1])
    return statement.function.source.text.count("\n", tokens[0].start, changed.start)


class OctaveProgram:
    """Implements `Program`. An edit's `replacement` is its new code, a move or an insertion."""

    def __init__(
        self,
        submission: Submission,
        functions: Sequence[ProgramFunction],
        parsed_statements: Sequence[ParsedStatement],
    ) -> None:
        self._submission, self._parsed_statements = submission, parsed_statements
        self.functions = functions
        #: For each variable, the numbers of dimensions longer than 1 that its values have had.
        self._ranks: dict[ProgramFunction, dict[str, set[int]]] = {
            each: defaultdict(set) for each in functions
        }
        self.statements: Sequence[ProgramStatement] = [each.statement for each in parsed_statements]
        fields = (name for each in self.statements for name in FIELD.findall(each.text))
        self._fields = list(dict.fromkeys(fields))[:_MAX_VARIABLE_COUNT]
        self._parameter_counts = {e.name: len(e.parameters) for e in submission.solutions.values()}
        self._parameter_counts |= {each.name: len(each.parameters) for each in functions}

    def record_values(self, function: ProgramFunction, items: Iterable[tuple[str, object]]) -> None:
        """Record the number of dimensions of each value, by the name of its variable."""
        for name, value in items:
            is_numeric = isinstance(value, np.ndarray | int | float)
            self._ranks[function][name].add(np.squeeze(np.asarray(value)).ndim if is_numeric else 2)

    def build_traced_submission(self) -> Submission:
        """Return a copy that sends an event for each statement that it executes."""
        instrumenter = Instrumenter(self._parsed_statements)
        for parsed in self._parsed_statements:
            instrumenter.add_trace_call(parsed)
        return instrumenter.build_submission(self._submission)

    def _list_unary_functions(self) -> list[str]:
        """Return the other parts whose solution has one parameter."""
        return [
            name
            for name, solution in self._submission.solutions.items()
            if len(solution.parameters) == 1 and solution.name != self.functions[0].name
        ]

    def _find_continuation(self, statement: ProgramStatement) -> str:
        """Return the code of the statements after `statement` that start with a sign."""
        later = self.statements[statement.index + 1 :]
        signed = takewhile(lambda each: re.match(r"[-+](?![-+])[^=]*[\w)']$", each.text), later)
        return " ".join(each.text for each in signed)

    def _list_loops(self, statement: ProgramStatement) -> list[ProgramStatement]:
        """Return the loops that enclose `statement`, the innermost first."""
        loops = []
        while statement.loop_index is not None:
            statement = self.statements[statement.loop_index]
            loops.append(statement)
        return loops

    def _create_move_edit(self, statement: ProgramStatement, move: Move) -> LineEdit:
        """Return the edit for `move`, with a cause if it resets a nested loop's accumulator."""
        loops = self._list_loops(self.statements[move.anchor_index])
        is_deeper = len(loops) > len(self._list_loops(statement))
        is_reset = (
            is_deeper
            and is_allocation(statement)
            and any(
                each.writes == statement.writes and loops[0] in self._list_loops(each)[1:]
                for each in filter(_is_accumulation, self.statements)
            )
        )
        if not is_reset:
            # A sum that moves into a loop can stand in for the accumulation of its term.
            cost = 2 if is_deeper and _is_accumulation(statement) else 1.5
            return LineEdit(statement.index, "position", cost, move)
        title = f"The accumulator {statement.writes[0]} is not reset in each outer iteration"
        return LineEdit(statement.index, "position", 0.7, move, cause=EditCause(title, True))

    def _find_scope(self, statement: ProgramStatement) -> OctaveScope:
        function = statement.function
        previous = [
            each for each in self.statements[: statement.index] if each.function is function
        ]
        names = list(dict.fromkeys(name for each in previous for name in each.writes))
        parameters = [name for name in function.parameters if name.isidentifier()]
        # A name that the statement reads stays a variable, however old its assignment is.
        read_names = [name for name in names if name in statement.reads]
        variables = dict.fromkeys([*parameters, *read_names, *names[-_MAX_VARIABLE_COUNT:]])
        # The parameter of an anonymous function is usually an index too.
        counters: list[str] = re.findall(r"@ ?\((\w+)\)", statement.text)[:1]
        variables |= dict.fromkeys(counters)
        loops = self._list_loops(statement)
        counters += [name for loop in loops for name in loop.writes]
        own_statements = [each for each in self.statements if each.function is function]
        # An argument that is only printed or measured, as in `length(y)`, contributes no value.
        reads = [e.reads for e in own_statements if not (is_size_query(e) or is_print(e))]
        unary_functions = self._list_unary_functions()
        node = self._parsed_statements[statement.index].node
        keyword, has_clause = node.keyword, any(e.keyword.startswith("else") for e in node.body)
        has_jump = any(
            each.node.keyword in JUMP_KEYWORDS and each.statement.parent_index == statement.index
            for each in self._parsed_statements
        )
        computed = (e for e in own_statements if e is not statement and not is_allocation(e))
        allocated_variables = {name for e in previous if is_allocation(e) for name in e.writes}
        allocated_variables.difference_update(
            parameters,
            *(e.writes for e in computed if e.index < statement.index or e.loop_index is not None),
            statement.writes if statement.loop_index is not None else (),
        )
        counts = _find_scalars(previous)
        max_ranks = {name: max(ranks) for name, ranks in self._ranks[function].items()}
        return OctaveScope(
            variables=list(variables),
            counters=counters,
            outputs=function.outputs,
            unary_functions=unary_functions,
            scalars=counts.union(name for name, rank in max_ranks.items() if rank == 0),
            counts=counts,
            vectors={name for name, rank in max_ranks.items() if rank == 1},
            arrays={name for name, rank in max_ranks.items() if rank > 0},
            unread_variables=set(variables).difference(function.outputs, *reads),
            parameters=parameters,
            sliced_variables={n for each in previous if "2:end" in each.text for n in each.writes},
            is_statement=not keyword,
            is_branch=keyword in ("if", "elseif") and not has_jump,
            is_sole_branch=keyword == "if" and not (has_jump or has_clause),
            continuation=self._find_continuation(statement),
            callee_outputs={each.name: each.outputs for each in self.functions},
            allocated_variables=allocated_variables,
            accumulators={each.writes[0] for each in own_statements if _is_accumulation(each)},
            indexed_variables={n for e in own_statements if e.is_indexed for n in e.writes},
            extended_variables={e.writes[0] for e in own_statements if _EXTENSION.match(e.text)},
            iterated_variables=[
                name for loop in loops[:1] for name in names if f"({name}" in loop.text
            ],
            index_variables={n for e in previous if _POSITIONS.search(e.text) for n in e.writes},
            fields=self._fields,
            parameter_counts=self._parameter_counts,
            uncalled_functions=set(unary_functions).difference(*reads),
        )

    def _list_block(
        self, function: ProgramFunction, parent_index: int | None
    ) -> list[ProgramStatement]:
        """Return the statements of `function` that are directly in the block `parent_index`."""
        return [
            statement
            for statement, node, _ in self._parsed_statements
            if statement.function is function
            and statement.parent_index == parent_index
            and node.keyword not in _CLAUSE_KEYWORDS
        ]

    def _generate_moves(self, statement: ProgramStatement) -> Iterator[Move]:
        """Yield the moves within the block, into an adjacent loop, and out of a block."""
        siblings = self._list_block(statement.function, statement.parent_index)
        position = siblings.index(statement)
        start = max(position - _MAX_MOVE_DISTANCE, 0)
        for sibling in siblings[start : position + _MAX_MOVE_DISTANCE + 1]:
            if sibling is statement:
                continue
            is_later = sibling.index > statement.index
            yield Move(sibling.index, is_after=is_later)
            body = self._list_block(statement.function, sibling.index)
            if sibling.kind == "loop" and body:
                yield Move(body[0 if is_later else -1].index, is_after=not is_later)
        for index in dict.fromkeys([statement.loop_index, statement.parent_index]):
            if index is None or self._parsed_statements[index].node.keyword in _CLAUSE_KEYWORDS:
                continue
            yield Move(index, is_after=False)
            yield Move(index, is_after=True)

    def _generate_snapshot_edits(self, statement: ProgramStatement) -> Iterator[LineEdit]:
        """Yield the edits that read an array as it was before a loop that stores into it."""
        target, _, value = statement.text.partition("=")
        loop_index = statement.loop_index
        if loop_index is None or not (loop := self.statements[loop_index]).writes:
            return
        stores = [e for e in self._list_block(statement.function, loop_index) if e.is_indexed]
        for name in sorted(statement.reads.intersection(e.writes[0] for e in stores)):
            title = f"The assignment to {statement.writes[0]} reads entries of {name} that the "
            title += f"loop over {loop.writes[0]} has already overwritten"
            code = f"{target}=" + re.sub(rf"\b{name}\b", _SNAPSHOT_VARIABLE, value)
            setup = Insertion(Move(loop_index, False), f"{_SNAPSHOT_VARIABLE} = {name}", title)
            yield LineEdit(statement.index, "name", 1.6, code, cause=EditCause(title), setup=setup)

    def list_edits(
        self, statement: ProgramStatement, base_edit: LineEdit | None = None
    ) -> Sequence[LineEdit]:
        """Return the edits of `statement`, in ascending order of cost."""
        node = self._parsed_statements[statement.index].node
        if node.keyword in JUMP_KEYWORDS:
            edits = [LineEdit(statement.index, "removal", 1.25, "")]
            if node.keyword != "continue" and statement.loop_index is not None:
                title = f"`{node.keyword}` leaves the whole loop, and not only one iteration"
                cause = EditCause(title, overrules_mistake=True)
                edits.append(LineEdit(statement.index, "name", 1.3, "continue", cause=cause))
            return edits
        tokens = get_editable_tokens(node)
        is_expression = len(tokens) > 1 and tokens[1].text in ("(", "==")
        is_expression |= (
            len(tokens) > 2 and tokens[1].text in "+-*/" and tokens[2].start > tokens[1].end
        )
        # The arguments of a command, such as `hold on`, are not an expression.
        if not tokens or not (node.keyword or statement.writes or is_expression):
            return []
        if base_edit and base_edit.setup:
            return []
        code = format_single_line(statement.function.source.text, tokens)
        code = self.format_edit(base_edit) if base_edit else code
        scope = self._find_scope(statement)
        variants = list_variants(code, scope, is_range=node.keyword in FOR_KEYWORDS)
        edits = [
            LineEdit(
                statement.index,
                each.kind,
                each.cost,
                each.code,
                _find_line_offset(statement, tokens, each.code),
                each.cause,
                each.deleted_code,
            )
            for each in variants
        ]
        if statement.kind == "assignment" and not base_edit:
            moves = self._generate_moves(statement)
            edits += [self._create_move_edit(statement, move) for move in moves]
            edits += self._generate_snapshot_edits(statement) if variants else ()
        if not (node.keyword or base_edit):
            edits.append(
                LineEdit(statement.index, "removal", 1.45 if statement.writes else 1.9, "")
            )
        return sorted(edits, key=lambda edit: edit.cost)

    def format_edit(self, edit: LineEdit) -> str:
        """Return the code of the edited statement."""
        return str(edit.replacement)

    def build_edited_submission(
        self, edits: Sequence[LineEdit], base_edits: Sequence[LineEdit] = ()
    ) -> Submission:
        """Return one copy with all of `edits`, of which each call activates one."""
        instrumenter = Instrumenter(self._parsed_statements)
        #: The index of a base edit is None.
        codes_by_statement: dict[int, dict[int | None, str]] = defaultdict(dict)
        for edit_index, edit in [*((None, each) for each in base_edits), *enumerate(edits)]:
            index, replacement = edit.statement_index, edit.replacement
            if isinstance(replacement, Insertion):
                position, code = replacement.position, replacement.code
            elif isinstance(replacement, Move):
                position, code = replacement, self.statements[index].text
                codes_by_statement[index][edit_index] = ""
            else:
                codes_by_statement[index][edit_index] = str(replacement)
                if edit.setup is None:
                    continue
                position, code = edit.setup.position, edit.setup.code
            anchor = self._parsed_statements[position.anchor_index]
            instrumenter.add_insertion(anchor, edit_index, code, is_after=position.is_after)
        for statement_index, codes in codes_by_statement.items():
            instrumenter.add_replacements(self._parsed_statements[statement_index], codes)
        return instrumenter.build_submission(self._submission)


def parse_octave_program(submission: Submission, part_name: str) -> OctaveProgram | None:
    """Return the program of the part's solution, or None if that is not a function."""
    functions, statements = collect_statements(submission, part_name)
    return OctaveProgram(submission, functions, statements) if functions else None
