"""Removes the sentences of a diagnosis that do not apply to the student's code.

A message is written for every solution with the same outputs, so its hints are guesses.
"""

import re
from dataclasses import replace

from grader.diagnosis import Diagnosis
from grader.grading.localization.model import Program
from grader.judge.causes.refinement import cites_line, is_symptom
from grader.report.model import PartReport

_SENTENCE_BOUNDARY = re.compile(r"(?<=\w\.|[)\]`]\.) (?=[A-Z])")
_HINT = re.compile(
    r"(?:Check|Compare|Either|Look for|Look at (?!line)|Or|Print|Remember|In \w+, remember)\b"
)
_OTHER_LANGUAGES = {
    "python": re.compile(r"In Octave,"),
    "octave": re.compile(r"In (?:Python|numpy),"),
}
_LOOP = r"\b(?:for|while|do)\b"
#: For each construct that a hint can name, the code that has it.
_CONSTRUCTS = {
    r"loop": _LOOP,
    r"\bindex\b": rf"{_LOOP}|[\w)\]]\[|[(,] ?(?::|\d+ ?[,):])",
    r"branch|condition|continue": r"\b(?:if|while|until|switch|where)\b|[<>]|[=!~]=",
    r"clip|maximum|minimum": r"clip|max|min",
    r"absolute value": r"abs\(",
    r"DataFrame": r"DataFrame|\bpd\.|pandas",
    r"polyval": r"polyval",
    r"norm\b": r"norm\(",
}


def _names_absent_constructs(sentence: str, code: str) -> bool:
    """Return whether `sentence` names constructs, and `code` has none of them."""
    patterns = [pattern for name, pattern in _CONSTRUCTS.items() if re.search(name, sentence)]
    return bool(patterns) and not any(re.search(each, code) for each in patterns)


def _filter_message(diagnosis: Diagnosis, language: str, code: str, is_located: bool) -> Diagnosis:
    is_established = cites_line(diagnosis) or (is_located and not is_symptom(diagnosis))
    sentences = [
        each
        for each in _SENTENCE_BOUNDARY.split(diagnosis.message)
        if not _OTHER_LANGUAGES[language].match(each)
        and not (_HINT.match(each) and (is_established or _names_absent_constructs(each, code)))
    ]
    return replace(diagnosis, message=" ".join(sentences) or "Look at the marked line.")


def filter_messages(report: PartReport, program: Program) -> PartReport:
    """Return `report` without the advice for another language, or for code that `program` lacks.

    A diagnosis whose line is established loses every hint.
    """
    if not report.locations:
        return report
    language = program.functions[0].source.language
    code = "\n".join(each.text for each in program.statements)
    is_located = any(each.confirmed for each in report.locations)
    diagnoses = (_filter_message(each, language, code, is_located) for each in report.diagnoses)
    return replace(report, diagnoses=tuple(diagnoses))
