"""Encodes the messages of a student's process, in the format of `grader.execution.protocol`."""

import io
from collections.abc import Mapping, Sequence
from time import monotonic
from typing import Any

import numpy as np

from grader.execution import limits, protocol
from grader.values.model import MAX_NESTING_DEPTH, MAX_NODE_COUNT

#: Waking the trusted side costs more than a short call does, so these messages are batched.
_BUFFERED_KINDS = {
    protocol.RETURNED,
    protocol.RAISED,
    protocol.PLOT_CALLED,
    protocol.MOCK_CALLED,
    protocol.NOTE,
    protocol.TRACED,
}
_FLUSH_INTERVAL_SECONDS = 0.02
_MAX_DIMENSIONS = 8


def _encode_text(prefix: str, text: str) -> str:
    return prefix + text.encode(errors="replace").hex()


def _encode_array(array: np.ndarray[Any, Any]) -> str:
    return f"n{'x'.join(map(str, array.shape))}:{array.astype('>f8').tobytes('F').hex()}"


def _convert_to_array(value: Any) -> np.ndarray[Any, Any]:
    """Return `value` as a dense array. Raises `OverflowError` if it exceeds the size limit."""
    if isinstance(value, list | tuple) and len(value) > limits.MAX_RESULT_ELEMENT_COUNT:
        raise OverflowError
    if hasattr(value, "toarray"):
        value = value.toarray()
    try:
        array = np.asarray(value)
    except ValueError:
        # A list may mix scalars and one-element arrays.
        array = np.array([np.squeeze(item) for item in value])
    if max((array.size, *array.shape)) > limits.MAX_RESULT_ELEMENT_COUNT:
        raise OverflowError
    return array


def _encode_complex(array: np.ndarray[Any, Any]) -> str:
    imaginary_digits = _encode_array(array.imag).partition(":")[2]
    return f"c{_encode_array(array.real)[1:]}{imaginary_digits}"


def _encode_array_like(value: Any, allows_complex: bool) -> str:
    """Return the token of a number or a container of numbers. Raises for any other value."""
    array = _convert_to_array(value)
    if array.dtype.kind not in "biufcO" or array.ndim > _MAX_DIMENSIONS:
        raise TypeError
    if array.dtype.kind == "O":
        if any(isinstance(item, str) for item in array.flat):
            raise TypeError
        array = np.array([complex(np.squeeze(item)) for item in array.flat]).reshape(array.shape)
    if array.dtype.kind == "c" and array.imag.any():
        return _encode_complex(array) if allows_complex else _encode_text("o", "complex numbers")
    return _encode_array(array.real)


def encode_value(value: Any, *, allows_complex: bool = False) -> str:
    """Return the protocol token of `value`, which is a description if its type is unsupported."""
    # The fast path, for nearly every result.
    is_float_array = type(value) in (np.ndarray, np.float64) and value.dtype == float
    if is_float_array and value.ndim <= 2 and 0 < value.size <= limits.MAX_RESULT_ELEMENT_COUNT:
        return _encode_array(np.asarray(value))
    if value is None:
        return "-"
    if isinstance(value, str):
        return _encode_text("t", value[: protocol.MAX_TEXT_LENGTH])
    try:
        return _encode_array_like(value, allows_complex)
    except OverflowError:
        return _encode_text("o", f"more than {limits.MAX_RESULT_ELEMENT_COUNT:,} numbers")
    except Exception:
        # Conversion runs methods of the student's object, which can raise anything.
        return _encode_text("o", f"a {type(value).__name__}")


