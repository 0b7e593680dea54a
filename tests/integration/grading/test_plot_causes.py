"""A wrong plot gets the cause of each of its faults."""

import pytest
from matplotlib.figure import Figure

LABELS = "xlabel('p'); ylabel('q');"


@pytest.mark.parametrize(
    ("body", "titles"),
    [
        ("plot(x, y, 'x'); xlabel = 'p'; ylabel = 'q';", ["xlabel is assigned, not called"]),
        ("plot(x, y, 'x'); xlabel('p'); xlabel('q');", ["xlabel is called twice"]),
        (f"plot(x, y, 'x', 'MarkerSize'); {LABELS}", ["A property of the plot has no value"]),
        ("plot(x, y, 'x'); legend('p');", ["A legend is set"]),
        (f"{LABELS} plot(x, y, 'x');", ["The labels are set before the plot"]),
        (f"plot(x, y, 'x'); figure; {LABELS}", ["A new figure is opened"]),
        ("plot(y, x); xlabel('p');", ["The axes are", "The points are joined", "The y axis has"]),
        (f"plot(y, 'x'); {LABELS}", ["An argument is plotted against its indices"]),
        (f"plot(x, x, 'x'); {LABELS}", ["One argument is plotted against itself"]),
        (f"plot(sort(x), y, '-x'); {LABELS}", ["Only the x values are", "The points are joined"]),
        (f"for i = 1:numel(x), plot(x(i), y(i), 'x'); end; {LABELS}", ["Only one point"]),
    ],
)
def test_each_plot_fault_is_named(body, titles, grade_files):
    report = grade_files({"plotData.m": f"function plotData(x, y)\n{body}\nend"})
    for diagnosis, title in zip(report.part("plotData").diagnoses, titles, strict=True):
        assert diagnosis.title.startswith(title)


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("(line,) = ax.plot(x, y); line.set_linestyle('None'); line.set_marker('d')", "passed"),
        ("plt.plot(x, y)[0].set(ls='', marker='x')", "passed"),
        ("(fit,) = ax.plot([0, 1], [0, 1]); ax.scatter(x, y); fit.set_linestyle('-')", "passed"),
        ("ax.plot([], [], 'x')[0].set_data(x, y)", "passed"),
        ("ax.plot(x, y, 'x')[0].set_ydata(x)", "failed"),
        ("plt.errorbar(x, y, fmt='s', capsize=2)", "passed"),
        ("plt.errorbar(x, y)", "failed"),
        ("plt.stem(x, y)", "passed"),
        ("plt.stem(x, y, orientation='horizontal')", "failed"),
        ("plt.stem(x, y, markerfmt=' ')", "failed"),
        ("plt.stem(y); plt.scatter(x, y)", "passed"),
        ("plt.plot(x, y); plt.rc('lines', ls='none', marker='o')", "failed"),
        ("plt.rc('lines', ls='none', marker='o'); plt.rcdefaults(); plt.plot(x, y)", "failed"),
        ("plt.rc('lines', ls='none', marker='o'); plt.plot(x, y, 'red')", "passed"),
        ("plt.rcParams.get('axes.prop_cycle').by_key(); plt.scatter(x, y)", "passed"),
        ("plt.rcParams['axes.prop_cycle'].by_key()['color']; plt.scatter(x, y)", "passed"),
        ("plt.rc('lines', ls='none', marker='o'); plt.plot(x, y, 'r')", "passed"),
        ("plt.rc('lines', ls='none', marker='o'); plt.plot(x, y, ls='-')", "failed"),
        ("plt.rcParams['lines.marker'] = 'o'; plt.plot(x, y)", "failed"),
        ("plt.subplot_mosaic('A')[1]['A'].scatter(x, y)", "passed"),
        ("ax.scatter(x, y); ax.xaxis.set_label_text('p'); ax.update({'ylabel': 'q'})", "passed"),
        ("ax.scatter(x, y); plt.setp(ax, xlabel='p'); plt.gcf().supylabel('q')", "passed"),
        ("ax.scatter(x, y); plt.setp(ax, xlabel='p')", "failed"),
        ("ax.plot(x, y, 'x')[0].set_linestyle('-')", "failed"),
        ("_, ax = plt.subplots(); ax.scatter(x, y); ax.xlabel('p'); plt.ylabel('q')", "failed"),
        (
            "plt.figure(); plt.scatter(x, y); plt.set_xlabel('p'); plt.gca().set_ylabel('q')",
            "failed",
        ),
    ],
)
def test_python_plot_follows_matplotlib(body, status, grade_files):
    labels = "" if "label" in body else "; ax.set_xlabel('p'); plt.ylabel('q')"
    code = (
        f"import matplotlib.pyplot as plt\ndef plotData(x, y):\n    ax = plt.gca(); {body}{labels}"
    )
    assert grade_files({"ex1.py": code}).part("plotData").status == status


