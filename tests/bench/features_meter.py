"""Times one use of a feature, and tabulates the times at two sizes."""

import resource
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from catalog_server import Json
from features_node import Node, cpu_seconds, data_directory, running
from rig import Rig

REPEAT_SECONDS = 0.12
HEADING = """\
| Feature | Usual size | Interface | Node CPU ms | at 10× | Command CPU ms | at 10× | CPU growth \
| Wall ms | at 10× |
| --- | --- | --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |"""


@dataclass(frozen=True)
class Timing:
    """The seconds that one use took. A command is the CLI or `fleetgate stdio`."""

    feature: str
    size: str
    interface: str
    node: float
    command: float
    wall: float


@dataclass(frozen=True)
class Meter:
    """Times what is asked of a node through one interface."""

    node: Node
    size: str
    interface: str
    attachments: Sequence[int] = ()

    def once(self, feature: str, use: Callable[[], object]) -> Timing:
        """Time what cannot be repeated, or takes long."""
        return self._time(feature, use, 0)

    def often(self, feature: str, use: Callable[[], object]) -> Timing:
        """Take the mean of the uses that follow a first one."""
        use()
        return self._time(feature, use, REPEAT_SECONDS)

    def _time(self, feature: str, use: Callable[[], object], seconds: float) -> Timing:
        self.node.settle()
        node, command = cpu_seconds(self.node.process_id), self._command_seconds()
        uses, wall, start = 0, 0.0, time.perf_counter()
        while uses == 0 or wall < seconds:
            use()
            uses, wall = uses + 1, time.perf_counter() - start
        self.node.settle()
        node, command = cpu_seconds(self.node.process_id) - node, self._command_seconds() - command
        return Timing(feature, self.size, self.interface, node / uses, command / uses, wall / uses)

    def _command_seconds(self) -> float:
        ended = resource.getrusage(resource.RUSAGE_CHILDREN)
        return ended.ru_utime + ended.ru_stime + sum(map(cpu_seconds, self.attachments))


@dataclass(frozen=True)
class Trial:
    """What a group of features is run on."""

    rig: Rig
    factor: int

    @contextmanager
    def node(self, servers: Json, *, has_tls: bool = False) -> Iterator[Node]:
        """Run a new node that has these servers."""
        with data_directory() as data, running(self.rig.fleetgate, data, has_tls=has_tls) as node:
            if servers:
                node.register(servers)
            yield node


def table(usual: Iterable[Timing], tenfold: Iterable[Timing]) -> str:
    """Return a row for each use, with those of one feature together."""
    rows: dict[str, list[str]] = {}
    for small, large in zip(usual, tenfold, strict=True):
        growth = (large.node + large.command) / (small.node + small.command)
        cells = [small.feature, small.size, small.interface]
        cells += map(_milliseconds, (small.node, large.node, small.command, large.command))
        cells += [f"{growth:.1f}", _milliseconds(small.wall), _milliseconds(large.wall)]
        rows.setdefault(small.feature, []).append(f"| {' | '.join(cells)} |")
    return "\n".join([HEADING, *(row for some in rows.values() for row in some)])


def _milliseconds(seconds: float) -> str:
    """Keep three digits."""
    return f"{float(f'{seconds * 1e3:.3g}'):,g}" if seconds else ""
