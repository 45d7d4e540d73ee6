"""Whether the database takes writes, and what the log says when it does not."""

import asyncio
import logging
import os
from time import time_ns

from manille.infra.db.database import Sql

log = logging.getLogger("manille")

FULL = "has a full or failing disk"
READ_ONLY = "is read-only"
WRITE_PROBE = """
INSERT INTO write_probe (id, at, filler) VALUES (1, $1, $2)
ON CONFLICT (id) DO UPDATE SET at = excluded.at, filler = excluded.filler"""
_FILLER_BYTES = 256 * 1024


class Writability:
    """An outage ends only when a probe has been written.

    Reads, and writes that change nothing, succeed on a database that cannot store a move. If they
    counted, the log would say that it is gone and back many times a second.
    """

    def __init__(self, engine: str, database: Sql, *, logged: bool) -> None:
        self.causes: set[str] = set()  # of the outage that is going on
        self._engine = engine
        self._database = database
        self._logged = logged
        self._probe: asyncio.Task[None] | None = None

    def failed(self, cause: str, detail: str) -> None:
        if self._logged and cause not in self.causes:
            log.warning("%s %s (%s): requests get 503", self._engine, cause, detail)
        self.causes.add(cause)

    async def check(self) -> None:
        """Commit a write, or raise Unavailable. Callers who come meanwhile share the one write."""
        if self._probe is None or self._probe.done():
            self._probe = asyncio.create_task(self._write())
            # All who waited for it may have left.
            self._probe.add_done_callback(lambda probe: probe.cancelled() or probe.exception())
        await asyncio.shield(self._probe)

    async def close(self) -> None:
        if self._probe and self._probe.cancel():
            await asyncio.wait([self._probe])

    async def _write(self) -> None:
        known = set(self.causes)
        if FULL in known:  # a small row still fits in the page that it has
            await self._database.write(WRITE_PROBE, time_ns(), os.urandom(_FILLER_BYTES))
        await self._database.write(WRITE_PROBE, time_ns(), None)
        if known and known == self.causes:
            self.causes.clear()
            if self._logged:
                log.info("%s is back", self._engine)
