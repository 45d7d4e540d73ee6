"""Whether a node should be sent requests."""

from dataclasses import dataclass

from manille.domain.refusal import Refusal
from manille.domain.sentences import say
from manille.infra.db.database import Database
from manille.service.live.room import Room


@dataclass
class Readiness:
    database: Database
    room: Room

    async def check(self) -> None:
        if self.room.closing:
            raise Refusal("unavailable", say("server.stopping", "This server is shutting down"))
        await self.database.check_writable()
