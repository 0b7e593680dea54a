"""Ranks the statements of a solution that returns a wrong value, raises, or does not finish."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from grader.execution import limits
from grader.grading.localization.data_flow import DataFlow
from grader.grading.localization.flow_evidence import (
    find_counter_faults,
    find_discarded_expressions,
    find_duplicate_expressions,
    find_early_returns,
    find_invariant_sums,
    find_last_iteration_outputs,
    find_misplaced_initializations,
    find_missing_return,
    find_modified_aliases,
    find_nonzero_initializations,
    find_overwritten_variables,
    find_repeated_updates,
    find_reused_counters,
    find_unused_values,
)
from grader.grading.localization.insertions import (
    find_insertion_points,
    find_missing_initialization,
    find_missing_stores,
)
from grader.grading.localization.model import ProgramStatement
from grader.grading.localization.reference_evidence import DeviationAnalysis
from grader.grading.localization.suspect import (
    Suspect,
    count_operators,
    estimate_prior,
    has_fixed_range,
)
from grader.grading.localization.trace import Step
from grader.grading.localization.trace_evidence import Failure, TraceAnalysis
from grader.values import Value, get_squeezed_shape

_EXIT = re.compile(r"\s*+(break|continue|return)\b")
_PRODUCT = re.compile(r"[*@]|\b(?:dot|matmul)\(")
_SCALING = re.compile(r"/|\bmean\b|\b0?\.5\b")
#: The factors on a statement's prior: for each dependency between it and the output, if it only
#: contributes to correct values, if it scales an output that is a multiple of the expected one, and
#: if it reads an argument that a diagnosis mentions.
_DISTANCE_FACTOR = 0.93
_EXONERATED_FACTOR = 0.25
_SCALING_FACTOR = 1.3
_KEYWORD_FACTOR = 1.1
#: The factor on the prior of a statement whose values the reference computes too.
_MATCHING_FACTOR = 0.5
#: The factor on the score of a statement that the failed case does not execute.
_SKIPPED_FACTOR = 0.5
#: The score of a loop with literal bounds, in a solution that is correct for some sizes.
_FIXED_RANGE_SCORE = 1.2
#: The score of the allocation of an array, if a store into it raises.
_ALLOCATION_SCORE = 0.5
#: The score of a call of the helper that raises.
_CALLER_SCORE = 0.6
#: The score of the function's last statement, which is at fault if the output is never assigned.
_FALLBACK_SCORE = 0.15


def _is_simple_multiple(actual: Value, expected: Value) -> bool:
    """Return whether `actual` is `expected` multiplied or divided by a whole number."""
    if not (isinstance(actual, np.ndarray) and isinstance(expected, np.ndarray)):
        return False
    if get_squeezed_shape(actual) != get_squeezed_shape(expected) or not expected.size:
        return False
    ratios = actual.ravel() / expected.ravel()
    ratio = max(abs(ratios[0]), 1 / abs(ratios[0]))
    return bool(np.allclose(ratios, ratios[0]) and np.isclose(ratio, np.round(ratio)))


def _merge_suspects(suspects: Iterable[Suspect]) -> list[Suspect]:
    """Return one suspect for each statement, by descending score, and then the later first."""
    merged: dict[ProgramStatement, Suspect] = {}
    for suspect in sorted(suspects, key=lambda each: (-each.score, -each.statement.index)):
        best = merged.get(suspect.statement, suspect)
        merged[suspect.statement] = best._replace(
            message=best.message or suspect.message,
            step=best.step or suspect.step,
            edit_kind=best.edit_kind or suspect.edit_kind,
            is_origin=best.is_origin or suspect.is_origin,
        )
    return list(merged.values())


def _find_executed_exits(flow: DataFlow, steps: Sequence[Step]) -> Iterator[Suspect]:
    """Yield each branch in a loop that ran a `break`, `continue` or `return` in `steps`."""
    executed = {step.statement for step in steps}
    for statement in flow.statements:
        if statement.parent_index in (None, statement.loop_index) or statement.loop_index is None:
            continue
        branch = next(flow.list_ancestors(statement))
        if branch in executed and (match := _EXIT.match(statement.text)):
            yield Suspect(branch, 1.35, f"This condition leads to a `{match[1]}` in the loop.")
            # A branch that does other work has a purpose without the exit.
            is_only_child = sum(s.parent_index == branch.index for s in flow.statements) == 1
            yield Suspect(statement, 1.0 if is_only_child else 1.4, edit_kind="removal")


def _demote_skipped_statements(
    suspects: Iterable[Suspect], steps: Sequence[Step]
) -> Iterator[Suspect]:
    """Yield `suspects`, with less weight on the statements in a branch that `steps` never take."""
    executed = {step.statement for step in steps}
    is_complete = 0 < len(steps) < limits.MAX_TRACE_EVENT_COUNT
    for suspect in suspects:
        statement = suspect.statement
        is_skipped = statement not in executed and statement.kind != "branch"
        if is_complete and is_skipped and statement.parent_index is not None:
            yield Suspect(statement, min(suspect.score, 1) * _SKIPPED_FACTOR)
        else:
            yield suspect


def _find_omitted_calls(
    flow: DataFlow,
    failure: Failure,
    deviations: DeviationAnalysis,
    statements: Collection[ProgramStatement],
) -> Iterator[Suspect]:
    """Yield the last correct one of `statements`, if a diagnosis names a part that is not called.

    It must be a plain product, since any other formula may be that part's, written inline.
    """
    reads = set().union(*(each.reads for each in flow.statements))
    names = failure.mentioned_parts - reads - {failure.function.name}
    matching = deviations.list_matching_statements(statements, is_exact=True)
    last = max(matching.intersection(statements), key=lambda each: each.index, default=None)
    if names and last and count_operators(last) == 1 and _PRODUCT.search(last.text):
        message = f"`{min(names)}` is never applied to this value."
        yield Suspect(last, 1.25, message, is_origin=True)


def rank_statements(
    flow: DataFlow, steps: Sequence[Step], failure: Failure, deviations: DeviationAnalysis | None
) -> list[Suspect]:
    """Return the statements that can have caused a wrong value, likeliest first.

    `deviations` is None if the reference's values are not available.
    """
    function = failure.function
    roots = flow.find_output_statements(function, failure.output_index)
    distances = flow.compute_output_slice(function, failure.output_index)
    with np.errstate(all="ignore"):
        analysis = TraceAnalysis(flow, steps, failure, distances)
        is_scaled = _is_simple_multiple(failure.actual, failure.expected)
    exonerated = set(analysis.exonerated)
    for index in failure.correct_indices:
        # A `return` of several expressions computes the wrong output too.
        exonerated.update(s for s in flow.compute_output_slice(function, index) if not s.item_reads)
    suspects = [
        *analysis.suspects,
        *find_overwritten_variables(flow, distances, roots),
        *find_unused_values(flow, roots),
        *find_discarded_expressions(flow),
        *find_missing_return(flow, function),
        *find_reused_counters(flow),
        *find_early_returns(flow),
        *find_last_iteration_outputs(flow, roots),
        *find_misplaced_initializations(flow, distances),
        *find_duplicate_expressions(flow, distances),
        *find_repeated_updates(flow, distances),
        *find_nonzero_initializations(flow, distances),
        *find_missing_stores(flow, roots),
        *find_insertion_points(flow, failure.output_name),
        *find_invariant_sums(flow, distances),
        *find_modified_aliases(flow),
    ]
    for suspect in _find_executed_exits(flow, steps):
        # An algorithm with several correct results usually has a convergence test.
        suspects.append(suspect._replace(message=None) if failure.expected is None else suspect)
    matching_statements: set[ProgramStatement] = set()
    if deviations:
        # A deviation inside another part's function is the fault of the statement that calls it.
        candidates = (distances.keys() - exonerated).intersection(failure.own_statements)
        suspects += deviations.find_suspects(candidates, "sign" in failure.keywords)
        suspects += _find_omitted_calls(flow, failure, deviations, candidates)
        matching_statements = deviations.list_matching_statements(distances)
        if deviations.find_deviating_statement(distances) is None:
            # The output is an intermediate value of the reference, so its last step is incomplete.
            matching_statements -= {each for each in roots if each.loop_index is None}
    for statement, distance in distances.items():
        score = estimate_prior(statement) * _DISTANCE_FACTOR**distance
        if statement in exonerated:
            score *= _EXONERATED_FACTOR
        elif statement in matching_statements:
            score *= _MATCHING_FACTOR
        if is_scaled and _SCALING.search(statement.text):
            score *= _SCALING_FACTOR
        if failure.keywords & statement.reads & set(function.parameters):
            score *= _KEYWORD_FACTOR
        if failure.passes_other_case and has_fixed_range(statement):
            score = _FIXED_RANGE_SCORE
        suspects.append(Suspect(statement, score))
    own_statements = [each for each in flow.statements if each.function == function]
    suspects += [Suspect(each, _FALLBACK_SCORE) for each in own_statements[-1:]]
    return _merge_suspects(_demote_skipped_statements(suspects, steps))


def rank_error_statements(
    flow: DataFlow, statement: ProgramStatement, is_bad_call: bool, origins: Iterable[Suspect]
) -> list[Suspect]:
    """Return the `statement` that raised an error, and those that it depends on, likeliest first.

    With `is_bad_call`, it passed wrong arguments to a correct function, which raised the error.
    `origins` are the earlier statements that the kind of error points to.
    """
    own_score = 0.6 if is_bad_call else 1.2
    # A store also depends on the size that its target was allocated with.
    targets = statement.writes if statement.is_indexed else ()
    origins = [
        *origins,
        *(
            Suspect(each, _ALLOCATION_SCORE)
            for name in targets
            for each in flow.find_definitions(statement.function, name, statement)
            if not each.is_indexed
        ),
    ]
    suspects = [
        Suspect(each, estimate_prior(each) * 0.9**distance if distance else own_score)
        for each, distance in flow.compute_slice([statement]).items()
    ]
    # A helper also raises if its caller passes the wrong values.
    callers = [each for each in flow.statements if statement.function.name in each.reads]
    for each, distance in flow.compute_slice(callers).items():
        suspects.append(Suspect(each, _CALLER_SCORE * estimate_prior(each) ** bool(distance)))
    suspects += [*origins, *find_reused_counters(flow)]
    return _merge_suspects([*suspects, *find_missing_initialization(flow, statement)])


def _find_endless_loop(flow: DataFlow, steps: Sequence[Step]) -> Suspect | None:
    """Return the loop that most probably caused a timeout, or None if there is no loop."""
    loops = [each for each in flow.statements if each.kind == "loop"]
    last_statements = {step.statement for step in steps[len(steps) // 2 :]}

    def rank_loop(loop: ProgramStatement) -> tuple[bool, bool, int]:
        is_active = all(
            each is loop or loop in flow.list_ancestors(each) for each in last_statements
        )
        # A loop without a counter is a `while`, of which the innermost active one does not end.
        return not loop.writes, is_active, -loop.index if loop.writes else loop.index

    if not loops:
        return None
    loop = max(loops, key=rank_loop)
    body = [each for each in flow.statements if loop in flow.list_ancestors(each)]
    variables = {name for each in flow.statements for name in each.writes}
    names = sorted(loop.reads & variables)
    if not loop.writes and names and all(loop.reads.isdisjoint(each.writes) for each in body):
        return Suspect(loop, 1, f"No line in this loop assigns `{names[0]}`.")
    return Suspect(loop, 1, "This loop did not finish in time.")


def rank_timeout_statements(flow: DataFlow, steps: Sequence[Step]) -> list[Suspect]:
    """Return the faulty updates of the endless loop's condition, and then that loop."""
    loop = _find_endless_loop(flow, steps)
    return _merge_suspects([*find_counter_faults(flow, loop.statement), loop]) if loop else []
