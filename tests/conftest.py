"""The fixtures that every test may use."""

import functools
import gc
import importlib.metadata
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from support.bundled_exercises import create_seeded_key
from support.environment import ROOT, require
from support.submissions import grade_path, write_tree
lazy from playwright.sync_api import sync_playwright

from grader.answer_key.factory import create_answer_key
from grader.execution.pool import WorkerPool
from grader.execution.sandbox import UNCONFINED
from grader.exercise.course import load_exercise

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# The attacks look for this value in the student's environment.
os.environ["GRADER_TEST_SECRET"] = "private"
# Collected tests and imported modules live until exit, so frequent collections only cost time.
gc.set_threshold(100_000)
#: These tests start first. Otherwise a core would be idle while the last of them finishes.
SLOW_PATH_PREFIXES = ("tests/e2e/", "tests/exercises/", "tests/security/")


def pytest_collection_modifyitems(items):
    """Under `--dist loadgroup`, run each file in one process, and the slow files first.

    The files that need `run_installed` share a process, since each process repeats its slow setup.
    """
    items.sort(key=lambda item: not item.nodeid.startswith(SLOW_PATH_PREFIXES))
    installed_paths = {item.path for item in items if "run_installed" in item.fixturenames}
    for item in items:
        group_name = "installed" if item.path in installed_paths else str(item.path)
        item.add_marker(pytest.mark.xdist_group(group_name))


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Cache the bytecode of the test modules, whose assertions pytest rewrites."""
    # With PYTHONDONTWRITEBYTECODE, each process of each run would rewrite every assertion.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "dont_write_bytecode", False)
        return (yield)


@pytest.fixture(scope="session", autouse=True)
def isolate_user_directories(tmp_path_factory):
    """Keep trust marks and tokens out of the developer's home directory."""
    for name in ("XDG_STATE_HOME", "XDG_CONFIG_HOME"):
        os.environ[name] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session", autouse=True)
def cache_package_providers():
    """Scan the installed distributions once. Each export would take half a second for it."""
    cached_function = functools.cache(importlib.metadata.packages_distributions)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(importlib.metadata, "packages_distributions", cached_function)
        yield


@pytest.fixture(scope="session")
def ex1():
    return load_exercise(ROOT, "ex1")


@pytest.fixture(scope="session")
def key(ex1):
    """The public key of ex1."""
    return create_answer_key(ex1)


@pytest.fixture(scope="session")
def short_timeout_key():
    """A key of ex1 for solutions that run until they time out."""
    return create_seeded_key("ex1", short_seconds=0.5)


@pytest.fixture(scope="session")
def pool():
    with WorkerPool() as pool:
        yield pool


@pytest.fixture(scope="session")
def unconfined_pool():
    with WorkerPool(isolation=UNCONFINED) as pool:
        yield pool


@pytest.fixture(scope="session")
def newest_octave_pool():
    """A pool whose Octave is conda-forge's newest, which scripts/test installs."""
    require(os.environ.get("GRADER_NEWEST_OCTAVE"), "conda-forge's Octave")
    with WorkerPool() as pool:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("OCTAVE_EXECUTABLE", os.environ["GRADER_NEWEST_OCTAVE"])
            pool.prestart_worker("octave")
        yield pool


@pytest.fixture(params=["pool", "newest_octave_pool"], ids=["system", "newest"])
def octave_pool(request):
    """Runs the test once for each installed version of Octave."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def grade_files(tmp_path_factory, key, pool):
    """A function that writes `files` to a new directory, and returns that directory's report."""

    def grade_files(files, key=key, pool=pool):
        return grade_path(key, write_tree(tmp_path_factory.mktemp("work"), files), pool)

    return grade_files


@pytest.fixture(scope="module")
def browser():
    """The system's Chromium, driven by Playwright. Its headless shell needs half the CPU time."""
    names = ("chromium-headless-shell", "chromium", "chromium-browser")
    executable = next(filter(None, map(shutil.which, names)), None)
    require(executable, "Chromium")
    with sync_playwright() as playwright:
        # Otherwise each context renders the address bar's pages, and each page gets a new frame.
        features = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,RenderDocument,PaintHolding"
        arguments = [f"--disable-features={features}"]
        yield playwright.chromium.launch(executable_path=executable, args=arguments)


def link_or_copy_file(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def copy_tree(source, target, *ignored_patterns):
    ignore = shutil.ignore_patterns(*ignored_patterns)
    shutil.copytree(source, target, True, ignore, link_or_copy_file, dirs_exist_ok=True)


@pytest.fixture(scope="session")
def run_installed():
    """A function that runs a world-readable Python, with the grader installed from a new wheel.

    Its `directory` is the working directory, and its `site_directory` holds the packages.
    """
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        directory.chmod(0o755)
        prefix, python = Path(sys.base_prefix), Path(sys.executable).resolve()
        if prefix != Path("/usr"):
            copy_tree(prefix, directory / "base", "site-packages", "test", "include", "share")
            python = directory / "base" / python.relative_to(prefix.resolve())
            prefix = directory / "base"
        subprocess.run([python, "-m", "venv", "--without-pip", directory / "env"], check=True)
        own_site_directory = Path(sysconfig.get_path("purelib"))
        site_directory = directory / "env" / own_site_directory.relative_to(sys.prefix)
        omitted_packages = ("*grader*", "mypy*", "sklearn", "pandas", "playwright")
        copy_tree(own_site_directory, site_directory, *omitted_packages)
        build_command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", directory]
        subprocess.run(build_command, cwd=ROOT, check=True, capture_output=True)
        shutil.unpack_archive(next(directory.glob("*.whl")), site_directory, "zip")
        copy_tree(ROOT / "submissions", directory / "submissions")
        copy_tree(ROOT / "tests", directory / "tests", "correct_solutions", "stored", "__pycache__")

        def run_installed(*arguments, **options):
            environment = {"PATH": os.environ["PATH"], "LD_LIBRARY_PATH": str(prefix / "lib")}
            command = [directory / "env/bin/python", *map(str, arguments)]
            return subprocess.run(
                command, cwd=directory, env=environment, capture_output=True, text=True, **options
            )

        run_installed.directory, run_installed.site_directory = directory, site_directory
        yield run_installed
