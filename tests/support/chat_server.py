"""A server on 127.0.0.1 that speaks OpenAI's chat protocol, and answers as a script tells it.

with ChatServer(lambda request: "yes" if "rain" in request.question else "no") as server:
    ...  # give server.url to the filter `llm`; server.requests has all that it sent
"""

import json
import ssl
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self


@dataclass
class Request:
    path: str
    headers: dict[str, str]
    body: dict[str, Any]
    client_port: int  # tells connections apart
    repeats: int = 0  # earlier requests with the same question

    @property
    def question(self) -> str:
        return str(self.body["messages"][-1]["content"])


@dataclass
class Response:
    status: int = 200
    body: Any = b""  # anything but bytes is sent as JSON
    headers: dict[str, str] = field(default_factory=dict)


def completion(
    content: Any, ending: str = "stop", tokens: tuple[int, int] | None = (10, 1), **message: Any
) -> Response:
    message = {"role": "assistant", "content": content, **message}
    body: dict[str, Any] = {"choices": [{"index": 0, "message": message, "finish_reason": ending}]}
    if tokens:
        body["usage"] = {"prompt_tokens": tokens[0], "completion_tokens": tokens[1]}
    return Response(body=body)


def failure(status: int, message: str = "it failed", retry_after: str | None = None) -> Response:
    headers = {} if retry_after is None else {"Retry-After": retry_after}
    return Response(status, {"error": {"message": message}}, headers)


# A text is the model's reply, and None drops the connection. Each connection has its own thread.
Script = Callable[[Request], Response | str | None]


class ChatServer(ThreadingHTTPServer):
    """It serves from the moment it is made."""

    request_queue_size = 512

    def __init__(self, script: Script, tls: ssl.SSLContext | None = None) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}/v1"
        self.script = script
        self.requests: list[Request] = []
        self.most_open = 0  # requests at one time
        self.closing = threading.Event()  # A script that hangs should wait for this.
        self._open = 0
        self._asked: dict[str, int] = {}
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()

    def answer(self, request: Request) -> Response | None:
        with self._lock:
            request.repeats = self._asked.get(request.question, 0)
            self._asked[request.question] = request.repeats + 1
            self.requests.append(request)
            self._open += 1
            self.most_open = max(self.most_open, self._open)
        try:
            response = self.script(request)
        finally:
            with self._lock:
                self._open -= 1
        return completion(response) if isinstance(response, str) else response

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), OSError):  # A client may hang up.
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: ChatServer

    def do_POST(self) -> None:
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, dict(self.headers), sent, self.client_address[1])
        response = self.server.answer(request)
        if response is None:
            self.close_connection = True
            return
        body = response.body
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response_only(response.status)
        for name, value in {"Content-Length": str(len(body)), **response.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
