"""A stdio MCP server of either era, whose tools each set off one feature.

Its arguments are the era, and how many further tools, resources, templates and prompts it lists.
"""

import json
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]

VERSIONS = {"legacy": "2025-11-25", "modern": "2026-07-28"}
META = "io.modelcontextprotocol/"
WATCHED = "bench://watched"
TOOLS = ("echo", "progress", "ask", "update", "grow")
CAPABILITIES = {
    "tools": {"listChanged": True},
    "resources": {"subscribe": True},
    "prompts": {},
}


def entry(era: str, listed: int = 0) -> Json:
    """Return the entry that runs this server."""
    return {"command": sys.executable, "args": ["-B", str(Path(__file__)), era, str(listed)]}


def _send(message: Json) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def _text(text: str) -> Json:
    return {"content": [{"type": "text", "text": text}]}


class Server:
    """Handles one request at a time."""

    def __init__(self, era: str, listed: int) -> None:
        """List `listed` more of each family."""
        self._is_modern = era == "modern"
        self._names = [f"item{number}" for number in range(listed)]
        self._tools = [*TOOLS, *self._names]
        self._subscription: Json = {}

    def handle(self, request: Json) -> None:
        """Answer a request, unless it is one that stays open."""
        method, params = request["method"], request.get("params", {})
        if method == "subscriptions/listen":
            self._subscription = {"_meta": {META + "subscriptionId": request["id"]}}
            honoured = {"notifications": params["notifications"]}
            self._notify("subscriptions/acknowledged", honoured | self._subscription)
        elif (result := self._result(method, params)) is None:
            _send({"id": request["id"], "error": {"code": -32601, "message": "Method not found"}})
        else:
            kind = {"resultType": "complete"} if self._is_modern else {}
            _send({"id": request["id"], "result": kind | result})

    def _result(self, method: str, params: Json) -> Json | None:
        match method:
            case "server/discover" if self._is_modern:
                return {"supportedVersions": [VERSIONS["modern"]], "capabilities": CAPABILITIES}
            case "initialize" if not self._is_modern:
                return {
                    "protocolVersion": VERSIONS["legacy"],
                    "capabilities": CAPABILITIES,
                    "serverInfo": {"name": "features", "version": "1"},
                }
            case "tools/call":
                return self._call(params)
            case "resources/read":
                return {"contents": [{"uri": params["uri"], "text": "read"}]}
            case "prompts/get":
                return {"messages": [{"role": "user", "content": {"type": "text", "text": "got"}}]}
            case "ping" | "resources/subscribe" | "resources/unsubscribe":
                return {}
        return self._list(method)

    def _list(self, method: str) -> Json | None:
        names = self._names
        match method:
            case "tools/list":
                schema = {"inputSchema": {"type": "object"}}
                return {"tools": [{"name": name, **schema} for name in self._tools]}
            case "resources/list":
                uris = [WATCHED, *(f"bench://{name}" for name in names)]
                return {"resources": [{"uri": uri, "name": uri} for uri in uris]}
            case "resources/templates/list":
                made = [{"uriTemplate": f"bench://{name}/{{id}}", "name": name} for name in names]
                return {"resourceTemplates": made}
            case "prompts/list":
                return {"prompts": [{"name": name} for name in names]}
        return None

    def _call(self, params: Json) -> Json:
        arguments = params["arguments"]
        match params["name"]:
            case "echo":
                return _text(arguments["message"])
            case "ask":
                return self._ask(params)
            case "progress":
                token = params["_meta"]["progressToken"]
                for step in range(arguments["steps"]):
                    self._notify("progress", {"progressToken": token, "progress": step})
            case "update":
                self._notify("resources/updated", {"uri": WATCHED} | self._subscription)
            case "grow":
                self._tools.append(f"grown{len(self._tools)}")
                self._notify("tools/list_changed", self._subscription)
        return _text("done")

    def _ask(self, params: Json) -> Json:
        """Put the question in the arguments to the client, and give its answer as the result."""
        question = params["arguments"]
        if not self._is_modern:
            _send({"id": "question", **question})
            replies = (json.loads(line) for line in sys.stdin)
            answer = next(reply for reply in replies if "method" not in reply)["result"]
        elif "inputResponses" in params:
            answer = params["inputResponses"]["question"]
        else:
            return {"resultType": "input_required", "inputRequests": {"question": question}}
        return _text(json.dumps(answer))

    @staticmethod
    def _notify(what: str, params: Json) -> None:
        _send({"method": f"notifications/{what}", "params": params})


def main() -> None:
    """Serve until the input ends."""
    server = Server(sys.argv[1], int(sys.argv[2]))
    for line in sys.stdin:
        message = json.loads(line)
        if "method" in message and "id" in message:
            server.handle(message)


if __name__ == "__main__":
    main()
