"""Measures what a cluster adds to calls, changes and children."""

import base64
import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

from catalog_server import catalog_fleet
from echo_servers import http_echo, http_entry, stdio_entry
from entry_point import run
from features_clients import HttpClient, Rest, require
from features_node import Node, cpu_seconds, data_directory, running
from features_options import print_parts
from node_costs import call_cost, rested_bytes, spread
from processes import HOST, BenchmarkError, free_port, serving
from rig import Rig

# A round varies by more than the difference that is looked for.
ROUNDS = 21
CHANGES = 20
LONE_CALLS = 2000
TUNNELS = 2000
CLAIMS = 200
IDLE_SECONDS = 10
PATIENCE_SECONDS = 60


@dataclass(frozen=True)
class Cluster:
    """An etcd of one member, and the key of its nodes."""

    rig: Rig
    process_id: int
    port: int
    key: Path

    @contextmanager
    def node(self) -> Iterator[Node]:
        """Run a new member."""
        options = (f"--etcd=http://{HOST}:{self.port}", f"--secret-key-file={self.key}")
        with data_directory() as data, running(self.rig.fleetgate, data, *options) as node:
            yield node

    def metric(self, name: str) -> float:
        """Read one of etcd's counters."""
        with closing(HTTPConnection(HOST, self.port)) as connection:
            connection.request("GET", "/metrics")
            text = connection.getresponse().read().decode()
        return float(text.partition(f"\n{name} ")[2].partition("\n")[0])


@contextmanager
def _cluster(rig: Rig, size: int) -> Iterator[tuple[Cluster, list[Node]]]:
    with ExitStack() as stack:
        folder = stack.enter_context(data_directory())
        port, key = free_port(), folder / "key"
        key.write_bytes(base64.b64encode(os.urandom(32)))
        url = f"http://{HOST}:{port}"
        command = ["etcd", f"--data-dir={folder}/etcd", f"--listen-client-urls={url}"]
        command += [f"--advertise-client-urls={url}"]
        command += [f"--listen-peer-urls=http://{HOST}:{free_port()}"]
        process_id = stack.enter_context(serving(command, port, "/health", HTTPStatus.OK))
        cluster = Cluster(rig, process_id, port, key)
        yield cluster, [stack.enter_context(cluster.node()) for _ in range(size)]


def _time_until(holds: Callable[[], object]) -> float:
    """Return how many ms it took."""
    began = time.perf_counter()
    while time.perf_counter() < began + PATIENCE_SECONDS:
        try:
            if holds():
                return (time.perf_counter() - began) * 1e3
        except BenchmarkError:
            pass
        time.sleep(0.002)
    raise BenchmarkError("a change never reached another node")


def _echoes(client: HttpClient, server: str) -> bool:
    return client.call(f"{server}__echo", {"message": server}) == server


def calls(rig: Rig) -> str:
    """Load a single node, the member that runs the child, and another member, in turn."""
    with (
        http_echo(rig, "modern") as echo,
        data_directory() as data,
        running(rig.fleetgate, data) as single,
        _cluster(rig, 2) as (_, (own, other)),
    ):
        for node in (single, own):
            node.register({"stdio": stdio_entry(rig, "legacy"), "http": http_entry(echo)})
            require(_echoes(HttpClient(node, "modern"), "stdio"), "the call's message")
        _time_until(lambda: _echoes(HttpClient(other, "modern"), "http"))
        rows = [
            "| Call | CPU µs, all nodes | On a single node | Ratio |",
            "| --- " + "| ---: " * 3 + "|",
        ]
        routes = [
            ("A stdio child of its own node, legacy", "stdio", "legacy", [own]),
            ("The same, modern", "stdio", "modern", [own]),
            ("A modern HTTP server", "http", "modern", [own]),
            ("A stdio child of another node, modern", "stdio", "modern", [other, own]),
            ("The same, 32 legacy sessions", "stdio", "legacy", [other, own]),
        ]
        for name, server, era, (first, *helpers) in routes:
            cost = partial(call_cost, rig)
            rounds = [
                (
                    cost(single, f"{server}__echo", era),
                    cost(first, f"{server}__echo", era, *helpers),
                )
                for _ in range(ROUNDS)
            ]
            rows.append(_compared(name, rounds))
        rounds = [(_lone_call(single, single), _lone_call(own, other)) for _ in range(3)]
        rows.append(_compared("A legacy session of another node, one call at a time", rounds))
        return "\n".join(rows)


def _lone_call(home: Node, entry: Node) -> float:
    client = HttpClient(home, "legacy")
    client.move_to(entry)
    nodes = {home.process_id, entry.process_id}
    before = sum(map(cpu_seconds, nodes))
    require(all(_echoes(client, "stdio") for _ in range(LONE_CALLS)), "each call's message")
    return (sum(map(cpu_seconds, nodes)) - before) / LONE_CALLS * 1e6


