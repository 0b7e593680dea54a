"""The harness's .m files, and stubs of the functions that need a display or user input."""

import re
from collections.abc import Collection
from functools import cache
from pathlib import Path

_PACKAGE_DIRECTORY = Path(__file__).parent

#: The functions that each template replaces.
_STUBBED_NAMES = {
    "plot_stub": """
        annotation area axes axis bar box cla clabel clf close colorbar colormap contour contourf
        drawnow figure fill gca gcf get grid hist hold imagesc legend line loglog mesh plot plot3
        print refresh rotate3d saveas scatter scatter3 semilogx semilogy set shading shg stairs
        stem subplot surf surfc text title view xlabel xlim xticks ylabel ylim yticks zlabel zlim
        findall findobj graphics_toolkit clc more pause
    """,
    "error_stub": "exit quit input kbhit keyboard menu yes_or_no ginput waitforbuttonpress",
}
#: Stubs that a student's file must not shadow. Some course directories contain a pause.m.
_RESERVED_NAMES = frozenset({"pause", "clc", "more", *_STUBBED_NAMES["error_stub"].split()})
#: The names in templates that are replaced before staging.
_PLACEHOLDERS = frozenset({"plot_stub", "function_mock", "WRAPPED_NAME"})


def is_reserved_name(name: str) -> bool:
    """Return whether `name` belongs to the harness, so that a student's `name`.m is not staged."""
    return name.startswith("__") or name in _RESERVED_NAMES


@cache
def read_template(name: str) -> str:
    """Return the text of templates/`name`.m."""
    return (_PACKAGE_DIRECTORY / "templates" / f"{name}.m").read_text(encoding="utf-8")


def build_reference_stub(part_name: str) -> str:
    """Return the text of a function that requests the correct results of the part `part_name`."""
    return read_template("reference_stub").replace("PART_NAME", part_name)


def format_wrapped_name(function_name: str) -> str:
    """Return the name under which `function_name` is staged while a mock wraps it."""
    return f"{function_name}__wrapped"


def list_preloaded_names(part_names: Collection[str]) -> frozenset[str]:
    """Return the names that the fork server indexes for `part_names`, including wrapped ones."""
    return frozenset((*part_names, *map(format_wrapped_name, part_names)))


def build_mock(function_name: str, *, is_stubbed: bool) -> str:
    """Return the text of a mock of `function_name`. If `is_stubbed`, it always returns NaN."""
    text = read_template("function_mock").replace("IS_STUBBED", str(int(is_stubbed)))
    return text.replace("WRAPPED_NAME", format_wrapped_name(function_name))


@cache
def build_harness_files() -> dict[str, str]:
    """Return the text of every file in a worker's harness directory, by file name."""
    files = {
        path.name: path.read_text(encoding="utf-8")
        for path in _PACKAGE_DIRECTORY.glob("harness/*.m")
    }
    for template_name, function_names in _STUBBED_NAMES.items():
        template = read_template(template_name)
        for name in function_names.split():
            files[f"{name}.m"] = template.replace(f"= {template_name}(", f"= {name}(", 1)
    return files


@cache
def list_required_builtins() -> frozenset[str]:
    """Return the names that the harness calls in a student's process, which no part may have."""
    files = build_harness_files()
    code = "\n".join(
        [
            files["__grader_run_jobs__.m"],
            files["__grader_decode_matrices__.m"],
            files["__grader_send_message__.m"],
            files["__grader_expand_plot_arguments__.m"],
            read_template("plot_stub"),
            read_template("function_mock"),
        ]
    )
    return frozenset(re.findall(r"\b(\w+)\(", code)) - _PLACEHOLDERS
