"""The games of duplicate rounds that are still in play. A rating would tell who won them."""

from manille.infra.db.database import Sql, Transaction


def is_not_withheld(table: str) -> str:
    """A condition on a row of `table`, which has a `game_key`."""
    return f"NOT EXISTS (SELECT 1 FROM withheld_games w WHERE w.game_key = {table}.game_key)"


async def read_withheld(sql: Sql, tournament_key: int) -> set[int]:
    query = "SELECT game_key FROM withheld_games WHERE tournament_key = $1"
    return {key for (key,) in await sql.fetch(query, tournament_key)}


async def set_withheld(tx: Transaction, tournament_key: int, game_keys: set[int]) -> None:
    stored = await read_withheld(tx, tournament_key)
    if released := stored - game_keys:
        await tx.write("DELETE FROM withheld_games WHERE game_key = ANY($1)", list(released))
    await tx.write_many(
        """INSERT INTO withheld_games (game_key, tournament_key) VALUES ($1, $2)
           ON CONFLICT (game_key) DO UPDATE SET tournament_key = excluded.tournament_key""",
        [(key, tournament_key) for key in game_keys - stored],
    )
