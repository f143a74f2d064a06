"""What a running node spends on a call, and holds at rest."""

import json
import time
from collections.abc import Sequence
from statistics import median

from features_node import Node, memory_bytes
from processes import output_of, pinned
from rig import Rig

CALL_ROUNDS = 7
CALL_SECONDS = 0.7
# The allocator gives back what a burst needed within this time.
RELEASE_SECONDS = 2


def rested_bytes(node: Node) -> int:
    """Return its resident memory, once it has given back what it can."""
    time.sleep(RELEASE_SECONDS)
    return memory_bytes(node.process_id)


def call_cost(
    rig: Rig, node: Node, tool: str = "bench0__echo", era: str = "legacy", *helpers: Node
) -> float:
    """Return the CPU of the node and its helpers for a call in µs, on 32 connections.

    They have a core to themselves.
    """
    command = [str(rig.build / "fleetgate_load"), f"--port={node.port}", f"--token={node.token}"]
    for metered in (node, *helpers):
        core, process_id = str(rig.gateway_core), str(metered.process_id)
        output_of(["taskset", "--all-tasks", "--pid", "--cpu-list", core, process_id])
        command.append(f"--pid={process_id}")
    command += [f"--tool={tool}", f"--era={era}", "--connections=32", "--warm-up=0.1"]
    report = output_of(pinned(rig.load_core, [*command, f"--seconds={CALL_SECONDS}"]))
    return float(json.loads(report)["cpu_microseconds_per_call"])


def spread(values: Sequence[float], digits: int) -> str:
    """Give the median, with the least and the most."""
    middle, least, most = (f"{pick(values):,.{digits}f}" for pick in (median, min, max))
    return f"{middle} ({least}–{most})"
