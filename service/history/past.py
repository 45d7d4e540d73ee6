"""One game's past: its entries, open deals and record."""

import asyncio
from dataclasses import dataclass, field

import msgspec

from manille.bots.analysis import Analysis
from manille.domain.chain import Snapshot
from manille.domain.events import DealScored, Dealt, Event
from manille.domain.notation import write_notation
from manille.domain.record import record_json
from manille.domain.refusal import Refusal
from manille.domain.review import OpenDeal, open_deal
from manille.domain.scoresheet import ScoreSheet, score_sheet, score_sheet_csv
from manille.domain.sentences import Sentence, say
from manille.infra.db.database import Database
from manille.infra.recent import Recent
from manille.infra.redis.link import RedisLink
from manille.infra.stores.events import read_entries, read_signature
from manille.service.api.caller import Caller
from manille.service.games.tables import check_solver
from manille.service.games.viewer import Viewer
from manille.service.runtime.solver_pool import SolverPool

_ANALYSIS_SECONDS = 3600


def _check_ended(snapshot: Snapshot, what: Sentence) -> None:
    if not snapshot.game.ended:
        raise Refusal(
            "not_revealed",
            say(
                "game.not_ended",
                "The {what} shows every hand, so it waits for the game's end",
                what=what,
            ),
        )


def _not_scored(deal: int) -> Refusal:
    return Refusal(
        "not_revealed",
        say(
            "deal.not_scored",
            "Deal {deal} has not been scored, so its hands stay hidden",
            deal=deal,
        ),
    )


@dataclass
class Past:
    database: Database
    redis: RedisLink | None
    viewer: Viewer
    solver_pool: SolverPool
    _analyses: Recent[str, asyncio.Task[bytes]] = field(
        default_factory=lambda: Recent(2000, _ANALYSIS_SECONDS)
    )

    async def entries(self, caller: Caller, game_id: str, after: int, limit: int) -> bytes:
        snapshot = await self.viewer.visible(game_id, caller)
        entries = await read_entries(self.database, snapshot.id, after, after + limit)
        return b'{"events":[%b]}' % b",".join([entry.json() for entry in entries])

    async def score_sheet(self, caller: Caller, game_id: str) -> ScoreSheet:
        snapshot = await self.viewer.visible(game_id, caller)
        return score_sheet(await self._events(snapshot), snapshot.game.seat_of(caller.player))

    async def score_sheet_csv(self, caller: Caller, game_id: str) -> str:
        snapshot = await self.viewer.visible(game_id, caller)
        sheet = score_sheet(await self._events(snapshot), snapshot.game.seat_of(caller.player))
        return score_sheet_csv(sheet, await self.viewer.names(snapshot))

    async def deal(self, caller: Caller, game_id: str, deal: int) -> OpenDeal:
        snapshot = await self.viewer.visible(game_id, caller)
        if found := open_deal(await self._events(snapshot), deal):
            return found
        raise _not_scored(deal)

    async def record(self, caller: Caller, game_id: str) -> bytes:
        snapshot = await self.viewer.visible(game_id, caller)
        _check_ended(snapshot, say("game.record", "record"))
        entries = await read_entries(self.database, snapshot.id)
        return record_json(snapshot.id, entries, await read_signature(self.database, snapshot.id))

    async def notation(self, caller: Caller, game_id: str) -> str:
        snapshot = await self.viewer.visible(game_id, caller)
        _check_ended(snapshot, say("game.notation", "notation"))
        events, names = await self._events(snapshot), await self.viewer.names(snapshot)
        return write_notation(events, names, game_id=snapshot.id, at=snapshot.created_at)

    async def analysis(self, caller: Caller, game_id: str, deal: int) -> bytes:
        snapshot = await self.viewer.visible(game_id, caller)
        last = snapshot.game.last_deal
        if last is None or deal > last.deal:
            raise _not_scored(deal)
        check_solver()
        name = f"analysis:{snapshot.id}:{deal}"
        task = self._analyses.get(name)
        if task is None or (task.done() and (task.cancelled() or task.exception())):
            task = asyncio.create_task(self._analyse(name, snapshot, deal))
            self._analyses.put(name, task)
        return await asyncio.shield(task)

    async def _analyse(self, name: str, snapshot: Snapshot, deal: int) -> bytes:
        if self.redis and (cached := await self.redis.get(name)):
            return cached
        events = [entry.public_event() for entry in await read_entries(self.database, snapshot.id)]
        first, last = (
            place
            for place, event in enumerate(events)
            if isinstance(event, (Dealt, DealScored)) and event.deal == deal
        )
        analysis: Analysis = await self.solver_pool.analyse(
            snapshot.game.rules, events[first : last + 1]
        )
        body = msgspec.json.encode(analysis)
        if self.redis:
            self.redis.put(name, body, _ANALYSIS_SECONDS)
        return body

    async def _events(self, snapshot: Snapshot) -> list[Event]:
        entries = await read_entries(self.database, snapshot.id, through=snapshot.version)
        return [entry.event() for entry in entries]
