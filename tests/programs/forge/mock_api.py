"""What the mocks of both forges share: a local server with tokens, pages and planned failures."""

from __future__ import annotations

import json
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

Json = dict[str, Any]
TOKEN = "mock-token-5f1c"
# Smaller than any client asks for, so that every list of a few items has several pages.
PAGE_SIZE = 2
PEOPLE = ["author", "writer", "maintainer", "reader", "stranger", "robot", "gate"]


@dataclass
class Call:
    method: str
    path: str
    query: dict[str, str]
    body: Json


@dataclass
class Answer:
    status: int
    body: object = None
    headers: dict[str, str] = field(default_factory=dict)


class MockApi:
    """One pull request by `author`. The token belongs to `gate`."""

    name: str
    prefix: str
    longest_comment: int

    def __init__(self, head: str) -> None:
        self.head = head
        self.read_only = False
        self.calls: list[Call] = []
        self.comments: list[Json] = []
        self._failures: list[tuple[str, Answer]] = []
        self._ticks = 0
        self._server = HTTPServer(("127.0.0.1", 0), handler(self))
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def approve(self, name: str) -> None:
        raise NotImplementedError

    def withdraw(self, name: str) -> None:
        raise NotImplementedError

    def say(self, name: str, text: str) -> Json:
        raise NotImplementedError

    def route(self, call: Call) -> Answer:
        raise NotImplementedError

    def now(self) -> str:
        raise NotImplementedError

    def push(self, commit: str) -> None:
        self.head = commit

    def tick(self) -> str:
        self._ticks += 1
        return f"2026-03-01T10:{self._ticks // 60:02}:{self._ticks % 60:02}"

    def edit(self, comment: Json, text: str) -> None:
        comment.update(body=text, updated_at=self.now())

    def fail(self, pattern: str, answer: Answer, times: int = 9) -> None:
        """Gives `answer` to the next calls whose method, path and query match."""
        self._failures += [(pattern, answer)] * times

    def texts(self) -> list[str]:
        return [comment["body"] for comment in self.comments if not comment.get("system")]

    def writes(self) -> list[str]:
        return [call.method for call in self.calls if call.method != "GET"]

    def page(self, call: Call, items: Sequence[Json], under: str | None = None) -> Answer:
        number, last = int(call.query.get("page", 1)), max(1, -(-len(items) // PAGE_SIZE))
        pages = {"first": 1, **({"next": number + 1} if number < last else {}), "last": last}
        url = self.origin + self.prefix + call.path
        links = (f'<{url}?{urlencode({**call.query, "page": to})}>; rel="{rel}"' for rel, to in pages.items())
        part = items[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
        body = {"total_count": len(items), under: part} if under else part
        return Answer(200, body, {"Link": ", ".join(links)})

    def answer(self, method: str, target: str, authorization: str, body: Json) -> Answer:
        url = urlsplit(target)
        call = Call(method, url.path.removeprefix(self.prefix), dict(parse_qsl(url.query)), body)
        self.calls.append(call)
        if authorization != f"Bearer {TOKEN}":
            return Answer(401, {"message": "The token is unknown."})
        for failure in self._failures:
            if re.search(failure[0], f"{method} {target}"):
                self._failures.remove(failure)
                return failure[1]
        if method != "GET" and self.read_only:
            return Answer(403, {"message": "The token may only read."})
        if len(body.get("body", "")) > self.longest_comment:
            return Answer(422, {"message": "The comment is too long."})
        return self.route(call)


def handler(api: MockApi) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def respond(self) -> None:
            sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
            answer = api.answer(self.command, self.path, self.headers.get("Authorization", ""), sent)
            self.send_response(answer.status)
            for name, value in answer.headers.items():
                self.send_header(name, value)
            self.end_headers()
            if answer.body is not None:
                body = answer.body
                self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

        do_GET = do_POST = do_PUT = do_PATCH = respond

        def log_message(self, *_: object, **__: object) -> None:
            pass

    return Handler
