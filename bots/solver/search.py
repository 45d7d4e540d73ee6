"""The exact search: null-window alpha-beta over open hands.

Every value is what the team to move takes of the stake, if all play perfectly.
"""

from manille.bots.bits import (
    EIGHTS,
    NO_TRICK,
    SEVENS,
    Trick,
    above,
    after,
    count,
    highest,
    legal,
    lowest,
    points,
    suit_of,
)
from manille.bots.solver.jit import ARRAY, HANDS, INT, TRICK, Array, compiled, inner
from manille.bots.solver.ordering import most_promising, promises_of
from manille.bots.solver.position import Hands, play, stake_of
from manille.bots.solver.table import FUEL, closed_up, key_of, recall, remember


@inner
def _sure(ours: int, theirs: int, trumps: int) -> int:
    """Trumps above all of the other team's come home whatever happens."""
    return points(ours & (above(highest(theirs & trumps)) if theirs & trumps else trumps))


@inner
def _last_trick(hands: Hands, trumps: int, stake: int) -> int:
    trick = NO_TRICK
    for card in hands:
        trick = after(trick, card, trumps)
    return 0 if trick.holder & 1 else stake


@inner
def _touching(card: int, others: int) -> int:
    """The cards of this suit that none of `others` separates from `card`."""
    suit = suit_of(card)
    over, under = others & above(card), others & suit & (card - 1)
    return suit & (lowest(over) - 1) & -highest(under | 1)


@compiled(INT(HANDS, TRICK, INT, INT, INT, INT, ARRAY))
def _bound(
    hands: Hands, trick: Trick, trumps: int, options: int, stake: int, need: int, table: Array
) -> int:
    """Can the team to move take `need`? If so, a lower bound that shows it; else an upper bound."""
    me, left, partner, right = hands
    key, least, most, card = (0, 0), 0, stake, 0
    if trick.size == 0:
        least = _sure(me | partner, left | right, trumps)
        most = stake - _sure(left | right, me | partner, trumps)
        if least < need <= most:
            if count(me) == 1:
                return _last_trick(hands, trumps, stake)
            table[FUEL] -= 1
            if table[FUEL] < 0:
                return least
            me, left, partner, right = hands = closed_up(hands)
            key = key_of(hands, trumps, options)
            least, most, card = recall(table, key, least, most)
        if least >= need:
            return least
        if most < need:
            return most

    cards = legal(me, trick, trumps, options)
    cards &= ~(cards >> 1 & (SEVENS | EIGHTS))  # neighbours without points are the same card
    promises = promises_of(hands, trick, cards, trumps, options)
    untried, value, best = cards, -1, 0
    while untried:
        if not card & untried:
            card = most_promising(cards, promises, untried)
        untried ^= card
        then, on_table, won, seats = play(hands, trick, card, trumps, options)
        rest = stake - won
        asked = rest - need + 1 if seats & 1 else need - won
        found = _bound(then, on_table, trumps, options, rest, asked, table)
        found = rest - found if seats & 1 else won + found
        if found > value:
            value, best = found, card
        if found >= need:
            break
        # A touching card takes the same tricks, so it can gain no more than the difference.
        touching = untried & _touching(card, left | partner | right | trick.best)
        while touching:
            other = lowest(touching)
            touching ^= other
            at_best = found + abs(points(other) - points(card))
            if at_best < need:
                untried ^= other
                value = max(value, at_best)

    if trick.size == 0 and table[FUEL] >= 0:
        remember(
            table, key, value if value >= need else least, most if value >= need else value, best
        )
    return value


@compiled(INT(HANDS, TRICK, INT, INT, INT, ARRAY))
def value_of(
    hands: Hands, trick: Trick, trumps: int, options: int, guess: int, table: Array
) -> int:
    """Close in on the value with ever wider steps from `guess`, which is negative if unknown."""
    stake = stake_of(hands, trick, options)
    least, most = 0, stake
    need, step = (stake // 2, 6) if guess < 0 else (guess, 1)
    while least < most:
        need = min(max(need, least + 1), most)
        found = _bound(hands, trick, trumps, options, stake, need, table)
        if found >= need:
            least = found
            need = least + min(step, (most - least + 1) // 2)
        else:
            most = found
            need = most + 1 - min(step, (most - least + 1) // 2)
        step += 1
    return least


@compiled(INT(HANDS, TRICK, INT, INT, INT, INT, ARRAY))
def value_after(
    hands: Hands, trick: Trick, card: int, trumps: int, options: int, guess: int, table: Array
) -> int:
    """What the team to move takes if it plays `card`."""
    then, on_table, won, seats = play(hands, trick, card, trumps, options)
    rest = stake_of(hands, trick, options) - won
    if guess >= 0:
        guess = max(0, rest - guess if seats & 1 else guess - won)
    found = value_of(then, on_table, trumps, options, guess, table)
    return rest - found if seats & 1 else won + found
