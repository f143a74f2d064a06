"""A node's graph as its owner reads it, by queries and on the stream."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import httpx2

from fleet import PATIENCE_S, Node


def by_id(answer: Any, field: str) -> dict[str, Any]:
    return {node["id"]: node[field] for node in answer["nodes"]}


class Stream:
    """`nodes` and `missing` are what the events that were read so far add up to."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines
        self.nodes: dict[str, Any] = {}
        self.missing: list[Any] = []

    def health(self, node_id: str) -> str | None:
        return self.nodes.get(node_id, {}).get("health")

    def until(self, what: str, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(f"gave up waiting until {what}")
            try:
                line = next(self._lines)
            except (httpx2.TransportError, StopIteration) as error:
                raise TimeoutError(f"the stream fell silent before {what}") from error
            if line.startswith("data:"):
                self._apply(json.loads(line.removeprefix("data:")))

    def _apply(self, event: Any) -> None:
        assert event["type"] == ("delta" if self.nodes else "snapshot"), event
        self.nodes.update({node["id"]: node for node in event["nodes"]})
        for node_id in event.get("removed_nodes", []):
            del self.nodes[node_id]
        self.missing = event["missing"]


class Graph:
    """Any answer or event that holds `secret` fails the test that reads it."""

    def __init__(self, cleanup: ExitStack, node: Node, secret: str) -> None:
        self._secret = secret
        self._http = cleanup.enter_context(
            httpx2.Client(
                base_url=node.url.removesuffix("/mcp"),
                headers={"Authorization": f"Bearer {node.token}"},
                timeout=PATIENCE_S,
                trust_env=False,
            )
        )

    def get(self, path: str, parameters: dict[str, Any] | None = None) -> Any:
        response = self._http.get(path, params=parameters)
        text = self._screen(response.text)
        assert response.status_code == 200, f"{path}: {response.status_code} {text}"
        return json.loads(text)

    def path(self, start: str, end: str) -> Any:
        return self.get("/graph/path", {"from": start, "to": end})

    def blast_radius(self, node_id: str) -> Any:
        return self.get(f"/graph/nodes/{node_id}/blast-radius")

    @contextmanager
    def stream(self) -> Iterator[Stream]:
        """A stream whose snapshot has been read, so all that follows comes as deltas."""
        with self._http.stream("GET", "/graph/stream") as response:
            stream = Stream(map(self._screen, response.raise_for_status().iter_lines()))
            stream.until("the snapshot comes", lambda: stream.nodes)
            yield stream

    def _screen(self, text: str) -> str:
        assert self._secret not in text, "an answer holds the secret"
        return text
