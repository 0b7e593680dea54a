"""`grader new`, followed by `grader verify`."""

import pytest
from support.workspaces import capture_main, run_main


@pytest.mark.parametrize("language", ["python", "octave"])
def test_new_exercise_passes_verification(tmp_path, language):
    assert run_main("new", "my-own", "--course", tmp_path, "--language", language) == 0
    process = capture_main("verify", "--course", tmp_path, "--seeds", 2)
    assert process.returncode == 0, process.stdout + process.stderr
    assert "known mistake fails" in process.stdout
