"""The defects that the data flow shows, so that they need no edit that repairs them."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from grader.grading.localization.data_flow import DataFlow
from grader.grading.localization.flow_evidence import list_unused_statements
from grader.grading.localization.model import EditKind, ProgramStatement
from grader.grading.localization.suspect import is_allocation, is_misspelling, is_size_query

_ANONYMOUS_FUNCTION = re.compile(r"\w+ ?= ?@ ?\(([^)]*)\)")
#: The range of a `for` header, in either language.
_RANGE = re.compile(r"(?:=| in )(.*)")


class Finding(NamedTuple):
    """A fault of `statement`, and the kind of edit that it needs."""

    statement: ProgramStatement
    kind: EditKind
    title: str


def _get_range(loop: ProgramStatement) -> str:
    return "".join("".join(_RANGE.findall(loop.text)).split()) if loop.writes else ""


def find_finished_loop_sources(
    flow: DataFlow, reader: ProgramStatement
) -> Iterator[tuple[ProgramStatement, ProgramStatement]]:
    """Yield each unindexed assignment that `reader` reads from outside its loop, and that loop."""
    own_loops = flow.list_loops(reader)
    for source in flow.sources[reader]:
        if source.loop_index is None or source.kind != "assignment" or source.is_indexed:
            continue
        loop = flow.statements[source.loop_index]
        if loop not in own_loops and source.function is reader.function:
            yield source, loop


def _find_stale_reads(flow: DataFlow, reader: ProgramStatement) -> Iterator[Finding]:
    """Yield `reader` if it reads one iteration's value from an earlier loop over its own range."""
    own_loops = flow.list_loops(reader)
    for source, loop in find_finished_loop_sources(flow, reader):
        has_same_range = _get_range(loop) in filter(None, map(_get_range, own_loops))
        if not (has_same_range and source.parent_index == loop.index):
            continue
        inputs = flow.compute_slice(flow.sources[source])
        varies = any(not each.reads.isdisjoint(loop.writes) for each in (source, *inputs))
        if varies and source not in inputs:
            yield Finding(reader, "name", describe_stale_variable(source.writes[0]))


def describe_stale_variable(name: str) -> str:
    """Return the title for a read of `name` after the loop that computes it for each entry."""
    return f"{name} is stale: it keeps its last value from an earlier loop"


def _find_captured_variables(flow: DataFlow, definition: ProgramStatement) -> Iterator[Finding]:
    """Yield the Octave anonymous function `definition` if it misses a later value of a variable."""
    match = _ANONYMOUS_FUNCTION.match(definition.text)
    if match is None or definition.function.source.language != "octave":
        return
    later = [
        e for e in flow.statements[definition.index + 1 :] if e.function is definition.function
    ]
    for name in sorted(definition.reads.difference(re.findall(r"\w+", match[1]))):
        sources = [each for each in flow.sources[definition] if name in each.writes]
        is_placeholder = bool(sources) and all(map(is_allocation, sources))
        for writer in (each for each in later if name in each.writes):
            loops = set(flow.list_loops(writer)).difference(flow.list_loops(definition))
            if is_placeholder or (loops and definition in flow.compute_slice([writer])):
                title = f"The anonymous function {definition.writes[0]} keeps the value that {name}"
                yield Finding(definition, "position", f"{title} had when it was created")


def _find_overwritten_sizes(flow: DataFlow, reader: ProgramStatement) -> Iterator[Finding]:
    """Yield each finished loop whose counter has replaced the size that `reader` reads."""
    for loop in (each for each in flow.sources[reader] if each.kind == "loop"):
        name = loop.writes[0]
        if loop in flow.list_ancestors(reader) or name in loop.reads or loop.index > reader.index:
            continue
        if any(map(is_size_query, flow.find_definitions(loop.function, name, loop))):
            yield Finding(loop, "name", f"The loop's counter overwrites the size {name}")


def _find_misspelt_targets(
    flow: DataFlow, statements: Collection[ProgramStatement]
) -> Iterator[Finding]:
    """Yield each unused assignment to a misspelling of a variable that `statements` assign."""
    for unused in list_unused_statements(flow):
        name, function = unused.writes[0], unused.function
        if name in function.outputs or any(name in each.reads for each in flow.statements):
            continue
        assignments = (e for e in statements if e.function is function and e.kind == "assignment")
        names = {written for each in assignments for written in each.writes}
        for other in sorted(names.union(function.outputs)):
            if is_misspelling(name, other):
                title = f"A result is assigned to {name}, which is never read, and not to {other}"
                yield Finding(unused, "name", title)


def find_flow_defects(
    flow: DataFlow, statements: Collection[ProgramStatement]
) -> Iterator[Finding]:
    """Yield the defects that affect `statements`, on which a wrong output depends."""
    for statement in sorted(statements, key=lambda each: each.index):
        yield from _find_stale_reads(flow, statement)
        yield from _find_captured_variables(flow, statement)
        yield from _find_overwritten_sizes(flow, statement)
    yield from _find_misspelt_targets(flow, statements)
