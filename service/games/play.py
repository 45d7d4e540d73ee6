"""What a caller does at a table. Each use case gives the caller's view after it."""

from collections.abc import Container
from dataclasses import dataclass

from manille.domain.actions import Action
from manille.domain.decide import decide
from manille.domain.events import Event
from manille.domain.game import Game
from manille.domain.seats import Seat
from manille.domain.view import View
from manille.service.api.caller import Caller
from manille.service.api.idempotency import IdempotencyKey
from manille.service.games.access import check_version, own_seat
from manille.service.games.schemas import NewGame, SeatRequest
from manille.service.games.seating import Seating
from manille.service.games.tables import Tables
from manille.service.games.viewer import Viewer
from manille.service.games.writer import Writer
from manille.service.runtime.metrics import MOVES

Key = IdempotencyKey | None
Expected = Container[int] | None  # the versions that If-Match allows, if it was sent

_BY_PLAYERS = MOVES.labels("player")


@dataclass
class Games:
    tables: Tables
    seating: Seating
    writer: Writer
    viewer: Viewer

    async def act(
        self, caller: Caller, game_id: str, action: Action, key: Key, expected: Expected
    ) -> View:
        def judge(game: Game) -> list[Event]:
            seat = own_seat(game, caller)
            check_version(game, expected)
            return decide(game, seat, action)

        after = await self.writer.change(
            game_id,
            judge,
            lambda game: own_seat(game, caller),
            key,
            counter=_BY_PLAYERS,
            by=caller.player,
        )
        return await self.viewer.draw_as_played(after, caller)

    async def create(self, caller: Caller, request: NewGame, key: Key) -> View:
        return await self.viewer.draw(await self.tables.create(caller, request, key), caller)

    async def sit(
        self,
        caller: Caller,
        game_id: str,
        seat: Seat,
        request: SeatRequest,
        key: Key,
        expected: Expected,
    ) -> View:
        after = await self.seating.sit(caller, game_id, seat, request, key, expected)
        return await self.viewer.draw(after, caller)

    async def leave(self, caller: Caller, game_id: str, seat: Seat, expected: Expected) -> View:
        return await self.viewer.draw(
            await self.seating.leave(caller, game_id, seat, expected), caller
        )

    async def cancel(self, caller: Caller, game_id: str, key: Key, expected: Expected) -> View:
        return await self.viewer.draw(
            await self.seating.cancel(caller, game_id, key, expected), caller
        )

    async def rematch(self, caller: Caller, game_id: str, key: Key) -> View:
        return await self.viewer.draw(await self.tables.rematch(caller, game_id, key), caller)
