"""Finds the causes of a failure by editing the solution: with one edit, or else with several."""

from collections.abc import Sequence
from typing import NamedTuple

from grader.answer_key.model import WrongOutputs
from grader.diagnosis import Diagnosis
from grader.exercise.case import Case
from grader.grading.localization.data_flow import DataFlow
from grader.grading.localization.edit_diagnoses import CauseWriter
from grader.grading.localization.edit_selection import select_edits, select_natural_edits
from grader.grading.localization.edit_simplification import EditSimplifier
from grader.grading.localization.findings import FaultFinder
from grader.grading.localization.model import LineEdit, ProgramStatement
from grader.grading.localization.progress import ProgressMeter
from grader.grading.localization.reference_evidence import DeviationAnalysis
from grader.grading.localization.repair_steps import RepairStep
from grader.grading.localization.search import (
    MAX_EDITED_STATEMENT_COUNT,
    MAX_SEARCH_SECONDS,
    ROUND_EDIT_COUNTS,
    InstrumentedRunner,
    Repair,
)
from grader.grading.localization.selection import (
    is_compensation,
    prefer_deletion,
    prefer_source_edit,
)
from grader.grading.localization.stepwise_search import StepwiseSearch
from grader.grading.localization.suspect import Suspect, estimate_prior
from grader.judge.causes.refinement import is_symptom
from grader.judge.evaluation import Evaluation

#: By language, the further searches for a single edit.
_UNRANKED_SEARCH_COUNTS = {"python": 4, "octave": 1}
_RESERVED_TIME_FRACTION = 0.7


class SearchInput(NamedTuple):
    """The failed short case on which edits run first, and the number of events in its trace."""

    case: Case
    step_count: int


class Causes(NamedTuple):
    """The result of a search."""

    diagnoses: tuple[Diagnosis, ...]
    #: A repair by one edit, unless that only compensates for a fault elsewhere.
    repair: Repair | None
    #: The statement of each edit in a repair of several steps.
    edited_suspects: Sequence[Suspect] = ()


