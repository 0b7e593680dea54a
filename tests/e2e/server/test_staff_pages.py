"""The staff's pages and forms, over HTTP and in Chromium. The tests share one server."""

import re
import shutil
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from support.environment import ROOT, wait_until
from support.server import (
    SEQUENTIAL_UPDATE_SAMPLE,
    WITHOUT_OCTAVE,
    ServerProcess,
    parse_student_rows,
)
from support.similar_sources import ORIGINAL

from grader.server.web import (
    course_pages,
    instructor_pages,
    member_api,
    similarity_pages,
    staff_api,
)

ROSTER = "student,name\nann,Ann Bell\nbob,<b>Bob</b>\ncy,Zoë Cy\n" + "".join(
    f"s{index},\n" for index in range(120)
)
#: The routes that an assistant may not use.
INSTRUCTOR_ROUTES = re.compile(
    r"GET .*/(settings|file|members|links\.csv)|POST .*/(file|regrade|course/.*)"
)
ROUTES = [
    f"{method} {route.path}"
    for module in (course_pages, instructor_pages, member_api, similarity_pages, staff_api)
    for route in module.router.routes
    for method in route.methods
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A server of a copy of ex1. ann and bob score 50, and s118 and s119 are a similar pair."""
    directory = tmp_path_factory.mktemp("staff")
    for name in ("exercises", "reference"):
        shutil.copytree(ROOT / name / "ex1", directory / "course" / name / "ex1")
    options = ["--course", directory / "course"]
    with ServerProcess(directory, ROSTER, *options, **WITHOUT_OCTAVE) as server:
        for student_key in ("ann", "bob"):
            server.grade_attempt(student_key, SEQUENTIAL_UPDATE_SAMPLE)
        for student_key in ("s118", "s119"):
            server.grade_attempt(student_key, {"work.py": ORIGINAL})
        yield server
    assert "Traceback" not in server.read_log()


def post_json(server, path, headers=None, **body):
    headers = headers or server.build_headers("instructor")
    return server.client.post(f"api/{path}", json=body, headers=headers)


def save_setting(server, key, value, original="", headers=None):
    field = {"key": key, "original": original, "value": value}
    return post_json(server, "class/ex1/settings", headers, fields=[field])


def build_link_headers(link):
    return {"Authorization": f"Bearer {link.partition('#')[2]}"}


def fetch_grade_rows(server):
    return parse_student_rows(server.get_as("instructor", "class/ex1/grades.csv").text)


@pytest.fixture(scope="module")
def assistant_headers(server):
    return build_link_headers(post_json(server, "course/assistants", name="Tam").json()["link"])


@pytest.fixture(autouse=True)
def restore_settings(server):
    text = server.settings_path.read_text()
    yield
    server.settings_path.write_text(text)


@pytest.fixture(scope="module")
def page(server, browser):
    """The instructor's tab, in a time zone 9 hours ahead of UTC."""
    expect.set_options(timeout=60_000)
    with browser.new_context(timezone_id="Asia/Tokyo", base_url=server.url) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(server.read_credentials("instructor")["link"])
        page.get_by_role("link", name="Gradebook").wait_for()
        yield page
    assert errors == []


def submit_form(page, label, expected_status="Saved."):
    button = page.get_by_role("button", name=label, exact=True)
    button.press("Enter")
    expect(button.locator("..").get_by_role("status")).to_contain_text(expected_status)


@pytest.mark.parametrize("route", ROUTES)
def test_route_checks_each_role(server, assistant_headers, route):
    method, path = route.format(exercise="ex1", student_key="ann").split()

    def get_status(headers):
        # A list is an invalid body for every route, so nothing is changed.
        body = [] if method == "POST" else None
        query = {"part": "computeCost", "group": "x", "first": "s118", "second": "s119"}
        response = server.client.request(method, path, params=query, json=body, headers=headers)
        return response.status_code

    allowed_statuses = (200, 422) if method == "POST" else (409,) if "import" in path else (200,)
    assistant_statuses = (403,) if INSTRUCTOR_ROUTES.fullmatch(route) else allowed_statuses
    assert get_status({}) == 401
    assert get_status(server.build_headers("ann")) == 403
    assert get_status(assistant_headers) in assistant_statuses
    assert get_status(server.build_headers("instructor")) in allowed_statuses


def test_cookie_alone_cannot_post(page):
    paths = [route.split()[1].format(exercise="ex1") for route in ROUTES if "POST" in route]
    assert {page.request.post(path, data={}).status for path in paths} == {403}


def test_authentication_precedes_body_parsing(server):
    headers = {"Content-Type": "application/json"}
    assert server.client.post("api/course/revoke", content="{", headers=headers).status_code == 401


def test_assistant_cannot_change_deadline(server, assistant_headers):
    assert (
        save_setting(server, ["deadline"], "2027-01-01", "", assistant_headers).status_code == 403
    )


def test_audit_log_names_each_author(server, assistant_headers):
    save_setting(server, ["comments", "cy"], "See me.", headers=assistant_headers)
    server.settings_path.write_text("weight = 7\n" + server.settings_path.read_text())
    text = server.get_as("instructor", "course/audit").text
    rows = [row for row in text.split("<tr")[1:] if "comments.cy" in row or "weight" in row]
    assert "a direct edit of the file" in rows[0]
    assert "Tam (assistant)" in rows[1]


def test_concurrent_edits_are_all_kept(server):
    keys = [f"s{index}" for index in range(8)]
    with ThreadPoolExecutor(8) as executor:
        list(executor.map(lambda key: save_setting(server, ["comments", key], key), keys))
    rows = fetch_grade_rows(server)
    assert [rows[key]["comment"] for key in keys] == keys


def test_invalid_edit_leaves_file_unchanged(server):
    text = server.settings_path.read_text()
    response = save_setting(server, ["late", "percent_per_day"], "10")
    assert "need a deadline" in response.json()["problem"]
    assert server.settings_path.read_text() == text


def test_stale_file_edit_is_rejected(server):
    response = post_json(server, "class/ex1/file", original="stale", text="")
    assert "Another user" in response.json()["problem"]


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [("opens", "2999-01-01", "not open"), ("max_attempts", "1", "limit")],
)
def test_admission_settings_reject_upload(server, key, value, message):
    save_setting(server, [key], value)
    with pytest.raises(AssertionError, match=message):
        server.send_attempt("ann", SEQUENTIAL_UPDATE_SAMPLE)


