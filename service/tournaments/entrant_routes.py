"""A tournament's entrants."""

from litestar import delete, get, patch, post
from litestar.params import JSONBody

from manille.service.api.controller import ApiController
from manille.service.api.guards import is_known
from manille.service.api.parameters import PathId, Service
from manille.service.api.requests import CSV, ApiRequest
from manille.service.tournaments.lists import NewlyEntered
from manille.service.tournaments.requests import EntrantChange, NewEntrant, NewEntrants
from manille.service.tournaments.schemas import EntrantDetail, EntrantList
from manille.service.tournaments.wiring import Tournaments

_ENTERING = "already_entered tournament_full tournament_over wrong_phase"


class EntrantsController(ApiController):
    path = "/v1/tournaments/{tournament_id:str}"
    tags = ("tournaments",)

    @post(
        "/entrants",
        guards=[is_known],
        errors=_ENTERING,
        bodies={"application/json": NewEntrant, CSV: bytes},
        answer=NewlyEntered,
    )
    async def enter_tournament(
        self,
        request: ApiRequest,
        tournament_id: PathId,
        data: JSONBody[NewEntrant],
        tournaments: Service[Tournaments],
    ) -> EntrantDetail:
        """Enter a tournament, or as its organiser enter someone else.

        Whoever comes during a round plays from the next. A player who has left comes back this way.

        An organiser can also send a whole list as `text/csv`: one name to a line, or a sheet with
        any separator and encoding. A bad line, or a name that comes twice, is refused by its line
        number, and then nobody is entered.
        """
        key = request.idempotency_key
        if request.csv is not None:
            return await tournaments.lists.enter(request.caller, tournament_id, request.csv, key)
        return await tournaments.entrants.enter(request.caller, tournament_id, data, key)

    @post("/entrant-list", guards=[is_known], errors=_ENTERING)
    async def enter_list(
        self,
        request: ApiRequest,
        tournament_id: PathId,
        data: JSONBody[NewEntrants],
        tournaments: Service[Tournaments],
    ) -> EntrantList:
        """Enter a list of people, all or nothing.

        For an organiser. The answer has those who were entered.
        """
        return await tournaments.entrants.enter_all(
            request.caller, tournament_id, data.entrants, request.idempotency_key
        )

    @get("/entrants")
    async def list_entrants(
        self, request: ApiRequest, tournament_id: PathId, tournaments: Service[Tournaments]
    ) -> EntrantList:
        """List all who have entered, also those who have left."""
        return await tournaments.entrants.all(request.caller, tournament_id)

    @get("/entrants/{entrant_id:str}")
    async def get_entrant(
        self,
        request: ApiRequest,
        tournament_id: PathId,
        entrant_id: PathId,
        tournaments: Service[Tournaments],
    ) -> EntrantDetail:
        """See an entrant, and their table in the latest round."""
        return await tournaments.entrants.get(request.caller, tournament_id, entrant_id)

    @patch(
        "/entrants/{entrant_id:str}", guards=[is_known], errors="already_entered tournament_over"
    )
    async def change_entrant(
        self,
        request: ApiRequest,
        tournament_id: PathId,
        entrant_id: PathId,
        data: JSONBody[EntrantChange],
        tournaments: Service[Tournaments],
    ) -> EntrantDetail:
        """Check someone in or out, correct them, pair them, or put in a substitute.

        For an organiser. Players can change their own `present`, `club` and `partner`.
        """
        return await tournaments.entrants.change(
            request.caller, tournament_id, entrant_id, data, request.idempotency_key
        )

    @delete("/entrants/{entrant_id:str}", guards=[is_known], errors="tournament_over", keyed=True)
    async def withdraw_entrant(
        self,
        request: ApiRequest,
        tournament_id: PathId,
        entrant_id: PathId,
        tournaments: Service[Tournaments],
    ) -> None:
        """Leave a tournament, or as its organiser take someone out.

        Their results stay.
        """
        key = request.idempotency_key
        await tournaments.entrants.withdraw(request.caller, tournament_id, entrant_id, key)
