"""A course that runs from an LMS: a real server, Chromium, and lti1p3platform on loopback."""

import html
import re
import sqlite3
import time
from contextlib import closing
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect
from support.environment import wait_until
from support.lti_course import LinkedCourse, LtiOnlyServer
from support.lti_platform import REGISTRATION_TOKEN, LoopbackPlatform
from support.server import CORRECT_SAMPLE, INCOMPLETE_FILES, WITHOUT_OCTAVE
from support.submissions import read_sample

# lti1p3platform passes PyJWT its keys in a deprecated form.
pytestmark = pytest.mark.filterwarnings("ignore:Passing a key that is not")

BLOCK_STORAGE_IN_FRAMES = """if (window.top !== window) {
    Object.defineProperty(window, "sessionStorage", { get() { throw new DOMException(); } });
}"""


def register_by_form(course):
    course.open_as_instructor("lms")
    section = course.page.locator("#manual-registration")
    section.locator("summary").click()
    launch_url, login_url, key_set_url, selection_url = section.locator("dd").all_inner_texts()
    course.platform.register_tool(login_url, launch_url, selection_url, key_set_url)
    for name, value in course.platform.get_form_values().items():
        section.locator(f"[name={name}]").fill(value)
    section.get_by_role("button", name="Save registration").click()
    expect(course.page.get_by_role("heading", name="Course")).to_be_visible()


def link_course(course):
    message = course.open_frame(user_id="teacher", action="select").get_by_role("alert")
    code = re.search(r"code (\w+)\.", message.inner_text())[1]
    course.open_as_instructor("lms")
    course.page.get_by_role("button", name=f"Link {code}").click()
    expect(course.page.get_by_text("Learners: 3")).to_be_visible()


def select_exercise(course):
    course.sign_out()
    frame = course.open_frame(user_id="teacher", action="select")
    frame.get_by_label("Points").fill("20")
    frame.get_by_role("button", name="Select ex1").click()
    expect(frame.get_by_text("Assignment saved")).to_be_visible()


@pytest.fixture(scope="module")
def course(tmp_path_factory, browser):
    """A course that was registered, linked and given a 20-point assignment in the browser."""
    expect.set_options(timeout=60_000)
    platform = LoopbackPlatform()
    platform.add_member("teacher", "instructor", name="Teacher")
    platform.add_member("helper", "assistant", name="Helper")
    platform.add_member("observer", "observer")
    platform.add_member("learner", name="<b>Learner</b>", email="learner@example.edu")
    platform.add_member("anonymous")
    platform.add_member("absent", email="absent@example.edu")
    directory = tmp_path_factory.mktemp("lti")
    environment = WITHOUT_OCTAVE | {"no_proxy": "localhost"}
    with LtiOnlyServer(directory, "", "--exercise", "ex1", **environment) as server:
        course = LinkedCourse(server, platform, browser.new_context().new_page())
        for step in (register_by_form, link_course, select_exercise):
            step(course)
        yield course
    platform.stop_server()
    assert "Traceback" not in server.read_log()


def test_selection_sets_both_maximums(course):
    [item] = course.platform.content_items
    assert (item["custom"], item["lineItem"]["scoreMaximum"]) == ({"exercise": "ex1"}, 20)
    course.add_graded_learner("scaled")
    course.wait_for_score("scaled", 50)
    assert course.platform.scores["scaled"][-1]["scoreMaximum"] == 20


def test_score_survives_outage_and_kill(course, tmp_path):
    with course.open_window(course.open_frame(user_id="learner")) as window:
        window.wait_for_url(f"{course.server.url}assignments/ex1")
        course.platform.stop_server()
        path = tmp_path / "ex1.py"
        path.write_text(INCOMPLETE_FILES["ex1.py"])
        expect(window.get_by_label("Choose files")).to_be_enabled()
        window.get_by_label("Choose files").set_input_files(path)
        expect(window.locator(".file-name")).to_have_text(["ex1.py"])
        window.get_by_role("button", name="Submit").click()
        window.wait_for_url("**/attempts/ex1/1")
        [cookie] = window.context.cookies()
    try:
        wait_until(lambda: "No response from" in course.get_status_row("learner"))
        headers = {"Authorization": f"Bearer {cookie['value']}"}
        course.send_attempt(headers, read_sample(CORRECT_SAMPLE))
        course.server.stop_process(kill=True)
    finally:
        course.platform.start_server()
    course.server.start_process()
    course.wait_for_score("learner", 100)
    assert len(course.platform.scores["learner"]) == 1
    wait_until(lambda: ">sent<" in course.get_status_row("learner"))
    assert "&lt;b&gt;Learner" in course.get_status_row("learner")


def test_top_level_launch_opens_class(course):
    course.page.goto(course.platform.build_login_url("helper"))
    course.page.wait_for_url(f"{course.server.url}class/ex1/")
    expect(course.page.get_by_text("absent@example.edu").first).to_be_visible()


def test_blocked_storage_opens_window(course):
    page = course.page.context.new_page()
    page.add_init_script(BLOCK_STORAGE_IN_FRAMES)
    blocked = LinkedCourse(course.server, course.platform, page)
    with page, blocked.open_window(blocked.open_frame(user_id="anonymous")) as window:
        window.wait_for_url(f"{course.server.url}assignments/ex1")
        expect(window.get_by_role("button", name="Sign out")).to_be_visible()


def test_selection_needs_no_storage(course):
    with course.page.context.new_page() as page:
        page.add_init_script(BLOCK_STORAGE_IN_FRAMES)
        blocked = LinkedCourse(course.server, course.platform, page)
        frame = blocked.open_frame(user_id="teacher", action="select")
        expect(frame.get_by_label("Points")).to_have_value("20")


