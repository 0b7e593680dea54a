"""Combines a part's report with that of its corrected copy, without showing the corrected code.

No diagnosis id is removed, and one is added only where no partial credit applies.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import reduce

from grader.diagnosis import Diagnosis, has_default_title
from grader.grading.localization.corrections import TEMPORARY_PREFIX, Correction
from grader.grading.localization.diagnosis_refiner import (
    CITED_LINE,
    create_cause,
    mark_coincidence,
    mark_same_cause,
    restate_diagnosis,
)
from grader.grading.localization.edit_titles import describe_edit
from grader.grading.localization.locations import MAX_LOCATION_COUNT, create_location
from grader.judge.causes.refinement import is_symptom
from grader.report.model import Location, PartReport, VariableValue

_WORD = re.compile(r"\b(?![Tt]he\b|and\b|not\b)\w{3,}")
#: The texts of these diagnoses would mislead next to a defect that has caused them.
_INDIRECT_IDS = ("outputs-swapped", "uses-none", "scalar-as-array", "list-as-array")


def _create_cause(correction: Correction) -> Diagnosis:
    source, line = correction.source, correction.line
    return create_cause(correction.kind, correction.title, source, line, correction.explanation)


def _is_paraphrase(cause: Diagnosis, diagnosis: Diagnosis) -> bool:
    """Return whether the title of `diagnosis` has at least half of the words of `cause`'s."""
    words, known_words = (set(_WORD.findall(each.title)) for each in (cause, diagnosis))
    return 2 * len(words & known_words) >= len(words)


def _add_cause(diagnosis: Diagnosis, cause: Diagnosis, is_mistake: bool = False) -> Diagnosis:
    """Return `diagnosis` with `cause`, which replaces the text of a symptom.

    With `is_mistake`, it also replaces the message, which lists the mistake's usual causes.
    """
    if is_symptom(diagnosis) or diagnosis.id in _INDIRECT_IDS:
        return replace(diagnosis, title=cause.title, message=cause.message)
    # A further sentence is a guess at the same defect, from the source alone.
    effect = diagnosis.title.partition(". ")[0] if is_mistake else diagnosis.title
    title = diagnosis.title if _is_paraphrase(cause, diagnosis) else f"{effect}. {cause.title}"
    message = cause.message if is_mistake else f"{diagnosis.message} {cause.message}"
    return replace(diagnosis, title=title, message=message)


def _states_cause(report: PartReport, correction: Correction) -> bool:
    """Return whether the first diagnosis of `report` already names the defect behind its error."""
    first = report.diagnoses[0]
    is_generic = is_symptom(first) or (first.id in _INDIRECT_IDS and has_default_title(first))
    if report.error is None or is_generic or correction.kind == "arguments":
        return False
    _, line = correction.source.get_cell_position(correction.line)
    return correction.evidence == "effect" or line == report.error.line


def _cites_other_line(report: PartReport, diagnosis: Diagnosis, correction: Correction) -> bool:
    """Return whether `diagnosis` blames a wrong value only on lines that `correction` keeps."""
    lines = set(map(int, CITED_LINE.findall(diagnosis.message)))
    changed_lines = (correction.line, *(each.start[0] for each in correction.splices))
    cell_lines = (correction.source.get_cell_position(each)[1] for each in changed_lines)
    return report.error is None and bool(lines) and lines.isdisjoint(cell_lines)