def test_links_file_has_current_link(server):
    old_headers = server.build_headers("s1")
    link = post_json(server, "course/reissue", owner="s1").json()["link"]
    post_json(server, "course/revoke", owner="s2")
    rows = parse_student_rows(server.get_as("instructor", "course/links.csv").text)
    assert (rows["s1"]["link"], rows["s2"]["link"]) == (link, "")
    assert server.client.get("", headers=old_headers).status_code == 401


def upload_roster(server, text, is_confirmed=True):
    """Return the JSON response to an upload of the roster `text`."""
    content = b64encode(text.encode()).decode()
    response = post_json(server, "course/roster", content=content).json()
    if is_confirmed and "question" in response:
        question = response["question"]
        return post_json(
            server, "course/roster", content=content, confirmed_question=question
        ).json()
    return response


def test_unconfirmed_roster_changes_nothing(server):
    response = upload_roster(server, ROSTER.replace("cy,", "dee,"), is_confirmed=False)
    assert "add: 1 (dee).\nStudents who lose access: 1 (cy)." in response["question"]
    assert server.roster_path.read_text() == ROSTER


@pytest.mark.parametrize(
    ("text", "message"),
    [("name\nann", "The uploaded file has no column"), ("student\nann", "settings of ex1")],
)
def test_invalid_roster_changes_nothing(server, text, message):
    save_setting(server, ["comments", "cy"], "See me.")
    assert message in upload_roster(server, text)["problem"]
    assert server.roster_path.read_text() == ROSTER


def test_replaced_roster_controls_access(server):
    upload_roster(server, ROSTER.replace("cy,", "dee,"))
    statuses = [server.get_as(key, "").status_code for key in ("ann", "cy", "dee")]
    server.roster_path.write_text(ROSTER)
    assert statuses == [200, 403, 200]
    (backup_path,) = server.data_directory.glob("previous-rosters/*.csv")
    assert backup_path.read_text() == ROSTER


def test_instructor_replaces_own_link(server, page):
    old_headers = server.build_headers("instructor")
    page.goto("course/members")
    page.get_by_role("button", name="Replace my link").press("Enter")
    expect(page.locator("#dialog-link")).to_be_visible()
    link = page.locator("#dialog-link").input_value()
    assert link == server.read_credentials("instructor")["link"]
    assert server.client.get("course/", headers=old_headers).status_code == 401
    assert page.request.get("course/members").ok


def test_forms_reach_grades_and_totals(server, page):
    page.goto("class/ex1/settings")
    page.get_by_label("Deadline").fill("2020-03-02T09:00")
    page.get_by_label("Penalty per day").fill("10")
    submit_form(page, "Save settings")
    page.goto("class/ex1/reports/ann.html")
    page.get_by_label("Extended deadline").fill("2999-01-01T09:00")
    submit_form(page, "Save extension")
    page.get_by_role("link", name="Next student").click()
    page.wait_for_url("**/bob.html")
    page.get_by_label("Total score").fill("80")
    page.get_by_label("Reason").fill("Appeal.")
    submit_form(page, "Save override")
    rows = fetch_grade_rows(server)
    assert (rows["ann"]["score"], rows["ann"]["late_minutes"]) == ("50", "")
    assert (rows["bob"]["override"], rows["bob"]["comment"]) == ("80", "Appeal.")
    totals = parse_student_rows(server.get_as("instructor", "course/totals.csv").text)
    assert [totals[key]["total_percent"] for key in ("ann", "bob", "cy")] == ["50", "80", "0"]
    submit_form(page, "Remove override")
    assert server.fetch_grades()["bob"] == "0"


