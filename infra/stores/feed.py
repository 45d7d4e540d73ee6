"""All the events of an app's games, in an order that a late commit cannot slip into."""

from manille.domain.chain import Entry
from manille.infra.db.database import Database
from manille.infra.stores.events import entry_of

# Epoch, transaction id, game key and version.
Position = tuple[int, int, int, int]
START: Position = (-1, 0, 0, 0)


async def read_feed(
    database: Database, app: str, after: Position, limit: int
) -> list[tuple[Position, str, Entry]]:
    """Each entry, without its secrets, with its position and its game's id."""
    # Not joins: Postgres plans before it knows the limit, and may then merge whole tables.
    event = "FROM events e WHERE e.game_key = feed.game_key AND e.version = feed.version"
    rows = await database.fetch(
        f"""SELECT epoch, txid, game_key, (SELECT id FROM games g WHERE g.key = feed.game_key),
                   version, (SELECT at {event}), (SELECT hash {event}), (SELECT body {event})
            FROM feed
            WHERE app_id = $1 AND (epoch, txid, game_key, version) > ($2, $3, $4, $5)
              AND {database.feed_horizon}
            ORDER BY epoch, txid, game_key, version LIMIT $6""",
        app,
        *after,
        limit,
    )
    return [
        ((epoch, txid, key, entry[0]), game_id, entry_of([*entry, None]))
        for epoch, txid, key, game_id, *entry in rows
    ]
