"""All the events of an app's games, in an order that a late commit cannot slip into."""

from manille.domain.chain import Entry
from manille.infra.database import Database
from manille.infra.event_store import entry_of

# Epoch, transaction id, game key and version.
Position = tuple[int, int, int, int]
START: Position = (-1, 0, 0, 0)


async def read_feed(
    database: Database, app: str, after: Position, limit: int
) -> list[tuple[Position, str, Entry]]:
    """Each entry, without its secrets, with its position and its game's id."""
    rows = await database.fetch(
        f"""SELECT f.epoch, f.txid, f.game_key, g.id, e.version, e.at, e.hash, e.body
            FROM (SELECT * FROM feed
                  WHERE app_id = $1 AND (epoch, txid, game_key, version) > ($2, $3, $4, $5)
                    AND {database.feed_horizon}
                  ORDER BY epoch, txid, game_key, version LIMIT $6) AS f
            JOIN games g ON g.key = f.game_key
            JOIN events e ON e.game_key = f.game_key AND e.version = f.version
            ORDER BY f.epoch, f.txid, f.game_key, f.version""",
        app,
        *after,
        limit,
    )
    return [
        ((epoch, txid, key, entry[0]), game_id, entry_of([*entry, None]))
        for epoch, txid, key, game_id, *entry in rows
    ]
