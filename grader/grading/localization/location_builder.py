"""`LocationBuilder`: gives each suspect its traced values and its note."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from grader.grading.localization.data_flow import DataFlow
from grader.grading.localization.edit_titles import describe_edit
from grader.grading.localization.locations import MAX_LOCATION_COUNT, create_location, list_values
from grader.grading.localization.model import ProgramStatement
from grader.grading.localization.search import Repair
from grader.grading.localization.selection import must_change_line
from grader.grading.localization.suspect import Suspect
from grader.grading.localization.trace import Step
from grader.report.model import Location
from grader.values import Value, are_identical


class WrongValue(NamedTuple):
    """The first wrong output of a part that has one correct result."""

    value: Value


class ErrorSite(NamedTuple):
    """The statement and the line that raised, and the variables at the start of its function."""

    statement: ProgramStatement
    line: int
    arguments: Mapping[str, Value]


class LocationBuilder:
    """Creates the locations of a failed call whose trace is `steps`."""

    def __init__(
        self,
        flow: DataFlow,
        steps: Sequence[Step],
        wrong_value: WrongValue | None,
        error_site: ErrorSite | None,
    ) -> None:
        self._flow, self._steps = flow, steps
        self._wrong_value, self._error_site = wrong_value, error_site

    def _select_step(self, suspect: Suspect, wrong_step: Step | None) -> Step | None:
        """Return the execution of `suspect` that led to `wrong_step`, or else its last."""
        steps = [step for step in self._steps if step.statement is suspect.statement]
        if wrong_step and (earlier := [s for s in steps if s.position <= wrong_step.position]):
            return earlier[-1]
        return steps[-1] if steps else None

    def _is_wrong_step(self, step: Step | None, suspect: Suspect) -> bool:
        """Return whether `step` is known to have assigned a wrong value."""
        if step is None or self._wrong_value is None:
            return False
        actual = self._wrong_value.value
        return step is suspect.step or any(are_identical(each, actual) for each in step.values)

    def create_locations(
        self, suspects: Sequence[Suspect], repair: Repair | None
    ) -> list[Location]:
        """Return a location for each of the first distinct lines of `suspects`."""
        wrong_step = next((each.step for each in suspects if each.step), None)
        locations: dict[tuple[object, int], Location] = {}
        has_marked_value = False
        for suspect in suspects:
            statement, line = suspect.statement, suspect.statement.line
            is_repaired = repair is not None and repair.edit.statement_index == statement.index
            line += repair.edit.line_offset if repair and is_repaired else 0
            step = self._select_step(suspect, wrong_step)
            before = step.before if step else {}
            if self._error_site and statement is self._error_site.statement:
                own_steps = [s for s in self._steps if s.statement.function == statement.function]
                before = own_steps[-1].after if own_steps else self._error_site.arguments
                step, line = None, self._error_site.line
            is_wrong = not has_marked_value and (is_repaired or self._is_wrong_step(step, suspect))
            values = list_values(statement, before, step, is_wrong and statement.kind != "loop")
            has_marked_value |= any(each.is_first_wrong for each in values)
            messages, is_confirmed = [suspect.message], False
            if repair and is_repaired and repair.is_confirmed:
                # The cause of an edit is in the diagnosis, and says more than its kind.
                messages.append(describe_edit(None if repair.edit.cause else repair.edit.kind))
                is_confirmed = must_change_line(repair, self._flow)
            source = statement.function.source
            location = create_location(source, line, messages, values, is_confirmed)
            locations.setdefault((source, line), location)
        return list(locations.values())[:MAX_LOCATION_COUNT]
