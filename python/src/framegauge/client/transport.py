"""The REST API's requests and responses."""

import time
import uuid
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import quote, urlsplit

import requests

from ..errors import FramegaugeError

Fields = dict[str, Any]

CONNECT_SECONDS = 10
READ_SECONDS = 120
# Checking a large dataset's videos takes far longer than any read.
WRITE_SECONDS = 3600
LONGEST_PAUSE_SECONDS = 10


class Transport:
    def __init__(self, locate: Callable[[], tuple[str, str | None]], retry_seconds: float) -> None:
        """`locate` gives the server's URL and key. It is asked at each attempt, since a local one may restart."""
        self._locate = locate
        self._retry_seconds = retry_seconds

    def json(self, verb: str, path: str, fields: Fields, *, creates: bool = False) -> Any:
        return self._request(verb, path, fields, creates).json()

    def file(self, verb: str, path: str, fields: Fields) -> Iterator[bytes]:
        with self._request(verb, path, fields, stream=True) as response:
            try:
                yield from response.iter_content(2**16)
            except requests.RequestException as error:
                raise FramegaugeError("SERVER_UNREACHABLE", f"The download broke off: {error}") from error

    def pages(self, verb: str, path: str, fields: Fields, *, of: str) -> Iterator[Any]:
        while True:
            page = self.json(verb, path, fields)
            yield from page[of]
            if not page.get("nextPageToken"):
                return
            fields = {**fields, "pageToken": page["nextPageToken"]}

    def _request(
        self, verb: str, path: str, fields: Fields, creates: bool = False, stream: bool = False
    ) -> requests.Response:
        headers = {"idempotency-key": str(uuid.uuid4())} if creates else {}
        may_repeat = creates or verb != "POST"
        deadline = time.monotonic() + self._retry_seconds
        pause = 0.2
        while True:
            try:
                return self._send(verb, path, fields, headers, stream)
            except FramegaugeError as error:
                # A rate limit refuses a request before any of it is done.
                is_safe = error.is_transient and (may_repeat or error.status == 429)
                if not is_safe or time.monotonic() + pause > deadline:
                    raise
            time.sleep(pause)
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS)

    def _send(self, verb: str, path: str, fields: Fields, headers: dict[str, str], stream: bool) -> requests.Response:
        server, key = self._locate()
        given = {name: value for name, value in fields.items() if value is not None}
        in_path = {name: quote(str(given.pop(name)), safe="") for name in fields if f"{{{name}}}" in path}
        has_body = verb in ("POST", "PUT")
        query = {name: str(value).lower() if isinstance(value, bool) else value for name, value in given.items()}

        def authorize(request: requests.PreparedRequest) -> requests.PreparedRequest:
            if key:
                request.headers["authorization"] = f"Bearer {key}"
            return request

        with requests.Session() as session:
            # A proxy cannot reach this machine's loopback, and must not see its key.
            session.trust_env = urlsplit(server).hostname not in ("127.0.0.1", "localhost", "::1")
            try:
                response = session.request(
                    verb,
                    server + path.format(**in_path),
                    json=given if has_body else None,
                    params=None if has_body else query,
                    headers=headers,
                    auth=authorize,
                    stream=stream,
                    allow_redirects=False,
                    timeout=(CONNECT_SECONDS, WRITE_SECONDS if has_body else READ_SECONDS),
                )
                is_ours = stream or "json" in response.headers.get("content-type", "")
                if response.status_code < 300 and is_ours:
                    return response
                raise _refusal(server, response)
            except requests.exceptions.InvalidJSONError:
                raise
            except requests.RequestException as error:
                raise FramegaugeError("SERVER_UNREACHABLE", f"Cannot reach {server}: {error}") from error


def _refusal(server: str, response: requests.Response) -> FramegaugeError:
    status = response.status_code
    if "problem+json" in response.headers.get("content-type", "") and "reason" in (body := response.json()):
        return FramegaugeError(body["reason"], body["detail"], body.get("problems", []), status)
    message = f"{server} answered HTTP {status}, and not as a framegauge server does."
    return FramegaugeError("SERVER_UNEXPECTED", message, status=status)
