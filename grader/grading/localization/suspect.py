"""`Suspect`, and what a statement's text alone says about its probability of being faulty."""

import re
from difflib import get_close_matches
from typing import NamedTuple

from grader.grading.localization.model import EditKind, ProgramStatement
from grader.grading.localization.trace import Step
from grader.text import normalize_name

_OPERATOR = re.compile(
    r"\*\*|[-+*/\\^@<>]|==|\b(?:sum|mean|dot|std|sqrt|exp|log|abs|round)\w*\b"
    r"|\b(?:matmul|multiply|subtract|divide|square|power|norm|p?inv|var|cholesky)\("
)
_ALLOCATION = re.compile(r"=\s*+(?:\w+\.)?(?:zeros|empty)\w*\(|=\s*+(?:0\.?0?|\[\s*\])[\s;]*+$")
#: A literal that is probably one data set's size, or a rounded constant.
_FIXED_NUMBER = re.compile(r"^\s*+\w++\s*+=\s*+[1-9](?:\.?\d*|e)[1-9][\s;]*+$")
_FIXED_RANGE = re.compile(r"range\((?:\d+, )?\d+\)|=\s*+\d++\s*+:\s*+\d++[\s);,]*+$")
_PRINT = re.compile(r"(?:print|f?printf|disp|display)\b")
_SIZE_QUERY = re.compile(r"\b(?:len|length|size|shape|numel|rows|columns)\b")

#: The priors of a statement that copies a value, and of one that has a single operator.
COPY_PRIOR, COMPUTATION_PRIOR = 0.3, 0.57


class Suspect(NamedTuple):
    """A statement to look at, and why."""

    statement: ProgramStatement
    #: Up to about 1 for a prior, and up to 2 for specific evidence.
    score: float
    message: str | None = None
    #: The execution that gave the first wrong value, if that is known.
    step: Step | None = None
    #: The kind of edit that the evidence calls for, which takes priority over the others.
    edit_kind: EditKind | None = None
    #: Whether an edit of another statement that passes only compensates for this one's fault.
    is_origin: bool = False


def count_operators(statement: ProgramStatement) -> int:
    """Return the number of operators and mathematical functions in `statement`."""
    return len(_OPERATOR.findall(statement.text))


def is_allocation(statement: ProgramStatement) -> bool:
    """Return whether `statement` only assigns zeros or an empty array, as a starter does."""
    return bool(_ALLOCATION.search(statement.text))


def is_print(statement: ProgramStatement) -> bool:
    """Return whether `statement` only prints."""
    return bool(_PRINT.match(statement.text))


def is_size_query(statement: ProgramStatement) -> bool:
    """Return whether `statement` only assigns the size of an array."""
    has_query = bool(_SIZE_QUERY.search(statement.text)) and not is_allocation(statement)
    return statement.kind == "assignment" and has_query and not count_operators(statement)


def is_fixed_number(statement: ProgramStatement) -> bool:
    """Return whether `statement` assigns a literal such as a data set's size, or 2.718."""
    return bool(_FIXED_NUMBER.search(statement.text))


def has_fixed_range(statement: ProgramStatement) -> bool:
    """Return whether `statement` is a loop whose bounds are literals."""
    return statement.kind == "loop" and bool(_FIXED_RANGE.search(statement.text))


def is_misspelling(name: str, other: str) -> bool:
    """Return whether two variables differ only in case, in underscores or in about one letter."""
    first, second = normalize_name(name), normalize_name(other)
    if name == other or re.findall(r"\d", first) != re.findall(r"\d", second):
        return False
    is_prefix = first.startswith(second) or second.startswith(first)
    return first == second or (not is_prefix and bool(get_close_matches(first, [second], 1, 0.8)))


def estimate_prior(statement: ProgramStatement) -> float:
    """Return the score of `statement` without evidence. Long formulas and literals score most."""
    operator_count, text = count_operators(statement), statement.text
    if statement.kind == "loop" and not statement.writes and operator_count:
        return COMPUTATION_PRIOR
    if statement.kind == "loop":
        return 0.6 if has_fixed_range(statement) else 0.3 + 0.1 * min(operator_count, 2)
    if is_allocation(statement):
        # A store of zero selects an entry, unlike a starter's allocation.
        return 0.45 if statement.is_indexed else 0.1
    if statement.kind == "branch":
        return 0.75
    if is_fixed_number(statement):
        return 1.1
    if operator_count:
        return COMPUTATION_PRIOR + 0.07 * min(operator_count - 1, 6)
    if _SIZE_QUERY.search(text):
        return 0.2
    has_argument_list = "(" in text and "," in text
    return 0.45 if has_argument_list else COPY_PRIOR
