"""Which card to try first. A good guess makes the search short; none can change its answer."""

from manille.bots.bits import (
    MUST_BEAT,
    Trick,
    above,
    after,
    count,
    highest,
    lowest,
    points,
    rank,
    suit_of,
    takers,
)
from manille.bots.memory import PLAYERS
from manille.bots.solver.jit import inner
from manille.bots.solver.position import Hands


@inner
def _promise(hands: Hands, trick: Trick, card: int, trumps: int, options: int) -> int:
    """From 1 to 255. The weights are those that gave the smallest searches on random deals."""
    size, replies = trick.size, 0
    trick = after(trick, card, trumps)
    best, ours = trick.best, (trick.holder - size) & 1 == 0
    # Who takes the trick if all grab it when they can, and how much choice the opponents have.
    for other in range(1, PLAYERS - size):
        following, opponent = hands[other] & trick.led, other & 1 == 1
        cards = following if following else hands[other]
        taking = cards & takers(best, trumps)
        if taking and ours == opponent:
            best, ours = highest(taking), not ours
            if options & MUST_BEAT or not following:
                cards = taking
        if opponent:
            replies += count(cards)
    trump, master = card & trumps != 0, (hands[1] | hands[3]) & above(card) == 0
    if size == 0 and ours:
        partner_cuts = best & trumps != 0 and not trump
        return 136 + points(card) - 4 * replies - 3 * trump + 6 * partner_cuts
    if size == 0:
        return 128 - 5 * replies - 9 * trump - 6 * master
    if ours:
        length = count(hands[0] & suit_of(card))
        return 168 + 2 * points(card) - 3 * length - 9 * trump - 9 * master + 9 * (best == card)
    return 100 - points(card) - rank(card) - 9 * trump


@inner
def promises_of(hands: Hands, trick: Trick, cards: int, trumps: int, options: int) -> int:
    """A byte of promise for each card, lowest card first."""
    if count(cards) == 1:
        return 1
    promises, shift = 0, 0
    while cards:
        promises |= _promise(hands, trick, lowest(cards), trumps, options) << shift
        cards &= cards - 1
        shift += 8
    return promises


@inner
def most_promising(cards: int, promises: int, untried: int) -> int:
    best, most = 0, 0
    while cards:
        card = lowest(cards)
        if card & untried and promises & 255 > most:
            best, most = card, promises & 255
        cards ^= card
        promises >>= 8
    return best
