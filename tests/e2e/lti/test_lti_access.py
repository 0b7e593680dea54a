"""The server refuses invalid launches, and each role gets only its own pages and actions."""

import jwt
import pytest
from support.lti_course import run_linked_course
from support.lti_platform import load_private_key

# lti1p3platform passes PyJWT its keys in a deprecated form.
pytestmark = pytest.mark.filterwarnings("ignore:Passing a key that is not")

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A linked course of ex1, with a member in each role."""
    with run_linked_course(tmp_path_factory.mktemp("lti"), "ex1") as course:
        course.platform.add_member("helper", "assistant")
        course.platform.add_member("observer", "observer")
        course.platform.add_member("learner")
        yield course


@pytest.mark.parametrize(
    ("changes", "key_name", "algorithm", "expected_text"),
    [
        ({}, "other", "RS256", "Signature verification failed"),
        ({}, "platform", "RS512", "alg value is not allowed"),
        ({}, None, "none", "alg value is not allowed"),
        ({"iss": "https://other.example"}, "platform", "RS256", "Invalid issuer"),
        ({"aud": "other"}, "platform", "RS256", "Audience"),
        ({"aud": ["client-1", "other"], "azp": "other"}, "platform", "RS256", "azp"),
        ({f"{CLAIM}deployment_id": "other"}, "platform", "RS256", "is not registered"),
        ({"exp": 1_000_000}, "platform", "RS256", "expired"),
        ({"nonce": "other"}, "platform", "RS256", "nonce does not belong"),
        ({f"{CLAIM}version": "1.1"}, "platform", "RS256", "claim/version"),
        ({"sub": ""}, "platform", "RS256", "sub"),
    ],
)
def test_invalid_token_is_refused(course, changes, key_name, algorithm, expected_text):
    form = course.create_launch("learner")
    claims = jwt.decode(form["id_token"], options={"verify_signature": False}) | changes
    headers = {"kid": jwt.get_unverified_header(form["id_token"])["kid"]}
    key = load_private_key(key_name) if key_name else None
    response = course.post_launch(form | {"id_token": jwt.encode(claims, key, algorithm, headers)})
    assert response.status_code == 400
    assert expected_text in response.text


def test_reused_nonce_is_refused(course):
    form = course.create_launch("learner")
    assert course.post_launch(form).status_code == 200
    assert "already used" in course.post_launch(form).text


def test_missing_state_is_refused(course):
    response = course.post_launch({"id_token": course.create_launch("learner")["id_token"]})
    assert response.status_code == 401
    assert "The state is missing" in response.text


def test_unknown_issuer_cannot_log_in(course):
    response = course.server.client.get("lti/login", params={"iss": "https://other.example"})
    assert response.status_code == 400


def test_cross_site_ticket_is_refused(course):
    page = course.post_launch(course.create_launch("learner"))
    assert course.post_ticket("lti/session", page, "cross-site").status_code == 403


def test_sign_in_ticket_cannot_select(course):
    page = course.post_launch(course.create_launch("teacher"))
    assert course.post_ticket("lti/selection", page, exercise="ex1", points="1").status_code == 401


@pytest.mark.parametrize("points", ["0", "nan", "ten"])
def test_invalid_points_are_refused(course, points):
    page = course.post_launch(course.create_launch("teacher", action="select"))
    response = course.post_ticket("lti/selection", page, exercise="ex1", points=points)
    assert "must be over 0" in response.text


@pytest.mark.parametrize(
    ("user_id", "options"),
    [
        ("teacher", {"course": "other"}),
        ("teacher", {"course": "other", "action": "select"}),
        ("learner", {"course": "other"}),
        ("learner", {"action": "select"}),
        ("helper", {"action": "select"}),
        ("observer", {}),
    ],
)
def test_unauthorized_launch_sees_nothing(course, user_id, options):
    response = course.post_launch(course.create_launch(user_id, **options))
    assert response.status_code == 403
    assert "ticket" not in response.text
    assert "ex1" not in response.text


@pytest.mark.parametrize(
    ("user_id", "expected_statuses"),
    [
        (None, [401, 401, 401]),
        ("learner", [403, 403, 403]),
        ("helper", [200, 200, 403]),
        ("teacher", [200, 200, 200]),
    ],
)
def test_staff_pages_require_role(course, user_id, expected_statuses):
    headers = course.sign_in(user_id) if user_id else {}
    paths = ("class/ex1/", "lms/grades/ex1", "lms")
    statuses = [course.server.client.get(path, headers=headers).status_code for path in paths]
    assert statuses == expected_statuses


@pytest.mark.parametrize("user_id", [None, "learner", "helper"])
def test_actions_require_instructor(course, user_id):
    headers = course.sign_in(user_id) if user_id else {}
    actions = ["invitation", "registration", "registration/1/delete", "course", "members", "match"]
    for action in [*actions, "hold", "retry", "line-item/delete"]:
        response = course.server.client.post(f"api/lms/{action}", json={}, headers=headers)
        assert response.status_code == (403 if user_id else 401), action


def test_oversized_forms_are_refused(course):
    assert course.post_launch({"state": "x" * 2**17}).status_code == 413
    assert course.server.client.post("api/lms/hold", content="{" * 2**17).status_code == 401
