"""The shuffle, derived from the game's secret and the players' cuts."""

import hmac
from collections.abc import Iterator, Sequence
from itertools import count

from manille.domain.canonical import canonical
from manille.domain.cards import DECK, Card
from manille.domain.events import Hands
from manille.domain.seats import LEFT, SEATS, Seat, clockwise_from

PACKETS = (3, 2, 3)


def shuffled(secret: str, cuts: Sequence[str], deal: int) -> list[Card]:
    """The deck for a deal. `cuts` runs from north, with "" for a seat that did not cut."""
    stream = _byte_stream(_mac(secret, {"cuts": cuts, "deal": deal}))
    deck = list(DECK)
    for place in range(len(deck) - 1, 0, -1):
        choices = place + 1
        # Bytes past the last whole round of choices would favour the low places.
        while (byte := next(stream)) >= 256 - 256 % choices:
            pass
        other = byte % choices
        deck[place], deck[other] = deck[other], deck[place]
    return deck


def deal_out(deck: Sequence[Card], dealer: Seat) -> Hands:
    hands: Hands = dict.fromkeys(SEATS, ())
    place, order = 0, clockwise_from(LEFT[dealer])
    for packet in PACKETS:
        for seat in order:
            hands[seat] += tuple(deck[place : place + packet])
            place += packet
    return hands


def deal_salt(secret: str, deal: int) -> str:
    """As unguessable as the secret, and it leaves `decide` with no need for randomness."""
    return _mac(secret, {"salt": deal}).hex()


def _mac(secret: str, message: object) -> bytes:
    return hmac.digest(bytes.fromhex(secret), canonical(message), "sha256")


def _byte_stream(key: bytes) -> Iterator[int]:
    for block in count():
        yield from hmac.digest(key, block.to_bytes(4, "big"), "sha256")
