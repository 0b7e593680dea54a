"""An LMS on loopback, around the independent library lti1p3platform.

The library creates the launches, and verifies the tool's tokens and deep linking responses. This
module adds HTTP, a gradebook with Moodle's or Canvas's rules, and dynamic registration.
"""

import html
import json
import threading
from datetime import datetime
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import jwt
from cryptography.hazmat.primitives import serialization
from jwcrypto.jwk import JWK
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.membership import Context
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request
from lti1p3platform.score import UpdateScoreStatus
from lti1p3platform.service_connector import AssignmentsGradesService, NamesRoleProvisioningService

CLIENT_ID = "client-1"
DEPLOYMENT_ID = "deployment-1"
COURSE_ID = "course-1"
REGISTRATION_TOKEN = "registration-token"
MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"
ROLES = {
    "learner": [f"{MEMBERSHIP}#Learner"],
    "instructor": [f"{MEMBERSHIP}#Instructor"],
    "assistant": [f"{MEMBERSHIP}#Instructor", f"{MEMBERSHIP}/Instructor#TeachingAssistant"],
    "observer": [f"{MEMBERSHIP}#Mentor"],
}
MEMBER_PAGE_SIZE = 2


@cache
def generate_key_pair(name):
    """Return the private and the public PEM of the key `name`."""
    key = JWK.generate(kty="RSA", size=2048)
    return key.export_to_pem(private_key=True, password=None).decode(), key.export_to_pem().decode()


@cache
def load_private_key(name):
    """Return the private key `name`, without the slow validation that PyJWT repeats for a PEM."""
    pem = generate_key_pair(name)[0].encode()
    return serialization.load_pem_private_key(pem, None, unsafe_skip_rsa_key_validation=True)


class CachedRegistration(Registration):
    """Signs with a key that is parsed once."""

    def get_kid(self):
        return self.get_jwks()[0]["kid"]

    def get_platform_private_key(self):
        return load_private_key("platform")


class PlatformConfiguration(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, registration):
        self._registration = registration

    def get_registration_by_params(self):
        return self._registration


class PlatformRequest(Request):
    def build_metadata(self, request):
        return request


class PlatformLogin(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return url


class PlatformLaunch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data):
        return launch_data


class ScoreService(AssignmentsGradesService):
    find_lineitems = find_lineitem = create_lineitem = None
    update_lineitem = delete_lineitem = get_results = None

    def update_score(self, line_item_id, score):
        return UpdateScoreStatus.SUCCESS


class MemberService(NamesRoleProvisioningService):
    def get_context_by_id(self):
        return Context(id=COURSE_ID, label="NM", title="Numerical Methods")

    def get_member_data_page(self, page="0"):
        start = int(page) * MEMBER_PAGE_SIZE
        return {"content": self.members[start : start + MEMBER_PAGE_SIZE], "has_next": False}


def render_post_page(url, fields):
    """Return a page that posts `fields` to `url` when it loads."""
    inputs = "".join(
        f'<input type="hidden" name="{name}" value="{html.escape(value)}">'
        for name, value in fields.items()
    )
    form = f'<form method="post" action="{html.escape(url)}">{inputs}</form>'
    return f"{form}<script>document.forms[0].submit()</script>"


class PlatformHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        is_json = "json" in self.headers.get("Content-Type", "")
        request = {
            "method": self.command,
            "path": url.path,
            "headers": self.headers,
            "get_data": dict(parse_qsl(url.query)),
            "form_data": {} if is_json else dict(parse_qsl(body)),
            "json": json.loads(body) if is_json else None,
        }
        status, content, headers = self.server.platform.handle_request(PlatformRequest(request))
        self.send_response(status)
        is_html = isinstance(content, str)
        self.send_header("Content-Type", "text/html" if is_html else "application/json")
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((content if is_html else json.dumps(content)).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


class LoopbackPlatform:
    """A platform at `localhost`, which is another site than a tool at 127.0.0.1."""

    def __init__(self):
        self.port = 0
        self.start_server()
        self.url = f"http://localhost:{self.port}"
        # As in Moodle, the URL has a query string.
        self.line_item_url = f"{self.url}/lineitem?type_id=1"
        private_pem, public_pem = generate_key_pair("platform")
        self.registration = CachedRegistration().set_iss(self.url).set_client_id(CLIENT_ID)
        self.registration.set_deployment_id(DEPLOYMENT_ID)
        self.registration.set_platform_private_key(private_pem).set_platform_public_key(public_pem)
        self.configuration = PlatformConfiguration(registration=self.registration)
        #: NRPS entries, by user id.
        self.members = {}
        #: The accepted scores of each user id, oldest first.
        self.scores = {}
        #: The status and body that replace the response to a score, by user id.
        self.score_failures = {}
        self.content_items, self.registered_tools = [], []
        self.token_count = 0

    def start_server(self):
        """Listen, on the previous port if there is one."""
        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), PlatformHandler)
        self._server.platform, self.port = self, self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def stop_server(self):
        """Refuse connections until `start_server`."""
        self._server.shutdown()
        self._server.server_close()

    def register_tool(self, login_url, launch_url, deep_linking_url, key_set_url):
        """Store the tool's URLs, as an administrator does."""
        self.registration.set_oidc_login_url(login_url).set_launch_url(launch_url)
        self.registration.set_deeplink_launch_url(deep_linking_url)
        self.registration.set_tool_key_set_url(key_set_url)

    def get_form_values(self):
        """Return the fields of the tool's registration form."""
        return {
            "site_origin": self.url,
            "issuer": self.url,
            "client_id": CLIENT_ID,
            "deployment_id": DEPLOYMENT_ID,
            "authorization_url": f"{self.url}/authorize",
            "token_url": f"{self.url}/token",
            "key_set_url": f"{self.url}/jwks",
        }

    def add_member(self, user_id, role="learner", **fields):
        """Enrol a user. `fields` may have `name` and `email`."""
        self.members[user_id] = {"user_id": user_id, "roles": ROLES[role], **fields}

    def get_score(self, user_id):
        """Return the user's score as a percentage, or None."""
        if user_id not in self.scores:
            return None
        score = self.scores[user_id][-1]
        return 100 * score["scoreGiven"] / score["scoreMaximum"]

    def build_login_url(self, user_id, action="launch", course=COURSE_ID):
        """Return the tool's login URL for `action`, which is "launch" or "select"."""
        login = PlatformLogin(None, self.configuration)
        login.set_lti_message_hint(f"{action} {course}")
        if action == "select":
            login.set_deeplinking_launch_url()
        return login.initiate_login(user_id)

    def create_launch(self, parameters):
        """Return the fields `state` and `id_token` for an authorization request's `parameters`."""
        assert parameters["redirect_uri"] == self.registration.get_launch_url()
        action, course = parameters["lti_message_hint"].split()
        member = self.members[parameters["login_hint"]]
        launch = PlatformLaunch(PlatformRequest({"get_data": parameters}), self.configuration)
        details = member.get("name"), member.get("email")
        launch.set_user_data(member["user_id"], member["roles"], *details)
        launch.set_launch_context_claim(course, context_title="Numerical Methods")
        launch.set_nrps(f"{self.url}/members")
        if action == "select":
            launch.set_dl(f"{self.url}/return", extra_data={"draft": 7})
        else:
            launch.set_resource_link_claim("link-1")
            launch.set_custom_parameters_claim(self.content_items[-1]["custom"])
            launch.set_ags(f"{self.url}/lineitems", self.line_item_url)
        launch_data = launch.lti_launch()
        return {name: launch_data[name] for name in ("state", "id_token")}

    def handle_request(self, request):
        """Return the status, the content and the headers of the response."""
        match request.path:
            case "/course":
                url = request.get_data.get("src") or self.build_login_url(**request.get_data)
                return 200, f'<iframe width=800 height=600 src="{html.escape(url)}"></iframe>', {}
            case "/authorize":
                fields = self.create_launch(request.get_data)
                return 200, render_post_page(request.get_data["redirect_uri"], fields), {}
            case "/jwks":
                return 200, self.configuration.get_jwks(), {}
            case "/token":
                return 200, self._issue_token(request.form_data), {}
            case "/return":
                return 200, self._accept_selection(request.form_data), {}
            case "/lineitem/scores" if request.get_data == {"type_id": "1"}:
                return *self._accept_score(request), {}
            case "/members":
                return self._list_members(request)
            case "/configuration" | "/register":
                return *self._register_dynamically(request), {}
        return 404, "", {}

    def _issue_token(self, form):
        claims = self.configuration.tool_validate_and_decode(form["client_assertion"])
        assert (claims["iss"], claims["sub"]) == (CLIENT_ID, CLIENT_ID)
        assert claims["aud"] == f"{self.url}/token"
        self.token_count += 1
        return self.configuration.get_access_token(form)

    def _accept_selection(self, form):
        claims = jwt.decode(form["JWT"], options={"verify_signature": False})
        assert (claims["iss"], claims["aud"]) == (CLIENT_ID, self.url)
        assert claims["https://purl.imsglobal.org/spec/lti-dl/claim/data"] == {"draft": 7}
        self.content_items += self.configuration.validate_deeplinking_resp(form)
        return "Assignment saved"

    def _accept_score(self, request):
        assert request.headers["Content-Type"] == "application/vnd.ims.lis.v1.score+json"
        service = ScoreService(request, self.configuration, f"{self.url}/lineitems")
        response = service.handle_resp(service.handle_update_score, line_item_id="1")
        score, user_id = request.json, request.json["userId"]
        if response.code >= 300:
            return response.code, response.message
        if user_id in self.score_failures:
            return self.score_failures[user_id]
        # Moodle compares whole seconds.
        seconds = [
            int(datetime.fromisoformat(each["timestamp"]).timestamp())
            for each in (score, *self.scores.get(user_id, ()))
        ]
        if any(previous >= seconds[0] for previous in seconds[1:]):
            return 409, "Refusing score with an earlier timestamp"
        self.scores.setdefault(user_id, []).append(score)
        return 200, {}

    def _list_members(self, request):
        service = MemberService(request, self.configuration, f"{self.url}/members")
        service.members = list(self.members.values())
        response = service.handle_resp(service.handle_get_members)
        next_page = int(request.get_data.get("page", 0)) + 1
        headers = {}
        if next_page * MEMBER_PAGE_SIZE < len(self.members):
            headers["Link"] = f'<{self.url}/members?page={next_page}>; rel="next"'
        return response.code, response.result, headers

    def _register_dynamically(self, request):
        # Canvas requires the token for both requests.
        if request.headers["Authorization"] != f"Bearer {REGISTRATION_TOKEN}":
            return 401, "Invalid registration token"
        if request.path == "/register":
            self.registered_tools.append(request.json)
            return 201, {**request.json, "client_id": f"dynamic-{len(self.registered_tools)}"}
        return 200, {
            "issuer": self.url,
            "authorization_endpoint": f"{self.url}/authorize",
            "token_endpoint": f"{self.url}/token",
            "jwks_uri": f"{self.url}/jwks",
            "registration_endpoint": f"{self.url}/register",
            "https://purl.imsglobal.org/spec/lti-platform-configuration": {
                "product_family_code": "canvas"
            },
        }
