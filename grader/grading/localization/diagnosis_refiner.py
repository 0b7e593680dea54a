"""Decides whether an edit adds to one diagnosis, overrules it or leaves it as it is."""

import re
from dataclasses import replace

import numpy as np

from grader.answer_key.model import WrongOutputs
from grader.diagnosis import Diagnosis, create_diagnosis
from grader.grading.localization.edit_effects import compare_tokens
from grader.grading.localization.model import (
    EDIT_DIAGNOSIS_PREFIX,
    EditKind,
    LineEdit,
    Program,
)
from grader.grading.localization.progress import looks_unassigned
from grader.grading.localization.suspect import is_size_query
from grader.judge.causes.refinement import is_observation, is_symptom
from grader.judge.comparison import is_close
from grader.judge.evaluation import Evaluation
from grader.judge.mistake_search import find_mistakes
from grader.submission.source import SourceFile

#: A known mistake is recognised by its outputs, which do not show a fault of these kinds.
_STRUCTURAL_KINDS = ("position", "insertion", "removal", "update", "condition")
#: A costlier change of a term or an operand may only compensate for a known mistake.
_MAX_NATURAL_COST = 2
#: An edit up to this cost overrules a known mistake that contradicts it.
_MAX_DECISIVE_COST = 2.2
#: In a message, the number of a cited line.
CITED_LINE = re.compile(r"\b[Ll]ine (\d+)")
#: In a known mistake's title, the claim that code is absent.
_OMISSION = re.compile(r"\b(?:missing|left out|lacks)\b")
#: In a known mistake's title, the claim that a step has no effect.
_ABSENCE = re.compile(r"\b(?:has no|(?:is|are) not \w+ed|left out|ignores|never)\b")
#: In a known mistake's title, the claim that a count is wrong, which an edit would only repeat.
_COUNT = re.compile(r"\b(?:number of|counts every)\b")


def create_cause(
    kind: EditKind, title: str, source: SourceFile, line: int, explanation: str = ""
) -> Diagnosis:
    """Return the diagnosis of a fault at `line` of `source`, which an edit of `kind` repairs."""
    cell, cell_line = source.get_cell_position(line)
    cell_text = "" if cell is None else f" of cell {cell}"
    message = f"{explanation} Look at line {cell_line}{cell_text} in {source.path}.".strip()
    return Diagnosis(EDIT_DIAGNOSIS_PREFIX + kind, title, message)


def mark_same_cause(diagnosis: Diagnosis) -> Diagnosis:
    """Return `diagnosis`, stated as an effect of the fault that an earlier diagnosis names."""
    message = create_diagnosis("other-output-wrong.same-cause", name="").message
    return replace(diagnosis, title=f"{diagnosis.title}, for the same reason", message=message)


def mark_coincidence(mistake: Diagnosis, entry: str = "second-mistake.none") -> Diagnosis:
    """Return the known `mistake` without its claim, since it matches only by its values."""
    return replace(create_diagnosis(entry), id=mistake.id)


def restate_diagnosis(diagnosis: Diagnosis, cause: Diagnosis) -> Diagnosis:
    """Return `diagnosis` with `cause`, which replaces the text of a symptom."""
    if not is_symptom(diagnosis):
        title = f"{diagnosis.title}. {cause.title}"
        return replace(diagnosis, title=title, message=f"{diagnosis.message} {cause.message}")
    return replace(diagnosis, title=cause.title, message=cause.message)


