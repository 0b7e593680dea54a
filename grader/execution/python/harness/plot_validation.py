"""Raises matplotlib's errors for the common invalid arguments of `plot` and `scatter`.

Without them, the stub would pass a plot that fails on the student's machine.
"""

import re
from collections.abc import Mapping, Sequence

#: By function: the class that receives its options, and the other function's options that it lacks.
_FOREIGN_OPTIONS = {
    "plot": ("Line2D", re.compile(r"s|cmap|(?:edge|face)colors?|linewidths")),
    "scatter": ("PathCollection", re.compile(r"m(?:s|e[cw]|fc)|marker(?:size|(?:edge|face)\w+)")),
}
#: A colour and a marker together, which is valid only as the format string of `plot`.
_FORMAT_STRING = re.compile(r"[bgrcmykw][xo+*.^]|[xo+*.^][bgrcmykw]")
_SPELLED_FORMAT_STRING = re.compile(r"(?:red|blue|green|black) ?[xo+*.^]")


def validate_plot_call(name: str, values: Sequence[object], options: Mapping[str, object]) -> None:
    """Raise `AttributeError` or `ValueError` if matplotlib's function `name` rejects the call."""
    if name not in _FOREIGN_OPTIONS:
        return
    class_name, foreign_option = _FOREIGN_OPTIONS[name]
    for key, value in options.items():
        if foreign_option.fullmatch(key):
            raise AttributeError(f"{class_name}.set() got an unexpected keyword argument {key!r}")
        is_style = key in ("marker", "color", "c") and isinstance(value, str)
        if is_style and _FORMAT_STRING.fullmatch(str(value)):
            raise ValueError(f"{value!r} is not a valid value for {key}")
    third_value = values[2] if len(values) > 2 else None
    if name == "scatter" and isinstance(options.get("s", third_value), str):
        raise ValueError("s, the third argument of scatter, must be the markers' size")
    if isinstance(third_value, str) and _SPELLED_FORMAT_STRING.fullmatch(third_value):
        raise ValueError(f"{third_value!r} is not a valid format string")
