"""Stubs of matplotlib, which record calls. Importing the real pyplot takes a second."""

import importlib
from collections import defaultdict
from collections.abc import Callable
from itertools import chain
from typing import Any

import numpy as np

from grader.execution.python.harness import plot_defaults
from grader.execution.python.harness.null_object import NullObject
from grader.execution.python.harness.plot_validation import validate_plot_call

#: The pyplot functions that `import *` provides, and whose calls are not recorded.
_IGNORED_FUNCTIONS = (
    *("axis", "close", "contour", "draw", "grid", "hold", "ion", "legend", "pause", "savefig"),
    *("show", "text", "tight_layout", "title"),
)
#: `from pylab import *` must not shadow these.
_BUILT_INS = frozenset({"max", "min", "round", "abs"})
#: The properties of a line that decide how its series is judged.
LINE_PROPERTIES = (
    *("linestyle", "ls", "linewidth", "lw", "marker", "color", "c", "markeredgecolor", "mec"),
    *("xdata", "ydata"),
)

_listener: Callable[..., None] | None = None
#: What the latest call of `plot` returned, unless a `scatter` has followed it.
_latest_line: _LineStub | None = None


def set_listener(listener: Callable[..., None] | None) -> None:
    """Pass the name and arguments of each later plot call to `listener`. None stops recording."""
    global _listener
    _listener = listener


def is_recording() -> bool:
    """Return whether a listener receives the plot calls."""
    return _listener is not None


def _record_call(name: str, *arguments: object) -> None:
    if _listener is not None:
        _listener(name, *arguments)


class _LineStub(NullObject):
    """Replaces a `Line2D`. Only the latest series can be restyled, so the others ignore changes."""

    def set(self, **options: object) -> None:
        """Record a change of the properties in `options`."""
        if self is _latest_line:
            _record_call("setp", *chain.from_iterable(options.items()))

    def set_data(self, *coordinates: Any) -> None:
        """Record new coordinates, which are x and y, or one pair of them."""
        x, y = coordinates[0] if len(coordinates) == 1 else coordinates
        self.set(xdata=x, ydata=y)

    def __getattr__(self, name: str) -> Any:
        property_name = name.removeprefix("set_")
        if name.startswith("set_") and property_name in LINE_PROPERTIES:
            return lambda value: self.set(**{property_name: value})
        return super().__getattr__(name)


def _create_recording_method(name: str) -> Callable[..., Any]:
    """Return a method that records a call of `name` in MATLAB's form: values, then option pairs."""

    def record_call(_: object, *arguments: object, data: Any = None, **options: object) -> Any:
        global _latest_line
        values = [*arguments, *(options.pop(key) for key in ("x", "y", name) if key in options)]
        if data is not None:
            values = [
                data[value] if isinstance(value, str) and value in data else value
                for value in values
            ]
        # With `data`, an option may name a column. Only a part that draws depends on its plots.
        elif _listener is not None:
            validate_plot_call(name, values, options)
        if name == "plot":
            options = plot_defaults.apply_line_defaults(values, options)
        _record_call(name, *values, *chain.from_iterable(options.items()))
        if name == "plot":
            _latest_line = _LineStub()
            return [_latest_line]
        if name == "scatter":
            _latest_line = None
        return Axes()

    return record_call


class _AxisStub(NullObject):
    """Replaces `ax.xaxis` or `ax.yaxis`."""

    def __init__(self, label_function_name: str) -> None:
        self.set_label_text = lambda text, **_: _record_call(label_function_name, text)