class DiagnosisRefiner:
    """Compares edits of `program` with the diagnoses of its failed public cases, `evaluation`."""

    def __init__(
        self, program: Program, evaluation: Evaluation, wrong_outputs: WrongOutputs
    ) -> None:
        self._program, self._evaluation, self._wrong_outputs = program, evaluation, wrong_outputs
        #: The diagnoses of the part's known mistakes, and their ids.
        self.mistakes = {diagnosis for diagnosis, _ in wrong_outputs.mistakes}
        self.mistake_ids = {each.id for each in self.mistakes}

    def list_mistakes(self, evaluation: Evaluation) -> list[Diagnosis]:
        """Return the known mistakes that give the wrong outputs of `evaluation`."""
        mistakes: list[Diagnosis] = []
        explained_indices: set[int] = set()
        for index, is_correct in enumerate(evaluation.correct_outputs):
            if is_correct or index in explained_indices:
                continue
            with np.errstate(all="ignore"):
                match = find_mistakes(evaluation, self._wrong_outputs, index)
            if match:
                mistakes += self.mistakes.intersection(match.diagnoses)
                explained_indices |= match.equal_indices
        return sorted(set(mistakes), key=lambda each: each.id)

    def describes_outputs(self, diagnosis: Diagnosis) -> bool:
        """Return whether `diagnosis` describes the outputs, which several faults can produce."""
        if diagnosis not in self.mistakes:
            return is_observation(diagnosis)
        key = self._evaluation.key
        for mistake, outputs in self._wrong_outputs.mistakes:
            if mistake != diagnosis:
                continue
            for index in range(len(key.part.outputs)):
                values = {
                    case: each[index]
                    for case, each in outputs.items()
                    if each and not is_close(each[index], key.get_expected(case)[index], case)
                }
                if looks_unassigned(key, values, index):
                    return True
        return False

    def _is_neutralized(self, mistake: Diagnosis, edit: LineEdit) -> bool:
        """Return whether `edit` activates code that `mistake` calls absent, or drops a limit."""
        if not edit.rewrites_code or edit.cost > _MAX_DECISIVE_COST:
            return False
        change = compare_tokens(self._program, edit, ())
        if edit.kind == "call":
            return "," in change.removed and not change.added
        is_replacement = edit.kind == "index" or (edit.kind == "operator" and bool(change.removed))
        return is_replacement and bool(_ABSENCE.search(mistake.title))

    def _needs_cause(self, diagnosis: Diagnosis, edit: LineEdit) -> bool:
        """Return whether `edit`, which repairs the fault of `diagnosis`, says more than that."""
        if is_symptom(diagnosis) or is_observation(diagnosis):
            return True
        statement = self._program.statements[edit.statement_index]
        # An error's diagnosis describes the operands, and not the call that has exchanged them.
        if self._evaluation.errors and edit.kind == "arguments":
            return True
        if diagnosis in self.mistakes and (edit.cause or is_size_query(statement)):
            return not _COUNT.search(diagnosis.title)
        is_natural = edit.kind != "term" or edit.cost <= _MAX_NATURAL_COST
        if is_natural and self.describes_outputs(diagnosis):
            return True
        # Deleting a correct assignment can offset the mistake of another, as in `x[j] += h`.
        if edit.kind == "removal" and statement.writes and diagnosis in self.mistakes:
            return False
        is_loop = statement.kind == "loop"
        is_wrong_operand = edit.kind in ("name", "index") and edit.cost <= _MAX_NATURAL_COST
        is_wrong_operand |= edit.kind == "arguments" or self._is_neutralized(diagnosis, edit)
        is_structural = is_loop or edit.kind in _STRUCTURAL_KINDS or statement.kind == "other"
        return diagnosis in self.mistakes and (is_structural or is_wrong_operand)

    def refine_diagnosis(self, mistake: Diagnosis, cause: Diagnosis, edit: LineEdit) -> Diagnosis:
        """Return `mistake`, with the `cause` that its repair `edit` shows if that says more."""
        # A rule may have restated the mistake with a defect of a line that needs no change.
        is_refuted = mistake.id in self.mistake_ids and not self.is_cited(mistake, edit)
        is_overruled = (
            (mistake in self.mistakes or is_refuted) and edit.cause and edit.cause.overrules_mistake
        )
        # A store that lacks its index is no sum that lacks its previous value.
        is_overruled = is_overruled or (edit.kind == "index" and "accumulated" in mistake.title)
        if is_overruled:
            return replace(mistake, title=cause.title, message=cause.message)
        if not self._needs_cause(mistake, edit):
            return mistake
        return self.add_cause(mistake, cause)

    def add_cause(self, diagnosis: Diagnosis, cause: Diagnosis) -> Diagnosis:
        """Return `diagnosis` with `cause`.

        The message of a mere effect lists its usual causes, which need not include this one.
        """
        restated = restate_diagnosis(diagnosis, cause)
        is_effect = self.describes_outputs(diagnosis)
        return replace(restated, message=cause.message) if is_effect else restated

    def contradicts_mistakes(self, edit: LineEdit, first: Diagnosis) -> bool:
        """Return whether the confirmed `edit` shows that known mistakes match only by their values.

        One small edit repairs neither two mistakes of one output, nor an omission by a deletion.
        `first` is the first diagnosis of the part.
        """
        mistakes = self.list_mistakes(self._evaluation)
        if not mistakes or edit.cost > _MAX_DECISIVE_COST or first not in mistakes:
            return False
        match = find_mistakes(
            self._evaluation, self._wrong_outputs, self._evaluation.first_wrong_index
        )
        if match and len(match.diagnoses) > 1:
            return True
        if edit.kind not in ("call", "extra_term") or not _OMISSION.search(first.title):
            return False
        return not compare_tokens(self._program, edit, ()).added

    def slices_result(self, edit: LineEdit) -> bool:
        """Return whether `edit` indexes a returned value, which can hide an earlier fault."""
        statement = self._program.statements[edit.statement_index]
        return edit.kind == "index" and statement.kind == "return"

    def is_cited(self, diagnosis: Diagnosis, edit: LineEdit) -> bool:
        """Return whether `diagnosis` cites a line, and that or a variable is the one of `edit`."""
        statement = self._program.statements[edit.statement_index]
        lines = CITED_LINE.findall(diagnosis.message)
        words = re.findall(r"\w+", diagnosis.title)
        is_indirect = edit.kind in _STRUCTURAL_KINDS or self.slices_result(edit)
        is_named = is_indirect and not statement.reads.union(statement.writes).isdisjoint(words)
        return bool(lines) and (str(statement.line) in lines or is_named)
