"""Posting to an address that someone else chose, within bounds of time and size.

httpcore follows no redirect and reads no proxy from the environment.
"""

import asyncio
import ssl
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpcore

from manille.infra.addresses import AddressGuard, RefusedAddress

MAX_ANSWER_BYTES = 64 * 1024
_CONNECT_SECONDS = 3  # for each address but the last, so that a dead one leaves time for the next
_KEEP_ALIVE_SECONDS = 2  # shorter than most servers', which would else close under a request
_BROKEN = (httpcore.NetworkError, httpcore.ProtocolError, OSError)


class Answer(NamedTuple):
    """`result` is in our own words: nothing that a receiver says is kept."""

    result: str
    status: int = 0
    retry_after: int = 0


class _TooLong(Exception):
    pass


class _Bounded(httpcore.AsyncNetworkStream):
    """Counts all that comes after a request, so endless heads are cut off like an endless body."""

    def __init__(self, stream: httpcore.AsyncNetworkStream) -> None:
        self._stream = stream
        self._room = MAX_ANSWER_BYTES

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        if self._room <= 0:
            raise _TooLong
        data = await self._stream.read(min(max_bytes, self._room), timeout)
        self._room -= len(data)
        return data

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._room = MAX_ANSWER_BYTES
        await self._stream.write(buffer, timeout)

    async def start_tls(self, *args: Any, **options: Any) -> httpcore.AsyncNetworkStream:
        try:
            return _Bounded(await self._stream.start_tls(*args, **options))
        except asyncio.CancelledError:  # httpcore would leave the socket open
            await self.aclose()
            raise

    async def aclose(self) -> None:
        await self._stream.aclose()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)


class _Guarded(httpcore.AsyncNetworkBackend):
    """Connects to the very address that was checked. TLS still verifies the name."""

    def __init__(self, guard: AddressGuard) -> None:
        self._guard = guard
        self._network: Any = httpcore.AnyIOBackend()

    async def connect_tcp(
        self, host: str, port: int, *args: Any, **options: Any
    ) -> httpcore.AsyncNetworkStream:
        *others, last = await self._guard.resolve(host)
        for address in others:
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
                return _Bounded(await self._network.connect_tcp(address, port, _CONNECT_SECONDS))
        return _Bounded(await self._network.connect_tcp(last, port))


class Courier:
    def __init__(self, guard: AddressGuard, seconds: float) -> None:
        self._network = _Guarded(guard)
        self._seconds = seconds
        self._trust: asyncio.Future[ssl.SSLContext] | None = None
        # A pool looks through all its connections for each request, so each URL has its own.
        self._pools: dict[str, httpcore.AsyncConnectionPool] = {}

    async def post(self, url: str, headers: dict[str, str], body: bytes) -> Answer:
        pool, answer = await self._pool_for(url), None
        parts = urlsplit(url)  # httpcore's own parsing drops what follows a semicolon
        target = (parts.path or "/") + (parts.query and f"?{parts.query}")
        where = httpcore.URL(
            scheme=parts.scheme, host=parts.hostname or "", port=parts.port, target=target
        )
        sent = [("host", parts.netloc), *headers.items()]
        try:
            async with (
                asyncio.timeout(self._seconds),
                pool.stream("POST", where, headers=sent, content=body) as response,
            ):
                wait = {k.lower(): v for k, v in response.headers}.get(b"retry-after", b"")
                retry_after = int(wait[:9]) if wait.isdigit() else 0
                answer = Answer(f"HTTP {response.status}", response.status, retry_after)
                await response.aread()  # only so that the connection can be used again
        except RefusedAddress as refusal:
            return Answer(f"Not sent: {refusal}")
        except (TimeoutError, httpcore.TimeoutException):
            return answer or Answer(f"No answer within {self._seconds:g} seconds")
        except _TooLong:
            return answer or Answer(f"No status within {MAX_ANSWER_BYTES // 1024} KB")
        except httpcore.ConnectError:
            return Answer("Could not connect, or the TLS certificate is not trusted")
        except _BROKEN:
            return answer or Answer("The connection broke, or the answer was not HTTP")
        return answer

    async def rest(self) -> None:
        """Close every connection. Only while nothing is being posted."""
        while self._pools:
            await self._pools.popitem()[1].aclose()

    async def _pool_for(self, url: str) -> httpcore.AsyncConnectionPool:
        if self._trust is None:  # reading the certificates takes too long for the loop
            self._trust = asyncio.ensure_future(asyncio.to_thread(httpcore.default_ssl_context))
        trust = await asyncio.shield(self._trust)
        if url not in self._pools:
            self._pools[url] = httpcore.AsyncConnectionPool(
                trust,
                max_connections=None,
                keepalive_expiry=_KEEP_ALIVE_SECONDS,
                network_backend=self._network,
            )
        return self._pools[url]
