"""A café player's rules of thumb for the calls. Numba compiles them too, as the expert's model."""

from manille.bots.bits import ACES, KINGS, MANILLES, SUITS, count, points
from manille.bots.memory import ME, PARTNER

TAP_FROM, DOUBLE_TAP_FROM = 32, 44
NAME_FROM = 36  # with less, partner's choice does better than our own


def expected_count(hand: int, trumps: int, dealer: int) -> int:
    """Roughly what the team of this hand will count. `dealer` is whoever named trump."""
    manilles, aces = hand & MANILLES & ~trumps, hand & ACES & ~trumps
    backed = count(aces & manilles >> 1)
    if not trumps:
        honours = 6 * count(manilles) + 2 * count(aces) + 2 * backed + count(hand & KINGS)
        return honours + (19 if dealer == ME else 27 if dealer == PARTNER else 14)
    held = count(hand & trumps)
    worth = 2 * held + points(hand & trumps) + 5 * count(manilles) + count(aces) + backed
    for suit in SUITS:
        if held and not hand & suit:
            worth += 4
    return worth + (13 + held if dealer == ME else 24 if dealer == PARTNER else 13)


def usual_trumps(hand: int, no_trump: bool) -> int:
    best = SUITS[0]
    for suit in SUITS:
        if expected_count(hand, suit, ME) > expected_count(hand, best, ME):
            best = suit
    if no_trump and expected_count(hand, 0, ME) >= expected_count(hand, best, ME):
        return 0
    return best


def urge_to_name(hand: int, no_trump: bool) -> int:
    """Name trump from zero up. Below it, pass the choice where that is allowed."""
    return expected_count(hand, usual_trumps(hand, no_trump), ME) - NAME_FROM


def urge_to_tap(hand: int, trumps: int, dealer: int) -> int:
    """Tap from zero up. A double tap takes more, since the other side has shown strength."""
    return expected_count(hand, trumps, dealer) - (TAP_FROM if dealer & 1 else DOUBLE_TAP_FROM)
