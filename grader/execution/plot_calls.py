"""Converts recorded plot calls to `RecordedPlot`s. Both languages use MATLAB's plotting API."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from grader.calls import RecordedPlot, Series
from grader.values import Array, Outputs

#: A format string such as "rx" or "b--", optionally followed by Octave's ";legend;".
_STYLE = re.compile(r"(?:C\d|[-.:,+*^<>|_ov1-48sphHxXdDPrgbcmykw]|square|diamond)*(?:;.*;)?")
_MAX_STYLE_LENGTH = 80
_COLOUR_CODES = {"red": "r", "green": "g", "blue": "b", "black": "k"}
_INVISIBLE_LINE_STYLES = ("", " ", "none")
#: The handles that Octave's stubs return for the axis labels. Every other handle is 1.
_LABEL_HANDLES = {"xlabel": 2, "ylabel": 3}

type _Options = dict[str, object]


def _parse_options(arguments: Outputs) -> _Options:
    """Return the name-value pairs of `arguments`, by lower-case name."""
    return {name.lower(): value for name, value in pairwise(arguments) if isinstance(name, str)}


def _get_text_option(options: _Options, *names: str) -> str | None:
    """Return the value of the first of the options `names` that is a string, or None."""
    for name in names:
        value = options.get(name)
        if isinstance(value, str):
            return value
    return None


def _get_array_option(options: _Options, name: str, default: Array) -> Array:
    value = options.get(name)
    return value if isinstance(value, np.ndarray) else default


def _has_zero_line_width(options: _Options) -> bool:
    widths = (np.asarray(options[name]) for name in ("linewidth", "lw") if name in options)
    return any(np.array_equal(width.ravel(), [0]) for width in widths)


def _split_style(style: str) -> tuple[str, str, str]:
    """Return the line style, the marker and the colour of a format string. Each may be empty."""
    style = re.sub(r";.*;|C\d", "", style).replace("square", "s").replace("diamond", "d")
    line_style = ""
    if match := re.search(r"--|-\.|[-:]", style):
        line_style = match[0]
        style = style.replace(line_style, "")
    return line_style, re.sub("[rgbcmykw]", "", style), re.sub("[^rgbcmykw]", "", style)


def _create_series(x: Array, y: Array, style: str, options: _Options) -> Series:
    """Return a series with the format string `style`, which `options` override."""
    line_style, marker, colour = _split_style(style)
    line_option = _get_text_option(options, "linestyle", "ls")
    if line_option is None:
        has_line = bool(line_style) or not marker
    else:
        has_line = line_option.lower() not in _INVISIBLE_LINE_STYLES
    marker = _get_text_option(options, "marker") or marker
    x, y = _get_array_option(options, "xdata", x), _get_array_option(options, "ydata", y)
    colour = _get_text_option(options, "color", "c", "markeredgecolor", "mec") or colour
    return Series(
        x.ravel(),
        y.ravel(),
        marker="" if marker.lower() == "none" else marker[:9],
        has_line=has_line and not _has_zero_line_width(options),
        colour=_COLOUR_CODES.get(colour, colour)[:20],
    )


def _parse_plot(arguments: Outputs) -> Iterator[Series]:
    """Yield the series of `plot(x, y, style, ..., name, value, ...)`. x and style are optional."""
    remaining = list(arguments)
    groups = []
    while remaining and isinstance(remaining[0], np.ndarray):
        y = np.asarray(remaining.pop(0))
        if remaining and isinstance(remaining[0], np.ndarray):
            x, y = y, np.asarray(remaining.pop(0))
        else:
            x = np.arange(float(y.size))
        style = ""
        following = remaining[0] if remaining else None
        if isinstance(following, str) and _STYLE.fullmatch(following[:_MAX_STYLE_LENGTH]):
            style = following[:_MAX_STYLE_LENGTH]
            del remaining[0]
        groups.append((x, y, style))
    options = _parse_options(tuple(remaining))
    if not groups and "ydata" in options:
        groups.append((np.empty(0), np.empty(0), ""))
    for x, y, style in groups:
        yield _create_series(x, y, style, options)


def _list_strings(arguments: Outputs) -> list[str]:
    return [argument for argument in arguments if isinstance(argument, str)]


def _parse_scatter(arguments: Outputs) -> Iterator[Series]:
    """Yield the series of `scatter(x, y, ...)`, unless x or y is missing."""
    x, y = (*arguments, None, None)[:2]
    if not (isinstance(x, np.ndarray) and isinstance(y, np.ndarray)):
        return
    codes = [_COLOUR_CODES.get(text, text) for text in _list_strings(arguments[2:])]
    # "s" and "c" are the names of matplotlib's size and colour options.
    style = "".join(code for code in codes if len(code) <= 2 and code not in ("s", "c"))
    series = _create_series(x, y, style, _parse_options(arguments[2:]))
    yield series._replace(marker=series.marker or "o", has_line=False)


def _parse_stem(arguments: Outputs) -> Iterator[Series]:
    """Yield the points of `stem(x, y, ...)`, which have a marker unless an option removes it."""
    is_hidden = (_get_text_option(_parse_options(arguments), "marker") or "").lower() == "none"
    for series in _parse_scatter(arguments):
        yield series._replace(marker="") if is_hidden else series


def _restyle_last_series(plot: RecordedPlot, new_options: _Options) -> RecordedPlot:
    """Apply `new_options` to the last series, since its handle is not tracked."""
    *previous_series, last = plot.series
    # A call's "linestyle" takes precedence over "ls".
    options: _Options = {"ls": "-" if last.has_line else "none", "marker": last.marker}
    options |= new_options
    restyled = _create_series(last.x, last.y, last.colour[:1], options)
    return plot._replace(series=(*previous_series, restyled))


def _set_properties(plot: RecordedPlot, arguments: Outputs) -> RecordedPlot:
    """Apply `set(handle, name, value, ...)` to the axis labels, and to the last series."""
    options = _parse_options(arguments)
    for name, handle in _LABEL_HANDLES.items():
        if np.array_equal(np.ravel(np.asarray(arguments[0])), [handle]):
            options = {name: options.get("string")}
    xlabel, ylabel = (_get_text_option(options, name) for name in _LABEL_HANDLES)
    plot = plot._replace(xlabel=xlabel or plot.xlabel, ylabel=ylabel or plot.ylabel)
    return _restyle_last_series(plot, options) if plot.series else plot


def _remove_axes_handle(arguments: Outputs) -> Outputs:
    """Return the arguments of `plot(ax, x, y)` without `ax`. Octave's stubs return 1 for it."""
    arrays = [each for each in arguments[:3] if isinstance(each, np.ndarray)]
    has_handle = len(arrays) == 3 and np.array_equal(arrays[0].ravel(), [1])
    return arguments[1:] if has_handle else arguments


