"""The evidence in a wrong solution's data flow: overwritten, unused and unread values."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise

from grader.grading.localization.data_flow import DataFlow
from grader.grading.localization.model import ProgramFunction, ProgramStatement
from grader.grading.localization.suspect import (
    COMPUTATION_PRIOR,
    COPY_PRIOR,
    Suspect,
    count_operators,
    estimate_prior,
    is_allocation,
    is_size_query,
)
from grader.submission.functions import FunctionDefinition

#: The start of an expression without a side effect: an operation, or a call that returns a copy.
_PURE_EXPRESSION = re.compile(
    r"[-+(]|\w++(?:\([^()]*\)|\[[^\[\]]*\])? ?(?:==|\.?[-+*/@^] ?[\w(])"
    r"|(?:np|numpy)\.(?:append|insert|delete|concatenate|[hv]stack)\("
    r"|\w++\.(?:reshape|flatten|ravel|astype|transpose)\("
)
_SUMMARIES = frozenset({"cond", "max", "min", "norm", "toc"})
_EQUAL_BRANCHES = re.compile(r"\b(?:where|merge|ifelse)\([^,]+, ?([^,]+), ?\1\)")


def find_overwritten_variables(
    flow: DataFlow, statements: Iterable[ProgramStatement], roots: Collection[ProgramStatement]
) -> Iterator[Suspect]:
    """Yield each of `statements` that overwrites a loop counter, an argument or the output.

    `roots` give the wrong output its final value.
    """
    for statement in statements:
        if statement.kind != "assignment":
            continue
        function = statement.function
        earlier = [s for s in flow.statements[: statement.index] if s.function == function]
        counters = {name for each in flow.list_ancestors(statement) for name in each.writes}
        for name in (each for each in statement.writes if each != "self"):
            is_read = any(name in s.reads and not is_size_query(s) for s in (*earlier, statement))
            is_computed = any(name in each.writes and count_operators(each) for each in earlier)
            if statement.is_indexed:
                if name in function.parameters and not is_read and is_allocation(statement):
                    message = f"This line changes the argument `{name}` before it is used."
                    yield Suspect(statement, 1.2, message)
            elif name in counters:
                yield Suspect(statement, 1.2, f"This line changes the loop counter `{name}`.")
            elif name in function.parameters and not is_read:
                message = f"This line overwrites the argument `{name}` before it is used."
                yield Suspect(statement, 1.6, message, edit_kind="removal")
            elif is_computed and is_allocation(statement) and statement in roots:
                message = f"This line overwrites the `{name}` that you computed."
                yield Suspect(statement, 1.9, message, edit_kind="removal")


def list_unused_statements(flow: DataFlow) -> list[ProgramStatement]:
    """Return the assignments whose value no other statement reads, and no function returns."""
    used: set[ProgramStatement] = set()
    for reader, sources in flow.sources.items():
        used.update(source for source in sources if source is not reader)
    for function in {each.function for each in flow.statements}:
        used.update(flow.find_output_statements(function, None))
    return [s for s in flow.statements if s not in used and s.kind == "assignment" and s.writes]


def find_unused_values(flow: DataFlow, roots: Collection[ProgramStatement]) -> Iterator[Suspect]:
    """Yield each statement whose value nothing reads. `roots` assign the wrong output."""
    # If the output is only allocated, its value was probably stored under another name.
    is_unassigned = all(map(is_allocation, roots))
    min_prior = COPY_PRIOR if is_unassigned else COMPUTATION_PRIOR
    for statement in list_unused_statements(flow):
        # A counter or a summary is kept for debugging.
        is_counter = statement.reads <= set(statement.writes)
        is_diagnostic = is_counter or not (is_unassigned or statement.reads.isdisjoint(_SUMMARIES))
        if estimate_prior(statement) >= min_prior and not is_diagnostic:
            message = f"The value that this line gives `{statement.writes[0]}` is never used."
            yield Suspect(statement, 1.5 if is_unassigned else 0.85, message)


def find_discarded_expressions(flow: DataFlow) -> Iterator[Suspect]:
    """Yield each statement that only computes a value, and the one that it was to continue."""
    for previous, statement in pairwise(flow.statements):
        if statement.kind != "other" or not _PURE_EXPRESSION.match(statement.text):
            continue
        yield Suspect(statement, 1.5, "The value of this line is not stored.")
        if statement.text.startswith(("+", "-")) and previous.kind == "assignment":
            yield Suspect(previous, 1.55, "The next line does not continue this statement.")


def find_missing_return(flow: DataFlow, function: ProgramFunction) -> Iterator[Suspect]:
    """Yield the last statement of the Python `function` if it has no `return`."""
    statements = [each for each in flow.statements if each.function == function]
    if function.source.language == "python" and all(s.kind != "return" for s in statements):
        for statement in statements[-1:]:
            yield Suspect(statement, 1.8, "The function ends here without a `return`.")


def find_reused_counters(flow: DataFlow) -> Iterator[Suspect]:
    """Yield each inner loop that overwrites a counter which the outer loop reads afterwards."""
    for loop in (each for each in flow.statements if each.kind == "loop" and each.writes):
        name = loop.writes[0]
        outer = next((each for each in flow.list_ancestors(loop) if name in each.writes), None)
        for reader in flow.statements[loop.index + 1 :] if outer else ():
            binders = [each for each in flow.list_ancestors(reader) if name in each.writes]
            if name in reader.reads and binders == [outer]:
                message = f"This loop overwrites the outer loop's counter `{name}`."
                yield Suspect(loop, 1.5, message, is_origin=True)


def find_early_returns(flow: DataFlow) -> Iterator[Suspect]:
    """Yield each `return` in a loop that is unconditional, or that both cases of a branch have."""
    returns = [s for s in flow.statements if s.kind == "return" and s.loop_index is not None]
    for statement in returns:
        is_unconditional = statement.parent_index == statement.loop_index
        if is_unconditional or sum(s.parent_index == statement.parent_index for s in returns) > 1:
            yield Suspect(statement, 1.5, "This returns in the loop's first iteration.")


def find_last_iteration_outputs(
    flow: DataFlow, roots: Collection[ProgramStatement]
) -> Iterator[Suspect]:
    """Yield each of `roots` that gives a whole output the value of one iteration of its loop."""
    for root in roots:
        if root.loop_index is None or root.is_indexed or root.kind != "assignment":
            continue
        counters = flow.statements[root.loop_index].writes
        sources = flow.compute_slice(flow.sources[root])
        if root not in sources and not root.reads.isdisjoint(counters):
            yield Suspect(root, 1.2, f"Each iteration replaces `{root.writes[0]}`.")


def find_repeated_updates(
    flow: DataFlow, statements: Iterable[ProgramStatement]
) -> Iterator[Suspect]:
    """Yield each of `statements` that updates a variable exactly as the previous one does."""
    for statement in statements:
        previous = flow.statements[max(statement.index - 1, 0)]
        is_copy = previous is not statement and previous.text == statement.text
        if is_copy and not statement.reads.isdisjoint(statement.writes):
            message = "This statement repeats the previous one."
            yield Suspect(statement, 1.7, message, edit_kind="removal")


def _is_update(statement: ProgramStatement, name: str) -> bool:
    """Return whether `statement` computes `name` from its previous value."""
    return name in statement.writes and name in statement.reads


def _is_initialization(statement: ProgramStatement) -> bool:
    """Return whether `statement` assigns zeros or a literal to one whole variable."""
    is_constant = is_allocation(statement) or not statement.reads
    is_whole = len(statement.writes) == 1 and not statement.is_indexed
    return statement.kind == "assignment" and is_whole and is_constant


def find_misplaced_initializations(
    flow: DataFlow, statements: Iterable[ProgramStatement]
) -> Iterator[Suspect]:
    """Yield each of `statements` that initializes an accumulator in the wrong loop."""
    for statement in filter(_is_initialization, statements):
        name = statement.writes[0]
        readers = [s for s in flow.statements if name in s.reads and statement in flow.sources[s]]
        later = [s for s in flow.statements[statement.index :] if s.function == statement.function]
        updates = [s for s in later if _is_update(s, name) and s.loop_index is not None]
        stores = [s for s in later if name in s.writes and s.is_indexed]
        if statement.loop_index is not None and statement.parent_index == statement.loop_index:
            loop = flow.statements[statement.loop_index]
            body = [each for each in later if loop in flow.list_ancestors(each)]
            writers = [each for each in (*updates, *stores) if each in body]
            is_consumed = any(name in s.reads and name not in s.writes for s in body)
            if writers and not is_consumed:
                message = f"This line resets `{name}` in every iteration."
                yield Suspect(statement, 1.5, message, edit_kind="position")
                continue
        for update in (each for each in updates if each in readers):
            outer_index = flow.statements[update.loop_index or 0].loop_index
            if outer_index is None or outer_index < statement.index:
                continue
            consumers = [s for s in later if name in s.reads and name not in s.writes]
            if any(s.loop_index == outer_index and s.index > update.index for s in consumers):
                message = f"`{name}` is not reset between iterations of the outer loop."
                yield Suspect(statement, 1.5, message, edit_kind="position")


def find_nonzero_initializations(
    flow: DataFlow, statements: Iterable[ProgramStatement]
) -> Iterator[Suspect]:
    """Yield each of `statements` that starts a sum of computed terms at a nonzero literal."""
    for statement in filter(_is_initialization, statements):
        name = statement.writes[0]
        if not re.fullmatch(r"\w+ ?= ?-?[1-9][\d.]*", statement.text):
            continue
        addition = rf"{name} ?(?:\+=|= ?{name} ?\+)"
        updates = [s for s in flow.statements if statement in flow.sources[s] and name in s.writes]
        # A counter adds a literal, and may start at any value.
        sums = [s for s in updates if re.match(addition, s.text) and s.reads != {name}]
        if any(each.loop_index is not None for each in sums):
            message = f"The sum `{name}` does not start at 0."
            yield Suspect(statement, 1.2, message, edit_kind="constant")


def find_modified_aliases(flow: DataFlow) -> Iterator[Suspect]:
    """Yield each Python `a = b` after which entries of `a` are assigned, and `b` is still read."""
    for statement in flow.statements:
        match = re.fullmatch(r"(\w+) = ([^\W\d]\w*)", statement.text)
        if match is None or statement.function.source.language != "python":
            continue
        alias, name = match.groups()
        later = [s for s in flow.statements[statement.index :] if s.function == statement.function]
        stores = [each for each in later if each.is_indexed and alias in each.writes]
        if stores and any(name in s.reads and s.index > stores[0].index for s in later):
            message = f"`{alias}` is not a copy, so assigning its entries changes `{name}` too."
            yield Suspect(statement, 1.25, message, edit_kind="call")


def find_invariant_sums(
    flow: DataFlow, statements: Iterable[ProgramStatement]
) -> Iterator[Suspect]:
    """Yield each of `statements` that adds the same terms for each entry of an outer loop."""
    for statement in statements:
        loops = flow.list_loops(statement)
        name = "".join(statement.writes[:1])
        is_sum = _is_update(statement, name) and not statement.is_indexed
        if len(loops) < 2 or not loops[1].writes or not is_sum:
            continue
        counter = loops[1].writes[0]
        body = [each for each in flow.statements if loops[1] in flow.list_ancestors(each)]
        # A history of an iteration is indexed by a counter that its terms do not need.
        if any(name in each.reads and each.index < statement.index for each in body):
            continue
        stores = [s for s in body if s.is_indexed and {name, counter} <= s.reads]
        earlier = [each for each in body if each.index <= statement.index]
        inputs = flow.compute_slice(flow.sources[statement])
        varies = any(s in inputs and s in flow.sources[s] and name not in s.writes for s in body)
        if stores and not varies and not any(counter in each.reads for each in earlier):
            message = f"The terms of `{name}` do not depend on `{counter}`."
            yield Suspect(statement, 1.3, message, edit_kind="term")


def find_duplicate_expressions(
    flow: DataFlow, statements: Iterable[ProgramStatement]
) -> Iterator[Suspect]:
    """Yield each of `statements` that repeats a formula for another target or another branch."""
    for statement in statements:
        if _EQUAL_BRANCHES.search(statement.text):
            message = "Both branches of this selection have the same formula."
            yield Suspect(statement, 1.6, message, is_origin=True)
        previous = flow.statements[max(statement.index - 1, 0)]
        old_target, _, old_formula = previous.text.partition("=")
        target, _, formula = statement.text.partition("=")
        is_formula = statement.kind == "assignment" and count_operators(statement) > 1
        is_copy = bool(formula) and formula == old_formula and target != old_target
        if is_formula and is_copy and statement.reads.isdisjoint(previous.writes):
            yield Suspect(statement, 1.4, "This line repeats the previous line's formula.")


def find_counter_faults(flow: DataFlow, loop: ProgramStatement) -> Iterator[Suspect]:
    """Yield the statements that keep the condition of the endless `loop` from changing."""
    if loop.writes:
        return
    later = [s for s in flow.statements[loop.index + 1 :] if s.function == loop.function]
    body = [each for each in later if loop in flow.list_ancestors(each)]
    # The condition of a `do` loop is in its `until` clause.
    clauses = [each for each in later if re.match(r"until\b", each.text)]
    for name in sorted(loop.reads.union(*(each.reads for each in clauses))):
        updates = [each for each in body if _is_update(each, name)]
        is_assigned = any(name in each.writes for each in body)
        for statement in later:
            if statement not in body:
                if not is_assigned and _is_update(statement, name):
                    yield Suspect(statement, 1.5, f"This update of `{name}` is outside the loop.")
            elif updates and name in statement.writes and _is_initialization(statement):
                yield Suspect(statement, 1.5, f"This line resets `{name}` in every iteration.")
            elif not is_assigned and statement.kind == "other" and statement.reads == {name}:
                yield Suspect(statement, 1.5, "The value of this line is not stored.")
            elif updates == [statement]:
                if statement.parent_index != loop.index:
                    yield Suspect(statement, 1.2, f"Some iterations do not update `{name}`.")
                elif _moves_away_from_bound(loop, statement, name):
                    yield Suspect(statement, 1.2, f"This line moves `{name}` away from its bound.")


def _moves_away_from_bound(loop: ProgramStatement, update: ProgramStatement, name: str) -> bool:
    """Return whether `update` decrements `name` below an upper bound, or the reverse."""
    match = re.match(rf"while\W*+{re.escape(name)}\s*+([<>])", loop.text)
    return match is not None and ("-" if match[1] == "<" else "+") in update.text


def describe_unread_argument(solution: FunctionDefinition) -> str | None:
    """Return a message about the first parameter that `solution` never mentions, if it has one."""
    words = set(re.findall(r"\w+", solution.body))
    for name in solution.parameters:
        if name.isidentifier() and name not in words:
            return f"The argument `{name}` is never used."
    return None
