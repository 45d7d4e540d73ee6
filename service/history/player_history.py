"""A player's games and statistics, for that player and their app."""

from dataclasses import dataclass

from manille.infra.db.database import Database
from manille.service.accounts.players import Players
from manille.service.api.caller import Caller
from manille.service.api.long_work import LongWork
from manille.service.history.lists import Lists
from manille.service.history.schemas import GamePage, GamesQuery, Statistics
from manille.service.history.statistics import statistics_of

_SEARCH_COST = 5  # requests
_DEALS_IN_A_REQUEST = 200


@dataclass
class PlayerHistory:
    database: Database
    players: Players
    lists: Lists
    long_work: LongWork

    async def games(self, caller: Caller, player_id: str, query: GamesQuery) -> GamePage:
        player = await self.players.find(caller, player_id)
        if not (query.status or query.partner or query.opponent):
            return await self.lists.games_of(caller, player.id, query)
        async with self.long_work.turn(_SEARCH_COST):  # it may pass all of the player's games
            return await self.lists.games_of(caller, player.id, query)

    async def statistics(self, caller: Caller, player_id: str, *, rated: bool) -> Statistics:
        player = await self.players.find(caller, player_id)
        async with self.long_work.turn(1):
            statistics = await statistics_of(self.database, player.id, rated=rated)
        self.long_work.limits.charge(statistics.deals.deals // _DEALS_IN_A_REQUEST)
        return statistics
