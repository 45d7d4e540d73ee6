"""Connections to Postgres. asyncpg's own pool makes a task and a timer for each use of one."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any


class Pool:
    def __init__(self, size: int, connect: Callable[[], Awaitable[Any]]) -> None:
        self._room = asyncio.Semaphore(size)
        self._connect = connect
        self._idle: list[Any] = []

    async def acquire(self) -> Any:
        await self._room.acquire()
        try:
            while self._idle:
                connection = self._idle.pop()  # the last one used has the warmest caches
                if not connection.is_closed():
                    return connection
            return await self._connect()
        except BaseException:
            self._room.release()
            raise

    def release(self, connection: Any, *, reusable: bool) -> None:
        """Terminate what cannot be reused: a graceful close would wait for a frozen server."""
        if reusable and not connection.is_closed() and not connection.is_in_transaction():
            self._idle.append(connection)
        else:
            connection.terminate()
        self._room.release()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().terminate()
