"""Executes only those top-level statements of a student's files that one function depends on.

A script that loads data, plots or raises at its top level therefore still has functions to grade.
"""

import ast
import builtins
import sys
from collections.abc import Mapping
from functools import partial
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from grader.execution import protocol
from grader.execution.python.harness import library_stubs, plot_defaults
from grader.execution.python.harness.compatibility import CompatibilityLayer
from grader.execution.python.harness.dependencies import DependencyResolver
from grader.execution.python.harness.encoder import MessageWriter
from grader.execution.python.harness.imports import (
    NotAllowedError,
    is_package_allowed,
    list_missing_module_attributes,
    split_imports,
)
from grader.execution.python.harness.instrumentation import LAYER_NAME
from grader.execution.python.harness.loader_config import LoaderConfig
from grader.execution.python.harness.module_index import ModuleIndex
from grader.execution.python.harness.python2 import PYTHON2_NOTE
from grader.execution.python.harness.removed_names import REMOVED_NAMES, find_replacement
from grader.execution.python.harness.request import WIDENS_FLOATS
from grader.execution.python.harness.script import StudentScript
from grader.execution.python.harness.script_function import ScriptEnvironment, ScriptFunction
from grader.execution.python.harness.statements import TopLevelStatement
from grader.text import normalize_name

#: The name and `fromlist` of each import so far, so that one in a loop is reported only once.
_attempted_imports: set[tuple[str, tuple[str, ...]]] = set()


class StudentModule(ModuleType):
    """An imported file or directory of the student's. Each attribute is loaded on first access."""

    def __init__(self, program: StudentProgram, name: str) -> None:
        super().__init__(name)
        self.__program = program

    def __getattr__(self, name: str) -> Any:
        program = self.__program
        for script in program.module_index.list_module_scripts(self.__name__, name):
            namespace = program.load_name(script, name)
            if name in namespace:
                return namespace[name]
        if name.casefold() in program.module_index.module_names:
            return StudentModule(program, name)
        raise program.load_errors.get(name) or AttributeError(f"{self.__name__} has no {name}")


