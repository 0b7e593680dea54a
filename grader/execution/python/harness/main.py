"""The job loop of a student's confined Python process."""

import builtins
import importlib
import os
import pickle
import sys
import time
import warnings
from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial
from typing import IO, Any, NoReturn

import numpy as np

from grader.execution import protocol
from grader.execution.python.harness import matplotlib_stub
from grader.execution.python.harness.binding import ArgumentBinding, bind_arguments, bind_global
from grader.execution.python.harness.encoder import MessageWriter, split_results
from grader.execution.python.harness.error_location import describe_error
from grader.execution.python.harness.loader import StudentProgram
from grader.execution.python.harness.loader_config import LoaderConfig
from grader.execution.python.harness.reference_stub import ReferenceStub
from grader.execution.python.harness.request import JobRequest
from grader.execution.python.harness.script import StudentScript
from grader.execution.python.harness.seeding import seed_student_call
from grader.execution.python.harness.tracer import TRACER_NAME, Tracer
from grader.text import normalize_name
from grader.values import Function, unwrap_value


class _FunctionMock:
    """Wraps a failed part's function, so that it cannot fail the part that calls it.

    Each call is recorded. It returns NaN unless the function returns a scalar or a tuple.
    """

    def __init__(self, writer: MessageWriter, is_stubbed: bool, function: Any) -> None:
        self._writer = writer
        # A function imported from another file is a mock already, and must not be recorded twice.
        self.function = None if is_stubbed else getattr(function, "function", function)

    def __call__(self, *arguments: object, **keywords: object) -> object:
        result: Any = np.nan
        try:
            value = self.function(*arguments, **keywords)  # type: ignore[misc]
            if isinstance(value, tuple) or (value is not None and np.size(value) == 1):
                result = value
        except Exception, SystemExit:
            pass
        self._writer.record_call(protocol.MOCK_CALLED, result, *arguments, *keywords.values())
        return result


def _unpack_argument(value: Any) -> object:
    if not isinstance(value, list):
        return value
    shape, data, dtype = value
    return np.frombuffer(data, dtype).reshape(shape)


def _prepare_argument(
    name: str, value: object, request: JobRequest, program: StudentProgram
) -> object:
    """Return a copy of `value`, with an array in the requested container, or its function."""
    if isinstance(value, Function):
        return program.load_function(value.part)
    if not isinstance(value, np.ndarray):
        return unwrap_value(value)
    if request.container == "frame" and name not in request.parameter_arguments:
        pandas = program.import_module("pandas")
        return pandas.DataFrame(value.copy()) if value.ndim == 2 else pandas.Series(value.copy())
    return np.matrix(value) if request.container == "matrix" else value.copy()


class _FunctionRunner:
    """Loads and calls one part's function, under the mock configuration of `first_request`."""

    def __init__(
        self,
        first_request: JobRequest,
        scripts: dict[str, StudentScript],
        writer: MessageWriter,
        request_stream: IO[bytes],
    ) -> None:
        self._request_stream = request_stream
        self._first_request, self._scripts, self._writer = first_request, scripts, writer
        self._binding: ArgumentBinding | None = None
        self._program: StudentProgram | None = None
        self._function: Any = None
        self._is_program_loaded = False

    def _find_case_key(self, script: StudentScript, name: str) -> str | None:
        bound_keys = self._binding.case_keys if self._binding else ()
        sample_call = self._first_request.calls[0]
        unbound_aliases = {
            argument: aliases
            for argument, aliases in self._first_request.argument_aliases.items()
            if isinstance(sample_call[argument], int | float) and argument not in bound_keys
        }
        return bind_global(script, name, unbound_aliases, self._first_request.parameter_aliases)

    def _create_mock(self, name: str, function: Any) -> object:
        request = self._first_request
        replaced_part = request.replaced_parts.get(normalize_name(name))
        if replaced_part is None:
            return _FunctionMock(self._writer, request.is_stubbed, function)
        # A function imported from another file is a stub already.
        if isinstance(function, ReferenceStub):
            return function
        return ReferenceStub(replaced_part, function, self._writer, self._request_stream)

    def _load_program(self, case_values: Mapping[str, object]) -> StudentProgram:
        self._is_program_loaded = False
        request = self._first_request
        config = LoaderConfig(
            request.solution_locations,
            request.mocked_names.union(request.replaced_parts),
            self._create_mock,
            self._find_case_key,
            request.allowed_packages,
            request.script_signatures,
        )
        self._program = program = StudentProgram(self._scripts, config, self._writer, case_values)
        self._function = program.load_function(request.part_name)
        if self._binding is None:
            self._binding = bind_arguments(
                self._function, request.argument_aliases, request.argument_order
            )
            # Which globals may be injected depends on the binding, which was unknown until now.
            if program.injected_globals:
                return self._load_program(case_values)
        self._is_program_loaded = True
        return program

    def _call_function(self, case_values: Mapping[str, object], request: JobRequest) -> object:
        program = self._program
        if program is None or not self._is_program_loaded or program.is_stateful:
            program = self._load_program(case_values)
        program.inject_globals(case_values)
        for (_, name), case_key in program.injected_globals.items():
            note = f"It reads the global variable {name}, which was set to {case_key}."
            self._writer.send_message(protocol.NOTE, note)
        assert self._binding
        arguments = {
            key: _prepare_argument(key, case_values[key], request, program)
            for key in self._binding.case_keys
        }
        self._writer.remaining_record_count = request.max_recorded_calls
        try:
            return self._binding.call_function(self._function, arguments)
        finally:
            program.send_notes()

    def run_call(self, packed_values: Mapping[str, Any], request: JobRequest) -> bool:
        """Call the function and send its results or its error. Return whether it returned."""
        case_values = {key: _unpack_argument(value) for key, value in packed_values.items()}
        try:
            return_value = self._call_function(case_values, request)
            results = (
                () if request.records_plots else split_results(return_value, request.result_count)
            )
            self._writer.send_message(protocol.RETURNED, *results)
        except BaseException as error:
            assert self._program
            self._writer.send_message(protocol.RAISED, *describe_error(error, self._program))
            return False
        finally:
            self._writer.remaining_record_count = 0
        return True


