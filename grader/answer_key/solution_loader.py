"""Loads an author's Python solutions that use supplied files, or that are scripts."""

import ast
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from types import CodeType, SimpleNamespace
from typing import Any, override

from grader.execution.python.harness.script_analysis import analyze_script, imports_package
from grader.execution.python.harness.script_function import copy_preset
from grader.execution.python.harness.statements import TopLevelStatement, split_statements
from grader.exercise.course import LoadedExercise
from grader.exercise.part import Part
from grader.exercise.scripts import ScriptLoader, wrap_author_errors
from grader.files import follow_text_link
from grader.submission.script_flow import StatementRole
from grader.text import decode_text, normalize_name

#: The grader's own process must open no window, so a reference script cannot import these.
_PLOT_PACKAGES = ("matplotlib", "pylab", "seaborn")


class SolutionLoader(ScriptLoader):
    """Gives the solutions of `exercise` the environment that the sandbox gives a student's.

    `get_reference` returns the reference function of a part, by its name.
    """

    def __init__(self, exercise: LoadedExercise, get_reference: Callable[[str], Any]) -> None:
        self._reference_directory = exercise.reference_directory / "python"
        self._supplied_directory = exercise.supplied_directory / "python"
        mistakes_directory = exercise.reference_directory / "mistakes"
        super().__init__(
            exercise.course_directory,
            [self._supplied_directory, self._reference_directory, mistakes_directory],
        )
        self._get_reference = get_reference
        self._parts = {part.name: part for part in exercise.definition.parts}
        self._supplied = exercise.definition.supplied
        functions = self._supplied.python_functions if self._supplied else {}
        for name, module_name in functions.items():
            self._builtins[name] = partial(self._call_supplied, module_name, name)

    def _call_supplied(self, module_name: str, name: str, /, *args: Any, **kwargs: Any) -> Any:
        return getattr(self._import_module(module_name), name)(*args, **kwargs)

    def _call_reference(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        return self._get_reference(name)(*args, **kwargs)

    def _import_for_supplied(
        self, name: str, _globals: Any = None, _locals: Any = None, fromlist: Any = (), *args: Any
    ) -> Any:
        """Implement `__import__` for supplied code. A part's name imports its reference."""
        if fromlist and all(each in self._parts for each in fromlist):
            functions = {each: partial(self._call_reference, each) for each in fromlist}
            return SimpleNamespace(functions)
        return self._import_module(name, _globals, _locals, fromlist, *args)

    @override
    def _get_builtins(self, path: Path) -> dict[str, Any]:
        if path.parent != self._supplied_directory:
            return self._builtins
        references = {name: partial(self._call_reference, name) for name in self._parts}
        return references | self._builtins | {"__import__": self._import_for_supplied}

    def _compile_tree(self, tree: ast.Module, path: Path) -> CodeType:
        # Threads share the working directory, so a data file's name is made absolute instead.
        if self._supplied:
            for node in ast.walk(tree):
                if isinstance(node, ast.Constant) and node.value in self._supplied.data_files:
                    node.value = str(self._supplied.directory.resolve() / str(node.value))
        return compile(tree, path, "exec")

    @override
    def _compile_file(self, path: Path) -> CodeType:
        return self._compile_tree(ast.parse(follow_text_link(path).read_bytes(), path), path)

    def _run_script(
        self, part: Part, steps: Sequence[tuple[CodeType, StatementRole]], *values: object
    ) -> tuple[object, ...]:
        """Return the results of a script. Raises if a result is unset, or its statement fails."""
        presets = dict(zip(part.arguments, values, strict=True))
        namespace = {name: copy_preset(value) for name, value in presets.items()}
        namespace |= {"__name__": "__main__", "__builtins__": self._builtins}
        for code, role in steps:
            try:
                exec(code, namespace)
            except Exception:
                if role.affects_results:
                    raise
            namespace.update({name: copy_preset(presets[name]) for name in role.restored_names})
        for name in part.results:
            if name not in namespace:
                raise NameError(f"the script {part.name} does not assign the variable {name}")
        return tuple(namespace[name] for name in part.results)

    def _compile_statement(self, statement: TopLevelStatement, path: Path) -> CodeType:
        if isinstance(statement.node, SyntaxError):
            raise statement.node
        return self._compile_tree(ast.Module([statement.node]), path)

    def _load_script(self, path: Path) -> tuple[str, Any] | None:
        """Return a part's name and a function that runs `path`, if that is the part's script."""
        parts = {normalize_name(part.name): part for part in self._parts.values() if part.script}
        part = parts.get(normalize_name(path.stem))
        if part is None or path.parent != self._reference_directory:
            return None
        statements = split_statements(str(path), decode_text(path.read_bytes()), ())
        if any(part.name in statement.bound_names for statement in statements):
            return None
        statements = [each for each in statements if not imports_package(each, _PLOT_PACKAGES)]
        roles = analyze_script(statements, part.arguments, part.results)
        with wrap_author_errors(self._course_directory):
            codes = [self._compile_statement(statement, path) for statement in statements]
        return part.name, partial(self._run_script, part, list(zip(codes, roles, strict=True)))

    @override
    def load_names(self, *paths: Path) -> list[tuple[str, Any]]:
        scripts = {path: script for path in paths if (script := self._load_script(path))}
        module_paths = [path for path in paths if path not in scripts]
        return [*super().load_names(*module_paths), *scripts.values()]
