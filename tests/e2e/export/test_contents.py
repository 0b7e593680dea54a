"""What each export contains, and what it must omit."""

import json
import re
import zipfile
from base64 import b64decode

import numpy as np
import pytest
from support.environment import ROOT
from support.exports import SECRET_VALUE, SEED, assert_nothing_private, read_all_files
from support.submissions import grade_path, write_tree

from grader.answer_key.factory import create_answer_key
from grader.exercise.course import load_exercise
from grader.export.exporter import export_exercise
from grader.figures.render import render_report_page


@pytest.fixture(scope="module")
def kit_files(simulator):
    return read_all_files(simulator.root / "kit.zip")


@pytest.fixture(scope="module")
def question_files(simulator):
    return read_all_files(simulator.root / "question")


@pytest.fixture(scope="module")
def autograder(simulator):
    with zipfile.ZipFile(simulator.root / "autograder.zip") as archive:
        yield archive


@pytest.fixture(scope="module")
def ex1_kit_directory(tmp_path_factory):
    directory = write_tree(tmp_path_factory.mktemp("export"), {"settings.toml": f"seed = {SEED}"})
    export_exercise("student", "ex1", directory / "kit", ROOT, directory / "settings.toml")
    return directory / "kit"


def decode_stored_arrays(files):
    """Return the bytes of every array in the stored keys among `files`."""
    keys = b"".join(content for name, content in files.items() if name.endswith("key.json"))
    return b"".join(map(b64decode, re.findall(rb'"([A-Za-z0-9+/=]+)\\?"\]\}', keys)))


def test_kit_omits_reference_and_seed(simulator, kit_files):
    assert_nothing_private(kit_files, simulator.course_directory / "reference")


def test_kit_has_only_public_files(kit_files):
    names = {name.split("exercises/demo/")[1] for name in kit_files if "exercises/demo/" in name}
    assert names == {"exercise.py", "statement.md", "data/table.csv", "key.json"}


def test_kit_omits_secret_cases(simulator, kit_files):
    assert str(SECRET_VALUE).encode() not in b"".join(kit_files.values())
    key = create_answer_key(load_exercise(simulator.course_directory), SEED)
    (part_key,) = key.list_part_keys()
    arrays = decode_stored_arrays(kit_files)
    assert part_key.public_cases[-1].arguments["predictions"].tobytes() in arrays
    assert np.float64(SECRET_VALUE).tobytes() not in arrays
    assert len(part_key.secret_cases) == 4
    for case in part_key.secret_cases:
        assert case.arguments["predictions"].tobytes() not in arrays


def test_kit_readme_requires_python_315(kit_files):
    readme = kit_files["kit.zip/README.md"].decode()
    assert set(re.findall(r"3\.\d+", readme)) == {"3.15"}
    assert "uv python install 3.15" in readme


def test_bundled_kit_omits_reference(ex1_kit_directory):
    files = read_all_files(ex1_kit_directory)
    assert any(name.endswith(".whl/grader/grading/grader.py") for name in files)
    starters = b"".join(content for name, content in files.items() if "/starter/" in name)
    assert_nothing_private(files, ROOT / "reference/ex1", starters.decode())


def test_bundled_kit_renders_same_page(ex1_kit_directory, key, pool):
    path = ROOT / "submissions/python-sequential-update"
    stored_key = create_answer_key(load_exercise(ex1_kit_directory))
    actual = render_report_page(grade_path(stored_key, path, pool, for_page=True), stored_key)
    expected = render_report_page(grade_path(key, path, pool, for_page=True), key)
    assert b"<svg" in actual
    assert actual == expected


def test_public_question_files_omit_reference(simulator, question_files):
    public_files = {
        name: content
        for name, content in question_files.items()
        if not name.startswith("question/tests/")
    }
    assert_nothing_private(public_files, simulator.course_directory / "reference")


def test_starter_zip_has_both_languages(question_files):
    names = {name.partition(".zip/")[2] for name in question_files if "clientFilesQuestion" in name}
    assert names == {
        "statement.md",
        "data/table.csv",
        "python/demo.py",
        "octave/meanSquaredError.m",
    }


def test_question_uses_external_grading(question_files):
    info = json.loads(question_files["question/info.json"])
    assert (info["type"], info["gradingMethod"]) == ("v3", "External")


def test_script_timeout_precedes_platform_timeout(question_files):
    options = json.loads(question_files["question/info.json"])["externalGradingOptions"]
    script = question_files["question/tests/run.sh"]
    script_seconds = int(re.search(rb"GRADER_SECONDS:-(\d+)", script)[1])
    assert 240 / 0.9 < script_seconds < options["timeout"] <= 600


def test_question_page_has_required_elements(question_files):
    page = question_files["question/question.html"].decode()
    for expected in ("<pl-external-grader-results>", "*.m,", "that is 4.67"):
        assert expected in page


@pytest.mark.parametrize("name", ["setup.sh", "run_autograder"])
def test_gradescope_script_is_executable(autograder, name):
    assert autograder.getinfo(name).external_attr >> 16 & 1


def test_requirements_name_only_exported_wheel(autograder):
    lines = autograder.read("software/requirements.txt").decode().splitlines()
    assert [line for line in lines if re.match(r"(\./)?grader", line)] == [lines[1]]
    assert f"software/{lines[1].removeprefix('./')}" in autograder.namelist()


def test_constraints_pin_installed_versions(autograder):
    assert f"\nnumpy=={np.__version__};" in autograder.read("software/constraints.txt").decode()
