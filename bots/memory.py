"""What a seat has seen of the deal under way, and what follows from it for certain."""

from collections.abc import Sequence
from typing import NamedTuple

from manille.bots.bits import (
    ALL,
    NO_TRICK,
    Trick,
    after,
    bit,
    bits,
    options_of,
    ruled_out,
    trump_bits,
)
from manille.domain.events import CardPlayed, Dealt, Event, Move
from manille.domain.seats import SEATS, Seat, clockwise_from
from manille.domain.view import View

# Seats are counted clockwise from the player who thinks.
ME, LEFT, PARTNER, RIGHT = range(len(SEATS))
PLAYERS = len(SEATS)


class Outlook(NamedTuple):
    """All that goes into the choice of a card."""

    hand: int
    left: int  # the cards that each of the others may hold
    partner: int
    right: int
    trick: Trick
    trumps: int
    options: int
    dealer: int  # or their partner, if that is who named trump


def this_deal(events: Sequence[Event]) -> list[Move]:
    """The calls and cards of the latest deal, in order."""
    moves: list[Move] = []
    for event in reversed(events):
        if isinstance(event, Move):
            moves.append(event)
        elif isinstance(event, Dealt):
            return moves[::-1]
    raise ValueError("The events must reach back to the deal's Dealt")


def cards_played(events: Sequence[Event]) -> list[CardPlayed]:
    return [move for move in this_deal(events) if isinstance(move, CardPlayed)]


def namer(view: View) -> Seat:
    """Who named trump or is about to. With a turned card it is the dealer, who holds a trump."""
    seat = (view.calls.named_by or view.dealer) if view.calls else view.turn
    assert seat
    return seat


def may_be_dealt(view: View, seat: Seat) -> int:
    """The cards that a seat may hold before any is played: a turned card is the dealer's."""
    return ALL & ~bit(view.turned_card) if view.turned_card and seat != view.dealer else ALL


def outlook(view: View, events: Sequence[Event]) -> Outlook:
    assert view.you and view.dealer and view.trump and view.hand
    seats, hand = clockwise_from(view.you), bits(view.hand)
    trumps, options = trump_bits(view.trump), options_of(view.rules)
    may_hold = {seat: may_be_dealt(view, seat) for seat in seats}
    unseen, trick = ALL & ~hand, NO_TRICK
    for played in cards_played(events):
        card = bit(played.card)
        may_hold[played.seat] &= ~ruled_out(card, trick, trumps, options)
        unseen &= ~card
        trick = NO_TRICK if played.trick_winner else after(trick, card, trumps)
    left, partner, right = (may_hold[seat] & unseen for seat in seats[LEFT:])
    return Outlook(hand, left, partner, right, trick, trumps, options, seats.index(namer(view)))
