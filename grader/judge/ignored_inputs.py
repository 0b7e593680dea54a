"""Tests on further cases whether an input that had no effect on one case never has any.

A clip, a maximum or a branch makes a function constant near some inputs, without ignoring them.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from grader.answer_key.perturbations import Perturbation, generate_perturbations
from grader.exercise.case import Case
from grader.judge.evaluation import Evaluation
from grader.values import Value, are_identical, is_finite

#: How many further cases are perturbed.
_CASE_COUNT = 3


def _count_slices(perturbation: Perturbation) -> int:
    """Return the length of the axis along which `perturbation` changes one slice."""
    shape = np.shape(np.asarray(perturbation.case.arguments[perturbation.argument]))
    return int(shape[1 if perturbation.change == "column" else 0])


def _are_equivalent(first: Perturbation, second: Perturbation, counts_from_end: bool) -> bool:
    """Return whether both change one argument whole, or at the same index."""
    if (first.argument, first.change) != (second.argument, second.change):
        return False
    if first.change == "whole" or not counts_from_end:
        return first.number == second.number
    return _count_slices(first) - first.number == _count_slices(second) - second.number


def confirm_ignored_inputs(
    evaluation: Evaluation,
    base_case: Case,
    ignored: Sequence[Perturbation],
    run_cases: Callable[[Sequence[Case]], Mapping[Case, Value]],
) -> list[Perturbation]:
    """Return those of `ignored` whose equivalents change the first output on no further case."""
    key = evaluation.key
    cases = [
        case
        for case in key.public_cases
        if case in evaluation.actual_outputs and case is not base_case and not case.long
    ][-_CASE_COUNT:]
    original_cases = {
        perturbation: case
        for case in cases
        for perturbation in generate_perturbations(case, key.definition, key.part.types)
        if any(
            _are_equivalent(perturbation, each, counts_from_end)
            for each in ignored
            for counts_from_end in (False, True)
        )
    }
    outputs = run_cases([*cases, *(each.case for each in original_cases)]) if cases else {}
    effective = []
    for perturbation, case in original_cases.items():
        before, after = outputs.get(case), outputs.get(perturbation.case)
        are_arrays = isinstance(before, np.ndarray) and isinstance(after, np.ndarray)
        if are_arrays and is_finite(before) and not are_identical(before, after):
            effective.append(perturbation)
    # Where all of an argument had no effect, a slice that had none is no further evidence.
    effective_names = {each.argument for each in effective if each.change == "whole"}
    return [
        perturbation
        for perturbation in ignored
        if perturbation.argument not in effective_names
        and any(
            not any(_are_equivalent(perturbation, each, counts_from_end) for each in effective)
            for counts_from_end in (False, True)
        )
    ]
