"""Replaces matplotlib's `rcParams`, which give a line its style where `plot` is passed none."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from grader.execution.python.harness.null_object import NullObject

#: For each property of a line, its other names. `rc` and `plot` accept both.
_ALIASES = {"linestyle": ("ls",), "linewidth": ("lw",), "marker": ()}
#: A format string that has only a colour.
_COLOUR = re.compile(r"[bgrcmykw]?|C\d|#\w+|(?:tab:)?[a-z]{3,}")


class _Parameters(dict[str, object]):
    """Has every parameter. One that has not been set accepts any operation."""

    def __missing__(self, name: str) -> object:
        return NullObject()

    def get(self, name: str, _default: object = None, /) -> object:
        return self[name]


parameters = _Parameters()


def set_group(group: object, **options: object) -> None:
    """Implement `matplotlib.rc`."""
    names = {alias: name for name, aliases in _ALIASES.items() for alias in aliases}
    parameters.update({f"{group}.{names.get(key, key)}": value for key, value in options.items()})


@contextmanager
def override_parameters(
    rc: Mapping[str, object] | None = None, *_: object, **__: object
) -> Iterator[None]:
    """Implement `matplotlib.rc_context`."""
    previous = dict(parameters)
    parameters.update(rc or {})
    try:
        yield
    finally:
        parameters.clear()
        parameters.update(previous)


def apply_line_defaults(
    values: Sequence[object], options: Mapping[str, object]
) -> dict[str, object]:
    """Return the `options` of `plot(*values)`, with each default that they do not override."""
    if not all(_COLOUR.fullmatch(each) for each in values if isinstance(each, str)):
        return dict(options)
    defaults = {
        name: value
        for name, aliases in _ALIASES.items()
        if isinstance(value := parameters.get(f"lines.{name}"), str | int | float)
        and options.keys().isdisjoint(aliases)
    }
    return {**defaults, **options}
