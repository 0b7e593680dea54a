"""Diagnoses an output that is absent, misplaced, or of the wrong type or shape."""

import re
from collections.abc import Callable, Sequence
from itertools import product

import numpy as np

from grader.diagnosis import Diagnosis, create_diagnosis
from grader.judge.comparison import is_close
from grader.judge.compound import has_complex_output
from grader.judge.evaluation import Evaluation
from grader.judge.pairs import OutputPair, list_output_pairs, predicts_actual
from grader.values import Array, Complex, describe_type, get_squeezed_shape
from grader.values.model import UnsupportedValue

#: How a harness describes a result above `MAX_RESULT_ELEMENT_COUNT`.
_SIZE_EXCESS = re.compile(r"more than [\d,]+ numbers")


def exceeds_size_limit(value: object) -> bool:
    """Return whether `value` stands for a result that was too large to be sent."""
    return isinstance(value, UnsupportedValue) and bool(_SIZE_EXCESS.fullmatch(value.description))


def _describe_size(array: object) -> str:
    shape = get_squeezed_shape(np.asarray(array))
    if not shape:
        return "one number"
    return f"{shape[0]} numbers" if len(shape) == 1 else f"a {'×'.join(map(str, shape))} array"


def diagnose_type(evaluation: Evaluation, index: int) -> Diagnosis | None:
    """Return a diagnosis if the output `index` is absent or of the wrong type, or else None."""
    names = evaluation.key.part.outputs
    name = names[index]
    for case, outputs in evaluation.actual_outputs.items():
        if case not in evaluation.failed_cases[index]:
            continue
        actual, expected = outputs[index], evaluation.key.get_expected(case)[index]
        returned_values = evaluation.call_results[case].values
        if actual is None and evaluation.key.part.script:
            return create_diagnosis("output-never-set.script", name=name)
        if len(returned_values) == 1 and returned_values[0] is None:
            return create_diagnosis("missing-return", name=name)
        if actual is None:
            return create_diagnosis("output-never-set.absent", name=name, outputs=", ".join(names))
        if exceeds_size_limit(actual):
            # A result that may have any shape may be correct at that size.
            is_open = name in evaluation.key.part.any_shape
            entry = "wrong-type.too-large" if is_open else "wrong-type.oversized"
            return create_diagnosis(entry, name=name, description=describe_type(actual))
        if isinstance(expected, str) and not isinstance(actual, str):
            return create_diagnosis("wrong-type.text", name=name)
        if get_squeezed_shape(expected) is not None and get_squeezed_shape(actual) is None:
            if isinstance(actual, Complex) and has_complex_output(evaluation, index):
                continue
            description = describe_type(actual)
            entry = "wrong-type.complex" if "complex" in description else "wrong-type"
            return create_diagnosis(entry, name=name, description=description)
    return None


def diagnose_swapped_outputs(evaluation: Evaluation, index: int) -> Diagnosis | None:
    """Return a diagnosis if the output `index` holds what another wrong output should hold."""
    names, actual_outputs = evaluation.key.part.outputs, evaluation.actual_outputs
    for accepted, other_index in product(evaluation.key.accepted_outputs, range(len(names))):
        if other_index == index or evaluation.correct_outputs[other_index] or not actual_outputs:
            continue
        if all(
            is_close(
                outputs[index], accepted.outputs[case][other_index], case, output_index=other_index
            )
            and not is_close(
                outputs[other_index],
                accepted.outputs[case][other_index],
                case,
                output_index=other_index,
            )
            for case, outputs in actual_outputs.items()
        ):
            is_returned = any(each[other_index] is not None for each in actual_outputs.values())
            return create_diagnosis(
                "outputs-swapped" if is_returned else "outputs-swapped.absent",
                name=names[index],
                other_name=names[other_index],
                outputs=", ".join(names),
            )
    return None


