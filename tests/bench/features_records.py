"""What the node records of calls: the audit log, traces, and their replay."""

import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from echo_servers import stdio_entry
from features_clients import Rest, StdioClient, require
from features_meter import Meter, Timing, Trial
from features_node import POLL_SECONDS, Node

AUDITED_CALLS = 20_000
PAGE_RECORDS = 1000
TRACED_CALLS = 1000
CALLS_TOGETHER = 50


def _make_calls(client: StdioClient, number: int) -> None:
    call = {"name": "bench__echo", "arguments": {"message": "hello"}}
    for _ in range(number // CALLS_TOGETHER):
        client.ask_together("tools/call", call, CALLS_TOGETHER)


def audit(trial: Trial) -> Iterator[Timing]:
    """Time reading the newest records, a long page, and the one record before all the calls."""
    calls, page = AUDITED_CALLS * trial.factor, PAGE_RECORDS * trial.factor
    with (
        trial.node({"bench": stdio_entry(trial.rig, "legacy")}) as node,
        closing(StdioClient(node, "legacy")) as client,
    ):
        _make_calls(client, calls)
        rest = Rest(node)
        for feature, size, option, expect in (
            ("The newest records", f"{calls:,} records", "limit=100", "echo"),
            ("A long page", f"{page:,} records", f"limit={page}", "echo"),
            ("The oldest, by a filter", f"{calls:,} records", "kind=change", "added"),
        ):
            query = partial(rest.get, f"/api/audit?{option}", expect)
            yield Meter(node, size, "dashboard").often(feature, query)
            command = partial(node.run, "audit", f"--{option}", expect=expect)
            yield Meter(node, size, "CLI").often(feature, command)


def trace(trial: Trial) -> Iterator[Timing]:
    """Time the same calls with no trace and with each kind, and then the replays."""
    calls = TRACED_CALLS * trial.factor
    with (
        trial.node({"bench": stdio_entry(trial.rig, "legacy")}) as node,
        closing(StdioClient(node, "legacy")) as client,
    ):
        meter, file = Meter(node, f"{calls:,} calls", "CLI"), node.data / "trace.jsonl"
        _make_calls(client, CALLS_TOGETHER)
        yield meter.once("Calls with no trace", partial(_make_calls, client, calls))

        def record(*options: str) -> None:
            with _tracing(node, file, options):
                _make_calls(client, calls)

        for kind, options in (("", []), (" with payloads", ["--payloads"])):
            yield meter.once(f"Calls in a trace{kind}", partial(record, *options))
            require(b'"gaps":0' in file.read_bytes()[-100:], "a trace with no gap")
            yield meter.once(f"Replay{kind}", partial(node.run, "replay", str(file)))


@contextmanager
def _tracing(node: Node, file: Path, options: tuple[str, ...]) -> Iterator[None]:
    file.unlink(missing_ok=True)
    command = node.command("trace", f"--out={file}", *options)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as tracer:
        try:
            while not (file.exists() and file.stat().st_size):
                require(tracer.poll() is None, "a trace")
                time.sleep(POLL_SECONDS)
            yield
        finally:
            tracer.send_signal(signal.SIGINT)
