"""Classifies an edit by the tokens that it changes, and by whether it can cause a new mistake."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import pairwise
from typing import NamedTuple

from grader.grading.localization.data_flow import DataFlow
from grader.grading.localization.model import LineEdit, Move, Program, ProgramStatement
from grader.grading.localization.suspect import (
    count_operators,
    is_allocation,
    is_print,
    is_size_query,
)

_TOKEN = re.compile(r"[^\W\d]\w*|\d+(?:\.\d+)?|\*\*|//|&&|\|\||\.[*/^]|[-+*/<>=!~]=|\S")
_CONDITION_HEADER = re.compile(r"(?:if|elseif|while|until)\b(.*?):?")
_LITERAL_STORE = re.compile(r"[\w)\]] ?= ?-?[\d.]+$")
#: No placeholder is negative, so changing such a literal to 0 discards no work.
_NEGATIVE_STORE = re.compile(r"[)\]] ?= ?-[\d.]+$")
_TOLERANCE = re.compile(r"^\w+ ?= ?[\d.]+e-\d+$")
#: An edit that leads to `a / a`, `a - a` or `a >= a` only removes an operand.
_CANCELLATION = re.compile(
    r"(?<![\w.\])])(\([^()]*+\)|\w++) ?(?:\.?//?|-|[<>]=?|[=!~]=) ?\1(?= [-+]|[,)]|$)"
)
_EMPTY_ALLOCATION = re.compile(r"(?:ones|zeros)\((?:[^()]*, ?)?0[,)]")
#: Every size of a batch is correct, so another one only avoids a faulty boundary.
_BATCH_SIZE = re.compile(r"\w*(?:batch|block|chunk)\w* ?= ?\d+$", re.IGNORECASE)
_SIGN_TEST = re.compile(r"[<>]=? ?0(?![.\d])")
_BRACKETS = frozenset("()[]")
_NEUTRALIZING_OPERATORS = frozenset({"*", ".*", "/", "./"})
_POWER_OPERATORS = frozenset({"^", ".^", "**"})
#: The operators that differ only in the shapes or types of their operands.
_EQUIVALENT_OPERATORS = ({"*", ".*", "@"}, {"/", "./", "//"}, _POWER_OPERATORS)
#: The functions that lose information, and so make a second fault impossible to measure.
_RARE_FUNCTIONS = frozenset(
    {"abs", "ceil", "cumsum", "fix", "floor", "int", "median", "norm", "round", "sign", "sort"}
    | {"sorted", "sqrt", "var"}
)
_MAX_ANOMALY_COST = 1.5


class TokenChange(NamedTuple):
    """The tokens of a statement, and those that an edit removes and adds, except for brackets."""

    tokens: Sequence[str]
    #: The index of the first token that differs.
    start: int
    removed: Sequence[str]
    added: Sequence[str]
    new_tokens: Sequence[str]

    @property
    def new_token(self) -> str:
        """The token that is at `start` after the edit, or an empty string."""
        return "".join(self.new_tokens[self.start : self.start + 1])

    @property
    def is_in_target(self) -> bool:
        """Whether the change begins on the left side of an assignment."""
        operators = (index for index, token in enumerate(self.tokens) if token.endswith("="))
        return self.start <= next(operators, -1)


def compare_tokens(program: Program, edit: LineEdit, base_edits: Sequence[LineEdit]) -> TokenChange:
    """Return how `edit` rewrites a simple statement or a condition, after `base_edits`."""
    code = program.statements[edit.statement_index].text
    if header := _CONDITION_HEADER.fullmatch(code):
        code = header[1]
    for each in base_edits:
        if each.statement_index == edit.statement_index and each.rewrites_code:
            code = program.format_edit(each)
    old, new = _TOKEN.findall(code), _TOKEN.findall(program.format_edit(edit))
    pairs = enumerate(zip(old, new, strict=False))
    start = next((index for index, (a, b) in pairs if a != b), min(len(old), len(new)))
    old_counts, new_counts = (Counter(t for t in e if t not in _BRACKETS) for e in (old, new))
    removed, added = list(old_counts - new_counts), list(new_counts - old_counts)
    return TokenChange(old, start, removed, added, new)


def _overwrites_result(flow: DataFlow, statement: ProgramStatement, move: Move) -> bool:
    """Return whether `move` only puts `statement` after another formula for the same variable."""
    if statement.is_indexed or not statement.reads.isdisjoint(statement.writes):
        return False
    anchor = flow.statements[move.anchor_index]
    crossed = (
        each
        for each in flow.statements[statement.index + 1 :]
        if each.index < anchor.index
        or (move.is_after and anchor in (each, *flow.list_ancestors(each)))
    )
    formulas = (each for each in crossed if count_operators(each) and not each.is_indexed)
    return bool(count_operators(statement)) and any(e.writes == statement.writes for e in formulas)


def is_workaround(program: Program, flow: DataFlow, edit: LineEdit) -> bool:
    """Return whether `edit` can only bypass code, or offset a literal, and so shows no cause."""
    statement, move = flow.statements[edit.statement_index], edit.replacement
    if edit.kind == "name" and _TOLERANCE.search(statement.text):
        return True
    if edit.kind == "constant" and _EMPTY_ALLOCATION.search(program.format_edit(edit)):
        return True
    if isinstance(move, Move) and _overwrites_result(flow, statement, move):
        return True
    if edit.kind in ("name", "constant") and _BATCH_SIZE.match(statement.text):
        return True
    if edit.kind in ("name", "term") and _CANCELLATION.search(program.format_edit(edit)):
        return not _CANCELLATION.search(statement.text)
    if edit.kind == "call" and "abs(" in statement.text:
        # Without `abs`, the two branches of a later test of the sign can be equal.
        return any(_SIGN_TEST.search(each.text) for each in flow.statements[statement.index + 1 :])
    if edit.kind == "update" and not statement.reads.isdisjoint(statement.writes):
        # The statement has its previous value already.
        return not statement.is_indexed
    if statement.loop_index is not None:
        return False
    if not isinstance(move, Move):
        return edit.kind == "update" and bool(_LITERAL_STORE.search(statement.text))
    return statement.kind == "return" and statement.parent_index is None


def revises_edit(program: Program, edit: LineEdit, base_edits: Sequence[LineEdit]) -> bool:
    """Return whether `edit` removes a token that one of `base_edits` has added."""
    last = base_edits[-1] if base_edits else None
    if last and last.statement_index != edit.statement_index and edit.rewrites_code:
        # A reader that needs the old value of a size or a constant shows that this was correct.
        source = program.statements[last.statement_index]
        is_constant = source.kind == "assignment" and not (source.reads or source.is_indexed)
        if last.rewrites_code and (is_constant or is_size_query(source)):
            removed = compare_tokens(program, edit, base_edits).removed
            return not set(source.writes).isdisjoint(removed)
    if last and last.kind == edit.kind == "extra_term":
        # Two deletions of one variable remove a scaling that only lacks its exact inverse.
        first, second = (compare_tokens(program, each, ()).removed for each in (last, edit))
        if any(each.isidentifier() and each in second for each in first):
            return True
    if program.statements[edit.statement_index].kind == "loop" or not edit.rewrites_code:
        return False
    added = {
        token
        for position, each in enumerate(base_edits)
        if each.statement_index == edit.statement_index and each.rewrites_code
        for token in compare_tokens(program, each, base_edits[:position]).added
    }
    return bool(added) and not added.isdisjoint(compare_tokens(program, edit, base_edits).removed)


def removes_dead_code(flow: DataFlow, edit: LineEdit) -> bool:
    """Return whether `edit` deletes a print, or an assignment that no output depends on."""
    statement = flow.statements[edit.statement_index]
    is_inert = statement.kind == "assignment" or is_print(statement)
    return edit.kind == "removal" and is_inert and statement not in flow.live_statements


def removes_repeated_call(program: Program, flow: DataFlow, edit: LineEdit) -> bool:
    """Return whether `edit` only deletes a call whose argument is a result of the same function."""
    statement = flow.statements[edit.statement_index]
    if edit.kind != "call" or not is_deletion(program, edit):
        return False
    names = set(compare_tokens(program, edit, ()).removed)
    own_names = names.intersection(each.name for each in program.functions)
    return any(own_names & each.reads for each in flow.sources[statement] if each is not statement)


def discards_code(
    program: Program, flow: DataFlow, edit: LineEdit, base_edits: Sequence[LineEdit]
) -> bool:
    """Return whether `edit` deletes or bypasses a statement or an operand, after `base_edits`."""
    statement = program.statements[edit.statement_index]
    if isinstance(edit.replacement, Move) and statement.kind == "return":
        return edit.replacement != Move(statement.parent_index or 0, is_after=True)
    is_pitfall = edit.cause is not None and edit.cause.overrules_mistake
    if not edit.rewrites_code or statement.kind == "loop" or is_pitfall:
        return edit.kind == "removal" and not removes_dead_code(flow, edit)
    change = compare_tokens(program, edit, base_edits)
    removed, added = (
        {token for token in tokens if token.isidentifier() and token != "T"}
        for tokens in (change.removed, change.added)
    )
    is_update = statement.is_indexed or not statement.reads.isdisjoint(statement.writes)
    if edit.kind == "name" and change.is_in_target and is_update:
        return True
    if edit.kind == "operator" and not _NEUTRALIZING_OPERATORS.isdisjoint(change.added):
        # As in h * 1, from h - 1.
        return (
            "1" in change.tokens[max(change.start - 1, 0) : change.start + 2]
            and "-" in change.removed
        )
    if edit.kind == "constant":
        is_zeroed = change.added == ["0"] and bool(change.removed)
        return is_zeroed and not _NEGATIVE_STORE.search(statement.text)
    if edit.kind == "term":
        # As in a / n * n.
        inverse = "*" if {"/", "./"} & set(change.added) else "/"
        pairs = pairwise(token.lstrip(".") for token in change.tokens)
        return any(operator == inverse and name in added for operator, name in pairs)
    drops_update = change.added == ["="] and change.removed != ["=="]
    if edit.kind == "extra_term" or len(removed) > len(added) or drops_update:
        return True
    bypassed = [each for each in flow.sources[statement] if not removed.isdisjoint(each.writes)]
    earlier = flow.compute_slice(bypassed) if edit.kind == "name" else {}
    return any(not added.isdisjoint({*each.writes, *each.reads}) for each in earlier)


def is_deletion(program: Program, edit: LineEdit) -> bool:
    """Return whether `edit` rewrites code without adding a token to it."""
    return edit.rewrites_code and not compare_tokens(program, edit, ()).added


def removes_anomaly(program: Program, edit: LineEdit) -> bool:
    """Return whether `edit` removes code that is seldom correct, or uses an unused argument."""
    statement = program.statements[edit.statement_index]
    parameters = set(statement.function.parameters)
    if edit.cause or edit.kind == "insertion":
        return edit.cause is None or edit.cause.overrules_mistake or edit.cost <= _MAX_ANOMALY_COST
    if edit.kind == "removal":
        changes_argument = statement.loop_index is None and bool(parameters & {*statement.writes})
        return changes_argument or not statement.writes or bool(statement.reads & _RARE_FUNCTIONS)
    if not edit.rewrites_code:
        return False
    change = compare_tokens(program, edit, ())
    if edit.kind == "index" and change.is_in_target and not statement.is_indexed:
        return statement.kind == "assignment"
    for each in program.statements:
        parameters -= set() if is_allocation(each) else each.reads
    if edit.kind in ("name", "constant", "index") and parameters.intersection(change.added):
        return True
    is_rare = not _RARE_FUNCTIONS.isdisjoint(change.removed)
    return (
        is_rare and edit.kind in ("call", "condition") and _RARE_FUNCTIONS.isdisjoint(change.added)
    )


def is_minimal_edit(
    program: Program, edit: LineEdit, base_edits: Sequence[LineEdit], *, removes_error: bool
) -> bool:
    """Return whether `edit` is too small to cause a known mistake, or to mask another fault."""
    statement = program.statements[edit.statement_index]
    if isinstance(edit.replacement, Move):
        loop_index = program.statements[edit.replacement.anchor_index].loop_index
        if loop_index is None or statement.kind == "return":
            return False
        return program.statements[loop_index].parent_index == statement.parent_index
    if not edit.rewrites_code:
        return edit.kind == "insertion" and not removes_error
    if edit.cause and removes_error and is_size_query(statement):
        return False
    if statement.kind == "loop" or (edit.cause and removes_anomaly(program, edit)):
        return True
    change = compare_tokens(program, edit, base_edits)
    removed, added = set(change.removed), set(change.added)
    own_statements = [each for each in program.statements if each.function is statement.function]
    variables = set(statement.function.parameters).union(*(e.writes for e in own_statements))
    counters = {name for each in own_statements if each.kind == "loop" for name in each.writes}
    if edit.kind == "operator" and removed and added:
        is_equivalent = any(removed | added <= group for group in _EQUIVALENT_OPERATORS)
        # Without its power, a sum can lose the effect of the actual fault. So can a term that
        # becomes a factor, or the reverse.
        is_lossy = bool(removed & _POWER_OPERATORS)
        is_lossy |= all(each & (removed | added) for each in ({"+", "-"}, _NEUTRALIZING_OPERATORS))
        return is_equivalent or not (removes_error or is_lossy)
    names = {each.lower() for each in added}
    is_misspelt = any(get_close_matches(e.lower(), names, cutoff=0.7) for e in removed - variables)
    if edit.kind == "name":
        return removes_error and is_misspelt
    if edit.kind == "constant" and removes_error:
        # A counter that starts at 0 is no valid index in Octave.
        return (removed, added) == ({"0"}, {"1"}) and not statement.reads
    if edit.kind == "constant":
        return bool(_NEGATIVE_STORE.search(statement.text))
    if edit.kind == "index" and removes_error and is_misspelt:
        return True
    if edit.kind == "index":
        # A store with a further index goes to entries that no statement reads.
        is_diverted = change.is_in_target and statement.is_indexed and "," in added
        # An exchange of indices keeps every operand.
        return bool(added & counters and not is_diverted) or not (added or removed)
    if edit.kind == "call" and removed <= {"ceil", "fix", "floor"} and added == {"round"}:
        return True
    is_average = (removed, added) == ({"sum"}, {"mean"})
    return edit.kind in ("update", "arguments") or is_average or removed == {"math"}
