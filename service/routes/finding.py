"""Finding a table: the lobby and quick match."""

from manille.service.api.paging import PageQuery
from manille.service.history.schemas import GamePage
from manille.service.http.call import Call
from manille.service.http.operation import operation
from manille.service.matching.schemas import Ticket, TicketRequest


@operation("GET /v1/lobby")
async def list_lobby(call: Call, query: PageQuery) -> GamePage:
    """List the public games that have a free seat, newest first.

    Join one by taking a seat.
    """
    return await call.node.lists.lobby(query)


@operation("POST /v1/quick-match", who="player", status=201, errors="already_queued")
async def join_quick_match(call: Call, body: TicketRequest) -> Ticket:
    """Queue for a table, alone or as a pair.

    A player has one ticket, so asking again gives the same one, with the new `bots_after`. Poll it
    until it is `matched`, then take your seat, with a cut. The game's secret is sealed by then.
    Those who have not come after 10 seconds are seated without a cut. An app's players meet only
    each other.
    """
    return await call.node.matchmaker.queue(call.player, call.caller.app, body, call.once)


@operation("GET /v1/quick-match", who="player", errors="not_found")
async def get_ticket(call: Call) -> Ticket:
    """Read your ticket.

    One that has waited for 10 minutes is gone.
    """
    return await call.node.matchmaker.ticket(call.player)


@operation("DELETE /v1/quick-match", who="player", status=204, errors="already_seated")
async def leave_quick_match(call: Call) -> None:
    """Leave the queue.

    It is too late once you have been matched.
    """
    await call.node.matchmaker.withdraw(call.player)
