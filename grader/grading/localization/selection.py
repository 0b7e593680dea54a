"""Selects the suspects to show, from their ranking and the repair that the search has found."""

import re
from collections.abc import Collection, Sequence

from grader.diagnosis import Diagnosis
from grader.grading.localization.data_flow import DataFlow
from grader.grading.localization.diagnosis_refiner import CITED_LINE
from grader.grading.localization.edit_effects import is_deletion
from grader.grading.localization.model import Move, Program, ProgramStatement
from grader.grading.localization.reference_evidence import DeviationAnalysis
from grader.grading.localization.search import Repair
from grader.grading.localization.suspect import Suspect, is_allocation

_PIECEWISE = re.compile(r"\b(?:where|select|merge|ifelse)\(| if .* else ")
_RANGE = re.compile(r"\w ?: ?[\w\]]|\[:-?\w")
#: A further location is shown if its score is at least this fraction of the best.
_MIN_RELATIVE_SCORE = 0.6
#: An edit that costs more than this can pass by coincidence, or by compensating for the fault.
_MAX_NATURAL_COST = 2.2
#: The limit for a statement whose value the reference has too, which may be a coincidence.
_MAX_MATCHING_EDIT_COST = 2.9
#: A costly edit of only one output needs a statement with this fraction of the best score.
_MIN_PARTIAL_REPAIR_SCORE = 0.8


def is_compensation(
    repair: Repair,
    suspects: Sequence[Suspect],
    flow: DataFlow,
    deviations: DeviationAnalysis | None,
) -> bool:
    """Return whether `repair` passes without changing the statement that the evidence blames."""
    best, edit = suspects[0], repair.edit
    statement = flow.statements[edit.statement_index]
    if statement is best.statement:
        return False
    if best.is_origin:
        return True
    if not repair.is_confirmed and edit.cost > _MAX_NATURAL_COST:
        score = next(each.score for each in suspects if each.statement is statement)
        return score < best.score * _MIN_PARTIAL_REPAIR_SCORE
    if deviations is None or edit.cost <= _MAX_NATURAL_COST or edit.kind == "position":
        return False
    # The branches of a piecewise formula share values that the reference need not compute.
    if any(_PIECEWISE.search(e.text) for e in flow.statements if statement in flow.sources[e]):
        return False
    if deviations.find_deviating_statement({best.statement}) is None:
        return False
    is_later = (
        best.statement.function == statement.function and best.statement.index < statement.index
    )
    if is_later and best.statement in flow.compute_slice([statement]):
        return True
    if edit.cost <= _MAX_MATCHING_EDIT_COST:
        return False
    return statement in deviations.list_matching_statements({best.statement}, is_exact=True)


def must_change_line(repair: Repair, flow: DataFlow) -> bool:
    """Return whether every repair like `repair` changes the line of its statement.

    An initialization that belongs in a later loop can stay, if the loop gets a copy of it.
    """
    statement, move = flow.statements[repair.edit.statement_index], repair.edit.replacement
    if isinstance(move, Move) and is_allocation(statement):
        ancestors = flow.list_ancestors(flow.statements[move.anchor_index])
        if any(each.index > statement.index for each in ancestors):
            return False
    return repair.identifies_line


def prefer_source_edit(repair: Repair, flow: DataFlow) -> Repair:
    """Return `repair`, led by an alternative that corrects an operand's shape where it is made.

    That applies if `repair` only transposes the operand, or reads another variable instead.
    """
    statement = flow.statements[repair.edit.statement_index]
    if repair.edit.kind not in ("transpose", "name"):
        return repair
    for edit in repair.alternatives:
        source = flow.statements[edit.statement_index]
        is_source = source in flow.sources[statement] and source.index < statement.index
        is_transposed = any(re.search(rf"\b{n}(?:'|\.T)", statement.text) for n in source.writes)
        if is_source and edit.kind in ("transpose", "index") and not is_transposed:
            others = [each for each in repair.alternatives if each is not edit]
            return repair._replace(edit=edit, alternatives=[repair.edit, *others])
    return repair


