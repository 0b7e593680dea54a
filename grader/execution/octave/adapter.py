"""The trusted side of Octave grading: stages files, encodes jobs, and interprets errors."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from grader.calls import CallError, Instrumentation, Job, Layout, MockConfig
from grader.diagnosis import create_diagnosis
from grader.execution import limits
from grader.execution.adapter import (
    RawError,
    encode_job_calls,
    get_recorded_call_limit,
    select_argument_order,
)
from grader.execution.octave.literals import format_call_arguments, format_cell_array
from grader.execution.octave.staging import StagedFile, select_staged_files
from grader.execution.octave.stubs import (
    build_mock,
    build_reference_stub,
    format_wrapped_name,
    read_template,
)
from grader.exercise.model import Exercise
from grader.exercise.part import Part
from grader.exercise.part_options import split_names
from grader.submission.model import Submission
from grader.submission.octave_globals import find_row_count_globals
from grader.submission.source import SourceFile
from grader.text import normalize_name
from grader.values import Arguments
from grader.values.numbering import OCTAVE_NUMBERING, Numbering, export_values
lazy from grader.execution.octave.errors import diagnose_error
lazy from grader.execution.octave.seeding import build_generator_wrappers
lazy from grader.execution.octave.syntax_errors import locate_syntax_error
lazy from grader.execution.unsupported_features import diagnose_octave_feature
lazy from grader.octave_syntax.parser import scan_statements

_CALLED_NAME = re.compile(r"\b(\w++)[ \t]*+\(")
#: A function whose first output has a name of the imaginary unit. The group is its own name.
_IMAGINARY_OUTPUT = re.compile(r"\bfunction[\s\[]*+[ijIJ]\b[^=]{0,200}+=[\s.]*+(\w+)")
_PARSE_ERROR = re.compile(r"error near line (\d{1,7})(?:, column \d+)? (?:of|in) file (\w+\.m)")


def _find_function_names(submission: Submission, definition: Exercise) -> dict[str, set[str]]:
    """Return, by part name, every spelling under which the student's code may call that part."""
    called_names = {
        name for source in submission.sources for name in _CALLED_NAME.findall(source.code)
    }
    function_names = {part.name: {part.name} for part in definition.parts}
    for part_name, solution in submission.solutions.items():
        student_name = solution.source.path.stem
        if solution.is_local:
            student_name = solution.name
            function_names[part_name].add(student_name)
        normalized_names = {normalize_name(part_name), normalize_name(student_name)}
        function_names[part_name].update(
            name for name in called_names if normalize_name(name) in normalized_names
        )
    return function_names


def _list_loaded_packages(source: SourceFile) -> Iterator[str]:
    """Yield each package of `pkg load a b` and of `pkg("load", "a")`."""
    for statement in scan_statements(source.text):
        words = split_names(" ".join(token.text for token in statement.tokens))
        if words[:2] == ("pkg", "load"):
            yield from words[2:]


def _find_forbidden_package(submission: Submission, definition: Exercise) -> str | None:
    """Return the first package in a `pkg load` that the exercise does not allow, or None."""
    if definition.packages is None:
        return None
    packages = (
        package
        for source in submission.sources
        if "pkg" in source.identifiers
        for package in _list_loaded_packages(source)
    )
    return next((package for package in packages if package not in definition.packages), None)


def _format_string_cell_array(names: Iterable[str]) -> str:
    return format_cell_array(f"'{name}'" for name in sorted(names))


def _find_header_line(file: StagedFile) -> int:
    """Return the line number of the first `function` statement, or 1 if there is none."""
    statements = scan_statements(file.text)
    return next((each.line for each in statements if each.keyword == "function"), 1)


def _format_calls(calls: Sequence[Arguments], part: Part, argument_order: Sequence[str]) -> str:
    exported_calls = (export_values(part.types, call, call, OCTAVE_NUMBERING) for call in calls)
    values = [[call[name] for name in argument_order] for call in exported_calls]
    return format_call_arguments("job.call_arguments", values)


