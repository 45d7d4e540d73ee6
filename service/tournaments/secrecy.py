"""Who may look at a tournament's games."""

from dataclasses import dataclass

from manille.domain.game import Game
from manille.domain.refusal import Refusal
from manille.domain.sentences import say
from manille.domain.tournaments.games import is_open
from manille.service.api.caller import Caller
from manille.service.games.access import is_host, no_such_game
from manille.service.tournaments.access import can_see
from manille.service.tournaments.states import TournamentStates


@dataclass
class Secrecy:
    states: TournamentStates

    async def is_open(self, game: Game) -> bool:
        """False for a duplicate game whose round is still being played."""
        if not game.is_duplicate or not (place := game.created.tournament):
            return True
        try:
            return is_open((await self.states.current(place.id)).state, place.round)
        except Refusal:  # it was imported without its tournament
            return True

    async def check(self, game: Game, caller: Caller, open_hands: bool) -> None:
        """Whoever may see a tournament may see its games, unless a duplicate round is in play.

        Then a game is for its four players alone, and even they get no `open_hands`.
        """
        created, place = game.created, game.created.tournament
        assert place
        plays = caller.player in created.invited
        for_all = created.visibility != "private" and not caller.is_shut_out_of(created.app)
        if for_all or (plays and not (open_hands and place.duplicate)):
            return
        try:
            state = (await self.states.current(place.id)).state
        except Refusal:  # it was imported without its tournament
            if plays or is_host(game, caller):
                return
            raise no_such_game() from None
        if not can_see(state, caller):
            raise no_such_game()
        if not is_open(state, place.round):
            raise Refusal(
                "not_revealed",
                say(
                    "tournament.deals_in_play",
                    "Other tables play these deals too, so this waits for the end of the round",
                ),
            )
