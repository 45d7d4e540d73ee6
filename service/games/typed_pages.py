"""Refereeing a typed-in game, in the side process."""

from typing import Any, NamedTuple

import msgspec

from manille.domain.events import Event
from manille.domain.notation import read_notation
from manille.domain.seats import Seat

EVENTS_IN_A_PAGE = 256

events_of = msgspec.msgpack.Decoder(list[Event]).decode


class TypedPages(NamedTuple):
    """The events are pages of MessagePack, so that the event loop can take one at a time."""

    pages: list[bytes]
    names: dict[Seat, str]
    skipped_lines: list[int]


def referee(notation: bytes, **options: Any) -> TypedPages:
    typed = read_notation(notation, **options)
    pages = [
        msgspec.msgpack.encode(typed.events[place : place + EVENTS_IN_A_PAGE])
        for place in range(0, len(typed.events), EVENTS_IN_A_PAGE)
    ]
    return TypedPages(pages, typed.names, typed.skipped_lines)
