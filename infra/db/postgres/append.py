"""A batch of appends as one Postgres statement."""

from collections.abc import Sequence
from functools import cache
from itertools import count

from msgspec.structs import astuple

from manille.infra.db.appends import EVENTS, Append, Effect, rows_of

# A head that another transaction holds counts as a conflict. Waiting for it would stall the other
# games of the batch, and could deadlock with another node's batch.
# wake_at only ever comes forward here: while it keeps its value, no index needs an update.
_MOVE_HEADS = """
WITH locked AS MATERIALIZED (
    SELECT n.*
    FROM unnest($1::head_move[]) AS n,
         LATERAL (SELECT FROM games g
                  WHERE g.key = n.key AND g.version = n.old_version AND g.hash = n.old_hash
                  FOR NO KEY UPDATE SKIP LOCKED) AS head
    WHERE (SELECT true FROM idempotency i WHERE i.key = n.once) IS NULL
), moved AS (
    UPDATE games g
    SET version = n.version, hash = n.hash, turn = n.turn,
        wake_at = CASE WHEN n.wake_at IS NOT NULL THEN least(g.wake_at, n.wake_at) END
    FROM locked n
    WHERE g.key = n.key AND g.key = ANY(ARRAY(SELECT key FROM locked))
    RETURNING n.*
), last_events AS (
    INSERT INTO events (game_key, version, at, hash, body, sealed)
    SELECT key, version, at, hash, body, sealed FROM moved
), used_keys AS (
    INSERT INTO idempotency (key, fingerprint, minute, version)
    SELECT once, fingerprint, at / 60000, version FROM moved WHERE once IS NOT NULL
)"""


def append_statement(batch: Sequence[Append]) -> tuple[str, Sequence[object]]:
    """The statement gives one value: the keys of the games that moved."""
    rows = rows_of(batch)
    args: list[object] = [[astuple(append)[:-1] for append in batch]]
    for effect, effect_rows in rows.items():
        args += [effect_rows] if effect is EVENTS else zip(*effect_rows, strict=True)
    return _statement(tuple(rows)), args


@cache
def _statement(effects: tuple[Effect, ...]) -> str:
    parts, number = [_MOVE_HEADS], count(2)
    for place, effect in enumerate(effects):
        kinds = ["new_event"] if effect is EVENTS else effect.columns.values()
        arrays = ", ".join(f"${next(number)}::{kind}[]" for kind in kinds)
        sql = effect.sql.format(
            rows=f"unnest({arrays}) AS n({', '.join(effect.columns)})",
            moved="n.game_key = ANY(ARRAY(SELECT key FROM moved))",
            txid="pg_current_xact_id()::text::bigint",
        )
        parts.append(f"effect_{place} AS ({sql})")
    return ",\n".join(parts) + "\nSELECT ARRAY(SELECT key FROM moved)"
