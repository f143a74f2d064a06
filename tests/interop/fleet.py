"""One node in a scratch directory, by itself or with the Python servers behind it."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

PROGRAM = os.environ["FLEETGATE"]
# Bounds every wait. Only a failing test waits this long.
PATIENCE_S = 60
# Each is LIBRARY-TRANSPORT, and all have the same tools.
FIXTURES = ["sdk-stdio", "sdk-http", "sdk-sse", "fastmcp-stdio", "fastmcp-http"]

Value = TypeVar("Value")


def until(what: str, condition: Callable[[], Value | None]) -> Value:
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting until {what}")
        time.sleep(0.05)
    return value


def python_server(*args: str) -> dict[str, Any]:
    """The entry of a local server that this Python runs."""
    return {"command": sys.executable, "args": args, "env": {"FASTMCP_CHECK_FOR_UPDATES": "off"}}


TIME_SERVER = python_server("-m", "mcp_server_time", "--local-timezone", "UTC")


class Node:
    """Its processes and files end with `cleanup`."""

    def __init__(self, cleanup: ExitStack) -> None:
        self._cleanup = cleanup
        self.home = Path(cleanup.enter_context(TemporaryDirectory(prefix="fleetgate-")))
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "FLEETGATE_DATA_DIR": str(self.home / "data"),
            "FASTMCP_CHECK_FOR_UPDATES": "off",
        }
        self.url = self._serve()
        self.token = (self.home / "data/owner.token").read_text().strip()

    def load(self, fleet_file: dict[str, Any]) -> None:
        (self.home / "fleet.json").write_text(json.dumps(fleet_file))
        self.command("import", "fleet.json")

    def stop(self) -> None:
        self._process.terminate()
        self._process.wait(PATIENCE_S)

    def start_again(self) -> None:
        self.url = self._serve()

    def command(self, *args: str) -> str:
        return self._run(PROGRAM, *args)

    def servers(self) -> Any:
        return json.loads(self.command("servers", "--json"))["servers"]

    def _run(self, *command: str) -> str:
        return subprocess.check_output(
            command, cwd=self.home, env=self.env, text=True, timeout=2 * PATIENCE_S
        )

    def _start(self, *command: str, **options: Any) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(command, cwd=self.home, env=self.env, **options)
        self._cleanup.enter_context(process)
        self._cleanup.callback(process.terminate)
        return process

    def _serve(self) -> str:
        log = self.home / "serve.log"
        with log.open("w") as output:
            self._process = self._start(PROGRAM, "serve", "--listen", "127.0.0.1:0", stderr=output)
        return until("the node listens", lambda: re.search(r"http:\S+/mcp", log.read_text()))[0]


class Fleet(Node):
    """A node with each of `FIXTURES`, and the git and time servers."""

    def __init__(self, cleanup: ExitStack) -> None:
        super().__init__(cleanup)
        self.repository = self.home / "repository"
        self._run("git", "init", "--quiet", str(self.repository))
        entries = {name: self._fixture(name) for name in FIXTURES}
        entries["git"] = python_server("-m", "mcp_server_git", "--repository", str(self.repository))
        entries["time"] = TIME_SERVER
        self.load({"mcpServers": entries})

    def _fixture(self, name: str) -> dict[str, Any]:
        library, transport = name.split("-")
        script = str(Path(__file__).with_name(f"{library}_server.py"))
        if transport == "stdio":
            # Python is slow to start, so all clients use one process.
            return python_server(script, transport) | {"isolation": "shared"}
        # The server inherits a socket that already listens, so nothing waits for its start.
        with socket.create_server(("127.0.0.1", 0)) as listener:
            fd = listener.fileno()
            process = self._start(sys.executable, script, transport, str(fd), pass_fds=[fd])
            # Asked to stop, it would wait for the node's open streams.
            self._cleanup.callback(process.kill)
            return {"url": f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"}
