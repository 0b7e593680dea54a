"""Orders the edits of the suspects, from the likeliest repair to the least likely."""

from collections.abc import Iterator, Sequence
from math import inf

from grader.grading.localization.data_flow import DataFlow
from grader.grading.localization.edit_effects import is_workaround
from grader.grading.localization.insertions import list_insertions
from grader.grading.localization.model import LineEdit, Program, ProgramStatement, ShapeAwareProgram
from grader.grading.localization.search import ROUND_EDIT_COUNTS
from grader.grading.localization.suspect import Suspect, is_allocation, is_size_query

#: What an edit of the least suspect statement costs more than one of the most suspect.
_RANK_PENALTY = 0.8
#: What an edit costs less if the data flow shows a specific fault in its statement, and again if it
#: is of that suspect's `edit_kind`.
_EVIDENCE_DISCOUNT = 0.4
_KIND_DISCOUNT = 0.6
_MIN_EVIDENCE_SCORE = 1.2
_REMOVAL_DISCOUNT = 0.46
_MAX_NATURAL_COST = 2.2
#: The rank penalty once the best suspects have failed, when it only orders equal edits.
_TIE_PENALTY = 0.1


def _list_connecting_edits(
    program: Program, flow: DataFlow, statement: ProgramStatement
) -> list[LineEdit]:
    edits = list_insertions(flow, statement)
    # Only such a program has edits that state their cause.
    if isinstance(program, ShapeAwareProgram):
        edits += [
            each
            for each in program.list_edits(statement)
            if (each.cause and each.cause.overrules_mistake)
            or (each.kind == "removal" and not statement.writes)
        ]
    return [each._replace(cost=each.cost + _RANK_PENALTY / 2) for each in edits]


def _rank_edits(
    program: Program,
    flow: DataFlow,
    suspects: Sequence[Suspect],
    base_edits: Sequence[LineEdit],
    max_cost: float = inf,
    rank_penalty: float = _RANK_PENALTY,
) -> Iterator[LineEdit]:
    """Yield the edits of `suspects` that cost up to `max_cost`, with their rank added to that."""
    best_score = max((each.score for each in suspects), default=1)
    base_by_index = {each.statement_index: each for each in base_edits if each.kind != "insertion"}
    for suspect in suspects:
        statement = suspect.statement
        base_edit = base_by_index.get(statement.index)
        if base_edit and not base_edit.rewrites_code:
            continue
        penalty = rank_penalty * (1 - suspect.score / best_score)
        if suspect.score >= _MIN_EVIDENCE_SCORE and suspect.message and not suspect.step:
            penalty -= _EVIDENCE_DISCOUNT
        is_condition = statement.kind in ("branch", "loop") and not statement.writes
        for edit in (*program.list_edits(statement, base_edit), *list_insertions(flow, statement)):
            # An operation on a size only compensates for a fault elsewhere.
            if edit.kind in ("operator", "term", "transpose") and is_size_query(statement):
                continue
            if edit.cost > max_cost or is_workaround(program, flow, edit):
                continue
            kind = "condition" if is_condition and edit.rewrites_code else edit.kind
            discount = _KIND_DISCOUNT if edit.kind == suspect.edit_kind else 0
            if edit.kind == "removal" and not discount:
                # Other edits only neutralize a needless statement. But an array that grows hides
                # a wrong allocation.
                discount = -_REMOVAL_DISCOUNT if is_allocation(statement) else _REMOVAL_DISCOUNT
            yield edit._replace(kind=kind, cost=edit.cost + penalty - discount)


def select_edits(
    program: Program,
    flow: DataFlow,
    suspects: Sequence[Suspect],
    base_edits: Sequence[LineEdit] = (),
    own_statements: Sequence[ProgramStatement] = (),
) -> list[LineEdit]:
    """Return the edits to try after `base_edits` by ascending cost, which includes their rank.

    Those of `own_statements` that are no `suspects` get only the edits that connect them to an
    output, or that remove a jump.
    """
    edits = []
    indices = {each.statement.index for each in suspects} | {e.statement_index for e in base_edits}
    for statement in (each for each in own_statements if each.index not in indices):
        edits += _list_connecting_edits(program, flow, statement)
    edits += _rank_edits(program, flow, suspects, base_edits)
    return sorted(edits, key=lambda edit: edit.cost)[: sum(ROUND_EDIT_COUNTS)]


def select_natural_edits(
    program: Program, flow: DataFlow, suspects: Sequence[Suspect]
) -> list[LineEdit]:
    """Return every natural edit of `suspects` by ascending cost, however low their rank is."""
    edits = _rank_edits(program, flow, suspects, (), _MAX_NATURAL_COST, _TIE_PENALTY)
    return sorted(edits, key=lambda edit: edit.cost)
