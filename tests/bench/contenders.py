"""All routes of a comparison: the benchmark's own, and those of a file of running peers."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from processes import HOST, BenchmarkError
from rig import Rig
from routes import ROUTES, Gateway

DIRECT = "direct"
FLOOR = "nginx"
OWN = "Fleetgate"
CHILDREN = ("HTTP", "stdio", "catalog")
CLIENTS = ("modern", "legacy", "SSE")


@dataclass(frozen=True)
class Route:
    """One way from a kind of client, through a gateway, to a kind of child."""

    gateway: str
    child: str
    client: str
    start: Callable[[], AbstractContextManager[Gateway]] = field(compare=False)
    # The benchmark does not know it of a gateway that it has not started.
    peer_version: str | None = None

    @property
    def is_peer(self) -> bool:
        """Whether it goes through another MCP gateway."""
        return self.peer_version is not None

    def __str__(self) -> str:
        """Name it as the tables do."""
        return f"{self.gateway} → {self.child}"


def own_routes(rig: Rig) -> list[Route]:
    """Return routes that start fresh processes each time, so that no run inherits from another."""

    @contextmanager
    def start(name: str, era: str) -> Iterator[Gateway]:
        with (
            TemporaryDirectory(prefix="fleetgate-bench-") as folder,
            ROUTES[name](rig, era, Path(folder)) as gateway,
        ):
            yield gateway

    return [
        Route(name.split(" → ")[0], name.split(" → ")[1], era, partial(start, name, era))
        for name in ROUTES
        for era in ("modern", "legacy")
    ]


def peer_routes(file: Path) -> list[Route]:
    """Read a JSON array with an entry for each route."""
    try:
        return [_peer_route(entry) for entry in json.loads(file.read_bytes())]
    except KeyError as key:
        raise BenchmarkError(f"{file}: a route lacks {key}") from None
    except (OSError, TypeError, ValueError) as error:
        raise BenchmarkError(f"{file}: {error}") from None


def _peer_route(entry: Mapping[str, Any]) -> Route:
    if entry["child"] not in CHILDREN or entry["client"] not in CLIENTS:
        raise ValueError(f"child must be one of {CHILDREN}, and client one of {CLIENTS}")
    large = _gateway({**entry, **entry["large"]}) if "large" in entry else None
    running = nullcontext(_gateway(entry, large))
    return Route(entry["name"], entry["child"], entry["client"], lambda: running, entry["version"])


def _gateway(entry: Mapping[str, Any], large: Gateway | None = None) -> Gateway:
    url = urlsplit(entry["url"])
    if url.scheme != "http" or url.hostname != HOST or not url.port:
        raise ValueError(f"a url must start with http://{HOST}:PORT")
    path = url._replace(scheme="", netloc="").geturl() or "/"
    options = [f"--header={name}: {value}" for name, value in entry.get("headers", {}).items()]
    if entry.get("any_id"):
        options.append("--any-id")
    return Gateway(int(entry["pid"]), url.port, "", entry.get("tool", "echo"), path, options, large)
