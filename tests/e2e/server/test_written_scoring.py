"""Scoring written parts on a server, over HTTP and in Chromium. The tests share one server."""

import os
import re
from datetime import UTC, datetime

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from support.authoring import CASES, write_exercise
from support.environment import run_grader, wait_until
from support.server import WITHOUT_OCTAVE, ServerProcess, parse_student_rows
from support.written_parts import (
    CORRECT_CODE,
    EXPLANATION,
    PLOT,
    WRITTEN_OPTION,
    WRONG_CODE,
    create_pdf,
    write_written_exercise,
)

from grader.server.web import written_pages
from grader.submission import upload

STUDENT_KEYS = ["ann", "bob", *(f"s{index}" for index in range(20))]
#: Solves the exercise `other`, whose written part has the same file name.
OTHER_CODE = "def g(x): return 3 * x"
ROUTES = [
    f"{method} {route.path}".format(exercise="custom")
    for router in (written_pages.page_router, written_pages.api_router)
    for route in router.routes
    for method in route.methods
]


def submit_files(server, key, pdf=None, code=CORRECT_CODE, exercise="custom"):
    files = {name: text.encode() for name, text in [("f.py", code), ("Report.PDF", pdf)] if text}
    body, headers = upload.encode_upload(files, ["report.pdf"]), server.build_headers(key)
    response = server.client.post(f"api/{exercise}/attempts", content=body, headers=headers)
    return wait_for_report(server, key, exercise, response.json()["number"])


def move_from_other_exercise(server, key):
    response = server.client.post("api/other/attempts/1/move", headers=server.build_headers(key))
    return wait_for_report(server, key, "custom", response.json()["number"])


def wait_for_report(server, key, exercise, number):
    path = f"api/{exercise}/attempts/{number}"
    return wait_until(lambda: server.get_as(key, path).json()["report"])


def build_query(key, attempt=1):
    return f"?part=analysis&student={key}&attempt={attempt}"


def save_fields(server, key, values, attempt=1, headers=None):
    fields = [{"key": [name], "original": "", "value": text} for name, text in values.items()]
    path = f"api/class/custom/written{build_query(key, attempt)}"
    headers = headers or server.build_headers("instructor")
    return server.client.post(path, json={"fields": fields}, headers=headers).json()


def fetch_row(server, key, path="class/custom/grades.csv"):
    return parse_student_rows(server.get_as("instructor", path).text)[key]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    directory = tmp_path_factory.mktemp("written")
    write_written_exercise(directory / "course")
    definition = f"exercise = Exercise('Other', [Part('y = g(x)', 10, {CASES})], {WRITTEN_OPTION})"
    write_exercise(directory / "course", definition, {"python/g.py": OTHER_CODE}, "other")
    (directory / "course/exercises/default").write_text("custom")
    roster = "\n".join(["student", *STUDENT_KEYS])
    options = ["--course", directory / "course"]
    with ServerProcess(directory, roster, *options, **WITHOUT_OCTAVE) as server:
        server.settings_path = server.data_directory / "custom.toml"
        for key in ("ann", "bob"):
            submit_files(server, key, create_pdf(f"Report of {key}"))
        yield server
    assert "Traceback" not in server.read_log()


@pytest.fixture(scope="module")
def unused_keys():
    return STUDENT_KEYS[2:]


@pytest.fixture
def restored_settings(server):
    text = server.settings_path.read_text()
    yield
    server.settings_path.write_text(text)


@pytest.fixture
def student_key(server, unused_keys, restored_settings):
    """A student whose first attempt has correct code, and a report that is not scored."""
    key = unused_keys.pop()
    submit_files(server, key, create_pdf("First"))
    return key


@pytest.fixture
def scored_key(server, student_key):
    """The same, with 7.5 points for the report."""
    save_fields(server, student_key, {PLOT: "4", EXPLANATION: "3.5", "comment": "<b>Why?</b>"})
    return student_key


def test_missing_code_scores_zero(server, unused_keys):
    key = unused_keys.pop()
    report = submit_files(server, key, create_pdf("No code"), code=None)
    assert (report["incomplete_score"], fetch_row(server, key)["score"]) == (0, "")
    save_fields(server, key, {PLOT: "4", EXPLANATION: "3.5"})
    assert fetch_row(server, key)["score"] == "7.5"
    assert submit_files(server, key)["score"] == 17.5


