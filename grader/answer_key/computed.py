"""The key source that generates cases from seeds, and runs the author's solutions on them."""

import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, partial

import numpy as np

from grader.answer_key.model import (
    AcceptedOutputs,
    FigureData,
    OutputsByCase,
    PartKey,
    PerturbedCases,
    Trajectory,
    WrongOutputs,
)
from grader.answer_key.samples import PUBLIC_STREAM, SECRET_STREAM, Sample, create_samples
from grader.answer_key.solutions import AuthorSolutions
from grader.errors import CourseError
from grader.exercise.case import Case, split_error_cases
from grader.exercise.mistakes import Solution
from grader.exercise.part import Part
from grader.exercise.scripts import wrap_author_errors
from grader.exercise.validation import find_case_errors
from grader.exercise.value_types import check_typed_values
from grader.report.weights import Weights
from grader.submission.model import Submission
from grader.values import Arguments, Outputs, Value, is_finite
lazy from grader.answer_key.combinations import combine_mistakes
lazy from grader.answer_key.lazy_outputs import LazyOutputs, SolutionRunner
lazy from grader.answer_key.perturbations import Perturbation, generate_perturbations


def _validate_cases(part: Part, cases: Sequence[Case], location: str) -> tuple[Case, ...]:
    for error_message in find_case_errors(part, cases):
        raise CourseError(f"{location}: {error_message}")
    return tuple(case.copy_with_tolerance(part.tolerances) for case in cases)


def _label_secret_cases(
    part: Part, declared: Sequence[Case] | Mapping[str, Sequence[Case]], location: str
) -> Sequence[Case]:
    """Return the `declared` cases of `secret.py`, which are by group name if `part` has groups."""
    groups = {group.name: group for group in part.groups}
    if not isinstance(declared, Mapping):
        if not (declared and groups):
            return declared
    elif all(name in groups and isinstance(declared[name], list | tuple) for name in declared):
        return [case for name in declared for case in groups[name].label_cases(declared[name])]
    if not groups:
        raise CourseError(f"{location}: the part has no groups. Give a list, like [Case(...)].")
    raise CourseError(
        f'{location}: give the cases by group, like {{"GROUP": [Case(...)]}}. The groups are: '
        f"{', '.join(groups)}."
    )


def _is_informative(perturbation: Perturbation, before: Value, after: Value) -> bool:
    """Return whether the correct result changes with a changed input, and not with a shuffle."""
    if not isinstance(before, np.ndarray) or not isinstance(after, np.ndarray):
        return False
    has_changed = after.shape != before.shape or not np.allclose(after, before, 1e-9, 1e-12)
    return is_finite(after) and has_changed != (perturbation.change == "order")


