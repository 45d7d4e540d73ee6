"""The signed record of a game that has ended."""

from collections.abc import Iterable

from msgspec import Struct

from manille.domain.canonical import canonical
from manille.domain.chain import Entry
from manille.domain.formats import format_of

FORMAT = "manille-record"
FORMAT_VERSION = 1  # of a game that uses nothing later: see `formats.py`


class Signature(Struct, frozen=True):
    """An Ed25519 signature over the record's last entry, with the key that checks it."""

    public_key: str
    value: str


def signed_message(
    game_id: str, version: int, hash: str, format_version: int = FORMAT_VERSION
) -> bytes:
    """What the server signs when a game ends: the head of its chain, and the game's format."""
    head = {"game": game_id, "version": version, "hash": hash}
    return canonical({"format": FORMAT, "format_version": format_version} | head)


def record_json(game_id: str, entries: Iterable[Entry], signature: Signature | None) -> bytes:
    """The record on one line, built from the very JSON that was hashed."""
    entries = list(entries)
    return b'{"format":%b,"format_version":%d,"game":%b,"entries":[%b],"signature":%b}' % (
        canonical(FORMAT),
        max([format_of(entry.public_event()) for entry in entries], default=FORMAT_VERSION),
        canonical(game_id),
        b",".join([entry.json(unseal=True) for entry in entries]),
        canonical(signature),
    )
