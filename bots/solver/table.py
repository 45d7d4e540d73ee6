"""The transposition table: bounds on what the leader's team takes, from the start of a trick.

An entry holds the whole position with its trump and options, so the table is exact and serves every
deal in turn.
"""

import threading

import numpy as np

from manille.bots.bits import EIGHTS, SEVENS, place
from manille.bots.solver.jit import Array, inner
from manille.bots.solver.position import Hands

Key = tuple[int, int]

SLOT_BITS = 15  # half a megabyte, which stays in the processor's cache
# After the slots: how many more positions may be searched. Below zero, answers mean nothing.
FUEL = 2 << SLOT_BITS
_FOUND = (1 << 19) - 1  # two bounds of seven bits, and a card of five


_THREAD = threading.local()


def own_table(fuel: int = 1 << 62) -> Array:
    """This thread's table. Compiled code lets go of the GIL, so threads cannot share one."""
    if not hasattr(_THREAD, "table"):
        _THREAD.table = np.zeros(FUEL + 1, np.int64)
    table: Array = _THREAD.table
    table[FUEL] = fuel
    return table


@inner
def closed_up(hands: Hands) -> Hands:
    """Move sevens and eights up over played cards: only their order matters."""
    a, b, c, d = hands
    free = ~(a | b | c | d)
    once = SEVENS & (free >> 1 ^ free >> 2) | EIGHTS & free >> 1
    twice = SEVENS & free >> 1 & free >> 2
    return _up(a, once, twice), _up(b, once, twice), _up(c, once, twice), _up(d, once, twice)


@inner
def _up(hand: int, once: int, twice: int) -> int:
    return hand & ~(once | twice) | (hand & once) << 1 | (hand & twice) << 2


@inner
def key_of(hands: Hands, trumps: int, options: int) -> Key:
    me, left, partner, right = hands
    game = options << 3 | (place(trumps) + 1) >> 3
    return (me | left) << 32 | me | partner, (me | left | partner | right) << 32 | game << 19


@inner
def _slot(key: Key) -> int:
    mixed = (key[0] * 0x2545F4914F6CDD1D ^ key[1] ^ key[1] >> 32) * 0x5851F42D4C957F2D
    return (mixed >> 64 - SLOT_BITS & (1 << SLOT_BITS) - 1) * 2


@inner
def recall(table: Array, key: Key, least: int, most: int) -> tuple[int, int, int]:
    """The bounds on a position seen before and the lead that did best, else those given."""
    slot = _slot(key)
    found = table[slot + 1]
    if table[slot] != key[0] or found & ~_FOUND != key[1]:
        return least, most, 0
    return found & 127, found >> 7 & 127, 1 << (found >> 14 & 31)


@inner
def remember(table: Array, key: Key, least: int, most: int, lead: int) -> None:
    slot = _slot(key)
    table[slot] = key[0]
    table[slot + 1] = key[1] | place(lead) << 14 | most << 7 | least
