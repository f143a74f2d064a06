"""Meters a gateway that has several processes."""

import time
from contextlib import suppress
from pathlib import Path

from echo_servers import ECHO

QUIET_SECONDS = 0.05
QUIET_SHARE = 0.05
SETTLE_SECONDS = 3


class ProcessTree:
    """A process and those that are below it now, less the echo servers."""

    def __init__(self, root: int) -> None:
        """Find them."""
        children: dict[int, list[int]] = {}
        for file in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                name, _, fields = file.read_text().rpartition(")")
                if not name.endswith(f"({ECHO}"):
                    children.setdefault(int(fields.split()[1]), []).append(int(file.parent.name))
        self.process_ids = [root]
        for process_id in self.process_ids:
            self.process_ids.extend(children.get(process_id, []))

    def reset_peaks(self) -> dict[int, int]:
        """Have the kernel forget the most that each has had resident, and return what it has."""
        for process_id in self.process_ids:
            with suppress(FileNotFoundError, ProcessLookupError):
                Path(f"/proc/{process_id}/clear_refs").write_text("5")
        return self._peaks()

    def growth_bytes(self, start: dict[int, int]) -> int:
        """Add up how far each has been above its start."""
        return sum(peak - start[process_id] for process_id, peak in self._peaks().items())

    def settle(self) -> None:
        """Wait for work that a gateway has put off, as it would slow the next one on that core."""
        deadline = time.monotonic() + SETTLE_SECONDS
        while time.monotonic() < deadline:
            before = self._cpu_seconds()
            time.sleep(QUIET_SECONDS)
            if self._cpu_seconds() - before < QUIET_SECONDS * QUIET_SHARE:
                return

    def _peaks(self) -> dict[int, int]:
        peaks = {}
        for process_id in self.process_ids:
            # A helper may have ended, and a zombie has no such line.
            with suppress(FileNotFoundError, ProcessLookupError, IndexError):
                status = Path(f"/proc/{process_id}/status").read_text()
                peaks[process_id] = int(status.partition("VmHWM:")[2].split()[0]) * 1024
        return peaks

    def _cpu_seconds(self) -> float:
        total = 0
        for process_id in self.process_ids:
            with suppress(OSError):
                for thread in Path(f"/proc/{process_id}").glob("task/*/schedstat"):
                    total += int(thread.read_text().split()[0])
        return total / 1e9
