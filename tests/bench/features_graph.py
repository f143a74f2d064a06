"""The graph through its commands, its stream and its past. graph.py has more shapes and sizes."""

import time
from collections.abc import Iterator
from functools import partial
from itertools import cycle

from features_clients import Rest, events, require
from features_meter import Meter, Timing, Trial
from features_node import Node
from features_server import entry
from graph import SHAPES, regions

NODES = 2000


def graph(trial: Trial) -> Iterator[Timing]:
    """Time each query from where it has most to do, in a mesh of services."""
    nodes = NODES * trial.factor
    last = f"service:n{nodes - 1}"
    with trial.node({"bench": entry("legacy") | {"binds": ["n0"]}}) as node:
        meter, rest = partial(Meter, node, f"{nodes:,} nodes"), Rest(node)

        def push_all() -> None:
            for number, services in enumerate(regions(nodes, SHAPES["mesh"])):
                rest.ask("PUT", f"/graph/regions/r{number}", {"services": services})

        yield meter("REST").once("Push", push_all)
        for feature, path, arguments in (
            ("Neighbours", "/nodes/service:n0/neighbors", ["neighbors", "service:n0"]),
            ("Path", f"/path?from=instance:bench&to={last}", ["path", "instance:bench", last]),
            ("Blast radius", "/nodes/service:n0/blast-radius", ["blast-radius", "service:n0"]),
            ("All nodes", "", []),
            ("Difference", "/diff?from=1h", ["diff", "1h"]),
        ):
            yield meter("dashboard").often(feature, partial(rest.get, f"/graph{path}", "service:n"))
            yield meter("CLI").often(feature, partial(node.run, "graph", *arguments, expect="n0"))
        # A time is given in whole seconds.
        time.sleep(1)
        yield meter("REST").often("A past state", partial(rest.get, "/graph?at=1s", "service:n"))
        yield from _stream(node, meter("dashboard"))


def _stream(node: Node, meter: Meter) -> Iterator[Timing]:
    reader, writer = Rest(node), Rest(node)
    healths = cycle(["down", "healthy"])
    streams = []

    def begin() -> None:
        streams.append(events(reader.open("GET", "/graph/stream")))
        require(next(streams[0])["nodes"], "a snapshot")

    def change() -> None:
        services = {"flapping": {"health": next(healths)}}
        writer.ask("PUT", "/graph/regions/flapping", {"services": services})
        while not any(part["id"] == "service:flapping" for part in next(streams[0])["nodes"]):
            pass

    yield meter.once("The stream's snapshot", begin)
    yield meter.often("One change, to the stream", change)