class ComputedKeySource:
    """A `KeySource` that runs the reference. With `secret_seed`, it adds secret cases.

    Every student's public cases come from `public_seed` 0. The cases are generated at once,
    so an invalid one raises `CourseError` here.
    """

    def __init__(
        self, solutions: AuthorSolutions, secret_seed: int | None, public_seed: int = 0
    ) -> None:
        self.solutions, self._exercise = solutions, solutions.exercise
        self.weights = Weights()
        self.figure_data: dict[str, FigureData] = {}
        self._samples: dict[str, dict[Case, Sample]] = defaultdict(dict)
        #: The public and the secret cases, by part name.
        self.cases = {
            part.name: (
                self._create_public_cases(part, public_seed),
                self._create_secret_cases(part, secret_seed),
            )
            for part in self._exercise.definition.parts
        }
        self.has_secret_cases = any(secret_cases for _, secret_cases in self.cases.values())

    def _describe_field(self, part: Part, field: str) -> str:
        return f"{self._exercise.definition_path}: part {part.name}: {field}"

    def _generate_cases(self, part: Part, stream: int, seed: int) -> tuple[Case, ...]:
        if part.random is None and not part.groups:
            return ()
        # Seeded by name, so that adding a part changes no other part's cases.
        rng = np.random.default_rng([stream, seed, zlib.crc32(part.name.encode())])
        with wrap_author_errors(self._exercise.course_directory):
            cases = part.generate_cases(rng)
        return _validate_cases(part, cases, self._describe_field(part, "random"))

    def _add_repetitions(
        self, part: Part, cases: tuple[Case, ...], stream: int, seed: int
    ) -> tuple[Case, ...]:
        samples = create_samples(part, cases, stream, seed)
        self._samples[part.name] |= samples
        return (*samples, *split_error_cases(cases)[1]) if samples else cases

    def _create_public_cases(self, part: Part, seed: int) -> tuple[Case, ...]:
        location = self._describe_field(part, "published")
        cases = _validate_cases(part, part.fixed_cases, location)
        if seed:
            # A fixed case is the same on every seed, so a slow one is run only on seed 0.
            cases = tuple(case for case in cases if not case.long)
        cases += self._generate_cases(part, PUBLIC_STREAM, seed)
        for group in part.groups:
            if not any(case.group == group.name and not case.long for case in cases):
                raise CourseError(
                    f"{self._describe_field(part, f'group {group.name!r}')}: it has no short case. "
                    "Give published=[Case(...)], or random."
                )
        if not cases:
            cases = _validate_cases(part, [Case()], self._describe_field(part, "random"))
        if all(case.raises for case in cases):
            raise CourseError(f"{location}: every case has raises=True. Add one with results.")
        if all(case.long or case.raises for case in cases):
            raise CourseError(f"{location}: every case is long. Add a short one.")
        return self._add_repetitions(part, cases, PUBLIC_STREAM, seed)

    def _create_secret_cases(self, part: Part, seed: int | None) -> tuple[Case, ...]:
        if seed is None:
            return ()
        location = f"{self._exercise.reference_directory / 'secret.py'}: {part.name}"
        declared = _label_secret_cases(
            part, self.solutions.secret_cases.get(part.name, ()), location
        )
        cases = self._generate_cases(part, SECRET_STREAM, seed)
        cases += _validate_cases(part, declared, location)
        return self._add_repetitions(part, cases, SECRET_STREAM, seed)

    def _list_seeds(self, part: Part, cases: Sequence[Case]) -> list[int]:
        samples = self._samples[part.name]
        return [samples[case].seed for case in cases] if samples else []

    def call_reference(
        self,
        part: Part,
        calls: Sequence[Arguments],
        alternative: Solution | None = None,
        seeds: Sequence[int] = (),
    ) -> list[Outputs]:
        """Return the outputs of the reference, or of `alternative`, on each of `calls`.

        Raises `CourseError` if it fails, or does not return what the signature declares.
        """
        label = f"{'An alternative' if alternative else 'The reference'}'s {part.name}"
        solution = alternative or self.solutions.reference[part.name]
        results = []
        for outputs in self.solutions.call_solution(part, solution, calls, seeds):
            if isinstance(outputs, str):
                raise CourseError(f"{label} fails: {outputs}")
            if len(outputs) != len(part.outputs) or any(value is None for value in outputs):
                raise CourseError(
                    f"{label}, in {self._exercise.reference_directory}, must return exactly "
                    f"{', '.join(part.results)}, as the signature says."
                )
            results.append(outputs)
        return results

    def run_solution(self, part: Part, solution: Solution, cases: Sequence[Case]) -> OutputsByCase:
        """Return the outputs of a solution that may be wrong, with None where it raises."""
        calls = [case.arguments for case in cases]
        results = self.solutions.call_solution(part, solution, calls, self._list_seeds(part, cases))
        return {
            case: None if isinstance(outputs, str) else outputs
            for case, outputs in zip(cases, results, strict=True)
        }

    def _compute_accepted_outputs(
        self, part: Part, cases: Sequence[Case], alternative: Solution | None = None
    ) -> Mapping[Case, Outputs]:
        seeds = self._list_seeds(part, cases)
        if part.compare and not seeds:
            # A reference with many correct answers may be random, but the key must be reproducible.
            seeds = [0] * len(cases)
        results = self.call_reference(part, [case.arguments for case in cases], alternative, seeds)
        for case_number, outputs in enumerate(results, start=1):
            named_outputs = dict(zip(part.outputs, outputs, strict=True))
            arguments = cases[case_number - 1].arguments
            for message in check_typed_values(part.types, named_outputs, arguments):
                raise CourseError(f"{self._describe_field(part, 'the reference')}: {message}")
            for name, value in zip(part.outputs, outputs, strict=True):
                # Nothing equals NaN, so every student would fail.
                if name not in part.nonfinite and not is_finite(value):
                    raise CourseError(
                        f"The reference's {part.name} returns NaN or infinity as {name}, on case "
                        f"{case_number}. Fix it in {self._exercise.reference_directory}, or keep "
                        f"the cases in {self._exercise.definition_path} to where it is defined. "
                        f'If that is intended, add nonfinite=["{name}"] to the part.'
                    )
        return dict(zip(cases, results, strict=True))

    def load_part_key(self, part: Part) -> PartKey:
        """Return the cases of `part`, with the outputs of the reference and of each alternative."""
        public_cases, public_error_cases = split_error_cases(self.cases[part.name][0])
        secret_cases, secret_error_cases = split_error_cases(self.cases[part.name][1])
        error_cases = public_error_cases + secret_error_cases
        if error_cases and self._find_missed_errors(
            part, self.solutions.reference[part.name], error_cases
        ):
            raise CourseError(
                f"{self._describe_field(part, 'raises')}: the reference returns on a case with "
                f"raises=True. Raise an error in {self._exercise.reference_directory}, or change "
                "the case."
            )
        cases = public_cases + secret_cases
        accepted = []
        if part.returns_values:
            accepted.append(AcceptedOutputs("", self._compute_accepted_outputs(part, cases)))
            for alternative in self.solutions.alternatives:
                if alternative.part == part.name:
                    outputs = self._compute_accepted_outputs(part, cases, alternative.solution)
                    accepted.append(AcceptedOutputs(alternative.note, outputs))
        return PartKey(
            self._exercise.definition,
            part,
            public_cases,
            secret_cases,
            tuple(accepted),
            public_error_cases,
            secret_error_cases,
            self._samples[part.name],
        )

    def _find_missed_errors(
        self, part: Part, solution: Solution, error_cases: Sequence[Case]
    ) -> frozenset[Case]:
        """Return those of `error_cases` on which `solution` returns."""
        # One at a time, since Octave skips the remaining calls after some errors.
        return frozenset(
            case for case in error_cases if self.run_solution(part, solution, [case])[case]
        )

    def _compute_off_by_one_outputs(self, key: PartKey, name: str, offset: int) -> OutputsByCase:
        changed_cases = [
            case.replace_arguments(**{name: np.asarray(case.arguments[name]) + offset})
            for case in key.short_cases
        ]
        results = self.run_solution(
            key.part, self.solutions.reference[key.part.name], changed_cases
        )
        return dict(zip(key.short_cases, results.values(), strict=True))

    def _run_mistake(self, part: Part, solution: Solution, runner: SolutionRunner) -> OutputsByCase:
        """Return the outputs of `solution`. Most differ from a student's on the first case."""
        if part.sampling or not callable(solution):
            return self.run_solution(part, solution, list(runner.cases))
        return LazyOutputs(runner, solution)

    def load_wrong_outputs(self, key: PartKey) -> WrongOutputs:
        """Return the outputs of each known mistake, and of the reference with a count changed."""
        part, cases = key.part, key.short_cases
        if not part.returns_values:
            return WrongOutputs()
        runner = SolutionRunner(self.solutions, part, cases)
        mistakes = tuple(
            (mistake.diagnosis, self._run_mistake(part, variant, runner))
            for mistake in self.solutions.mistakes
            if part.name in mistake.parts
            for variant in mistake.variants
        )
        off_by_one = {
            (name, offset): self._compute_off_by_one_outputs(key, name, offset)
            for name in part.arguments
            if not part.sampling and all(type(case.arguments[name]) is int for case in cases)
            for offset in (-1, 1)
        }
        combinations = cache(partial(combine_mistakes, self.solutions, key))
        missed_errors = tuple(
            self._find_missed_errors(part, variant, key.error_cases)
            for mistake in self.solutions.mistakes
            if part.name in mistake.parts
            for variant in mistake.variants
        )
        return WrongOutputs(mistakes, off_by_one, combinations, missed_errors)

    def load_perturbed_cases(self, key: PartKey) -> PerturbedCases:
        """Return the first generated public case, and its informative perturbations."""
        part = key.part
        fixed_count = sum(not case.raises for case in part.fixed_cases)
        base_case = key.public_cases[min(fixed_count, len(key.public_cases) - 1)]
        if part.sampling:
            return PerturbedCases(base_case, ())
        if part.groups:
            # An early group is usually a special case, in which an argument has no effect.
            base_case = [case for case in key.public_cases if not case.long][-1]
        before = key.get_expected(base_case)[0]
        # A wrong label or count can stay the same when an input changes, without ignoring it.
        if isinstance(before, np.ndarray) and (before == before.round()).all():
            return PerturbedCases(base_case, ())
        candidates = list(generate_perturbations(base_case, self._exercise.definition, part.types))
        reference = self.solutions.reference[part.name]
        results = self.run_solution(part, reference, [each.case for each in candidates])
        perturbations = tuple(
            perturbation
            for perturbation, outputs in zip(candidates, results.values(), strict=True)
            if outputs and _is_informative(perturbation, before, outputs[0])
        )
        return PerturbedCases(base_case, perturbations)

    def load_trajectory(self, key: PartKey, case: Case) -> Trajectory:
        """Return the correct path on `case`, by calling the reference for one step at a time."""
        iteration = key.part.iteration
        assert iteration
        objective_part = self._exercise.definition.get_part(iteration.measure)
        states = [iteration.get_initial_state(case.arguments)]
        objectives = [self.call_reference(objective_part, [case.arguments])[0][0]]
        for _ in range(int(np.asarray(case.arguments[iteration.steps]))):
            state_arguments = iteration.get_state_arguments(states[-1])
            call = {**case.arguments, **state_arguments, iteration.steps: 1}
            ((state, history),) = self.call_reference(key.part, [call])
            states.append(np.asarray(state))
            objectives.append(np.ravel(np.asarray(history))[-1])
        return Trajectory(np.array(states), np.array(objectives))

    def load_reference_submission(self) -> Submission:
        """Return the source of the reference that the key is computed from."""
        return self.solutions.reference_submission

    def validate_solutions(self) -> None:
        """Load the known mistakes, which grading needs only for a failed part."""
        _ = self.solutions.mistakes

    def close(self) -> None:
        """Stop the reference's Octave process, if one runs."""
        self.solutions.close()
