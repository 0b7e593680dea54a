"""Each rewrite rule corrects its own patterns, and only code."""

import re
from collections import defaultdict
from pathlib import PurePosixPath
from string import Template

import pytest

from grader.grading.localization import rewrite_rules
from grader.grading.localization.corrections import apply_splices
from grader.grading.localization.rewrite_rules import list_rewrites, load_rules
from grader.submission.source import SourceFile


def list_corrections(language, text, error_message="", *, is_speculative=False):
    source = SourceFile(PurePosixPath("f"), language, text)
    lines = range(1, text.count("\n") + 2)
    return list(list_rewrites(source, lines, error_message, is_speculative=is_speculative))


def list_texts(language, text, error_message=""):
    corrections = list_corrections(language, text, error_message)
    return [apply_splices(text, each.splices) for each in corrections]


@pytest.mark.parametrize("language", ["python", "octave"])
def test_every_pattern_is_corrected(language, monkeypatch):
    for rule in load_rules(language):
        fields = defaultdict(lambda: "v", number="1", exponent="9", other="w", b="w", third="u")
        fields["function"] = next(iter(rule.functions), "")
        re.compile(Template(rule.error).substitute(fields))
        rules = [rule._replace(error="", is_speculative=False)]
        monkeypatch.setattr(rewrite_rules, "load_rules", lambda _, rules=rules: rules)
        for pattern in rule.patterns:
            lines = (
                Template(each.lstrip("^")).substitute(fields) for each in (rule.context, pattern)
            )
            text = "\n".join(lines)
            assert set(list_texts(language, text)) - {text}, pattern


def test_occurrences_are_corrected_alone_then_together():
    assert list_texts("octave", "a = log1p(x);\nb = log1p(y);") == [
        "a = log(x);\nb = log1p(y);",
        "a = log1p(x);\nb = log(y);",
        "a = log(x);\nb = log(y);",
    ]


def test_comment_and_string_are_not_corrected():
    assert list_texts("octave", "disp('log1p(x)'); % log1p(x)") == []


def test_rule_needs_its_error():
    text = "J = np.mean(loss, na_rm=True)"
    assert list_texts("python", text, "unexpected keyword argument 'na_rm'") == [
        "J = np.mean(loss)"
    ]
    assert list_texts("python", text, "unexpected keyword argument 'other'") == []


@pytest.mark.parametrize(("name", "expected_count"), [("errors", 1), ("other", 0)])
def test_context_shares_placeholders(name, expected_count):
    assert len(list_texts("python", f"{name} = {{}}\ntotal = sum(errors)")) == expected_count


def test_context_is_replaced_too():
    (text,) = list_texts("octave", "step(theta, g);\nfunction step(t, g)")
    assert text == "theta = step(theta, g);\nfunction t = step(t, g)"
