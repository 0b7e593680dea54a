"""The assignment list, the editor and the attempt pages, over HTTP and in Chromium."""

import io
import sqlite3
import zipfile
from contextlib import closing

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from support.server import SEQUENTIAL_UPDATE_SAMPLE, WITHOUT_OCTAVE, ServerProcess

from grader.server import tokens
from grader.server.roles import create_staff_owner
from grader.server.storage import open_database

STUDENT_KEYS = ["reader", "writer", "fixer", "mover", "limited", "waiting"]
ASSISTANT = create_staff_owner("assistant", "helper")
SETTINGS = """deadline = 2020-03-02 23:59:00Z
max_attempts = 2
[late]
percent_per_day = 0.01
[comments]
reader = "See <b>me</b>."
"""
WARM_UP = "import numpy as np\ndef warmUpExercise():\n    return np.eye(5)\n"
COST = "def computeCost(X, y, theta):\n    return ((X @ theta - y) ** 2).mean() / 2\n"
DESCENT_LOSS = "def loss(w, x, z):\n    return ((z - w * x) ** 2).sum()\n"
MOVE_PATH = "api/ex1/attempts/1/move?student=mover"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A server on which ex1 is overdue, logistic is not open yet, and the others are open."""
    options = ["--exercise", "ex1", "--exercise", "descent", "--exercise", "logistic"]
    options += ["--exercise", "numerics"]
    roster_text = "\n".join(["student", *STUDENT_KEYS])
    directory = tmp_path_factory.mktemp("server")
    with ServerProcess(directory, roster_text, *options, **WITHOUT_OCTAVE) as server:
        server.settings_path.write_text(SETTINGS)
        (server.data_directory / "logistic.toml").write_text("opens = 2999-01-01")
        with closing(open_database(server.data_directory)) as database:
            tokens.issue_tokens(database, [ASSISTANT], server.tokens_path, server.url)
        server.grade_attempt("reader", SEQUENTIAL_UPDATE_SAMPLE)
        server.grade_attempt("mover", {"descent.py": DESCENT_LOSS})
        yield server


@pytest.fixture(scope="module")
def shared_page(browser):
    """One phone-sized tab in Tokyo, with a clock that tests can advance."""
    expect.set_options(timeout=60_000)
    viewport = {"width": 375, "height": 700}
    with browser.new_context(
        timezone_id="Asia/Tokyo", locale="en-US", viewport=viewport
    ) as context:
        context.clock.install()
        yield context.new_page()


@pytest.fixture
def open_page(server, shared_page):
    """A function that opens a path as a student. The test fails after a script error."""
    errors = []

    def record_error(error):
        errors.append(error)

    def open_page(student_key, path):
        headers = server.build_headers(student_key) | {"X-Grader": "1"}
        shared_page.request.post(f"{server.url}api/session?switch=true", headers=headers)
        shared_page.goto(server.url + path)
        if shared_page.locator("#workspace").count():
            expect(shared_page.get_by_label("Choose files")).to_be_enabled()
        return shared_page

    shared_page.on("pageerror", record_error)
    yield open_page
    shared_page.remove_listener("pageerror", record_error)
    if shared_page.url != "about:blank":
        shared_page.evaluate("localStorage.clear()")
        # A live page would reload under the next test's session, and abort its navigation.
        shared_page.goto("about:blank")
    assert not errors


def choose_file(page, name, content):
    """Choose one file, and wait until the page has read it."""
    buffer = content.encode() if isinstance(content, str) else content
    file_input = page.get_by_label("Choose files")
    file_input.set_input_files({"name": name, "mimeType": "text/plain", "buffer": buffer})
    expect(file_input).to_have_value("")


def build_zip(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("path", "student_status"),
    [
        ("assignments/ex1", 200),
        ("assignments/ex1/starter/python", 200),
        ("assignments/logistic/starter/octave", 403),
        ("attempts/ex1/1?student=reader", 403),
    ],
)
def test_page_access_follows_role(server, path, student_status):
    users = ["writer", ASSISTANT, "instructor"]
    assert [server.get_as(user, path).status_code for user in users] == [student_status, 200, 200]
    assert server.client.get(path).status_code == 401


def test_static_files_are_public(server):
    assert server.client.get("static/site.js").status_code == 200
    assert server.client.get("static/missing.js").status_code == 404


@pytest.mark.parametrize("user", ["writer", ASSISTANT, "instructor"])
def test_only_author_may_move(server, user):
    assert server.client.post(MOVE_PATH, headers=server.build_headers(user)).status_code == 403


def test_anonymous_move_is_rejected(server):
    assert server.client.post(MOVE_PATH).status_code == 401


def test_move_requires_page_header(server, open_page):
    assert open_page("mover", "").request.post(server.url + MOVE_PATH).status == 403


def test_mathematics_font_loads(open_page):
    page = open_page("reader", "assignments/numerics")
    script = """async () => (await document.fonts.load('1em "Statement Math"'))[0].status"""
    assert page.evaluate(script) == "loaded"


def test_graded_attempt_cannot_move(server):
    response = server.client.post("api/ex1/attempts/1/move", headers=server.build_headers("reader"))
    assert response.status_code == 409


def test_unopened_assignment_hides_its_functions(server):
    for path in ("", "assignments/ex1", "assignments/logistic", "api/exercise?name=logistic"):
        assert "costFunctionReg" not in server.get_as("writer", path).text
    assert "costFunctionReg" in server.get_as(ASSISTANT, "assignments/logistic").text


def test_exercise_query_redirects_to_assignment(server):
    assert server.get_as("writer", "?exercise=descent").headers["location"] == "assignments/descent"


def test_starter_download_includes_data(server):
    content = server.get_as("writer", "assignments/ex1/starter/octave").content
    assert {"computeCost.m", "data/cities.csv"} <= {
        *zipfile.ZipFile(io.BytesIO(content)).namelist()
    }


def test_report_explains_total_first(server):
    top = server.get_as("reader", "attempts/ex1/1").text.partition("<section>")[0]
    for text in ("This attempt counts", "late, which costs", "Comment: See &lt;b&gt;me"):
        assert text in top


def test_script_is_not_listed_as_function(server):
    page = server.get_as("reader", "assignments/numerics").text
    assert "The script <code>fitLine</code>, which sets <code>slope, intercept</code>" in page


def test_deadline_uses_browser_time_zone(open_page):
    expect(open_page("reader", "").locator("#assignment-ex1")).to_contain_text("Mar 3, 2020, 8:59")


@pytest.mark.parametrize("path", ["", "assignments/ex1", "attempts/ex1/1"])
def test_page_is_accessible_on_phone(open_page, path):
    page = open_page("reader", path)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert [violation["id"] for violation in Axe().run(page).response["violations"]] == []


def test_keyboard_writes_and_submits_file(server, open_page):
    page = open_page("writer", "assignments/ex1")
    page.get_by_label("Name of a new file").fill("work.py")
    page.keyboard.press("Enter")
    page.keyboard.insert_text(WARM_UP)
    for key in ("Escape", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".report")).to_contain_text("warmUpExercise10/10")
    assert server.fetch_files("writer", 1) == {"work.py": WARM_UP.encode()}


def test_draft_survives_reload(open_page):
    page = open_page("reader", "assignments/descent")
    page.get_by_role("button", name="Add the Octave starter").click()
    page.get_by_label("Code of loss.m").fill("% draft")
    expect(page.locator("#selected-files")).to_contain_text("edited")
    page.reload()
    expect(page.get_by_label("Code of loss.m")).to_have_text("% draft")


def test_fixed_file_keeps_other_files(server, open_page):
    server.send_attempt("fixer", {"work/warm_up.py": WARM_UP, "work/cost.py": "# wrong"})
    page = open_page("fixer", "assignments/ex1")
    choose_file(page, "cost.py", COST)
    choose_file(page, "helper.py", "# helper")
    page.get_by_role("button", name="Submit").click()
    page.wait_for_url("**/attempts/ex1/2")
    stored_files = server.fetch_files("fixer", 2)
    assert list(stored_files) == ["work/cost.py", "work/helper.py", "work/warm_up.py"]
    assert stored_files["work/cost.py"] == COST.encode()


def test_zip_names_skipped_members(open_page):
    page = open_page("mover", "assignments/ex1")
    choose_file(page, "a.zip", build_zip({"a/cost.py": COST, "a/b.docx": "", "a/.git/c.py": ""}))
    expect(page.locator(".file-name")).to_have_text(["a/cost.py"])
    expect(page.locator("#skipped-files li")).to_contain_text(["a/b.docx", "a/.git"])


def test_misplaced_selection_moves_before_sending(open_page):
    page = open_page("reader", "assignments/ex1")
    choose_file(page, "loss.py", DESCENT_LOSS)
    page.get_by_role("button", name="Move to descent").click()
    page.wait_for_url("**/assignments/descent#workspace")
    expect(page.locator(".file-name")).to_have_text(["loss.py"])


def test_moved_attempt_keeps_its_time(server, open_page):
    page = open_page("mover", "attempts/ex1/1")
    page.get_by_role("button", name="Move it to descent").click()
    expect(page.locator(".total")).to_have_text("20 / 100")
    server.client.post(MOVE_PATH, headers=server.build_headers("mover")).raise_for_status()
    with closing(sqlite3.connect(server.data_directory / "grader-server.sqlite")) as connection:
        rows = connection.execute("SELECT arrived FROM attempts WHERE student = 'mover'").fetchall()
    assert rows == [rows[0], rows[0]]


def test_live_update_keeps_user_state(server, open_page):
    server.grade_attempt("limited", {"work.py": WARM_UP})
    page = open_page("limited", "assignments/ex1")
    link = page.get_by_role("link", name="Attempt 1")
    link.focus()
    link.evaluate("(link) => { getSelection().selectAllChildren(link); scrollTo(0, 0); }")
    server.send_attempt("limited", {"work.py": WARM_UP})
    page.clock.fast_forward(15_000)
    expect(page.get_by_role("link", name="Attempt 2")).to_be_attached()
    expect(link).to_be_focused()
    assert page.evaluate("[String(getSelection()), scrollY]") == ["Attempt\xa01", 0]
    expect(page.get_by_role("button", name="Submit")).to_be_disabled()


def test_waiting_page_survives_restart(server, open_page):
    page = open_page("waiting", "")
    slow_source = WARM_UP.replace("    return", "    Event().wait(2)\n    return")
    server.send_attempt("waiting", {"work.py": f"from threading import Event\n{slow_source}"})
    page.goto(f"{server.url}attempts/ex1/1")
    server.stop_process(kill=True)
    assert page.title().startswith("Grading")
    expect(page.locator("#stale-warning")).to_be_visible()
    expect(page.get_by_role("heading")).to_have_text("Grading…")
    server.start_process()
    expect(page.locator(".report")).to_contain_text("warmUpExercise10/10")
