"""The student's and the instructor's pages, in Chromium."""

import io
import zipfile

import pytest
from playwright.sync_api import expect
from support.server import (
    CORRECT_SAMPLE,
    INCOMPLETE_FILES,
    ServerProcess,
    create_private_notebook,
)
from support.submission_files import OCTAVE_VECTORISED, build_live_script, build_notebook
from support.submissions import read_sample, write_tree

ROSTER = """student,name
visitor,
other,
notebook,
matlab,
dropped,
graded,
watched,<b>Bold</b> Name
"""
CREATE_DATA_TRANSFER = """(source) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([source], "ex1.py"));
    return dataTransfer;
}"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A server on which the students "graded" and "dropped" have one attempt, which scores 50."""
    options = ["--exercise", "ex1", "--exercise", "descent"]
    with ServerProcess(tmp_path_factory.mktemp("server"), ROSTER, *options) as server:
        for student_key in ("graded", "dropped"):
            server.grade_attempt(student_key, INCOMPLETE_FILES)
        yield server


@pytest.fixture(scope="module")
def shared_page(browser):
    """One tab for all tests, since each new one starts a process."""
    expect.set_options(timeout=60_000)
    return browser.new_context().new_page()


@pytest.fixture
def sign_in(server, shared_page):
    """A function that opens a user's link, and returns the page once the user is signed in.

    The test fails after a script error, a policy violation, or a request with a token in its URL.
    """
    errors, console_lines, requested_urls, tokens = [], [], [], []
    listeners = {
        "pageerror": lambda error: errors.append(error),
        "console": lambda message: console_lines.append(message.text),
        "request": lambda request: requested_urls.append(request.url.partition("#")[0]),
    }
    for event, listener in listeners.items():
        shared_page.on(event, listener)

    def sign_in(user):
        credentials = server.read_credentials(user)
        tokens.append(credentials["token"])
        shared_page.goto(credentials["link"])
        expect(shared_page.get_by_role("button", name="Sign out")).to_be_visible()
        shared_page.wait_for_load_state()
        return shared_page

    yield sign_in
    for event, listener in listeners.items():
        shared_page.remove_listener(event, listener)
    shared_page.goto("about:blank")
    shared_page.context.clear_cookies()
    assert not errors
    assert not [line for line in console_lines if "Content Security" in line]
    assert not [url for url in requested_urls if any(token in url for token in tokens)]


def open_assignment(page, name="ex1"):
    """Go from the home page to an assignment, and return `page` once its files have loaded."""
    page.get_by_role("link", name=f"{name} ·").click()
    expect(page.get_by_label("Choose files")).to_be_enabled()
    return page


def test_link_opens_student_page(server, sign_in):
    page = sign_in("visitor")
    expect(page.get_by_role("heading", name="Assignments")).to_be_visible()
    assert page.url == server.url


def test_sign_out_ends_session(sign_in):
    page = sign_in("visitor")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_text("Not signed in")).to_be_visible()


def test_selection_without_source_is_rejected(sign_in, tmp_path):
    page = open_assignment(sign_in("visitor"))
    write_tree(tmp_path, {"token.mat": "x"})
    page.get_by_label("Choose files").set_input_files(tmp_path / "token.mat")
    expect(page.get_by_role("status")).to_contain_text("no source file")


def test_directory_upload_sends_only_code(server, sign_in, tmp_path):
    page = open_assignment(sign_in("notebook"))
    notebook = create_private_notebook(INCOMPLETE_FILES["ex1.py"])
    files = {"work.ipynb": notebook, "token.mat": "x", ".git/a.py": ""}
    page.get_by_label("Choose a directory").set_input_files(write_tree(tmp_path / "work", files))
    expect(page.locator("#selected-files li")).to_contain_text(["code cells only"])
    page.get_by_role("button", name="Submit").click()
    page.wait_for_url("**/attempts/ex1/1")
    expect(page.locator(".total")).to_have_text("50 / 100")
    stored_files = server.fetch_files("notebook", 1)
    assert list(stored_files) == ["work/work.ipynb"]
    assert b"private" not in stored_files["work/work.ipynb"]


