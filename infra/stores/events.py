"""Reading games: their entries, their heads and their signatures."""

from collections.abc import Sequence
from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

from manille.domain.chain import Entry, Stream
from manille.domain.record import Signature
from manille.domain.seats import Seat
from manille.infra.db.appends import EVENTS, Append, Rows
from manille.infra.db.database import Database, Sql, first
from manille.infra.db.rows import EventRow

LAST_VERSION = 2**31 - 1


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
    return Entry(
        version, at, hash.hex(), body.encode(), None if sealed is None else sealed.encode()
    )


async def read_entries(
    sql: Sql, game_id: str, after: int = 0, through: int = LAST_VERSION
) -> list[Entry]:
    rows = await sql.fetch(
        """SELECT version, at, hash, body, sealed FROM events
           WHERE game_key = $1 AND version > $2 AND version <= $3 ORDER BY version""",
        key_of(game_id),
        after,
        min(through, LAST_VERSION),
    )
    return [entry_of(*row) for row in rows]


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
    return {seat: name for seat, name in rows}


async def insert_head(sql: Sql, game_id: str) -> bool:
    """A head at version 0, for the first append of the same transaction. False if it exists."""
    rows = await sql.write(
        """INSERT INTO games (key, id, version, hash) VALUES ($1, $2, 0, $3)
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
    *earlier, last = entries
    if earlier:
        rows[EVENTS] = [_event_row(key, entry) for entry in earlier]
    old_version = before.game.version
    return Append(
        key=key,
        old_version=old_version,
        old_hash=bytes.fromhex(before.hash) if old_version else b"",
        version=last.version,
        at=last.at,
        hash=bytes.fromhex(last.hash),
        body=last.body.decode(),
        sealed=last.sealed.decode() if last.sealed else None,
        turn=after.game.turn,
        wake_at=wake_at,
        idempotency_key=idempotency_key,
        fingerprint=fingerprint,
        rows=rows,
    )


def _event_row(key: int, entry: Entry) -> EventRow:
    hash, sealed = bytes.fromhex(entry.hash), entry.sealed.decode() if entry.sealed else None
    return EventRow(key, entry.version, entry.at, hash, entry.body.decode(), sealed)


async def claim_due(database: Database, now: int, until: int, limit: int) -> list[str]:
    """Ids of games whose timer is due. Other nodes leave them alone until `until`."""
    # Looking first keeps an idle server from writing.
    if not await database.fetch("SELECT 1 FROM games WHERE wake_at <= $1 LIMIT 1", now):
        return []
    async with database.transaction() as tx:
        due = await tx.fetch(
            """SELECT key, id FROM games WHERE wake_at <= $1
               ORDER BY wake_at LIMIT $2 FOR UPDATE SKIP LOCKED""",
            now,
            limit,
        )
        keys = [key for key, _ in due]
        await tx.write("UPDATE games SET wake_at = $1 WHERE key = ANY($2)", until, keys)
    return [game_id for _, game_id in due]


async def set_wake(sql: Sql, stream: Stream, wake_at: int | None) -> None:
    """Only while the game has not moved on: a later append has set its own time."""
    await sql.write(
        "UPDATE games SET wake_at = $1 WHERE key = $2 AND version = $3",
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
