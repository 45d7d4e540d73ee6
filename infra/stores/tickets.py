"""The quick-match queue. A player has at most one ticket.

The first release matches every ticket whose `game_id` is null, by the rules that it knows. So a
ticket for a game of a later format waits with an empty `game_id`, which is read as None here.
"""

from msgspec import Struct
from msgspec.structs import astuple

from manille.domain.formats import LATEST_FORMAT
from manille.domain.seats import SEATS, Seat
from manille.infra.db.database import Sql, Transaction, first
from manille.infra.stores.events import key_of

_COLUMNS = "id, player_id, pool, partner, bots_at, created_at, nullif(game_id, ''), seat, format"
_WAITING = "coalesce(game_id, '') = ''"


class StoredTicket(Struct, frozen=True):
    id: str
    player: str
    pool: str
    partner: str | None
    bots_at: int | None
    created_at: int
    game_id: str | None = None
    seat: Seat | None = None
    format: int = 1  # of the game that it asks for


async def ticket_of(sql: Sql, player: str) -> StoredTicket | None:
    rows = await sql.fetch(f"SELECT {_COLUMNS} FROM tickets WHERE player_id = $1", player)
    return first(StoredTicket, rows)


async def lock_ticket_of(tx: Transaction, player: str) -> StoredTicket | None:
    await tx.fetch("SELECT id FROM tickets WHERE player_id = $1 FOR UPDATE", player)
    return await ticket_of(tx, player)


async def is_open_table(sql: Sql, game_key: int) -> bool:
    rows = await sql.fetch(
        "SELECT 1 FROM participants WHERE game_key = $1 AND standing IN ('invited', 'waiting')",
        game_key,
    )
    return bool(rows)


async def replace_ticket(tx: Transaction, ticket: StoredTicket) -> None:
    await delete_ticket(tx, ticket.player)
    await tx.write(
        """INSERT INTO tickets
               (id, player_id, pool, partner, bots_at, created_at, game_id, seat, format)
           VALUES ($1, $2, $3, $4, $5, $6, coalesce($7, CASE WHEN $9 > 1 THEN '' END), $8, $9)""",
        *astuple(ticket),
    )


async def delete_ticket(sql: Sql, player: str) -> None:
    await sql.write("DELETE FROM tickets WHERE player_id = $1", player)


async def set_bots_at(sql: Sql, ticket: str, bots_at: int | None) -> None:
    await sql.write("UPDATE tickets SET bots_at = $1 WHERE id = $2", bots_at, ticket)


async def read_matchable(sql: Sql, since: int, now: int, limit: int) -> list[StoredTicket]:
    """Oldest first, without tickets that cannot make a table yet: those could fill `limit`."""
    rows = await sql.fetch(
        f"""SELECT {_COLUMNS} FROM (
                SELECT *, count(*) OVER alike AS players, min(bots_at) OVER alike AS first_bots_at
                FROM tickets t
                WHERE {_WAITING} AND created_at > $1 AND format <= {LATEST_FORMAT}
                  AND (partner IS NULL OR player_id = (
                      SELECT o.partner FROM tickets o
                      WHERE o.player_id = t.partner AND o.pool = t.pool
                        AND {_WAITING} AND o.created_at > $1))
                WINDOW alike AS (PARTITION BY pool)) AS ready
            WHERE players >= {len(SEATS)} OR first_bots_at <= $2
            ORDER BY created_at LIMIT $3""",
        since,
        now,
        limit,
    )
    return [StoredTicket(*row) for row in rows]


async def lock_waiting(tx: Transaction, ids: list[str]) -> bool:
    """False if any of these tickets is gone or being matched."""
    free = await tx.fetch(
        f"SELECT id FROM tickets WHERE id = ANY($1) AND {_WAITING} FOR UPDATE SKIP LOCKED", ids
    )
    return len(free) == len(ids)


async def give_seats(tx: Transaction, game_id: str, seats: dict[Seat, StoredTicket]) -> None:
    await tx.write_many(
        "UPDATE tickets SET game_id = $1, seat = $2 WHERE id = $3",
        [(game_id, seat, ticket.id) for seat, ticket in seats.items()],
    )


async def break_up_match(tx: Transaction, game_id: str, declined_by: str) -> None:
    """The other tickets wait again, as old as they were."""
    await tx.write(
        "DELETE FROM tickets WHERE player_id = $1 AND game_id = $2", declined_by, game_id
    )
    await tx.write(
        """UPDATE tickets SET game_id = CASE WHEN format > 1 THEN '' END, seat = NULL
           WHERE game_id = $1
             AND player_id IN (SELECT player_id FROM participants WHERE game_key = $2)""",
        game_id,
        key_of(game_id),
    )


async def purge(sql: Sql, before: int) -> None:
    await sql.write("DELETE FROM tickets WHERE created_at < $1", before)
