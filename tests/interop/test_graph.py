"""The service graph of a real Home Assistant, from an agent down to a light."""

import socket
import sys
import time
import unittest
from contextlib import ExitStack
from itertools import pairwise
from typing import Any

from anyio.from_thread import start_blocking_portal

from clients import sdk_client
from fleet import TIME_SERVER, Node, until
from graph import Graph, by_id
from home_assistant import HomeAssistant

GATEWAY = f"gateway:{socket.gethostname()}"
SERVICE = "service:home-assistant"
DEMO = "service:home-assistant.demo"
LIGHT = "device:bed-light"
LIGHT_ENTITY = "light.bed_light"
TURN_ON = "home__intent__HassTurnOn"
PROFILES = {
    "family": {"allow": ["server:home"], "tools": "all"},
    "clock": {"allow": ["server:time"], "tools": "all"},
}
NOTICE_WITHIN_S = 5


def fleet_file(home: HomeAssistant, **home_keys: Any) -> dict[str, Any]:
    headers = {"Authorization": f"Bearer {home.token}"}
    return {
        "mcpServers": {
            "home": {"url": f"{home.url}/api/mcp", "headers": headers, **home_keys},
            "time": TIME_SERVER,
        },
        "services": {
            "home-assistant": {"url": home.url, "discover": "home-assistant", "token": home.token}
        },
        "profiles": PROFILES,
    }


