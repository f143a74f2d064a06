"""Turns samples into Markdown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class Sample:
    """What fleetgate_load reports of one run."""

    calls: int
    calls_per_second: float
    cpu_microseconds_per_call: float
    p50_microseconds: float
    p99_microseconds: float
    resident_bytes: int


def figure(value: float) -> str:
    """Write at least three digits that matter."""
    decimals = sum(abs(value) < limit for limit in (9.995, 99.95))
    return f"{value:,.{decimals}f}"


def spread(values: Sequence[float]) -> str:
    """Write the median, and after it the least and the most."""
    return f"{figure(median(values))} ({figure(min(values))}–{figure(max(values))})"


def table(heading: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> str:
    """Align the first `labels` columns to the left, and the figures to the right."""
    rule = ["---" if column < labels else "---:" for column in range(len(heading))]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (heading, rule, *rows))
