"""A player's cap on running games. Bots and clocks play with no request, so no rate binds them."""

from typing import NamedTuple

import msgspec
from msgspec import Struct

from manille.domain.sentences import say
from manille.infra.db.database import Sql
from manille.infra.stores import listings
from manille.service.api.limits import Limits

GAMES_FOR_A_PLAYER = 100
QUICK_GAMES_FOR_A_PLAYER = 20
QUICK_TURN_SECONDS = 600  # a clock of less than this makes a game quick, as does a bot


class _Occupant(Struct):
    bot: str | None = None


class _Summary(Struct):
    turn_seconds: int | None
    seats: dict[str, _Occupant | None]

    @property
    def is_quick(self) -> bool:
        has_bot = any(who and who.bot for who in self.seats.values())
        return has_bot or (self.turn_seconds or QUICK_TURN_SECONDS) < QUICK_TURN_SECONDS


_decode = msgspec.json.Decoder(_Summary).decode


class Running(NamedTuple):
    """The games that have not ended and in which a player sits."""

    games: int = 0
    quick: int = 0

    def check(self, limits: Limits) -> None:
        """Refuse one more."""
        limits.cap(
            self.quick,
            QUICK_GAMES_FOR_A_PLAYER,
            say("limit.quick_games", "running games with bots or a short clock"),
        )
        limits.cap(self.games, GAMES_FOR_A_PLAYER, say("limit.running_games", "running games"))


async def running_games(sql: Sql, limits: Limits, player: str | None) -> Running:
    if not player or not limits.on:
        return Running()
    summaries = await listings.summaries_seated(sql, player, GAMES_FOR_A_PLAYER)
    return Running(len(summaries), sum(_decode(summary).is_quick for summary in summaries))
