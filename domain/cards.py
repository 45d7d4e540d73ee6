"""The 32 cards: their suits, their strength and their points."""

from collections.abc import Iterable
from typing import Literal, get_args

# fmt: off
Card = Literal[
    "7C", "8C", "9C", "JC", "QC", "KC", "AC", "TC",
    "7D", "8D", "9D", "JD", "QD", "KD", "AD", "TD",
    "7H", "8H", "9H", "JH", "QH", "KH", "AH", "TH",
    "7S", "8S", "9S", "JS", "QS", "KS", "AS", "TS",
]
# fmt: on
Cards = tuple[Card, ...]
Trump = Literal["clubs", "diamonds", "hearts", "spades", "no_trump"]

DECK: Cards = get_args(Card)
TRUMPS: tuple[Trump, ...] = get_args(Trump)
RANKS = "789JQKAT"  # weakest first: the ten is the manille
SUITS = "CDHS"
TRUMP_SUIT: dict[Trump, str | None] = dict(zip(TRUMPS, [*SUITS, None], strict=True))
TRUMP_OF_SUIT = {suit: trump for trump, suit in TRUMP_SUIT.items() if suit}

PLACE = {card: place for place, card in enumerate(DECK)}
STRENGTH = {card: RANKS.index(card[0]) for card in DECK}
POINTS = {card: {"T": 5, "A": 4, "K": 3, "Q": 2, "J": 1}.get(card[0], 0) for card in DECK}


def in_order(cards: Iterable[Card]) -> Cards:
    """By suit, then from the seven up to the manille."""
    return tuple(sorted(cards, key=PLACE.__getitem__))
