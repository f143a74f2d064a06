"""The routes that a call can take: a gateway on one core, and an echo server behind it."""

import json
import secrets
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from http import HTTPStatus
from pathlib import Path
from string import Template

from processes import HOST, free_port, pinned, serving
from provider import issuing


@dataclass(frozen=True)
class Rig:
    """Where the programs are, and where they run."""

    build: Path
    gateway_core: int
    load_core: int


@dataclass(frozen=True)
class Gateway:
    """A gateway that is ready for calls."""

    process_id: int
    port: int
    token: str
    tool: str


@contextmanager
def nginx_to_http(rig: Rig, era: str, folder: Path) -> Iterator[Gateway]:
    """Run nginx, which reads no JSON and so sets the floor."""
    with _http_echo(rig, era) as echo_port:
        port = free_port()
        template = Template(Path(__file__).with_name("nginx.conf").read_text())
        (folder / "nginx.conf").write_text(template.substitute(port=port, echo_port=echo_port))
        command = pinned(
            rig.gateway_core, ["nginx", "-p", str(folder), "-c", "nginx.conf", "-e", "stderr"]
        )
        with serving(command, port, "/mcp", HTTPStatus.METHOD_NOT_ALLOWED) as master:
            worker = int(subprocess.check_output(["pgrep", "--parent", str(master)]))
            # Nothing checks this token. It gives nginx the same headers to read.
            yield Gateway(worker, port, secrets.token_urlsafe(), "echo")


@contextmanager
def fleetgate_to_http(rig: Rig, era: str, folder: Path) -> Iterator[Gateway]:
    """Run Fleetgate with a remote child."""
    with (
        _http_echo(rig, era) as echo_port,
        _fleetgate(rig, {"url": f"http://{HOST}:{echo_port}/mcp"}, folder) as gateway,
    ):
        yield gateway


def fleetgate_to_stdio(rig: Rig, era: str, folder: Path) -> AbstractContextManager[Gateway]:
    """Run Fleetgate with a child process, which must not inherit the gateway's core."""
    command, *arguments = _echo_command(rig, era, "--stdio")
    return _fleetgate(rig, {"command": command, "args": arguments}, folder)


@contextmanager
def fleetgate_for_a_team(rig: Rig, era: str, folder: Path) -> Iterator[Gateway]:
    """The same, for a caller with a JWT and a profile of 100 rules and a rate limit."""
    command, *arguments = _echo_command(rig, era, "--stdio")
    profile = {
        "allow": [*(f"server{number}__*" for number in range(49)), "bench__*"],
        "deny": [f"*__delete{number}" for number in range(50)],
        "calls_per_minute": 100_000_000,
        "groups": ["bench"],
    }
    with issuing(folder, {"sub": "bench", "aud": "bench", "groups": ["bench"]}) as (issuer, token):
        entry = {"command": command, "args": arguments}
        options = ["--oidc-issuer", issuer, "--oidc-audience", "bench"]
        with _fleetgate(rig, entry, folder, {"team": profile}, options) as gateway:
            yield replace(gateway, token=token)


BASELINE = "nginx → HTTP"
ROUTES: dict[str, Callable[[Rig, str, Path], AbstractContextManager[Gateway]]] = {
    BASELINE: nginx_to_http,
    "Fleetgate → HTTP": fleetgate_to_http,
    "Fleetgate → stdio": fleetgate_to_stdio,
    "Fleetgate → stdio, JWT": fleetgate_for_a_team,
}


def _echo_command(rig: Rig, era: str, transport: str) -> list[str]:
    return pinned(rig.load_core, [str(rig.build / "fleetgate_echo"), f"--era={era}", transport])


@contextmanager
def _http_echo(rig: Rig, era: str) -> Iterator[int]:
    port = free_port()
    command = _echo_command(rig, era, f"--port={port}")
    with serving(command, port, "/mcp", HTTPStatus.METHOD_NOT_ALLOWED):
        yield port


@contextmanager
def _fleetgate(
    rig: Rig,
    entry: Mapping[str, object],
    folder: Path,
    profiles: Mapping[str, object] | None = None,
    more_options: Sequence[str] = (),
) -> Iterator[Gateway]:
    port = free_port()
    data = folder / "data"
    servers = folder / "servers.json"
    servers.write_text(json.dumps({"mcpServers": {"bench": entry}, "profiles": profiles}))
    options = ["--data-dir", str(data), "--listen", f"{HOST}:{port}", "--import", str(servers)]
    options += more_options
    command = pinned(rig.gateway_core, [str(rig.build / "fleetgate"), "serve", *options])
    with serving(command, port, "/readyz", HTTPStatus.OK) as process_id:
        yield Gateway(process_id, port, (data / "owner.token").read_text().strip(), "bench__echo")
