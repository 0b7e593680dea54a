"""`DataFlow`: which statements a value depends on, from the source alone."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from grader.grading.localization.model import ProgramFunction, ProgramStatement


class DataFlow:
    """The reaching definitions and the backward slices of a program's `statements`."""

    def __init__(self, statements: Sequence[ProgramStatement]) -> None:
        self.statements = statements
        self._functions = {each.function.name: each.function for each in statements}
        #: For each statement, those whose values it reads.
        self.sources = {each: self._find_sources(each, each.reads) for each in statements}

    def list_ancestors(self, statement: ProgramStatement) -> Iterator[ProgramStatement]:
        """Yield the headers of the loops and branches around `statement`, innermost first."""
        while statement.parent_index is not None:
            statement = self.statements[statement.parent_index]
            yield statement

    def list_loops(self, statement: ProgramStatement) -> list[ProgramStatement]:
        """Return the headers of the loops around `statement`, innermost first."""
        return [each for each in self.list_ancestors(statement) if each.kind == "loop"]

    def find_definitions(
        self, function: ProgramFunction, name: str, reader: ProgramStatement | None = None
    ) -> list[ProgramStatement]:
        """Return the assignments to `name` that reach `reader`, or the function's end for None."""
        ancestors = list(self.list_ancestors(reader)) if reader else []
        dominating_indices = {None, *(each.index for each in ancestors)}
        writers = [s for s in self.statements if s.function == function and name in s.writes]
        end_index = reader.index if reader else len(self.statements)
        definitions, start_index = [], -1
        for writer in reversed(writers):
            if writer.index < end_index:
                definitions.append(writer)
                if not writer.is_indexed and writer.parent_index in dominating_indices:
                    start_index = writer.index
                    break
        # A later assignment reaches the next iteration of a loop that does not redefine `name`.
        loops = {each for each in ancestors if each.kind == "loop" and each.index > start_index}
        for writer in writers:
            if writer.index >= end_index and not loops.isdisjoint(self.list_ancestors(writer)):
                definitions.append(writer)
        return definitions

    def find_output_statements(
        self, function: ProgramFunction, index: int | None
    ) -> list[ProgramStatement]:
        """Return the statements that give output `index` its final value. None means any output."""
        names = function.outputs if index is None else function.outputs[index : index + 1]
        returns = [s for s in self.statements if s.function == function and s.kind == "return"]
        statements = [each for name in names for each in self.find_definitions(function, name)]
        return statements if names and all(names) else [*returns, *statements]

    def _find_sources(
        self, reader: ProgramStatement, names: Iterable[str]
    ) -> list[ProgramStatement]:
        sources = []
        for name in sorted(names):
            definitions = self.find_definitions(reader.function, name, reader)
            if not definitions and name in self._functions:
                definitions = self.find_output_statements(self._functions[name], None)
            sources += definitions
        return sources

    def compute_slice(self, roots: Iterable[ProgramStatement]) -> dict[ProgramStatement, int]:
        """Return the statements that `roots` depend on, each with its distance from them."""
        distances = dict.fromkeys(roots, 0)
        pending = deque(distances)
        while pending:
            statement = pending.popleft()
            for source in (*self.sources[statement], *self.list_ancestors(statement)):
                if source not in distances:
                    distances[source] = distances[statement] + 1
                    pending.append(source)
        return distances

    @cached_property
    def live_statements(self) -> set[ProgramStatement]:
        """The statements that an output of the first function depends on."""
        return set(self.compute_output_slice(self.statements[0].function, None))

    def compute_output_slice(
        self, function: ProgramFunction, index: int | None
    ) -> dict[ProgramStatement, int]:
        """Return `compute_slice` of output `index`, without the other items of a `return`."""
        roots = self.find_output_statements(function, index)
        returns = [each for each in roots if each.item_reads]
        if index is None or not returns:
            return self.compute_slice(roots)
        sources = [
            source
            for statement in returns
            for names in statement.item_reads[index : index + 1]
            for source in self._find_sources(statement, names)
        ]
        distances = {each: distance + 1 for each, distance in self.compute_slice(sources).items()}
        return distances | dict.fromkeys(returns, 0)
