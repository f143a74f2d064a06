"""Runs fleetgate_echo behind a gateway, on the load's core."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from typing import Any, NamedTuple

from processes import HOST, BenchmarkError, free_port, pinned, serving
from rig import Rig

ECHO = "fleetgate_echo"
GIVE_WAY = "--give-way"
# With a gateway's prefix, a name must still fit the 64 characters that many allow.
NAME_LENGTH = 40


class HttpEcho(NamedTuple):
    """An echo server that is ready for calls."""

    process_id: int
    port: int


@contextmanager
def http_echo(rig: Rig, era: str, *options: str) -> Iterator[HttpEcho]:
    """Run a server on a free port."""
    port = free_port()
    command = _command(rig, era, f"--port={port}", *options)
    with serving(command, port, "/mcp", HTTPStatus.METHOD_NOT_ALLOWED) as process_id:
        yield HttpEcho(process_id, port)


def http_entry(echo: HttpEcho) -> dict[str, object]:
    """Return a running server's entry in `mcpServers`."""
    return {"url": f"http://{HOST}:{echo.port}/mcp"}


def stdio_entry(rig: Rig, era: str, *options: str) -> dict[str, object]:
    """Return the entry of a child process, which must not inherit the gateway's core."""
    command, *arguments = _command(rig, era, "--stdio", *options)
    return {"command": command, "args": arguments}


def catalog_tools(rig: Rig) -> list[dict[str, Any]]:
    """Return all tools of the catalog, with the numbered names that fleetgate_load looks for."""
    if not rig.catalog:
        raise BenchmarkError("a list of tools needs --catalog")
    servers = json.loads(rig.catalog.read_bytes())["servers"]
    tools = (tool for server in servers for tool in server["tools"])
    return [
        {**tool, "name": re.sub("[^A-Za-z0-9]+", "_", f"item{number}_{tool['name']}")[:NAME_LENGTH]}
        for number, tool in enumerate(tools)
    ]


def tool_list(rig: Rig, folder: Path) -> str:
    """Return the option that has an echo server list the catalog."""
    file = folder / "tools.json"
    file.write_text(json.dumps(catalog_tools(rig), ensure_ascii=False, separators=(",", ":")))
    return f"--tools={file}"


def _command(rig: Rig, era: str, *options: str) -> list[str]:
    return pinned(rig.load_core, [str(rig.build / ECHO), f"--era={era}", *options])
