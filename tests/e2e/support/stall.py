"""Usage: stall.py PID NAME

Stops the threads of this name in one process, prints "stalled", and lets them go on
when its input ends. Its status is 77 if the system lets it trace no thread.
"""

import ctypes
import errno
import os
import sys
from pathlib import Path

PTRACE_DETACH = 17
PTRACE_SEIZE = 0x4206
PTRACE_INTERRUPT = 0x4207
WAIT_FOR_THREADS_TOO = 0x40000000
NOT_ALLOWED = 77

libc = ctypes.CDLL(None, use_errno=True)
libc.ptrace.argtypes = [ctypes.c_long, ctypes.c_long, ctypes.c_void_p, ctypes.c_void_p]
libc.ptrace.restype = ctypes.c_long


def ptrace(request: int, thread: int) -> None:
    if libc.ptrace(request, thread, None, None) == 0:
        return
    cause = ctypes.get_errno()
    print(f"ptrace: {os.strerror(cause)}", file=sys.stderr)
    sys.exit(NOT_ALLOWED if cause == errno.EPERM else 1)


def threads_named(pid: int, name: str) -> list[int]:
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return [int(t.name) for t in tasks if (t / "comm").read_text().strip() == name]


def main(pid: int, name: str) -> None:
    threads = threads_named(pid, name)
    if not threads:
        sys.exit(f"process {pid} has no thread named {name}")
    for thread in threads:
        ptrace(PTRACE_SEIZE, thread)
        ptrace(PTRACE_INTERRUPT, thread)
        os.waitpid(thread, WAIT_FOR_THREADS_TOO)
    print("stalled", flush=True)
    sys.stdin.read()
    for thread in threads:
        ptrace(PTRACE_DETACH, thread)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
