"""A game at any version, replayed from the nearest deal.

The first reader of a game's past replays it once, in slices, and leaves a snapshot at each deal.
Like any cached snapshot these are guesses, which are checked against the stored hash.
"""

import asyncio
from bisect import bisect_right
from dataclasses import dataclass, field

from manille.domain.chain import Entry, Snapshot, catch_up, link, new_stream
from manille.domain.times import format_time
from manille.infra.db.database import Database
from manille.infra.sized import Sized
from manille.infra.stores.events import LAST_VERSION, read_entries
from manille.service.api.long_work import ENTRIES_IN_A_REQUEST, LongWork, pause
from manille.service.games.access import no_such_game

CACHE_BYTES = 32 * 2**20
SLICE = 100  # entries, which take under a millisecond
# So many entries need no turn in the queue: after a restart, every table is cold at once.
ORDINARY_GAME = 1000
_LONGEST_GAP = 64  # between snapshots, also at a table where people only sit down and leave
_SNAPSHOT_BYTES, _PREPARED_DEAL_BYTES = 2000, 700


@dataclass
class Timeline:
    marks: list[Snapshot]  # in order, from the empty game
    starts: list[Snapshot] = field(default_factory=list)  # just before each deal was dealt
    deals: list[Snapshot] = field(default_factory=list)  # just after each deal was scored

    @property
    def size(self) -> int:
        prepared = self.marks[-1].game.created.prepared
        return len(self.marks) * _SNAPSHOT_BYTES + prepared * _PREPARED_DEAL_BYTES

    def nearest(self, version: int) -> Snapshot:
        return self.marks[bisect_right(self.marks, version, key=lambda mark: mark.version) - 1]

    def replay(self, snapshot: Snapshot, entries: list[Entry]) -> Snapshot:
        """Several readers may pass the same entries: the first leaves the snapshots."""
        for entry in entries:
            before, snapshot = snapshot, catch_up(snapshot, (entry,))
            game, gap = snapshot.game, entry.version - self.marks[-1].version
            if gap <= 0:
                continue
            if game.deals_dealt > len(self.starts):
                self.starts.append(before)
            if game.last_deal and game.last_deal.deal > len(self.deals):
                self.deals.append(snapshot)
                self.marks.append(snapshot)
            elif gap >= _LONGEST_GAP or entry.version == 2:  # past the first, which can be large
                self.marks.append(snapshot)
        return snapshot


class Timelines:
    def __init__(self, database: Database, long_work: LongWork) -> None:
        self._database = database
        self._long_work = long_work
        self._cache = Sized[str, Timeline](CACHE_BYTES)
        database.on_new_epoch.append(self._cache.clear)

    async def at(self, game_id: str, version: int = LAST_VERSION) -> Snapshot:
        """The game at that version, or at its last if that is earlier."""
        _, snapshot = await self._reach(game_id, version)
        return snapshot

    async def of(self, snapshot: Snapshot) -> Timeline:
        """It has every deal of `snapshot`, and may have later ones."""
        timeline, _ = await self._reach(snapshot.id, snapshot.version)
        return timeline

    async def _reach(self, game_id: str, version: int) -> tuple[Timeline, Snapshot]:
        timeline = self._cache.get(game_id) or Timeline([new_stream(game_id)])
        start = timeline.nearest(version)
        snapshot = await self._step(timeline, start, min(version, start.version + ORDINARY_GAME))
        is_long = snapshot is not None and snapshot.version == start.version + ORDINARY_GAME
        # A cold table that only plays on has no use for its past.
        if snapshot and (is_long or version < LAST_VERSION):
            self._cache.put(game_id, timeline, timeline.size)
        if snapshot and is_long and snapshot.version < version:
            async with self._long_work.turn():
                snapshot = await self._walk(timeline, snapshot, version)
        if snapshot is None:  # the database has gone back to an earlier time
            self._cache.forget(game_id)
            return await self._reach(game_id, version)
        return timeline, snapshot

    async def _walk(self, timeline: Timeline, snapshot: Snapshot, version: int) -> Snapshot | None:
        while True:
            await pause()
            # Another reader may have gone further meanwhile.
            start = max(snapshot, timeline.nearest(version), key=lambda each: each.version)
            through = min(version, start.version + SLICE)
            reached = await self._step(timeline, start, through)
            self._cache.put(snapshot.id, timeline, timeline.size)
            if reached is None or reached.version == version or reached.version < through:
                return reached
            snapshot = reached

    async def _step(self, timeline: Timeline, start: Snapshot, through: int) -> Snapshot | None:
        """None if the database does not have `start`."""
        entries = await read_entries(self._database, start.id, start.version - 1, through)
        if not start.version:
            # Rows are found by a short digest of the id, so check that they are this very game's.
            if not entries or not follows(start.id, entries[0]):
                raise no_such_game()
        elif not entries or entries.pop(0).hash != start.hash:
            return None
        self._long_work.limits.charge(len(entries) // ENTRIES_IN_A_REQUEST)
        snapshot = start
        for place in range(0, len(entries), SLICE):
            if place:
                await asyncio.sleep(0)
            snapshot = timeline.replay(snapshot, entries[place : place + SLICE])
        return snapshot


def follows(previous: str, entry: Entry) -> bool:
    return entry.hash == link(previous, entry.version, format_time(entry.at), entry.body)
