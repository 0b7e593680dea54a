"""Adapts the text of a diagnosis to the student's language and source. Its id stays the same."""

import re
from dataclasses import replace

from grader.diagnosis import Diagnosis, create_diagnosis
from grader.exercise.part import Part
from grader.submission.functions import FunctionDefinition
from grader.submission.model import Submission
from grader.text import spell_name

_UNBOUNDED_LOOP = re.compile(r"\b(?:while|until|itertools|iter|[Ii]nf)\b")
_LOOP = re.compile(r"\b(?:for|while|until)\b")


def _reads_argument(solution: FunctionDefinition, part: Part, name: str) -> bool:
    parameters = dict(zip(part.arguments, solution.parameters, strict=False))
    parameter = parameters.get(name, spell_name(name, solution.source.language))
    return bool(re.search(rf"\b{re.escape(parameter)}\b(?! *+=[^=])", solution.body))


def _restate_ignored_argument(
    diagnosis: Diagnosis, part: Part, solution: FunctionDefinition
) -> Diagnosis:
    """An iteration that converges has the same result from any start, without ignoring it."""
    _, _, names_text = diagnosis.title.partition(" ignores ")
    if diagnosis == create_diagnosis("ignored-argument.start", name=part.outputs[0]):
        names_text = part.outputs[0]
    names = [name for name in re.findall(r"\w+", names_text) if name in part.arguments]
    are_read = names and all(_reads_argument(solution, part, name) for name in names)
    if not (are_read and _LOOP.search(solution.body)):
        return diagnosis
    return create_diagnosis("ignored-argument.read", name=part.outputs[0], names=names_text)


def _restate_timeout(diagnosis: Diagnosis, submission: Submission) -> Diagnosis:
    is_generic = diagnosis.title == create_diagnosis("endless-loop", seconds=0).title
    if not is_generic or any(_UNBOUNDED_LOOP.search(each.code) for each in submission.sources):
        return diagnosis
    return create_diagnosis("endless-loop.bounded", details=diagnosis.message.partition(". ")[0])


def _find_imaginary_unit(solution: FunctionDefinition) -> str | None:
    """Return the name of Octave's imaginary unit that `solution` reads before it assigns that."""
    first_uses = dict(reversed(re.findall(r"(?<![\w.])([ijIJ])\b( *=(?!=))?", solution.body)))
    return min((name for name, assignment in first_uses.items() if not assignment), default=None)


def _restate_absent_output(
    diagnosis: Diagnosis, part: Part, solution: FunctionDefinition
) -> Diagnosis:
    """An output is absent in Octave if the `function` line lists too few."""
    source, outputs = solution.source, ", ".join(part.outputs)
    header = re.search(rf"\bfunction\b([^=\n]{{0,200}}+)=\s*+{solution.name}\b", source.code)
    if header is None or "varargout" in header[1]:
        return diagnosis
    _, line = source.get_cell_position(source.code.count("\n", 0, header.start()) + 1)
    for name in part.outputs[len(re.findall(r"\w+", header[1])) :]:
        fields = {"name": name, "outputs": outputs}
        if diagnosis == create_diagnosis("output-never-set.absent", **fields):
            return create_diagnosis("output-never-set.undeclared", **fields, line=line)
    return diagnosis


def _add_language_hint(diagnosis: Diagnosis, part: Part, solution: FunctionDefinition) -> Diagnosis:
    language = solution.source.language
    for name in part.outputs:
        if diagnosis == create_diagnosis("wrong-unrolling-order", name=name):
            entry = f"wrong-unrolling-order.{language}"
            return create_diagnosis(entry, name=name, details=diagnosis.message)
        fields = {"name": name, "description": "complex numbers"}
        is_complex = diagnosis == create_diagnosis("wrong-type.complex", **fields)
        if language == "octave" and is_complex and (unit := _find_imaginary_unit(solution)):
            fields |= {"unit": unit, "details": diagnosis.message}
            return create_diagnosis("wrong-type.octave", **fields)
    return diagnosis


def adapt_diagnosis(diagnosis: Diagnosis, part: Part, submission: Submission) -> Diagnosis:
    """Return `diagnosis` with only the advice and the names that apply to `submission`."""
    solution = submission.solutions[part.name]
    language = solution.source.language
    if diagnosis.id == "ignored-argument":
        diagnosis = _restate_ignored_argument(diagnosis, part, solution)
    elif diagnosis.id == "endless-loop":
        diagnosis = _restate_timeout(diagnosis, submission)
    elif diagnosis.id == "output-never-set":
        diagnosis = _restate_absent_output(diagnosis, part, solution)
    elif diagnosis.id in ("wrong-unrolling-order", "wrong-type"):
        diagnosis = _add_language_hint(diagnosis, part, solution)
    names = (*part.arguments, *part.results)
    # A name that the student's code has is quoted as it is.
    code_names = set(re.findall(r"\w+", solution.header + solution.body))
    spellings = {name: spell_name(name, language) for name in names if name not in code_names}
    title, message = (
        re.sub(r"\w+", lambda word: spellings.get(word[0], word[0]), text)
        for text in (diagnosis.title, diagnosis.message)
    )
    return replace(diagnosis, title=title, message=message)
