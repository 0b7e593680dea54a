"""The client of the server's JSON API."""

import json
import urllib.request
from dataclasses import dataclass, field
from functools import cache
from http.client import HTTPException
from typing import Any, NamedTuple, cast
from urllib.parse import quote

from grader.errors import GraderError
from grader.exercise.model import ExerciseOutline
from grader.exercise.part import Part
from grader.report.model import Report
from grader.submission import upload
from grader.submission.upload import ApiError

TIMEOUT_SECONDS = 150
MAX_RESPONSE_BYTES = 2**25


@cache
def _get_opener(uses_tls: bool) -> urllib.request.OpenerDirector:
    """Return an opener that returns a response of any status, and so follows no redirect.

    A redirect would send the token to its target. `build_opener` would also load the system's
    certificates for plain HTTP, which takes longer than a request.
    """
    opener = urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.HTTPHandler())
    opener.add_handler(urllib.request.UnknownHandler())
    if uses_tls:
        opener.add_handler(urllib.request.HTTPSHandler())
        # A proxy could read the token in plain HTTP, so only HTTPS uses the system's proxies.
        opener.add_handler(urllib.request.ProxyHandler())
    return opener


class RemoteExercise(NamedTuple):
    """An exercise as the server describes it to one student."""

    outline: ExerciseOutline
    #: The owner of the token that was sent.
    student_key: str
    #: The maximum score with the server's weights. None if the server does not report it.
    max_score: float | None
    #: The names of the non-source files that an upload may contain.
    attachment_names: tuple[str, ...] = ()


@dataclass(frozen=True)
class ApiClient:
    """Sends requests to one server, with that server's token.

    Every method raises `ApiError` if the server rejects the request, and another `GraderError` if
    the server is unreachable or its response is invalid.
    """

    server_url: str
    token: str = field(repr=False)

    def _send_request(self, path: str, body: bytes | None) -> tuple[int, bytes]:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        request = urllib.request.Request(f"{self.server_url}api/{path}", body, headers)
        opener = _get_opener(uses_tls=self.server_url.startswith("https:"))
        with opener.open(request, timeout=TIMEOUT_SECONDS) as response:
            return response.status, response.read(MAX_RESPONSE_BYTES)

    def _request_json(self, path: str, body: bytes | None = None) -> dict[str, Any]:
        """Return the JSON response to a POST of `body`, or if `body` is None, to a GET."""
        try:
            status, content = self._send_request(path, body)
        except (OSError, HTTPException) as error:
            reason = getattr(error, "reason", error)
            raise GraderError(f"{self.server_url} does not respond: {reason}.") from error
        if 300 <= status < 400:
            raise GraderError(
                f"{self.server_url} redirects to another URL, and your token is never forwarded. "
                "Ask your instructor for the server's current URL."
            )
        try:
            response = json.loads(content)
        except ValueError, RecursionError:
            response = None
        match response:
            case {"format": int(version)} if version > upload.FORMAT_VERSION:
                raise GraderError(f"{self.server_url} runs a newer grader than yours. Upgrade.")
            case {"format": 1, "problem": str(error_message)}:
                raise ApiError(status, error_message)
            case {"format": 1} if status < 300:
                return cast(dict[str, Any], response)
        raise GraderError(f"{self.server_url} does not respond as a grader does (HTTP {status}).")

    def fetch_exercise(self, exercise_name: str | None) -> RemoteExercise:
        """Return the named exercise, or for None, the server's default exercise."""
        encoded_name = quote(exercise_name or "", safe="", errors="replace")
        response = self._request_json(f"exercise?name={encoded_name}")
        parts = [
            Part(
                part["signature"],
                part["points"],
                optional=part["optional"],
                aliases=part["aliases"],
                script=part.get("script", False),
            )
            for part in response["parts"]
        ]
        return RemoteExercise(
            ExerciseOutline(response["exercise"], response["title"], parts),
            response["student"],
            response.get("max_score"),
            tuple(response.get("attachments", ())),
        )

    def send_attempt(self, exercise_name: str, body: bytes) -> int:
        """Send an encoded upload, and return its attempt's number once the server has stored it."""
        response = self._request_json(f"{quote(exercise_name, safe='')}/attempts", body)
        return int(response["number"])

    def fetch_report(self, exercise_name: str, number: int) -> Report | None:
        """Return an attempt's report, or None if it is still pending when the long poll ends."""
        report = self._request_json(f"{quote(exercise_name, safe='')}/attempts/{number}")["report"]
        try:
            return Report.from_json(json.dumps(report)) if report else None
        except ValueError as error:
            raise GraderError("The report is from a newer grader than yours. Upgrade.") from error
