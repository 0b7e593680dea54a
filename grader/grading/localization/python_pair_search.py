"""Searches for two edits of Python code that pass together. Only its calls are fast enough.

The stepwise search misses two faults of which each hides the progress of the other's repair.
"""

from collections.abc import Hashable, Sequence
from itertools import combinations, permutations
from typing import override

import numpy as np

from grader.answer_key.model import WrongOutputs
from grader.diagnosis import Diagnosis
from grader.grading.localization.cause_search import Causes, CauseSearch, SearchInput
from grader.grading.localization.edit_diagnoses import CauseWriter
from grader.grading.localization.edit_effects import revises_edit
from grader.grading.localization.model import LineEdit, ProgramStatement
from grader.grading.localization.progress import ONE_MISTAKE, ProgressMeter
from grader.grading.localization.python_instrumentation import EditPair
from grader.grading.localization.reference_evidence import DeviationAnalysis
from grader.grading.localization.repair_steps import RepairStep
from grader.grading.localization.search import (
    InstrumentedRunner,
    compute_statement_budget,
)
from grader.grading.localization.suspect import Suspect
from grader.judge.causes.refinement import is_symptom
from grader.judge.evaluation import Evaluation
from grader.values import Outputs, get_squeezed_shape

#: The pairs that run by default, and if one known mistake explains every output.
_MAX_PAIR_COUNT, _MAX_EXPLAINED_PAIR_COUNT = 2000, 500
#: The statements that all pairs may execute.
_PAIR_STATEMENT_BUDGET = 800_000
#: With a costlier edit, a pair can pass by compensating for a single fault.
_MAX_PAIRED_EDIT_COST = 2.7


def _compute_hash_key(outputs: Outputs) -> Hashable:
    return tuple(each.tobytes() if isinstance(each, np.ndarray) else None for each in outputs)


