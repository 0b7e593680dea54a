"""Finds every version of each part's function in a student's files, and the helper files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import PurePosixPath

from grader.errors import SubmissionError
from grader.exercise.model import ExerciseOutline
from grader.exercise.part import Part
from grader.submission.file_tree import LANGUAGES, FileIndex, Language, SubmittedFile
from grader.submission.functions import (
    FunctionDefinition,
    find_assigned_callables,
    find_definitions,
    find_octave_function_names,
    recover_definitions,
)
from grader.submission.octave_globals import list_global_names
from grader.submission.part_version import PartVersion
from grader.submission.source import SourceFile, read_sources
from grader.text import decode_text, normalize_name
lazy from grader.submission import script_versions
lazy from grader.submission.supplied_copies import remove_supplied_copies

MAX_SOURCE_CHARACTERS = 2**23
#: A small live script can decompress to a large document that has little code.
MAX_LIVE_SCRIPT_COUNT = 64

_LIBRARY_DIRECTORIES = {"common", "functions", "helpers", "lib", "shared", "src", "utils"}


def score_exercise_name(exercise_name: str, path: str) -> int:
    """Return 1 if `path` names the exercise, -1 if it names one with another number, else 0."""
    numbered_name = re.fullmatch(r"(\D+)(\d+)", exercise_name)
    if numbered_name is None:
        return int(normalize_name(exercise_name) in normalize_name(path))
    prefix, number = numbered_name.groups()
    prefixes = [re.escape(prefix)]
    # A path may spell out a prefix that abbreviates this word.
    if "exercise".startswith(prefix.casefold()):
        prefixes.append("exercise")
    pattern = rf"(?i)(?<![a-z])(?:{'|'.join(prefixes)})[-_ ]?(\d{{1,2}})(?!\d)"
    path_numbers = re.findall(pattern, path)
    if not path_numbers:
        return 0
    return 1 if int(path_numbers[-1]) == int(number) else -1


def find_referenced_stems(source: SourceFile) -> set[str]:
    """Return the case-folded words in `source` that could be the stem of another file."""
    if source.language == "python":
        imports = re.findall(r"(?m)^[ \t]*+(?:lazy[ \t]++)?(?:from|import)\b.*", source.code)
        words = re.findall(r"\w+", " ".join(imports))
    else:
        variables = re.findall(r"\b(\w++)[ \t]*+=(?!=)", source.code)
        feval_targets = re.findall(r"""feval[ (]++['"](\w++)""", source.text)
        words = [*source.identifiers.difference(variables), *feval_targets]
    return {word.casefold() for word in words}


def _is_reachable(caller_path: PurePosixPath, helper_path: PurePosixPath) -> bool:
    """Return whether the helper is in a subdirectory, an ancestor directory or a library.

    This prevents another exercise's `mean.m` from shadowing the built-in function.
    """
    return (
        caller_path.parent in helper_path.parents
        or helper_path.parent in caller_path.parents
        or helper_path.parent.name.lower() in _LIBRARY_DIRECTORIES
    )


def _compute_directory_distance(path: PurePosixPath, file: SubmittedFile) -> int:
    return len(set(path.parents) ^ set(file.path.parents))


class SolutionSearch:
    """A search of one student's files for one exercise. It parses each file at most once.

    A method that reads files raises `SubmissionError` once their total length exceeds
    `MAX_SOURCE_CHARACTERS`.
    """

    def __init__(self, index: FileIndex, exercise: ExerciseOutline) -> None:
        self.index = index
        self.exercise = exercise
        #: Each zip or source file that could not be read so far, and the error message.
        self.unreadable_files = list(index.unreadable_zips)
        self._parts_by_name = {
            normalize_name(name): part
            for part in exercise.parts
            for name in (*part.aliases, part.name)
        }
        self._sources: dict[SubmittedFile, list[SourceFile]] = {}
        self._character_count = self._live_script_count = 0

    def find_part(self, name: str) -> Part | None:
        """Return the part that has `name`, once normalized, as its name or an alias, or None."""
        return self._parts_by_name.get(normalize_name(name))

    def is_stub(self, function: FunctionDefinition) -> bool:
        """Return whether `function` computes nothing, like an unmodified starter."""
        return function.is_stub(self._parts_by_name)

    def list_loaded_sources(self) -> list[SourceFile]:
        """Return the sources that have been read so far, except another exercise's."""
        sources = (source for sources in self._sources.values() for source in sources)
        return [source for source in sources if not self._names_other_exercise(source.path)]

    def load_source(self, file: SubmittedFile) -> SourceFile | None:
        """Return the source of `file`, or None after adding `file` to `unreadable_files`."""
        return next(iter(self._load_sources(file)), None)

    def _read_sources(self, file: SubmittedFile) -> list[SourceFile]:
        if file.suffix == ".mlx":
            self._live_script_count += 1
            if self._live_script_count > MAX_LIVE_SCRIPT_COUNT:
                raise SubmissionError(
                    f"{file.path} was not opened: at most {MAX_LIVE_SCRIPT_COUNT} live scripts are."
                )
        sources = read_sources(file)
        if supplied_names := self.exercise.supplied_names:
            return [remove_supplied_copies(each, supplied_names[each.language]) for each in sources]
        return sources

    def _load_sources(self, file: SubmittedFile) -> list[SourceFile]:
        if file in self._sources:
            return self._sources[file]
        try:
            sources = self._read_sources(file)
        except SubmissionError as error:
            self.unreadable_files.append((file, str(error)))
            sources = []
        self._character_count += sum(len(source.text) for source in sources)
        if self._character_count > MAX_SOURCE_CHARACTERS:
            raise SubmissionError(
                f"The submission contains more than {MAX_SOURCE_CHARACTERS // 2**20} MB of source."
            )
        self._sources[file] = sources
        return sources

    def find_versions(self, files: Sequence[SubmittedFile]) -> list[PartVersion]:
        """Return the versions of every part in `files`.

        Those under another exercise's name are returned only if no other has a started part
        with points.
        """
        likely_files: list[SubmittedFile] = []
        other_files: list[SubmittedFile] = []
        for file in files:
            if self._may_define_part(file):
                likely_files.append(file)
            else:
                other_files.append(file)
        versions = [version for file in likely_files for version in self._scan_file(file)]
        started_parts = {version.part for version in versions if version.is_started}
        if any(part.max_score and part not in started_parts for part in self.exercise.parts):
            versions += [version for file in other_files for version in self._scan_file(file)]
        versions += self.find_script_versions(files, versions)
        relevant_versions = [
            version for version in versions if not self._names_other_exercise(version.path)
        ]
        if any(version.part.max_score and version.is_started for version in relevant_versions):
            return relevant_versions
        return versions

    def _scan_scripts(
        self, files: Iterable[SubmittedFile], part: Part, has_exact_name: bool
    ) -> Iterator[PartVersion]:
        """Yield the scripts in `files`. Without `has_exact_name`, each must assign a result."""
        for source in filter(None, map(self.load_source, files)):
            if any(version.part is part for version in self._scan_source(source)):
                continue
            script = script_versions.create_script_definition(source, part)
            if script and (has_exact_name or script_versions.assigns_result(script, part)):
                is_started = not script_versions.is_script_stub(script, part)
                yield PartVersion(part, script, is_started, has_exact_name)

    def find_script_versions(
        self, files: Sequence[SubmittedFile], function_versions: Sequence[PartVersion] = ()
    ) -> list[PartVersion]:
        """Return the scripts in `files` for each script part.

        A script is a file that is named after the part. If no such file and none of
        `function_versions` is started, it is also any other file that assigns one of the results.
        """
        versions: list[PartVersion] = []
        for part in self.exercise.parts:
            if not part.script:
                continue
            named_files = [file for file in files if self.find_part(file.path.stem) is part]
            versions += self._scan_scripts(named_files, part, has_exact_name=True)
            if not any(v.part is part and v.is_started for v in (*function_versions, *versions)):
                other_files = [file for file in files if not self.find_part(file.path.stem)]
                versions += self._scan_scripts(other_files, part, has_exact_name=False)
        return versions

    def read_python_code(self) -> Iterator[str]:
        """Yield the code of each readable Python file that is not another exercise's."""
        for file in self.index.files:
            if LANGUAGES[file.suffix] != "python" or self._names_other_exercise(file.path):
                continue
            for source in self._load_sources(file):
                if source.language == "python":
                    yield source.code

    def find_global_scripts(self, sources: Sequence[SourceFile]) -> list[SourceFile]:
        """Return the other Octave scripts that declare one of the globals of `sources`."""
        global_names = set().union(*map(list_global_names, sources))
        if not global_names:
            return []
        scripts = []
        for file in self.index.files:
            if file.suffix != ".m" or self._names_other_exercise(file.path):
                continue
            for source in self._load_sources(file):
                is_script = "function" not in source.identifiers and source not in sources
                if is_script and global_names & list_global_names(source):
                    scripts.append(source)
        return scripts

    def resolve_dependencies(
        self, sources: Iterable[SourceFile], language: Language
    ) -> tuple[SourceFile, ...]:
        """Return `sources`, then the files that they refer to, directly or transitively.

        Of several files with one stem, the nearest to the referring file is chosen. One that a
        notebook writes is nearest to that notebook.
        """
        required_sources = list(dict.fromkeys(sources))
        resolved_stems = {source.path.stem.casefold() for source in required_sources}
        files_by_stem: dict[str, list[SubmittedFile]] = {}
        for file in self.index.files:
            if LANGUAGES[file.suffix] == language:
                files_by_stem.setdefault(file.path.stem.casefold(), []).append(file)
        # The loop also reaches the helpers that are appended while it runs.
        for source in required_sources:
            written_sources = self._index_written_sources(source)
            for stem in sorted(find_referenced_stems(source) - resolved_stems):
                files = files_by_stem.get(stem, ())
                helper = written_sources.get(stem) or self._load_nearest_source(source, files)
                if helper and helper.language == language:
                    resolved_stems.add(stem)
                    required_sources.append(helper)
        return tuple(required_sources)

    def _index_written_sources(self, source: SourceFile) -> dict[str, SourceFile]:
        """Return the files that the notebook of `source` writes, by case-folded stem."""
        if source.notebook is None:
            return {}
        siblings = next(each for each in self._sources.values() if source in each)
        return {
            sibling.path.stem.casefold(): sibling
            for sibling in siblings[1:]
            if sibling.language == source.language
        }

    def _load_nearest_source(
        self, caller: SourceFile, files: Iterable[SubmittedFile]
    ) -> SourceFile | None:
        reachable_files = [file for file in files if _is_reachable(caller.file_path, file.path)]
        if not reachable_files:
            return None
        get_distance = partial(_compute_directory_distance, caller.file_path)
        return self.load_source(min(reachable_files, key=get_distance))

    def _names_other_exercise(self, path: PurePosixPath) -> bool:
        return score_exercise_name(self.exercise.name, str(path)) < 0

    def _may_define_part(self, file: SubmittedFile) -> bool:
        """Return whether `file` passes a cheap filter, which most .m files of a course fail."""
        if self.find_part(file.path.stem):
            return True
        # A live script beside a complete solution is its driver, and a renamed notebook a copy.
        if file.suffix == ".mlx" or file.is_renamed_notebook:
            return False
        if file.suffix != ".m":
            return True
        if self._names_other_exercise(file.path):
            return False
        try:
            text = decode_text(file.read_bytes())
        except SubmissionError:
            return False
        return any(map(self.find_part, find_octave_function_names(text)))

    def match_function(self, function: FunctionDefinition) -> tuple[Part, bool] | None:
        """Return the part that `function` is named after and whether exactly so, or None."""
        source = function.source
        if source.language == "python" or function.is_local:
            names = [function.name]
        elif function.is_script:
            names = [source.path.stem]
        else:
            # Octave calls a function by its file's name, so that takes precedence.
            names = [source.path.stem, function.name]
        for name in names:
            if part := self.find_part(name):
                return part, normalize_name(name) == normalize_name(part.name)
        return None

    def _scan_file(self, file: SubmittedFile) -> list[PartVersion]:
        sources = self._load_sources(file)
        return [version for source in sources for version in self._scan_source(source)]

    def _scan_source(self, source: SourceFile) -> list[PartVersion]:
        """Return each part's last version in `source`. An alias never replaces an exact name."""
        versions: dict[Part, PartVersion] = {}
        functions = recover_definitions(source) + find_definitions(source)
        if source.language == "python":
            functions += list(find_assigned_callables(source, functions))
        for function in functions:
            match = self.match_function(function)
            if match is None:
                continue
            part, has_exact_name = match
            if part.script and (function.is_script or function.is_alias):
                continue
            if not has_exact_name:
                # An alias is a common word, which may also name an unrelated script or variable.
                if function.is_alias or function.is_script:
                    continue
                if part in versions and versions[part].has_exact_name:
                    continue
            is_started = not self.is_stub(function)
            versions[part] = PartVersion(part, function, is_started, has_exact_name)
        return list(versions.values())
