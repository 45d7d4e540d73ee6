"""A game's current state: from this process, else from Redis, else by replay.

A cached state is only a guess. An append proves it by moving the head, and anything else proves it
with `confirm`.
"""

import asyncio
from hashlib import sha256

import msgspec

from manille.domain.chain import Entry, Stream, catch_up, link, new_stream
from manille.domain.times import format_time
from manille.infra.db.database import Database
from manille.infra.recent import Recent
from manille.infra.redis.link import RedisLink
from manille.infra.redis.wakeups import channel_of
from manille.infra.stores.events import read_entries
from manille.service.games.access import no_such_game
from manille.service.runtime.metrics import LOADS

GAMES_IN_PROCESS = 20_000
REDIS_SECONDS = 120  # a game that rests longer costs one replay

News = tuple[Stream, list[Entry]]  # a committed state, and the entries that have just led to it

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(News).decode
# Nodes of two releases may share a Redis, and must not read each other's layout.
_LAYOUT = sha256(msgspec.json.encode(msgspec.json.schema(News))).hexdigest()[:6]
_PROCESS_HIT, _REDIS_HIT, _MISS = map(LOADS.labels, ("process_hit", "redis_hit", "miss"))


class States:
    def __init__(self, database: Database, redis: RedisLink | None) -> None:
        self._database = database
        self._redis = redis
        self._recent = Recent[str, Stream](GAMES_IN_PROCESS, seconds=30 if redis else 60)
        self._unshared: list[News] = []

    async def guess(self, game_id: str) -> tuple[Stream, bool]:
        """The cheapest state to be had, and whether it came from the database."""
        if stream := self._recent.get(game_id):
            _PROCESS_HIT.inc()
            return stream, False
        if stream := await self._from_redis(game_id):
            _REDIS_HIT.inc()
            return stream, False
        _MISS.inc()
        return (await self.confirm(new_stream(game_id)))[0], True

    async def improve(self, stream: Stream) -> tuple[Stream, bool]:
        """After a guess led to a refusal: another node may have left a later one in Redis."""
        later = await self._from_redis(stream.id)
        if later and later.version > stream.version:
            return later, False
        return (await self.confirm(stream))[0], True

    async def current(self, game_id: str) -> Stream:
        stream, sure = await self.guess(game_id)
        return stream if sure else (await self.confirm(stream))[0]

    async def confirm(self, guess: Stream) -> tuple[Stream, list[Entry] | None]:
        """The true state, and the entries since `guess`: None if that is not the game's past."""
        entries = await read_entries(self._database, guess.id, after=guess.version - 1)
        if not guess.version:
            _check_start(guess.id, entries)
        elif not entries or entries.pop(0).hash != guess.hash:
            self._recent.forget(guess.id)
            return (await self.confirm(new_stream(guess.id)))[0], None
        stream = catch_up(guess, entries)
        if entries:
            self.keep(stream, [])
        else:
            self._recent.put(stream.id, stream)
        return stream, entries

    async def at(self, game_id: str, version: int) -> Stream:
        entries = await read_entries(self._database, game_id, through=version)
        _check_start(game_id, entries)
        return catch_up(new_stream(game_id), entries)

    def keep(self, stream: Stream, entries: list[Entry]) -> None:
        """Cache a committed state. With its new entries, it is also news for the other nodes."""
        self._recent.put(stream.id, stream)
        if self._redis:
            if not self._unshared:  # the answers go first
                asyncio.get_running_loop().call_soon(self._share, self._redis)
            self._unshared.append((stream, entries))

    def follow_on(self, known: Stream, message: bytes) -> News | None:
        """What a message adds to `known`: no entries if it is old. None if it cannot tell."""
        if not self._redis or not (value := self._redis.untag(_name(known.id), message)):
            return None
        stream, entries = _decode(value)
        if stream.version <= known.version:
            return known, []
        if not entries or not _follows(known.hash, entries[0]):
            return None
        self._recent.put(stream.id, stream)
        return stream, entries

    def _share(self, redis: RedisLink) -> None:
        news, self._unshared = self._unshared, []
        for stream, entries in news:
            redis.put(
                _name(stream.id),
                # A new game has no listeners, and a typed-in one has thousands of entries.
                _encode((stream, entries if entries and entries[0].version > 1 else [])),
                0 if stream.game.ended else REDIS_SECONDS,
                channel_of(stream.id) if entries else "",
            )

    async def _from_redis(self, game_id: str) -> Stream | None:
        if self._redis and (cached := await self._redis.get(_name(game_id))):
            return _decode(cached)[0]
        return None


def _name(game_id: str) -> str:
    return f"game:{_LAYOUT}:{game_id}"


def _follows(previous: str, entry: Entry) -> bool:
    return entry.hash == link(previous, entry.version, format_time(entry.at), entry.body)


def _check_start(game_id: str, entries: list[Entry]) -> None:
    """Rows are found by a digest of the id. The chain starts from the id itself."""
    if not entries or not _follows(game_id, entries[0]):
        raise no_such_game()
