"""Says in the log when the event loop stood still, and where that time went."""

import asyncio
import gc
import logging
from contextlib import suppress
from pathlib import Path
from time import monotonic, thread_time
from typing import NamedTuple

log = logging.getLogger("manille")

STALL_SECONDS = 0.05
_BEAT_SECONDS = 0.02


class _Clocks(NamedTuple):
    """Seconds so far. The last three are the loop's thread's."""

    wall: float
    computing: float
    collecting: float
    queueing: float  # for a core


class StallWatch:
    def __init__(self) -> None:
        self._collecting = self._collecting_since = 0.0

    def start(self) -> None:
        gc.callbacks.append(self._time_collector)
        self._beat(self._read())

    def _time_collector(self, phase: str, _: object) -> None:
        if phase == "start":
            self._collecting_since = thread_time()
        else:
            self._collecting += thread_time() - self._collecting_since

    def _read(self) -> _Clocks:
        queueing = 0.0
        with suppress(OSError):  # only Linux tells
            _, waited, _ = Path("/proc/thread-self/schedstat").read_text().split()
            queueing = int(waited) / 1e9
        return _Clocks(monotonic(), thread_time(), self._collecting, queueing)

    def _beat(self, before: _Clocks) -> None:
        now = self._read()
        if now.wall - before.wall > _BEAT_SECONDS + STALL_SECONDS:
            log.warning(
                "The event loop stalled: a beat took %.0f ms, with %.0f computing "
                "(%.0f in the collector) and %.0f waiting for a core",
                *(1000 * (after - then) for after, then in zip(now, before, strict=True)),
            )
        asyncio.get_running_loop().call_later(_BEAT_SECONDS, self._beat, now)
