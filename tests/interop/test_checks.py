"""The doctor, the canary and the Langfuse widget, with two releases of the real langfuse-agent."""

import json
import os
import shlex
import subprocess
import time
import unittest
from contextlib import ExitStack
from typing import Any

import httpx2

from fleet import PATIENCE_S, PROGRAM, Node, until
from langfuse import CONTENT, TRACES, Langfuse

DOCTOR = ["node", "store", "permissions", "launcher", "credentials", "handshake"]
LANGFUSE = ["tool", "posture", "trace-read"]
CANARY = ["declared", "launcher", "advertised"]
BOUNDED_READ = ("GET", TRACES, {"page": "1", "limit": "1", "fields": "core"})
DOCTOR_ENDS_WITHIN_S = 30


class Agent(unittest.TestCase):
    """Tests share `node` unless they make their own, and put back what they change in it."""

    maxDiff = None
    program: str

    @classmethod
    def setUpClass(cls) -> None:
        cleanup = cls.enterClassContext(ExitStack())
        cls.langfuse = Langfuse(cleanup)
        cls.node = Node(cleanup)
        cls.launcher = cls.node.home / "langfuse-mcp"
        cls.write_launcher()
        cls.node.load({"mcpServers": {"traces": cls.langfuse.agent(str(cls.launcher))}})

    @classmethod
    def write_launcher(cls, *args: str, variable: str = "") -> None:
        """Changes how the agent starts, unknown to the node."""
        command = shlex.join([cls.program, *args])
        cls.launcher.write_text(f'#!/bin/sh\n{variable} exec {command} "$@"\n')
        cls.launcher.chmod(0o755)

    def setUp(self) -> None:
        self.langfuse.reset()
        self.addCleanup(self.langfuse.reset)
        self.addCleanup(self.write_launcher)

    def agent(self, **variables: str) -> dict[str, Any]:
        return self.langfuse.agent(self.program, **variables)

    def use_own_node(self, **servers: Any) -> None:
        self.node = Node(self.enterContext(ExitStack()))
        self.node.load({"mcpServers": servers})

    def http(self, method: str, path: str, **options: Any) -> httpx2.Response:
        return httpx2.request(
            method,
            self.node.url.removesuffix("/mcp") + path,
            headers={"Authorization": f"Bearer {self.node.token}"},
            timeout=PATIENCE_S,
            trust_env=False,
            **options,
        )

    def fleetgate(self, *args: str) -> subprocess.CompletedProcess[str]:
        """Runs a command that may print nothing of a trace, and no key."""
        done = subprocess.run(
            [PROGRAM, *args],
            cwd=self.node.home,
            env=self.node.env,
            capture_output=True,
            text=True,
            timeout=3 * PATIENCE_S,
            check=False,
        )
        for secret in CONTENT, self.langfuse.secret_key, self.node.token:
            self.assertNotIn(secret, done.stdout + done.stderr)
        return done

    def checks(self, *args: str) -> list[Any]:
        done = self.fleetgate(*args, "--json")
        self.assertEqual(done.stdout.count("\n"), 1, done)
        report = json.loads(done.stdout)
        has_failed = any(check["status"] == "failed" for check in report["checks"])
        self.assertEqual(
            (report["status"], done.returncode), ("failed", 1) if has_failed else ("passed", 0)
        )
        return report["checks"]

    def assert_passes(self, names: list[str], *args: str) -> None:
        checks = self.checks(*args)
        self.assertEqual(
            [(check["name"], check["status"]) for check in checks],
            [(name, "passed") for name in names],
            checks,
        )

    def assert_fails(self, name: str, cause: str, *args: str) -> dict[str, str]:
        """Only this check fails, and names its cause and a remedy. Gives the status of each."""
        checks = self.checks(*args)
        failed = [check for check in checks if check["status"] == "failed"]
        self.assertEqual([check["name"] for check in failed], [name], checks)
        self.assertRegex(failed[0]["detail"], cause)
        self.assertTrue(failed[0]["remedy"], failed)
        return {check["name"]: check["status"] for check in checks}

    def assert_langfuse_fails(self, name: str, cause: str) -> None:
        at = LANGFUSE.index(name)
        statuses = self.assert_fails(name, cause, "doctor", "langfuse")
        wanted = ["passed"] * at + ["failed"] + ["skipped"] * (len(LANGFUSE) - at - 1)
        self.assertEqual(statuses, dict(zip(LANGFUSE, wanted, strict=True)))

    def calls(self) -> list[Any]:
        return self.http("GET", "/api/audit", params={"kind": "call"}).json()["records"]

    def content(self) -> Any:
        """The catalog's stamp, and the graph without its health."""
        fleet = self.http("GET", "/api/servers").json()
        graph = self.http("GET", "/graph").json()
        return (
            fleet["catalog_generation"],
            fleet["snapshot_digest"],
            sorted(node["id"] for node in graph["nodes"]),
            sorted((edge["from"], edge["to"], edge["type"]) for edge in graph["edges"]),
        )

    def widget(self) -> Any:
        (widget,) = self.http("GET", "/api/widgets").json()["widgets"]
        self.assertEqual(widget["name"], "langfuse")
        return widget

    def assert_widget_shows_traces(self) -> None:
        self.langfuse.rows = 2
        answer = self.http("POST", "/api/widgets/langfuse")
        self.assertEqual(answer.status_code, 200, answer.text)
        shown = {}
        for field in self.widget()["fields"]:
            value = answer.json()["structuredContent"]
            for step in field.split("."):
                value = value[int(step) if step.isdigit() else step]
            shown[field] = value
        self.assertEqual(shown["data.0.name"], f"{CONTENT} name 2")
        ((method, path, query),) = self.langfuse.requests
        self.assertEqual((method, path, query["fields"]), ("GET", TRACES, "core"))


