"""Runs a node on default settings, and reads what it uses."""

import json
import ssl
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path
from tempfile import TemporaryDirectory

from catalog_server import Json
from processes import HOST, START_SECONDS, BenchmarkError, free_port, output_of

POLL_SECONDS = 0.001
QUIET_SECONDS = 0.02
QUIET_SHARE = 0.02
PATIENCE_SECONDS = 120


def cpu_seconds(process_id: int) -> float:
    """Read the process's clock, which unlike /proc also counts the threads that have ended."""
    # This is what clock_getcpuclockid(3) returns, which Python lacks.
    return time.clock_gettime(~process_id << 3 | 2)


def memory_bytes(process_id: int, kind: str = "Rss") -> int:
    """Read its resident memory, or with `Pss` its share of what several processes map."""
    rollup = Path(f"/proc/{process_id}/smaps_rollup").read_text()
    return int(rollup.partition(f"\n{kind}:")[2].split()[0]) * 1024


@dataclass(frozen=True)
class Node:
    """A running node."""

    program: Path
    data: Path
    process_id: int
    port: int
    tls: ssl.SSLContext | None = None

    @cached_property
    def token(self) -> str:
        """The owner's."""
        return (self.data / "owner.token").read_text().strip()

    def is_ready(self) -> bool:
        """Ask it."""
        with suppress(ConnectionError), closing(self.connect()) as connection:
            connection.request("GET", "/readyz")
            return connection.getresponse().status == HTTPStatus.OK
        return False

    def connect(self) -> HTTPConnection:
        """Return a connection, which opens at its first request."""
        if self.tls:
            return HTTPSConnection(HOST, self.port, timeout=PATIENCE_SECONDS, context=self.tls)
        return HTTPConnection(HOST, self.port, timeout=PATIENCE_SECONDS)

    def command(self, *arguments: str) -> list[str]:
        """Return a command line for this node."""
        return [str(self.program), f"--data-dir={self.data}", *arguments]

    def run(self, *arguments: str, expect: str = "") -> str:
        """Run a command that must succeed and print `expect`."""
        printed = output_of(self.command(*arguments))
        if expect not in printed:
            raise BenchmarkError(f"{arguments} printed no {expect!r}: {printed[:300]}")
        return printed

    def register(self, servers: Json) -> None:
        """Import these entries, each of which must list."""
        fleet = self.data / "fleet.json"
        fleet.write_text(json.dumps({"mcpServers": servers}))
        self.run("import", str(fleet))
        for server in json.loads(self.run("servers", "--json"))["servers"]:
            if server["state"] == "failed":
                raise BenchmarkError(f"{server['id']} has failed: {server['error']}")

    def settle(self) -> None:
        """Wait until it has also done what follows an answer."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            before = cpu_seconds(self.process_id)
            time.sleep(QUIET_SECONDS)
            has_rested = cpu_seconds(self.process_id) - before < QUIET_SECONDS * QUIET_SHARE
            if has_rested and not self._has_work():
                return
        raise BenchmarkError("the node never came to rest")

    def _has_work(self) -> bool:
        """Tell whether a thread waits for a core or the disk, and so just seems to rest."""
        try:
            threads = Path(f"/proc/{self.process_id}/task").glob("*/stat")
            return any(stat.read_text().rpartition(") ")[2][0] != "S" for stat in threads)
        except OSError:
            return True


@contextmanager
def data_directory() -> Iterator[Path]:
    """Yield an empty one."""
    with TemporaryDirectory(prefix="fleetgate-bench-") as folder:
        yield Path(folder)


@contextmanager
def running(program: Path, data: Path, *options: str, has_tls: bool = False) -> Iterator[Node]:
    """Yield a node within a millisecond or two of its being ready, so that a start can be timed."""
    port = free_port()
    command = [str(program), "serve", f"--data-dir={data}", f"--listen={HOST}:{port}", *options]
    tls = None
    if has_tls:
        certificate, key = _make_certificate(data)
        command += [f"--tls-cert={certificate}", f"--tls-key={key}"]
        tls = ssl.create_default_context(cafile=certificate)
        # The usual choice of clients. A system's settings may prefer one that costs five times more.
        tls.set_ecdh_curve("X25519")
    log = data / "bench.log"
    with log.open("w") as output, subprocess.Popen(command, stderr=output) as process:
        try:
            node = Node(program, data, process.pid, port, tls)
            deadline = time.monotonic() + START_SECONDS
            while not node.is_ready():
                if process.poll() is not None or time.monotonic() > deadline:
                    raise BenchmarkError(f"the node never became ready: {log.read_text()}")
                time.sleep(POLL_SECONDS)
            yield node
        finally:
            process.terminate()


def _make_certificate(folder: Path) -> tuple[Path, Path]:
    certificate, key = folder / "node.pem", folder / "node.key"
    command = ["openssl", "req", "-x509", "-nodes", "-newkey", "ec"]
    command += ["-pkeyopt", "ec_paramgen_curve:P-256", "-subj", "/CN=bench"]
    command += ["-addext", f"subjectAltName=IP:{HOST}", "-keyout", str(key)]
    output_of([*command, "-out", str(certificate)])
    return certificate, key
