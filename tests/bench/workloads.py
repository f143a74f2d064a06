"""The kinds of work that gateways are compared on, and how each is measured."""

import json
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from contenders import DIRECT, Route
from echo_servers import GIVE_WAY, catalog_tools
from process_tree import ProcessTree
from processes import BenchmarkError, output_of, pinned
from report import Sample
from rig import Rig
from routes import Gateway

WARM_UP_SECONDS = 0.5
# The slowest gateways need this for a large payload.
PATIENCE_SECONDS = 30
OPEN_RATE = 1000
# Low enough for the slower gateways, as the large calls should be all that delays these.
MEANWHILE_RATE = 200
OPEN_CONNECTIONS = 16
MEGABYTE = 1_000_000


@dataclass(frozen=True)
class Case:
    """One row of a table."""

    work: str
    route: Route
    connections: int = 1


@dataclass(frozen=True)
class Outcome:
    """One run of a case. The last two figures are for large payloads."""

    sample: Sample
    growth_bytes: int = 0
    meanwhile_p99_microseconds: float = 0


class Load:
    """Runs fleetgate_load against a gateway."""

    def __init__(self, rig: Rig, case: Case, gateway: Gateway, seconds: float) -> None:
        """Make no call yet."""
        self.rig, self.case, self.gateway, self.seconds = rig, case, gateway, seconds
        self.tree = ProcessTree(gateway.process_id)

    def first_call(self, way: Gateway) -> None:
        """Have the gateway start whatever it starts late, and meter that too."""
        self.run(way, "--warm-up=0", seconds=1e-6)
        self.tree = ProcessTree(way.process_id)

    def run(self, way: Gateway, *options: str, seconds: float | None = None) -> Sample:
        """Make calls, and fail unless every answer is right."""
        client = self.case.route.client
        command = [
            str(self.rig.build / "fleetgate_load"),
            *(["--era=legacy", "--sse"] if client == "SSE" else [f"--era={client}"]),
            *(f"--pid={process_id}" for process_id in self.tree.process_ids),
            *way.options,
            *([f"--token={way.token}"] if way.token else []),
            *(f"--port={way.port}", f"--path={way.path}", f"--tool={way.tool}"),
            *(f"--seconds={seconds or self.seconds}", f"--patience={PATIENCE_SECONDS}"),
            *options,
        ]
        return Sample(**json.loads(output_of(pinned(self.rig.load_core, command))))


def _small_calls(load: Load, *options: str) -> Outcome:
    load.first_call(load.gateway)
    connections = f"--connections={load.case.connections}"
    return Outcome(load.run(load.gateway, connections, f"--warm-up={WARM_UP_SECONDS}", *options))


def _large_calls(payload: str, load: Load) -> Outcome:
    """Measure the cost alone, and then what the same calls do to small ones."""
    small, large = load.gateway, load.gateway.large
    if not large:
        raise BenchmarkError("the route has no server for large calls")
    load.first_call(small)
    load.first_call(large)
    start = load.tree.reset_peaks()
    run_large = partial(load.run, large, payload, GIVE_WAY, "--warm-up=0")
    alone = run_large(seconds=load.seconds / 2)
    growth = load.tree.growth_bytes(start)
    # The small calls must see a large one from its start to its end, however slow that is.
    one_call = alone.p50_microseconds / 1e6
    window = max(load.seconds, 1.5 * one_call)
    with ThreadPoolExecutor() as pool:
        disturbance = pool.submit(run_large, seconds=window - one_call)
        pace = (f"--rate={MEANWHILE_RATE}", f"--connections={OPEN_CONNECTIONS}", "--warm-up=0")
        meanwhile = load.run(small, *pace, seconds=window)
        disturbance.result()
    return Outcome(alone, growth, meanwhile.p99_microseconds)


def _lists(load: Load) -> Outcome:
    listed = f"--list={len(catalog_tools(load.rig))}"
    return Outcome(load.run(load.gateway, listed, f"--warm-up={WARM_UP_SECONDS}"))


PAYLOADS = {
    "1mb-arguments": ("argument", MEGABYTE),
    "1mb-results": ("result", MEGABYTE),
    "32mb-results": ("result", 32 * MEGABYTE),
}
WORKS: dict[str, Callable[[Load], Outcome]] = {
    "small": _small_calls,
    "latency": lambda load: _small_calls(load, f"--rate={OPEN_RATE}"),
    **{
        work: partial(_large_calls, f"--{part}-bytes={size}")
        for work, (part, size) in PAYLOADS.items()
    },
    "list": _lists,
}


def cases_of(work: str, routes: Sequence[Route], connections: Sequence[int]) -> list[Case]:
    """Choose the routes for a work. Most take a legacy client alone, as all gateways serve one."""
    fitting = [route for route in routes if (route.child == "catalog") == (work == "list")]
    if work == "small":
        gateways = [route for route in fitting if route.gateway != DIRECT]
        return [Case(work, route, count) for count in connections for route in gateways]
    usual = (route for route in fitting if route.client != "modern" and "JWT" not in route.gateway)
    return [Case(work, route, OPEN_CONNECTIONS if work == "latency" else 1) for route in usual]


def measure(rig: Rig, case: Case, seconds: float) -> Outcome:
    """Run one case, and leave the gateway's core idle."""
    with case.route.start() as gateway:
        load = Load(rig, case, gateway, seconds)
        try:
            return WORKS[case.work](load)
        except OSError as error:
            raise BenchmarkError(f"cannot meter the gateway: {error}") from None
        finally:
            if case.route.is_peer:
                load.tree.settle()
