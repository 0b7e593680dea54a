"""One line of Octave code to edit: its tokens, its scope, and the type of its variants."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from grader.grading.localization.model import EditCause, EditKind
from grader.octave_syntax.lexer import Token, scan_tokens
from grader.octave_syntax.operands import Operand

#: The name of a struct's field, after its variable or an index.
FIELD = re.compile(r"(?<=[A-Za-z_)]\.)[A-Za-z]\w*+")


class Variant(NamedTuple):
    """The code after one edit. `cost` is that of a `LineEdit`."""

    kind: EditKind
    cost: float
    code: str
    cause: EditCause | None = None
    deleted_code: str = ""


class OctaveScope(NamedTuple):
    """The names that an edit of one statement may use."""

    #: The parameters, and the variables that previous statements assign.
    variables: Sequence[str]
    #: The counters of the enclosing loops.
    counters: Sequence[str]
    outputs: Sequence[str]
    #: The student's functions that take one argument.
    unary_functions: Sequence[str] = ()
    #: The variables that are known to be scalars.
    scalars: Collection[str] = ()
    #: The variables that no statement reads. A repair is likely to use one.
    unread_variables: Collection[str] = ()
    #: The student's functions that the solution never calls.
    uncalled_functions: Collection[str] = ()
    parameters: Sequence[str] = ()
    #: The variables that are computed from all entries of a vector but the first.
    sliced_variables: Collection[str] = ()
    #: Whether the code is a simple statement, as opposed to a condition or a range.
    is_statement: bool = False
    #: Whether the code is the condition of an `if` whose body does not leave a loop.
    is_branch: bool = False
    #: Whether the code is the condition of such an `if`, which has no other clause.
    is_sole_branch: bool = False
    #: The following statements that start with a sign, as if they continued this one.
    continuation: str = ""
    #: The outputs of each of the student's functions that the solution calls.
    callee_outputs: Mapping[str, Sequence[str]] = {}
    #: The `scalars` that are loop counters or sizes.
    counts: Collection[str] = ()
    #: The variables that have been seen to be a row or a column, and never a matrix.
    vectors: Collection[str] = ()
    #: The variables that have been seen to have several entries.
    arrays: Collection[str] = ()
    #: The variables that hold only the zeros of their allocation.
    allocated_variables: Collection[str] = ()
    #: The variables to which a statement adds a term.
    accumulators: Collection[str] = ()
    #: The variables of which a statement assigns only some entries.
    indexed_variables: Collection[str] = ()
    #: The variables that a statement extends by concatenation.
    extended_variables: Collection[str] = ()
    #: The variables whose size gives the range of the innermost enclosing loop.
    iterated_variables: Sequence[str] = ()
    #: The variables that hold positions: the results of a range, `find` or `sort`.
    index_variables: Collection[str] = ()
    #: The names of the struct fields that the solution assigns or reads.
    fields: Sequence[str] = ()
    #: The number of parameters of each of the student's functions.
    parameter_counts: Mapping[str, int] = {}


class EditableCode:
    """The base of the variant generators. `code` is the range of a `for` header if `is_range`."""

    def __init__(self, code: str, scope: OctaveScope, is_range: bool) -> None:
        self._code, self._scope, self._is_range = code, scope, is_range
        self._tokens = list(scan_tokens(code))

    def _replace_span(self, span: Token | Operand, replacement: str) -> str:
        return self._splice_text(span.start, span.end, replacement)

    def _splice_text(self, start: int, end: int, replacement: str) -> str:
        return self._code[:start] + replacement + self._code[end:]

    def _list_arrays(self) -> list[str]:
        """Return the variables that are not known to be scalars."""
        return [name for name in self._scope.variables if name not in self._scope.scalars]

    def _get_code(self, tokens: Sequence[Token]) -> str:
        return self._code[tokens[0].start : tokens[-1].end]

    def _is_index(self, operand: Operand) -> bool:
        """Return whether `operand` is part of a variable's index, or of a range."""
        if not operand.enclosing_tokens:
            before, after = self._code[: operand.start].rstrip(), self._code[operand.end :].lstrip()
            return self._is_range or before.endswith(":") or after.startswith(":")
        return operand.enclosing_tokens[0].text in (*self._scope.variables, *self._scope.outputs)

    def _is_scalar(self, operand: Operand) -> bool:
        """Return whether `operand` has only numbers and scalars, or is indexed by only those."""
        tokens = operand.tokens
        if tokens[0].text in self._scope.variables and len(tokens) > 2:
            tokens = tokens[1:]
        return all(
            token.text in self._scope.scalars if token.kind == "name" else token.text not in ":[{"
            for token in tokens
        )
