"""Clients of a node: REST, and MCP of either era over HTTP or `fleetgate stdio`."""

import json
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Iterator
from http import HTTPStatus
from http.client import HTTPResponse
from itertools import count
from typing import IO, cast

from catalog_server import Json
from features_node import Node
from features_server import META, VERSIONS
from processes import BenchmarkError

ERAS = tuple(VERSIONS)
CAPABILITIES: Json = {"elicitation": {}, "sampling": {}}
IDENTITY = {"name": "bench", "version": "1"}
ANSWERS: dict[str, Json] = {
    "elicitation/create": {"action": "accept", "content": {}},
    "sampling/createMessage": {
        "role": "assistant",
        "model": "bench",
        "content": {"type": "text", "text": "sampled"},
    },
}


def require(holds: object, expectation: str) -> None:
    """Fail the run, as the time of a wrong answer means nothing."""
    if not holds:
        raise BenchmarkError(f"wrong answer: expected {expectation}")


def events(stream: HTTPResponse) -> Iterator[Json]:
    """Give the data of each server-sent event that has any."""
    for line in stream:
        if line.startswith(b"data:") and (data := line.removeprefix(b"data:").strip()):
            yield json.loads(data)


class Rest:
    """One connection, with a token or as the owner."""

    def __init__(self, node: Node, token: str = "") -> None:
        """Connect at the first request."""
        self.connection = node.connect()
        self._headers = {
            "Authorization": f"Bearer {token or node.token}",
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
        }

    def open(
        self, method: str, path: str, body: Json | None = None, headers: Json | None = None
    ) -> HTTPResponse:
        """Return a successful answer whose body is unread."""
        text = None if body is None else json.dumps(body).encode()
        self.connection.request(method, path, text, self._headers | (headers or {}))
        response = self.connection.getresponse()
        if response.status >= HTTPStatus.MULTIPLE_CHOICES:
            raise BenchmarkError(f"{method} {path}: {response.read()[:300]!r}")
        return response

    def ask(self, method: str, path: str, body: Json | None = None, expect: str = "") -> bytes:
        """Return the body of an answer, which must have `expect`."""
        answer = self.open(method, path, body).read()
        require(expect.encode() in answer, f"{expect!r} from {path}, and not {answer[:300]!r}")
        return answer

    def get(self, path: str, expect: str) -> bytes:
        """Make a GET."""
        return self.ask("GET", path, expect=expect)


