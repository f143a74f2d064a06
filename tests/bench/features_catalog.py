"""A catalog of many servers, and one server with long lists: changing, listing and searching."""

import json
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import count

from catalog_server import Json, catalog_fleet
from features_clients import Client, HttpClient, Rest, StdioClient, require
from features_meter import Meter, Timing, Trial
from features_node import Node, running
from features_server import entry
from routes import PROFILE

LISTED = 300
QUERY = "read the contents of a file"
# Each has a feature, its interface, its path, and a part of a right answer.
PAGES = (
    ("Servers", "REST", "/api/servers", '"ready"'),
    ("Servers", "dashboard", "/api/servers?tools=true", '"tool_names"'),
    ("A page of tools", "dashboard", "/api/tools", '"inputSchema"'),
    ("Search", "REST", f"/api/tools?query={QUERY.replace(' ', '%20')}", '"inputSchema"'),
    ("Widgets", "dashboard", "/api/widgets", '"widgets"'),
    ("Plots", "dashboard", "/api/stats", '"servers"'),
    ("A page of the graph", "dashboard", "/graph", '"instance:'),
    ("Actors", "dashboard", "/api/actors", '"supervisor"'),
    ("Metrics", "REST", "/metrics", "fleetgate_server_state"),
    ("Export", "REST", "/api/export", '"mcpServers"'),
)


def catalog(trial: Trial) -> Iterator[Timing]:
    """Time each feature on so many copies of the catalog."""
    with catalog_fleet(trial.rig.catalog, trial.factor) as servers, trial.node({}) as node:
        size = f"{len(servers):,} servers"
        yield from _changes(node, size, servers)
        yield from _reports(node, size)
        yield from _for_a_viewer(node, size)
        yield from _over_mcp(Meter(node, size, "HTTP"), HttpClient(node, "legacy", "all"))
        with closing(StdioClient(node, "legacy", "all")) as client:
            yield from _over_mcp(Meter(node, size, "stdio", [client.process.pid]), client)
        node.run("stop")
        with running(node.program, node.data, has_tls=True) as secure:
            yield from _over_mcp(Meter(secure, size, "TLS"), HttpClient(secure, "legacy", "all"))
            (fleet := node.data / "fleet.json").write_text('{"mcpServers": {}}')
            prune = partial(secure.run, "import", "--prune", str(fleet), expect="removed")
            yield Meter(secure, size, "CLI").once("Remove all", prune)


def _changes(node: Node, size: str, servers: Json) -> Iterator[Timing]:
    cli, over_rest, rest = Meter(node, size, "CLI"), Meter(node, size, "REST"), Rest(node)
    (fleet := node.data / "fleet.json").write_text(json.dumps({"mcpServers": servers}))
    yield cli.once("Import", partial(node.run, "import", str(fleet), expect="added"))
    node.register(servers)
    yield cli.once("Import again", partial(node.run, "import", str(fleet), expect="unchanged"))
    yield cli.once("Refresh all", partial(node.run, "refresh"))
    name, known = next(iter(servers.items()))
    yield cli.often("Refresh one", partial(node.run, "refresh", name))
    refresh = partial(rest.ask, "POST", "/api/refresh", {"servers": [name]}, '"ready"')
    yield over_rest.often("Refresh one", refresh)
    yield cli.once("Add one", partial(node.run, "add", "one-more", known["url"], expect="added"))
    yield cli.once("Remove one", partial(node.run, "remove", "one-more"))
    add = partial(rest.ask, "POST", "/api/servers", {"name": "one-more", "entry": known})
    yield over_rest.once("Add one", add)
    yield over_rest.once("Remove one", partial(rest.ask, "DELETE", "/api/servers/one-more"))
    names = (f"token{number}" for number in count())
    yield cli.often("Create a token", lambda: node.run("token", "create", next(names)))


def _reports(node: Node, size: str) -> Iterator[Timing]:
    rest = Rest(node)
    for feature, interface, path, expect in PAGES:
        yield Meter(node, size, interface).often(feature, partial(rest.get, path, expect))
    for feature, arguments, expect in (
        ("Servers", ["servers"], "ready"),
        ("List tools", ["tools"], "__"),
        ("Search", ["tools", QUERY], "__"),
        ("Export", ["export"], '"mcpServers"'),
    ):
        yield Meter(node, size, "CLI").often(feature, partial(node.run, *arguments, expect=expect))


def _for_a_viewer(node: Node, size: str) -> Iterator[Timing]:
    """What anyone but an admin is shown must pass a profile's rules."""
    profiles = {"viewer": PROFILE | {"allow": ["*"], "role": "viewer"}}
    (file := node.data / "profiles.json").write_text(json.dumps({"profiles": profiles}))
    node.run("import", str(file))
    rest = Rest(node, node.run("token", "create", "viewer", "--profile=viewer").splitlines()[0])
    for feature, interface, path, expect in PAGES:
        if feature in {"Servers", "Plots", "Metrics"}:
            page = partial(rest.get, path, expect)
            yield Meter(node, size, f"{interface}, as a viewer").often(feature, page)


def _over_mcp(meter: Meter, client: Client) -> Iterator[Timing]:
    def call(tool: str, arguments: Json, expect: str) -> None:
        require(expect in client.call(tool, arguments), f"{expect!r} from {tool}")

    yield meter.often(
        "List tools", lambda: require(client.list_all("tools/list", "tools"), "tools")
    )
    yield meter.often("Search", partial(call, "find_tools", {"query": QUERY}, "inputSchema"))
    if meter.interface == "HTTP":
        yield meter.often("`list_catalog`", partial(call, "list_catalog", {}, "servers"))
        yield meter.often("`fleet_status`", partial(call, "fleet_status", {}, "ready"))
        yield meter.often("A new session", partial(HttpClient, meter.node, "legacy"))


def lists(trial: Trial) -> Iterator[Timing]:
    """Time one server that lists many tools, resources, templates and prompts."""
    listed = LISTED * trial.factor
    with trial.node({}) as node:
        meter = partial(Meter, node, f"{listed:,} of each")
        yield meter("CLI").once(
            "Import", partial(node.register, {"bench": entry("legacy", listed)})
        )
        yield meter("CLI").often("Refresh", partial(node.run, "refresh"))
        client, rest = HttpClient(node, "modern"), Rest(node)
        for feature, method, params in (
            ("List resources", "resources/list", {}),
            ("Read a resource", "resources/read", {"uri": "bench://item0"}),
            ("Read by a template", "resources/read", {"uri": "bench://item0/1"}),
            ("Get a prompt", "prompts/get", {"name": "bench__item0"}),
        ):
            yield meter("HTTP").often(feature, partial(client.ask, method, params))
        for family in ("resources", "templates", "prompts"):
            page = partial(rest.get, f"/api/{family}", "item0")
            yield meter("dashboard").often(f"List {family}", page)
