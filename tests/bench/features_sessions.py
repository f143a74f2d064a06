"""Many clients with open streams: opening them, notifying them all, and ending them."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial

from catalog_server import Json, catalog_fleet
from features_clients import ERAS, Client, HttpClient, Rest, StdioClient, require
from features_meter import Meter, Timing, Trial
from features_node import Node
from features_server import WATCHED, entry

STREAMS = 300
ATTACHMENTS = 10


def sessions(trial: Trial) -> Iterator[Timing]:
    """Time them on a node that has the catalog, as each session has a view of it."""
    with catalog_fleet(trial.rig.catalog, 1) as fleet:
        servers = fleet | {"bench": entry("legacy")}
        with trial.node(servers) as node:
            for era in ERAS:
                yield from _streams(node, era, "HTTP", STREAMS * trial.factor)
            yield from _attachments(node, ATTACHMENTS * trial.factor)
        with trial.node(servers, has_tls=True) as node:
            yield from _streams(node, "legacy", "TLS", STREAMS * trial.factor)


def _streams(node: Node, era: str, interface: str, number: int) -> Iterator[Timing]:
    meter = Meter(node, f"{number:,} clients", interface)
    caller, rest = HttpClient(node, era), Rest(node)
    caller.call("bench__update", {})
    # Opening all the others can take longer than the node keeps a silent connection.
    caller.hang_up()
    clients: list[HttpClient] = []
    streams: list[Iterator[Json]] = []

    def open_all() -> None:
        for _ in range(number):
            clients.append(HttpClient(node, era, "all"))
            streams.append(clients[-1].listen([WATCHED]))

    def end_all() -> None:
        for client in clients:
            client.end(rest)

    yield meter.once(f"Connect and subscribe, {era}", open_all)
    yield from _notifications(meter, caller, streams)
    if (era, interface) == ("legacy", "HTTP"):
        yield Meter(node, meter.size, "dashboard").often(
            "Actors", partial(rest.get, "/api/actors", "session-")
        )
        yield Meter(node, meter.size, "CLI").often(
            "Actors", partial(node.run, "actors", expect="session-")
        )
    yield meter.once(f"Leave, {era}", end_all)
    caller.end(rest)


def _attachments(node: Node, number: int) -> Iterator[Timing]:
    with ExitStack() as stack:
        clients: list[StdioClient] = []
        process_ids: list[int] = []
        meter = Meter(node, f"{number:,} clients", "stdio", process_ids)
        caller = stack.enter_context(closing(StdioClient(node, "legacy")))
        caller.call("bench__update", {})

        def attach_all() -> None:
            for _ in range(number):
                clients.append(stack.enter_context(closing(StdioClient(node, "legacy", "all"))))
                process_ids.append(clients[-1].process.pid)
                clients[-1].ask("resources/subscribe", {"uri": WATCHED})

        yield meter.once("Connect and subscribe, legacy", attach_all)
        yield from _notifications(meter, caller, [client.messages for client in clients])


def _notifications(
    meter: Meter, caller: Client, streams: Sequence[Iterator[Json]]
) -> Iterator[Timing]:
    def tell_all(tool: str, notice: str) -> None:
        caller.call(f"bench__{tool}", {})
        for stream in streams:
            require(next(stream)["method"] == f"notifications/{notice}", notice)

    update = partial(tell_all, "update", "resources/updated")
    yield meter.often(f"Resource update, {caller.era}", update)
    yield meter.often(f"List change, {caller.era}", partial(tell_all, "grow", "tools/list_changed"))
