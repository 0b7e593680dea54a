"""Written parts and regrades, as lti1p3platform receives them. The tests share one server."""

import pytest
from support.lti_course import run_linked_course
from support.written_parts import (
    CORRECT_CODE,
    EXPLANATION,
    PLOT,
    create_pdf,
    write_written_exercise,
)

# lti1p3platform passes PyJWT its keys in a deprecated form.
pytestmark = pytest.mark.filterwarnings("ignore:Passing a key that is not")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A linked course whose exercise has 10 points for code, and 10 for a written part."""
    directory = tmp_path_factory.mktemp("lti")
    write_written_exercise(directory / "course")
    with run_linked_course(directory, "custom", "--course", directory / "course") as course:
        yield course


def submit_work(course, user_id, report_text=None, code=CORRECT_CODE):
    course.platform.add_member(user_id, email=f"{user_id}@example.edu")
    files = {"f.py": code} | ({"report.pdf": create_pdf(report_text)} if report_text else {})
    course.send_attempt(course.sign_in(user_id), files)


def post_as_instructor(course, path, **fields):
    headers = course.server.build_headers("instructor")
    course.server.client.post(path, json=fields, headers=headers).raise_for_status()


def save_points(course, user_id, points, attempt=1):
    fields = [{"key": [name], "original": "", "value": text} for name, text in points.items()]
    query = f"part=analysis&student={user_id}@example.edu&attempt={attempt}"
    post_as_instructor(course, f"api/class/custom/written?{query}", fields=fields)


def list_sent_points(course, user_id):
    return [score["scoreGiven"] for score in course.platform.scores.get(user_id, ())]


def wait_for_synchronization(course):
    """Wait until a new learner's score arrives, which follows every previous change."""
    user_id = f"witness{len(course.platform.members)}"
    submit_work(course, user_id)
    course.wait_for_score(user_id, 50)


def test_total_waits_for_written_part(course):
    submit_work(course, "ann", "First")
    save_points(course, "ann", {PLOT: "4"})
    wait_for_synchronization(course)
    assert "A written part is not scored yet." in course.get_status_row("ann")
    save_points(course, "ann", {EXPLANATION: "3"})
    course.wait_for_score("ann", 85)
    assert list_sent_points(course, "ann") == [17]


def test_unscored_resubmission_keeps_grade(course):
    submit_work(course, "bob", "First")
    save_points(course, "bob", {PLOT: "4", EXPLANATION: "6"})
    course.wait_for_score("bob", 100)
    submit_work(course, "bob", "Second")
    wait_for_synchronization(course)
    save_points(course, "bob", {PLOT: "1", EXPLANATION: "1"}, attempt=2)
    course.wait_for_score("bob", 60)
    assert list_sent_points(course, "bob") == [20, 12]


def test_regrade_reaches_platform(course):
    # It changes the reference, so it must be the module's last test.
    tripling_code = "def f(x): return 3 * x"
    submit_work(course, "cat", "First", tripling_code)
    save_points(course, "cat", {PLOT: "4", EXPLANATION: "1"})
    course.wait_for_score("cat", 25)
    (course.server.directory / "course/reference/custom/python/f.py").write_text(tripling_code)
    post_as_instructor(course, "api/class/custom/regrade")
    course.wait_for_score("cat", 75)
    assert list_sent_points(course, "cat") == [5, 15]
