"""A bet on which cards a partner holds, at exactly fair odds."""

from collections.abc import Collection, Mapping, Sequence
from math import comb, exp, prod

from msgspec import Struct

from manille.domain.cards import SUITS, Card


class Hunch(Struct, frozen=True):
    """The hands that a choice would suit: the log of a weight for each card held or suit lacked."""

    cards: Mapping[Card, float]
    voids: Mapping[str, float] = {}


def odds(hunch: Hunch, held: Collection[Card], pool: Sequence[Card]) -> float:
    """The weight of `held`, over the mean weight of all hands of its size from `pool`.

    So over those hands the odds have a mean of exactly 1, however good or bad the hunch is.
    """
    size, weight = len(held), 1.0
    totals = [1.0]  # by number of cards, the summed weights of all hands from the suits so far
    for suit in SUITS:
        factors = {card: exp(hunch.cards.get(card, 0)) for card in pool if card[1] == suit}
        void = exp(hunch.voids.get(suit, 0))
        in_hand = [factor for card, factor in factors.items() if card in held]
        weight *= prod(in_hand) if in_hand else void
        with_suit = totals + [0.0] * (size + 1 - len(totals))
        for factor in factors.values():
            for count in range(size, 0, -1):
                with_suit[count] += factor * with_suit[count - 1]
        for count, total in enumerate(totals):
            with_suit[count] += (void - 1) * total
        totals = with_suit
    return weight * comb(len(pool), size) / totals[size]
