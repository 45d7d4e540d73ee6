"""What the calls and cards so far say about the hidden hands, laid out for the sampler."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from manille.bots.bits import (
    NO_TRICK,
    Trick,
    after,
    bit,
    bits,
    count,
    lowest,
    options_of,
    ruled_out,
    trump_bits,
)
from manille.bots.memory import LEFT, ME, PLAYERS, may_be_dealt, namer, this_deal
from manille.domain.events import CardPlayed, Event, Passed, Tapped, TrumpChosen
from manille.domain.seats import clockwise_from
from manille.domain.view import View

CARD, TRUMP, TAP, NAMED_ITSELF, PASSED_THE_CHOICE = range(5)


class Clue(NamedTuple):
    """One choice of another player, with all that they knew except the cards they still hold."""

    seat: int
    kind: int
    played_since: int  # their own cards, the one chosen included
    detail: int  # the card, whether no-trump was allowed, or whether they tapped
    dealer: int  # this and the next three are counted from their seat
    left: int = 0
    partner: int = 0
    right: int = 0
    trick: Trick = NO_TRICK


class Evidence(NamedTuple):
    hand: int
    sizes: list[int]
    may_hold: tuple[int, int, int, int]  # as the whole table knows
    trick: Trick
    trumps: int
    options: int
    dealer: int  # or their partner, if that is who names trump
    clues: list[Clue]


def gather(view: View, events: Sequence[Event]) -> Evidence:
    assert view.you and view.dealer and view.hand
    seats, deal = clockwise_from(view.you), this_deal(events)
    trumps, options = trump_bits(view.trump or "no_trump"), options_of(view.rules)
    dealer, may_hold = seats.index(namer(view)), [may_be_dealt(view, seat) for seat in seats]
    trick, clues, has_trump = NO_TRICK, [], view.turned_card is not None
    played = [
        bits(each.card for each in deal if isinstance(each, CardPlayed) and each.seat == seat)
        for seat in seats
    ]
    for event in deal:
        seat = seats.index(event.seat)
        since, from_dealer = played[seat], (dealer - seat) % PLAYERS
        clue = None
        if isinstance(event, CardPlayed):
            card = bit(event.card)
            left, partner, right = (may_hold[(seat + n) % PLAYERS] for n in range(1, PLAYERS))
            clue = Clue(seat, CARD, since, card, from_dealer, left, partner, right, trick)
            may_hold[seat] &= ~ruled_out(card, trick, trumps, options)
            may_hold = [cards & ~card for cards in may_hold]
            played[seat] ^= card
            trick = NO_TRICK if event.trick_winner else after(trick, card, trumps)
        elif isinstance(event, TrumpChosen):
            has_trump = True
            if not event.blind:
                clue = Clue(seat, TRUMP, since, view.rules.no_trump, from_dealer)
            if clue and view.rules.en_face and event.seat == view.dealer and seat != ME:
                clues.append(clue._replace(kind=NAMED_ITSELF))
        elif isinstance(event, Passed) and not has_trump:
            clue = Clue(seat, PASSED_THE_CHOICE, since, view.rules.no_trump, from_dealer)
        elif isinstance(event, Tapped | Passed) and not view.turned_card:
            # The model of a tap supposes a trump that someone chose.
            clue = Clue(seat, TAP, since, isinstance(event, Tapped), from_dealer)
        if clue and seat != ME:
            clues.append(clue)
    sizes = [getattr(view.cards_left, seat) for seat in seats]
    me, left, partner, right = may_hold
    return Evidence(
        bits(view.hand), sizes, (me, left, partner, right), trick, trumps, options, dealer, clues
    )


def any_deal(known: Evidence) -> list[int]:
    """One way in which the cards may lie, clockwise from our own hand."""
    hidden = range(LEFT, PLAYERS)
    groups = [group for size in hidden for group in combinations(hidden, size)]
    hands, unseen = [known.hand, 0, 0, 0], 0
    for seat in hidden:
        unseen |= known.may_hold[seat] & ~known.hand

    def can_be_filled(group: tuple[int, ...]) -> bool:
        """Hall's condition: any group of players has enough cards to choose from."""
        choice = wanted = 0
        for seat in group:
            choice |= known.may_hold[seat] & unseen
            wanted += known.sizes[seat] - count(hands[seat])
        return count(choice) >= wanted

    while card := lowest(unseen):
        unseen ^= card
        for seat in hidden:
            if card & known.may_hold[seat] and count(hands[seat]) < known.sizes[seat]:
                hands[seat] |= card
                if all(map(can_be_filled, groups)):
                    break
                hands[seat] ^= card
        else:
            raise ValueError("No deal fits this view and these events")
    return hands
