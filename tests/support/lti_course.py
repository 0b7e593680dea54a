"""A server that is linked to the loopback platform."""

import html
import re
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlencode, urlsplit

from grader.submission import upload
from support.environment import wait_until
from support.lti_platform import LoopbackPlatform
from support.server import INCOMPLETE_FILES, WITHOUT_OCTAVE, ServerProcess


class LtiOnlyServer(ServerProcess):
    """A server without a roster file."""

    def _list_arguments(self):
        return ["serve", "--data", self.data_directory, "--tokens", self.tokens_path]


class LinkedCourse:
    """A server, a platform and a browser tab, and the steps of a launch without the browser."""

    def __init__(self, server, platform, page=None, exercise="ex1"):
        self.server, self.platform, self.page, self.exercise = server, platform, page, exercise

    def open_frame(self, **parameters):
        """Open the platform's course page, and return its iframe."""
        self.page.goto(f"{self.platform.url}/course?{urlencode(parameters)}")
        return self.page.frame_locator("iframe")

    def open_window(self, frame):
        """Click the frame's button, and return the window that opens."""
        with self.page.context.expect_page() as page_info:
            frame.get_by_text("Open in a new window").locator("visible=true").click()
        return page_info.value

    def sign_out(self):
        """Delete the cookies. A live page would then reload and abort the next navigation."""
        self.page.goto("about:blank")
        self.page.context.clear_cookies()

    def open_as_instructor(self, path):
        """Sign in with the instructor's link, and open `path`."""
        self.sign_out()
        headers = self.server.build_headers("instructor") | {"X-Grader": "1"}
        self.page.request.post(f"{self.server.url}api/session", headers=headers)
        self.page.goto(self.server.url + path)

    def create_launch(self, user_id, **options):
        """Return the form that the platform would post to the tool."""
        page = self.server.client.get(self.platform.build_login_url(user_id, **options)).text
        url = html.unescape(re.search(r'data-url="([^"]+)"', page)[1])
        return self.platform.create_launch(dict(parse_qsl(urlsplit(url).query)))

    def post_launch(self, form):
        """Return the tool's response to a launch's `form`."""
        return self.server.client.post("lti/launch", data=form)

    def post_ticket(self, path, page, fetch_site="same-origin", **fields):
        """Return the response to the form with the ticket in the response `page`."""
        fields["ticket"] = re.search(r'name="ticket" value="([^"]+)"', page.text)[1]
        response = self.server.client.post(
            path, data=fields, headers={"Sec-Fetch-Site": fetch_site}
        )
        self.server.client.cookies.clear()
        return response

    def sign_in(self, user_id):
        """Launch as a user, and return the headers that authenticate the session."""
        response = self.post_ticket("lti/session", self.post_launch(self.create_launch(user_id)))
        [token] = response.cookies.values()
        return {"Authorization": f"Bearer {token}"}

    def send_attempt(self, headers, files):
        """Upload text by file name, and wait until it is graded."""
        client = self.server.client
        contents = {name: text.encode() for name, text in files.items()}
        body = upload.encode_upload(contents, ["report.pdf"])
        path = f"api/{self.exercise}/attempts"
        number = client.post(path, content=body, headers=headers).json()["number"]
        wait_until(lambda: client.get(f"{path}/{number}", headers=headers).json()["report"])

    def add_graded_learner(self, user_id):
        """Enrol a learner who scores 50%, and return the session's headers."""
        self.platform.add_member(user_id, email=f"{user_id}@example.edu")
        headers = self.sign_in(user_id)
        self.send_attempt(headers, INCOMPLETE_FILES)
        return headers

    def post_action(self, action, **fields):
        """Return the response to one of the instructor's forms."""
        headers = self.server.build_headers("instructor")
        return self.server.client.post(f"api/lms/{action}", json=fields, headers=headers)

    def get_status_row(self, user_id):
        """Return the HTML of a learner's row on the page of sent grades."""
        page = self.server.get_as("instructor", f"lms/grades/{self.exercise}").text
        return next(row for row in page.split("<tr") if f"{user_id}@example.edu" in row)

    def wait_for_score(self, user_id, percent):
        """Wait until the platform has the user's score."""
        wait_until(lambda: self.platform.get_score(user_id) == percent)


@contextmanager
def run_linked_course(directory, exercise, *options):
    """Yield a `LinkedCourse` without a browser, whose only member is the instructor "teacher"."""
    platform = LoopbackPlatform()
    platform.add_member("teacher", "instructor")
    platform.content_items.append({"custom": {"exercise": exercise}})
    options = (*options, "--exercise", exercise)
    with LtiOnlyServer(directory, "", *options, no_proxy="localhost", **WITHOUT_OCTAVE) as server:
        course = LinkedCourse(server, platform, exercise=exercise)
        course.post_action("registration", **platform.get_form_values()).raise_for_status()
        paths = ("login", "launch", "launch", "jwks")
        platform.register_tool(*(f"{server.url}lti/{path}" for path in paths))
        page = course.post_launch(course.create_launch("teacher")).text
        course.post_action("course", code=re.search(r"code (\w+)\.", page)[1]).raise_for_status()
        yield course
    platform.stop_server()
    assert "Traceback" not in server.read_log()