def _apply_call(
    plot: RecordedPlot, name: str, arguments: Outputs, *, is_hold_on: bool
) -> RecordedPlot:
    """Return `plot` as it is after the call `name(*arguments)`."""
    strings = _list_strings(arguments)
    match name:
        case "clf" | "cla":
            return RecordedPlot()
        case "plot" | "scatter" | "stem" | "line":
            if not is_hold_on and name != "line":
                plot = RecordedPlot()
            parse_series = {"scatter": _parse_scatter, "stem": _parse_stem}.get(name, _parse_plot)
            series = parse_series(_remove_axes_handle(arguments))
            return plot._replace(series=(*plot.series, *series))
        case "set" | "setp" if arguments:
            return _set_properties(plot, arguments)
        case "xlabel" if strings:
            return plot._replace(xlabel=strings[0])
        case "ylabel" if strings:
            return plot._replace(ylabel=strings[0])
    return plot


def replay_plot_calls(calls: Iterable[Outputs], *, default_hold: bool) -> tuple[RecordedPlot, ...]:
    """Return the non-empty figures that `calls` draw. Each is a function name and its arguments.

    `default_hold` is a new figure's hold state: whether a plot call keeps the previous series.
    """
    plots = [RecordedPlot()]
    is_hold_on = default_hold
    for call in calls:
        if not call or not isinstance(call[0], str):
            continue
        name, arguments = call[0], call[1:]
        if name in ("figure", "subplot"):
            plots.append(RecordedPlot())
            is_hold_on = default_hold
        elif name == "hold":
            strings = _list_strings(arguments)
            is_hold_on = strings[0] != "off" if strings else not is_hold_on
        else:
            plots[-1] = _apply_call(plots[-1], name, arguments, is_hold_on=is_hold_on)
    return tuple(plot for plot in plots if plot.series)
