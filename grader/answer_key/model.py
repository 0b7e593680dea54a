"""The answer key's data, and the interface of the source that supplies it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple, Protocol

from grader.answer_key.samples import Sample
from grader.diagnosis import Diagnosis
from grader.exercise.case import Case
from grader.exercise.course import LoadedExercise
from grader.exercise.model import Exercise
from grader.exercise.part import Part
from grader.report.weights import Weights
from grader.submission.model import Submission
from grader.values import Arguments, Array, Outputs
lazy from grader.answer_key.perturbations import Perturbation

#: What one solution returns on each case. None where it raises.
type OutputsByCase = Mapping[Case, Outputs | None]
#: The diagnosis and the outputs of each variant of each known mistake.
type SingleMistakes = tuple[tuple[Diagnosis, OutputsByCase], ...]
#: The two diagnoses and the outputs of each solution that has two known mistakes.
type CombinedMistakes = Sequence[tuple[tuple[Diagnosis, ...], OutputsByCase]]
#: The named arrays that one figure takes from the reference.
type FigureData = Mapping[str, Array]


class AcceptedOutputs(NamedTuple):
    """One correct solution's outputs, and the note for a student whose outputs equal them."""

    note: str
    outputs: Mapping[Case, Outputs]


class Trajectory(NamedTuple):
    """An iteration's state and objective, at the start and after each step."""

    states: Array
    objectives: Array


class PerturbedCases(NamedTuple):
    """A public case, and copies of it that change the correct result or, if shuffled, keep it."""

    base_case: Case
    perturbations: tuple[Perturbation, ...]


@dataclass(frozen=True, eq=False)
class WrongOutputs:
    """What typical wrong solutions of a part return on its short cases."""

    mistakes: SingleMistakes = ()
    #: The reference's outputs with an integer argument changed, by that name and -1 or +1.
    off_by_one: Mapping[tuple[str, int], OutputsByCase] = field(default_factory=dict)
    #: A function, since only work that no single mistake explains needs these.
    list_combinations: Callable[[], CombinedMistakes] = tuple
    #: For each entry of `mistakes`, the cases that expect an error and on which it returns.
    missed_errors: tuple[frozenset[Case], ...] = ()


@dataclass(frozen=True, eq=False)
class PartKey:
    """One part's cases and correct outputs."""

    definition: Exercise
    part: Part
    public_cases: tuple[Case, ...]
    secret_cases: tuple[Case, ...]
    #: The reference's, then each alternative's. Empty for a part that returns nothing.
    accepted_outputs: tuple[AcceptedOutputs, ...]
    #: The cases with `raises=True`, which are in none of the fields above.
    public_error_cases: tuple[Case, ...] = ()
    secret_error_cases: tuple[Case, ...] = ()
    #: For a part with `sampling`, whose cases include the repetitions: each one's origin and seed.
    samples: Mapping[Case, Sample] = field(default_factory=dict)

    @property
    def error_cases(self) -> tuple[Case, ...]:
        """The public and secret cases that expect an error."""
        return self.public_error_cases + self.secret_error_cases

    def list_seeds(self, cases: Sequence[Case]) -> tuple[int, ...]:
        """Return the seed of the call on each of `cases`, or () for a part without `sampling`."""
        return tuple(self.samples[case].seed for case in cases if case in self.samples)

    def is_repetition(self, case: Case) -> bool:
        """Return whether `case` is a copy that `sampling` has added."""
        return case in self.samples and self.samples[case].origin is not case

    @cached_property
    def short_cases(self) -> tuple[Case, ...]:
        """The public and secret cases that are not marked `long`."""
        return tuple(case for case in self.public_cases + self.secret_cases if not case.long)

    def get_data_shape(self, case: Case) -> tuple[int, ...]:
        """Return the shape of the examples in `case`, or () if it has no arrays."""
        return self.definition.get_data_shape(case.arguments)

    def get_expected(self, case: Case) -> Outputs:
        """Return the reference's outputs on `case`."""
        return self.accepted_outputs[0].outputs[case]


