"""Binds a case's arguments to the parameters and the global variables of a student's function."""

import inspect
import re
from annotationlib import Format
from collections.abc import Mapping, Sequence
from enum import Enum
from inspect import Parameter
from typing import Any, NamedTuple

from grader.execution.python.harness.dimensions import find_dimension
from grader.execution.python.harness.request import EXAMPLE_COUNT
from grader.execution.python.harness.script import StudentScript
from grader.text import normalize_name

_EXAMPLE_COUNT_NAME = re.compile(
    r"m|n|(?:n|m|num|numberof)(?:training)?(?:examples|samples|rows|points|data)"
)
_VARIADIC_KINDS = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


class SignatureError(TypeError):
    """The function has required parameters, named in the message, that match no argument."""


def _has_identity(value: object) -> bool:
    """Return whether `value` is an enum's member, a class or a sentinel."""
    return isinstance(value, Enum | type) or type(value) is object


class ArgumentBinding(NamedTuple):
    """The case key that each parameter of a function receives."""

    #: Each positional parameter's case key, and the default that it receives if the key is None.
    positional: list[tuple[str | None, object]]
    #: The case key of each bound keyword-only parameter, by its name.
    keywords: dict[str, str]

    @property
    def case_keys(self) -> set[str]:
        """The case keys that some parameter receives."""
        return {*(key for key, _ in self.positional if key is not None), *self.keywords.values()}

    def call_function(self, function: Any, case_values: Mapping[str, object]) -> object:
        """Call `function` with the bound `case_values`, and return its result."""
        positional = list(self.positional)
        # Calls share their defaults, as on the student's machine. But one that is compared by
        # identity must be that of the reloaded function.
        if any(key is None and _has_identity(default) for key, default in positional):
            while positional and positional[-1][0] is None:
                positional.pop()
        arguments = (default if key is None else case_values[key] for key, default in positional)
        keywords = {name: case_values[key] for name, key in self.keywords.items()}
        return function(*arguments, **keywords)


def _match_parameter_names(
    parameters: Sequence[Parameter], aliases: Mapping[str, Sequence[str]]
) -> dict[str, str]:
    """Return the argument of each parameter that has its exact name, or else one of its aliases."""
    matches = {each.name: each.name for each in parameters if each.name in aliases}
    for parameter in parameters:
        normalized_name = normalize_name(parameter.name)
        for argument, argument_aliases in aliases.items():
            if normalized_name in argument_aliases and argument not in matches.values():
                matches.setdefault(parameter.name, argument)
    return matches


def _guess_example_count_parameter(parameters: Sequence[Parameter]) -> Parameter | None:
    """Return the parameter that is named like the number of examples, preferably `m`, or None."""
    candidates = [
        parameter
        for parameter in parameters
        if _EXAMPLE_COUNT_NAME.fullmatch(normalize_name(parameter.name))
    ]
    if not candidates or isinstance(candidates[0].default, int):
        return None
    return next((parameter for parameter in candidates if parameter.name == "m"), candidates[0])


def bind_arguments(
    function: Any, aliases: Mapping[str, Sequence[str]], argument_order: Sequence[str]
) -> ArgumentBinding:
    """Bind the parameters of `function` by name or alias, and the others in `argument_order`.

    `aliases` has each argument's normalized names. A parameter with a boolean default is never
    bound by position. Raises `SignatureError` if a parameter without a default remains unbound.
    """
    # Evaluating an annotation would raise for a name that is imported under TYPE_CHECKING.
    signature = inspect.signature(function, annotation_format=Format.STRING)
    parameters = [
        each for each in signature.parameters.values() if each.kind not in _VARIADIC_KINDS
    ]
    case_keys = _match_parameter_names(parameters, aliases)
    unbound_arguments = [name for name in argument_order if name not in case_keys.values()]
    unbound_parameters = [
        parameter
        for parameter in parameters
        if parameter.name not in case_keys and not isinstance(parameter.default, bool)
    ]
    if len(unbound_parameters) > len(unbound_arguments):
        count_parameter = _guess_example_count_parameter(unbound_parameters)
        # A part without arguments has no examples, so a default is more useful than their number.
        if count_parameter and (argument_order or count_parameter.default is Parameter.empty):
            case_keys[count_parameter.name] = EXAMPLE_COUNT
            unbound_parameters.remove(count_parameter)
    for parameter, argument in zip(unbound_parameters, unbound_arguments, strict=False):
        case_keys[parameter.name] = argument

    binding = ArgumentBinding([], {})
    missing_names = []
    for parameter in parameters:
        case_key = case_keys.get(parameter.name)
        if case_key is None and parameter.default is Parameter.empty:
            missing_names.append(parameter.name)
        elif parameter.kind is not Parameter.KEYWORD_ONLY:
            binding.positional.append((case_key, parameter.default))
        elif case_key is not None:
            binding.keywords[parameter.name] = case_key
    if missing_names:
        raise SignatureError(", ".join(missing_names))
    if any(each.kind is Parameter.VAR_POSITIONAL for each in signature.parameters.values()):
        surplus_arguments = unbound_arguments[len(unbound_parameters) :]
        binding.positional.extend((argument, None) for argument in surplus_arguments)
    return binding


def bind_global(
    script: StudentScript,
    name: str,
    unbound_aliases: Mapping[str, Sequence[str]],
    parameter_aliases: Sequence[str],
) -> str | None:
    """Return the case key that replaces the global variable `name`, or None to keep its value.

    `unbound_aliases` has the aliases of the scalar arguments that no parameter receives. A global
    that duplicates a parameter, or hard-codes a size (`m = 97`), is a mistake, and is kept.
    """
    normalized_name = normalize_name(name)
    for argument, aliases in unbound_aliases.items():
        if normalized_name in aliases:
            return argument
    return find_dimension(script, name, tuple(parameter_aliases))
