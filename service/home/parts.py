"""Reading the parts of a home screen."""

from dataclasses import dataclass

import msgspec
from msgspec.structs import astuple

from manille.infra.db.database import Database
from manille.infra.stores import home
from manille.infra.stores.home import Topic
from manille.service.history.lists import Lists
from manille.service.home.changes import Reading
from manille.service.home.rounds import rounds_of
from manille.service.matching.matchmaker import Matchmaker, expiry_of, shown_ticket

NO_TICKET = b"null"
_encode = msgspec.json.Encoder().encode


@dataclass
class HomeParts:
    database: Database
    lists: Lists
    matchmaker: Matchmaker

    async def read(self, player: str, topic: Topic) -> Reading:
        if topic == "tables":
            return await self._tables(player)
        if topic == "rounds":
            return Reading(_encode(await rounds_of(self.database, player)))
        ticket = await self.matchmaker.stored_ticket(player)
        if ticket is None:
            return Reading(NO_TICKET)
        return Reading(_encode(shown_ticket(ticket)), expires_at=expiry_of(ticket))

    async def _tables(self, player: str) -> Reading:
        rows = await self.lists.active_games(player)
        # A move before a game is followed is not logged, so the list is read again after that.
        while unfollowed := [row.game_key for row in rows if not row.followed]:
            for key in unfollowed:
                await home.follow_game(self.database, key)
            rows = await self.lists.active_games(player)
        tables = await self.lists.tables_from(player, rows)
        shown = [who for game in tables.games for who in (*astuple(game.seats), game.invited_by)]
        return Reading(
            _encode(tables), frozenset(who.player for who in shown if who and who.player)
        )
