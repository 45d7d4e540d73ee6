"""Quick match."""

from litestar import delete, post
from litestar.params import JSONBody

from manille.service.api.controller import ApiController
from manille.service.api.guards import is_player
from manille.service.api.parameters import Service
from manille.service.api.requests import ApiRequest
from manille.service.matching.matchmaker import Matchmaker
from manille.service.matching.schemas import Ticket, TicketRequest


class QuickMatchController(ApiController):
    path = "/v1/quick-match"
    tags = ("finding",)
    guards = (is_player,)

    @post(errors="already_queued")
    async def join_quick_match(
        self, request: ApiRequest, data: JSONBody[TicketRequest], matchmaker: Service[Matchmaker]
    ) -> Ticket:
        """Queue for a table, alone or as a pair.

        A player has one ticket, so asking again gives the same one, with the new `bots_after`. Wait
        until it is `matched`, then take your seat, with a cut. The game's secret is sealed by
        then. Those who have not come after 10 seconds are seated without a cut. An app's players
        meet only each other.
        """
        return await matchmaker.queue(
            request.player_id, request.caller.app, data, request.idempotency_key
        )

    @delete(errors="already_seated")
    async def leave_quick_match(self, request: ApiRequest, matchmaker: Service[Matchmaker]) -> None:
        """Leave the queue.

        It is too late once you have been matched.
        """
        await matchmaker.withdraw(request.player_id)
