"""Drawing deals that fit the evidence, each as often as it makes the calls and cards likely."""

import math
from typing import Any

from numba.np.unsafe import ndarray

from manille.bots.bits import SUITS, Trick, count, legal, lowest
from manille.bots.calls import expected_count, urge_to_name, urge_to_tap
from manille.bots.cardplay import usual_card
from manille.bots.evidence import CARD, NAMED_ITSELF, TAP, TRUMP
from manille.bots.memory import ME, PARTNER, PLAYERS, Outlook
from manille.bots.solver.instinct import rating
from manille.bots.solver.jit import (
    ARRAY,
    FLOAT,
    HANDS,
    INT,
    NOTHING,
    ROWS,
    WEIGHTS,
    Array,
    Weights,
    compiled,
    inner,
)
from manille.bots.solver.playout import seen_from
from manille.bots.solver.position import Hands

to_fixed_tuple: Any = ndarray.to_fixed_tuple  # unpacks part of a row, allocating nothing

# Each seat is judged both as a steady follower of the rules of thumb and as a player with ideas
# of their own, whoever sits there. No legal play is ever taken to be impossible.
STEADY_SLIPS, LOOSE_SLIPS, PARTNER_SLIPS = 0.01, 0.4, 0.15
STEADY_DOUBT, LOOSE_DOUBT, CARD_DOUBT = 0.3, 2.0, 0.15  # in points, when weighing up a choice
LOOSE_OPPONENT, LOOSE_PARTNER = 0.15, 30.0  # the odds, before they have done anything


@inner
def _with_slips(chance: float, slips: float, cards: int) -> float:
    return (1 - slips) * chance + slips / count(cards)


@inner
def _chance_of_trump(hand: int, trumps: int, no_trump: int, doubt: float) -> float:
    named = expected_count(hand, trumps, ME)
    rivals = math.exp((expected_count(hand, 0, ME) - named) / doubt) if no_trump else 0.0
    for suit in SUITS:
        rivals += math.exp((expected_count(hand, suit, ME) - named) / doubt)
    return 0.002 * doubt + 1 / rivals


@inner
def _chance_of_call(urge: int, made: bool, doubt: float) -> float:
    return 0.02 * doubt + 1 / (1 + math.exp((urge + 0.5) / (-doubt if made else doubt)))


@inner
def _chance_by_instinct(
    seen: Outlook, cards: int, card: int, usual: int, weights: Weights
) -> float:
    played, rivals = rating(seen, card, usual, weights), 1.0
    cards ^= card
    while cards:
        rivals += math.exp((rating(seen, lowest(cards), usual, weights) - played) / CARD_DOUBT)
        cards &= cards - 1
    return 1 / rivals


@compiled(FLOAT(INT, INT, ROWS, INT, INT, WEIGHTS))
def likelihood(
    seat: int, hand: int, clues: Array, trumps: int, options: int, weights: Weights
) -> float:
    """How likely all that `seat` did would be, if it now held `hand`."""
    steady, loose = 1.0, LOOSE_PARTNER if seat == PARTNER else LOOSE_OPPONENT
    for row in range(len(clues)):
        if clues[row, 0] != seat:
            continue
        _, kind, played_since, detail, dealer, left, partner, right = to_fixed_tuple(clues[row], 8)
        held = hand | played_since
        if kind == CARD:
            trick = Trick(*to_fixed_tuple(clues[row, 8:], 5))
            cards = legal(held, trick, trumps, options)
            if cards == detail:
                continue
            seen = seen_from(held, (0, left, partner, right), trick, trumps, options, dealer)
            usual = usual_card(seen)
            steady *= _with_slips(usual == detail, STEADY_SLIPS, cards)
            if seat == PARTNER:
                chance = _chance_by_instinct(seen, cards, detail, usual, weights)
                loose *= _with_slips(chance, PARTNER_SLIPS, cards)
            else:
                loose *= _with_slips(usual == detail, LOOSE_SLIPS, cards)
        elif kind == TRUMP:
            steady *= _chance_of_trump(held, trumps, detail, STEADY_DOUBT)
            loose *= _chance_of_trump(held, trumps, detail, LOOSE_DOUBT)
        else:
            if kind == TAP:
                urge, made = urge_to_tap(held, trumps, dealer), detail != 0
            else:
                urge, made = urge_to_name(held, detail != 0), kind == NAMED_ITSELF
            steady *= _chance_of_call(urge, made, STEADY_DOUBT)
            loose *= _chance_of_call(urge, made, LOOSE_DOUBT)
    return steady + loose


@inner
def _any_of(cards: int, dice: int) -> int:
    for _ in range((dice & 0xFFF) * count(cards) >> 12):
        cards &= cards - 1
    return lowest(cards)


@compiled(NOTHING(ARRAY, HANDS, ROWS, INT, INT, WEIGHTS, ROWS, ROWS))
def draw(
    hands: Array,
    may_hold: Hands,
    clues: Array,
    trumps: int,
    options: int,
    weights: Weights,
    dice: Array,
    deals: Array,
) -> None:
    """Fill `deals` by a Metropolis walk from `hands`, with a row of `dice` between two deals.

    A step swaps cards between two hidden hands, or passes them round all three: voids can
    leave deals that no plain swap reaches.
    """
    likely = (
        1.0,
        likelihood(1, hands[1], clues, trumps, options, weights),
        likelihood(2, hands[2], clues, trumps, options, weights),
        likelihood(3, hands[3], clues, trumps, options, weights),
    )
    for deal in range(len(deals)):
        for step in range(dice.shape[1]):
            roll = dice[deal, step]
            order = (roll >> 36 & 0x3FF) * 6 >> 10
            a = 1 + order % 3
            b = 1 + (order + 1 + order // 3) % 3
            c = 6 - a - b
            from_a = _any_of(hands[a], roll)
            from_b = _any_of(hands[b], roll >> 12)
            from_c = _any_of(hands[c], roll >> 24) if roll >> 46 & 3 == 0 else 0
            if not from_a or not from_b:
                continue
            new_b = hands[b] ^ from_b | from_a
            new_a = hands[a] ^ from_a | (from_c if from_c else from_b)
            new_c = hands[c] ^ from_c | from_b if from_c else hands[c]
            if new_a & ~may_hold[a] or new_b & ~may_hold[b] or new_c & ~may_hold[c]:
                continue
            for_a = likelihood(a, new_a, clues, trumps, options, weights)
            for_b = likelihood(b, new_b, clues, trumps, options, weights)
            for_c = likelihood(c, new_c, clues, trumps, options, weights) if from_c else likely[c]
            if for_a * for_b * for_c > (roll >> 48) / 32768 * likely[a] * likely[b] * likely[c]:
                hands[a], hands[b], hands[c] = new_a, new_b, new_c
                likely = (
                    1.0,
                    for_a if a == 1 else for_b if b == 1 else for_c,
                    for_a if a == 2 else for_b if b == 2 else for_c,
                    for_a if a == 3 else for_b if b == 3 else for_c,
                )
        for seat in range(PLAYERS):
            deals[deal, seat] = hands[seat]
