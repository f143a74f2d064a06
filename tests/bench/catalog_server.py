"""Serves each server of a catalog file at a path of its own, so that all of them need no process."""

import json
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from processes import HOST, BenchmarkError

Json = dict[str, Any]


def _outcome(server: Json, request: Json) -> Json:
    if request["method"] == "initialize":
        return {
            "result": {
                "protocolVersion": request["params"]["protocolVersion"],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": server["name"], "version": "1"},
                "instructions": server["description"],
            }
        }
    if request["method"] == "tools/list":
        return {"result": {"tools": server["tools"]}}
    return {"error": {"code": -32601, "message": "Method not found"}}


@contextmanager
def serving_catalog(servers: Sequence[Json]) -> Iterator[str]:
    """Yield a URL, below which each server is at its index."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(HTTPStatus.OK if "id" in request else HTTPStatus.ACCEPTED)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            if "id" in request:
                outcome = _outcome(servers[int(self.path[1:])], request)
                answer = {"jsonrpc": "2.0", "id": request["id"], **outcome}
                self.wfile.write(json.dumps(answer).encode())

        def log_message(self, *_arguments: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 256

    with Server((HOST, 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://{HOST}:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def catalog_fleet(catalog: Path | None, copies: int) -> Iterator[Json]:
    """Serve a catalog file, and yield the entries of a fleet that has each server so many times."""
    if not catalog:
        raise BenchmarkError("this part needs --catalog")
    servers = json.loads(catalog.read_bytes())["servers"]
    with serving_catalog(servers) as url:
        yield {
            server["name"] + (f" {number}" if number else ""): {"url": f"{url}/{index}"}
            for number in range(copies)
            for index, server in enumerate(servers)
        }
