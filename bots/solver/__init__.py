"""The exact solver: the best count for each team from any position, with all hands open.

Importing this compiles it, or loads it from the cache. It needs the `solver` extra.
"""

from manille.bots.bits import (
    NO_TRICK,
    Trick,
    after,
    bit,
    bits,
    cards_of,
    legal,
    options_of,
    trump_bits,
)
from manille.bots.solver import position
from manille.bots.solver.search import value_after, value_of
from manille.bots.solver.table import own_table
from manille.domain import tricks
from manille.domain.cards import Card, Trump
from manille.domain.events import Hands
from manille.domain.rules import Rules
from manille.domain.seats import NOTHING, OTHER_TEAM, TEAM, ByTeam, Seat, clockwise_from


def solve(rules: Rules, trump: Trump, hands: Hands, turn: Seat, trick: tricks.Trick = ()) -> ByTeam:
    """What each team takes from here on, `trick` included, if all play perfectly."""
    trumps, options = trump_bits(trump), options_of(rules)
    held, on_table = _position(trumps, hands, turn, trick)
    value = value_of(held, on_table, trumps, options, -1, own_table())
    rest = position.stake_of(held, on_table, options) - value
    return NOTHING.plus(TEAM[turn], value).plus(OTHER_TEAM[TEAM[turn]], rest)


def card_values(
    rules: Rules, trump: Trump, hands: Hands, turn: Seat, trick: tricks.Trick = ()
) -> dict[Card, int]:
    """The same for the team whose turn it is, after each of its legal cards."""
    trumps, options = trump_bits(trump), options_of(rules)
    held, on_table = _position(trumps, hands, turn, trick)
    values, value = {}, -1
    for card in cards_of(legal(held[0], on_table, trumps, options)):
        value = value_after(held, on_table, bit(card), trumps, options, value, own_table())
        values[card] = value
    return values


def _position(
    trumps: int, hands: Hands, turn: Seat, trick: tricks.Trick
) -> tuple[position.Hands, Trick]:
    """Compiled code checks nothing, so an impossible position stops here."""
    seats = clockwise_from(turn)
    to_play = len(seats) - len(trick)
    if to_play < 1 or tuple(play.seat for play in trick) != seats[to_play:]:
        raise ValueError(f"The trick must run clockwise up to {turn}")
    cards = [card for seat in seats for card in hands[seat]] + [play.card for play in trick]
    if len(set(cards)) != len(cards):
        raise ValueError("A card appears twice")
    if len({len(hands[seat]) + (seat in seats[to_play:]) for seat in seats}) > 1:
        raise ValueError("All must have had the same number of cards when the trick began")
    on_table = NO_TRICK
    for play in trick:
        on_table = after(on_table, bit(play.card), trumps)
    me, left, partner, right = (bits(hands[seat]) for seat in seats)
    return (me, left, partner, right), on_table
