"""Selects the public cases on which the edits of a search run first."""

from grader.exercise.case import Case
from grader.grading.localization.reference_evidence import select_generic_case
from grader.judge.evaluation import Evaluation
from grader.values import get_squeezed_shape


def select_search_case(evaluation: Evaluation) -> Case | None:
    """Return a generic short case that fails the first wrong output, and the most others."""
    failed_cases = evaluation.failed_cases[evaluation.first_wrong_index]
    index = evaluation.first_wrong_index

    def rank_case(case: Case) -> tuple[bool, int]:
        # An edit that corrects a shape changes nothing where the shape is correct by chance.
        actual = evaluation.actual_outputs.get(case) if evaluation.key.part.returns_values else None
        outputs = (actual, evaluation.get_expected(case)) if actual else ()
        shapes = {get_squeezed_shape(each[index]) for each in outputs}
        return len(shapes) > 1, sum(case in cases for cases in evaluation.failed_cases)

    ranks = {
        case: rank_case(case)
        for case in evaluation.call_results
        if case in (evaluation.errors or failed_cases) and not case.long
    }
    cases = [case for case, rank in ranks.items() if rank == max(ranks.values())]
    return select_generic_case(cases) if cases else None


def select_second_case(evaluation: Evaluation) -> Case:
    """Return a case on which two faults interact little: one of a single step, or the smallest."""
    failed_cases = evaluation.failed_cases[evaluation.first_wrong_index]
    cases = [
        case
        for case in evaluation.call_results
        if case in failed_cases and any(type(e) is int and e == 1 for e in case.arguments.values())
    ]
    return select_generic_case(cases) if cases else evaluation.select_case_to_report()