class Axes(NullObject):
    """Replaces a figure and its axes alike, since only the plot calls matter."""

    plot = _create_recording_method("plot")
    scatter = _create_recording_method("scatter")
    set_xlabel = supxlabel = _create_recording_method("xlabel")
    set_ylabel = supylabel = _create_recording_method("ylabel")
    xaxis, yaxis = _AxisStub("xlabel"), _AxisStub("ylabel")
    clf = cla = clear = _create_recording_method("clf")
    figure = _create_recording_method("figure")
    setp = _create_recording_method("setp")

    def __init__(self, *_: object, **__: object) -> None:
        """Accept the arguments of `Figure`."""

    def set(self, *_: object, **options: object) -> Any:
        """Record the axis labels in `options`, and return axes."""
        for name in ("xlabel", "ylabel"):
            if name in options:
                _record_call(name, options[name])
        return Axes()

    gca = gcf = axes = subplot = subplot2grid = add_axes = add_subplot = set

    def update(self, options: dict[str, object]) -> None:
        """Record the axis labels in `options`."""
        self.set(**options)

    def errorbar(self, x: Any, y: Any, *_: object, fmt: str = "", **options: object) -> Any:
        """Record the points of `errorbar`, without their bars."""
        line_options = {name: options[name] for name in LINE_PROPERTIES if name in options}
        self.plot(x, y, fmt, **line_options)
        return NullObject()

    def stem(self, *arguments: Any, markerfmt: str = "o", **options: object) -> Any:
        """Record the points of `stem`, without their stems."""
        points = [each for each in arguments[:2] if not isinstance(each, str)]
        step = -1 if options.get("orientation") == "horizontal" else 1
        self.plot(*points[::step], markerfmt.strip(), linestyle="none")
        return NullObject(), NullObject(), NullObject()

    def add_line(self, line: Any) -> Any:
        """Record matplotlib's own `Line2D`, and return it."""
        self.plot(*line.get_data(), linestyle=line.get_linestyle(), marker=line.get_marker())
        return line

    def subplot_mosaic(self, *_: object, **__: object) -> Any:
        """Return axes for every label."""
        return defaultdict(Axes)

    def subplots(self, nrows: int = 1, ncols: int = 1, squeeze: bool = True, **_: object) -> Any:
        """Record a new figure, and return it with axes in the shape that pyplot gives them."""
        _record_call("figure")
        grid = np.empty((nrows, ncols), dtype=object)
        grid.fill(Axes())
        return Axes(), grid.squeeze()[()] if squeeze else grid

    def get_xlim(self, *_: object, **__: object) -> tuple[float, float]:
        """Return the limits of empty axes."""
        return 0.0, 1.0

    get_ylim = xlim = ylim = get_xlim


class _FigureStub(Axes):
    """Replaces `Figure`, whose `subplots` returns only the axes."""

    def subplots(self, *arguments: Any, **options: Any) -> Any:
        """Return axes in the shape that matplotlib gives them."""
        return super().subplots(*arguments, **options)[1]


class _FigureModule:
    """Replaces matplotlib.figure. Any attribute but `Figure` is that of the real module."""

    Figure = _FigureStub

    def __getattr__(self, name: str) -> Any:
        return getattr(importlib.import_module("matplotlib.figure"), name)


class _PyplotFunctions(Axes):
    """The functions of pyplot. It names those for the labels differently from the axes' methods."""

    xlabel, ylabel = Axes.set_xlabel, Axes.set_ylabel
    set_xlabel = set_ylabel = NullObject()
    Figure = _FigureStub
    rcdefaults = plot_defaults.parameters.clear
    rcParams = plot_defaults.parameters
    rc = staticmethod(plot_defaults.set_group)
    rc_context = staticmethod(plot_defaults.override_parameters)

    def figure(self, *_: object, **options: Any) -> Any:
        """Record a new figure, and return it."""
        _record_call("figure")
        return options.get("FigureClass", _FigureStub)()

    def subplot_mosaic(self, *_: object, **__: object) -> Any:
        """Record a new figure, and return it with axes for every label."""
        return self.figure(), super().subplot_mosaic()


class PylabStub(_PyplotFunctions):
    """Replaces pylab, which exports both pyplot and numpy."""

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return {"np", "plt", *_PyplotStub.__all__, *np.__all__, *np.linalg.__all__} - _BUILT_INS
        if name == "np":
            return np
        if name == "plt":
            return _PyplotStub()
        if name in _IGNORED_FUNCTIONS:
            return NullObject()
        if name not in _BUILT_INS:
            for module in (np, np.linalg):
                if hasattr(module, name):
                    return getattr(module, name)
        raise AttributeError(name)


class _PyplotStub(_PyplotFunctions):
    """Replaces matplotlib.pyplot."""

    __all__ = (
        *(name for name in vars(Axes) if not name.startswith("_") and name != "set"),
        *("xlabel", "ylabel", "rc", "rcParams"),
        *_IGNORED_FUNCTIONS,
    )


class MatplotlibStub:
    """Replaces the parts of matplotlib that draw. Any other attribute imports the real package."""

    pyplot, pylab = _PyplotStub(), PylabStub()
    use = style = interactive = animation = NullObject()
    rc, rc_context = staticmethod(pyplot.rc), staticmethod(pyplot.rc_context)
    rcParams = pyplot.rcParams
    rcdefaults, figure = pyplot.rcdefaults, _FigureModule()

    def __getattr__(self, name: str) -> Any:
        try:
            package = importlib.import_module("matplotlib")
        except ImportError:
            return NullObject()
        if hasattr(package, name):
            return getattr(package, name)
        try:
            return importlib.import_module(f"matplotlib.{name}")
        except ImportError as error:
            raise AttributeError(f"matplotlib has no {name}") from error
