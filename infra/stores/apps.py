"""Apps and their API keys."""

from typing import NamedTuple

from manille.infra.db.database import Sql, Transaction, first
from manille.infra.stores.players import note_change


class KeyOwner(NamedTuple):
    key_id: str
    app: str


class StoredKey(NamedTuple):
    id: str
    app_name: str
    app: str
    created_at: int
    revoked_at: int | None


async def ensure_app(tx: Transaction, name: str, new_id: str, now: int) -> str:
    """The id of the app with this name, which is made if it is new."""
    await tx.write("INSERT INTO apps VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", new_id, name, now)
    [(app_id,)] = await tx.fetch("SELECT id FROM apps WHERE name = $1", name)
    return str(app_id)


async def insert_key(sql: Sql, key_id: str, app_id: str, hash: bytes, now: int) -> None:
    await sql.write("INSERT INTO api_keys VALUES ($1, $2, $3, $4, NULL)", key_id, app_id, hash, now)


async def find_key(sql: Sql, hash: bytes) -> KeyOwner | None:
    rows = await sql.fetch(
        "SELECT id, app_id FROM api_keys WHERE hash = $1 AND revoked_at IS NULL", hash
    )
    return first(KeyOwner, rows)


async def list_keys(sql: Sql) -> list[StoredKey]:
    rows = await sql.fetch(
        """SELECT k.id, a.name, a.id, k.created_at, k.revoked_at
           FROM api_keys k JOIN apps a ON a.id = k.app_id ORDER BY a.name, k.created_at"""
    )
    return [StoredKey(*row) for row in rows]


async def revoke_key(tx: Transaction, key_id: str, now: int) -> None:
    [(app_id,)] = await tx.write(
        "UPDATE api_keys SET revoked_at = coalesce(revoked_at, $1) WHERE id = $2 RETURNING app_id",
        now,
        key_id,
    )
    await note_change(tx, app_id)


async def lock_app(tx: Transaction, app: str) -> None:
    """Lock an app until the commit, so that two requests cannot both pass one of its caps."""
    await tx.fetch("SELECT id FROM apps WHERE id = $1 FOR UPDATE", app)