@pytest.mark.parametrize(
    "call",
    [
        *("scatter(x, y, 'rx')", "scatter(x, y, 30)", "scatter(x, y, markersize=3)"),
        *("scatter(x, y, c='rx')", "scatter(x, y, c='r', marker='x', linewidths=2)"),
        *("plot(x, y, 'red x')", "plot(x, y, 'x', s=3)", "plot(x, y, 'rx', ms=3, mew=2)"),
    ],
)
def test_stub_rejects_what_matplotlib_rejects(call, grade_files):
    try:
        eval(f"ax.{call}", {"ax": Figure().gca(), "x": [1, 2], "y": [3, 4]})
        status = "passed"
    except AttributeError, ValueError:
        status = "error"
    code = f"import matplotlib.pyplot as plt\ndef plotData(x, y):\n    plt.{call}\n"
    code += "    plt.xlabel('p'); plt.ylabel('q')"
    assert grade_files({"ex1.py": code}).part("plotData").status == status


@pytest.mark.parametrize(
    "code",
    [
        "@mpl.rc_context({'lines.linestyle': '', 'lines.marker': 'o'})\n"
        "def plotData(x, y):\n    ax = mpl.pyplot.gca(); ax.plot(x, y)",
        "@mpl.style.context('ggplot')\n"
        "def plotData(x, y):\n    ax = mpl.pyplot.gca(); ax.scatter(x, y)",
        "def plotData(x, y):\n"
        "    ax = Figure(figsize=mpl.figure.figaspect(1)).subplots(); ax.scatter(x, y)",
        "class Cities(Figure):\n    def create_axes(self):\n        return self.add_subplot()\n"
        "def plotData(x, y):\n"
        "    ax = mpl.pyplot.figure(FigureClass=Cities).create_axes(); ax.scatter(x, y)",
    ],
    ids=["rc_context", "style context", "Figure", "subclass"],
)
def test_plot_is_recorded_without_pyplot_calls(code, grade_files):
    imports = "import matplotlib as mpl, matplotlib.pyplot\nfrom matplotlib.figure import Figure\n"
    report = grade_files({"ex1.py": f"{imports}{code}; ax.set(xlabel='p', ylabel='q')"})
    assert report.part("plotData").status == "passed"


def test_pylab_exports_pyplot_and_numpy(grade_files):
    code = "from pylab import *\ndef plotData(x, y):\n    figure(); plot(ravel(x), y, 'x')\n"
    report = grade_files({"ex1.py": code + "    xlabel('p'); ylabel(max('q', 'r')); show()"})
    assert report.part("plotData").status == "passed"


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (f"stem(x, y); {LABELS}", "passed"),
        (f"stem(x, y, 'Marker', 'none'); {LABELS}", "failed"),
        (f"plot(complex(x, y), 'o'); {LABELS}", "passed"),
        (f"set(plot(0, 0, 'o'), 'XData', x, 'YData', y); {LABELS}", "passed"),
        (
            f"line('XData', x, 'YData', y, struct('Marker', 'x', 'LineStyle', 'none')); {LABELS}",
            "passed",
        ),
        (f"plot(x, y, '-o'); set(findobj(gca), 'LineStyle', 'none'); {LABELS}", "passed"),
        ("plot(x, y, 'o'); xlabel({'p', 'in 10,000s'}); ylabel({'q'; 'r'});", "passed"),
        ("plot(x, y, 'o'); xlabel('p'); set(get(gca, 'YLabel'), 'String', 'q');", "passed"),
        ("plot(x, y, 'o'); xlabel('p'); set(get(gca, 'XLabel'), 'String', 'q');", "failed"),
    ],
)
def test_octave_plot_follows_handles(body, status, grade_files):
    report = grade_files({"plotData.m": f"function plotData(x, y)\n{body}\nend"})
    assert report.part("plotData").status == status


@pytest.mark.parametrize(
    ("call", "status"),
    [
        ("regplot(x=x, y=y, fit_reg=False).set(xlabel='p', ylabel='q')", "passed"),
        ("relplot(x='a', y='b', data={'a': x, 'b': y}).set_axis_labels('p', 'q')", "passed"),
        ("scatterplot(x, y)", "failed"),
        ("lineplot(x=x, y=y, marker='o').set(xlabel='p', ylabel='q')", "failed"),
    ],
)
def test_seaborn_plot_is_recorded(call, status, grade_files):
    code = f"import seaborn as sns\ndef plotData(x, y):\n    sns.{call}"
    assert grade_files({"ex1.py": code}).part("plotData").status == status
