"""A report marks the faulty lines, and says nothing that does not apply to the code."""

import pytest
from support.localization import create_octave_files, localize_files

STEP = "theta -= alpha * X' * r / rows(X);\nJ(k) = meansq(X * theta - y) / 2;"


@pytest.fixture
def localize_part(key, pool, tmp_path):
    def localize_part(body, part_name="computeCost"):
        files = body if isinstance(body, dict) else create_octave_files(part_name, body)
        return localize_files(key, pool, tmp_path, files, part_name)

    return localize_part


def list_line_numbers(part):
    return [each.line for each in part.locations]


def test_two_mistakes_cite_their_lines(localize_part):
    body = "s = 0; i = 1;\nwhile i < rows(X)\ns += (X(i,:) * theta - y(i))^2; i++;\nend\n"
    part = localize_part(body + "J = s / rows(X);")
    citations = {each.id: each.message.rpartition("Look at line ")[2][0] for each in part.diagnoses}
    assert citations == {"example-skipped": "3", "half-missing": "6"}
    assert sorted(list_line_numbers(part)[:2]) == [3, 6]


def test_confirmed_line_drops_hints(localize_part):
    (diagnosis,) = localize_part("J = sumsq(X * theta - y) / rows(X);").diagnoses
    assert diagnosis.message == "The cost is half of the mean."


def test_advice_for_other_language_is_dropped(localize_part):
    (diagnosis,) = localize_part("theta = y \\ X;", "normalEqn").diagnoses
    assert "side" in diagnosis.message
    assert "numpy" not in diagnosis.message


@pytest.mark.parametrize(
    ("body", "mentions_unit"),
    [("J = sqrt(-1 - meansq(y));", False), ("J = meansq(X * theta - y) / 2 + i;", True)],
)
def test_imaginary_unit_is_named_if_read(body, mentions_unit, grade_files):
    (diagnosis,) = (
        grade_files(create_octave_files("computeCost", body)).part("computeCost").diagnoses
    )
    assert ("imaginary unit" in diagnosis.message) == mentions_unit


def test_cited_line_precedes_error_line(localize_part):
    part = localize_part("r = X * theta - y;\nj = meansq(r) / 2;")
    assert list_line_numbers(part)[0] == 3


def test_guarded_jump_quotes_its_condition(localize_part):
    body = "J = 0;\nfor i = 1:rows(X)\ne = X(i,:) * theta - y(i);\nif y(i) > 2\ncontinue\nend\n"
    (diagnosis,) = localize_part(body + "J += e^2 / (2 * rows(X));\nend").diagnoses
    assert "`y(i) > 2`" in diagnosis.title


@pytest.mark.parametrize(
    ("part_name", "body", "title", "line"),
    [
        (
            "gradientDescent",
            f"f = @() X * theta - y;\ng = @() f();\nfor k = 1:n\nr = g();\n{STEP}\nend",
            "The anonymous function f keeps the value that theta had",
            2,
        ),
        (
            "computeCost",
            "for i = 1:rows(X)\nh = 0;\nfor k = 1:2\nh += X(i,k) * theta(k);\nend\np = h;\nend\n"
            "J = 0;\nfor i = 1:rows(X)\nJ += (p - y(i))^2 / (2 * rows(X));\nend",
            "p is stale",
            11,
        ),
        (
            "computeCost",
            "m = rows(X); h = zeros(m, 1);\nfor m = 1:2\nh += X(:,m) * theta(m);\nend\n"
            "r = (h - y) / sqrt(m);\nJ = r' * (h - y) / sqrt(m) / 2;",
            "The loop's counter overwrites the size m",
            3,
        ),
        (
            "computeCost",
            "h = sum(X .* theta')';\nJ = meansq(h - y) / 2;",
            "`sum` without a dimension reduces each column",
            2,
        ),
        (
            "computeCost",
            "J = mean(arrayfun(f, X * theta - y));\nend\nfunction s = f(v)\ns = v^2 / 2;",
            "f lacks its @",
            2,
        ),
        ("designMatrix", "c = 1;\nX = [c, x];", "c is a single number", 3),
        ("computeCost", "[a, b] = theta;\nJ = a + b;", "One value is assigned to several", 2),
    ],
    ids=["closure", "stale", "counter", "dimension", "handle", "scalar", "unpacking"],
)
def test_defect_is_named_at_its_line(part_name, body, title, line, localize_part):
    part = localize_part(body, part_name)
    assert title in part.diagnoses[0].title
    assert list_line_numbers(part)[0] == line


def test_undeclared_output_is_named(localize_part):
    code = "function Z = featureNormalize(X)\nmu = mean(X); sigma = std(X);\nZ = (X - mu) ./ sigma;"
    part = localize_part({"featureNormalize.m": code}, "featureNormalize")
    assert part.diagnoses[0].title == "The `function` line does not list mu as an output"


def test_failing_dead_code_reveals_mistake(localize_part):
    body = f"trail = theta'; r = X * theta - y;\nfor k = 1:n\n{STEP}\ntrail = [trail; theta];\nend"
    first, second = localize_part(body, "gradientDescent").diagnoses
    assert first.title == "`trail = [trail; theta]` fails, and no result needs it"
    assert second.id == "stale-predictions"


def test_batch_size_is_not_blamed(localize_part):
    body = "chunk = 2; J = 0;\nfor a = 1:chunk:rows(X)\nk = a:min(a + chunk, rows(X));\n"
    part = localize_part(body + "J += sumsq(X(k,:) * theta - y(k)) / (2 * rows(X));\nend")
    assert part.status == "failed"
    assert not any("hard-coded" in each.title for each in part.diagnoses)
    assert 2 not in list_line_numbers(part)[:1]


def test_missing_key_is_named(localize_part):
    code = "def computeCost(X, y, theta):\n    values = {'errors': X @ theta - y}\n"
    part = localize_part({"ex1.py": code + "    return (values['error'] ** 2).mean() / 2"})
    assert part.diagnoses[0].title.startswith("The key or column label 'error' does not exist")
    assert "DataFrame" not in part.diagnoses[0].message
