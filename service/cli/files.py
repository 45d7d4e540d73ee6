"""Reading a game from a file, and failing in one line with the right exit code."""

import json
import re
import secrets
import sys
import time
from collections.abc import Collection
from pathlib import Path

import click
from msgspec import Struct

from manille.domain.chain import Entry, extend, new_stream
from manille.domain.events import Event
from manille.domain.notation import Misplay, read_notation
from manille.domain.proof import (
    MAX_RECORD_BYTES,
    Record,
    Unreadable,
    Unsound,
    Verified,
    read_record,
    verify_record,
)
from manille.domain.proof.headline import flaw_headline, flaw_place
from manille.domain.record import Signature
from manille.domain.refusal import Refusal
from manille.domain.seats import Seat
from manille.domain.text import one_line
from manille.infra.signing import is_valid

_STARTS_AS_JSON = re.compile(r'\s*(\{\s*["{}]|\[\s*[\[\]{"]|[{\[]\s*$)')
_NAMES_THE_FORMAT = re.compile(r'^[ \t{]*"format"\s*:\s*"manille-record"', re.MULTILINE)


class FileError(click.ClickException):
    def __init__(self, path: str | Path, cause: object) -> None:
        super().__init__(one_line(f"{path}: {cause}"))


class UnsoundFile(FileError):
    """The file was understood, and its game does not hold."""

    exit_code = 1


class UnreadableFile(FileError):
    exit_code = 2


class GameFile(Struct, frozen=True):
    """A sound, ended game. A record has no names; a typed-in game has a new id and no signature."""

    id: str
    entries: list[Entry]
    names: dict[Seat, str]
    signature: Signature | None = None

    def events(self) -> list[Event]:
        return [entry.event() for entry in self.entries]


def read_game(path: str | Path) -> GameFile:
    """A verified record or a refereed typed-in game. `-` is standard input."""
    data = read_bytes(path)
    if is_json(data):
        record, _ = verified_record(path, data)
        return GameFile(record.game, record.entries, {}, record.signature)
    try:
        typed = read_notation(data, secret=secrets.token_hex(32), salt=secrets.token_hex(32))
    except Misplay as mistake:
        raise UnsoundFile(path, mistake) from None
    except Refusal as mistake:
        raise UnreadableFile(path, mistake) from None
    for warning in typed.warnings:
        click.echo(one_line(f"Warning: {path}: {warning}"), err=True)
    stream = new_stream(secrets.token_hex(16))
    _, entries = extend(stream, typed.events, time.time_ns() // 10**6)
    return GameFile(stream.id, entries, typed.names)


def verified_record(
    path: str | Path, data: bytes, keys: Collection[str] = (), hashes: Collection[str] = ()
) -> tuple[Record, Verified]:
    try:
        record = read_record(data)
        return record, verify_record(record, is_valid, keys=keys, hashes=hashes)
    except Unreadable as error:
        raise UnreadableFile(path, error) from None
    except Unsound as flaw:
        said = flaw_headline(flaw, flaw_place(flaw, record.entries))
        raise UnsoundFile(path, f"{said} It is unsound: {flaw}") from None


def read_bytes(path: str | Path) -> bytes:
    try:
        with click.open_file(str(path), "rb") as file:
            data: bytes = file.read(MAX_RECORD_BYTES + 1)
    except OSError as error:
        raise UnreadableFile(path, error.strerror or "it cannot be read") from None
    if len(data) > MAX_RECORD_BYTES:
        raise UnreadableFile(path, f"too large: a game is at most {MAX_RECORD_BYTES // 2**20} MiB")
    if not data:
        raise UnreadableFile(path, "the file is empty")
    return data


def is_json(data: bytes) -> bool:
    start = data[:4096].decode(json.detect_encoding(data), "ignore").lstrip("\ufeff")
    # A record with something pasted above it is still meant as a record.
    return bool(_STARTS_AS_JSON.match(start) or _NAMES_THE_FORMAT.search(start))


def write_out(text: str) -> None:
    """For text that is meant for a file: UTF-8 with its own line endings, on any system."""
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()