class CauseSearch:
    """Searches the program of `runner`, whose failed public cases are `evaluation`."""

    def __init__(
        self,
        runner: InstrumentedRunner,
        flow: DataFlow,
        evaluation: Evaluation,
        wrong_outputs: WrongOutputs,
    ) -> None:
        self._runner, self._flow = runner, flow
        self._evaluation, self._wrong_outputs = evaluation, wrong_outputs
        self._meter = ProgressMeter(evaluation.key, wrong_outputs)

    def _lacks_output(self) -> bool:
        """Return whether an output is never returned, which no unranked edit can repair."""
        columns = zip(*self._evaluation.actual_outputs.values(), strict=True)
        return any(all(value is None for value in column) for column in columns)

    def _is_masking(self, repair: Repair, search_input: SearchInput) -> bool:
        return repair.is_confirmed and self._runner.masks_fault([repair.edit], *search_input)

    def _find_repair(
        self, edits: Sequence[LineEdit], diagnoses: Sequence[Diagnosis], search_input: SearchInput
    ) -> Repair | None:
        """Return the best of `edits` that repairs the first wrong output, and masks no fault."""
        cause_count = sum(not is_symptom(each) for each in diagnoses)
        # An unusual edit seldom repairs several diagnosed faults at once.
        round_count = 1 if cause_count > 1 else len(ROUND_EDIT_COUNTS)
        repair = self._runner.find_repair(edits, *search_input, round_count)
        if repair and self._is_masking(repair, search_input):
            repair = self._runner.find_repair(edits, *search_input, round_count=1)
            repair = None if repair and self._is_masking(repair, search_input) else repair
        return repair and prefer_deletion(
            prefer_source_edit(repair, self._flow), self._runner.program
        )

    def _find_untried_repair(
        self, suspects: Sequence[Suspect], search_input: SearchInput
    ) -> Repair | None:
        """Return a confirmed repair by a natural edit of `suspects` that has not run, or None."""
        runner = self._runner
        edits = select_natural_edits(runner.program, self._flow, suspects)
        for _ in range(_UNRANKED_SEARCH_COUNTS[runner.program.functions[0].source.language]):
            # With a slow library, the remaining time is better spent on a chain of edits.
            if runner.remaining_seconds < MAX_SEARCH_SECONDS * _RESERVED_TIME_FRACTION:
                break
            edits = [each for each in edits if not runner.has_tried(each)]
            repair = self._find_repair(edits, (), search_input)
            if repair and repair.is_confirmed:
                return repair
        return None

    def _find_steps(
        self, writer: CauseWriter, suspects: Sequence[Suspect], search_input: SearchInput
    ) -> list[RepairStep]:
        cited = writer.list_cited_statements([each.statement for each in suspects])
        search = StepwiseSearch(
            self._runner, self._flow, self._meter, suspects, {each.index for each in cited}
        )
        steps = search.find_steps(self._evaluation, *search_input)
        simplifier = EditSimplifier(self._runner, self._flow, suspects, *search_input)
        return simplifier.simplify_steps(steps)

    def _find_several_causes(
        self,
        writer: CauseWriter,
        suspects: Sequence[Suspect],
        finder: FaultFinder,
        search_input: SearchInput,
    ) -> tuple[tuple[Diagnosis, ...], list[Suspect]]:
        """Return the diagnoses that a sequence of edits shows, and the suspects that it edits."""
        by_index = {each.statement.index: each for each in suspects}
        steps = self._find_steps(writer, suspects, search_input)
        diagnoses = writer.add_steps(steps)
        findings = finder.find_evident_faults(search_input.case, steps)
        if not findings and (steps or not diagnoses or any(map(is_symptom, diagnoses))):
            findings = finder.find_wrong_formula(steps, self._meter)
        edited = [by_index[each.edit.statement_index] for each in steps]
        edited += [by_index[each.statement.index] for each in findings]
        return writer.add_findings(diagnoses, findings), edited

    def find_causes(
        self,
        diagnoses: tuple[Diagnosis, ...],
        suspects: Sequence[Suspect],
        later_suspects: Sequence[Suspect],
        own_statements: Sequence[ProgramStatement],
        deviations: DeviationAnalysis | None,
        search_input: SearchInput,
    ) -> Causes:
        """Return `diagnoses` with the causes that edits of `own_statements` show.

        `suspects` are ranked for the first wrong output, and `later_suspects` for the others.
        Raises `WorkerLostError` if the worker fails.
        """
        program, flow, part = self._runner.program, self._flow, self._evaluation.key.part
        writer = CauseWriter(program, diagnoses, self._evaluation, self._wrong_outputs)
        ranked = {each.statement.index: each for each in suspects}
        by_index = {each.index: Suspect(each, estimate_prior(each)) for each in own_statements}
        by_index |= ranked
        for each in later_suspects:
            by_index[each.statement.index] = max(
                by_index[each.statement.index], each, key=lambda suspect: suspect.score
            )
        best_suspects = suspects[:MAX_EDITED_STATEMENT_COUNT]
        edits = select_edits(program, flow, best_suspects, (), own_statements)
        repair = self._find_repair(edits, diagnoses, search_input)
        if repair and repair.is_confirmed and is_compensation(repair, suspects, flow, deviations):
            others = [e for e in edits if e.statement_index != repair.edit.statement_index]
            other_repair = self._find_repair(others, diagnoses, search_input)
            repair = other_repair if other_repair and other_repair.is_confirmed else repair
        has_unique_result = not (part.compare or part.sampling)
        is_settled = self._lacks_output() or bool(repair and repair.is_confirmed)
        if has_unique_result and not is_settled:
            repair = self._find_untried_repair([*by_index.values()], search_input) or repair
        if repair and repair.edit.statement_index not in ranked:
            # Only a ranked statement can be shown as confirmed.
            if repair.is_confirmed:
                edited = [by_index[repair.edit.statement_index]]
                return Causes(writer.add_repair(repair), None, edited)
            repair = None
        if repair and is_compensation(repair, suspects, flow, deviations):
            if repair.is_confirmed:
                return Causes(diagnoses, None)
            repair = None
        if repair:
            alternatives = [each for each in repair.alternatives if each.statement_index in ranked]
            repair = repair._replace(alternatives=alternatives)
        if repair and repair.is_confirmed:
            simplifier = EditSimplifier(self._runner, flow, suspects, *search_input)
            repair = repair._replace(edit=simplifier.simplify_edit(repair.edit, ()))
            return Causes(writer.add_repair(repair), repair)
        # With several correct results, the distance from the reference's measures no progress.
        if not has_unique_result:
            return Causes(diagnoses, repair)
        finder = FaultFinder(self._runner, flow, self._evaluation, own_statements, deviations)
        if writer.has_every_cause():
            findings = finder.find_evident_faults(search_input.case)
            steps = self._find_steps(writer, list(by_index.values()), search_input)
            edited = [by_index[each.edit.statement_index] for each in steps]
            # An edit that only turns two mistakes into one marks a line, but is too weak to state.
            while steps and not steps[-1].is_verified:
                steps.pop()
            edited += [by_index[each.statement.index] for each in findings]
            return Causes(
                writer.add_findings(writer.locate_mistakes(steps), findings), repair, edited
            )
        diagnoses, edited = self._find_several_causes(
            writer, list(by_index.values()), finder, search_input
        )
        return Causes(diagnoses, repair, edited)
