"""Group commit: appends that arrive together are written together."""

import asyncio

from manille.infra.db.appends import Append
from manille.infra.db.database import Database, Unavailable

MAX_BATCH = 512
SLOW_COMMIT_SECONDS = 0.002

_Waiting = list[tuple[Append, asyncio.Future[bool]]]


class Batcher:
    """Commits in up to `database.lanes` tasks at a time, each called a lane.

    A batch is whatever came in while the one before it was under way. A commit costs more than
    several moves do, so another lane opens only if the one in use turns out to be slow.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: _Waiting = []
        self._lanes: set[asyncio.Task[None]] = set()
        self._watching = False

    def append(self, append: Append) -> asyncio.Future[bool]:
        """True once the append is durable. False on a conflict, with nothing written."""
        loop = asyncio.get_running_loop()
        future = loop.create_future()
        self._waiting.append((append, future))
        if not self._lanes:
            self._lanes.add(loop.create_task(self._run_lane()))
        elif not self._watching:
            self._watch()
        return future

    def _watch(self) -> None:
        self._watching = bool(self._waiting) and len(self._lanes) < self._database.lanes
        if self._watching:
            loop = asyncio.get_running_loop()
            loop.call_later(SLOW_COMMIT_SECONDS, self._open_lane, self._waiting)

    def _open_lane(self, watched: _Waiting) -> None:
        if self._waiting is watched:  # no batch has been taken meanwhile
            self._lanes.add(asyncio.create_task(self._run_lane()))
        self._watch()

    async def _run_lane(self) -> None:
        try:
            while self._waiting:
                await self._commit(self._take())
        finally:
            self._lanes.discard(asyncio.current_task())

    def _take(self) -> _Waiting:
        """At most one append for each game, and for each idempotency key."""
        batch: _Waiting = []
        later: _Waiting = []
        games, keys = set(), set()
        for append, future in self._waiting:
            if append.key in games or append.idempotency_key in keys or len(batch) == MAX_BATCH:
                later.append((append, future))
                continue
            batch.append((append, future))
            games.add(append.key)
            if append.idempotency_key is not None:
                keys.add(append.idempotency_key)
        self._waiting = later
        return batch

    async def _commit(self, batch: _Waiting) -> None:
        try:
            moved = await self._database.append([append for append, _ in batch])
        except Unavailable as error:
            # Fail the queue too, or each batch in it would wait for its own timeout.
            batch, self._waiting = batch + self._waiting, []
            _fail(batch, error)
        except Exception as error:
            if len(batch) == 1:
                _fail(batch, error)
            else:  # one game's fault must not fail the others
                for item in batch:
                    await self._commit([item])
        else:
            for append, future in batch:
                if not future.done():
                    future.set_result(append.key in moved)


def _fail(batch: _Waiting, error: Exception) -> None:
    for _, future in batch:
        if not future.done():
            future.set_exception(error)
