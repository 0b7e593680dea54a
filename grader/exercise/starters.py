"""Starter files: those that the author wrote, and stubs generated from the signatures."""

import re
import textwrap
from pathlib import Path
from string import Template

from grader.exercise.course import LoadedExercise
from grader.exercise.part import Part
from grader.exercise.rule_comments import add_rule_comments
from grader.exercise.type_comments import describe_value_types
from grader.files import list_course_files
from grader.text import spell_name
lazy from grader.exercise.script_starters import render_script_starter

_TEMPLATE_DIRECTORY = Path(__file__).with_name("templates")


def get_module_name(exercise_name: str) -> str:
    """Return `exercise_name` as a Python identifier, which names the generated starter module."""
    return re.sub(r"\W|^(?=\d)", "_", exercise_name)


def _wrap_task(part: Part, language: str) -> list[str]:
    """Return the lines of the instruction in the stub of `part`."""
    task = part.task
    if not task:
        task = f"Return {', '.join(part.results)}." if part.results else "Draw the plot."
    if part.optional:
        task = f"Optional. {task}"
    paragraphs = [task, *describe_value_types(part, language)]
    paragraphs += [rule.format_instruction(language) for rule in part.rules]
    return [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, 88)]


def _render_stub(part: Part, language: str, initializer_format: str, **fields: str) -> str:
    """Return the template of `language` filled in, with an initializer for each result."""
    template = Template((_TEMPLATE_DIRECTORY / f"{language}.txt").read_text(encoding="utf-8"))
    initializers = "".join(
        initializer_format.format(name) for name in part.results if name not in part.arguments
    )
    arguments = ", ".join(spell_name(name, language) for name in part.arguments)
    return template.substitute(
        fields, name=part.name, arguments=arguments, initializers=initializers
    )


def _render_python_stub(part: Part) -> str:
    task = "\n    ".join(_wrap_task(part, "python")).replace("\\", "\\\\").replace('"', '\\"')
    return_statement = f"\n    return {', '.join(part.results)}" if part.results else ""
    return _render_stub(
        part, "python", "\n    {} = None", task=task, return_statement=return_statement
    )


def _render_octave_stub(part: Part) -> str:
    results = ", ".join(part.results)
    if len(part.results) > 1:
        results = f"[{results}]"
    if results:
        results += " = "
    task = "\n  % ".join(_wrap_task(part, "octave"))
    return _render_stub(part, "octave", "\n  {} = [];", task=task, results=results)


def _render_imports(exercise: LoadedExercise) -> str:
    """Return the import statements of numpy and of the supplied Python functions."""
    supplied = exercise.definition.supplied
    names_by_module: dict[str, list[str]] = {}
    for name, module_name in supplied.python_functions.items() if supplied else ():
        names_by_module.setdefault(module_name, []).append(name)
    lines = [f"from {key} import {', '.join(names)}\n" for key, names in names_by_module.items()]
    return "".join(["import numpy as np\n", *lines])


def _generate_stubs(
    exercise: LoadedExercise, language: str, author_files: dict[str, bytes]
) -> dict[str, str]:
    """Return the text of each generated file, by its name."""
    script_parts = [part for part in exercise.definition.parts if part.script]
    function_parts = [part for part in exercise.definition.parts if not part.script]
    if language == "octave":
        stubs = {f"{part.name}.m": _render_octave_stub(part) for part in function_parts}
        return stubs | {f"{p.name}.m": render_script_starter(p, language) for p in script_parts}
    imports = _render_imports(exercise)
    stubs = {
        f"{part.name}.py": render_script_starter(part, language, imports)
        for part in script_parts
        if f"{part.name}.ipynb" not in author_files
    }
    has_author_module = any(
        f"def {part.name}".encode() in content
        for content in author_files.values()
        for part in function_parts
    )
    if function_parts and not has_author_module:
        file_name = f"{get_module_name(exercise.name)}.py"
        if file_name in stubs:
            file_name = file_name.replace(".py", "_functions.py")
        stubs[file_name] = "\n\n".join([imports, *map(_render_python_stub, function_parts)])
    return stubs


def get_starter_files(exercise: LoadedExercise, language: str) -> dict[str, bytes]:
    """Return the contents of `starter/LANGUAGE` by relative path, plus stubs and supplied files.

    Each script part and each Octave function gets a stub, unless it has a file. Python functions
    get one module of stubs, unless the author's files define any of them.
    """
    paths = list_course_files(exercise.directory / "starter" / language)
    author_files = {name: path.read_bytes() for name, path in paths.items()}
    author_files = add_rule_comments(author_files, exercise.definition.parts, language)
    stubs = _generate_stubs(exercise, language, author_files)
    supplied = exercise.definition.supplied
    supplied_files = supplied.get_workspace_files(language) if supplied else {}
    return supplied_files | {name: text.encode() for name, text in stubs.items()} | author_files
