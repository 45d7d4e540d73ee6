"""What apps and the operator have ruled: who was suspended or reinstated, and what was voided."""

from typing import Literal, NamedTuple

from manille.infra.db.database import Sql

_COLUMNS = "id, ruled_at, action, key_id, player_id, game_id"


class Ruling(NamedTuple):
    id: str
    at: int
    action: Literal["suspend", "reinstate", "void"]
    key_id: str | None  # None for the operator
    player: str | None = None
    game: str | None = None


async def insert_ruling(sql: Sql, ruling: Ruling) -> None:
    await sql.write(
        f"INSERT INTO rulings ({_COLUMNS}) VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING",
        *ruling,
    )


async def latest(sql: Sql, subject: str | None, limit: int) -> list[Ruling]:
    """Newest first. `subject` is the id of a player or of a game."""
    rows = await sql.fetch(
        f"""SELECT {_COLUMNS} FROM rulings WHERE $1 IN ('', player_id, game_id)
            ORDER BY ruled_at DESC, id LIMIT $2""",
        subject or "",
        limit,
    )
    return [Ruling(*row) for row in rows]
