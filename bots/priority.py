"""Making a process give way to the server and the database on its machine."""

import ctypes
import os
import platform
import struct
import sys
from contextlib import suppress
from pathlib import Path

NICENESS = 15
_LONGEST_SLICE_NS = 100_000_000
_SCHED_SETATTR = {"x86_64": 314, "aarch64": 274}  # neither Python nor an older glibc has the call


def give_way() -> None:
    """Call in the thread that will work. Each step is only a help, and may fail."""
    if sys.platform == "win32":  # it has no `os.nice`
        return
    niceness = os.nice(NICENESS)
    if sys.platform != "linux":
        return
    # Where Linux groups tasks by session, a task's niceness counts only within its own.
    with suppress(OSError):
        os.setsid()
        Path("/proc/self/autogroup").write_text(str(niceness))
    # Since Linux 6.12, a task that wakes does not wait for one that asked for longer slices.
    # SCHED_IDLE would be worse: it draws other groups' tasks to this core, and then holds them up.
    if call := _SCHED_SETATTR.get(platform.machine()):
        wish = struct.pack("IIQiIQQQ", 48, os.SCHED_OTHER, 0, niceness, 0, _LONGEST_SLICE_NS, 0, 0)
        ctypes.CDLL(None).syscall(call, 0, wish, 0)
