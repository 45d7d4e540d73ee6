"""httpx to an ASGI application on another thread's event loop, without a socket.

httpx's own ASGI transport and Litestar's test client wait for the whole answer, and a game's
stream has no end.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

import httpx

from tests.harness.process import HOST

Message = dict[str, Any]
Application = Callable[[Any, Any, Any], Awaitable[None]]


class LoopTransport(httpx.BaseTransport):
    """`serve` gives it an application, which may be replaced while clients live on."""

    def __init__(self) -> None:
        self._serving: tuple[Application, asyncio.AbstractEventLoop] | None = None
        self._under_way: set[asyncio.Task[None]] = set()

    def serve(self, app: Application) -> None:
        self._serving = app, asyncio.get_running_loop()

    async def hang_up(self) -> None:
        """Refuse new requests, and break off those under way."""
        self._serving = None
        for task in self._under_way:
            task.cancel()
        await asyncio.gather(*self._under_way, return_exceptions=True)

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        if not self._serving:
            raise httpx.ConnectError("The node is not running")
        app, loop = self._serving
        exchange = _Exchange(request, loop)

        def begin() -> None:
            task = loop.create_task(app(_scope(request), exchange.receive, exchange.send))
            self._under_way.add(task)
            task.add_done_callback(self._under_way.discard)
            task.add_done_callback(exchange.ended)

        loop.call_soon_threadsafe(begin)
        start = exchange.next_message()
        return httpx.Response(start["status"], headers=list(start["headers"]), stream=exchange)


class _Exchange(httpx.SyncByteStream):
    """One request. `receive`, `send` and `ended` run on the loop, the rest in the client."""

    def __init__(self, request: httpx.Request, loop: asyncio.AbstractEventLoop) -> None:
        assert isinstance(request.stream, httpx.SyncByteStream)
        self._request, self._loop = request, loop
        self._chunks = list(request.stream) or [b""]
        self._answer: SimpleQueue[Message | BaseException] = SimpleQueue()
        self._client_left = asyncio.Event()

    async def receive(self) -> Message:
        if self._chunks:
            body = self._chunks.pop(0)
            return {"type": "http.request", "body": body, "more_body": bool(self._chunks)}
        await self._client_left.wait()
        return {"type": "http.disconnect"}

    async def send(self, message: Message) -> None:
        self._answer.put(message)

    def ended(self, task: asyncio.Task[None]) -> None:
        error = None if task.cancelled() else task.exception()
        if error:  # as a server would, so that it is in the node's log
            self._loop.call_exception_handler({"message": "A request failed", "exception": error})
        self._answer.put(error or httpx.RemoteProtocolError("The answer was broken off"))

    def next_message(self) -> Message:
        try:
            got = self._answer.get(timeout=self._request.extensions["timeout"]["read"])
        except Empty:
            self.close()
            raise httpx.ReadTimeout("The node does not answer") from None
        if isinstance(got, BaseException):
            raise got
        return got

    def __iter__(self) -> Iterator[bytes]:
        more = True
        while more:
            message = self.next_message()
            more = message.get("more_body", False)
            if self._request.method != "HEAD":
                yield message.get("body", b"")

    def close(self) -> None:
        with suppress(RuntimeError):  # the node has stopped
            self._loop.call_soon_threadsafe(self._client_left.set)


def _scope(request: httpx.Request) -> dict[str, Any]:
    return {
        "type": "http",
        "asgi": {"version": "3.0", "spec_version": "2.3"},
        "http_version": "1.1",
        "method": request.method,
        "scheme": "http",
        "root_path": "",
        "path": request.url.path,
        "raw_path": request.url.raw_path.partition(b"?")[0],
        "query_string": request.url.query,
        "headers": [(name.lower(), value) for name, value in request.headers.raw],
        "client": (HOST, 50_000),
        "server": (HOST, 80),
        "state": {},
    }
