"""Caches a solution's results, since many wrapping mistakes call it with the same arguments."""

from collections.abc import Callable, Hashable

import numpy as np

#: The number of results that one solution keeps. Its callers run case by case.
_MAX_ENTRY_COUNT = 64
_SCALAR_TYPES = frozenset({int, float, bool, np.float64})


def _create_key(arguments: tuple[object, ...]) -> Hashable | None:
    """Return a key for `arguments`, or None unless each is an array or a number."""
    items: list[Hashable] = []
    for each in arguments:
        if type(each) is np.ndarray:
            items.append((each.shape, each.dtype, each.tobytes()))
        elif type(each) in _SCALAR_TYPES:
            items.append((type(each), each))
        else:
            return None
    return tuple(items)


def _copy_result(result: object) -> object:
    """Return a copy of an array, a number or a tuple of those, or else None."""
    if type(result) is np.ndarray:
        return result.copy()
    if type(result) is not tuple:
        return result if type(result) in _SCALAR_TYPES else None
    items = []
    for each in result:
        if (item := _copy_result(each)) is None:
            return None
        items.append(item)
    return tuple(items)


def memoize_solution(solution: Callable[..., object]) -> Callable[..., object]:
    """Return a function that calls the deterministic `solution` once for equal arguments."""
    results: dict[Hashable, object] = {}

    def call_solution(*arguments: object, **keywords: object) -> object:
        key = None if keywords else _create_key(arguments)
        if key is None:
            return solution(*arguments, **keywords)
        if (cached := results.get(key)) is not None:
            # The caller may mutate what it gets.
            return _copy_result(cached)
        result = solution(*arguments)
        if len(results) >= _MAX_ENTRY_COUNT:
            results.clear()
        results[key] = _copy_result(result)
        return result

    return call_solution
