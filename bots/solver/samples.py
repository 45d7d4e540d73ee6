"""Deals that fit what a seat has seen, and what comes of a choice in each of them."""

from collections.abc import Iterator
from time import monotonic

import numpy as np

from manille.bots.evidence import Evidence, any_deal
from manille.bots.memory import PLAYERS
from manille.bots.solver.jit import Array
from manille.bots.solver.network import load_weights
from manille.bots.solver.playout import appeal, play_all_out
from manille.bots.solver.sampling import draw
from manille.bots.solver.search import value_after
from manille.bots.solver.table import FUEL, own_table

WEIGHTS = load_weights()
_BATCH, _STEPS_BETWEEN, _WARM_UP = 50, 16, 25
_CLUE_FIELDS = 13
_FUEL_A_SECOND = 500_000  # a fraction of the real rate, for a slow or busy machine
_OUR_TEAM = 0b0101


def clue_rows(known: Evidence) -> Array:
    rows = [(*clue[:-1], *clue.trick) for clue in known.clues]
    return np.array(rows, np.int64).reshape(-1, _CLUE_FIELDS)


def batches(known: Evidence, seed: int) -> Iterator[Array]:
    """Deals without end, a few at a time. Each is a row of hands, clockwise from our own."""
    chance, hands = np.random.default_rng(seed % 2**64), np.array(any_deal(known), np.int64)
    clues = clue_rows(known)
    skip = _WARM_UP  # the walk starts from a deal that is possible, but not likely
    while True:
        deals = np.empty((skip + _BATCH, PLAYERS), np.int64)
        dice = chance.integers(0, 2**63, (len(deals), _STEPS_BETWEEN))
        draw(hands, known.may_hold, clues, known.trumps, known.options, WEIGHTS, dice, deals)
        yield deals[skip:]
        skip = 0


def played_out(
    known: Evidence, deals: Array, turn: int, card: int = 0, open_tricks: int = 0
) -> Array:
    """A row for each deal: the points and tricks still to come for the team of `turn`.

    Our team plays by instinct, and the other by the rules of thumb.
    """
    taken = np.empty((len(deals), 2), np.int64)
    table = (known.trumps, known.options, known.dealer, turn, _OUR_TEAM << turn % 2)
    play_all_out(deals, known.may_hold, known.trick, card, *table, WEIGHTS, open_tricks, taken)
    return taken


def by_instinct(known: Evidence, cards: list[int]) -> list[float]:
    """Each card's rating, in card points."""
    table = (known.trumps, known.options, known.dealer, WEIGHTS)
    return [appeal(known.hand, known.may_hold, known.trick, card, *table) for card in cards]


def solved(
    known: Evidence, deals: Array, cards: list[int], fuel: int, until: float
) -> list[list[int]]:
    """What each of `cards` takes with perfect play, for as many deals as fuel and time allow."""
    found: list[list[int]] = []
    table = own_table()
    table[:] = 0  # what was solved before would save fuel, and so change the move
    for a, b, c, d in deals.tolist():
        values, value = [], -1
        for card in cards:
            table[FUEL] = given = int(min(fuel, (until - monotonic()) * _FUEL_A_SECOND))
            value = value_after(
                (a, b, c, d), known.trick, card, known.trumps, known.options, value, table
            )
            if table[FUEL] < 0:
                return found
            fuel -= given - table[FUEL]
            values.append(value)
        found.append(values)
    return found
