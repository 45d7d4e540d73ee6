"""A move's way from the HTTP parser straight to its exchange, past uvicorn's and Litestar's layers.

Those would add half to its cost. Every other request takes the usual way, and so does a move that
is pipelined, chunked, large, the last on its connection, or in need of CORS headers.
"""

import asyncio
import re
from typing import Any, ClassVar

from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware
from uvicorn.protocols.http.httptools_impl import STATUS_LINE

from manille.service.http.call import Call
from manille.service.http.exchange import BUSY, Exchange
from manille.service.http.parsing import declared_length
from manille.service.http.replies import Reply
from manille.service.routes.games import act
from manille.service.runtime.node import Node
from manille.service.server.protocol import Protocol

_LARGEST_BODY = 1024
_is_move = re.compile(act.path.format(game_id="([a-z0-9]+)").encode()).fullmatch


class _Cycle:
    """What uvicorn wants to know of the request that a connection is answering."""

    message_event = asyncio.Event()  # nobody waits for it
    response_started = response_complete = disconnected = False
    keep_alive = True
    task: asyncio.Task[None]


class Shortcut(Protocol):
    node: ClassVar[Node]
    cycle: Any
    _arriving: Exchange | None = None

    def on_headers_complete(self) -> None:
        match, headers = _is_move(self.url), dict(self.headers)
        if not match or not self._is_plain(headers):
            super().on_headers_complete()
            return
        self.head_bytes = None
        call = Call(self.node, headers, self._address(), _nothing_more)
        self._arriving = Exchange(act, call, {"game_id": match[1].decode()})
        self.cycle = _Cycle()

    def on_body(self, body: bytes) -> None:
        if move := self._arriving:
            move.body = move.body + body if move.body else body
        else:
            super().on_body(body)

    def on_message_complete(self) -> None:
        move, self._arriving = self._arriving, None
        if move is None:
            super().on_message_complete()
            return
        self.request_is_whole()
        if move.admit():
            self.cycle.task = self.loop.create_task(self._play(move, self.cycle))
            self.tasks.add(self.cycle.task)
        else:
            self._send(self.cycle, self._written(move, BUSY))

    def _is_plain(self, headers: dict[bytes, bytes]) -> bool:
        parser = self.parser
        return (
            (self.cycle is None or self.cycle.response_complete)
            and parser.get_method() == b"POST"
            and parser.should_keep_alive()
            and parser.get_http_version() == "1.1"
            and 0 < declared_length(headers.get(b"content-length")) <= _LARGEST_BODY
            and not (self.expect_100_continue or self.flow.write_paused or parser.should_upgrade())
            and not (b"origin" in headers and self.node.settings.cors_origins)
        )

    def _address(self) -> str:
        peer = self.client[0] if self.client else ""
        if isinstance(self.app, ProxyHeadersMiddleware) and peer in self.app.trusted_hosts:
            hops = b", ".join(value for name, value in self.headers if name == b"x-forwarded-for")
            host, _ = self.app.trusted_hosts.get_trusted_client_address(hops.decode("latin1"))
            return host or peer
        return peer

    async def _play(self, move: Exchange, cycle: _Cycle) -> None:
        try:
            answer = self._written(move, await move.answer())
        finally:
            self.tasks.discard(cycle.task)
        if self.node.requests:  # a batch's answers cost less if all are made, and then all sent
            self.loop.call_soon(self._send, cycle, answer)
        else:
            self._send(cycle, answer)

    def _written(self, move: Exchange, reply: Reply) -> bytes:
        status, headers = move.head(reply)
        lines = b"\r\n".join(map(b": ".join, [*self.server_state.default_headers, *headers]))
        return b"%b%b\r\n\r\n%b" % (STATUS_LINE[status], lines, reply.body)

    def _send(self, cycle: _Cycle, answer: bytes) -> None:
        cycle.response_started = cycle.response_complete = True
        if self.transport.is_closing():
            return
        if cycle.keep_alive:
            self.transport.write(answer)
        else:  # the server is stopping
            self.transport.write(answer.replace(b"\r\n", b"\r\nconnection: close\r\n", 1))
            self.transport.close()
        self.on_response_complete()


async def _nothing_more() -> Any:
    raise AssertionError("a move has come whole")
