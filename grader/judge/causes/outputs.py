"""Rules for a function that returns a wrong output. Each needs evidence from values and source."""

import math
import re
from itertools import permutations

import numpy as np

from grader.diagnosis import Diagnosis, create_diagnosis
from grader.judge.causes.context import PLACEHOLDER, Assignment, FailureContext
from grader.judge.comparison import is_close
from grader.judge.pairs import predicts_actual

_DECIMAL_LITERAL = re.compile(r"(?<![\w.])(?:\d\.\d++|1e-\d++)(?![\w.])")
#: Each constant's value, and the expression to use for it in Python and in Octave.
_CONSTANTS = {"e": (math.e, "np.exp", "exp"), "π": (math.pi, "np.pi", "pi")}
#: The largest relative error that a rounded constant is taken to explain.
_APPROXIMATION_TOLERANCE = 0.02
#: With fewer entries of one sign, they could all be wrong by chance.
_MIN_ENTRY_COUNT = 4
_SCALAR_CONDITION = re.compile(
    r"\b(?:any|all|sum|mean|max|min|size|length|numel|rows|columns|is\w+|nargin)\b|\(\d"
)


def _is_uncomputed(context: FailureContext, allows_argument: bool) -> bool:
    """Return whether the first wrong output is always unset, empty, 0, or maybe an argument."""
    evaluation, pairs = context.evaluation, context.pairs
    if evaluation.errors:
        diagnoses = [error.diagnosis for error in evaluation.errors.values()]
        return all(each and each.id == "output-never-set" for each in diagnoses)
    if not any(pair.actual.any() for pair in pairs):
        return True
    argument = pairs[0].case.arguments.get(context.output_name or "")
    if not allows_argument or not isinstance(argument, np.ndarray):
        return False
    return predicts_actual(pairs, lambda pair: pair.case.arguments[context.output_name or ""])


def is_constant_or_unchanged(context: FailureContext) -> bool:
    """Return whether the first wrong output is an argument, or an array of one repeated value."""
    pairs = context.pairs
    is_constant = all(np.unique(pair.actual).size == 1 for pair in pairs)
    if is_constant and any(pair.actual.size > 1 for pair in pairs):
        return True
    return _is_uncomputed(context, allows_argument=True)


def diagnose_overwritten_output(context: FailureContext) -> Diagnosis | None:
    """Return a diagnosis if the last assignment resets an output that was computed, else None."""
    name = context.output_name
    assignments = [each for each in context.assignments if each.name == name]
    if len(assignments) < 2 or not _is_uncomputed(context, allows_argument=False):
        return None
    *earlier, last = assignments
    if last.statement.blocks or not (last.is_whole and PLACEHOLDER.fullmatch(last.value)):
        return None
    later_code = [each.code for each in context.statements if each.line > last.statement.line]
    if any(re.match(rf"(?!return\b).*\b{name}\b", code) for code in later_code):
        return None
    if all(PLACEHOLDER.fullmatch(each.value) for each in earlier):
        return None
    return create_diagnosis("output-not-stored.overwritten", name=name, line=last.statement.line)


def _is_discarded(context: FailureContext, code: str) -> bool:
    """Return whether the statement `code` only compares, or calls a function of the same file."""
    if re.match(r"\w++(?:[(\[][^=]*[)\]])? *+==", code):
        return True
    call = re.fullmatch(r"(\w++) *+\([^=]*\)[ ;]*", code)
    definition = call and rf"(?:\bdef|\bfunction\b[^=\n]{{0,200}}=) *{call[1]} *\("
    return bool(definition and re.search(definition, context.solution.source.code))


def _is_bookkeeping(context: FailureContext, assignment: Assignment) -> bool:
    """Return whether `assignment` increments a counter, or copies an entry of another output."""
    if not assignment.is_whole and re.fullmatch(r"\w+ *[-+]= *1[ ;]*", assignment.statement.code):
        return True
    element = re.fullmatch(r"(\w++)[(\[][\w, ]*[)\]][ ;]*", assignment.value)
    return bool(
        element and element[1] != context.output_name and element[1] in context.output_names
    )


def diagnose_misnamed_output(context: FailureContext) -> Diagnosis | None:
    """Return a diagnosis if the output is never computed and one variable is never read."""
    name, assignments = context.output_name, context.assignments
    if name is None or not _is_uncomputed(context, allows_argument=True):
        return None
    computed = [each for each in assignments if not PLACEHOLDER.fullmatch(each.value)]
    if any(each.name == name for each in computed):
        return None
    words = re.findall(r"\w+", context.solution.body)
    targets = [each.name for each in assignments]
    header_words = re.findall(r"\w+", context.solution.header)
    unread = {
        each.name: each
        for each in computed
        if words.count(each.name) == targets.count(each.name)
        and each.name not in (*header_words, *context.evaluation.key.part.outputs)
        # A starter may define a size that the student never needs.
        and not re.fullmatch(
            r"(?:len|length|size|numel)\([^()]*\)|\w+\.(?:shape|size)\S*", each.value
        )
    }
    same_spelling = [each for each in unread.values() if each.name.lower() == name.lower()]
    # A statement whose value is discarded may be what should have assigned the output.
    has_discarded_value = any(_is_discarded(context, each.code) for each in context.statements)
    results = [each for each in unread.values() if not _is_bookkeeping(context, each)]
    candidates = same_spelling or ([] if has_discarded_value else results)
    if len(candidates) != 1:
        return None
    other_name, line = candidates[0].name, candidates[0].statement.line
    return create_diagnosis(
        "output-not-stored.misnamed", name=name, other_name=other_name, line=line
    )


