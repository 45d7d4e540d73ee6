"""A learned feel for the cards: a small network that rates each card from what its player sees.

The expert takes it as its model of a good player. `bench.strength_training` makes the weights.
"""

import numpy as np

from manille.bots.bits import (
    ACES,
    KINGS,
    MANILLES,
    MUST_BEAT,
    SUITS,
    above,
    after,
    count,
    highest,
    legal,
    lowest,
    partner_holds,
    points,
    rank,
    suit_of,
    takers,
)
from manille.bots.cardplay import masters_of, usual_card
from manille.bots.memory import Outlook
from manille.bots.solver.jit import Weights, inner
from manille.bots.solver.network import output


@inner
def _up_to(most: int, cards: int) -> int:
    return min(count(cards), most)


@inner
def _who_may_hold(seen: Outlook, cards: int) -> int:
    return (
        (seen.left & cards != 0) + 2 * (seen.partner & cards != 0) + 4 * (seen.right & cards != 0)
    )


@inner
def _honours(hand: int, out: int, suit: int) -> int:
    """Whether each of a suit's top three cards is gone, in hand or still out."""
    found = 0
    for honours in (MANILLES, ACES, KINGS):
        found = found * 3 + (hand & suit & honours != 0) + 2 * (out & suit & honours != 0)
    return found


@inner
def traits(seen: Outlook, card: int, usual: int) -> tuple[int, ...]:
    """What matters about playing `card`, each trait as a number below 32."""
    hand, trumps, trick, suit = seen.hand, seen.trumps, seen.trick, suit_of(card)
    theirs = seen.left | seen.right
    out, held, masters = theirs | seen.partner, hand & suit, masters_of(seen)
    then = after(trick, card, trumps)
    trump, takes = int(card & trumps != 0), int(then.best == card)
    ours = int(takes or partner_holds(trick))
    to_play = seen.left if trick.size < 3 else 0
    threats = _up_to(2, to_play & then.led & takers(then.best, trumps))
    may_cut = to_play & trumps != 0 and then.led != trumps
    danger = 3 if may_cut and not to_play & then.led else threats
    second = highest(held ^ highest(held))
    kept, voids, we_cut, they_cut = hand ^ card, 0, 0, 0
    for side in SUITS:
        live = side != trumps and out & side != 0
        voids += live and kept & side == 0
        we_cut += live and seen.partner & side == 0
        they_cut += live and (seen.left & side == 0 or seen.right & side == 0)
    return (
        trick.size * 8 + partner_holds(trick) * 4 + takes * 2 + trump,
        rank(card) * 4 + ours * 2 + (danger > 0),
        rank(card) * 4 + trump * 2 + (card & then.led != 0),
        _up_to(3, theirs & above(card)) * 8 + _up_to(3, out & suit & card - 1) * 2 + trump,
        _up_to(7, held) * 2 + trump,
        count(out & suit) * 4 + trump * 2 + (theirs & trumps != 0),
        _up_to(3, hand & above(card)) * 8 + _up_to(3, held & card - 1) * 2 + trump,
        _up_to(3, out & above(highest(held))) * 8 + (_up_to(3, held) * 2) + (card == highest(held)),
        (_up_to(6, out & above(second)) if second else 7) * 2 + trump,
        _up_to(7, hand & trumps) * 2 + trump,
        _up_to(7, theirs & trumps) * 4 + (masters & trumps != 0) * 2 + trump,
        seen.dealer * 8 + (trumps == 0) * 4 + trump * 2 + (seen.options & MUST_BEAT != 0),
        _who_may_hold(seen, suit) * 2 + trump,
        _who_may_hold(seen, trumps) * 2 + trump,
        _who_may_hold(seen, above(then.best)) * 4 + danger,
        count(hand) * 2 + takes,
        min(trick.pot, 7) * 4 + ours * 2 + (danger > 0),
        _up_to(3, masters & ~trumps) * 8 + _up_to(3, masters & suit) * 2 + takes,
        points(out & suit) * 2 + trump,
        _up_to(7, out & then.led) * 4 + may_cut * 2 + (card == usual),
        _honours(hand, out, suit),
        _honours(kept, out, suit) if not trump else 27 + seen.dealer,
        _honours(kept, out, trumps) if trumps else 27 + seen.dealer,
        _honours(0, out, then.led) if card & then.led == 0 else 27 + min(points(card), 4),
        min(voids, 3) * 8 + _up_to(3, kept & trumps) * 2 + trump,
        min(we_cut, 2) * 9 + min(they_cut, 2) * 3 + (2 if trump else ours),
        min(points(kept & suit), 15) * 2 + trump,
        rank(then.best) * 4 + (then.best & trumps != 0) * 2 + ours,
    )


@inner
def rating(seen: Outlook, card: int, usual: int, weights: Weights) -> float:
    """In card points; only the differences between the cards of one choice mean anything."""
    rated: float = output(weights, seen.trick.size > 0, traits(seen, card, usual))
    return rated


@inner
def instinctive_card(seen: Outlook, weights: Weights) -> int:
    cards = legal(seen.hand, seen.trick, seen.trumps, seen.options)
    if count(cards) == 1:
        return cards
    usual, best, most = usual_card(seen), 0, -np.inf
    while cards:
        rated = rating(seen, lowest(cards), usual, weights)
        if rated > most:
            best, most = lowest(cards), rated
        cards &= cards - 1
    return best
