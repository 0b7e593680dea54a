"""Finds the known mistake, or the two at once, that explain a wrong output."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple
lazy from fractions import Fraction

import numpy as np

from grader.answer_key.model import OutputsByCase, WrongOutputs
from grader.diagnosis import Diagnosis, create_diagnosis
from grader.exercise.part import Part
from grader.judge.evaluation import Evaluation
from grader.judge.kinds import get_part_kind
from grader.judge.known_mistakes import is_same_value, matches_output
from grader.judge.mistake_index import select_candidates
from grader.judge.pairs import OutputPair, list_output_pairs
from grader.judge.relations import diagnose_linear_relation
from grader.values import is_finite

#: A factor that is no fraction with a denominator up to this is taken to be irrational.
_MAX_DENOMINATOR = 10_000


class MistakeMatch(NamedTuple):
    """Known mistakes, and the indices of the student's outputs that equal theirs."""

    diagnoses: tuple[Diagnosis, ...]
    equal_indices: frozenset[int]


def _list_equal_indices(evaluation: Evaluation, outputs: OutputsByCase) -> frozenset[int]:
    kind = get_part_kind(evaluation.key.part)
    indices = set(range(len(evaluation.failed_cases)))
    for case in evaluation.actual_outputs:
        if (other := outputs.get(case)) is not None:
            indices = {
                index
                for index in indices
                if index < len(other) and kind.equals_mistake(evaluation, case, other, index)
            }
    return frozenset(indices)


def _is_accepted_output(evaluation: Evaluation, outputs: OutputsByCase, index: int) -> bool:
    return any(
        all(
            is_same_value(other[index], accepted.outputs[case][index], case, index)
            for case in evaluation.actual_outputs
            if (other := outputs.get(case))
        )
        for accepted in evaluation.key.accepted_outputs
    )


def _names_only_output(part: Part, diagnoses: Sequence[Diagnosis], index: int) -> bool:
    """Return whether the text of each diagnosis names the output `index`, and no earlier one."""
    for diagnosis in diagnoses:
        words = set(re.findall(r"\w+", f"{diagnosis.title} {diagnosis.message}"))
        if part.outputs[index] not in words or not words.isdisjoint(part.outputs[:index]):
            return False
    return True


def _list_best_matches(
    evaluation: Evaluation,
    candidates: Iterable[tuple[tuple[Diagnosis, ...], OutputsByCase]],
    index: int,
) -> list[MistakeMatch]:
    """Return the distinct candidates that match the output `index`, and the most other outputs."""
    part = evaluation.key.part
    # An optimiser's or a random result equals a mistake's only as the comparator sees it.
    equals_mistake = get_part_kind(part).equals_mistake if part.compare else None
    matches = []
    for diagnoses, outputs in candidates:
        if not matches_output(evaluation, outputs, index, equals_mistake):
            continue
        equal_indices = _list_equal_indices(evaluation, outputs)
        # A mistake's text may describe an earlier output that it changes.
        other_indices = set(range(index)) - equal_indices
        are_others_correct = all(
            _is_accepted_output(evaluation, outputs, each) for each in other_indices
        )
        if are_others_correct or _names_only_output(part, diagnoses, index):
            matches.append(MistakeMatch(diagnoses, equal_indices))
    max_count = max((len(match.equal_indices) for match in matches), default=0)
    best_matches: dict[frozenset[Diagnosis], MistakeMatch] = {}
    for match in matches:
        if len(match.equal_indices) == max_count:
            best_matches.setdefault(frozenset(match.diagnoses), match)
    return list(best_matches.values())


@lru_cache(maxsize=32)
def list_single_matches(
    evaluation: Evaluation, wrong: WrongOutputs, index: int
) -> list[MistakeMatch]:
    """Return each known mistake that alone gives the student's wrong output `index`."""
    candidates = select_candidates(evaluation, wrong, index, is_combined=False)
    return _list_best_matches(evaluation, candidates, index)


def _list_isolated_matches(
    evaluation: Evaluation, wrong: WrongOutputs, index: int, matches: list[MistakeMatch]
) -> list[MistakeMatch]:
    """Return the `matches` that change no later output, if each of those has its own mistake."""
    later_indices = range(index + 1, len(evaluation.failed_cases))
    if not later_indices:
        return matches
    for later_index in later_indices:
        if not any(matches_output(evaluation, each, later_index) for _, each in wrong.mistakes):
            return matches
    isolated = {
        (diagnosis,)
        for diagnosis, outputs in wrong.mistakes
        if matches_output(evaluation, outputs, index)
        and all(_is_accepted_output(evaluation, outputs, each) for each in later_indices)
    }
    return [match for match in matches if match.diagnoses in isolated]


def _has_compound_factor(pairs: Sequence[OutputPair]) -> bool:
    """Return whether the factor between the outputs has a sign and a size, or is irrational."""
    _, actual, expected, _ = pairs[-1]
    ratio = float(np.vdot(actual, expected) / np.vdot(expected, expected))
    if not math.isfinite(ratio) or math.isclose(ratio, -1):
        return False
    fraction = Fraction(ratio).limit_denominator(_MAX_DENOMINATOR)
    return ratio < 0 or not math.isclose(fraction, ratio)


@lru_cache(maxsize=32)
def find_mistakes(evaluation: Evaluation, wrong: WrongOutputs, index: int) -> MistakeMatch | None:
    """Return the one or two known mistakes that give the wrong output `index`, or None.

    If several single mistakes fit, a relation is what they share, so the result is None.
    """
    if not (evaluation.actual_outputs and evaluation.key.part.returns_values):
        return None
    if matches := list_single_matches(evaluation, wrong, index):
        if len(matches) > 1:
            matches = _list_isolated_matches(evaluation, wrong, index, matches)
        return matches[0] if len(matches) == 1 else None
    values = [outputs[index] for outputs in evaluation.actual_outputs.values()]
    # An absent or NaN output is no evidence for a combination, and listing those is slow.
    if all(value is None or not is_finite(value) for value in values):
        return None
    pairs = list_output_pairs(evaluation, index)
    has_expected_shapes = all(pair.has_expected_shape for pair in pairs)
    relation = diagnose_linear_relation(pairs, "") if has_expected_shapes else None
    # One wrong factor is the product of many pairs of factors, so it is no evidence for any.
    if relation and not (relation.id == "constant-factor" and _has_compound_factor(pairs)):
        return None
    candidates = select_candidates(evaluation, wrong, index, is_combined=True)
    matches = _list_best_matches(evaluation, candidates, index)
    if len(matches) <= 1:
        return next(iter(matches), None)
    shared = [d for d in matches[0].diagnoses if all(d in each.diagnoses for each in matches)]
    if relation or not shared:
        return None
    return matches[0]._replace(diagnoses=(*shared, create_diagnosis("second-mistake")))
