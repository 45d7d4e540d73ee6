"""A café player's rules of thumb for the calls. Numba compiles them too, as the expert's model."""

from manille.bots.bits import ACES, MANILLES, SUITS, count, points


def strength(hand: int, trumps: int) -> int:
    """What a hand is worth with these trumps."""
    manilles = hand & MANILLES & ~trumps
    backed = hand & ACES & manilles >> 1
    if trumps:
        return (
            4 * count(hand & trumps) + points(hand & trumps) + 4 * count(manilles) + count(backed)
        )
    return 8 * count(manilles) + 3 * count(backed) + 2 * count(hand & ACES)


def usual_trumps(hand: int, no_trump: bool) -> int:
    best = SUITS[0]
    for suit in SUITS:
        if strength(hand, suit) > strength(hand, best):
            best = suit
    return 0 if no_trump and strength(hand, 0) > strength(hand, best) else best


def usual_tap(hand: int, trumps: int, dealer: int) -> bool:
    return strength(hand, trumps) >= (36 if dealer == 0 else 26)
