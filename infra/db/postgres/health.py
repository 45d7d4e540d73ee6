"""Whether Postgres answers. While it is silent, one call waits for it and the others fail fast."""

import asyncio
import logging
from typing import Any
from weakref import WeakSet

from manille.infra.db.database import Unavailable

log = logging.getLogger("manille")

FOLLOWER_SECONDS = 0.25


class Health:
    def __init__(self, *, logged: bool) -> None:
        self.answers = 0
        self.silent = False
        self.connections: WeakSet[Any] = WeakSet()
        self._logged = logged
        self._away = False
        self._scout: asyncio.Event | None = None

    def answered(self) -> None:
        self.answers += 1
        if self._away:
            self._away = self.silent = False
            if self._logged:
                log.info("Postgres is back")

    def failed(self, error: BaseException, answers_before: int) -> Unavailable:
        if self._logged and not self._away:
            log.warning("Postgres does not answer (%s): requests get 503", type(error).__name__)
        self._away = True
        # One slow call proves nothing while others are answered.
        if isinstance(error, TimeoutError) and self.answers == answers_before and not self.silent:
            self.silent = True
            # After a failover they all lead nowhere, and each would cost a time-out to find out.
            for connection in list(self.connections):
                if not connection.is_closed():
                    connection.terminate()
        return Unavailable(type(error).__name__)

    async def take_turn(self) -> bool:
        """While it is silent. True for the one caller that tries it, and must call `end_turn`."""
        try:
            async with asyncio.timeout(FOLLOWER_SECONDS):
                while self._scout and self.silent:
                    await self._scout.wait()
        except TimeoutError:
            raise Unavailable("no answer") from None
        if self.silent:
            self._scout = asyncio.Event()
        return self.silent

    def end_turn(self) -> None:
        assert self._scout
        self._scout.set()
        self._scout = None
