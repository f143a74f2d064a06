"""Measures how well and how fast find_tools ranks a catalog, and what a session's loads cost."""

import argparse
import json
import statistics
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from copy import copy
from http import HTTPStatus
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

from catalog_server import Json, serving_catalog
from processes import HOST, BenchmarkError, free_port, output_of, serving

BUILD = Path(__file__).parents[2] / "build"
ECHO = "bench__echo"
RANKED = 50
ROUNDS = 5
SESSIONS = 1000
LOADS = 10


class Node:
    """A running node, and one connection to it."""

    def __init__(self, process_id: int, port: int, data: Path) -> None:
        """Connect as the owner."""
        self._process = Path(f"/proc/{process_id}")
        self._connection = HTTPConnection(HOST, port)
        self._token = (data / "owner.token").read_text().strip()

    def again(self) -> "Node":
        """Open another connection."""
        other = copy(self)
        other._connection = HTTPConnection(HOST, self._connection.port)
        return other

    def send(self, method: str, path: str, body: Json, session: str = "") -> tuple[Json, str]:
        """Make a request, and return its answer and the session that it has opened."""
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        if session:
            headers["Mcp-Session-Id"] = session
        self._connection.request(method, path, json.dumps(body).encode(), headers)
        response = self._connection.getresponse()
        return json.load(response), response.getheader("Mcp-Session-Id", "")

    def open_session(self) -> str:
        """Open a legacy session, which is the kind that can load tools."""
        greeting = {"protocolVersion": "2025-11-25", "capabilities": {}}
        return self.send("POST", "/mcp", _request("initialize", greeting))[1]

    def ask(self, session: str, method: str, params: Json) -> Json:
        """Return the result of a request that must succeed."""
        answer = self.send("POST", "/mcp", _request(method, params), session)[0]
        if "error" in answer or answer["result"].get("isError"):
            raise BenchmarkError(json.dumps(answer))
        return dict(answer["result"])

    def call(self, session: str, tool: str, **arguments: object) -> Json:
        """Return a tool's structured result."""
        result = self.ask(session, "tools/call", {"name": tool, "arguments": arguments})
        return dict(result.get("structuredContent", {}))

    def cpu_seconds(self) -> float:
        """Add up all its threads."""
        threads = self._process.glob("task/*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9

    def resident_bytes(self) -> int:
        """Read its resident memory."""
        return int((self._process / "status").read_text().partition("VmRSS:")[2].split()[0]) * 1024


def _request(method: str, params: Json) -> Json:
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


@contextmanager
def running(data: Path) -> Iterator[Node]:
    """Run a node on default settings."""
    port = free_port()
    command = [str(BUILD / "fleetgate"), "serve", f"--data-dir={data}", f"--listen={HOST}:{port}"]
    with serving(command, port, "/readyz", HTTPStatus.OK) as process_id:
        yield Node(process_id, port, data)


def register(data: Path, servers: Sequence[Json], copies: int) -> None:
    """Store the catalog, this many times over. No server of it runs afterwards."""
    with serving_catalog(servers) as url, running(data):
        entries = {
            server["name"] + (f" {number}" if number else ""): {"url": f"{url}/{index}"}
            for number in range(copies)
            for index, server in enumerate(servers)
        }
        echo = {"command": str(BUILD / "fleetgate_echo"), "args": ["--era=legacy", "--stdio"]}
        fleet = data / "fleet.json"
        fleet.write_text(json.dumps({"mcpServers": {**entries, "bench": echo}}))
        output_of([str(BUILD / "fleetgate"), "import", f"--data-dir={data}", str(fleet)])


def quality(node: Node, queries: Sequence[Json]) -> str:
    """Tabulate where the first tool that answers each query is ranked."""
    session = node.open_session()
    ranks: dict[str, list[float]] = {"all": []}
    for query in queries:
        found = node.call(session, "find_tools", query=query["query"], limit=RANKED)["tools"]
        labels = [f"{tool['server']}/{tool['tool']}" for tool in found]
        hits = (rank for rank, label in enumerate(labels, 1) if label in query["relevant"])
        rank = next(hits, float("inf"))
        for kind in ("all", query["kind"]):
            ranks.setdefault(kind, []).append(rank)
    rows = ["| Queries | Count | hit@1 | hit@5 | MRR |", "| --- | ---: | ---: | ---: | ---: |"]
    for kind, some in ranks.items():
        first, fifth = (statistics.fmean(rank <= most for rank in some) for most in (1, 5))
        mean = statistics.fmean(1 / rank for rank in some)
        rows.append(f"| {kind} | {len(some)} | {first:.1%} | {fifth:.1%} | {mean:.3f} |")
    return "\n".join(rows)


def first_search(node: Node) -> tuple[float, float]:
    """Return the ms of the search that builds the index, and of the slowest call beside it."""
    session = node.open_session()
    node.call(session, ECHO, message="start")
    waits: list[float] = []
    with ThreadPoolExecutor() as pool:
        began = time.perf_counter()
        search = pool.submit(node.again().call, session, "find_tools", query="first")
        while not (waits and search.done()):
            start = time.perf_counter()
            node.call(session, ECHO, message="meanwhile")
            waits.append(time.perf_counter() - start)
        search.result()
        return (time.perf_counter() - began) * 1e3, max(waits) * 1e3


def search_times(node: Node, queries: Sequence[Json]) -> tuple[float, float, float]:
    """Return the node's CPU for a search, and the p50 and p99 that a client sees, in µs."""
    session = node.open_session()
    waits = []
    before = node.cpu_seconds()
    for query in list(queries) * ROUNDS:
        start = time.perf_counter()
        node.call(session, "find_tools", query=query["query"])
        waits.append((time.perf_counter() - start) * 1e6)
    cpu = (node.cpu_seconds() - before) / len(waits) * 1e6
    return cpu, statistics.median(waits), statistics.quantiles(waits, n=100)[-1]


def session_bytes(node: Node, names: Sequence[str]) -> float:
    """Return the memory of a session that has loaded tools of its own, and check its list."""
    node.ask(node.open_session(), "tools/list", {})
    before = node.resident_bytes()
    loads = {node.open_session(): list(names[index:][:LOADS]) for index in range(SESSIONS)}
    for session, tools in loads.items():
        node.call(session, "load_tools", tools=tools)
    for session, tools in loads.items():
        listed = [tool["name"] for tool in node.ask(session, "tools/list", {})["tools"]]
        if [name for name in listed if "__" in name] != tools:
            raise BenchmarkError(f"a session that loaded {tools} is listed {listed}")
    return (node.resident_bytes() - before) / SESSIONS


def cost(data: Path, queries: Sequence[Json]) -> str:
    """Measure one size of catalog, as a row of a table."""
    with running(data) as node:
        first, slowest = first_search(node)
        listed = json.loads(
            output_of([str(BUILD / "fleetgate"), "tools", "--json", f"--data-dir={data}"])
        )
        names = [tool["name"] for tool in listed["tools"] if tool["name"] != ECHO]
        cpu, median, tail = search_times(node, queries)
        # The allocator gives back what the start needed, which would hide what sessions take.
        time.sleep(2)
        each = session_bytes(node, names) / 1000
        resident = node.resident_bytes() / 1e6
    searches = f"{cpu:,.0f} | {median:,.0f} | {tail:,.0f} | {first:,.0f} | {slowest:.1f}"
    return f"| {len(names):,} | {searches} | {each:.1f} | {resident:.0f} |"


def main() -> None:
    """Print a table of quality, and one of cost."""
    parser = argparse.ArgumentParser(prog="scripts/bench search", description=__doc__)
    parser.add_argument("catalog", type=Path, help='{"servers": [{name, description, tools}]}')
    parser.add_argument("queries", type=Path, help="lines of {query, kind, relevant}")
    options = parser.parse_args()
    servers = json.loads(options.catalog.read_bytes())["servers"]
    queries = [json.loads(line) for line in options.queries.read_bytes().splitlines()]
    with TemporaryDirectory(prefix="fleetgate-bench-") as folder:
        usual, large = Path(folder, "usual"), Path(folder, "large")
        register(usual, servers, 1)
        with running(usual) as node:
            print(quality(node, queries), end="\n\n", flush=True)
        register(large, servers, 10)
        print(
            "| Tools | CPU µs a search | p50 µs | p99 µs | First search ms "
            "| Slowest call meanwhile, ms | KB a session | Resident MB |"
        )
        print("| ---: " * 8 + "|")
        for data in (usual, large):
            print(cost(data, queries))


if __name__ == "__main__":
    try:
        main()
    except BenchmarkError as error:
        sys.exit(f"bench: {error}")