def test_launch_from_another_browser_stops(course):
    login_page = course.server.client.get(course.platform.build_login_url("learner")).text
    course.sign_out()
    course.page.goto(html.unescape(re.search(r'data-url="([^"]+)"', login_page)[1]))
    expect(course.page.get_by_text("did not begin in this browser")).to_be_visible()
    assert course.page.context.cookies() == []


def test_only_platform_may_frame_launch(course):
    launch_page = course.post_launch(course.create_launch("learner"))
    other_page = course.server.get_as("instructor", "lms")
    policies = [page.headers["Content-Security-Policy"] for page in (launch_page, other_page)]
    assert policies == [f"frame-ancestors {course.platform.url}", "frame-ancestors 'none'"]


def test_override_reaches_learner_without_launch(course):
    course.sign_in("teacher")
    with course.server.settings_path.open("a") as file:
        file.write('\n[overrides."absent@example.edu"]\nscore = 5\ncomment = "Oral exam"\n')
    course.wait_for_score("absent", 25)
    page = course.post_launch(course.create_launch("teacher", action="select"))
    response = course.post_ticket("lti/selection", page, exercise="ex1", points="40")
    assert "cannot be scaled" in response.text


def test_matched_learner_gets_roster_grade(course):
    headers = course.server.build_headers("instructor")
    response = course.server.client.post(
        "api/course/students", json={"student": "s1"}, headers=headers
    )
    link_token = response.json()["link"].partition("#")[2]
    course.send_attempt({"Authorization": f"Bearer {link_token}"}, read_sample(CORRECT_SAMPLE))
    course.add_graded_learner("busy")
    assert course.post_action("match", learner="busy@example.edu", student="s1").status_code == 409
    course.platform.add_member("matched", email="matched@example.edu")
    course.sign_in("matched")
    assert course.post_action("match", learner="matched@example.edu", student="s1").is_success
    course.wait_for_score("matched", 100)


def test_ungraded_attempt_sends_nothing(course):
    course.platform.add_member("ungraded", email="ungraded@example.edu")
    course.send_attempt(course.sign_in("ungraded"), {"other.py": "def unrelated(): pass"})
    course.add_graded_learner("witness")
    course.wait_for_score("witness", 50)
    assert "No attempt has a score" in course.get_status_row("ungraded")
    assert course.platform.get_score("ungraded") is None


def test_held_grade_waits_for_release(course):
    course.post_action("hold", exercise="ex1", hold="yes")
    course.add_graded_learner("held")
    time.sleep(1)
    row, score = course.get_status_row("held"), course.platform.get_score("held")
    course.post_action("hold", exercise="ex1")
    assert ">held<" in row
    assert score is None
    course.wait_for_score("held", 50)


def test_refused_score_shows_reason(course):
    course.platform.score_failures["refused"] = (422, "The assignment is unpublished")
    course.add_graded_learner("refused")
    wait_until(lambda: ">refused<" in course.get_status_row("refused"))
    assert "The assignment is unpublished" in course.get_status_row("refused")
    del course.platform.score_failures["refused"]
    course.post_action("retry")
    course.wait_for_score("refused", 50)


def test_lms_learners_need_no_link(course):
    assert "No link yet" not in course.server.fetch_class_page()
    members_page = course.server.get_as("instructor", "course/members").text
    assert "absent@example.edu" in members_page
    assert "Issue the missing links" not in members_page


def test_removed_member_loses_session(course):
    course.platform.add_member("removed", "assistant")
    headers = course.sign_in("removed")
    del course.platform.members["removed"]
    course.post_action("members")
    assert course.server.client.get("class/ex1/", headers=headers).status_code == 401


def build_registration_query(platform, token=REGISTRATION_TOKEN):
    configuration_url = f"{platform.url}/configuration"
    return urlencode({"openid_configuration": configuration_url, "registration_token": token})


def test_registration_url_works_once(course):
    url = course.post_action("invitation", site_origin=course.platform.url).json()["message"]
    failed = course.server.client.get(f"{url}?{build_registration_query(course.platform, 'old')}")
    assert "Invalid registration token" in failed.text
    url += f"?{build_registration_query(course.platform)}"
    expect(course.open_frame(src=url).get_by_text("The grader is registered")).to_be_visible()
    assert course.server.client.get(url).status_code == 403
    [metadata] = course.platform.registered_tools
    assert metadata["jwks_uri"] == f"{course.server.url}lti/jwks"
    assert "client dynamic-1" in course.server.get_as("instructor", "lms").text


def test_unauthorized_registration_is_refused(course):
    tool_count = len(course.platform.registered_tools)
    path = f"lti/register/{'0' * 32}?{build_registration_query(course.platform)}"
    assert course.server.client.get(path).status_code == 403
    assert len(course.platform.registered_tools) == tool_count


def test_key_set_has_no_private_part(course):
    [key] = course.server.client.get("lti/jwks").json()["keys"]
    assert key.keys() == {"kty", "n", "e", "kid", "alg", "use"}


def test_backup_has_private_lti_database(course, tmp_path):
    assert course.server.run_command("--backup", tmp_path / "backup").returncode == 0
    for directory in (course.server.data_directory, tmp_path / "backup"):
        path = directory / "grader-lti.sqlite"
        assert path.stat().st_mode & 0o077 == 0
        with closing(sqlite3.connect(path)) as database:
            assert database.execute("PRAGMA user_version").fetchall() == [(1,)]
            assert database.execute("SELECT 1 FROM courses WHERE is_linked").fetchall() == [(1,)]