class ServiceGraph(unittest.TestCase):
    """Each test puts back what it changes, as all have one Home Assistant and one node."""

    maxDiff = None

    @classmethod
    def setUpClass(cls) -> None:
        cleanup = cls.enterClassContext(ExitStack())
        cls.home = HomeAssistant(cleanup)
        cls.node = Node(cleanup)
        cls.node.load(fleet_file(cls.home, binds=["home-assistant"]))
        cls.graph = Graph(cleanup, cls.node, secret=cls.home.token)
        # The clients live on the portal's thread, so their sessions stay open for all tests.
        cls.portal = cleanup.enter_context(start_blocking_portal())
        cls.agents = {}
        for profile in PROFILES:
            token = cls.node.command("token", "create", profile, "--profile", profile).strip()
            client = sdk_client(cls.node, "http", "legacy", token)
            cls.agents[profile] = cleanup.enter_context(
                cls.portal.wrap_async_context_manager(client)
            )

    def setUp(self) -> None:
        self.await_health(self.graph, "agent:family", "agent:clock", "instance:home")

    def await_health(self, graph: Graph, *others: str) -> None:
        """Waits until Home Assistant, its integrations, the light and `others` are healthy."""
        wanted = {SERVICE, DEMO, f"{SERVICE}.mcp_server", LIGHT, *others}
        until(
            f"all of {sorted(wanted)} are healthy",
            lambda: wanted <= by_id(graph.get("/graph", {"health": "healthy"}), "id").keys(),
        )

    def tools_of(self, profile: str) -> list[str]:
        return [tool.name for tool in self.portal.call(self.agents[profile].list_tools).tools]

    def devices(self) -> dict[str, str]:
        """The id of each device in Home Assistant's registry, by its name."""
        registry = self.home.command("config/device_registry/list")
        return {device["name_by_user"] or device["name"]: device["id"] for device in registry}

    def assert_path(self, answer: Any, *ids: str) -> None:
        self.assertEqual([node["id"] for node in answer["nodes"]], list(ids))
        self.assertEqual(
            [(edge["from"], edge["to"]) for edge in answer["edges"]], list(pairwise(ids))
        )
        self.assertEqual(answer["missing"], [])

    def test_a_tool_call_turns_the_light_on(self) -> None:
        self.assertEqual(self.home.state(LIGHT_ENTITY), "off")
        target = {"entity_id": LIGHT_ENTITY}
        self.addCleanup(
            self.home.command, "call_service", domain="light", service="turn_off", target=target
        )
        result = self.portal.call(self.agents["family"].call_tool, TURN_ON, {"name": "Bed Light"})
        self.assertFalse(result.is_error, result)
        until("the light is on", lambda: self.home.state(LIGHT_ENTITY) == "on")

    def test_the_path_from_an_agent_to_the_light_is_found(self) -> None:
        path = self.graph.path("agent:family", LIGHT)
        self.assert_path(path, "agent:family", GATEWAY, "instance:home", SERVICE, DEMO, LIGHT)
        self.assertEqual(
            [(edge["type"], edge["confidence"]) for edge in path["edges"]],
            [("connects", 1), ("routes", 1), ("binds", 1), ("depends_on", 1), ("depends_on", 1)],
        )

    def test_a_tool_and_a_bare_name_stand_for_their_nodes(self) -> None:
        path = self.graph.path(TURN_ON, "bed-light")
        self.assert_path(path, "instance:home", SERVICE, DEMO, LIGHT)

    def test_an_agent_that_may_not_use_the_server_has_no_path(self) -> None:
        self.assert_path(self.graph.path("agent:clock", LIGHT))
        to_time = self.graph.path("agent:clock", "instance:time")
        self.assert_path(to_time, "agent:clock", GATEWAY, "instance:time")

    def test_without_binds_the_host_of_the_url_joins_the_declared_service(self) -> None:
        cleanup = self.enterContext(ExitStack())
        node = Node(cleanup)
        node.load(fleet_file(self.home))
        graph = Graph(cleanup, node, secret=self.home.token)
        self.await_health(graph, "instance:home")
        path = graph.path("instance:home", LIGHT)
        self.assert_path(path, "instance:home", SERVICE, DEMO, LIGHT)
        self.assertEqual(path["edges"][0]["confidence"], 0.9)
        self.assertCountEqual(
            by_id(graph.get("/graph", {"type": "service"}), "id"),
            [SERVICE, DEMO, f"{SERVICE}.mcp_server", f"{SERVICE}.sun"],
        )

    def test_a_failed_light_only_degrades(self) -> None:
        radius = self.graph.blast_radius(LIGHT)
        self.assertEqual(radius["nodes"][0]["id"], LIGHT)
        above = [DEMO, SERVICE, "instance:home", "agent:family", "agent:owner"]
        self.assertEqual(
            by_id(radius, "impact"), {LIGHT: "broken"} | dict.fromkeys(above, "degraded")
        )
        self.assertCountEqual(radius["tools"], self.tools_of("family"))
        self.assertCountEqual(radius["degraded_tools"], radius["tools"])

    def test_a_failed_home_assistant_breaks_its_tools_and_cuts_off_its_devices(self) -> None:
        radius = self.graph.blast_radius(SERVICE)
        self.assertEqual(radius["nodes"][0]["id"], SERVICE)
        self.assertIn(TURN_ON, radius["tools"])
        self.assertCountEqual(radius["tools"], self.tools_of("family"))
        self.assertEqual(radius["degraded_tools"], [])

        def impacts(kind: str) -> dict[str, str]:
            return {node["id"]: node["impact"] for node in radius["nodes"] if node["type"] == kind}

        self.assertEqual(impacts("agent"), {"agent:family": "broken", "agent:owner": "broken"})
        self.assertEqual(impacts("instance"), {"instance:home": "broken"})
        self.assertEqual(impacts("service")[DEMO], "unreachable")
        self.assertEqual(set(impacts("device").values()), {"unreachable"})
        labels = by_id(radius, "label")
        self.assertCountEqual([labels[device] for device in impacts("device")], self.devices())

    def test_an_unavailable_light_turns_down_and_back(self) -> None:
        before = self.home.state(LIGHT_ENTITY)
        self.addCleanup(self.home.set_state, LIGHT_ENTITY, before)
        with self.graph.stream() as stream:
            self.home.set_state(LIGHT_ENTITY, "unavailable")
            stream.until("the light is down", lambda: stream.health(LIGHT) == "down")
            self.assertEqual(stream.health("device:kitchen-lights"), "healthy")
            self.assertEqual(stream.health(SERVICE), "healthy")
            self.home.set_state(LIGHT_ENTITY, before)
            stream.until("the light is back", lambda: stream.health(LIGHT) == "healthy")

    def test_a_device_with_one_of_two_entities_unavailable_is_degraded(self) -> None:
        battery, device = "sensor.carbon_dioxide_battery", "device:carbon-dioxide"
        self.addCleanup(self.home.set_state, battery, self.home.state(battery))
        with self.graph.stream() as stream:
            self.assertEqual(stream.health(device), "healthy")
            self.home.set_state(battery, "unavailable")
            stream.until("the sensor is degraded", lambda: stream.health(device) == "degraded")

    def test_a_renamed_device_shows_under_its_new_name(self) -> None:
        old, new = "device:ceiling-lights", "device:hall-chandelier"
        device = self.devices()["Ceiling Lights"]

        def rename(name: str | None) -> None:
            self.home.command("config/device_registry/update", device_id=device, name_by_user=name)

        self.addCleanup(rename, None)
        with self.graph.stream() as stream:
            rename("Hall Chandelier")
            stream.until("the new name shows", lambda: stream.health(new) == "healthy")
            self.assertEqual(stream.nodes[new]["label"], "Hall Chandelier")
            self.assertIn(stream.health(old), [None, "unknown"])
            self.assert_path(self.graph.path(SERVICE, new), SERVICE, DEMO, new)
            rename(None)
            stream.until("the old name is back", lambda: stream.health(old) == "healthy")

    def test_a_stopped_home_assistant_turns_down_and_comes_back(self) -> None:
        with self.graph.stream() as stream:
            self.assertEqual(stream.health(SERVICE), "healthy")
            began = time.monotonic()
            self.home.stop()
            try:
                stream.until("Home Assistant is down", lambda: stream.health(SERVICE) == "down")
                took = time.monotonic() - began
                print(f"down on the stream after {took:.3f} s", end=" ... ", file=sys.stderr)
                self.assertLess(took, NOTICE_WITHIN_S)
                stream.until(
                    "the light is unknown, and its source missing",
                    lambda: stream.health(LIGHT) == "unknown" and stream.missing,
                )
                devices = self.graph.get("/graph", {"type": "device"})
                self.assertEqual(set(by_id(devices, "health").values()), {"unknown"})
                for missing in stream.missing, devices["missing"]:
                    self.assertEqual([away["source"] for away in missing], ["home-assistant"])
                    self.assertTrue(missing[0]["cause"])
            finally:
                self.home.start_again()
            stream.until(
                "Home Assistant is back",
                lambda: (
                    stream.health(SERVICE) == stream.health(LIGHT) == "healthy"
                    and not stream.missing
                ),
            )

    def test_the_token_is_in_no_answer_and_no_file(self) -> None:
        for path in "/graph", f"/graph/nodes/{SERVICE}/neighbors", "/api/servers", "/api/audit":
            self.graph.get(path)
        for options in [], ["--json"], ["--format", "dot"], ["--format", "mermaid"]:
            with self.subTest(options=options):
                printed = self.node.command("graph", *options)
                self.assertIn("home-assistant", printed.lower())
                self.assertNotIn(self.home.token, printed)
        for file in [self.node.home / "serve.log", *(self.node.home / "data").rglob("*")]:
            if file.is_file():
                self.assertFalse(self.home.token.encode() in file.read_bytes(), file)