class Client(ABC):
    """An MCP client, which answers every question."""

    def __init__(self, era: str) -> None:
        """Shake hands, if the era does."""
        self.era = era
        self.notices = 0
        self._ids = count(1)
        if era == "legacy":
            greeting = {"protocolVersion": VERSIONS[era], "capabilities": CAPABILITIES}
            self.ask("initialize", greeting | {"clientInfo": IDENTITY})
            self._tell({"jsonrpc": "2.0", "method": "notifications/initialized"})

    def request(self, method: str, params: Json) -> Json:
        """Write a request in its era's form."""
        if self.era == "modern":
            own = {
                META + "protocolVersion": VERSIONS[self.era],
                META + "clientInfo": IDENTITY,
                META + "clientCapabilities": CAPABILITIES,
            }
            params = params | {"_meta": params.get("_meta", {}) | own}
        return {"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params}

    def ask(self, method: str, params: Json) -> Json:
        """Return the final result of a request that must succeed."""
        result: Json = {}
        for message in self._exchange(self.request(method, params)):
            if "method" not in message:
                result = _result_of(message)
            elif "id" in message:
                answer = ANSWERS[message["method"]]
                self._tell({"jsonrpc": "2.0", "id": message["id"], "result": answer})
            else:
                self.notices += 1
        if result.get("resultType") != "input_required":
            return result
        answers = {key: ANSWERS[asked["method"]] for key, asked in result["inputRequests"].items()}
        state = {"requestState": result["requestState"]} if "requestState" in result else {}
        return self.ask(method, params | state | {"inputResponses": answers})

    def call(self, tool: str, arguments: Json, **more: object) -> str:
        """Return the text that a tool gives."""
        result = self.ask("tools/call", {"name": tool, "arguments": arguments, **more})
        return str(result["content"][0]["text"])

    def list_all(self, method: str, member: str) -> list[Json]:
        """Read every page of a list."""
        pages = [self.ask(method, {})]
        while cursor := pages[-1].get("nextCursor"):
            pages.append(self.ask(method, {"cursor": cursor}))
        return [definition for page in pages for definition in page[member]]

    @abstractmethod
    def _exchange(self, request: Json) -> Iterator[Json]:
        """Send a request, and give all that comes up to its answer."""

    @abstractmethod
    def _tell(self, message: Json) -> None:
        """Send what needs no answer."""


def _result_of(answer: Json) -> Json:
    if "error" in answer or answer["result"].get("isError"):
        raise BenchmarkError(json.dumps(answer)[:500])
    return cast("Json", answer["result"])


class HttpClient(Client):
    """Speaks Streamable HTTP, with TLS if the node does."""

    def __init__(self, node: Node, era: str, tools: str = "auto") -> None:
        """Ask to be listed tools in this mode."""
        self._node = node
        self._rest = Rest(node)
        self._path = f"/mcp?tools={tools}"
        self._headers = {"MCP-Protocol-Version": VERSIONS[era]}
        super().__init__(era)

    def listen(self, uris: list[str]) -> Iterator[Json]:
        """Turn its connection into the stream of changes to the tools and to these resources."""
        if self.era == "modern":
            wanted = {"notifications": {"toolsListChanged": True, "resourceSubscriptions": uris}}
            stream = self._exchange(self.request("subscriptions/listen", wanted))
            require(next(stream)["method"].endswith("/acknowledged"), "an acknowledgement")
            return stream
        for uri in uris:
            self.ask("resources/subscribe", {"uri": uri})
        return events(self._rest.open("GET", self._path, headers=self._headers))

    def end(self, through: Rest) -> None:
        """End its session, and close its connection."""
        if self.era == "legacy":
            through.open("DELETE", self._path, headers=self._headers).read()
        self.hang_up()

    def move_to(self, node: Node) -> None:
        """Go on through another node of the cluster, as a balancer would have it."""
        self._node = node
        self._rest = Rest(node)

    def hang_up(self) -> None:
        """Close its connection. Its next request opens another."""
        self._rest.connection.close()

    def _exchange(self, request: Json) -> Iterator[Json]:
        headers = dict(self._headers)
        if self.era == "modern":
            headers["Mcp-Method"] = request["method"]
            if name := request["params"].get("name", request["params"].get("uri")):
                headers["Mcp-Name"] = name
        response = self._rest.open("POST", self._path, request, headers)
        if session := response.getheader("Mcp-Session-Id"):
            self._headers["Mcp-Session-Id"] = session
        is_stream = response.getheader("Content-Type", "").startswith("text/event-stream")
        return events(response) if is_stream else iter([json.load(response)])

    def _tell(self, message: Json) -> None:
        # Its own connection is taken while a call's stream is open.
        rest = self._rest if "method" in message else Rest(self._node)
        rest.open("POST", self._path, message, self._headers).read()


class StdioClient(Client):
    """Runs `fleetgate stdio`, which ends with its input."""

    def __init__(self, node: Node, era: str, tools: str = "auto") -> None:
        """Ask to be listed tools in this mode."""
        self.process = subprocess.Popen(
            node.command("stdio", f"--tools={tools}"), stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._input = cast("IO[bytes]", self.process.stdin)
        self.messages = map(json.loads, cast("IO[bytes]", self.process.stdout))
        super().__init__(era)

    def close(self) -> None:
        """End it."""
        self.process.communicate()

    def ask_together(self, method: str, params: Json, times: int) -> None:
        """Send so many requests before reading any answer."""
        self._tell(*(self.request(method, params) for _ in range(times)))
        for _ in range(times):
            _result_of(next(self.messages))

    def _exchange(self, request: Json) -> Iterator[Json]:
        self._tell(request)
        for message in self.messages:
            yield message
            if "method" not in message:
                return
        raise BenchmarkError("fleetgate stdio has ended")

    def _tell(self, *messages: Json) -> None:
        self._input.write("".join(json.dumps(message) + "\n" for message in messages).encode())
        self._input.flush()
