"""An interpreter's error and the student's source give the cause, and never a false one.

Octave's messages are those of version 7. Python's come from running the code.
"""

import traceback
import warnings
from pathlib import PurePosixPath

import pytest

from grader.execution.adapter import RawError
from grader.execution.error_scope import ErrorScope
from grader.execution.name_errors import diagnose_later_name
from grader.execution.octave import errors as octave_errors
from grader.execution.octave.syntax_errors import locate_syntax_error
from grader.execution.python import errors as python_errors
from grader.submission.source import SourceFile

BAD_INDEX = ": subscripts must be either integers 1 to (2^63)-1 or logicals"
PAST_END = ": out of bound 2 (dimensions are 1x2)"
MATRIX_POWER = "Use .^ for elementwise power."


def create_octave_source(body):
    """Return a function in which `body` starts on line 3."""
    text = f"function J = f(X, y, theta)\nm = length(y);\n{body}\nend\n"
    return SourceFile(PurePosixPath("f.m"), "octave", text)


def create_python_source(body):
    """Return a function in which `body` starts on line 4."""
    body = body.replace("\n", "\n    ")
    text = f"import numpy as np\ndef f(X, y, theta):\n    m = len(y)\n    {body}\n"
    return SourceFile(PurePosixPath("f.py"), "python", text + "def g(y):\n    return y, 1\n")


def run_python_source(source):
    """Return the error of calling the function `f` of `source`."""
    arguments = "np.ones((3, 2)), np.ones(3), np.ones(2)"
    with warnings.catch_warnings(action="ignore"), pytest.raises(Exception) as raised:
        exec(compile(f"{source.text}f({arguments})", "f.py", "exec"), {})
    error = raised.value
    if isinstance(error, SyntaxError):
        return RawError(type(error).__name__, error.msg, "f.py", error.lineno, "")
    frames = traceback.extract_tb(raised.tb)
    lines = [frame.lineno for frame in frames if frame.name in ("f", "step")]
    return RawError(type(error).__name__, str(error), "f.py", lines[-1], "")


@pytest.mark.parametrize(
    ("body", "reported_line", "line", "title"),
    [
        ("J := 2;", 3, 3, ":= is used"),
        ("J := X' * y;\nJ = 2;", 4, 3, ":= is used"),
        ("J = eye(5x5);", 3, 3, "A size is written with an x"),
        ("J = 1 + 1e-y;", 3, 3, "e notation"),
        ("J = X'y;", 3, 3, "An operator or a comma is missing"),
        ("J = 1/2m;", 3, 3, "lacks its *"),
        ("v = [1 2;\nJ = v;", 5, 3, "A [ is never closed"),
        ("J = m ...\n / (2*m;", 4, 4, "A ( is never closed"),
        ("J = m\n / 2;", 4, 4, "continues without ..."),
        ("disp('a: b);\nJ = 2;", 4, 3, "A string is never closed"),
        ("J = sum(y];", 3, 3, "another kind of bracket"),
        ("J = y *. y;", 3, 3, "dot of an element-wise operator"),
        ("J = y(2:);", 3, 3, "lacks a bound"),
        ("if m > 1 {\nJ = 2;\n}", 4, 3, "Braces"),
        ("if m > 1 and m < 9\nend", 3, 3, "`and` or `or`"),
        ("for i in 1:m\nend", 3, 3, "loop header"),
        ("for i = 1:m\nendif", 4, 4, "endif cannot close a `for` block"),
        ("J = 2;\nend", 5, 5, "one `end` too many"),
        ("for i = 1:m\n  if i\n  else if m\n  end\nendfor", 7, 7, "`else if` opens"),
        (
            "for i = 1:m\n  if i\n  else if m\n  end\n  end\n  if m\nendfor",
            9,
            9,
            "`end` is missing",
        ),
        ("J = |y|; % J := 2m (", 3, 3, "The code cannot be read"),
    ],
)
def test_octave_syntax_error_is_named(body, reported_line, line, title, ex1):
    source = create_octave_source(body)
    assert locate_syntax_error(source.text, reported_line) == line
    error = RawError("", "parse error", "f.m", line, "")
    assert title in octave_errors.diagnose_error(error, source, ex1.outline.parts[0], []).title


