"""The cards that someone was dealt, beside what a fair shuffle gives."""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from math import comb, prod
from typing import Literal

from msgspec import Struct

from manille.domain import tails
from manille.domain.cards import DECK, POINTS, RANKS, SUITS, Card
from manille.domain.sentences import Sentence, say
from manille.domain.tricks import TRICKS_IN_A_DEAL as HAND

Measure = Literal["card_points", "manilles", "long_suits"]

LONG = 4  # cards of one suit
UNUSUAL = 0.025  # on either side, so 1 player in 20 has an unusual figure
_RAREST_NAMED = 1_000_000
_HANDS = comb(len(DECK), HAND)


class Holdings(Struct, frozen=True):
    """Totals over some hands. `long_suits` counts the hands that have one."""

    deals: int = 0
    card_points: int = 0
    manilles: int = 0
    long_suits: int = 0

    def plus(self, other: "Holdings", times: int = 1) -> "Holdings":
        return Holdings(
            self.deals + times * other.deals,
            self.card_points + times * other.card_points,
            self.manilles + times * other.manilles,
            self.long_suits + times * other.long_suits,
        )


class Comparison(Struct, frozen=True):
    """`chance` is that of a total this far out or further, on the same side of `expected`."""

    total: int
    expected: float
    chance: float
    usual_from: int
    usual_to: int

    @property
    def unusual(self) -> bool:
        return self.chance < UNUSUAL


def holdings_of(hand: Sequence[Card]) -> Holdings:
    suits = [card[1] for card in hand]
    return Holdings(
        deals=1,
        card_points=sum(POINTS[card] for card in hand),
        manilles=sum(card[0] == "T" for card in hand),
        long_suits=int(max(map(suits.count, SUITS)) >= LONG),
    )


def _hands_by_sum(values: list[int]) -> list[int]:
    """Of all hands, how many have each sum of these values of the cards."""
    ways = Counter({(0, 0): 1})
    for value in values:
        for (size, total), hands in list(ways.items()):
            if size < HAND:
                ways[size + 1, total + value] += hands
    return [ways[HAND, total] for total in range(sum(sorted(values)[-HAND:]) + 1)]


def _hands_by_long_suit() -> list[int]:
    shapes = [shape for shape in product(range(LONG), repeat=len(SUITS)) if sum(shape) == HAND]
    without = sum(prod(comb(len(RANKS), length) for length in shape) for shape in shapes)
    return [without, _HANDS - without]


# Of all the hands that there are, how many have 0, 1, 2 and so on.
HANDS_WITH: dict[Measure, list[int]] = {
    "card_points": _hands_by_sum([POINTS[card] for card in DECK]),
    "manilles": _hands_by_sum([int(card[0] == "T") for card in DECK]),
    "long_suits": _hands_by_long_suit(),
}


def compare(held: Holdings, measure: Measure) -> Comparison:
    hands, deals, total = HANDS_WITH[measure], held.deals, getattr(held, measure)
    chances = [count / _HANDS for count in hands]
    expected = deals * sum(value * count for value, count in enumerate(hands)) / _HANDS

    def chance_of(total: int) -> float:
        return (tails.at_least if total >= expected else tails.at_most)(chances, deals, total)

    def last_usual(towards: int) -> int:
        """From the normal curve's guess, which is a step or two off."""
        spread = deals * sum(c * (v - expected / (deals or 1)) ** 2 for v, c in enumerate(chances))
        most = deals * (len(hands) - 1)
        edge = max(0, min(most, round(expected + towards * 1.96 * spread**0.5)))
        while chance_of(edge) < UNUSUAL:
            edge -= towards
        while 0 <= edge + towards <= most and chance_of(edge + towards) >= UNUSUAL:
            edge += towards
        return edge

    return Comparison(total, expected, chance_of(total), last_usual(-1), last_usual(1))


def compare_all(held: Holdings) -> dict[Measure, Comparison]:
    return {measure: compare(held, measure) for measure in HANDS_WITH}


def in_words(found: Comparison) -> Sentence:
    """How unusual one figure is."""
    low = found.total < found.expected
    if found.total == found.expected:
        return say("luck.average", "Exactly what chance gives on average")
    if found.chance * _RAREST_NAMED < 1:
        if low:
            return say("luck.extremely_low", "Extremely low: under 1 in a million get so few")
        return say("luck.extremely_high", "Extremely high: under 1 in a million get so many")
    if found.unusual:
        players = int(float(f"{1 / found.chance:.2g}"))
        if low:
            return say(
                "luck.unusually_low",
                "Unusually low: about 1 player in {players} gets so few by chance",
                players=players,
            )
        return say(
            "luck.unusually_high",
            "Unusually high: about 1 player in {players} gets so many by chance",
            players=players,
        )
    percent = round(100 * found.chance)
    if low:
        return say(
            "luck.low",
            "Below average, but not unusual: {percent} players in 100 get this many or fewer",
            percent=percent,
        )
    return say(
        "luck.high",
        "Above average, but not unusual: {percent} players in 100 get this many or more",
        percent=percent,
    )


def verdict(deals: int, found: Sequence[Comparison]) -> Sentence:
    """All figures at once. One of three is out of the ordinary more often than a given one is."""
    if not deals:
        return say("luck.no_deals", "There is nothing to compare until a game has ended")
    rarest = min(found, key=lambda each: each.chance)
    if rarest.chance * len(found) >= UNUSUAL:
        return say("luck.ordinary", "On the whole, these cards are what a fair shuffle gives")
    if rarest.total < rarest.expected:
        return say("luck.bad", "These cards were worse than a fair shuffle gives most players")
    return say("luck.good", "These cards were better than a fair shuffle gives most players")
