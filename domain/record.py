"""The signed record of a game that has ended."""

from collections.abc import Iterable

from msgspec import Struct

from manille.domain.canonical import canonical
from manille.domain.chain import Entry

FORMAT = "manille-record"
FORMAT_VERSION = 1


class Signature(Struct, frozen=True):
    """An Ed25519 signature over the record's last entry, with the key that checks it."""

    public_key: str
    value: str


def signed_message(game_id: str, version: int, hash: str) -> bytes:
    """What the server signs when a game ends: the head of its chain."""
    head = {"game": game_id, "version": version, "hash": hash}
    return canonical({"format": FORMAT, "format_version": FORMAT_VERSION} | head)


def record_json(game_id: str, entries: Iterable[Entry], signature: Signature | None) -> bytes:
    """The record on one line, built from the very JSON that was hashed."""
    return b'{"format":%b,"format_version":%d,"game":%b,"entries":[%b],"signature":%b}' % (
        canonical(FORMAT),
        FORMAT_VERSION,
        canonical(game_id),
        b",".join([entry.json(unseal=True) for entry in entries]),
        canonical(signature),
    )
