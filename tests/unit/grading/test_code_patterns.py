"""A pattern matches whole operands and arguments of one line."""

import random

import pytest

from grader.grading.localization.code_patterns import MAX_LINE_LENGTH, find_matches


def list_codes(pattern, line, functions=()):
    return [each["code"] for each in find_matches(pattern, line, functions)]


def generate_expression(generator, depth):
    if depth == 0:
        return generator.choice(["x", "theta0", "2.5", "a.T"])
    left, right = (generate_expression(generator, depth - 1) for _ in range(2))
    template = generator.choice(["{} - {}", "f({}, {})", "({}*{})", "X[{},{}]", "[{}, {}]"])
    return template.format(left, right)


@pytest.mark.parametrize(
    ("pattern", "line", "expected"),
    [
        ("max($a, $b)", "p = max( f(a, b) ,0 ) + np.max(a, 0)", ["max( f(a, b) ,0 )"]),
        ("max($a, $b)", "max(a) + max(a, b, c) + argmax(a, b)", []),
        ("np.log($a)", "numpy.log(h)", ["numpy.log(h)"]),
        ("$name * $other", "a*b + a*b[0] + s.a*b", ["a*b"]),
        ("$name - $name", "a - a + a - b + a - ab", ["a - a"]),
        ("$operand ** 2", "1 + f(a - b).T ** 2", ["f(a - b).T ** 2"]),
        ("^$target <- $rest", "x = 1; t(1) <- a + b ; y = a <- 1", ["t(1) <- a + b"]),
        ("^$target =+ $rest", "s = +1  # s =+ 1", []),
        ("self.$name =", "self.w = 1", ["self.w ="]),
    ],
)
def test_pattern_matches_code(pattern, line, expected):
    assert list_codes(pattern, line) == expected


def test_function_matches_listed_names():
    assert list_codes("$function($a)", "min(a) + sum(a) + admin(a)", ("max", "min")) == ["min(a)"]


def test_arguments_are_split_at_outer_comma():
    generator = random.Random(14)
    for _ in range(200):
        first, second = (generate_expression(generator, generator.randrange(4)) for _ in range(2))
        (match,) = find_matches("diff($a, $b)", f"r = diff({first}, {second}) / 2")
        assert (match["a"], match["b"]) == (first, second)


def test_long_line_has_no_match():
    assert list_codes("f($a)", "f(x)".ljust(MAX_LINE_LENGTH)) == ["f(x)"]
    assert list_codes("f($a)", "f(x)".ljust(MAX_LINE_LENGTH + 1)) == []
