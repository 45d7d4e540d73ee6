"""Who has a stream or a long poll open on a game, on any node.

It goes through the database, so it needs no Redis. Nodes write only when somebody comes or goes,
and a node with streams asks twice a second, in one small query, whether any other has written.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from msgspec import Struct

from manille.domain.game import Game, Occupant
from manille.domain.seats import SEATS, Seat
from manille.infra.db.database import Database, Unavailable
from manille.infra.stores import presence
from manille.infra.stores.events import key_of
from manille.service.live.hub import Listener
from manille.service.live.roster import LEASE_MS, Roster
from manille.service.runtime.background import guarded
from manille.service.runtime.clock import Clock

_PAUSE_SECONDS = 0.2  # so that those who come together share a write
_POLL_SECONDS = 0.3
_READ_AT_ONCE = 2000
_MOST_STANDING = 64  # at a table that waits, players who may yet sit down


class SeatsPresent(Struct, frozen=True, gc=False):
    """Whether each seat's player has a stream or a long poll open on the game. A bot never has."""

    north: bool
    east: bool
    south: bool
    west: bool


def by_seat(game: Game, players: set[str]) -> SeatsPresent:
    seats = game.seats
    return SeatsPresent(*[seat in seats and seats[seat].player in players for seat in SEATS])


class _Seated(Struct, gc=False):
    players: set[str]
    occupants: dict[Seat, Occupant]
    seats: SeatsPresent


class Audience:
    """This node's streams of one game. `present` is None until the other nodes have been asked."""

    __slots__ = ("_seated", "elsewhere", "listeners", "present")

    def __init__(self) -> None:
        self.listeners: set[Listener] = set()
        self.elsewhere: set[str] | None = None
        self.present: set[str] | None = None
        self._seated: _Seated | None = None

    def seats(self, game: Game) -> SeatsPresent | None:
        """Every listener asks after every move, which seldom changes the answer."""
        if self.present is None:
            return None
        last = self._seated
        if not (last and last.players is self.present and last.occupants is game.seats):
            last = self._seated = _Seated(self.present, game.seats, by_seat(game, self.present))
        return last.seats


class Presence:
    def __init__(self, database: Database, clock: Clock) -> None:
        self.roster = Roster(database, clock)
        self._database = database
        self._clock = clock
        self._audiences: dict[int, Audience] = {}
        self._unread: set[int] = set()
        self._serials: dict[str, int] = {}  # how far we have heard each other node
        self._heard_at = 0
        self._news = asyncio.Event()

    async def present(self, game_id: str) -> set[str]:
        """The ids of the game's players who listen to it, here or on another node."""
        key = key_of(game_id)
        return (await self._read([key]))[key] | self.roster.players(key)

    @contextmanager
    def polling(self, listener: Listener) -> Iterator[None]:
        player = self._arrive(listener)
        try:
            yield
        finally:
            if player:
                self.roster.leave_soon(listener.watch.key, player)

    @contextmanager
    def streaming(self, listener: Listener) -> Iterator[Audience]:
        """The listener is woken whenever its audience's `present` changes."""
        key, player = listener.watch.key, self._arrive(listener)
        if (audience := self._audiences.get(key)) is None:
            audience = self._audiences[key] = Audience()
            self._unread.add(key)
            self._news.set()
        audience.listeners.add(listener)
        try:
            yield audience
        finally:
            audience.listeners.discard(listener)
            if not audience.listeners:
                del self._audiences[key]
                self._unread.discard(key)
            if player:
                self.roster.leave(key, player)
                self._news.set()

    async def keep_sharing(self) -> None:
        while True:
            self._news.clear()
            await guarded(self.roster.report())
            await guarded(self._hear())
            self._tell()
            await asyncio.sleep(_PAUSE_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    await self._news.wait()

    async def close(self) -> None:
        with suppress(Unavailable, TimeoutError):  # then our lease runs out instead
            await asyncio.wait_for(self.roster.withdraw(), 0.5)

    def _arrive(self, listener: Listener) -> str | None:
        """Gives the player, unless this is a spectator, of whom nobody is told."""
        key, game, player = listener.watch.key, listener.watch.stream.game, listener.caller.player
        if player is None or game.ended:
            return None
        may_sit = not game.deals_dealt and self.roster.count(key) < _MOST_STANDING
        if not (may_sit or game.seat_of(player)):
            return None
        if self.roster.arrive(key, player):
            self._news.set()
        return player

    async def _hear(self) -> None:
        if not self._audiences:
            return
        now = self._clock()
        serials = await presence.other_nodes(self._database, self.roster.node, now - LEASE_MS)
        if serials.keys() != self._serials.keys() or now - self._heard_at > LEASE_MS:
            self._unread.update(self._audiences)
        else:
            for node, heard in self._serials.items():
                if serials[node] != heard:
                    changed = await presence.changed_games(self._database, node, heard)
                    self._unread.update(key for key in changed if key in self._audiences)
        self._serials, self._heard_at = serials, now
        while keys := list(self._unread)[:_READ_AT_ONCE]:
            players = await self._read(keys) if serials else {}
            self._unread.difference_update(keys)
            self.roster.changed.update(keys)
            for key in keys:
                if audience := self._audiences.get(key):
                    audience.elsewhere = players.get(key, set())

    async def _read(self, keys: list[int]) -> dict[int, set[str]]:
        since = self._clock() - LEASE_MS
        return await presence.on_other_nodes(self._database, self.roster.node, since, keys)

    def _tell(self) -> None:
        while self.roster.changed:
            key = self.roster.changed.pop()
            audience = self._audiences.get(key)
            if audience and audience.elsewhere is not None:
                present = audience.elsewhere | self.roster.players(key)
                if present != audience.present:
                    audience.present = present
                    for listener in audience.listeners:
                        listener.wake()
