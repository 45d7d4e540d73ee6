"""What a bot remembers: the public events of the deal under way."""

from manille.domain.chain import Snapshot
from manille.domain.events import Event
from manille.infra.db.database import Database
from manille.infra.stores.events import read_entries

_LONGEST_DEAL = 56  # events: the deal, the calls, the cards, and each seat's return and takeover


async def read_this_deal(database: Database, snapshot: Snapshot) -> list[Event]:
    """They reach back to the deal's `Dealt` at least."""
    reach = _LONGEST_DEAL + 2 * sum(snapshot.game.absences.values())
    entries = await read_entries(database, snapshot.id, snapshot.version - reach, snapshot.version)
    return [entry.public_event() for entry in entries]
