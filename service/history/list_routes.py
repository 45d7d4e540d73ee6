"""Lists of games, and a player's statistics."""

from datetime import datetime
from typing import Annotated

from litestar import get
from litestar.params import FromQuery, QueryParameter

from manille.domain.game import Status
from manille.service.api.controller import ApiController
from manille.service.api.guards import is_known
from manille.service.api.paging import PageQuery
from manille.service.api.parameters import (
    PAGE_SIZE,
    CursorParameter,
    LimitParameter,
    PathId,
    Service,
    player_filter,
)
from manille.service.api.requests import ApiRequest
from manille.service.history.lists import Lists
from manille.service.history.player_history import PlayerHistory
from manille.service.history.schemas import GamePage, GamesQuery, Statistics

Partner = Annotated[str | None, player_filter("Only games with this player as partner.")]
Opponent = Annotated[str | None, player_filter("Only games against this player.")]
Rated = Annotated[bool, QueryParameter(description="Count rated games alone.")]
Since = Annotated[datetime | None, QueryParameter(description="Created at or after this time.")]
Until = Annotated[datetime | None, QueryParameter(description="Created before this time.")]


class LobbyController(ApiController):
    tags = ("finding",)

    @get("/v1/lobby")
    async def list_lobby(
        self,
        request: ApiRequest,
        lists: Service[Lists],
        cursor: CursorParameter = None,
        limit: LimitParameter = PAGE_SIZE,
    ) -> GamePage:
        """List the public games that have a free seat, newest first.

        Join one by taking a seat.
        """
        return await lists.lobby(request.caller, PageQuery(cursor, limit))


class PlayerHistoryController(ApiController):
    path = "/v1/players/{player_id:str}"
    tags = ("players",)
    guards = (is_known,)

    @get("/games")
    async def list_games(
        self,
        request: ApiRequest,
        player_id: PathId,
        player_history: Service[PlayerHistory],
        cursor: CursorParameter = None,
        limit: LimitParameter = PAGE_SIZE,
        status: FromQuery[Status | None] = None,
        partner: Partner = None,
        opponent: Opponent = None,
        since: Since = None,
        until: Until = None,
    ) -> GamePage:
        """List all the games in which a player has a seat, newest first.

        Filters combine. `since` and `until` take a time, or a date, which means its start in UTC.
        """
        query = GamesQuery(cursor, limit, status, partner, opponent, since, until)
        return await player_history.games(request.caller, player_id, query)

    @get("/statistics")
    async def get_statistics(
        self,
        request: ApiRequest,
        player_id: PathId,
        player_history: Service[PlayerHistory],
        rated: Rated = False,
    ) -> Statistics:
        """Read a player's statistics.

        Games and deals won, points as dealer, trumps chosen, and how taps and blind calls paid off.
        """
        return await player_history.statistics(request.caller, player_id, rated=rated)
