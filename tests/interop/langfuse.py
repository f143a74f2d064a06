"""A stand-in for Langfuse's HTTP API, and the real langfuse-agent in front of it."""

import base64
import json
import secrets
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from typing import Any
from urllib.parse import parse_qsl, urlsplit

TRACES = "/api/public/traces"
# Part of every text in a trace, and of every refusal.
CONTENT = "confidential"


def trace(number: int) -> dict[str, Any]:
    """A row with core fields, for which Langfuse gives the others as empty or -1."""
    return {
        "id": f"{CONTENT}-id-{number}",
        "timestamp": f"2026-01-0{number}T12:00:00.000Z",
        "name": f"{CONTENT} name {number}",
        "userId": f"{CONTENT} user",
        "sessionId": f"{CONTENT} session",
        "environment": "default",
        "tags": [f"{CONTENT} tag"],
        "input": None,
        "output": None,
        "metadata": {},
        "observations": [],
        "scores": [],
        "latency": -1,
        "totalCost": -1,
    }


class Langfuse:
    """It answers with `status` and `rows` traces, whatever the limit. It ends with `cleanup`."""

    def __init__(self, cleanup: ExitStack) -> None:
        self.public_key = f"pk-lf-{secrets.token_hex(16)}"
        self.secret_key = f"sk-lf-{secrets.token_hex(16)}"
        self.answering = Event()
        self.reset()
        server = cleanup.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        server.langfuse = self
        self.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.05]).start()
        cleanup.callback(server.shutdown)
        cleanup.callback(self.answering.set)

    def reset(self) -> None:
        self.requests: list[tuple[str, str, dict[str, str]]] = []
        self.status = 200
        self.rows = 1
        self.answering.set()

    def agent(self, program: str, **variables: str) -> dict[str, Any]:
        """The entry of a langfuse-agent that knows no other host than this one."""
        return {
            "command": program,
            "env": {
                "LANGFUSE_HOST": self.url,
                "LANGFUSE_PUBLIC_KEY": self.public_key,
                "LANGFUSE_SECRET_KEY": self.secret_key,
                "LANGFUSE_KG_AUTO_INGEST": "false",
                "FASTMCP_CHECK_FOR_UPDATES": "off",
                **variables,
            },
        }

    def answer(self, method: str, target: str, authorization: str | None) -> tuple[int, Any]:
        address = urlsplit(target)
        query = dict(parse_qsl(address.query))
        self.requests.append((method, address.path, query))
        self.answering.wait()
        keys = base64.b64encode(f"{self.public_key}:{self.secret_key}".encode()).decode()
        status = self.status
        if authorization != f"Basic {keys}":
            status = 401
        elif (method, address.path) != ("GET", TRACES):
            status = 404
        if status != 200:
            return status, {"message": f"A {CONTENT} refusal"}
        pages = {"page": 1, "limit": int(query.get("limit", 50)), "totalPages": 1}
        rows = [trace(number) for number in range(self.rows, 0, -1)]
        return 200, {"data": rows, "meta": pages | {"totalItems": self.rows}}


class Handler(BaseHTTPRequestHandler):
    def respond(self) -> None:
        langfuse = self.server.langfuse
        status, answer = langfuse.answer(self.command, self.path, self.headers["Authorization"])
        body = json.dumps(answer).encode()
        # A client that was kept waiting may have left.
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

    def log_message(self, *_: Any) -> None:
        pass
