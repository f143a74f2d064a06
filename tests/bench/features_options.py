"""The command line of the benchmarks whose parts can run alone."""

import argparse
import resource
from collections.abc import Callable, Mapping

from rig import Rig, add_rig_options, choose_rig


def print_parts(name: str, about: str, parts: Mapping[str, Callable[[Rig], str]]) -> None:
    """Print the table of each part that was asked for."""
    parser = argparse.ArgumentParser(prog=f"scripts/bench {name}", description=about)
    add_rig_options(parser)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, help="the parts to run")
    options = parser.parse_args()
    if options.only is parts and not options.catalog:
        parser.error("a whole run needs --catalog")
    rig = choose_rig(options)
    # Each open stream takes a descriptor.
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    for part in options.only:
        print(f"### {part.capitalize()}\n\n{parts[part](rig)}\n", flush=True)
