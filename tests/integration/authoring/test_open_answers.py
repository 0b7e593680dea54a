"""What a report says of a rejected open answer, and what `verify` says of missing types."""

import pytest
from support.authoring import CASES, list_verify_failures, write_exercise, write_one_part_exercise

from grader.answer_key.factory import create_answer_key
from grader.authoring.scaffold import has_template_statement, scaffold_exercise
from grader.authoring.value_types import check_unrolled_results, find_untyped_indices
from grader.authoring.verify import verify_exercise
from grader.diagnosis import create_diagnosis
from grader.exercise.course import load_exercise
from grader.exercise.model import ExerciseOutline
from grader.exercise.starters import get_starter_files
from grader.judge.wording import adapt_diagnosis
from grader.submission.loader import load_candidates_from_path

DEFINITION = """
def check_path(actual, expected, x):
    t, y = actual
    if len(t) != len(y):
        return "t and y differ in length."
    if t[0] != 0:
        return False
    return True, np.allclose(y, x * t) or f"y is not {x} times t."

exercise = Exercise("Path", [Part("t, y = f(x)", 10, [Case(x=1.5), Case(x=2.5)],
    random=lambda rng: [Case(x=rng.uniform(3, 4))], compare=check_path, any_shape=["t", "y"])])
"""
TYPED_PART = """'g, best = f(w, y, lambda_)', 1, [Case(w=[1.5, 2, 3, 4], y=%s, lambda_=0.5),
    Case(w=[9.5, 2, 3, 4], y=[2, 1], lambda_=1.5)], types={'w': Unrolled([(2, 2)]), %s}"""
TYPED_REFERENCE = {"python/f.py": "def f(w, y, lambda_): return w * lambda_, w.argmax()"}


def build_files(expression):
    return {
        "python/f.py": f"import numpy as np\ndef f(x):\n t = np.arange(5)\n return {expression}"
    }


def write_typed_exercise(directory, types, reference_files=TYPED_REFERENCE, labels="[0, 1]"):
    return write_one_part_exercise(directory, TYPED_PART % (labels, types), reference_files)


@pytest.fixture(scope="module")
def key(tmp_path_factory):
    reference_files = build_files("t[:4], x * t[:4]")
    exercise = write_exercise(tmp_path_factory.mktemp("course"), DEFINITION, reference_files)
    return create_answer_key(exercise, secret_seed=3)


@pytest.mark.parametrize(
    ("expression", "expected_title", "expected_message"),
    [
        ("t, x * t[:3]", "The result does not meet a requirement", "t and y differ in length."),
        ("t, x * t**2", "y does not meet a requirement", "y is not 1.5 times t."),
        ("t + x, x * t", "t or y is wrong", "judged together"),
        ("np.ones(100_001), np.ones(100_001)", "t is too large to be checked", "100,000 numbers"),
    ],
)
def test_rejection_gets_true_diagnosis(grade_files, expression, expected_title, expected_message):
    (part,) = grade_files(build_files(expression)).parts
    assert (part.score, part.diagnoses[0].title) == (0, expected_title)
    assert expected_message in part.diagnoses[0].message
    assert part.example.got != "[]"


def test_secret_case_reason_is_hidden(grade_files, key):
    public_values = [case.arguments["x"] for case in key.get_part("f").public_cases]
    report = grade_files(build_files(f"t, x * t ** (1 if x in {public_values} else 2)"))
    assert report.parts[0].diagnoses[0].id == "rejected-result"
    assert "times t" not in repr(report)


def test_reference_with_compare_may_be_random(key, pool):
    result, *_ = verify_exercise(key.exercise, 1, pool)
    assert "deterministic" not in result.requirement


@pytest.mark.parametrize(("types", "expected_count"), [("", 1), ("'g': None, 'best': None", 0)])
def test_untyped_results_are_detected(tmp_path, types, expected_count):
    keys = [create_answer_key(write_typed_exercise(tmp_path, types))]
    assert ['"g": None' in each for each in check_unrolled_results(keys)] == [True] * expected_count
    warnings = list(find_untyped_indices(keys))
    assert ['"best": Index()' in each for each in warnings] == [True] * expected_count


@pytest.mark.parametrize(
    ("types", "labels", "expected_text"),
    [("'y': Index()", "[1, 4]", "in cases start at 0"), ("", "[0, 1]", '"y": Index()')],
)
def test_subscript_error_gets_base_hint(tmp_path, pool, types, labels, expected_text):
    files = {"octave/f.m": "function [g, best] = f(w, y, lambda)\ng = w; best = w(y);"}
    failures = list_verify_failures(write_typed_exercise(tmp_path, types, files, labels), pool)
    assert expected_text in failures[1]


@pytest.mark.parametrize(
    ("language", "expected_texts"),
    [("octave", ["from 1 in y", "by columns in w"]), ("python", ["from 0 in y", "by rows in w"])],
)
def test_starter_states_numbering(tmp_path, language, expected_texts):
    (content,) = get_starter_files(
        write_typed_exercise(tmp_path, "'y': Index()"), language
    ).values()
    assert all(text in content.decode() for text in expected_texts)


def test_template_statement_fails_other_exercise(tmp_path, pool):
    scaffold_exercise(tmp_path, "custom", "python")
    assert not has_template_statement(load_exercise(tmp_path, "custom"))
    (tmp_path / "reference/custom/mistakes.py").unlink()
    files = {"python/solution.py": "def f(x): return -x"}
    exercise = write_one_part_exercise(tmp_path, f"'y = f(x)', 1, {CASES}", files)
    (failure,) = list_verify_failures(exercise, pool)
    assert "statement.md" in failure


@pytest.mark.parametrize(
    ("code", "entry", "expected_text"),
    [
        ("g = w;", "ignored-argument.output", "g ignores lambda. Changing lambda changes"),
        ("for i = 1:9, g = lambda; end", "ignored-argument.output", "g does not change with"),
        ("for i = 1:1e9, end", "endless-loop", "too slow"),
        ("while 1, end", "endless-loop", "never ends it"),
        ("g = w;", "wrong-unrolling-order", "A(:)"),
    ],
)
def test_wording_fits_octave_source(tmp_path, code, entry, expected_text):
    definition = write_typed_exercise(tmp_path / "course", "").definition
    (tmp_path / "f.m").write_text(f"function [g, best] = f(w, y, lambda)\n{code}\nend")
    outline = ExerciseOutline("custom", definition.title, definition.parts)
    (submission,) = load_candidates_from_path(tmp_path / "f.m", outline)
    diagnosis = create_diagnosis(entry, name="g", names="lambda_", seconds=2)
    adapted = adapt_diagnosis(diagnosis, definition.parts[0], submission)
    assert expected_text in f"{adapted.title}. {adapted.message}"
