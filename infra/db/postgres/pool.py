"""Connections to Postgres. asyncpg's own pool makes a task and a timer for each use of one."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Any
from weakref import WeakSet


class Pool:
    """A write that we give up on keeps its place, until `reclaim` says that its backend is gone.

    A backend that waits for a synchronous standby does not notice that its client has left. Writes
    never take the last place, so that reads go on, and so that we can ask about those backends.
    """

    def __init__(self, size: int, connect: Callable[[], Awaitable[Any]]) -> None:
        self.abandoned = deque[float]()  # when each was given up, by the monotonic clock
        self._room = asyncio.Semaphore(size)
        self._room_to_write = asyncio.Semaphore(max(size - 1, 1))
        self._connect = connect
        self._idle: list[Any] = []
        self._all: WeakSet[Any] = WeakSet()
        self.given_up: WeakSet[Any] = WeakSet()  # by `terminate_all`

    async def acquire(self, *, writes: bool) -> Any:
        if not writes:
            return await self._take()
        await self._room_to_write.acquire()
        try:
            return await self._take()
        except BaseException:
            self._room_to_write.release()
            raise

    def release(self, connection: Any, *, writes: bool, reusable: bool) -> None:
        """Terminate what cannot be reused: a graceful close would wait for a frozen server.

        That also keeps asyncpg from cancelling the statement. Cancelling a wait for the standby
        would show a commit that is not replicated, and a retry would then acknowledge it.
        """
        if reusable and not connection.is_closed() and not connection.is_in_transaction():
            self._idle.append(connection)
        else:
            connection.terminate()
        if writes and not reusable:
            self.abandoned.append(monotonic())
            return
        self._room.release()
        if writes:
            self._room_to_write.release()

    def reclaim(self, up_to: float) -> None:
        while self.abandoned and self.abandoned[0] <= up_to:
            self.abandoned.popleft()
            self._room.release()
            self._room_to_write.release()

    def terminate_all(self, but: object = None) -> None:
        """Also those in use, whose calls then fail."""
        for connection in list(self._all):
            if connection is not but:
                self.given_up.add(connection)
                connection.terminate()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().terminate()

    async def _take(self) -> Any:
        await self._room.acquire()
        try:
            while self._idle:
                connection = self._idle.pop()  # the last one used has the warmest caches
                if not connection.is_closed():
                    return connection
            connection = await self._connect()
        except BaseException:
            self._room.release()
            raise
        self._all.add(connection)
        return connection