class _ResultEncoder:
    """Encodes one result. Raises `OverflowError` if it exceeds a limit of size or nesting."""

    def __init__(self) -> None:
        self.nodes: list[str] = []
        self._remaining_digit_count = 2 * 16 * limits.MAX_RESULT_ELEMENT_COUNT + 2**16

    def _add_node(self, node: str) -> None:
        self.nodes.append(node)
        self._remaining_digit_count -= len(node)
        if len(self.nodes) > MAX_NODE_COUNT or self._remaining_digit_count < 0:
            raise OverflowError

    def _add_container(self, header: str, items: Sequence[object], depth: int) -> None:
        if depth == MAX_NESTING_DEPTH:
            raise OverflowError
        self._add_node(header)
        for item in items:
            self.add_value(item, depth + 1)

    def add_value(self, value: Any, depth: int = 0) -> None:
        """Append the nodes of `value`, which is inside `depth` containers."""
        if isinstance(value, Mapping) and all(isinstance(name, str) for name in value):
            items = [item for field in value.items() for item in field]
            self._add_container(f"s{len(items) // 2}", items, depth)
            return
        if isinstance(value, np.ndarray) and value.dtype.kind in "UTO":
            value = value.tolist()
        is_list = isinstance(value, list | tuple)
        token = encode_value(value, allows_complex=True)
        if is_list and token.startswith("o") and len(value) <= limits.MAX_RESULT_ELEMENT_COUNT:
            self._add_container(f"l{len(value)}", value, depth)
        else:
            self._add_node(token)


def encode_result(value: Any) -> str:
    """Return the token of a returned value, which may also be complex, a list or a dict."""
    if type(value) in (np.ndarray, np.float64) and value.dtype == float:
        return encode_value(value)
    encoder = _ResultEncoder()
    try:
        encoder.add_value(value)
    except OverflowError:
        return _encode_text("o", f"too large or too deeply nested a {type(value).__name__}")
    return ",".join(encoder.nodes)


def split_results(return_value: object, expected_count: int) -> tuple[object, ...]:
    """Return a function's separate results. Several may be in a sequence or a dictionary."""
    if expected_count > 1:
        if isinstance(return_value, dict):
            return_value = tuple(return_value.values())
        elif isinstance(return_value, Sequence) and not isinstance(return_value, str | bytes):
            is_short = len(return_value) <= expected_count + 1
            return_value = tuple(return_value) if is_short else return_value
    elif isinstance(return_value, tuple) and all(type(each) is tuple for each in return_value):
        # These are the rows of one matrix.
        return (return_value,)
    if isinstance(return_value, tuple) and len(return_value) <= protocol.MAX_VALUE_COUNT:
        return return_value
    return (return_value,)


class _StudentStdout(io.RawIOBase):
    """Writes to the message stream, to keep the order. Closing it leaves that stream open."""

    def __init__(self, stream: io.BufferedIOBase) -> None:
        self.write = stream.write  # type: ignore[method-assign]

    def writable(self) -> bool:
        """Return True."""
        return True

    def fileno(self) -> int:
        """Return the descriptor of standard output."""
        return 1


class MessageWriter:
    """Writes protocol messages, and what the student prints, to one file descriptor."""

    def __init__(self, descriptor: int) -> None:
        self._stream = io.BufferedWriter(io.FileIO(descriptor, "w"), 2**15)
        self._last_flush_time = 0.0
        #: How many more messages `record_call` sends.
        self.remaining_record_count = 0

    def create_stdout(self) -> io.TextIOWrapper:
        """Return a new text stream to install as `sys.stdout`."""
        raw_stream: Any = _StudentStdout(self._stream)
        return io.TextIOWrapper(raw_stream, "utf-8", "replace", newline="\n", write_through=True)

    def send_message(self, kind: str, *values: object) -> None:
        """Write one message of `kind`. Values beyond the protocol's limit are dropped."""
        encode_token = encode_result if kind == protocol.RETURNED else encode_value
        line = " ".join([kind, *map(encode_token, values[: protocol.MAX_VALUE_COUNT])])
        self._stream.write(b"%s%s\n" % (protocol.MESSAGE_MARKER, line.encode()))
        if (
            kind not in _BUFFERED_KINDS
            or monotonic() - self._last_flush_time > _FLUSH_INTERVAL_SECONDS
        ):
            self._stream.flush()
            self._last_flush_time = monotonic()

    def record_call(self, kind: str, *values: object) -> None:
        """Send a message about a plot call or a mock call, unless the limit has been reached."""
        if self.remaining_record_count > 0:
            self.remaining_record_count -= 1
            self.send_message(kind, *values)
