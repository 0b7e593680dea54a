"""Repairs a solution that has several faults, by edits that each improve an output."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import accumulate, pairwise, takewhile

import numpy as np

from grader.exercise.case import Case
from grader.grading.localization.data_flow import DataFlow
from grader.grading.localization.edit_dependence import (
    feeds_correct_output,
    list_unrelated_outputs,
    list_verified_statements,
    may_avoid_error,
)
from grader.grading.localization.edit_effects import (
    discards_code,
    is_deletion,
    is_minimal_edit,
    removes_anomaly,
    removes_dead_code,
    removes_repeated_call,
    revises_edit,
)
from grader.grading.localization.edit_selection import select_edits
from grader.grading.localization.model import LineEdit
from grader.grading.localization.progress import (
    CORRECT,
    ONE_MISTAKE,
    ProgressMeter,
)
from grader.grading.localization.repair_steps import (
    RepairStep,
    compute_gain,
    demote_ambiguous_steps,
    is_established,
    is_explained,
    is_milestone,
    is_progress,
    is_small_step,
    rank_step,
    replaces_mistake,
)
from grader.grading.localization.search import (
    SEARCH_STATEMENT_BUDGET,
    InstrumentedRunner,
    compute_statement_budget,
)
from grader.grading.localization.search_cases import select_search_case, select_second_case
from grader.grading.localization.suspect import Suspect
from grader.judge.evaluation import Evaluation
from grader.values import Outputs, are_identical

#: The edits that one search runs, by language. A call takes about four times as long in Octave.
MAX_EDIT_COUNTS = {"python": 1200, "octave": 480}
#: The edits in each round for one step.
_ROUND_EDIT_COUNTS = (80, 200)
#: The edits of a round that run on every short case.
_MAX_CANDIDATE_COUNT = 8
_MAX_CANDIDATES_PER_STATEMENT = 3
_MAX_EDITED_STATEMENT_COUNT = 16
_MAX_STEP_COUNT = 3
#: The first edits that `_find_pair` tries, and the second edits for each.
_MAX_PAIR_ROUND_COUNT, _PAIR_EDIT_COUNT = 5, 120
#: An edit that makes no output correct must reverse a common slip.
_MAX_INTERMEDIATE_COST = 2.7
#: An edit that is followed by no confirmed repair must be one of the most natural.
_MAX_MINIMAL_COST = 2.1
#: Two costlier edits that correct no output only compensate for each other.
_MAX_UNVERIFIED_COST = 2.2
_REORDERING_KINDS = ("transpose", "order", "arguments", "index", "axis")
_NO_EDIT = LineEdit(-1, "removal", 0, None)

type _EditedOutputs = Sequence[tuple[LineEdit, Outputs]]


class StepwiseSearch:
    """A depth-first search over edits of `suspects`. Its methods can raise `WorkerLostError`."""

    def __init__(
        self,
        runner: InstrumentedRunner,
        flow: DataFlow,
        meter: ProgressMeter,
        suspects: Sequence[Suspect],
        cited_indices: Collection[int],
    ) -> None:
        #: The statements that a diagnosis blames, whose edits come first.
        self._cited_indices = cited_indices
        self._runner, self._program, self._flow = runner, runner.program, flow
        self._meter, self._suspects = meter, suspects
        self._max_edit_count, self._remaining_edit_count, self._statement_budget = 0, 0, 0

    def _list_suspects(self, evaluation: Evaluation) -> list[Suspect]:
        """Return the suspects that no correct output depends on, with less extreme scores."""
        exonerated = list_verified_statements(self._flow, evaluation)
        # A loop or a `return` can serve several outputs.
        suspects = [
            each._replace(score=(0.2 if each.statement in exonerated else 1) * (1 + each.score))
            for each in self._suspects
            if each.statement not in exonerated or each.statement.kind in ("loop", "return")
        ]
        return sorted(suspects, key=lambda each: -each.score)[:_MAX_EDITED_STATEMENT_COUNT]

    def _select_edits(
        self, evaluation: Evaluation, base_edits: Sequence[LineEdit]
    ) -> list[LineEdit]:
        suspects, statements = (
            self._list_suspects(evaluation),
            [e.statement for e in self._suspects],
        )
        return select_edits(self._program, self._flow, suspects, base_edits, statements)

    def _select_candidates(
        self, evaluation: Evaluation, case: Case, edited_outputs: _EditedOutputs
    ) -> list[LineEdit]:
        """Return the edits whose outputs on `case` improve the most on those of `evaluation`."""
        absent_outputs = (None,) * len(evaluation.failed_cases)
        levels = self._meter.measure_case(evaluation.actual_outputs.get(case, absent_outputs), case)
        # On one case, an output can be a known mistake's that it is not on the others.
        pairs = zip(levels, self._meter.measure_evaluation(evaluation), strict=True)
        levels = [min(own, overall) if own == ONE_MISTAKE else own for own, overall in pairs]
        removals = {e.statement_index: out for e, out in edited_outputs if e.kind == "removal"}

        def imitates_removal(edit: LineEdit, outputs: Outputs) -> bool:
            """Return whether `edit` only disables its statement, or one that it controls."""
            return edit.kind != "removal" and any(
                all(map(are_identical, outputs, other, strict=False))
                for index, other in removals.items()
                if edit.statement_index in (index, self._flow.statements[index].loop_index)
                or edit.kind == "position"
            )

        gains = [
            (edit, compute_gain(levels, self._meter.measure_case(outputs, case)))
            for edit, outputs in edited_outputs
            if not (self._runner.is_rejected(edit) or imitates_removal(edit, outputs))
        ]
        counts: Counter[int] = Counter()
        candidates = []
        # These are known to hold on every case, where the gain of another can be a coincidence.
        known = self._runner.partial_edits[:_MAX_CANDIDATES_PER_STATEMENT]
        for edit, gain in sorted(gains, key=lambda e: (e[0] not in known, e[0].cost - e[1])):
            if (
                is_progress(edit, gain)
                and counts[edit.statement_index] < _MAX_CANDIDATES_PER_STATEMENT
            ):
                counts[edit.statement_index] += 1
                candidates.append(edit)
        return candidates[:_MAX_CANDIDATE_COUNT]

    def _extends_mistake(self, step: RepairStep, edited: Evaluation) -> bool:
        """Return whether the known mistake after `step` explains more outputs of `edited`."""
        if edited.errors or step.levels[step.evaluation.first_wrong_index] != ONE_MISTAKE:
            return False
        old_count, new_count = map(self._meter.count_matched_outputs, (step.evaluation, edited))
        return new_count > old_count

    def _create_step(
        self, path: Sequence[RepairStep], edit: LineEdit, edited: Evaluation, case: Case
    ) -> RepairStep | None:
        """Return the step from `path` to `edited` by `edit`, or None if that is no progress."""
        last, base_edits = path[-1], [each.edit for each in path[1:]]
        levels = self._meter.measure_evaluation(edited)
        corrects_output = levels.count(CORRECT) > last.levels.count(CORRECT)
        removes_error = bool(last.evaluation.errors)
        is_discarding = discards_code(self._program, self._flow, edit, base_edits)
        is_verified = corrects_output or self._extends_mistake(last, edited)
        is_unnatural = edit.cost > _MAX_INTERMEDIATE_COST and not is_verified
        # Such an addition would only replace what an earlier edit has discarded.
        is_restoring = last.has_discarded and edit.kind in ("term", "insertion")
        is_restoring &= any(each.kind != "call" for each in base_edits)
        is_anomalous = edit.kind == "removal" and removes_anomaly(self._program, edit)
        # Deleting the code that raises an error shows no cause.
        is_avoiding = is_discarding and removes_error and not is_anomalous
        if is_unnatural or is_restoring or is_avoiding:
            return None
        is_revision = revises_edit(self._program, edit, base_edits)
        if is_revision or not is_progress(edit, compute_gain(last.levels, levels)):
            return None
        is_minimal = edit.cost <= _MAX_MINIMAL_COST and is_minimal_edit(
            self._program, edit, base_edits, removes_error=removes_error
        )
        is_minimal |= removes_error and removes_dead_code(self._flow, edit)
        is_minimal &= not (removes_error and may_avoid_error(self._flow, edit, last.evaluation))
        is_safe = not is_discarding and (is_minimal or (is_verified and not removes_error))
        # Every use of a variable gets the value that a correct output has shown to be right.
        is_safe |= corrects_output and feeds_correct_output(self._flow, edit, edited)
        is_safe |= removes_repeated_call(self._program, self._flow, edit)
        is_kept = last.keeps_mistakes and is_safe and not replaces_mistake(last, edited, case)
        is_justified = corrects_output or (removes_error and is_anomalous)
        has_discarded = last.has_discarded or (is_discarding and not is_justified)
        # Many variables avoid an error, and so let an independent output be correct.
        is_guess = removes_error and edit.kind == "name" and not is_minimal
        unrelated = list_unrelated_outputs(self._flow, edit, edited) if is_guess else ()
        return RepairStep(edit, edited, levels, has_discarded, is_kept, is_verified, unrelated)

    def _run_round(
        self, edits: Sequence[LineEdit], path: Sequence[RepairStep], case: Case
    ) -> list[RepairStep]:
        """Return those of `edits` that improve on the end of `path`, the best first."""
        edits = edits[: self._remaining_edit_count]
        self._remaining_edit_count -= len(edits)
        if not edits:
            return []
        last = path[-1]
        steps = []
        for edit, edited in self._runner.evaluate_best_edits(
            edits,
            [each.edit for each in path[1:]],
            case,
            self._statement_budget,
            partial(self._select_candidates, last.evaluation, case),
        ):
            if step := self._create_step(path, edit, edited, case):
                if edited.all_correct:
                    return [step]
                steps.append(step)
        steps = sorted(demote_ambiguous_steps(steps), key=partial(rank_step, last))
        return sorted(steps, key=lambda each: each.edit.statement_index not in self._cited_indices)

    def _list_rounds(
        self, path: Sequence[RepairStep], case: Case
    ) -> list[tuple[Sequence[LineEdit], Case]]:
        """Return the edits of each round for the next step of `path`, and the case to run."""
        evaluation, base_edits = path[-1].evaluation, [each.edit for each in path[1:]]
        edits = self._select_edits(evaluation, base_edits)
        first_count, total_count = accumulate(_ROUND_EDIT_COUNTS)
        if base_edits:
            if case not in evaluation.failed_cases[evaluation.first_wrong_index]:
                case = select_search_case(evaluation) or case
            if is_small_step(*path[-2:]):
                return [(edits[: 2 * first_count], case)]
            return [(edits[:first_count], case), (edits[first_count:total_count], case)]
        candidates = self._select_candidates(evaluation, case, self._runner.edited_outputs)
        if evaluation.errors:
            return [(candidates, case)]
        new_edits = [each for each in edits if not self._runner.has_tried(each)]
        second_case = select_second_case(evaluation)
        has_second_case = second_case is not case and not second_case.long
        return [
            (candidates, case),
            (new_edits[:first_count], case),
            (edits[: 2 * first_count] if has_second_case else (), second_case),
            (new_edits[first_count:total_count], case),
        ]

    def _generate_paths(
        self, path: Sequence[RepairStep], case: Case
    ) -> Iterator[Sequence[RepairStep]]:
        """Yield each extension of `path`, depth first. Its first step is the unedited solution."""
        # After two edits that have corrected no output, a third is likely to compensate for them.
        open_steps = takewhile(lambda pair: not is_milestone(*pair), reversed(list(pairwise(path))))
        if (
            not self._remaining_edit_count
            or len(path) > _MAX_STEP_COUNT
            or len(list(open_steps)) > 1
        ):
            return
        # For each statement and kind of edit, the best step. Those of little promise are deferred.
        steps: dict[tuple[int, str], RepairStep] = {}
        deferred_steps, last = [], path[-1]
        for round_index, (edits, round_case) in enumerate(self._list_rounds(path, case)):
            for step in self._run_round(edits, path, round_case):
                yield [*path, step]
                if steps.setdefault((step.edit.statement_index, step.edit.kind), step) is not step:
                    continue
                corrects_output = step.levels.count(CORRECT) > last.levels.count(CORRECT)
                if corrects_output or not (step.has_discarded or is_small_step(last, step)):
                    yield from self._generate_paths([*path, step], case)
                else:
                    deferred_steps.append(step)
            deferred_steps.sort(key=partial(rank_step, last))
            while deferred_steps and (round_index > 0 or last.evaluation.errors or len(path) > 1):
                yield from self._generate_paths([*path, deferred_steps.pop(0)], case)

    def _list_anomaly_edits(self, evaluation: Evaluation, case: Case) -> list[LineEdit]:
        """Return the edits that change the outputs on `case` by removing unusual code."""
        first_edits: dict[tuple[int, str, bool], LineEdit] = {}
        actual = evaluation.actual_outputs.get(case, ())
        for edit, outputs in self._runner.edited_outputs:
            is_changed = not all(map(are_identical, outputs, actual, strict=False))
            if is_changed and removes_anomaly(self._program, edit):
                is_shorter = is_deletion(self._program, edit)
                first_edits.setdefault((edit.statement_index, edit.kind, is_shorter), edit)
        return list(first_edits.values())

    def _list_error_edits(self, evaluation: Evaluation) -> list[LineEdit]:
        """Return the edits that keep every operand, and lead to another error than before."""
        known_messages = {each.message for each in evaluation.errors.values()}
        first_edits: dict[str, LineEdit] = {}
        for edit, message in self._runner.error_messages.items():
            if edit.kind in _REORDERING_KINDS and message not in known_messages:
                first_edits.setdefault(message, edit)
        return list(first_edits.values())

    def _find_pair(
        self, start: RepairStep, first_edits: Sequence[LineEdit], case: Case
    ) -> Sequence[RepairStep]:
        """Return `start` and two edits that pass together, though the first shows no progress."""
        for first in sorted(first_edits, key=lambda edit: edit.cost)[:_MAX_PAIR_ROUND_COUNT]:
            edits = self._select_edits(start.evaluation, [first])
            edits = [each for each in edits if not revises_edit(self._program, each, [first])]
            edits = edits[: min(_PAIR_EDIT_COUNT, self._max_edit_count // _MAX_PAIR_ROUND_COUNT)]
            found = self._runner.find_passing_edit(edits, [first], case, self._statement_budget)
            if found:
                second, evaluation = found
                middle = self._runner.evaluate_edits([first])
                if middle.all_correct:
                    continue
                return [
                    start,
                    RepairStep(first, middle, start.levels, keeps_mistakes=False),
                    RepairStep(
                        second, evaluation, [CORRECT] * len(start.levels), True, False, True
                    ),
                ]
        return [start]

    def _is_confirmed(self, path: Sequence[RepairStep], case: Case, step_count: int) -> bool:
        edits = [each.edit for each in path[1:]]
        unverified = (each.edit for each in path[1:-1] if not each.is_verified)
        is_contrived = sum(each.cost > _MAX_UNVERIFIED_COST for each in unverified) > 1
        if is_contrived or self._runner.masks_fault(edits, case, step_count):
            return False
        # A pitfall is a fault, even if the long cases show another one.
        is_pitfall = all(each.cause and each.cause.overrules_mistake for each in edits)
        return is_pitfall or self._runner.passes_long_cases(edits, path[-1].evaluation)

    def _drop_needless_steps(self, path: Sequence[RepairStep]) -> Sequence[RepairStep]:
        """Return the confirmed `path`, or only its last edit if that passes without the others."""
        start, *steps, last = path
        indices = {each.edit.statement_index for each in steps}
        if steps and last.edit.statement_index not in indices:
            evaluation = self._runner.evaluate_edits([last.edit])
            if evaluation.all_correct and self._runner.passes_long_cases([last.edit], evaluation):
                return [start, last]
        return path

    def find_steps(
        self, evaluation: Evaluation, case: Case, step_count: int
    ) -> Sequence[RepairStep]:
        """Return the edits that explain the most of the failed `evaluation`. They may be none.

        Call it after `InstrumentedRunner.find_repair` has failed on `case` with `step_count`.
        """
        self._statement_budget = compute_statement_budget(step_count)
        language = self._program.functions[0].source.language
        self._max_edit_count = SEARCH_STATEMENT_BUDGET // self._statement_budget
        self._remaining_edit_count = min(MAX_EDIT_COUNTS[language], self._max_edit_count)
        with np.errstate(all="ignore"):
            levels = self._meter.measure_evaluation(evaluation)
            is_uniform = not self._runner.has_mixed_layout
            start = RepairStep(_NO_EDIT, evaluation, levels, keeps_mistakes=is_uniform)
            best: Sequence[RepairStep] = [start]
            first_edits = (
                self._list_error_edits(evaluation)
                if evaluation.errors
                else self._list_anomaly_edits(evaluation, case)
            )
            for path in self._generate_paths(best, case):
                last = path[-1]
                if last.evaluation.all_correct:
                    if self._is_confirmed(path, case, step_count):
                        best = self._drop_needless_steps(path)
                    break
                if sum(last.levels) > sum(best[-1].levels) and is_established(path):
                    best = path
                    if is_explained(path):
                        break
            if len(best) == 1:
                path = self._find_pair(start, first_edits, case)
                best = path if path[1:] and self._is_confirmed(path, case, step_count) else best
        return best[1:]
