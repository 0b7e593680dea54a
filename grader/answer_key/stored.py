"""A student kit's `key.json`: the public key as data, in the place of the reference.

It stores diagnoses, perturbations, trajectories and weights by field position. Format 1 has the
known mistakes as a list, and format 2 as a packed table, which is parsed at a part's first failure.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from itertools import compress
from typing import Any

from grader.answer_key.model import (
    AcceptedOutputs,
    AnswerKey,
    FigureData,
    PartKey,
    PerturbedCases,
    Trajectory,
    WrongOutputs,
)
from grader.answer_key.perturbations import Perturbation
from grader.answer_key.samples import PUBLIC_STREAM, create_samples
from grader.diagnosis import Diagnosis
from grader.errors import CourseError
from grader.exercise.case import Case, split_error_cases
from grader.exercise.course import LoadedExercise
from grader.exercise.part import Part
from grader.files import check_format_version
from grader.report.weights import Weights
from grader.values import Arguments, Function, Outputs, decode_json_object, encode_json_value
lazy from grader.answer_key.stored_mistakes import (
    decode_combinations,
    decode_mistakes,
    encode_combinations,
    encode_mistakes,
)

#: The file's name, in the exercise's directory.
KEY_FILE = "key.json"
FORMAT = 2


def _encode_case(case: Case) -> object:
    fields = [case.label, case.show, case.long, case.arguments]
    return [*fields, case.group] if case.group else fields


def _decode_case(part: Part, fields: Sequence[Any]) -> Case:
    label, show, is_long, encoded_arguments, *group_names = fields
    # JSON holds a Function as a list.
    arguments = {
        name: Function(*value) if isinstance(value, list) else value
        for name, value in encoded_arguments.items()
    }
    case = Case(label, show=show, long=is_long, **arguments)
    case.group = next(iter(group_names), "")
    return case.copy_with_tolerance(part.tolerances)


def _decode_outputs(cases: Iterable[Case], results: Iterable[Any]) -> dict[Case, Any]:
    return {case: outputs and tuple(outputs) for case, outputs in zip(cases, results, strict=True)}


def _decode_wrong_outputs(key: PartKey, fields: Mapping[str, Any]) -> WrongOutputs:
    if isinstance(fields["mistakes"], str):
        mistakes = decode_mistakes(key, fields["mistakes"])
    else:
        mistakes = tuple(
            (Diagnosis(*diagnosis), _decode_outputs(key.short_cases, results))
            for diagnosis, results in fields["mistakes"]
        )
    off_by_one = {
        (name, offset): _decode_outputs(key.short_cases, results)
        for (name, offset), results in fields["miscounts"]
    }
    combinations = cache(partial(decode_combinations, key, fields.get("pairs")))
    missed_errors = tuple(
        frozenset(compress(key.error_cases, flags)) for flags in fields.get("missed_errors", ())
    )
    return WrongOutputs(mistakes, off_by_one, combinations, missed_errors)


def _encode_part(key: AnswerKey, part_key: PartKey) -> dict[str, object]:
    part, cases = part_key.part, part_key.public_cases
    fixed_cases, fixed_error_cases = split_error_cases(part.fixed_cases)
    error_cases = part_key.public_error_cases
    fields: dict[str, object] = {
        "signature": part.signature,
        "drawn": [
            _encode_case(case)
            for case in cases[len(fixed_cases) :]
            if not part_key.is_repetition(case)
        ],
    }
    if error_cases:
        fields["error_cases"] = [_encode_case(c) for c in error_cases[len(fixed_error_cases) :]]
    if not part.returns_values:
        return fields
    wrong = key.get_wrong_outputs(part)
    if error_cases:
        fields["missed_errors"] = [[c in each for c in error_cases] for each in wrong.missed_errors]
    base_case, perturbations = key.get_perturbed_cases(part)
    return fields | {
        "answers": [(note, [*outputs.values()]) for note, outputs in part_key.accepted_outputs],
        "mistakes": encode_mistakes(part_key, wrong.mistakes),
        "pairs": encode_combinations(part_key, wrong.list_combinations()),
        "miscounts": [
            (change, [*outputs.values()]) for change, outputs in wrong.off_by_one.items()
        ],
        "base": cases.index(base_case),
        "twins": [(_encode_case(each.case), each[1:]) for each in perturbations],
        "trails": [key.get_trajectory(part, case) for case in cases if part.iteration],
    }


def serialize_key(key: AnswerKey, weights: Weights) -> bytes:
    """Return `key.json` for a public `key`, with the figure data that it has computed so far."""
    assert not key.has_secret_cases
    fields = {
        "format": FORMAT,
        "weights": weights,
        "parts": [_encode_part(key, part_key) for part_key in key.list_part_keys()],
        "store": key.source.figure_data,
    }
    return json.dumps(fields, default=encode_json_value).encode()


class StoredKeySource:
    """A `KeySource` that reads `key.json`. Raises `CourseError` if that is damaged or too new."""

    has_secret_cases = False

    def __init__(self, exercise: LoadedExercise) -> None:
        self._definition = exercise.definition
        self._path = exercise.directory / KEY_FILE
        self._part_keys: dict[Part, PartKey] = {}
        self._wrong_output_fields: dict[Part, Mapping[str, Any]] = {}
        self._perturbed_cases: dict[Part, PerturbedCases] = {}
        self._trajectories: dict[tuple[Part, Case], Trajectory] = {}
        self._definition_path = exercise.definition_path
        with self._wrap_decoding_errors():
            fields = json.loads(self._path.read_bytes(), object_hook=decode_json_object)
            advice = "Install the one in the kit."
            check_format_version(self._path, fields["format"], FORMAT, advice)
            for part, part_fields in zip(exercise.definition.parts, fields["parts"], strict=True):
                self._decode_part(part, part_fields)
            self.weights = Weights(*fields["weights"])
            self.figure_data: dict[str, FigureData] = fields["store"]

    @contextmanager
    def _wrap_decoding_errors(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise CourseError(
                f"{self._path} is damaged, or does not fit {self._definition_path}. Unpack the "
                "kit again."
            ) from error

    def _decode_part(self, part: Part, fields: Mapping[str, Any]) -> None:
        if fields["signature"] != part.signature:
            raise ValueError(f"the signature of {part.name} differs")
        cases, error_cases = split_error_cases(part.fixed_cases)
        cases += tuple(_decode_case(part, case) for case in fields["drawn"])
        for case in (_decode_case(part, each) for each in fields.get("error_cases", ())):
            case.raises = True
            error_cases += (case,)
        if not part.returns_values:
            self._part_keys[part] = PartKey(self._definition, part, cases, (), (), error_cases)
            return
        samples = create_samples(part, cases, PUBLIC_STREAM, seed=0)
        cases = tuple(samples) or cases
        accepted = tuple(
            AcceptedOutputs(note, _decode_outputs(cases, results))
            for note, results in fields["answers"]
        )
        key = PartKey(self._definition, part, cases, (), accepted, error_cases, samples=samples)
        self._part_keys[part] = key
        self._wrong_output_fields[part] = fields
        perturbations = tuple(
            Perturbation(_decode_case(part, case), *change) for case, change in fields["twins"]
        )
        self._perturbed_cases[part] = PerturbedCases(cases[fields["base"]], perturbations)
        for case, trajectory in zip(cases, fields["trails"], strict=False):
            self._trajectories[part, case] = Trajectory(*trajectory)

    def load_part_key(self, part: Part) -> PartKey:
        """Return the stored cases and correct outputs of `part`."""
        return self._part_keys[part]

    def load_wrong_outputs(self, key: PartKey) -> WrongOutputs:
        """Return the stored outputs of typical wrong solutions."""
        if key.part not in self._wrong_output_fields:
            return WrongOutputs()
        with self._wrap_decoding_errors():
            return _decode_wrong_outputs(key, self._wrong_output_fields[key.part])

    def load_perturbed_cases(self, key: PartKey) -> PerturbedCases:
        """Return the stored perturbations."""
        return self._perturbed_cases[key.part]

    def load_trajectory(self, key: PartKey, case: Case) -> Trajectory:
        """Return the stored path on a public case. Raises `CourseError` for any other case."""
        if (key.part, case) not in self._trajectories:
            raise CourseError(f"{self._path} has no path of {key.part.name} on this case.")
        return self._trajectories[key.part, case]

    def call_reference(self, part: Part, calls: Sequence[Arguments]) -> list[Outputs]:
        """Raise `CourseError`, since a kit has no reference."""
        raise CourseError(f"{self._path} is a student kit's key, and cannot call {part.name}.")

    def load_reference_submission(self) -> None:
        """Return None, since a kit has no reference."""

    def validate_solutions(self) -> None:
        """Do nothing, since a kit has no solutions."""

    def close(self) -> None:
        """Do nothing, since a kit starts no process."""