class KeySource(Protocol):
    """Supplies a key's data, from the reference or a kit's file. Methods raise `CourseError`."""

    weights: Weights
    has_secret_cases: bool
    #: By figure. A source that can call the reference starts empty, and `AnswerKey` fills it.
    figure_data: dict[str, FigureData]

    def load_part_key(self, part: Part) -> PartKey:
        """Return the cases of `part`, as the same objects each time, and the correct outputs."""

    def load_wrong_outputs(self, key: PartKey) -> WrongOutputs:
        """Return what typical wrong solutions return on the short cases."""

    def load_perturbed_cases(self, key: PartKey) -> PerturbedCases:
        """Return the cases that show which inputs a wrong solution ignores."""

    def load_trajectory(self, key: PartKey, case: Case) -> Trajectory:
        """Return the correct path of an iterating part on `case`."""

    def call_reference(self, part: Part, calls: Sequence[Arguments]) -> list[Outputs]:
        """Return the reference's outputs on arbitrary inputs."""

    def load_reference_submission(self) -> Submission | None:
        """Return the reference's source, for a `ConfinedReference`, or None if there is none."""

    def validate_solutions(self) -> None:
        """Load every solution that the author declared."""

    def close(self) -> None:
        """Stop any process that the source started."""


class AnswerKey:
    """An exercise's key. It fetches each item from `source` on first use, and caches it.

    Every method can raise `CourseError`, for a fault in the reference or a damaged kit.
    """

    def __init__(self, exercise: LoadedExercise, source: KeySource) -> None:
        self.exercise, self.source = exercise, source
        self._part_keys: dict[str, PartKey] = {}
        self._load_wrong_outputs = cache(source.load_wrong_outputs)
        self._load_perturbed_cases = cache(source.load_perturbed_cases)
        self._load_trajectory = cache(source.load_trajectory)

    @property
    def definition(self) -> Exercise:
        """The exercise's definition."""
        return self.exercise.definition

    @property
    def weights(self) -> Weights:
        """The points and credit of a student kit. Elsewhere, they apply to the finished report."""
        return self.source.weights

    @property
    def has_secret_cases(self) -> bool:
        """Whether any part has a secret case."""
        return self.source.has_secret_cases

    def get_part(self, name: str) -> PartKey:
        """Return the cases and correct outputs of the part `name`."""
        if name not in self._part_keys:
            part_key = self.source.load_part_key(self.definition.get_part(name))
            # Of two threads that load it at once, both must get the same object.
            self._part_keys.setdefault(name, part_key)
        return self._part_keys[name]

    def list_part_keys(self) -> list[PartKey]:
        """Return the key of every part, in the definition's order."""
        return [self.get_part(part.name) for part in self.definition.parts]

    def get_wrong_outputs(self, part: Part) -> WrongOutputs:
        """Return what typical wrong solutions of `part` return on its short cases."""
        return self._load_wrong_outputs(self.get_part(part.name))

    def get_perturbed_cases(self, part: Part) -> PerturbedCases:
        """Return the cases that show which inputs a wrong solution of `part` ignores."""
        return self._load_perturbed_cases(self.get_part(part.name))

    def get_trajectory(self, part: Part, case: Case) -> Trajectory:
        """Return the correct path of the iterating `part` on `case`."""
        return self._load_trajectory(self.get_part(part.name), case)

    def call_reference(self, part: Part, calls: Sequence[Arguments]) -> list[Outputs]:
        """Return the reference's outputs on arbitrary inputs. A kit's key cannot."""
        return self.source.call_reference(part, calls)

    def get_figure_data(self, name: str, compute: Callable[[], FigureData]) -> FigureData:
        """Return the arrays stored under `name`, calling `compute` once if there are none."""
        if name not in self.source.figure_data:
            self.source.figure_data[name] = compute()
        return self.source.figure_data[name]

    def validate_reference(self) -> None:
        """Raise now what a fault in the reference would raise for the first student."""
        self.list_part_keys()
        self.source.validate_solutions()

    def close(self) -> None:
        """Stop the reference's Octave process, if one runs. The key stays usable."""
        self.source.close()
