"""One caller's burst of requests waits its turn, so that it cannot fill the worker."""

import asyncio
from collections import deque

AT_ONCE = 8
REST_SECONDS = 0.02


class Bursts:
    """A semaphore for each caller who has requests in hand. Their rate bounds those that wait."""

    def __init__(self) -> None:
        self._in_hand: dict[str, int] = {}
        self._waiting: dict[str, deque[asyncio.Future[None]]] = {}

    def enter(self, caller: str) -> bool:
        """False if the caller must `wait`."""
        count = self._in_hand.get(caller, 0)
        if count >= AT_ONCE:
            return False
        self._in_hand[caller] = count + 1
        return True

    async def wait(self, caller: str) -> None:
        called = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(caller, deque()).append(called)
        try:
            await called
        except asyncio.CancelledError:
            if not called.cancelled():
                self.leave(caller)
            raise

    def leave(self, caller: str) -> None:
        """In a burst a place rests before its next use, which spreads the burst out."""
        if self._in_hand[caller] > 1:
            asyncio.get_running_loop().call_later(REST_SECONDS, self._free, caller)
        else:
            self._free(caller)

    def _free(self, caller: str) -> None:
        while line := self._waiting.get(caller):
            called = line.popleft()
            if not line:
                del self._waiting[caller]
            if not called.cancelled():
                called.set_result(None)
                return
        if count := self._in_hand.pop(caller) - 1:
            self._in_hand[caller] = count
