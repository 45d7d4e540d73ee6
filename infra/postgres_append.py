"""A batch of appends as one Postgres statement."""

from collections.abc import Sequence
from functools import cache
from itertools import count

from msgspec.structs import astuple

from manille.infra.appends import Append, Effect, rows_of

_HEAD_COLUMNS = 8

# A head that another transaction holds counts as a conflict. Waiting for it would stall the other
# games of the batch, and could deadlock with another node's batch.
# wake_at only ever comes forward here: while it keeps its value, no index needs an update.
_MOVE_HEADS = """
WITH locked AS MATERIALIZED (
    SELECT n.*
    FROM unnest($1::bigint[], $2::integer[], $3::bytea[], $4::integer[], $5::bytea[], $6::text[],
                $7::bigint[], $8::bigint[])
         AS n(key, old_version, old_hash, version, hash, turn, wake_at, once),
         LATERAL (SELECT FROM games g
                  WHERE g.key = n.key AND g.version = n.old_version AND g.hash = n.old_hash
                  FOR NO KEY UPDATE SKIP LOCKED) AS head
    WHERE (SELECT true FROM idempotency i WHERE i.key = n.once) IS NULL
), moved AS (
    UPDATE games g
    SET version = n.version, hash = n.hash, turn = n.turn,
        wake_at = CASE WHEN n.wake_at IS NOT NULL THEN least(g.wake_at, n.wake_at) END
    FROM locked n
    WHERE g.key = n.key AND g.key = ANY($1)
    RETURNING g.key
)"""


def append_statement(batch: Sequence[Append]) -> tuple[str, Sequence[object]]:
    """The statement gives one value: the keys of the games that moved."""
    rows = rows_of(batch)
    args = list(zip(*map(astuple, batch), strict=True))[:_HEAD_COLUMNS]
    for effect_rows in rows.values():
        args += zip(*effect_rows, strict=True)
    return _statement(tuple(rows)), args


@cache
def _statement(effects: tuple[Effect, ...]) -> str:
    parts, number = [_MOVE_HEADS], count(_HEAD_COLUMNS + 1)
    for place, effect in enumerate(effects):
        arrays = ", ".join(f"${next(number)}::{kind}[]" for kind in effect.columns.values())
        sql = effect.sql.format(
            rows=f"unnest({arrays}) AS n({', '.join(effect.columns)})",
            moved="n.game_key = ANY(ARRAY(SELECT key FROM moved))",
            txid="pg_current_xact_id()::text::bigint",
        )
        parts.append(f"effect_{place} AS ({sql})")
    return ",\n".join(parts) + "\nSELECT ARRAY(SELECT key FROM moved)"
