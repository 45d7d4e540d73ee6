"""A player's luck and an app's pairs, read from totals that are kept as games end."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from typing import Annotated

from msgspec import Meta

from manille.domain.luck import HANDS_WITH, compare
from manille.domain.sentences import Sentence
from manille.infra.db.database import Database
from manille.infra.stores import ended_games, fairplay
from manille.service.accounts.players import Players
from manille.service.api.caller import Caller
from manille.service.api.long_work import LongWork, pause
from manille.service.api.paging import PageQuery, cut_page, read_cursor
from manille.service.api.parameters import ID_PATTERN
from manille.service.fairplay.ranking import rank_of, ranked
from manille.service.fairplay.schemas import Luck, PairRanking, RankedPair, luck_of
from manille.service.fairplay.weighing import PATIENCE, Weighing
from manille.service.games.ended import Processor

_LUCK_COST, _RANKING_COST = 3, 10  # requests
_Id = Annotated[str, Meta(pattern=ID_PATTERN)]
_Rank = tuple[Annotated[float, Meta(ge=0, le=1)], _Id, _Id]


class FairPlay:
    def __init__(self, database: Database, players: Players, long_work: LongWork) -> None:
        self._database, self._players, self._long_work = database, players, long_work
        self.processor = Processor(database, Weighing())

    async def luck(self, caller: Caller, player_id: str, word: Callable[[Sentence], str]) -> Luck:
        player = await self._players.find(caller, player_id)
        up_to_date, found = await self._caught_up(), {}
        async with self._long_work.turn(_LUCK_COST):
            held = await fairplay.read_holdings(self._database, player.id)
            for measure in HANDS_WITH:
                found[measure] = compare(held, measure)
                await pause()
        return luck_of(held, found, word, up_to_date)

    async def pairs(self, caller: Caller, query: PageQuery) -> PairRanking:
        assert caller.app
        after = read_cursor(query.cursor, _Rank, fairplay.TOP)
        up_to_date, pairs = await self._caught_up(), list[RankedPair]()
        async with self._long_work.turn(_RANKING_COST):
            tested = await fairplay.count_pairs(self._database, caller.app)
            async with aclosing(ranked(self._database, caller.app, tested, after)) as slices:
                async for some in slices:
                    pairs += some
                    if len(pairs) > query.limit:
                        break
                    await pause()
        page, cursor = cut_page(pairs, query.limit, rank_of)
        return PairRanking(list(page), tested, up_to_date, cursor)

    async def _caught_up(self) -> bool:
        """Wait a little for the games that have ended by now, such as the caller's last."""
        end = await ended_games.read_end(self._database)
        for seconds in PATIENCE:
            if await self.processor.has_reached(end):
                return True
            await asyncio.sleep(seconds)
        return await self.processor.has_reached(end)
