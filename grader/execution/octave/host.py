"""The process that owns the oct2py session, and relays commands to Octave's fork server.

oct2py starts Octave and sources `~/.octaverc`, which calls the harness and never returns. oct2py
therefore never reads a result file, which a student's process could have replaced.
"""

import importlib
import os
import resource
import shlex
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from typing import NoReturn

from grader.execution.interpreters import WorkerSetup
from grader.execution.limits import MAX_OPEN_FILE_COUNT
from grader.execution.sandbox import kernel

_COMMAND_PIPE_NAME, _REPLY_PIPE_NAME = "commands", "replies"
#: oct2py first probes its executable with --eval. The self-test makes that redundant.
_SKIP_PROBE = 'for argument do test "$argument" != --eval || exit 0; done'
#: pexpect waits for the first output, and then 50 ms more before it sends a command. After `echo`,
#: Octave starts during that delay, and the terminal buffers the command.
_LAUNCHER_PREFIX = ("/bin/sh", "-c", f'{_SKIP_PROBE}; echo; exec "$@"', "sh")
#: oct2py's dependencies import these in try statements, where an import is never lazy.
_UNUSED_OPTIONAL_PACKAGES = ("pandas", "ipywidgets", "msgpack", "ssl")
_STARTUP_CHECK_TIMEOUT_SECONDS = 20


def _create_control_pipe(setup: WorkerSetup, name: str) -> str:
    path, uid = f"{setup['worker_directory']}/control/{name}", setup["policy"]["uid"]
    os.mkfifo(path, 0o600)
    if uid is not None:
        os.chown(path, uid, uid)
    return path


def _relay_commands(setup: WorkerSetup, paths: list[str], stdout: int) -> NoReturn:
    """Reply with Octave's PID, then relay commands and replies. Raises `EOFError` at the end.

    `paths` are the command pipe and the reply pipe, and `stdout` leads to the trusted side.
    """
    policy = setup["policy"]
    command_pipe, reply_pipe = os.open(paths[0], os.O_RDWR), os.open(paths[1], os.O_RDONLY)
    octave_pid = int(os.read(reply_pipe, 64))
    # Move the pipes out of the sandbox, so that a student's process cannot open them.
    for path in paths:
        os.rename(path, f"{setup['worker_directory']}/{os.path.basename(path)}")
    # Only the same user may lower another process's limits.
    kernel.drop_privileges(policy["uid"])
    os.write(stdout, b"%d\n" % octave_pid)
    while command := os.read(0, 1):
        os.write(command_pipe, command)
        reply = int(os.read(reply_pipe, 64))
        if command == b"f":
            if reply <= 0:
                raise OSError("Octave could not fork")
            if policy["mode"] != "none":
                # The child inherits the fork server's seccomp filter, which has to allow fork.
                resource.prlimit(reply, resource.RLIMIT_NPROC, (0, 0))
        os.write(stdout, b"%d\n" % reply)
    raise EOFError


def _relay_until_exit(setup: WorkerSetup, paths: list[str], stdout: int) -> NoReturn:
    try:
        _relay_commands(setup, paths, stdout)
    except Exception as error:
        os.write(2, f"{error!r}\n".encode())
    finally:
        os._exit(1)


def _log_startup_failure(setup: WorkerSetup) -> None:
    """Start Octave without oct2py, whose error omits Octave's, and log its status and last line."""
    process = subprocess.run(
        [*setup["launcher"], "--eval", "1;"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=_STARTUP_CHECK_TIMEOUT_SECONDS,
    )
    last_line = process.stdout.decode(errors="replace").strip().rpartition("\n")[2]
    message = f"{setup['command'][0]} exited with status {process.returncode}. {last_line}"
    if process.returncode == 0:
        message = "oct2py could not start a session, although Octave runs without it."
    os.write(2, f"\n{message}\n".encode())


def serve_commands(setup: WorkerSetup) -> None:
    """Start Octave's fork server, and relay commands from stdin. Return only on failure."""
    worker_directory = setup["worker_directory"]
    paths = [_create_control_pipe(setup, name) for name in (_COMMAND_PIPE_NAME, _REPLY_PIPE_NAME)]
    threading.Thread(target=_relay_until_exit, args=(setup, paths, os.dup(1)), daemon=True).start()
    # oct2py prints its failures, and the original stdout must carry replies only.
    os.dup2(2, 1)
    startup_path = Path(setup["environment"]["HOME"], ".octaverc")
    shutil.copyfile(Path(__file__).with_name("templates") / "startup.m", startup_path)
    startup_path.chmod(0o644)
    home_directory = f"{worker_directory}/oct2py"
    os.mkdir(home_directory)
    # Unlike addpath, --path does not make Octave scan its load path again.
    command = [*_LAUNCHER_PREFIX, *setup["launcher"], "--path", f"{worker_directory}/harness"]
    # Importing oct2py starts Octave, so the environment must be set first.
    os.environ.update(
        OCTAVE_EXECUTABLE=shlex.join(command),
        OCT2PY_LOAD_OCTAVERC="true",
        OCT2PY_TEMP_DIR=setup["policy"]["scratch"],
        # Otherwise pydantic reads the entry points of every installed package.
        PYDANTIC_DISABLE_PLUGINS="__all__",
        HOME=home_directory,
        TMPDIR=home_directory,
    )
    # pexpect closes every possible descriptor before it executes Octave, one at a time.
    open_file_count = min(MAX_OPEN_FILE_COUNT, resource.getrlimit(resource.RLIMIT_NOFILE)[0])
    resource.setrlimit(resource.RLIMIT_NOFILE, (open_file_count, open_file_count))
    sys.modules.update(dict.fromkeys(_UNUSED_OPTIONAL_PACKAGES))  # type: ignore[arg-type]
    importlib.import_module("oct2py")
    _log_startup_failure(setup)
