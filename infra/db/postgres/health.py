"""A circuit breaker: while Postgres is silent, one call probes it and the others fail fast."""

import asyncio

from manille.infra.db.database import Unavailable

PROBE_WAIT_SECONDS = 0.25  # how long other calls wait for the result of a probe


class Health:
    def __init__(self) -> None:
        self.answers = 0  # calls that have succeeded
        self.silent = False  # a call timed out, and no other was answered meanwhile
        self._probe: asyncio.Event | None = None

    def answered(self) -> None:
        self.answers += 1
        self.silent = False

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
