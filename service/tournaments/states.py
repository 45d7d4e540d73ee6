"""A tournament's current state: what this process last saw, caught up with the database."""

from collections.abc import AsyncIterator

from manille.domain.chain import Entry, link
from manille.domain.times import format_time
from manille.domain.tournaments.chain import TournamentSnapshot, catch_up, new_chain
from manille.infra.db.appends import TOURNAMENTS
from manille.infra.db.database import Database, Sql
from manille.infra.recent import Recent
from manille.infra.stores.events import LAST_VERSION, read_entries
from manille.service.api.caller import Caller
from manille.service.api.long_work import LongWork, pause
from manille.service.tournaments.access import check_visible, no_such_tournament

TOURNAMENTS_IN_PROCESS = 500
KEPT_SECONDS = 1800  # a round on paper passes with no change
_PAGE = 100


async def pages(
    sql: Sql, tournament_id: str, after: int = 0, through: int = LAST_VERSION
) -> AsyncIterator[list[Entry]]:
    while after < through:
        last = min(after + _PAGE, through)
        page = await read_entries(sql, tournament_id, after, last, TOURNAMENTS)
        yield page
        if len(page) < last - after:
            return
        after = last
        await pause()


class TournamentStates:
    def __init__(self, database: Database, long_work: LongWork) -> None:
        self._database, self._long_work = database, long_work
        self._recent = Recent[str, TournamentSnapshot](TOURNAMENTS_IN_PROCESS, KEPT_SECONDS)

    async def visible(self, tournament_id: str, caller: Caller) -> TournamentSnapshot:
        snapshot = await self.current(tournament_id)
        check_visible(snapshot.state, caller)
        return snapshot

    async def current(self, tournament_id: str) -> TournamentSnapshot:
        snapshot, more = await self._step(self._database, tournament_id)
        if not more:
            return snapshot
        async with self._long_work.turn(patient=True):
            return await self.within(self._database, tournament_id)

    async def within(self, sql: Sql, tournament_id: str) -> TournamentSnapshot:
        """As `current`, for a transaction that has not written to this tournament."""
        while True:
            snapshot, more = await self._step(sql, tournament_id)
            if not more:
                return snapshot
            await pause()

    async def at(self, current: TournamentSnapshot, version: int) -> TournamentSnapshot:
        if version == current.version:
            return current
        snapshot = new_chain(current.id)
        async with self._long_work.turn(cost=version // _PAGE):
            async for page in pages(self._database, current.id, through=version):
                snapshot = catch_up(snapshot, page)
        return snapshot

    def keep(self, snapshot: TournamentSnapshot) -> None:
        known = self._recent.get(snapshot.id)
        if known is None or known.version < snapshot.version:
            self._recent.put(snapshot.id, snapshot)

    async def _step(self, sql: Sql, id: str) -> tuple[TournamentSnapshot, bool]:
        """Replay one page, and say whether more may follow. Those who load at once share it."""
        known = self._recent.get(id) or new_chain(id)
        last = known.version + _PAGE
        entries = await read_entries(sql, id, known.version - 1, last, TOURNAMENTS)
        if not known.version:
            # Rows are found by a short digest of the id, so check that they are this one's.
            if not entries or entries[0].hash != _first_hash(id, entries[0]):
                raise no_such_tournament()
        elif not entries or entries.pop(0).hash != known.hash:  # the database has gone back
            self._recent.forget(id)
            return known, True
        snapshot = catch_up(known, entries)
        self.keep(snapshot)
        return snapshot, snapshot.version == last


def _first_hash(id: str, entry: Entry) -> str:
    return link(id, entry.version, format_time(entry.at), entry.body)