class _PairSearch:
    """Continues a search in which no edit that `runner` has run on `search_input` has passed.

    `evaluation` is that of the unedited solution. Its methods can raise `WorkerLostError`.
    """

    def __init__(
        self,
        runner: InstrumentedRunner,
        evaluation: Evaluation,
        wrong_outputs: WrongOutputs,
        search_input: SearchInput,
    ) -> None:
        self._runner, self._evaluation, self._wrong_outputs = runner, evaluation, wrong_outputs
        self._meter = ProgressMeter(evaluation.key, wrong_outputs)
        self._case, self._step_count = search_input

    def _has_plausible_shapes(self, outputs: Outputs) -> bool:
        """Return whether each of `outputs` has its expected shape, or its unedited one."""
        actual = self._evaluation.actual_outputs[self._case]
        triples = zip(outputs, actual, self._evaluation.get_expected(self._case), strict=False)
        shapes = (map(get_squeezed_shape, each) for each in triples)
        return all(edited in others for edited, *others in shapes)

    def _list_pairs(self) -> list[LineEdit]:
        """Return the pairs of edits that have distinct effects, by ascending cost."""
        results = self._runner.edited_outputs
        # An edit with the outputs of a removal only bypasses that statement, unless it is likelier.
        removals = {_compute_hash_key(out): e for e, out in results if e.kind == "removal"}
        unedited_key = _compute_hash_key(self._evaluation.actual_outputs[self._case])
        edits: dict[Hashable, LineEdit] = {}
        for edit, outputs in results:
            key = _compute_hash_key(outputs)
            is_bypass = key in removals and edit.kind != "removal"
            is_likelier = is_bypass and edit.kind != "position" and edit.cost < removals[key].cost
            if key == unedited_key or (is_bypass and not is_likelier):
                continue
            if edit.cost <= _MAX_PAIRED_EDIT_COST and self._has_plausible_shapes(outputs):
                edits.setdefault((edit.statement_index, key), edit)
        pairs = [
            LineEdit(a.statement_index, a.kind, a.cost + b.cost, EditPair(a, b))
            for a, b in combinations(edits.values(), 2)
            if a.statement_index != b.statement_index
        ]
        return sorted(pairs, key=lambda each: each.cost)

    def _create_step(self, edit: LineEdit, evaluation: Evaluation) -> RepairStep:
        with np.errstate(all="ignore"):
            levels = self._meter.measure_evaluation(evaluation)
        return RepairStep(edit, evaluation, levels, keeps_mistakes=min(levels) >= ONE_MISTAKE)

    def _find_paths(self, max_pair_count: int) -> list[tuple[RepairStep, RepairStep]]:
        """Return both orders of the first pair that passes every public case, or []."""
        runner, budget = self._runner, compute_statement_budget(self._step_count)
        pairs = self._list_pairs()[: min(max_pair_count, _PAIR_STATEMENT_BUDGET // budget)]
        found = runner.find_passing_edit(pairs, (), self._case, budget)
        if found is None:
            return []
        pair, evaluation = found[0].replacement, found[1]
        assert isinstance(pair, EditPair)
        steps = [self._create_step(edit, runner.evaluate_edits([edit])) for edit in pair]
        if any(each.evaluation.all_correct for each in steps):
            return []
        if any(revises_edit(runner.program, a, [b]) for a, b in permutations(pair)):
            return []
        if runner.masks_fault(pair, self._case, self._step_count):
            return []
        if not runner.passes_long_cases(pair, evaluation):
            return []
        return [(a, self._create_step(b.edit, evaluation)) for a, b in permutations(steps)]

    def find_pair_causes(self, diagnoses: tuple[Diagnosis, ...]) -> Causes | None:
        """Return `diagnoses` with the causes that a passing pair of edits shows, or None."""
        program = self._runner.program
        writer = CauseWriter(program, diagnoses, self._evaluation, self._wrong_outputs)
        has_every_cause = writer.has_every_cause()
        has_one_cause = has_every_cause and len(diagnoses) == 1
        paths = self._find_paths(_MAX_EXPLAINED_PAIR_COUNT if has_one_cause else _MAX_PAIR_COUNT)
        if has_every_cause:
            # Unless another known mistake remains between them, both edits repair the stated one.
            paths = [each for each in paths if each[0].keeps_mistakes]
        if not paths:
            return None

        def rank_path(path: Sequence[RepairStep]) -> tuple[float, int]:
            # One order can state the same fault twice, in other words.
            words = {word for each in writer.add_steps(path) for word in each.title.split()}
            return sum(path[0].levels), len(words.difference(*known_words))

        known_words = [each.title.split() for each in diagnoses]
        steps = max(paths, key=rank_path)
        suspects = [Suspect(program.statements[each.edit.statement_index], 1) for each in steps]
        return Causes(writer.add_steps(steps), None, suspects)


class PairedCauseSearch(CauseSearch):
    """A `CauseSearch` that then tries pairs of the edits that it has run."""

    @override
    def find_causes(
        self,
        diagnoses: tuple[Diagnosis, ...],
        suspects: Sequence[Suspect],
        later_suspects: Sequence[Suspect],
        own_statements: Sequence[ProgramStatement],
        deviations: DeviationAnalysis | None,
        search_input: SearchInput,
    ) -> Causes:
        """Return `diagnoses` with the causes that edits show. Raises `WorkerLostError`."""
        causes = super().find_causes(
            diagnoses, suspects, later_suspects, own_statements, deviations, search_input
        )
        is_located = len(causes.edited_suspects) >= (2 if len(diagnoses) > 1 else 1)
        is_explained = is_located and not any(map(is_symptom, causes.diagnoses))
        if is_explained or (causes.repair and causes.repair.is_confirmed):
            return causes
        if self._lacks_output() or self._evaluation.errors:
            return causes
        search = _PairSearch(self._runner, self._evaluation, self._wrong_outputs, search_input)
        return search.find_pair_causes(diagnoses) or causes