def test_conflict_keeps_both_values(server, page):
    page.goto("class/ex1/reports/cy.html")
    save_setting(server, ["comments", "cy"], "First.")
    page.get_by_label("Comment").fill("Second.")
    submit_form(page, "Save comment", "“First.”")
    assert fetch_grade_rows(server)["cy"]["comment"] == "First."
    submit_form(page, "Save comment")
    assert fetch_grade_rows(server)["cy"]["comment"] == "Second."


def test_group_comment_reaches_its_students(server, page):
    page.goto("class/ex1/statistics")
    page.locator("[id^=mistake-] a").first.click()
    page.wait_for_url("**/group?*")
    page.get_by_label("Comment for all").fill("See lecture 3.")
    submit_form(page, "Save comment")
    rows = fetch_grade_rows(server)
    assert [key for key, row in rows.items() if "lecture 3" in row["comment"]] == ["ann", "bob"]
    assert "See lecture 3." in server.get_as("bob", "attempts/ex1/1").text


def test_table_searches_filters_and_sorts(page):
    page.goto("class/ex1/")
    links = page.locator("#data-table a")
    expect(links).to_have_count(100)
    page.get_by_label("Search").fill("zoe")
    expect(links).to_have_text(["cy"])
    page.get_by_label("Search").fill("")
    page.get_by_label("Show").select_option("not-submitted")
    expect(links.first).to_have_text("cy")
    page.get_by_role("button", name="Student").dblclick()
    expect(links.first).to_have_text("s117")


def test_live_update_keeps_focus_and_selection(server, page):
    page.goto("class/ex1/")
    page.get_by_role("button", name="Score").click()
    link = page.locator("#student-ann a")
    link.focus()
    link.evaluate("link => getSelection().selectAllChildren(link)")
    values = {"score": "99", "comment": "Appeal."}
    fields = [
        {"key": ["overrides", "ann", name], "original": "", "value": value}
        for name, value in values.items()
    ]
    post_json(server, "class/ex1/settings", fields=fields)
    expect(page.locator("#data-table tbody tr").nth(3)).to_contain_text("Appeal.")
    expect(link).to_be_focused()
    assert page.evaluate("getSelection().toString()") == "ann"


def test_added_student_can_sign_in(server, page):
    page.goto("course/members")
    page.get_by_label("Login or id").fill("newcomer")
    submit_form(page, "Add student", "Added.")
    headers = build_link_headers(page.locator("#dialog-link").input_value())
    assert server.client.get("api/exercise", headers=headers).json()["student"] == "newcomer"


@pytest.mark.parametrize(
    "path",
    [
        "class/ex1/",
        "class/ex1/statistics",
        "class/ex1/reports/ann.html",
        "class/ex1/pair?first=s118&second=s119",
    ],
)
def test_narrow_page_is_accessible(page, path):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(path)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    # The search keeps the table short, since the time that axe-core takes grows with it.
    if page.get_by_label("Search").count():
        page.get_by_label("Search").fill("ann")
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()


def test_invalid_exercise_cancels_regrade(server):
    path = server.directory / "course/exercises/ex1/exercise.py"
    text = path.read_text()
    path.write_text(f"{text}\n(")
    response = post_json(server, "class/ex1/regrade", new_seed=False)
    path.write_text(text)
    assert "exercise.py" in response.json()["problem"]
    assert server.fetch_grades()["ann"] == "50"


def test_regrade_lists_changed_grades(server):
    reference_path = next(server.directory.glob("course/reference/ex1/python/*.py"))
    reference_path.write_text(f"{reference_path.read_text()}\nwarmUpExercise = lambda: np.eye(4)\n")
    post_json(server, "class/ex1/regrade", new_seed=True).raise_for_status()
    wait_until(lambda: "Finished." in server.get_as("instructor", "class/ex1/regrade").text)
    text = server.get_as("instructor", "class/ex1/regrade").text
    assert re.findall(r">(\w+)</a></td><td[^>]*>(\d+)</td><td[^>]*>(\d+)<", text) == [
        ("ann", "50", "40"),
        ("bob", "50", "40"),
    ]
    assert server.fetch_grades()["ann"] == "40"