class StudentProgram:
    """One execution of a student's files: a namespace per file, which is filled on demand."""

    def __init__(
        self,
        scripts: dict[str, StudentScript],
        config: LoaderConfig,
        writer: MessageWriter,
        case_values: Mapping[str, object],
    ) -> None:
        plot_defaults.parameters.clear()
        self.scripts = scripts
        self._config, self._writer, self._case_values = config, writer, case_values
        self.module_index = ModuleIndex(scripts)
        self._supplied_functions = self.module_index.supplied_functions
        #: The key of the case value that replaces a global, by its script and name.
        self.injected_globals: dict[tuple[StudentScript, str], str] = {}
        solution_names = frozenset(name for _, name in config.solution_locations.values())
        self._resolver = DependencyResolver(
            self.module_index.module_names,
            solution_names,
            config.find_case_key,
            self.injected_globals,
        )
        #: For each global whose statement raised, the exception.
        self.load_errors: dict[str, BaseException] = {}
        self._namespaces: dict[StudentScript, dict[str, Any]] = {}
        self._executed_statements: set[TopLevelStatement] = set()
        self._requested_names: set[tuple[StudentScript, str]] = set()
        self._compatibility = CompatibilityLayer()
        self._builtins = {
            **vars(builtins),
            "__import__": self.import_module,
            "display": print,
            LAYER_NAME: self._compatibility,
        }

    @property
    def is_stateful(self) -> bool:
        """Whether one call could affect the next, so that each needs a new program."""
        if plot_defaults.parameters or any(each.is_stateful for each in self._executed_statements):
            return True
        return any(script.has_global_declaration for script in self._namespaces)

    def send_notes(self) -> None:
        """Report the behaviour of older versions that the current call has relied on."""
        for note in self._compatibility.collect_notes():
            self._writer.send_message(protocol.NOTE, note)

    def _import_library(self, name: str, fromlist: tuple[str, ...]) -> Any:
        module = library_stubs.import_module(name, fromlist)
        return self._compatibility.restore_imports(module, fromlist)

    def import_module(
        self,
        name: str,
        _globals: Any = None,
        _locals: Any = None,
        fromlist: Any = (),
        level: int = 0,
    ) -> Any:
        """Implement `__import__` for student code. Raises `NotAllowedError` or `ImportError`.

        Supplied code may import any package, and a part's function from any module name.
        """
        components, fromlist = name.split("."), tuple(fromlist or ())
        package = components[0]
        importer = self.scripts.get(_globals.get("__file__")) if _globals else None
        is_supplied = importer is not None and importer.is_supplied
        if is_supplied and fromlist and all(map(self._is_part_name, fromlist)):
            return SimpleNamespace({each: self.load_function(each) for each in fromlist})
        if level or package.casefold() in self.module_index.module_names:
            return StudentModule(self, components[-1] if fromlist else package)
        if importer and self._supplied_functions and not fromlist:
            # The student's copy of the supplied functions was not handed in.
            attributes = list_missing_module_attributes(importer, package)
            if not attributes.isdisjoint(self._supplied_functions):
                return StudentModule(self, package)
        if not is_supplied and not is_package_allowed(package, self._config.allowed_packages):
            raise NotAllowedError(package)
        is_repeated = (name, fromlist) in _attempted_imports
        _attempted_imports.add((name, fromlist))
        if is_repeated or (name in sys.modules and not fromlist):
            return self._import_library(name, fromlist)
        # The time between these two messages does not count against the call's CPU limit.
        self._writer.send_message(protocol.IMPORTING)
        try:
            return self._import_library(name, fromlist)
        finally:
            self._writer.send_message(protocol.LOADED)

    def inject_globals(self, case_values: Mapping[str, object]) -> None:
        """Set each of `injected_globals` to its value in `case_values`."""
        self._case_values = case_values
        self._compatibility.widens_floats = WIDENS_FLOATS in case_values
        for (script, name), case_key in self.injected_globals.items():
            self._namespaces[script][name] = case_values[case_key]

    def _is_mocked(self, name: str) -> bool:
        return normalize_name(name) in self._config.mocked_names

    def _is_part_name(self, name: str) -> bool:
        return normalize_name(name) in self._config.solution_locations or self._is_mocked(name)

    def _resolve_supplied_name(self, script: StudentScript, name: str) -> dict[str, Any]:
        """Return `{name: function}` if another file supplies `name`, or else `{}`."""
        supplied_script = self._supplied_functions.get(name, script)
        if supplied_script is script:
            return {}
        namespace = self.load_name(supplied_script, name)
        if name in namespace:
            return {name: namespace[name]}
        # The function is still being loaded, if it and the requesting one refer to each other.
        return {name: lambda *arguments, **keywords: namespace[name](*arguments, **keywords)}

    def _resolve_unbound_name(self, script: StudentScript, name: str) -> dict[str, Any]:
        """Return `{name: value}` from another file, an `import *` or a mock, or else `{}`."""
        supplied_script = self._supplied_functions.get(name, script)
        supplied_binding = self._resolve_supplied_name(script, name)
        if supplied_binding and not supplied_script.is_overridable:
            return supplied_binding
        for index in reversed(script.binding_indices.get("*", ())):
            node = script.statements[index].node
            if not isinstance(node, ast.ImportFrom):
                continue
            try:
                module = self.import_module(node.module or "", fromlist=("*",), level=node.level)
                if name in getattr(module, "__all__", (name,)):
                    return {name: getattr(module, name)}
            except Exception:
                continue
        if supplied_binding:
            return supplied_binding
        locations = self._config.solution_locations
        path, function_name = locations.get(normalize_name(name), (script.path, ""))
        if path != script.path:
            namespace = self.load_name(self.scripts[path], function_name)
            if function_name in namespace:
                return {name: namespace[function_name]}
        return {name: self._config.create_mock(name, None)} if self._is_mocked(name) else {}

    def _resolve_removed_name(self, script: StudentScript, name: str) -> dict[str, Any]:
        """Return `{name: value}` for a former built-in or export of `import *`, or else `{}`."""
        nodes = (script.statements[index].node for index in script.binding_indices.get("*", ()))
        star_modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
        exports_numpy = not star_modules.isdisjoint(("numpy", "pylab", "matplotlib.pylab"))
        for module in (builtins, np) if exports_numpy else (builtins,):
            if name not in self._builtins and find_replacement(module, name):
                return {name: self._compatibility.get_attribute(module, name)}
        return {}

    def _execute_statement(
        self, script: StudentScript, statement: TopLevelStatement, namespace: dict[str, Any]
    ) -> dict[BaseException, set[str]]:
        """Execute `statement`. Return each exception, with the names that it failed to bind."""
        failures: dict[BaseException, set[str]] = {}
        if statement.is_converted:
            self._compatibility.add_note(PYTHON2_NOTE)
        for substatement in split_imports(statement):
            try:
                if isinstance(substatement.code, SyntaxError):
                    raise substatement.code
                exec(substatement.code, namespace)
            except BaseException as error:
                failures[error] = substatement.bound_names
        return failures

    def _replace_definitions(
        self, script: StudentScript, statement: TopLevelStatement, namespace: dict[str, Any]
    ) -> None:
        """Replace each function that `statement` has bound, if it is supplied or mocked."""
        if not statement.is_definition:
            return
        for name in statement.bound_names:
            if isinstance(namespace.get(name), StudentModule):
                continue
            supplied_script = self._supplied_functions.get(name)
            if supplied_script and not (supplied_script.is_overridable and name in namespace):
                namespace.update(self._resolve_supplied_name(script, name))
            providers = script.find_providers(name) if self._is_mocked(name) else []
            if any(script.statements[index] is statement for index in providers):
                namespace[name] = self._config.create_mock(name, namespace.get(name))

    def _load_statement(self, script: StudentScript, statement: TopLevelStatement) -> None:
        """Execute `statement` at most once. An exception is stored in `load_errors`."""
        if statement in self._executed_statements:
            return
        self._executed_statements.add(statement)
        namespace = self._namespaces[script]
        for error, names in self._execute_statement(script, statement, namespace).items():
            for name in names:
                namespace.pop(name, None)
                self.load_errors[name] = error
        self._replace_definitions(script, statement, namespace)

    def _run_script_statement(
        self, script: StudentScript, statement: TopLevelStatement, namespace: dict[str, Any]
    ) -> BaseException | None:
        """Execute one statement of a script part, and return its first exception or None."""
        failures = self._execute_statement(script, statement, namespace)
        self._replace_definitions(script, statement, namespace)
        for error, names in failures.items():
            if not (names and names <= self._supplied_functions.keys()):
                return error
        return None

    def _create_script_namespace(self, script: StudentScript) -> dict[str, Any]:
        """Return the globals of a script part, with the functions that other files provide."""
        namespace = {
            "__name__": "__main__",
            "__file__": script.path,
            "__builtins__": self._builtins,
        }
        names = set().union(*(statement.variable_names for statement in script.statements))
        for name in sorted(names.difference(script.binding_indices)):
            binding = self._resolve_unbound_name(script, name)
            namespace |= binding or self._resolve_removed_name(script, name)
        return namespace

    def _load_script(self, script: StudentScript, part_name: str) -> ScriptFunction:
        environment = ScriptEnvironment(
            partial(self._create_script_namespace, script),
            partial(self._run_script_statement, script),
            self._compatibility.add_note,
            self._is_part_name,
        )
        return ScriptFunction(script, *self._config.script_signatures[part_name], environment)

    def load_name(self, script: StudentScript, name: str) -> dict[str, Any]:
        """Execute what `name` needs, and return the namespace, which lacks `name` if that fails."""
        namespace = self._namespaces.setdefault(
            script,
            {"__name__": script.stem, "__file__": script.path, "__builtins__": self._builtins},
        )
        if (script, name) in self._requested_names:
            return namespace
        self._requested_names.add((script, name))
        required_indices, unbound_names = self._resolver.resolve_dependencies(script, name)
        for unbound_name in sorted(unbound_names):
            binding = self._resolve_unbound_name(script, unbound_name)
            if not binding and unbound_name in REMOVED_NAMES:
                statements = (script.statements[index] for index in required_indices)
                if any(unbound_name in statement.variable_names for statement in statements):
                    binding = self._resolve_removed_name(script, unbound_name)
            namespace.update(binding)
        # A statement may compute its value from an injected global, and may also overwrite one.
        self.inject_globals(self._case_values)
        for index in sorted(required_indices):
            self._load_statement(script, script.statements[index])
        self.inject_globals(self._case_values)
        return namespace

    def load_function(self, part_name: str) -> Any:
        """Return the student's function for a part, or its mock.

        Raises the exception that prevented its definition, or else `NameError`.
        """
        path, name = self._config.solution_locations.get(normalize_name(part_name), ("", part_name))
        if part_name in self._config.script_signatures:
            return self._load_script(self.scripts[path], part_name)
        namespace = self.load_name(self.scripts[path], name) if path else {}
        if name in namespace:
            return namespace[name]
        if self._is_mocked(part_name):
            return self._config.create_mock(part_name, None)
        raise self.load_errors.get(name) or NameError(f"name {name!r} is not defined", name=name)