class OctaveAdapter:
    """The `Adapter` for one Octave submission."""

    is_hold_on_by_default = False
    allows_any_output_order = False
    stages_files = True

    def __init__(self, submission: Submission, definition: Exercise) -> None:
        self._definition, self._solutions = definition, submission.solutions
        self._identifiers = frozenset().union(*(each.identifiers for each in submission.sources))
        self._function_names = _find_function_names(submission, definition)
        self._files, notes = select_staged_files(submission, self._function_names, definition)
        self._row_count_globals = find_row_count_globals(submission.sources, definition.parameters)
        notes += [
            f"It reads the global variable {name}, which was set to the number of examples."
            for name in sorted(self._row_count_globals)
        ]
        self.notes: Sequence[str] = notes
        self._sources = {name: file.source for name, file in self._files.items()}
        self._variant_names: dict[tuple[str, int | None], str] = {
            file.script_variant: name for name, file in self._files.items() if file.script_variant
        }
        self._texts = {name: file.text for name, file in self._files.items()}
        if any(part.sampling for part in definition.parts):
            self._texts = build_generator_wrappers(self._texts.values()) | self._texts
        self._supplied = definition.supplied.sources["octave"] if definition.supplied else {}
        self._texts |= self._supplied
        self._identifiers |= set(re.findall(r"\w+", " ".join(self._supplied.values())))
        self._uses_single = "single" in self._identifiers and "single" not in self._texts
        if self._uses_single:
            self._texts["single"] = read_template("single")
        self._forbidden_package = _find_forbidden_package(submission, definition)
        if self._forbidden_package is not None:
            self._texts["pkg"] = read_template("error_stub")
        #: The functions in the code directory of the current process.
        self._staged_names: frozenset[str] = frozenset()
        #: Those that are cleared before each call, to reset their persistent variables.
        self._persistent_names: list[str] = []
        #: The expression of each field of `job` in the current process.
        self._sent_fields: dict[str, object] = {}
        self._is_stateful = not self._identifiers.isdisjoint({"persistent", "global"})
        self._uses_random = any(name.startswith("rand") for name in self._identifiers)

    def list_layouts(self, part: Part) -> Sequence[Layout]:
        """Return one layout, or one for each wrapper of a script. A vector is always a column.

        Code that calls `single` is tried in double precision first, as in Python.
        """
        counts = [count for name, count in self._variant_names if name == part.name]
        return [
            Layout("flat", "flat", sample_update_count=count, widens_floats=widens_floats)
            for widens_floats in ((True, False) if self._uses_single else (False,))
            for count in (None, *counts)
        ]

    def describe_layout(self, part: Part, layout: Layout) -> str | None:
        """Return None, since there is no choice of layout to explain."""
        return None

    def get_numbering(self, layout: Layout) -> Numbering:
        """Return the only numbering: indices count from 1, and matrices unroll by columns."""
        return OCTAVE_NUMBERING

    def build_files(self, mock_config: MockConfig) -> Mapping[str, str]:
        """Return the files to stage for a new process, with a mock for each mocked part."""
        texts = dict(self._texts)
        for part_name in mock_config.parts:
            for name in self._function_names[part_name]:
                is_stubbed = mock_config.stubbed or name not in texts
                if not is_stubbed:
                    texts[format_wrapped_name(name)] = texts[name]
                texts[name] = build_mock(name, is_stubbed=is_stubbed)
        for part_name in mock_config.replaced_parts:
            texts |= dict.fromkeys(self._function_names[part_name], build_reference_stub(part_name))
        self._staged_names = frozenset(texts)
        if self._is_stateful:
            self._persistent_names = [name for name, text in texts.items() if "persistent" in text]
        return {f"{name}.m": text for name, text in texts.items()}

    def _find_stale_names(self, preloaded_names: frozenset[str]) -> frozenset[str]:
        """Return the names to look up again. Empty if the fork server's index of files is valid."""
        unindexed_names = self._staged_names - preloaded_names
        absent_names = preloaded_names - self._staged_names
        return unindexed_names | (absent_names & self._identifiers)

    def _has_imaginary_unit_name(self, part: Part) -> bool:
        """Return whether the solution's first output is 1i in Octave 7 if it is never set."""
        solution = self._solutions.get(part.name)
        return bool(solution and solution.name in _IMAGINARY_OUTPUT.findall(solution.source.code))

    def encode_request(
        self, job: Job, is_first_job: bool, preloaded_names: frozenset[str]
    ) -> bytes:
        """Return the request that `__grader_run_jobs__` reads: a length, then Octave code."""
        part = self._definition.get_part(job.part)
        order = select_argument_order(self._definition, part, self._solutions.get(part.name))
        stale_names = self._find_stale_names(preloaded_names) if is_first_job else ()
        is_seeded = job.is_seeded and self._uses_random
        is_instrumented = job.instrumentation is not None
        max_recorded_calls = get_recorded_call_limit(job, part)
        sized_calls = job.calls if self._row_count_globals else ()
        row_counts = [self._definition.count_examples(call) for call in sized_calls]
        instrumentation = job.instrumentation or Instrumentation(statement_budget=0)
        variant = (part.name, job.layout.sample_update_count)
        fields: dict[str, object] = {
            "function_name": f"'{self._variant_names.get(variant, part.name)}'",
            "output_count": len(part.results),
            "is_script": int(part.script),
            "supplied_names": _format_string_cell_array(self._supplied),
            "has_imaginary_unit_name": int(self._has_imaginary_unit_name(part)),
            "stale_names": _format_string_cell_array(stale_names),
            "resets_state": int(any((self._is_stateful, job.seeds, is_seeded, is_instrumented))),
            "is_stateful": int(self._is_stateful),
            "persistent_names": _format_string_cell_array(self._persistent_names),
            "row_count_globals": _format_string_cell_array(self._row_count_globals),
            "row_counts": row_counts,
            "is_seeded": int(is_seeded),
            "seeds": list(job.seeds),
            "is_long": int(job.is_long),
            "max_plot_calls": max_recorded_calls if part.draws else 0,
            "max_mock_calls": 0 if part.draws else max_recorded_calls,
            "is_instrumented": int(is_instrumented),
            "statement_budget": instrumentation.statement_budget,
            "edit_indices": list(instrumentation.edit_indices),
            "max_event_count": limits.MAX_TRACE_EVENT_COUNT,
            "max_traced_element_count": limits.MAX_TRACED_ELEMENT_COUNT,
            "code_directory": "[getenv('GRADER_WORKER_DIRECTORY') '/code/']",
            "call_count": len(job.calls),
        }
        # Parsing and running one assignment costs as much as a short call.
        sent_fields = {} if is_first_job else self._sent_fields
        code = "".join(
            f"job.{name}={value};"
            for name, value in fields.items()
            if sent_fields.get(name) != value
        )
        self._sent_fields = fields
        if self._uses_single:
            code += f"setenv('GRADER_WIDENS_FLOATS','{job.layout.widens_floats:d}');"
        code += encode_job_calls(_format_calls, job, part, tuple(order))
        return b"%08d%s" % (len(code), code.encode())

    def _locate_error(
        self, raw_error: RawError, parse_error: re.Match[str] | None, part: Part
    ) -> tuple[SourceFile, int]:
        """Return the student's source and line number for an error."""
        path, line_number = raw_error.file, raw_error.line
        if parse_error:
            path, line_number = parse_error[2], int(parse_error[1])
        file = self._files.get(re.split(r"[/\\]", path)[-1].removesuffix(".m"))
        if file is not None and line_number >= 1:
            if parse_error:
                return file.source, locate_syntax_error(file.text, line_number)
            if file.source.get_line(line_number) is not None:
                return file.source, line_number
        # The error was raised while passing arguments or results, so report the header.
        file = file or self._files[part.name]
        return file.source, _find_header_line(file)

    def convert_error(self, raw_error: RawError, part: Part) -> CallError:
        """Return the diagnosed error, located in one of the student's files."""
        parse_error = _PARSE_ERROR.search(raw_error.message)
        source, line_number = self._locate_error(raw_error, parse_error, part)
        diagnosis = diagnose_error(
            raw_error._replace(line=line_number), source, part, self._sources.values()
        )
        sources, packages = self._sources.values(), self._definition.packages
        diagnosis = diagnose_octave_feature(raw_error, source, sources, packages) or diagnosis
        if raw_error.kind == "grader:pkg" and self._forbidden_package is not None:
            diagnosis = create_diagnosis("package-not-allowed", package=self._forbidden_package)
        if parse_error:
            message = "syntax error"
        else:
            message = re.sub(r" near line \d+, column \d+", "", raw_error.message)
        # Later lines quote the code, which the report shows anyway, or the manual.
        first_line = message.strip().partition("\n")[0]
        is_implicit = raw_error.kind.startswith(("Octave:", "grader:"))
        return CallError("error", first_line, str(source.path), line_number, diagnosis, is_implicit)
