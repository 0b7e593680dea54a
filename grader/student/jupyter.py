"""`grader.check`: grades the functions of a running notebook, and displays the report in it."""

import atexit
import html
import re
import sys
from collections.abc import Iterator
from functools import cache, partial
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any

lazy from IPython.display import display

from grader.errors import SubmissionError
from grader.execution.pool import WorkerPool
from grader.execution.sandbox import detect_isolation
from grader.exercise.model import ExerciseOutline
from grader.figures.render import render_report_page
from grader.files import is_ignored_name
from grader.grading.spec import GradingSpec
from grader.report.terminal import render_report
from grader.student.checker import Checker
from grader.student.discovery import select_course
from grader.student.notebook_snapshot import KernelState, NotebookSnapshot, find_defining_module
from grader.submission.file_tree import FileIndex, SubmittedFile, read_file
from grader.submission.loader import load_candidates
from grader.submission.model import Submission
from grader.submission.source import MAX_LINES
from grader.text import normalize_name
lazy from grader.student.kernel_scripts import encode_script_notebook

_FRAME_TEMPLATE_PATH = Path(__file__).with_name("templates") / "frame.html"
_MAX_HISTORY_LINES = MAX_LINES // 4


def _create_memory_file(name: str, content: bytes) -> SubmittedFile:
    return SubmittedFile(PurePosixPath(name), len(content), lambda limit: content[:limit])


def _find_student_modules(directory: Path) -> dict[str, SubmittedFile]:
    """Return the files in `directory` that are imported, eagerly or lazily, by module name."""
    modules = sys.modules.copy()
    files = {}
    for name in [*modules, *sorted(sys.lazy_modules.difference(modules))]:
        relative_path = PurePosixPath(f"{name.replace('.', '/')}.py")
        path = directory / relative_path
        if name in modules:
            # A library that is installed below `directory` is not at the path that its name gives.
            loaded_path = getattr(modules[name], "__dict__", {}).get("__file__")
            if not loaded_path or Path(loaded_path) != path:
                continue
        if path.is_file() and not any(map(is_ignored_name, relative_path.parts)):
            read = partial(read_file, str(path))
            files[name] = SubmittedFile(relative_path, path.stat().st_size, read)
    return files


def _find_part_functions(kernel: KernelState, exercise: ExerciseOutline) -> dict[str, object]:
    """Return the kernel's callables that have the name or an alias of a part, by name."""
    part_names = {
        normalize_name(name) for part in exercise.parts for name in (part.name, *part.aliases)
    }
    names = [name for name in list(kernel.namespace) if normalize_name(name) in part_names]
    values = {name: kernel.resolve_name(name) for name in names}
    return {name: value for name, value in values.items() if callable(value)}


def _find_script_files(kernel: KernelState, exercise: ExerciseOutline) -> Iterator[SubmittedFile]:
    """Yield the solution of each script part: the kernel's cells, or else the part's .py file."""
    for part in exercise.parts:
        if not part.script:
            continue
        path = Path.cwd() / f"{part.name}.py"
        if content := encode_script_notebook(kernel, part):
            yield _create_memory_file(f"{part.name}.ipynb", content)
        elif path.is_file():
            yield _create_memory_file(path.name, path.read_bytes())


def _load_kernel_candidates(kernel: KernelState, exercise: ExerciseOutline) -> list[Submission]:
    """Return the submission that the kernel's functions form. Raises `SubmissionError`."""
    functions = _find_part_functions(kernel, exercise)
    student_modules = _find_student_modules(Path.cwd())
    snapshot = NotebookSnapshot(kernel)
    # The file that each part is imported from, or None if a cell defines it.
    source_files: list[SubmittedFile | None] = []
    for name, function in functions.items():
        module = find_defining_module(function)
        if module is None or vars(module) is kernel.namespace:
            source_files.append(None)
        elif module.__name__ in student_modules:
            source_files.append(student_modules[module.__name__])
        else:
            # A library's function that happens to have a part's name.
            continue
        snapshot.add_name(name, is_part=True)
    script_files = list(_find_script_files(kernel, exercise))
    if not source_files and not script_files:
        names = ", ".join(part.name for part in exercise.parts if not part.optional)
        raise SubmissionError(f"None of these is defined yet: {names}. Run their cells first.")
    notebook_file = _create_memory_file("notebook.ipynb", snapshot.encode_notebook())
    # This file never runs. Like a saved notebook's cells, it shows how the student passes arrays.
    history_lines = "\n".join(dict.fromkeys(kernel.history)).split("\n")[-_MAX_HISTORY_LINES:]
    history = "\n".join(history_lines).encode(errors="replace")
    history_file = _create_memory_file("cells that were run.py", history)
    if None in source_files:
        solution_files = [notebook_file]
    else:
        solution_files = [file for file in dict.fromkeys(source_files) if file]
    # The snapshot has resolved more lazy imports, and those modules may have imported others.
    module_files = (_find_student_modules(Path.cwd()) | student_modules).values()
    index = FileIndex([notebook_file, history_file, *module_files])
    return load_candidates(index, exercise, solution_files, script_files)


def _get_cell_number(shell: Any, file_name: str) -> int | None:
    """Return the execution count of the cell that IPython compiled as `file_name`, or None."""
    label = shell.compile.format_code_name(file_name)
    match = re.search(r"\d+", label[1]) if label else None
    return int(match[0]) if match else None


@cache
def _get_pool(course_directory: Path) -> WorkerPool:
    """Return a pool that stays open until exit, so that later checks are fast."""
    # Without a sandbox, no consent is needed: the kernel has already run this code unconfined.
    pool = GradingSpec(course_directory, sandbox=detect_isolation() is not None).create_pool()
    atexit.register(pool.close)
    return pool


def _display_report(text: str, page: str) -> None:
    # Without this base, a link within the page would load Jupyter's URL into the frame.
    page = page.replace("<head>", '<head><base href="about:srcdoc">', 1)
    frame = _FRAME_TEMPLATE_PATH.read_text(encoding="utf-8").format(page=html.escape(page))
    display({"text/plain": text, "text/html": frame}, raw=True)  # type: ignore[no-untyped-call]


def check(
    exercise: str | None = None,
    *,
    part: str | None = None,
    course: str | PathLike[str] | None = None,
) -> None:
    """Grade your functions as they are defined now, and show the report.

    In Jupyter it appears under the cell, and elsewhere it is printed. `exercise` and `course`
    default to those that `grader start` recorded in the working directory. Raises `GraderError`
    for an unknown exercise or part.
    """
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None:
        kernel = KernelState(sys._getframe(1).f_globals)
    else:
        history = shell.history_manager.input_hist_raw
        kernel = KernelState(shell.user_global_ns, history, partial(_get_cell_number, shell))
    course_directory = None if course is None else Path(course)
    selection = select_course(Path(), exercise, course_directory, working_directory=Path())
    spec = GradingSpec(*selection, part=part, localization="full")
    checker = Checker(spec, _get_pool(selection.course_directory))
    with checker.grader as grader:
        load = partial(_load_kernel_candidates, kernel)
        report = checker.check_submission(load, for_page=shell is not None)
        text = render_report(report, printed=True)
        if shell is None:
            print(text, end="")
        else:
            _display_report(text, render_report_page(report, grader.key).decode())
