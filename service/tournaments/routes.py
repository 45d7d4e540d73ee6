"""Tournaments as a whole: opening, finding, following and ending one, and its results."""

from typing import Annotated, Any

from litestar import Response, delete, get, post
from litestar.params import JSONBody, QueryParameter
from litestar.response import Stream

from manille.domain.tournaments.tournament import MAX_ENTRANTS
from manille.service.api.controller import EVENT_STREAM, ApiController
from manille.service.api.guards import is_known
from manille.service.api.paging import PageQuery
from manille.service.api.parameters import (
    PAGE_SIZE,
    CursorParameter,
    LimitParameter,
    PathId,
    Service,
)
from manille.service.api.prepared import PREPARED, PreparedResponse
from manille.service.api.requests import ApiRequest
from manille.service.history.routes import SpreadsheetInQuery
from manille.service.live.routes import UNBUFFERED
from manille.service.tournaments.organising import Scope
from manille.service.tournaments.requests import NewOrganiser, NewTournament
from manille.service.tournaments.schemas import (
    OrganiserKeyView,
    Season,
    Standings,
    TournamentList,
    TournamentRecord,
    TournamentView,
)
from manille.service.tournaments.wiring import Tournaments

_ONE = "/{tournament_id:str}"
_SCOPE = QueryParameter(description="Only your own, or only the public ones. Both unless given.")
_PLACES = QueryParameter(ge=1, le=MAX_ENTRANTS, description="The most places to give.")
_GAMES = QueryParameter(description="Whether to hold the records of its online games too.")


class TournamentsController(ApiController):
    path = "/v1/tournaments"
    tags = ("tournaments",)

    @post(guards=[is_known])
    async def create_tournament(
        self, request: ApiRequest, data: JSONBody[NewTournament], tournaments: Service[Tournaments]
    ) -> TournamentView:
        """Open a tournament.

        You are its organiser, and need not play. Unless it is private, anyone who has its id can
        see it and enter.
        """
        return await tournaments.organising.create(request.caller, data, request.idempotency_key)

    @get()
    async def list_tournaments(
        self,
        request: ApiRequest,
        tournaments: Service[Tournaments],
        only: Annotated[Scope | None, _SCOPE] = None,
        cursor: CursorParameter = None,
        limit: LimitParameter = PAGE_SIZE,
    ) -> TournamentList:
        """List the public tournaments, and those that you organise or have entered."""
        return await tournaments.organising.find(request.caller, only, PageQuery(cursor, limit))

    @get(_ONE)
    async def get_tournament(
        self, request: ApiRequest, tournament_id: PathId, tournaments: Service[Tournaments]
    ) -> TournamentView:
        """See a tournament, and your own table in it."""
        return await tournaments.organising.get(request.caller, tournament_id)

    @get(f"{_ONE}/stream", media_type=EVENT_STREAM, response_headers=UNBUFFERED, uncompressed=True)
    async def stream_tournament(
        self, request: ApiRequest, tournament_id: PathId, tournaments: Service[Tournaments]
    ) -> Response[Any]:
        """Follow a tournament as server-sent events, until it ends.

        A frame `event: tournament` has the whole tournament as you see it. One comes on connecting,
        and one after each change, or after several that come close together.
        """
        frames = await tournaments.following.frames(request.context, tournament_id)
        # A standard EventSource reconnects after any other answer.
        return Stream(frames) if frames else Response(None, status_code=204)

    @post(f"{_ONE}/end", guards=[is_known], status_code=200, errors="tournament_over")
    async def end_tournament(
        self, request: ApiRequest, tournament_id: PathId, tournaments: Service[Tournaments]
    ) -> TournamentView:
        """End a tournament early.

        For an organiser. The scores that are in count, and online games that still run are
        abandoned. After its last round a tournament ends by itself.
        """
        key = request.idempotency_key
        return await tournaments.organising.end(request.caller, tournament_id, key)

    @get(f"{_ONE}/standings", media_type="application/json", answer=Standings, **PREPARED)
    async def get_standings(
        self,
        request: ApiRequest,
        tournament_id: PathId,
        tournaments: Service[Tournaments],
        cursor: CursorParameter = None,
        limit: Annotated[int, _PLACES] = MAX_ENTRANTS,
    ) -> Response[bytes]:
        """Read the standings of the entrants and of their clubs."""
        page = await tournaments.ranking.page(request.caller, tournament_id, cursor, limit)
        return PreparedResponse(page)

    @get(f"{_ONE}/standings.csv", media_type="text/csv", download=True, **PREPARED)
    async def get_standings_csv(
        self,
        request: ApiRequest,
        tournament_id: PathId,
        tournaments: Service[Tournaments],
        spreadsheet: SpreadsheetInQuery = None,
    ) -> Response[bytes]:
        """Download the standings as CSV.

        A name is always text, and never becomes a formula in a spreadsheet.
        """
        sheet = await tournaments.ranking.csv(request.caller, tournament_id, spreadsheet)
        return PreparedResponse(sheet, f"manille-standings-{tournament_id}.csv")

    @get(f"{_ONE}/season")
    async def get_season(
        self, request: ApiRequest, tournament_id: PathId, tournaments: Service[Tournaments]
    ) -> Season:
        """Read the standings of the season that this tournament is part of."""
        return await tournaments.ranking.season(request.caller, tournament_id)

    @get(
        f"{_ONE}/record",
        media_type="application/json",
        errors="not_revealed",
        answer=TournamentRecord,
        download=True,
        **PREPARED,
    )
    async def get_tournament_record(
        self,
        request: ApiRequest,
        tournament_id: PathId,
        tournaments: Service[Tournaments],
        with_games: Annotated[bool, _GAMES] = True,
    ) -> Response[bytes]:
        """Download the signed record of a tournament that has ended.

        `manille verify` checks it with no server. It holds no names.
        """
        record = await tournaments.records.get(request.caller, tournament_id, with_games=with_games)
        return PreparedResponse(record, f"manille-tournament-{tournament_id}.json")

    @get(f"{_ONE}/organiser-key", guards=[is_known], gives_credentials=True)
    async def get_organiser_key(
        self, request: ApiRequest, tournament_id: PathId, tournaments: Service[Tournaments]
    ) -> OrganiserKeyView:
        """Get the key with which an organiser carries on from another device."""
        return await tournaments.organising.organiser_key(request.caller, tournament_id)

    @post(f"{_ONE}/organisers", guards=[is_known], errors="tournament_full")
    async def add_organiser(
        self,
        request: ApiRequest,
        tournament_id: PathId,
        data: JSONBody[NewOrganiser],
        tournaments: Service[Tournaments],
    ) -> TournamentView:
        """Add an organiser, or become one with the organiser's key."""
        key = request.idempotency_key
        return await tournaments.organising.add_organiser(request.caller, tournament_id, data, key)

    @delete(_ONE + "/organisers/{player_id:str}", guards=[is_known], keyed=True)
    async def remove_organiser(
        self,
        request: ApiRequest,
        tournament_id: PathId,
        player_id: PathId,
        tournaments: Service[Tournaments],
    ) -> None:
        """Remove an organiser who was added, which also changes the organiser's key."""
        key = request.idempotency_key
        await tournaments.organising.remove_organiser(request.caller, tournament_id, player_id, key)
