"""The corrections of an evident error in Octave code."""

from pathlib import PurePosixPath

import pytest

from grader.calls import CallError
from grader.grading.localization.corrections import apply_splices
from grader.grading.localization.octave_error_corrections import list_error_corrections
from grader.submission.functions import find_definitions
from grader.submission.source import SourceFile

HEADER = "function s = total(v)\n"


def list_fixed_bodies(body, message):
    (solution,) = find_definitions(SourceFile(PurePosixPath("total.m"), "octave", HEADER + body))
    corrections = list_error_corrections(solution, CallError("error", message, "total.m", 2))
    return [apply_splices(HEADER + body, each.splices).removeprefix(HEADER) for each in corrections]


@pytest.mark.parametrize(
    ("body", "message", "expected"),
    [
        ("s := v[1]; % a := b[1]", "parse error", "s = v(1); % a := b[1]"),
        ("s = sum(v;", "parse error", "s = sum(v);"),
        ("for i = v\n  s = i;\ns = s;", "parse error", "for i = v\n  s = i;\nend; s = s;"),
        ("s = ln(v); disp('ln')", "'ln' undefined", "s = log(v); disp('ln')"),
        ("s = v(0) + v(1);", "index (0): out of bound", "s = v(0+1) + v(1+1);"),
    ],
)
def test_first_version_fixes_error(body, message, expected):
    assert list_fixed_bodies(body, message)[0] == expected


def test_other_error_has_no_version():
    assert list_fixed_bodies("s = v * v;", "operator *: nonconformant arguments") == []
