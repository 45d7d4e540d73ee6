"""Work that takes more than a millisecond or two, done so that other tables do not notice.

    async with long_work.turn(cost=40):
        for page in pages:
            ...                # under a millisecond
            await pause()
        text = await long_work.run(render, data)  # in another process

A thread would not do: it holds the interpreter's lock for 5 ms each time that the loop lets go.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import ParamSpec, TypeVar

from manille.service.api.context import request_in_hand
from manille.service.api.fair_queue import FairQueue
from manille.service.api.limits import Limits
from manille.service.runtime.side_process import SideProcess

P = ParamSpec("P")
T = TypeVar("T")

AT_ONCE, WAITING, WAITING_FOR_A_CALLER = 2, 256, 32
LONGEST_WAIT_SECONDS = 20
ENTRIES_IN_A_REQUEST = 100  # to read and replay this many costs about as much as one request
_PAUSE_SECONDS = 0.002

_turn_of: ContextVar[asyncio.Task[object] | None] = ContextVar("turn_of", default=None)


async def pause(slices: int = 1) -> None:
    """After so many slices of work. A real wait, so that the loop is free most of the time."""
    await asyncio.sleep(slices * _PAUSE_SECONDS)


class LongWork:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        each = WAITING_FOR_A_CALLER if limits.on else WAITING
        self._queue = FairQueue(AT_ONCE, WAITING, each, LONGEST_WAIT_SECONDS)
        self._process = SideProcess()

    @asynccontextmanager
    async def turn(self, cost: int = 0, *, patient: bool = False) -> AsyncIterator[None]:
        """Wait for the turn of whoever made this request, and count `cost` requests against them.

        It refuses at once if the queue is full, unless `patient`, which is for waiters that
        something else bounds. The server's own work is patient and free. Turns may be nested.
        Never wait for one inside a transaction.
        """
        task = asyncio.current_task()
        if _turn_of.get() is task:
            self.limits.charge(cost)
            yield
            return
        request = request_in_hand()
        if request:
            request.stop_work()
        async with self._queue.turn(
            request.account if request else "", patient=patient or not request
        ):
            (self.limits.charge if patient else self.limits.spend)(cost)
            held = _turn_of.set(task)
            try:
                yield
            finally:
                _turn_of.reset(held)

    async def run(self, function: Callable[P, T], *args: P.args, **keywords: P.kwargs) -> T:
        """Call a pure function in another process, in the caller's turn.

        The process imports the function's module, so keep that light. What goes in and out is
        pickled on the loop: pass much data as bytes.
        """
        async with self.turn():
            return await self._process.run(function, *args, **keywords)

    async def close(self) -> None:
        await self._process.close()
