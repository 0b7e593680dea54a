"""Traced and edited copies of Octave code, in every version of Octave."""

import numpy as np
import pytest
from support.submissions import write_tree

from grader.calls import Instrumentation, Job, Layout
from grader.execution import limits
from grader.execution.session import Session
from grader.grading.localization.octave_program import parse_octave_program
from grader.submission.loader import load_candidates_from_path

#: The cost is 3.25.
ARGUMENTS = {"X": np.array([[1.0, 1], [1, 2]]), "y": np.array([0.0, 0]), "theta": np.ones(2)}
COST = "function J = computeCost(X, y, theta)\n{}\nend\n"
MANY_FORMS = """\
arguments
  X, y, theta
end
A = [1 -2   % first row
     3, 4]; k = 1 + (n = 0); k++;
f = @(v, w) v .^ 2 + w; g = @sin;
[m, ~] = size(X); s.a = {'x', "y"};
for (i = 1:m - 1) A(i, end) += X(i, :) * theta; end
while k < 2, k = k + 1; continue; end
do k -= 1; until k <= 0
if (k > 0) k = 1; elseif k == 0 && m > 1, k = [A(1) -k (2)](1); else k = 3; end
switch k, case 0, k = 1; otherwise, k = 2; end
try, k = missing(1); catch, k = 0; end
hold on, k = 1:2; disp(k);
J = sum(f(X * theta - y, ... residuals
          0), 'all') / (2 * m);
return"""


@pytest.fixture
def parse_files(tmp_path, ex1):
    def parse_files(files):
        (submission,) = load_candidates_from_path(write_tree(tmp_path, files), ex1.outline)
        return parse_octave_program(submission, "computeCost")

    return parse_files


@pytest.fixture
def run_copy(ex1, octave_pool):
    def run_copy(submission, edit_indices=()):
        calls = (ARGUMENTS,) * max(len(edit_indices), 1)
        instrumentation = Instrumentation(300, tuple(edit_indices))
        job = Job("computeCost", calls, Layout("flat", "flat"), 5, instrumentation=instrumentation)
        session = Session(octave_pool.acquire_worker("octave"), submission, ex1.definition)
        try:
            return session.run_job(job)
        finally:
            session.end_process()
            octave_pool.release_worker(session.worker)

    return run_copy


def list_events(program, result):
    return [
        (program.statements[index].line, *(np.ravel(value).tolist() for value in values))
        for index, values in result.trace
    ]


def find_repairs(program, run_copy, line):
    statements = [statement for statement in program.statements if statement.line == line]
    edits = [edit for statement in statements for edit in program.list_edits(statement)]
    results = run_copy(program.build_edited_submission(edits), range(len(edits)))
    return [
        edit
        for edit, result in zip(edits, results, strict=True)
        if not result.error and np.ravel(result.values[0]).tolist() == [3.25]
    ]


@pytest.mark.parametrize(
    ("name", "first_line"), [("computeCost.m", "% A function file."), ("work.m", "clear;")]
)
def test_trace_includes_local_functions(parse_files, run_copy, name, first_line):
    body = "J = 0;\nfor i = 1:2\n  J += square(i);\nend"
    helper = "function s = square(v)\n  s = v ^ 2;\nend\n"
    program = parse_files({name: f"{first_line}\n{COST.format(body)}{helper}"})
    (result,) = run_copy(program.build_traced_submission())
    assert list_events(program, result) == [
        (3, [0]),
        *[(4, [1]), (9, [1]), (5, [1])],
        *[(4, [2]), (9, [4]), (5, [5])],
    ]


def test_tracing_preserves_the_result(parse_files, run_copy):
    program = parse_files({"computeCost.m": COST.format(MANY_FORMS)})
    (result,) = run_copy(program.build_traced_submission())
    assert result.values[0] == 3.25
    assert list_events(program, result)[-2:] == [(16, [3.25]), (18, [3.25])]


def test_infinite_loop_exceeds_budget(parse_files, run_copy):
    program = parse_files({"computeCost.m": COST.format("J = 0;\nwhile true\nJ = ones(40);\nend")})
    (result,) = run_copy(program.build_traced_submission())
    # Without the budget, the kind would be "timeout".
    assert result.error.kind == "error"
    assert len(result.trace) == limits.MAX_TRACE_EVENT_COUNT
    assert result.trace[2].values == (None,)


def test_inactive_edits_preserve_the_result(parse_files, run_copy):
    program = parse_files({"computeCost.m": COST.format(MANY_FORMS)})
    edits = [edit for statement in program.statements for edit in program.list_edits(statement)]
    # One edit with a syntax error would make the whole file fail.
    (result,) = run_copy(program.build_edited_submission(edits), [len(edits)])
    assert result.error is None
    assert result.values[0] == 3.25


@pytest.mark.parametrize(
    ("body", "line", "kind"),
    [
        ("r = X * theta - y;\nJ = r * r / 4;", 3, "transpose"),
        ("r = X * theta;\nJ = r' * r / 2 * 2;", 3, "operator"),
        ("J = 0; r = X * theta;\nfor i = 2:2\nJ += r(i) ^ 2 / 4;\nend", 3, "index"),
        ("J = 0; i = 0;\nwhile i >= 2\ni++; J += (i + 1) ^ 2 / 4;\nend", 3, "operator"),
        ("for i = 3:-1:2\nJ = 0;\nJ += i ^ 2 / 4;\nend", 3, "position"),
    ],
)
def test_cheapest_repair_has_expected_kind(parse_files, run_copy, body, line, kind):
    program = parse_files({"computeCost.m": COST.format(body)})
    assert find_repairs(program, run_copy, line)[0].kind == kind
