import json
import pickle
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from framegauge import Client, FramegaugeError


@pytest.fixture
def scripted():
    """A server that gives the listed replies in turn. None drops the connection."""
    replies, seen = [], []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("content-length", 0)))
            seen.append((self.path, self.headers))
            if reply := replies.pop(0):
                status, body = reply
                self.send_response(status)
                self.send_header("content-type", "text/html" if isinstance(body, str) else "application/json")
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield Client(f"http://127.0.0.1:{server.server_port}/", key="secret").api, replies, seen
        server.shutdown()


def test_a_create_is_repeated_under_one_idempotency_key(scripted):
    api, replies, seen = scripted
    replies += [None, (503, "away"), (201, {"name": "m"}), (201, {"name": "n"})]
    assert api.create_model(name="m") == {"name": "m"}
    api.create_model(name="n")
    first, second, third, other = (headers["idempotency-key"] for _, headers in seen)
    assert first == second == third != other
    assert seen[0][1]["authorization"] == "Bearer secret"


def test_another_post_is_repeated_only_after_a_rate_limit(scripted):
    api, replies, seen = scripted
    replies += [(429, "slow down"), None]
    with pytest.raises(FramegaugeError, match="SERVER_UNREACHABLE"):
        api.retry_evaluation(id="ev-1")
    assert len(seen) == 2


def test_a_name_stays_one_part_of_the_path(scripted):
    api, replies, seen = scripted
    replies.append((200, {}))
    api.get_checkpoint(model="org/model", checkpoint="a?b#{model}")
    assert seen[0][0] == "/v1/models/org%2Fmodel/checkpoints/a%3Fb%23%7Bmodel%7D"


def test_a_login_page_is_no_answer(scripted):
    api, replies, _ = scripted
    replies.append((200, "<html>"))
    with pytest.raises(FramegaugeError, match="SERVER_UNEXPECTED"):
        api.get_identity()


def test_loopback_goes_through_no_proxy(scripted, monkeypatch):
    api, replies, seen = scripted
    replies.append((200, {}))
    monkeypatch.setenv("http_proxy", api._transport._locate()[0])
    monkeypatch.setenv("no_proxy", "")
    api.get_identity()
    assert seen[0][0] == "/v1/identity"


def test_an_error_survives_a_trip_between_processes():
    error = pickle.loads(pickle.dumps(FramegaugeError("BAD", "No.", [{"message": "empty", "file": "a.csv", "row": 3}])))
    assert str(error) == "BAD: No.\n  a.csv: row 3: empty"
