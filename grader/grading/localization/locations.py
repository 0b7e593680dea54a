"""Formats a suspect statement as a report's `Location`."""

from collections.abc import Mapping, Sequence

import numpy as np

from grader.grading.localization.model import ProgramStatement
from grader.grading.localization.trace import Step
from grader.report.model import Location, VariableValue
from grader.submission.source import SourceFile
from grader.values import Value, format_value

MAX_LOCATION_COUNT = 3
MAX_VALUE_COUNT = 6
_MAX_CODE_CHARACTERS = 200


def list_values(
    statement: ProgramStatement, before: Mapping[str, Value], step: Step | None, is_wrong: bool
) -> tuple[VariableValue, ...]:
    """Return the numbers that `statement` read from `before`, and those that `step` assigned."""
    assigned = step.assigned if step else {}
    if step and statement.kind == "return" and len(step.values) == 1:
        assigned = {"return": step.values[0]}
    names = [name for name in before if name in statement.reads and name not in assigned]
    variables = {name: before[name] for name in names} | assigned
    language = statement.function.source.language
    values = [
        VariableValue(
            name=name,
            value=format_value(value, language),
            is_first_wrong=is_wrong and name == next(iter(assigned), None),
        )
        for name, value in variables.items()
        if isinstance(value, np.ndarray)
    ]
    return tuple(values[-MAX_VALUE_COUNT:])


def create_location(
    source: SourceFile,
    line_number: int,
    messages: Sequence[str | None] = (),
    values: tuple[VariableValue, ...] = (),
    confirmed: bool = False,
) -> Location:
    """Return the location of a line of `source.text`. Items of `messages` may be None."""
    cell, line = source.get_cell_position(line_number)
    return Location(
        file=str(source.path),
        cell=cell,
        line=line,
        confirmed=confirmed,
        code=(source.get_line(line_number) or "").strip()[:_MAX_CODE_CHARACTERS],
        message=" ".join(filter(None, messages)) or None,
        values=values,
    )
