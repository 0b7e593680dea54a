"""Replaces the text of a diagnosis that states a symptom with one that states its cause."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from grader.answer_key.model import WrongOutputs
from grader.diagnosis import Diagnosis, create_diagnosis
from grader.judge.causes import errors, notation, outputs, symptoms
from grader.judge.causes.blocks import Node, build_nodes
from grader.judge.causes.context import MAX_BODY_CHARACTERS, FailureContext
from grader.judge.causes.defects import diagnose_reused_counter, scan_defects
from grader.judge.evaluation import Evaluation
from grader.judge.kinds import get_part_kind
from grader.submission.functions import FunctionDefinition

type _Rule = Callable[[FailureContext], Diagnosis | None]

_STORAGE_RULES = (outputs.diagnose_overwritten_output, outputs.diagnose_misnamed_output)
_OUTPUT_RULES = (
    *_STORAGE_RULES,
    notation.diagnose_decimal_comma,
    notation.diagnose_unbracketed_outputs,
    notation.diagnose_dropped_output,
    outputs.diagnose_assigning_condition,
    outputs.diagnose_vector_condition,
    outputs.diagnose_loop_to_length,
)
_ERROR_RULES = (
    *_STORAGE_RULES,
    notation.diagnose_unbracketed_outputs,
    errors.diagnose_indexed_argument,
    errors.diagnose_one_based_index,
    errors.diagnose_misshapen_operand,
    errors.diagnose_extra_ones_column,
    errors.diagnose_row_vector,
    errors.diagnose_size_vector,
    errors.diagnose_matrix_product,
    errors.diagnose_matrix_division,
    errors.diagnose_element_wise_product,
    errors.diagnose_sliced_vector,
    errors.diagnose_fixed_length,
    errors.diagnose_row_for_column,
    errors.diagnose_singular_product,
)
#: These diagnoses may be what a wrong count causes.
_COUNT_SYMPTOM_IDS = ("constant-factor", "index-out-of-range")
#: These diagnoses state no cause, so a defect in the source replaces them.
_SYMPTOM_IDS = (
    "constant-result",
    "depends-on-order",
    "diverges",
    "earlier-step-wrong",
    "failed-lesson",
    "ignored-argument",
    "ignores-some-input",
    "last-step-wrong",
    "later-steps-wrong",
    "one-size-only",
    "returns-argument",
    "separate-mistakes",
    "some-entries-wrong",
    "wrong-shape",
)
#: These have several possible causes too, of which only a repair selects one.
_AMBIGUOUS_IDS = (
    "bad-call",
    "other-output-wrong",
    "second-mistake",
    "unhandled-shape",
    "wrong-type",
)
#: These describe the failure precisely, so a cause is added to their title.
_OBSERVATION_IDS = (
    "constant-factor",
    "constant-offset",
    "copies",
    "group-wrong",
    "index-zero",
    "integer-truncation",
    "no-such-key",
    "not-a-number",
    "output-never-set",
    "transposed",
    "whole-numbers",
    "wrong-sign",
)
#: For the id of an error, the entry whose title states no cause. Its other titles do.
_GENERIC_ERROR_ENTRIES = {
    "index-out-of-range": "index-out-of-range.python",
    "shapes-do-not-fit": "shapes-do-not-fit.python",
}
#: The data-flow rules take quadratic time, so they skip a function with more statements.
_MAX_STATEMENT_COUNT = 150


def cites_line(diagnosis: Diagnosis) -> bool:
    """Return whether `diagnosis` cites a line, as each that states a defect in the source does."""
    return bool(re.search(r"\b[Ll]ine \d", diagnosis.message))


def is_symptom(diagnosis: Diagnosis) -> bool:
    """Return whether `diagnosis` states no cause. One that a rule has restated cites a line."""
    if diagnosis.id in _GENERIC_ERROR_ENTRIES:
        return diagnosis.title == create_diagnosis(_GENERIC_ERROR_ENTRIES[diagnosis.id]).title
    return diagnosis.id in (*_SYMPTOM_IDS, *_AMBIGUOUS_IDS) and not cites_line(diagnosis)


def is_observation(diagnosis: Diagnosis) -> bool:
    """Return whether `diagnosis` says exactly how the result is wrong, and not why."""
    return diagnosis.id in _OBSERVATION_IDS and not cites_line(diagnosis)


def _diagnose_count_as_factor(context: FailureContext) -> Diagnosis | None:
    """Return a wrong count, if the known mistake is one factor, which has several causes."""
    cause, evaluation = outputs.diagnose_element_count(context), context.evaluation
    if cause is None:
        return None
    with np.errstate(all="ignore"):
        relation = get_part_kind(evaluation.key.part).diagnose_relation(evaluation, WrongOutputs())
    # With a power of m or a sign in the factor, there is a second fault.
    is_plain_factor = relation is not None and re.search(r"factor of [\d./]+$", relation.title)
    return cause if is_plain_factor else None


def _list_rules(
    evaluation: Evaluation, first: Diagnosis | None, is_known_mistake: bool
) -> list[_Rule]:
    rules: list[_Rule] = list(_ERROR_RULES if evaluation.errors else _OUTPUT_RULES)
    is_unexplained = first is None and not evaluation.errors
    if is_unexplained or (first and first.id in _COUNT_SYMPTOM_IDS):
        rules.append(outputs.diagnose_element_count)
    elif is_known_mistake:
        rules.append(_diagnose_count_as_factor)
    if is_unexplained or (first and first.id == "unhandled-shape" and not evaluation.errors):
        rules.append(outputs.diagnose_input_sign)
    if not is_known_mistake and not (first and first.id == "rounded"):
        rules.append(outputs.diagnose_approximate_constant)
    return rules


def _find_observed_cause(
    context: FailureContext, nodes: Sequence[Node], first_id: str | None
) -> Diagnosis | None:
    """Return the cause of a symptom that the call's error or its values show, or None."""
    if first_id == "index-out-of-range":
        return diagnose_reused_counter(context, nodes)
    if context.evaluation.errors:
        return symptoms.diagnose_endless_loop(nodes) if first_id == "endless-loop" else None
    if first_id == "ignores-some-input":
        return symptoms.diagnose_loop_bound(context, nodes)
    if first_id == "later-steps-wrong":
        return symptoms.diagnose_changed_argument(context, nodes)
    if first_id == "depends-on-order":
        return symptoms.diagnose_update_per_example(context, nodes)
    return symptoms.diagnose_aliased_rows(context, nodes) or symptoms.diagnose_constant_condition(
        context, nodes
    )