def test_matlab_upload_omits_outputs(server, sign_in, tmp_path):
    page = open_assignment(sign_in("matlab"))
    warm_up_cell = "%%file warmUpExercise.m\n" + OCTAVE_VECTORISED["warmUpExercise.m"]
    markdown = "SECRET\nfunction t = gradientDescent(X)"
    files = {
        "computeCost.mlx": build_live_script(OCTAVE_VECTORISED["computeCost.m"]),
        "work.txt": build_notebook(warm_up_cell, kernel="matlab", markdown=markdown),
        "token.txt": "SECRET",
    }
    page.get_by_label("Choose a directory").set_input_files(write_tree(tmp_path / "a", files))
    page.get_by_role("button", name="Submit").click()
    page.wait_for_url("**/attempts/ex1/1")
    expect(page.locator(".total")).to_have_text("50 / 100")
    expect(page.locator("body")).to_contain_text("gradientDescent is in a text cell")
    stored_files = server.fetch_files("matlab", 1)
    live_script = zipfile.ZipFile(io.BytesIO(stored_files.pop("a/computeCost.mlx")))
    assert live_script.namelist() == ["matlab/document.xml"]
    assert list(stored_files) == ["a/work.txt"]
    assert b"SECRET" not in stored_files["a/work.txt"]


def test_dropped_file_becomes_next_attempt(sign_in):
    page = open_assignment(sign_in("dropped"))
    page.get_by_role("link", name="Attempt 1").click()
    page.get_by_role("link", name="Back to ex1").click()
    page.wait_for_url("**/assignments/ex1")
    expect(page.locator("#submit")).to_be_enabled()
    source = read_sample(CORRECT_SAMPLE)["ex1.py"]
    data_transfer = page.evaluate_handle(CREATE_DATA_TRANSFER, source)
    page.locator("#drop-zone").dispatch_event("drop", {"dataTransfer": data_transfer})
    page.get_by_role("button", name="Submit").click()
    page.wait_for_url("**/attempts/ex1/2")
    expect(page.locator(".total")).to_have_text("100 / 100")


def test_class_page_updates_itself(server, sign_in):
    row = sign_in("instructor").get_by_role("row").filter(has_text="<b>Bold</b> Name")
    expect(row).to_contain_text("No attempt yet")
    server.grade_attempt("watched", CORRECT_SAMPLE)
    expect(row.get_by_role("cell").nth(1)).to_have_text("100")


def test_instructor_downloads_grades(sign_in):
    page = sign_in("instructor")
    with page.expect_download() as download:
        page.get_by_role("link", name="grades.csv").click()
    assert "graded,50,100" in download.value.path().read_text()


def test_instructor_opens_student_report(sign_in):
    page = sign_in("instructor")
    page.get_by_role("row").get_by_role("link", name="graded").click()
    page.get_by_role("link", name="Attempt 1").click()
    page.wait_for_url("**/attempts/ex1/1?student=graded")
    expect(page.locator(".total")).to_have_text("50 / 100")


def open_other_link(server, page, *, accepts_switch):
    """Open the link of the student "other" in a browser that is signed in as someone else."""
    page.once("dialog", lambda dialog: dialog.accept() if accepts_switch else dialog.dismiss())
    page.goto("about:blank")
    # The page replaces itself after the dialog, and that document's URL has no query.
    link = server.read_credentials("other")["link"].replace("#", "?first#")
    page.goto(link, wait_until="commit")
    page.wait_for_url(server.url)


def test_declined_switch_keeps_user(server, sign_in):
    page = sign_in("visitor")
    open_other_link(server, page, accepts_switch=False)
    expect(page.locator(".account")).to_contain_text("visitor")


def test_stale_tab_cannot_submit(server, sign_in, tmp_path):
    first_page = open_assignment(sign_in("visitor"))
    write_tree(tmp_path, read_sample(CORRECT_SAMPLE))
    first_page.get_by_label("Choose files").set_input_files(tmp_path / "ex1.py")
    with first_page.context.new_page() as second_page:
        open_other_link(server, second_page, accepts_switch=True)
        expect(second_page.locator(".account")).to_contain_text("other")
    first_page.get_by_role("button", name="Submit").click()
    expect(first_page.get_by_role("status")).to_contain_text("now signed in as other")
    assert server.get_as("other", "attempts/ex1/1").status_code == 404
