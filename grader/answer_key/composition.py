"""Composes two known mistakes into one solution.

A Python mistake with a parameter `solve` wraps a solution. Its default is the correct one, and
passing another mistake instead combines the two. If the correct solution has keyword-only
parameters, those are its steps: a mistake replaces a step by passing another value, and two
mistakes that replace different steps combine too.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from inspect import Parameter, signature
from itertools import product
from typing import NamedTuple

from grader.answer_key.memoization import memoize_solution
from grader.answer_key.model import PartKey
from grader.answer_key.solutions import AuthorSolutions
from grader.diagnosis import Diagnosis
from grader.values import are_close

type _Function = Callable[..., object]
#: Two outputs that differ by less than this are equal but for rounding.
_ROUNDING_TOLERANCE = 1e-9


class _MistakeVariant(NamedTuple):
    """A variant of a known mistake, and what one call of it has shown."""

    diagnosis: Diagnosis
    solution: _Function
    #: The default of its parameter `solve`, or None.
    base: _Function | None
    #: The keyword arguments that it passes to `solve`.
    steps: Mapping[str, object]
    #: The indices of the outputs that it may change.
    output_indices: frozenset[int]


@lru_cache(maxsize=4096)
def _get_solve_parameter(solution: _Function) -> Parameter | None:
    """Return the parameter `solve`, or None. `signature` is slow, and variants share a function."""
    if isinstance(solution, partial) and "solve" not in solution.keywords:
        return _get_solve_parameter(solution.func)
    return signature(solution).parameters.get("solve")


def _get_base(solution: _Function) -> _Function | None:
    parameter = _get_solve_parameter(solution)
    return parameter.default if parameter and callable(parameter.default) else None


def _inspect_variant(
    solutions: AuthorSolutions, key: PartKey, diagnosis: Diagnosis, solution: _Function
) -> _MistakeVariant:
    """Return the steps and the outputs that `solution` changes on the last short case."""
    base, case = _get_base(solution), key.short_cases[-1]
    steps: dict[str, object] = {}

    def record_steps(*arguments: object, **replacements: object) -> object:
        assert base
        steps.update(replacements)
        return base(*arguments, **replacements)

    probe = partial(solution, solve=record_steps) if base else solution
    (outputs,) = solutions.call_solution(key.part, probe, [case.arguments])
    pairs = () if isinstance(outputs, str) else zip(outputs, key.get_expected(case), strict=False)
    indices = [i for i, pair in enumerate(pairs) if not are_close(*pair, _ROUNDING_TOLERANCE, 0)]
    # A mistake that this case does not expose may change any output on another.
    indices = indices or list(range(len(key.part.outputs)))
    return _MistakeVariant(diagnosis, solution, base, steps, frozenset(indices))


def _can_combine(outer: _MistakeVariant, inner: _MistakeVariant) -> bool:
    """Return whether both can apply at once, to an output that neither explains alone."""
    if outer.diagnosis is inner.diagnosis or outer.output_indices.isdisjoint(inner.output_indices):
        return False
    if inner.base is not outer.base:
        return not outer.steps
    if outer.steps.keys().isdisjoint(inner.steps):
        return True
    return all(inner.steps.get(name, value) is value for name, value in outer.steps.items())


def _call_with_steps(inner: _MistakeVariant, /, *arguments: object, **steps: object) -> object:
    assert inner.base
    return inner.solution(*arguments, solve=partial(inner.base, **steps))


def _compose_steps(
    variants: Sequence[_MistakeVariant],
) -> Iterator[tuple[tuple[Diagnosis, Diagnosis], _Function]]:
    step_callers = [partial(_call_with_steps, each) for each in variants]
    memoized = [memoize_solution(each.solution) for each in variants]
    for outer_index, outer in enumerate(variants):
        for inner_index, inner in enumerate(variants if outer.base else ()):
            # Replacements of steps commute, so the opposite order is the same solution.
            is_duplicate = inner.base is outer.base and inner_index > outer_index
            if not is_duplicate and _can_combine(outer, inner):
                solve = step_callers[inner_index] if outer.steps else memoized[inner_index]
                yield (inner.diagnosis, outer.diagnosis), partial(outer.solution, solve=solve)


def compose_variants(
    solutions: AuthorSolutions, key: PartKey, variants: Sequence[tuple[Diagnosis, _Function]]
) -> Iterator[tuple[tuple[Diagnosis, Diagnosis], _Function]]:
    """Yield the diagnoses and the solution of each combination of two of `variants`."""
    wrappers = [each for each in variants if _get_solve_parameter(each[1])]
    if any(getattr(_get_base(solution), "__kwdefaults__", None) for _, solution in wrappers):
        yield from _compose_steps([_inspect_variant(solutions, key, *each) for each in variants])
        return
    for (outer_diagnosis, outer), (inner_diagnosis, inner) in product(wrappers, variants):
        if outer_diagnosis != inner_diagnosis:
            yield (inner_diagnosis, outer_diagnosis), partial(outer, solve=inner)
