"""Who may look at a tournament's games."""

from dataclasses import dataclass

from manille.domain.chain import catch_up, new_stream
from manille.domain.events import TournamentGame
from manille.domain.game import Game
from manille.domain.refusal import Refusal
from manille.domain.sentences import say
from manille.domain.tournaments.games import is_open
from manille.infra.db.database import Database, Sql
from manille.infra.stores.events import read_entries
from manille.service.api.caller import Caller
from manille.service.games.access import is_host, no_such_game
from manille.service.tournaments.access import can_see
from manille.service.tournaments.states import TournamentStates


async def place_of(sql: Sql, game_id: str) -> TournamentGame | None:
    first = await read_entries(sql, game_id, through=1)
    return catch_up(new_stream(game_id), first).game.created.tournament


@dataclass
class Secrecy:
    database: Database
    states: TournamentStates

    async def is_closed(self, game_id: str) -> bool:
        """Whether it is a duplicate game whose round is still being played."""
        place = await place_of(self.database, game_id)
        if not (place and place.duplicate):
            return False
        try:
            return not is_open((await self.states.current(place.id)).state, place.round)
        except Refusal:  # it was imported without its tournament
            return False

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
