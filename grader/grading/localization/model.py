"""The language-independent model of a student's code, which each language implements.

A `Program` rewrites the sources on the trusted side, and the copies run in an ordinary `Session`.
Their jobs have an `Instrumentation`, which the language's adapter passes to its harness.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, runtime_checkable

from grader.submission.model import Submission
from grader.submission.source import SourceFile

#: "loop" and "branch" are the headers of compound statements.
type StatementKind = Literal["assignment", "loop", "branch", "return", "other"]
type EditKind = Literal[
    "operator",
    "update",
    "index",
    "constant",
    "transpose",
    "position",
    "name",
    "call",
    "removal",
    "condition",
    "order",
    "arguments",
    "term",
    "extra_term",
    "axis",
    "insertion",
]


#: Begins the id of a diagnosis by kind of edit. `[credit]` accepts only the ids of known mistakes.
EDIT_DIAGNOSIS_PREFIX = "edit:"


class ProgramFunction(NamedTuple):
    """One of the student's functions."""

    name: str
    source: SourceFile
    #: The line of its header in `source.text`.
    line: int
    parameters: tuple[str, ...]
    #: The variables that it returns, in order, with "" for any other expression.
    outputs: tuple[str, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class ProgramStatement:
    """A simple statement, or the header of a compound statement."""

    #: Its index in `Program.statements`.
    index: int
    function: ProgramFunction
    #: Its first and last line in `function.source.text`, counted from 1.
    line: int
    last_line: int
    kind: StatementKind
    #: Its code, without comments.
    text: str
    #: The variables that it assigns. A `for` header assigns its counter.
    writes: tuple[str, ...] = ()
    #: The names that it reads or calls. `x += 1` reads `x`, and `x(i) = 1` reads only `i`.
    reads: frozenset[str] = frozenset()
    #: For a "return" of several values, the names that each of them reads.
    item_reads: tuple[frozenset[str], ...] = ()
    #: Whether it assigns only some entries of a variable.
    is_indexed: bool = False
    #: The index of the header of the innermost enclosing loop, and of the innermost enclosing
    #: loop or branch.
    loop_index: int | None = None
    parent_index: int | None = None


class EditCause(NamedTuple):
    """The fault that an edit is designed to repair."""

    title: str
    #: Whether a known mistake with the same outputs would misdescribe the fault.
    overrules_mistake: bool = False
    #: Whether the fault is established as soon as the edit changes an output.
    is_conclusive: bool = False


class LineEdit(NamedTuple):
    """A change to one statement. Its `replacement` is never shown."""

    statement_index: int
    kind: EditKind
    #: 1 for the reversal of a common slip, up to 3 for an unnatural change, such as a negation.
    cost: float
    #: A `Move`, an `Insertion`, or code in a form that only its `Program` interprets.
    replacement: object
    #: In a statement of several lines, the changed line's distance from the first.
    line_offset: int = 0
    cause: EditCause | None = None
    #: The student's code that the edit deletes, if its `Program` records that.
    deleted_code: str = ""
    #: Code that must run earlier, for the `replacement` to work.
    setup: Insertion | None = None

    @property
    def rewrites_code(self) -> bool:
        """Whether it changes the statement's code, as opposed to which statements run where."""
        return self.kind not in ("position", "insertion", "removal")


class Move(NamedTuple):
    """The `replacement` of a "position" edit: before a statement, or after it and its body."""

    anchor_index: int
    is_after: bool


class Insertion(NamedTuple):
    """The `replacement` of an "insertion" edit: `code` to run at `position`."""

    position: Move
    code: str
    #: What is missing, as the title of a diagnosis.
    title: str


@runtime_checkable
class ShapeAwareProgram(Protocol):
    """A `Program` that omits the edits which do not fit the shapes of its variables."""

    def record_values(self, function: ProgramFunction, items: Iterable[tuple[str, object]]) -> None:
        """Record, as pairs of a name and a value, what the variables of `function` have held."""


class Program(Protocol):
    """The function of one part, and the student's own functions that it calls.

    The copies that it builds count each loop iteration against
    `Instrumentation.statement_budget`, as the number of statements in the loop's body, and raise an
    ordinary error in a call that exceeds it.
    """

    #: The part's function comes first.
    functions: Sequence[ProgramFunction]
    #: In the order of `functions`, and in source order within each.
    statements: Sequence[ProgramStatement]

    def build_traced_submission(self) -> Submission:
        """Return a copy that sends `protocol.TRACED` after each statement that it executes.

        The values are the statement's index, and then those of its `writes`, or the returned
        values for a "return". A header is sent at the start of each execution of its body.
        """

    def list_edits(
        self, statement: ProgramStatement, base_edit: LineEdit | None = None
    ) -> Sequence[LineEdit]:
        """Return the edits of `statement`, in a deterministic order.

        With `base_edit`, which rewrites its code, they are further changes to that code.
        """

    def format_edit(self, edit: LineEdit) -> str:
        """Return the code of a simple statement after `edit`, which rewrites its code."""

    def build_edited_submission(
        self, edits: Sequence[LineEdit], base_edits: Sequence[LineEdit] = ()
    ) -> Submission:
        """Return one copy with all of `edits`, of which `Instrumentation.edit_indices` selects.

        `base_edits` are always active, except where a later edit rewrites the same statement.
        """
