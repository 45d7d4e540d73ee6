"""The rated games, each with a row for every seat: its result, and the player's skill after it.

Games count in the order of their end, whatever the order in which they came. A game is *stale*
while its skills have yet to be worked out from those before it.
"""

from typing import NamedTuple

from manille.domain.ratings import RatedResult, SeatResult
from manille.domain.seats import Seat
from manille.infra.db.database import Row, Sql, Transaction, first

TABLES = ("rated_seats", "stale_ratings", "ratings", "rating_counts")


class Skill(NamedTuple):
    mu: int
    sigma: int
    games: int


class Moment(NamedTuple):
    """A game's place in the order."""

    ended_at: int
    game_key: int


FIRST, LAST = Moment(-(2**63), 0), Moment(2**63 - 1, 0)


class RatedSeat(NamedTuple):
    moment: Moment
    player: str
    seat: Seat
    result: RatedResult
    skill: Skill | None  # None until it is first worked out


_SEAT = "ended_at, game_key, player_id, seat, result, mu, sigma, games"


def _seat(row: Row) -> RatedSeat:
    at, key, player, seat, result, mu, sigma, games = row
    skill = None if mu is None else Skill(mu, sigma, games)
    return RatedSeat(Moment(at, key), player, seat, result, skill)


async def came_alone(sql: Sql, game_id: str) -> bool:
    """Whether quick match laid this table, with no pair at it."""
    rows = await sql.fetch("SELECT 1 FROM quick_matches WHERE game_id = $1 AND NOT paired", game_id)
    return bool(rows)


async def note_came_alone(sql: Sql, game_id: str) -> None:
    await sql.write(
        "INSERT INTO quick_matches (game_id, paired) VALUES ($1, false) ON CONFLICT DO NOTHING",
        game_id,
    )


async def seats_of(sql: Sql, game_key: int) -> list[RatedSeat]:
    rows = await sql.fetch(f"SELECT {_SEAT} FROM rated_seats WHERE game_key = $1", game_key)
    return [_seat(row) for row in rows]


async def insert_game(tx: Transaction, moment: Moment, results: dict[Seat, SeatResult]) -> None:
    await tx.write_many(
        """INSERT INTO rated_seats (ended_at, game_key, seat, player_id, result)
           VALUES ($1, $2, $3, $4, $5)""",
        [(*moment, seat, *result) for seat, result in results.items()],
    )
    await mark_stale(tx, moment)


async def delete_game(tx: Transaction, moment: Moment) -> None:
    await tx.write("DELETE FROM rated_seats WHERE game_key = $1", moment.game_key)
    await mark_settled(tx, moment)


async def set_skill(tx: Transaction, game_key: int, seat: Seat, skill: Skill) -> None:
    await tx.write(
        "UPDATE rated_seats SET mu = $3, sigma = $4, games = $5 WHERE game_key = $1 AND seat = $2",
        game_key,
        seat,
        *skill,
    )


async def skill_before(sql: Sql, player: str, moment: Moment) -> Skill | None:
    rows = await sql.fetch(
        """SELECT mu, sigma, games FROM rated_seats
           WHERE player_id = $1 AND (ended_at, game_key) < ($2, $3) AND mu IS NOT NULL
           ORDER BY ended_at DESC, game_key DESC LIMIT 1""",
        player,
        *moment,
    )
    return first(Skill, rows)


async def game_after(sql: Sql, player: str, moment: Moment) -> Moment | None:
    rows = await sql.fetch(
        """SELECT ended_at, game_key FROM rated_seats
           WHERE player_id = $1 AND (ended_at, game_key) > ($2, $3)
           ORDER BY ended_at, game_key LIMIT 1""",
        player,
        *moment,
    )
    return first(Moment, rows)


async def history_of(
    sql: Sql, player: str, before: Moment, limit: int
) -> list[tuple[str, RatedSeat]]:
    """Newest first, each with its game's id."""
    rows = await sql.fetch(
        f"""SELECT coalesce((SELECT id FROM games g WHERE g.key = game_key), ''), {_SEAT}
            FROM rated_seats
            WHERE player_id = $1 AND (ended_at, game_key) < ($2, $3) AND mu IS NOT NULL
            ORDER BY ended_at DESC, game_key DESC LIMIT $4""",
        player,
        *before,
        limit,
    )
    return [(game_id, _seat(rest)) for game_id, *rest in rows]


async def first_stale(sql: Sql) -> Moment | None:
    query = "SELECT ended_at, game_key FROM stale_ratings ORDER BY ended_at, game_key LIMIT 1"
    return first(Moment, await sql.fetch(query))


async def mark_stale(tx: Transaction, moment: Moment) -> None:
    await tx.write(
        "INSERT INTO stale_ratings (ended_at, game_key) VALUES ($1, $2) ON CONFLICT DO NOTHING",
        *moment,
    )


async def mark_settled(tx: Transaction, moment: Moment) -> None:
    await tx.write("DELETE FROM stale_ratings WHERE ended_at = $1 AND game_key = $2", *moment)


async def games_after(sql: Sql, after: Moment, limit: int) -> list[Moment]:
    rows = await sql.fetch(
        """SELECT ended_at, game_key FROM rated_seats
           WHERE seat = 'north' AND (ended_at, game_key) > ($1, $2)
           ORDER BY ended_at, game_key LIMIT $3""",
        *after,
        limit,
    )
    return [Moment(*row) for row in rows]


async def clear(tx: Transaction) -> None:
    for table in TABLES:
        await tx.write(f"DELETE FROM {table}")
