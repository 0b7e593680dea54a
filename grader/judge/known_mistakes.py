"""Compares a student's outputs with those of one wrong solution."""

from collections.abc import Callable

from grader.answer_key.model import OutputsByCase
from grader.exercise.case import Case
from grader.judge.comparison import is_close
from grader.judge.evaluation import Evaluation
from grader.values import Complex, Outputs, Value, get_squeezed_shape, is_finite

#: Looser than for a grade, since a diverging solution magnifies its rounding errors.
MATCH_TOLERANCE = 1e-6


def is_same_value(actual: Value, other: Value, case: Case, output_index: int | None = None) -> bool:
    """Return whether `actual` equals a wrong solution's value `other`, or both have overflowed."""
    if is_close(actual, other, case, MATCH_TOLERANCE, output_index):
        return True
    if isinstance(actual, Complex) and not is_finite(other):
        # Octave's logarithm or root of a negative number is complex, where numpy's is NaN.
        return get_squeezed_shape(actual.array.real) == get_squeezed_shape(other)
    have_both_overflowed = not is_finite(actual) and not is_finite(other)
    return have_both_overflowed and get_squeezed_shape(actual) == get_squeezed_shape(other)


def _has_same_output(evaluation: Evaluation, case: Case, other: Outputs, index: int) -> bool:
    return is_same_value(evaluation.actual_outputs[case][index], other[index], case, index)


def matches_output(
    evaluation: Evaluation,
    outputs: OutputsByCase,
    index: int,
    equals_mistake: Callable[[Evaluation, Case, Outputs, int], bool] | None = None,
) -> bool:
    """Return whether the student's wrong output `index` is that of `outputs` on every case.

    Any two solutions can reach NaN, so that is never evidence. Nor is one case out of several,
    unless it is the only failure and a lesson's, which the author chose to expose a mistake.
    `equals_mistake` replaces the numerical comparison of one case's outputs.
    """
    equals_mistake = equals_mistake or _has_same_output
    case_count = evidence_count = 0
    for case in evaluation.call_results:
        if case not in outputs:
            continue
        case_count += 1
        actual, other = evaluation.actual_outputs.get(case), outputs[case]
        if actual is None or other is None:
            if actual is not other:
                return False
        elif len(other) <= index or not equals_mistake(evaluation, case, other, index):
            return False
        elif case in evaluation.failed_cases[index] and is_finite(other[index]):
            evidence_count += 1
    if evaluation.failed_cases[index] <= evaluation.key.part.lessons_by_case.keys():
        return evidence_count > 0
    return case_count > 0 and evidence_count >= min(2, case_count)
