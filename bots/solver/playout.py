"""Playing a deal out as people would, each player seeing only their own hand."""

from manille.bots.bits import Trick, count, legal, lowest, ruled_out
from manille.bots.cardplay import usual_card
from manille.bots.memory import Outlook
from manille.bots.solver.instinct import instinctive_card, rating
from manille.bots.solver.jit import (
    FLOAT,
    HANDS,
    INT,
    NOTHING,
    PAIR,
    ROWS,
    TRICK,
    WEIGHTS,
    Array,
    Weights,
    compiled,
    inner,
)
from manille.bots.solver.position import Hands, play, stake_of, turned


@inner
def seen_from(
    hand: int, may_hold: Hands, trick: Trick, trumps: int, options: int, dealer: int
) -> Outlook:
    """`may_hold` is what the whole table knows of each hand."""
    _, left, partner, right = may_hold
    return Outlook(
        hand, left & ~hand, partner & ~hand, right & ~hand, trick, trumps, options, dealer
    )


@inner
def known_after(may_hold: Hands, trick: Trick, card: int, trumps: int, options: int) -> Hands:
    me, left, partner, right = may_hold
    me &= ~ruled_out(card, trick, trumps, options)
    return me & ~card, left & ~card, partner & ~card, right & ~card


@compiled(INT(INT, HANDS, TRICK, INT, INT, INT, WEIGHTS))
def first_thought(
    hand: int,
    may_hold: Hands,
    trick: Trick,
    trumps: int,
    options: int,
    dealer: int,
    weights: Weights,
) -> int:
    return instinctive_card(seen_from(hand, may_hold, trick, trumps, options, dealer), weights)


@compiled(FLOAT(INT, HANDS, TRICK, INT, INT, INT, INT, WEIGHTS))
def appeal(
    hand: int,
    may_hold: Hands,
    trick: Trick,
    card: int,
    trumps: int,
    options: int,
    dealer: int,
    weights: Weights,
) -> float:
    seen = seen_from(hand, may_hold, trick, trumps, options, dealer)
    return rating(seen, card, usual_card(seen), weights)


@compiled(PAIR(HANDS, HANDS, TRICK, INT, INT, INT, INT, INT, WEIGHTS, INT))
def played_out(
    hands: Hands,
    may_hold: Hands,
    trick: Trick,
    card: int,
    trumps: int,
    options: int,
    dealer: int,
    skilled: int,
    weights: Weights,
    open_tricks: int,
) -> tuple[int, int]:
    """The points and tricks that the team to move takes after `card`, or with 0, its own choice.

    The seats with a bit in `skilled` play by instinct, and the others by the rules of thumb.
    In the last `open_tricks`, the team to move sees through all hands and finds its best line.
    """
    taken, tricks, seat = 0, 0, 0
    while hands[0]:
        from_dealer = dealer - seat & 3
        if not card and seat & 1 == 0 and count(hands[0]) <= open_tricks:
            card = legal(hands[0], trick, trumps, options)
            if count(card) > 1:
                best, rest, stake = (-1, 0), card, stake_of(hands, trick, options)
                while rest and (best[0] < stake or best[1] < count(hands[0])):
                    line = played_out(
                        hands, may_hold, trick, lowest(rest), trumps, options, from_dealer,
                        skilled, weights, open_tricks,
                    )  # fmt: skip
                    best, rest = line if line > best else best, rest & rest - 1
                return taken + best[0], tricks + best[1]
        elif not card:
            at = (hands[0], may_hold, trick, trumps, options, from_dealer)
            card = (
                first_thought(*at, weights) if skilled >> seat & 1 else usual_card(seen_from(*at))
            )
        may_hold = known_after(may_hold, trick, card, trumps, options)
        hands, trick, won, seats = play(hands, trick, card, trumps, options)
        may_hold, seat, card = turned(may_hold, seats), seat + seats & 3, 0
        if trick.size == 0 and seat & 1 == 0:
            taken, tricks = taken + won, tricks + 1
    return taken, tricks


@compiled(NOTHING(ROWS, HANDS, TRICK, INT, INT, INT, INT, INT, INT, WEIGHTS, INT, ROWS))
def play_all_out(
    deals: Array,
    may_hold: Hands,
    trick: Trick,
    card: int,
    trumps: int,
    options: int,
    dealer: int,
    turn: int,
    skilled: int,
    weights: Weights,
    open_tricks: int,
    taken: Array,
) -> None:
    """Fill a row of `taken` for each of `deals`, in which the seat `turn` is to move."""
    dealer = dealer - turn & 3
    for n in range(len(deals)):
        hands = turned((deals[n, 0], deals[n, 1], deals[n, 2], deals[n, 3]), turn)
        taken[n, 0], taken[n, 1] = played_out(
            hands, may_hold, trick, card, trumps, options, dealer, skilled, weights, open_tricks
        )
