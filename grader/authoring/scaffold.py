"""Writes a small working exercise into a course, for its author to modify."""

import re
import sys
from pathlib import Path
from string import Template

from grader.errors import CourseError
from grader.exercise.course import LoadedExercise
from grader.exercise.starters import get_module_name
from grader.files import list_course_files, write_files
from grader.text import decode_text

_TEMPLATE_DIRECTORY = Path(__file__).with_name("templates")
#: The starter module is named after the exercise, and would shadow a module of the same name.
#: "default" is the file that names a course's default exercise.
_RESERVED_NAMES = sys.stdlib_module_names.union(
    ["default", "grader", "matplotlib", "numpy", "pytest", "scipy"]
)


def _validate_name(course_directory: Path, name: str) -> None:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,49}", name):
        raise CourseError(
            f"{name} is not a valid exercise name. Begin with a letter, and use up to 50 letters, "
            "digits, - and _."
        )
    if get_module_name(name).lower() in _RESERVED_NAMES:
        raise CourseError(f"The name {name} is reserved by Python or the grader. Try {name}1.")
    for pattern in ("exercises/*", "reference/*"):
        for path in course_directory.glob(pattern):
            if path.name.lower() == name.lower():
                raise CourseError(f"{path} exists already. Choose another name.")


def has_template_statement(exercise: LoadedExercise) -> bool:
    """Return whether the statement still has the template's task, which no part is named in."""
    path = exercise.directory / "statement.md"
    if not path.is_file():
        return False
    template_path = _TEMPLATE_DIRECTORY / "both/exercises/NAME/statement.md.txt"
    task = template_path.read_text(encoding="utf-8").partition("\n")[2].strip()
    is_current = any(f"`{part.name}(" in task for part in exercise.definition.parts)
    return not is_current and task in decode_text(path.read_bytes())


def scaffold_exercise(course_directory: Path, name: str, language: str) -> list[Path]:
    """Write the exercise `name`, with a reference in `language`, and return the new files' paths.

    A course's first exercise becomes its default. Raises `CourseError` if `name` is invalid,
    reserved or in use.
    """
    _validate_name(course_directory, name)
    title = re.sub("[-_]", " ", name).capitalize()
    files = {}
    for template_set in ("both", language):
        for template_name, path in list_course_files(_TEMPLATE_DIRECTORY / template_set).items():
            if path.suffix == ".txt":
                text = Template(path.read_text(encoding="utf-8")).substitute(name=name, title=title)
                files[template_name.removesuffix(".txt").replace("NAME", name)] = text.encode()
    if not any(course_directory.glob("exercises/*")):
        files["exercises/default"] = f"{name}\n".encode()
    write_files(files, course_directory)
    return [course_directory / relative_path for relative_path in files]