def diagnose_assigning_condition(context: FailureContext) -> Diagnosis | None:
    """Return a diagnosis if an Octave condition assigns a number with `=`, or else None."""
    pattern = r"(?:if|elseif)\b[ (]*+(\w++)(?:\([^()=]*+\))? *+= *+[\d.]++[ )]*+"
    for line, code, _ in context.statements:
        if match := re.fullmatch(pattern, code):
            return create_diagnosis("data-flow.assigning-condition", name=match[1], line=line)
    return None


def diagnose_vector_condition(context: FailureContext) -> Diagnosis | None:
    """Return a diagnosis if an Octave `if` outside any loop gives all entries one value."""
    pairs, name = context.pairs, context.output_name
    if not context.is_octave or any(np.unique(pair.actual).size != 1 for pair in pairs):
        return None
    if not any(np.unique(pair.expected).size == 2 for pair in pairs):
        return None
    if any(re.match(r"(?:for|while|do)\b", each.code) for each in context.statements):
        return None
    if not any(each.name == name and "if" in each.statement.blocks for each in context.assignments):
        return None
    for statement in context.statements:
        if re.match(r"if\b.*[<>]", statement.code) and not _SCALAR_CONDITION.search(statement.code):
            return create_diagnosis("vector-condition", name=name, line=statement.line)
    return None


def diagnose_input_sign(context: FailureContext) -> Diagnosis | None:
    """Return a diagnosis if an element-wise output is wrong for exactly one sign of input."""
    part = context.evaluation.key.part
    if len(part.arguments) != 1:
        return None
    # For the negative and the positive inputs, whether each entry of the output is correct.
    verdicts: dict[str, list[bool]] = {"negative": [], "positive": []}
    for case, actual, expected, _ in context.pairs:
        inputs = np.asarray(case.arguments[part.arguments[0]])
        shapes = {np.squeeze(each).shape for each in (inputs, actual, expected)}
        if inputs.dtype.kind not in "if" or len(shapes) != 1:
            return None
        is_correct = np.isclose(actual.ravel(), expected.ravel(), atol=0)
        verdicts["negative"] += is_correct[inputs.ravel() < 0].tolist()
        verdicts["positive"] += is_correct[inputs.ravel() > 0].tolist()
    if min(map(len, verdicts.values())) < _MIN_ENTRY_COUNT:
        return None
    for failed, passed in permutations(verdicts):
        if all(verdicts[passed]) and not any(verdicts[failed]):
            name = part.outputs[context.evaluation.first_wrong_index]
            return create_diagnosis("unhandled-shape.sign", name=name, failed=failed, passed=passed)
    return None


def diagnose_loop_to_length(context: FailureContext) -> Diagnosis | None:
    """Return a diagnosis if an Octave loop to `length` leaves the rest of a matrix wrong."""
    wrong_pairs = [p for p in context.pairs if not is_close(p.actual, p.expected, p.case)]
    if not context.is_octave or not wrong_pairs:
        return None
    for case, actual, expected, _ in wrong_pairs:
        length = max(expected.shape, default=1)
        if not is_close(actual.ravel("F")[:length], expected.ravel("F")[:length], case):
            return None
    values = {each.name: each.value for each in context.assignments}
    for name in context.find_array_arguments(rank=2):
        for statement in context.statements:
            loop = re.match(r"for\b[^:]*: *+(\w++(?: *+\( *+\w++ *+\))?)", statement.code)
            if loop and values.get(loop[1], loop[1]).replace(" ", "") == f"length({name})":
                return create_diagnosis("loop-to-length", name=name, line=statement.line)
    return None


def diagnose_element_count(context: FailureContext) -> Diagnosis | None:
    """Return a diagnosis if a matrix's element count divides, or bounds a loop over its rows."""
    body = context.solution.body
    for name in context.find_array_arguments(rank=2):
        if context.evaluation.key.part.arguments == (name,):
            continue
        for each in context.assignments:
            if not re.fullmatch(rf"{name}\.size|(?:\w+\.size|numel)\( *{name} *\)", each.value):
                continue
            divisor = rf"/ *+(?:\( *+[\d.]++ *+\* *+|\( *+)?{each.name}\b"
            loop_bound = rf"(?:range\((?:0, *+)?|= *+1 *+: *+){each.name}\b"
            is_divided = re.search(rf"\b{each.name} *+/", body)
            if re.search(f"{divisor}|{loop_bound}", body) and not is_divided:
                line = each.statement.line
                return create_diagnosis("element-count", name=name, count_name=each.name, line=line)
    return None


def diagnose_approximate_constant(context: FailureContext) -> Diagnosis | None:
    """Return a diagnosis if the output is nearly correct, and a literal is nearly e, π or 0."""
    pairs, evaluation = context.pairs, context.evaluation
    if evaluation.errors or not pairs:
        return None
    if not all(is_close(p.actual, p.expected, p.case, _APPROXIMATION_TOLERANCE) for p in pairs):
        return None
    name = evaluation.key.part.outputs[evaluation.first_wrong_index]
    for statement in context.statements:
        for literal in _DECIMAL_LITERAL.findall(statement.code):
            fields = {"name": name, "literal": literal, "line": statement.line}
            for constant, (value, *replacements) in _CONSTANTS.items():
                if 1e-9 < abs(float(literal) / value - 1) < 0.01:
                    fields |= {"constant": constant, "replacement": replacements[context.is_octave]}
                    return create_diagnosis("approximate-constant", **fields)
            is_added = re.search(rf"\+ *+{re.escape(literal)}", statement.code)
            if is_added and 1e-9 < float(literal) <= 1e-3:
                return create_diagnosis("approximate-constant.epsilon", **fields)
    return None
