"""Hearing through Redis pub/sub that a game has moved. A lost message only costs time."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from redis.asyncio.client import PubSub

from manille.infra.redis.link import REST_SECONDS, RedisLink

PING_SECONDS = 2


def channel_of(game_id: str) -> str:
    return f"moved:{game_id}"


class Wakeups:
    """Calls `heard` with a game's id and the message: None where one may have been missed."""

    def __init__(self, link: RedisLink, heard: Callable[[str, bytes | None], None]) -> None:
        self.connected = False
        self._link = link
        self._heard = heard
        self._prefix = link.prefix + channel_of("")
        self._wanted: set[str] = set()
        self._to_update: set[str] = set()
        self._changed = asyncio.Event()

    def follow(self, game_id: str, wanted: bool) -> None:
        (self._wanted.add if wanted else self._wanted.discard)(game_id)
        self._to_update.add(game_id)
        self._changed.set()

    async def run(self) -> None:
        while True:
            pubsub = self._link.client.pubsub()
            self._to_update = set(self._wanted)
            try:
                async with asyncio.timeout(PING_SECONDS):
                    await pubsub.subscribe(self._prefix)
                async with asyncio.TaskGroup() as tasks:
                    tasks.create_task(self._subscribe(pubsub))
                    tasks.create_task(self._listen(pubsub))
            except Exception:  # the client raises all kinds when two tasks lose one socket
                pass
            finally:
                self.connected = False
                with suppress(Exception):
                    await asyncio.wait_for(pubsub.aclose(), 0.1)
            await asyncio.sleep(REST_SECONDS)

    async def _subscribe(self, pubsub: PubSub) -> None:
        while True:
            self._changed.clear()
            games, self._to_update = self._to_update, set()
            start = [self._prefix + game for game in games & self._wanted]
            stop = [self._prefix + game for game in games - self._wanted]
            if start:
                await pubsub.subscribe(*start)
            if stop:
                await pubsub.unsubscribe(*stop)
            try:
                async with asyncio.timeout(PING_SECONDS):
                    await self._changed.wait()
            except TimeoutError:
                await pubsub.ping()

    async def _listen(self, pubsub: PubSub) -> None:
        while True:
            async with asyncio.timeout(2 * PING_SECONDS):  # not even a pong: Redis is frozen
                message = await pubsub.get_message(timeout=None)
            self.connected = True
            if message and message["type"] in ("message", "subscribe"):
                game_id = message["channel"].decode().removeprefix(self._prefix)
                self._heard(game_id, message["data"] if message["type"] == "message" else None)