def prefer_deletion(repair: Repair, program: Program) -> Repair:
    """Return `repair`, led by a comparable deletion, which another change may only neutralize."""
    edits = [repair.edit, *repair.alternatives]
    for edit in edits if not repair.edit.cause and repair.edit.kind == "operator" else ():
        if edit.kind == "call" and is_deletion(program, edit):
            return repair._replace(edit=edit, alternatives=[e for e in edits if e is not edit])
    return repair


def find_shared_source(
    flow: DataFlow, suspects: Sequence[Suspect], slices: Sequence[Collection[ProgramStatement]]
) -> Suspect | None:
    """Return the latest selection of entries that all `slices` have, if the best suspect is not.

    `slices` are those of the outputs that one mistake has made wrong.
    """
    shared = set.intersection(*map(set, slices)) if len(slices) > 1 else set()
    if suspects[0].statement in shared:
        return None
    sources = [
        each
        for each in shared.intersection(flow.sources[suspects[0].statement])
        if each.kind == "assignment" and (each.is_indexed or _RANGE.search(each.text))
    ]
    return Suspect(max(sources, key=lambda each: each.index), 1) if sources else None


def prefer_cited_lines(
    shown: Sequence[Suspect], diagnoses: Sequence[Diagnosis], statements: Sequence[ProgramStatement]
) -> list[Suspect]:
    """Return `shown`, led by the first line that each of `diagnoses` cites in `statements`."""
    by_line = {
        each.function.source.get_cell_position(each.line)[1]: Suspect(each, 1)
        for each in reversed(statements)
    }
    by_statement = {each.statement: each for each in reversed(shown)}
    leading: list[Suspect] = []
    for position, diagnosis in enumerate(diagnoses):
        citation = CITED_LINE.search(diagnosis.message)
        cited = by_line.get(int(citation[1])) if citation else None
        # A rule cites the line at which its defect shows, and the data flow may know the origin.
        has_origin = "Look at" not in diagnosis.message and any(e.message for e in shown[:1])
        if not position and (cited is None or has_origin):
            leading += shown[:1]
        leading += [by_statement.get(cited.statement, cited)] if cited else []
    return [*leading, *shown]


def select_evident_suspects(suspects: Sequence[Suspect], repair: Repair | None) -> list[Suspect]:
    """Return the suspects of a confirmed `repair`, or else the best ones that have a message."""
    if repair and repair.is_confirmed:
        return select_suspects(suspects, repair)
    return [each for each in select_suspects(suspects, None) if each.message]


def select_suspects(suspects: Sequence[Suspect], repair: Repair | None) -> list[Suspect]:
    """Return the suspects that `repair` edits, and then the best others unless it is confirmed."""
    shown = [each for each in suspects if each.score >= suspects[0].score * _MIN_RELATIVE_SCORE]
    if repair is None:
        return shown
    by_index = {each.statement.index: each for each in suspects}
    edits = [repair.edit, *repair.alternatives]
    repaired = [by_index[edit.statement_index] for edit in edits]
    return repaired if repair.is_confirmed else repaired + shown


def select_error_suspects(
    suspects: Sequence[Suspect],
    repair: Repair | None,
    edited: Sequence[Suspect],
    raising_statement: ProgramStatement | None,
) -> list[Suspect]:
    """Return the suspects that `repair` or the steps `edited` change, the best, and the error's."""
    shown = select_suspects(suspects, repair)[: 1 + len(repair.alternatives)] if repair else []
    shown += [suspects[0], *(each for each in suspects if each.statement is raising_statement)]
    shown[1:1] = edited[1:]
    return [*edited, *shown] if len(edited) == 1 and repair is None else shown


def drop_dead_suspects(shown: Sequence[Suspect], flow: DataFlow) -> list[Suspect]:
    """Return `shown` without each further, weak suspect that no output depends on."""
    further = (
        each for each in shown[1:] if each.score > 1 or each.statement in flow.live_statements
    )
    return [*shown[:1], *further]
