"""A student's parsed file, with an index from each global name to the statements that set it."""

from bisect import bisect_left
from collections.abc import Sequence
from pathlib import PurePosixPath

from grader.execution.python.harness.request import SUPPLIED_PREFIX
from grader.execution.python.harness.statements import split_statements


def select_between(indices: Sequence[int], start: int, end: int) -> Sequence[int]:
    """Return those of the ascending `indices` that are above `start` and below `end`."""
    return indices[bisect_left(indices, start + 1) : bisect_left(indices, end)]


class StudentScript:
    """One parsed file or notebook. It keeps no state from any execution."""

    def __init__(self, path: str, text: str, cell_starts: Sequence[int]) -> None:
        self.path, self.stem = path, PurePosixPath(path).stem
        self.is_supplied = path.startswith(SUPPLIED_PREFIX)
        self.statements = split_statements(path, text, cell_starts)
        self.has_global_declaration = "global " in text
        #: The names that a function declares `global` and assigns, so that a call binds them.
        self.declared_globals: set[str] = set()
        if self.has_global_declaration:
            self.declared_globals.update(*(each.declared_globals for each in self.statements))
        #: The indices of the statements that bind each name. Those of `import *` are under "*".
        self.binding_indices: dict[str, list[int]] = {}
        self._definition_indices: dict[str, list[int]] = {}
        self._mutation_indices: dict[str, list[int]] = {}
        # A subclass changes its base only if that keeps track of its subclasses.
        has_registry = "__init_subclass__" in text or "__subclasses__" in text
        for index, statement in enumerate(self.statements):
            for name in statement.bound_names:
                self.binding_indices.setdefault(name, []).append(index)
                if statement.is_definition:
                    self._definition_indices.setdefault(name, []).append(index)
            for name in statement.mutated_names.union(statement.base_names if has_registry else ()):
                self._mutation_indices.setdefault(name, []).append(index)
        #: Whether this is a supplied file whose functions a student's own take precedence over.
        self.is_overridable = self.is_supplied and "__overridable__" in self.binding_indices

    def find_binding(self, name: str, end: int) -> int | None:
        """Return the index of the statement before `end` that binds `name`, or None."""
        # A definition wins, since scripts reuse a function's name for its result: `f = f(x)`.
        for indices_by_name in (self._definition_indices, self.binding_indices):
            indices = indices_by_name.get(name, ())
            if count := bisect_left(indices, end):
                return indices[count - 1]
        return None

    def find_providers(self, name: str, before_index: int | None = None) -> list[int]:
        """Return the index of the statement that binds `name`, then of those that mutate it.

        Only statements before `before_index` count. None means all, as for a function's body.
        The list is empty if none binds `name`.
        """
        end = len(self.statements) if before_index is None else before_index
        start = self.find_binding(name, end)
        if start is None:
            return []
        return [start, *select_between(self._mutation_indices.get(name, ()), start, end)]
