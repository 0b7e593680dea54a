"""Exact relations between a wrong output and the expected one: a factor, an offset, rounding.

Each diagnosis states only what was observed on every case.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from grader.answer_key.model import WrongOutputs
from grader.diagnosis import Diagnosis, create_diagnosis
from grader.judge.comparison import is_close
from grader.judge.compound import diagnose_compound_output
from grader.judge.evaluation import Evaluation
from grader.judge.known_mistakes import matches_output
from grader.judge.labels import diagnose_labels
from grader.judge.pairs import OutputPair, list_output_pairs, predicts_actual
from grader.judge.structure import diagnose_structure
from grader.values import Array, is_finite

#: A factor this close to 1 is reported as a percentage, since 6 digits may round it to 1.
_NEAR_ONE_TOLERANCE = 1e-3


class _Term(NamedTuple):
    """A factor or an offset, as a function of the number of examples, which `label` calls m."""

    label: str
    compute: Callable[[int], float]

    def multiply_expected(self, pair: OutputPair) -> Array:
        """Return the expected value times this term."""
        return pair.expected * self.compute(pair.example_count)

    def add_to_expected(self, pair: OutputPair) -> Array:
        """Return the expected value plus this term."""
        return pair.expected + self.compute(pair.example_count)


def _create_monomial(label: str, coefficient: float, exponent: int = 0) -> _Term:
    return _Term(label, lambda example_count: coefficient * example_count**exponent)


def _generate_common_factors() -> Iterator[_Term]:
    coefficients = {"": 1, "2": 2, "4": 4, "1/2": 0.5, "1/4": 0.25}
    exponents = {"": 0, "m": 1, "1/m": -1, "m²": 2, "1/m²": -2}
    for coefficient_label, power_label in product(coefficients, exponents):
        label = " × ".join(filter(None, (coefficient_label, power_label))) or "1"
        coefficient, exponent = coefficients[coefficient_label], exponents[power_label]
        yield _create_monomial(label, coefficient, exponent)
        yield _create_monomial(f"−{label}", -coefficient, exponent)
    yield _Term("m/(m − 1)", lambda count: count / max(count - 1, 1))
    yield _Term("m/(m + 1)", lambda count: count / (count + 1))


_COMMON_FACTORS = tuple(_generate_common_factors())
_COMMON_OFFSETS = (
    _create_monomial("m", 1, 1),
    _create_monomial("−m", -1, 1),
    _create_monomial("1/m", 1, -1),
    _create_monomial("m²", 1, 2),
)


def _diagnose_factor(
    pairs: Sequence[OutputPair], sample: OutputPair, name: str
) -> Diagnosis | None:
    actual, expected = sample.actual, sample.expected
    ratio = float(np.vdot(actual, expected) / np.vdot(expected, expected))
    if not ratio:
        return None
    factors = [*_COMMON_FACTORS, _create_monomial(f"{ratio:.6g}", ratio)]
    for power_label, exponent in (("m", 1), ("1/m", -1)):
        coefficient = ratio / max(sample.example_count, 1) ** exponent
        factors.append(
            _create_monomial(f"{coefficient:.6g} × {power_label}", coefficient, exponent)
        )
    for factor in factors:
        if predicts_actual(pairs, factor.multiply_expected):
            if factor.label == "−1":
                return create_diagnosis("wrong-sign", name=name)
            if "m" not in factor.label and abs(ratio - 1) < _NEAR_ONE_TOLERANCE:
                percent = f"{100 * (ratio - 1):+.2g}"
                return create_diagnosis("constant-factor.near-one", name=name, percent=percent)
            entry = "constant-factor.count" if "m" in factor.label else "constant-factor"
            return create_diagnosis(entry, name=name, factor=factor.label)
    return None


def _diagnose_offset(
    pairs: Sequence[OutputPair], sample: OutputPair, name: str
) -> Diagnosis | None:
    difference = float(np.mean(sample.actual.ravel() - sample.expected.ravel()))
    for offset in (_create_monomial(f"{difference:.6g}", difference), *_COMMON_OFFSETS):
        if predicts_actual(pairs, offset.add_to_expected):
            return create_diagnosis("constant-offset", name=name, offset=offset.label)
    return None


def diagnose_linear_relation(pairs: Sequence[OutputPair], name: str) -> Diagnosis | None:
    """Return a diagnosis if the output `name` is negated, scaled or offset, or else None."""
    wrong_pairs = [pair for pair in pairs if not is_close(pair.actual, pair.expected, pair.case)]
    # Any one number is some multiple of any other.
    if sum(pair.expected.size for pair in wrong_pairs) < 2:
        return None
    is_complement = predicts_actual(pairs, lambda pair: 1 - pair.expected)
    if is_complement and predicts_actual(pairs, lambda pair: pair.expected == 0):
        return create_diagnosis("negated", name=name)
    sample = max(wrong_pairs, key=lambda pair: bool(pair.expected.any()))
    return _diagnose_factor(pairs, sample, name) or _diagnose_offset(pairs, sample, name)


def _diagnose_rounding(pairs: Sequence[OutputPair], name: str) -> Diagnosis | None:
    fraction_count = sum(int((pair.expected != np.round(pair.expected)).sum()) for pair in pairs)
    for convert in (np.trunc, np.floor, np.ceil, np.round):
        is_converted = all(is_close(p.actual, convert(p.expected), p.case) for p in pairs)
        # Many faults give only ones, as rounding a probability up does.
        is_ambiguous = convert is np.ceil and all((pair.actual == 1).all() for pair in pairs)
        if fraction_count > 2 and is_converted and not is_ambiguous:
            return create_diagnosis("integer-truncation", name=name)
    for digits in range(1, 8):
        # Within a loose tolerance, a value that is not rounded can equal one that is.
        is_rounded = all(np.allclose(p.actual, p.actual.round(digits), 1e-14, 0) for p in pairs)
        if is_rounded and all(is_close(p.actual, p.expected.round(digits), p.case) for p in pairs):
            return create_diagnosis("rounded", name=name, digits=digits)
    return None


def _equals_argument(pairs: Sequence[OutputPair], argument: str) -> bool:
    values = (pair.case.arguments[argument] for pair in pairs)
    if not all(isinstance(value, np.ndarray | int | float) for value in values):
        return False
    return predicts_actual(pairs, lambda pair: pair.case.arguments[argument])


def _diagnose_uncomputed_output(pairs: Sequence[OutputPair], name: str) -> Diagnosis | None:
    if len(pairs) < 2:
        return None
    for argument, value in pairs[0].case.arguments.items():
        if isinstance(value, np.ndarray) and _equals_argument(pairs, argument):
            return create_diagnosis("returns-argument", name=name, argument=argument)
    if not any(pair.actual.any() for pair in pairs):
        return create_diagnosis("constant-result.zero", name=name)
    if predicts_actual(pairs, lambda _: pairs[0].actual):
        return create_diagnosis("constant-result", name=name)
    return None


def diagnose_off_by_one(evaluation: Evaluation, wrong: WrongOutputs) -> Diagnosis | None:
    """Return a diagnosis if the first output is the one for a count of 1 more or less."""
    for (argument, offset), outputs in wrong.off_by_one.items():
        if matches_output(evaluation, outputs, 0):
            entry = "one-step-too-many" if offset > 0 else "one-step-too-few"
            return create_diagnosis(entry, argument=argument)
    return None


def diagnose_exact_relation(
    evaluation: Evaluation,
    index: int,
    diagnose_for_kind: Callable[[], Diagnosis | None] = lambda: None,
) -> Diagnosis | None:
    """Return a diagnosis that accounts for all that is wrong with the output `index`, or None.

    `diagnose_for_kind` adds the relations that only one kind of part has.
    """
    name, pairs = evaluation.key.part.outputs[index], list_output_pairs(evaluation, index)
    if diagnosis := diagnose_compound_output(evaluation, index):
        return diagnosis
    if diagnosis := diagnose_labels(pairs, name) or diagnose_structure(evaluation, index):
        return diagnosis
    if not pairs or not all(is_finite(pair.actual) for pair in pairs):
        return None
    return (
        _diagnose_uncomputed_output(pairs, name)
        or diagnose_linear_relation(pairs, name)
        or diagnose_for_kind()
        or _diagnose_rounding(pairs, name)
    )
