"""A course of three assignments and 300 students, run from the browser after `grader serve`."""

import re

import pytest
from playwright.sync_api import expect
from support.environment import ROOT, wait_until
from support.server import (
    CORRECT_SAMPLE,
    SEQUENTIAL_UPDATE_SAMPLE,
    WITHOUT_OCTAVE,
    ServerProcess,
    parse_student_rows,
)
from support.similar_sources import DISGUISED_COPY, ORIGINAL
from support.submissions import read_sample

from grader.submission.upload import encode_upload
from grader.workbooks import encode_workbook

STUDENT_KEYS = [f"s{index:03}" for index in range(300)]
WEIGHTS = {"ex1": 2, "descent": 1, "logistic": 1}
#: A similar pair's ex1, which scores 40.
PAIR_SOURCES = {"s000": ORIGINAL, "s001": DISGUISED_COPY}
#: This student submits ex1 in the browser. All other attempts use the API.
BROWSER_KEY = "s000"
#: By assignment. Everyone else submits it.
ABSENT_KEYS = {"ex1": ["s299"], "descent": ["s298", "s299"], "logistic": STUDENT_KEYS[290:]}
#: These students' ex1 has one known mistake, and scores 50.
MISTAKEN_KEYS = STUDENT_KEYS[100:150]


@pytest.fixture
def server(tmp_path):
    """A server whose roster is a placeholder."""
    options = [text for name in WEIGHTS for text in ("--exercise", name)]
    with ServerProcess(tmp_path, "student\nplaceholder\n", *options, **WITHOUT_OCTAVE) as server:
        yield server
    assert "Traceback" not in server.read_log()


@pytest.fixture
def open_tab(browser):
    """A function that returns a tab with its own cookies. The test fails after a script error."""
    expect.set_options(timeout=60_000)
    pages, errors = [], []

    def open_tab():
        page = browser.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("dialog", lambda dialog: dialog.accept())
        pages.append(page)
        return page

    yield open_tab
    for page in pages:
        page.close()
    assert errors == []


def follow_link(page, name):
    """Click the link `name`, and wait until the next page's scripts have run."""
    with page.expect_event("load"):
        page.get_by_role("link", name=name).first.click()


def open_private_link(page, link):
    page.goto(link, wait_until="commit")
    page.get_by_role("button", name="Sign out").wait_for()
    page.wait_for_load_state()


def save_form(page, button_name, values, expected_status="Saved."):
    for label, value in values.items():
        page.get_by_label(label).fill(value)
    button = page.get_by_role("button", name=button_name, exact=True)
    button.click()
    expect(button.locator("..").get_by_role("status")).to_contain_text(expected_status)


def download_rows(page, link_name):
    with page.expect_download() as download:
        page.get_by_role("link", name=link_name).click()
    return parse_student_rows(download.value.path().read_text())


def enrol_class(page):
    """Upload the roster as a workbook, and return the students' links by key."""
    follow_link(page, "Members")
    content = encode_workbook([["student", "name"], *([key, key.upper()] for key in STUDENT_KEYS)])
    roster_file = {"name": "class.xlsx", "mimeType": "application/zip", "buffer": content}
    page.get_by_label("Roster or gradebook").set_input_files(roster_file)
    save_form(page, "Replace roster", {}, "Links issued: 300.")
    return {key: row["link"] for key, row in download_rows(page, "students' links").items()}


def configure_first_assignment(page):
    """Give ex1 its weight and a deadline. The other assignments keep the defaults."""
    follow_link(page, "Settings")
    save_form(page, "Save settings", {"Weight": "2", "Deadline": "2999-01-01T09:00"})


def submit_in_browser(page, link, source):
    open_private_link(page, link)
    follow_link(page, "ex1 ·")
    expect(page.get_by_label("Choose files")).to_be_enabled()
    page.get_by_label("Name of a new file").fill("work.py")
    page.keyboard.press("Enter")
    page.keyboard.insert_text(source)
    page.get_by_role("button", name="Submit").click()
    expect(page.locator(".total")).to_have_text("40 / 100")


