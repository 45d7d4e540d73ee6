"""A position with open hands, and a move in it."""

from manille.bots.bits import NO_TRICK, TRICK_POINTS, Trick, after, count, points
from manille.bots.memory import PLAYERS
from manille.bots.solver.jit import inner

Hands = tuple[int, int, int, int]  # clockwise from the player to move


@inner
def per_trick(options: int) -> int:
    return 1 if options & TRICK_POINTS else 0


@inner
def stake_of(hands: Hands, trick: Trick, options: int) -> int:
    """The points that are not yet in a finished trick."""
    cards = hands[0] | hands[1] | hands[2] | hands[3]
    return trick.pot + points(cards) + per_trick(options) * count(hands[0])


@inner
def turned(hands: Hands, seats: int) -> Hands:
    """The hands as seen from so many seats to the left."""
    a, b, c, d = hands
    if seats & 1:
        a, b, c, d = b, c, d, a
    return (c, d, a, b) if seats & 2 else (a, b, c, d)


@inner
def play(
    hands: Hands, trick: Trick, card: int, trumps: int, options: int
) -> tuple[Hands, Trick, int, int]:
    """The next hands and trick, the worth of a finished trick, and how far left the turn goes."""
    hands = (hands[1], hands[2], hands[3], hands[0] ^ card)
    trick = after(trick, card, trumps)
    if trick.size < PLAYERS:
        return hands, trick, 0, 1
    return turned(hands, trick.holder), NO_TRICK, trick.pot + per_trick(options), trick.holder + 1