@pytest.mark.parametrize(
    ("body", "message", "title"),
    [
        ("mean = y;\nJ = mean(X .^ 2);", f"mean(0.6){BAD_INDEX}", "mean hides the function"),
        ("sum = [1 2];\nJ = sum(y);", f"sum(6){PAST_END}", "sum hides the function"),
        ("mean = [1 2];\nJ = mean(m);", f"mean(3){PAST_END}", "An index is out of range"),
        ("error = [1 2];\nJ = error(y);", f"error(3){PAST_END}", "An index is out of range"),
        ("e = X * theta - y;\nJ = e ^ 2;", MATRIX_POWER, "^ is the power of a whole matrix"),
        ("e = exp(1);\nJ = e ^ y;", MATRIX_POWER, "not an element-wise exponential"),
        ("J = m(X * theta);", f"m(0){BAD_INDEX}", "A * is missing after m"),
        ("J = (1/m)(sum(y));", f"index (0.5){BAD_INDEX}", "A product lacks its *"),
        ("J = (X * theta)(m - 3);", f"index (0){BAD_INDEX}", "An index is 0 or less"),
        ("J = y(log(y));", f"y(-1.2){BAD_INDEX}", "read as an index"),
        ("for k = 0:m\nJ = y(k);", f"y(0){BAD_INDEX}", "The loop over k starts at 0"),
        ("J = y(i);", "y(0+1i): subscripts must be real", "i is used as an index, but never"),
        ("i = sqrt(-1);\nJ = y(i);", "y(0+1i): subscripts must be real", "is a complex number"),
        ("J = exp .^ y;", "Invalid call to exp.", "exp is used as the constant e"),
        ("sum = sum + 1;", "Invalid call to sum.", "sum is read before it is assigned"),
        ("J = exp(1, 2);", "Invalid call to exp.", "exp is called with the wrong arguments"),
        ("plot(X, y, rx);", "'rx' undefined", "The string rx lacks its quotes"),
        ("plot(x, y);", "'x' undefined", "x is not defined, but X is"),
        ("clear all;\nJ = y;", "'y' undefined", "`clear` deletes"),
        ("J = X^T * y;", "'T' undefined", "written as the power T"),
        ("J = theta(0);", f"theta(0){BAD_INDEX}", "theta is indexed with 0"),
        ("J = X'(y - 1);", f"index (0.5){BAD_INDEX}", "A product lacks its *"),
        ("J = inv(X);", "inverse: A must be a square matrix", "X is not square"),
        (
            "X = y;\nJ = inv(X);",
            "inverse: A must be a square matrix",
            "A matrix that is not square",
        ),
        ("J = expm(y);", "expm: A must be a square matrix", "the matrix exponential"),
        ("J = sum(1, m, y);", "Invalid call to sum.", "sum is given bounds"),
        ("[a, b] = [1, 2];", "element number 2 undefined in return list", "as in Python"),
        ("J = ln(y);", "'ln' undefined", "Octave has no ln"),
        ("J = Xtheta;", "'Xtheta' undefined", "not as a product"),
        ("if m > 9, r = 1; end\nJ = r;", "'r' undefined", "code that did not run"),
        ("s += 1;", "in computed assignment A OP= X, A must be defined first", "never initialized"),
        ("J = [1, y];", "horizontal dimensions mismatch (1x1 vs 3x1)", "A single number is joined"),
        ("J = e ^ y;", MATRIX_POWER, "element-wise exponential"),
        ("J = y ^ 2 * e ^ m;", MATRIX_POWER, "the power of a whole matrix"),
        (
            "t = [y(1) -m; y(2) -m];\nJ(1) = sum(t);",
            "=: nonconformant arguments (op1 is 1x1, op2 is 1x2)",
            "splits one element",
        ),
        (
            "t = [cos(m) -sin(m); sin(m) cos(m)];\nJ(1) = sum(t);",
            "=: nonconformant arguments (op1 is 1x1, op2 is 1x2)",
            "The shapes do not fit",
        ),
    ],
)
def test_octave_runtime_error_is_named(body, message, title, ex1):
    kind = "Octave:index-out-of-bounds" if PAST_END in message else ""
    error = RawError(kind, message, "f.m", 3 + body.count("\n"), "")
    source = create_octave_source(body)
    assert title in octave_errors.diagnose_error(error, source, ex1.outline.parts[0], []).title