def _restate_diagnosis(diagnosis: Diagnosis, cause: Diagnosis) -> Diagnosis:
    return replace(diagnosis, title=cause.title, message=cause.message)


def _apply_flow_rules(
    context: FailureContext, diagnoses: Sequence[Diagnosis], is_known: bool
) -> list[Diagnosis]:
    """Return `diagnoses`, with each symptom restated as the defect in the source that causes it."""
    if len(context.statements) > _MAX_STATEMENT_COUNT:
        return list(diagnoses)
    if any("def" in each.blocks for each in context.statements):
        return list(diagnoses)
    evaluation, nodes, results = context.evaluation, build_nodes(context), list(diagnoses)
    first_id = results[0].id if results else None
    defects = [] if evaluation.errors else list(scan_defects(context, nodes))
    later_names = context.output_names[evaluation.first_wrong_index + 1 :]
    causes = [each.diagnosis for each in defects if each.variable not in later_names]
    if first_id is not None and first_id not in _SYMPTOM_IDS:
        # Many causes give an output that is constant or unchanged, so such a match names none.
        is_ambiguous = bool(defects) and outputs.is_constant_or_unchanged(context)
        causes = [
            e.diagnosis for e in defects if is_ambiguous and e.variable == context.output_name
        ]
    if cause := next(iter(causes), None) or _find_observed_cause(context, nodes, first_id):
        results[:1] = [_restate_diagnosis(results[0], cause) if results else cause]
    elif is_known and len(results) == 1:
        # The mistake explains the whole output, so a defect that affects it is its statement.
        for defect in defects:
            if defect.variable not in later_names and defect.variable is not None:
                title = f"{results[0].title}. {defect.diagnosis.title}"
                return [replace(results[0], title=title, message=defect.diagnosis.message)]
    later_causes = [each.diagnosis for each in defects if each.variable in later_names]
    # With more outputs, the diagnosis that concerns each one is not evident.
    if later_causes and len(later_names) == 1:
        if len(results) > 1 and results[-1].id in ("other-output-wrong", *_SYMPTOM_IDS):
            results[-1] = _restate_diagnosis(results[-1], later_causes[0])
        elif len(results) == 1 and not is_known:
            # After a known mistake, a further diagnosis would lower the credit.
            results.append(later_causes[0])
    return results


def refine_diagnoses(
    diagnoses: Sequence[Diagnosis],
    evaluation: Evaluation,
    solution: FunctionDefinition,
    is_known_mistake: Callable[[Diagnosis], bool],
) -> list[Diagnosis]:
    """Return `diagnoses`, with the first one restated if the source of `solution` shows its cause.

    Its id stays, since partial credit refers to it.
    """
    first = next(iter(diagnoses), None)
    has_values = evaluation.key.part.returns_values and not evaluation.all_correct
    is_too_long = len(solution.body) > MAX_BODY_CHARACTERS
    if not has_values or is_too_long:
        return list(diagnoses)
    context = FailureContext(evaluation, solution)
    if first and first.needs_review:
        is_transposed = first.id == "examples-in-columns"
        cause = errors.diagnose_single_product(context) if is_transposed else None
        return [_restate_diagnosis(first, cause) if cause else first, *diagnoses[1:]]
    if not (evaluation.errors or context.pairs):
        cause = notation.diagnose_unbracketed_outputs(context)
        if first and cause:
            return [_restate_diagnosis(first, cause), *diagnoses[1:]]
        return list(diagnoses)
    is_known = bool(first and evaluation.actual_outputs and is_known_mistake(first))
    causes = (rule(context) for rule in _list_rules(evaluation, first, is_known))
    cause = next(filter(None, causes), None)
    if cause is None:
        return _apply_flow_rules(context, diagnoses, is_known)
    if first is None:
        return [cause]
    return [_restate_diagnosis(first, cause), *diagnoses[1:]]
