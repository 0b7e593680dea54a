"""Measures how close an output is to being correct, or to being explained by a known mistake."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache

import numpy as np

from grader.answer_key.model import PartKey, WrongOutputs
from grader.exercise.case import Case
from grader.judge.comparison import is_close
from grader.judge.evaluation import Evaluation
from grader.judge.mistake_search import find_mistakes
from grader.values import Array, Value, get_squeezed_shape

#: The levels of an output. Between `UNEXPLAINED` and `SCALED` is the fraction of correct entries.
ABSENT, MISSHAPEN, UNEXPLAINED, SCALED, TWO_MISTAKES, ONE_MISTAKE, CORRECT = -2, -1, 0, 1, 2, 3, 5
_MAX_HASHED_ENTRY_COUNT = 12
_FACTOR_PENALTY = 0.15
#: The level of a value that is nearly correct, in none of its entries exactly.
_MAX_CLOSENESS_LEVEL = 0.5
_MAX_RATIO, _MAX_DENOMINATOR = 10_000, 20
#: Smaller entries are 0 but for rounding.
_MIN_MAGNITUDE = 1e-9


def _find_rational_factor(actual: Array, expected: Array) -> Fraction | None:
    """Return the ratio of small integers between `actual` and `expected`, or its reciprocal."""
    ratios = actual.ravel() / expected.ravel()
    if not ratios.size or not 1 / _MAX_RATIO < abs(ratios[0]) < _MAX_RATIO:
        return None
    ratio = max(ratios[0], 1 / ratios[0], key=abs)
    factor = Fraction(ratio).limit_denominator(_MAX_DENOMINATOR)
    is_exact = abs(factor - ratio) < 1e-8 and np.allclose(ratios, ratios[0], atol=0)
    return factor if is_exact else None


def is_degenerate(value: Value, case: Case) -> bool:
    """Return whether `value` is 0, one repeated number or an argument, as many faults make it."""
    if not isinstance(value, np.ndarray):
        return False
    entries = value.ravel()
    if (np.abs(entries) < _MIN_MAGNITUDE).all() or (
        entries.size > 2 and (entries == entries[0]).all()
    ):
        return True
    arguments = (each for each in case.arguments.values() if isinstance(each, np.ndarray))
    return any(np.array_equal(entries, each.ravel()) for each in arguments)


def _has_missing_entries(value: Value, expected: Value) -> bool:
    if not (isinstance(value, np.ndarray) and isinstance(expected, np.ndarray)):
        return False
    if value.size != expected.size:
        return value.size < expected.size
    return bool(((value.ravel() == 0) & (expected.ravel() % 1 != 0)).any())


def looks_unassigned(key: PartKey, values: Mapping[Case, Value], index: int) -> bool:
    """Return whether the wrong output `index`, with `values`, is degenerate or lacks entries."""
    return bool(values) and all(
        is_degenerate(value, case) or _has_missing_entries(value, key.get_expected(case)[index])
        for case, value in values.items()
    )


def _compute_hash_key(value: Value) -> str | None:
    if not isinstance(value, np.ndarray) or not np.isfinite(value).all():
        return None
    # The norm tells apart two arrays that differ only in later entries.
    entries = [*value.ravel()[:_MAX_HASHED_ENTRY_COUNT].tolist(), float(np.abs(value).sum())]
    return " ".join([str(value.size), *(f"{entry + 0.0:.6g}" for entry in entries)])


class ProgressMeter:
    """Gives each output of an edited solution a level, from `key` and `wrong_outputs`."""

    def __init__(self, key: PartKey, wrong_outputs: WrongOutputs) -> None:
        self._key, self._wrong_outputs = key, wrong_outputs
        self._get_mistake_keys = cache(self._compute_mistake_keys)

    def _compute_mistake_keys(self, case: Case, index: int) -> set[str | None]:
        outputs = (each.get(case) for _, each in self._wrong_outputs.mistakes)
        values = (each[index] for each in outputs if each and index < len(each))
        return {_compute_hash_key(each) for each in values if not is_degenerate(each, case)} - {
            None
        }

    def _measure_similarity(self, value: Value, case: Case, index: int) -> float:
        """Return the level of `value`, up to `SCALED`."""
        expected = self._key.get_expected(case)[index]
        if not (isinstance(value, np.ndarray) and isinstance(expected, np.ndarray)):
            return ABSENT if value is None else MISSHAPEN
        if get_squeezed_shape(value) != get_squeezed_shape(expected):
            return MISSHAPEN
        if factor := _find_rational_factor(value, expected):
            # A sign, a factor and a miscounted size can each be a fault of its own.
            fault_count = (factor < 0) + (abs(factor) != 1) + (factor.denominator > 1)
            return SCALED - _FACTOR_PENALTY * fault_count
        errors, magnitudes = np.abs(value.ravel() - expected.ravel()), np.abs(expected.ravel())
        # The zeros of a sparse result would make every change look small.
        is_correct = (errors <= 1e-7 * magnitudes)[(errors != 0) | (magnitudes != 0)]
        correct_fraction = float(is_correct.sum()) / max(is_correct.size, 1)
        closeness = float(np.nan_to_num(1 - np.minimum(errors.sum() / magnitudes.sum(), 1)))
        return UNEXPLAINED + max(correct_fraction, _MAX_CLOSENESS_LEVEL * closeness)

    def measure_case(self, outputs: Sequence[Value], case: Case) -> list[float]:
        """Return the level of each of `outputs` on `case` alone, where it may be a coincidence."""
        levels: list[float] = []
        for index, value in enumerate(outputs):
            accepted = (each.outputs[case][index] for each in self._key.accepted_outputs)
            if any(is_close(value, each, case, 0, index) for each in accepted):
                levels.append(CORRECT)
            elif _compute_hash_key(value) in self._get_mistake_keys(case, index):
                levels.append(ONE_MISTAKE)
            else:
                levels.append(self._measure_similarity(value, case, index))
        return levels

    def _measure_output(self, evaluation: Evaluation, index: int) -> float:
        if evaluation.errors:
            return ABSENT
        if evaluation.correct_outputs[index]:
            return CORRECT
        values = {case: outputs[index] for case, outputs in evaluation.actual_outputs.items()}
        match = find_mistakes(evaluation, self._wrong_outputs, index)
        if match and not all(is_degenerate(value, case) for case, value in values.items()):
            return ONE_MISTAKE if len(match.diagnoses) == 1 else TWO_MISTAKES
        levels = [self._measure_similarity(value, case, index) for case, value in values.items()]
        return sum(levels) / len(levels)

    def count_matched_outputs(self, evaluation: Evaluation) -> int:
        """Return how many outputs equal those of the first wrong output's known mistake."""
        match = find_mistakes(evaluation, self._wrong_outputs, evaluation.first_wrong_index)
        return len(match.equal_indices) if match else 0

    def measure_evaluation(self, evaluation: Evaluation) -> list[float]:
        """Return the level of each output on all the cases of `evaluation`."""
        return [self._measure_output(evaluation, i) for i in range(len(evaluation.failed_cases))]
