"""Reading games: their entries, their heads and their signatures."""

from collections.abc import Sequence
from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

from msgspec.structs import replace

from manille.domain.chain import Entry, Stream
from manille.domain.formats import LATEST_FORMAT
from manille.domain.newer import NewerVersion
from manille.domain.record import Signature
from manille.domain.seats import Seat
from manille.domain.text import safe_name
from manille.infra.db.appends import GAMES, Append, Rows, Streams
from manille.infra.db.database import Database, Sql, first
from manille.infra.db.rows import EventRow

LAST_VERSION = 2**31 - 1
# The first release passes over an option that it does not know, and would show the game without
# it. So a game that starts past the first format has this before its secret, which that release
# then cannot decode.
_FENCE = "fenced:"


class GameVersion(NamedTuple):
    key: int
    version: int


class SigningKey(NamedTuple):
    public_key: str
    first_used: int


@lru_cache(maxsize=4096)
def key_of(game_id: str) -> int:
    """The 64-bit digest of a game's id that tables are keyed by. It is a third of the id's size."""
    return int.from_bytes(sha256(game_id.encode()).digest()[:8], "big", signed=True)


def entry_of(version: int, at: int, hash: bytes, body: str, sealed: str | None) -> Entry:
    """From the columns of `events`."""
    secrets = None if sealed is None else sealed.removeprefix(_FENCE).encode()
    return Entry(version, at, hash.hex(), body.encode(), secrets)


def check_format(format: int) -> None:
    if format > LATEST_FORMAT:
        raise NewerVersion(f"format {format}")


async def read_entries(
    sql: Sql, game_id: str, after: int = 0, through: int = LAST_VERSION, streams: Streams = GAMES
) -> list[Entry]:
    """Raises NewerVersion for a game that has outgrown this node, whichever entries are asked."""
    rows = await sql.fetch(
        f"""SELECT (SELECT format FROM {streams.heads} WHERE key = $1),
                   version, at, hash, body, sealed
            FROM {streams.events}
            WHERE game_key = $1 AND version > $2 AND version <= $3 ORDER BY version""",
        key_of(game_id),
        after,
        min(through, LAST_VERSION),
    )
    check_format(next((format for format, *_ in rows), None) or 1)
    return [
        entry_of(version, at, hash, body, sealed) for _, version, at, hash, body, sealed in rows
    ]


async def read_versions(sql: Sql, keys: list[int]) -> list[GameVersion]:
    rows = await sql.fetch("SELECT key, version FROM games WHERE key = ANY($1)", keys)
    return [GameVersion(*row) for row in rows]


async def read_signature(sql: Sql, game_id: str) -> Signature | None:
    rows = await sql.fetch(
        "SELECT public_key, value FROM signatures WHERE game_key = $1", key_of(game_id)
    )
    return first(Signature, rows)


async def read_guests(sql: Sql, game_id: str) -> dict[Seat, str]:
    rows = await sql.fetch("SELECT seat, name FROM guests WHERE game_key = $1", key_of(game_id))
    return {seat: safe_name(name) for seat, name in rows}


async def insert_head(sql: Sql, game_id: str, streams: Streams = GAMES) -> bool:
    """A head at version 0, for the first append of the same transaction. False if it exists."""
    rows = await sql.write(
        f"""INSERT INTO {streams.heads} (key, id, version, hash) VALUES ($1, $2, 0, $3)
            ON CONFLICT DO NOTHING RETURNING key""",
        key_of(game_id),
        game_id,
        b"",
    )
    return bool(rows)


def append_of(
    key: int,
    before: Stream,
    after: Stream,
    entries: Sequence[Entry],
    rows: Rows,
    wake_at: int | None,
    idempotency_key: int | None = None,
    fingerprint: int | None = None,
) -> Append:
    """The append that takes a game from `before` to `after`. It takes over `rows`."""
    format = after.game.format_version
    if format > 1 and not before.version:
        created, *rest = entries
        entries = [replace(created, sealed=_FENCE.encode() + (created.sealed or b"")), *rest]
    append = append_to(GAMES, key, before.hash, entries, rows)
    append.turn, append.wake_at, append.format = after.game.turn, wake_at, format
    append.idempotency_key, append.fingerprint = idempotency_key, fingerprint
    return append


def append_to(
    streams: Streams, key: int, old_hash: str, entries: Sequence[Entry], rows: Rows
) -> Append:
    """Of entries that follow `old_hash`, with no timer or idempotency key. It takes over `rows`."""
    *earlier, last = entries
    if earlier:
        rows[streams.earlier_events] = [_event_row(key, entry) for entry in earlier]
    old_version = entries[0].version - 1
    return Append(
        key=key,
        old_version=old_version,
        old_hash=bytes.fromhex(old_hash) if old_version else b"",
        version=last.version,
        at=last.at,
        hash=bytes.fromhex(last.hash),
        body=last.body.decode(),
        sealed=last.sealed.decode() if last.sealed else None,
        turn=None,
        wake_at=None,
        idempotency_key=None,
        fingerprint=None,
        rows=rows,
        streams=streams,
    )


def _event_row(key: int, entry: Entry) -> EventRow:
    hash, sealed = bytes.fromhex(entry.hash), entry.sealed.decode() if entry.sealed else None
    return EventRow(key, entry.version, entry.at, hash, entry.body.decode(), sealed)


async def claim_due(
    database: Database, now: int, until: int, limit: int, streams: Streams = GAMES
) -> list[str]:
    """Ids of games whose timer is due. Other nodes leave them alone until `until`.

    A game of a newer release is not claimed, as that would keep it from the nodes that can play it.
    """
    claimed: list[str] = []
    for timer in ("wake_at", "fenced_wake_at"):
        is_due = f"{timer} <= $1 AND format <= {LATEST_FORMAT}"
        # Looking first keeps an idle server from writing.
        if not await database.fetch(f"SELECT 1 FROM {streams.heads} WHERE {is_due} LIMIT 1", now):
            continue
        async with database.transaction() as tx:
            due = await tx.fetch(
                f"""SELECT key, id FROM {streams.heads} WHERE {is_due}
                    ORDER BY {timer} LIMIT $2 FOR UPDATE SKIP LOCKED""",
                now,
                limit,
            )
            keys = [key for key, _ in due]
            await tx.write(
                f"UPDATE {streams.heads} SET {timer} = $1 WHERE key = ANY($2)", until, keys
            )
        claimed += [game_id for _, game_id in due]
    return claimed


async def set_wake(sql: Sql, stream: Stream, wake_at: int | None) -> None:
    """Only while the game has not moved on: a later append has set its own time."""
    timer = "wake_at" if stream.game.format_version == 1 else "fenced_wake_at"
    await sql.write(
        f"UPDATE games SET {timer} = $1 WHERE key = $2 AND version = $3",
        wake_at,
        key_of(stream.id),
        stream.version,
    )


async def add_signing_key(sql: Sql, public_key: str, now: int) -> None:
    await sql.write(
        "INSERT INTO signing_keys VALUES ($1, $2) ON CONFLICT DO NOTHING", public_key, now
    )


async def read_signing_keys(sql: Sql) -> list[SigningKey]:
    """Oldest first."""
    rows = await sql.fetch(
        "SELECT public_key, first_used FROM signing_keys ORDER BY first_used, public_key"
    )
    return [SigningKey(*row) for row in rows]
