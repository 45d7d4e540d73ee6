"""Reading the projections: lists of games, and statistics."""

from collections.abc import Sequence

from manille.infra.db.database import Row, Sql

# Lists run newest first. A position is a creation time and a game key.
Position = tuple[int, int]

_ACTIVE = "p.standing IN ('invited', 'waiting', 'playing')"
_FILTERS = {
    "status": "p.standing = $?",
    "partner": "p.partner = $?",
    "opponent": "$? IN (p.left_opponent, p.right_opponent)",
    "since": "p.created_at >= $?",
}


async def lobby(sql: Sql, before: Position, limit: int) -> Sequence[Row]:
    """Rows of creation time, game key and summary."""
    return await sql.fetch(
        """SELECT created_at, game_key, summary FROM listings
           WHERE in_lobby AND (created_at, game_key) < ($1, $2)
           ORDER BY created_at DESC, game_key DESC LIMIT $3""",
        *before,
        limit,
    )


async def games_of(
    sql: Sql, player: str, before: Position, limit: int, **filters: str | int | None
) -> Sequence[Row]:
    """Rows of creation time, game key, summary and the player's seat."""
    # As a second upper bound, SQLite would not seek to it in the index.
    if (until := filters.pop("until", None)) is not None:
        before = min(before, (int(until), -(2**63)))
    given = {name: value for name, value in filters.items() if value is not None}
    conditions = "".join(
        f" AND {_FILTERS[name].replace('?', str(place))}" for place, name in enumerate(given, 5)
    )
    return await sql.fetch(
        f"""SELECT p.created_at, p.game_key,
                   (SELECT summary FROM listings l WHERE l.game_key = p.game_key), p.seat
            FROM participants p
            WHERE p.player_id = $1 AND (p.created_at, p.game_key) < ($2, $3)
              AND p.seat IS NOT NULL {conditions}
            ORDER BY p.created_at DESC, p.game_key DESC LIMIT $4""",
        player,
        *before,
        limit,
        *given.values(),
    )


async def active_games_of(sql: Sql, player: str, limit: int) -> Sequence[Row]:
    """Rows of summary, the player's seat and whose turn it is. Their own turns come first."""
    return await sql.fetch(
        f"""SELECT (SELECT summary FROM listings l WHERE l.game_key = mine.game_key), seat, turn
            FROM (SELECT p.game_key, p.created_at, p.seat,
                         (SELECT turn FROM games g WHERE g.key = p.game_key) AS turn
                  FROM participants p WHERE p.player_id = $1 AND {_ACTIVE}) AS mine
            ORDER BY CASE WHEN seat = turn THEN 0 WHEN seat IS NULL THEN 1 ELSE 2 END,
                     created_at DESC, game_key DESC
            LIMIT $2""",
        player,
        limit,
    )


async def seated_in(sql: Sql, player: str) -> list[str]:
    """The ids of the unfinished games in which a player has a seat."""
    rows = await sql.fetch(
        f"""SELECT (SELECT id FROM games g WHERE g.key = p.game_key) FROM participants p
            WHERE p.player_id = $1 AND {_ACTIVE} AND p.seat IS NOT NULL""",
        player,
    )
    return [game_id for (game_id,) in rows]


async def count_open_tables(sql: Sql, opened_by: str) -> int:
    [(count,)] = await sql.fetch("SELECT count(*) FROM listings WHERE opened_by = $1", opened_by)
    return int(count)


async def results_of(sql: Sql, player: str) -> dict[str, int]:
    rows = await sql.fetch(
        """SELECT result, count(*) FROM participants
           WHERE player_id = $1 AND result IS NOT NULL GROUP BY result""",
        player,
    )
    return {result: count for result, count in rows}


async def deals_of(sql: Sql, player: str) -> Sequence[Row]:
    """A player's deals, in groups of alike ones.

    Rows of seat, dealer, trump, blind, whether they tapped, whether they double-tapped, then for
    the dealer's team: the sign of the balance, the deals, the points counted and the balance.
    """
    return await sql.fetch(
        """SELECT p.seat, d.dealer, d.trump, d.blind,
                  d.tapped_by = p.seat, d.double_tapped_by = p.seat,
                  CASE WHEN d.balance > 0 THEN 1 WHEN d.balance < 0 THEN -1 ELSE 0 END,
                  count(*), sum(d.dealer_points), sum(d.balance)
           FROM participants p JOIN deal_results d ON d.game_key = p.game_key
           WHERE p.player_id = $1 AND p.result IS NOT NULL
           GROUP BY 1, 2, 3, 4, 5, 6, 7""",
        player,
    )
