"""Finds the known mistake in the numbers of an output that also has a wrong shape."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from grader.answer_key.model import OutputsByCase, WrongOutputs
from grader.diagnosis import Diagnosis, create_diagnosis
from grader.exercise.case import Case
from grader.judge.evaluation import Evaluation
from grader.judge.pairs import OutputPair, list_output_pairs
from grader.judge.structure import MIN_DISTINCT_COUNT, list_shape_errors
from grader.values import is_finite


def _find_shape_error(
    pairs: Sequence[tuple[Case, OutputPair]], outputs: OutputsByCase, index: int
) -> str | None:
    """Return the catalogue entry that turns `outputs` into the actual value of every pair."""
    entries: set[str] | None = None
    for case, pair in pairs:
        other = outputs[case]
        value = other[index] if other and index < len(other) else None
        if not isinstance(value, np.ndarray):
            return None
        mistake_pair = pair._replace(actual=pair.expected, expected=value)
        # A mistake that changes the shape too would make the two titles contradict each other.
        if not (mistake_pair.has_expected_shape and is_finite(value)):
            return None
        case_entries = list_shape_errors(pair._replace(expected=value))
        entries = case_entries if entries is None else entries & case_entries
        if not entries:
            return None
    return min(entries or (), default=None)


def diagnose_misshapen_mistake(
    evaluation: Evaluation, wrong: WrongOutputs, shape_diagnosis: Diagnosis
) -> list[Diagnosis]:
    """Return how the first wrong output is misshapen, and the known mistake in its numbers.

    Returns only `shape_diagnosis` unless exactly one mistake fits.
    """
    index = evaluation.first_wrong_index
    all_pairs = list_output_pairs(evaluation, index)
    if len(all_pairs) != len(evaluation.actual_outputs):
        return [shape_diagnosis]
    pairs = [
        (case, pair)
        for case, pair in zip(evaluation.actual_outputs, all_pairs, strict=True)
        if not case.long and not pair.has_expected_shape
    ]
    numbers = {number for _, pair in pairs for number in pair.actual.ravel()[:20].tolist()}
    if len(pairs) < 2 or len(numbers) < MIN_DISTINCT_COUNT:
        return [shape_diagnosis]
    # The numbers are correct, so a mistake could match only where it has no effect.
    if all(list_shape_errors(pair) for _, pair in pairs):
        return [shape_diagnosis]
    entries = {
        diagnosis: entry
        for diagnosis, outputs in wrong.mistakes
        if (entry := _find_shape_error(pairs, outputs, index))
    }
    if len(entries) != 1:
        return [shape_diagnosis]
    ((mistake, entry),) = entries.items()
    name = evaluation.key.part.outputs[index]
    entry = entry.removesuffix("-by-columns")
    title = create_diagnosis(entry, name=name, actual="", expected="").title
    # The entry's own message says that the numbers are correct.
    return [replace(shape_diagnosis, title=title), mistake]
