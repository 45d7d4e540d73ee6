"""Train the expert's instinct: `python -m bench.strength_training` rewrites its weights.

At each choice in a random deal, every legal card is played out in the cards as they lie, and the
network learns how much better each did than the others. It then plays by what it has learned.
"""

from typing import cast

import click
import numba
import numpy as np

from manille.bots.bits import ALL, NO_TRICK, count, legal, lowest, options_of
from manille.bots.calls import usual_trumps
from manille.bots.cardplay import usual_card
from manille.bots.memory import PLAYERS, RIGHT, Outlook
from manille.bots.solver import network
from manille.bots.solver.instinct import instinctive_card, rating, traits
from manille.bots.solver.jit import Array, Function, Weights
from manille.bots.solver.network import TRAITS, UNITS
from manille.bots.solver.playout import known_after, played_out, seen_from
from manille.bots.solver.position import Hands, play, turned
from manille.domain import PRESETS

ROUNDS, FIRST_STEP, EXPLORATION = 20, 2.5e-4, 0.08
OUR_TEAM, EVERYONE = 0b0101, 0b1111
TABLES = (
    options_of(PRESETS["flemish"]),
    options_of(PRESETS["flemish"]),
    options_of(PRESETS["full"]),
)


def _jit(function: Function) -> Function:
    return cast(Function, numba.njit(fastmath=True)(function))


@_jit
def _nudge(seen: Outlook, card: int, usual: int, by: float, weights: Weights) -> None:
    found, push = traits(seen, card, usual), np.zeros(UNITS, np.float32)
    rows = weights.reshape(network.SHAPE)[int(seen.trick.size > 0)]
    for trait in range(TRAITS):
        for unit in range(UNITS):
            push[unit] += rows[trait, found[trait], unit]
    for unit in range(UNITS):
        push[unit] = 0 if push[unit] <= 0 else by if unit < UNITS // 2 else -by
    for trait in range(TRAITS):
        for unit in range(UNITS):
            rows[trait, found[trait], unit] += push[unit]


@_jit
def _learn(
    seen: Outlook, hands: Hands, may_hold: Hands, skilled: int, step: float, weights: Weights
) -> int:
    """Learn from one choice, and make it."""
    rest, usual = legal(seen.hand, seen.trick, seen.trumps, seen.options), usual_card(seen)
    if count(rest) == 1:
        return rest
    cards, errors = np.empty(count(rest), np.int64), np.empty(count(rest))
    for n in range(len(cards)):
        cards[n] = card = lowest(rest)
        rest ^= card
        taken, _ = played_out(
            hands,
            may_hold,
            seen.trick,
            card,
            seen.trumps,
            seen.options,
            seen.dealer,
            skilled,
            weights,
            0,
        )
        errors[n] = taken - rating(seen, card, usual, weights)
    errors -= errors.mean()
    for n in range(len(cards)):
        _nudge(seen, cards[n], usual, step * errors[n], weights)
    if np.random.random() < EXPLORATION:
        return int(cards[np.random.randint(len(cards))])
    return instinctive_card(seen, weights)


@_jit
def _train(deals: Array, step: float, weights: Weights, seed: int) -> None:
    np.random.seed(seed)
    for n, deal in enumerate(deals):
        hands, may_hold, trick = (
            (deal[0], deal[1], deal[2], deal[3]),
            (ALL, ALL, ALL, ALL),
            NO_TRICK,
        )
        trumps, options, seat = usual_trumps(hands[RIGHT], True), TABLES[n % len(TABLES)], 0
        # One deal in five is against itself, and the rest against the rules of thumb.
        skilled = EVERYONE if n % 5 == 0 else OUR_TEAM
        while hands[0]:
            seen = seen_from(hands[0], may_hold, trick, trumps, options, RIGHT - seat)
            if skilled == EVERYONE or seat & 1 == n & 1:
                card = _learn(seen, hands, may_hold, skilled, step, weights)
            else:
                card = usual_card(seen)
            may_hold = known_after(may_hold, trick, card, trumps, options)
            hands, trick, _, seats = play(hands, trick, card, trumps, options)
            may_hold, seat = turned(may_hold, seats), (seat + seats) % PLAYERS


def _deals(chance: np.random.Generator, number: int) -> Array:
    decks = 1 << chance.permuted(np.tile(np.arange(32), (number, 1)), axis=1)
    deals: Array = decks.reshape(number, PLAYERS, -1).sum(axis=2)
    return deals


def _against_club(deals: Array, weights: Weights) -> float:
    gained = 0
    for a, b, c, d in deals.tolist():
        start = (
            (a, b, c, d),
            (ALL, ALL, ALL, ALL),
            NO_TRICK,
            0,
            usual_trumps(d, True),
            TABLES[0],
            RIGHT,
        )
        gained += played_out(*start, OUR_TEAM, weights, 0)[0]
        gained -= played_out(*start, OUR_TEAM << 1, weights, 0)[0]
    return 30 + gained / len(deals) / 2


@click.command()
@click.option("--deals", type=click.IntRange(ROUNDS), default=1_200_000, show_default=True)
def main(deals: int) -> None:
    """Train the expert's instinct from nothing, and store its weights in the package."""
    chance = np.random.default_rng(0)
    weights = chance.normal(0, 0.04, network.SHAPE).astype(np.float32).reshape(-1)
    held_out = _deals(chance, 10_000)
    for done in range(ROUNDS):
        _train(
            _deals(chance, deals // ROUNDS), FIRST_STEP * (1 - done / ROUNDS) ** 1.5, weights, done
        )
        click.echo(f"{done + 1}/{ROUNDS}: {_against_club(held_out, weights):.2f} against club")
    whole = np.round(weights * network.SCALE).astype(np.int16).reshape(network.SHAPE)
    np.savez_compressed(network.WEIGHTS_FILE, weights=whole)


if __name__ == "__main__":
    main()
