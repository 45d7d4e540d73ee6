"""Who may call an operation. One with no guard is open to spectators too."""

from typing import Any

from litestar.connection import ASGIConnection
from litestar.handlers import BaseRouteHandler

from manille.domain.refusal import Refusal
from manille.domain.sentences import say
from manille.service.api.caller import Caller
from manille.service.api.context import context_of

Connection = ASGIConnection[Any, Any, Any, Any]

# The guards are coroutines because Litestar would run a plain function in a thread.


async def is_known(connection: Connection, _: BaseRouteHandler) -> None:
    """A player's token, or an API key."""
    _known_caller(connection)


async def is_player(connection: Connection, _: BaseRouteHandler) -> None:
    """A player's token, or an API key with Manille-Player."""
    if not _known_caller(connection).player:
        raise Refusal(
            "forbidden",
            say("caller.needs_player", "An app must name its player in the Manille-Player header"),
        )


async def is_app(connection: Connection, _: BaseRouteHandler) -> None:
    """An API key, without Manille-Player."""
    if not _known_caller(connection).is_app:
        raise Refusal(
            "forbidden",
            say("caller.needs_app", "This is for an app: send its API key, and no Manille-Player"),
        )


def _known_caller(connection: Connection) -> Caller:
    caller = context_of(connection.scope).caller
    if caller.is_spectator:
        raise Refusal(
            "unauthenticated",
            say("caller.needs_token", "Send a token or an API key as Authorization: Bearer"),
        )
    return caller