def test_command_submits_lone_report(server, unused_keys, tmp_path):
    key, path = unused_keys.pop(), tmp_path / "Report.pdf"
    submit_files(server, key)
    path.write_text(create_pdf("Later"))
    variables = {"GRADER_TOKEN": server.read_credentials(key)["link"], "HOME": str(tmp_path)}
    result = run_grader("submit", path, env=os.environ | variables)
    assert "Report.pdf is sent without any code." in result.stderr
    save_fields(server, key, {PLOT: "4", EXPLANATION: "3.5"}, attempt=2)
    assert fetch_row(server, key)["score"] == "17.5"


@pytest.fixture(scope="module")
def assistant_headers(server):
    headers = server.build_headers("instructor")
    response = server.client.post("api/course/assistants", json={"name": "Tam"}, headers=headers)
    return {"Authorization": f"Bearer {response.json()['link'].partition('#')[2]}"}


@pytest.fixture(scope="module")
def page(server, browser):
    expect.set_options(timeout=60_000)
    with browser.new_context(base_url=server.url) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(server.read_credentials("instructor")["link"])
        page.get_by_role("link", name="Written parts").wait_for()
        yield page
    assert errors == []


def add_settings(server, text):
    server.settings_path.write_text(server.settings_path.read_text() + text)


def start_late_period(server, percent):
    deadline = f"deadline = {datetime.now(UTC).isoformat()}\n"
    server.settings_path.write_text(deadline + server.settings_path.read_text())
    add_settings(server, f"[late]\npercent_per_day = {percent}\n")


@pytest.mark.parametrize("route", ROUTES)
def test_route_admits_only_staff(server, assistant_headers, route):
    method, path = route.split()
    body = {"fields": []} if method == "POST" else None
    users = [{}, server.build_headers("ann"), assistant_headers, server.build_headers("instructor")]
    url = path + build_query("ann")
    statuses = [server.client.request(method, url, json=body, headers=h).status_code for h in users]
    allowed_status = 303 if path.endswith("next") else 200
    assert statuses == [401, 403, allowed_status, allowed_status]


def test_cookie_alone_cannot_score(page):
    path = f"api/class/custom/written{build_query('ann')}"
    assert page.request.post(path, data={"fields": []}).status == 403


def test_partly_scored_total_is_withheld(server, student_key):
    save_fields(server, student_key, {PLOT: "4"})
    assert fetch_row(server, student_key)["score"] == ""
    assert fetch_row(server, student_key, "course/totals.csv")["incomplete"] == "custom"
    assert "10 / 20 so far" in server.get_as(student_key, "attempts/custom/1").text


def test_scored_part_completes_total(server, scored_key):
    row = fetch_row(server, scored_key)
    assert (row["score"], row["max_score"], row["analysis"]) == ("17.5", "20", "7.5")
    assert "&lt;b&gt;Why?" in server.get_as(scored_key, "attempts/custom/1").text


def test_absent_file_scores_zero(server, unused_keys):
    assert submit_files(server, unused_keys.pop())["score"] == 10


def test_unchanged_or_omitted_file_keeps_score(server, scored_key):
    start_late_period(server, 50)
    submit_files(server, scored_key, create_pdf("First"))
    submit_files(server, scored_key, code=WRONG_CODE)
    assert fetch_row(server, scored_key)["score"] == "17.5"


def test_changed_file_is_scored_again(server, scored_key):
    assert submit_files(server, scored_key, create_pdf("Second"))["score"] is None
    save_fields(server, scored_key, {PLOT: "1", EXPLANATION: "1"}, attempt=2)
    assert fetch_row(server, scored_key)["score"] == "12"


def test_late_file_penalises_only_itself(server, scored_key):
    start_late_period(server, 10)
    submit_files(server, scored_key, create_pdf("Second"))
    save_fields(server, scored_key, {PLOT: "4", EXPLANATION: "6"}, attempt=2)
    assert fetch_row(server, scored_key)["score"] == "19"


def test_misdirected_file_keeps_score(server, scored_key):
    report = submit_files(server, scored_key, create_pdf("For other"), OTHER_CODE)
    assert report["other_exercise"] == "other"
    assert fetch_row(server, scored_key)["score"] == "17.5"