class EitherRelease:
    trace_tool: str

    def test_the_checks_pass_with_one_bounded_read_and_change_nothing(self) -> None:
        self.use_own_node(traces=self.agent())
        until("the graph has the server", lambda: "instance:traces" in self.content()[2])
        before = self.content()
        self.assert_passes(DOCTOR, "doctor")
        self.assert_passes(CANARY, "canary")
        self.assert_passes(CANARY, "canary", "traces", "--tool", self.trace_tool)
        self.assertEqual((self.calls(), self.langfuse.requests), ([], []))

        self.assert_passes(LANGFUSE, "doctor", "langfuse")
        self.assertEqual(self.langfuse.requests, [BOUNDED_READ])
        self.assertEqual([call["server"] for call in self.calls()], ["traces"] * 2)
        self.assertEqual(self.content(), before)

    def test_the_doctor_uses_the_child_that_serves(self) -> None:
        self.assert_passes(LANGFUSE, "doctor", "langfuse")
        self.write_launcher(variable="LANGFUSE_CAPTURE_CONTENT=true")
        done = self.fleetgate("doctor", "langfuse")
        self.assertEqual(done.returncode, 0, done)
        self.assertEqual(self.node.servers()[0]["children"], 1)

    def test_a_project_with_no_traces_passes(self) -> None:
        self.langfuse.rows = 0
        self.assert_passes(LANGFUSE, "doctor", "langfuse")

    def test_an_agent_without_the_tool_fails_tool(self) -> None:
        self.use_own_node(traces=self.agent(LANGFUSE_OBSERVABILITYTOOL="false"))
        self.assertGreater(self.node.servers()[0]["tools"], 0)
        self.assert_langfuse_fails("tool", "langfuse_observability")
        self.assertEqual((self.calls(), self.langfuse.requests), ([], []))

    def test_two_agents_fail_tool(self) -> None:
        self.use_own_node(first=self.agent(), second=self.agent())
        self.assert_langfuse_fails("tool", "first.*second")
        self.assertEqual((self.calls(), self.langfuse.requests), ([], []))

    def test_content_capture_fails_posture_and_no_trace_is_read(self) -> None:
        self.use_own_node(traces=self.agent(LANGFUSE_CAPTURE_CONTENT="true"))
        self.assert_langfuse_fails("posture", "(?i)capture")
        self.assertEqual(self.langfuse.requests, [])

    def test_two_rows_fail_trace_read(self) -> None:
        self.langfuse.rows = 2
        self.assert_langfuse_fails("trace-read", r"\b2\b|more than one")
        self.assertEqual(self.langfuse.requests, [BOUNDED_READ])

    def test_an_error_of_the_api_fails_trace_read_and_is_not_retried(self) -> None:
        details = set()
        for status in 401, 500:
            with self.subTest(status=status):
                self.langfuse.reset()
                self.langfuse.status = status
                checks = self.checks("doctor", "langfuse")
                self.assertEqual(
                    [check["status"] for check in checks], ["passed", "passed", "failed"]
                )
                self.assertEqual(self.langfuse.requests, [BOUNDED_READ])
                details.add(checks[-1]["detail"])
        self.assertEqual(len(details), 2, f"both causes read alike: {details}")


