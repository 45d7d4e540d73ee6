"""A player's games and statistics, for that player and their app."""

from dataclasses import dataclass

from manille.infra.db.database import Database
from manille.service.accounts.players import Players
from manille.service.api.caller import Caller
from manille.service.history.lists import Lists
from manille.service.history.schemas import GameList, GamePage, GamesQuery, Statistics
from manille.service.history.statistics import statistics_of


@dataclass
class PlayerHistory:
    database: Database
    players: Players
    lists: Lists

    async def tables(self, caller: Caller, player_id: str) -> GameList:
        player = await self.players.find(caller, player_id)
        return await self.lists.tables_of(player.id)

    async def games(self, caller: Caller, player_id: str, query: GamesQuery) -> GamePage:
        player = await self.players.find(caller, player_id)
        return await self.lists.games_of(player.id, query)

    async def statistics(self, caller: Caller, player_id: str) -> Statistics:
        player = await self.players.find(caller, player_id)
        return await statistics_of(self.database, player.id)
