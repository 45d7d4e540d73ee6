"""Who listens to which game, as each node has reported it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from manille.infra.db.database import Sql, Transaction


async def add_node(tx: Transaction, node: str, now: int) -> None:
    await tx.write("INSERT INTO presence_nodes (id, seen_at, serial) VALUES ($1, $2, 0)", node, now)


async def renew_node(tx: Transaction, node: str, now: int, serial: int) -> bool:
    """False if the node has been removed."""
    rows = await tx.write(
        "UPDATE presence_nodes SET seen_at = $1, serial = $2 WHERE id = $3 RETURNING id",
        now,
        serial,
        node,
    )
    return bool(rows)


async def report(
    tx: Transaction, node: str, serial: int, players: Mapping[int, Iterable[str]]
) -> None:
    """By game key. A game that all have left keeps an empty row, so that others see the change."""
    await tx.write_many(
        """INSERT INTO presence (game_key, node, serial, players) VALUES ($1, $2, $3, $4)
           ON CONFLICT (game_key, node)
           DO UPDATE SET serial = excluded.serial, players = excluded.players""",
        [(key, node, serial, " ".join(ids)) for key, ids in players.items()],
    )


async def forget_empty(sql: Sql, node: str, through: int) -> None:
    await sql.write(
        "DELETE FROM presence WHERE node = $1 AND serial <= $2 AND players = ''", node, through
    )


async def remove_node(tx: Transaction, node: str) -> None:
    await tx.write("DELETE FROM presence_nodes WHERE id = $1", node)
    await tx.write("DELETE FROM presence WHERE node = $1", node)


async def silent_nodes(sql: Sql, since: int) -> list[str]:
    rows = await sql.fetch("SELECT id FROM presence_nodes WHERE seen_at < $1", since)
    return [node for (node,) in rows]


async def other_nodes(sql: Sql, node: str, since: int) -> dict[str, int]:
    """Each live node's latest serial."""
    rows = await sql.fetch(
        "SELECT id, serial FROM presence_nodes WHERE id <> $1 AND seen_at >= $2", node, since
    )
    return {id: serial for id, serial in rows}


async def changed_games(sql: Sql, node: str, after: int) -> list[int]:
    rows = await sql.fetch(
        "SELECT game_key FROM presence WHERE node = $1 AND serial > $2", node, after
    )
    return [key for (key,) in rows]


async def on_other_nodes(sql: Sql, node: str, since: int, keys: list[int]) -> dict[int, set[str]]:
    """The players, by game key. It gives an empty set for any other key."""
    rows = await sql.fetch(
        """SELECT p.game_key, p.players FROM presence p JOIN presence_nodes n ON n.id = p.node
           WHERE p.game_key = ANY($3) AND n.id <> $1 AND n.seen_at >= $2""",
        node,
        since,
        keys,
    )
    players = defaultdict[int, set[str]](set)
    for key, ids in rows:
        players[key].update(ids.split())
    return players
