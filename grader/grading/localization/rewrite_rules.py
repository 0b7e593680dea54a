"""Applies the rules of `rules/`, each of which corrects one misused notation or call."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from string import Template
from typing import NamedTuple

from grader.grading.localization.code_patterns import find_matches
from grader.grading.localization.corrections import (
    Correction,
    RequiredEvidence,
    Splice,
    create_splice,
    drop_overlapping_splices,
    get_numpy_expression,
)
from grader.grading.localization.model import EditKind
from grader.submission.file_tree import Language
from grader.submission.source import SourceFile

#: The occurrences of a rule that are corrected alone, before all are corrected together.
_MAX_SINGLE_COUNT = 2
_SHARED_LINE = re.compile(r"import |\w++ *+= *+[\d.]++[ ;]*+$")
#: The lines that are searched: of the functions, and at module level.
_MAX_LINE_COUNT, _MAX_SHARED_LINE_COUNT = 300, 50
#: The matches of one pattern that are considered.
_MAX_MATCH_COUNT = 30


class RewriteRule(NamedTuple):
    """One table of a rule file. Its texts can have the placeholders of `code_patterns.py`."""

    #: The forms of the faulty code, and what it may be meant as.
    patterns: Sequence[str]
    replacements: Sequence[str]
    title: str
    explanation: str = ""
    kind: EditKind = "call"
    evidence: RequiredEvidence = "repair"
    #: The names that `$function` matches.
    functions: Sequence[str] = ()
    #: A regular expression that the message of the part's error must contain.
    error: str = ""
    #: A pattern that some line must match too, and optionally what replaces that match.
    context: str = ""
    context_replacement: str = ""
    #: Whether it matches much correct code, and so runs only if no cause has been found.
    is_speculative: bool = False


class _Occurrence(NamedTuple):
    """A rule's match at `line`, with the line and the match of its context if it has one."""

    line: int
    fields: Mapping[str, str]
    match: re.Match[str]
    context: tuple[int, re.Match[str]] | None


@cache
def load_rules(language: Language) -> list[RewriteRule]:
    """Return the rules for `language`, in the order in which they are tried."""
    path = Path(__file__).with_name("rules") / f"{language}.toml"
    return [RewriteRule(**each) for each in tomllib.loads(path.read_text("utf-8"))["rule"]]


class _RuleMatcher:
    """Applies rules to the `line_numbers` of `source`, whose part raised `error_message` or ""."""

    def __init__(self, source: SourceFile, line_numbers: Sequence[int], error_message: str) -> None:
        self._source, self._error_message = source, error_message
        texts, codes = source.text.split("\n"), source.code.split("\n")
        # A function also depends on the imports and the constants of its file.
        shared_numbers = [n for n, code in enumerate(codes, 1) if _SHARED_LINE.match(code)]
        own_numbers = [n for n in line_numbers if n <= len(codes) and codes[n - 1].strip()]
        numbers = {*shared_numbers[:_MAX_SHARED_LINE_COUNT], *own_numbers[:_MAX_LINE_COUNT]}
        self._lines = {each: (texts[each - 1], codes[each - 1]) for each in sorted(numbers)}
        self._numpy_prefix = get_numpy_expression(source) + "."

    def _find_code(
        self, pattern: str, functions: Sequence[str] = ()
    ) -> list[tuple[int, re.Match[str]]]:
        """Return the matches of `pattern` that begin outside comments and strings, with lines."""
        matches = (
            (number, match)
            for number, (text, code) in self._lines.items()
            for match in find_matches(pattern, text, tuple(functions))
            if code[match.start("code")] != " "
        )
        return list(islice(matches, _MAX_MATCH_COUNT))

    def _list_occurrences(self, rule: RewriteRule) -> Iterator[_Occurrence]:
        if rule.error and not self._error_message:
            return
        contexts = self._find_code(rule.context) if rule.context else []
        for pattern in rule.patterns if contexts or not rule.context else ():
            for line, match in self._find_code(pattern, rule.functions):
                fields = match.groupdict()
                escaped_fields = {name: re.escape(text) for name, text in fields.items()}
                error = Template(rule.error).safe_substitute(escaped_fields)
                if not re.search(error, self._error_message):
                    continue
                if not rule.context:
                    yield _Occurrence(line, fields, match, None)
                    continue
                for context in contexts:
                    other_fields = context[1].groupdict() | {"code": fields["code"]}
                    if other_fields | fields == fields | other_fields:
                        yield _Occurrence(line, other_fields | fields, match, context)
                        break

    def _create_splices(
        self, rule: RewriteRule, replacement: str, occurrence: _Occurrence
    ) -> Iterator[Splice]:
        sites = [(occurrence.line, occurrence.match, replacement)]
        if occurrence.context and rule.context_replacement:
            sites.append((*occurrence.context, rule.context_replacement))
        for line, match, text in sites:
            code = Template(text.replace("np.", self._numpy_prefix)).substitute(occurrence.fields)
            yield create_splice(self._source, line, match.span("code"), code)

    def apply_rule(self, rule: RewriteRule) -> Iterator[Correction]:
        """Yield the corrections of single occurrences of `rule`, and then of all at once."""
        occurrences = sorted(self._list_occurrences(rule), key=lambda each: each.line)
        # While one occurrence still raises, the correction of another shows nothing.
        tries_singles = len(occurrences) > 1 and not rule.error
        singles = [[each] for each in occurrences[:_MAX_SINGLE_COUNT] if tries_singles]
        for group in filter(None, [*singles, occurrences]):
            line, fields = group[0].line, group[0].fields
            title, explanation = (
                Template(each).substitute(fields) for each in (rule.title, rule.explanation)
            )
            for replacement in rule.replacements:
                splices = drop_overlapping_splices(
                    splice for e in group for splice in self._create_splices(rule, replacement, e)
                )
                yield Correction(
                    self._source, line, splices, rule.kind, rule.evidence, title, explanation
                )


def list_rewrites(
    source: SourceFile, line_numbers: Sequence[int], error_message: str, *, is_speculative: bool
) -> Iterator[Correction]:
    """Yield the corrections of the `line_numbers` of `source`. Its part raised `error_message`."""
    matcher = _RuleMatcher(source, line_numbers, error_message)
    for rule in load_rules(source.language):
        if rule.is_speculative == is_speculative:
            yield from matcher.apply_rule(rule)