def _compared(name: str, rounds: list[tuple[float, float]]) -> str:
    alone, joined = zip(*rounds, strict=True)
    ratios = [together / single for single, together in rounds]
    return f"| {name} | {spread(joined, 1)} | {median(alone):.1f} | {spread(ratios, 2)} |"


def changes(rig: Rig) -> str:
    """Import a catalog at one of three nodes, and then add servers to it one by one."""
    rows = [
        (
            "| Tools | Import s | A new node is ready, ms | Added until callable on all, ms "
            "| CPU ms a commit: writer | Each other node | etcd | KB written a commit |"
        ),
        "| ---: " * 8 + "|",
    ]
    for copies in (0, 1, 10):
        with (
            http_echo(rig, "modern") as echo,
            catalog_fleet(rig.catalog, copies) as servers,
            _cluster(rig, 3) as (cluster, (writer, *others)),
        ):
            began = time.perf_counter()
            writer.register(servers)
            imported = time.perf_counter() - began
            tools = _tools_of(writer)
            began = time.perf_counter()
            with cluster.node() as newcomer:
                ready = (time.perf_counter() - began) * 1e3
                require(_tools_of(newcomer) == tools, "the same tools on a new node")
            rows.append(
                f"| {len(tools):,} | {imported:.1f} | {ready:,.0f} "
                f"| {_additions(cluster, writer, others, http_entry(echo))} |"
            )
    return "\n".join(rows)


def _tools_of(node: Node) -> list[dict[str, object]]:
    return HttpClient(node, "modern", "all").list_all("tools/list", "tools")


def _additions(cluster: Cluster, writer: Node, others: list[Node], entry: object) -> str:
    rest = Rest(writer)
    clients = [HttpClient(node, "modern") for node in (writer, *others)]
    metered = (writer.process_id, others[0].process_id, cluster.process_id)

    def counters() -> list[float]:
        for node in (writer, *others):
            node.settle()
        generation = json.loads(rest.get("/api/store", "catalog_generation"))["catalog_generation"]
        written = cluster.metric("etcd_network_client_grpc_received_bytes_total")
        return [generation, written / 1e3]

    delays, spent = [], [0.0] * len(metered)
    before = counters()
    for number in range(CHANGES):
        name = f"added{number}"
        cpu_before, began = list(map(cpu_seconds, metered)), time.perf_counter()
        rest.ask("POST", "/api/servers", {"name": name, "entry": entry})
        for client in clients:
            _time_until(partial(_echoes, client, name))
        delays.append((time.perf_counter() - began) * 1e3)
        others[0].settle()
        for place, process_id in enumerate(metered):
            spent[place] += (cpu_seconds(process_id) - cpu_before[place]) * 1e3
    commits, written = (now - then for now, then in zip(counters(), before, strict=True))
    costs = (f"{total / commits:,.1f}" for total in (*spent, written))
    return f"{spread(delays, 0)} | {' | '.join(costs)}"


def children(rig: Rig) -> str:
    """Measure a claim, the way from a session to another node's child, and an idle member."""
    with _cluster(rig, 2) as (cluster, (own, other)):
        names = [f"bench{number}" for number in range(CLAIMS)]
        own.register(dict.fromkeys(names, stdio_entry(rig, "legacy")))
        everyone = (own.process_id, other.process_id, cluster.process_id)
        rows = ["| Work | Its node | Another node | etcd |", "| --- " + "| ---: " * 3 + "|"]

        @contextmanager
        def cpu_of(name: str, count: float) -> Iterator[None]:
            rested_bytes(own)
            before = list(map(cpu_seconds, everyone))
            yield
            spent = (cpu_seconds(one) - then for one, then in zip(everyone, before, strict=True))
            rows.append(f"| {name} | {' | '.join(f'{cpu / count * 1e6:,.1f}' for cpu in spent)} |")

        with cpu_of("CPU µs a second, idle", IDLE_SECONDS):
            time.sleep(IDLE_SECONDS)
        client = HttpClient(own, "modern")
        with cpu_of("CPU µs to claim and start a child", CLAIMS):
            require(all(_echoes(client, name) for name in names), "each call's message")

        before = [rested_bytes(own), rested_bytes(other)]
        for _ in range(TUNNELS):
            session = HttpClient(other, "legacy")
            require(_echoes(session, names[0]), "the call's message")
            session.hang_up()
        sizes = (
            f"{(rested_bytes(node) - then) / TUNNELS / 1e3:.1f}"
            for node, then in zip((own, other), before, strict=True)
        )
        rows.append(f"| KB for a session on the other node that uses one | {' | '.join(sizes)} | |")
        with cpu_of("CPU µs a second for that session, idle", IDLE_SECONDS * TUNNELS):
            time.sleep(IDLE_SECONDS)
        return "\n".join(rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (calls, changes, children)}
    run(partial(print_parts, "cluster", __doc__, parts))
