"""A kit's outputs of known mistakes and of their pairs, packed into a few arrays per case."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from itertools import batched
from typing import Any

import numpy as np

from grader.answer_key.model import CombinedMistakes, PartKey, SingleMistakes
from grader.diagnosis import Diagnosis
from grader.exercise.case import Case
from grader.values import Array, Outputs, Shape, decode_json_object, encode_json_value

#: A kit stores each combination's outputs on this many cases, to keep `key.json` small.
STORED_CASE_COUNT = 2
#: The relative error of `float32` in its normal range. A mistake's match allows ten times more.
_SINGLE_PRECISION_ERROR = 1e-7


def _pack_indices(indices: Sequence[int]) -> Any:
    return np.array(indices, np.min_scalar_type(max(indices, default=0)))


def _pack_numbers(numbers: Array, keeps_precision: bool) -> list[object]:
    """Return `numbers` as `float32`, then the indices and values of those outside its range."""
    with np.errstate(all="ignore"):
        packed = numbers if keeps_precision else numbers.astype(np.float32)
        is_close = np.isclose(packed, numbers, _SINGLE_PRECISION_ERROR, 0, equal_nan=True)
    return [packed, _pack_indices(np.flatnonzero(~is_close).tolist()), numbers[~is_close]]


def _unpack_numbers(packed: Any, indices: Any, exact_numbers: Array) -> Array:
    numbers: Array = packed.astype(float)
    numbers[indices] = exact_numbers
    return numbers


def _pack_results(results: Sequence[Outputs | None], keeps_precision: bool) -> list[object]:
    """Return the distinct output shapes, each result's index into them, and all the numbers.

    A result that is not only arrays has the shapes None, and is stored unpacked in a fourth item.
    """
    shape_indices: dict[tuple[Shape, ...] | None, int] = {}
    arrays: list[Array] = [np.empty(0)]
    indices, unpacked_results = [], []
    for outputs in results:
        output_arrays = [each for each in outputs or () if type(each) is np.ndarray]
        shapes = None
        if outputs and len(output_arrays) == len(outputs):
            shapes = tuple([each.shape for each in output_arrays])
            arrays += output_arrays
        else:
            unpacked_results.append(outputs)
        indices.append(shape_indices.setdefault(shapes, len(shape_indices)))
    numbers = _pack_numbers(np.concatenate(arrays, axis=None), keeps_precision)
    return [list(shape_indices), _pack_indices(indices), numbers, unpacked_results]


def _unpack_results(
    distinct_shapes: Sequence[Any], indices: Any, packed: list[Any], unpacked_results: list[Any]
) -> Iterator[Outputs | None]:
    numbers, remaining_results, start = _unpack_numbers(*packed), iter(unpacked_results), 0
    for index in indices.tolist():
        if distinct_shapes[index] is None:
            outputs = next(remaining_results)
            yield outputs and tuple(outputs)
            continue
        arrays = []
        for shape in distinct_shapes[index]:
            end = start + math.prod(shape)
            arrays.append(numbers[start:end].reshape(shape))
            start = end
        yield tuple(arrays)


def _encode_table(cases: Sequence[Case], rows: CombinedMistakes, keeps_precision: bool) -> str:
    """Return `rows` as JSON text. A kit nests it as a string, to parse it only on use."""
    diagnosis_indices: dict[Diagnosis, int] = {}
    indices = [
        diagnosis_indices.setdefault(diagnosis, len(diagnosis_indices))
        for diagnoses, _ in rows
        for diagnosis in diagnoses
    ]
    columns = [
        _pack_results([outputs[case] for _, outputs in rows], keeps_precision) for case in cases
    ]
    fields = [list(map(astuple, diagnosis_indices)), _pack_indices(indices), columns]
    return json.dumps(fields, default=encode_json_value)


def _decode_table(key: PartKey, text: str, diagnosis_count: int) -> CombinedMistakes:
    """Return the rows in `text`, each of which has `diagnosis_count` diagnoses."""
    diagnosis_fields, indices, columns = json.loads(text, object_hook=decode_json_object)
    diagnoses = [Diagnosis(*fields) for fields in diagnosis_fields]
    groups = batched((diagnoses[index] for index in indices.tolist()), diagnosis_count, strict=True)
    cases = key.short_cases[-len(columns) :]
    rows = zip(*(_unpack_results(*column) for column in columns), strict=True)
    return [
        (group, dict(zip(cases, row, strict=True))) for group, row in zip(groups, rows, strict=True)
    ]


def encode_mistakes(key: PartKey, mistakes: SingleMistakes) -> str:
    """Return the exact outputs of `mistakes` on every short case, as JSON text."""
    rows = [((diagnosis,), outputs) for diagnosis, outputs in mistakes]
    return _encode_table(key.short_cases, rows, keeps_precision=True)


def decode_mistakes(key: PartKey, text: str) -> SingleMistakes:
    """Return what `encode_mistakes` gave `text` for."""
    return tuple((diagnosis, outputs) for (diagnosis,), outputs in _decode_table(key, text, 1))


def encode_combinations(key: PartKey, combinations: CombinedMistakes) -> str:
    """Return the outputs of `combinations` on the last short cases, as JSON text."""
    cases = key.short_cases[-STORED_CASE_COUNT:]
    # An author's comparator may need every digit.
    return _encode_table(cases, combinations, keeps_precision=key.part.compare is not None)


def decode_combinations(key: PartKey, text: str | None) -> CombinedMistakes:
    """Return what `encode_combinations` gave `text` for. An older kit has no `text`."""
    return _decode_table(key, text, 2) if text else ()