class OneToolWithActions(EitherRelease, Agent):
    program = os.environ["LANGFUSE_MCP_WITH_ACTIONS"]
    trace_tool = "langfuse_observability"

    def test_the_widget_waits_until_an_admin_allows_its_call(self) -> None:
        refusal = self.http("POST", "/api/widgets/langfuse")
        self.assertEqual(
            (refusal.status_code, refusal.json()["code"]), (403, "authorization-denied")
        )
        widget = self.widget()
        self.assertEqual(widget["error"]["code"], "authorization-denied")
        self.assertEqual(self.langfuse.requests, [])

        keys = {key: widget[key] for key in ("title", "server", "tool", "arguments", "fields")}
        self.http("PUT", "/api/widgets/langfuse", json=keys | {"allow": True}).raise_for_status()
        self.assertIsNone(self.widget()["error"])
        self.assert_widget_shows_traces()

        self.http("DELETE", "/api/widgets/langfuse").raise_for_status()
        self.assertEqual(self.http("POST", "/api/widgets/langfuse").status_code, 403)

    def test_a_hung_api_fails_trace_read_in_time(self) -> None:
        self.use_own_node(traces=self.agent(LANGFUSE_REQUEST_TIMEOUT_SECONDS="120"))
        self.addCleanup(self.langfuse.answering.set)
        self.langfuse.answering.clear()
        started = time.monotonic()
        self.assert_langfuse_fails("trace-read", "no answer")
        self.assertLess(time.monotonic() - started, DOCTOR_ENDS_WITHIN_S)
        self.assertEqual(self.langfuse.requests, [BOUNDED_READ])

    def test_a_stopped_node_fails_node(self) -> None:
        self.node.stop()
        self.addCleanup(self.node.start_again)
        self.assert_fails("node", "(?i)no node|not running", "doctor")

    def test_damaged_records_fail_store(self) -> None:
        self.use_own_node(traces=self.agent())
        self.node.stop()
        self.node.start_again()
        for table in (self.node.home / "data/store").glob("*.sst"):
            table.write_bytes(bytes(table.stat().st_size))
        self.assert_fails("store", "(?i)damage|corrupt|hash", "doctor")

    def test_a_readable_token_fails_permissions(self) -> None:
        token = self.node.home / "data/owner.token"
        token.chmod(0o644)
        self.addCleanup(token.chmod, 0o600)
        self.assert_fails("permissions", "owner.token", "doctor")

    def test_a_missing_program_fails_launcher(self) -> None:
        self.launcher.unlink()
        self.assert_fails("launcher", "langfuse-mcp", "doctor")
        statuses = self.assert_fails("launcher", "langfuse-mcp", "canary", "traces")
        self.assertEqual(statuses["declared"], "passed")

    def test_a_key_that_the_user_has_yet_to_give_fails_credentials(self) -> None:
        self.use_own_node(traces=self.agent(LANGFUSE_SECRET_KEY="${user:SECRET_KEY}"))
        self.assert_fails("credentials", "(?i)log ?in|secret", "doctor")

    def test_an_empty_key_is_a_warning(self) -> None:
        self.use_own_node(traces=self.agent(LANGFUSE_SECRET_KEY=""))
        (warning,) = [check for check in self.checks("doctor") if check["status"] != "passed"]
        self.assertEqual((warning["name"], warning["status"]), ("credentials", "warning"))
        self.assertIn("LANGFUSE_SECRET_KEY", warning["detail"])

    def test_an_agent_that_exits_fails_handshake(self) -> None:
        self.write_launcher("--transport", "unheard-of")
        statuses = self.assert_fails("handshake", "(?i)exit", "doctor")
        self.assertEqual(statuses["launcher"], "passed")

    def test_an_unknown_server_fails_declared(self) -> None:
        self.assert_fails(
            "declared", "no such server", "canary", "metrics", "--tool", self.trace_tool
        )

    def test_a_tool_that_has_gone_fails_advertised_though_the_catalog_has_it(self) -> None:
        before = self.content()[:2]
        self.write_launcher(variable="LANGFUSE_OBSERVABILITYTOOL=false")
        for args in [], ["traces", "--tool", self.trace_tool]:
            statuses = self.assert_fails("advertised", self.trace_tool, "canary", *args)
            self.assertEqual([statuses["declared"], statuses["launcher"]], ["passed"] * 2)
        self.assertEqual(self.content()[:2], before)


class OneToolForEachOperation(EitherRelease, Agent):
    program = os.environ["LANGFUSE_MCP"]
    trace_tool = "langfuse_trace_list"

    def test_the_widget_works_at_once_as_its_tool_is_read_only(self) -> None:
        self.assertIsNone(self.widget()["error"])
        self.assert_widget_shows_traces()
