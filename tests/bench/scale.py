"""Measures a restart with a large catalog, an idle node, and many sessions or children."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

from catalog_server import Json, catalog_fleet
from echo_servers import stdio_entry
from entry_point import run
from features_clients import HttpClient, Rest, require
from features_node import Node, cpu_seconds, data_directory, memory_bytes, running
from features_options import print_parts
from node_costs import CALL_ROUNDS, RELEASE_SECONDS, call_cost, rested_bytes, spread
from process_tree import ProcessTree
from rig import Rig

RESTARTS = 5
IDLE_SERVERS = 3
# It takes in one round of health checks, which come after 30 s.
IDLE_SECONDS = 35
SESSIONS = 10_000
CHILDREN = 500


def restart(rig: Rig) -> str:
    """Time the way from starting the program to the last page of `tools/list`."""
    rows = [
        "| Servers | Tools | Ready ms | Full catalog ms (min–max) | Node CPU ms | Resident MB |",
        "| ---: " * 6 + "|",
    ]
    for copies in (1, 10):
        with data_directory() as data:
            with (
                catalog_fleet(rig.catalog, copies) as servers,
                running(rig.fleetgate, data) as node,
            ):
                node.register(servers)
                tools = HttpClient(node, "modern", "all").list_all("tools/list", "tools")
            starts = [_start(rig.fleetgate, data, tools) for _ in range(RESTARTS)]
        ready, served, cpu, resident = zip(*starts, strict=True)
        rows.append(
            f"| {len(servers):,} | {len(tools):,} | {median(ready):,.0f} | {spread(served, 0)} "
            f"| {median(cpu):,.0f} | {median(resident):.0f} |"
        )
    return "\n".join(rows)


def _start(program: Path, data: Path, tools: Sequence[Json]) -> tuple[float, float, float, float]:
    began = time.perf_counter()
    with running(program, data) as node:
        ready = time.perf_counter() - began
        listed = HttpClient(node, "modern", "all").list_all("tools/list", "tools")
        served = time.perf_counter() - began
        cpu = cpu_seconds(node.process_id)
        require(listed == tools, "the tools that were served before")
        return ready * 1e3, served * 1e3, cpu * 1e3, memory_bytes(node.process_id) / 1e6


def idle(rig: Rig) -> str:
    """Watch a node whose servers have each had a call, and still run."""
    with _echo_node(rig, IDLE_SERVERS) as node:
        time.sleep(RELEASE_SECONDS)
        helpers = ProcessTree(node.process_id).process_ids[1:]
        require(len(helpers) == IDLE_SERVERS + 1, "the reaper, and a keeper for each server")
        groups = {"The node": [node.process_id], "Its reaper and keepers": helpers}
        before = {name: sum(map(cpu_seconds, group)) for name, group in groups.items()}
        time.sleep(IDLE_SECONDS)
        rows = [
            "| Processes | Resident MB | Proportional MB | Anonymous MB | % of a core |",
            "| --- " + "| ---: " * 4 + "|",
        ]
        for name, group in groups.items():
            share = (sum(map(cpu_seconds, group)) - before[name]) / IDLE_SECONDS
            sizes = (
                f"{sum(memory_bytes(process, kind) for process in group) / 1e6:.1f}"
                for kind in ("Rss", "Pss", "Pss_Anon")
            )
            rows.append(f"| {name} | {' | '.join(sizes)} | {share * 100:.3f} |")
        return "\n".join(rows)


def sessions(rig: Rig) -> str:
    """Give a node legacy sessions, each of which has made a call and holds its stream open."""
    with _echo_node(rig, 1) as small, _echo_node(rig, 1) as large:
        before = rested_bytes(large)
        streams = []
        for _ in range(SESSIONS):
            client = HttpClient(large, "legacy")
            client.call("bench0__echo", {"message": "hello"})
            streams.append((client, client.listen([])))
        each = (rested_bytes(large) - before) / SESSIONS
        table = _compare(rig, small, large, f"{SESSIONS:,} sessions", each)
        descriptors = len(list(Path(f"/proc/{large.process_id}/fd").iterdir()))
        require(descriptors > SESSIONS, "every stream to be open still")
        return table


def children(rig: Rig) -> str:
    """Give a node running stdio servers."""
    with _echo_node(rig, 1) as small, _echo_node(rig, CHILDREN) as large:
        each = (rested_bytes(large) - rested_bytes(small)) / (CHILDREN - 1)
        table = _compare(rig, small, large, f"{CHILDREN:,} children", each)
        servers = json.loads(Rest(large).get("/api/servers", "servers"))["servers"]
        require(sum(server["children"] for server in servers) == CHILDREN, "every child to run")
        return table


@contextmanager
def _echo_node(rig: Rig, servers: int) -> Iterator[Node]:
    """Run a node with so many echo servers, and call each."""
    names = [f"bench{number}" for number in range(servers)]
    with data_directory() as data, running(rig.fleetgate, data) as node:
        node.register(dict.fromkeys(names, stdio_entry(rig, "legacy")))
        client = HttpClient(node, "modern")
        for name in names:
            require(client.call(f"{name}__echo", {"message": name}) == name, "the call's message")
        yield node


def _compare(rig: Rig, small: Node, large: Node, name: str, bytes_each: float) -> str:
    """Load the two nodes in turn, so that a slow spell of the machine falls on both."""
    resident = memory_bytes(large.process_id) / 1e6
    rounds = [(call_cost(rig, small), call_cost(rig, large)) for _ in range(CALL_ROUNDS)]
    few, many = zip(*rounds, strict=True)
    ratios = [crowded / alone for alone, crowded in rounds]
    return (
        "| With | Node KB each | Resident MB | CPU µs a call (min–max) | Without them | Ratio |\n"
        "| --- | ---: | ---: | ---: | ---: | ---: |\n"
        f"| {name} | {bytes_each / 1e3:.1f} | {resident:.0f} | {spread(many, 1)} "
        f"| {spread(few, 1)} | {spread(ratios, 2)} |"
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (restart, idle, sessions, children)}
    run(partial(print_parts, "scale", __doc__, parts))
