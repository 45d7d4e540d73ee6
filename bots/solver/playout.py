"""Playing a deal out by the rules of thumb, each player seeing only their own hand."""

from manille.bots.bits import Trick, ruled_out
from manille.bots.cardplay import usual_card
from manille.bots.memory import Outlook
from manille.bots.solver.jit import HANDS, INT, TRICK, compiled
from manille.bots.solver.position import Hands, play, turned


@compiled(INT(HANDS, HANDS, TRICK, INT, INT, INT, INT))
def played_out(
    hands: Hands, may_hold: Hands, trick: Trick, card: int, trumps: int, options: int, dealer: int
) -> int:
    """What the team to move takes after `card`, or with 0 for a card, after the usual one.

    `may_hold` is what the whole table knows of each hand.
    """
    taken, seat = 0, 0
    while hands[0]:
        hand = hands[0]
        me, left, partner, right = may_hold
        if not card:
            others = (left & ~hand, partner & ~hand, right & ~hand)
            card = usual_card(Outlook(hand, *others, trick, trumps, options, dealer - seat & 3))
        me &= ~ruled_out(card, trick, trumps, options)
        hands, trick, won, seats = play(hands, trick, card, trumps, options)
        may_hold = turned((me & ~card, left & ~card, partner & ~card, right & ~card), seats)
        seat, card = seat + seats & 3, 0
        taken += 0 if seat & 1 else won
    return taken
