"""A bounded queue in which callers take turns, however much each of them asks for."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from manille.domain.refusal import Refusal
from manille.domain.sentences import say
from manille.service.api.limits import RateLimited


def _busy() -> Refusal:
    return Refusal(
        "unavailable",
        say("long_work.full", "The server has too much long work in hand: try again shortly"),
    )


class FairQueue:
    """Up to `at_once` callers work at a time, each on one job. Then they go to the back."""

    def __init__(self, at_once: int, room: int, room_for_each: int, longest_wait: float) -> None:
        self._at_once = at_once
        self._room = room
        self._room_for_each = room_for_each
        self._longest_wait = longest_wait
        self._working: set[str] = set()
        self._lines: dict[str, deque[asyncio.Future[None]]] = {}  # in the order of their turns
        self._counted: dict[str, int] = {}  # the waiters who can be refused

    @asynccontextmanager
    async def turn(self, caller: str, *, patient: bool = False) -> AsyncIterator[None]:
        """429 if the caller has too many waiting, and 503 if all do or the wait is too long."""
        if not patient:
            self._count_in(caller)
        called = asyncio.get_running_loop().create_future()
        self._lines.setdefault(caller, deque()).append(called)
        self._call_next()
        try:
            try:
                async with asyncio.timeout(None if patient else self._longest_wait):
                    await called
            except TimeoutError:
                raise _busy() from None
            finally:
                if not patient:
                    self._count_out(caller)
            yield
        finally:
            if not called.cancelled():
                self._working.remove(caller)
                if caller in self._lines:
                    self._lines[caller] = self._lines.pop(caller)
            self._call_next()

    def _count_in(self, caller: str) -> None:
        own, everyone = self._counted.get(caller, 0), sum(self._counted.values())
        if own >= self._room_for_each:
            detail = say(
                "long_work.too_many",
                "You have {limit} long requests waiting: let one finish first",
                limit=own,
            )
            raise RateLimited(detail, 1)
        # Half of the room is kept for callers who have nothing waiting.
        if everyone >= (self._room // 2 if own else self._room):
            raise _busy()
        self._counted[caller] = own + 1

    def _count_out(self, caller: str) -> None:
        self._counted[caller] -= 1
        if not self._counted[caller]:
            del self._counted[caller]

    def _call_next(self) -> None:
        while len(self._working) < self._at_once:
            caller = next((each for each in self._lines if each not in self._working), None)
            if caller is None:
                return
            called = self._lines[caller].popleft()
            if not self._lines[caller]:
                del self._lines[caller]
            if not called.cancelled():
                self._working.add(caller)
                called.set_result(None)
