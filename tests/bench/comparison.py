"""Sets the outcomes of all rounds side by side, in a table for each work."""

from collections.abc import Callable, Mapping, Sequence
from statistics import median

from contenders import DIRECT, FLOOR
from report import figure, spread, table
from workloads import MEANWHILE_RATE, MEGABYTE, OPEN_RATE, PAYLOADS, Case, Outcome

Results = Mapping[Case, Sequence[Outcome]]
Reading = Callable[[Outcome], float]
Row = dict[str, str]

NONE = "–"
# An open loop that falls further behind than this has only a queue to show.
SUSTAINED_SHARE = 0.97


def calls_a_cpu_second(outcome: Outcome) -> float:
    """Return what a whole core would do, even if the load or the echo server held the run back."""
    return 1e6 / outcome.sample.cpu_microseconds_per_call


def _median(rounds: Sequence[Outcome], read: Reading) -> float:
    return median(map(read, rounds))


def _of_gateway(results: Results, gateway: str, like: Case) -> Sequence[Outcome]:
    era = "modern" if like.route.client == "modern" else "legacy"
    wanted = (gateway, era, like.connections)
    for case, rounds in results.items():
        if (case.route.gateway, case.route.client, case.connections) == wanted:
            return rounds
    return []


def _peers(results: Results, like: Case) -> list[Sequence[Outcome]]:
    """Find the peers' routes to the same kind of child, whichever client they serve."""
    return [
        rounds
        for case, rounds in results.items()
        if case.route.is_peer
        and (case.route.child, case.connections) == (like.route.child, like.connections)
    ]


def _lead(results: Results, case: Case) -> str:
    peers = [_median(rounds, calls_a_cpu_second) for rounds in _peers(results, case)]
    return figure(_median(results[case], calls_a_cpu_second) / max(peers)) if peers else NONE


def _small_row(results: Results, case: Case) -> Row:
    rounds = results[case]
    rate = _median(rounds, calls_a_cpu_second)
    floor = _of_gateway(results, FLOOR, case)
    return {
        "Client": case.route.client,
        "Connections": str(case.connections),
        "Calls a CPU-second": figure(rate),
        "× best peer": _lead(results, case),
        "CPU µs a call": spread([each.sample.cpu_microseconds_per_call for each in rounds]),
        "CPU ÷ nginx": figure(_median(floor, calls_a_cpu_second) / rate) if floor else NONE,
        "Calls/s": figure(_median(rounds, lambda each: each.sample.calls_per_second)),
        "Resident MB": figure(_median(rounds, lambda each: each.sample.resident_bytes) / MEGABYTE),
    }


def _sustains(rounds: Sequence[Outcome]) -> bool:
    return _median(rounds, lambda each: each.sample.calls_per_second) >= OPEN_RATE * SUSTAINED_SHARE


def _latency_cells(results: Results, case: Case, name: str, read: Reading) -> Row:
    rounds, direct = results[case], _of_gateway(results, DIRECT, case)
    cells = dict.fromkeys((f"{name} µs", f"Added {name}", f"Added {name} ÷ best peer"), NONE)
    if not _sustains(rounds):
        return {**cells, f"{name} µs": "cannot keep up"}
    cells[f"{name} µs"] = spread([read(each) for each in rounds])
    if direct and case.route.gateway != DIRECT:
        base = _median(direct, read)
        added = _median(rounds, read) - base
        cells[f"Added {name}"] = figure(added)
        peers = [_median(each, read) - base for each in _peers(results, case) if _sustains(each)]
        if peers and min(peers) > 0:
            cells[f"Added {name} ÷ best peer"] = figure(added / min(peers))
    return cells


def _latency_row(results: Results, case: Case) -> Row:
    return {
        "Calls/s": figure(_median(results[case], lambda each: each.sample.calls_per_second)),
        **_latency_cells(results, case, "p50", lambda each: each.sample.p50_microseconds),
        **_latency_cells(results, case, "p99", lambda each: each.sample.p99_microseconds),
    }


def _large_row(results: Results, case: Case) -> Row:
    rounds, size = results[case], PAYLOADS[case.work][1]
    # A gateway that stays up grows only once, so the median would hide it.
    growth = max(each.growth_bytes for each in rounds)
    cost = {
        "MB a CPU-second": spread([calls_a_cpu_second(each) * size / MEGABYTE for each in rounds]),
        "× best peer": _lead(results, case),
        "Peak MB above the start": figure(growth / MEGABYTE),
        "Peak ÷ payload": figure(growth / size),
    }
    waits = spread([each.meanwhile_p99_microseconds / 1000 for each in rounds])
    shown = dict.fromkeys(cost, NONE) if case.route.gateway == DIRECT else cost
    return {**shown, "p99 ms of small calls": waits}


def _list_row(results: Results, case: Case) -> Row:
    rounds = results[case]
    return {
        "Lists a CPU-second": spread([calls_a_cpu_second(each) for each in rounds]),
        "× best peer": _lead(results, case),
        "Lists/s": figure(_median(rounds, lambda each: each.sample.calls_per_second)),
        "p50 ms": figure(_median(rounds, lambda each: each.sample.p50_microseconds) / 1000),
    }


SECTIONS: dict[str, tuple[str, Callable[[Results, Case], Row]]] = {
    "small": ("Small calls, in a closed loop", _small_row),
    "latency": (f"Latency, in an open loop of {OPEN_RATE:,} calls/s", _latency_row),
    **{
        work: (
            f"{size // MEGABYTE} MB {part}s, and {MEANWHILE_RATE} small calls/s beside them",
            _large_row,
        )
        for work, (part, size) in PAYLOADS.items()
    },
    "list": ("The whole list of tools", _list_row),
}


def section(work: str, results: Results, failures: Mapping[Case, str]) -> str:
    """Return one work's table, and under it the routes that could not do it."""
    title, make_row = SECTIONS[work]
    rows = [{"Route": str(case.route), **make_row(results, case)} for case in results]
    failed = [
        f"- {case.route}, {case.route.client} client, failed: `{reason}`"
        for case, reason in failures.items()
    ]
    parts = [f"### {title}"]
    if rows:
        labels = 1 + ("Client" in rows[0])
        parts.append(table(list(rows[0]), (list(row.values()) for row in rows), labels))
    return "\n\n".join([*parts, "\n".join(failed)]).strip()
