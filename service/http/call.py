"""What a handler knows of its request."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from litestar.types import Receive
from msgspec import Struct

from manille.domain.chain import Stream
from manille.domain.refusal import Refusal
from manille.domain.view import View
from manille.service.accounts.tokens import seed_for
from manille.service.api.caller import SPECTATOR, Caller, unauthenticated
from manille.service.api.idempotency import IdempotencyKey
from manille.service.http.operation import Who
from manille.service.live.hub import Listener
from manille.service.runtime.node import Node


class Call(Struct):
    node: Node
    headers: dict[bytes, bytes]
    address: str
    receive: Receive
    caller: Caller = SPECTATOR
    once: IdempotencyKey | None = None

    @property
    def player(self) -> str:
        assert self.caller.player, "the operation is declared for players"
        return self.caller.player

    @property
    def app(self) -> str:
        assert self.caller.app, "the operation is declared for apps"
        return self.caller.app

    @property
    def token_seed(self) -> bytes:
        return seed_for(self._bearer(), self.headers.get(b"idempotency-key"), self.node.random)

    async def authenticate(self) -> Caller:
        bearer, acting_for = self._bearer(), self.headers.get(b"manille-player")
        if bearer is not None:
            return await self.node.identities.authenticate(
                bearer, None if acting_for is None else acting_for.decode("latin-1")
            )
        if acting_for is not None:
            raise Refusal("unauthenticated", "Manille-Player needs the app's API key as the bearer")
        return SPECTATOR

    def check(self, who: Who) -> None:
        caller = self.caller
        if who == "anyone" or (who == "player" and caller.player):
            return
        if caller is SPECTATOR:
            raise Refusal("unauthenticated", "Send a token or an API key as Authorization: Bearer")
        if who == "player":
            raise Refusal("forbidden", "An app must name its player in the Manille-Player header")
        if who == "app" and not caller.is_app:
            raise Refusal(
                "forbidden", "This is for an app: send its API key, and no Manille-Player"
            )

    async def game(self, game_id: str) -> Stream:
        return await self.node.viewer.visible(game_id, self.caller)

    async def view(self, stream: Stream) -> View:
        return await self.node.viewer.draw(stream, self.caller)

    @contextmanager
    def listen(self, stream: Stream) -> Iterator[Listener]:
        """A listener that is closed when the client leaves. While it waits, it is no load."""
        with self.node.hub.listen(stream, self.caller, self.address) as listener:
            watcher = asyncio.create_task(self._close_on_disconnect(listener))
            self.node.requests -= 1
            try:
                yield listener
            finally:
                self.node.requests += 1
                watcher.cancel()

    async def _close_on_disconnect(self, listener: Listener) -> None:
        while (await self.receive())["type"] != "http.disconnect":
            pass
        listener.close()

    def _bearer(self) -> bytes | None:
        header = self.headers.get(b"authorization")
        if header is None:
            return None
        scheme, _, bearer = header.partition(b" ")
        if scheme.lower() != b"bearer":
            raise unauthenticated()
        return bearer.strip()
