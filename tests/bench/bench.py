"""Measures Fleetgate beside nginx as a plain reverse proxy, and beside any running MCP gateways."""

import argparse
import re
import sys
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from comparison import Results, section
from contenders import own_routes, peer_routes
from entry_point import run
from plot import plot
from processes import BenchmarkError
from rig import Rig, add_rig_options, choose_rig, describe
from workloads import WORKS, Case, Outcome, cases_of, measure


def parse_options() -> argparse.Namespace:
    """Read the command line."""
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description=__doc__,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add_rig_options(parser)
    parser.add_argument("--work", nargs="+", choices=WORKS, help="what to measure, if not all")
    parser.add_argument("--peers", type=Path, help="a JSON file of routes through other gateways")
    parser.add_argument(
        "--only", default="", help="a regular expression for routes, as in 'nginx → HTTP, legacy'"
    )
    parser.add_argument("--plot", type=Path, help="an SVG file to draw the small calls in")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each case")
    parser.add_argument("--seconds", type=float, default=2, help="measured time of a run")
    parser.add_argument(
        "--connections", type=int, nargs="+", default=[1, 32], help="counts for the small calls"
    )
    options = parser.parse_args()
    if min(options.rounds, options.seconds, *options.connections) <= 0:
        parser.error("every value must be above zero")
    options.work = options.work or [work for work in WORKS if work != "list" or options.catalog]
    return options


def measure_rounds(
    rig: Rig, cases: Sequence[Case], rounds: int, seconds: float
) -> tuple[Results, dict[Case, str]]:
    """Run every case once a round, so that a slow spell of the machine falls on all alike.

    A peer that fails a case is left out of it, with the reason. Any other failure ends the run.
    """
    results: dict[Case, list[Outcome]] = {case: [] for case in cases}
    failures: dict[Case, str] = {}
    for number, case in product(range(1, rounds + 1), cases):
        if case in failures:
            continue
        route = f"{case.route}, {case.route.client}, {case.connections} open"
        print(f"Round {number} of {rounds}: {case.work}, {route}", file=sys.stderr)
        try:
            results[case].append(measure(rig, case, seconds))
        except BenchmarkError as error:
            if not case.route.is_peer:
                raise
            failures[case] = " ".join(str(error).split())
            print(failures[case], file=sys.stderr)
            del results[case]
    return results, failures


def main() -> None:
    """Print the tables, and under them what they were measured on."""
    options = parse_options()
    rig = choose_rig(options)
    peers = peer_routes(options.peers) if options.peers else []
    routes = [
        route
        for route in (*own_routes(rig), *peers)
        if re.search(options.only, f"{route}, {route.client}")
    ]
    versions = (f"{route.gateway} {route.peer_version}" for route in routes if route.is_peer)
    description = "; ".join([describe(rig), *dict.fromkeys(versions)])
    results: dict[Case, Sequence[Outcome]] = {}
    for work in options.work:
        cases = cases_of(work, routes, options.connections)
        measured, failures = measure_rounds(rig, cases, options.rounds, options.seconds)
        print(section(work, measured, failures), end="\n\n", flush=True)
        results |= measured
    print(f"Medians (least–most) of {options.rounds} × {options.seconds:g} s. {description}.")
    if options.plot:
        options.plot.write_text(plot(results, max(options.connections)))


if __name__ == "__main__":
    run(main)
