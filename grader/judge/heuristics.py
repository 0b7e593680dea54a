"""Symptoms of a wrong output: true statements that narrow the search, without explaining it all."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from grader.answer_key.model import PerturbedCases
from grader.answer_key.perturbations import Perturbation
from grader.diagnosis import Diagnosis, create_diagnosis
from grader.exercise.case import Case
from grader.judge.comparison import is_close
from grader.judge.evaluation import Evaluation
from grader.judge.ignored_inputs import confirm_ignored_inputs
from grader.judge.pairs import OutputPair
from grader.values import MAX_DISPLAYED_ITEMS, Shape, Value, get_squeezed_shape, is_finite

_PLURALS = {"entry": "entries", "row": "rows", "column": "columns"}
#: Shuffling changes the order of a sum, and so its rounding.
_SHUFFLE_TOLERANCE = 1e-6


def _list_wrong_numbers(pair: OutputPair) -> frozenset[int]:
    """Return the wrong entries of a vector, or the wrong columns of a matrix, counted from 1."""
    actual, expected = np.squeeze(pair.actual), np.squeeze(pair.expected)
    return frozenset(
        index + 1
        for index in range(expected.shape[-1])
        if not is_close(actual[..., index], expected[..., index], pair.case)
    )


def diagnose_wrong_entries(pairs: Sequence[OutputPair], name: str) -> Diagnosis | None:
    """Return a diagnosis if the same entries or columns, and no others, are wrong on each case."""
    shapes = [get_squeezed_shape(pair.expected) or (0,) for pair in pairs]
    if len({len(shape) for shape in shapes}) != 1 or min(map(min, shapes)) < 2:
        return None
    # For each case that has a wrong entry: the numbers of its wrong entries, and of all.
    failures = [
        (wrong_numbers, frozenset(range(1, shape[-1] + 1)))
        for pair, shape in zip(pairs, shapes, strict=True)
        if (wrong_numbers := _list_wrong_numbers(pair))
    ]
    if len(failures) < 2:
        return None
    unit = "entry" if len(shapes[0]) == 1 else "column"
    for end, select in (("first", min), ("last", max)):
        for state in ("wrong", "right"):
            if all(
                (wrong if state == "wrong" else numbers - wrong) == {select(numbers)}
                for wrong, numbers in failures
            ):
                return create_diagnosis(
                    "some-entries-wrong", end=end, unit=unit, name=name, state=state
                )
    all_wrong = frozenset().union(*(wrong for wrong, _ in failures))
    is_consistent = all(wrong == all_wrong & numbers for wrong, numbers in failures)
    # On a single case, an entry can be correct by chance.
    has_correct_entries = sum(wrong != numbers for wrong, numbers in failures) > 1
    if not (is_consistent and has_correct_entries) or len(all_wrong) > MAX_DISPLAYED_ITEMS:
        return None
    return create_diagnosis(
        "some-entries-wrong.listed",
        name=name,
        unit=unit if len(all_wrong) == 1 else _PLURALS[unit],
        numbers=_join_with_and(sorted(all_wrong)),
    )


def diagnose_whole_numbers(pairs: Sequence[OutputPair], name: str) -> Diagnosis | None:
    """Return a diagnosis if the output `name` never has the fractions that it should have."""
    fraction_count = sum(int((pair.expected != pair.expected.round()).sum()) for pair in pairs)
    # Every sufficiently large float is a whole number.
    are_whole = all(
        ((pair.actual == pair.actual.round()) & (np.abs(pair.actual) < 1e9)).all() for pair in pairs
    )
    return (
        create_diagnosis("whole-numbers", name=name) if are_whole and fraction_count > 2 else None
    )


def diagnose_non_finite(pairs: Sequence[OutputPair], name: str) -> Diagnosis | None:
    """Return a diagnosis if the output `name` holds NaN or infinity on a short case."""
    if all(is_finite(pair.actual) for pair in pairs if not pair.case.long):
        return None
    is_ever_finite = any(is_finite(pair.actual) for pair in pairs)
    entry = "not-a-number.some-cases" if is_ever_finite else "not-a-number"
    return create_diagnosis(entry, name=name)


def _list_comparable_passes(evaluation: Evaluation) -> list[Case]:
    """Return the cases that the first wrong output passes, in the groups in which it also fails.

    Another group differs in more than its sizes, and a random function can pass a case by chance.
    """
    if evaluation.key.part.sampling:
        return []
    failed_cases = evaluation.failed_cases[evaluation.first_wrong_index]
    failed_groups = {case.group for case in failed_cases}
    return [
        case
        for case in evaluation.call_results
        if case.group in failed_groups and case not in failed_cases
    ]


def diagnose_fixed_size(evaluation: Evaluation) -> Diagnosis | None:
    """Return a diagnosis if the part passes exactly the cases with one row or column count."""
    failed_cases = evaluation.failed_cases[evaluation.first_wrong_index]
    passed_cases = _list_comparable_passes(evaluation)
    if min(len(passed_cases), len(failed_cases)) < 2:
        return None
    shapes = {case: evaluation.key.get_data_shape(case) for case in evaluation.call_results}
    for axis, axis_name in enumerate(("rows", "columns")):
        # A slice, since a case may lack this axis.
        passed_sizes = {shapes[case][axis : axis + 1] for case in passed_cases}
        size = passed_sizes.pop() if len(passed_sizes) == 1 else ()
        if size and all(shapes[case][axis : axis + 1] != size for case in failed_cases):
            part = evaluation.key.part
            if len(set(evaluation.failed_cases) - {frozenset()}) == 1:
                return create_diagnosis("one-size-only", size=size[0], axis=axis_name)
            name = part.outputs[evaluation.first_wrong_index]
            return create_diagnosis("one-size-only.output", name=name, size=size[0], axis=axis_name)
    return None


def _describe_shape(shape: Shape) -> str:
    if len(shape) < 2:
        return "a vector" if shape else "a single number"
    return "a row" if shape[0] == 1 else "a matrix"


def diagnose_unhandled_shape(evaluation: Evaluation) -> Diagnosis | None:
    """Return a diagnosis if the kind of input (number, vector, row, matrix) decides what fails."""
    index = evaluation.first_wrong_index
    failed_cases = evaluation.failed_cases[index]
    passed_cases = _list_comparable_passes(evaluation)
    failed_shapes, passed_shapes = (
        {_describe_shape(evaluation.key.get_data_shape(case)) for case in cases}
        for cases in (failed_cases, passed_cases)
    )
    if min(len(passed_cases), len(failed_cases)) < 2 or failed_shapes & passed_shapes:
        return None
    # Every array failing is one symptom, and not three.
    if len(failed_shapes) > 2 and passed_shapes == {_describe_shape(())}:
        failed_shapes = {"every array"}
    return create_diagnosis(
        "unhandled-shape",
        name=evaluation.key.part.outputs[index],
        failed=" or ".join(sorted(failed_shapes)),
        passed=_join_with_and(sorted(passed_shapes)),
    )


def _join_with_and(items: Sequence[object]) -> str:
    *leading, last = map(str, items)
    return f"{', '.join(leading)} and {last}" if leading else last


def _describe_ignored_input(
    base_case: Case, ignored: Sequence[Perturbation], output_names: Sequence[str]
) -> Diagnosis:
    if names := [each.argument for each in ignored if each.change == "whole"]:
        # With a fixed number of steps, an iteration can converge wherever it starts.
        counts = [name for name in names if isinstance(base_case.arguments[name], int)]
        entry = "ignored-argument.output" if len(output_names) > 1 else "ignored-argument"
        entry = "ignored-argument.start" if names == [output_names[0]] else entry
        return create_diagnosis(entry, name=output_names[0], names=_join_with_and(counts or names))
    argument, unit = ignored[0].argument, ignored[0].change
    numbers = [each.number for each in ignored if (each.argument, each.change) == (argument, unit)]
    size = np.asarray(base_case.arguments[argument]).shape[1 if unit == "column" else 0]
    return create_diagnosis(
        "ignores-some-input",
        name=output_names[0],
        argument=argument,
        size=f"{size} {unit if size == 1 else _PLURALS[unit]}",
        unit=unit if len(numbers) == 1 else _PLURALS[unit],
        numbers=_join_with_and(numbers),
    )


def diagnose_ignored_input(
    cases: PerturbedCases,
    first_outputs: Mapping[Case, Value],
    evaluation: Evaluation,
    run_cases: Callable[[Sequence[Case]], Mapping[Case, Value]] = lambda _: {},
) -> Diagnosis | None:
    """Return a diagnosis if the function ignores an input or depends on row order, or else None.

    `first_outputs` has the student's first output on the base case, and on each perturbed case
    whose call returned. `evaluation` has an earlier call on the base case. `run_cases` returns
    the first outputs on further cases, which test whether an input is ignored everywhere.
    """
    base_output = first_outputs.get(cases.base_case)
    if not isinstance(base_output, np.ndarray) or not is_finite(base_output):
        return None
    part, earlier_outputs = evaluation.key.part, evaluation.actual_outputs.get(cases.base_case)
    if earlier_outputs and not is_close(
        base_output, earlier_outputs[0], cases.base_case, output_index=0
    ):
        return create_diagnosis("not-repeatable", name=part.outputs[0])
    # A rounded result can hide the effect of a changed input.
    is_rounded = np.array_equal(base_output, base_output.round(1))
    ignored, depends_on_order = [], False
    for perturbation in cases.perturbations:
        output = first_outputs.get(perturbation.case)
        if not isinstance(output, np.ndarray):
            continue
        if perturbation.change == "order":
            depends_on_order |= not is_close(
                output, base_output, cases.base_case, _SHUFFLE_TOLERANCE, output_index=0
            )
        elif part.compare and perturbation.change != "whole":
            # A selected answer, such as a threshold, need not change with each entry that is read.
            continue
        elif not is_rounded and np.array_equal(output, base_output):
            ignored.append(perturbation)
    if ignored:
        if confirmed := confirm_ignored_inputs(evaluation, cases.base_case, ignored, run_cases):
            return _describe_ignored_input(cases.base_case, confirmed, part.outputs)
        fields = {"name": part.outputs[0], "argument": ignored[0].argument}
        return create_diagnosis("ignores-some-input.conditional", **fields)
    # If many answers are correct, the order may select among them.
    return create_diagnosis("depends-on-order") if depends_on_order and not part.compare else None
