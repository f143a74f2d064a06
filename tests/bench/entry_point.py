"""How a benchmark program ends when it fails or is stopped."""

import signal
import sys
from collections.abc import Callable

from processes import BenchmarkError


def run(main: Callable[[], None]) -> None:
    """Leave `main` by an exception at a signal, which stops its servers and removes its folders."""
    for ending in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda number, _frame: sys.exit(128 + number))
    try:
        main()
    except BenchmarkError as error:
        sys.exit(f"bench: {error}")
