"""Measures the graph's queries and updates over REST, at several sizes and in several shapes."""

import argparse
import json
import random
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import HOST, BenchmarkError, free_port, output_of, serving

BUILD = Path(__file__).parents[2] / "build"
SERVERS = 20
REGION = 1000
ROUNDS = 15

Entries = dict[str, dict[str, object]]
Shape = Callable[[int, int], list[int]]

# Each gives the numbers of the nodes that depend on a node, which all come before it.
SHAPES: dict[str, Shape] = {
    "tree": lambda node, _: [(node - 1) // 8],
    "star": lambda _node, _: [0],
    "mesh": lambda node, seed: random.Random(node + seed).choices(range(node), k=3),
}


class Graph:
    """The graph of a running node."""

    def __init__(self, port: int, token: str) -> None:
        """Connect with this token."""
        self.connection = HTTPConnection(HOST, port)
        self._headers = {"Authorization": f"Bearer {token}"}

    def time(self, method: str, path: str, body: bytes = b"") -> float:
        """Return the ms from a request until all of its answer has come."""
        start = time.perf_counter()
        self.connection.request(method, path, body, self._headers)
        response = self.connection.getresponse()
        text = response.read()
        if response.status != HTTPStatus.OK or text.startswith(b'{"nodes":[]'):
            raise BenchmarkError(f"{path}: {text[:200]!r}")
        return (time.perf_counter() - start) * 1e3

    def median(self, path: str) -> float:
        """Repeat a query."""
        return statistics.median(self.time("GET", path) for _ in range(ROUNDS))

    def update(self, size: int) -> float:
        """Return the ms until a query can see a change to a region of this many nodes."""
        waits = []
        for health in ["down", "healthy"] * ROUNDS:
            entries = {f"u{size}-{number}": {"health": health} for number in range(size)}
            body = json.dumps({"services": entries}).encode()
            same = f"/graph/path?from=service:u{size}-0&to=service:u{size}-0"
            waits.append(self.time("PUT", f"/graph/regions/u{size}", body) + self.time("GET", same))
        return statistics.median(waits)


def regions(nodes: int, shape: Shape) -> Iterator[Entries]:
    """Give services n0 and up. Each region has the edges into its own nodes."""
    for first in range(0, nodes, REGION):
        entries: Entries = {}
        needs: dict[int, list[str]] = {}
        for node in range(first, first + REGION):
            entries[f"n{node}"] = {"health": "healthy", "label": f"Service {node}"}
            for above in shape(node, nodes) if node else []:
                needs.setdefault(above, []).append(f"n{node}")
        for above, below in needs.items():
            entries.setdefault(f"n{above}", {})["depends_on"] = below
        yield entries


def register(data: Path) -> str:
    """Put servers above n0, and return the token of a viewer who may use one of them."""
    echo = {"command": str(BUILD / "fleetgate_echo"), "args": ["--era=legacy", "--stdio"]}
    fleet = {
        "mcpServers": {f"s{number}": {**echo, "binds": ["n0"]} for number in range(SERVERS)},
        "profiles": {"viewer": {"allow": ["s0__*"], "role": "viewer"}},
    }
    (data / "fleet.json").write_text(json.dumps(fleet))
    program = [str(BUILD / "fleetgate"), f"--data-dir={data}"]
    output_of([*program, "import", str(data / "fleet.json")])
    return output_of([*program, "token", "create", "viewer", "--profile=viewer"])


def query_times(graph: Graph, nodes: int) -> list[float]:
    """Time each query from where it has most to do."""
    last = f"service:n{nodes - 1}"
    return [
        graph.median("/graph/nodes/service:n0/neighbors?depth=2"),
        graph.median(f"/graph/path?from=agent:viewer&to={last}"),
        max(graph.median(f"/graph/nodes/{id_}/blast-radius") for id_ in ("service:n0", last)),
        graph.median("/graph"),
    ]


def measure(nodes: int, name: str) -> str:
    """Return a row of the table. A query's time is the worse of an admin's and a viewer's."""
    with TemporaryDirectory(prefix="fleetgate-bench-") as folder:
        data, port = Path(folder), free_port()
        command = [
            str(BUILD / "fleetgate"),
            "serve",
            f"--data-dir={data}",
            f"--listen={HOST}:{port}",
        ]
        with serving(command, port, "/readyz", HTTPStatus.OK) as process_id:
            viewer = Graph(port, register(data))
            owner = Graph(port, (data / "owner.token").read_text().strip())
            with closing(owner.connection), closing(viewer.connection):
                for number, entries in enumerate(regions(nodes, SHAPES[name])):
                    body = json.dumps({"services": entries}).encode()
                    owner.time("PUT", f"/graph/regions/r{number}", body)
                times = [*map(max, query_times(owner, nodes), query_times(viewer, nodes))]
                times += [owner.update(size) for size in (10, REGION)]
            status = Path(f"/proc/{process_id}/status").read_text()
    resident = int(status.partition("VmRSS:")[2].split()[0]) * 1024 / 1e6
    return f"| {nodes:,} | {name} | {' | '.join(f'{ms:.1f}' for ms in times)} | {resident:.0f} |"


def main() -> None:
    """Print a table of milliseconds."""
    parser = argparse.ArgumentParser(prog="scripts/bench graph", description=__doc__)
    parser.add_argument("nodes", type=int, nargs="*", default=[10_000, 100_000])
    print(
        "| Nodes | Shape | Neighbours | Path | Blast radius | A page of all "
        "| Update of 10 | Update of 1,000 | Resident MB |"
    )
    print("| ---: | --- " + "| ---: " * 7 + "|")
    for nodes in parser.parse_args().nodes:
        for name in SHAPES:
            print(measure(nodes, name), flush=True)


if __name__ == "__main__":
    try:
        main()
    except BenchmarkError as error:
        sys.exit(f"bench: {error}")
