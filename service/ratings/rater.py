"""A node's background work on ratings."""

import asyncio

from manille.infra.db.database import Database
from manille.service.games.ended import Processor
from manille.service.ratings.rated import RatedGames
from manille.service.ratings.settling import settle_some

_REST_SECONDS = 0.01  # a long correction must leave room for moves


class Rater(Processor):
    def __init__(self, database: Database) -> None:
        super().__init__(database, RatedGames())

    async def catch_up(self) -> None:
        """The log goes first, since a game in it may belong before those that are stale."""
        await super().catch_up()
        while await settle_some(self._database):
            await asyncio.sleep(_REST_SECONDS)
            await super().catch_up()