@pytest.mark.parametrize(
    ("body", "title"),
    [
        ("J := 2", ":= is used"),
        ("from math import log\nreturn log(y)", "math module is given an array"),
        ("return np.linalg.solve(X, y)", "X is not square"),
        ("return np.linalg.solve(X.T @ X, y)", "The right side of solve"),
        ("return np.dot(X.T, y, y)", "is `out`"),
        ("return np.log(y, 2)", "is `out`"),
        ("return np.invert(X)", "bitwise NOT"),
        ("return np.max(y, 0.5)", "max is the axis"),
        ("return np.zeros(X)", "given an array, not a shape"),
        ("return X.std(0, 1)", "read as a data type"),
        ("return np.concatenate((y[0], y))", "A single number is passed"),
        ("return np.mean(v for v in y)", "A generator or a map"),
        ("return y[y]", "floats is used as an index"),
        ("J = None\nJ += 1", "J is still the placeholder None"),
        ("J = np.fill_diagonal(X, 1)\nreturn J + 1", "The result of .fill_diagonal"),
        ("J = []\nreturn J[-1]", "read while it is empty"),
        ("for i in np.linspace(0, 2, 3):\n    y[i] = 0", "yields floats"),
        ("for i in enumerate(y):\n    X[i] = 0", "enumerate are not unpacked"),
        ("def step():\n    theta = theta + 1\nstep()", "The inner function assigns theta"),
        ("return m * lambda", "The keyword lambda"),
        ("return X' @ y", "used for a transpose"),
        ("print('cost)", "A string is never closed"),
        ("return 2.*m + (", "A ( is never closed"),
        ("return y np.log(y)", "An operator or a comma is missing"),
        ("for i = 1:m\n    pass", "loop header"),
        ("if m:\n    pass\nelse if y:\n    pass", "`elif` is misspelt"),
        ("if y[0] = 1:\n    pass", "= where == is needed"),
        ("if m && y:\n    pass", "&&"),
        ("J = m\n    + 2", "continues outside parentheses"),
        ("return X(:, 1)", "sliced with ( )"),
        ("return $m  # 2m .* lambda,", "The code cannot be read"),
        ("return theta[1:end]", "`end` is used as an index"),
        ("return length(y)", "Python has no length"),
        ("return thetha", "but theta is"),
        ("predictions = y\nreturn pred", "but predictions is"),
        ("J = 0\nreturn y[j]", "j is used, but never assigned"),
        ("J = r\nr = y", "r is used before it is assigned"),
        ("for k in y:\n    J += k", "J is updated, but never initialized"),
        ("h[0] = 1", "h is filled before it is created"),
        ("return np.pinv(X)", "write np.linalg.pinv"),
        ("return np.zeroes(3)", "write np.zeros"),
        ("return X.transpose @ y", ".transpose is not called"),
        ("sum = 0\nreturn sum(y)", "sum hides the function"),
        ("return m(2)", "A * is missing after m"),
        ("h = []\nh = h.append(1)\nreturn h[0]", "The result of .append is assigned"),
        ("J = g(y)\nreturn J / 2", "The results of g are not unpacked"),
        ("J = g(y)\nreturn J + y.sum()", "The results of g are not unpacked"),
        ("return max(y, 0)", "Python's own max is applied to an array"),
        ("return 1 if y > max(m, 0) else 0", "A whole array is used as one condition"),
        ("return [1, 0].astype(int)", "A list is used as an array, but has no .astype"),
        ("return (m > 1).astype(int)", "A Python bool is used as an array"),
        ("raise type('NotFittedError', (ValueError,), {})()", "An estimator is used before"),
        ("return type('StandardScaler', (), {})().mean_", "An estimator is used before"),
        ("return [1, 0].push(1)", "list has no .push"),
        ("return np.ones(X.size / m)", "A float is used as a size"),
        ("return np.concatenate([1], y)", "The arrays to join are passed separately"),
        ("lambda_ = 1\nreturn lamda", "lamda is not defined, but lambda_ is"),
        ("J, k = g(y)\nreturn (J, k) / 2", "A tuple is used in arithmetic"),
        ("for k in y:\n    J = y[k]", "runs over elements"),
        ("for k in range(1, m + 1):\n    J = y[k]", "one past the last index"),
        ("for k in range(m):\n    J = theta[k]", "An index is out of range"),
        ("return np.column_stack((1, y))", "A single number is joined"),
        ("import numpy.linalg.inv", "numpy.linalg.inv cannot be imported"),
    ],
)
def test_python_error_is_named(body, title, ex1):
    source = create_python_source(body)
    error = run_python_source(source)
    assert title in python_errors.diagnose_error(error, source, ex1.outline.parts[0], None).title


@pytest.mark.parametrize(
    ("source", "expected_name"),
    [
        (create_octave_source("J = y * y;\nJ = J / n;"), "n"),
        (create_octave_source("J = y * y;\nJ = J * thetha;"), "thetha"),
        (create_octave_source("J = y * y;\n[k, n] = size(X);\nJ = J / n * pi;"), None),
        (create_octave_source("J = y * y;\nglobal n\nJ = J / n;"), None),
        (create_octave_source("J = y * y;\nJ = arrayfun(@(n) n, y);"), None),
        (create_python_source("return y / n"), "n"),
        (create_python_source("return [n for n in y]"), None),
        (create_python_source("if m: n = 1\nreturn n"), None),
    ],
)
def test_hidden_undefined_name_is_found(source, expected_name):
    diagnosis = diagnose_later_name(ErrorScope(source, 3))
    assert (diagnosis and diagnosis.title.split()[0]) == expected_name
