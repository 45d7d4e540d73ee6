"""Work that no request waits for."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from manille.infra.db.database import Unavailable

log = logging.getLogger("manille")


async def guarded(work: Awaitable[object]) -> None:
    """Log a failure and go on. What was to be done is in the database, so it is tried again."""
    try:
        await work
    except Unavailable:
        return
    except Exception:
        log.exception("Background work failed")


async def every(seconds: float, work: Callable[[], Awaitable[object]]) -> None:
    while True:
        await guarded(work())
        await asyncio.sleep(seconds)


class Background:
    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()
        self._closed = False

    def start(self, work: Coroutine[Any, Any, object]) -> None:
        if self._closed:
            work.close()
            return
        task = asyncio.create_task(guarded(work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: work.close())  # it may be cancelled before it starts

    async def close(self) -> None:
        self._closed = True
        for task in self._tasks:
            task.cancel()
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=1)
