"""Cards as bits, for speed: a set of cards is one integer, a byte to a suit, the seven lowest.

This is plain Python that Numba can also compile, so `club` and the solver share it. Property
tests hold `legal` and `after` to the domain's rules.
"""

from collections.abc import Iterable
from typing import NamedTuple

from manille.domain.cards import DECK, PLACE, TRUMPS, Card, Cards, Trump
from manille.domain.rules import Rules

ALL = 0xFFFFFFFF
SUITS = (0xFF, 0xFF00, 0xFF0000, 0xFF000000)
SEVENS, EIGHTS, NINES, JACKS, QUEENS, KINGS, ACES, MANILLES = (0x01010101 << n for n in range(8))

# The options that bear on the play of the cards.
MUST_BEAT, MUST_CUT_PARTNER, MUST_UNDERCUT, NO_UNDERCUT, TRICK_POINTS = 1, 2, 4, 8, 16


class Trick(NamedTuple):
    """A trick under way."""

    size: int
    led: int  # the whole suit
    best: int
    holder: int  # how many cards were played before `best`
    pot: int  # card points


NO_TRICK = Trick(0, 0, 0, 0, 0)


def bit(card: Card) -> int:
    return 1 << PLACE[card]


def bits(cards: Iterable[Card]) -> int:
    return sum([1 << PLACE[card] for card in cards])


def cards_of(cards: int) -> Cards:
    return tuple([card for place, card in enumerate(DECK) if cards >> place & 1])


def trump_bits(trump: Trump) -> int:
    return 0xFF << 8 * TRUMPS.index(trump) & ALL


def options_of(rules: Rules) -> int:
    return (
        MUST_BEAT * rules.must_beat
        | MUST_CUT_PARTNER * rules.must_cut_partner
        | MUST_UNDERCUT * (rules.undercut == "required")
        | NO_UNDERCUT * (rules.undercut == "forbidden")
        | TRICK_POINTS * rules.trick_points
    )


def count(cards: int) -> int:
    return cards.bit_count()


def place(cards: int) -> int:
    """Where the highest of some cards lies in the deck."""
    return cards.bit_length() - 1


def highest(cards: int) -> int:
    return 1 << place(cards) if cards else 0


def lowest(cards: int) -> int:
    return cards & -cards


def suit_of(card: int) -> int:
    return 0xFF << (place(card) & 24)


def rank(card: int) -> int:
    return place(card) & 7


def points(cards: int) -> int:
    return (
        count(cards & (JACKS | KINGS | MANILLES))
        + 2 * count(cards & (QUEENS | KINGS))
        + 4 * count(cards & (ACES | MANILLES))
    )


def above(card: int) -> int:
    """The higher cards of the same suit."""
    return suit_of(card) & -(card << 1)


def takers(best: int, trumps: int) -> int:
    """The cards that take a trick from `best`."""
    return above(best) if best & trumps else above(best) | trumps


def partner_holds(trick: Trick) -> bool:
    return trick.size - trick.holder == 2


def after(trick: Trick, card: int, trumps: int) -> Trick:
    if trick.size == 0:
        return Trick(1, suit_of(card), card, 0, points(card))
    pot = trick.pot + points(card)
    if card & takers(trick.best, trumps):
        return Trick(trick.size + 1, trick.led, card, trick.size, pot)
    return Trick(trick.size + 1, trick.led, trick.best, trick.holder, pot)


def narrow(cards: int, keep: int) -> int:
    """Keep some of the cards, unless that would leave none."""
    return cards & keep if cards & keep else cards


def legal(hand: int, trick: Trick, trumps: int, options: int) -> int:
    if trick.size == 0:
        return hand
    taking, ours = takers(trick.best, trumps), partner_holds(trick)
    if hand & trick.led:
        hand &= trick.led
        return narrow(hand, taking) if options & MUST_BEAT and not ours else hand
    if not ours:
        hand = narrow(hand, taking)
    if options & NO_UNDERCUT:
        hand = narrow(hand, taking | ~trumps)
    if options & (MUST_CUT_PARTNER if ours else MUST_UNDERCUT):
        hand = narrow(hand, trumps)
    return hand


def ruled_out(card: int, trick: Trick, trumps: int, options: int) -> int:
    """The cards that whoever plays `card` cannot hold: any one of them would have forbidden it."""
    possible = ALL
    while True:
        obliged = legal(possible, trick, trumps, options)
        if obliged & card:
            return ALL & ~possible
        possible &= ~obliged
