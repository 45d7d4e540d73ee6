"""Who may see a tournament, and who may run it."""

from manille.domain.refusal import Refusal
from manille.domain.sentences import say
from manille.domain.tournaments.tournament import Tournament
from manille.service.api.caller import Caller


def no_such_tournament() -> Refusal:
    return Refusal("not_found", say("tournament.not_found", "There is no such tournament"))


def not_organiser() -> Refusal:
    return Refusal("forbidden", say("tournament.organisers_only", "Only an organiser can do this"))


def is_organiser(state: Tournament, caller: Caller) -> bool:
    """Whoever made it, their app, or a player who was added."""
    if caller.is_app:
        return caller.app == state.created.app
    organisers = (state.created.organiser, *state.organisers)
    return caller.player is not None and caller.player in organisers


def can_see(state: Tournament, caller: Caller) -> bool:
    is_open = state.created.visibility != "private" and not caller.is_shut_out_of(state.created.app)
    if is_open or is_organiser(state, caller):
        return True
    return state.entrant_of(caller.player) is not None


def check_visible(state: Tournament, caller: Caller) -> None:
    if not can_see(state, caller):
        raise no_such_tournament()


def check_organiser(state: Tournament, caller: Caller) -> None:
    check_visible(state, caller)
    if not is_organiser(state, caller):
        raise not_organiser()
