"""Invitations to a table."""

from litestar import delete, put

from manille.service.api.controller import ApiController
from manille.service.api.guards import is_known
from manille.service.api.parameters import PathId, Service
from manille.service.api.requests import ApiRequest
from manille.service.matching.invitations import Invitations


class InvitationsController(ApiController):
    path = "/v1/games/{game_id:str}/invitations/{player_id:str}"
    tags = ("finding",)
    guards = (is_known,)

    @put(status_code=204, errors="wrong_phase game_over")
    async def invite_player(
        self,
        request: ApiRequest,
        game_id: PathId,
        player_id: PathId,
        invitations: Service[Invitations],
    ) -> None:
        """Invite a player to a table that has not started.

        For the game's creator, or their app. The player finds it among their tables, and may see it
        if it is private. This also lets someone who was sent away sit down again.
        """
        await invitations.invite(request.caller, game_id, player_id, request.idempotency_key)

    @delete(errors="already_seated wrong_phase game_over")
    async def end_invitation(
        self,
        request: ApiRequest,
        game_id: PathId,
        player_id: PathId,
        invitations: Service[Invitations],
    ) -> None:
        """Decline an invitation, a rematch or a match, or as the creator withdraw an invitation.

        A seat that was kept for the player becomes free. A declined match is cancelled, and its
        other players get their places in the queue back. It is too late once the player has sat
        down. Nothing changes if there is no invitation.
        """
        await invitations.end(request.caller, game_id, player_id)
