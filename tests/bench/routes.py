"""The routes that the benchmark sets up itself: a gateway on one core, and echo servers behind."""

import json
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from http import HTTPStatus
from pathlib import Path
from string import Template

from echo_servers import GIVE_WAY, http_echo, http_entry, stdio_entry, tool_list
from processes import HOST, free_port, output_of, pinned, serving
from provider import issuing
from rig import Rig

# Every call passes a profile's rules and its rate limit, as it would in use.
PROFILE = {
    "allow": [*(f"server{number}__*" for number in range(48)), "bench__*", "large__*"],
    "deny": [f"*__delete{number}" for number in range(50)],
    "calls_per_minute": 100_000_000,
    "groups": ["bench"],
    "role": "admin",
}


@dataclass(frozen=True)
class Gateway:
    """A gateway that is ready for calls."""

    process_id: int
    port: int
    token: str
    tool: str
    path: str = "/mcp"
    # Further options of fleetgate_load.
    options: Sequence[str] = ()
    # The way to a second echo server, so that no small call waits there for a large one.
    large: "Gateway | None" = None


@contextmanager
def direct_to_http(rig: Rig, era: str, _folder: Path) -> Iterator[Gateway]:
    """Run the echo servers alone, to show what part of a latency no gateway has added."""
    with http_echo(rig, era) as small, http_echo(rig, era, GIVE_WAY) as large:
        yield Gateway(*small, "", "echo", large=Gateway(*large, "", "echo"))


@contextmanager
def nginx_to_http(rig: Rig, era: str, folder: Path) -> Iterator[Gateway]:
    """Run nginx, which reads no JSON and so sets the floor."""
    with http_echo(rig, era) as small, http_echo(rig, era, GIVE_WAY) as large:
        port = free_port()
        template = Template(Path(__file__).with_name("nginx.conf").read_text())
        settings = template.substitute(port=port, echo_port=small.port, large_port=large.port)
        (folder / "nginx.conf").write_text(settings)
        command = pinned(
            rig.gateway_core, ["nginx", "-p", str(folder), "-c", "nginx.conf", "-e", "stderr"]
        )
        with serving(command, port, "/mcp", HTTPStatus.METHOD_NOT_ALLOWED) as master:
            worker = int(output_of(["pgrep", "--parent", str(master)]))
            # Nothing checks this token. It gives nginx the same headers to read.
            gateway = Gateway(worker, port, secrets.token_urlsafe(), "echo")
            yield replace(gateway, large=replace(gateway, path="/large"))


@contextmanager
def fleetgate_to_http(rig: Rig, era: str, folder: Path) -> Iterator[Gateway]:
    """Run Fleetgate with remote children."""
    with (
        http_echo(rig, era) as small,
        http_echo(rig, era, GIVE_WAY) as large,
        _fleetgate(
            rig, {"bench": http_entry(small), "large": http_entry(large)}, folder
        ) as gateway,
    ):
        yield gateway


def fleetgate_to_stdio(
    rig: Rig, era: str, folder: Path, options: Sequence[str] = ()
) -> AbstractContextManager[Gateway]:
    """Run Fleetgate with child processes."""
    servers = {"bench": stdio_entry(rig, era), "large": stdio_entry(rig, era, GIVE_WAY)}
    return _fleetgate(rig, servers, folder, options)


@contextmanager
def fleetgate_for_a_team(rig: Rig, era: str, folder: Path) -> Iterator[Gateway]:
    """The same, for a caller with a JWT."""
    with issuing(folder, {"sub": "bench", "aud": "bench", "groups": ["bench"]}) as (issuer, token):
        options = ["--oidc-issuer", issuer, "--oidc-audience", "bench"]
        with fleetgate_to_stdio(rig, era, folder, options) as gateway:
            yield replace(gateway, token=token)


@contextmanager
def fleetgate_to_catalog(rig: Rig, era: str, folder: Path) -> Iterator[Gateway]:
    """Run Fleetgate with one child that has all of a catalog's tools, and have it list them."""
    with (
        http_echo(rig, era, tool_list(rig, folder)) as echo,
        _fleetgate(rig, {"bench": http_entry(echo)}, folder, ["--tools", "all"]) as gateway,
    ):
        yield gateway


ROUTES: dict[str, Callable[[Rig, str, Path], AbstractContextManager[Gateway]]] = {
    "direct → HTTP": direct_to_http,
    "nginx → HTTP": nginx_to_http,
    "Fleetgate → HTTP": fleetgate_to_http,
    "Fleetgate → stdio": fleetgate_to_stdio,
    "Fleetgate with a JWT → stdio": fleetgate_for_a_team,
    "Fleetgate → catalog": fleetgate_to_catalog,
}


@contextmanager
def _fleetgate(
    rig: Rig, servers: Mapping[str, object], folder: Path, more_options: Sequence[str] = ()
) -> Iterator[Gateway]:
    port = free_port()
    fleet = folder / "servers.json"
    fleet.write_text(json.dumps({"mcpServers": servers, "profiles": {"team": PROFILE}}))
    data = f"--data-dir={folder / 'data'}"
    options = [data, f"--listen={HOST}:{port}", f"--import={fleet}", *more_options]
    command = pinned(rig.gateway_core, [str(rig.fleetgate), "serve", *options])
    with serving(command, port, "/readyz", HTTPStatus.OK) as process_id:
        created = output_of(
            [str(rig.fleetgate), "token", "create", "bench", "--profile=team", data]
        )
        gateway = Gateway(process_id, port, created.splitlines()[0], "bench__echo")
        yield replace(gateway, large=replace(gateway, tool="large__echo"))
