"""A home screen as server-sent events, and its parts as long polls."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic

import msgspec

from manille.domain.refusal import Refusal
from manille.infra.db.database import Unavailable
from manille.infra.stores.home import Topic
from manille.service.accounts.players import Players
from manille.service.api.context import RequestContext
from manille.service.api.prepared import Prepared, digest_of
from manille.service.api.requests import ApiRequest
from manille.service.history.lists import Lists
from manille.service.home.changes import HomeChanges, HomeListener
from manille.service.home.parts import NO_TICKET
from manille.service.home.rounds import RoundCalls
from manille.service.live.follow import HEARTBEAT, until_heartbeat
from manille.service.live.room import Room
from manille.service.live.watching import close_on_disconnect
from manille.service.matching.matchmaker import Matchmaker, no_ticket
from manille.service.matching.schemas import Ticket

_TOPICS: tuple[Topic, ...] = ("tables", "ticket", "rounds")
_NO_ROUNDS = digest_of(msgspec.json.encode(RoundCalls([])))


@dataclass
class Screens:
    players: Players
    lists: Lists
    matchmaker: Matchmaker
    changes: HomeChanges
    room: Room
    heartbeat_seconds: float

    async def frames(self, context: RequestContext, player_id: str) -> AsyncIterator[bytes]:
        player = await self.players.find(context.caller, player_id)
        return self._frames(context, self._listen(context, player.id, _TOPICS))

    async def tables(self, request: ApiRequest, player_id: str, wait: float) -> Prepared:
        """At once, unless the caller has them as they are and would wait for a change."""
        player = await self.players.find(request.caller, player_id)
        known = _known_tags(request)
        if not (wait and known):
            return Prepared.of(msgspec.json.encode(await self.lists.tables_of(player.id)))
        return Prepared.of(await self._wait(request, player.id, "tables", wait, _among(known)))

    async def ticket(self, request: ApiRequest, wait: float) -> Prepared:
        """A caller who names no ticket in If-None-Match waits for a match."""
        if not wait:
            return Prepared.of(msgspec.json.encode(await self.matchmaker.ticket(request.player_id)))
        is_old = _among(known) if (known := _known_tags(request)) else _is_waiting
        body = await self._wait(request, request.player_id, "ticket", wait, is_old)
        if body == NO_TICKET:
            raise no_ticket()
        return Prepared.of(body)

    async def _wait(
        self,
        request: ApiRequest,
        player: str,
        topic: Topic,
        seconds: float,
        is_old: Callable[[bytes], bool],
    ) -> bytes:
        give_up, listener = monotonic() + seconds, self._listen(request.context, player, [topic])
        leaving = asyncio.create_task(close_on_disconnect(request.receive, listener))
        try:
            while True:
                if listener.stale:
                    body = await self.changes.read(listener, topic)
                await self._recheck(request.context, listener)
                if not is_old(body) or listener.closed or monotonic() >= give_up:
                    return body
                if not (listener.stale or listener.must_reauthenticate):
                    await listener.wait(max(give_up - monotonic(), 0.001))
        finally:
            leaving.cancel()

    async def _frames(
        self, context: RequestContext, listener: HomeListener
    ) -> AsyncIterator[bytes]:
        sent: dict[Topic, str] = {"rounds": _NO_ROUNDS}
        # The answer has begun, so all that is left to do is end it. The client will reconnect.
        with suppress(Refusal, Unavailable):
            while not listener.closed:
                if listener.stale or listener.must_reauthenticate:
                    # A heartbeat where nothing is new, or such wakings could put it off for good.
                    yield await self._news(context, listener, sent) or HEARTBEAT
                elif not await listener.wait(until_heartbeat(self.heartbeat_seconds)):
                    yield HEARTBEAT

    async def _news(
        self, context: RequestContext, listener: HomeListener, sent: dict[Topic, str]
    ) -> bytes:
        frames = b""
        for topic in [topic for topic in _TOPICS if topic in listener.stale]:
            body = await self.changes.read(listener, topic)
            if sent.get(topic) != (digest := digest_of(body)):
                sent[topic] = digest
                frames += b"event: %b\ndata: %b\n\n" % (topic.encode(), body)
        await self._recheck(context, listener)
        return frames

    async def _recheck(self, context: RequestContext, listener: HomeListener) -> None:
        """Raises a Refusal once the credentials are revoked or the player is erased."""
        listener.must_reauthenticate = False
        await self.players.find(await context.reauthenticate(), listener.player)

    def _listen(
        self, context: RequestContext, player: str, topics: Collection[Topic]
    ) -> HomeListener:
        listener = context.hold(self.changes.listen(player, topics, context.caller))
        context.hold(self.room.admit(listener, context.address))
        context.stop_work()
        return listener


def _known_tags(request: ApiRequest) -> str:
    return request.context.headers.get(b"if-none-match", b"").decode("latin-1")


def _among(tags: str) -> Callable[[bytes], bool]:
    return lambda body: f'"{digest_of(body)}"' in tags


def _is_waiting(body: bytes) -> bool:
    return body != NO_TICKET and msgspec.json.decode(body, type=Ticket).status == "waiting"
