"""The idempotency keys of requests that succeeded."""

from typing import NamedTuple

from manille.infra.db.appends import minute_of
from manille.infra.db.database import Sql, first

KEPT_MINUTES = 25 * 60


class UsedKey(NamedTuple):
    fingerprint: int  # of the request that first came with the key
    version: int  # of the game after that request
    answer: str | None


async def find(sql: Sql, key: int) -> UsedKey | None:
    rows = await sql.fetch(
        "SELECT fingerprint, version, answer FROM idempotency WHERE key = $1", key
    )
    return first(UsedKey, rows)


async def claim(sql: Sql, key: int, fingerprint: int, now: int) -> bool:
    """Take a key, waiting for any other transaction that has it. False if it is used."""
    rows = await sql.write(
        "INSERT INTO idempotency VALUES ($1, $2, $3, 0, NULL) ON CONFLICT DO NOTHING RETURNING key",
        key,
        fingerprint,
        minute_of(now),
    )
    return bool(rows)


async def settle(sql: Sql, key: int, version: int, answer: str) -> None:
    await sql.write(
        "UPDATE idempotency SET version = $1, answer = $2 WHERE key = $3", version, answer, key
    )


async def purge(sql: Sql, now: int, limit: int) -> int:
    rows = await sql.write(
        """DELETE FROM idempotency WHERE key IN (
               SELECT key FROM idempotency WHERE minute < $1 LIMIT $2 FOR UPDATE SKIP LOCKED)
           RETURNING key""",
        minute_of(now) - KEPT_MINUTES,
        limit,
    )
    return len(rows)
