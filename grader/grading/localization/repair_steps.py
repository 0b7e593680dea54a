"""`RepairStep`, and the tests of what a sequence of them shows. The first is the unedited code."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from grader.exercise.case import Case
from grader.grading.localization.model import LineEdit
from grader.grading.localization.progress import (
    ABSENT,
    CORRECT,
    ONE_MISTAKE,
    SCALED,
    TWO_MISTAKES,
    UNEXPLAINED,
    looks_unassigned,
)
from grader.judge.evaluation import Evaluation
from grader.judge.known_mistakes import is_same_value
from grader.values import Outputs

#: An edit must raise the sum of the outputs' levels by this much, for each unit of its cost.
_MIN_GAIN = 0.04
#: What a gain of 1 is worth, in the cost of an edit.
_GAIN_WEIGHT = 3
#: An alternative edit that costs this much more does not make the cause ambiguous.
MIN_COST_MARGIN = 0.3


class RepairStep(NamedTuple):
    """An edit, and the solution's outputs once it has been added to the previous steps."""

    edit: LineEdit
    evaluation: Evaluation
    #: The `ProgressMeter`'s level of each output.
    levels: Sequence[float]
    #: Whether this edit or a previous one deletes code, which can itself cause a known mistake.
    has_discarded: bool = False
    #: Whether a known mistake in these outputs is the student's, even if no edit repairs it.
    keeps_mistakes: bool = True
    #: Whether an output has become correct, or consistent with a known mistake in an earlier one.
    is_verified: bool = False
    #: The indices of the outputs whose improvement is no evidence for this edit.
    unrelated_indices: Collection[int] = ()
    #: Whether an edit of another kind, in another statement, has the same results.
    is_ambiguous: bool = False


def are_same_outputs(first: Outputs, second: Outputs, case: Case) -> bool:
    """Return whether two calls on `case` have returned the same values."""
    return all(map(partial(is_same_value, case=case), first, second, strict=False))


def are_same_results(first: Evaluation, second: Evaluation) -> bool:
    """Return whether two evaluations have the same outputs on every case."""
    return first.actual_outputs.keys() == second.actual_outputs.keys() and all(
        are_same_outputs(outputs, second.actual_outputs[case], case)
        for case, outputs in first.actual_outputs.items()
    )


def demote_ambiguous_steps(steps: Sequence[RepairStep]) -> Iterator[RepairStep]:
    """Yield the alternative `steps`. One that identifies no statement must be verified.

    That applies if an edit of another statement has the same results.
    """
    for step in steps:
        edit = step.edit
        rivals = [
            each.edit
            for each in steps
            if each.keeps_mistakes
            and each.edit.statement_index != edit.statement_index
            and are_same_results(each.evaluation, step.evaluation)
        ]
        yield step._replace(
            keeps_mistakes=step.keeps_mistakes and (step.is_verified or not rivals),
            is_ambiguous=any(
                each.kind != edit.kind and each.cost < edit.cost + MIN_COST_MARGIN
                for each in rivals
            ),
        )


def _has_unassigned_output(evaluation: Evaluation) -> bool:
    outputs = evaluation.actual_outputs
    return any(
        looks_unassigned(
            evaluation.key, {c: outputs[c][index] for c in cases if c in outputs}, index
        )
        for index, cases in enumerate(evaluation.failed_cases)
    )


def is_explained(path: Sequence[RepairStep]) -> bool:
    """Return whether each output is correct, or is still a known mistake's that states a cause."""
    levels = zip(path[0].levels, path[-1].levels, strict=True)
    is_known = all(new == CORRECT or old == new == ONE_MISTAKE for old, new in levels)
    return is_known and not _has_unassigned_output(path[-1].evaluation)


def is_established(path: Sequence[RepairStep]) -> bool:
    """Return whether each edit improves an output that ends correct, or as a known mistake."""
    last = path[-1]
    unconfirmed_count = 0
    for previous, step in pairwise(path):
        triples = enumerate(zip(previous.levels, step.levels, last.levels, strict=True))
        improved = {index: final for index, (old, new, final) in triples if old < new}
        related_indices = improved.keys() - step.unrelated_indices
        final_level = max((improved[each] for each in related_indices), default=ABSENT)
        if final_level < (ONE_MISTAKE if last.keeps_mistakes else CORRECT):
            return False
        unconfirmed_count += final_level != CORRECT
    # An edit of an expression can turn the effect of a missing assignment into a known mistake.
    return unconfirmed_count <= (0 if _has_unassigned_output(last.evaluation) else 1)


def replaces_mistake(step: RepairStep, edited: Evaluation, case: Case) -> bool:
    """Return whether an output that was a known mistake's after `step` is wrong in another way."""
    old, new = (each.actual_outputs.get(case) for each in (step.evaluation, edited))
    if old is None or new is None:
        return False
    return any(
        level == ONE_MISTAKE and not is_same_value(old[index], new[index], case)
        for index, level in enumerate(step.levels)
        if not edited.correct_outputs[index]
    )


def compute_gain(old_levels: Sequence[float], new_levels: Sequence[float]) -> float:
    """Return by how much the levels rise, or 0 if a correct output becomes wrong."""
    gain, follows_unexplained = 0.0, False
    for old, new in zip(old_levels, new_levels, strict=True):
        if old == CORRECT != new:
            return 0
        # An output that is computed from an unexplained one matches a mistake only by accident.
        is_accidental = follows_unexplained and old < new == ONE_MISTAKE
        gain += max(UNEXPLAINED - old, 0) if is_accidental else new - old
        follows_unexplained |= new < TWO_MISTAKES
    return gain


def is_progress(edit: LineEdit, gain: float) -> bool:
    """Return whether `gain` is large enough for the cost of `edit`."""
    return gain >= _MIN_GAIN * max(edit.cost, 1)


def _count_side_effects(previous: RepairStep, step: RepairStep) -> int:
    """Return how many outputs `step` changes without making them correct."""
    old, new = previous.evaluation.actual_outputs, step.evaluation.actual_outputs
    cases = [case for case in new if case in old]
    return sum(
        any(not is_same_value(old[case][index], new[case][index], case) for case in cases)
        for index, level in enumerate(step.levels)
        if level != CORRECT
    )


def rank_step(previous: RepairStep, step: RepairStep) -> tuple[bool, int, float]:
    """Return a sort key. A known mistake counts for more if the edit cannot have caused it."""
    gain = min(compute_gain(previous.levels, step.levels), SCALED)
    if step.levels.count(ONE_MISTAKE) > previous.levels.count(ONE_MISTAKE):
        gain += 0.4 if step.keeps_mistakes else 0.2
    cost = step.edit.cost - _GAIN_WEIGHT * gain + _count_side_effects(previous, step)
    return step.has_discarded, -step.levels.count(CORRECT), cost


def is_milestone(previous: RepairStep, step: RepairStep) -> bool:
    """Return whether `step` corrects an output or removes an error."""
    return bool(previous.evaluation.errors) or step.levels.count(CORRECT) > previous.levels.count(
        CORRECT
    )


def is_small_step(previous: RepairStep, step: RepairStep) -> bool:
    """Return whether `step` only makes entries correct or simplifies a factor, as chance can."""
    return compute_gain(previous.levels, step.levels) <= SCALED
