"""Matches one line of code, in either language, against a pattern such as `log1p(1 - $a)`.

A space in a pattern is optional in the code. A leading `^` matches the start of a statement. A
placeholder that occurs twice matches the same code twice.
"""

import re
from collections.abc import Iterator
from functools import cache, reduce

#: Matching takes up to cubic time in the length of a line, so a longer one has no match.
MAX_LINE_LENGTH = 300
_MAX_BRACKET_DEPTH = 4
_BRACKETS = reduce(
    lambda inner, _: rf"[(\[{{](?:[^()\[\]{{}}]|{inner})*+[)\]}}]",
    range(_MAX_BRACKET_DEPTH),
    "(?!)",
)
_NAME = r"[^\W\d]\w*+"
_OPERAND = rf"(?<![)\]])(?:[\w.']|{_BRACKETS})+"
_ARGUMENT = rf"(?! )(?:[^()\[\]{{}},;#%]|{_BRACKETS})+(?<! )"
_ARGUMENTS = rf"(?! )(?:[^()\[\]{{}};#%]|{_BRACKETS})+(?<! )"
_PLACEHOLDERS = {
    **dict.fromkeys(("name", "other", "third"), _NAME),
    **dict.fromkeys(("a", "b", "c"), _ARGUMENT),
    **dict.fromkeys(("operand", "target"), _OPERAND),
    **dict.fromkeys(("arguments", "rest"), _ARGUMENTS),
    **dict.fromkeys(("number", "exponent"), r"\d[\d.]*+(?:e-?\d+)?"),
}
_SEPARATORS = {" ": " *", "(": r" *\( *", "[": r"\[ *", ",": " *, *", ")": r" *\)", "]": r" *\]"}


@cache
def _compile_pattern(pattern: str, functions: tuple[str, ...]) -> re.Pattern[str]:
    placeholders = _PLACEHOLDERS | {"function": rf"(?:{'|'.join(map(re.escape, functions))})\b"}
    pieces, names, previous = [], set(), ""
    for token in re.findall(r"\$?\w+|.", pattern.removeprefix("^").replace(", ", ",")):
        name = token.removeprefix("$")
        # A name is an attribute only if the pattern says so.
        boundary = "" if previous == "." else r"(?<![\w.])"
        if name in names and name != token:
            pieces.append(f"(?P={name})")
        elif name != token:
            pieces.append(f"{boundary}(?P<{name}>{placeholders[name]})")
            names.add(name)
        elif token[0].isalnum() or token[0] == "_":
            pieces.append(rf"{boundary}{'(?:np|numpy)' if token == 'np' else token}\b")
        else:
            pieces.append(_SEPARATORS.get(token, re.escape(token)))
        previous = token
    start = r"(?:^|(?<=;))\s*" if pattern.startswith("^") else ""
    # A final name is a whole operand.
    end = r"(?![\w.(\[])" if placeholders.get(previous[1:]) is _NAME else ""
    return re.compile(f"{start}(?P<code>{''.join(pieces)}){end}")


@cache
def _list_literals(pattern: str) -> list[str]:
    return re.findall(r"(?<![\w$])(?!np\b)\w+|[^\w\s$^]", pattern)


def find_matches(
    pattern: str, line: str, functions: tuple[str, ...] = ()
) -> Iterator[re.Match[str]]:
    """Yield the matches in `line`. `$function` matches one of `functions`.

    Each has a group for each placeholder, and the group `code` for the whole pattern.
    """
    # Most patterns name something that the line lacks, and are never compiled.
    words = _list_literals(pattern)
    has_function = "$function" not in pattern or any(each in line for each in functions)
    if len(line) <= MAX_LINE_LENGTH and has_function and all(each in line for each in words):
        yield from _compile_pattern(pattern, functions).finditer(line)
