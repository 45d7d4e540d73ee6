"""A café player's rules of thumb for the cards. Numba compiles them too, as the expert's model."""

from manille.bots.bits import (
    SUITS,
    above,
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
from manille.bots.memory import ME, PARTNER, Outlook


def usual_card(seen: Outlook) -> int:
    cards = legal(seen.hand, seen.trick, seen.trumps, seen.options)
    if count(cards) == 1:
        return cards
    return _follow(seen, cards) if seen.trick.size else _lead(seen)


def masters_of(seen: Outlook) -> int:
    """The cards in hand that no opponent can beat in their own suit."""
    masters = 0
    for suit in SUITS:
        theirs = (seen.left | seen.right) & suit
        masters |= above(highest(theirs)) if theirs else suit
    return masters & seen.hand


def cuts(may_hold: int, suit: int, trumps: int) -> bool:
    """Whether a player is known to be out of a suit, and may still have a trump."""
    return may_hold & suit == 0 and may_hold & trumps != 0


def _lead(seen: Outlook) -> int:
    trumps, masters = seen.hand & seen.trumps, masters_of(seen)
    their_trumps = (seen.left | seen.right) & seen.trumps
    if trumps and their_trumps:
        # The side that named trump draws them, so that its manilles will not be cut.
        long = 2 * count(trumps) > count(their_trumps)
        named = seen.dealer in (ME, PARTNER)
        if trumps & masters and (named or count(trumps) > count(their_trumps)):
            return highest(trumps)
        if seen.dealer == PARTNER or (seen.dealer == ME and long):
            return lowest(trumps)
    best, most = 0, -1000
    for suit in SUITS:
        cards = seen.hand & suit & ~seen.trumps
        if cards:
            card, appeal = _side_lead(seen, cards, masters)
            if appeal > most:
                best, most = card, appeal
    return best if best else lowest(trumps)


def _side_lead(seen: Outlook, cards: int, masters: int) -> tuple[int, int]:
    """The card to lead from one side suit, and how much that lead appeals."""
    suit, low = suit_of(cards), lowest(cards)
    out = (seen.left | seen.partner | seen.right) & suit
    if cuts(seen.left, suit, seen.trumps) or cuts(seen.right, suit, seen.trumps):
        return low, 2 - 3 * points(low)
    if cards & masters:
        return highest(cards), 50 + count(out)
    if cuts(seen.partner, suit, seen.trumps):
        return highest(cards), 30
    appeal = -3 * points(low)
    if count(cards) == 1 and seen.hand & seen.trumps:
        appeal += 6  # to cut the next round
    if count(out & above(highest(cards))) == 1:
        # Drive out the master to make our second-best card, unless that leaves it bare.
        appeal += 2 if count(cards) > 2 else -8
    return low, appeal


def _follow(seen: Outlook, cards: int) -> int:
    trick = seen.trick
    taking = cards & takers(trick.best, seen.trumps)
    if partner_holds(trick) and stands(seen, trick.best):
        return _fattest(seen, cards)
    standing, rest = 0, taking
    while rest:
        if stands(seen, lowest(rest)):
            standing |= lowest(rest)
        rest &= rest - 1
    if standing:
        return _fattest(seen, standing)
    if not taking and trick.size == 1 and cuts(seen.partner, trick.led, seen.trumps):
        return _fattest(seen, cards)
    return _cheapest(seen, cards)


def stands(seen: Outlook, card: int) -> bool:
    """Whether `card` should take the trick: at most the left opponent is still to play."""
    if seen.trick.size == 3:
        return True
    following = seen.left & seen.trick.led
    return (following if following else seen.left) & takers(card, seen.trumps) == 0


def _fattest(seen: Outlook, cards: int) -> int:
    """For our own trick: bring points home, but keep what will take a trick later."""
    masters, best, most = masters_of(seen), 0, -1000
    while cards:
        card = lowest(cards)
        cards ^= card
        appeal = 4 * points(card) - (rank(card) if points(card) == 0 else 0)
        if card & masters:
            appeal -= 30 if card & seen.trumps else 22
        if card & seen.trumps:
            appeal -= 20
        if appeal > most:
            best, most = card, appeal
    return best


def _cheapest(seen: Outlook, cards: int) -> int:
    """For their trick: give few points, keep trumps and guards, and shorten a suit to cut it."""
    best, least = 0, 1000
    while cards:
        card = lowest(cards)
        cards ^= card
        held = seen.hand & suit_of(card)
        cost = 8 * points(card) + rank(card)
        if card & seen.trumps:
            cost += 30
        elif seen.hand & seen.trumps:
            cost += 2 * count(held)
        higher = (seen.left | seen.right) & above(highest(held))
        if count(held) == 2 and count(higher) == 1:
            cost += 2 * points(highest(held))
        if cost < least:
            best, least = card, cost
    return best