def submit_through_api(server, links):
    ex1_sources = dict.fromkeys(STUDENT_KEYS, read_sample(CORRECT_SAMPLE)["ex1.py"])
    ex1_sources |= dict.fromkeys(MISTAKEN_KEYS, read_sample(SEQUENTIAL_UPDATE_SAMPLE)["ex1.py"])
    sources = {"ex1": ex1_sources | PAIR_SOURCES}
    del sources["ex1"][BROWSER_KEY]
    for name in ("descent", "logistic"):
        reference_path = ROOT / f"reference/{name}/python/{name}.py"
        sources[name] = dict.fromkeys(STUDENT_KEYS, reference_path.read_text())
    for name, sources_by_key in sources.items():
        for key, source in sources_by_key.items():
            if key not in ABSENT_KEYS[name]:
                server.client.post(
                    f"api/{name}/attempts",
                    content=encode_upload({"work.py": source.encode()}),
                    headers={"Authorization": f"Bearer {links[key].partition('#')[2]}"},
                ).raise_for_status()


def review_first_assignment(page):
    """Comment on the common mistake, open the similar pair, and override the absent student."""
    follow_link(page, "Assignments")
    follow_link(page, "ex1 ·")
    follow_link(page, "Mistakes")
    with page.expect_event("load"):
        page.locator("[id^=mistake-] a").first.click()
    save_form(page, "Save comment", {"Comment for all": "See lecture 3."})
    follow_link(page, "Similarity")
    expect(page.locator("#data-table a")).to_have_text(["s000 and s001"])
    follow_link(page, "s000 and s001")
    expect(page.locator("mark", has_text="tidy up the derivative")).to_have_count(2)
    follow_link(page, "Students")
    page.get_by_label("Show").select_option("not-submitted")
    expect(page.locator("#data-table a")).to_have_text(ABSENT_KEYS["ex1"])
    follow_link(page, "s299")
    save_form(page, "Save override", {"Total score": "80", "Reason": "Oral examination."})
    follow_link(page, "Students")
    rows = download_rows(page, "grades.csv")
    assert [key for key, row in rows.items() if "lecture 3" in row["comment"]] == MISTAKEN_KEYS


def compute_expected_total(key):
    scores = {name: 0 if key in ABSENT_KEYS[name] else 100 for name in WEIGHTS}
    ex1_scores = dict.fromkeys(MISTAKEN_KEYS, 50) | dict.fromkeys(PAIR_SOURCES, 40)
    scores["ex1"] = (ex1_scores | {"s299": 80}).get(key, scores["ex1"])
    return sum(scores[name] * weight for name, weight in WEIGHTS.items()) / sum(WEIGHTS.values())


@pytest.mark.timeout(300)
def test_semester_needs_no_terminal(server, open_tab):
    instructor_page, student_page = open_tab(), open_tab()
    open_private_link(instructor_page, server.read_credentials("instructor")["link"])
    configure_first_assignment(instructor_page)
    links = enrol_class(instructor_page)
    submit_in_browser(student_page, links[BROWSER_KEY], PAIR_SOURCES[BROWSER_KEY])
    submit_through_api(server, links)
    gradebook_url = f"{server.url}course/gradebook"
    wait_until(lambda: "Attempts waiting" not in instructor_page.request.get(gradebook_url).text())
    review_first_assignment(instructor_page)

    report_html = student_page.request.get(student_page.url).text()
    assert "40 / 100" in report_html
    assert not re.search("s001|Similarity", report_html)

    follow_link(instructor_page, "Gradebook")
    rows = download_rows(instructor_page, "totals.csv")
    totals = {key: float(row["total_percent"]) for key, row in rows.items()}
    assert totals == {key: compute_expected_total(key) for key in STUDENT_KEYS}
