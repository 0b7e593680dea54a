"""Restates the diagnoses of a part with the causes that edits have shown.

No id is removed, and one is added only where no partial credit applies, since that depends on them.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import itemgetter

from grader.answer_key.model import WrongOutputs
from grader.diagnosis import Diagnosis
from grader.grading.localization.diagnosis_refiner import (
    CITED_LINE,
    DiagnosisRefiner,
    create_cause,
    mark_coincidence,
    mark_same_cause,
    restate_diagnosis,
)
from grader.grading.localization.edit_effects import compare_tokens
from grader.grading.localization.edit_titles import (
    create_edit_title,
    get_kind_title,
    join_titles,
)
from grader.grading.localization.flow_findings import Finding
from grader.grading.localization.model import (
    LineEdit,
    Move,
    Program,
    ProgramStatement,
)
from grader.grading.localization.progress import MISSHAPEN, ONE_MISTAKE
from grader.grading.localization.repair_steps import MIN_COST_MARGIN, RepairStep
from grader.grading.localization.search import Repair
from grader.grading.localization.statement_titles import find_faulty_line
from grader.judge.causes.refinement import is_observation, is_symptom
from grader.judge.evaluation import Evaluation

#: One operand of the wrong shape can take several edits of these kinds.
_SHAPE_KINDS = frozenset({"transpose", "order"})


class CauseWriter:
    """Adds causes to the `diagnoses` of `program`, whose failed public cases are `evaluation`."""

    def __init__(
        self,
        program: Program,
        diagnoses: tuple[Diagnosis, ...],
        evaluation: Evaluation,
        wrong_outputs: WrongOutputs,
    ) -> None:
        self._program, self._diagnoses = program, diagnoses
        self._evaluation = evaluation
        self._refiner = DiagnosisRefiner(program, evaluation, wrong_outputs)

    def _states_cause(self, diagnosis: Diagnosis) -> bool:
        refiner = self._refiner
        return diagnosis in refiner.mistakes and not refiner.describes_outputs(diagnosis)

    def has_every_cause(self) -> bool:
        """Return whether known mistakes explain every wrong output, and each states a cause."""
        ids = {each.id for each in self._diagnoses}
        # A rule may have restated a mistake whose degenerate output hides any other fault.
        mistakes = (each for each in self._refiner.mistakes if each.id in ids)
        is_known = bool(ids) and ids <= self._refiner.mistake_ids
        return is_known and not any(
            map(self._refiner.describes_outputs, (*self._diagnoses, *mistakes))
        )

    def list_cited_statements(
        self, statements: Sequence[ProgramStatement]
    ) -> list[ProgramStatement]:
        """Return those of `statements` whose line the first diagnosis cites."""
        lines = [line for each in self._diagnoses[:1] for line in CITED_LINE.findall(each.message)]
        return [each for each in statements if str(each.line) in lines]

    def _diagnose_edit(self, edit: LineEdit, base_edits: Sequence[LineEdit] = ()) -> Diagnosis:
        statement = self._program.statements[edit.statement_index]
        title = create_edit_title(self._program, edit, base_edits)
        line = find_faulty_line(self._program, edit)
        return create_cause(edit.kind, title, statement.function.source, line)

    def _bypasses_edit(self, other: LineEdit, edit: LineEdit) -> bool:
        """Return whether `other` only stops reading the variable whose formula `edit` repairs."""
        names = set(self._program.statements[edit.statement_index].writes)
        is_renaming = other.kind == "name" and other.statement_index > edit.statement_index
        return is_renaming and bool(names & {*compare_tokens(self._program, other, ()).removed})

    def _describe_alternative(self, edit: LineEdit) -> str:
        """Return the title of one of two repairs. Two transposes are stated as one fault."""
        writes = self._program.statements[edit.statement_index].writes
        if edit.kind == "transpose" and writes:
            return f"{get_kind_title(edit.kind)} in the assignment to {writes[0]}"
        return create_edit_title(self._program, edit)

    def _add_only_cause(self, cause: Diagnosis, edit: LineEdit) -> tuple[Diagnosis, ...]:
        if not self._diagnoses:
            return (cause,)
        first, *others = self._diagnoses
        return self._refiner.refine_diagnosis(first, cause, edit), *map(
            _mark_as_consequence, others
        )

    def add_repair(self, repair: Repair) -> tuple[Diagnosis, ...]:
        """Return the diagnoses with the cause that the confirmed `repair` shows."""
        edit, cause = repair.edit, self._diagnose_edit(repair.edit)
        # Two statements that change places are one fault, and a pitfall needs no other cause.
        others = [e for e in repair.alternatives if not (edit.cause or _is_exchange(edit, e))]
        others = [each for each in others if not self._bypasses_edit(each, edit)]
        rivals = [e for e in others if e.cost < edit.cost + MIN_COST_MARGIN or e.kind == edit.kind]
        first = next(iter(self._diagnoses), None)
        if first and not rivals and self._refiner.contradicts_mistakes(edit, first):
            first = replace(first, title=cause.title, message=cause.message)
            return first, *map(mark_coincidence, self._diagnoses[1:])
        if others and first and self._states_cause(first):
            return self._diagnoses
        if len(rivals) > 1:
            if self._diagnoses and any(each.kind != edit.kind for each in rivals):
                return self._diagnoses
            cause = replace(cause, title=get_kind_title(edit.kind))
        elif rivals:
            # Which statement is at fault is not known.
            other = self._diagnose_edit(rivals[0])
            title = join_titles(*(self._describe_alternative(each) for each in (edit, rivals[0])))
            cause = replace(cause, title=title, message=f"{cause.message} {other.message}")
        return self._add_only_cause(cause, edit)

    def add_findings(
        self, diagnoses: tuple[Diagnosis, ...], findings: Sequence[Finding]
    ) -> tuple[Diagnosis, ...]:
        """Return `diagnoses` with `findings`, each of which replaces a symptom if there is one."""
        results = list(diagnoses)
        for statement, kind, title in findings:
            cause = create_cause(kind, title, statement.function.source, statement.line)
            symptoms = (i for i, e in enumerate(results) if is_symptom(e) or is_observation(e))
            if (index := next(symptoms, None)) is not None:
                results[index] = self._refiner.add_cause(results[index], cause)
            elif any(str(statement.line) in CITED_LINE.findall(e.message) for e in results):
                continue
            elif not results or not {each.id for each in results} <= self._refiner.mistake_ids:
                results.append(cause)
            elif len(results) == 1:
                results[0] = self._refiner.add_cause(results[0], cause)
        return tuple(results)

    def _is_stated_pitfall(self, edit: LineEdit) -> bool:
        """Return whether `edit` reverses a pitfall, at code that the first diagnosis cites."""
        is_pitfall = edit.cause is not None and edit.cause.overrules_mistake
        return is_pitfall and any(
            self._refiner.is_cited(each, edit) for each in self._diagnoses[:1]
        )

    def _find_diagnosis_index(
        self,
        steps: Sequence[RepairStep],
        previous: Evaluation,
        removed_mistakes: Sequence[Diagnosis],
    ) -> int | None:
        """Return the index of the diagnosis that `steps[0]` repairs in `previous`, or None."""
        edit, *later_edits = (each.edit for each in steps)
        removed_ids = {each.id for each in removed_mistakes}
        for index, diagnosis in enumerate(self._diagnoses):
            is_error = previous.errors and index == 0
            # The cited line can have a second fault, which is repaired first.
            is_deferred = index == 0 and any(map(self._is_stated_pitfall, later_edits))
            is_cited = self._refiner.is_cited(diagnosis, edit) and not is_deferred
            if is_error or diagnosis.id in removed_ids or is_cited:
                return index
        return None

    def _refine_by_step(self, known: Diagnosis, cause: Diagnosis, step: RepairStep) -> Diagnosis:
        """Return `known` with `cause`, unless it states a cause itself and `step` is ambiguous."""
        if step.is_ambiguous and self._states_cause(known) and not step.edit.cause:
            return known
        refined = self._refiner.refine_diagnosis(known, cause, step.edit)
        # With several faults, a student cannot tell which marked line belongs to which.
        if refined in self._refiner.mistakes:
            return replace(refined, message=f"{refined.message} {cause.message}")
        return refined

    def _contradicts_mistakes(self, step: RepairStep) -> bool:
        """Return whether `step` alone corrects an output that two known mistakes have matched."""
        is_correct = step.evaluation.correct_outputs[self._evaluation.first_wrong_index]
        return is_correct and self._refiner.contradicts_mistakes(step.edit, self._diagnoses[0])

    def _overrule_mistakes(
        self, mistakes: Sequence[Diagnosis], cause: Diagnosis
    ) -> dict[int, Diagnosis]:
        """Return, by index, the diagnoses that replace `mistakes`: `cause`, and then no claim."""
        overruled = {
            index: mark_coincidence(each, "second-mistake.same-output")
            for index, each in enumerate(self._diagnoses)
            if each in mistakes
        }
        return overruled | {
            0: replace(self._diagnoses[0], title=cause.title, message=cause.message)
        }

    def _match_steps(
        self, steps: Sequence[RepairStep]
    ) -> tuple[dict[int, Diagnosis], list[Diagnosis]]:
        """Return, by index, the diagnoses whose faults `steps` repair, and the other causes.

        Those are in the order of the outputs that they correct, as the diagnoses are.
        """
        matched: dict[int, Diagnosis] = {}
        causes: list[tuple[int, Diagnosis]] = []
        titles = set()
        previous = RepairStep(steps[0].edit, self._evaluation, ())
        mistakes = self._refiner.list_mistakes(self._evaluation)
        for position, step in enumerate(steps):
            edits = [each.edit for each in steps[: position + 1]]
            cause = self._diagnose_edit(step.edit, edits[:-1])
            remaining = self._refiner.list_mistakes(step.evaluation)
            removed = [each for each in mistakes if each not in remaining]
            index = self._find_diagnosis_index(steps[position:], previous.evaluation, removed)
            is_repeated = position > 0 and _SHAPE_KINDS.issuperset(each.kind for each in edits)
            is_loop = self._program.statements[step.edit.statement_index].kind == "loop"
            is_repeated |= is_loop and cause.title in titles
            is_edited = any(
                each.statement_index == step.edit.statement_index for each in edits[:-1]
            )
            is_repeated |= (
                index in matched and not is_edited and self._refiner.slices_result(step.edit)
            )
            is_repeated |= index in matched and step.edit.kind == "removal"
            # An edit that turns an error into a wrong shape is half of its statement's repair.
            is_half_repaired = bool(self._evaluation.errors) and MISSHAPEN in steps[0].levels
            is_first_statement = step.edit.statement_index == edits[0].statement_index
            is_repeated |= is_edited and is_first_statement and is_half_repaired
            is_own_mistake = previous.keeps_mistakes or not (previous.has_discarded or is_edited)
            output_index = _find_corrected_output(previous.evaluation, steps[position:])
            if not position and len(removed) > 1 and self._contradicts_mistakes(step):
                matched |= self._overrule_mistakes(removed, cause)
            elif index is not None and index not in matched:
                matched[index] = self._refine_by_step(self._diagnoses[index], cause, step)
            elif position and len(removed) == 1 and is_own_mistake and not is_repeated:
                causes.append((output_index, self._refine_by_step(removed[0], cause, step)))
            elif not is_repeated and cause.title not in titles:
                causes.append((output_index, cause))
            titles.add(cause.title)
            previous, mistakes = step, remaining
        for index, diagnosis in enumerate(self._diagnoses):
            if diagnosis in mistakes:
                matched.setdefault(index, diagnosis)
        others = [cause for _, cause in sorted(causes, key=itemgetter(0))]
        if previous.keeps_mistakes:
            others += [each for each in mistakes if each.id not in {d.id for d in self._diagnoses}]
        return matched, others

    def locate_mistakes(self, steps: Sequence[RepairStep]) -> tuple[Diagnosis, ...]:
        """Return the diagnoses, which are known mistakes, with the line of each one's step."""
        matched = self._match_steps(steps)[0] if steps else {}
        return tuple(matched.get(index, each) for index, each in enumerate(self._diagnoses))

    def add_steps(self, steps: Sequence[RepairStep]) -> tuple[Diagnosis, ...]:
        """Return the diagnoses with the fault of each of `steps`, and the mistakes that remain."""
        if not steps:
            return self._diagnoses
        matched, causes = self._match_steps(steps)
        diagnoses = [matched.get(index, each) for index, each in enumerate(self._diagnoses)]
        has_unmatched_cause = False
        for index, diagnosis in enumerate(diagnoses):
            if index in matched:
                continue
            if not (is_symptom(diagnosis) or is_observation(diagnosis)):
                has_unmatched_cause = True
            elif causes:
                diagnoses[index] = self._refiner.add_cause(diagnosis, causes.pop(0))
            elif min(steps[-1].levels) >= ONE_MISTAKE:
                diagnoses[index] = _mark_as_consequence(diagnosis)
        # The further edits may only compensate for a fault that no edit has repaired.
        if has_unmatched_cause:
            return tuple(diagnoses)
        if diagnoses and {each.id for each in diagnoses} <= self._refiner.mistake_ids:
            # A further id could change the partial credit.
            return *diagnoses[:-1], reduce(restate_diagnosis, causes, diagnoses[-1])
        return (*diagnoses, *causes)


def _find_corrected_output(evaluation: Evaluation, steps: Sequence[RepairStep]) -> int:
    """Return the index of the wrong output that `steps` correct first, or the output count."""
    for step in steps:
        for index, is_correct in enumerate(step.evaluation.correct_outputs):
            if is_correct and not evaluation.correct_outputs[index]:
                return index
    return len(evaluation.correct_outputs)


def _is_exchange(first: LineEdit, second: LineEdit) -> bool:
    """Return whether each edit moves its statement across that of the other."""
    return all(
        isinstance(edit.replacement, Move)
        and edit.replacement.anchor_index == other.statement_index
        for edit, other in ((first, second), (second, first))
    )


def _mark_as_consequence(diagnosis: Diagnosis) -> Diagnosis:
    """Return `diagnosis`, which follows those whose repair corrects every output."""
    return mark_same_cause(diagnosis) if is_symptom(diagnosis) else diagnosis
