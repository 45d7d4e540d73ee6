"""The caps on invitations."""

from collections.abc import Collection

from manille.domain.game import Game
from manille.domain.sentences import say
from manille.infra.db.database import Sql
from manille.infra.stores import listings
from manille.service.api.limits import Limits, RateLimited
from manille.service.games.schemas import MAX_INVITED

INVITATIONS_FOR_A_PLAYER = 50
EVENTS_BEFORE_THE_START = 500


async def overwhelmed(sql: Sql, limits: Limits, players: Collection[str]) -> bool:
    """Whether any of these players has as many open invitations as one may have."""
    if not (limits.on and players):
        return False
    return await listings.most_invitations(sql, list(players)) >= INVITATIONS_FOR_A_PLAYER


def too_many_invitations() -> RateLimited:
    return RateLimited(
        say(
            "invitation.too_many_open",
            "A player whom you invite has {limit} open invitations, and must answer one first",
            limit=INVITATIONS_FOR_A_PLAYER,
        )
    )


def check_room(game: Game) -> None:
    """Refuse one more invitation to this table."""
    if len(game.invited) >= MAX_INVITED:
        raise RateLimited(
            say(
                "invitation.table_full",
                "A table has at most {limit} invitations: withdraw one first",
                limit=MAX_INVITED,
            )
        )
    check_not_worn(game)


def check_not_worn(game: Game) -> None:
    """The state remembers each player who was invited or sent away, so that has to end."""
    if game.version >= EVENTS_BEFORE_THE_START:
        raise RateLimited(
            say("invitation.table_worn", "This table has changed too often: lay a new one")
        )
