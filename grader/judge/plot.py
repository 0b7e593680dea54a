"""Checks recorded plots against a `Scatter` declaration."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grader.calls import RecordedPlot, Series
from grader.diagnosis import Diagnosis, create_diagnosis
from grader.exercise.case import Case
from grader.exercise.part_options import Scatter
from grader.judge.comparison import is_close
from grader.text import normalize_name
from grader.values import Array


def _shows_points(series: Sequence[Series], x: object, y: object, case: Case) -> bool:
    """Return whether `series` together hold exactly the points (x, y), in any order."""
    if not series or any(each.x.size != each.y.size for each in series):
        return False
    if sum(each.x.size for each in series) != np.asarray(x).size:
        return False
    actual = [pt for each in series for pt in zip(each.x.tolist(), each.y.tolist(), strict=True)]
    expected = zip(np.asarray(x).tolist(), np.asarray(y).tolist(), strict=True)
    return is_close(np.array(sorted(actual)), np.array(sorted(expected)), case)


def _find_data_series(plot: RecordedPlot, x: object, y: object, case: Case) -> Sequence[Series]:
    """Return the one series that shows the data, or all if they do together, or else none."""
    groups = [*((series,) for series in plot.series), plot.series]
    return next((group for group in groups if _shows_points(group, x, y, case)), ())


class PlotVerdict(NamedTuple):
    """What is wrong with a plot, and the hints for one that is correct."""

    diagnoses: tuple[Diagnosis, ...]
    hints: tuple[str, ...] = ()


def _diagnose_other_data(plot: RecordedPlot, x: Array, y: Array, case: Case) -> Diagnosis:
    """Return what `plot` shows instead of the points (x, y), as far as that is evident."""
    if _find_data_series(plot, np.sort(x), np.sort(y), case):
        return create_diagnosis("plots-other-data.sorted")
    for axis, points in (("x", (np.sort(x), y)), ("y", (x, np.sort(y)))):
        if _find_data_series(plot, *points, case):
            return create_diagnosis("plots-other-data.one-sorted", axis=axis)
    if any(_find_data_series(plot, each, each, case) for each in (x, y)):
        return create_diagnosis("plots-other-data.same-argument")
    if any(_find_data_series(plot, np.arange(float(e.size)), e, case) for e in (x, y)):
        return create_diagnosis("plots-other-data.one-argument")
    if any(_shows_points(plot.series, x[[index]], y[[index]], case) for index in (0, -1)):
        return create_diagnosis("plots-other-data.one-point")
    return create_diagnosis("plots-other-data")


def _diagnose_style(series: Sequence[Series]) -> tuple[Diagnosis, ...]:
    if any(each.has_line and each.x.size > 1 for each in series):
        return (create_diagnosis("points-joined"),)
    if not all(each.marker for each in series):
        return (create_diagnosis("points-joined.no-marker"),)
    return ()


def _diagnose_missing_labels(plot: RecordedPlot) -> tuple[Diagnosis, ...]:
    axes = [axis for axis, label in (("x", plot.xlabel), ("y", plot.ylabel)) if not label.strip()]
    if len(axes) == 1:
        return (create_diagnosis("axis-unlabelled.one-axis", axis=axes[0]),)
    return (create_diagnosis("axis-unlabelled"),) if axes else ()


def _check_labels(scatter: Scatter, plot: RecordedPlot) -> PlotVerdict:
    xlabel, ylabel = normalize_name(plot.xlabel), normalize_name(plot.ylabel)
    x_word, y_word = (normalize_name(each.split()[0]) for each in (scatter.xlabel, scatter.ylabel))
    if x_word in xlabel and y_word in ylabel:
        return PlotVerdict(())
    if y_word in xlabel and x_word in ylabel:
        return PlotVerdict((create_diagnosis("labels-swapped"),))
    hint = f'The course labels the axes "{scatter.xlabel}" and "{scatter.ylabel}".'
    return PlotVerdict((), (hint,))


def _check_plot(scatter: Scatter, plot: RecordedPlot, case: Case) -> PlotVerdict:
    x, y = (np.asarray(case.arguments[name]) for name in (scatter.x, scatter.y))
    series, missing_labels = _find_data_series(plot, x, y, case), _diagnose_missing_labels(plot)
    if not series:
        swapped_series = _find_data_series(plot, y, x, case)
        if not swapped_series:
            # Among several series, a line may be a fit and not the data.
            is_data = len(plot.series) == 1 and plot.series[0].x.size == x.size
            style = _diagnose_style(plot.series) if is_data else ()
            return PlotVerdict((_diagnose_other_data(plot, x, y, case), *style, *missing_labels))
        style = _diagnose_style(swapped_series)
        return PlotVerdict((create_diagnosis("axes-swapped"), *style, *missing_labels))
    diagnoses, hints = (
        PlotVerdict(missing_labels) if missing_labels else _check_labels(scatter, plot)
    )
    diagnoses = (*_diagnose_style(series), *diagnoses)
    expected_style = (scatter.style[:1], scatter.style[1:])
    if scatter.style and (series[0].colour, series[0].marker) != expected_style:
        hints += (f"The course draws the points in the style '{scatter.style}'.",)
    return PlotVerdict(diagnoses, hints)


def _rank_verdict(verdict: PlotVerdict) -> tuple[bool, int]:
    return any(each.id == "plots-other-data" for each in verdict.diagnoses), len(verdict.diagnoses)


def judge_plot(scatter: Scatter, plots: Sequence[RecordedPlot], case: Case) -> PlotVerdict:
    """Return the verdict on the best of `plots`. One correct plot is enough."""
    if not plots:
        return PlotVerdict((create_diagnosis("draws-nothing"),))
    return min((_check_plot(scatter, plot, case) for plot in plots), key=_rank_verdict)
