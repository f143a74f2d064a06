"""Runs the echo servers for other gateways until it is stopped, and prints them as a config."""

import argparse
import json
import signal
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from echo_servers import GIVE_WAY, http_echo, http_entry, stdio_entry, tool_list
from entry_point import run
from rig import add_rig_options, choose_rig


def main() -> None:
    """Print one line of JSON once all servers are ready."""
    parser = argparse.ArgumentParser(prog="scripts/bench servers", description=__doc__)
    add_rig_options(parser)
    rig = choose_rig(parser.parse_args())
    with TemporaryDirectory(prefix="fleetgate-bench-") as folder, ExitStack() as running:
        kinds = {"legacy": ["legacy"], "modern": ["modern"], "large": ["legacy", GIVE_WAY]}
        entries = {f"stdio-{name}": stdio_entry(rig, *kind) for name, kind in kinds.items()}
        if rig.catalog:
            kinds["catalog"] = ["legacy", tool_list(rig, Path(folder))]
        for name, kind in kinds.items():
            entries[f"http-{name}"] = http_entry(running.enter_context(http_echo(rig, *kind)))
        print(json.dumps({"mcpServers": entries}), flush=True)
        signal.pause()


if __name__ == "__main__":
    run(main)
