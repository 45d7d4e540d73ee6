"""An append: a game's head moves, and rows are written with it, all or none."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from msgspec import Struct


@dataclass(frozen=True, eq=False)
class Effect:
    """A kind of row that is written only if its game's head moves.

    In `sql`, `{rows}` is the new rows as table `n`, `{moved}` the condition that keeps those of
    games that moved, and `{txid}` a number that orders transactions.
    """

    columns: dict[str, str]
    sql: str


def _insert(table: str, columns: str, *, replacing_on: str = "") -> Effect:
    types = dict(column.split() for column in f"game_key bigint, {columns}".split(","))
    sql = f"INSERT INTO {table} ({', '.join(types)}) SELECT * FROM {{rows}} WHERE {{moved}}"
    if replacing_on:
        updates = ", ".join(f"{name} = excluded.{name}" for name in types if name != "game_key")
        sql += f" ON CONFLICT ({replacing_on}) DO UPDATE SET {updates}"
    return Effect(types, sql)


EVENTS = _insert("events", "version integer, at bigint, hash bytea, body text, sealed text")
SIGNATURES = _insert("signatures", "public_key text, value text")
GUESTS = _insert("guests", "seat text, name text, typed_by text")
LISTINGS = _insert(
    "listings",
    "created_at bigint, in_lobby boolean, opened_by text, summary text",
    replacing_on="game_key",
)
PARTICIPANTS = _insert(
    "participants",
    "player_id text, created_at bigint, standing text, seat text, partner text,"
    "left_opponent text, right_opponent text, result text",
    replacing_on="game_key, player_id",
)
DEAL_RESULTS = _insert(
    "deal_results",
    "deal integer, dealer text, trump text, blind boolean, tapped_by text,"
    "double_tapped_by text, dealer_points integer, balance bigint",
    replacing_on="game_key, deal",
)
FEED = Effect(
    {"game_key": "bigint", "version": "integer", "app_id": "text"},
    """INSERT INTO feed (app_id, epoch, txid, game_key, version)
       SELECT app_id, (SELECT feed_epoch FROM installation), {txid}, game_key, version
       FROM {rows} WHERE {moved}""",
)
NOTICES = Effect(
    {"game_key": "bigint", "app_id": "text", "id": "text", "type": "text"}
    | {"payload": "text", "at": "bigint"},
    """INSERT INTO deliveries (webhook_id, notice_id, payload, created_at, next_at)
       SELECT w.id, n.id, n.payload, n.at, n.at
       FROM {rows} JOIN webhooks w ON w.app_id = n.app_id
       WHERE {moved} AND w.active AND w.types LIKE '%' || n.type || '%'""",
)

# A fixed order, so that one set of effects always makes the same statement.
EFFECTS = (
    EVENTS,
    SIGNATURES,
    GUESTS,
    LISTINGS,
    PARTICIPANTS,
    DEAL_RESULTS,
    FEED,
    NOTICES,
)

Rows = dict[Effect, list[tuple[Any, ...]]]


class Append(Struct, gc=False):
    """Moves the head from the old version and hash, unless `once` is a key that is already used.

    It holds the new head's own event and the key, so that a plain move needs no `rows`.
    """

    key: int
    old_version: int
    old_hash: bytes
    version: int
    at: int
    hash: bytes
    body: str
    sealed: str | None
    turn: str | None
    wake_at: int | None
    once: int | None
    fingerprint: int | None
    rows: Rows


def rows_of(batch: Sequence[Append]) -> Rows:
    """The rows of all the appends, by effect, in the order of EFFECTS."""
    found: Rows = {}
    for append in batch:
        for effect, rows in append.rows.items():
            found.setdefault(effect, []).extend(rows)
    return {effect: found[effect] for effect in EFFECTS if found.get(effect)}
