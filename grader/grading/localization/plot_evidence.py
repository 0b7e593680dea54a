"""Ranks the statements of a wrong plot, by the calls that its diagnoses concern."""

import re
from collections.abc import Iterator, Sequence

from grader.diagnosis import Diagnosis
from grader.grading.localization.data_flow import DataFlow
from grader.grading.localization.model import ProgramStatement
from grader.grading.localization.suspect import Suspect, is_size_query

_DRAWING = re.compile(r"\b(?:plot|scatter|line|bar|hist|stem|errorbar) ?\(")
_LABEL = re.compile(r"\b(?:set_)?([xy])label\b")
_RESET = re.compile(r"\b(?:figure|subplots?|clf|cla|close|show)\b")
_OTHER_TEXT = re.compile(r"\b(?:legend|title|set_title|label)\b")
_CONVERSION = re.compile(r"\b(?:ravel|flatten|array|asarray|reshape)\(|\(:\)")
_LABEL_IDS = ("axis-unlabelled", "labels-swapped")


def _rank_label_statements(statements: Sequence[ProgramStatement]) -> list[ProgramStatement]:
    """Return the statements that can have left an axis without its label, likeliest first."""
    drawings = [each for each in statements if _DRAWING.search(each.text)]
    labels = [(each, match) for each in statements if (match := _LABEL.search(each.text))]
    indices = [each.index for each in (*drawings, *(statement for statement, _ in labels))]
    between = [each for each in statements if indices and min(indices) < each.index < max(indices)]
    resets = [each for each in between if _RESET.search(each.text)]
    uncalled = [each for each, match in labels if not each.text.startswith("(", match.end())]
    repeated = [
        each
        for index, (each, match) in enumerate(labels)
        if any(match[1] == earlier[1] for _, earlier in labels[:index])
    ]
    # In matplotlib, only the module has `xlabel`, and only an `Axes` has `set_xlabel`.
    foreign = [e for e, _ in labels if re.match(r"(?:ax|fig)\w*\.[xy]label|plt\.set_", e.text)]
    texts = [each for each in statements if _OTHER_TEXT.search(each.text)]
    others = [each for each, _ in labels] or texts or statements[-1:]
    return [*resets, *uncalled, *foreign, *repeated] or list(others)


def _rank_data_statements(
    flow: DataFlow, drawings: Sequence[ProgramStatement]
) -> Iterator[ProgramStatement]:
    """Yield the assignments that `drawings` read their points from, and then `drawings`."""
    for source in sorted(flow.compute_slice(drawings), key=lambda each: each.index):
        is_data = source.kind == "assignment" and not is_size_query(source)
        is_data &= not _CONVERSION.search(source.text)
        if is_data and not source.reads.isdisjoint(source.function.parameters):
            yield source
    yield from drawings


def rank_plot_statements(
    flow: DataFlow, statements: Sequence[ProgramStatement], diagnoses: Sequence[Diagnosis]
) -> list[Suspect]:
    """Return a suspect among `statements` for each of `diagnoses`. There may be none."""
    drawings = [each for each in statements if _DRAWING.search(each.text)]
    ranked: list[ProgramStatement] = []
    for diagnosis in diagnoses:
        if diagnosis.id in _LABEL_IDS:
            ranked += _rank_label_statements(statements)[:2]
        elif diagnosis.id == "plots-other-data":
            ranked += _rank_data_statements(flow, drawings)
        else:
            ranked += drawings
    return [Suspect(each, 1) for each in dict.fromkeys(ranked)]
