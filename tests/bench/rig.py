"""What a comparison runs on: programs, cores and data."""

import argparse
import os
import platform
from dataclasses import dataclass
from pathlib import Path

from processes import BenchmarkError, output_of


@dataclass(frozen=True)
class Rig:
    """Where the programs are, and where they run."""

    build: Path
    gateway_core: int
    load_core: int
    program: Path | None = None
    catalog: Path | None = None

    @property
    def fleetgate(self) -> Path:
        """The program to measure."""
        return self.program or self.build / "fleetgate"


def add_rig_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that `choose_rig` reads."""
    parser.add_argument(
        "--build",
        type=Path,
        default=Path(__file__).parents[2] / "build",
        help="take the programs from this folder, and build nothing",
    )
    parser.add_argument("--program", type=Path, help="another build of fleetgate to measure")
    parser.add_argument("--catalog", type=Path, help='the tools to list: {"servers": [{"tools"}]}')


def choose_rig(options: argparse.Namespace) -> Rig:
    """Take the first and the last core, as neighbours may be two threads of one."""
    first, *others = sorted(os.sched_getaffinity(0))
    if not others:
        raise BenchmarkError("two cores are needed: one for the gateway, and one for the load")
    return Rig(options.build.resolve(), others[-1], first, options.program, options.catalog)


def describe(rig: Rig) -> str:
    """Name the hardware and the versions that the figures depend on."""
    hardware = output_of(["env", "LC_ALL=C", "lscpu"])
    processor = hardware.partition("Model name:")[2].partition("\n")[0].strip()
    nginx = output_of(["nginx", "-v"]).rpartition("/")[2]
    fleetgate = output_of([str(rig.fleetgate), "--version"]).split()[-1]
    return (
        f"{processor}, {os.cpu_count()} cores, one of them for the gateway; "
        f"Linux {platform.release()}; Fleetgate {fleetgate}; nginx {nginx}"
    )
