"""What cards, suits, seats and teams are called."""

from manille.domain.cards import DECK, TRUMP_SUIT
from manille.domain.sentences import Sentence, say

_RANKS = {
    "7": say("name.seven", "the seven"),
    "8": say("name.eight", "the eight"),
    "9": say("name.nine", "the nine"),
    "J": say("name.jack", "the jack"),
    "Q": say("name.queen", "the queen"),
    "K": say("name.king", "the king"),
    "A": say("name.ace", "the ace"),
    "T": say("name.ten", "the ten"),
}
_TRUMPS = {
    "clubs": say("name.clubs", "clubs"),
    "diamonds": say("name.diamonds", "diamonds"),
    "hearts": say("name.hearts", "hearts"),
    "spades": say("name.spades", "spades"),
    "no_trump": say("name.no_trump", "no trump"),
}
_SUITS = {letter: _TRUMPS[trump] for trump, letter in TRUMP_SUIT.items() if letter}

_NAMES: dict[str, dict[str, Sentence]] = {
    "card": {
        card: say("name.card", "{rank} of {suit}", rank=_RANKS[card[0]], suit=_SUITS[card[1]])
        for card in DECK
    },
    "suit": _TRUMPS | _SUITS,
    "trump": _TRUMPS,
    "seat": {
        "north": say("name.north", "north"),
        "east": say("name.east", "east"),
        "south": say("name.south", "south"),
        "west": say("name.west", "west"),
    },
    "team": {
        "north_south": say("name.north_south", "north-south"),
        "east_west": say("name.east_west", "east-west"),
    },
}


def name_of(parameter: str, value: str) -> str:
    """The parameter's last word says what it holds, so a player called "west" keeps that name."""
    kind = parameter.rpartition("_")[2].removesuffix("s")
    return _NAMES.get(kind, {}).get(value, value)
