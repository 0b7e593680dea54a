"""The order in which diagnoses are tried. A wrong diagnosis is worse than none.

The first diagnosis concerns the first wrong output, which the report's example shows. A list of
known mistakes alone accounts for every wrong output: partial credit relies on that.
"""

from collections.abc import Callable, Collection

import numpy as np

from grader.answer_key.model import WrongOutputs
from grader.diagnosis import Diagnosis, create_diagnosis
from grader.judge.evaluation import Evaluation
from grader.judge.groups import diagnose_failed_groups
from grader.judge.heuristics import diagnose_fixed_size
from grader.judge.kinds import get_part_kind
from grader.judge.lessons import diagnose_lessons
from grader.judge.mistake_search import MistakeMatch, find_mistakes, list_single_matches
from grader.judge.structure import diagnose_swapped_outputs
from grader.values import Complex, is_finite
lazy from grader.judge.misshapen_mistakes import diagnose_misshapen_mistake

#: The diagnoses that concern every output at once.
_WHOLE_RESULT_IDS = ("outputs-swapped", "missing-return")


def _diagnose_later_outputs(
    evaluation: Evaluation, wrong: WrongOutputs, explained_indices: Collection[int]
) -> tuple[list[Diagnosis], list[str]]:
    """Return the diagnoses of the further wrong outputs, and the names of those that have none."""
    part = evaluation.key.part
    explained = {evaluation.first_wrong_index, *explained_indices}
    diagnoses: list[Diagnosis] = []
    unexplained_names = []
    for index, name in enumerate(part.outputs):
        if index in explained or evaluation.correct_outputs[index]:
            continue
        if match := find_mistakes(evaluation, wrong, index):
            diagnoses += match.diagnoses
            explained |= match.equal_indices
        elif diagnosis := get_part_kind(part).diagnose_later_output(evaluation, index):
            diagnoses.append(diagnosis)
        else:
            unexplained_names.append(name)
    return diagnoses, unexplained_names


def _find_mistakes_by_later_output(
    evaluation: Evaluation, wrong: WrongOutputs
) -> MistakeMatch | None:
    """Return the mistakes that a later output shows, if they make the first wrong one NaN too."""
    index = evaluation.first_wrong_index
    if index + 1 == len(evaluation.failed_cases):
        return None
    values = (outputs[index] for outputs in evaluation.actual_outputs.values())
    if all(is_finite(value) and not isinstance(value, Complex) for value in values):
        return None
    for later_index in range(index + 1, len(evaluation.failed_cases)):
        if evaluation.correct_outputs[later_index]:
            continue
        match = find_mistakes(evaluation, wrong, later_index)
        if match and index in match.equal_indices:
            return match
    return None


def _diagnose_known_mistakes(evaluation: Evaluation, wrong: WrongOutputs) -> list[Diagnosis]:
    index = evaluation.first_wrong_index
    match = find_mistakes(evaluation, wrong, index)
    match = match or _find_mistakes_by_later_output(evaluation, wrong)
    if match is None:
        return []
    # Two outputs in each other's position can look like a mistake in the first.
    if swapped := diagnose_swapped_outputs(evaluation, index):
        return [swapped]
    later, unexplained_names = _diagnose_later_outputs(evaluation, wrong, match.equal_indices)
    first_name = evaluation.key.part.outputs[index]
    for name in unexplained_names:
        later.append(create_diagnosis("other-output-wrong", name=name, first_name=first_name))
    return list(dict.fromkeys([*match.diagnoses, *later]))


def _diagnose_returned_outputs(
    evaluation: Evaluation, wrong: WrongOutputs, probe_inputs: Callable[[], Diagnosis | None]
) -> list[Diagnosis]:
    part, index = evaluation.key.part, evaluation.first_wrong_index
    kind = get_part_kind(part)
    lesson_diagnoses = diagnose_lessons(evaluation)
    if frozenset().union(*evaluation.failed_cases) <= lesson_diagnoses.keys():
        return list(lesson_diagnoses.values())[:1]
    first = kind.diagnose_outputs(evaluation, wrong)
    if first and first.id in _WHOLE_RESULT_IDS:
        return [first]
    mistakes: list[Diagnosis] = []
    if first and first.id == "wrong-shape":
        first, *mistakes = diagnose_misshapen_mistake(evaluation, wrong, first)
    rejection = evaluation.get_rejection(index)
    first = first or rejection
    if first is None and index == 0:
        first = probe_inputs()
    first = first or kind.diagnose_symptom(evaluation) or diagnose_failed_groups(evaluation)
    later, _ = _diagnose_later_outputs(evaluation, wrong, ())
    if first is None and not later:
        first = next(iter(lesson_diagnoses.values()), None)
    if first is None and (later or not kind.logs_dependencies):
        first = _compare_later_outputs(evaluation)
    return list(dict.fromkeys(filter(None, [first, *mistakes, rejection, *later]))) if first else []


def _compare_later_outputs(evaluation: Evaluation) -> Diagnosis | None:
    """Return whether the outputs after the first wrong one are wrong too, if there are any."""
    index = evaluation.first_wrong_index
    name, *later_names = evaluation.key.part.outputs[index:]
    if later_names and evaluation.select_case_to_report() in evaluation.jointly_failed_cases:
        return create_diagnosis("earlier-step-wrong.joint", names=" or ".join([name, *later_names]))
    for later_name, cases in zip(later_names, evaluation.failed_cases[index + 1 :], strict=True):
        if cases:
            is_separate = evaluation.select_case_to_report() not in cases
            entry = "separate-mistakes" if is_separate else "earlier-step-wrong"
            return create_diagnosis(entry, name=name, other_name=later_name)
    if not later_names:
        return None
    others = " and ".join(later_names) + (" are" if len(later_names) > 1 else " is")
    return create_diagnosis("last-step-wrong", name=name, others=others)


def diagnose_failure(
    evaluation: Evaluation, wrong: WrongOutputs, probe_inputs: Callable[[], Diagnosis | None]
) -> list[Diagnosis]:
    """Return the diagnoses of a failed evaluation, which may be none.

    `probe_inputs` runs the student's code again to find what it ignores, so it is called late.
    """
    with np.errstate(all="ignore"):
        if diagnoses := _diagnose_known_mistakes(evaluation, wrong):
            return diagnoses
        if evaluation.errors:
            error = evaluation.errors[evaluation.select_case_to_report()]
            return list(filter(None, [diagnose_fixed_size(evaluation), error.diagnosis]))
        if evaluation.diagnoses:
            return list(evaluation.diagnoses)
        return _diagnose_returned_outputs(evaluation, wrong, probe_inputs)


def has_single_cause(evaluation: Evaluation, wrong: WrongOutputs) -> bool:
    """Return whether one known mistake, or one exact relation, gives the first wrong output."""
    with np.errstate(all="ignore"):
        if len(list_single_matches(evaluation, wrong, evaluation.first_wrong_index)) == 1:
            return True
        return get_part_kind(evaluation.key.part).diagnose_relation(evaluation, wrong) is not None


def has_known_cause(evaluation: Evaluation, wrong: WrongOutputs) -> bool:
    """Return whether one known mistake, or two at once, give the first wrong output."""
    with np.errstate(all="ignore"):
        return find_mistakes(evaluation, wrong, evaluation.first_wrong_index) is not None
