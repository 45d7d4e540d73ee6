"""A hint for a player who has only bots at their table."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta, Struct

from manille.bots.advice import advise
from manille.domain.actions import Action
from manille.domain.decide import check_turn
from manille.domain.game import Game
from manille.domain.refusal import Refusal
from manille.domain.seats import SEATS, Seat
from manille.domain.sentences import say
from manille.domain.view import view
from manille.infra.db.database import Database
from manille.service.api.caller import Caller
from manille.service.games.access import own_seat
from manille.service.games.hint_reasons import REASONS
from manille.service.games.this_deal import read_this_deal
from manille.service.games.timing import is_matched
from manille.service.games.viewer import Viewer
from manille.service.languages import Language


class Hint(Struct):
    """What the `club` bot would do in your seat, and why."""

    action: Annotated[Action, Meta(description="One of your `legal_actions`. Post it as it is.")]
    reason: Annotated[str, Meta(description="A sentence, in the language of `Accept-Language`.")]
    message: Annotated[str, Meta(description="A stable key for `reason`, to word it yourself.")]
    version: Annotated[int, Meta(description="The version of the game that it is for.")]


@dataclass
class Hints:
    database: Database
    viewer: Viewer

    async def hint(self, caller: Caller, game_id: str, language: Language) -> Hint:
        snapshot = await self.viewer.visible(game_id, caller)
        game = snapshot.game
        seat = own_seat(game, caller)
        _check_allowed(game, seat)
        check_turn(game, seat)
        action, motive = advise(view(game, seat), await read_this_deal(self.database, snapshot))
        reason = REASONS[motive]
        return Hint(action, language.word(reason), reason.key, game.version)


def _check_allowed(game: Game, own: Seat) -> None:
    created = game.created
    # It stays a match of four people when bots have taken over from three.
    four_were_matched = is_matched(game) and len(created.reserved or {}) == len(SEATS)
    if four_were_matched or created.tournament:
        raise Refusal(
            "forbidden",
            say("hint.not_when_it_counts", "There are no hints in a rated game or a tournament"),
        )
    if any(who.player for seat, who in game.seats.items() if seat != own):
        raise Refusal(
            "forbidden",
            say("hint.not_alone", "Hints are only for a table where no other person sits"),
        )
