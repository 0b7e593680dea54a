"""Selects the few wrong solutions that can equal an output, with one vectorized comparison."""

import math
from functools import lru_cache

import numpy as np

from grader.answer_key.model import CombinedMistakes, OutputsByCase, PartKey, WrongOutputs
from grader.exercise.case import Case
from grader.judge.comparison import get_absolute_tolerance, get_tolerance, is_close
from grader.judge.evaluation import Evaluation
from grader.judge.known_mistakes import MATCH_TOLERANCE
from grader.values import Array, Outputs


def _compute_norm(outputs: Outputs | None, index: int) -> float:
    """Return the Euclidean norm of the output `index`, or NaN unless it is a finite real array."""
    value = outputs[index] if outputs and index < len(outputs) else None
    if not isinstance(value, np.ndarray):
        return math.nan
    norm = math.hypot(*value.ravel().tolist())
    return norm if math.isfinite(norm) else math.nan


def _changes_output(key: PartKey, outputs: OutputsByCase, index: int) -> bool:
    return any(
        not (each and index < len(each))
        or not is_close(each[index], key.get_expected(case)[index], case, output_index=index)
        for case, each in outputs.items()
    )


@lru_cache(maxsize=256)
def _list_solutions(
    key: PartKey, wrong: WrongOutputs, index: int, is_combined: bool
) -> CombinedMistakes:
    """Return each mistake, or each combination of two that both change the output `index`."""
    if not is_combined:
        return [((diagnosis,), outputs) for diagnosis, outputs in wrong.mistakes]
    irrelevant_ids = {diagnosis.id for diagnosis, _ in wrong.mistakes}
    for diagnosis, outputs in wrong.mistakes:
        if diagnosis.id in irrelevant_ids and _changes_output(key, outputs, index):
            irrelevant_ids.remove(diagnosis.id)
    return [
        (diagnoses, outputs)
        for diagnoses, outputs in wrong.list_combinations()
        if diagnoses[0].id not in irrelevant_ids and diagnoses[1].id not in irrelevant_ids
    ]


@lru_cache(maxsize=1024)
def _compute_norms(
    key: PartKey, wrong: WrongOutputs, index: int, is_combined: bool, case: Case
) -> Array:
    solutions = _list_solutions(key, wrong, index, is_combined)
    return np.array([_compute_norm(outputs.get(case), index) for _, outputs in solutions])


def _select_case(evaluation: Evaluation, solutions: CombinedMistakes) -> Case | None:
    """Return the first case on which both the student's and the wrong solutions have run."""
    cases = evaluation.actual_outputs
    return next((case for case in cases if solutions and case in solutions[0][1]), None)


def select_candidates(
    evaluation: Evaluation, wrong: WrongOutputs, index: int, *, is_combined: bool
) -> CombinedMistakes:
    """Return the known mistakes, or their combinations, that may give the output `index`.

    Two values within a tolerance have norms within it, so no match is omitted.
    """
    solutions = _list_solutions(evaluation.key, wrong, index, is_combined)
    case = _select_case(evaluation, solutions)
    if case is None or evaluation.key.part.compare:
        return solutions
    actual = evaluation.actual_outputs[case][index]
    norm = _compute_norm(evaluation.actual_outputs[case], index)
    if not isinstance(actual, np.ndarray | None):
        return solutions
    norms = _compute_norms(evaluation.key, wrong, index, is_combined, case)
    if math.isnan(norm):
        return [solutions[position] for position in np.flatnonzero(np.isnan(norms)).tolist()]
    tolerance = get_tolerance(case, index)
    # An element-wise tolerance allows the absolute error once for each element.
    absolute = get_absolute_tolerance(tolerance, case) * np.asarray(actual).size
    max_distances = 2 * max(tolerance.relative, MATCH_TOLERANCE) * norms + absolute
    # A comparison with NaN is false, so a solution without a norm stays a candidate.
    is_excluded = np.abs(norms - norm) > max_distances
    return [solutions[position] for position in np.flatnonzero(~is_excluded).tolist()]