def _is_unsummed(pair: OutputPair) -> bool:
    total = np.asarray(pair.actual.sum())
    return pair.actual.size > 0 and is_close(total, pair.expected, pair.case)


def _is_repeated_scalar(pair: OutputPair) -> bool:
    if pair.expected.size != 1 or pair.actual.size <= 1:
        return False
    return is_close(pair.actual, np.full(pair.actual.shape, pair.expected.item()), pair.case)


#: Fewer distinct numbers, such as labels or zeros, can match by coincidence.
MIN_DISTINCT_COUNT = 4
#: For each way to return correct numbers in a wrong shape: the part of the actual numbers that
#: equals a part of the expected ones.
_REARRANGEMENTS: dict[str, Callable[[Array, Array], tuple[Array, Array]]] = {
    "flattened": lambda actual, expected: (actual, expected.ravel()),
    "flattened-by-columns": lambda actual, expected: (actual, expected.ravel("F")),
    "first-missing": lambda actual, expected: (actual, expected.ravel()[1:]),
    "last-missing": lambda actual, expected: (actual, expected.ravel()[:-1]),
    "leading-entries": lambda actual, expected: (actual.ravel()[-expected.size :], expected),
    "trailing-entries": lambda actual, expected: (actual.ravel()[: expected.size], expected),
}


def _find_rearrangement(pairs: Sequence[OutputPair]) -> str | None:
    """Return how the correct numbers are arranged on every one of `pairs`, or None."""
    if np.unique(np.concatenate([pair.actual.ravel() for pair in pairs])).size < MIN_DISTINCT_COUNT:
        return None
    for name, select in _REARRANGEMENTS.items():
        if all(is_close(*select(pair.actual, pair.expected), pair.case) for pair in pairs):
            return name.removesuffix("-by-columns")
    return None


def list_shape_errors(pair: OutputPair) -> set[str]:
    """Return each catalogue entry that turns the expected numbers of `pair` into the actual."""
    case, actual, expected, _ = pair
    entries = {
        f"wrong-shape.{name}"
        for name, select in _REARRANGEMENTS.items()
        if is_close(*select(actual, expected), case)
    }
    if expected.ndim == 2 and is_close(actual, expected.T, case):
        entries.add("transposed")
    if expected.size == 1 and _is_unsummed(pair):
        entries.add("not-summed")
    if _is_repeated_scalar(pair):
        entries.add("copies")
    return entries


def _diagnose_shape(pairs: Sequence[OutputPair], name: str) -> Diagnosis | None:
    are_matrices = bool(pairs) and all(pair.expected.ndim == 2 for pair in pairs)
    if are_matrices and predicts_actual(pairs, lambda pair: pair.expected.T):
        return create_diagnosis("transposed", name=name)
    misshapen = [pair for pair in pairs if not pair.has_expected_shape]
    if not misshapen:
        return None
    if not any(pair.actual.size for pair in pairs):
        return create_diagnosis("output-never-set.empty", name=name)
    entry = "wrong-shape"
    if all(pair.expected.size == 1 for pair in pairs) and all(map(_is_unsummed, misshapen)):
        entry = "not-summed"
    elif all(map(_is_repeated_scalar, misshapen)):
        entry = "copies"
    elif rearrangement := _find_rearrangement(misshapen):
        entry = f"wrong-shape.{rearrangement}"
    _, actual, expected, _ = min(misshapen, key=lambda pair: pair.case.size)
    return create_diagnosis(
        entry, name=name, actual=_describe_size(actual), expected=_describe_size(expected)
    )


def diagnose_structure(evaluation: Evaluation, index: int) -> Diagnosis | None:
    """Return a diagnosis if the output `index` is wrong whatever its numbers are, or else None."""
    name = evaluation.key.part.outputs[index]
    return (
        diagnose_type(evaluation, index)
        or diagnose_swapped_outputs(evaluation, index)
        or _diagnose_shape(list_output_pairs(evaluation, index), name)
    )
