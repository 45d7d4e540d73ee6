"""`expert`: tries each choice in many deals that fit what it has seen, and takes the best."""

import math
from collections.abc import Callable, Sequence
from time import monotonic

import numpy as np
from numpy.typing import NDArray

from manille.bots import club
from manille.bots.bits import ALL, NO_TRICK, SUITS, bit, lowest, trump_bits
from manille.bots.calls import usual_trumps
from manille.bots.evidence import Evidence, gather
from manille.bots.memory import LEFT, ME, PARTNER, PLAYERS
from manille.bots.solver import samples
from manille.bots.solver.jit import Array
from manille.bots.solver.stakes import Stakes, stakes_of
from manille.domain.actions import Action, ChooseTrump, Pass, PlayCard, Tap
from manille.domain.events import Event
from manille.domain.seats import clockwise_from
from manille.domain.view import View

FEWEST_DEALS, MOST_DEALS = 600, 2400  # drawn for a decision; the closer it is, the more
SURE, TRIFLE = 2.5, 0.03  # standard errors that settle a choice, and one too small to matter
DEALS_SOLVED, FUEL = 100, 30_000  # at most; fuel is counted in positions at the start of a trick
IN_THE_RUNNING = 0.5  # points surely behind the best choice, beyond which another is dropped
# Perfect play supposes that everyone sees all cards, so it gets only part of the say, and less
# where few deals could be solved.
SOLVER_SAY, HALF_SAY_AT = 0.12, 30
# By the last tricks a good player has placed many of the cards. So a deal is played out twice: by
# instinct to the end, and with our team finding its best line in the last ones.
OPEN_TRICKS = 4
# Points in favour of the card that partner would expect, so that they can read our hand.
READABLE = 0.1
INSTINCT_SAY = 0.15  # it has met far more deals than one search draws
# The gain that a tap must promise, in points before multiplying: it may be doubled back.
TAP_MARGIN = 1.0
# The stronger team wins more games with steady gains than with the same mean in big swings.
# The fewer points, the warier the dealer is of a trump that may go badly wrong.
NERVE = 60

Means = NDArray[np.float64]


def choose(view: View, events: Sequence[Event], seed: int, until: float) -> Action:
    """`until` is on the monotonic clock."""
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
    samples.by_instinct(known, [lowest(known.hand)])
    samples.solved(known, deals, [lowest(known.hand)], 1, math.inf)


def _compared(
    known: Evidence, seed: int, until: float, choices: int, worth: Callable[[Array, int], float]
) -> tuple[Array, Means, Array]:
    """The choices still in the running, the mean `worth` of each, and the deals drawn."""
    running, found = np.arange(choices), np.empty((choices, 0))
    drawn, began = [], monotonic()
    for deals in samples.batches(known, seed):
        drawn.append(deals)
        found = np.column_stack([found, [worth(deals, choice) for choice in running.tolist()]])
        if len(drawn) * len(deals) >= FEWEST_DEALS:
            # One deal resembles the next, so the error is taken from whole batches.
            behind = found[found.sum(axis=1).argmax()] - found
            error = behind.std(axis=1, ddof=1) / math.sqrt(len(drawn))
            surely_behind = behind.mean(axis=1) - SURE * error
            kept = surely_behind <= IN_THE_RUNNING
            running, found = running[kept], found[kept]
            settled = (surely_behind > 2 * READABLE) | (error < TRIFLE)
            if settled.all() or len(drawn) * len(deals) >= MOST_DEALS:
                break
        now = monotonic()
        if now + (now - began) / len(drawn) > until:
            break
    return running, found.mean(axis=1), np.concatenate(drawn)


def _from_the_start(view: View, known: Evidence, deals: Array, stakes: Stakes) -> Array:
    assert view.you and view.dealer
    dealer, blind = clockwise_from(view.you).index(view.dealer), view.calls and view.calls.blind
    leader = (dealer + (ME if blind else LEFT)) % PLAYERS
    scores = stakes.scores(samples.played_out(known, deals, leader))
    return -scores if leader % 2 else scores


def _trump(view: View, known: Evidence, stakes: Stakes, seed: int, until: float) -> Action:
    calls = view.legal_actions

    def scores_with(trumps: int, named_by: int, deals: Array) -> Array:
        named = known._replace(trumps=trumps, dealer=named_by)
        scores = _from_the_start(view, named, deals, stakes)
        return stakes.towards_target(scores, doubled=not trumps)

    def worth(deals: Array, choice: int) -> float:
        if isinstance(call := calls[choice], ChooseTrump):
            scores = scores_with(trump_bits(call.trump), ME, deals)
        else:  # in each deal, partner names what the rules of thumb give for their hand
            hands = deals[:, PARTNER].tolist()
            theirs = np.array([usual_trumps(hand, view.rules.no_trump) for hand in hands])
            scores = np.concatenate(
                [scores_with(each, PARTNER, deals[theirs == each]) for each in sorted(set(theirs))]
            )
        return float(-NERVE * np.expm1(-scores / NERVE).mean())

    running, means, _ = _compared(known, seed, until, len(calls), worth)
    return calls[int(running[means.argmax()])]


def _tap(view: View, known: Evidence, stakes: Stakes, seed: int, until: float) -> Action:
    calls = (Pass(), Tap())
    may_be_answered = view.trump != "no_trump" or view.rules.double_tap_no_trump
    margin = TAP_MARGIN * view.multiplier if view.phase == "tapping" and may_be_answered else 0

    def worth(deals: Array, choice: int) -> float:
        tapped = calls[choice] == Tap()
        scores = _from_the_start(view, known, deals, stakes)
        return float(stakes.towards_target(scores, doubled=tapped).mean() - margin * tapped)

    running, means, _ = _compared(known, seed, until, len(calls), worth)
    return calls[int(running[means.argmax()])]


def _card(view: View, known: Evidence, stakes: Stakes, seed: int, until: float) -> Action:
    plays = [action for action in view.legal_actions if isinstance(action, PlayCard)]
    cards = np.array([bit(play.card) for play in plays])

    def worth(deals: Array, choice: int) -> float:
        ends = [samples.played_out(known, deals, ME, cards[choice], n) for n in (0, OPEN_TRICKS)]
        return float(stakes.scores(np.concatenate(ends)).mean())

    running, means, deals = _compared(known, seed, until, len(cards), worth)
    ratings = np.array(samples.by_instinct(known, cards.tolist()))
    leaning = INSTINCT_SAY * ratings + READABLE * (ratings == ratings.max())
    cards = cards[running]
    if len(running) > 1:
        spread_out = deals[:: max(1, len(deals) // DEALS_SOLVED)]
        if values := samples.solved(known, spread_out, cards.tolist(), FUEL, until):
            say = SOLVER_SAY * len(values) / (len(values) + HALF_SAY_AT)
            means = (1 - say) * means + say * np.mean(values, axis=0)
    return plays[int(running[(means + leaning[running]).argmax()])]
