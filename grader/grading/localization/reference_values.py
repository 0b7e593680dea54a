"""Records the intermediate values of a Python reference, and compares other values with them.

The values stay in the trusted process. They only rank statements, and are never reported or stored.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from contextvars import ContextVar
from enum import Enum, auto
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np

from grader.answer_key.model import AnswerKey
from grader.errors import CourseError
from grader.execution import limits
from grader.exercise.case import Case
from grader.values import Array

#: The recording stops at either limit.
MAX_RECORDED_ARRAY_COUNT = 1500
MAX_RECORDED_ELEMENT_COUNT = 50_000
#: The terms of a product of two matrices.
_MAX_TERM_COUNT = 200
_RELATIVE_TOLERANCE = 1e-9
_MAX_SCALAR_ARGUMENT_COUNT = 4
_SUMMATIONS = (np.add, np.add.reduce, np.sum, np.mean)


class ValueMatch(Enum):
    """How a value relates to the intermediate values of the reference."""

    #: It has only integers, which match by coincidence, or it is not an array.
    TRIVIAL = auto()
    EQUAL = auto()
    NEGATED = auto()
    SCALED = auto()
    #: It is a term or a partial sum of one of the reference's sums.
    PARTIAL = auto()
    DIFFERENT = auto()


class _Recording:
    """The results of the reference's operations, and the terms of its sums and matrix products."""

    def __init__(self) -> None:
        self.results: list[Array] = []
        self.terms: list[Array] = []
        self._element_count = 0

    @property
    def is_full(self) -> bool:
        """Whether a limit has been reached."""
        has_max_arrays = len(self.results) >= MAX_RECORDED_ARRAY_COUNT
        return has_max_arrays or self._element_count >= MAX_RECORDED_ELEMENT_COUNT

    def add_result(self, result: Any) -> Any:
        """Record `result` if it is a real array, and return it as a `_RecordingArray`."""
        if isinstance(result, tuple):
            return tuple(map(self.add_result, result)) if type(result) is tuple else result
        is_real = isinstance(result, np.ndarray | np.floating) and result.dtype.kind == "f"
        if not is_real or self.is_full:
            return result
        if 0 < result.size <= limits.MAX_TRACED_ELEMENT_COUNT:
            self.results.append(np.array(result))
            self._element_count += result.size
        return np.asarray(result).view(_RecordingArray)

    def add_terms(self, operands: Iterable[Any]) -> None:
        """Record the real arrays among `operands`, which the reference adds or sums."""
        for operand in operands:
            is_real = isinstance(operand, np.ndarray) and operand.dtype.kind == "f"
            if is_real and not self.is_full and 1 < operand.size <= limits.MAX_TRACED_ELEMENT_COUNT:
                self.terms.append(np.array(operand))
                self._element_count += operand.size

    def add_product_terms(self, left: Array, right: Array) -> None:
        """Record the terms of `left @ right`, if the operands are vectors or small matrices."""
        if (left.ndim, right.ndim) in ((1, 1), (2, 1), (1, 2)):
            self.add_terms([left * right.T])
        elif left.ndim == right.ndim == 2 and left.size * right.shape[1] <= _MAX_TERM_COUNT:
            self.add_terms([left[:, :, np.newaxis] * right])

    def add_normal_equations(self, matrix: Array, targets: Array) -> None:
        """Record the values that a least-squares solution computes by a direct method."""
        gram = matrix.T @ matrix
        for right in (matrix, targets):
            self.add_product_terms(matrix.T, right)
        for each in (gram, matrix.T @ targets, np.linalg.pinv(gram), np.linalg.pinv(matrix)):
            self.add_result(each)
        with suppress(np.linalg.LinAlgError):
            self.add_result(np.linalg.cholesky(gram))


_recording: ContextVar[_Recording] = ContextVar("recording")


def _unwrap_arrays(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_unwrap_arrays, value))
    return value.view(np.ndarray) if isinstance(value, _RecordingArray) else value


def _record_call(
    function: Callable[..., Any], arguments: Iterable[Any], keywords: Mapping[str, Any]
) -> Any:
    operands = _unwrap_arrays(tuple(arguments))
    result = function(*operands, **{key: _unwrap_arrays(each) for key, each in keywords.items()})
    recording = _recording.get(None)
    if recording is None:
        return result
    if function in (np.matmul, np.dot):
        recording.add_product_terms(*map(np.asarray, operands[:2]))
    elif function in _SUMMATIONS:
        recording.add_terms(operands)
    elif function is np.linalg.lstsq:
        recording.add_normal_equations(*map(np.asarray, operands[:2]))
    return recording.add_result(result)


class _RecordingArray(np.ndarray):
    """An array that adds the result of each numpy operation on it to the active `_Recording`."""

    def __array_ufunc__(self, ufunc: Any, method: Any, /, *inputs: Any, **keywords: Any) -> Any:
        function = ufunc if method == "__call__" else getattr(ufunc, method)
        return _record_call(function, inputs, keywords)

    def __array_function__(self, function: Any, _: Any, arguments: Any, keywords: Any) -> Any:
        return _record_call(function, arguments, keywords)

    def dot(self, other: Any) -> Any:  # type: ignore[override]
        """Return the product with `other`. The inherited method bypasses both protocols."""
        return _record_call(np.dot, (self, other), {})


