"""Creates workspaces and small courses, and runs the command line in the test's process."""

import io
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout

import pytest

from grader.cli import main
from support.submissions import read_sample, write_tree

DEFINITION_TEMPLATE = """
from grader.exercise import Case, Exercise, Part
open(__file__ + ".loaded", "w").close()
exercise = Exercise("{name}", [Part("s = total({arguments})", 10, published=[Case({case})])])
"""


class TerminalInput(io.StringIO):
    """A stdin that claims to be a terminal."""

    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def isolate_command_line(tmp_path_factory, monkeypatch):
    """Give each test of the importing module an empty trust store, and no terminal."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
    monkeypatch.setattr(sys, "stdin", io.StringIO())


def run_main(*arguments):
    """Run the command line in this process, and return its exit status."""
    with pytest.MonkeyPatch.context() as patch:
        # `main` tunes the garbage collector for a process that is about to exit.
        patch.setattr("gc.freeze", lambda: None)
        patch.setattr("gc.set_threshold", lambda _: None)
        return main(list(map(str, arguments)))


def capture_main(*arguments):
    """Return `run_main` as a `CompletedProcess`. Unlike `run_grader`, it repeats no import."""
    with redirect_stdout(io.StringIO()) as stdout, redirect_stderr(io.StringIO()) as stderr:
        exit_status = run_main(*arguments)
    return subprocess.CompletedProcess(arguments, exit_status, stdout.getvalue(), stderr.getvalue())


def start_workspace(directory, language, sample=None):
    """Run `grader start ex1`, copy `submissions/LANGUAGE-SAMPLE` in, and return `directory`."""
    assert run_main("start", "ex1", directory, "--language", language) == 0
    return write_tree(directory, read_sample(f"{language}-{sample}") if sample else {})


def write_course(directory):
    """Write the exercises `pair` and `triple`, whose one part is `total`. Return `directory`."""
    for name, arguments in {"pair": ["a", "b"], "triple": ["a", "b", "c"]}.items():
        argument_list = ", ".join(arguments)
        case = ", ".join(f"{argument}=2.5" for argument in arguments)
        header = f"def total({argument_list}):\n"
        definition = DEFINITION_TEMPLATE.format(name=name, arguments=argument_list, case=case)
        files = {
            f"exercises/{name}/exercise.py": definition,
            f"exercises/{name}/starter/python/{name}.py": f"{header}    pass\n",
            f"reference/{name}/python/{name}.py": f"{header}    return {'+'.join(arguments)}\n",
        }
        write_tree(directory, files)
    return directory


def list_loaded_exercises(course_directory):
    """Return the exercises from `write_course` whose definitions have been executed."""
    return sorted(path.parent.name for path in course_directory.rglob("*.loaded"))
