"""Lets asyncio create an event loop, although the sandbox refuses every socket."""

import os
lazy import socket


class _PipeEnd:
    """One end of a pipe, with the socket methods that an event loop calls on its self-pipe."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    def fileno(self) -> int:
        return self._descriptor

    def setblocking(self, is_blocking: bool) -> None:
        os.set_blocking(self._descriptor, is_blocking)

    def recv(self, size: int) -> bytes:
        return os.read(self._descriptor, size)

    def send(self, data: bytes) -> int:
        return os.write(self._descriptor, data)

    def close(self) -> None:
        os.close(self._descriptor)


def replace_socket_pairs() -> None:
    """Make `socket.socketpair` return the read end and the write end of a pipe."""
    vars(socket)["socketpair"] = lambda: tuple(map(_PipeEnd, os.pipe()))
