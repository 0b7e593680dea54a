"""Loads and calls the author's solutions: the reference, alternatives and known mistakes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from pathlib import PurePosixPath

import numpy as np

from grader.errors import CourseError
from grader.exercise.case import Case
from grader.exercise.course import LoadedExercise
from grader.exercise.mistakes import Alternative, Mistake, OctaveSolution, Solution
from grader.exercise.part import Part
from grader.exercise.scripts import ScriptLoader, describe_author_error
from grader.submission.file_tree import Language
from grader.submission.functions import find_definitions
from grader.submission.model import Submission
from grader.values import Arguments, Function, Outputs, Value, convert_result
from grader.values.numbering import unwrap_arguments
lazy from grader.answer_key.octave_solutions import (
    OctaveSolutionRunner,
    read_octave_header,
    read_solution_file,
)
lazy from grader.answer_key.solution_loader import SolutionLoader
lazy from grader.execution.python.harness.seeding import seed_generators


def _convert_output(value: object) -> Value:
    # Nearly every result is a real array or a float, for which the general conversion is slow.
    if isinstance(value, float) or (type(value) is np.ndarray and value.dtype.kind == "f"):
        return np.array(value, float)
    return convert_result(value)


def convert_outputs(part: Part, returned: object) -> Outputs:
    """Return the outputs that a Python solution `returned`. Raises as `convert_result` does."""
    results = returned if type(returned) is tuple else [returned]
    return part.join_results(tuple(map(_convert_output, results)))


class AuthorSolutions:
    """The solutions in an exercise's reference directory. Each is loaded on first use.

    Every property raises `CourseError` if the author's file fails to load.
    """

    def __init__(self, exercise: LoadedExercise) -> None:
        self.exercise = exercise
        self._directory = exercise.reference_directory
        import_directories = [self._directory / "python", self._directory / "mistakes"]
        self._loader = ScriptLoader(exercise.course_directory, import_directories)
        definition = exercise.definition
        if definition.supplied or any(part.script for part in definition.parts):
            self._loader = SolutionLoader(
                exercise, lambda name: self._resolve_function(Function(name))
            )
        self._octave = OctaveSolutionRunner(exercise)

    def _load_declarations[T](self, kind: type[T], *patterns: str) -> list[T]:
        paths = (path for pattern in patterns for path in self._directory.glob(pattern))
        return [value for _, value in self._loader.load_names(*paths) if isinstance(value, kind)]

    def _list_octave_solutions(self, directory: str) -> list[tuple[OctaveSolution, str, list[str]]]:
        paths = sorted((self._directory / directory).glob("[!.]*.m"))
        return [(OctaveSolution(path), *read_octave_header(path)) for path in paths]

    @cached_property
    def reference(self) -> Mapping[str, Solution]:
        """Each part's reference solution. If both languages have one, it is Python's."""
        python_directory, octave_directory = self._directory / "python", self._directory / "octave"
        python_paths = list(python_directory.glob("*.py"))
        solutions: dict[str, Solution]
        if python_paths:
            solutions = dict(self._loader.load_names(*python_paths))
            fix = f"Define it in a file of {python_directory}"
        else:
            solutions = {path.stem: OctaveSolution(path) for path in octave_directory.glob("*.m")}
            fix = f"Write it in {octave_directory}"
            if not solutions:
                fix += f" or in {python_directory}"
        parts = self.exercise.definition.parts
        for part in parts:
            if part.name not in solutions:
                raise CourseError(f"The reference lacks {part.name}. {fix}.")
        return {part.name: solutions[part.name] for part in parts}

    @cached_property
    def reference_submission(self) -> Submission:
        """The files of `reference`, in the form in which a worker runs them."""
        is_octave = any(isinstance(each, OctaveSolution) for each in self.reference.values())
        language: Language = "octave" if is_octave else "python"
        paths = sorted((self._directory / language).glob("[!.]*.m" if is_octave else "[!.]*.py"))
        sources = tuple(
            replace(read_solution_file(path), path=PurePosixPath(path.name)) for path in paths
        )
        functions = {
            source.path.stem if is_octave else function.name: function
            for source in sources
            for function in find_definitions(source)
        }
        solutions = {name: functions[name] for name in self.reference if name in functions}
        return Submission(language, solutions, frozenset(), sources, ())

    @cached_property
    def alternatives(self) -> tuple[Alternative, ...]:
        """The other correct solutions, in both languages."""
        octave_alternatives = (
            Alternative(part_name, " ".join(comment_lines), solution)
            for solution, part_name, comment_lines in self._list_octave_solutions("alternatives")
        )
        return (*self._load_declarations(Alternative, "alternatives.py"), *octave_alternatives)

    @cached_property
    def mistakes(self) -> tuple[Mistake, ...]:
        """The known mistakes, in both languages."""
        python_mistakes = self._load_declarations(Mistake, "mistakes.py", "mistakes/*.py")
        octave_headers = self._list_octave_solutions("mistakes")
        return (*python_mistakes, *(Mistake.from_octave(*header) for header in octave_headers))

    @cached_property
    def secret_cases(self) -> Mapping[str, Sequence[Case]]:
        """The cases of `secret.py`, by part name."""
        path = self._directory / "secret.py"
        cases = dict(self._loader.load_names(path)).get("cases") if path.exists() else {}
        part_names = [part.name for part in self.exercise.definition.parts]
        if not isinstance(cases, dict) or not all(
            name in part_names and isinstance(part_cases, list | tuple | dict)
            for name, part_cases in cases.items()
        ):
            raise CourseError(
                f'{path}: cases: set `cases = {{"PART": [Case(...)]}}`. The parts are: '
                f"{', '.join(part_names)}."
            )
        return cases

    def _resolve_function(self, argument: object) -> object:
        """Return the reference that a `Function` names, or else `argument`."""
        if not isinstance(argument, Function):
            return argument
        solution = self.reference[argument.part]
        if isinstance(solution, OctaveSolution):
            part = self.exercise.definition.get_part(argument.part)
            return partial(self._call_octave_from_python, part)
        return solution

    def _call_octave_from_python(self, part: Part, *values: object) -> object:
        case = Case("", show="", long=False, **dict(zip(part.arguments, values, strict=True)))
        (outputs,) = self.call_solution(part, self.reference[part.name], [case.arguments])
        if isinstance(outputs, str):
            raise ValueError(outputs)
        results = tuple(part.get_named_results(outputs).values())
        return results if len(results) > 1 else results[0]

    def convert_arguments(self, part: Part, call: Arguments) -> list[object]:
        """Return copies of the arguments in `call`, as a Python solution of `part` takes them."""
        arguments = unwrap_arguments(part.types, call)
        return [self._resolve_function(arguments[name]) for name in part.arguments]

    def _call_python(
        self, part: Part, solution: Callable[..., object], call: Arguments
    ) -> Outputs | str:
        try:
            return convert_outputs(part, solution(*self.convert_arguments(part, call)))
        except Exception as error:
            return describe_author_error(error, self.exercise.course_directory)

    def call_solution(
        self, part: Part, solution: Solution, calls: Sequence[Arguments], seeds: Sequence[int] = ()
    ) -> list[Outputs | str]:
        """Return the outputs of `solution` on each of `calls`, or else its error message."""
        if isinstance(solution, OctaveSolution):
            return self._octave.call_solution(part, solution, calls, seeds)
        if seeds:
            results = []
            for call, seed in zip(calls, seeds, strict=True):
                with seed_generators(seed):
                    results += self.call_solution(part, solution, [call])
            return results
        with np.errstate(all="ignore"):
            return [self._call_python(part, solution, call) for call in calls]

    def close(self) -> None:
        """Stop the Octave process, if one runs. A later call starts it again."""
        self._octave.close()


@lru_cache(maxsize=64)
def list_mistake_ids(exercise: LoadedExercise) -> frozenset[str]:
    """Return the diagnosis ids of the exercise's known mistakes."""
    return frozenset(mistake.diagnosis.id for mistake in AuthorSolutions(exercise).mistakes)
