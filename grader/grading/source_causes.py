"""Causes that only the source shows: why a label is missing, and what an error hides."""

import re
from collections.abc import Sequence
from dataclasses import replace

from grader.diagnosis import Diagnosis, create_diagnosis
from grader.execution.error_scope import get_error_scope
from grader.judge.causes.context import MAX_BODY_CHARACTERS
from grader.judge.evaluation import Evaluation
from grader.submission.functions import FunctionDefinition
lazy from grader.execution.name_errors import diagnose_later_name
lazy from grader.execution.python.source_errors import diagnose_none_origin

_PLOT_CALL = re.compile(r"\b(?:plot|scatter)\b")
_LABEL_CALL = re.compile(r"(?<![A-Za-z])([xy])label\b(?! *=)")


def _diagnose_labels(solution: FunctionDefinition) -> Diagnosis | None:
    """Return why an axis of the plot that `solution` draws has no label, or None."""
    code, is_octave = solution.body, solution.source.language == "octave"
    if assignment := re.search(r"(?m)(?:^|;) *+(?:\w++\.)?((?:set_)?[xy]label) *=(?!=)", code):
        return create_diagnosis("axis-unlabelled.assigned", name=assignment[1])
    if misspelt := re.search(r"\b([xy])(?:_[Ll]abel|Label|lable) *\(", code):
        name = misspelt[0].rstrip("( ")
        return create_diagnosis("axis-unlabelled.misspelt", name=name, axis=misspelt[1])
    if misplaced := re.search(r"\b(?:plt\.set_|ax\.)[xy]label(?= *\()", code):
        return create_diagnosis("axis-unlabelled.wrong-owner", name=misplaced[0])
    calls = list(_LABEL_CALL.finditer(code))
    axes = {call[1] for call in calls}
    if not calls:
        has_legend = re.search(r"\blabel *=|\blegend\b", code) and not re.search("[xy]label", code)
        return create_diagnosis("axis-unlabelled.legend") if has_legend else None
    if len(axes) == 1:
        is_repeated = len(calls) == 2
        return (
            create_diagnosis("axis-unlabelled.repeated", axis=axes.pop()) if is_repeated else None
        )
    before, after = code[: calls[0].start()], code[calls[-1].end() :]
    if re.search(r"\bfigure\b", after) and _PLOT_CALL.search(after):
        return create_diagnosis("axis-unlabelled.before-figure")
    if is_octave and "hold" not in code and _PLOT_CALL.search(after):
        return create_diagnosis("axis-unlabelled.before-plot")
    if "figure" in _PLOT_CALL.split(before)[-1] and _PLOT_CALL.search(before):
        return create_diagnosis("axis-unlabelled.after-figure")
    return None


def _diagnose_hidden_name(evaluation: Evaluation, solution: FunctionDefinition) -> Diagnosis | None:
    """Return the diagnosis of an undefined name that no case reaches, or None."""
    error = evaluation.errors.get(evaluation.select_case_to_report())
    if not (error and error.line and solution.contains_line(error.file, error.line)):
        return None
    # A case that returns has shown that the later lines run.
    if evaluation.actual_outputs or solution.is_script:
        return None
    return diagnose_later_name(get_error_scope(solution.source, error.line))


def _diagnose_return(diagnosis: Diagnosis, solution: FunctionDefinition) -> Diagnosis:
    """Return `diagnosis` of an absent output, restated if a Python `return` shows its cause."""
    returns = list(re.finditer(r"\breturn +(\w.*)", solution.body))
    if solution.source.language != "python" or len(returns) != 1:
        return diagnosis
    source = solution.source
    line = source.code.count("\n", 0, source.code.rfind(solution.body) + returns[0].start()) + 1
    cause = None
    if re.fullmatch(r"\w+(?: and \w+)+ *", returns[0][1]):
        displayed_line = source.get_cell_position(line)[1]
        cause = create_diagnosis("output-never-set.conjunction", line=displayed_line)
    elif diagnosis.id == "missing-return":
        cause = diagnose_none_origin(get_error_scope(source, line))
    return replace(diagnosis, title=cause.title, message=cause.message) if cause else diagnosis


def add_source_causes(
    diagnoses: Sequence[Diagnosis], evaluation: Evaluation, solution: FunctionDefinition
) -> list[Diagnosis]:
    """Return `diagnoses`, with the cause of an absent label or result, or a hidden fault."""
    if not diagnoses or len(solution.body) > MAX_BODY_CHARACTERS:
        return list(diagnoses)
    if evaluation.errors:
        is_final = diagnoses[0].needs_review or diagnoses[0].id == "bad-call"
        hidden = None if is_final else _diagnose_hidden_name(evaluation, solution)
        return [*diagnoses, hidden] if hidden else list(diagnoses)
    if diagnoses[0].id in ("missing-return", "outputs-swapped", "output-never-set"):
        return [_diagnose_return(diagnoses[0], solution), *diagnoses[1:]]
    cause = _diagnose_labels(solution) if evaluation.key.part.draws else None
    return [cause if cause and each.id == cause.id else each for each in diagnoses]
