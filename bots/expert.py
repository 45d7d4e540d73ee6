"""`expert`: tries each choice in many deals that fit what it has seen, and takes the best."""

import math
from collections.abc import Callable, Sequence
from time import monotonic

import numpy as np
from numpy.typing import NDArray

from manille.bots import club
from manille.bots.bits import ALL, NO_TRICK, SUITS, bit, trump_bits
from manille.bots.evidence import Evidence, gather
from manille.bots.memory import LEFT, ME, PLAYERS
from manille.bots.solver import samples
from manille.bots.solver.jit import Array
from manille.bots.solver.stakes import Stakes, stakes_of
from manille.domain.actions import Action, ChooseTrump, Pass, PlayCard, Tap
from manille.domain.events import Event
from manille.domain.view import View

DEALS = 400  # drawn for each decision
DEALS_SOLVED, FUEL = 100, 30_000  # at most; fuel is counted in positions at the start of a trick
IN_THE_RUNNING = 1.5  # points behind the best card, beyond which a card is not worth solving
# Perfect play supposes that everyone sees all cards, so it gets only part of the say, and less
# where few deals could be solved.
SOLVER_SAY, HALF_SAY_AT = 0.3, 30
# Points in favour of the card that partner would expect, so that they can read our hand.
READABLE = 0.15
# The gain that a tap must promise, in points before multiplying: it may be doubled back.
TAP_MARGIN = 1.0

Means = NDArray[np.float64]


def choose(view: View, events: Sequence[Event], seed: int, until: float) -> Action:
    """`until` is on the monotonic clock."""
    if len(view.legal_actions) == 1:
        return view.legal_actions[0]
    if view.phase == "calling":
        return club.choose(view, events)  # with no cards to look at, there is nothing to search
    known, stakes = gather(view, events), stakes_of(view, events)
    if view.phase == "choosing_trump":
        return _trump(view, known, stakes, seed, until)
    if view.phase == "playing":
        return _card(view, known, stakes, seed, until)
    return _tap(view, known, stakes, seed, until)


def warm_up() -> None:
    """Numba's first call of a function is slow, so make it before a move is waiting."""
    known = Evidence(SUITS[0], [8] * PLAYERS, (ALL, ALL, ALL, ALL), NO_TRICK, 0, 0, ME, [])
    deals = next(samples.batches(known, 0))
    samples.played_out(known, deals, ME)
    samples.solved(known, deals, [samples.by_instinct(known)], 1, math.inf)


def _averaged(
    known: Evidence, seed: int, until: float, worth: Callable[[Array], list[Array]]
) -> tuple[Means, Array]:
    """The mean `worth` of each choice over the deals that there is time for, and those deals."""
    drawn, found, began = [], [], monotonic()
    for deals in samples.batches(known, seed):
        drawn.append(deals)
        found.append(worth(deals))
        now = monotonic()
        if len(drawn) * len(deals) >= DEALS or now + (now - began) / len(drawn) > until:
            break
    return np.mean(found, axis=(0, 2)), np.concatenate(drawn)


def _from_the_start(known: Evidence, deals: Array, stakes: Stakes, *, blind: bool) -> Array:
    leader = (known.dealer + (ME if blind else LEFT)) % PLAYERS
    scores = stakes.scores(samples.played_out(known, deals, leader))
    return -scores if leader % 2 else scores


def _trump(view: View, known: Evidence, stakes: Stakes, seed: int, until: float) -> Action:
    trumps = [action.trump for action in view.legal_actions if isinstance(action, ChooseTrump)]

    def worth(deals: Array) -> list[Array]:
        return [
            stakes.towards_target(
                _from_the_start(
                    known._replace(trumps=trump_bits(trump)), deals, stakes, blind=False
                ),
                doubled=trump == "no_trump",
            )
            for trump in trumps
        ]

    return ChooseTrump(trumps[_averaged(known, seed, until, worth)[0].argmax()])


def _tap(view: View, known: Evidence, stakes: Stakes, seed: int, until: float) -> Action:
    def worth(deals: Array) -> list[Array]:
        assert view.calls
        scores = _from_the_start(known, deals, stakes, blind=view.calls.blind)
        return [stakes.towards_target(scores, doubled=tapped) for tapped in (True, False)]

    (tapped, passed), _ = _averaged(known, seed, until, worth)
    margin = TAP_MARGIN * view.multiplier if view.phase == "tapping" else 0
    return Tap() if tapped > passed + margin else Pass()


def _card(view: View, known: Evidence, stakes: Stakes, seed: int, until: float) -> Action:
    plays = [action for action in view.legal_actions if isinstance(action, PlayCard)]
    cards = np.array([bit(play.card) for play in plays])

    def worth(deals: Array) -> list[Array]:
        return [stakes.scores(samples.played_out(known, deals, ME, card)) for card in cards]

    means, deals = _averaged(known, seed, until, worth)
    running = np.flatnonzero(means >= means.max() - IN_THE_RUNNING)
    means, cards = means[running], cards[running]
    if len(running) > 1:
        spread_out = deals[:: max(1, len(deals) // DEALS_SOLVED)]
        if values := samples.solved(known, spread_out, cards.tolist(), FUEL, until):
            say = SOLVER_SAY * len(values) / (len(values) + HALF_SAY_AT)
            means = (1 - say) * means + say * np.mean(values, axis=0)
    means += READABLE * (cards == samples.by_instinct(known))
    return plays[int(running[means.argmax()])]
