"""The stubs that replace display libraries on import, and those that draw through matplotlib's."""

import sys
from typing import Any

from grader.execution.python.harness.matplotlib_stub import (
    LINE_PROPERTIES,
    Axes,
    MatplotlibStub,
    PylabStub,
    is_recording,
)
from grader.execution.python.harness.null_object import NullObject
from grader.execution.python.harness.pipe_sockets import replace_socket_pairs
from grader.execution.python.harness.progress_stub import PROGRESS_PACKAGES, ProgressStub


class _SeabornStub(Axes):
    """Replaces seaborn, and the axes or the grid that each of its functions returns."""

    ax = fig = Axes()
    set_xlabels, set_ylabels = Axes.set_xlabel, Axes.set_ylabel

    def scatterplot(self, *arguments: Any, **options: Any) -> Any:
        """Record the points, with the name of each variable as its axis label."""
        # Before version 0.12, x and y came first. Since then, the table does.
        names = ("data",) if len(arguments) == 1 else ("x", "y", "data")
        options |= zip(names, arguments, strict=False)
        x, y = options.get("x"), options.get("y")
        # Only a part that draws depends on its plots, and a script may plot a whole table.
        if not is_recording() or x is None or y is None:
            return self
        x, y = (options["data"][each] if isinstance(each, str) else each for each in (x, y))
        style = {name: options[name] for name in LINE_PROPERTIES if name in options}
        if options.get("kind") == "line":
            self.plot(x, y, data={}, **{"linestyle": "-", **style})
        elif options.get("scatter", True):
            self.scatter(x, y, data={}, **style)
        self.set_axis_labels(getattr(x, "name", None), getattr(y, "name", None))
        return self

    regplot = lmplot = relplot = jointplot = scatterplot

    def lineplot(self, *arguments: Any, **options: Any) -> Any:
        """Record the points, joined by a line unless `options` hide that."""
        return self.scatterplot(*arguments, kind="line", **options)

    def set_axis_labels(self, x_var: object = None, y_var: object = None, **_: object) -> Any:
        """Record the labels that are not None."""
        labels = {"xlabel": x_var, "ylabel": y_var}
        return self.set(**{name: str(each) for name, each in labels.items() if each is not None})


class _PandasBackendStub(NullObject):
    """Replaces the backend of `DataFrame.plot`."""

    __name__ = "pandas.plotting._matplotlib"

    def plot(
        self, frame: Any, /, x: Any = None, y: Any = None, kind: str = "line", **options: Any
    ) -> Any:
        """Record column `y` of `frame` against column `x` or its index, and return axes."""
        axes = Axes()
        if frame.ndim == 1:
            frame, y = frame.to_frame(name=""), ""
        if y is None:
            return axes
        x_values = frame.index if x is None else frame[x]
        style = options.pop("style", None)
        style_arguments = [style] if style else []
        draw = axes.scatter if kind == "scatter" else axes.plot
        draw(x_values, frame[y], *style_arguments, data={}, **options)
        # pandas labels the y axis with its column's name only in a scatter plot.
        default_ylabel = str(y) if kind == "scatter" else ""
        default_xlabel = "" if x_values.name is None else str(x_values.name)
        axes.set(
            xlabel=options.get("xlabel") or default_xlabel,
            ylabel=options.get("ylabel") or default_ylabel,
        )
        return axes


STUB_MODULES: dict[str, Any] = {
    "matplotlib": MatplotlibStub(),
    "mpl_toolkits": NullObject(),
    "pylab": PylabStub(),
    "seaborn": _SeabornStub(),
    # Notebooks import these to redraw their output during a loop.
    "IPython": NullObject(),
    "ipywidgets": NullObject(),
    **dict.fromkeys(PROGRESS_PACKAGES, ProgressStub()),
}


def import_module(name: str, fromlist: Any) -> Any:
    """Return what `__import__` does, except that a display library is replaced by its stub."""
    package, *submodule_names = name.split(".")
    if package == "pandas":
        backend: Any = _PandasBackendStub()
        sys.modules.setdefault(backend.__name__, backend)
    if package == "asyncio":
        replace_socket_pairs()
    if package not in STUB_MODULES:
        return __import__(name, None, None, fromlist)
    module = STUB_MODULES[package]
    if fromlist:
        for submodule_name in submodule_names:
            module = getattr(module, submodule_name)
    return module
