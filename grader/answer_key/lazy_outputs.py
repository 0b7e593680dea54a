"""Runs thousands of wrong solutions of one part, each on a case at its first lookup."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from grader.answer_key.solutions import AuthorSolutions, convert_outputs
from grader.exercise.case import Case
from grader.exercise.part import Part
from grader.values import Outputs

type _Function = Callable[..., object]


class SolutionRunner:
    """Calls Python solutions of `part` on `cases`. It converts each case's arguments only once."""

    def __init__(self, solutions: AuthorSolutions, part: Part, cases: Sequence[Case]) -> None:
        self._solutions, self._part = solutions, part
        self.cases = dict.fromkeys(cases)
        self._get_arguments = cache(self._convert_arguments)

    def _convert_arguments(self, case: Case) -> list[Any] | None:
        """Return the arguments of `case`, or None unless each is an array or an immutable value."""
        arguments = self._solutions.convert_arguments(self._part, case.arguments)
        reusable_types = np.ndarray | np.generic | int | float | str
        return arguments if all(isinstance(each, reusable_types) for each in arguments) else None

    @np.errstate(all="ignore")
    def run_case(self, solution: _Function, case: Case) -> Outputs | None:
        """Return the outputs of `solution` on `case`, or None if it raises."""
        if arguments := self._get_arguments(case):
            # A solution may mutate its arguments.
            arguments = [each.copy() if type(each) is np.ndarray else each for each in arguments]
        else:
            arguments = self._solutions.convert_arguments(self._part, case.arguments)
        try:
            return convert_outputs(self._part, solution(*arguments))
        except Exception:
            return None


class LazyOutputs(Mapping[Case, Outputs | None]):
    """The outputs of `solution` on the runner's cases. Most lookups need one case."""

    __slots__ = ("_outputs", "_runner", "_solution")

    def __init__(self, runner: SolutionRunner, solution: _Function) -> None:
        self._runner, self._solution = runner, solution
        self._outputs: dict[Case, Outputs | None] = {}

    def __getitem__(self, case: Case) -> Outputs | None:
        if case not in self._outputs:
            if case not in self._runner.cases:
                raise KeyError(case)
            self._outputs[case] = self._runner.run_case(self._solution, case)
        return self._outputs[case]

    def __contains__(self, case: object) -> bool:
        return case in self._runner.cases

    def __iter__(self) -> Iterator[Case]:
        return iter(self._runner.cases)

    def __len__(self) -> int:
        return len(self._runner.cases)