def _list_vectors(array: Array) -> Iterator[Array]:
    """Yield the vectors that another solution may hold instead of `array`."""
    yield array.ravel()
    if array.ndim == 1:
        yield array[1:]
    elif array.ndim == 2:
        yield array.T.ravel()
        yield from array
        yield from array.T


def _contains_all(sorted_numbers: Any, numbers: Array) -> Any:
    """Return whether `sorted_numbers` has every entry along the last axis of `numbers`."""
    margins = np.abs(numbers) * _RELATIVE_TOLERANCE
    starts = np.searchsorted(sorted_numbers, numbers - margins, "left")
    return (starts < np.searchsorted(sorted_numbers, numbers + margins, "right")).all(axis=-1)


class _ValueIndex:
    """Finds a number or a vector among `arrays`. It may differ by one of `factors`, sorted."""

    def __init__(self, arrays: Iterable[Array], factors: Array) -> None:
        self._factors = factors
        self._vectors: dict[int, list[Array]] = {}
        entries = [np.zeros(1)]
        for array in arrays:
            entries.append(array.ravel())
            for vector in _list_vectors(array):
                self._vectors.setdefault(vector.size, []).append(vector)
        self._numbers = np.unique(np.concatenate(entries))

    def find_factor(self, entries: Array, is_whole: bool) -> float | None:
        """Return the factor, closest to 1, that turns `entries` into an indexed value, or None.

        With `is_whole`, `entries` must match one vector, in order.
        """
        if is_whole and entries.size > 1:
            vectors = np.reshape(self._vectors.get(entries.size, []), (-1, entries.size))
            factors = vectors @ entries / (entries @ entries)
            residuals = np.abs(vectors - np.outer(factors, entries)).max(axis=1)
            factors = factors[residuals < _RELATIVE_TOLERANCE * np.abs(vectors).max(axis=1)]
            factors = factors[_contains_all(self._factors, factors[:, np.newaxis])]
        else:
            factors = self._factors[_contains_all(self._numbers, np.outer(self._factors, entries))]
        return min(factors, key=lambda each: (abs(np.log(abs(each))) > 1e-6, -each), default=None)


def _list_scale_factors(case: Case) -> Array:
    """Return the factors that correct solutions apply at different statements."""
    arrays = [each for each in case.arguments.values() if isinstance(each, np.ndarray)]
    sizes = {size for array in arrays for size in array.shape if size}
    scalars = [each for each in case.arguments.values() if isinstance(each, float) and each]
    groups = [[2], sizes, scalars[:_MAX_SCALAR_ARGUMENT_COUNT]]
    choices = ([1, *group, *(1 / each for each in group)] for group in groups)
    return np.unique(np.prod(list(product((1, -1), *choices)), axis=1))


class ReferenceValues:
    """The values in `recording`, with the sums and partial sums that loops would compute."""

    def __init__(self, recording: _Recording, case: Case) -> None:
        complete, partial = list(recording.results), list(recording.terms)
        for array in recording.terms:
            for axis in range(array.ndim):
                complete.append(np.asarray(array.sum(axis)))
                partial.append(array.cumsum(axis))
        factors = _list_scale_factors(case)
        self._complete = _ValueIndex(complete, factors)
        self._partial = _ValueIndex(partial, factors)

    def match_entries(self, entries: Array, is_whole: bool) -> ValueMatch:
        """Return the match of the flat `entries`, which are a whole variable if `is_whole`."""
        if (entries == entries.round()).all():
            return ValueMatch.TRIVIAL
        factor = self._complete.find_factor(entries, is_whole)
        if factor is not None and np.isclose(abs(factor), 1):
            return ValueMatch.EQUAL if factor > 0 else ValueMatch.NEGATED
        if factor is not None:
            return ValueMatch.SCALED
        is_partial = self._partial.find_factor(entries, is_whole) is not None
        return ValueMatch.PARTIAL if is_partial else ValueMatch.DIFFERENT


@lru_cache(maxsize=32)
def record_reference_values(key: AnswerKey, part_name: str, case: Case) -> ReferenceValues | None:
    """Return the reference's values on `case`.

    Returns None in a kit, for a reference in Octave, and if the reference bypasses the recording.
    """
    reference = key.source.load_reference_submission()
    if reference is None or reference.language != "python":
        return None
    recording = _Recording()
    arguments = {name: recording.add_result(value) for name, value in case.arguments.items()}
    argument_count = len(recording.results)
    try:
        with _recording.set(recording):
            key.call_reference(key.definition.get_part(part_name), [arguments])
    except CourseError:
        return None
    return ReferenceValues(recording, case) if len(recording.results) > argument_count else None
