"""Diagnoses code that stops at a name in `unsupported_features.toml`.

A batch withholds the grade of such code, and student code can forge any error. An error therefore
counts only if the source uses the name, and the text comes only from the list. Forging then has
the same effect as using the feature: the part earns nothing, and the instructor sees its line.
"""

import re
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path
lazy import tomllib

from grader.diagnosis import Diagnosis, create_diagnosis
from grader.execution.adapter import RawError
from grader.submission.functions import list_function_names
from grader.submission.search import find_referenced_stems
from grader.submission.source import SourceFile


@cache
def load_features(section: str) -> dict[str, dict[str, str]]:
    """Return the entries of `section` of the list, by name."""
    text = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    entries = tomllib.loads(text)[section]
    return {name: entry for entry in entries for name in entry["names"].split()}


def _is_forbidden(package: str | None, allowed_packages: Collection[str] | None) -> bool:
    return package is not None and allowed_packages is not None and package not in allowed_packages


def _diagnose_package(
    section: str, package: str, allowed_packages: Collection[str] | None
) -> Diagnosis | None:
    feature = load_features(section).get(package)
    if feature is None or _is_forbidden(package, allowed_packages):
        return None
    return create_diagnosis("unsupported-feature.package", name=package, advice=feature["advice"])


def diagnose_python_feature(
    error: RawError, sources: Iterable[SourceFile], allowed_packages: Collection[str] | None
) -> Diagnosis | None:
    """Return a diagnosis if `error` is a failed import of a listed, allowed package, else None."""
    match = re.fullmatch(r"No module named '(\w+)'", error.message)
    if error.kind != "ModuleNotFoundError" or match is None:
        return None
    if not any(match[1].casefold() in find_referenced_stems(source) for source in sources):
        return None
    return _diagnose_package("python_packages", match[1], allowed_packages)


def _calls_function(source: SourceFile, name: str) -> bool:
    """Return whether `source` calls `name`, as opposed to reading a variable before it is set."""
    assignment = rf"\b{name}\b[ \t]*+(?:\([^=\n]{{0,80}}\)|[\w, ~]{{0,80}}\])?[ \t]*+[-+*/]?=(?!=)"
    call = rf"\b{name}[ \t]*+\(|@{name}\b|^[ \t]*+{name}(?:[ \t]++\w|[ \t;]*+$)"
    is_variable = re.search(rf"(?<!\.){assignment}", source.code)
    return not is_variable and bool(re.search(call, source.code, re.MULTILINE))


def diagnose_octave_feature(
    error: RawError,
    source: SourceFile,
    all_sources: Iterable[SourceFile],
    allowed_packages: Collection[str] | None,
) -> Diagnosis | None:
    """Return a diagnosis if `error`, raised in `source`, is at a listed name, else None."""
    if match := re.match(r"(?:pkg: )?package (\w+) is not installed", error.message):
        is_loaded = "pkg" in source.identifiers and match[1] in source.text
        if is_loaded:
            return _diagnose_package("octave_packages", match[1], allowed_packages)
    if "invalid as a class name" in error.message and source.path.parent.name.startswith("@"):
        return create_diagnosis("unsupported-feature.class-directory")
    match = re.match(r"'(\w+)' undefined", error.message)
    if match is None:
        return None
    name = match[1]
    feature = load_features("functions").get(name)
    if feature is None or not _calls_function(source, name):
        return None
    if any(name in list_function_names(other) for other in all_sources):
        return None
    if _is_forbidden(feature.get("package"), allowed_packages):
        return create_diagnosis("toolbox-function", name=name)
    return create_diagnosis("unsupported-feature.matlab", name=name, advice=feature["advice"])
