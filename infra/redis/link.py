"""Redis, which may be stale, corrupt, slow or gone at any time. No call here raises."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from hashlib import blake2b, sha256
from time import monotonic
from typing import Any

import msgspec
from redis import RedisError
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

log = logging.getLogger("manille")

READ_SECONDS = 0.1
WRITE_SECONDS = 1.0
REST_SECONDS = 1.0  # how long Redis is left alone after a failure
MAX_QUEUE = 10_000
_TAG_BYTES = 16


class _Write(msgspec.Struct, omit_defaults=True, gc=False):
    key: str
    value: msgspec.Raw  # with its tag
    seconds: int | None = None  # None deletes the key
    channel: str | None = None


# A whole batch travels as one argument: the client's cost is for each command and argument.
_STORE = """
for _, write in ipairs(cmsgpack.unpack(ARGV[1])) do
  if write.seconds then redis.call('SET', write.key, write.value, 'EX', write.seconds)
  else redis.call('DEL', write.key) end
  if write.channel then redis.call('PUBLISH', write.channel, write.value) end
end"""
_COUNT = """
local totals = {}
for place, item in ipairs(cmsgpack.unpack(ARGV[1])) do
  local key, amount = unpack(item)
  local total = redis.pcall('INCRBY', key, amount)
  if type(total) ~= 'number' then redis.call('SET', key, amount); total = amount end
  redis.call('EXPIRE', key, ARGV[2])
  totals[place] = total
end
return totals"""


def make_client(url: str) -> Redis:
    """Connects to nothing yet. Raises ValueError for a bad URL."""
    pool = BlockingConnectionPool.from_url(
        url, max_connections=16, retry=Retry(NoBackoff(), 0), protocol=2, socket_timeout=None
    )
    # An unknown option shows only when a connection is made.
    pool.make_connection()  # type: ignore[no-untyped-call]
    return Redis.from_pool(pool)


class RedisLink:
    """Values carry a tag made with the installation's secret, so a changed one reads as missing."""

    def __init__(self, url: str, secret: bytes) -> None:
        self.client = make_client(url)
        self._tag_key = blake2b(key=secret, digest_size=32, person=b"cache").digest()
        # Two installations may share one Redis.
        self.prefix = f"manille:{blake2b(key=secret, digest_size=4, person=b'prefix').hexdigest()}:"
        self._queue: list[_Write] = []
        # Held for storing: borrowing one for each batch costs more than the command does.
        self._storer = self.client.connection_pool.make_connection()  # type: ignore[no-untyped-call]
        self._flusher: asyncio.Task[None] | None = None
        self._resting_until = 0.0
        self._failing = False

    async def get(self, name: str) -> bytes | None:
        return self.untag(name, await self._call(READ_SECONDS, self.client.get, self.prefix + name))

    def untag(self, name: str, tagged: object) -> bytes | None:
        """The value that one of our nodes put under this name, or else None."""
        if not isinstance(tagged, bytes):
            return None
        value = tagged[_TAG_BYTES:]
        return value if tagged[:_TAG_BYTES] == self._tag(self.prefix + name, value) else None

    def put(self, name: str, value: bytes, seconds: int | None, channel: str | None = None) -> None:
        """Store soon, or delete if `seconds` is None. Then publish it on `channel`, if given."""
        if len(self._queue) >= MAX_QUEUE:
            return
        key = self.prefix + name
        channel = self.prefix + channel if channel else None
        tagged = _as_str(self._tag(key, value) + value)
        self._queue.append(_Write(key, tagged, seconds or None, channel))
        if self._flusher is None:
            self._flusher = asyncio.create_task(self._flush())

    async def count(self, amounts: dict[str, int], seconds: int) -> list[int] | None:
        """Add to shared counters, and give their totals."""
        items = msgspec.msgpack.encode([(self.prefix + name, n) for name, n in amounts.items()])
        totals: list[int] | None = await self._call(
            WRITE_SECONDS, self.client.eval, _COUNT, 0, items, seconds
        )
        return totals

    async def close(self) -> None:
        if self._flusher:
            await self._flusher
        await self._call(READ_SECONDS, self._storer.disconnect)
        await self._call(READ_SECONDS, self.client.aclose)

    async def _flush(self) -> None:
        try:
            while self._queue:
                batch, self._queue = self._queue, []
                await self._call(WRITE_SECONDS, self._store, batch)
        finally:
            self._flusher = None

    async def _store(self, batch: list[_Write]) -> None:
        for last_try in (False, True):  # Redis may have closed the connection while it was idle
            try:
                await self._storer.send_command("EVAL", _STORE, 0, msgspec.msgpack.encode(batch))
                await self._storer.read_response()
                return
            except RedisError:
                await self._storer.disconnect(nowait=True)
                if last_try:
                    raise

    async def _call(self, seconds: float, command: Callable[..., Any], *args: object) -> Any:
        if self._failing:
            if monotonic() < self._resting_until:
                return None
            self._resting_until = monotonic() + REST_SECONDS  # only this call probes Redis
        try:
            # The client closes a connection whose call is cancelled, so no reply goes astray.
            async with asyncio.timeout(seconds):
                pending: Awaitable[Any] = command(*args)
                answer = await pending
        except Exception as error:  # of any kind: no request may fail because of Redis
            if "WRONGTYPE" in str(error):  # garbage under our key, which the next write replaces
                return None
            if not self._failing:
                log.warning("Redis does not answer (%s): playing without it", type(error).__name__)
            self._failing, self._resting_until = True, monotonic() + REST_SECONDS
            return None
        if self._failing:
            self._failing = False
            log.info("Redis is back")
        return answer

    def _tag(self, key: str, value: bytes) -> bytes:
        # Truncating the digest rules out length extension, so this needs no slower HMAC.
        return sha256(b"%b%b %b" % (self._tag_key, key.encode(), value)).digest()[:_TAG_BYTES]


def _as_str(value: bytes) -> msgspec.Raw:
    """Redis's MessagePack has no binary type, but its strings hold any bytes."""
    return msgspec.Raw(b"\xdb%b%b" % (len(value).to_bytes(4, "big"), value))
