"""A correct part passes however its name is bound, and in whichever precision it computes."""

import pytest

FORMULA = "((X @ theta - y) ** 2).mean() / divisor"
OCTAVE_COST = "function J = computeCost(X, y, theta)\nJ = single(meansq(X * theta - y) / {});\nend"


@pytest.mark.parametrize(
    "code",
    [
        f"import functools\ndef f(X, y, theta, divisor):\n    return {FORMULA}\n"
        "computeCost = functools.partial(f, divisor=2)",
        f"def make(divisor):\n    return lambda X, y, theta: {FORMULA}\ncomputeCost = make(2)",
        f"class Cost:\n    def __call__(self, X, y, theta, divisor=2):\n        return {FORMULA}\n"
        "computeCost = Cost()",
        f"class Model:\n    def cost(X, y, theta, divisor=2):\n        return {FORMULA}\n"
        "computeCost = cost = Model.cost",
        f"def computeCost(X, y, theta, divisor=2):\n    return {FORMULA}\n"
        "compute_cost = result.fun",
        f"class Model:\n    def cost(_, X, y, theta, divisor=2):\n        return {FORMULA}\n"
        "computeCost = Model().cost",
        f"cost = computeCost = (\n    lambda X, y, theta, divisor=2:\n    {FORMULA}\n)",
        f"class Model:\n    def cost(X, y, theta, divisor=2):\n        return {FORMULA}\n"
        "computeCost, other = Model.cost, Model",
        "class Base:\n    pass\n"
        f"class Model(Base):\n    def cost(_, X, y, theta, divisor=2):\n        return {FORMULA}\n"
        "computeCost = Base.__subclasses__()[0]().cost",
    ],
    ids=[
        *("partial", "closure", "instance", "attribute", "variable beside a definition", "method"),
        *("parenthesized lambda", "tuple", "registry"),
    ],
)
def test_assigned_callable_is_graded(code, grade_files):
    assert grade_files({"ex1.py": code}).part("computeCost").status == "passed"


@pytest.mark.parametrize(
    "overload",
    [
        f"@computeCost.register(np.ndarray)\ndef _(X, y, theta, divisor=2):\n    return {FORMULA}",
        f"@computeCost.register\ndef _(X: np.ndarray, y, theta, divisor=2):\n    return {FORMULA}",
        f"computeCost.register(np.ndarray, lambda X, y, theta, divisor=2: {FORMULA})",
    ],
    ids=["decorator call", "annotation", "call"],
)
def test_overload_is_registered(overload, grade_files):
    code = "import functools, numpy as np\n@functools.singledispatch\n"
    code += f"def computeCost(X, y, theta):\n    raise TypeError\n{overload}"
    assert grade_files({"ex1.py": code}).part("computeCost").status == "passed"


def test_event_loop_runs_in_sandbox(grade_files):
    code = "import asyncio, numpy as np\n"
    code += "async def build():\n    return await asyncio.to_thread(np.eye, 5)\n"
    code += "def warmUpExercise():\n    return asyncio.run(build())"
    assert grade_files({"ex1.py": code}).part("warmUpExercise").status == "passed"


def test_octave_package_function_is_called(grade_files):
    files = {
        "warmUpExercise.m": "function A = warmUpExercise()\nA = ml.util.eye(5);\nend",
        "+ml/+util/eye.m": "function A = eye(n)\nA = diag(ones(n, 1));\nend",
    }
    assert grade_files(files).part("warmUpExercise").status == "passed"


def test_default_keeps_its_identity(grade_files):
    code = "import enum\nMode = enum.Enum('Mode', 'A B')\n"
    code += "def computeCost(X, y, theta, mode=Mode.A):\n"
    code += f"    divisor = 2 * (mode is Mode.A)\n    return {FORMULA}"
    assert grade_files({"ex1.py": code}).part("computeCost").status == "passed"