def _reject_input(*_: object, **__: object) -> NoReturn:
    raise EOFError("there is no keyboard to read from")


def configure_interpreter() -> None:
    """Disable input, sleeping and warnings, and preload numpy. Call it once, before any fork."""
    builtins.input = sys.breakpointhook = _reject_input
    # Students sleep to let someone read output or watch a plot, and nobody does here.
    time.sleep = lambda seconds: None
    warnings.simplefilter("ignore")
    # numpy initializes these features on first use, which would otherwise happen in every child.
    str(np.matrix(np.eye(2)).I.std(axis=0))


def _parse_sources(request: JobRequest) -> dict[str, StudentScript]:
    """Return the request's scripts by path, and seed the random generators if any may use them."""
    if any("rand" in text for _, text, _ in request.sources):
        for module_name in ("random", "numpy.random"):
            importlib.import_module(module_name).seed(0)
    return {path: StudentScript(path, text, starts) for path, text, starts in request.sources}


def run_jobs() -> NoReturn:
    """Run each `JobRequest` from stdin, and report on stdout. Raises `EOFError` at the end."""
    scripts: dict[str, StudentScript] = {}
    runners: dict[tuple[object, ...], _FunctionRunner] = {}
    # Duplicate descriptors keep working if student code redirects or closes the standard ones.
    with open(os.dup(0), "rb") as request_stream:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        writer = MessageWriter(os.dup(1))
        record_plot_call = partial(writer.record_call, protocol.PLOT_CALLED)
        tracer = Tracer(writer)
        setattr(builtins, TRACER_NAME, tracer)
        writer.send_message(protocol.HELLO)
        while True:
            # Unpickling is safe in this direction only: the trusted side wrote the stream.
            request = JobRequest(*pickle.load(request_stream))
            sys.stdout = sys.stderr = writer.create_stdout()
            if request.sources:
                scripts.update(_parse_sources(request))
                writer.send_message(protocol.LOADED)
            matplotlib_stub.set_listener(record_plot_call if request.records_plots else None)
            script_signature = request.script_signatures.get(request.part_name)
            runner_key = (
                request.part_name,
                request.mocked_names,
                request.is_stubbed,
                script_signature,
            )
            if runner_key not in runners:
                runners[runner_key] = _FunctionRunner(request, scripts, writer, request_stream)
            runner = runners[runner_key]
            for index, arguments in enumerate(request.calls):
                if request.statement_budget:
                    edit_index = request.edit_indices[index] if request.edit_indices else -1
                    tracer.start_call(request.statement_budget, edit_index)
                with seed_student_call(request.seeds[index]) if request.seeds else nullcontext():
                    has_returned = runner.run_call(arguments, request)
                if request.stop_on_error and not has_returned:
                    break
            writer.send_message(protocol.DONE)
