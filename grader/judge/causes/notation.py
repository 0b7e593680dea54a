"""Rules for notation that runs without an error, and does not mean what it seems to."""

import re

from grader.diagnosis import Diagnosis, create_diagnosis
from grader.judge.causes.context import PLACEHOLDER, FailureContext

#: The patterns take quadratic time, so they see only this much of a line.
_MAX_LINE_LENGTH = 300


def _list_lines(context: FailureContext) -> dict[int, str]:
    """Return the lines that have a statement, by number. A comma ends an Octave statement."""
    lines = context.solution.source.code.split("\n")
    return {each.line: lines[each.line - 1][:_MAX_LINE_LENGTH] for each in context.statements}


def diagnose_decimal_comma(context: FailureContext) -> Diagnosis | None:
    """Return a diagnosis if an assignment or a condition has a number such as 0,5, or else None."""
    for line, code in _list_lines(context).items():
        unbracketed, replacement_count = code, int("0," in code)
        while replacement_count:
            unbracketed, replacement_count = re.subn(r"[(\[][^()\[\]]*[)\]]", "?", unbracketed)
        if re.match(r"\s*(?:\w+\?? *=|if\b)[^,(\[{]*(?<![\w.])0,0*[1-9]", unbracketed):
            return create_diagnosis("data-flow.decimal-comma", line=line)
    return None


def diagnose_unbracketed_outputs(context: FailureContext) -> Diagnosis | None:
    """Return a diagnosis if Octave code has `a, b = f(x)`, as in Python, or else None."""
    for line, code in _list_lines(context).items():
        match = re.match(r"\s*(\w+), *\w+ *= *\w+\(", code)
        if context.is_octave and match and match[1] not in ("else", "end", "do"):
            return create_diagnosis("data-flow.unbracketed-outputs", line=line)
    return None


def diagnose_dropped_output(context: FailureContext) -> Diagnosis | None:
    """Return a diagnosis if an Octave call omits the output that the function updates, or None."""
    key, name = context.evaluation.key, context.output_name
    stores = [each for each in context.assignments if each.name == name]
    if not (context.is_octave and len(stores) > 1 and PLACEHOLDER.fullmatch(stores[0].value)):
        return None
    if not all(
        re.match(rf"{name}(?:\([^=]*\))? *(?:\+=|= *{name}\b)", e.statement.code)
        for e in stores[1:]
    ):
        return None
    # A function that reads its data elsewhere computes the output itself.
    matrices = context.find_array_arguments(rank=2)
    code = re.sub(r"\b(?:size|length|rows|columns)\(\w+", "", context.solution.body)
    if any(len(re.findall(rf"\b{matrix}\b", code)) > 1 for matrix in matrices):
        return None
    for each in context.assignments:
        callee = each.value.partition("(")[0].strip()
        if callee in key.part.uses and name in key.definition.get_part(callee).outputs[1:]:
            fields = {"name": name, "function": callee, "line": each.statement.line}
            return create_diagnosis("data-flow.dropped-output", **fields)
    return None