def test_stateful_default_is_shared(grade_files):
    code = "import collections\ndef computeCost(X, y, theta, calls=collections.deque()):\n"
    code += f"    calls.append(0); divisor = 2 * len(calls)\n    return {FORMULA}"
    assert grade_files({"ex1.py": code}).part("computeCost").status == "failed"


def test_unused_subclass_is_not_run(grade_files):
    code = "class Base:\n    divisor = 2\nclass Demo(Base):\n    total = sum(iter(int, 1))\n"
    code += f"def computeCost(X, y, theta, divisor=Base.divisor):\n    return {FORMULA}"
    assert grade_files({"ex1.py": code}).part("computeCost").status == "passed"


def test_definition_outranks_tuple_of_variables(grade_files):
    code = f"def computeCost(X, y, theta, divisor=2):\n    return {FORMULA}"
    report = grade_files({"helpers.py": code, "ex1.py": "computeCost, n = J, m"})
    assert report.part("computeCost").status == "passed"


def test_part_without_data_gets_no_row_count(grade_files):
    code = "import numpy as np\ndef warmUpExercise(n=None):\n    return np.eye(5, n)"
    assert grade_files({"ex1.py": code}).part("warmUpExercise").status == "passed"


def test_any_sequence_holds_results(grade_files):
    code = "import collections\ndef featureNormalize(X):\n    mu, sigma = X.mean(0), X.std(0)\n"
    code += "    return collections.deque([(X - mu) / sigma, mu, sigma])"
    assert grade_files({"ex1.py": code}).part("featureNormalize").status == "passed"


def test_octave_temporary_file_is_writable(grade_files):
    body = "f = tmpfile(); fprintf(f, '5'); frewind(f); A = eye(fscanf(f, '%d')); fclose(f);"
    report = grade_files({"warmUpExercise.m": f"function A = warmUpExercise()\n{body}\nend"})
    assert report.part("warmUpExercise").status == "passed"


def test_octave_class_directory_needs_review(grade_files):
    files = {
        "warmUpExercise.m": "function A = warmUpExercise()\nbox2();\nA = eye(5);\nend",
        "@box2/box2.m": "function b = box2()\nb = class(struct('a', 1), 'box2');\nend",
    }
    (diagnosis,) = grade_files(files).part("warmUpExercise").diagnoses
    assert (diagnosis.id, diagnosis.needs_review) == ("unsupported-feature", True)


def test_tuple_of_rows_is_one_matrix(grade_files):
    rows = "tuple((0,) * i + (1,) + (0,) * (4 - i) for i in range(5))"
    code = f"def warmUpExercise():\n    return {rows}"
    assert grade_files({"ex1.py": code}).part("warmUpExercise").status == "passed"


def test_assigned_value_is_no_solution(grade_files):
    code = "def warmUpExercise():\n    return 1 + 1\ncomputeCost = warmUpExercise()"
    assert grade_files({"ex1.py": code}).part("computeCost").status == "missing"


@pytest.mark.parametrize(("divisor", "status"), [(2, "passed"), (2.000001, "failed")])
def test_octave_single_costs_no_points(divisor, status, grade_files):
    report = grade_files({"computeCost.m": OCTAVE_COST.format(divisor)})
    assert report.part("computeCost").status == status


@pytest.mark.parametrize("call", ["plot(ax, x, y, 'rx')", "scatter(ax, x, y)"])
def test_plot_accepts_axes_handle(call, grade_files):
    code = f"function plotData(x, y)\nax = axes(); {call}; xlabel(ax, 'p'); ylabel(ax, 'q');\nend"
    assert grade_files({"plotData.m": code}).part("plotData").status == "passed"


def test_load_error_is_the_same_in_every_case(grade_files):
    code = "def computeCost(X, y, theta, scale, shift):\n    return scale * X + shift"
    part = grade_files({"ex1.py": code}).part("computeCost")
    assert [each.title for each in part.diagnoses] == ["The function takes other arguments"]
