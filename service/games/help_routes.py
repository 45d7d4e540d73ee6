"""Help at the table: a stand-in while you are away, and hints."""

from litestar import delete, get, put
from litestar.params import FromPath

from manille.domain.seats import Seat
from manille.domain.view import View
from manille.service.api.controller import ApiController
from manille.service.api.guards import is_player
from manille.service.api.parameters import PathId, Service
from manille.service.api.requests import ApiRequest
from manille.service.games.away import Absences
from manille.service.games.hints import Hint, Hints
from manille.service.games.responses import ViewResponse

_AWAY = "/seats/{seat:str}/away"
_NOT_IN_PLAY = "not_seated stale_version game_not_started game_over"


class HelpController(ApiController):
    path = "/v1/games/{game_id:str}"
    tags = ("games",)

    @put(_AWAY, guards=[is_player], response_class=ViewResponse, errors=_NOT_IN_PLAY)
    async def step_away(
        self,
        request: ApiRequest,
        game_id: PathId,
        seat: FromPath[Seat],
        absences: Service[Absences],
    ) -> View:
        """Step away from a running game.

        The seat stays yours, and the `club` bot moves for you, marked `auto`. While every person at
        the table is away, play waits. Nothing changes if you are away already.
        """
        return await absences.step_away(
            request.caller, game_id, seat, request.idempotency_key, request.if_match
        )

    @delete(
        _AWAY,
        guards=[is_player],
        response_class=ViewResponse,
        status_code=200,
        errors=_NOT_IN_PLAY,
        while_suspended=False,
    )
    async def come_back(
        self,
        request: ApiRequest,
        game_id: PathId,
        seat: FromPath[Seat],
        absences: Service[Absences],
    ) -> View:
        """Come back to your seat.

        The stand-in makes no move after this answer. A move of your own brings you back too.
        Nothing changes if you are not away.
        """
        return await absences.come_back(request.caller, game_id, seat, request.if_match)

    @get("/hint", guards=[is_player], errors="not_seated game_not_started game_over not_your_turn")
    async def get_hint(self, request: ApiRequest, game_id: PathId, hints: Service[Hints]) -> Hint:
        """Ask what to do, and why.

        It rests only on what you can see. It is for a table where no other person sits, and never
        for a rated or tournament game.
        """
        return await hints.hint(request.caller, game_id, request.language)
