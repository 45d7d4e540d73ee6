"""Stepping away from a running game and coming back."""

from collections.abc import Callable
from dataclasses import dataclass

from manille.domain import absence
from manille.domain.events import Event
from manille.domain.game import Game
from manille.domain.refusal import Refusal
from manille.domain.seats import Seat
from manille.domain.sentences import say
from manille.domain.view import View
from manille.service.api.caller import Caller
from manille.service.api.limits import RateLimited
from manille.service.games.access import check_version, own_seat
from manille.service.games.play import Expected, Key
from manille.service.games.viewer import Viewer
from manille.service.games.writer import Writer

# Each absence is two events for good. Coming back is never refused.
ABSENCES_IN_A_DEAL = 50


@dataclass
class Absences:
    writer: Writer
    viewer: Viewer

    async def step_away(
        self, caller: Caller, game_id: str, seat: Seat, key: Key, expected: Expected
    ) -> View:
        return await self._change(caller, game_id, seat, _step_away_within_limit, key, expected)

    async def come_back(self, caller: Caller, game_id: str, seat: Seat, expected: Expected) -> View:
        return await self._change(caller, game_id, seat, absence.come_back, None, expected)

    async def _change(
        self,
        caller: Caller,
        game_id: str,
        seat: Seat,
        decide: Callable[[Game, Seat], list[Event]],
        key: Key,
        expected: Expected,
    ) -> View:
        def authorise(game: Game) -> None:
            if own_seat(game, caller) != seat:
                raise Refusal(
                    "forbidden",
                    say("away.not_your_seat", "You can step away from your own seat only"),
                )

        def judge(game: Game) -> list[Event]:
            check_version(game, expected)
            return decide(game, seat)

        after = await self.writer.change(game_id, judge, authorise, key, by=caller.player)
        return await self.viewer.draw(after, caller)


def _step_away_within_limit(game: Game, seat: Seat) -> list[Event]:
    events = absence.step_away(game, seat)
    if events and game.absences.get(seat, 0) >= ABSENCES_IN_A_DEAL:
        raise RateLimited(
            say(
                "away.too_often",
                "You can step away at most {most} times in one deal",
                most=ABSENCES_IN_A_DEAL,
            ),
        )
    return events
