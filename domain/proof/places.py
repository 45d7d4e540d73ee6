"""Where in a game a bad version lies: the deal, the trick and the seat."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct

from manille.domain.chain import Entry
from manille.domain.events import DealScored, Dealt, Event, GameEnded, Move
from manille.domain.evolve import evolve
from manille.domain.game import NO_GAME, Game, Playing
from manille.domain.proof.rerun import decided_again
from manille.domain.seats import SEATS, Seat


class Place(Struct, frozen=True):
    """`words` has all of it, as in "deal 7, trick 5, east's card"."""

    words: str
    deal: int | None = None
    trick: int | None = None
    seat: Seat | None = None


def place_of(entries: Sequence[Entry], version: int) -> Place:
    """The entries before `version` must be sound. They give the place, as the bad one may lie."""
    game, due = NO_GAME, list[Event]()
    for entry in entries[: version - 1]:
        event = entry.event()
        due = due or decided_again(game, event)
        due.pop(0)
        game = evolve(game, event)
    found = None
    with suppress(ValueError, IndexError, RecursionError):
        found = entries[version - 1].event()
    match due:
        case [Dealt() as dealt, *_]:
            seat = _seat_with_other_cards(dealt, found)
            what = f"{seat}'s hand" if seat else "the dealing"
            return Place(f"deal {dealt.deal}, {what}", dealt.deal, seat=seat)
        case [DealScored(deal), *_]:
            return Place(f"deal {deal}, the score", deal)
    if not game.deals_dealt:
        return Place("before the first deal")
    if game.deal is None or (due and isinstance(due[0], GameEnded)):
        return Place("the end of the game")
    return _in_a_deal(game, is_a_move=found is None or isinstance(found, Move))


def _in_a_deal(game: Game, *, is_a_move: bool) -> Place:
    assert game.deal
    deal, phase = game.deals_dealt, game.deal.phase
    seat = phase.turn if is_a_move else None
    if not isinstance(phase, Playing):
        what = f"{seat}'s call" if seat else "the calls"
        return Place(f"deal {deal}, {what}", deal, seat=seat)
    trick = phase.tricks_won.north_south + phase.tricks_won.east_west + 1
    whose = f", {seat}'s card" if seat else ""
    return Place(f"deal {deal}, trick {trick}{whose}", deal, trick, seat)


def _seat_with_other_cards(due: Dealt, found: Event | None) -> Seat | None:
    if not (isinstance(found, Dealt) and found.sealed and due.sealed):
        return None
    theirs, ours = found.sealed.hands, due.sealed.hands
    return next((seat for seat in SEATS if theirs.get(seat) != ours[seat]), None)