def test_moved_file_keeps_its_time(server, unused_keys, restored_settings):
    key, pdf = unused_keys.pop(), create_pdf("First")
    submit_files(server, key, pdf, exercise="other")
    start_late_period(server, 50)
    submit_files(server, key, pdf)
    save_fields(server, key, {PLOT: "4", EXPLANATION: "6"})
    assert fetch_row(server, key)["score"] == "10"
    move_from_other_exercise(server, key)
    assert fetch_row(server, key)["score"] == "20"


def test_moved_file_keeps_newer_one(server, unused_keys):
    key = unused_keys.pop()
    submit_files(server, key, create_pdf("Draft"), exercise="other")
    submit_files(server, key, create_pdf("Final"))
    save_fields(server, key, {PLOT: "4", EXPLANATION: "6"})
    assert move_from_other_exercise(server, key)["score"] == 20


@pytest.mark.parametrize("path", ["class/custom/", "course/gradebook"])
def test_download_warns_of_incomplete_totals(server, student_key, path):
    def fetch_incomplete_count():
        page = server.get_as("instructor", path).text
        return int(re.search(r'data-confirm="Incomplete totals: (\d+)\.', page)[1])

    initial_count = fetch_incomplete_count()
    save_fields(server, student_key, {PLOT: "4", EXPLANATION: "6"})
    assert fetch_incomplete_count() == initial_count - 1


def test_override_releases_total(server, student_key):
    add_settings(server, f'[overrides.{student_key}]\ncomment = "Oral."\nparts.analysis = 8\n')
    assert fetch_row(server, student_key)["score"] == "18"


def test_concurrent_edit_is_reported(server, scored_key, assistant_headers):
    response = save_fields(server, scored_key, {PLOT: "1"}, headers=assistant_headers)
    assert response["conflict"] == f"Another user has set {PLOT} to “4”."
    assert fetch_row(server, scored_key)["score"] == "17.5"


def test_audit_log_names_scorer(server, student_key, assistant_headers):
    save_fields(server, student_key, {PLOT: "2"}, headers=assistant_headers)
    newest_row = server.get_as("instructor", "course/audit").text.split("<tr")[2]
    assert "Tam (assistant)" in newest_row
    assert f"analysis of {student_key}, attempt 1: {PLOT}" in newest_row


def test_excessive_points_are_rejected(server):
    assert "from 0 to 4" in save_fields(server, "ann", {PLOT: "5"})["problem"]


def test_pdf_is_served_sandboxed(server):
    headers = server.get_as("instructor", f"class/custom/written/file{build_query('ann')}").headers
    assert headers["content-type"] == "application/pdf"
    assert headers["x-content-type-options"] == "nosniff"
    assert headers["content-security-policy"].startswith("sandbox; default-src 'none'")


def test_html_named_pdf_is_not_displayed(server, student_key):
    submit_files(server, student_key, "<html><p>Not a PDF</p></html>")
    path = f"class/custom/written/file{build_query(student_key, 2)}"
    assert server.get_as("instructor", path).headers["content-disposition"].startswith("attachment")


def test_keyboard_scores_and_advances(server, page):
    page.goto("class/custom/written/next?part=analysis")
    expect(page.get_by_role("form", name="Rubric")).to_be_focused()
    page.keyboard.type("10cPlot 2 is good.")
    expect(page.locator("#rubric-total")).to_have_text("4 / 10")
    page.keyboard.press("Control+Enter")
    page.wait_for_url("**student=bob")
    row = fetch_row(server, "ann")
    assert (row["score"], row["comment"]) == ("14", "analysis: Plot 2 is good.")


@pytest.mark.parametrize("path", ["", f"score{build_query('bob')}"])
def test_page_is_accessible_when_narrow(page, path):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(f"class/custom/written/{path}")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    results = Axe().run(page, options={"iframes": False, "resultTypes": ["violations"]})
    assert results.violations_count == 0, results.generate_report()


def test_regrade_keeps_written_scores(server, scored_key):
    headers = server.build_headers("instructor")
    server.client.post("api/class/custom/regrade", json={"new_seed": True}, headers=headers)
    assert wait_until(lambda: fetch_row(server, scored_key)["score"]) == "17.5"
