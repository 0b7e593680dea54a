"""`NullObject`, which replaces what a display library would only show."""

from collections.abc import Iterator
from types import FunctionType
from typing import Any


class NullObject:
    """Accepts any operation and does nothing. It replaces a colour bar, a legend or a style."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return NullObject()

    def __call__(self, *arguments: object, **_: object) -> Any:
        # As a decorator, such as `@interact`, it must not replace the student's function.
        is_decorator = len(arguments) == 1 and isinstance(arguments[0], FunctionType)
        return arguments[0] if is_decorator else NullObject()

    def __getitem__(self, _: object) -> Any:
        return NullObject()

    def __setitem__(self, *_: object) -> None:
        pass

    def __iter__(self) -> Iterator[Any]:
        return iter([NullObject()])

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *_: object) -> None:
        pass
