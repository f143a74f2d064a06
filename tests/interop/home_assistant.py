"""A real Home Assistant in a scratch directory, with its demo devices and its MCP server."""

import json
import os
import secrets
import socket
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx2
from websockets.sync.client import ClientConnection, connect

from fleet import PATIENCE_S, until

CONFIGURATION = """\
api:
config:
demo:
onboarding:
websocket_api:
"""


class HomeAssistant:
    """`token` is an admin's long-lived one. Its process and files end with `cleanup`."""

    def __init__(self, cleanup: ExitStack) -> None:
        self._folder = Path(cleanup.enter_context(TemporaryDirectory(prefix="home-assistant-")))
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self._http = cleanup.enter_context(
            httpx2.Client(base_url=self.url, timeout=PATIENCE_S, trust_env=False)
        )
        self._configure()
        self._launch()
        cleanup.callback(self._kill)
        self._await("Home Assistant can be onboarded", "/api/onboarding", "user")
        self._onboard()
        self._await("Home Assistant runs", "/api/core/state", '"RUNNING"')
        flow = self._post("/api/config/config_entries/flow", json={"handler": "mcp_server"})
        self._post(f"/api/config/config_entries/flow/{flow['flow_id']}", json={})

    def stop(self) -> None:
        """Asks it to stop, and does not wait."""
        self._process.terminate()

    def start_again(self) -> None:
        self._process.wait(PATIENCE_S)
        self._launch()
        self._await("Home Assistant runs again", "/api/core/state", '"RUNNING"')

    def state(self, entity: str) -> str:
        return self._http.get(f"/api/states/{entity}").raise_for_status().json()["state"]

    def set_state(self, entity: str, state: str) -> None:
        """Writes the state, as the entity's integration would."""
        old = self._http.get(f"/api/states/{entity}").raise_for_status().json()
        self._post(f"/api/states/{entity}", json={"state": state, "attributes": old["attributes"]})

    @contextmanager
    def websocket(self) -> Iterator[ClientConnection]:
        address = f"ws://127.0.0.1:{self.port}/api/websocket"
        with connect(address, proxy=None, open_timeout=PATIENCE_S, max_size=None) as connection:
            connection.recv(PATIENCE_S)
            connection.send(json.dumps({"type": "auth", "access_token": self.token}))
            greeting = json.loads(connection.recv(PATIENCE_S))
            assert greeting["type"] == "auth_ok", greeting
            yield connection

    def command(self, name: str, /, **fields: Any) -> Any:
        """The result of a WebSocket command that must succeed."""
        with self.websocket() as connection:
            connection.send(json.dumps({"id": 1, "type": name, **fields}))
            answer = json.loads(connection.recv(PATIENCE_S))
        assert answer["success"], answer
        return answer["result"]

    def _configure(self) -> None:
        (self._folder / "configuration.yaml").write_text(CONFIGURATION)
        # An `http:` section is only a trial, and is undone after five minutes. This one stays.
        settings = {"server_host": ["127.0.0.1"], "server_port": self.port}
        (self._folder / ".storage").mkdir()
        (self._folder / ".storage/http").write_text(
            json.dumps({"version": 1, "key": "http", "data": settings})
        )

    def _launch(self) -> None:
        script = Path(__file__).with_name("home_assistant_server.py")
        python = os.environ["HOME_ASSISTANT_PYTHON"]
        with (self._folder / "output.log").open("w") as output:
            self._process = subprocess.Popen(
                [python, "-I", script, "--config", self._folder, "--skip-pip"],
                env={"PATH": os.environ["PATH"], "HOME": str(self._folder)},
                stdout=output,
                stderr=output,
            )

    def _kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def _await(self, what: str, path: str, text: str) -> None:
        def answers() -> bool:
            if self._process.poll() is not None:
                raise ChildProcessError(f"Home Assistant ended with {self._process.returncode}")
            try:
                return text in self._http.get(path).text
            except httpx2.TransportError:
                return False

        try:
            until(what, answers)
        except OSError as error:
            error.add_note((self._folder / "output.log").read_text())
            raise

    def _post(self, path: str, **body: Any) -> Any:
        return self._http.post(path, **body).raise_for_status().json()

    def _onboard(self) -> None:
        # Only the first step is taken: the next would add integrations that use the internet.
        client = {"client_id": f"{self.url}/"}
        user = {"name": "Ada", "username": "ada", "password": secrets.token_hex(), "language": "en"}
        code = self._post("/api/onboarding/users", json=user | client)["auth_code"]
        grant = {"grant_type": "authorization_code", "code": code}
        self.token = self._post("/auth/token", data=grant | client)["access_token"]
        self.token = self.command("auth/long_lived_access_token", client_name="Fleet", lifespan=1)
        self._http.headers["Authorization"] = f"Bearer {self.token}"
