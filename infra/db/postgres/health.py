"""A circuit breaker: while Postgres is silent, one call probes it and the others fail fast."""

import asyncio
import logging
from typing import Any
from weakref import WeakSet

from manille.infra.db.database import Unavailable

log = logging.getLogger("manille")

PROBE_WAIT_SECONDS = 0.25  # how long other calls wait for the result of a probe


class Health:
    def __init__(self, *, logged: bool) -> None:
        self.answers = 0  # calls that have succeeded
        self.silent = False  # a call timed out, and no other was answered meanwhile
        self.connections: WeakSet[Any] = WeakSet()
        self._logged = logged
        self._failing = False
        self._probe: asyncio.Event | None = None

    def answered(self) -> None:
        self.answers += 1
        if self._failing:
            self._failing = self.silent = False
            if self._logged:
                log.info("Postgres is back")

    def failed(self, error: BaseException, answers_before: int) -> Unavailable:
        if self._logged and not self._failing:
            log.warning("Postgres does not answer (%s): requests get 503", type(error).__name__)
        self._failing = True
        # One slow call proves nothing while others are answered.
        if isinstance(error, TimeoutError) and self.answers == answers_before and not self.silent:
            self.silent = True
            # After a failover every connection is dead, and each would take a timeout to show it.
            for connection in list(self.connections):
                if not connection.is_closed():
                    connection.terminate()
        return Unavailable(type(error).__name__)

    async def begin_probe(self) -> bool:
        """Call this while Postgres is silent. Raises Unavailable if another's probe takes long.

        True if this caller is the probe, and must call `end_probe`. False if Postgres is back.
        """
        try:
            async with asyncio.timeout(PROBE_WAIT_SECONDS):
                while self._probe and self.silent:
                    await self._probe.wait()
        except TimeoutError:
            raise Unavailable("no answer") from None
        if self.silent:
            self._probe = asyncio.Event()
        return self.silent

    def end_probe(self) -> None:
        assert self._probe
        self._probe.set()
        self._probe = None
