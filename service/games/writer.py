"""The write path: current state, decide, append, then cache and publish."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from time import monotonic

from msgspec import Struct
from prometheus_client import Counter

from manille.domain.chain import Entry, Stream, extend, new_stream
from manille.domain.events import Event
from manille.domain.game import Game
from manille.domain.record import signed_message
from manille.domain.refusal import Refusal
from manille.domain.seats import Seat
from manille.infra.db.appends import GUESTS, SIGNATURES, Append, Rows
from manille.infra.db.batcher import Batcher
from manille.infra.db.database import Database, Transaction, Unavailable
from manille.infra.signing import Signer
from manille.infra.stores.events import append_of, insert_head, key_of
from manille.service.api.idempotency import IdempotencyKey, first_outcome
from manille.service.games.projections import project
from manille.service.games.states import States
from manille.service.games.timing import next_duty
from manille.service.runtime.clock import Clock
from manille.service.runtime.metrics import CONFLICTS
from manille.service.runtime.settings import Settings

Judge = Callable[[Game], Sequence[Event]]
Authorise = Callable[[Game], object]  # raises a Refusal
CommitListener = Callable[[Stream, list[Entry]], None]
# Rows to commit with some events, given the game's key and the game after those events.
RowMaker = Callable[[int, Stream, Sequence[Event]], Rows]


class Written(Struct, gc=False):
    """A game after some new entries."""

    stream: Stream
    entries: list[Entry]


def _anyone(game: Game) -> None:
    """The server's own changes need no permission."""


class Writer:
    def __init__(
        self,
        database: Database,
        states: States,
        signer: Signer,
        settings: Settings,
        clock: Clock,
        rows_for_app: RowMaker,
    ) -> None:
        self.on_commit: list[CommitListener] = []
        self._database = database
        self._batcher = Batcher(database)
        self._states = states
        self._signer = signer
        self._settings = settings
        self._clock = clock
        self._rows_for_app = rows_for_app

    async def change(
        self,
        game_id: str,
        judge: Judge,
        authorise: Authorise = _anyone,
        idempotency_key: IdempotencyKey | None = None,
        counter: Counter | None = None,
    ) -> Stream:
        """Append what `judge` decides, and give the game after it.

        Refusals rank as: `authorise`, a used idempotency key, `judge`. None rests on a guess.
        """
        stream, sure = await self._states.guess(game_id)
        give_up = monotonic() + self._settings.database_timeout
        while True:
            try:
                authorise(stream.game)
                events = judge(stream.game)
            except Refusal:
                if sure:
                    if first := await self._repeat(stream, authorise, idempotency_key):
                        return first
                    raise
                stream, sure = await self._states.improve(stream)
                continue
            if events:
                written, append = self._prepare(stream, events, idempotency_key)
                if await self._batcher.append(append):
                    self.announce(written)
                    if counter:
                        counter.inc()
                    return written.stream
                CONFLICTS.inc()
            elif sure:
                return stream
            tried, sure = stream, True
            stream, _ = await self._states.confirm(stream)
            if first := await self._repeat(stream, authorise, idempotency_key):
                return first
            if events and stream.hash == tried.hash:  # another transaction holds the head
                if monotonic() > give_up:
                    raise Unavailable("the game is locked")
                await asyncio.sleep(0.003)

    async def open(
        self,
        tx: Transaction,
        game_id: str,
        events: Sequence[Event],
        guests: Mapping[Seat, str] | None = None,
    ) -> Written | None:
        """Write a new game, to `announce` after the commit. None if the id is taken."""
        if not await insert_head(tx, game_id):
            return None
        written, append = self._prepare(new_stream(game_id), events, None)
        typist = written.stream.game.created.creator
        append.rows[GUESTS] = [(append.key, *guest, typist) for guest in (guests or {}).items()]
        await tx.append([append])
        return written

    def announce(self, written: Written) -> None:
        self._states.keep(written.stream, written.entries)
        for listener in self.on_commit:
            listener(written.stream, written.entries)

    async def _repeat(
        self, stream: Stream, authorise: Authorise, idempotency_key: IdempotencyKey | None
    ) -> Stream | None:
        """The game as the first answer showed it, if this request has succeeded before."""
        authorise(stream.game)
        first = await first_outcome(self._database, idempotency_key)
        if first is None:
            return None
        if first.version == stream.version:
            return stream
        return await self._states.at(stream.id, first.version)

    def _prepare(
        self, before: Stream, events: Sequence[Event], idempotency_key: IdempotencyKey | None
    ) -> tuple[Written, Append]:
        """Everything that must agree with the events goes into their append."""
        key = key_of(before.id)
        after, entries = extend(before, events, self._clock())
        game = after.game
        rows: Rows = project(key, before.game, after, events)
        if game.created.app:
            rows |= self._rows_for_app(key, after, events)
        if game.ended:
            signature = self._signer.sign(signed_message(after.id, game.version, after.hash))
            rows[SIGNATURES] = [(key, signature.public_key, signature.value)]
        duty = next_duty(after, self._settings)
        used = (idempotency_key.key, idempotency_key.fingerprint) if idempotency_key else ()
        append = append_of(key, before, after, entries, rows, duty[0] if duty else None, *used)
        return Written(after, entries), append
