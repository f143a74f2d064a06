"""Times each feature through its interfaces, at a usual size and at ten times that."""

from collections.abc import Callable, Iterator
from functools import partial

from entry_point import run
from features_calls import calls
from features_catalog import catalog, lists
from features_graph import graph
from features_meter import Timing, Trial, table
from features_options import print_parts
from features_records import audit, trace
from features_sessions import sessions
from rig import Rig

GROUPS = (calls, sessions, catalog, lists, graph, audit, trace)


def measure(group: Callable[[Trial], Iterator[Timing]], rig: Rig) -> str:
    """Return the table of one group of features."""
    return table(list(group(Trial(rig, 1))), list(group(Trial(rig, 10))))


if __name__ == "__main__":
    parts = {group.__name__: partial(measure, group) for group in GROUPS}
    run(partial(print_parts, "features", __doc__, parts))
