"""`Correction`: a rewrite of a student's source that removes one named defect. It is never shown.

Unlike a `LineEdit`, it can change several lines, a function's header or code that does not parse.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from grader.grading.localization.model import EditKind
from grader.submission.functions import FunctionDefinition, find_definitions
from grader.submission.model import Submission
from grader.submission.source import SourceFile

#: What a run must show before the defect is stated. "repair": an output becomes correct.
#: "progress": also if an output gets its shape, or becomes a known mistake's. "effect": also if the
#: call raises another error than before. "change", for code that never has a purpose: if any output
#: changes, or an error disappears.
type RequiredEvidence = Literal["repair", "progress", "effect", "change"]

#: Begins the name of each variable that a correction introduces.
TEMPORARY_PREFIX = "_corrected_"


class Splice(NamedTuple):
    """The `text` between two positions, which are a line from 1 and a UTF-8 offset from 0."""

    start: tuple[int, int]
    end: tuple[int, int]
    text: str


class Correction(NamedTuple):
    """Non-overlapping `splices` of `source`, which remove the defect at `line`."""

    source: SourceFile
    line: int
    splices: Sequence[Splice]
    kind: EditKind
    evidence: RequiredEvidence
    #: The cause, or "" if a diagnosis always states it already.
    title: str = ""
    #: The rule of the language that the student may not know.
    explanation: str = ""
    #: Whether another correction of the same defect could give other results.
    is_ambiguous: bool = False
    #: Whether the defect could as well be removed at a variable's definition, and not at `line`.
    has_alternative_line: bool = False

    @property
    def changes_one_line(self) -> bool:
        """Whether every splice begins on `line`."""
        return all(each.start[0] == self.line for each in self.splices)


def get_numpy_expression(source: SourceFile) -> str:
    """Return the expression by which a correction of `source` refers to the NumPy module."""
    return "np" if "import numpy as np" in source.code else "__import__('numpy')"


def create_splice(source: SourceFile, line: int, span: tuple[int, int], text: str) -> Splice:
    """Return the splice that replaces the characters in `span` of `line` with `text`."""
    start, end = (len((source.get_line(line) or "")[:index].encode()) for index in span)
    return Splice((line, start), (line, end), text)


def drop_overlapping_splices(splices: Iterable[Splice]) -> list[Splice]:
    """Return `splices` in order, without each that overlaps an earlier one."""
    kept: list[Splice] = []
    for splice in sorted(set(splices)):
        if not kept or kept[-1].end <= splice.start:
            kept.append(splice)
    return kept


def apply_splices(text: str, splices: Sequence[Splice]) -> str:
    """Return `text` with `splices` applied. Line continuations preserve its line numbers."""
    data, offsets = text.encode(), [0]
    for line in data.split(b"\n"):
        offsets.append(offsets[-1] + len(line) + 1)
    for splice in sorted(splices, reverse=True):
        start, end = (offsets[line - 1] + column for line, column in (splice.start, splice.end))
        padding = "\\\n " * (splice.end[0] - splice.start[0] - splice.text.count("\n"))
        data = data[:start] + (splice.text + padding).encode() + data[end:]
    return data.decode()


def apply_correction(submission: Submission, correction: Correction) -> Submission | None:
    """Return the corrected `submission`, or None if that has other functions than before."""
    source = correction.source
    corrected = replace(source, text=apply_splices(source.text, correction.splices))
    old, new = list(find_definitions(source)), list(find_definitions(corrected))
    if [each.name for each in old] != [each.name for each in new]:
        return None
    by_code = {(before.name, before.body): after for before, after in zip(old, new, strict=True)}
    solutions: dict[str, FunctionDefinition] = {
        name: by_code.get((each.name, each.body), each) if each.source is source else each
        for name, each in submission.solutions.items()
    }
    sources = tuple(corrected if each is source else each for each in submission.sources)
    return replace(submission, solutions=solutions, sources=sources)
