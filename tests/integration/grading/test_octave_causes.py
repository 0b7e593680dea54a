"""The causes that edits and corrected copies show in Octave code."""

import pytest
from support.localization import create_octave_files, localize_files


@pytest.fixture
def list_titles(key, pool, tmp_path):
    def list_titles(body, part_name="computeCost"):
        files = create_octave_files(part_name, body)
        return [e.title for e in localize_files(key, pool, tmp_path, files, part_name).diagnoses]

    return list_titles


def test_pitfall_overrules_known_mistake(list_titles):
    body = "J = 0;\nr = X*theta - y;\nfor e = r\nJ += e.^2 / (2*rows(y));\nend"
    assert list_titles(body) == [
        "The loop runs only once, since `for` takes a whole column of `r` at once"
    ]


def test_deletion_replaces_neutralizing_edit(list_titles):
    (title,) = list_titles("J = meansq(X*theta - y) / 2 + y'*ones(size(y));")
    assert title == "There is an extra `+ y'*ones(size(y))` in the assignment to J"


def test_parse_error_reveals_mistake(list_titles):
    titles = list_titles("J = sum((X*theta + y).^2) / (2rows(y));")
    assert titles == ["A product lacks its *", "y is added, or the prediction is negated"]


def test_ambiguous_fix_invents_no_mistake(list_titles):
    assert list_titles("J = sum((X*theta - y.^2) / (2*rows(y));") == ["A ( is never closed"]


def test_edit_pair_names_both_faults(list_titles):
    titles = list_titles("h = sign(X*theta);\nr = h - sign(y);\nJ = meansq(r) / 2;")
    assert sorted(titles) == [f"There is an extra `sign` in the assignment to {e}" for e in "hr"]


def test_overwritten_entries_are_named(list_titles):
    body = "mu = mean(X); sigma = std(X);\nZ = X - mu;\nfor i = 1:rows(X)\n"
    assert list_titles(body + "Z(i,:) = Z(i,:) ./ std(Z);\nend", "featureNormalize") == [
        "The assignment to Z reads entries of Z that the loop over i has already overwritten"
    ]


def test_only_unverified_formula_is_quoted(list_titles):
    assert list_titles("A = X'*X;\ntheta = X'*y/cond(A);", "normalEqn") == [
        "`X'*y/cond(A)` is wrong or incomplete in the assignment to theta"
    ]


def test_neutral_dimension_is_no_cause(list_titles):
    titles = list_titles("r = X*theta - cumprod(y);\nJ = meansq(r) / 2;")
    assert titles == ["There is an extra `cumprod` in the assignment to r"]


def test_unset_output_reveals_mistake(list_titles):
    body = "J = meansq(residual(X, y, theta));\nend\nfunction r = residual(X, y, t)\nd = X*t - y;"
    assert list_titles(body) == ["r is never set", "The factor 1/2 is missing"]


def test_empty_accumulator_is_named(list_titles):
    body = "J = [];\nfor i = 1:rows(X)\nJ = J + (X(i,:)*theta - y(i))^2 / (2*rows(X));\nend"
    (title,) = list_titles(body)
    assert title.endswith("J starts as [], and a sum with an empty matrix is empty")


def test_initial_copy_masks_no_fault(list_titles):
    body = "Z = X;\nmu = mean(X); sigma = std(X);\ni = 1;\nfor k = 1:rows(X)\n"
    body += "Z(i,:) = (X(k,:) - mu) ./ sigma;\nend"
    (title,) = list_titles(body, "featureNormalize")
    assert title.endswith("A value is stored at the wrong index of Z")


def test_error_hides_no_extension(list_titles):
    body = "J = zeros(n, 1);\nfor k = 1:n\ntheta -= alpha * X * (X*theta - y) / rows(X);\n"
    body += "J = [J; meansq(X*theta - y) / 2];\nend"
    assert list_titles(body, "gradientDescent") == [
        "X is not transposed in a product",
        "J is allocated at full length, and then extended",
    ]


def test_extra_assignment_is_stated_once(list_titles):
    body = "X = [ones(rows(X), 1) X];\nJ = meansq(X*theta + y) / 2;"
    assert list_titles(body) == [
        "A second column of ones is added to X",
        "y is added, or the prediction is negated",
    ]


def test_rewrite_rule_names_foreign_assignment(list_titles):
    (title,) = list_titles("J = 0;\nJ <- meansq(X*theta - y) / 2;")
    assert title.endswith("`<-` compares with a negated value, and does not assign")


def test_misspelt_field_reveals_mistake(list_titles):
    titles = list_titles("s.targets = y;\nJ = meansq(X*theta - s.Targets);")
    assert titles == ["`.Targets` is the wrong field", "The factor 1/2 is missing"]