def _merge_diagnoses(
    report: PartReport,
    correction: Correction,
    remaining: Sequence[Diagnosis],
    mistake_ids: Collection[str],
    is_repaired: bool,
) -> list[Diagnosis]:
    """Return the diagnoses of `report` with the defect, and the causes that remain without it."""
    causes = [each for each in remaining if TEMPORARY_PREFIX not in each.title + each.message]
    by_id = {each.id: each for each in causes if each.id in mistake_ids}
    own_ids = {each.id for each in report.diagnoses}
    causes = [
        each
        for each in causes
        if not (each.id in by_id and each.id in own_ids)
        and (each.id != "other-output-wrong" or "same reason" not in each.title)
        and not is_symptom(each)
    ]
    defect = _create_cause(correction) if correction.title else None
    has_wrong_shape = any(each.id == "wrong-shape" for each in remaining)
    diagnoses: list[Diagnosis] = []
    for diagnosis in report.diagnoses:
        is_shape_corrected = diagnosis.id == "wrong-shape" and not has_wrong_shape
        if diagnosis.id in by_id:
            diagnosis = by_id[diagnosis.id]
        elif not diagnoses and (not correction.title or _states_cause(report, correction)):
            defect = None
        elif defect and is_repaired and _cites_other_line(report, diagnosis, correction):
            diagnosis, defect = replace(diagnosis, title=defect.title, message=defect.message), None
        elif defect:
            diagnosis, defect = _add_cause(diagnosis, defect, diagnosis.id in mistake_ids), None
        elif is_symptom(diagnosis) and causes:
            diagnosis = _add_cause(diagnosis, causes.pop(0))
        elif is_repaired and len(own_ids.intersection(mistake_ids)) > 2:
            # One defect does not make three mistakes, so these match only by their values.
            diagnosis = mark_coincidence(diagnosis)
        elif is_repaired or is_shape_corrected:
            diagnosis = mark_same_cause(diagnosis)
        diagnoses.append(diagnosis)
    titles = " ".join(each.title for each in diagnoses)
    others = [each for each in (defect, *causes) if each and each.title not in titles]
    if own_ids and own_ids.issubset(mistake_ids):
        # A further id could change the partial credit.
        return [*diagnoses[:-1], reduce(restate_diagnosis, others, diagnoses[-1])]
    return [*diagnoses, *others]


def _restore_location(location: Location, correction: Correction) -> Location:
    """Return a `location` of the corrected copy, with the student's code and no value."""
    source, code = correction.source, location.code
    if location.file == str(source.path):
        first_line = next((line for line, cell in source.cells if cell == location.cell), 1)
        code = create_location(source, first_line + location.line - 1).code
    return Location(file=location.file, cell=location.cell, line=location.line, code=code)


def merge_reports(
    report: PartReport,
    correction: Correction,
    corrected: PartReport,
    values: tuple[VariableValue, ...],
    mistake_ids: Collection[str],
) -> PartReport:
    """Return `report` with the defect of `correction`, and the faults of the `corrected` copy.

    `values` are those at the defect's line. `mistake_ids` are those of the part's known mistakes.
    """
    is_repaired = corrected.status == "passed"
    is_confirmed = is_repaired and correction.changes_one_line and correction.kind != "insertion"
    messages = [describe_edit() if is_confirmed else None]
    is_confirmed &= not correction.has_alternative_line
    first = create_location(correction.source, correction.line, messages, values, is_confirmed)
    others = corrected.locations[:1]
    # A timeout may be that of the search, and not the student's.
    remaining = corrected.diagnoses if corrected.status != "timeout" else ()
    # A fault of the same line may be an effect of the selected correction.
    is_independent = any(e.confirmed and e.line != first.line for e in others)
    # A wrong correction would add a mistake to the student's.
    is_independent |= len(remaining) == 1 and remaining[0].id in mistake_ids
    if correction.is_ambiguous and not is_independent:
        others, remaining = (), ()
    locations = [first, *(_restore_location(each, correction) for each in others)]
    locations += report.locations[:1] if report.error else ()
    by_line: dict[tuple[str, int | None, int], Location] = {}
    for location in locations:
        by_line.setdefault((location.file, location.cell, location.line), location)
    diagnoses = _merge_diagnoses(report, correction, remaining, mistake_ids, is_repaired)
    return replace(
        report,
        diagnoses=tuple(diagnoses),
        locations=tuple(by_line.values())[:MAX_LOCATION_COUNT],
    )
