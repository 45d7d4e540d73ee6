"""Players, their tokens, and their games."""

from manille.service.accounts.schemas import (
    NewPlayer,
    NewToken,
    Player,
    PlayerPage,
    PlayersQuery,
    Rename,
    SignUp,
    TokenList,
    shown,
)
from manille.service.history.schemas import GameList, GamePage, GamesQuery, Statistics
from manille.service.history.statistics import statistics_of
from manille.service.http.call import Call
from manille.service.http.operation import operation
from manille.service.runtime.ids import Id


@operation("POST /v1/players", status=201)
async def create_player(call: Call, body: SignUp) -> NewPlayer:
    """Sign up.

    With an API key, the player belongs to the app. If the app already has a player with that
    `external_id`, it gets that player again, with a new token.

    A retry with the same `Idempotency-Key` gets the same player and token. Without credentials
    that key is all that guards the token, so it must be random and at least 32 characters long,
    like a UUID. A repeat of a weaker key is refused with 403.
    """
    players = call.node.players
    return await players.sign_up(call.caller, call.address, body, call.once, call.token_seed)


@operation("GET /v1/players", who="app")
async def list_players(call: Call, query: PlayersQuery) -> PlayerPage:
    """List the app's players.

    With `external_id`, the list holds that player, or nobody.
    """
    return await call.node.players.of_app(call.app, query)


@operation("GET /v1/players/{player_id}", who="known", errors="not_found")
async def get_player(call: Call, player_id: Id) -> Player:
    """Read a player.

    Like every route under a player, it is for that player, who can say `me`, and for their app.
    """
    return shown(await call.node.players.find(call.caller, player_id))


@operation("PATCH /v1/players/{player_id}", who="known", errors="not_found")
async def rename_player(call: Call, player_id: Id, body: Rename) -> Player:
    """Change a player's name.

    Every game shows the new name, past ones too.
    """
    return await call.node.players.rename(call.caller, player_id, body.name, call.once)


@operation("DELETE /v1/players/{player_id}", who="known", status=204, errors="not_found")
async def erase_player(call: Call, player_id: Id) -> None:
    """Erase a player's name, outside id and tokens.

    Their games still replay and verify. A bot takes their seat in any game that is being played.
    """
    await call.node.players.erase(call.caller, player_id)


@operation("POST /v1/players/{player_id}/tokens", who="known", status=201, errors="not_found")
async def create_token(call: Call, player_id: Id) -> NewToken:
    """Mint another token, for a phone to use directly.

    A player has at most 50. One more revokes the oldest.
    """
    return await call.node.players.mint_token(call.caller, player_id, call.once, call.token_seed)


@operation("GET /v1/players/{player_id}/tokens", who="known", errors="not_found")
async def list_tokens(call: Call, player_id: Id) -> TokenList:
    """List a player's tokens.

    Only their ids can be shown, since the server keeps nothing but their hashes.
    """
    return await call.node.players.list_tokens(call.caller, player_id)


@operation(
    "DELETE /v1/players/{player_id}/tokens/{token_id}", who="known", status=204, errors="not_found"
)
async def revoke_token(call: Call, player_id: Id, token_id: Id) -> None:
    """Revoke a token.

    By the time of the answer no node accepts it, and its streams end.
    """
    await call.node.players.revoke_token(call.caller, player_id, token_id)


@operation("GET /v1/players/{player_id}/tables", who="known", errors="not_found")
async def list_tables(call: Call, player_id: Id) -> GameList:
    """List "my games": those that have not ended.

    Games that wait for the player come first: their turns, then tables to which they are invited.
    """
    player = await call.node.players.find(call.caller, player_id)
    return await call.node.lists.tables_of(player.id)


@operation("GET /v1/players/{player_id}/games", who="known", errors="not_found")
async def list_games(call: Call, player_id: Id, query: GamesQuery) -> GamePage:
    """List all the games in which a player has a seat, newest first.

    Filters combine. `since` and `until` take a time, or a date, which means its start in UTC.
    """
    player = await call.node.players.find(call.caller, player_id)
    return await call.node.lists.games_of(player.id, query)


@operation("GET /v1/players/{player_id}/statistics", who="known", errors="not_found")
async def get_statistics(call: Call, player_id: Id) -> Statistics:
    """Read a player's statistics.

    Games and deals won, points as dealer, trumps chosen, and how taps and blind calls paid off.
    """
    player = await call.node.players.find(call.caller, player_id)
    return await statistics_of(call.node.database, player.id)
