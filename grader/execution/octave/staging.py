"""Selects the files of a process's code directory. Octave finds a function by its file's name."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from grader.execution.octave.portability import may_need_rewriting
from grader.execution.octave.stubs import is_reserved_name
from grader.exercise.model import Exercise
from grader.submission.model import Submission
from grader.submission.source import SourceFile
lazy from grader.execution.octave.rewriting import rewrite_sources
lazy from grader.execution.octave.script_functions import extract_functions, extract_helpers
lazy from grader.execution.octave.script_wrapper import build_script_wrappers

_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,62}")
_DOTTED_NAME = re.compile(r"\w+(?:\.\w+)*")


class StagedFile(NamedTuple):
    """The text of a function file, whose line numbers are those of `source`."""

    source: SourceFile
    text: str
    #: For a further wrapper of a script, the part's name and the `sample_update_count`.
    script_variant: tuple[str, int] | None = None


def _reserve_name(used_names: set[str], name: str) -> str:
    """Return `name`, with a suffix if it is in `used_names`, and add the result to that set."""
    unique_name = name
    if name in used_names or is_reserved_name(name):
        unique_name = f"local{len(used_names)}_{name[:40]}"
    used_names.add(unique_name)
    return unique_name


def _find_package_functions(sources: Sequence[SourceFile]) -> dict[SourceFile, str]:
    """Return "a.b.f" for each `+a/+b/f.m` among `sources` that one of them calls by that name."""
    names = {}
    for source in sources:
        directories = takewhile(lambda name: name[0] == "+", reversed(source.path.parent.parts))
        if packages := [name.removeprefix("+") for name in directories]:
            names[source] = ".".join([*reversed(packages), source.path.stem])
    used_names = {name for each in sources if names for name in _DOTTED_NAME.findall(each.code)}
    return {source: name for source, name in names.items() if name in used_names}


def _replace_dotted_names(text: str, new_names: Mapping[str, str]) -> str:
    if not new_names:
        return text
    return _DOTTED_NAME.sub(lambda match: new_names.get(match[0], match[0]), text)


def select_staged_files(
    submission: Submission, function_names: Mapping[str, set[str]], definition: Exercise
) -> tuple[dict[str, StagedFile], list[str]]:
    """Return the file to stage under each function name, and notes for the report.

    `function_names` has the spellings of each part's name. Supplied files are not included.
    """
    # For each script that contains solutions, the names of those functions.
    scripts: dict[SourceFile, list[str]] = {}
    for solution in submission.solutions.values():
        if solution.is_local:
            scripts.setdefault(solution.source, []).append(solution.name)
    supplied_names = definition.supplied.sources["octave"] if definition.supplied else {}
    package_functions = _find_package_functions(submission.sources)
    # The code directory is flat. A part keeps its own name, under which it is mocked.
    solution_sources = {each.source for each in submission.solutions.values()}
    staged_names = {
        source: source.path.stem if source in solution_sources else name.replace(".", "__")
        for source, name in package_functions.items()
    }
    new_names = {name: staged_names[source] for source, name in package_functions.items()}
    sources = {
        staged_names.get(source, source.path.stem): source
        for source in reversed(submission.sources)
        if source not in scripts
        and source.path.stem not in supplied_names
        and not is_reserved_name(source.path.stem)
    }
    used_names = set(sources).union(supplied_names, *function_names.values())

    texts = {source: source.text for source in submission.sources}
    notes = []
    if candidates := list(filter(may_need_rewriting, submission.sources)):
        for source, rewritten in rewrite_sources(candidates, used_names).items():
            texts[source] = rewritten.text
            if rewritten.note:
                notes.append(rewritten.note)

    texts = {source: _replace_dotted_names(text, new_names) for source, text in texts.items()}
    files = {name: StagedFile(source, texts[source]) for name, source in sources.items()}
    local_texts = {}
    reserve_name = partial(_reserve_name, used_names)
    for source, names in scripts.items():
        local_texts[source], helpers = extract_functions(texts[source], names, reserve_name)
        files |= {name: StagedFile(source, text) for name, text in helpers.items()}
    for part_name, solution in submission.solutions.items():
        source = solution.source
        text = local_texts[source][solution.name] if solution.is_local else texts[source]
        if solution.is_script and (part := definition.get_part(part_name)).script:
            new_names, helpers = extract_helpers(text, scripts.get(source, ()), reserve_name)
            files |= {name: StagedFile(source, helper) for name, helper in helpers.items()}
            wrappers = build_script_wrappers(text, part, new_names)
            text = wrappers[None]
            for count, wrapper in wrappers.items():
                if count is not None:
                    variant_name = reserve_name(f"{part_name[:40]}__{count}")
                    files[variant_name] = StagedFile(source, wrapper, (part_name, count))
        files |= dict.fromkeys(function_names[part_name], StagedFile(source, text))
    return {name: file for name, file in files.items() if _IDENTIFIER.fullmatch(name)}, notes
