"""Following a game: as server-sent events, or with one long poll."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from time import monotonic

import msgspec

from manille.domain.chain import Entry, Stream
from manille.infra.db.database import Database
from manille.infra.stores.events import read_entries
from manille.service.accounts.identities import Identities
from manille.service.games.viewer import Viewer
from manille.service.live.hub import Listener

DEFAULT_WAIT_SECONDS = 25
_ENTRIES_AT_ONCE = 200
_BEATS = 250
_HEARTBEAT = b": heartbeat\n\n"

Recheck = Callable[[], Awaitable[object]]  # raises a Refusal once the credentials are revoked


async def wait_past(listener: Listener, version: int, seconds: float, recheck: Recheck) -> Stream:
    """The game once its version passes `version`, or as it is when time is up."""
    give_up, watch = monotonic() + seconds, listener.watch
    await recheck()  # a revocation just before the listener was made has not reached it
    while watch.stream.version <= version and not listener.closed and monotonic() < give_up:
        if not listener.doubted:
            await listener.wait(max(give_up - monotonic(), 0.001))
        listener.doubted = False
        await recheck()
    return watch.stream


@dataclass
class Follower:
    database: Database
    identities: Identities
    viewer: Viewer
    heartbeat_seconds: float

    async def follow(
        self,
        listener: Listener,
        sent: int,
        recheck: Recheck,
        write: Callable[[bytes], Awaitable[None]],
    ) -> None:
        """Write every entry after `sent`, once and in order, with the view after each batch."""
        watch, viewed = listener.watch, 0
        while not listener.closed:
            stream = watch.stream
            if stream.version == viewed and not listener.doubted:
                if stream.game.ended:
                    return
                if not await listener.wait(self._until_heartbeat()):
                    await write(_HEARTBEAT)
                continue
            entries = watch.entries_after(sent) if sent < stream.version else []
            listener.doubted = False
            await recheck()
            if entries is None:
                through = min(sent + _ENTRIES_AT_ONCE, stream.version)
                entries = await read_entries(self.database, stream.id, sent, through)
                if not entries:  # the database has been restored to an earlier time
                    return
            chunk = b"".join(map(_entry_frame, entries))
            sent += len(entries)
            if sent >= stream.version > viewed:
                chunk, viewed = chunk + await self._view_frame(listener, stream), stream.version
            if chunk:
                await write(chunk)

    def _until_heartbeat(self) -> float:
        """A little early, on a beat that all streams share: sent together, they cost less."""
        return self.heartbeat_seconds - monotonic() % (self.heartbeat_seconds / _BEATS)

    async def _view_frame(self, listener: Listener, stream: Stream) -> bytes:
        seat = stream.game.seat_of(listener.caller.player)
        frames, drawn = listener.watch.frames, (stream.version, self.identities.generation)
        if seat not in frames or frames[seat][0] != drawn:
            seen = await self.viewer.draw(stream, listener.caller)
            frames[seat] = drawn, b"event: view\ndata: %b\n\n" % msgspec.json.encode(seen)
        return frames[seat][1]


def _entry_frame(entry: Entry) -> bytes:
    return b"id: %d\nevent: entry\ndata: %b\n\n" % (entry.version, entry.json())
