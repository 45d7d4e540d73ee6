"""Posting to an address that someone else chose, within bounds of time and size.

An HTTP client library would cost the event loop several moves' time for each request, and would
have to be kept from redirects, proxies and its own name resolution. None of those exists here.
"""

import asyncio
import ssl
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import SplitResult, urlsplit

import certifi
import httptools

from manille.infra.outbound.addresses import AddressGuard, RefusedAddress

MAX_ANSWER_BYTES = 64 * 1024
_CONNECT_SECONDS = 3  # for each address but the last, so that a dead one leaves time for the next
_KEEP_ALIVE_SECONDS = 2  # less than most servers allow, so none closes it in mid-request


class _Connection(NamedTuple):
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter


class Answer(NamedTuple):
    """`result` is in our own words: nothing that a receiver says is kept."""

    result: str
    status: int = 0
    retry_after: int = 0  # seconds

    @property
    def accepted(self) -> bool:
        return self.status is not None and 200 <= self.status < 300


_BROKEN = Answer("The connection broke, or the answer was not HTTP")


class _Reading:
    """One answer. Its body is read only so that the connection can be used again."""

    def __init__(self) -> None:
        self.answer: Answer | None = None
        self.complete = self.reusable = False
        self._retry_after = 0
        self._parser = httptools.HttpResponseParser(self)

    async def read(self, reader: asyncio.StreamReader) -> None:
        room = MAX_ANSWER_BYTES
        while not self.complete and room and (data := await reader.read(room)):
            room -= len(data)
            self._parser.feed_data(data)
        if not room and not self.answer:
            self.answer = Answer(f"No status within {MAX_ANSWER_BYTES // 1024} KB")

    def on_header(self, name: bytes, value: bytes) -> None:
        if name.lower() == b"retry-after" and value.isdigit():
            self._retry_after = int(value[:9])

    def on_headers_complete(self) -> None:
        if (status := self._parser.get_status_code()) >= 200 and not self.answer:
            self.answer = Answer(f"HTTP {status}", status, self._retry_after)

    def on_message_complete(self) -> None:
        if self.answer:
            self.complete, self.reusable = True, self._parser.should_keep_alive()


class WebhookClient:
    def __init__(self, guard: AddressGuard, seconds: float) -> None:
        self._guard = guard
        self._seconds = seconds
        self._trust: asyncio.Future[ssl.SSLContext] | None = None
        self._idle: dict[str, dict[_Connection, asyncio.TimerHandle]] = {}

    async def post(self, url: str, headers: dict[str, str], body: bytes) -> Answer:
        """`url` has passed `host_of`, so it is safe to write into a request as it is."""
        parts, reading, connection = urlsplit(url), _Reading(), None
        try:
            async with asyncio.timeout(self._seconds):
                connection = self._take_idle(url) or await self._connect(parts)
                connection.writer.write(_request(parts, headers, body))
                await reading.read(connection.reader)
        except RefusedAddress as refusal:
            return Answer(f"Not sent: {refusal}")
        except TimeoutError:
            return reading.answer or Answer(f"No answer within {self._seconds:g} seconds")
        except ssl.SSLCertVerificationError:
            return Answer("The TLS certificate is not trusted")
        except (OSError, httptools.HttpParserError, httptools.HttpParserUpgrade):
            reading.reusable = False
            if not connection:
                return Answer("Could not connect")
        finally:
            if connection and reading.reusable:
                later = asyncio.get_running_loop().call_later
                timer = later(_KEEP_ALIVE_SECONDS, self._drop, url, connection)
                self._idle.setdefault(url, {})[connection] = timer
            elif connection:
                connection.writer.transport.abort()
        return reading.answer or _BROKEN

    def close(self) -> None:
        for url, connections in list(self._idle.items()):
            for connection in list(connections):
                self._drop(url, connection)

    async def _connect(self, url: SplitResult) -> _Connection:
        """To the very address that was checked. TLS still verifies the name."""
        host, secure = url.hostname or "", url.scheme == "https"
        *others, last = await self._guard.resolve(host)
        port = url.port or (443 if secure else 80)
        trust, name = (await self._trusted(), host.removesuffix(".")) if secure else (None, None)

        async def connect_to(address: str) -> _Connection:
            streams = await asyncio.open_connection(address, port, ssl=trust, server_hostname=name)
            return _Connection(*streams)

        for address in others:
            with suppress(OSError):
                async with asyncio.timeout(_CONNECT_SECONDS):
                    return await connect_to(address)
        return await connect_to(last)

    async def _trusted(self) -> ssl.SSLContext:
        if self._trust is None:  # reading the certificates takes too long for the loop
            self._trust = asyncio.ensure_future(asyncio.to_thread(_read_authorities))
        return await asyncio.shield(self._trust)

    def _take_idle(self, url: str) -> _Connection | None:
        while url in self._idle:
            connection = next(reversed(self._idle[url]))
            if not connection.reader.at_eof() and not connection.writer.is_closing():
                self._forget(url, connection)
                return connection
            self._drop(url, connection)
        return None

    def _drop(self, url: str, connection: _Connection) -> None:
        self._forget(url, connection)
        connection.writer.transport.abort()

    def _forget(self, url: str, connection: _Connection) -> None:
        self._idle[url].pop(connection).cancel()
        if not self._idle[url]:
            del self._idle[url]


def _request(url: SplitResult, headers: dict[str, str], body: bytes) -> bytes:
    target = (url.path or "/") + (url.query and f"?{url.query}")
    fields = {"host": url.netloc, "content-length": len(body), **headers}
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return f"POST {target} HTTP/1.1\r\n{head}\r\n".encode() + body


def _read_authorities() -> ssl.SSLContext:
    """The system's, and Mozilla's for a system that has none."""
    trust = ssl.create_default_context()
    trust.load_verify_locations(certifi.where())
    return trust
