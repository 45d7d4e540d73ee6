"""A player's action."""

from collections.abc import Container

from manille.domain.actions import Action
from manille.domain.chain import Stream
from manille.domain.decide import decide
from manille.domain.events import Event
from manille.domain.game import Game
from manille.domain.refusal import Refusal
from manille.service.api.caller import Caller
from manille.service.api.idempotency import IdempotencyKey
from manille.service.games.access import own_seat
from manille.service.games.writer import Writer
from manille.service.runtime.metrics import MOVES

_BY_PLAYERS = MOVES.labels("player")


async def act(
    writer: Writer,
    game_id: str,
    caller: Caller,
    action: Action,
    once: IdempotencyKey | None,
    expected: Container[int] | None,
) -> Stream:
    """`expected` holds the versions that If-Match allows, if it was sent."""

    def judge(game: Game) -> list[Event]:
        seat = own_seat(game, caller)
        if expected is not None and game.version not in expected:
            raise Refusal("stale_version", "The game has moved on since you last saw it")
        return decide(game, seat, action)

    return await writer.change(
        game_id, judge, lambda game: own_seat(game, caller), once, counter=_BY_PLAYERS
    )
