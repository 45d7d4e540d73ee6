"""Changing a tournament. It goes through the same append as a move, in a transaction of its own.

That transaction also holds what must agree with the change: names, lists, and online games.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from time import monotonic
from weakref import WeakValueDictionary

from msgspec import Struct

from manille.domain.chain import Entry
from manille.domain.tournaments.chain import TournamentSnapshot, extend
from manille.domain.tournaments.decide import decide_all
from manille.domain.tournaments.events import GameScored, TournamentEvent
from manille.domain.tournaments.record import signed_message
from manille.domain.tournaments.tournament import Tournament
from manille.infra.db.appends import TOURNAMENTS, Append, Rows
from manille.infra.db.database import Database, Transaction, Unavailable
from manille.infra.signing import Signer
from manille.infra.stores import players, tournaments
from manille.infra.stores.events import append_to, key_of
from manille.infra.stores.tournaments import StoredName
from manille.infra.stores.withheld import set_withheld
from manille.service.api.caller import unauthenticated
from manille.service.api.idempotency import IdempotencyKey, first_outcome
from manille.service.games.writer import Written, tell
from manille.service.home.rounds import call_to_round
from manille.service.runtime.clock import Clock
from manille.service.runtime.metrics import CONFLICTS
from manille.service.tournaments.calls import calls_of
from manille.service.tournaments.held_back import (
    closed_games,
    late_feed,
    opened_games,
    post_endings,
)
from manille.service.tournaments.online import OnlineGames
from manille.service.tournaments.projections import next_duty, project
from manille.service.tournaments.states import TournamentStates


class Proposal(Struct):
    """Changes for `decide`, and the names to store with them. None erases a name."""

    changes: Sequence[TournamentEvent]
    names: dict[str, StoredName | None] = {}


class Changed(Struct):
    """A tournament after an append, and the games that were written with it."""

    snapshot: TournamentSnapshot
    games: list[Written]


class HeadMoved(Unavailable):
    """Another writer came first. Raising it undoes the transaction."""


Judge = Callable[[TournamentSnapshot], Awaitable[Proposal]]  # may raise a Refusal
Authorise = Callable[[Tournament], object]  # raises a Refusal


def proposing(*changes: TournamentEvent) -> Judge:
    """For changes that do not depend on the state."""

    async def judge(snapshot: TournamentSnapshot) -> Proposal:
        return Proposal(changes)

    return judge


def append_of(
    before: TournamentSnapshot,
    after: TournamentSnapshot,
    entries: Sequence[Entry],
    rows: Rows,
    key: IdempotencyKey | None = None,
) -> Append:
    append = append_to(TOURNAMENTS, key_of(after.id), before.hash, entries, rows)
    append.wake_at = next_duty(after)
    if key:
        append.idempotency_key, append.fingerprint = key.key, key.fingerprint
    return append


@dataclass
class TournamentWriter:
    database: Database
    states: TournamentStates
    online: OnlineGames
    signer: Signer
    clock: Clock
    patience_seconds: float
    on_commit: list[Callable[[TournamentSnapshot], object]] = field(default_factory=list)
    _turns: WeakValueDictionary[str, asyncio.Lock] = field(default_factory=WeakValueDictionary)

    async def change(
        self,
        tournament_id: str,
        judge: Judge,
        authorise: Authorise = lambda state: None,
        key: IdempotencyKey | None = None,
    ) -> TournamentSnapshot:
        """Append what `judge` proposes and `decide` allows, and give the tournament after it.

        Only the database decides between writers. Those of one process also take turns, since
        a whole hall enters at once and all but one would lose each race.
        """
        authorise((await self.states.current(tournament_id)).state)  # strangers never queue
        async with self._turns.setdefault(tournament_id, asyncio.Lock()):
            stuck_on, give_up = "", 0.0
            while True:
                snapshot = await self.states.current(tournament_id)
                authorise(snapshot.state)
                if first := await first_outcome(self.database, key):
                    return await self.states.at(snapshot, first.version)
                if snapshot.hash != stuck_on:
                    stuck_on, give_up = snapshot.hash, monotonic() + self.patience_seconds
                proposal = await judge(snapshot)
                if not (events := decide_all(snapshot.state, proposal.changes)):
                    return snapshot
                try:
                    async with self.database.transaction() as tx:
                        changed = await self.append(tx, snapshot, events, proposal.names, key)
                except HeadMoved:
                    CONFLICTS.inc()
                    if monotonic() > give_up:
                        raise
                    await asyncio.sleep(0.005)
                else:
                    self.announce(changed)
                    return changed.snapshot

    async def append(
        self,
        tx: Transaction,
        before: TournamentSnapshot,
        events: Sequence[TournamentEvent],
        names: dict[str, StoredName | None],
        key: IdempotencyKey | None = None,
    ) -> Changed:
        """Write events that were decided, to `announce` after the commit. Raises HeadMoved."""
        after, entries = extend(before, events, self.clock())
        stopped = await self.online.stop(tx, before, after)
        opened = opened_games(before, after)
        append = append_of(before, after, entries, late_feed(after, opened), key)
        if not await tx.append([append]):
            raise HeadMoved("the tournament is locked")
        for typist in {name.typed_by for name in names.values() if name and name.typed_by}:
            if not await players.lock_player(tx, typist):  # or these would outlive their erasure
                raise unauthenticated()
        if names:
            await tournaments.write_names(tx, append.key, names)
        if (closed := closed_games(after.state)) != closed_games(before.state):
            await set_withheld(tx, append.key, closed)
        if opened:
            await post_endings(tx, after, opened)
        if after.state.ended:
            signature = self.signer.sign(signed_message(after.id, after.version, after.hash))
            await tournaments.add_signature(tx, append.key, after.version, signature)
        # Most changes are a score, which changes no list and sends nobody to another table.
        if after.state.ended or not all(isinstance(event, GameScored) for event in events):
            await self._project(tx, before, after)
        return Changed(after, stopped + await self.online.lay(tx, after, events))

    async def _project(
        self, tx: Transaction, before: TournamentSnapshot, after: TournamentSnapshot
    ) -> None:
        await project(tx, before, after)
        if (calls := calls_of(after)) != calls_of(before):
            await call_to_round(tx, after.id, after.state.created.app, calls, after.at)

    def announce(self, changed: Changed) -> None:
        for game in changed.games:
            self.online.writer.announce(game)
        tell((self.states.keep, *self.on_commit), changed.snapshot.id, changed.snapshot)
