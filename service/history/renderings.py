"""A game's past as the bytes of an answer. For a long game, these run in the side process.

Entries come as pages of MessagePack, which cost the event loop little to hand over.
"""

from collections.abc import Iterator, Sequence

import msgspec

from manille.domain.chain import Entry
from manille.domain.game import Game
from manille.domain.notation import Language, write_notation
from manille.domain.record import Signature, record_json
from manille.domain.review import open_deal
from manille.domain.scoresheet import ScoreSheet, Spreadsheet, score_sheet_csv
from manille.domain.view import Names

pack = msgspec.msgpack.Encoder().encode
_unpack = msgspec.msgpack.Decoder(list[Entry]).decode


def entries_of(pages: Sequence[bytes]) -> Iterator[Entry]:
    for page in pages:
        yield from _unpack(page)


def record(pages: Sequence[bytes], game_id: str, signature: Signature | None) -> bytes:
    return record_json(game_id, entries_of(pages), signature)


def notation(
    pages: Sequence[bytes], names: Names, game_id: str, at: int, language: Language
) -> bytes:
    events = (entry.event() for entry in entries_of(pages))
    return write_notation(events, names, game_id=game_id, at=at, language=language).encode()


def deal(pages: Sequence[bytes], number: int, start: Game) -> bytes:
    events = (entry.event() for entry in entries_of(pages))
    return msgspec.json.encode(open_deal(events, number, start))


def csv(sheet: bytes, names: Names, spreadsheet: Spreadsheet | None) -> bytes:
    return score_sheet_csv(
        msgspec.msgpack.decode(sheet, type=ScoreSheet), names, spreadsheet
    ).encode()
