"""The bundled class gets its declared verdicts, and correct solutions get full marks."""

import pytest
from support.environment import FIXTURES, ROOT
from support.sample_class import SAMPLE_DIRECTORIES, assert_declared_verdicts
from support.submissions import get_verdicts, grade_path

from grader.answer_key.factory import create_answer_key
from grader.execution.pool import WorkerPool
from grader.execution.sandbox import Isolation

CORRECT_DIRECTORIES = sorted(FIXTURES.glob("correct_solutions/*/*"))
OTHER_ISOLATIONS = {
    "landlock-spawn": Isolation("landlock"),
    "unconfined-spawn": Isolation("none"),
    "unconfined-fork": Isolation("none", uses_fork_server=True),
}


@pytest.fixture(scope="module")
def secret_key(ex1):
    return create_answer_key(ex1, secret_seed=1)


@pytest.fixture(scope="module", params=OTHER_ISOLATIONS)
def isolation(request):
    return OTHER_ISOLATIONS[request.param]


@pytest.fixture(scope="module")
def other_pool(isolation):
    with WorkerPool(isolation=isolation) as pool:
        yield pool


def test_every_sample_declares_verdicts():
    directories = sorted(path for path in (ROOT / "submissions").iterdir() if path.is_dir())
    assert directories == SAMPLE_DIRECTORIES


@pytest.mark.parametrize("directory", SAMPLE_DIRECTORIES, ids=lambda path: path.name)
def test_sample_gets_declared_verdicts(directory, secret_key, short_timeout_key, pool):
    key = short_timeout_key if directory.name.endswith("endless-loop") else secret_key
    assert_declared_verdicts([directory], key, pool)


def test_newest_octave_gives_same_verdicts(short_timeout_key, newest_octave_pool):
    directories = [path for path in SAMPLE_DIRECTORIES if path.name.startswith("octave")]
    assert_declared_verdicts(directories, short_timeout_key, newest_octave_pool)


def test_other_isolation_gives_same_verdicts(short_timeout_key, other_pool):
    suffixes = ("vectorised", "crashing", "python-sequential-update", "python-endless-loop")
    directories = [path for path in SAMPLE_DIRECTORIES if path.name.endswith(suffixes)]
    assert_declared_verdicts(directories, short_timeout_key, other_pool)


def test_report_names_its_isolation(key, isolation, other_pool):
    assert grade_path(key, SAMPLE_DIRECTORIES[0], other_pool).isolation == str(isolation)


@pytest.mark.parametrize(
    "directory", CORRECT_DIRECTORIES, ids=lambda path: f"{path.parent.name}-{path.name}"
)
def test_correct_solution_gets_full_marks(directory, secret_key, pool):
    report = grade_path(secret_key, directory, pool)
    assert set(get_verdicts(report).values()) == {"passed"}
    assert report.score == 100


def test_correct_solutions_pass_newest_octave(key, newest_octave_pool):
    directories = [path for path in CORRECT_DIRECTORIES if path.parent.name == "octave"]
    assert directories
    for directory in directories:
        report = grade_path(key, directory, newest_octave_pool)
        assert set(get_verdicts(report).values()) == {"passed"}, directory
