"""Views as the server gives them: the domain's, with the id, hash, deadline and today's names."""

from dataclasses import dataclass

from manille.domain.chain import Stream
from manille.domain.times import format_time
from manille.domain.view import Names, View, view
from manille.infra.database import Database
from manille.infra.event_store import read_guests
from manille.service.accounts.identities import Caller, Identities
from manille.service.games.access import check_visible
from manille.service.games.states import States
from manille.service.games.timing import deadline


@dataclass
class Viewer:
    database: Database
    identities: Identities
    states: States

    async def visible(self, game_id: str, caller: Caller) -> Stream:
        """The game as it is now, if the caller may see it."""
        stream = await self.states.current(game_id)
        check_visible(stream.game, caller)
        return stream

    async def draw(self, stream: Stream, caller: Caller) -> View:
        game, due = stream.game, deadline(stream)
        return view(
            game,
            game.seat_of(caller.player),
            id=stream.id,
            hash=stream.hash,
            deadline=format_time(due) if due else None,
            names=await self.names(stream),
        )

    async def names(self, stream: Stream) -> Names:
        if stream.game.created.origin == "typed_in":
            return await read_guests(self.database, stream.id)
        seated = {who.player: seat for seat, who in stream.game.seats.items() if who.player}
        players = await self.identities.players(list(seated))
        return {seated[id]: player.name for id, player in players.items()}
