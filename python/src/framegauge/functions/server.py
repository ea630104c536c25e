"""A function as a model server."""

import contextlib
import json
import queue
import sys
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from .request import Answer, Reply, Request, read_request, to_answer, write_completion

Function = Callable[[Request], Reply] | Callable[[list[Request]], Sequence[Reply]]
Call = tuple[Request, Future[Answer]]

LARGEST_REQUEST_BYTES = 2**30
BATCH_WAIT_SECONDS = 0.05
TRACEBACK_CHARACTERS = 6000


def serve(
    function: Function, *, model: str, port: int = 8001, host: str = "127.0.0.1", batch_size: int | None = None
) -> None:
    """Serves the function until Ctrl+C. With `batch_size` it takes a list of requests, and returns a list."""
    with FunctionServer(function, model, host, port, batch_size) as server, contextlib.suppress(KeyboardInterrupt):
        print(f"Serving. To evaluate it: framegauge run --endpoint {server.url} --model {model} …", file=sys.stderr)
        while True:
            server.work(1)


class FunctionServer(ThreadingHTTPServer):
    """Requests arrive on other threads. The function runs in `work`, since PyTorch keeps its modes by thread."""

    request_queue_size = 1024

    def __init__(self, function: Function, model: str, host: str, port: int, batch_size: int | None) -> None:
        if batch_size is not None and batch_size < 1:
            raise ValueError("batch_size must be at least 1.")
        self.calls: queue.SimpleQueue[Call] = queue.SimpleQueue()
        super().__init__((host, port), _Handler)
        self.model = model
        self.url = f"http://{host}:{self.server_port}/v1"
        self._function: Callable[[Any], Any] = function
        self._batch_size = batch_size
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
        while not self.calls.empty():
            self.calls.get()[1].cancel()

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A caller that hangs up is no news.
        if not isinstance(sys.exc_info()[1], ConnectionError):
            super().handle_error(request, client_address)

    def work(self, seconds: float) -> None:
        """Answers requests for about this long."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            batch: list[Call] = []
            with contextlib.suppress(queue.Empty):
                while len(batch) < (self._batch_size or 1):
                    batch.append(self.calls.get(timeout=BATCH_WAIT_SECONDS if batch else left))
            if batch:
                self._answer(batch)

    def _answer(self, batch: list[Call]) -> None:
        try:
            answers = self._call([request for request, _ in batch])
        except Exception as error:
            if len(batch) == 1:
                # Only the text is kept, since the exception would keep the function's tensors alive.
                return batch[0][1].set_exception(_FunctionError(_describe(error)))
        else:
            for (_, future), answer in zip(batch, answers):
                future.set_result(answer)
            return
        # One bad request, or a batch too large for the GPU, must not fail the others.
        for call in batch:
            self._answer([call])

    def _call(self, requests: list[Request]) -> list[Answer]:
        if self._batch_size is None:
            return [to_answer(self._function(requests[0]))]
        replies = self._function(requests)
        if not isinstance(replies, list | tuple) or len(replies) != len(requests):
            raise TypeError(f"The function must return a list of {len(requests)}, and returned {replies!r:.200}")
        return [to_answer(reply) for reply in replies]


class _FunctionError(Exception):
    pass


def _describe(error: Exception) -> str:
    """The cause comes first, since a list shows only a failure's first line."""
    cause = f"{type(error).__name__}: {error}".splitlines()[0][:500]
    return f"The function raised {cause}\n{''.join(traceback.format_exception(error))[-TRACEBACK_CHARACTERS:]}"


class _Handler(BaseHTTPRequestHandler):
    server: FunctionServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        if self.path != "/v1/models":
            return self._refuse(404, "not_found", "This server has /v1/models and /v1/chat/completions.")
        listed = {"id": self.server.model, "object": "model", "owned_by": "framegauge-python"}
        self._reply(200, {"object": "list", "data": [listed]})

    def do_POST(self) -> None:
        length = self.headers.get("content-length", "")
        if self.path != "/v1/chat/completions":
            return self._refuse(404, "not_found", "This server has /v1/models and /v1/chat/completions.")
        # A web page can post to loopback, but not JSON without leave.
        if self.headers.get_content_type() != "application/json":
            return self._refuse(415, "invalid", "The body must be application/json.")
        if not length.isdecimal() or int(length) > LARGEST_REQUEST_BYTES:
            return self._refuse(413, "invalid", "A request needs a Content-Length of at most 1 GiB.")
        try:
            body = json.loads(self.rfile.read(int(length)))
            model, request = body["model"], read_request(body)
        except Exception as error:
            return self._refuse(400, "invalid", f"This is no chat request with text and images: {error!r}")
        if model != self.server.model:
            return self._refuse(404, "model_not_found", f"The model {model!r} does not exist here.")
        future: Future[Answer] = Future()
        self.server.calls.put((request, future))
        try:
            answer = future.result()
        except _FunctionError as error:
            return self._refuse(422, "function_failed", str(error))
        except Exception:
            return self._refuse(503, "stopping", "The server is stopping.")
        self._reply(200, write_completion(answer, model))

    def _refuse(self, status: int, code: str, message: str) -> None:
        self._reply(status, {"error": {"code": code, "message": message}})

    def _reply(self, status: int, body: object) -> None:
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        if status != 200:
            # The request's body may be unread.
            self.send_header("connection", "close")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_: Any, **__: Any) -> None:
        pass
