"""Entering, checking in, correcting and leaving."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from msgspec import UNSET

from manille.domain.refusal import Refusal
from manille.domain.sentences import say
from manille.domain.tournaments.chain import TournamentSnapshot
from manille.domain.tournaments.entrants import find_entrant
from manille.domain.tournaments.events import ClubChanged, Renamed, Withdrew
from manille.domain.tournaments.tournament import Entrant, Tournament
from manille.service.accounts.identities import Identities
from manille.service.api.caller import Caller
from manille.service.api.idempotency import IdempotencyKey
from manille.service.api.long_work import pause
from manille.service.tournaments.access import (
    check_organiser,
    check_visible,
    is_organiser,
    not_organiser,
)
from manille.service.tournaments.entering import Draft, check_players, theirs_to_change
from manille.service.tournaments.names import NameBook
from manille.service.tournaments.requests import EntrantChange, NewEntrant
from manille.service.tournaments.schemas import EntrantDetail, EntrantList
from manille.service.tournaments.views import entrant_detail, entrant_view
from manille.service.tournaments.writer import Proposal, TournamentWriter

Key = IdempotencyKey | None
_ENTERED_IN_A_SLICE = 25


def _find(state: Tournament, caller: Caller, id: str) -> Entrant:
    own = state.entrant_of(caller.player) if id == "me" else None
    return own or find_entrant(state, id)


def _check_self_or_organiser(state: Tournament, caller: Caller, id: str) -> None:
    check_visible(state, caller)
    if not is_organiser(state, caller) and _find(state, caller, id) != state.entrant_of(
        caller.player
    ):
        raise not_organiser()


def _size(requests: Sequence[NewEntrant]) -> int:
    return sum(2 if each.partner_name else 1 for each in requests)


@dataclass
class Entrants:
    identities: Identities
    writer: TournamentWriter
    names: NameBook

    async def enter(self, caller: Caller, id: str, request: NewEntrant, key: Key) -> EntrantDetail:
        authorise = partial(check_visible, caller=caller)
        after = await self.writer.change(id, partial(self.draft, caller, [request]), authorise, key)
        state = after.state
        entrant = None if request.name else state.entrant_of(request.player or caller.player)
        entrant = entrant or list(state.entrants.values())[-_size([request])]
        return entrant_detail(state, entrant, await self.names.of(after))

    async def enter_all(
        self, caller: Caller, id: str, requests: Sequence[NewEntrant], key: Key
    ) -> EntrantList:
        """An organiser's list, all or nothing. A `partner_name` follows its entrant."""

        async def judge(snapshot: TournamentSnapshot) -> Proposal:
            for each in requests:
                if not (each.name or each.player) or snapshot.state.entrant_of(each.player):
                    raise Refusal(
                        "invalid_request",
                        say(
                            "entrant.list_line",
                            "Each of a list needs a `name`, or a `player` who has yet to enter",
                        ),
                    )
            return await self.draft(caller, requests, snapshot)

        after = await self.writer.change(id, judge, partial(check_organiser, caller=caller), key)
        return await self._list(after, last=_size(requests))

    async def draft(
        self, caller: Caller, requests: Sequence[NewEntrant], snapshot: TournamentSnapshot
    ) -> Proposal:
        draft = Draft(snapshot.state, await self.names.of(snapshot), caller)
        for place, request in enumerate(requests, 1):
            draft.enter(request)
            if place % _ENTERED_IN_A_SLICE == 0:
                await pause()
        named = [id for each in requests for id in (each.player, each.partner)]
        entered = {*draft.state.entrants, *(e.player for e in snapshot.state.entrants.values())}
        unknown = [each.player for each in requests] + [id for id in named if id not in entered]
        await check_players(self.identities, caller, unknown)
        return draft.proposal()

    async def all(self, caller: Caller, id: str) -> EntrantList:
        return await self._list(await self.writer.states.visible(id, caller))

    async def _list(self, snapshot: TournamentSnapshot, last: int = 0) -> EntrantList:
        state, names = snapshot.state, await self.names.of(snapshot)
        entrants = list(state.entrants.values())[-last:]
        return EntrantList([entrant_view(state, each, names) for each in entrants])

    async def get(self, caller: Caller, id: str, entrant_id: str) -> EntrantDetail:
        return await self._detail(await self.writer.states.visible(id, caller), caller, entrant_id)

    async def _detail(self, snapshot: TournamentSnapshot, caller: Caller, id: str) -> EntrantDetail:
        state = snapshot.state
        return entrant_detail(state, _find(state, caller, id), await self.names.of(snapshot))

    async def change(
        self, caller: Caller, id: str, entrant_id: str, request: EntrantChange, key: Key
    ) -> EntrantDetail:
        async def judge(snapshot: TournamentSnapshot) -> Proposal:
            draft = Draft(snapshot.state, await self.names.of(snapshot), caller)
            _amend(draft, caller, _find(snapshot.state, caller, entrant_id), request)
            return draft.proposal()

        authorise = partial(_check_self_or_organiser, caller=caller, id=entrant_id)
        after = await self.writer.change(id, judge, authorise, key)
        return await self._detail(after, caller, entrant_id)

    async def withdraw(self, caller: Caller, id: str, entrant_id: str, key: Key) -> None:
        async def judge(snapshot: TournamentSnapshot) -> Proposal:
            entrant = _find(snapshot.state, caller, entrant_id)
            own = entrant.player is not None and entrant.player == caller.player
            return Proposal([Withdrew(entrant.id, by_organiser=not own)])

        authorise = partial(_check_self_or_organiser, caller=caller, id=entrant_id)
        await self.writer.change(id, judge, authorise, key)


def _amend(draft: Draft, caller: Caller, entrant: Entrant, request: EntrantChange) -> None:
    state, id = draft.state, entrant.id
    organising, renaming = is_organiser(state, caller), request.name or request.erase_name
    if not organising and (renaming or request.substitute):
        raise not_organiser()
    if renaming and entrant.player:
        raise theirs_to_change()
    draft.check_may_change(entrant)
    if renaming:
        draft.add(Renamed(id))
        draft.name(id, request.name or None)
    if request.present is not UNSET:
        draft.check_in(entrant, present=request.present)
    if request.club or request.no_club:
        draft.add(ClubChanged(id, draft.club(request.club or None)))
    if request.partner:
        draft.pair(
            id, find_entrant(draft.state, request.partner), entrant.player, insist=organising
        )
    if request.substitute:
        draft.add(Withdrew(id, request.substitute, by_organiser=True))
