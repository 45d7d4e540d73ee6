"""A tournament's rounds."""

from typing import Annotated

from litestar import delete, get, post, put
from litestar.params import JSONBody, PathParameter

from manille.infra.stores.events import LAST_VERSION
from manille.service.api.controller import ApiController
from manille.service.api.guards import is_known
from manille.service.api.parameters import PathId, Service
from manille.service.api.requests import ApiRequest
from manille.service.tournaments.requests import ClockChange, NewScore, Swap
from manille.service.tournaments.schemas import RoundGame, RoundView
from manille.service.tournaments.wiring import Tournaments

Round = Annotated[int, PathParameter(ge=1, le=LAST_VERSION, description="Which round, from 1.")]
Number = Annotated[
    int, PathParameter(ge=1, le=LAST_VERSION, description="Which game of the round, from 1.")
]
_TOO_LATE = "wrong_phase tournament_over"


class RoundsController(ApiController):
    path = "/v1/tournaments/{tournament_id:str}/rounds"
    tags = ("tournaments",)

    @post(guards=[is_known], errors="scores_missing too_few_entrants tournament_over")
    async def draw_round(
        self, request: ApiRequest, tournament_id: PathId, tournaments: Service[Tournaments]
    ) -> RoundView:
        """Draw the next round.

        For an organiser. Online, this lays the games, and later rounds follow by themselves.
        """
        return await tournaments.rounds.draw(request.caller, tournament_id, request.idempotency_key)

    @get("/{round:str}")
    async def get_round(
        self,
        request: ApiRequest,
        tournament_id: PathId,
        round: Round,
        tournaments: Service[Tournaments],
    ) -> RoundView:
        """Read a round's tables and scores."""
        return await tournaments.rounds.get(request.caller, tournament_id, round)

    @delete("/{round:str}", guards=[is_known], errors=_TOO_LATE, keyed=True)
    async def take_back_round(
        self,
        request: ApiRequest,
        tournament_id: PathId,
        round: Round,
        tournaments: Service[Tournaments],
    ) -> None:
        """Take back a draw that nobody has played.

        For an organiser.
        """
        key = request.idempotency_key
        await tournaments.rounds.take_back(request.caller, tournament_id, round, key)

    @post("/{round:str}/swaps", guards=[is_known], status_code=200, errors=_TOO_LATE)
    async def swap_seats(
        self,
        request: ApiRequest,
        tournament_id: PathId,
        round: Round,
        data: JSONBody[Swap],
        tournaments: Service[Tournaments],
    ) -> RoundView:
        """Let two entrants change places, before their tables have played.

        For an organiser. Fixed pairs move together.
        """
        key = request.idempotency_key
        return await tournaments.rounds.swap(request.caller, tournament_id, round, data, key)

    @put("/{round:str}/clock", guards=[is_known], errors=_TOO_LATE)
    async def set_round_clock(
        self,
        request: ApiRequest,
        tournament_id: PathId,
        round: Round,
        data: JSONBody[ClockChange],
        tournaments: Service[Tournaments],
    ) -> RoundView:
        """Pause, resume or set the round's clock.

        For an organiser. With `round_minutes`, the clock starts at the draw.
        """
        key = request.idempotency_key
        return await tournaments.rounds.set_clock(request.caller, tournament_id, round, data, key)

    @put("/{round:str}/games/{number:str}/score", guards=[is_known], errors=_TOO_LATE)
    async def enter_score(
        self,
        request: ApiRequest,
        tournament_id: PathId,
        round: Round,
        number: Number,
        data: JSONBody[NewScore],
        tournaments: Service[Tournaments],
    ) -> RoundGame:
        """Enter or correct the score of a game with real cards.

        For an organiser. A score can still be corrected after the tournament's end.
        """
        return await tournaments.rounds.score(
            request.caller, tournament_id, round, number, data, request.idempotency_key
        )
