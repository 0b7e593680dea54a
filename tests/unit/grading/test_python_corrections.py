"""A corrected Python function computes what its author meant, on the same lines."""

import ast
import traceback
from pathlib import PurePosixPath
from textwrap import indent
from types import SimpleNamespace

import numpy as np
import pytest

from grader.grading.localization.corrections import apply_splices
from grader.grading.localization.python_count_corrections import list_count_corrections
from grader.grading.localization.python_error_corrections import list_error_corrections
from grader.grading.localization.python_function_tree import FunctionTree
from grader.grading.localization.python_index_corrections import INDEX_RULES
from grader.submission.source import SourceFile

HEADER = "import numpy as np\ndef subtract(h, y):\n    return h - y\ndef f(h, y):\n"


def run_function(text):
    namespace = {}
    exec(compile(text, "f.py", "exec"), namespace)
    return namespace["f"](np.array([1.0, 2.0, 3.0]), np.array([0.0, 1.0, 1.0]))


def list_corrected_texts(body):
    text = HEADER + indent(body, "    ")
    error = SimpleNamespace(message="", file="f.py", line=None)
    try:
        run_function(text)
    except (ValueError, TypeError, IndexError) as raised:
        error.message, error.line = (
            str(raised),
            traceback.extract_tb(raised.__traceback__)[2].lineno,
        )
    source = SourceFile(PurePosixPath("f.py"), "python", text)
    tree = FunctionTree(source, ast.parse(text).body[-1], error.message, is_helper=False)
    corrections = [*list_error_corrections(tree, error), *list_count_corrections(tree, error)]
    corrections += [e for rule in INDEX_RULES for node in tree.nodes for e in rule(node, tree)]
    return [apply_splices(text, each.splices) for each in corrections]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return h if y == 1 else -h", [-1, 2, 3]),
        ("return h if not y else -h", [1, -2, -3]),
        ("return h * (1 < h < 3)", [0, 2, 0]),
        ("return h * (h < 2 or h > 2)", [1, 0, 3]),
        ("return float(h * 2)", [2, 4, 6]),
        ("if y:\n    return h\nreturn -h", [-1, 2, 3]),
        ("if h > 2:\n    p = 7\nelif h > 1:\n    p = 8\nelse:\n    p = 9\nreturn p", [9, 8, 7]),
        ("p = 5\nif h > 1 and h < 3:\n    p -= h\nreturn p", [5, 3, 5]),
        ("a, unused, b = h, y\nreturn a + b", [1, 3, 4]),
        ("a, b = h, y, 0\nreturn a + b", [1, 3, 4]),
        ("return subtract(y)", [1, 1, 2]),
        ("return subtract(h, 3, y)", [1, 1, 2]),
        ("labels = y.astype(int)\nreturn [*h[labels], *h[~labels]]", [2, 3, 1]),
        ("return h[1 - y]", [1]),
        ("return [h[i] for i in y]", [1, 2, 3]),
        ("return [h[i] for i in range(y)]", [1, 2, 3]),
    ],
)
def test_correction_gives_intended_result(body, expected):
    (text,) = list_corrected_texts(body)
    assert text.count("\n") == (HEADER + body).count("\n")
    assert list(run_function(text)) == expected


@pytest.mark.parametrize(
    "body",
    [
        "for i in range(3):\n    p = 1 if h > 1 else 0",
        "if y == 1:\n    return h.sum()\nreturn 0",
        "a, b, c = h, y\nreturn a + b + c",
    ],
)
def test_unknown_intent_gets_no_correction(body):
    assert list_corrected_texts(body) == []
