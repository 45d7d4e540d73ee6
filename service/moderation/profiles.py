"""What others may know of a player."""

from dataclasses import dataclass

from manille.infra.db.database import Database
from manille.service.accounts.identities import Identities
from manille.service.accounts.players import no_such_player
from manille.service.api.caller import Caller
from manille.service.moderation.schemas import Profile
from manille.service.ratings.model import is_provisional
from manille.service.ratings.reading import present_ratings


@dataclass
class Profiles:
    database: Database
    identities: Identities

    async def of(self, caller: Caller, player_id: str) -> Profile:
        """A block makes no difference here, or the one who is blocked could tell."""
        if player_id == "me" and caller.player:
            player_id = caller.player
        player = (await self.identities.players([player_id])).get(player_id)
        if player is None or player.name is None or caller.is_shut_out_of(player.app):
            raise no_such_player()
        own = (await present_ratings(self.database, [player.id]))[player.id]
        return Profile(player.id, player.name, own.rating, own.games, is_provisional(own.games))
