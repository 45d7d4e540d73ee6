"""Turning requests to enter into changes, with the names that go beside them."""

from collections.abc import Iterable

from manille.domain.refusal import Refusal
from manille.domain.sentences import say
from manille.domain.tournaments.decide import decide
from manille.domain.tournaments.entrants import check_open_to_contenders
from manille.domain.tournaments.events import (
    CheckedIn,
    ClubChanged,
    CutGiven,
    Entered,
    Paired,
    TournamentEvent,
    Withdrew,
)
from manille.domain.tournaments.evolve import replay
from manille.domain.tournaments.tournament import Entrant, Tournament
from manille.infra.stores.tournaments import StoredName
from manille.service.accounts.identities import Identities
from manille.service.api.caller import Caller
from manille.service.tournaments.access import is_organiser, not_organiser
from manille.service.tournaments.names import Names, club_id, same_name, tidy
from manille.service.tournaments.requests import NewEntrant
from manille.service.tournaments.writer import Proposal

OWN_CHANGES = 50


def theirs_to_change() -> Refusal:
    return Refusal("forbidden", say("entrant.theirs", "Only that player can change this"))


async def check_players(identities: Identities, caller: Caller, ids: Iterable[str | None]) -> None:
    """Only ids go into an event, and only those of players whom the caller could invite."""
    named = [id for id in ids if id]
    known = await identities.players(named)
    for id in await identities.suspended_among(named):
        del known[id]
    for id in named:
        if id not in known or known[id].name is None or not caller.may_invite(known[id].app):
            raise Refusal(
                "invalid_request",
                say(
                    "entrant.unknown", "{id} is no entrant, and no player whom you can name", id=id
                ),
            )


class Draft:
    """Changes that are gathered one by one, each judged on what the earlier ones leave."""

    def __init__(self, state: Tournament, names: Names, caller: Caller) -> None:
        self.state, self._caller = state, caller
        self._changes: list[TournamentEvent] = []
        self._names: dict[str, StoredName | None] = {}
        self._clubs: dict[str, int] = {}
        while (name := names.get(club_id(len(self._clubs) + 1))) is not None:
            self._clubs[same_name(name)] = len(self._clubs) + 1

    def proposal(self) -> Proposal:
        return Proposal(self._changes, self._names)

    def add(self, change: TournamentEvent) -> None:
        self.state = replay(decide(self.state, change), self.state)
        self._changes.append(change)

    def name(self, entrant: str, name: str | None) -> None:
        self._names[entrant] = StoredName(tidy(name), self._caller.player) if name else None

    def club(self, name: str | None) -> int | None:
        """Its number. A club is shared, so its name outlives whoever first typed it."""
        if name is None:
            return None
        if same_name(name) not in self._clubs:
            self._clubs[same_name(name)] = number = len(self._clubs) + 1
            self._names[club_id(number)] = StoredName(tidy(name), None)
        return self._clubs[same_name(name)]

    def enter(self, request: NewEntrant) -> None:
        caller, state = self._caller, self.state
        for_self = not request.name and request.player in (None, caller.player)
        organising = is_organiser(state, caller)
        if not organising and (not for_self or request.partner_name or request.replaces):
            raise not_organiser()
        if for_self and not caller.player:
            raise Refusal(
                "invalid_request", say("entrant.who", "Give the entrant's `name` or `player`")
            )
        if request.cut and not for_self:
            raise Refusal("invalid_request", say("entrant.own_cut", "Only players themselves cut"))
        player = caller.player if for_self else request.player
        cut = request.cut.lower() if request.cut else None
        known = state.entrant_of(player)
        if known and for_self and (known.left or (cut and not known.cut)):
            self._come_back(known, cut, request.club)
            return
        if not (request.reserve or request.replaces):
            check_open_to_contenders(state)
        id, partner = state.next_entrant_id(), self._partner(request.partner)
        awaits = None if partner else request.partner
        self.add(Entered(id, player, self.club(request.club), request.reserve, cut, awaits))
        if request.name:
            self.name(id, request.name)
        if request.partner_name:
            partner = self._guest(request.partner_name, request.club)
        if partner:
            self.pair(id, partner, player)
        if request.replaces:
            self.add(Withdrew(request.replaces, id, by_organiser=True))

    def check_may_change(self, entrant: Entrant) -> None:
        """No entrant may use up the events that the tournament needs."""
        if entrant.changes >= OWN_CHANGES and not is_organiser(self.state, self._caller):
            raise not_organiser()

    def check_in(self, entrant: Entrant, *, present: bool) -> None:
        """Only whoever took someone out brings them back. On paper, an organiser always can."""
        if entrant.left and not present:
            return
        if entrant.removed and not is_organiser(self.state, self._caller):
            raise not_organiser()
        chose_to_leave = entrant.left and not entrant.removed and self.state.online
        if chose_to_leave and entrant.player != self._caller.player:
            raise theirs_to_change()
        self.add(CheckedIn(entrant.id, present))

    def pair(self, id: str, partner: Entrant, player: str | None, *, insist: bool = False) -> None:
        spoken_for = partner.partner not in (None, id) or partner.awaits not in (None, player)
        if spoken_for and not insist:
            raise Refusal(
                "already_entered", say("entrant.has_partner", "That entrant has another partner")
            )
        self.add(Paired(id, partner.id))

    def _partner(self, id: str | None) -> Entrant | None:
        return self.state.entrants.get(id or "") or self.state.entrant_of(id)

    def _guest(self, name: str, club: str | None) -> Entrant:
        id = self.state.next_entrant_id()
        self.add(Entered(id, club=self.club(club)))
        self.name(id, name)
        return self.state.entrants[id]

    def _come_back(self, entrant: Entrant, cut: str | None, club: str | None) -> None:
        self.check_may_change(entrant)
        if entrant.left:
            self.check_in(entrant, present=True)
        if cut and not entrant.cut:
            self.add(CutGiven(entrant.id, cut))
        if club:
            self.add(ClubChanged(entrant.id, self.club(club)))
